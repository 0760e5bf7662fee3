// Recursive descent over the expression of an `#if`, in 64-bit integers.
#include "hlsl/condition.h"

#include "hlsl/budget.h"
#include "hlsl/limits.h"
#include "hlsl/macros.h"
#include "hlsl/operators.h"

namespace weft::hlsl {
namespace {

struct Integer {
  uint64_t bits = 0;
  bool isUnsigned = false;

  bool isTrue() const { return bits != 0; }
};

Integer truth(bool value) { return {value ? 1U : 0U}; }

class Condition {
 public:
  Condition(std::span<const Token> tokens, const Location& location) : tokens_(tokens), location_(location) {}

  bool evaluate() {
    const Integer value = conditional(true);
    if (at_ != tokens_.size()) malformed();
    return value.isTrue();
  }

 private:
  [[noreturn]] void malformed() const {
    error(location_, Code::BadCondition, "'{}' is not an integer constant expression", spell(tokens_));
  }

  bool accept(std::string_view text) {
    const bool found = at_ < tokens_.size() && tokens_[at_].is(text);
    at_ += found ? 1 : 0;
    return found;
  }

  Integer conditional(bool live) {
    const NestingGuard guard(depth_, kMaxConditionNesting, location_, "expressions");
    const Integer test = binary(1, live);
    if (!accept("?")) return test;
    const Integer yes = conditional(live && test.isTrue());
    if (!accept(":")) malformed();
    const Integer no = conditional(live && !test.isTrue());
    return {test.isTrue() ? yes.bits : no.bits, yes.isUnsigned || no.isUnsigned};
  }

  Integer binary(int precedence, bool live) {
    Integer left = unary(live);
    while (at_ < tokens_.size()) {
      const OperatorInfo* info = findOperator(tokens_[at_].text);
      if (!info || info->precedence < precedence) break;
      ++at_;
      const bool decided = isLogical(info->op) && left.isTrue() == (info->op == Operator::LogicalOr);
      const Integer right = binary(info->precedence + 1, live && !decided);
      if (live && (info->op == Operator::Divide || info->op == Operator::Remainder) && !right.isTrue())
        error(location_, Code::BadCondition, "division by zero in a preprocessor expression");
      left = apply(info->op, left, right);
    }
    return left;
  }

  /// As in C, one unsigned operand makes the operation unsigned.
  static Integer apply(Operator op, Integer left, Integer right) {
    const bool isUnsigned = left.isUnsigned || right.isUnsigned;
    const uint64_t x = left.bits;
    const uint64_t y = right.bits;
    // Either kind of number fits, and so does the quotient of the least by -1.
    const auto widen = [](uint64_t bits, bool asUnsigned) {
      return asUnsigned ? __int128_t{bits} : __int128_t{static_cast<int64_t>(bits)};
    };
    const __int128_t a = widen(x, isUnsigned);
    const __int128_t b = widen(y, isUnsigned);
    switch (op) {
      case Operator::Multiply: return {x * y, isUnsigned};
      case Operator::Divide: return {b == 0 ? 0 : static_cast<uint64_t>(a / b), isUnsigned};
      case Operator::Remainder: return {b == 0 ? 0 : static_cast<uint64_t>(a % b), isUnsigned};
      case Operator::Add: return {x + y, isUnsigned};
      case Operator::Subtract: return {x - y, isUnsigned};
      case Operator::ShiftLeft: return {x << (y % 64), left.isUnsigned};
      case Operator::ShiftRight:
        return {static_cast<uint64_t>(widen(x, left.isUnsigned) >> (y % 64)), left.isUnsigned};
      case Operator::Less: return truth(a < b);
      case Operator::Greater: return truth(a > b);
      case Operator::LessEqual: return truth(a <= b);
      case Operator::GreaterEqual: return truth(a >= b);
      case Operator::Equal: return truth(a == b);
      case Operator::NotEqual: return truth(a != b);
      case Operator::BitAnd: return {x & y, isUnsigned};
      case Operator::BitXor: return {x ^ y, isUnsigned};
      case Operator::BitOr: return {x | y, isUnsigned};
      case Operator::LogicalAnd: return truth(x != 0 && y != 0);
      case Operator::LogicalOr: return truth(x != 0 || y != 0);
    }
    return {};
  }

  Integer unary(bool live) {
    const NestingGuard guard(depth_, kMaxConditionNesting, location_, "expressions");
    if (accept("+")) return unary(live);
    if (accept("-")) return apply(Operator::Subtract, {}, unary(live));
    if (accept("~")) return apply(Operator::BitXor, {UINT64_MAX}, unary(live));
    if (accept("!")) return truth(!unary(live).isTrue());
    if (accept("(")) {
      const Integer value = conditional(live);
      if (!accept(")")) malformed();
      return value;
    }
    if (at_ == tokens_.size()) malformed();
    const Token& token = tokens_[at_++];
    if (token.kind == TokenKind::Identifier) return {};
    if (token.kind != TokenKind::Number && token.kind != TokenKind::Character) malformed();
    const Number number = parseNumber(token);
    if (number.kind != Number::Kind::Int && number.kind != Number::Kind::Uint) malformed();
    const bool suffixed =
        token.kind == TokenKind::Number && token.text.find_first_of("uU") != std::string_view::npos;
    return {number.integer, suffixed || number.integer > INT64_MAX};
  }

  std::span<const Token> tokens_;
  Location location_;
  size_t at_ = 0;
  uint32_t depth_ = 0;
};

}  // namespace

bool evaluateCondition(std::span<const Token> tokens, const Location& location) {
  spend(tokens.size() * kEntrySteps, location);
  return Condition(tokens, location).evaluate();
}

}  // namespace weft::hlsl
