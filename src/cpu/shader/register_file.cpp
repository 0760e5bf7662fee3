// Operands: slots, arrays in memory, and constants.
#include "cpu/shader/register_file.h"

#include <algorithm>

#include "cpu/jit/compiler.h"
#include "cpu/jit/constants.h"
#include "cpu/jit/control.h"
#include "cpu/jit/math.h"
#include "cpu/shader/indexed_bindings.h"
#include "shader/registers.h"

namespace weft::cpu {
namespace {

using namespace jit;
using shader::Operand;
using shader::RegisterType;

// An array has two registers after its end: one that stays zero, and one that takes unwanted writes.
constexpr uint32_t kZeroRegister = 0;
constexpr uint32_t kSinkRegister = 1;
constexpr uint32_t kSpareRegisters = 2;

template <typename Function>
Register each(uint8_t components, const Function& value) {
  Register result;
  for (uint32_t c = 0; c < 4; ++c) {
    if ((components >> c & 1) != 0) result[c] = value(c);
  }
  return result;
}

Float fromBits(uint32_t bits) { return as<Float>(UInt(bits)); }

Float orZero(Float value) { return value.isSet() ? value : Float(0.0F); }

uint32_t registerCount(const std::vector<shader::IoDeclaration>& declarations) {
  uint32_t count = 0;
  for (const shader::IoDeclaration& declaration : declarations) count = std::max(count, declaration.reg + 1);
  return count;
}

/// Vector `index` of a table, or zero from `count` on (§7.5). The table's first vector is always readable.
Register loadVectors(Ptr<const float> table, UInt index, UInt count, uint8_t components) {
  const Mask inRange = index < count;
  if (index.isScalar()) {
    // Choosing the address lets each component be one broadcasting load.
    const Ptr<const uint32_t> zeros = constantTable(std::array<uint32_t, 4>{});
    const auto vector =
        Ptr<const float>::wrap(ir::select(inRange.handle(), (table + index * 4).handle(), zeros.handle()));
    return each(components, [&](uint32_t c) { return (vector + c).load(); });
  }
  // A whole vector for each lane and a transpose cost less than gathering the components.
  const std::vector<UInt> firsts = scalars(select(inRange, index, 0) * 4);
  Register rows;
  for (uint32_t row = 0; row < 4; ++row) {
    rows[row] =
        generate(index.lanes() / 4, [&](int quad) { return (table + firsts[4 * quad + row]).load(4); });
  }
  const Register values = transposeQuads(rows);
  return each(components, [&](uint32_t c) { return as<Float>(as<Int>(values[c]) & widen(inRange)); });
}

Float modified(Float value, const Operand& operand, char kind) {
  if (kind == 'i' || kind == 'u') {
    Int integer = as<Int>(value);
    if (operand.absolute) integer = max(integer, -integer);
    return as<Float>(operand.negate ? -integer : integer);
  }
  if (kind == 'f') value = flushedIfConstant(value);
  if (operand.absolute) value = abs(value);
  return operand.negate ? -value : value;
}

/// `fetch` gives the components that it is asked for, before the swizzle.
template <typename Fetch>
Register swizzled(const Operand& operand, char kind, uint8_t components, const Fetch& fetch) {
  uint8_t sources = 0;
  for (uint32_t c = 0; c < 4; ++c) sources |= (components >> c & 1) << operand.swizzle[c];
  const Register values = fetch(sources);
  return each(components, [&](uint32_t c) {
    const bool isLowWord = kind == 'd' && c % 2 == 0;
    return isLowWord ? values[operand.swizzle[c]] : modified(values[operand.swizzle[c]], operand, kind);
  });
}

}  // namespace

uint32_t specialComponent(const Operand& operand, uint32_t component) {
  using enum RegisterType;
  const RegisterType type = operand.type;
  const bool isVector = type == InputDomainPoint || type == InputThreadId || type == InputThreadGroupId ||
                        type == InputThreadIdInGroup;
  return isVector ? component : 0;
}

RegisterArray::RegisterArray(uint32_t count, uint32_t width)
    : RegisterArray(count, width, stackArray<float>(floatCount(count, width))) {
  clear();
}

uint32_t RegisterArray::floatCount(uint32_t count, uint32_t width) {
  return (count + kSpareRegisters) * 4 * width;
}

void RegisterArray::clear() const {
  constexpr uint32_t kMaxUnrolled = 16;
  const auto clearOne = [&](Int reg) {
    for (uint32_t c = 0; c < 4; ++c)
      (data_ + (to<UInt>(reg) * 4 + c) * width_).store(splat(Float(0.0F), width_));
  };
  const auto last = static_cast<int32_t>(count_ + kZeroRegister);
  if (count_ > kMaxUnrolled) {
    forLoop(0, last + 1, 1, clearOne);
  } else {
    // With constant addresses, stores that the shader overwrites are removed.
    for (int32_t reg = 0; reg <= last; ++reg) clearOne(reg);
  }
}

UInt RegisterArray::position(UInt index, uint32_t spare) const {
  const UInt first = select(index < count_, index, count_ + spare) * (4 * width_);
  return index.isScalar() ? first : first + as<UInt>(laneIndices(width_));
}

Register RegisterArray::load(UInt index, uint8_t components) const {
  const UInt first = position(index, kZeroRegister);
  if (index.isScalar())
    return each(components, [&](uint32_t c) { return (data_ + first + c * width_).load(width_); });
  const std::vector<UInt> firsts = scalars(first);
  return each(components, [&](uint32_t c) {
    return generate(width_, [&](int lane) { return (data_ + firsts[lane] + c * width_).load(); });
  });
}

void RegisterArray::store(UInt index, const Register& values, Int running) const {
  if (index.isScalar()) {
    const Ptr<float> first = data_ + position(index, kSinkRegister);
    for (uint32_t c = 0; c < 4; ++c) {
      if (!values[c].isSet()) continue;
      const Ptr<float> target = first + c * width_;
      target.store(
          splat(running.isSet() ? select(running < 0, values[c], target.load(width_)) : values[c], width_));
    }
    return;
  }
  if (running.isSet()) index = index | as<UInt>(~running);
  const std::vector<UInt> firsts = scalars(position(index, kSinkRegister));
  for (uint32_t c = 0; c < 4; ++c) {
    if (!values[c].isSet()) continue;
    for (uint32_t lane = 0; lane < width_; ++lane) {
      (data_ + firsts[lane] + c * width_).store(values[c][static_cast<int32_t>(lane)]);
    }
  }
}

RegisterFile::RegisterFile(const shader::Program& program, const Slots& slots,
                           Ptr<const StageBindings> bindings, const ShaderInputs& inputs, uint32_t width)
    : program_(program),
      body_(inputs.body != nullptr ? *inputs.body : program),
      slots_(slots),
      bindings_(bindings),
      inputs_(inputs),
      width_(width) {
  state.slots.assign(slots.count(), UInt(0));
  uint32_t placed = 0;
  for (const shader::IndexableTemp& array : body_.indexableTemps) {
    const uint32_t size = RegisterArray::floatCount(array.count, width);
    const RegisterArray made(
        array.count, width,
        inputs.group.arrays.handle() ? inputs.group.arrays + placed : stackArray<float>(size));
    if (!inputs.group.resumes) made.clear();
    arrays_.emplace(array.reg, made);
    placed += size;
  }
  if (slots.outputsAreInMemory() && !inputs.write) outputArray_.emplace(registerCount(body_.outputs), width);
  for (const shader::Instruction& instruction : body_.instructions) {
    for (const Operand& operand : instruction.dst) placeIndexedRegisters(operand);
    for (const Operand& operand : instruction.src) placeIndexedRegisters(operand);
  }
}

void RegisterFile::placeIndexedRegisters(const Operand& operand) {
  for (const shader::Index& index : operand.index) {
    if (index.relative) placeIndexedRegisters(*index.relative);
  }
  if (operand.indexCount == 0 || !operand.element().relative) return;
  if (operand.type == RegisterType::Input && operand.indexCount == 1 && !inputArray_) {
    const uint32_t count = registerCount(body_.inputs);
    inputArray_.emplace(count, width_);
    for (uint32_t reg = 0; reg < count; ++reg) inputArray_->store(reg, inputs_.registers[reg], {});
  }
  if (operand.type == RegisterType::ImmediateConstantBuffer && !immediateConstants_.handle()) {
    std::vector<uint32_t> words;
    for (const auto& vector : program_.immediateConstants)
      words.insert(words.end(), vector.begin(), vector.end());
    immediateConstants_ = constantTable(words).cast<const float>();
  }
}

UInt RegisterFile::resolve(const shader::Index& index) const {
  return index.relative ? as<UInt>(readScalar(*index.relative, 'i')) + index.offset : UInt(index.offset);
}

UInt RegisterFile::locate(const Operand& operand) const {
  return operand.indexCount == 0 ? UInt(0) : resolve(operand.element());
}

UInt RegisterFile::choose(const Operand& operand, const shader::Binding& declaration) const {
  return program_.isAtLeast(5, 1) ? resolve(operand.index[1]) - declaration.reg : UInt(0);
}

Register RegisterFile::fetchConstant(const Operand& operand, uint8_t components) const {
  const auto* declaration = shader::findBinding(program_.constantBuffers, operand.reg());
  const auto position = static_cast<uint32_t>(declaration - program_.constantBuffers.data());
  if (declaration->count != 1)
    return fetchFromBufferArray(position, choose(operand, *declaration), locate(operand), components);

  const auto binding = bindings_[&StageBindings::constantBuffers].load() + position;
  const Ptr<const float> data = binding[&ConstantBufferBinding::data].load();
  const shader::Index& index = operand.element();
  const bool namesIt = !program_.isAtLeast(5, 1) ||
                       (!operand.index[1].relative && operand.index[1].offset == declaration->reg);
  if (namesIt && !index.relative && index.offset < declaration->vectorCount) {
    return each(components, [&](uint32_t c) { return (data + (4 * index.offset + c)).load(); });
  }
  const UInt vector =
      namesIt ? locate(operand) : select(choose(operand, *declaration) == 0, locate(operand), ~0U);
  return loadVectors(data, vector, binding[&ConstantBufferBinding::vectorCount].load(), components);
}

Register RegisterFile::fetchFromBufferArray(uint32_t declaration, UInt buffer, UInt vector,
                                            uint8_t components) const {
  const Ptr<const IndexedBindings> indexed = bindings_[&StageBindings::indexed].load();
  const auto find = [&](Int lane) {
    return call(indexed[&IndexedBindings::findConstant].load(), indexed, declaration, buffer[lane],
                vector[lane]);
  };
  if (buffer.isScalar() && vector.isScalar()) {
    const Ptr<const float> found = find(0);
    return each(components, [&](uint32_t c) { return (found + c).load(); });
  }
  // A lane that does not run may hold the index of a stale descriptor.
  if (state.running.isSet() && !buffer.isScalar()) buffer = buffer | as<UInt>(~state.running);
  const Ptr<float> vectors = stackArray<float>(4 * width_);
  forLoop(0, static_cast<int32_t>(width_), 1,
          [&](Int lane) { (vectors + lane * 4).store(find(lane).load(4)); });
  const Register values = transposeQuads(each(shader::kMaskAll, [&](uint32_t row) {
    return generate(width_ / 4, [&](uint32_t quad) { return (vectors + 4 * (4 * quad + row)).load(4); });
  }));
  return each(components, [&](uint32_t c) { return values[c]; });
}

Register RegisterFile::fetchImmediateConstant(const Operand& operand, uint8_t components) const {
  const auto& constants = program_.immediateConstants;
  if (!operand.element().relative)
    return each(components, [&](uint32_t c) { return fromBits(constants[operand.reg()][c]); });
  return loadVectors(immediateConstants_, locate(operand), static_cast<uint32_t>(constants.size()),
                     components);
}

Register RegisterFile::fetchInput(const Operand& operand, uint8_t components) const {
  if (operand.indexCount == 0) {
    const auto special = inputs_.special.find(operand.type);
    return each(components, [&](uint32_t c) {
      return orZero(special != inputs_.special.end() ? special->second[specialComponent(operand, c)]
                                                     : Float());
    });
  }
  if (operand.type != RegisterType::Input || operand.indexCount > 1) {
    const UInt vertex = operand.indexCount > 1 ? resolve(operand.index[0]) : UInt(0);
    const Register values = inputs_.read({operand.type, vertex, locate(operand), components});
    return each(components, [&](uint32_t c) { return orZero(values[c]); });
  }
  if (operand.element().relative) return inputArray_->load(locate(operand), components);
  return each(components, [&](uint32_t c) { return orZero(inputs_.registers[operand.reg()][c]); });
}

Register RegisterFile::fetch(const Operand& operand, uint8_t components) const {
  switch (operand.type) {
    case RegisterType::Immediate32:
    case RegisterType::Immediate64:
      return each(components, [&](uint32_t c) { return fromBits(operand.value[c]); });
    case RegisterType::ConstantBuffer: return fetchConstant(operand, components);
    case RegisterType::ImmediateConstantBuffer: return fetchImmediateConstant(operand, components);
    case RegisterType::IndexableTemp: return arrays_.at(operand.reg()).load(locate(operand), components);
    case RegisterType::InputCoverageMask:
      return each(components, [&](uint32_t) { return as<Float>(inputs_.coverage); });
    default:
      if (shader::info(operand.type).role == shader::RegisterInfo::Role::Input)
        return fetchInput(operand, components);
      return each(components,
                  [&](uint32_t c) { return as<Float>(state.slots[slots_.find(operand, c).value()]); });
  }
}

Register RegisterFile::read(const Operand& operand, char kind, uint8_t components) const {
  return swizzled(operand, kind, components, [&](uint8_t sources) { return fetch(operand, sources); });
}

Register RegisterFile::evaluate(const Operand& operand, const InputPlace& place, uint8_t components) const {
  const auto evaluateOne = [&](uint32_t c) {
    if (!operand.element().relative) return orZero(inputs_.evaluate(operand.reg(), c, place));
    const UInt index = locate(operand);
    Float value = 0.0F;
    for (const shader::IoDeclaration& input : body_.inputs) {
      if (input.type == RegisterType::Input && (input.mask >> c & 1) != 0)
        value = select(index == input.reg, orZero(inputs_.evaluate(input.reg, c, place)), value);
    }
    return value;
  };
  return swizzled(operand, 'f', components, [&](uint8_t sources) { return each(sources, evaluateOne); });
}

bool RegisterFile::isUniform(const Operand& operand) const {
  const shader::RegisterInfo::Role role = shader::info(operand.type).role;
  if (role == shader::RegisterInfo::Role::Binding || operand.type == RegisterType::GroupSharedMemory)
    return std::ranges::all_of(operand.index,
                               [&](const shader::Index& each) { return resolve(each).isScalar(); });
  return std::ranges::all_of(read(operand, 'x', shader::kMaskAll), &Float::isScalar);
}

void RegisterFile::write(const Operand& operand, UInt index, const Register& values) {
  if (operand.type == RegisterType::Null) return;
  if (operand.type == RegisterType::Output && inputs_.write) {
    inputs_.write(index, each(operand.mask, [&](uint32_t c) { return values[c]; }), writers());
    return;
  }
  if (!slots_.find(operand, 0)) {
    const RegisterArray& array =
        operand.type == RegisterType::Output ? *outputArray_ : arrays_.at(operand.reg());
    array.store(index, each(operand.mask, [&](uint32_t c) { return values[c]; }), state.running);
    return;
  }
  for (uint32_t c = 0; c < 4; ++c) {
    if (operand.writes(c)) state.slots[*slots_.find(operand, c)] = as<UInt>(values[c]);
  }
}

Mask RegisterFile::writers() const {
  Mask lanes = splat(as<Int>(state.slots[Slots::kDiscarded]) == 0, width_);
  if (state.running.isSet()) lanes = lanes & (state.running < 0);
  return inputs_.active.isSet() ? lanes & inputs_.active : lanes;
}

Ptr<double> RegisterFile::scratch() const {
  if (scratch_.handle() == nullptr) scratch_ = stackArray<double>(width_);
  return scratch_;
}

Float RegisterFile::output(uint32_t reg, uint32_t component) const {
  if (outputArray_) return outputArray_->load(reg, 1 << component)[component];
  return as<Float>(state.slots[Slots::kFirstOutput + 4 * reg + component]);
}

}  // namespace weft::cpu
