// Scopes, and the declarations of types, variables and functions.
#include <algorithm>

#include "hlsl/checker.h"
#include "hlsl/lower.h"

namespace weft::hlsl {
namespace {

void checkLimits(uint64_t size, uint32_t depth, const Location& location) {
  if (size > kMaxComponents) {
    error(location, Code::LimitExceeded, "this needs {} components, which is more than {}", size,
          kMaxComponents);
  }
  if (depth > kMaxTypeDepth)
    error(location, Code::LimitExceeded, "types nest more than {} deep", kMaxTypeDepth);
}

Variable::Storage storageOf(const Variable& variable, bool global) {
  const Modifiers modifiers = variable.modifiers;
  if (modifiers.has(Modifiers::GroupShared)) return Variable::Storage::GroupShared;
  if (global)
    return modifiers.has(Modifiers::Static) ? Variable::Storage::Static : Variable::Storage::Uniform;
  const bool persists = modifiers.has(Modifiers::Static) && !modifiers.has(Modifiers::Const);
  return persists ? Variable::Storage::Static : Variable::Storage::Local;
}

bool sameParameters(const Function& a, const Function& b, size_t first) {
  spend(kAllocationSteps + 8 * a.parameters.size());
  return std::ranges::equal(std::span(a.parameters).subspan(first), std::span(b.parameters).subspan(first),
                            [](const Variable* x, const Variable* y) {
                              return sameType(x->type, y->type) &&
                                     x->type->minimumPrecision == y->type->minimumPrecision;
                            });
}

}  // namespace

bool sameSignature(const Function& a, const Function& b, size_t first) {
  const auto direction = [](const Variable* parameter) {
    return parameter->modifiers.flags & (Modifiers::In | Modifiers::Out);
  };
  return sameParameters(a, b, first) && sameType(a.returnType, b.returnType) &&
         std::ranges::equal(std::span(a.parameters).subspan(first), std::span(b.parameters).subspan(first),
                            {}, direction, direction);
}

Checker::Checker(Module& module, const Options& options, StringPool& pool, Warnings& warnings)
    : module_(module), options_(options), pool_(pool), warnings_(warnings), scopes_(1) {}

void Checker::enterNamespace(const Token& name) {
  namespaces_.push_back(std::string(qualified(name.text)) + "::");
  checkNameLength(namespaces_.back(), name.location);
}

std::string_view Checker::qualified(std::string_view name) {
  if (namespaces_.empty() || scopes_.size() > 1) return name;
  return pool_.keep(namespaces_.back() + std::string(name));
}

void Checker::beginStruct(Type& structure, const Location& location) {
  structure.outer = owner_;
  // Structs of one name in different blocks each have their own members.
  structure.scope = pool_.keep(function_ ? fmt::format("{}#{}::", structure.name, module_.types.size())
                               : owner_  ? fmt::format("{}{}::", owner_->scope, structure.name)
                                         : fmt::format("{}::", qualified(structure.name)));
  checkNameLength(structure.scope, location);
}

const Checker::Symbol* Checker::findIn(const Scope& scope, std::string_view prefix, std::string_view name) {
  if (scope.empty()) {
    spend(4);
    return nullptr;
  }
  spend((prefix.empty() ? 1 : 2) * kAllocationSteps + (prefix.size() + name.size()) / 2);
  const auto found = prefix.empty() ? scope.find(name) : scope.find(std::string(prefix).append(name));
  return found == scope.end() ? nullptr : &found->second;
}

const Checker::Symbol* Checker::findMember(const Type* owner, std::string_view name) const {
  for (; owner && owner->isStruct(); owner = owner->parent) {
    if (const Symbol* symbol = findIn(scopes_[0], owner->scope, name)) return symbol;
  }
  return nullptr;
}

const std::vector<Function*>* Checker::staticFunctions(const Type* owner, std::string_view name) const {
  const Symbol* symbol = findMember(owner, name);
  return symbol && !symbol->functions.empty() ? &symbol->functions : nullptr;
}

void Checker::checkImplements(const Type* structure, const Location& location) {
  if (structure->interfaces.empty()) return;
  spend(memberFunctions_.size() * (kAllocationSteps + structure->interfaces.size()));
  for (const auto& [key, methods] : memberFunctions_) {
    if (std::ranges::count(structure->interfaces, key.first) == 0) continue;
    for (const Function* method : methods) {
      bool found = false;
      for (const Type* owner = structure; owner; owner = owner->parent) {
        spend(kEntrySteps);
        const auto own = memberFunctions_.find({owner, key.second});
        found |= own != memberFunctions_.end() && std::ranges::any_of(own->second, [&](const Function* each) {
                   return sameSignature(*each, *method, 1);
                 });
      }
      if (!found) {
        error(location, Code::MissingBody, "'{}' does not implement '{}::{}'", structure->name,
              key.first->name, key.second);
      }
    }
  }
}

const Checker::Symbol* Checker::find(std::string_view name) const {
  if (name.starts_with("::")) return findIn(scopes_[0], {}, name.substr(2));
  for (size_t i = scopes_.size() - 1; i > 0; --i) {
    const Symbol* symbol = findIn(scopes_[i], {}, name);
    const Variable* variable = symbol ? symbol->variable : nullptr;
    const bool foreign =
        i < firstScope_ && variable && variable->storage == Variable::Storage::Local && !variable->constant;
    if (symbol && !foreign) return symbol;
  }
  for (const Type* owner = owner_; owner; owner = owner->outer) {
    if (const Symbol* symbol = findMember(owner, name)) return symbol;
  }
  for (auto prefix = namespaces_.rbegin(); prefix != namespaces_.rend(); ++prefix) {
    if (const Symbol* symbol = findIn(scopes_[0], *prefix, name)) return symbol;
  }
  if (const Symbol* symbol = findIn(scopes_[0], {}, name)) return symbol;
  // A member of a struct that is local, inherits it, or goes by a typedef's name.
  const size_t split = name.find("::");
  return split == std::string_view::npos
             ? nullptr
             : findMember(findType(name.substr(0, split)), name.substr(split + 2));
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
  // A nested type is known outside its struct too, unless its name is taken there.
  if (owner_ && !function_ && !find(name)) scopes_[0][qualified(name)].type = type;
  Symbol& symbol = owner_ && !function_ ? scopes_[0][pool_.keep(std::string(owner_->scope).append(name))]
                                        : scopes_.back()[qualified(name)];
  if (symbol.variable || (symbol.type && !sameType(symbol.type, type))) {
    error(location, Code::Redefinition, "redefinition of '{}'", name);
  }
  symbol.type = type;
}

const Type* Checker::arrayOf(const Type* element, uint32_t count, const Location& location) {
  if (element->isVoid() || element->isUnsized()) {
    error(location, Code::BadArraySize, "there are no arrays of '{}'", typeName(element));
  }
  checkLimits(uint64_t{std::max(element->size, 1U)} * count, element->depth + 1, location);
  return &keep(module_.types, Type{.kind = Type::Kind::Array,
                                   .holdsObjects = element->holdsObjects,
                                   .holdsNumbers = element->holdsNumbers,
                                   .size = element->size * count,
                                   .doubles = element->doubles * count,
                                   .depth = element->depth + 1,
                                   .count = count,
                                   .element = element});
}

const Type* Checker::withPacking(const Type* type, bool rowMajor) {
  if (!innermost(type)->isMatrix() || type->isPatch() || innermost(type)->rowMajor == rowMajor) return type;
  if (type->isArray()) return arrayOf(withPacking(type->element, rowMajor), type->count, {});
  return withOrder(type, rowMajor);
}

void Checker::addField(Type& structure, Field field) {
  spend(2 * sizeof(Field) + structure.fields.size() * (4 + field.name.size() / 16));
  for (const Field& other : structure.fields) {
    if (other.name == field.name)
      error(field.location, Code::Redefinition, "redefinition of '{}'", field.name);
  }
  if (field.type->isVoid() || field.type->isUnsized()) {
    error(field.location, Code::VoidVariable, "member '{}' has no size", field.name);
  }
  module_.usesPrecise |= field.modifiers.has(Modifiers::Precise);
  field.first = structure.size;
  structure.size += field.type->size;
  structure.doubles += field.type->doubles;
  structure.depth = std::max(structure.depth, field.type->depth + 1);
  structure.holdsObjects |= field.type->holdsObjects;
  structure.holdsNumbers |= field.type->holdsNumbers;
  checkLimits(structure.size, structure.depth, field.location);
  structure.fields.push_back(field);
}

const Expr* Checker::initialiserFor(const Type*& type, const Exprs& given, bool braced,
                                    const Location& location) {
  Exprs values = given;
  for (const Expr*& value : values) {
    if (innermost(type)->isObject(ObjectClass::Interface) && value->type->isStruct())
      value = convert(value, innermost(type));
  }
  uint64_t size = 0;
  for (const Expr* value : values) size += value->type->size;
  if (type->isUnsized() && type->element->size != 0) {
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
  for (const Expr*& value : values) {
    if (at < wanted.size()) value = refined(value, wanted[at]);
    for (const Type* each : componentTypes(value->type)) checkConversion(each, wanted[at++], value->location);
  }
  return node(Expr::Kind::Construct, type, location, values);
}

void Checker::bind(Variable& variable) {
  spend(2 * kEntrySteps);
  Symbol& symbol = (variable.owner ? scopes_.front() : scopes_.back())[variable.name];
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
  used += variable.type->words();
  checkLimits(used, 0, variable.location);
}

/// Null unless `definition` is like the `S::x = 1` that follows a struct with a static member x.
const Variable* Checker::defineStaticMember(const Variable& definition, const Exprs& initialiser,
                                            bool braced) {
  const Symbol* symbol =
      definition.name.find("::") == std::string_view::npos ? nullptr : find(definition.name);
  Variable* member = symbol ? symbol->variable : nullptr;
  if (!member || !member->owner || member->initialiser || !sameType(member->type, definition.type))
    return nullptr;
  if (initialiser.empty()) return member;
  member->initialiser = initialiserFor(member->type, initialiser, braced, definition.location);
  if (member->modifiers.has(Modifiers::Const)) member->constant = evaluateConstant(*member->initialiser);
  spend(module_.statics.size());
  std::erase(module_.statics, member);
  if (!member->constant) module_.statics.push_back(member);
  return member;
}

const Variable* Checker::declareVariable(Variable declared, const Exprs& initialiser, bool braced,
                                         BufferBlock* block) {
  if (const Variable* member = defineStaticMember(declared, initialiser, braced)) return member;
  Variable& variable = keep(module_.variables, std::move(declared));
  const Location& location = variable.location;
  variable.name = variable.owner ? pool_.keep(std::string(variable.owner->scope).append(variable.name))
                                 : qualified(variable.name);
  checkNameLength(variable.name, location);
  variable.storage = storageOf(variable, !function_ || variable.owner);
  const bool uniform = variable.storage == Variable::Storage::Uniform;
  const bool isConst = variable.modifiers.has(Modifiers::Const);
  if (variable.type->isVoid())
    error(location, Code::VoidVariable, "variable '{}' cannot be void", variable.name);
  if (braced || !initialiser.empty()) {
    variable.initialiser = initialiserFor(variable.type, initialiser, braced, location);
    if (uniform ? !variable.type->holdsObjects : isConst)
      variable.constant = evaluateConstant(*variable.initialiser);
  } else if (isConst && !uniform && !variable.modifiers.has(Modifiers::Static)) {
    error(location, Code::MissingInitialiser, "'{}': missing initial value", variable.name);
  }
  if (variable.type->isUnsized() && !(uniform && innermost(variable.type)->object)) {
    error(location, Code::BadArraySize, "array '{}' needs a size or an initializer", variable.name);
  }
  // A `for` variable outlives its loop, but a later declaration may take its name.
  if (function_ && !variable.owner && loopVariables_.erase(scopes_.back()[variable.name].variable) != 0) {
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

Function* Checker::declareFunction(Function function, bool defining, const Type* staticOwner) {
  module_.usesPrecise |= function.modifiers.has(Modifiers::Precise);
  if (staticOwner) {
    function.name = pool_.keep(std::string(staticOwner->scope).append(function.name));
  } else if (!function.owner) {
    function.name = qualified(function.name);
  }
  if (!function.owner && scopes_[0][function.name].variable) {
    error(function.location, Code::Redefinition, "redefinition of '{}'", function.name);
  }
  std::vector<Function*>& overloads = function.owner ? memberFunctions_[{function.owner, function.name}]
                                                     : scopes_[0][function.name].functions;
  for (Function* earlier : overloads) {
    if (!sameParameters(*earlier, function, 0)) continue;
    if ((defining && earlier->body) || !sameSignature(*earlier, function)) {
      error(function.location, Code::Redefinition, "redefinition of '{}'", function.name);
    }
    for (size_t i = 0; i < function.parameters.size(); ++i) {
      const Expr*& fallback = function.parameters[i]->initialiser;
      if (!fallback) fallback = earlier->parameters[i]->initialiser;
    }
    if (defining) *earlier = std::move(function);
    return earlier;
  }
  return overloads.emplace_back(&keep(module_.functions, std::move(function)));
}

void Checker::beginBody(Function& function) {
  if (function.body) error(function.location, Code::Redefinition, "redefinition of '{}'", function.name);
  enclosing_.push_back({std::exchange(function_, &function), std::exchange(loops_, {}),
                        std::exchange(firstScope_, scopes_.size())});
  pushScope();
  for (Variable* parameter : function.parameters) {
    if (!parameter->name.empty()) bind(*parameter);
    allocateSlots(*parameter);
  }
  pushScope();
}

void Checker::endBody(const Stmt* body) {
  function_->body = body;
  function_ = enclosing_.back().function;
  loops_ = std::move(enclosing_.back().loops);
  firstScope_ = enclosing_.back().firstScope;
  enclosing_.pop_back();
  popScope();
  popScope();
}

void Checker::noteCall(const Function* callee) {
  spend((loops_.size() + 1) * kEntrySteps);
  effects_[function_].callees.insert(callee);
  for (Stmt* loop : loops_) loopCalls_[loop].insert(callee);
}

void Checker::finish() {
  // A call through an interface may reach any member function of that name.
  std::map<std::string_view, std::set<const Function*>> byName;
  for (const Function& function : module_.functions) byName[function.name].insert(&function);
  for (const Function& method : module_.functions) {
    if (!method.owner || !method.owner->object) continue;
    spend(byName[method.name].size() * kEntrySteps, method.location);
    effects_[&method].callees = byName[method.name];
  }
  for (auto& [loop, reached] : loopCalls_) {
    std::vector<const Function*> pending(reached.begin(), reached.end());
    while (!pending.empty()) {
      const Effects& effects = effects_[pending.back()];
      pending.pop_back();
      spend((1 + effects.statics.size() + effects.callees.size()) * 2 * kEntrySteps, loop->location);
      loop->written.insert(effects.statics.begin(), effects.statics.end());
      for (const Function* callee : effects.callees) {
        if (reached.insert(callee).second) pending.push_back(callee);
      }
    }
  }
}

}  // namespace weft::hlsl
