// The syntax of statements.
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

}  // namespace weft::hlsl
