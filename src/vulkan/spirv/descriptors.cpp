// Types, decorations and array indexing for each kind of slot.
#include "vulkan/spirv/descriptors.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "shader/registers.h"

namespace weft::vulkan::spirv {
namespace {

using shader::ResourceDimension;

constexpr uint32_t kVectorBytes = 16;
constexpr uint32_t kNoSlice = INT16_MAX;

ImageShape shapeOf(ResourceDimension dimension) {
  using enum ResourceDimension;
  switch (dimension) {
    case Texture1D: return {spv::Dim1D, 1};
    case Texture1DArray: return {spv::Dim1D, 1, true};
    case Texture2D: return {spv::Dim2D, 2};
    case Texture2DArray: return {spv::Dim2D, 2, true};
    case Texture2DMs: return {spv::Dim2D, 2, false, true};
    case Texture2DMsArray: return {spv::Dim2D, 2, true, true};
    case Texture3D: return {spv::Dim3D, 3};
    case TextureCube: return {spv::DimCube, 2};
    case TextureCubeArray: return {spv::DimCube, 2, true};
    default: return {};
  }
}

Scalar texelOf(const shader::ResourceDeclaration& declaration) {
  if (isUntyped(declaration.dimension) || declaration.returnType[0] == shader::ReturnType::Uint)
    return Scalar::Uint;
  return declaration.returnType[0] == shader::ReturnType::Sint ? Scalar::Int : Scalar::Float;
}

void requireIndexing(Builder& builder, SlotKind kind, bool nonUniform) {
  const auto require = [&](spv::Capability dynamic, spv::Capability divergent) {
    builder.require(dynamic);
    if (nonUniform) builder.require(divergent);
  };
  if (nonUniform) builder.require(spv::CapabilityShaderNonUniform);
  switch (kind) {
    case SlotKind::ConstantBuffer:
      require(spv::CapabilityUniformBufferArrayDynamicIndexing,
              spv::CapabilityUniformBufferArrayNonUniformIndexing);
      break;
    case SlotKind::Sampler:
    case SlotKind::SampledImage:
      require(spv::CapabilitySampledImageArrayDynamicIndexing,
              spv::CapabilitySampledImageArrayNonUniformIndexing);
      break;
    case SlotKind::UniformTexelBuffer:
      require(spv::CapabilityUniformTexelBufferArrayDynamicIndexing,
              spv::CapabilityUniformTexelBufferArrayNonUniformIndexing);
      break;
    case SlotKind::StorageImage:
      require(spv::CapabilityStorageImageArrayDynamicIndexing,
              spv::CapabilityStorageImageArrayNonUniformIndexing);
      break;
    case SlotKind::StorageTexelBuffer:
    case SlotKind::Counter:
      require(spv::CapabilityStorageTexelBufferArrayDynamicIndexing,
              spv::CapabilityStorageTexelBufferArrayNonUniformIndexing);
  }
}

}  // namespace

Id Handle::marked(Id id) const {
  if (nonUniform) pointer.builder->decorate(id, spv::DecorationNonUniform);
  return id;
}

Id Handle::load() const {
  return marked(pointer.builder->computeId(spv::OpLoad, pointer.pointee, {pointer}));
}

Value Image::texelAt(Value position) const {
  const Value whole = position.as(Scalar::Uint);
  return (shape.array ? join({whole.first(shape.axes), min(whole[shape.axes], kNoSlice)}) : whole)
      .as(Scalar::Int);
}

Descriptors::Descriptors(Builder& builder, const shader::Program& program, std::span<const Slot> slots,
                         Indexer indexer)
    : builder_(builder), program_(program), slots_(slots), indexer_(std::move(indexer)), usage_(program) {}

const Slot& Descriptors::slotOf(uint32_t declaration, std::initializer_list<SlotKind> kinds,
                                uint32_t texture) const {
  for (const Slot& slot : slots_) {
    if (slot.kind == SlotKind::SampledImage && slot.oneSample != oneSample_) continue;
    if (slot.kind == SlotKind::Sampler && std::ranges::count(slot.textures, texture) == 0) continue;
    if (slot.declaration == declaration && std::ranges::count(kinds, slot.kind) != 0) return slot;
  }
  fail(ErrorCode::Internal, "A {} shader's register has no descriptor.", shader::stageName(program_.stage));
}

Pointer Descriptors::variable(const Slot& slot, spv::StorageClass storage, const std::function<Id()>& type) {
  Pointer& pointer = variables_[&slot];
  if (pointer.id == 0) {
    pointer = builder_.variable(slot.count > 1 ? builder_.arrayOf(type(), slot.count) : type(), storage);
    builder_.decorate(pointer, spv::DecorationDescriptorSet, {slot.set});
    builder_.decorate(pointer, spv::DecorationBinding, {slot.binding});
  }
  return pointer;
}

Handle Descriptors::choose(const Slot& slot, Pointer variable, const shader::Binding& binding,
                           const shader::Operand& operand) {
  if (slot.count == 1) return {variable};
  const shader::Index& index = operand.index[1];
  if (!index.relative) return {variable[std::min(index.offset - binding.reg, slot.count - 1)]};

  requireIndexing(builder_, slot.kind, operand.nonUniform);
  const Value element = min(indexer_(index) - binding.reg, slot.count - 1);
  const Handle handle = {variable[element], operand.nonUniform};
  handle.marked(element.id);
  handle.marked(handle.pointer.id);
  return handle;
}

// The bound buffer's size is what counts, not the declared one (§7.5), and robust access gives zeros past it.
Value Descriptors::constant(const shader::Operand& operand) {
  const shader::Index& element = operand.element();
  if (!element.relative && element.offset >= shader::kMaxConstantVectors)
    return builder_.constant(kFloat4, 0);
  const uint32_t position = positionOf(program_.constantBuffers, operand);
  const shader::ConstantBufferDeclaration& declaration = program_.constantBuffers[position];
  const Slot& slot = slotOf(position, {SlotKind::ConstantBuffer});
  const Pointer buffers = variable(slot, spv::StorageClassUniform, [&] {
    const Id vectors = builder_.arrayOf(builder_.typeId(kFloat4), shader::kMaxConstantVectors, kVectorBytes);
    const Id block = builder_.structOf({vectors});
    builder_.decorate(block, spv::DecorationBlock);
    builder_.decorateMember(block, 0, spv::DecorationOffset, {0});
    return block;
  });
  const Handle buffer = choose(slot, buffers, declaration, operand);
  Value index = indexer_(element);
  // A larger index could wrap around when the driver turns it into bytes.
  if (element.relative) index = min(index, shader::kMaxConstantVectors);
  const Pointer vector = buffer.pointer[0][index];
  buffer.marked(vector.id);
  return vector.load();
}

Handle Descriptors::sampler(const shader::Operand& operand, const shader::Operand& texture) {
  const uint32_t position = positionOf(program_.samplers, operand);
  const Slot& slot = slotOf(position, {SlotKind::Sampler}, positionOf(program_.resources, texture));
  const Pointer samplers =
      variable(slot, spv::StorageClassUniformConstant, [&] { return builder_.typeId(spv::OpTypeSampler); });
  return choose(slot, samplers, program_.samplers[position], operand);
}

Image Descriptors::image(const shader::Operand& operand) {
  if (operand.type == shader::RegisterType::Resource) {
    const uint32_t position = positionOf(program_.resources, operand);
    return open(slotOf(position, {SlotKind::SampledImage, SlotKind::UniformTexelBuffer}),
                program_.resources[position], operand);
  }
  const uint32_t position = positionOf(program_.unorderedViews, operand);
  return open(slotOf(position, {SlotKind::StorageImage, SlotKind::StorageTexelBuffer}),
              program_.unorderedViews[position], operand);
}

bool Descriptors::isMultisampled(const shader::Operand& operand) const {
  return shapeOf(program_.resources[positionOf(program_.resources, operand)].dimension).multisampled;
}

Image Descriptors::counter(const shader::Operand& operand) {
  const uint32_t position = positionOf(program_.unorderedViews, operand);
  return open(slotOf(position, {SlotKind::Counter}), program_.unorderedViews[position], operand);
}

Image Descriptors::open(const Slot& slot, const shader::ResourceDeclaration& declaration,
                        const shader::Operand& operand) {
  Image image = {{},
                 &declaration,
                 shapeOf(slot.oneSample ? withOneSample(declaration.dimension) : declaration.dimension),
                 texelOf(declaration),
                 operand.type == shader::RegisterType::UnorderedAccessView};
  const Pointer images =
      variable(slot, spv::StorageClassUniformConstant, [&] { return imageType(slot, image); });
  if (image.storage && slot.kind != SlotKind::Counter) describeAccess(slot, images);
  static_cast<Handle&>(image) = choose(slot, images, declaration, operand);
  return image;
}

Id Descriptors::imageType(const Slot& slot, const Image& image) {
  constexpr uint32_t kMayHoldDepth = 2;
  const ImageShape& shape = image.shape;
  if (shape.dimension == spv::Dim1D)
    builder_.require(image.storage ? spv::CapabilityImage1D : spv::CapabilitySampled1D);
  if (shape.dimension == spv::DimBuffer)
    builder_.require(image.storage ? spv::CapabilityImageBuffer : spv::CapabilitySampledBuffer);
  if (shape.dimension == spv::DimCube && shape.array) builder_.require(spv::CapabilitySampledCubeArray);

  spv::ImageFormat format = spv::ImageFormatUnknown;
  if (image.storage && (slot.atomic || isUntyped(image.declaration->dimension))) {
    format = image.texel == Scalar::Int ? spv::ImageFormatR32i : spv::ImageFormatR32ui;
  } else if (image.storage) {
    const ViewUsage& usage = usage_.views[slot.declaration];
    if (usage.read) builder_.require(spv::CapabilityStorageImageReadWithoutFormat);
    if (usage.written) builder_.require(spv::CapabilityStorageImageWriteWithoutFormat);
  }
  return builder_.typeId(spv::OpTypeImage,
                         {builder_.typeId({image.texel}), shape.dimension,
                          slot.kind == SlotKind::SampledImage ? kMayHoldDepth : 0, shape.array,
                          shape.multisampled, image.storage ? 2U : 1U, format});
}

void Descriptors::describeAccess(const Slot& slot, Pointer variable) {
  const shader::ResourceDeclaration& declaration = program_.unorderedViews[slot.declaration];
  const ViewUsage& usage = usage_.views[slot.declaration];
  if (!usage.read) builder_.decorate(variable, spv::DecorationNonReadable);
  if (!usage.written) builder_.decorate(variable, spv::DecorationNonWritable);
  // A Direct3D barrier shows a group its own writes to any view; Vulkan's does so only for coherent ones.
  if (declaration.globallyCoherent || declaration.rasterizerOrdered ||
      (usage_.syncsViews && usage.read && usage.written)) {
    builder_.decorate(variable, spv::DecorationCoherent);
  }
}

}  // namespace weft::vulkan::spirv
