// Temporaries, arrays and constants. An index that is out of range reads 0 and writes nothing.
#include "vulkan/spirv/registers.h"

#include <algorithm>
#include <bit>

namespace weft::vulkan::spirv {
namespace {

using shader::RegisterType;

constexpr uint32_t kComponents = 4;

std::vector<uint32_t> componentsOf(const shader::Operand& operand, uint32_t mask) {
  std::vector<uint32_t> components;
  for (uint32_t c = 0; c < kComponents; ++c) {
    if ((mask >> c & 1) != 0) components.push_back(operand.swizzle[c]);
  }
  return components;
}

/// Where component `c` lies in a value that has those of `mask`.
uint32_t placeOf(uint32_t c, uint32_t mask) {
  return (mask >> c & 1) != 0 ? std::popcount(mask & ((1U << c) - 1)) : 0;
}

std::optional<Scalar> scalarOf(char kind, const shader::Operand& source) {
  switch (kind) {
    case 'f': return Scalar::Float;
    case 'i': return Scalar::Int;
    case 'x': return source.negate || source.absolute ? std::optional(Scalar::Float) : std::nullopt;
    default: return Scalar::Uint;
  }
}

bool hasSubroutines(const shader::Body& body) {
  return std::ranges::count(body.instructions, shader::Opcode::Label, &shader::Instruction::opcode) != 0;
}

}  // namespace

Value pick(Value whole, const shader::Operand& operand, uint32_t mask) {
  return whole.swizzle(componentsOf(operand, mask));
}

Value reinterpret(Value value, Scalar scalar) {
  if (value.type.scalar == scalar) return value;
  if (scalar == Scalar::Bool) return value.as(Scalar::Uint) != 0;
  return (value.type.scalar == Scalar::Bool ? select(value, ~0U, 0) : value).as(scalar);
}

Registers::Registers(Builder& builder, const shader::Program& program, const shader::Body& body,
                     Descriptors& descriptors, StageIo& io)
    : builder_(builder),
      program_(program),
      body_(body),
      descriptors_(descriptors),
      io_(io),
      storage_(hasSubroutines(body) ? spv::StorageClassPrivate : spv::StorageClassFunction) {}

Value Registers::read(const shader::Operand& source, char kind, uint32_t mask) {
  const std::optional<Scalar> wanted = scalarOf(kind, source);
  Value value = fetch(source, mask, wanted);
  if (wanted) value = reinterpret(value, *wanted);
  return modified(source, kind == 'd' ? value.as(Scalar::Double) : value);
}

Value Registers::modified(const shader::Operand& source, Value value) {
  const bool isInteger = value.type.scalar == Scalar::Int || value.type.scalar == Scalar::Uint;
  if (source.absolute) value = apply(isInteger ? GLSLstd450SAbs : GLSLstd450FAbs, {value});
  return source.negate ? -value : value;
}

Value Registers::source(const shader::Instruction& instruction, size_t position, uint32_t mask) {
  const shader::Operand& operand = instruction.src[position];
  return read(operand, shader::info(instruction.opcode).sources[position], mask);
}

Value Registers::index(const shader::Index& index) {
  if (!index.relative) return builder_.uint(index.offset);
  const Value relative = read(*index.relative, 'u', 1);
  return index.offset != 0 ? relative + index.offset : relative;
}

Value Registers::condition(const shader::Instruction& instruction) {
  // Neither modifier of an integer changes whether it is zero.
  const Value nonZero = reinterpret(fetch(instruction.src[0], 1, {}), Scalar::Bool);
  return instruction.testNonZero ? nonZero : !nonZero;
}

Value Registers::fetch(const shader::Operand& source, uint32_t mask, std::optional<Scalar> wanted) {
  switch (source.type) {
    case RegisterType::Temp: return fetchTemp(source, mask, wanted);
    case RegisterType::IndexableTemp: return pick(fetchIndexable(source), source, mask);
    case RegisterType::ConstantBuffer: return pick(descriptors_.constant(source), source, mask);
    case RegisterType::ImmediateConstantBuffer:
      return pick(fetchImmediateConstant(source.element()), source, mask);
    case RegisterType::Immediate32:
    case RegisterType::Immediate64: {
      const bool swizzled = source.type == RegisterType::Immediate32;
      std::vector<uint32_t> bits = componentsOf(swizzled ? source : shader::Operand(), mask);
      for (uint32_t& each : bits) each = source.value[each];
      return builder_.constantBits(wanted.value_or(Scalar::Uint), bits);
    }
    default: {
      const Value whole = io_.load(source);
      return pick(whole.type.count == 1 ? whole : whole.padded(), source, mask);
    }
  }
}

Value Registers::fetchTemp(const shader::Operand& source, uint32_t mask, std::optional<Scalar> wanted) {
  std::vector<Held> parts;
  std::map<uint32_t, Value> loaded;
  for (const uint32_t c : componentsOf(source, mask)) {
    const uint32_t key = source.reg() * kComponents + c;
    const auto found = known_.find(key);
    if (found == known_.end() && !loaded.contains(key)) loaded[key] = tempVariable(key).load();
    parts.push_back(found != known_.end() ? found->second : Held{loaded[key]});
  }

  const Value& leading = parts[0].vector;
  if (std::ranges::all_of(parts, [&](const Held& part) { return part.vector.id == leading.id; })) {
    std::vector<uint32_t> components(parts.size());
    std::ranges::transform(parts, components.begin(), &Held::component);
    return leading.swizzle(components);
  }
  const bool alike = std::ranges::all_of(
      parts, [&](const Held& part) { return part.vector.type.scalar == leading.type.scalar; });
  const Scalar scalar = alike ? leading.type.scalar : wanted.value_or(Scalar::Uint);
  std::vector<Value> values(parts.size());
  std::ranges::transform(parts, values.begin(),
                         [&](const Held& part) { return reinterpret(part.vector[part.component], scalar); });
  return join(values);
}

Pointer Registers::tempVariable(uint32_t component) {
  Pointer& variable = temps_[component];
  // A branch on an undefined value would let the driver do anything.
  if (variable.id == 0) variable = builder_.variable(builder_.typeId(kUint), storage_, builder_.uint(0).id);
  return variable;
}

Registers::Known Registers::flush() {
  for (auto& [key, held] : known_) {
    if (!held.stored) tempVariable(key).store(reinterpret(held.vector[held.component], Scalar::Uint));
    held.stored = true;
  }
  return known_;
}

const shader::IndexableTemp& Registers::declarationOf(const shader::Operand& operand) const {
  return *std::ranges::find(body_.indexableTemps, operand.reg(), &shader::IndexableTemp::reg);
}

// One more element takes the writes that are out of range.
Pointer Registers::indexableElement(const shader::Operand& operand, Value position) {
  const shader::IndexableTemp& declaration = declarationOf(operand);
  Pointer& array = indexables_[operand.reg()];
  if (array.id == 0) {
    const Type element = kUint.times(declaration.components);
    array = builder_.variable(builder_.arrayOf(element, declaration.count + 1), storage_);
  }
  return array[operand.element().relative ? min(position, declaration.count) : position];
}

Value Registers::fetchIndexable(const shader::Operand& source) {
  const Value position = index(source.element());
  Value value = indexableElement(source, position).load();
  if (source.element().relative) value = select(position < declarationOf(source).count, value, 0);
  return value.padded();
}

Value Registers::fetchImmediateConstant(const shader::Index& element) {
  const auto& constants = program_.immediateConstants;
  const auto vectorAt = [&](size_t i) {
    return i < constants.size() ? builder_.constantBits(Scalar::Uint, constants[i])
                                : builder_.constant(kUint4, 0);
  };
  if (!element.relative) return vectorAt(element.offset);
  if (immediateConstants_.id == 0) {
    Words vectors;
    for (size_t i = 0; i <= constants.size(); ++i) vectors.emplace_back(vectorAt(i));
    const Id type = builder_.arrayOf(kUint4, vectors.size());
    immediateConstants_ = builder_.variable(type, storage_, builder_.constantComposite(type, vectors));
    builder_.decorate(immediateConstants_, spv::DecorationNonWritable);
  }
  return immediateConstants_[min(index(element), constants.size())].load();
}

uint32_t Registers::written(const shader::Instruction& instruction) {
  uint32_t mask = 0;
  for (size_t i = 0; i < instruction.dst.size(); ++i) {
    if (shader::info(instruction.opcode).destinations[i] != 'r') mask |= instruction.dst[i].mask;
  }
  return mask;
}

void Registers::write(const shader::Instruction& instruction, Value first, Value second) {
  std::array results = {first, second};
  std::array<Pointer, 2> elements;
  const uint32_t mask = written(instruction);
  // Writing one destination must not move the other, so indices come first, and then outputs, which index
  // nothing.
  for (size_t i = 0; i < results.size(); ++i) {
    Value& result = results[i];
    if (result.id == 0) continue;
    const shader::Operand& destination = instruction.dst[i];
    if (destination.type == RegisterType::IndexableTemp)
      elements[i] = indexableElement(destination, index(destination.element()));
    const bool isDouble = result.type.scalar == Scalar::Double;
    if (instruction.saturate) result = clamp(isDouble ? result : reinterpret(result, Scalar::Float), 0, 1);
    if (isDouble) result = result.as(Scalar::Uint);
  }
  for (const bool outputs : {true, false}) {
    for (size_t i = 0; i < results.size(); ++i) {
      if (results[i].id == 0 || instruction.dst[i].mask == 0) continue;
      const RegisterType type = instruction.dst[i].type;
      if (outputs == (type != RegisterType::Temp && type != RegisterType::IndexableTemp))
        store(instruction.dst[i], results[i], mask, elements[i]);
    }
  }
}

void Registers::store(const shader::Operand& destination, Value value, uint32_t mask, Pointer element) {
  std::array<uint32_t, kComponents> places{};
  for (uint32_t c = 0; c < kComponents && value.type.count > 1; ++c) places[c] = placeOf(c, mask);
  if (destination.type == RegisterType::Temp) {
    for (uint32_t c = 0; c < kComponents; ++c) {
      if (destination.writes(c)) known_[destination.reg() * kComponents + c] = {value, places[c]};
    }
    return;
  }
  if (value.type.scalar == Scalar::Bool) value = reinterpret(value, Scalar::Uint);
  if (destination.type == RegisterType::IndexableTemp) {
    element.store(value.swizzle(places), destination.mask);
  } else {
    io_.store(destination, value.swizzle(places));
  }
}

}  // namespace weft::vulkan::spirv
