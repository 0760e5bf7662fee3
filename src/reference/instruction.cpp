// Dot products, derivatives and resource instructions; the rest are component-wise.
#include "reference/instruction.h"

#include <algorithm>

#include "reference/arithmetic.h"
#include "reference/sampler.h"

namespace weft::reference {
namespace {

using shader::Opcode;
using shader::ResourceDimension;

constexpr uint32_t kNextColumn = 1;
constexpr uint32_t kNextRow = 2;

Register splat(uint32_t bits) { return {bits, bits, bits, bits}; }

Vector3 xyz(const Register& value) { return {asFloat(value[0]), asFloat(value[1]), asFloat(value[2])}; }

/// gather4_po honours the low six bits, as a signed number (§22.4.4).
int32_t programmableOffset(uint32_t bits) {
  constexpr uint32_t kIgnoredBits = 26;
  return static_cast<int32_t>(bits << kIgnoredBits) >> kIgnoredBits;
}

TextureShape declaredShape(ResourceDimension dimension) {
  switch (dimension) {
    case ResourceDimension::Texture1D: return shapeOf(core::ViewDimension::Texture1D);
    case ResourceDimension::Texture1DArray: return shapeOf(core::ViewDimension::Texture1DArray);
    case ResourceDimension::Texture2DMs:
    case ResourceDimension::Texture2D: return shapeOf(core::ViewDimension::Texture2D);
    case ResourceDimension::Texture2DMsArray:
    case ResourceDimension::Texture2DArray: return shapeOf(core::ViewDimension::Texture2DArray);
    case ResourceDimension::Texture3D: return shapeOf(core::ViewDimension::Texture3D);
    case ResourceDimension::TextureCube: return shapeOf(core::ViewDimension::TextureCube);
    case ResourceDimension::TextureCubeArray: return shapeOf(core::ViewDimension::TextureCubeArray);
    default: return {};
  }
}

/// One instruction in one lane.
struct Evaluation {
  const shader::Program& program;
  const ShaderBindings& bindings;
  const shader::Instruction& instruction;
  std::span<Invocation> lanes;
  uint32_t lane;

  RegisterFile registers() const { return {program, bindings, lanes[lane]}; }
  Register sourceIn(uint32_t otherLane, size_t index) const {
    return RegisterFile(program, bindings, lanes[otherLane])
        .read(instruction.src[index], shader::info(instruction.opcode).sources[index]);
  }
  Register source(size_t index) const { return sourceIn(lane, index); }
  float lastScalar() const { return asFloat(source(instruction.src.size() - 1)[0]); }

  InstructionResult componentWise() const {
    std::array<Register, 4> sources{};
    for (size_t i = 0; i < instruction.src.size(); ++i) sources[i] = source(i);
    InstructionResult result{};
    for (uint32_t c = 0; c < result[0].size(); ++c) {
      if (!instruction.dst.front().writes(c) && !instruction.dst.back().writes(c)) continue;
      const auto [first, second] =
          computeComponent(instruction.opcode, {sources[0][c], sources[1][c], sources[2][c], sources[3][c]});
      result[0][c] = first;
      result[1][c] = second;
    }
    return result;
  }

  Register dotProduct(uint32_t components) const {
    const format::Color a = format::toColor(source(0));
    const format::Color b = format::toColor(source(1));
    float sum = a[0] * b[0];
    for (uint32_t c = 1; c < components; ++c) sum = std::fma(a[c], b[c], flushDenormal(sum));
    return splat(asBits(sum));
  }

  /// The change of the first source from lane `from` to the lane `step` further on.
  Register difference(uint32_t from, uint32_t step) const {
    const Register before = sourceIn(from, 0);
    Register change = sourceIn(from + step, 0);
    for (size_t c = 0; c < change.size(); ++c)
      change[c] = asBits(flushDenormal(asFloat(change[c]) - asFloat(before[c])));
    return change;
  }

  const shader::Operand& operandOfType(shader::RegisterType type) const {
    return *std::ranges::find(instruction.src, type, &shader::Operand::type);
  }
  const shader::Operand& resourceOperand() const { return operandOfType(shader::RegisterType::Resource); }
  const core::ShaderView* view() const {
    return bindings.resource(registers().choose(resourceOperand(), program.resources));
  }
  TextureShape shape() const {
    return declaredShape(shader::findBinding(program.resources, resourceOperand().reg())->dimension);
  }
  core::SamplerDesc sampler() const {
    const core::SamplerDesc* bound =
        bindings.sampler(registers().choose(operandOfType(shader::RegisterType::Sampler), program.samplers));
    return bound != nullptr ? *bound : core::SamplerDesc{};
  }
  TexelOffset immediateOffset() const {
    return {instruction.texelOffset[0], instruction.texelOffset[1], instruction.texelOffset[2]};
  }

  /// The first source, without the components that the declaration does not use. An array view in a slot that
  /// is declared without an index then gives its first slice.
  Register address() const {
    const TextureShape declared = shape();
    const uint32_t used = (declared.cube ? 3 : std::max(declared.axes, 1U)) + (declared.array ? 1 : 0);
    Register value = source(0);
    const bool levelInW = instruction.opcode == Opcode::Ld;
    for (size_t c = used; c < value.size() - (levelInW ? 1 : 0); ++c) value[c] = 0;
    return value;
  }

  SampleRequest request() const {
    const Opcode opcode = instruction.opcode;
    const auto isOneOf = [&](auto... opcodes) { return ((opcode == opcodes) || ...); };
    SampleRequest result = {.coordinate = format::toColor(address()), .offset = immediateOffset()};
    if (isOneOf(Opcode::Sample, Opcode::SampleB, Opcode::SampleC, Opcode::Lod)) {
      result.gradients = {xyz(difference(0, kNextColumn)), xyz(difference(0, kNextRow)), xyz(sourceIn(0, 0))};
    }
    if (opcode == Opcode::SampleD) result.gradients = {xyz(source(3)), xyz(source(4))};
    if (isOneOf(Opcode::SampleB, Opcode::SampleL)) result.lod = lastScalar();
    if (isOneOf(Opcode::SampleC, Opcode::SampleCLz, Opcode::Gather4C, Opcode::Gather4PoC))
      result.reference = lastScalar();
    if (isOneOf(Opcode::Gather4Po, Opcode::Gather4PoC)) {
      result.offset = {programmableOffset(source(1)[0]), programmableOffset(source(1)[1]), 0};
    }
    return result;
  }

  Register readResource() const {
    switch (instruction.opcode) {
      case Opcode::Ld: return load(view(), address(), immediateOffset());
      case Opcode::LdMs: return load(view(), address(), immediateOffset(), source(2)[0]);
      case Opcode::LdRaw: return loadRaw(view(), source(0)[0]);
      case Opcode::LdStructured: return loadStructured(view(), source(0)[0], source(1)[0]);
      case Opcode::ResInfo: return resourceInfo(view(), shape(), source(0)[0], instruction.infoType);
      case Opcode::BufInfo: return splat(bufferInfo(view()));
      case Opcode::Lod: return queryLod(view(), sampler(), request());
      case Opcode::Gather4:
      case Opcode::Gather4C:
      case Opcode::Gather4Po:
      case Opcode::Gather4PoC:
        return gather(view(), sampler(), request(), operandOfType(shader::RegisterType::Sampler).swizzle[0]);
      default: return sample(view(), sampler(), request());
    }
  }

  /// The swizzle on a resource operand reorders the result.
  static Register swizzled(const Register& value, const shader::Operand& resource) {
    const shader::Swizzle& order = resource.swizzle;
    return {value[order[0]], value[order[1]], value[order[2]], value[order[3]]};
  }

  /// sampleinfo and samplepos (§22.4.21, §22.4.22).
  Register querySamples() const {
    const shader::Operand& subject = instruction.src[0];
    const uint32_t count =
        subject.type == shader::RegisterType::Rasterizer ? bindings.sampleCount : sampleCount(view());
    if (instruction.opcode == Opcode::SamplePos)
      return swizzled(samplePosition(count, source(1)[0]), subject);
    const bool asInteger = instruction.infoType == shader::InfoType::Uint;
    return swizzled({asInteger ? count : asBits(static_cast<float>(count))}, subject);
  }
};

}  // namespace

InstructionResult evaluate(const shader::Program& program, const ShaderBindings& bindings,
                           const shader::Instruction& instruction, std::span<Invocation> lanes,
                           uint32_t lane) {
  const Evaluation evaluation = {program, bindings, instruction, lanes, lane};
  if (shader::info(instruction.opcode).has(shader::kReadsResource))
    return {Evaluation::swizzled(evaluation.readResource(), evaluation.resourceOperand())};
  switch (instruction.opcode) {
    case Opcode::Nop: return {};
    case Opcode::SampleInfo:
    case Opcode::SamplePos: return {evaluation.querySamples()};
    case Opcode::Dp2: return {evaluation.dotProduct(2)};
    case Opcode::Dp3: return {evaluation.dotProduct(3)};
    case Opcode::Dp4: return {evaluation.dotProduct(4)};
    case Opcode::DerivRtx:
    case Opcode::DerivRtxCoarse: return {evaluation.difference(0, kNextColumn)};
    case Opcode::DerivRty:
    case Opcode::DerivRtyCoarse: return {evaluation.difference(0, kNextRow)};
    case Opcode::DerivRtxFine: return {evaluation.difference(lane & kNextRow, kNextColumn)};
    case Opcode::DerivRtyFine: return {evaluation.difference(lane & kNextColumn, kNextRow)};
    default: return evaluation.componentWise();
  }
}

}  // namespace weft::reference
