// The parser's token handling, and the syntax of types.
#include <algorithm>

#include "hlsl/budget.h"
#include "hlsl/parser.h"
#include "shader/primitives.h"

namespace weft::hlsl {
namespace {

constexpr uint64_t kTokenSteps = 15;
constexpr uint32_t kMaxTemplateCount = 128;

struct ModifierName {
  std::string_view name;
  uint32_t flags;
  bool reserved = true;  ///< The others may also name variables.
};

constexpr ModifierName kModifiers[] = {
    {"static", Modifiers::Static},
    {"const", Modifiers::Const},
    {"uniform", Modifiers::Uniform},
    {"in", Modifiers::In},
    {"out", Modifiers::Out},
    {"inout", Modifiers::In | Modifiers::Out},
    {"groupshared", Modifiers::GroupShared},
    {"row_major", Modifiers::RowMajor},
    {"column_major", Modifiers::ColumnMajor},
    {"nointerpolation", Modifiers::NoInterpolation},
    {"noperspective", Modifiers::NoPerspective, false},
    {"centroid", Modifiers::Centroid, false},
    {"sample", Modifiers::Sample, false},
    {"unorm", Modifiers::Unorm},
    {"snorm", Modifiers::Snorm},
    {"precise", Modifiers::Precise, false},
    {"linear", 0, false},
    {"extern", 0},
    {"shared", 0},
    {"volatile", 0},
    {"inline", 0},
    {"globallycoherent", Modifiers::GloballyCoherent},
    {"point", Modifiers::Point, false},
    {"line", Modifiers::Line, false},
    {"triangle", Modifiers::Triangle, false},
    {"lineadj", Modifiers::LineAdjacency, false},
    {"triangleadj", Modifiers::TriangleAdjacency, false},
};

constexpr std::string_view kKeywords[] = {"break",  "case",   "cbuffer", "continue", "default", "discard",
                                          "do",     "else",   "false",   "for",      "if",      "return",
                                          "struct", "switch", "tbuffer", "true",     "typedef", "unsigned",
                                          "void",   "while",  "register"};

const ModifierName* findModifier(std::string_view name) {
  for (const ModifierName& modifier : kModifiers) {
    if (modifier.name == name) return &modifier;
  }
  return nullptr;
}

bool isKeyword(const Token& token) {
  return std::find(std::begin(kKeywords), std::end(kKeywords), token.text) != std::end(kKeywords);
}

bool isShapeTemplate(const Token& token) {
  return token.is("vector") || token.is("matrix") || token.is("Matrix");
}

/// A qualified name is one token to the parser.
std::vector<Token> joinQualifiedNames(std::vector<Token> tokens, StringPool& pool) {
  size_t kept = 0;
  for (size_t i = 0; i < tokens.size(); ++i) {
    Token token = tokens[i];
    const bool global = token.is("::") && tokens[i + 1].kind == TokenKind::Identifier;
    if (global || (token.kind == TokenKind::Identifier && tokens[i + 1].is("::") && !isKeyword(token))) {
      std::string name(token.text);
      if (global) name += tokens[++i].text;
      token.kind = TokenKind::Identifier;
      for (; tokens[i + 1].is("::") && tokens[i + 2].kind == TokenKind::Identifier; i += 2) {
        name.append("::").append(tokens[i + 2].text);
      }
      token.text = pool.keep(std::move(name));
    }
    if (token.kind == TokenKind::Identifier) checkNameLength(token.text, token.location);
    tokens[kept++] = token;
  }
  tokens.resize(kept);
  return tokens;
}

}  // namespace

Parser::Parser(std::vector<Token> tokens, Module& module, const Options& options, StringPool& pool,
               Warnings& warnings)
    : tokens_(joinQualifiedNames(std::move(tokens), pool)),
      module_(module),
      options_(options),
      checker_(module, options, pool, warnings) {}

const Token& Parser::peek(size_t ahead) const { return tokens_[std::min(at_ + ahead, tokens_.size() - 1)]; }

const Token& Parser::take() {
  if (peek().kind == TokenKind::End) unexpected();
  spend(kTokenSteps);
  return tokens_[at_++];
}

bool Parser::accept(std::string_view text) {
  if (!peek().is(text)) return false;
  ++at_;
  return true;
}

const Token& Parser::expect(std::string_view text) {
  if (!peek().is(text)) unexpected(fmt::format("'{}'", text));
  return take();
}

const Token& Parser::expectName() {
  const ModifierName* modifier = findModifier(peek().text);
  spend(kEntrySteps, peek().location);
  if (peek().kind != TokenKind::Identifier || isKeyword(peek()) || (modifier && modifier->reserved))
    unexpected("a name");
  return take();
}

void Parser::unexpected(std::string_view wanted) const {
  const std::string found =
      peek().kind == TokenKind::End ? "end of file" : fmt::format("token '{}'", peek().text);
  error(peek().location, Code::Syntax, "syntax error: unexpected {}{}{}", found,
        wanted.empty() ? "" : "; expected ", wanted);
}

NestingGuard Parser::nest() {
  spend(kEntrySteps, peek().location);
  return {depth_, kMaxSyntaxNesting, peek().location, "brackets, operators and statements"};
}

void Parser::skipBracketed(std::string_view open, std::string_view close) {
  expect(open);
  for (size_t depth = 1; depth > 0;) {
    const Token& token = take();
    if (token.is(open)) ++depth;
    if (token.is(close)) --depth;
  }
}

bool Parser::isModifier(size_t ahead) const {
  const ModifierName* modifier = findModifier(peek(ahead).text);
  return modifier && (modifier->reserved || peek(ahead + 1).kind == TokenKind::Identifier);
}

bool Parser::startsType(size_t ahead) const {
  const Token& token = peek(ahead);
  if (token.kind != TokenKind::Identifier) return false;
  if (isModifier(ahead) || checker_.findType(token.text)) return true;
  if (checker_.isVariable(token.text)) return false;
  // Programs use the names of the effects framework's types for their own things.
  const ObjectInfo* object = findObject(token.text);
  return findNumericType(token.text) || (object && object->objectClass < ObjectClass::Interface) ||
         isShapeTemplate(token) || token.is("void") || token.is("struct") || token.is("class") ||
         token.is("unsigned");
}

Parser::Specifier Parser::parseSpecifier() {
  const NestingGuard guard = nest();
  Specifier specifier;
  const auto parseModifiers = [&](bool onlyReserved) {
    while (isModifier(0) && (!onlyReserved || findModifier(peek().text)->reserved)) {
      specifier.modifiers.flags |= findModifier(take().text)->flags;
    }
  };
  parseModifiers(false);
  const Token& first = peek();
  specifier.type = parseType();
  parseModifiers(true);
  // A typedef has its packing from where it stands.
  if (specifier.modifiers.has(Modifiers::RowMajor | Modifiers::ColumnMajor)) {
    specifier.type = checker_.withPacking(specifier.type, specifier.modifiers.has(Modifiers::RowMajor));
  } else if (!checker_.findType(first.text)) {
    specifier.type = checker_.withPacking(specifier.type, first.rowMajor);
  }
  return specifier;
}

const Type* Parser::parseType() {
  if (peek().kind != TokenKind::Identifier) unexpected("a type");
  const Token& token = take();
  if (const Type* type = checker_.findType(token.text)) return type;
  if (const Type* type = findNumericType(token.text)) return type;
  if (token.is("interface")) return parseStruct(true);
  if (options_.strict && token.text.starts_with("sampler") && !token.is("sampler") && findObject(token.text))
    error(token.location, Code::Syntax, "Direct3D 9's '{}' is not allowed in strict mode", token.text);
  if (const ObjectInfo* object = findObject(token.text)) return parseObject(*object);
  if (isShapeTemplate(token)) return parseShapeTemplate(!token.is("vector"));
  if (token.is("void")) return voidType();
  if (token.is("struct") || token.is("class")) return parseStruct(false);
  if (token.is("unsigned")) {
    const Type* type = findNumericType(peek().text);
    if (!type) return scalarType(Base::Uint);
    if (type->base != Base::Int) unexpected("an int type");
    take();
    return withBase(type, Base::Uint);
  }
  error(token.location, Code::Syntax, "unrecognized identifier '{}'; expected a type", token.text);
}

uint32_t Parser::parseTemplateInteger(uint32_t most) {
  const Expr* expr = parseBinary(findOperator("+")->precedence);
  const uint32_t value = checker_.integerConstant(expr, "a dimension");
  if (value == 0 || value > most) {
    error(expr->location, Code::BadDimension, "dimension {} is not between 1 and {}", value, most);
  }
  return value;
}

const Type* Parser::parseShapeTemplate(bool matrix) {
  if (!accept("<")) return matrix ? matrixType(Base::Float, 4, 4) : vectorType(Base::Float, 4);
  const Location location = peek().location;
  const Type* scalar = parseSpecifier().type;
  if (scalar->kind != Type::Kind::Scalar) {
    error(location, Code::NumericExpected, "a scalar type is expected, not '{}'", typeName(scalar));
  }
  expect(",");
  const uint32_t first = parseTemplateInteger(4);
  if (matrix) expect(",");
  const Type* type =
      matrix ? matrixType(scalar->base, first, parseTemplateInteger(4)) : vectorType(scalar->base, first);
  if (peek().is(">>")) {
    tokens_[at_].text = ">";
  } else {
    expect(">");
  }
  return type;
}

const Type* Parser::parseObject(const ObjectInfo& object) {
  using Dimension = shader::ResourceDimension;
  Type type{.kind = Type::Kind::Object, .holdsObjects = true, .size = 1, .object = &object};
  const bool typed = object.dimension != Dimension::Unknown && object.dimension < Dimension::RawBuffer;
  const bool templated =
      object.dimension == Dimension::StructuredBuffer ||
      (object.objectClass >= ObjectClass::ConstantBuffer && object.objectClass <= ObjectClass::Patch);
  if (typed) type.element = vectorType(Base::Float, 4);
  if (templated || (typed && peek().is("<"))) {
    const Location location = expect("<").location;
    const Specifier element = parseSpecifier();
    type.element = element.type;
    type.elementModifiers = element.modifiers;
    if (typed ? !element.type->isNumeric() || element.type->size > 4
              : element.type->holdsObjects || element.type->size == 0) {
      error(location, Code::NumericExpected, "a {} cannot hold '{}'", object.name, typeName(element.type));
    }
    if (element.type->isOpen)
      notImplemented(location,
                     fmt::format("a {} of a struct within that struct's own definition", object.name));
    const bool isPatch = object.objectClass == ObjectClass::Patch;
    if (isPatch && !peek().is(",")) unexpected("',' and the number of control points");
    if (accept(","))
      type.count = parseTemplateInteger(isPatch ? shader::kMaxControlPoints : kMaxTemplateCount);
    expect(">");
    if (isPatch) {
      type = *checker_.arrayOf(type.element, type.count, location);
      type.name = object.name;
    }
  }
  return &keep(module_.types, std::move(type));
}

void Parser::parseParents(Type& structure) {
  do {
    const Type* parent = checker_.findType(peek().text);
    if (parent && parent->isObject(ObjectClass::Interface)) {
      structure.interfaces.push_back(parent);
    } else if (parent && parent->isStruct() && !parent->isOpen && !structure.parent) {
      structure.parent = parent;
      for (const Field& field : parent->fields) checker_.addField(structure, field);
      for (const Type* inherited : parent->interfaces) structure.interfaces.push_back(inherited);
    } else {
      unexpected(structure.parent ? "the name of an interface" : "the name of a struct or an interface");
    }
    take();
  } while (accept(","));
  uint32_t ancestors = structure.interfaces.size();
  for (const Type* each = structure.parent; each; each = each->parent) ++ancestors;
  spend(ancestors * kAllocationSteps);
  if (ancestors > kMaxAncestors)
    error(peek().location, Code::LimitExceeded, "'{}' inherits from more than {} types", structure.name,
          kMaxAncestors);
}

const Type* Parser::parseStruct(bool isInterface) {
  const Token* name = peek().is("{") ? nullptr : &expectName();
  if (name && !peek().is("{") && !peek().is(":")) {
    if (const Type* known = checker_.findType(name->text)) return known;
    unexpected("'{'");
  }
  Type& structure = keep(module_.types, Type{.kind = Type::Kind::Struct});
  if (isInterface)
    structure = {
        .kind = Type::Kind::Object, .holdsObjects = true, .size = 1, .object = findObject("interface")};
  structure.name = name ? name->text : "<unnamed>";
  if (!isInterface && accept(":")) parseParents(structure);
  checker_.beginStruct(structure, peek().location);
  if (name) checker_.declareType(name->text, &structure, name->location);
  const Location location = expect("{").location;
  structure.isOpen = !isInterface;
  ++openStructs_;
  const Type* outer = checker_.setOwner(&structure);
  while (!accept("}")) {
    if (!accept(";")) parseMembers(structure);
  }
  checker_.setOwner(outer);
  structure.isOpen = false;
  --openStructs_;
  checker_.checkImplements(&structure, location);
  if (openStructs_ != 0) return &structure;
  // Member functions see every member, so their bodies are read last.
  const size_t end = at_;
  for (const MemberBody& body : std::exchange(memberBodies_, {})) {
    at_ = body.start;
    parseBody(*body.function, body.owner);
  }
  at_ = end;
  return &structure;
}

void Parser::parseMembers(Type& structure) {
  if (peek().is("typedef")) return parseTypedef();
  const Specifier specifier = parseSpecifier();
  const bool isStatic = specifier.modifiers.has(Modifiers::Static);
  if (structure.object && (isStatic || !peek(1).is("(")))
    unexpected("a member function, as an interface has no data");
  if (peek(1).is("(")) {
    Function* function = parseFunctionHeader(specifier, &structure, isStatic);
    if (accept(";")) return;
    if (structure.object) unexpected("';'");
    memberBodies_.push_back({function, &structure, at_});
    skipBracketed("{", "}");
    return;
  }
  if (specifier.type->isStruct() && accept(";")) return;
  if (isStatic && !specifier.type->isOpen) {
    parseVariables(specifier, nullptr, false, &structure);
    return;
  }
  if (specifier.type->isOpen) {
    error(peek().location, Code::VoidVariable, "'{}' cannot contain itself", specifier.type->name);
  }
  do {
    const Variable member = parseDeclarator(specifier);
    checker_.addField(structure,
                      {member.name, member.type, member.modifiers, member.semantic, member.location});
  } while (accept(","));
  expect(";");
}

const Type* Parser::parseDimensions(const Type* element) {
  if (!peek().is("[")) return element;
  const NestingGuard guard = nest();
  const Location location = take().location;
  if (element->isOpen) {
    notImplemented(location, "arrays of a struct within that struct's own definition");
  }
  uint32_t count = 0;
  if (!peek().is("]")) {
    count = checker_.integerConstant(parseAssignment(), "an array dimension");
    if (static_cast<int32_t>(count) <= 0) {
      error(location, Code::BadArraySize, "array dimension {} is not positive", static_cast<int32_t>(count));
    }
  }
  expect("]");
  return checker_.arrayOf(parseDimensions(element), count, location);
}

}  // namespace weft::hlsl
