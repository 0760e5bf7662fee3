// Conversions and operators.
#include <algorithm>
#include <bit>
#include <limits>

#include "base/unicode.h"
#include "hlsl/checker.h"
#include "hlsl/lower.h"

namespace weft::hlsl {
namespace {

using Kind = Expr::Kind;

bool isLine(const Type* type) { return type->rows == 1 || type->columns == 1; }

/// Whether the leading components of `from` can become those of `to`.
bool componentsMatch(const Type* from, const Type* to, bool sameBases) {
  if (from->size < to->size || from->isVoid() || to->isVoid()) return false;
  const std::vector<const Type*> given = componentTypes(from);
  const std::vector<const Type*> wanted = componentTypes(to);
  spend(4 * wanted.size());
  return std::equal(wanted.begin(), wanted.end(), given.begin(), [&](const Type* a, const Type* b) {
    return sameType(a, b) || (!sameBases && a->isNumeric() && b->isNumeric());
  });
}

void requireNumeric(const Expr* value, const Location& location) {
  if (!value->type->isNumeric()) {
    error(location, Code::NumericExpected, "a scalar, vector or matrix is expected, not '{}'",
          typeName(value->type));
  }
}

void requireComplete(const Type* type, const Location& location) {
  if (type->isOpen)
    error(location, Code::VoidVariable, "'{}' is used before the end of its definition", type->name);
}

std::vector<uint32_t> vectorSwizzle(std::string_view text, uint32_t size) {
  for (const std::string_view letters : {"xyzw", "rgba"}) {
    if (text.find_first_not_of(letters.substr(0, size)) != std::string_view::npos) continue;
    std::vector<uint32_t> components;
    for (const char c : text) components.push_back(static_cast<uint32_t>(letters.find(c)));
    return components;
  }
  return {};
}

/// `_m00_m11` counts from 0, and `_11_22` from 1.
std::vector<uint32_t> matrixSwizzle(std::string_view text, const Type* type) {
  const std::string_view prefix = text.starts_with("_m") ? "_m" : "_";
  const char first = prefix.size() == 2 ? '0' : '1';
  std::vector<uint32_t> components;
  for (; !text.empty(); text.remove_prefix(prefix.size() + 2)) {
    if (!text.starts_with(prefix) || text.size() < prefix.size() + 2) return {};
    const auto row = static_cast<uint32_t>(text[prefix.size()] - first);
    const auto column = static_cast<uint32_t>(text[prefix.size() + 1] - first);
    if (row >= type->rows || column >= type->columns) return {};
    components.push_back(row * type->columns + column);
  }
  return components;
}

std::optional<double> exactResult(Operator op, const Expr& left, const Expr& right) {
  const auto valueOf = [](const Expr& expr) {
    const bool whole = expr.kind == Kind::Literal && expr.type->base == Base::Int;
    return whole ? std::optional<double>(static_cast<int32_t>(expr.bits)) : expr.exact;
  };
  const std::optional<double> a = valueOf(left);
  const std::optional<double> b = valueOf(right);
  if (!a || !b) return std::nullopt;
  switch (op) {
    case Operator::Add: return *a + *b;
    case Operator::Subtract: return *a - *b;
    case Operator::Multiply: return *a * *b;
    case Operator::Divide: return *a / *b;
    default: return std::nullopt;
  }
}

const Expr* rootOf(const Expr* target) {
  while (target->kind == Kind::Member || target->kind == Kind::Swizzle ||
         (target->kind == Kind::Index && !target->operands[0]->type->object)) {
    const std::set<uint32_t> distinct(target->components.begin(), target->components.end());
    spend(kAllocationSteps * (1 + distinct.size()));
    if (distinct.size() != target->components.size()) break;
    target = target->operands[0];
  }
  return target;
}

}  // namespace

Conversion classifyConversion(const Type* from, const Type* to) {
  spend(10 + from->interfaces.size());
  for (const Type* type = from; type; type = type->parent) {
    if (sameType(type, to)) return Conversion::SameShape;
  }
  if (std::ranges::count(from->interfaces, to) != 0) return Conversion::SameShape;
  if (!from->isNumeric() || !to->isNumeric()) {
    // Arrays convert to and from vectors and other arrays; structs only to structs of the same make-up.
    const bool structs = innermost(from)->isStruct() || innermost(to)->isStruct();
    const bool alike = !structs || (!from->isNumeric() && !to->isNumeric());
    const bool fits = alike && from->size == to->size && componentsMatch(from, to, structs);
    return fits ? Conversion::SameShape : Conversion::Impossible;
  }
  if (from->size == 1) return to->size == 1 ? Conversion::SameShape : Conversion::Splat;
  if (from->isMatrix() && to->isMatrix()) {
    if (from->rows < to->rows || from->columns < to->columns) return Conversion::Impossible;
    return from->size == to->size ? Conversion::SameShape : Conversion::Truncation;
  }
  if (from->size == to->size) return Conversion::SameShape;
  const bool truncates = to->size == 1 || (from->size > to->size && isLine(from) && isLine(to));
  return truncates ? Conversion::Truncation : Conversion::Impossible;
}

const Type* commonShape(const Type* a, const Type* b) {
  if (a->size == 1) return b->size == 1 && a->kind > b->kind ? a : b;
  if (b->size == 1) return a;
  if (a->isMatrix() && b->isMatrix()) {
    const bool nested =
        (a->rows <= b->rows && a->columns <= b->columns) || (a->rows >= b->rows && a->columns >= b->columns);
    return nested ? (a->size <= b->size ? a : b) : nullptr;
  }
  if (a->size != b->size && !(isLine(a) && isLine(b))) return nullptr;
  return a->size <= b->size ? a : b;
}

Expr* Checker::node(Kind kind, const Type* type, const Location& location, Exprs operands) {
  Expr& expr = keep(module_.exprs, Expr{kind, type, location, std::move(operands)});
  spend(kEntrySteps + 24 * expr.operands.size());
  expr.isConstant = kind != Kind::Call && kind != Kind::Method && !type->isVoid() && !type->isOpen;
  // Filling a struct with one value does not depend on its size.
  if (kind == Kind::Construct || (kind == Kind::Convert && expr.operands[0]->type->size != 1))
    requireComplete(type, location);
  for (const Expr* operand : expr.operands) {
    requireComplete(operand->type, location);
    expr.depth = std::max(expr.depth, operand->depth + 1);
    expr.isConstant &= operand->isConstant;
  }
  if (expr.depth > kMaxExpressionDepth) {
    error(location, Code::LimitExceeded, "expressions nest more than {} deep", kMaxExpressionDepth);
  }
  return &expr;
}

const Expr* Checker::literal(Base base, uint32_t bits, const Location& location) {
  Expr* expr = node(Kind::Literal, scalarType(base), location);
  expr->bits = bits;
  return expr;
}

const Expr* Checker::doubleLiteral(double value, const Location& location) {
  Expr* expr = node(Kind::Literal, scalarType(Base::Double), location);
  expr->exact = value;
  return expr;
}

const Expr* Checker::refined(const Expr* value, const Type* type) {
  return value->exact && type->doubles == type->size ? doubleLiteral(*value->exact, value->location) : value;
}

const Expr* Checker::number(const Token& token) {
  const Number value = parseNumber(token);
  const auto real = [&](Base base, double number) {
    Expr* expr = node(Kind::Literal, scalarType(base), token.location);
    expr->bits = std::bit_cast<uint32_t>(static_cast<float>(number));
    if (!lowerCase(token.text).ends_with('f') && base == Base::Float) expr->exact = number;
    return expr;
  };
  if (value.kind == Number::Kind::Float && lowerCase(token.text).ends_with('l'))
    return doubleLiteral(value.real, token.location);
  if (value.kind == Number::Kind::Half) return real(Base::Half, value.real);
  if (value.kind == Number::Kind::Float) return real(Base::Float, value.real);
  if (value.integer > std::numeric_limits<uint32_t>::max()) {
    return real(Base::Float, static_cast<double>(value.integer));
  }
  const bool isUnsigned = value.kind == Number::Kind::Uint || value.integer >= kSignBit;
  return literal(isUnsigned ? Base::Uint : Base::Int, static_cast<uint32_t>(value.integer), token.location);
}

/// A ConstantBuffer<T> is used as the T in it.
const Expr* Checker::contentsOf(const Expr* value) {
  if (!value->type->isObject(ObjectClass::ConstantBuffer)) return value;
  return node(Kind::Index, value->type->element, value->location,
              {value, literal(Base::Uint, 0, value->location)});
}

const Expr* Checker::reference(const Variable& variable, const Location& location) {
  Expr* expr = node(Kind::Variable, variable.type, location);
  expr->variable = &variable;
  expr->isConstant = variable.isCompileTimeConstant();
  return contentsOf(expr);
}

const Expr* Checker::identifier(const Token& name) {
  const Symbol* symbol = find(name.text);
  const bool local = symbol && symbol->variable && symbol->variable->storage == Variable::Storage::Local;
  if (!local && function_ && function_->owner) {
    spend(function_->owner->fields.size() * (4 + name.text.size() / 16));
    for (const Field& field : function_->owner->fields) {
      if (field.name == name.text) return member(reference(*function_->parameters[0], name.location), name);
    }
  }
  if (!symbol || !symbol->variable)
    error(name.location, Code::Undeclared, "undeclared identifier '{}'", name.text);
  return reference(*symbol->variable, name.location);
}

const Expr* Checker::swizzle(const Expr* object, const Token& name) {
  const Type* type = object->type;
  std::vector<uint32_t> components =
      type->isMatrix() ? matrixSwizzle(name.text, type) : vectorSwizzle(name.text, type->size);
  if (components.empty() || components.size() > 4) {
    error(name.location, Code::BadSubscript, "invalid subscript '{}' for '{}'", name.text, typeName(type));
  }
  const auto size = static_cast<uint32_t>(components.size());
  Expr* expr = node(Kind::Swizzle, scalarOrVector(type->base, size), object->location, {object});
  expr->components = std::move(components);
  return expr;
}

const Expr* Checker::member(const Expr* object, const Token& name) {
  if (object->type->isNumeric()) return swizzle(object, name);
  object = contentsOf(object);
  spend(object->type->fields.size() * (4 + name.text.size() / 16));
  for (const Field& field : object->type->fields) {
    if (field.name != name.text) continue;
    Expr* expr = node(Kind::Member, field.type, object->location, {object});
    expr->bits = field.first;
    return contentsOf(expr);
  }
  if (const Symbol* symbol = findMember(object->type, name.text); symbol && symbol->variable)
    return reference(*symbol->variable, name.location);
  if (object->type->isArray() && name.is("Length"))
    return literal(Base::Uint, object->type->count, name.location);
  if (const ObjectInfo* info = object->type->object; info && info->axes != 0 && name.is("Length")) {
    Expr* expr =
        node(Kind::Method, scalarOrVector(Base::Uint, info->sizeCount()), object->location, {object});
    expr->name = name.text;
    return expr;
  }
  error(name.location, Code::BadSubscript, "invalid subscript '{}' for '{}'", name.text,
        typeName(object->type));
}

const Expr* Checker::index(const Expr* object, const Expr* subscript, const Location& location) {
  const Type* type = object->type;
  const Type* result = type->element;
  if (type->isMatrix()) result = vectorType(type->base, type->columns);
  if (type->kind == Type::Kind::Vector) result = scalarType(type->base);
  if (!result || (type->object && !type->object->isIndexable())) {
    error(location, Code::NotIndexable, "'{}' cannot be indexed", typeName(type));
  }
  requireNumeric(subscript, location);
  const uint32_t size = type->object ? std::max(type->object->coordinates(), 1U) : 1;
  const Base base = subscript->type->base == Base::Int ? Base::Int : Base::Uint;
  subscript = convert(subscript, scalarOrVector(base, size));
  const uint32_t count = type->isArray() ? type->count : type->isMatrix() ? type->rows : type->columns;
  if (subscript->kind == Kind::Literal && !type->object && count != 0 && subscript->bits >= count) {
    error(location, Code::IndexOutOfBounds, "index {} is out of bounds for '{}'", subscript->bits,
          typeName(type));
  }
  return contentsOf(node(Kind::Index, result, object->location, {object, subscript}));
}

void Checker::checkConversion(const Type* from, const Type* to, const Location& location) {
  const Conversion conversion = classifyConversion(from, to);
  if (conversion == Conversion::Impossible) {
    error(location, Code::Conversion, "cannot implicitly convert from '{}' to '{}'", typeName(from),
          typeName(to));
  }
  if (conversion == Conversion::Truncation) {
    warnings_.add(location, Code::Truncation, "implicit truncation of vector type");
  }
}

const Expr* Checker::convert(const Expr* value, const Type* type) {
  if (sameType(value->type, type)) return value;
  checkConversion(value->type, type, value->location);
  return node(Kind::Convert, type, value->location, {refined(value, type)});
}

const Expr* Checker::cast(const Type* type, const Expr* value, const Location& location) {
  const Type* from = value->type;
  if (sameType(from, type)) return value;
  const bool allowed = from->isNumeric() && type->isNumeric()
                           ? classifyConversion(from, type) != Conversion::Impossible
                           : type->isVoid() || classifyConversion(from, type) == Conversion::SameShape ||
                                 (from->size == 1 && !from->holdsObjects) ||
                                 componentsMatch(from, type, false);
  if (!allowed)
    error(location, Code::Conversion, "cannot convert from '{}' to '{}'", typeName(from), typeName(type));
  return node(Kind::Convert, type, location, {refined(value, type)});
}

const Expr* Checker::construct(const Type* type, const Exprs& arguments, const Location& location) {
  if (!type->isNumeric()) {
    error(location, Code::ConstructorArguments, "'{}' has no constructor; only numeric types do",
          typeName(type));
  }
  uint64_t size = 0;
  for (const Expr* argument : arguments) {
    if (argument->type->holdsObjects || argument->type->isVoid())
      requireNumeric(argument, argument->location);
    size += argument->type->size;
  }
  if (size != type->size) {
    error(location, Code::ConstructorArguments,
          "incorrect number of arguments to numeric-type constructor: '{}' needs {} components, not {}",
          typeName(type), type->size, size);
  }
  Exprs parts;
  for (const Expr* argument : arguments) parts.push_back(refined(argument, type));
  return node(Kind::Construct, type, location, std::move(parts));
}

const Expr* Checker::condition(const Expr* value) {
  if (!value->type->isNumeric() || value->type->size != 1) {
    error(value->location, Code::ScalarExpected, "a condition must be a scalar, not '{}'; use any() or all()",
          typeName(value->type));
  }
  return convert(value, scalarType(Base::Bool));
}

uint32_t Checker::integerConstant(const Expr* value, std::string_view what) {
  if (value->type->isNumeric() && value->type->size == 1) {
    if (const auto bits = evaluateConstant(*convert(value, scalarType(Base::Int)))) return bits->front();
  }
  error(value->location, Code::NotLiteral, "{} must be a literal scalar expression", what);
}

const Expr* Checker::unary(const Token& op, const Expr* operand) {
  requireNumeric(operand, op.location);
  const Type* type = operand->type;
  if (op.is("-") && operand->kind == Kind::Literal && type->base == Base::Uint && operand->bits == kSignBit) {
    return literal(Base::Int, kSignBit, op.location);
  }
  if (op.is("~") && isReal(type->base)) {
    error(op.location, Code::IntegerExpected, "'~' needs an int or uint, not '{}'", typeName(type));
  }
  type = withBase(type, op.is("!") ? Base::Bool : std::max(type->base, Base::Int));
  operand = convert(operand, type);
  if (op.is("+")) return operand;
  Expr* expr = node(op.is("-") ? Kind::Negate : Kind::Complement, type, op.location, {operand});
  if (operand->exact) expr->exact = -*operand->exact;
  return expr;
}

const Type* Checker::commonType(const Expr* left, const Expr* right, const Location& location) {
  requireNumeric(left, location);
  requireNumeric(right, location);
  const Type* shape = commonShape(left->type, right->type);
  if (!shape) {
    error(location, Code::TypeMismatch, "type mismatch between '{}' and '{}'", typeName(left->type),
          typeName(right->type));
  }
  return withBase(shape, std::max(left->type->base, right->type->base));
}

const Type* Checker::operandType(Operator op, const Expr* left, const Expr* right, const Location& location) {
  const Type* type = commonType(left, right, location);
  if (isLogical(op)) return withBase(type, Base::Bool);
  if ((isShift(op) || isBitwise(op)) && isReal(type->base)) {
    error(location, Code::IntegerExpected, "bitwise operators need an int or uint, not '{}'", typeName(type));
  }
  return withBase(type, std::max(isShift(op) ? left->type->base : type->base, Base::Int));
}

const Expr* Checker::binary(Operator op, const Expr* left, const Expr* right, const Location& location) {
  const Type* type = operandType(op, left, right, location);
  Expr* expr = node(Kind::Binary, isComparison(op) ? withBase(type, Base::Bool) : type, left->location,
                    {convert(left, type), convert(right, type)});
  expr->op = op;
  if (left->exact || right->exact) expr->exact = exactResult(op, *left, *right);
  return expr;
}

const Expr* Checker::conditional(const Expr* test, const Expr* yes, const Expr* no,
                                 const Location& location) {
  requireNumeric(test, location);
  if (!yes->type->isNumeric() && sameType(yes->type, no->type)) {
    return node(Kind::Conditional, yes->type, test->location, {condition(test), yes, no});
  }
  const Type* type = commonType(yes, no, location);
  const Type* shape = commonShape(type, test->type);
  if (!shape) {
    error(location, Code::TypeMismatch, "a condition of type '{}' cannot choose between values of type '{}'",
          typeName(test->type), typeName(type));
  }
  type = withBase(shape, type->base);
  const Type* testType = test->type->size == 1 ? scalarType(Base::Bool) : withBase(type, Base::Bool);
  return node(Kind::Conditional, type, test->location,
              {convert(test, testType), convert(yes, type), convert(no, type)});
}

bool Checker::isAssignable(const Expr* target) const {
  const Expr* root = rootOf(target);
  if (root->kind == Kind::Index) return root->operands[0]->type->isObject(ObjectClass::UnorderedView);
  if (root->kind != Kind::Variable || root->variable->modifiers.has(Modifiers::Const)) return false;
  return root->variable->storage != Variable::Storage::Uniform ||
         (options_.legacySemantics && !root->type->holdsObjects);
}

void Checker::noteWrite(const Expr* target) {
  const Variable* variable = rootOf(target)->variable;
  if (!isAssignable(target)) {
    if (!variable) error(target->location, Code::NotAssignable, "this expression cannot be assigned to");
    error(
        target->location, Code::NotAssignable, "l-value specifies const object '{}'{}", variable->name,
        variable->storage == Variable::Storage::Uniform ? "; a global is constant unless it is static" : "");
  }
  if (!variable) return;
  spend(loops_.size() * kEntrySteps);
  for (Stmt* loop : loops_) loop->written.insert(variable);
  const bool uniform = variable->storage == Variable::Storage::Uniform;
  if (uniform || variable->storage == Variable::Storage::Static) effects_[function_].statics.insert(variable);
  if (!uniform || variable->hasCopy) return;
  // Expressions hold it as const, but it is the module's.
  auto& written = const_cast<Variable&>(*variable);
  written.hasCopy = true;
  allocateSlots(written);
  module_.writtenUniforms.push_back(variable);
}

const Expr* Checker::assign(std::optional<Operator> op, const Expr* target, const Expr* value,
                            const Location& location) {
  noteWrite(target);
  if (!op) return node(Kind::Assign, target->type, target->location, {target, convert(value, target->type)});
  const Type* type = operandType(*op, target, value, location);
  checkConversion(type, target->type, location);
  checkConversion(target->type, type, location);
  Expr* expr = node(Kind::Update, target->type, target->location, {target, convert(value, type)});
  expr->op = *op;
  return expr;
}

const Expr* Checker::increment(const Token& op, const Expr* target, bool postfix) {
  const Expr* one = literal(Base::Int, 1, op.location);
  const Expr* update = assign(op.is("++") ? Operator::Add : Operator::Subtract, target, one, op.location);
  if (!postfix) return update;
  Expr* expr = node(Kind::PostUpdate, update->type, update->location, update->operands);
  expr->op = update->op;
  return expr;
}

const Expr* Checker::comma(const Expr* left, const Expr* right) {
  return node(Kind::Comma, right->type, left->location, {left, right});
}

}  // namespace weft::hlsl
