// The syntax of expressions.
#include "hlsl/parser.h"

namespace weft::hlsl {

const Expr* Parser::parseExpression() {
  const Expr* value = parseAssignment();
  while (accept(",")) value = checker_.comma(value, parseAssignment());
  return value;
}

const Expr* Parser::parseAssignment() {
  const NestingGuard guard = nest();
  const Expr* left = parseBinary(1);
  const Token& token = peek();
  if (accept("?")) {
    const Expr* yes = parseExpression();
    expect(":");
    return checker_.conditional(left, yes, parseAssignment(), token.location);
  }
  if (token.kind != TokenKind::Punctuator || !token.text.ends_with('=')) return left;
  take();
  const OperatorInfo* info = findOperator(token.text.substr(0, token.text.size() - 1));
  return checker_.assign(info ? std::optional(info->op) : std::nullopt, left, parseAssignment(),
                         token.location);
}

const Expr* Parser::parseBinary(int precedence) {
  const Expr* left = parseUnary();
  for (;;) {
    const OperatorInfo* info = findOperator(peek().text);
    if (!info || info->precedence < precedence) return left;
    const Location location = take().location;
    left = checker_.binary(info->op, left, parseBinary(info->precedence + 1), location);
  }
}

const Expr* Parser::parseUnary() {
  const NestingGuard guard = nest();
  const Token& token = peek();
  if (accept("++") || accept("--")) return checker_.increment(token, parseUnary(), false);
  if (accept("-") || accept("+") || accept("!") || accept("~")) return checker_.unary(token, parseUnary());
  if (token.is("(") && startsType(1) && !peek(2).is("(")) {
    const size_t start = at_++;
    const Type* type = parseDimensions(parseSpecifier().type);
    if (accept(")")) return checker_.cast(type, parseUnary(), token.location);
    if (!type->isNumeric()) unexpected("')'");
    at_ = start;  // A constructor such as vector<int, 2>(...).
  }
  return parsePostfix(parsePrimary());
}

const Expr* Parser::parsePostfix(const Expr* value) {
  for (;;) {
    const Token& token = peek();
    if (accept("[")) {
      value = checker_.index(value, parseExpression(), token.location);
      expect("]");
    } else if (accept("++") || accept("--")) {
      value = checker_.increment(token, value, true);
    } else if (accept(".")) {
      const Token& name = expectName();
      if (value->type->isObject(ObjectClass::Resource) && (name.is("mips") || name.is("sample"))) {
        value = parseLevelIndex(value, name);
      } else {
        value = peek().is("(") ? checker_.methodCall(value, name, parseArguments())
                               : checker_.member(value, name);
      }
    } else {
      return value;
    }
  }
}

/// `texture.mips[level][position]` and `texture.sample[index][position]` are other spellings of Load.
const Expr* Parser::parseLevelIndex(const Expr* texture, const Token& name) {
  const ObjectInfo& object = *texture->type->object;
  if (object.isCube() || object.isBuffer() || object.isMultisampled() != name.is("sample")) {
    return checker_.member(texture, name);
  }
  const auto subscript = [&](uint32_t size) {
    expect("[");
    const Expr* value = checker_.convert(parseExpression(), scalarOrVector(Base::Int, size));
    expect("]");
    return value;
  };
  const Expr* level = subscript(1);
  Exprs arguments{subscript(object.coordinates()), level};
  if (name.is("mips")) {
    arguments = {
        checker_.construct(vectorType(Base::Int, object.coordinates() + 1), arguments, name.location)};
  }
  Token load = name;
  load.text = "Load";
  return checker_.methodCall(texture, load, arguments);
}

Exprs Parser::parseArguments() {
  Exprs arguments;
  expect("(");
  if (accept(")")) return arguments;
  do {
    arguments.push_back(parseAssignment());
  } while (accept(","));
  expect(")");
  return arguments;
}

const Expr* Parser::parsePrimary() {
  const Token& token = peek();
  if (token.kind == TokenKind::Number || token.kind == TokenKind::Character) return checker_.number(take());
  if (accept("true") || accept("false"))
    return checker_.literal(Base::Bool, token.is("true") ? ~0U : 0, token.location);
  if (accept("(")) {
    const Expr* value = parseExpression();
    expect(")");
    return value;
  }
  if (startsType(0)) {
    const Type* type = parseSpecifier().type;
    return checker_.construct(type, parseArguments(), token.location);
  }
  if (token.kind != TokenKind::Identifier) unexpected();
  expectName();
  if ((token.is("printf") || token.is("errorf")) && peek(1).kind == TokenKind::String) {
    expect("(");
    while (peek().kind == TokenKind::String) take();
    Exprs arguments;
    while (accept(",")) arguments.push_back(parseAssignment());
    expect(")");
    return checker_.debugMessage(token, std::move(arguments));
  }
  return peek().is("(") ? checker_.call(token, parseArguments()) : checker_.identifier(token);
}

}  // namespace weft::hlsl
