// The syntax of statements and expressions.
#include "hlsl/parser.h"

namespace weft::hlsl {
namespace {

using Kind = Stmt::Kind;

bool alwaysJumps(const Stmt& stmt) {
  if (stmt.kind == Kind::If) {
    return stmt.children.size() == 2 && alwaysJumps(*stmt.children[0]) && alwaysJumps(*stmt.children[1]);
  }
  if (stmt.kind != Kind::Block && stmt.kind != Kind::Case) return stmt.kind >= Kind::Break;
  for (const Stmt* child : stmt.children) {
    if (alwaysJumps(*child)) return true;
  }
  return false;
}

}  // namespace

Stmt* Parser::statement(Kind kind, const Location& location) {
  return &keep(module_.stmts, Stmt{kind, location});
}

const Stmt* Parser::parseStatement() {
  const NestingGuard guard = nest();
  const Attributes attributes = parseAttributes();
  const Token& token = peek();
  if (token.is("{")) return parseScopedStatement();
  if (token.is("if")) return parseIf(attributes);
  if (token.is("for") || token.is("while") || token.is("do")) return parseLoop(attributes);
  if (token.is("switch")) return parseSwitch();
  if (token.is("return")) return parseReturn();
  if (token.is("break") || token.is("continue") || token.is("discard")) return parseJump();
  if (!token.is("typedef")) return parseSimpleStatement(false);
  parseTypedef();
  return statement(Kind::Block, token.location);
}

const Stmt* Parser::parseScopedStatement() {
  checker_.pushScope();
  const Stmt* stmt = peek().is("{") ? parseBlock() : parseStatement();
  checker_.popScope();
  return stmt;
}

const Stmt* Parser::parseBlock() {
  const NestingGuard guard = nest();
  Stmt* block = statement(Kind::Block, expect("{").location);
  while (!accept("}")) block->children.push_back(parseStatement());
  return block;
}

const Stmt* Parser::parseSimpleStatement(bool loopHeader) {
  Stmt* stmt = statement(Kind::Block, peek().location);
  if (accept(";")) return stmt;
  const bool twoNames = peek().kind == TokenKind::Identifier && peek(1).kind == TokenKind::Identifier &&
                        !checker_.isVariable(peek().text) && !peek().is("else") && !peek().is("case");
  if ((startsType(0) && !peek(1).is("(")) || twoNames) {
    for (const Variable* variable : parseVariables(parseSpecifier(), nullptr, loopHeader)) {
      if (variable->storage != Variable::Storage::Local || variable->isCompileTimeConstant()) continue;
      Stmt* declaration = statement(Kind::Declare, variable->location);
      declaration->variable = variable;
      stmt->children.push_back(declaration);
    }
    return stmt;
  }
  stmt->kind = Kind::Expression;
  stmt->expr = parseExpression();
  expect(";");
  return stmt;
}

const Expr* Parser::parseCondition() {
  expect("(");
  const Expr* test = checker_.condition(parseExpression());
  expect(")");
  return test;
}

const Stmt* Parser::parseIf(const Attributes& attributes) {
  Stmt* stmt = statement(Kind::If, take().location);
  if (options_.flowControl != Options::FlowControl::Default)
    stmt->hint =
        options_.flowControl == Options::FlowControl::Avoid ? Stmt::Hint::Flatten : Stmt::Hint::Branch;
  for (const Attribute& attribute : attributes) {
    if (attribute.name == "branch") stmt->hint = Stmt::Hint::Branch;
    if (attribute.name == "flatten") stmt->hint = Stmt::Hint::Flatten;
  }
  stmt->expr = parseCondition();
  stmt->children.push_back(parseScopedStatement());
  if (accept("else")) stmt->children.push_back(parseScopedStatement());
  return stmt;
}

const Stmt* Parser::parseLoop(const Attributes& attributes) {
  const Token& keyword = take();
  Stmt* whole = statement(Kind::Block, keyword.location);
  Stmt* loop = statement(Kind::Loop, keyword.location);
  for (const Attribute& attribute : attributes) {
    if (attribute.name == "loop" || attribute.name == "fastopt") loop->hint = Stmt::Hint::Loop;
    if (attribute.name != "unroll") continue;
    loop->hint = Stmt::Hint::Unroll;
    if (!attribute.arguments.empty())
      loop->unrollLimit = checker_.integerConstant(attribute.arguments[0], "an unroll count");
  }
  if (keyword.is("for")) {
    expect("(");
    whole->children.push_back(parseSimpleStatement(true));
  }
  checker_.beginLoop(*loop);
  if (keyword.is("for")) {
    if (!peek().is(";")) loop->expr = checker_.condition(parseExpression());
    expect(";");
    if (!peek().is(")")) loop->step = parseExpression();
    expect(")");
  }
  if (keyword.is("while")) loop->expr = parseCondition();
  ++loops_;
  loop->children.push_back(parseScopedStatement());
  --loops_;
  if (keyword.is("do")) {
    loop->testsFirst = false;
    expect("while");
    loop->expr = parseCondition();
    expect(";");
  }
  checker_.endLoop();
  whole->children.push_back(loop);
  return whole;
}

void Parser::parseCaseLabels(Stmt& section, std::set<uint32_t>& seen, bool& sawDefault) {
  if (!peek().is("case") && !peek().is("default")) unexpected("'case' or 'default'");
  while (peek().is("case") || peek().is("default")) {
    const Token& keyword = take();
    if (keyword.is("default")) {
      if (sawDefault) error(keyword.location, Code::BadCase, "this switch already has a default");
      section.isDefault = sawDefault = true;
    } else {
      const uint32_t label = checker_.integerConstant(parseAssignment(), "a case label");
      if (!seen.insert(label).second) {
        error(keyword.location, Code::BadCase, "duplicate case {}", static_cast<int32_t>(label));
      }
      section.labels.push_back(label);
    }
    expect(":");
  }
}

const Stmt* Parser::parseSwitch() {
  Stmt* stmt = statement(Kind::Switch, take().location);
  expect("(");
  stmt->expr = checker_.convert(parseExpression(), scalarType(Base::Int));
  expect(")");
  expect("{");
  checker_.pushScope();
  ++switches_;
  std::set<uint32_t> seen;
  bool sawDefault = false;
  while (!accept("}")) {
    Stmt* section = statement(Kind::Case, peek().location);
    parseCaseLabels(*section, seen, sawDefault);
    while (!peek().is("case") && !peek().is("default") && !peek().is("}")) {
      section->children.push_back(parseStatement());
    }
    if (!peek().is("}") && !alwaysJumps(*section)) {
      error(section->location, Code::BadCase, "non-empty case statements must have break or return");
    }
    stmt->children.push_back(section);
  }
  --switches_;
  checker_.popScope();
  return stmt;
}

const Stmt* Parser::parseJump() {
  const Token& keyword = take();
  const Kind kind = keyword.is("break")      ? Kind::Break
                    : keyword.is("continue") ? Kind::Continue
                                             : Kind::Discard;
  if (kind != Kind::Discard && loops_ == 0 && (kind == Kind::Continue || switches_ == 0)) {
    error(keyword.location, Code::MisplacedJump, "'{}' must be inside a loop", keyword.text);
  }
  expect(";");
  return statement(kind, keyword.location);
}

const Stmt* Parser::parseReturn() {
  Stmt* stmt = statement(Kind::Return, take().location);
  const Function& function = *checker_.currentFunction();
  if (!peek().is(";")) stmt->expr = parseExpression();
  if (function.returnType->isVoid() != (!stmt->expr || stmt->expr->type->isVoid())) {
    error(stmt->location, Code::ReturnValue, "'{}' must return {}", function.name,
          function.returnType->isVoid() ? "no value" : "a value");
  }
  if (stmt->expr) stmt->expr = checker_.convert(stmt->expr, function.returnType);
  expect(";");
  return stmt;
}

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
