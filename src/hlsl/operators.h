// The binary operators, which `#if` lines and the language proper share.
#pragma once

#include <array>
#include <string_view>

namespace weft::hlsl {

enum class Operator {
  Multiply,
  Divide,
  Remainder,
  Add,
  Subtract,
  ShiftLeft,
  ShiftRight,
  Less,
  Greater,
  LessEqual,
  GreaterEqual,
  Equal,
  NotEqual,
  BitAnd,
  BitXor,
  BitOr,
  LogicalAnd,
  LogicalOr,
};

struct OperatorInfo {
  std::string_view spelling;
  Operator op;
  int precedence;  ///< Higher binds tighter; the loosest is 1.
};

inline constexpr std::array<OperatorInfo, 18> kOperators = {{
    {"*", Operator::Multiply, 10},
    {"/", Operator::Divide, 10},
    {"%", Operator::Remainder, 10},
    {"+", Operator::Add, 9},
    {"-", Operator::Subtract, 9},
    {"<<", Operator::ShiftLeft, 8},
    {">>", Operator::ShiftRight, 8},
    {"<", Operator::Less, 7},
    {">", Operator::Greater, 7},
    {"<=", Operator::LessEqual, 7},
    {">=", Operator::GreaterEqual, 7},
    {"==", Operator::Equal, 6},
    {"!=", Operator::NotEqual, 6},
    {"&", Operator::BitAnd, 5},
    {"^", Operator::BitXor, 4},
    {"|", Operator::BitOr, 3},
    {"&&", Operator::LogicalAnd, 2},
    {"||", Operator::LogicalOr, 1},
}};

constexpr const OperatorInfo* findOperator(std::string_view spelling) {
  for (const OperatorInfo& info : kOperators) {
    if (info.spelling == spelling) return &info;
  }
  return nullptr;
}

constexpr bool isComparison(Operator op) { return op >= Operator::Less && op <= Operator::NotEqual; }
constexpr bool isShift(Operator op) { return op == Operator::ShiftLeft || op == Operator::ShiftRight; }
constexpr bool isBitwise(Operator op) { return op >= Operator::BitAnd && op <= Operator::BitOr; }
constexpr bool isLogical(Operator op) { return op >= Operator::LogicalAnd; }

}  // namespace weft::hlsl
