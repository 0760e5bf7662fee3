// Reads and writes variables and buffers, with subscripts that may be known only at run time.
#include <algorithm>

#include "base/bits.h"
#include "hlsl/lowerer.h"

namespace weft::hlsl {
namespace {

// Up to this many elements, a chain of selections beats an indexable temporary.
constexpr size_t kMaxSelections = 4;

std::vector<uint32_t> slice(const std::vector<uint32_t>& all, size_t first, size_t count) {
  return {all.begin() + static_cast<ptrdiff_t>(first), all.begin() + static_cast<ptrdiff_t>(first + count)};
}

}  // namespace

Lowerer::Place Lowerer::temporary(Values values) {
  return {Place::Storage::Temporary, consecutive(0, values.size()), {}, std::move(values)};
}

uint32_t Lowerer::firstSlot(const Variable& variable) {
  if (variable.storage != Variable::Storage::Local) return variable.slot;
  if (frames_.empty())
    notImplemented(builder_.location(), "static variables initialised from local variables");
  return frames_.back().base + variable.slot;
}

Values Lowerer::wordsOf(const Values& values, const Type* type) const {
  if (type->doubles == 0) return values;
  const std::vector<const Type*> types = componentTypes(type);
  spend(values.size() * kAllocationSteps);
  Values words;
  for (size_t i = 0; i < values.size(); ++i) {
    const Values part = types[i]->doubles != 0 ? builder_.halves(values[i]) : Values{values[i]};
    words.insert(words.end(), part.begin(), part.end());
  }
  return words;
}

Values Lowerer::componentsOf(const Values& words, const Type* type) {
  if (type->doubles == 0) return words;
  Values values;
  size_t at = 0;
  for (const Type* component : componentTypes(type)) {
    values.push_back(component->doubles != 0 ? builder_.makeDouble(words[at], words[at + 1]) : words[at]);
    at += component->words();
  }
  return values;
}

/// Its numbers are in a constant buffer, and each of its objects has a binding of its own.
Values Lowerer::loadUniformStruct(const Variable& variable) {
  Values values(variable.type->size);
  if (variable.type->holdsNumbers) {
    const Bindings::Address address = unit_->bindings.find(variable, builder_.location());
    values = load(bufferPlace(variable.type, address), variable.type);
  }
  placeObjects(values, variable.type, unit_->bindings.objectsIn(variable));
  return values;
}

/// Fills in the components of a struct that are objects.
void Lowerer::placeObjects(Values& values, const Type* type, const std::vector<uint32_t>& bindings) {
  Values objects;
  for (const uint32_t id : bindings) {
    for (uint32_t i = 0; i < unit_->bindings[id].count; ++i)
      objects.push_back(builder_.leaf(Value::Kind::Object, id, i));
  }
  const std::vector<const Type*> types = componentTypes(type);
  if (std::ranges::count(types, true, &Type::holdsObjects) != std::ssize(objects))
    notImplemented(builder_.location(),
                   fmt::format("uniform structs that hold effect state ('{}')", typeName(type)));
  for (size_t i = 0, next = 0; i < values.size(); ++i) {
    if (types[i]->object) values[i] = objects[next++];
  }
}

Lowerer::Place Lowerer::bufferPlace(const Type* type, const Bindings::Address& address) {
  Place place{.storage = Place::Storage::Uniform,
              .addresses = layOut(type, Packing::Registers).offsets,
              .id = address.binding};
  for (uint32_t& word : place.addresses) word += address.offset;
  return place;
}

Lowerer::Place Lowerer::uniformPlace(const Variable& variable) {
  if (!variable.type->holdsObjects && !variable.type->holdsNumbers) return temporary({});
  if (variable.type->holdsObjects && innermost(variable.type)->isStruct())
    return temporary(loadUniformStruct(variable));
  const Bindings::Address address = unit_->bindings.find(variable, builder_.location());
  if (variable.type->holdsObjects) {
    return {.storage = Place::Storage::Objects,
            .values = {builder_.leaf(Value::Kind::Object, address.binding)}};
  }
  return bufferPlace(variable.type, address);
}

Lowerer::Place Lowerer::placeOf(const Variable& variable) {
  spend(kAllocationSteps + 2 * variable.type->size);
  if (variable.isCompileTimeConstant()) {
    Values& values = constants_[&variable];
    for (size_t i = values.size(); i < variable.constant->size(); ++i)
      values.push_back(builder_.constant((*variable.constant)[i]));
    return temporary(componentsOf(values, variable.type));
  }
  if (variable.storage == Variable::Storage::Uniform && !variable.hasCopy) return uniformPlace(variable);
  if (variable.storage == Variable::Storage::GroupShared) return groupSharedPlace(variable);
  if (!plan_.inMemory.contains(&variable)) {
    Place place{.storage = Place::Storage::Slots,
                .addresses = consecutive(firstSlot(variable), variable.type->size),
                .variable = &variable};
    if (variable.type->doubles == 0) return place;
    const std::vector<const Type*> types = componentTypes(variable.type);
    for (size_t i = 1; i < types.size(); ++i)
      place.addresses[i] = place.addresses[i - 1] + types[i - 1]->words();
    return place;
  }
  Layout layout = layOut(variable.type, Packing::Registers);
  const auto [array, added] = arrays_.try_emplace(&variable, graph_.arrays.size());
  if (added) graph_.arrays.push_back(divideRoundingUp(layout.size, kRegisterWords));
  return {.storage = Place::Storage::Array, .addresses = std::move(layout.offsets), .id = array->second};
}

Lowerer::Place Lowerer::placeOf(const Expr& expr) {
  const NestingGuard guard = nest(expr.location);
  if (expr.kind == Expr::Kind::Variable) {
    builder_.setLocation(expr.location);
    return placeOf(*expr.variable);
  }
  if (expr.kind == Expr::Kind::Index) return elementPlace(expr);
  if (expr.kind != Expr::Kind::Member && expr.kind != Expr::Kind::Swizzle) return temporary(evaluate(expr));
  Place place = placeOf(*expr.operands[0]);
  spend(kAllocationSteps + 4 * expr.type->size);
  std::vector<uint32_t> addresses;
  for (const uint32_t component :
       expr.kind == Expr::Kind::Member ? consecutive(expr.bits, expr.type->size) : expr.components) {
    addresses.push_back(place.addresses[component]);
  }
  place.addresses = std::move(addresses);
  return place;
}

uint32_t Lowerer::checkedIndex(const Expr& expr, uint32_t index, uint32_t count) {
  const Expr& subscript = *expr.operands[1];
  if (index >= count && subscript.isConstant) {
    error(subscript.location, Code::IndexOutOfBounds, "index {} is out of bounds for '{}'",
          static_cast<int32_t>(index), typeName(expr.operands[0]->type));
  }
  // Unrolling and inlining can put a bad index in a branch that is never taken.
  return std::min(index, count - 1);
}

Lowerer::Place Lowerer::elementPlace(const Expr& expr) {
  const Expr& whole = *expr.operands[0];
  const Expr& subscript = *expr.operands[1];
  if (const ObjectInfo* info = whole.type->object) {
    if (info->objectClass == ObjectClass::ConstantBuffer) return constantBufferPlace(whole);
    const ValueId resource = object(whole);
    const Values position = evaluate(subscript);
    if (info->dimension == shader::ResourceDimension::StructuredBuffer)
      return structuredPlace(expr.type, resource, position[0]);
    if (info->objectClass == ObjectClass::UnorderedView) return texelPlace(whole.type, resource, position);
    return temporary(loadTexel(whole.type, resource, position, kZero, {}));
  }
  Place place = placeOf(whole);
  const ValueId index = evaluate(subscript)[0];
  if (place.storage == Place::Storage::Objects) return objectElementPlace(std::move(place), expr, index);
  if (whole.type->isUnsized())
    error(expr.location, Code::BadArraySize, "only a global array of objects can be indexed without a size");
  const uint32_t size = expr.type->size;
  if (size == 0) return place;
  const uint32_t count = whole.type->size / size;
  uint32_t first = 0;
  if (const std::optional<uint32_t> known = builder_.bitsOf(index)) {
    first = checkedIndex(expr, *known, count) * size;
  } else {
    spend(6 * count);
    Place::Term& term = place.terms.emplace_back(Place::Term{index});
    for (uint32_t i = 0; i < count; ++i)
      term.offsets.push_back(place.addresses[i * size] - place.addresses[0]);
  }
  place.addresses = slice(place.addresses, first, size);
  return place;
}

Lowerer::Addressing Lowerer::addressing(const Place& place) {
  Addressing result;
  const auto scaled = [&](ValueId index, size_t factor) {
    return builder_.scalar(Opcode::IMul, index, builder_.constant(factor), 1);
  };
  for (const Place::Term& term : place.terms) {
    if (term.offsets.size() == 1) continue;
    const uint32_t stride = term.offsets[1];
    bool even = place.storage == Place::Storage::Array || place.storage == Place::Storage::Uniform;
    for (uint32_t i = 0; i < term.offsets.size(); ++i) even &= term.offsets[i] == i * stride;
    if (even && stride % kRegisterWords == 0 && static_cast<int32_t>(stride) > 0) {
      result.relative =
          builder_.scalar(Opcode::IAdd, result.relative, scaled(term.index, stride / kRegisterWords));
    } else {
      result.choice = builder_.scalar(Opcode::IAdd, scaled(result.choice, term.offsets.size()), term.index);
      std::vector<uint32_t> offsets;
      for (const uint32_t outer : result.offsets) {
        for (const uint32_t inner : term.offsets) offsets.push_back(outer + inner);
      }
      result.offsets = std::move(offsets);
    }
  }
  spend(result.offsets.size() * (3 * kAllocationSteps + 10 * place.addresses.size()));
  return result;
}

Values Lowerer::loadRegister(const Place& place, ValueId relative, uint32_t reg) {
  const auto plus = [&](uint32_t offset) {
    return builder_.scalar(Opcode::IAdd, relative, builder_.constant(offset));
  };
  if (place.storage == Place::Storage::Texel) return loadViewTexel(place);
  if (place.storage == Place::Storage::Uniform &&
      unit_->bindings[place.id].kind == Binding::Kind::TextureBuffer) {
    const ValueId buffer = builder_.leaf(Value::Kind::Object, place.id);
    return builder_.read({.kind = Instr::Kind::Fetch,
                          .opcode = Opcode::Ld,
                          .sources = {{{plus(reg)}}, {{buffer}}},
                          .offset = reg});
  }
  if (place.storage == Place::Storage::Uniform && relative == kZero && place.values.empty()) {
    Values words;
    for (uint32_t i = 0; i < kRegisterWords; ++i)
      words.push_back(builder_.leaf(Value::Kind::Uniform, place.id, reg * kRegisterWords + i));
    return words;
  }
  const Instr::Kind kind =
      place.storage == Place::Storage::Array ? Instr::Kind::LoadArray : Instr::Kind::LoadUniform;
  Instr instr{.kind = kind, .sources = {{{relative}}}, .id = place.id, .offset = reg};
  if (!place.values.empty()) instr.sources.push_back({place.values});
  return builder_.read(std::move(instr));
}

Values Lowerer::loadAt(const Place& place, ValueId relative, uint32_t offset) {
  Values values;
  std::map<uint32_t, Values> registers;
  for (uint32_t address : place.addresses) {
    address += offset;
    if (place.storage <= Place::Storage::Slots) {
      values.push_back((place.storage == Place::Storage::Slots ? flow_.slots() : place.values)[address]);
      continue;
    }
    Values& words = registers[address / kRegisterWords];
    spend(kAllocationSteps + (words.empty() ? 3 * kEntrySteps : 0));
    if (words.empty()) words = loadRegister(place, relative, address / kRegisterWords);
    values.push_back(words[address % kRegisterWords]);
  }
  return values;
}

Values Lowerer::loadRegisters(const Place& place) {
  const Addressing at = addressing(place);
  std::vector<Values> candidates;
  candidates.reserve(at.offsets.size());
  for (const uint32_t offset : at.offsets) candidates.push_back(loadAt(place, at.relative, offset));
  return candidates.size() == 1 ? std::move(candidates[0]) : choose(place, at.choice, candidates);
}

Values Lowerer::load(Place place, const Type* type) {
  if (place.storage == Place::Storage::Objects) return loadObjects(place, type);
  if (place.storage == Place::Storage::Temporary) return loadRegisters(place);
  place.addresses = wordAddresses(place.addresses, type);
  Values values =
      componentsOf(place.storage == Place::Storage::Memory ? loadMemory(place) : loadRegisters(place), type);
  if (place.storage < Place::Storage::Uniform) return values;
  // An application's bool is true if any bit is set.
  std::vector<const Type*> stored = componentTypes(type);
  std::replace(stored.begin(), stored.end(), scalarType(Base::Bool), scalarType(Base::Uint));
  return convertComponents(std::move(values), stored, type);
}

Values Lowerer::lookUp(ValueId choice, const std::vector<Values>& candidates) {
  Values values;
  for (size_t first = 0; first < candidates[0].size(); first += kLanes) {
    const size_t width = std::min(kLanes, candidates[0].size() - first);
    spend(candidates.size() * kAllocationSteps);
    Table table(candidates.size());
    for (size_t row = 0; row < table.size(); ++row) {
      for (size_t i = 0; i < width; ++i) table[row][i] = graph_[candidates[row][first + i]].id;
    }
    const auto isSame = [&](const Table& other) {
      const auto ends = std::ranges::mismatch(table, other);
      spend(6 * (ends.in1 - table.begin() + 1));
      return ends.in1 == table.end() && ends.in2 == other.end();
    };
    const auto id =
        static_cast<uint32_t>(std::ranges::find_if(graph_.tables, isSame) - graph_.tables.begin());
    if (id == graph_.tables.size()) graph_.tables.push_back(std::move(table));
    const Values row =
        builder_.read({.kind = Instr::Kind::LoadTable, .sources = {{{choice}}}, .id = id}, width);
    values.insert(values.end(), row.begin(), row.end());
  }
  return values;
}

/// An array that was copied out of a constant buffer, as an argument is, can be indexed where it came from.
std::optional<Values> Lowerer::chooseUniform(ValueId choice, const std::vector<Values>& candidates) {
  Place origin{.storage = Place::Storage::Uniform, .id = graph_[candidates[0][0]].id};
  for (const ValueId value : candidates[0]) origin.addresses.push_back(graph_[value].part);
  const uint32_t stride = graph_[candidates[1][0]].part - origin.addresses[0];
  if (stride % kRegisterWords != 0 || static_cast<int32_t>(stride) <= 0) return std::nullopt;
  for (uint32_t row = 0; row < candidates.size(); ++row) {
    for (size_t i = 0; i < origin.addresses.size(); ++i) {
      const Value& value = graph_[candidates[row][i]];
      if (value.kind != Value::Kind::Uniform || value.id != origin.id ||
          value.part != origin.addresses[i] + row * stride) {
        return std::nullopt;
      }
    }
  }
  // Only the variable that the first element belongs to is known to be in use.
  const uint32_t last = graph_[candidates.back()[0]].part;
  spend(unit_->bindings[origin.id].members.size());
  for (const Binding::Member& member : unit_->bindings[origin.id].members) {
    if (member.offset > origin.addresses[0] && member.offset <= last) return std::nullopt;
  }
  return loadAt(origin, builder_.scalar(Opcode::IMul, choice, builder_.constant(stride / kRegisterWords), 1),
                0);
}

void Lowerer::keepInMemoryIfLarge(const Place& place, size_t candidates) {
  if (candidates <= kMaxSelections || !place.variable || place.variable->type->holdsObjects ||
      place.variable->type->isNumeric()) {
    return;
  }
  plan_.inMemory.insert(place.variable);
  throw Plan::Changed();
}

Values Lowerer::choose(const Place& place, ValueId choice, const std::vector<Values>& candidates) {
  if (candidates[0].empty()) return {};
  if (std::all_of(candidates.begin(), candidates.end(),
                  [&](const Values& each) { return builder_.allConstant(each); })) {
    return lookUp(choice, candidates);
  }
  if (std::optional<Values> values = chooseUniform(choice, candidates)) return std::move(*values);
  if (std::optional<Values> values = chooseObjects(choice, candidates)) return std::move(*values);
  if (std::optional<Values> values = chooseInput(choice, candidates)) return std::move(*values);
  keepInMemoryIfLarge(place, candidates.size());
  Values values = candidates[0];
  for (uint32_t i = 1; i < candidates.size(); ++i) {
    values =
        builder_.select({builder_.scalar(Opcode::IEq, choice, builder_.constant(i))}, candidates[i], values);
  }
  return values;
}

void Lowerer::storeAt(const Place& place, ValueId relative, uint32_t offset, const Values& values) {
  std::map<uint32_t, Instr*> stores;
  for (size_t i = 0; i < values.size(); ++i) {
    const uint32_t address = place.addresses[i] + offset;
    if (place.storage == Place::Storage::Slots) {
      flow_.slots()[address] = values[i];
      continue;
    }
    Instr*& instr = stores[address / kRegisterWords];
    if (!instr) {
      instr = &builder_.append({.kind = Instr::Kind::StoreArray,
                                .sources = {{{relative}}, {}},
                                .id = place.id,
                                .offset = address / kRegisterWords});
    }
    instr->parts.push_back(address % kRegisterWords);
    instr->sources[1].values.push_back(values[i]);
  }
}

void Lowerer::store(Place place, const Values& values, const Type* type) {
  if (place.storage == Place::Storage::Texel) return storeViewTexel(place, values);
  place.addresses = wordAddresses(place.addresses, type);
  if (place.storage == Place::Storage::Memory) return storeMemory(place, wordsOf(values, type));
  storeRegisters(place, wordsOf(values, type));
}

void Lowerer::storeRegisters(const Place& place, const Values& values) {
  const Addressing at = addressing(place);
  if (at.offsets.size() == 1) return storeAt(place, at.relative, 0, values);
  keepInMemoryIfLarge(place, at.offsets.size());
  for (uint32_t i = 0; i < at.offsets.size(); ++i) {
    const ValueId chosen = builder_.scalar(Opcode::IEq, at.choice, builder_.constant(i));
    storeAt(place, at.relative, at.offsets[i],
            builder_.select({chosen}, values, loadAt(place, at.relative, at.offsets[i])));
  }
}

}  // namespace weft::hlsl
