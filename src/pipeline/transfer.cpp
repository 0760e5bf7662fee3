// Copies and clears.
#include "pipeline/transfer.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/bits.h"
#include "base/worker_pool.h"
#include "format/color.h"
#include "format/texel.h"
#include "pipeline/host_resource.h"

namespace weft::pipeline {
namespace {

/// The size of a box of blocks.
struct Rows {
  size_t bytes;
  uint32_t count;
  uint32_t slices;
};

/// The box of blocks that starts at texel (x, y, z).
core::Texels texelsAt(const core::CopyLocation& location, uint32_t x, uint32_t y, uint32_t z) {
  const HostResource& resource = HostResource::from(*location.resource);
  core::Texels texels =
      resource.desc().dimension == core::Dimension::Buffer
          ? core::Texels{resource.data() + location.offset, location.rowPitch, location.slicePitch}
          : resource.texels(location.subresource);
  const format::FormatInfo& info = format::info(location.texelFormat());
  texels.data += z * texels.slicePitch + y / info.blockHeight * texels.rowPitch +
                 size_t{x} / info.blockWidth * info.blockBytes;
  return texels;
}

const std::byte* endOf(const core::Texels& texels, const Rows& rows) {
  return texels.data + (rows.slices - 1) * texels.slicePitch + (rows.count - 1) * texels.rowPitch +
         rows.bytes;
}

void copyRows(const core::Texels& to, const core::Texels& from, const Rows& rows, WorkerPool* workers) {
  constexpr size_t kBytesPerTask = size_t{256} << 10;
  const size_t total = size_t{rows.count} * rows.slices;
  const size_t rowsPerTask = workers != nullptr ? divideRoundingUp(kBytesPerTask, rows.bytes) : total;
  const auto copy = [&](uint32_t task, uint32_t /*worker*/) {
    for (size_t row = task * rowsPerTask; row < std::min((task + 1) * rowsPerTask, total); ++row) {
      const size_t z = row / rows.count;
      const size_t y = row % rows.count;
      std::memcpy(to.data + z * to.slicePitch + y * to.rowPitch,
                  from.data + z * from.slicePitch + y * from.rowPitch, rows.bytes);
    }
  };
  if (rowsPerTask >= total) return copy(0, 0);
  workers->forEachInStretches(divideRoundingUp(total, rowsPerTask), 0, copy);
}

/// Calls `visit(firstTexel)` for each row of a rectangle in every slice and sample of a view.
template <typename Visit>
void forEachRow(const core::TargetView& view, const core::Rect& rect, const Visit& visit) {
  const size_t texelBytes = format::info(view.format).blockBytes;
  for (uint32_t slice = 0; slice < view.sliceCount; ++slice) {
    const core::Texels texels = targetTexels(view, slice);
    for (uint32_t sample = 0; sample < view.resource->desc().sampleCount; ++sample) {
      for (int32_t y = rect.top; y < rect.bottom; ++y)
        visit(texels.data + sample * texels.slicePitch + y * texels.rowPitch + rect.left * texelBytes);
    }
  }
  HostResource::from(*view.resource).markChanged();
}

void fill(const core::TargetView& view, const core::Rect& rect, const void* texel) {
  const size_t texelBytes = format::info(view.format).blockBytes;
  const size_t rowBytes = (rect.right - rect.left) * texelBytes;
  std::vector<std::byte> run(std::min(rowBytes, texelBytes * 1024));
  for (size_t at = 0; at < run.size(); at += texelBytes) std::memcpy(&run[at], texel, texelBytes);
  forEachRow(view, rect, [&](std::byte* start) {
    for (size_t at = 0; at < rowBytes; at += run.size())
      std::memcpy(start + at, run.data(), std::min(run.size(), rowBytes - at));
  });
}

/// Sets one channel of a depth-stencil format and keeps the other.
void fillChannel(const core::TargetView& view, const core::Rect& rect, format::Channel channel,
                 uint32_t value) {
  const size_t texelBytes = format::info(view.format).blockBytes;
  const uint32_t shift = channel.offset % 32;
  const uint32_t kept = ~(lowBits(channel.bits) << shift);
  const uint32_t bits = format::packChannel(channel, value) << shift;
  forEachRow(view, rect, [&](std::byte* start) {
    std::byte* address = start + channel.offset / 32 * sizeof(uint32_t);
    for (int32_t x = rect.left; x < rect.right; ++x, address += texelBytes) {
      uint32_t word = 0;
      std::memcpy(&word, address, sizeof word);
      word = (word & kept) | bits;
      std::memcpy(address, &word, sizeof word);
    }
  });
}

}  // namespace

void run(const core::CopyBuffer& copy) {
  HostResource& destination = HostResource::from(*copy.destination);
  std::memmove(destination.data() + copy.destinationOffset, hostAddress(copy.source), copy.source.size);
  destination.markChanged();
}

void run(const core::CopyTexture& copy, WorkerPool* workers) {
  const core::Box& box = copy.sourceBox;
  const core::Format sourceFormat = copy.source.texelFormat();
  const Rows rows = {format::rowBytes(sourceFormat, box.extent.width),
                     format::rowCount(sourceFormat, box.extent.height),
                     box.extent.depth * copy.source.resource->desc().sampleCount};
  const core::Texels to = texelsAt(copy.destination, copy.x, copy.y, copy.z);
  const core::Texels from = texelsAt(copy.source, box.x, box.y, box.z);

  if (copy.destination.resource == copy.source.resource && to.data < endOf(from, rows) &&
      from.data < endOf(to, rows)) {
    std::vector<std::byte> bytes(rows.bytes * rows.count * rows.slices);
    const core::Texels between = {bytes.data(), rows.bytes, rows.bytes * rows.count};
    copyRows(between, from, rows, workers);
    copyRows(to, between, rows, workers);
  } else {
    copyRows(to, from, rows, workers);
  }
  HostResource::from(*copy.destination.resource).markChanged();
}

void run(const core::ClearRenderTarget& clear) {
  fill(clear.view, clear.rect, format::clearTexel(clear.view.format, clear.color).data());
}

void run(const core::ClearDepthStencil& clear) {
  const format::FormatInfo& info = format::info(clear.view.format);
  const format::Texel value = {std::bit_cast<uint32_t>(clear.depth), clear.stencil};
  if (clear.clearDepth && (clear.clearStencil || !info.hasStencil)) {
    format::Texel packed{};
    format::packTexel(clear.view.format, value, packed.data());
    fill(clear.view, clear.rect, packed.data());
  } else if (clear.clearDepth) {
    fillChannel(clear.view, clear.rect, info.channels[0], value[0]);
  } else if (clear.clearStencil && info.hasStencil) {
    fillChannel(clear.view, clear.rect, info.channels[1], value[1]);
  }
}

void run(const core::ClearUnorderedView& clear) {
  const core::ShaderViewDesc& desc = clear.view.desc;
  core::TargetView view = {.resource = clear.view.resource,
                           .format = desc.format,
                           .mip = desc.firstMip,
                           .firstSlice = desc.firstSlice,
                           .sliceCount = desc.sliceCount,
                           .byteOffset = desc.byteOffset};
  core::Rect rect = clear.rect;
  if (!core::isTyped(desc)) {
    const auto words = static_cast<int32_t>(core::elementBytes(desc) / sizeof(uint32_t));
    view.format = core::Format::R32Uint;
    rect.left *= words;
    rect.right *= words;
  }
  fill(view, rect, clear.texel.data());
}

}  // namespace weft::pipeline
