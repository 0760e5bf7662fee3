// Encodes instructions, and gathers them in the order that a module's sections take.
#include "vulkan/spirv/builder.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "base/error.h"

namespace weft::vulkan::spirv {
namespace {

constexpr uint32_t kVersion = 0x00010600;
constexpr size_t kMaxInstructionWords = 0xFFFF;

void append(std::vector<uint32_t>& section, spv::Op op, const Words& first, const Words& rest = {}) {
  const size_t count = 1 + first.size() + rest.size();
  if (count > kMaxInstructionWords) failNotImplemented("shaders too large for SPIR-V's instructions");
  section.push_back(count << spv::WordCountShift | op);
  for (const Word word : first) section.push_back(word.bits);
  for (const Word word : rest) section.push_back(word.bits);
}

std::vector<uint32_t> encode(spv::Op op, const Words& first, const Words& rest = {}) {
  std::vector<uint32_t> instruction;
  append(instruction, op, first, rest);
  return instruction;
}

Words spell(std::string_view text) {
  std::vector<uint32_t> words(text.size() / sizeof(uint32_t) + 1);
  std::memcpy(words.data(), text.data(), text.size());
  return {words.begin(), words.end()};
}

bool endsBlock(spv::Op op) {
  return op == spv::OpBranch || op == spv::OpBranchConditional || op == spv::OpSwitch ||
         op == spv::OpReturn || op == spv::OpUnreachable || op == spv::OpKill ||
         op == spv::OpTerminateInvocation;
}

bool canContract(spv::Op op) {
  return op == spv::OpFAdd || op == spv::OpFSub || op == spv::OpFMul || op == spv::OpFDiv || op == spv::OpDot;
}

/// Keeps a copy in the folder that WEFT_DUMP_SPIRV names.
void dump(const std::vector<uint32_t>& module) {
  const char* folder = std::getenv("WEFT_DUMP_SPIRV");
  if (folder == nullptr || *folder == 0) return;
  const std::string_view bytes(reinterpret_cast<const char*>(module.data()),
                               module.size() * sizeof module[0]);
  const std::string path = fmt::format("{}/{:016x}.spv", folder, std::hash<std::string_view>()(bytes));
  if (!(std::ofstream(path, std::ios::binary) << bytes << std::flush))
    report("WEFT_DUMP_SPIRV", fmt::format("{} could not be written.", path));
}

}  // namespace

Builder::Builder() : glsl_(newId()) { require(spv::CapabilityShader); }

void Builder::require(spv::Capability capability) {
  capabilities_.insert(encode(spv::OpCapability, {capability}));
}

void Builder::requireExtension(std::string_view name) {
  extensions_.insert(encode(spv::OpExtension, spell(name)));
}

// `finish` fills in the entry point.
void Builder::executionMode(spv::ExecutionMode mode, const Words& operands) {
  modes_.insert(encode(spv::OpExecutionMode, {0, mode}, operands));
}

void Builder::decorate(Word target, spv::Decoration decoration, const Words& operands) {
  decorations_.insert(encode(spv::OpDecorate, {target, decoration}, operands));
}

void Builder::decorateMember(Id structure, uint32_t member, spv::Decoration decoration,
                             const Words& operands) {
  decorations_.insert(encode(spv::OpMemberDecorate, {structure, member, decoration}, operands));
}

void Builder::name(Word target, std::string_view text) { append(names_, spv::OpName, {target}, spell(text)); }

Id Builder::declare(spv::Op op, Id resultType, const Words& operands, uint32_t variant) {
  const auto [found, isNew] = declared_.try_emplace(encode(op, {resultType, variant}, operands));
  if (isNew) {
    const Id id = found->second = newId();
    append(declarations_, op, resultType != 0 ? Words{resultType, id} : Words{id}, operands);
  }
  return found->second;
}

Id Builder::typeId(spv::Op op, const Words& operands) { return declare(op, 0, operands); }

Id Builder::typeId(Type type) {
  Id& id = typeIds_[static_cast<size_t>(type.scalar)].at(type.count - 1);
  if (id != 0) return id;
  if (type.count > 1) {
    const Id component = typeId(type.times(1));
    id = typeId(spv::OpTypeVector, {component, type.count});
    parts_[id] = {component};
  } else {
    switch (type.scalar) {
      case Scalar::Bool: id = typeId(spv::OpTypeBool); break;
      case Scalar::Int: id = typeId(spv::OpTypeInt, {32, 1}); break;
      case Scalar::Uint: id = typeId(spv::OpTypeInt, {32, 0}); break;
      case Scalar::Float: id = typeId(spv::OpTypeFloat, {32}); break;
      case Scalar::Double: require(spv::CapabilityFloat64); id = typeId(spv::OpTypeFloat, {64});
    }
  }
  types_[id] = type;
  return id;
}

Id Builder::arrayOf(Id element, uint32_t count, uint32_t stride) {
  const Id id = declare(spv::OpTypeArray, 0, {element, uint(count)}, stride);
  if (stride != 0) decorate(id, spv::DecorationArrayStride, {stride});
  parts_[id] = {element};
  return id;
}

Id Builder::structOf(const std::vector<Id>& members) {
  const Id id = newId();
  append(declarations_, spv::OpTypeStruct, {id}, Words(members.begin(), members.end()));
  parts_[id] = members;
  return id;
}

Id Builder::pointerTo(Id pointee, spv::StorageClass storage) {
  return typeId(spv::OpTypePointer, {storage, pointee});
}

Id Builder::partOf(Id type, uint32_t member) const {
  const std::vector<Id>& parts = parts_.at(type);
  return parts.at(parts.size() == 1 ? 0 : member);
}

Type Builder::typeOf(Id type) const { return types_.at(type); }

Value Builder::constant(Type type, double number) {
  Id component = 0;
  if (type.scalar == Scalar::Bool) {
    component = declare(number != 0 ? spv::OpConstantTrue : spv::OpConstantFalse, typeId(kBool), {});
  } else if (type.scalar == Scalar::Double) {
    const auto [low, high] = std::bit_cast<std::array<uint32_t, 2>>(number);
    component = declare(spv::OpConstant, typeId(kDouble), {low, high});
  } else {
    const uint32_t bits = type.scalar == Scalar::Float ? std::bit_cast<uint32_t>(static_cast<float>(number))
                                                       : static_cast<uint32_t>(static_cast<int64_t>(number));
    return constantBits(type.scalar, std::vector(type.count, bits));
  }
  return {this, type.count == 1 ? component : constantComposite(typeId(type), Words(type.count, component)),
          type};
}

Value Builder::constantBits(Scalar scalar, std::span<const uint32_t> bits) {
  const Type type = {scalar, static_cast<uint32_t>(bits.size())};
  Words components;
  for (const uint32_t word : bits)
    components.emplace_back(declare(spv::OpConstant, typeId({scalar}), {word}));
  const Id id = type.count == 1 ? components[0].bits : constantComposite(typeId(type), components);
  std::ranges::copy(bits, constants_[id].begin());
  return {this, id, type};
}

Id Builder::constantComposite(Id type, const Words& parts) {
  return declare(spv::OpConstantComposite, type, parts);
}

Id Builder::zeroOf(Id type) { return declare(spv::OpConstantNull, type, {}); }

std::optional<std::array<uint32_t, 4>> Builder::bitsOf(const Value& value) const {
  const auto found = constants_.find(value.id);
  return found != constants_.end() ? std::optional(found->second) : std::nullopt;
}

Pointer Builder::variable(Id type, spv::StorageClass storage, Id initializer) {
  const Id id = newId();
  const bool local = storage == spv::StorageClassFunction;
  Words operands = {pointerTo(type, storage), id, storage};
  if (initializer != 0) operands.emplace_back(initializer);
  append(local ? functions_.back().variables : declarations_, spv::OpVariable, operands);
  if (!local) interface_.push_back(id);
  return {this, id, type, storage};
}

Pointer Builder::builtIn(spv::BuiltIn which, Id type, spv::StorageClass storage) {
  Pointer& pointer = builtIns_[{which, storage}];
  if (pointer.id == 0) {
    pointer = variable(type, storage);
    decorate(pointer, spv::DecorationBuiltIn, {which});
  }
  return pointer;
}

Id Builder::computeId(spv::Op op, Id resultType, const Words& operands) {
  if (!inBlock()) label(newId());
  const Id id = newId();
  append(functions_.back().code, op, {resultType, id}, operands);
  return id;
}

Value Builder::compute(spv::Op op, Type result, const Words& operands) {
  const Id id = computeId(op, typeId(result), operands);
  if (precise_ && canContract(op)) decorate(id, spv::DecorationNoContraction);
  return {this, id, result};
}

Value Builder::compute(GLSLstd450 function, Type result, const Words& operands) {
  Words all = {glsl_, function};
  all.insert(all.end(), operands.begin(), operands.end());
  const Value value = compute(spv::OpExtInst, result, all);
  if (precise_ && function == GLSLstd450Fma) decorate(value, spv::DecorationNoContraction);
  return value;
}

void Builder::emit(spv::Op op, const Words& operands) {
  if (!inBlock()) label(newId());
  append(functions_.back().code, op, operands);
  if (endsBlock(op)) functions_.back().block = 0;
}

void Builder::label(Id block) {
  if (inBlock()) emit(spv::OpBranch, {block});
  append(functions_.back().code, spv::OpLabel, {block});
  functions_.back().block = block;
}

void Builder::define(Id function, const Code& body) {
  const Id start = newId();
  functions_.push_back({.block = start});
  body();
  if (inBlock()) emit(spv::OpReturn);

  const Id nothing = typeId(spv::OpTypeVoid);
  append(definitions_, spv::OpFunction,
         {nothing, function, spv::FunctionControlMaskNone, typeId(spv::OpTypeFunction, {nothing})});
  append(definitions_, spv::OpLabel, {start});
  for (const Section* part : {&functions_.back().variables, &functions_.back().code})
    definitions_.insert(definitions_.end(), part->begin(), part->end());
  append(definitions_, spv::OpFunctionEnd, {});
  functions_.pop_back();
}

void Builder::call(Id function) { computeId(spv::OpFunctionCall, typeId(spv::OpTypeVoid), {function}); }

void Builder::when(Value condition, const Code& then, const Code& otherwise) {
  const Id ifTrue = newId();
  const Id merge = newId();
  const Id ifFalse = otherwise ? newId() : merge;
  emit(spv::OpSelectionMerge, {merge, spv::SelectionControlMaskNone});
  emit(spv::OpBranchConditional, {condition, ifTrue, ifFalse});
  label(ifTrue);
  then();
  if (otherwise) {
    if (inBlock()) emit(spv::OpBranch, {merge});
    label(ifFalse);
    otherwise();
  }
  label(merge);
}

Value Builder::valueOrZero(Value condition, const std::function<Value()>& compute) {
  if (!inBlock()) label(newId());
  const Id before = functions_.back().block;
  Id after = 0;
  Value value;
  when(condition, [&] {
    value = compute();
    after = functions_.back().block;
  });
  return this->compute(spv::OpPhi, value.type, {value, after, constant(value.type, 0), before});
}

void Builder::repeat(Term count, const std::function<void(Value)>& body) {
  const Value limit = count.like(*this, kUint);
  const Pointer counter = variable(kUint, spv::StorageClassFunction);
  const Id header = newId();
  const Id start = newId();
  const Id next = newId();
  const Id merge = newId();
  counter.store(0);
  label(header);
  const Value turn = counter.load();
  const Value goesOn = turn < limit;
  emit(spv::OpLoopMerge, {merge, next, spv::LoopControlMaskNone});
  emit(spv::OpBranchConditional, {goesOn, start, merge});
  label(start);
  body(turn);
  label(next);
  counter.store(turn + 1);
  emit(spv::OpBranch, {header});
  label(merge);
}

std::vector<uint32_t> Builder::finish(spv::ExecutionModel model, Id entryPoint) {
  Section module = {spv::MagicNumber, kVersion, 0, nextId_, 0};
  const auto add = [&](const Section& section) {
    module.insert(module.end(), section.begin(), section.end());
  };
  for (const Section& capability : capabilities_) add(capability);
  for (const Section& extension : extensions_) add(extension);
  append(module, spv::OpExtInstImport, {glsl_}, spell("GLSL.std.450"));
  append(module, spv::OpMemoryModel, {spv::AddressingModelLogical, spv::MemoryModelGLSL450});
  Words rest = spell("main");
  rest.insert(rest.end(), interface_.begin(), interface_.end());
  append(module, spv::OpEntryPoint, {model, entryPoint}, rest);
  for (Section mode : modes_) {
    mode[1] = entryPoint;
    add(mode);
  }
  add(names_);
  for (const Section& decoration : decorations_) add(decoration);
  add(declarations_);
  add(definitions_);
  dump(module);
  return module;
}

}  // namespace weft::vulkan::spirv
