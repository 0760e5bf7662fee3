// Recursive descent over the expression of an `#if`, in 64-bit integers.
#include "hlsl/condition.h"

#include "hlsl/budget.h"
#include "hlsl/limits.h"
#include "hlsl/macros.h"
#include "hlsl/operators.h"

namespace weft::hlsl {
namespace {

class Condition {
 public:
  Condition(std::span<const Token> tokens, const Location& location) : tokens_(tokens), location_(location) {}

  bool evaluate() {
    const int64_t value = conditional(true);
    if (at_ != tokens_.size()) malformed();
    return value != 0;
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

  int64_t conditional(bool live) {
    const NestingGuard guard(depth_, kMaxConditionNesting, location_, "expressions");
    const int64_t test = binary(1, live);
    if (!accept("?")) return test;
    const int64_t yes = conditional(live && test != 0);
    if (!accept(":")) malformed();
    const int64_t no = conditional(live && test == 0);
    return test != 0 ? yes : no;
  }

  int64_t binary(int precedence, bool live) {
    int64_t left = unary(live);
    while (at_ < tokens_.size()) {
      const OperatorInfo* info = findOperator(tokens_[at_].text);
      if (!info || info->precedence < precedence) break;
      ++at_;
      const bool decided = isLogical(info->op) && (left != 0) == (info->op == Operator::LogicalOr);
      const int64_t right = binary(info->precedence + 1, live && !decided);
      left = live ? apply(info->op, left, right) : 0;
    }
    return left;
  }

  int64_t apply(Operator op, int64_t a, int64_t b) const {
    const auto x = static_cast<uint64_t>(a);
    const auto y = static_cast<uint64_t>(b);
    if ((op == Operator::Divide || op == Operator::Remainder) && b == 0) {
      error(location_, Code::BadCondition, "division by zero in a preprocessor expression");
    }
    switch (op) {
      case Operator::Multiply: return static_cast<int64_t>(x * y);
      case Operator::Divide: return b == -1 ? static_cast<int64_t>(0 - x) : a / b;
      case Operator::Remainder: return b == -1 ? 0 : a % b;
      case Operator::Add: return static_cast<int64_t>(x + y);
      case Operator::Subtract: return static_cast<int64_t>(x - y);
      case Operator::ShiftLeft: return static_cast<int64_t>(x << (y % 64));
      case Operator::ShiftRight: return a >> (y % 64);
      case Operator::Less: return a < b;
      case Operator::Greater: return a > b;
      case Operator::LessEqual: return a <= b;
      case Operator::GreaterEqual: return a >= b;
      case Operator::Equal: return a == b;
      case Operator::NotEqual: return a != b;
      case Operator::BitAnd: return a & b;
      case Operator::BitXor: return a ^ b;
      case Operator::BitOr: return a | b;
      case Operator::LogicalAnd: return a != 0 && b != 0;
      case Operator::LogicalOr: return a != 0 || b != 0;
    }
    return 0;
  }

  int64_t unary(bool live) {
    const NestingGuard guard(depth_, kMaxConditionNesting, location_, "expressions");
    if (accept("+")) return unary(live);
    if (accept("-")) return apply(Operator::Subtract, 0, unary(live));
    if (accept("~")) return ~unary(live);
    if (accept("!")) return unary(live) == 0;
    if (accept("(")) {
      const int64_t value = conditional(live);
      if (!accept(")")) malformed();
      return value;
    }
    if (at_ == tokens_.size()) malformed();
    const Token& token = tokens_[at_++];
    if (token.kind == TokenKind::Identifier) return 0;
    if (token.kind != TokenKind::Number && token.kind != TokenKind::Character) malformed();
    const Number number = parseNumber(token);
    if (number.kind != Number::Kind::Int && number.kind != Number::Kind::Uint) malformed();
    return static_cast<int64_t>(number.integer);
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
