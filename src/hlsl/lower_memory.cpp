// Lowers access to memory that has byte addresses (structured and raw buffers, groupshared variables), to the
// texels of unordered access views, and the atomics and barriers that go with them.
#include <algorithm>

#include "hlsl/lowerer.h"
#include "shader/registers.h"

namespace weft::hlsl {
namespace {

struct Atomic {
  std::string_view name;
  Base base;  ///< Bool if the sign makes no difference.
  Opcode plain;
  Opcode returning;
  size_t operands = 1;
};

constexpr Atomic kAtomics[] = {
    {"InterlockedAdd", Base::Bool, Opcode::AtomicIAdd, Opcode::ImmAtomicIAdd},
    {"InterlockedAnd", Base::Bool, Opcode::AtomicAnd, Opcode::ImmAtomicAnd},
    {"InterlockedOr", Base::Bool, Opcode::AtomicOr, Opcode::ImmAtomicOr},
    {"InterlockedXor", Base::Bool, Opcode::AtomicXor, Opcode::ImmAtomicXor},
    {"InterlockedMin", Base::Int, Opcode::AtomicIMin, Opcode::ImmAtomicIMin},
    {"InterlockedMin", Base::Uint, Opcode::AtomicUMin, Opcode::ImmAtomicUMin},
    {"InterlockedMax", Base::Int, Opcode::AtomicIMax, Opcode::ImmAtomicIMax},
    {"InterlockedMax", Base::Uint, Opcode::AtomicUMax, Opcode::ImmAtomicUMax},
    {"InterlockedExchange", Base::Bool, Opcode::ImmAtomicExch, Opcode::ImmAtomicExch},
    {"InterlockedCompareStore", Base::Bool, Opcode::AtomicCmpStore, Opcode::ImmAtomicCmpExch, 2},
    {"InterlockedCompareExchange", Base::Bool, Opcode::AtomicCmpStore, Opcode::ImmAtomicCmpExch, 2},
};

}  // namespace

Lowerer::Place Lowerer::structuredPlace(const Type* element, ValueId buffer, ValueId index) {
  return {Place::Storage::Memory, layOut(element, Packing::Tight).offsets, {}, {buffer, index}};
}

Lowerer::Place Lowerer::groupSharedPlace(const Variable& variable) {
  if (!unit_->target.isCompute()) {
    error(builder_.location(), Code::WrongProfile,
          "only a compute shader can use the groupshared variable '{}'", variable.name);
  }
  if (variable.type->size == 0) return temporary({});
  const uint32_t binding = unit_->bindings.find(variable, builder_.location()).binding;
  return structuredPlace(variable.type, builder_.leaf(Value::Kind::Object, binding), kZero);
}

Lowerer::Place Lowerer::texelPlace(const Type* view, ValueId object, const Values& position) {
  Place place{Place::Storage::Texel, consecutive(0, view->element->size), {}, {object}};
  place.values.insert(place.values.end(), position.begin(), position.end());
  return place;
}

/// A load may skip words within its four; a store is `contiguous`.
std::vector<Lowerer::Span> Lowerer::spansOf(const Place& place, bool contiguous) {
  const uint32_t stride = bindingOf(place.values[0]).stride;
  const auto add = [&](ValueId& sum, ValueId index, uint32_t factor) {
    sum = builder_.scalar(Opcode::IAdd, sum,
                          builder_.scalar(Opcode::IMul, index, builder_.constant(factor), 1));
  };
  Span origin;
  (stride == 0 ? origin.byte : origin.element) = place.values[1];
  for (const Place::Term& term : place.terms) {
    if (term.offsets.size() == 1) continue;
    const uint32_t step = term.offsets[1];
    std::vector<Values> rows;
    bool even = static_cast<int32_t>(step) > 0;
    for (uint32_t i = 0; i < term.offsets.size(); ++i) even &= term.offsets[i] == i * step;
    for (size_t i = 0; !even && i < term.offsets.size(); ++i)
      rows.push_back({builder_.constant(term.offsets[i])});
    if (!even) {
      add(origin.byte, lookUp(term.index, rows)[0], kWordBytes);
    } else if (stride != 0 && step % stride == 0) {
      add(origin.element, term.index, step / stride);
    } else {
      add(origin.byte, term.index, step * kWordBytes);
    }
  }
  std::vector<uint32_t> order = consecutive(0, place.addresses.size());
  spend(order.size() * kAllocationSteps);
  std::ranges::sort(order, {}, [&](uint32_t i) { return place.addresses[i]; });
  const auto elementOf = [&](uint32_t address) { return stride == 0 ? 0 : address / stride; };
  std::vector<Span> spans;
  uint32_t start = 0;
  for (const uint32_t i : order) {
    const uint32_t address = place.addresses[i];
    if (spans.empty() || address - start >= kLanes || elementOf(address) != elementOf(start) ||
        (contiguous && address - start != spans.back().words.size())) {
      start = address;
      Span& span = spans.emplace_back(origin);
      add(span.element, builder_.constant(elementOf(start)), 1);
      add(span.byte, builder_.constant(start - elementOf(start) * stride), kWordBytes);
    }
    spans.back().words.emplace_back(i, address - start);
  }
  return spans;
}

Values Lowerer::loadMemory(const Place& place) {
  const ValueId memory = place.values[0];
  Values values(place.addresses.size());
  for (const Span& span : spansOf(place, false)) {
    Instr instr = bindingOf(memory).stride == 0
                      ? fetch(Opcode::LdRaw, {{span.byte}, {memory}})
                      : fetch(Opcode::LdStructured, {{span.element}, {span.byte}, {memory}});
    instr.isVolatile = bindingOf(memory).isWritable();
    const Values words = builder_.read(std::move(instr));
    for (const auto& [which, distance] : span.words) values[which] = words[distance];
  }
  return values;
}

void Lowerer::storeMemory(const Place& place, const Values& values) {
  const ValueId memory = place.values[0];
  for (const Span& span : spansOf(place, true)) {
    Values words;
    for (const auto& word : span.words) words.push_back(values[word.first]);
    builder_.perform(bindingOf(memory).stride == 0
                         ? effect(Opcode::StoreRaw, {{memory}, {span.byte}, words})
                         : effect(Opcode::StoreStructured, {{memory}, {span.element}, {span.byte}, words}));
  }
}

/// Other threads may be writing the members that a member function leaves alone.
void Lowerer::storeChanged(Place place, const Values& before, const Values& after, const Type* type) {
  const std::vector<uint32_t> addresses = wordAddresses(std::exchange(place.addresses, {}), type);
  const Values old = wordsOf(before, type);
  const Values words = wordsOf(after, type);
  Values changed;
  for (size_t i = 0; i < words.size(); ++i) {
    if (words[i] == old[i]) continue;
    place.addresses.push_back(addresses[i]);
    changed.push_back(words[i]);
  }
  storeMemory(place, changed);
}

Values Lowerer::loadViewTexel(const Place& place) {
  Instr instr =
      fetch(Opcode::LdUavTyped, {{place.values.begin() + 1, place.values.end()}, {place.values[0]}});
  instr.isVolatile = true;
  return builder_.read(std::move(instr));
}

void Lowerer::storeViewTexel(const Place& place, const Values& values) {
  const Binding& view = bindingOf(place.values[0]);
  if (values.size() != layOut(view.object->element, Packing::Tight).size) {
    error(builder_.location(), Code::WrongProfile,
          "a store to '{}' must write all the components of its '{}'", view.name,
          typeName(view.object->element));
  }
  Values texel(values.size());
  for (size_t i = 0; i < values.size(); ++i) texel[place.addresses[i]] = values[i];
  builder_.perform(effect(Opcode::StoreUavTyped,
                          {{place.values[0]}, {place.values.begin() + 1, place.values.end()}, texel}));
}

/// `operands` are the values to combine with `place`, then perhaps the variable that gets what it held.
void Lowerer::atomic(const Expr& expr, const Place& place, const std::vector<const Expr*>& operands) {
  const Type* type = operands[0]->type;
  const Atomic& how = *std::ranges::find_if(kAtomics, [&](const Atomic& each) {
    return each.name == expr.name && (each.base == Base::Bool || each.base == type->base);
  });
  const bool returns = operands.size() > how.operands;
  Values address(place.values.begin() + 1, place.values.end());
  if (place.storage == Place::Storage::Memory) {
    const Span span = spansOf(place, true)[0];
    address = bindingOf(place.values[0]).stride == 0 ? Values{span.byte} : Values{span.element, span.byte};
  }
  Instr instr = effect(returns ? how.returning : how.plain, {{place.values[0]}, address});
  for (size_t i = 0; i < how.operands; ++i) instr.sources.push_back({evaluate(*operands[i])});
  builder_.setLocation(expr.location);
  const Values before = builder_.perform(std::move(instr), returns ? 1 : 0);
  if (returns) assign(*operands.back(), before, type);
}

void Lowerer::interlocked(const Expr& expr) {
  const Expr& target = *expr.operands[0];
  const Place place = placeOf(target);
  const Base base = target.type->base;
  const bool isTexel = place.storage == Place::Storage::Texel;
  if (place.storage != Place::Storage::Memory && !isTexel) {
    error(target.location, Code::NotAssignable,
          "'{}' needs a groupshared variable or an element of an unordered access view", expr.name);
  }
  const Type* view = isTexel ? bindingOf(place.values[0]).object : nullptr;
  const Type* type = view ? view->element : target.type;
  const bool whole = (base == Base::Int || base == Base::Uint) &&
                     !(view && view->elementModifiers.has(Modifiers::Unorm | Modifiers::Snorm));
  const bool suits = whole || (!view && base == Base::Float && expr.name == "InterlockedExchange");
  if (!suits || type->size != 1)
    error(target.location, Code::IntegerExpected, "'{}' needs a scalar int or uint, not '{}'", expr.name,
          typeName(type));
  atomic(expr, place, {expr.operands.begin() + 1, expr.operands.end()});
}

void Lowerer::barrier(const Expr& expr) {
  Instr instr = effect(Opcode::Sync);
  if (!expr.name.starts_with("Group")) instr.syncFlags |= shader::kSyncViews;
  if (!expr.name.starts_with("Device")) instr.syncFlags |= shader::kSyncShared;
  if (expr.name.ends_with("WithGroupSync")) instr.syncFlags |= shader::kSyncThreads;
  if (instr.syncFlags != shader::kSyncViews && !unit_->target.isCompute())
    error(expr.location, Code::WrongProfile, "'{}' works only in compute shaders", expr.name);
  builder_.perform(std::move(instr));
}

Values Lowerer::rawMethod(const Expr& expr, ValueId buffer) {
  Place place{Place::Storage::Memory, {0}, {}, {buffer, evaluate(*expr.operands[1])[0]}};
  if (expr.name.starts_with("Interlocked")) {
    atomic(expr, place, {expr.operands.begin() + 2, expr.operands.end()});
    return {};
  }
  const bool stores = expr.name.starts_with("Store");
  const Values values = stores ? evaluate(*expr.operands[2]) : Values();
  builder_.setLocation(expr.location);
  place.addresses = consecutive(0, stores ? values.size() : expr.type->size);
  if (!stores) return loadMemory(place);
  storeMemory(place, values);
  return {};
}

Values Lowerer::structuredMethod(const Expr& expr, ValueId buffer) {
  const Type* element = expr.operands[0]->type->element;
  const Values argument = expr.operands.size() > 1 ? evaluate(*expr.operands[1]) : Values();
  builder_.setLocation(expr.location);
  if (expr.name == "Load") return load(structuredPlace(element, buffer, argument[0]), element);
  const bool grows = expr.name == "Append" || expr.name == "IncrementCounter";
  Values index =
      builder_.perform(effect(grows ? Opcode::ImmAtomicAlloc : Opcode::ImmAtomicConsume, {{buffer}}), 1);
  if (expr.name.ends_with("Counter")) return index;
  const Place place = structuredPlace(element, buffer, index[0]);
  if (!grows) return load(place, element);
  store(place, argument, element);
  return {};
}

}  // namespace weft::hlsl
