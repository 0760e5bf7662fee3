// One line for each instruction, and Direct3D's results where SPIR-V leaves them undefined.
#include "vulkan/spirv/arithmetic.h"

#include <bit>
#include <cmath>
#include <limits>

#include "base/error.h"

namespace weft::vulkan::spirv {
namespace {

using shader::Opcode;
using Sources = std::array<Value, 4>;
using Results = std::pair<Value, Value>;

constexpr uint32_t kAllOnes = ~0U;
constexpr uint32_t kShiftMask = 31;

/// Toward zero and clamped, with 0 for NaN (§22.13).
template <typename Integer>
Value toInteger(Value real) {
  using Limits = std::numeric_limits<Integer>;
  constexpr Scalar kScalar = Limits::is_signed ? Scalar::Int : Scalar::Uint;
  // A float cannot hold the largest integer.
  const double tooLarge = Limits::max() + 1.0;
  const double largest =
      real.type.scalar == Scalar::Double ? Limits::max() : std::nextafter(static_cast<float>(tooLarge), 0.0F);
  const Value integer =
      select(real >= tooLarge, Limits::max(), clamp(real, Limits::min(), largest).to(kScalar));
  if (!Limits::is_signed) return integer;
  return select(real.builder->compute(spv::OpIsNan, real.type.with(Scalar::Bool), {real}), 0, integer);
}

/// The difference rounds to 1 for a tiny negative number, but the range is [0, 1) (§22.10.7).
Value fraction(Value a) {
  const Value difference = apply(GLSLstd450Fract, {a});
  return select(difference >= 1, std::nextafter(1.0F, 0.0F), difference);
}

/// Direct3D rounds toward zero and keeps denormals (§3.2.2); packHalf2x16 need do neither.
Value floatToHalf(Value real) {
  constexpr uint32_t kInfinity = 0x7F800000, kLargestHalf = 0x477FE000, kRebias = (127 - 15) << 23;
  constexpr double kSmallestNormal = 0x1p-14;
  const Value bits = real.as(Scalar::Uint);
  const Value magnitude = bits & 0x7FFFFFFF;
  const Value size = magnitude.as(Scalar::Float);
  const Value normal = (min(magnitude, kLargestHalf) - kRebias) >> 13;
  const Value denormal = (min(size, kSmallestNormal) * 0x1p24).to(Scalar::Uint);
  const Value finite = select(size < kSmallestNormal, denormal, normal);
  const Value special = select(magnitude == kInfinity, 0x7C00, 0x7E00);
  return select(magnitude < kInfinity, finite, special) | (bits >> 16 & 0x8000);
}

Value halfToFloat(Value half) {
  const Value magnitude = half & 0x7FFF;
  const Value denormal = (magnitude.to(Scalar::Float) * 0x1p-24).as(Scalar::Uint);
  const Value normal = (magnitude << 13) + select(magnitude < 0x7C00, (127 - 15) << 23, (255 - 31) << 23);
  return (select(magnitude < 0x400, denormal, normal) | (half & 0x8000) << 16).as(Scalar::Float);
}

Value lowBits(Value count) { return (1 << (count & kShiftMask)) - 1; }

/// §22.11.6.
Value extractSigned(Value width, Value offset, Value bits) {
  const Value spare = -width & kShiftMask;
  return select(spare != 0, bits >> (offset & kShiftMask) << spare >> spare, 0);
}

Value insertField(Value width, Value offset, Value field, Value bits) {
  const Value shift = offset & kShiftMask;
  const Value mask = lowBits(width) << shift;
  return (field << shift & mask) | (bits & ~mask);
}

Value fromTop(Value position) { return select(position == kAllOnes, position, 31 - position); }

/// §22.12.15.
Value maskedSumOfDifferences(Value reference, Value source, Value start) {
  Value sum = start;
  for (uint32_t shift = 0; shift < 32; shift += 8) {
    const Value wanted = reference >> shift & 0xFF;
    sum = sum + select(wanted != 0, apply(GLSLstd450SAbs, {wanted - (source >> shift & 0xFF)}), 0);
  }
  return select(sum < start, kAllOnes, sum);
}

Results multiplyWide(spv::Op op, Value a, Value b) {
  Builder& builder = *a.builder;
  const Id half = builder.typeId(a.type);
  const Id product = builder.computeId(op, builder.structOf({half, half}), {a, b});
  return {builder.compute(spv::OpCompositeExtract, a.type, {product, 1}),
          builder.compute(spv::OpCompositeExtract, a.type, {product, 0})};
}

Results divide(Value a, Value b) {
  const Value byZero = b == 0;
  const Value divisor = max(b, 1);
  return {select(byZero, kAllOnes, a / divisor), select(byZero, kAllOnes, a % divisor)};
}

Value choose(Value condition, Value a, Value b) {
  const Scalar scalar = a.type.scalar == b.type.scalar ? a.type.scalar : Scalar::Uint;
  return select(reinterpret(condition, Scalar::Bool), reinterpret(a, scalar), reinterpret(b, scalar));
}

/// The results of comparisons stay Bools for as long as they meet only each other.
Value logic(Opcode opcode, Value a, Value b) {
  if (a.type.scalar != Scalar::Bool || b.type.scalar != Scalar::Bool) {
    a = reinterpret(a, Scalar::Uint);
    b = reinterpret(b, Scalar::Uint);
  }
  return opcode == Opcode::And ? a & b : opcode == Opcode::Or ? a | b : a ^ b;
}

/// Nothing for an instruction of another kind.
Value realResult(Opcode opcode, const Sources& sources) {
  using enum Opcode;
  const auto& [a, b, c, d] = sources;
  switch (opcode) {
    case Add:
    case DAdd: return a + b;
    case Mul:
    case DMul: return a * b;
    case Div:
    case DDiv: return a / b;
    case Rcp:
    case DRcp: return 1 / a;
    case Mad:
    case DFma: return apply(GLSLstd450Fma, {a, b, c});
    case Min:
    case DMin: return min(a, b);
    case Max:
    case DMax: return max(a, b);
    case Eq:
    case DEq: return a == b;
    case Ne:
    case DNe: return a != b;
    case Lt:
    case DLt: return a < b;
    case Ge:
    case DGe: return a >= b;
    case FtoI:
    case DtoI: return toInteger<int32_t>(a);
    case FtoU:
    case DtoU: return toInteger<uint32_t>(a);
    case ItoF:
    case UtoF:
    case DtoF: return a.to(Scalar::Float);
    case FtoD:
    case ItoD:
    case UtoD: return a.to(Scalar::Double);
    case F32toF16: return floatToHalf(a);
    case F16toF32: return halfToFloat(a);
    case Sqrt: return apply(GLSLstd450Sqrt, {a});
    case Rsq: return apply(GLSLstd450InverseSqrt, {a});
    case Exp: return apply(GLSLstd450Exp2, {a});
    case Log: return apply(GLSLstd450Log2, {a});
    case Frc: return fraction(a);
    case RoundNe: return apply(GLSLstd450RoundEven, {a});
    case RoundNi: return apply(GLSLstd450Floor, {a});
    case RoundPi: return apply(GLSLstd450Ceil, {a});
    case RoundZ: return apply(GLSLstd450Trunc, {a});
    default: return {};
  }
}

/// A coarse one is the same for the whole quad (§22.5.2).
Value derivative(Opcode opcode, Value a, const Target& target) {
  Builder& builder = *a.builder;
  builder.require(spv::CapabilityDerivativeControl);
  if (opcode == Opcode::DerivRtxFine) return apply(spv::OpDPdxFine, {a});
  if (opcode == Opcode::DerivRtyFine) return apply(spv::OpDPdyFine, {a});
  const bool alongX = opcode == Opcode::DerivRtx || opcode == Opcode::DerivRtxCoarse;
  const Value coarse = apply(alongX ? spv::OpDPdxCoarse : spv::OpDPdyCoarse, {a});
  if (target.sharesCoarseDerivatives) return coarse;
  builder.require(spv::CapabilityGroupNonUniformQuad);
  return builder.compute(spv::OpGroupNonUniformQuadBroadcast, a.type,
                         {builder.uint(spv::ScopeSubgroup), coarse, builder.uint(0)});
}

Value integerResult(Opcode opcode, const Sources& sources) {
  using enum Opcode;
  const auto& [a, b, c, d] = sources;
  switch (opcode) {
    case Mov:
    case DMov: return a;
    case MovC:
    case DMovC: return choose(a, b, c);
    case IAdd: return a + b;
    case INeg: return -a;
    case IMad:
    case UMad: return a * b + c;
    case IMin:
    case UMin: return min(a, b);
    case IMax:
    case UMax: return max(a, b);
    case IEq: return a == b;
    case INe: return a != b;
    case ILt:
    case ULt: return a < b;
    case IGe:
    case UGe: return a >= b;
    case And:
    case Or:
    case Xor: return logic(opcode, a, b);
    case Not: return a.type.scalar == Scalar::Bool ? !a : ~a.as(Scalar::Uint);
    case IShl: return a << (b & kShiftMask);
    case IShr:
    case UShr: return a >> (b & kShiftMask);
    case CountBits: return apply(spv::OpBitCount, {a});
    case BfRev: return apply(spv::OpBitReverse, {a});
    case FirstBitLo: return apply(GLSLstd450FindILsb, {a});
    case FirstBitHi: return fromTop(apply(GLSLstd450FindUMsb, {a}));
    case FirstBitSHi: return fromTop(apply(GLSLstd450FindSMsb, {a}));
    case UBfe: return c >> (b & kShiftMask) & lowBits(a);
    case IBfe: return extractSigned(a, b, c);
    case Bfi: return insertField(a, b, c, d);
    case Msad: return maskedSumOfDifferences(a, b, c);
    default: return {};
  }
}

Results resultsOf(const shader::Instruction& instruction, const Sources& sources) {
  const Opcode opcode = instruction.opcode;
  const auto& [a, b, c, d] = sources;
  if (const Value value = realResult(opcode, sources); value.id != 0) return {value, {}};
  if (const Value value = integerResult(opcode, sources); value.id != 0) return {value, {}};

  const auto wanted = [&](size_t position) { return instruction.dst[position].mask != 0; };
  switch (opcode) {
    case Opcode::SinCos:
      return {wanted(0) ? apply(GLSLstd450Sin, {a}) : Value(),
              wanted(1) ? apply(GLSLstd450Cos, {a}) : Value()};
    case Opcode::IMul: return wanted(0) ? multiplyWide(spv::OpSMulExtended, a, b) : Results({}, a * b);
    case Opcode::UMul: return wanted(0) ? multiplyWide(spv::OpUMulExtended, a, b) : Results({}, a * b);
    case Opcode::UDiv: return divide(a, b);
    case Opcode::UAddC: return {a + b, (a + b < a).to(Scalar::Uint)};
    case Opcode::USubB: return {a - b, (a < b).to(Scalar::Uint)};
    case Opcode::SwapC: return {choose(a, c, b), choose(a, b, c)};
    default: fail(ErrorCode::Internal, "The instruction {} has no SPIR-V.", shader::info(opcode).name);
  }
}

/// Whether the source is only a pattern of bits, or a condition.
bool isUntyped(const shader::Instruction& instruction, size_t position) {
  using enum Opcode;
  const Opcode opcode = instruction.opcode;
  const shader::Operand& source = instruction.src[position];
  if (source.negate || source.absolute) return false;
  return opcode == And || opcode == Or || opcode == Xor || opcode == Not ||
         (position == 0 && (opcode == MovC || opcode == SwapC));
}

/// A double takes two components. Other operands have a component for each double, from x on (§22.14).
void translateDoubles(Registers& registers, const shader::Instruction& instruction, uint32_t mask) {
  const shader::OpcodeInfo& info = shader::info(instruction.opcode);
  const bool widens = info.destinations[0] == 'd';
  const uint32_t count = std::popcount(mask);
  const uint32_t pairs = widens ? mask : count == 1 ? 0x3 : 0xF;
  const uint32_t singles = (pairs & 1) | (pairs >> 1 & 2);
  Sources sources;
  for (size_t i = 0; i < instruction.src.size(); ++i)
    sources[i] = registers.source(instruction, i, info.sources[i] == 'd' ? pairs : singles);
  const Value result = resultsOf(instruction, sources).first;
  registers.write(instruction, widens ? result : result.padded(count));
}

}  // namespace

void translateArithmetic(Registers& registers, const shader::Instruction& instruction, const Target& target) {
  const Opcode opcode = instruction.opcode;
  const uint32_t mask = Registers::written(instruction);
  if (mask == 0) return;
  if (shader::info(opcode).has(shader::kDouble)) {
    translateDoubles(registers, instruction, mask);
  } else if (shader::info(opcode).has(shader::kPixelOnly)) {
    registers.write(instruction, derivative(opcode, registers.source(instruction, 0, mask), target));
  } else if (opcode == Opcode::Dp2 || opcode == Opcode::Dp3 || opcode == Opcode::Dp4) {
    const uint32_t terms = opcode == Opcode::Dp2 ? 0x3 : opcode == Opcode::Dp3 ? 0x7 : 0xF;
    const Words factors = {registers.source(instruction, 0, terms), registers.source(instruction, 1, terms)};
    registers.write(instruction, registers.builder().compute(spv::OpDot, kFloat, factors));
  } else {
    Sources sources;
    for (size_t i = 0; i < instruction.src.size(); ++i) {
      sources[i] = isUntyped(instruction, i) ? registers.read(instruction.src[i], 'x', mask)
                                             : registers.source(instruction, i, mask);
    }
    const auto [first, second] = resultsOf(instruction, sources);
    registers.write(instruction, first, second);
  }
}

}  // namespace weft::vulkan::spirv
