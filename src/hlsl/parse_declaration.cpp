// The syntax of globals, variables and functions.
#include <charconv>

#include "base/unicode.h"
#include "hlsl/parser.h"

namespace weft::hlsl {
namespace {

constexpr uint32_t kLastRegister = 1U << 24;

/// The number after the `prefix` letters of a register's name.
uint32_t registerNumber(const Token& token, size_t prefix) {
  const std::string_view digits = token.text.substr(std::min(prefix, token.text.size()));
  uint32_t number = 0;
  const auto [end, status] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (status != std::errc() || end != digits.data() + digits.size() || number > kLastRegister) {
    error(token.location, Code::BadBinding, "'{}' is not a register such as t0", token.text);
  }
  return number;
}

}  // namespace

void Parser::parseUnit() {
  beginActivity("checking names and types");
  while (peek().kind != TokenKind::End) parseGlobal(nullptr);
  checker_.finish();
}

void Parser::parseGlobal(BufferBlock* block) {
  const NestingGuard guard = nest();
  if (accept(";")) return;
  if (peek().is("typedef")) return parseTypedef();
  if (peek().is("cbuffer") || peek().is("tbuffer")) return parseBufferBlock();
  if (accept("namespace")) {
    checker_.enterNamespace(expectName());
    expect("{");
    while (!accept("}")) parseGlobal(block);
    return checker_.leaveNamespace();
  }
  // Effect files compile one entry point at a time; their techniques mean nothing then.
  if (accept("technique") || accept("technique10") || accept("technique11") || accept("fxgroup")) {
    while (!peek().is("{") && !peek().is("<")) take();
    if (peek().is("<")) skipBracketed("<", ">");
    return skipBracketed("{", "}");
  }
  const Attributes attributes = parseAttributes();
  const Specifier specifier = parseSpecifier();
  if (!peek(1).is("(")) {
    parseVariables(specifier, block, false);
    return;
  }
  const size_t qualifier = peek().text.rfind("::");
  const Type* owner =
      qualifier == std::string_view::npos ? nullptr : checker_.findType(peek().text.substr(0, qualifier));
  if (owner && !owner->isStruct()) unexpected("a member of a struct");
  if (owner) tokens_[at_].text.remove_prefix(qualifier + 2);
  Function* function =
      parseFunctionHeader(specifier, owner, checker_.staticFunctions(owner, peek().text) != nullptr);
  spend(function->attributes.size() * kAllocationSteps);
  function->attributes.insert(function->attributes.begin(), attributes.begin(), attributes.end());
  if (!accept(";")) parseBody(*function, owner);
}

void Parser::parseBufferBlock() {
  const bool isTextureBuffer = take().is("tbuffer");
  const Token& name = expectName();
  Variable annotated;
  parseAnnotations(annotated);
  BufferBlock& block =
      keep(module_.buffers, BufferBlock{name.text, name.location, isTextureBuffer, annotated.registers});
  expect("{");
  while (!accept("}")) parseGlobal(&block);
}

void Parser::parseTypedef() {
  expect("typedef");
  const Specifier specifier = parseSpecifier();
  do {
    const Token& name = expectName();
    checker_.declareType(name.text, parseDimensions(specifier.type), name.location);
  } while (accept(","));
  expect(";");
}

Parser::Attributes Parser::parseAttributes() {
  Attributes attributes;
  while (accept("[")) {
    const Token& name = expectName();
    Attribute& attribute = attributes.emplace_back(Attribute{lowerCase(name.text), name.location});
    if (peek().is("(") && peek(1).kind == TokenKind::String) {
      const Token* open = &peek();
      skipBracketed("(", ")");
      attribute.strings.assign(open + 1, &peek() - 1);
      spend(2 * sizeof(Token) * attribute.strings.size());
    } else if (peek().is("(")) {
      attribute.arguments = parseArguments();
    }
    expect("]");
  }
  return attributes;
}

RegisterBinding Parser::parseRegister() {
  constexpr std::string_view kSpace = "space";
  RegisterBinding binding;
  expect("(");
  if (peek(1).is(",") && !peek(2).text.starts_with(kSpace)) {
    binding.profile = take().text;
    take();
  }
  const Token& name = expectName();
  binding.kind = lowerCase(name.text)[0];
  binding.index = registerNumber(name, 1);
  if (accept("[")) {
    binding.index += checker_.integerConstant(parseAssignment(), "a register offset");
    if (binding.index > kLastRegister)
      error(name.location, Code::BadBinding, "with its offset, '{}' is not between 0 and {}", name.text,
            kLastRegister);
    expect("]");
  }
  if (accept(",")) {
    if (!peek().text.starts_with(kSpace)) unexpected("a register space such as space1");
    binding.space = registerNumber(take(), kSpace.size());
  }
  expect(")");
  return binding;
}

uint32_t Parser::parsePackOffset() {
  expect("(");
  if (!peek().text.starts_with('c') && !peek().text.starts_with('C')) unexpected("a register such as c0");
  uint32_t offset = registerNumber(take(), 1) * kRegisterWords;
  if (accept(".")) {
    const size_t letter =
        peek().text.size() == 1 ? std::string_view("xyzwrgba").find(peek().text) : std::string::npos;
    if (letter == std::string::npos) unexpected("x, y, z or w");
    take();
    offset += letter % kRegisterWords;
  }
  expect(")");
  return offset;
}

void Parser::parseAnnotations(Variable& variable) {
  while (accept(":")) {
    if (accept("register")) {
      variable.registers.push_back(parseRegister());
    } else if (accept("packoffset")) {
      variable.packOffset = parsePackOffset();
    } else {
      variable.semantic = expectName().text;
    }
  }
  if (peek().is("<")) skipBracketed("<", ">");
}

Variable Parser::parseDeclarator(const Specifier& specifier) {
  const Token& name = expectName();
  Variable variable{name.text, parseDimensions(specifier.type), name.location, specifier.modifiers};
  parseAnnotations(variable);
  return variable;
}

void Parser::parseInitialiserList(Exprs& values) {
  const NestingGuard guard = nest();
  expect("{");
  while (!peek().is("}")) {
    if (peek().is("{")) {
      parseInitialiserList(values);
    } else {
      values.push_back(parseAssignment());
    }
    if (!accept(",")) break;
  }
  expect("}");
}

/// State blocks and the values of an effect's objects mean nothing to a single shader.
void Parser::skipEffectState(const Type* type) {
  type = innermost(type);
  if (!type->object) return;
  if (peek().is("=") && peek(1).is("sampler_state")) at_ += 2;
  if (peek().is("{")) return skipBracketed("{", "}");
  if (!type->isObject(ObjectClass::EffectState) || !accept("=")) return;
  while (!peek().is(";") && !peek().is(",")) {
    if (peek().is("(")) {
      skipBracketed("(", ")");
    } else if (peek().is("{")) {
      skipBracketed("{", "}");
    } else {
      take();
    }
  }
}

std::vector<const Variable*> Parser::parseVariables(const Specifier& specifier, BufferBlock* block,
                                                    bool loopHeader, const Type* owner) {
  std::vector<const Variable*> variables;
  if ((specifier.type->isStruct() || specifier.type->isObject(ObjectClass::Interface)) && accept(";"))
    return variables;
  do {
    Variable variable = parseDeclarator(specifier);
    Exprs values;
    bool braced = false;
    variable.owner = owner;
    skipEffectState(variable.type);
    if (accept("=")) {
      braced = peek().is("{");
      if (braced) {
        parseInitialiserList(values);
      } else {
        values.push_back(parseAssignment());
      }
    }
    if (loopHeader) checker_.beginLoopHeader(variable.name);
    variables.push_back(checker_.declareVariable(std::move(variable), values, braced, block));
    if (loopHeader) checker_.endLoopHeader(variables.back());
  } while (accept(","));
  expect(";");
  return variables;
}

Variable* Parser::parseParameter() {
  const Specifier specifier = parseSpecifier();
  const bool named = !peek().is(",") && !peek().is(")");
  Variable& parameter =
      keep(module_.variables, named ? parseDeclarator(specifier)
                                    : Variable{{}, specifier.type, peek().location, specifier.modifiers});
  if (parameter.type->isObject(ObjectClass::ConstantBuffer)) parameter.type = parameter.type->element;
  // Appending changes what a stream holds, not which stream it is.
  if (parameter.type->isObject(ObjectClass::Stream)) parameter.modifiers.flags &= ~Modifiers::Out;
  if (!parameter.modifiers.has(Modifiers::Out)) parameter.modifiers.flags |= Modifiers::In;
  if (parameter.type->isVoid() || parameter.type->isUnsized()) {
    error(parameter.location, Code::VoidVariable, "parameter '{}' has no size", parameter.name);
  }
  if (accept("=")) {
    const bool braced = peek().is("{");
    Exprs values;
    if (braced) {
      parseInitialiserList(values);
    } else {
      values.push_back(parseAssignment());
    }
    parameter.initialiser = checker_.initialiserFor(parameter.type, values, braced, parameter.location);
    // It is computed in each caller, which may not have the variables of the function around this one.
    if (checker_.currentFunction() && !parameter.initialiser->isConstant)
      error(parameter.location, Code::NotLiteral, "the default of '{}' must be a literal expression",
            parameter.name);
  }
  return &parameter;
}

Function* Parser::parseFunctionHeader(const Specifier& specifier, const Type* owner, bool isStatic) {
  const Token& name = expectName();
  Function function{.name = name.text,
                    .location = name.location,
                    .returnType = specifier.type,
                    .modifiers = specifier.modifiers,
                    .owner = isStatic ? nullptr : owner};
  if (function.owner) {
    // Nothing changes an object through an interface.
    const Modifiers passing{owner->object ? Modifiers::In : Modifiers::In | Modifiers::Out};
    function.parameters.push_back(&keep(module_.variables, Variable{"this", owner, name.location, passing}));
  }
  expect("(");
  if (peek().is("void") && peek(1).is(")")) take();
  if (!peek().is(")")) {
    do {
      function.parameters.push_back(parseParameter());
    } while (accept(","));
  }
  expect(")");
  Variable annotated;
  parseAnnotations(annotated);
  function.semantic = annotated.semantic;
  return checker_.declareFunction(std::move(function), !peek().is(";"), isStatic ? owner : nullptr);
}

void Parser::parseBody(Function& function, const Type* owner) {
  const Type* outer = checker_.setOwner(owner);
  const uint32_t loops = std::exchange(loops_, 0);
  const uint32_t switches = std::exchange(switches_, 0);
  checker_.beginBody(function);
  checker_.endBody(parseBlock());
  switches_ = switches;
  loops_ = loops;
  checker_.setOwner(outer);
}

}  // namespace weft::hlsl
