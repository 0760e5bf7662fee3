// Scopes, and the declarations of types, variables and functions.
#include <algorithm>

#include "hlsl/checker.h"
#include "hlsl/lower.h"

namespace weft::hlsl {
namespace {

constexpr uint64_t kMaxComponents = uint64_t{1} << 17;  // Of one type, and of one function's variables.
constexpr uint32_t kMaxTypeDepth = 64;

void checkLimits(uint64_t size, uint32_t depth, const Location& location) {
  if (size > kMaxComponents) {
    error(location, Code::LimitExceeded, "{} components are more than the limit of {}", size, kMaxComponents);
  }
  if (depth > kMaxTypeDepth)
    error(location, Code::LimitExceeded, "types nest more than {} deep", kMaxTypeDepth);
}

bool sameParameters(const Function& a, const Function& b) {
  return std::equal(a.parameters.begin(), a.parameters.end(), b.parameters.begin(), b.parameters.end(),
                    [](const Variable* x, const Variable* y) { return sameType(x->type, y->type); });
}

Variable::Storage storageOf(const Variable& variable, bool global) {
  const Modifiers modifiers = variable.modifiers;
  if (modifiers.has(Modifiers::GroupShared)) return Variable::Storage::GroupShared;
  if (global)
    return modifiers.has(Modifiers::Static) ? Variable::Storage::Static : Variable::Storage::Uniform;
  const bool persists = modifiers.has(Modifiers::Static) && !modifiers.has(Modifiers::Const);
  return persists ? Variable::Storage::Static : Variable::Storage::Local;
}

}  // namespace

Checker::Checker(Module& module, StringPool& pool, Warnings& warnings)
    : module_(module), pool_(pool), warnings_(warnings), scopes_(1) {}

void Checker::enterNamespace(std::string_view name) {
  namespaces_.push_back(std::string(qualified(name)) + "::");
}

std::string_view Checker::qualified(std::string_view name) {
  return namespaces_.empty() || scopes_.size() > 1 ? name
                                                   : pool_.keep(namespaces_.back() + std::string(name));
}

const Checker::Symbol* Checker::find(std::string_view name) const {
  const auto in = [](const Scope& scope, std::string_view key) {
    const auto found = scope.find(key);
    return found == scope.end() ? nullptr : &found->second;
  };
  if (name.starts_with("::")) return in(scopes_[0], name.substr(2));
  for (size_t i = scopes_.size() - 1; i > 0; --i) {
    if (const Symbol* symbol = in(scopes_[i], name)) return symbol;
  }
  for (auto prefix = namespaces_.rbegin(); prefix != namespaces_.rend(); ++prefix) {
    if (const Symbol* symbol = in(scopes_[0], *prefix + std::string(name))) return symbol;
  }
  return in(scopes_[0], name);
}

const Type* Checker::findType(std::string_view name) const {
  const Symbol* symbol = find(name);
  return symbol ? symbol->type : nullptr;
}

bool Checker::isVariable(std::string_view name) const {
  const Symbol* symbol = find(name);
  return symbol && symbol->variable;
}

void Checker::declareType(std::string_view name, const Type* type, const Location& location) {
  Symbol& symbol = scopes_.back()[qualified(name)];
  if (symbol.variable || (symbol.type && !sameType(symbol.type, type))) {
    error(location, Code::Redefinition, "redefinition of '{}'", name);
  }
  symbol.type = type;
}

const Type* Checker::arrayOf(const Type* element, uint32_t count, const Location& location) {
  if (element->isVoid() || (element->isArray() && element->count == 0)) {
    error(location, Code::BadArraySize, "there are no arrays of '{}'", typeName(element));
  }
  checkLimits(uint64_t{std::max(element->size, 1U)} * count, element->depth + 1, location);
  return &module_.types.emplace_back(Type{.kind = Type::Kind::Array,
                                          .holdsObjects = element->holdsObjects,
                                          .holdsNumbers = element->holdsNumbers,
                                          .size = element->size * count,
                                          .depth = element->depth + 1,
                                          .count = count,
                                          .element = element});
}

const Type* Checker::withPacking(const Type* type, bool rowMajor) {
  if (!innermost(type)->isMatrix() || type->isPatch() || innermost(type)->rowMajor == rowMajor) return type;
  if (type->isArray()) return arrayOf(withPacking(type->element, rowMajor), type->count, {});
  return matrixType(type->base, type->rows, type->columns, rowMajor);
}

void Checker::addField(Type& structure, Field field) {
  for (const Field& other : structure.fields) {
    if (other.name == field.name)
      error(field.location, Code::Redefinition, "redefinition of '{}'", field.name);
  }
  if (field.type->isVoid() || (field.type->isArray() && field.type->count == 0)) {
    error(field.location, Code::VoidVariable, "member '{}' has no size", field.name);
  }
  module_.usesPrecise |= field.modifiers.has(Modifiers::Precise);
  field.first = structure.size;
  structure.size += field.type->size;
  structure.depth = std::max(structure.depth, field.type->depth + 1);
  structure.holdsObjects |= field.type->holdsObjects;
  structure.holdsNumbers |= field.type->holdsNumbers;
  checkLimits(structure.size, structure.depth, field.location);
  structure.fields.push_back(field);
}

const Expr* Checker::initialiserFor(const Type*& type, const Exprs& values, bool braced,
                                    const Location& location) {
  uint64_t size = 0;
  for (const Expr* value : values) size += value->type->size;
  if (type->isArray() && type->count == 0 && type->element->size != 0) {
    checkLimits(size, 0, location);
    type = arrayOf(type->element, std::max(static_cast<uint32_t>(size) / type->element->size, 1U), location);
  }
  if (!braced) return convert(values[0], type);
  if (size != type->size) {
    error(location, Code::Conversion, "the initializer has {} components, but '{}' has {}", size,
          typeName(type), type->size);
  }
  const std::vector<const Type*> wanted = componentTypes(type);
  size_t at = 0;
  for (const Expr* value : values) {
    for (const Type* given : componentTypes(value->type))
      checkConversion(given, wanted[at++], value->location);
  }
  return node(Expr::Kind::Construct, type, location, values);
}

void Checker::bind(const Variable& variable) {
  Symbol& symbol = scopes_.back()[variable.name];
  if (symbol.variable || symbol.type || !symbol.functions.empty()) {
    error(variable.location, Code::Redefinition, "redefinition of '{}'", variable.name);
  }
  symbol.variable = &variable;
  module_.usesPrecise |= variable.modifiers.has(Modifiers::Precise);
}

void Checker::allocateSlots(Variable& variable) {
  uint32_t& used =
      variable.storage == Variable::Storage::Local ? function_->slotCount : module_.staticSlotCount;
  variable.slot = used;
  used += variable.type->size;
  checkLimits(used, 0, variable.location);
}

const Variable* Checker::declareVariable(Variable declared, const Exprs& initialiser, bool braced,
                                         BufferBlock* block) {
  Variable& variable = module_.variables.emplace_back(std::move(declared));
  const Location& location = variable.location;
  variable.name = qualified(variable.name);
  variable.storage = storageOf(variable, function_ == nullptr);
  const bool uniform = variable.storage == Variable::Storage::Uniform;
  const bool isConst = variable.modifiers.has(Modifiers::Const);
  if (variable.type->isVoid())
    error(location, Code::VoidVariable, "variable '{}' cannot be void", variable.name);
  if (braced || !initialiser.empty()) {
    variable.initialiser = initialiserFor(variable.type, initialiser, braced, location);
    if (uniform || isConst) variable.constant = evaluateConstant(*variable.initialiser);
  } else if (isConst && !uniform && !variable.modifiers.has(Modifiers::Static)) {
    error(location, Code::MissingInitialiser, "'{}': missing initial value", variable.name);
  }
  if (variable.type->isArray() && variable.type->count == 0 && !(uniform && variable.type->holdsObjects)) {
    error(location, Code::BadArraySize, "array '{}' needs a size or an initializer", variable.name);
  }
  // A `for` variable outlives its loop, but a later declaration may take its name.
  if (function_ && loopVariables_.erase(scopes_.back()[variable.name].variable) != 0) {
    scopes_.back().erase(variable.name);
  }
  bind(variable);
  if (uniform) {
    if (block && variable.type->holdsNumbers) block->members.push_back(&variable);
    if (!block || !variable.type->holdsNumbers) module_.uniforms.push_back(&variable);
  } else if (variable.storage == Variable::Storage::GroupShared) {
    if (variable.type->holdsObjects || variable.initialiser || function_) {
      error(location, Code::Syntax,
            "groupshared '{}' must be a global that holds numbers and has no initializer", variable.name);
    }
    module_.groupShared.push_back(&variable);
  } else if (!variable.isCompileTimeConstant()) {
    allocateSlots(variable);
    if (variable.storage == Variable::Storage::Static) module_.statics.push_back(&variable);
  }
  return &variable;
}

void Checker::beginLoopHeader(std::string_view name) {
  // Nor may the header of a `for` clash with an earlier variable of the enclosing block.
  const auto found = scopes_.back().find(name);
  if (found != scopes_.back().end() && found->second.variable) scopes_.back().erase(found);
}

Function* Checker::declareFunction(Function function, bool defining) {
  module_.usesPrecise |= function.modifiers.has(Modifiers::Precise);
  if (!function.owner) function.name = qualified(function.name);
  if (!function.owner && scopes_[0][function.name].variable) {
    error(function.location, Code::Redefinition, "redefinition of '{}'", function.name);
  }
  std::vector<Function*>& overloads = function.owner ? memberFunctions_[{function.owner, function.name}]
                                                     : scopes_[0][function.name].functions;
  for (Function* earlier : overloads) {
    if (!sameParameters(*earlier, function)) continue;
    if ((defining && earlier->body) || !sameType(earlier->returnType, function.returnType)) {
      error(function.location, Code::Redefinition, "redefinition of '{}'", function.name);
    }
    for (size_t i = 0; i < function.parameters.size(); ++i) {
      const Expr*& fallback = function.parameters[i]->initialiser;
      if (!fallback) fallback = earlier->parameters[i]->initialiser;
    }
    if (defining) *earlier = std::move(function);
    return earlier;
  }
  return overloads.emplace_back(&module_.functions.emplace_back(std::move(function)));
}

void Checker::beginBody(Function& function) {
  function_ = &function;
  pushScope();
  for (Variable* parameter : function.parameters) {
    if (!parameter->name.empty()) bind(*parameter);
    allocateSlots(*parameter);
  }
  pushScope();
}

void Checker::endBody(const Stmt* body) {
  function_->body = body;
  function_ = nullptr;
  popScope();
  popScope();
}

void Checker::noteCall(const Function* callee) {
  effects_[function_].callees.insert(callee);
  for (Stmt* loop : loops_) loopCalls_[loop].insert(callee);
}

void Checker::finish() {
  for (auto& [loop, reached] : loopCalls_) {
    std::vector<const Function*> pending(reached.begin(), reached.end());
    while (!pending.empty()) {
      const Effects& effects = effects_[pending.back()];
      pending.pop_back();
      loop->written.insert(effects.statics.begin(), effects.statics.end());
      for (const Function* callee : effects.callees) {
        if (reached.insert(callee).second) pending.push_back(callee);
      }
    }
  }
}

}  // namespace weft::hlsl
