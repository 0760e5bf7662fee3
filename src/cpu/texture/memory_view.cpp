#include "cpu/texture/memory_view.h"

#include "base/error.h"
#include "cpu/jit/cached.h"
#include "cpu/jit/control.h"
#include "cpu/jit/records.h"
#include "pipeline/host_resource.h"

namespace weft::cpu::texture {
namespace {

using namespace jit;
using format::Format;
using pipeline::HostResource;

constexpr uint32_t kChannels = 4;
enum Parameter : uint8_t { kData, kOffsets, kLanes, kColor };

Signature signatureOf(bool stores, uint32_t width) {
  Signature signature = {{}, {{Element::Pointer, 1}, {Element::Int32, width}, {Element::Int32, width}}};
  std::vector<Type>& color = stores ? signature.parameters : signature.results;
  color.insert(color.end(), kChannels, {Element::Float, width});
  return signature;
}

void generateLoader(Format format, uint32_t width, std::span<const Handle> parameters) {
  Color color = {0.0F, 0.0F, 0.0F, 0.0F};
  if (format != Format::Unknown) {
    color = unpackTexels(format,
                         loadRecords(Ptr<uint8_t>::wrap(parameters[kData]), UInt::wrap(parameters[kOffsets]),
                                     Int::wrap(parameters[kLanes]) < 0, format::info(format).blockBytes));
  }
  std::array<Handle, kChannels> results{};
  for (uint32_t c = 0; c < kChannels; ++c) results[c] = splat(color[c], width).handle();
  returnValues(results);
}

void generateStorer(Format format, std::span<const Handle> parameters) {
  if (format == Format::Unknown) return;
  Color color;
  for (uint32_t c = 0; c < kChannels; ++c) color[c] = Float::wrap(parameters[kColor + c]);
  storeRecords(Ptr<uint8_t>::wrap(parameters[kData]), UInt::wrap(parameters[kOffsets]),
               Int::wrap(parameters[kLanes]) < 0, packTexels(format, color), format::info(format).blockBytes);
}

}  // namespace

const MemoryView& emptyMemoryView() {
  static std::array<uint8_t, 16> zeros = {};
  static const MemoryView kEmpty = {.data = zeros.data()};
  return kEmpty;
}

MemoryView describeMemory(core::Resource& resource, const core::ShaderViewDesc& desc,
                          const core::BufferRange& counter) {
  const HostResource& host = HostResource::from(resource);
  MemoryView view = {.levelCount = 1, .counter = reinterpret_cast<uint32_t*>(pipeline::hostAddress(counter))};
  const core::Dimension dimension = resource.desc().dimension;
  if (dimension == core::Dimension::Buffer) {
    view.data = reinterpret_cast<uint8_t*>(host.data()) + desc.byteOffset;
    view.size[0] = desc.elementCount;
    view.pitch[0] = core::elementBytes(desc);
    return view;
  }

  const core::Texels texels = host.texels(desc.firstMip);
  const core::Extent extent = core::mipExtent(resource.desc(), desc.firstMip);
  const size_t slicePitch = dimension == core::Dimension::Texture3D ? texels.slicePitch : host.arrayPitch();
  if (const uint64_t bytes = uint64_t{slicePitch} * desc.sliceCount; bytes > UINT32_MAX) {
    fail(ErrorCode::NotImplemented,
         "The unordered access view spans {} bytes, but Weft reaches at most 4 GiB through one view; view "
         "fewer slices.",
         bytes);
  }
  view.data = reinterpret_cast<uint8_t*>(texels.data) + desc.firstSlice * slicePitch;
  view.size = {extent.width, extent.height};
  view.pitch = {format::info(desc.format).blockBytes, static_cast<uint32_t>(texels.rowPitch)};
  const size_t sliceAxis = dimension == core::Dimension::Texture1D ? 1 : 2;
  view.size[sliceAxis] = desc.sliceCount;
  view.pitch[sliceAxis] = static_cast<uint32_t>(slicePitch);
  return view;
}

Color emitTexelLoad(Ptr<const void> routine, Ptr<uint8_t> data, UInt offsets, Mask valid, uint32_t width) {
  const std::array arguments = {data.handle(), offsets.handle(), widen(valid).handle()};
  const std::vector<Handle> results = ir::call(signatureOf(false, width), routine.handle(), arguments);
  return {Float::wrap(results[0]), Float::wrap(results[1]), Float::wrap(results[2]), Float::wrap(results[3])};
}

void emitTexelStore(Ptr<const void> routine, Ptr<uint8_t> data, UInt offsets, Mask lanes, const Color& color,
                    uint32_t width) {
  std::vector<Handle> arguments = {data.handle(), offsets.handle(), widen(lanes).handle()};
  for (const Float& channel : color) arguments.push_back(channel.handle());
  ir::call(signatureOf(true, width), routine.handle(), arguments);
}

const void* TexelRoutines::loader(Format format) {
  Routine& routine = loaders_[format];
  if (!routine) {
    routine = cached(HashBuilder().add("load_texels", format, width_).finish(), [&] {
      return compile("load_texels", signatureOf(false, width_),
                     [&](std::span<const Handle> parameters) { generateLoader(format, width_, parameters); });
    });
  }
  return routine.address();
}

const void* TexelRoutines::storer(Format format) {
  Routine& routine = storers_[format];
  if (!routine) {
    routine = cached(HashBuilder().add("store_texels", format, width_).finish(), [&] {
      return compile("store_texels", signatureOf(true, width_),
                     [&](std::span<const Handle> parameters) { generateStorer(format, parameters); });
    });
  }
  return routine.address();
}

}  // namespace weft::cpu::texture
