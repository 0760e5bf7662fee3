// Calls through interfaces. Where the class is known the method is inlined like any function. Where the
// application chooses it, each class's method is inlined in a branch, and the branches become fcalls.
#include "hlsl/lowerer.h"

namespace weft::hlsl {
namespace {

/// The components of the `this` register (§22.7.20).
enum This : size_t { kBuffer, kFirstVector, kFirstTexture, kFirstSampler };

}  // namespace

Values Lowerer::invokeMethod(const Function& method, std::vector<Values>& arguments) {
  const ValueId self = arguments[0][0];
  if (graph_[self].kind == Value::Kind::Object) return invokeThroughSlot(self, method, arguments);
  if (graph_[self].kind != Value::Kind::Instance) {
    unrollForConstant();
    error(builder_.location(), Code::ObjectNotLiteral,
          "which object this '{}' refers to must be known while compiling", method.owner->name);
  }
  return invokeOn(instances_[graph_[self].id], method, arguments);
}

Values Lowerer::invokeOn(const Instance& instance, const Function& method, std::vector<Values>& arguments) {
  for (const Type* owner = instance.type; owner; owner = owner->parent) {
    spend(8 * unit_->module.functions.size());
    for (const Function& function : unit_->module.functions) {
      if (function.owner != owner || function.name != method.name || !sameSignature(function, method, 1))
        continue;
      arguments[0].assign(instance.values.begin(), instance.values.begin() + owner->size);
      return invoke(function, arguments);
    }
  }
  return invoke(method, arguments);
}

/// The members of what the application bound to `slot`, given that it is of the class `linked`.
Lowerer::Instance Lowerer::boundInstance(ValueId slot, const LinkedClass& linked) {
  Instr instr = fetch(Opcode::Mov, {{slot}});
  instr.isVolatile = true;
  const Values self = builder_.read(std::move(instr));
  const Values buffer{builder_.advance(builder_.leaf(Value::Kind::Object, linked.buffer), self[kBuffer])};
  Place place = bufferPlace(linked.type, {linked.buffer, 0});
  place.values = buffer;
  place.terms.push_back({self[kFirstVector], {0, kRegisterWords}});
  Instance instance{linked.type, load(std::move(place), linked.type)};
  placeObjects(instance.values, linked.type, linked.objects);
  for (ValueId& value : instance.values) {
    if (graph_[value].kind != Value::Kind::Object) continue;
    const Binding& member = bindingOf(value);
    if (member.kind != Binding::Kind::Resource && member.kind != Binding::Kind::Sampler) {
      error(builder_.location(), Code::WrongProfile,
            "'{}' cannot be a member of a class that the application chooses", member.name);
    }
    value =
        builder_.advance(value, self[member.kind == Binding::Kind::Sampler ? kFirstSampler : kFirstTexture]);
  }
  return instance;
}

Values Lowerer::invokeThroughSlot(ValueId slot, const Function& method, std::vector<Values>& arguments) {
  const Location location = builder_.location();
  const std::vector<const LinkedClass*> classes = unit_->bindings.implementers(method.owner);
  if (unit_->target.model != Target::k50)
    error(location, Code::WrongProfile,
          "an interface that the application fills needs shader model 5.0, not {}", unit_->target.name);
  if (unit_->target.stage == shader::Stage::Hull) notImplemented(location, "dynamic linkage in hull shaders");
  if (classes.empty()) error(location, Code::MissingBody, "no class implements '{}'", method.owner->name);

  // The outputs and the return value meet in slots of their own.
  std::vector<const Type*> types;
  types.reserve(method.parameters.size() + 1);
  for (const Variable* parameter : method.parameters)
    types.push_back(parameter->modifiers.has(Modifiers::Out) ? parameter->type : voidType());
  types.push_back(method.returnType);
  Values& slots = flow_.slots();
  const auto base = static_cast<ptrdiff_t>(slots.size());
  for (const Type* type : types) {
    spend(8 * type->words());
    slots.resize(slots.size() + type->words(), kZero);
  }

  const auto runClass = [&](const LinkedClass& linked) {
    for (const Values& argument : arguments) spend(kAllocationSteps + 6 * argument.size());
    std::vector<Values> results = arguments;
    Values returned = invokeOn(boundInstance(slot, linked), method, results);
    results.push_back(std::move(returned));
    auto next = slots.begin() + base;
    for (size_t i = 0; i < types.size(); ++i) {
      if (types[i]->isVoid()) continue;
      results[i].resize(types[i]->size);
      next = std::ranges::copy(wordsOf(results[i], types[i]), next).out;
    }
  };
  // Each call halves the classes from `first` to `end`.
  const std::function<void(size_t, size_t)> dispatch = [&](size_t first, size_t end) {
    const NestingGuard guard = nest(location);
    const size_t split = (first + end + 1) / 2;
    const auto half = [&](size_t from, size_t to) {
      const NestingGuard inner = nest(location);
      if (to - from == 1) runClass(*classes[from]);
      if (to - from > 1) dispatch(from, to);
    };
    builder_.setLocation(location);
    flow_.branch(
        {.kind = Instr::Kind::If,
         .opcode = Opcode::FCall,
         .sources = {{{slot}}},
         .offset = static_cast<uint32_t>(split)},
        [&] { half(first, split); }, [&] { half(split, end); });
  };
  dispatch(0, classes.size());

  arguments.emplace_back();
  auto next = slots.begin() + base;
  for (size_t i = 0; i < types.size(); next += types[i++]->words()) {
    if (!types[i]->isVoid()) arguments[i] = componentsOf({next, next + types[i]->words()}, types[i]);
  }
  slots.resize(base);
  Values result = std::move(arguments.back());
  arguments.pop_back();
  return result;
}

}  // namespace weft::hlsl
