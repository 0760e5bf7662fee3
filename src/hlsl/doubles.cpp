// Arithmetic on doubles (§22.14). Each instruction works on one, as a pair of words.
#include <algorithm>
#include <bit>
#include <cmath>

#include "hlsl/arithmetic.h"
#include "hlsl/fold.h"

namespace weft::hlsl {
namespace {

constexpr uint32_t kHighWordOfOne = 0x3FF00000;

/// The number that constant `words` hold, if they are of the operand type `kind`.
double numberIn(const Builder& builder, const Values& words, char kind) {
  const uint32_t low = *builder.bitsOf(words[0]);
  switch (kind) {
    case 'd': return std::bit_cast<double>(std::array{low, *builder.bitsOf(words[1])});
    case 'f': return std::bit_cast<float>(low);
    case 'i': return static_cast<int32_t>(low);
    default: return low;
  }
}

ValueId foldDouble(Builder& builder, Opcode opcode, const std::array<double, 3>& operands) {
  const auto [a, b, c] = operands;
  const auto truth = [&](bool value) { return builder.constant(value ? kTrueBits : 0); };
  switch (opcode) {
    case Opcode::DAdd: return builder.doubleConstant(a + b);
    case Opcode::DMul: return builder.doubleConstant(a * b);
    case Opcode::DDiv: return builder.doubleConstant(a / b);
    case Opcode::DRcp: return builder.doubleConstant(1 / a);
    case Opcode::DFma: return builder.doubleConstant(std::fma(a, b, c));
    case Opcode::DMin: return builder.doubleConstant(std::fmin(a, b));
    case Opcode::DMax: return builder.doubleConstant(std::fmax(a, b));
    case Opcode::DEq: return truth(a == b);
    case Opcode::DNe: return truth(a != b);
    case Opcode::DLt: return truth(a < b);
    case Opcode::DGe: return truth(a >= b);
    case Opcode::DtoF: return builder.real(static_cast<float>(a));
    case Opcode::DtoI: return builder.constant(toInteger<int32_t>(a));
    case Opcode::DtoU: return builder.constant(toInteger<uint32_t>(a));
    default: return builder.doubleConstant(a);
  }
}

}  // namespace

Values applyDouble(Builder& builder, Opcode opcode, std::initializer_list<Values> operands) {
  const std::string_view kinds = shader::info(opcode).sources;
  const size_t count = std::ranges::max(operands, {}, &Values::size).size();
  Values results;
  for (size_t lane = 0; lane < count; ++lane) {
    spend(2 * kEntrySteps);
    Instr instr = fetch(opcode, {});
    std::array<double, 3> numbers{};
    bool known = true;
    for (const Values& operand : operands) {
      const size_t i = instr.sources.size();
      const ValueId value = operand[operand.size() == 1 ? 0 : lane];
      const Values words = kinds[i] == 'd' ? builder.halves(value) : Values{value};
      known &= builder.allConstant(words);
      if (known) numbers[i] = numberIn(builder, words, kinds[i]);
      instr.sources.push_back({words});
    }
    if (known) {
      results.push_back(foldDouble(builder, opcode, numbers));
    } else if (makesDouble(instr)) {
      const Values words = builder.read(std::move(instr), 2);
      results.push_back(builder.makeDouble(words[0], words[1]));
    } else {
      results.push_back(builder.read(std::move(instr), 1)[0]);
    }
  }
  return results;
}

Values maskDoubles(Builder& builder, const Values& values, Opcode opcode, uint32_t bits) {
  Values results;
  for (const ValueId value : values) {
    const Values words = builder.halves(value);
    results.push_back(builder.makeDouble(words[0], builder.scalar(opcode, words[1], builder.constant(bits))));
  }
  return results;
}

Values convertDouble(Builder& builder, const Values& values, Base from, Base to) {
  if (to == Base::Bool) return applyDouble(builder, Opcode::DNe, {values, {kZero}});
  if (from == Base::Double)
    return applyDouble(builder,
                       isReal(to)        ? Opcode::DtoF
                       : to == Base::Int ? Opcode::DtoI
                                         : Opcode::DtoU,
                       {values});
  if (from != Base::Bool)
    return applyDouble(builder,
                       isReal(from)        ? Opcode::FtoD
                       : from == Base::Int ? Opcode::ItoD
                                           : Opcode::UtoD,
                       {values});
  Values results = builder.lanewise(Opcode::And, {values, {builder.constant(kHighWordOfOne)}});
  for (ValueId& value : results) value = builder.makeDouble(kZero, value);
  return results;
}

Values applyDoubleOperator(Builder& builder, Operator op, const Values& a, const Values& b) {
  switch (op) {
    case Operator::Multiply: return applyDouble(builder, Opcode::DMul, {a, b});
    case Operator::Divide: return applyDouble(builder, Opcode::DDiv, {a, b});
    case Operator::Add: return applyDouble(builder, Opcode::DAdd, {a, b});
    case Operator::Subtract:
      return applyDouble(builder, Opcode::DAdd, {a, maskDoubles(builder, b, Opcode::Xor, kSignBit)});
    case Operator::Less: return applyDouble(builder, Opcode::DLt, {a, b});
    case Operator::Greater: return applyDouble(builder, Opcode::DLt, {b, a});
    case Operator::LessEqual: return applyDouble(builder, Opcode::DGe, {b, a});
    case Operator::GreaterEqual: return applyDouble(builder, Opcode::DGe, {a, b});
    case Operator::Equal: return applyDouble(builder, Opcode::DEq, {a, b});
    case Operator::NotEqual: return applyDouble(builder, Opcode::DNe, {a, b});
    default:
      error(builder.location(), Code::TypeMismatch, "'%' cannot be used with doubles; cast to float first");
  }
}

}  // namespace weft::hlsl
