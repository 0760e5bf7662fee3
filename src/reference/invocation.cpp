// Operand addressing, modifiers and saturation.
#include "reference/invocation.h"

#include <algorithm>
#include <cstring>

namespace weft::reference {
namespace {

using shader::RegisterType;

constexpr uint32_t kSignBit = 0x80000000;

uint32_t applyModifiers(uint32_t bits, const shader::Operand& source, char type) {
  if (type == 'i' || type == 'u') {
    if (source.absolute && (bits & kSignBit) != 0) bits = 0 - bits;
    return source.negate ? 0 - bits : bits;
  }
  if (source.absolute) bits &= ~kSignBit;
  if (source.negate) bits ^= kSignBit;
  return type == 'f' ? asBits(flushDenormal(asFloat(bits))) : bits;
}

Register modified(const Register& stored, const shader::Operand& source, char type) {
  Register value = source.type == RegisterType::Immediate64 ? stored : swizzled(stored, source);
  if (type != 'f' && !source.absolute && !source.negate) return value;
  for (size_t c = 0; c < value.size(); ++c) {
    // A double has its sign in its second word.
    if (type != 'd' || c % 2 == 1) value[c] = applyModifiers(value[c], source, type);
  }
  return value;
}

std::span<uint32_t> elementOf(std::span<Register> registers, uint32_t index) {
  return index < registers.size() ? std::span<uint32_t>(registers[index]) : std::span<uint32_t>();
}

}  // namespace

std::vector<IoComponent> declaredComponents(const std::vector<shader::IoDeclaration>& declarations,
                                            uint32_t stream) {
  std::vector<IoComponent> components;
  for (const shader::IoDeclaration& each : declarations) {
    if (each.type != RegisterType::Input && each.type != RegisterType::Output) continue;
    if (each.stream != stream) continue;
    for (uint32_t c = 0; c < Register().size(); ++c) {
      if ((each.mask >> c & 1) != 0)
        components.push_back({each.reg, c, each.systemValue, each.interpolation});
    }
  }
  return components;
}

Register RegisterFile::read(const shader::Operand& source, char type) const {
  return modified(fetch(source), source, type);
}

Register RegisterFile::readAt(const shader::Operand& source, pipeline::SampleOffset offset) const {
  if (source.type != RegisterType::Input || invocation_.pixel == nullptr) return read(source, 'f');
  return modified(invocation_.pixel->evaluate(resolve(source.element()), offset), source, 'f');
}

void RegisterFile::write(const shader::Instruction& instruction, std::span<const Register> results) const {
  std::array<std::span<uint32_t>, 2> destinations;
  for (size_t i = 0; i < instruction.dst.size(); ++i) destinations[i] = storage(instruction.dst[i]);

  const std::string_view types = shader::info(instruction.opcode).destinations;
  for (size_t i = 0; i < instruction.dst.size(); ++i) {
    for (uint32_t c = 0; c < destinations[i].size(); ++c) {
      if (!instruction.dst[i].writes(c)) continue;
      uint32_t bits = results[i][c];
      const bool saturate = instruction.saturate && types[i] != 'd';
      if (types[i] == 'f' || saturate) bits = asBits(flushDenormal(asFloat(bits)));
      if (saturate) bits = asBits(clampNumber(asFloat(bits), 0, 1));
      destinations[i][c] = bits;
    }
  }
}

uint32_t RegisterFile::resolve(const shader::Index& index) const {
  return index.offset + (index.relative ? read(*index.relative, 'u')[0] : 0);
}

Register RegisterFile::fetch(const shader::Operand& source) const {
  switch (source.type) {
    case RegisterType::Immediate32:
    case RegisterType::Immediate64: return source.value;
    case RegisterType::ConstantBuffer: return fetchConstant(source);
    case RegisterType::ImmediateConstantBuffer: {
      const uint32_t index = resolve(source.element());
      return index < program_.immediateConstants.size() ? program_.immediateConstants[index] : Register{};
    }
    case RegisterType::InputControlPoint: return fetchOfVertex(invocation_.inputVertices, source);
    case RegisterType::OutputControlPoint: return fetchOfVertex(invocation_.outputControlPoints, source);
    case RegisterType::InputPatchConstant: {
      const uint32_t index = resolve(source.element());
      return index < shader::kMaxIoRegisters ? (*invocation_.patchConstants)[index] : Register{};
    }
    case RegisterType::InputDomainPoint: return invocation_.domainPoint;
    case RegisterType::InputPrimitiveId: return splat(invocation_.primitiveId);
    case RegisterType::InputGsInstanceId:
    case RegisterType::InputForkInstanceId:
    case RegisterType::InputJoinInstanceId:
    case RegisterType::OutputControlPointId: return splat(invocation_.instanceId);
    case RegisterType::InputCoverageMask: return splat(invocation_.inputCoverage);
    case RegisterType::InputThreadId: return invocation_.threadId;
    case RegisterType::InputThreadGroupId: return invocation_.groupId;
    case RegisterType::InputThreadIdInGroup: return invocation_.threadIdInGroup;
    case RegisterType::InputThreadIdInGroupFlattened: return splat(invocation_.threadIndex);
    default: break;
  }
  if (source.type == RegisterType::Input && source.indexCount == 2)
    return fetchOfVertex(invocation_.inputVertices, source);
  Register value{};
  std::ranges::copy(storage(source), value.begin());
  return value;
}

Register RegisterFile::fetchOfVertex(std::span<const IoRegisters> vertices,
                                     const shader::Operand& source) const {
  const uint32_t vertex = resolve(source.index[0]);
  const uint32_t index = resolve(source.element());
  return vertex < vertices.size() && index < shader::kMaxIoRegisters ? vertices[vertex][index] : Register{};
}

// The bound buffer's size is what counts, not the declared one (§7.5).
Register RegisterFile::fetchConstant(const shader::Operand& source) const {
  const std::span<const std::byte> buffer =
      bindings_.constantBuffer(choose(source, program_.constantBuffers));
  const uint32_t index = resolve(source.element());
  Register value{};
  if (index < buffer.size() / sizeof value)
    std::memcpy(value.data(), &buffer[index * sizeof value], sizeof value);
  return value;
}

std::span<uint32_t> RegisterFile::storage(const shader::Operand& operand) const {
  switch (operand.type) {
    case RegisterType::Temp: return elementOf(invocation_.temps, operand.reg());
    case RegisterType::Input: return elementOf(invocation_.inputs, resolve(operand.element()));
    case RegisterType::Output: return elementOf(invocation_.outputs, resolve(operand.element()));
    case RegisterType::IndexableTemp: {
      const auto& arrays = body_.indexableTemps;
      const auto position =
          std::ranges::find(arrays, operand.reg(), &shader::IndexableTemp::reg) - arrays.begin();
      return elementOf(invocation_.indexableTemps[position], resolve(operand.element()));
    }
    case RegisterType::OutputDepth:
    case RegisterType::OutputDepthGreaterEqual:
    case RegisterType::OutputDepthLessEqual: return {&invocation_.outputDepth, 1};
    case RegisterType::OutputCoverageMask: return {&invocation_.outputCoverage, 1};
    default: return {};
  }
}

}  // namespace weft::reference
