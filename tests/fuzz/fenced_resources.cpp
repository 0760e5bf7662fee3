#include "fenced_resources.h"

#include <algorithm>

#include "base/error.h"
#include "pipeline/host_resource.h"
#include "shader/registers.h"

namespace weft::fuzz {
namespace {

using core::DescriptorKind;
using core::Format;
using shader::ResourceDimension;

constexpr uint32_t kWordBytes = sizeof(uint32_t);
constexpr uint32_t kFenceBytes = 256;
/// What lies outside the views. No shader is likely to work it out.
constexpr uint32_t kFence = 0x5D3A9C67;
/// Small integers, ordinary floats, and what breaks careless arithmetic.
constexpr uint32_t kContents[] = {0,          1,          0x3F000000, 2,          0xFFFFFFFF, 0x3F800000, 5,
                                  0xBF400000, 0x80000000, 3,          0x7F800000, 0x40400000, 0x7FFFFFFF};

/// Each declaration has the first two of its registers bound. Further ones are the next declaration's, or lie
/// past the table.
constexpr uint32_t kBoundElements = 2;
enum Table : uint8_t { kConstants, kSamplers, kViews, kUnorderedViews };

struct Shape {
  core::ViewDimension view;
  core::Dimension resource;
  uint32_t slices = 1;
};

Shape shapeOf(ResourceDimension dimension) {
  using View = core::ViewDimension;
  using enum core::Dimension;
  switch (dimension) {
    case ResourceDimension::Buffer: return {View::TypedBuffer, Buffer};
    case ResourceDimension::RawBuffer: return {View::RawBuffer, Buffer};
    case ResourceDimension::StructuredBuffer: return {View::StructuredBuffer, Buffer};
    case ResourceDimension::Texture1D: return {View::Texture1D, Texture1D};
    case ResourceDimension::Texture1DArray: return {View::Texture1DArray, Texture1D, 2};
    case ResourceDimension::Texture2DArray: return {View::Texture2DArray, Texture2D, 2};
    case ResourceDimension::Texture2DMs: return {View::Texture2DMS, Texture2D};
    case ResourceDimension::Texture2DMsArray: return {View::Texture2DMSArray, Texture2D, 2};
    case ResourceDimension::Texture3D: return {View::Texture3D, Texture3D};
    case ResourceDimension::TextureCube: return {View::TextureCube, Texture2D, 6};
    case ResourceDimension::TextureCubeArray: return {View::TextureCubeArray, Texture2D, 6};
    default: return {View::Texture2D, Texture2D};
  }
}

/// Formats of whole words keep the bits of a fence, should one be read.
Format formatOf(const shader::ResourceDeclaration& declaration) {
  if (isUntyped(declaration.dimension)) return Format::Unknown;
  switch (declaration.returnType[0]) {
    case shader::ReturnType::Uint: return Format::R32Uint;
    case shader::ReturnType::Sint: return Format::R32Sint;
    case shader::ReturnType::Unorm: return Format::R8G8B8A8Unorm;
    default: return Format::R32Float;
  }
}

std::span<uint32_t> wordsAt(std::byte* data, size_t bytes) {
  return {reinterpret_cast<uint32_t*>(data), bytes / kWordBytes};
}

}  // namespace

std::shared_ptr<core::BindingLayout> layoutFor(const shader::Program& program) {
  auto layout = std::make_shared<core::BindingLayout>();
  const auto add = [&](DescriptorKind kind, const auto& declarations) {
    std::vector<core::BindingRange>& ranges = layout->tables.emplace_back().ranges;
    for (const shader::Binding& each : declarations)
      ranges.push_back(
          {kind, each.space, each.reg, each.count, static_cast<uint32_t>(kBoundElements * ranges.size())});
  };
  add(DescriptorKind::ConstantBuffer, program.constantBuffers);
  add(DescriptorKind::Sampler, program.samplers);
  add(DescriptorKind::ShaderView, program.resources);
  add(DescriptorKind::UnorderedView, program.unorderedViews);
  return layout;
}

void FencedResources::bind(const shader::Program& program, core::CommandList& list) {
  const auto fillTable = [&](Table table, const auto& declarations, const auto& describe) {
    const auto count = static_cast<uint32_t>(kBoundElements * declarations.size());
    const std::span<core::Descriptor> descriptors = program.stage == shader::Stage::Compute
                                                        ? list.allocateComputeTable(table, count)
                                                        : list.allocateTable(table, count);
    for (size_t i = 0; i < declarations.size(); ++i)
      std::ranges::fill(descriptors.subspan(kBoundElements * i, kBoundElements), describe(declarations[i]));
  };
  const auto keep = [&](const auto& object) {
    objects_.push_back(object);
    return core::Descriptor(object.get());
  };
  fillTable(kConstants, program.constantBuffers, [&](const auto&) { return core::Descriptor(buffer(64)); });
  fillTable(kSamplers, program.samplers, [&](const shader::SamplerDeclaration& declaration) {
    const bool compares = declaration.mode == shader::SamplerMode::Comparison;
    return keep(
        device_.createSampler({.reduction = compares ? core::Reduction::Comparison : core::Reduction::Average,
                               .comparison = core::Comparison::Less}));
  });
  fillTable(kViews, program.resources, [&](const shader::ResourceDeclaration& declaration) {
    const core::UnorderedView view = makeView(declaration, false);
    return keep(device_.createShaderView(*view.resource, view.desc));
  });
  fillTable(kUnorderedViews, program.unorderedViews, [&](const shader::ResourceDeclaration& declaration) {
    core::UnorderedView& view = unorderedViews_.emplace_back(makeView(declaration, true));
    if (declaration.dimension == ResourceDimension::StructuredBuffer) view.counter = buffer(kWordBytes);
    validate(view);
    return core::Descriptor(&view);
  });
}

core::UnorderedView FencedResources::makeView(const shader::ResourceDeclaration& declaration,
                                              bool unordered) {
  const Shape shape = shapeOf(declaration.dimension);
  core::ShaderViewDesc view = {.dimension = shape.view, .format = formatOf(declaration)};
  if (shape.resource == core::Dimension::Buffer) {
    // A view need not have the stride that the shader declares.
    if (shape.view == core::ViewDimension::StructuredBuffer)
      view.structureStride = choice_ % 8 == 0 ? 8 : declaration.stride;
    view.elementCount = 5;
    const core::BufferRange range = buffer(view.elementCount * elementBytes(view));
    view.byteOffset = range.offset;
    return {range.buffer, view};
  }

  // The view leaves out the first and last of the levels, and of the slices.
  const bool volume = shape.resource == core::Dimension::Texture3D;
  const bool multisampled = isMultisampled(declaration.dimension);
  const bool sliced = shape.slices > 1;
  view.firstMip = multisampled ? 0 : 1;
  view.mipCount = multisampled || unordered ? 1 : 2;
  view.firstSlice = sliced ? 1 : 0;
  view.sliceCount = shape.slices;
  const core::ResourceDesc desc = {
      .dimension = shape.resource,
      .format = view.format,
      .width = 10,
      .height = shape.resource == core::Dimension::Texture1D ? 1U : 10U,
      .depth = volume ? 4U : 1U,
      .arraySize = shape.slices + 2 * view.firstSlice,
      .mipLevels = view.mipCount + 2 * view.firstMip,
      .sampleCount = multisampled ? 2U : 1U,
      .usage = {.shaderResource = true, .renderTarget = multisampled, .unorderedAccess = unordered}};
  core::Resource& texture = make(desc);
  for (uint32_t slice = 0; slice < desc.arraySize; ++slice) {
    for (uint32_t mip = 0; mip < desc.mipLevels; ++mip)
      fill(texture, desc.subresource(mip, slice),
           mip - view.firstMip < view.mipCount && slice - view.firstSlice < view.sliceCount);
  }
  return {&texture, view};
}

core::BufferRange FencedResources::buffer(uint32_t size) {
  core::Resource& resource =
      make({.width = size + 2 * kFenceBytes, .usage = {.shaderResource = true, .unorderedAccess = true}});
  std::byte* data = pipeline::HostResource::from(resource).data();
  fill(wordsAt(data, kFenceBytes), false);
  fill(wordsAt(data + kFenceBytes, size), true);
  fill(wordsAt(data + kFenceBytes + size, kFenceBytes), false);
  return {&resource, kFenceBytes, size};
}

core::Resource& FencedResources::plain(const core::ResourceDesc& desc) {
  core::Resource& texture = make(desc);
  for (uint32_t i = 0; i < desc.subresourceCount(); ++i) fill(texture, i, true);
  return texture;
}

core::Resource& FencedResources::make(const core::ResourceDesc& desc) {
  return *resources_.emplace_back(device_.createResource(desc));
}

void FencedResources::fill(core::Resource& texture, uint32_t subresource, bool inside) {
  const core::ResourceDesc& desc = texture.desc();
  const core::Texels texels = pipeline::HostResource::from(texture).texels(subresource);
  const uint32_t images = mipExtent(desc, subresource % desc.mipLevels).depth * desc.sampleCount;
  fill(wordsAt(texels.data, texels.slicePitch * images), inside);
}

void FencedResources::fill(std::span<uint32_t> words, bool inside) {
  for (size_t i = 0; i < words.size(); ++i)
    words[i] = inside ? kContents[(choice_ / 8 + i) % std::size(kContents)] : kFence;
  stretches_.push_back({words, inside});
}

void FencedResources::check() const {
  for (const auto& [words, inside] : stretches_) {
    if (static_cast<size_t>(std::ranges::count(words, kFence)) != (inside ? 0 : words.size()))
      fail(ErrorCode::Internal, "The shader has {} outside its views.", inside ? "read" : "written");
  }
}

}  // namespace weft::fuzz
