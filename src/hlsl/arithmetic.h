// HLSL's operators, conversions and numeric intrinsics, as instructions.
#pragma once

#include "hlsl/ast.h"
#include "hlsl/builder.h"
#include "hlsl/target.h"

namespace weft::hlsl {

Values convertBase(Builder& builder, const Values& values, Base from, Base to);

/// `a op b`, where both have the base type `base`.
Values applyOperator(Builder& builder, Operator op, const Values& a, const Values& b, Base base);

Values negate(Builder& builder, const Values& values, Base base);

/// The result of the intrinsic call `expr`, whose input arguments have been evaluated. Fills in its output
/// arguments. Nothing if the intrinsic is not implemented.
std::optional<Values> applyIntrinsic(Builder& builder, const Expr& expr, std::vector<Values>& arguments,
                                     Target::Model model);

/// An instruction that takes or makes doubles, on each lane of `operands` (doubles.cpp).
Values applyDouble(Builder& builder, Opcode opcode, std::initializer_list<Values> operands);
/// Each double with `opcode`, And or Xor, applied to its high word and `bits`.
Values maskDoubles(Builder& builder, const Values& values, Opcode opcode, uint32_t bits);
Values convertDouble(Builder& builder, const Values& values, Base from, Base to);
Values applyDoubleOperator(Builder& builder, Operator op, const Values& a, const Values& b);

/// One of the Process...TessFactors intrinsics: fills in the outputs among `arguments` (tess_factors.cpp).
void processTessFactors(Builder& builder, std::string_view name, uint32_t partitioning,
                        std::vector<Values>& arguments);

}  // namespace weft::hlsl
