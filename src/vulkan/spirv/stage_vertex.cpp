// A vertex shader's inputs, and the vertices that any stage hands to stream output and the rasterizer.
#include <algorithm>
#include <map>

#include "vulkan/spirv/stage_io.h"

namespace weft::vulkan::spirv {
namespace {

using shader::RegisterType;
using shader::SystemValue;

class VertexIo final : public GraphicsIo {
 public:
  VertexIo(Translator& translator, const Stages& stages)
      : GraphicsIo(translator, stages), outputs_(translator, stages) {
    for (const auto& [reg, source] : stages.desc.attributes) {
      if ((stages.options.fedRegisters >> reg & 1) == 0) continue;
      // Direct3D hands over the bits whatever the signature says, but Vulkan needs the format's own type.
      const format::FormatInfo& format = format::info(source.format);
      const Type type = !format.isInteger()                          ? kFloat
                        : format.type() == format::NumericType::Sint ? kInt
                                                                     : kUint;
      const Pointer pointer = builder_.variable(type.times(4), spv::StorageClassInput);
      builder_.decorate(pointer, spv::DecorationLocation, {reg});
      attributes_[reg] = {pointer, source.format};
    }
  }

  void writeMain() override {
    translator_.run(program_);
    outputs_.write(*this);
  }

  Value load(const shader::Operand& source) override {
    if (source.type != RegisterType::Input) return GraphicsIo::load(source);
    return chooseRegister(source, [this](uint32_t reg) { return input(reg); });
  }

 private:
  struct Attribute {
    Pointer pointer;
    core::Format format;
  };

  Value attribute(uint32_t reg) const {
    const auto found = attributes_.find(reg);
    if (found == attributes_.end()) return builder_.constant(kUint4, 0);
    const Value value = found->second.pointer.load();
    // Its unused byte is fetched as alpha.
    if (found->second.format == core::Format::B8G8R8X8Unorm)
      return join({value.first(3), builder_.constant(kFloat, 1)});
    return value;
  }

  /// Vulkan's indices include the draw's bases, and Direct3D's do not (§8.16, §8.18).
  Value generated(SystemValue value) const {
    builder_.require(spv::CapabilityDrawParameters);
    const bool isVertex = value == SystemValue::VertexId;
    const Value index = loadBuiltIn(isVertex ? spv::BuiltInVertexIndex : spv::BuiltInInstanceIndex);
    return index - loadBuiltIn(isVertex ? spv::BuiltInBaseVertex : spv::BuiltInBaseInstance);
  }

  Value input(uint32_t reg) const {
    Value whole = attribute(reg).as(Scalar::Uint);
    for (const shader::IoDeclaration& input : program_.inputs) {
      if (input.reg != reg ||
          (input.systemValue != SystemValue::VertexId && input.systemValue != SystemValue::InstanceId))
        continue;
      for (const uint32_t c : componentsOf(input.mask))
        whole = builder_.compute(spv::OpCompositeInsert, kUint4, {generated(input.systemValue), whole, c});
    }
    return whole;
  }

  VertexOutputs outputs_;
  std::map<uint32_t, Attribute> attributes_;
};

}  // namespace

std::unique_ptr<StageIo> makeVertexIo(Translator& translator, const Stages& stages) {
  return std::make_unique<VertexIo>(translator, stages);
}

VertexOutputs::VertexOutputs(Translator& translator, const Stages& stages)
    : builder_(translator.builder()),
      program_(translator.program()),
      stages_(stages),
      varyings_(builder_, stages.links.outputsOf(program_.stage), spv::StorageClassOutput),
      isLast_(program_.stage == stages.desc.lastGeometryStage().program().stage),
      namesStreams_(
          std::ranges::any_of(program_.geometry.streams, [](const auto& each) { return each.index != 0; })),
      rasterizedStream_(stages.options.rasterizes ? stages.desc.streamOutput.rasterizedStream.value_or(0)
                        : namesStreams_           ? program_.geometry.streams.front().index
                                                  : 0) {
  if (namesStreams_) builder_.require(spv::CapabilityGeometryStreams);
  for (const auto& [varying, pointer] : varyings_.variables()) {
    if (namesStreams_) builder_.decorate(pointer, spv::DecorationStream, {varying->stream});
    const core::StreamOutputElement* element = varying->streamed;
    if (element == nullptr || stages.options.streamedPatchSize != 0) continue;
    streamOut(pointer, element->slot, varying->streamedOffset(),
              stages.desc.streamOutput.strides[element->slot]);
  }
}

uint32_t VertexOutputs::componentCount() const {
  uint32_t count = 0;
  for (const Varyings::Variable& variable : varyings_.variables()) count += variable.varying->count;
  if (!isLast_ || !stages_.options.rasterizes) return count;
  for (const shader::IoDeclaration& output : program_.outputs) {
    const SystemValue value = output.systemValue;
    if (output.stream == rasterizedStream_ &&
        (value == SystemValue::ClipDistance || value == SystemValue::CullDistance ||
         value == SystemValue::RenderTargetArrayIndex || value == SystemValue::ViewportArrayIndex))
      count += componentsOf(output.mask).size();
  }
  return count + kFloat4.count + (readsGeneratedPrimitiveId(stages_.desc) ? 1 : 0);
}

void VertexOutputs::write(const GraphicsIo& io, uint32_t stream) const {
  const OutputRegisters& registers = io.registers();
  varyings_.store(
      [&](uint32_t reg) { return reg == kPatchIdRegister ? io.primitiveId().splat(4) : registers.load(reg); },
      stream);
  if (!isLast_ || stream != rasterizedStream_) return;
  // Later stages' points have a size of 1 already, since the feature that would let them write one is off. It
  // would count against a geometry shader's output, all of which Direct3D leaves to the program.
  if (stages_.options.makesPoints && program_.stage == shader::Stage::Vertex)
    builtIn(spv::BuiltInPointSize, builder_.typeId(kFloat)).store(builder_.constant(kFloat, 1));
  if (!stages_.options.rasterizes) return;

  // Without a position w is 0, and everything is clipped. Passes that share a shader must get equal depths,
  // although it is compiled anew for each pipeline.
  const std::optional<RegisterComponent> position = findRasterized(stages_.desc, SystemValue::Position);
  const Pointer pointer = builtIn(spv::BuiltInPosition, builder_.typeId(kFloat4));
  builder_.decorate(pointer, spv::DecorationInvariant);
  pointer.store(position ? registers.load(position->reg) : builder_.constant(kFloat4, 0));
  writeDistances(registers, SystemValue::ClipDistance);
  writeDistances(registers, SystemValue::CullDistance);
  writeIndices(registers);
  // A primitive's number does not pass a geometry shader by itself.
  if (program_.stage == shader::Stage::Geometry && readsGeneratedPrimitiveId(stages_.desc))
    builtIn(spv::BuiltInPrimitiveId, builder_.typeId(kUint)).store(io.primitiveId());
}

Pointer VertexOutputs::builtIn(spv::BuiltIn which, Id type) const {
  const Pointer pointer = builder_.builtIn(which, type, spv::StorageClassOutput);
  if (namesStreams_) builder_.decorate(pointer, spv::DecorationStream, {rasterizedStream_});
  return pointer;
}

void VertexOutputs::writeDistances(const OutputRegisters& registers, SystemValue kind) const {
  std::vector<Value> distances;
  for (const shader::IoDeclaration& output : program_.outputs) {
    if (output.systemValue != kind || output.stream != rasterizedStream_) continue;
    for (const uint32_t c : componentsOf(output.mask))
      distances.push_back(registers.load({output.reg, c}).as(Scalar::Float));
  }
  if (distances.empty()) return;
  const bool clips = kind == SystemValue::ClipDistance;
  builder_.require(clips ? spv::CapabilityClipDistance : spv::CapabilityCullDistance);
  const Pointer array = builtIn(clips ? spv::BuiltInClipDistance : spv::BuiltInCullDistance,
                                builder_.arrayOf(kFloat, distances.size()));
  // Only a cull distance's sign matters, and NaN counts as negative (§15.4.2).
  for (uint32_t i = 0; i < distances.size(); ++i)
    array[i].store(clips ? distances[i] : max(distances[i], -1));
}

/// An index that is out of range chooses the first (§15.8.1, §15.15), where Vulkan leaves it undefined.
void VertexOutputs::writeIndices(const OutputRegisters& registers) const {
  const bool isGeometry = program_.stage == shader::Stage::Geometry;
  const auto write = [&](spv::BuiltIn which, RegisterComponent place, uint32_t count) {
    const Value index = registers.load(place);
    builtIn(which, builder_.typeId(kUint)).store(select(index < count, index, 0));
  };
  if (const auto layer = findRasterized(stages_.desc, SystemValue::RenderTargetArrayIndex)) {
    if (!isGeometry) builder_.require(spv::CapabilityShaderLayer);
    write(spv::BuiltInLayer, *layer, stages_.options.layerCount);
  }
  if (const auto viewport = findRasterized(stages_.desc, SystemValue::ViewportArrayIndex)) {
    builder_.require(isGeometry ? spv::CapabilityMultiViewport : spv::CapabilityShaderViewportIndex);
    write(spv::BuiltInViewportIndex, *viewport, core::kMaxViewports);
  }
}

}  // namespace weft::vulkan::spirv
