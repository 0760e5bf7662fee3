// Dot products, derivatives and resource instructions; the rest are component-wise.
#include "reference/instruction.h"

#include <algorithm>

#include "reference/arithmetic.h"
#include "reference/doubles.h"
#include "reference/memory.h"
#include "reference/observer.h"
#include "reference/sampler.h"

namespace weft::reference {
namespace {

using shader::Opcode;

constexpr uint32_t kNextColumn = 1;
constexpr uint32_t kNextRow = 2;

Vector3 xyz(const Register& value) { return {asFloat(value[0]), asFloat(value[1]), asFloat(value[2])}; }

int32_t signedLowBits(uint32_t bits, uint32_t count) {
  return static_cast<int32_t>(bits << (32 - count)) >> (32 - count);
}

/// gather4_po honours six bits (§22.4.4).
int32_t programmableOffset(uint32_t bits) { return signedLowBits(bits, 6); }

/// eval_snapped honours four, in sixteenths of a pixel (§22.4.25).
int32_t snappedOffset(uint32_t bits) { return signedLowBits(bits, 4) * (pipeline::kSubPixels / 16); }

/// One instruction in one lane.
struct Evaluation : ShaderContext {
  const shader::Instruction& instruction;
  std::span<Invocation> lanes;
  uint32_t lane;

  RegisterFile registers() const { return {*this, lanes[lane]}; }
  Register sourceIn(uint32_t otherLane, size_t index) const {
    return RegisterFile(*this, lanes[otherLane]).source(instruction, index);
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
    return shapeOf(shader::findBinding(program.resources, resourceOperand().reg())->dimension);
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
    Register value = source(0);
    const bool levelInW = instruction.opcode == Opcode::Ld;
    for (size_t c = shape().addressComponents(); c < value.size() - (levelInW ? 1 : 0); ++c) value[c] = 0;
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

  /// Tells the observer of an instruction that has read a texture's texels.
  void announce(const Register& result) const {
    const Opcode opcode = instruction.opcode;
    const auto samplerOperand =
        std::ranges::find(instruction.src, shader::RegisterType::Sampler, &shader::Operand::type);
    const bool samples = samplerOperand != instruction.src.end() && opcode != Opcode::Lod;
    const bool loads = (opcode == Opcode::Ld || opcode == Opcode::LdMs) && shape().axes != 0;
    if (!samples && !loads) return;
    TextureRead read = {.instruction = &instruction,
                        .viewElement = registers().choose(resourceOperand(), program.resources),
                        .view = view(),
                        .request = request(),
                        .result = result};
    if (samples) {
      const BindingElement element = registers().choose(*samplerOperand, program.samplers);
      read.samplerElement = element;
      read.sampler = bindings.samplerArrays[element.position][element.index].sampler();
    }
    bindings.observer->read(read);
  }

  /// A sample that does not exist is at the pixel's centre.
  pipeline::SampleOffset evaluatedPoint() const {
    if (instruction.opcode == Opcode::EvalCentroid)
      return lanes[lane].pixel != nullptr ? lanes[lane].pixel->centroid() : pipeline::SampleOffset{};
    const Register where = source(1);
    if (instruction.opcode == Opcode::EvalSnapped) return {snappedOffset(where[0]), snappedOffset(where[1])};
    const std::span offsets = pipeline::sampleOffsets(bindings.sampleCount);
    return where[0] < offsets.size() ? offsets[where[0]] : pipeline::SampleOffset{};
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

InstructionResult evaluate(const ShaderContext& context, const shader::Instruction& instruction,
                           std::span<Invocation> lanes, uint32_t lane) {
  const Evaluation evaluation = {context, instruction, lanes, lane};
  const shader::OpcodeInfo& info = shader::info(instruction.opcode);
  if (usesWritableMemory(instruction)) return {accessMemory(context, instruction, lanes[lane])};
  if (info.has(shader::kReadsResource)) {
    const Register result = evaluation.readResource();
    if (context.isObserved(lanes[lane])) evaluation.announce(result);
    return {swizzled(result, evaluation.resourceOperand())};
  }
  if (info.has(shader::kDouble)) return {computeDoubles(instruction, evaluation.registers())};
  switch (instruction.opcode) {
    case Opcode::Nop:
    case Opcode::Sync: return {};  // A group's threads run in lock step.
    case Opcode::EvalCentroid:
    case Opcode::EvalSampleIndex:
    case Opcode::EvalSnapped:
      return {evaluation.registers().readAt(instruction.src[0], evaluation.evaluatedPoint())};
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
