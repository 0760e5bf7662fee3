// Output registers, interface variables, and the choice of a stage's translation.
#include "vulkan/spirv/stage_io.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "base/error.h"
#include "shader/registers.h"

namespace weft::vulkan::spirv {
namespace {

using shader::RegisterType;

/// `fetch(index)` if the index is below `count`, and otherwise a zero Uint4.
Value insideOrZero(Value index, uint32_t count, const std::function<Value(Value)>& fetch) {
  Builder& builder = *index.builder;
  const Value zero = builder.constant(kUint4, 0);
  if (const auto bits = builder.bitsOf(index)) return (*bits)[0] < count ? fetch(index) : zero;
  return count == 0 ? zero : select(index < count, fetch(min(index, count - 1)), zero);
}

std::unique_ptr<StageIo> makeIo(Translator& translator, const Stages& stages) {
  switch (translator.program().stage) {
    case shader::Stage::Vertex: return makeVertexIo(translator, stages);
    case shader::Stage::Hull: return makeHullIo(translator, stages);
    case shader::Stage::Domain: return makeDomainIo(translator, stages);
    case shader::Stage::Geometry: return makeGeometryIo(translator, stages);
    default: return makePixelIo(translator, stages);
  }
}

}  // namespace

OutputRegisters::OutputRegisters(Translator& translator) : translator_(translator) {
  for (const shader::Body* body : shader::bodies(translator.program())) {
    for (const shader::IoDeclaration& output : body->outputs) {
      if (output.type == RegisterType::Output) count_ = std::max(count_, output.reg + 1);
    }
  }
  Builder& builder = translator.builder();
  const Id type = builder.arrayOf(kUint4, count_ + 1);
  registers_ = builder.variable(type, spv::StorageClassPrivate, builder.zeroOf(type));
  builder.name(registers_, "o");
}

Value OutputRegisters::load(Value reg) const {
  return insideOrZero(reg, count_, [this](Value index) { return registers_[index].load(); });
}

void OutputRegisters::store(const shader::Operand& destination, Value value) const {
  const shader::Index& index = destination.element();
  const Value reg = index.relative ? min(translator_.index(index), count_)
                                   : translator_.builder().uint(std::min(index.offset, count_));
  registers_[reg].store(value, destination.mask);
}

Varyings::Varyings(Builder& builder, const Link& link, spv::StorageClass storage, uint32_t vertexCount)
    : builder_(builder), vertexCount_(vertexCount) {
  for (const Varying& varying : link.varyings) {
    if (storage == spv::StorageClassInput && !varying.isRead) continue;
    const Type type = (varying.interpolation == shader::Interpolation::Constant ? kUint : kFloat);
    const Id element = builder.typeId(type.times(varying.count));
    const Pointer pointer =
        builder.variable(vertexCount != 0 ? builder.arrayOf(element, vertexCount) : element, storage);
    builder.decorate(pointer, spv::DecorationLocation, {varying.location});
    if (varying.first != 0) builder.decorate(pointer, spv::DecorationComponent, {varying.first});
    variables_.push_back({&varying, pointer});
  }
}

void Varyings::decorate(spv::Decoration decoration) const {
  for (const Variable& variable : variables_) builder_.decorate(variable.pointer, decoration);
}

Value Varyings::load(uint32_t reg, const Reader& read) const {
  std::vector<Value> parts;
  uint32_t filled = 0;
  for (const Variable& variable : variables_) {
    const Varying& varying = *variable.varying;
    if (varying.reg != reg) continue;
    parts.insert(parts.end(), varying.first - filled, builder_.uint(0));
    parts.push_back(read(variable).as(Scalar::Uint));
    filled = varying.first + varying.count;
  }
  return parts.empty() ? builder_.constant(kUint4, 0) : join(parts).padded();
}

Value Varyings::load(uint32_t reg) const {
  return load(reg, [](const Variable& variable) { return variable.pointer.load(); });
}

Value Varyings::loadOfVertex(uint32_t reg, Value vertex) const {
  return insideOrZero(vertex, vertexCount_, [&](Value index) {
    return load(reg, [&](const Variable& variable) { return variable.pointer[index].load(); });
  });
}

void Varyings::store(const std::function<Value(uint32_t)>& registers, uint32_t stream, Value vertex) const {
  for (const auto& [varying, pointer] : variables_) {
    if (varying->stream != stream) continue;
    std::vector<uint32_t> components(varying->count);
    std::iota(components.begin(), components.end(), varying->first);
    const Value value = registers(varying->reg).swizzle(components);
    (vertexCount_ != 0 ? pointer[vertex] : pointer).store(value);
  }
}

void streamOut(Pointer variable, uint32_t slot, uint32_t offset, uint32_t stride) {
  Builder& builder = *variable.builder;
  builder.require(spv::CapabilityTransformFeedback);
  builder.executionMode(spv::ExecutionModeXfb);
  builder.decorate(variable, spv::DecorationXfbBuffer, {slot});
  builder.decorate(variable, spv::DecorationXfbStride, {stride});
  builder.decorate(variable, spv::DecorationOffset, {offset});
}

GraphicsIo::GraphicsIo(Translator& translator, const Stages& stages)
    : translator_(translator),
      builder_(translator.builder()),
      program_(translator.program()),
      stages_(stages),
      registers_(translator) {}

Value GraphicsIo::load(const shader::Operand& source) {
  switch (source.type) {
    case RegisterType::Output: return registers_.load(translator_.index(source.element()));
    case RegisterType::InputPrimitiveId: return primitiveId();
    default: failNotImplemented(fmt::format("reading {} on a GPU", shader::info(source.type).name));
  }
}

void GraphicsIo::store(const shader::Operand& destination, Value value) {
  if (destination.type != RegisterType::Output)
    failNotImplemented(fmt::format("writing {} on a GPU", shader::info(destination.type).name));
  registers_.store(destination, value);
}

void GraphicsIo::execute(const shader::Instruction& instruction) {
  failInvalid("A {} shader cannot use {}.", shader::stageName(program_.stage),
              shader::info(instruction.opcode).name);
}

Value GraphicsIo::rasterizerSampleCount() { return builder_.uint(stages_.desc.rasterSampleCount()); }

Value GraphicsIo::chooseRegister(const shader::Operand& source,
                                 const std::function<Value(uint32_t)>& fetch) const {
  if (!source.element().relative) return fetch(source.element().offset);
  std::set<uint32_t> declared;
  for (const shader::Body* body : shader::bodies(program_)) {
    for (const shader::IoDeclaration& input : body->inputs) {
      if (input.type == source.type) declared.insert(input.reg);
    }
  }
  const Value index = translator_.index(source.element());
  Value chosen = builder_.constant(kUint4, 0);
  for (const uint32_t reg : declared) chosen = select(index == reg, fetch(reg).as(Scalar::Uint), chosen);
  return chosen;
}

Value GraphicsIo::loadOfVertex(const Varyings& vertices, const shader::Operand& source) const {
  const Value vertex = translator_.index(source.index[0]);
  return chooseRegister(source, [&](uint32_t reg) { return vertices.loadOfVertex(reg, vertex); });
}

Value GraphicsIo::loadBuiltIn(spv::BuiltIn which) const {
  const Pointer pointer = builder_.builtIn(which, kUint);
  if (program_.stage == shader::Stage::Pixel) builder_.decorate(pointer, spv::DecorationFlat);
  return pointer.load();
}

std::vector<uint32_t> translateStage(const Stages& stages, const shader::Program& program,
                                     std::span<const Slot> slots, const Target& target) {
  Translator translator(program, slots, target);
  return translator.translate(*makeIo(translator, stages));
}

}  // namespace weft::vulkan::spirv
