// Lays out constant buffers and assigns b#, t#, s#, u# and g# registers as FXC does.
#include "hlsl/bindings.h"

#include <algorithm>
#include <utility>

#include "base/bits.h"
#include "hlsl/stage_layout.h"
#include "shader/limits.h"

namespace weft::hlsl {
namespace {

using Dimension = shader::ResourceDimension;

constexpr uint64_t kRegisterCount = uint64_t{1} << 32;
constexpr uint32_t kMaxSharedBytes = 32768;
constexpr uint32_t kMaxBufferElements = 1U << 27;
constexpr uint32_t kMaxStrideBytes = 2048;
constexpr uint64_t kBindingSteps = 6 * sizeof(Binding);  // Their vector grows by copying.

char registerKind(Binding::Kind kind) {
  constexpr std::string_view kLetters = "sttubgp";
  return kLetters[static_cast<size_t>(kind)];
}

void checkOverlap(const Binding& buffer) {
  std::vector<Binding::Member> members = buffer.members;
  std::stable_sort(members.begin(), members.end(),
                   [](const auto& a, const auto& b) { return a.offset < b.offset; });
  for (size_t i = 1; i < members.size(); ++i) {
    if (members[i - 1].offset + members[i - 1].size <= members[i].offset) continue;
    error(members[i].variable->location, Code::OverlappingRegisters, "'{}' overlaps '{}' in buffer '{}'",
          members[i].variable->name, members[i - 1].variable->name, buffer.name);
  }
}

void describeConstantBuffer(const Variable& variable, Binding& binding) {
  const Type* contents = std::exchange(binding.object, nullptr)->element;
  const uint32_t words = layOut(contents, Packing::Registers).size;
  binding.kind = Binding::Kind::ConstantBuffer;
  binding.members.push_back({&variable, contents, 0, words});
  binding.size = divideRoundingUp(words, kRegisterWords);
  if (binding.size > shader::kMaxConstantVectors) {
    error(variable.location, Code::LimitExceeded, "constant buffer '{}' needs more than {} registers",
          variable.name, shader::kMaxConstantVectors);
  }
}

/// One more than the last register of a range.
uint64_t endOf(const Binding& binding) {
  return binding.count == Binding::kUnbounded ? kRegisterCount : uint64_t{binding.reg} + binding.count;
}

/// Gives `binding` the first registers of space 0, from `first` on, that none of `placed` has.
void placeRange(Binding& binding, uint32_t first, std::vector<Binding*> placed) {
  spend(placed.size() * kEntrySteps, binding.location);
  std::sort(placed.begin(), placed.end(), [](const Binding* a, const Binding* b) { return a->reg < b->reg; });
  binding.reg = first;
  for (const Binding* other : placed) {
    if (other->space() != 0 || endOf(*other) <= binding.reg || endOf(binding) <= other->reg) continue;
    if (endOf(*other) >= kRegisterCount) {
      error(binding.location, Code::LimitExceeded,
            "'{}' leaves no registers of space 0 for '{}'; give one of them another space", other->name,
            binding.name);
    }
    binding.reg = static_cast<uint32_t>(endOf(*other));
  }
}

void declareResource(const Binding& binding, const shader::Binding& slot, shader::Program& program) {
  shader::ResourceDeclaration declaration = describeResource(binding);
  static_cast<shader::Binding&>(declaration) = slot;
  if (declaration.stride > kMaxStrideBytes) {
    error(binding.location, Code::LimitExceeded, "an element of '{}' has {} bytes, which is more than {}",
          binding.name, declaration.stride, kMaxStrideBytes);
  }
  if (declaration.dimension >= Dimension::RawBuffer && program.majorVersion < 5 &&
      program.stage != shader::Stage::Compute) {
    program.globalFlags |= shader::kEnableRawAndStructuredBuffers;
  }
  (binding.isWritable() ? program.unorderedViews : program.resources).push_back(declaration);
}

}  // namespace

/// Append and consume buffers have a counter of another kind, which their declarations do not mention.
bool Binding::hasHiddenCounter() const { return usesCounter && object->object->isIndexable(); }

shader::ReturnType returnTypeOf(const Type* resource) {
  using shader::ReturnType;
  if (resource->object->dimension >= Dimension::RawBuffer) return ReturnType::Mixed;
  if (resource->elementModifiers.has(Modifiers::Unorm)) return ReturnType::Unorm;
  if (resource->elementModifiers.has(Modifiers::Snorm)) return ReturnType::Snorm;
  const Base base = resource->element->base;
  return isReal(base) ? ReturnType::Float : base == Base::Int ? ReturnType::Sint : ReturnType::Uint;
}

shader::ResourceDeclaration describeResource(const Binding& binding) {
  shader::ResourceDeclaration declaration{{}, Dimension::Buffer};
  declaration.returnType.fill(shader::ReturnType::Mixed);
  if (const Type* type = binding.object) {
    declaration.dimension = type->object->dimension;
    declaration.returnType.fill(returnTypeOf(type));
    declaration.sampleCount = type->object->isMultisampled() ? type->count : 0;
    declaration.stride = binding.stride * kWordBytes;
    declaration.globallyCoherent = binding.globallyCoherent;
    declaration.rasterizerOrdered = type->object->access == ObjectInfo::Access::RasterizerOrdered;
    declaration.hasCounter = binding.hasHiddenCounter();
  } else {
    declaration.returnType.fill(shader::ReturnType::Uint);
  }
  return declaration;
}

Bindings::Bindings(const Module& module, const Function& entry, const Target& target) : target_(target) {
  beginActivity("laying out buffers and resources");
  BufferBlock globals{"$Globals", entry.location};
  BufferBlock parameters{"$Params", entry.location};
  const auto addObjects = [&](const Variable* variable) {
    uniforms_.push_back(variable);
    if (innermost(variable->type)->object) {
      if (const std::optional<uint32_t> id = addObject(*variable)) addresses_[variable] = {*id, 0};
    } else if (variable->type->holdsObjects) {
      std::vector<RegisterBinding> registers = variable->registers;
      addObjectsIn(*variable, variable->type, std::string(variable->name), registers, objectsIn_[variable]);
    }
  };
  const auto add = [&](const Variable* variable, BufferBlock& block) {
    if (variable->type->holdsNumbers) block.members.push_back(variable);
    addObjects(variable);
  };
  for (const BufferBlock& block : module.buffers) std::ranges::for_each(block.members, addObjects);
  for (const Variable* variable : module.uniforms) add(variable, globals);
  for (const Variable* parameter : entry.parameters) {
    if (isUniformParameter(*parameter)) add(parameter, parameters);
  }
  addBuffer(globals, true);
  addBuffer(parameters, true);
  for (const BufferBlock& block : module.buffers) addBuffer(block, false);
  for (const Variable* variable : module.groupShared) addGroupShared(*variable);
  addClasses(module);
}

std::optional<RegisterBinding> Bindings::requestFor(const std::vector<RegisterBinding>& registers,
                                                    char kind) const {
  spend(8 * registers.size());
  std::optional<RegisterBinding> best;
  for (const RegisterBinding& each : registers) {
    if (each.kind != kind || !target_.name.starts_with(each.profile)) continue;
    if (!best || each.profile.size() > best->profile.size()) best = each;
  }
  return best;
}

std::optional<uint32_t> Bindings::addObject(const Variable& variable) {
  spend(kBindingSteps, variable.location);
  const Type* type = innermost(variable.type);
  const bool sampler = type->isObject(ObjectClass::Sampler) || type->isObject(ObjectClass::ComparisonSampler);
  const bool constants = type->isObject(ObjectClass::ConstantBuffer);
  const bool unordered = type->isObject(ObjectClass::UnorderedView);
  const bool pointer = type->isObject(ObjectClass::Interface);
  if (!sampler && !constants && !unordered && !pointer && !type->isObject(ObjectClass::Resource))
    return std::nullopt;
  Binding binding{sampler     ? Binding::Kind::Sampler
                  : unordered ? Binding::Kind::Unordered
                  : pointer   ? Binding::Kind::Interface
                              : Binding::Kind::Resource,
                  variable.name, variable.location, type,
                  variable.type->size == 0 ? Binding::kUnbounded : variable.type->size};
  if (type->object->dimension == Dimension::StructuredBuffer)
    binding.stride = strideOf(type->element, Packing::Tight);
  binding.globallyCoherent = unordered && variable.modifiers.has(Modifiers::GloballyCoherent);
  if (constants) describeConstantBuffer(variable, binding);
  const char kind = registerKind(binding.kind);
  binding.requested = requestFor(variable.registers, kind);
  if (!variable.registers.empty() &&
      std::none_of(variable.registers.begin(), variable.registers.end(),
                   [&](const RegisterBinding& each) { return each.kind == kind; })) {
    error(variable.location, Code::BadBinding, "'{}' needs a '{}' register, not '{}'", variable.name, kind,
          variable.registers[0].kind);
  }
  const auto id = static_cast<uint32_t>(bindings_.size());
  bindings_.push_back(std::move(binding));
  if (target_.legacy && type->isObject(ObjectClass::Sampler)) addLegacyTextures(variable);
  return id;
}

/// Each of kLegacyTextures follows its sampler, whose name and register number it shares.
void Bindings::addLegacyTextures(const Variable& sampler) {
  static const std::vector<Type> types = [] {
    std::vector<Type> all;
    for (const LegacyTexture& texture : kLegacyTextures)
      all.push_back({.kind = Type::Kind::Object,
                     .element = vectorType(Base::Float, 4),
                     .object = findObject(texture.type)});
    return all;
  }();
  spend(types.size() * kBindingSteps);
  Binding texture = bindings_.back();
  texture.kind = Binding::Kind::Resource;
  texture.reservesUnused = false;
  if (const auto requested = requestFor(sampler.registers, 't')) texture.requested = requested;
  for (const Type& type : types) bindings_.emplace_back(texture).object = &type;
}

/// They are named as the source reaches them, and take the struct's registers in turn.
void Bindings::addObjectsIn(const Variable& whole, const Type* type, const std::string& name,
                            std::vector<RegisterBinding>& registers, std::vector<uint32_t>& ids) {
  spend(kEntrySteps + name.size());
  if (!type->holdsObjects) return;
  if (!innermost(type)->object) {
    for (uint32_t i = 0; i < type->count; ++i)
      addObjectsIn(whole, type->element, fmt::format("{}[{}]", name, i), registers, ids);
    for (const Field& field : type->fields)
      addObjectsIn(whole, field.type, fmt::format("{}.{}", name, field.name), registers, ids);
    return;
  }
  const std::optional<uint32_t> id =
      addObject(keep(objectsInStructs_, {names_.keep(name), type, whole.location, whole.modifiers}));
  if (!id) return;
  ids.push_back(*id);
  const char kind = registerKind(bindings_[*id].kind);
  bindings_[*id].requested = requestFor(registers, kind);
  for (RegisterBinding& each : registers) each.index += each.kind == kind ? type->size : 0;
}

/// An array is structured memory. Anything else is raw, which model 4 lacks.
void Bindings::addGroupShared(const Variable& variable) {
  spend(kBindingSteps, variable.location);
  Binding memory{Binding::Kind::GroupShared, variable.name, variable.location};
  memory.size = strideOf(variable.type, Packing::Tight);
  if (variable.type->isArray() || target_.model < Target::k50)
    memory.stride = strideOf(innermost(variable.type), Packing::Tight);
  addresses_[&variable] = {static_cast<uint32_t>(bindings_.size()), 0};
  bindings_.push_back(std::move(memory));
}

void Bindings::addBuffer(const BufferBlock& block, bool takesConstantRegisters) {
  spend(kBindingSteps, block.location);
  Binding buffer{block.isTextureBuffer ? Binding::Kind::TextureBuffer : Binding::Kind::ConstantBuffer,
                 block.name, block.location};
  buffer.requested = requestFor(block.registers, registerKind(buffer.kind));
  std::vector<bool> placed;
  uint32_t end = 0;
  for (const Variable* variable : block.members) {
    std::optional<uint32_t> offset = variable->packOffset;
    const auto requested = requestFor(variable->registers, 'c');
    if (requested && takesConstantRegisters) offset = requested->index * kRegisterWords;
    if (offset && placeAfter(*offset, variable->type, Packing::Registers) != *offset) {
      error(variable->location, Code::BadBinding, "the packoffset of '{}' makes it straddle a register",
            variable->name);
    }
    buffer.members.push_back(
        {variable, variable->type, offset.value_or(0), layOut(variable->type, Packing::Registers).size});
    placed.push_back(offset.has_value());
    if (offset) end = std::max(end, *offset + buffer.members.back().size);
  }
  for (size_t i = 0; i < buffer.members.size(); ++i) {
    Binding::Member& member = buffer.members[i];
    if (!placed[i]) {
      member.offset = placeAfter(end, member.variable->type, Packing::Registers);
      end = member.offset + member.size;
    }
    const uint32_t most = block.isTextureBuffer ? kMaxBufferElements : shader::kMaxConstantVectors;
    if (end > most * kRegisterWords) {
      error(member.variable->location, Code::LimitExceeded, "{} buffer '{}' needs more than {} registers",
            block.isTextureBuffer ? "texture" : "constant", block.name, most);
    }
    addresses_[member.variable] = {static_cast<uint32_t>(bindings_.size()), member.offset};
  }
  checkOverlap(buffer);
  buffer.size = divideRoundingUp(end, kRegisterWords);
  bindings_.push_back(std::move(buffer));
}

Bindings::Address Bindings::find(const Variable& variable, const Location& use) const {
  if (variable.type->isUnsized() && !target_.hasRanges()) {
    error(use, Code::WrongProfile, "the unbounded array '{}' needs shader model 5.1, not {}", variable.name,
          target_.name);
  }
  const auto found = addresses_.find(&variable);
  if (found == addresses_.end())
    notImplemented(use, fmt::format("{} ('{}')", typeName(innermost(variable.type)), variable.name));
  return found->second;
}

void Bindings::useElement(uint32_t id, uint32_t element) {
  spend(kAllocationSteps);
  if (!bindings_[id].ofInstance) bindings_[id].usedElements.insert(element);
}

void Bindings::useWord(uint32_t id, uint32_t word, bool dynamic) {
  Binding& buffer = bindings_[id];
  if (buffer.count == 1) useElement(id, 0);
  buffer.dynamicallyIndexed |= dynamic;
  spend(kAllocationSteps + buffer.members.size());
  for (Binding::Member& member : buffer.members) {
    if (word < member.offset || word >= member.offset + member.size) continue;
    member.used = true;
    const uint32_t last = dynamic ? member.offset + member.size - 1 : word;
    buffer.usedRegisters = std::max(buffer.usedRegisters, last / kRegisterWords + 1);
  }
}

void Bindings::assignRegisters(uint32_t targets) {
  assignGroupShared();
  assignSlots();
  if (target_.hasRanges()) {
    for (const char kind : {'b', 't', 's', 'u'}) assignRanges(kind, kind == 'u' ? targets : 0);
    return;
  }
  assignRegisters('b', 0, shader::kMaxConstantBuffers - 1);
  assignRegisters('t', 0, shader::kMaxResources);
  assignRegisters('s', 0, shader::kMaxSamplers);
  assignRegisters('u', targets, target_.model < Target::k50 ? 1 : shader::kMaxUnorderedViews);
}

void Bindings::assignGroupShared() {
  const uint32_t limit = target_.model < Target::k50 ? kMaxSharedBytes / 2 : kMaxSharedBytes;
  uint32_t next = 0;
  uint32_t bytes = 0;
  for (Binding& memory : bindings_) {
    if (memory.kind != Binding::Kind::GroupShared || memory.usedElements.empty()) continue;
    memory.id = memory.reg = next++;
    bytes += memory.size * kWordBytes;
    if (bytes > limit) {
      error(memory.location, Code::LimitExceeded,
            "'{}' brings groupshared memory to {} bytes, but {} has only {}", memory.name, bytes,
            target_.name, limit);
    }
  }
}

void Bindings::assignRegisters(char kind, uint32_t first, uint32_t limit) {
  std::vector<bool> reserved(limit);
  std::fill_n(reserved.begin(), std::min(first, limit), true);
  std::vector<const Binding*> owners(limit);
  const auto claim = [&](Binding& binding) {
    binding.id = binding.reg;
    for (uint32_t reg = binding.reg; reg < std::min<uint64_t>(endOf(binding), limit); ++reg)
      reserved[reg] = true;
    for (const uint32_t element : binding.usedElements) {
      const uint32_t reg = binding.reg + element;
      if (reg >= limit) {
        error(binding.location, Code::LimitExceeded, "'{}' needs register {}{}, but the last is {}{}",
              binding.name, kind, reg, kind, limit - 1);
      }
      if (reg < first) {
        error(binding.location, Code::OverlappingRegisters,
              "'{}' cannot use u{}: views share registers with render targets, so the first free one is u{}",
              binding.name, reg, first);
      }
      if (owners[reg]) {
        error(binding.location, Code::OverlappingRegisters, "'{}' and '{}' both use register {}{}",
              owners[reg]->name, binding.name, kind, reg);
      }
      owners[reg] = &binding;
    }
  };
  // A register that is asked for stays reserved even if the shader does not use it.
  for (Binding& binding : bindings_) {
    if (registerKind(binding.kind) != kind || !binding.requested) continue;
    if (!binding.reservesUnused && binding.usedElements.empty()) continue;
    if (binding.requested->space != 0) {
      if (binding.usedElements.empty()) continue;
      error(binding.location, Code::WrongProfile, "the register space of '{}' needs shader model 5.1, not {}",
            binding.name, target_.name);
    }
    binding.reg = binding.requested->index;
    claim(binding);
  }
  for (Binding& binding : bindings_) {
    if (registerKind(binding.kind) != kind || binding.requested || binding.usedElements.empty()) continue;
    binding.count = *binding.usedElements.rbegin() + 1;
    binding.reg = std::search_n(reserved.begin(), reserved.end(), binding.count, false) - reserved.begin();
    claim(binding);
  }
}

/// A used array is declared whole, whichever elements the shader reads.
void Bindings::assignRanges(char kind, uint32_t first) {
  std::vector<Binding*> ranges;
  for (Binding& binding : bindings_) {
    if (registerKind(binding.kind) != kind || !binding.requested) continue;
    if (!binding.reservesUnused && binding.usedElements.empty()) continue;
    binding.reg = binding.requested->index;
    ranges.push_back(&binding);
  }
  for (const bool unbounded : {false, true}) {
    for (Binding& binding : bindings_) {
      if (registerKind(binding.kind) != kind || binding.requested || binding.usedElements.empty() ||
          (binding.count == Binding::kUnbounded) != unbounded) {
        continue;
      }
      placeRange(binding, first, ranges);
      ranges.push_back(&binding);
    }
  }
  std::erase_if(ranges, [](const Binding* binding) { return binding->usedElements.empty(); });
  if (ranges.size() > shader::kMaxBindings) {
    error(ranges.back()->location, Code::LimitExceeded, "the shader uses more than {} ranges of {} registers",
          shader::kMaxBindings, kind);
  }
  std::stable_sort(ranges.begin(), ranges.end(), [](const Binding* a, const Binding* b) {
    return std::pair(a->space(), a->reg) < std::pair(b->space(), b->reg);
  });
  for (uint32_t id = 0; id < ranges.size(); ++id) {
    Binding& binding = *ranges[id];
    binding.id = id;
    if (id == 0 || ranges[id - 1]->space() != binding.space() || endOf(*ranges[id - 1]) <= binding.reg)
      continue;
    error(binding.location, Code::OverlappingRegisters, "'{}' and '{}' both use register {}{} of space {}",
          ranges[id - 1]->name, binding.name, kind, binding.reg, binding.space());
  }
}

void Bindings::declare(shader::Program& program) const {
  for (const Binding& binding : bindings_) {
    for (const uint32_t element : binding.usedElements) {
      if (binding.kind == Binding::Kind::Interface) break;
      shader::Binding slot{.id = binding.reg + element, .reg = binding.reg + element};
      if (target_.hasRanges()) slot = {binding.id, binding.reg, binding.space(), binding.count};
      if (binding.kind == Binding::Kind::ConstantBuffer) {
        program.constantBuffers.push_back({slot, binding.usedRegisters, binding.dynamicallyIndexed});
      } else if (binding.kind == Binding::Kind::Sampler) {
        const bool compares = binding.object->isObject(ObjectClass::ComparisonSampler);
        program.samplers.push_back(
            {slot, compares ? shader::SamplerMode::Comparison : shader::SamplerMode::Default});
      } else if (binding.kind == Binding::Kind::GroupShared) {
        program.sharedMemory.push_back({binding.reg, binding.stride * kWordBytes, binding.size * kWordBytes});
      } else {
        declareResource(binding, slot, program);
      }
      if (target_.hasRanges()) break;
    }
  }
  const auto byId = [](const shader::Binding& a, const shader::Binding& b) { return a.id < b.id; };
  std::sort(program.constantBuffers.begin(), program.constantBuffers.end(), byId);
  std::sort(program.samplers.begin(), program.samplers.end(), byId);
  std::sort(program.resources.begin(), program.resources.end(), byId);
  std::sort(program.unorderedViews.begin(), program.unorderedViews.end(), byId);
  program.reflection = reflect(bindings_);
}

}  // namespace weft::hlsl
