// GenerateMips: each level is the area-weighted mean of the one before it.
#include <algorithm>
#include <cstring>

#include "base/bits.h"
#include "base/worker_pool.h"
#include "format/texel.h"
#include "pipeline/byte_unorm.h"
#include "pipeline/host_resource.h"
#include "pipeline/transfer.h"

namespace weft::pipeline {
namespace {

constexpr uint32_t kTexelsPerTask = 16384;
constexpr uint32_t kAlpha = 3;

/// The source texels under one destination texel, along one axis.
struct Footprint {
  uint32_t first = 0;
  uint32_t count = 1;
  std::array<double, 3> weights = {1};
};

Footprint footprint(uint32_t position, uint32_t sourceSize) {
  if (sourceSize == 1) return {};
  if (sourceSize % 2 == 0) return {2 * position, 2, {0.5, 0.5}};
  // Texel i of n covers [i, i + 1] * (2n + 1) / n.
  const uint32_t n = sourceSize / 2;
  const double size = sourceSize;
  return {2 * position, 3, {(n - position) / size, n / size, (position + 1) / size}};
}

/// Converts rows to and from linear values. Formats of UNORM bytes keep their stored order and scale.
class RowCodec {
 public:
  explicit RowCodec(core::Format format) : info_(format::info(format)), bytes_(isByteUnorm(info_)) {}

  uint32_t components() const { return bytes_ ? info_.blockBytes : 4; }

  void accumulate(const std::byte* row, double weight, std::span<double> sums) {
    if (!bytes_) {
      texels_.resize(sums.size() / 4);
      format::unpackRow(info_.format, row, texels_);
      for (size_t i = 0; i < sums.size(); ++i)
        sums[i] += weight * std::bit_cast<float>(texels_[i / 4][i % 4]);
      return;
    }
    const std::array<float, kByteCodes>& decode = format::srgbDecodeTable();
    for (size_t i = 0; i < sums.size(); ++i) {
      const auto code = static_cast<uint8_t>(row[i]);
      sums[i] += weight * (isSrgb(i) ? decode[code] : code);
    }
  }

  void store(std::span<const double> values, std::byte* row) {
    if (!bytes_) {
      texels_.resize(values.size() / 4);
      for (size_t i = 0; i < values.size(); ++i) {
        texels_[i / 4][i % 4] = std::bit_cast<uint32_t>(static_cast<float>(values[i]));
      }
      format::packRow(info_.format, texels_, row);
      return;
    }
    static const SrgbEncoder kEncode;
    for (size_t i = 0; i < values.size(); ++i) {
      const double roundsDown = values[i] + 0.5;  // Never negative.
      row[i] = std::byte{isSrgb(i) ? kEncode(values[i]) : static_cast<uint8_t>(roundsDown)};
    }
  }

 private:
  bool isSrgb(size_t component) const { return info_.srgb && component % 4 != kAlpha; }

  const format::FormatInfo& info_;
  bool bytes_;
  std::vector<format::Texel> texels_;
};

/// One level of one array slice, and the level that it is made from.
struct Reduction {
  core::Format format;
  core::Texels from;
  core::Extent fromExtent;
  core::Texels to;
  core::Extent toExtent;
};

/// The rounded mean of 2x2 texels of four bytes, two bytes at a time in 16-bit fields.
void halveRow(const std::byte* upper, const std::byte* lower, std::byte* row, uint32_t width) {
  constexpr uint64_t kEvenBytes = 0x00FF00FF00FF00FF;
  constexpr uint32_t kHalves = 0x00020002;
  for (size_t x = 0; x < width; ++x) {
    uint64_t a = 0;
    uint64_t b = 0;
    std::memcpy(&a, upper + x * sizeof a, sizeof a);
    std::memcpy(&b, lower + x * sizeof b, sizeof b);
    const auto mean = [&](uint32_t shift) {
      const uint64_t columns = (a >> shift & kEvenBytes) + (b >> shift & kEvenBytes);
      return static_cast<uint32_t>((columns + (columns >> 32) + kHalves) >> 2 & kEvenBytes) << shift;
    };
    const uint32_t texel = mean(0) | mean(8);
    std::memcpy(row + x * sizeof texel, &texel, sizeof texel);
  }
}

/// Makes rows `begin` to `end`, counted through all depth slices.
void reduceRows(const Reduction& job, uint32_t begin, uint32_t end) {
  const format::FormatInfo& info = format::info(job.format);
  if (isByteUnorm(info) && info.blockBytes == 4 && !info.srgb && job.fromExtent.depth == 1 &&
      job.fromExtent.width % 2 == 0 && job.fromExtent.height % 2 == 0) {
    for (size_t y = begin; y < end; ++y) {
      const std::byte* upper = job.from.data + 2 * y * job.from.rowPitch;
      halveRow(upper, upper + job.from.rowPitch, job.to.data + y * job.to.rowPitch, job.toExtent.width);
    }
    return;
  }

  RowCodec codec(job.format);
  const uint32_t components = codec.components();
  std::vector<double> columns(job.fromExtent.width * components);
  std::vector<double> means(job.toExtent.width * components);
  for (uint32_t row = begin; row < end; ++row) {
    const uint32_t y = row % job.toExtent.height;
    const uint32_t z = row / job.toExtent.height;
    const Footprint down = footprint(y, job.fromExtent.height);
    const Footprint deep = footprint(z, job.fromExtent.depth);
    std::ranges::fill(columns, 0);
    for (uint32_t k = 0; k < deep.count; ++k) {
      for (uint32_t j = 0; j < down.count; ++j) {
        codec.accumulate(
            job.from.data + (deep.first + k) * job.from.slicePitch + (down.first + j) * job.from.rowPitch,
            deep.weights[k] * down.weights[j], columns);
      }
    }
    for (uint32_t x = 0; x < job.toExtent.width; ++x) {
      const Footprint across = footprint(x, job.fromExtent.width);
      for (uint32_t c = 0; c < components; ++c) {
        double sum = 0;
        for (uint32_t i = 0; i < across.count; ++i)
          sum += across.weights[i] * columns[(across.first + i) * components + c];
        means[x * components + c] = sum;
      }
    }
    codec.store(means, job.to.data + z * job.to.slicePitch + y * job.to.rowPitch);
  }
}

}  // namespace

void run(const core::GenerateMips& command, WorkerPool& workers) {
  const core::ShaderViewDesc& view = command.view->desc();
  HostResource& resource = HostResource::from(command.view->resource());
  const core::ResourceDesc& desc = resource.desc();
  for (uint32_t mip = view.firstMip + 1; mip < view.firstMip + view.mipCount; ++mip) {
    const core::Extent extent = core::mipExtent(desc, mip);
    const uint32_t rows = extent.height * extent.depth;
    const uint32_t rowsPerTask = divideRoundingUp(kTexelsPerTask, extent.width);
    const uint32_t tasksPerSlice = divideRoundingUp(rows, rowsPerTask);
    workers.forEach(tasksPerSlice * view.sliceCount, [&](uint32_t task, uint32_t /*worker*/) {
      const uint32_t subresource = desc.subresource(mip, view.firstSlice + task / tasksPerSlice);
      const uint32_t begin = task % tasksPerSlice * rowsPerTask;
      reduceRows({view.format, resource.texels(subresource - 1), core::mipExtent(desc, mip - 1),
                  resource.texels(subresource), extent},
                 begin, std::min(begin + rowsPerTask, rows));
    });
  }
  resource.markChanged();
}

}  // namespace weft::pipeline
