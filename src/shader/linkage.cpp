// Specialises a program for its class instances. Each fcall becomes a call of its own copy of the chosen
// body, in which the values that came from `this` are known, and so are the registers that they choose.
#include "shader/linkage.h"

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "base/error.h"
#include "shader/limits.h"
#include "shader/registers.h"
#include "shader/tokens.h"
#include "shader/validate.h"

namespace weft::shader {
namespace {

using Code = std::span<const Instruction>;
using Type = RegisterType;

/// The components of temporary registers whose values are known, by 4 * register + component.
using Known = std::map<uint32_t, uint32_t>;

/// Each call that waits to be copied keeps its own. What is forgotten is chosen as the shader runs.
constexpr size_t kMaxKnown = 64;

std::optional<uint32_t> keyOf(const Operand& source) {
  if (source.type != Type::Temp || source.negate || source.absolute) return std::nullopt;
  return source.reg() * 4 + source.swizzle[0];
}

bool isBinding(Type type) {
  return type == Type::ConstantBuffer || type == Type::Resource || type == Type::Sampler;
}

/// The first operand, or index of one, that chooses a binding at run time.
const Operand* findChosen(const Operand& operand) {
  for (const Index& index : std::span(operand.index).first(operand.indexCount)) {
    if (const Operand* inner = index.relative ? findChosen(*index.relative) : nullptr) return inner;
  }
  return isBinding(operand.type) && operand.index[0].relative ? &operand : nullptr;
}

const Operand* findChosen(const Instruction& instruction) {
  for (const auto* operands : {&instruction.dst, &instruction.src}) {
    for (const Operand& operand : *operands) {
      if (const Operand* found = findChosen(operand)) return found;
    }
  }
  return nullptr;
}

class Specialiser {
 public:
  Specialiser(const Program& program, std::span<const BoundInstance> instances)
      : source_(program),
        linkage_(*program.linkage),
        instances_(instances),
        result_(program),
        budget_(instructionCount(program) + kMaxAddedInstructions) {
    result_.linkage = nullptr;
    for (const Linkage::Slots& slots : linkage_.slots) {
      for (uint32_t i = 0; i < slots.count; ++i) bind(slots, instances[tables_.size()]);
    }
    for (const Body* body : bodies(program)) findRoutines(*body, Type::FunctionBody, functions_);
  }

  Program run() {
    rewrite(source_, result_);
    for (size_t i = 0; i < source_.hullPhases.size(); ++i)
      rewrite(source_.hullPhases[i], result_.hullPhases[i]);
    validate(result_);
    return std::move(result_);
  }

 private:
  struct Pending {
    uint32_t label;
    Code code;
    Known known;
    uint32_t depth;
  };

  void bind(const Linkage::Slots& slots, const BoundInstance& instance) {
    const auto type = std::ranges::find_if(
        slots.types, [&](uint16_t each) { return linkage_.classes[each].name == instance.className; });
    if (type == slots.types.end()) {
      failInvalid("The class \"{}\" does not implement the interface of the shader's slot {}.",
                  instance.className, tables_.size());
    }
    const uint32_t table = slots.tables[type - slots.types.begin()];
    tables_.push_back(&*std::ranges::find(linkage_.functionTables, table, &Linkage::FunctionTable::id));

    const auto offer = [&](Type kind, uint64_t first, uint32_t count, uint32_t limit) {
      for (uint64_t reg = first; reg < std::min<uint64_t>(first + count, limit); ++reg)
        choices_[kind].insert(reg);
    };
    const Linkage::Class& members = linkage_.classes[*type];
    offer(Type::ConstantBuffer, instance.constantBuffer, members.vectorStride != 0, kMaxConstantBuffers);
    offer(Type::Resource, instance.firstTexture, members.textureCount, kMaxResources);
    offer(Type::Sampler, instance.firstSampler, members.samplerCount, kMaxSamplers);
  }

  static Code routineAt(Code code) {
    return {code.begin(), std::ranges::find(code, Opcode::Label, &Instruction::opcode)};
  }

  static void findRoutines(const Body& body, Type kind, std::map<uint32_t, Code>& routines) {
    const Code code = body.instructions;
    for (size_t i = 0; i < code.size(); ++i) {
      if (code[i].opcode == Opcode::Label && code[i].src[0].type == kind) {
        routines[code[i].src[0].reg()] = routineAt(code.subspan(i + 1));
      }
    }
  }

  void rewrite(const Body& from, Body& to) {
    out_ = &to.instructions;
    out_->clear();
    subroutines_.clear();
    findRoutines(from, Type::Label, subroutines_);
    labelCount_ = 0;
    depth_ = 0;
    copy(routineAt(from.instructions), {});
    for (; !pending_.empty(); pending_.pop_front()) {
      const Pending& routine = pending_.front();
      depth_ = routine.depth;
      add(Opcode::Label, {Operand::make(Type::Label, {routine.label})});
      copy(routine.code, routine.known);
    }
  }

  void spend() {
    if (budget_-- == 0)
      failInvalid("These class instances add more than the limit of {} instructions to the shader.",
                  kMaxAddedInstructions);
  }

  void add(Instruction instruction) {
    spend();
    out_->push_back(std::move(instruction));
  }

  void add(Opcode opcode, std::vector<Operand> sources = {}) {
    add({.opcode = opcode, .src = std::move(sources)});
  }

  /// The label of a new copy of a routine.
  Operand schedule(const std::map<uint32_t, Code>& routines, uint32_t id, const Known& known) {
    const auto routine = routines.find(id);
    if (routine == routines.end()) failInvalid("The shader calls routine {}, but has no code for it.", id);
    if (depth_ == kMaxCallDepth)
      failInvalid("The shader's calls recurse, or nest more than {} deep.", depth_);
    pending_.push_back({labelCount_, routine->second, known, depth_ + 1});
    return Operand::make(Type::Label, {labelCount_++});
  }

  void copy(Code code, Known known) {
    for (Instruction instruction : code) {
      for (Operand& operand : instruction.dst) resolve(operand, known);
      for (Operand& operand : instruction.src) resolve(operand, known);
      if (instruction.opcode == Opcode::Call || instruction.opcode == Opcode::CallC) {
        instruction.src.back() = schedule(subroutines_, instruction.src.back().reg(), known);
      }
      if (instruction.opcode == Opcode::FCall) {
        callInterface(instruction.src[0], known);
      } else {
        addForEachChoice(instruction);
      }
      learn(instruction, known);
    }
  }

  std::array<uint32_t, 4> thisValue(size_t slot) const {
    if (slot >= instances_.size()) return {};
    const BoundInstance& instance = instances_[slot];
    return {instance.constantBuffer, instance.vectorOffset, instance.firstTexture, instance.firstSampler};
  }

  /// Folds known indices, and replaces `this`.
  void resolve(Operand& operand, const Known& known) {
    for (Index& index : std::span(operand.index).first(operand.indexCount)) {
      if (!index.relative) continue;
      Operand relative = *index.relative;
      resolve(relative, known);
      const std::optional<uint32_t> key = keyOf(relative);
      const bool literal = relative.type == Type::Immediate32 && !relative.negate && !relative.absolute;
      const bool foldable =
          isBinding(operand.type) || operand.type == Type::ThisPointer || operand.type == Type::Interface;
      if (foldable && (literal || (key && known.contains(*key)))) {
        index = index.offset + (literal ? relative.value[relative.swizzle[0]] : known.at(*key));
      } else {
        index = Index(index.offset, relative);
      }
    }
    if (operand.type != Type::ThisPointer) return;
    if (operand.index[0].relative) {
      operand.type = Type::ImmediateConstantBuffer;
      operand.index[0].offset += thisTable();
      return;
    }
    const std::array<uint32_t, 4> value = thisValue(operand.reg());
    const Swizzle order = operand.swizzle;
    Operand literal =
        Operand::immediate({value[order[0]], value[order[1]], value[order[2]], value[order[3]]});
    literal.negate = operand.negate;
    literal.absolute = operand.absolute;
    operand = literal;
  }

  /// Where `this` is in the immediate constant buffer, for indices that stay unknown.
  uint32_t thisTable() {
    auto& constants = result_.immediateConstants;
    const size_t first = source_.immediateConstants.size();
    while (constants.size() < first + instances_.size())
      constants.push_back(thisValue(constants.size() - first));
    return static_cast<uint32_t>(first);
  }

  static void learn(const Instruction& instruction, Known& known) {
    const OpcodeInfo& row = info(instruction.opcode);
    // Past any other flow instruction, control may have come from elsewhere.
    if (row.has(kFlow) && (!row.has(kTests) || row.opcode == Opcode::CallC)) known.clear();
    for (const Operand& target : instruction.dst) {
      if (target.type != Type::Temp) continue;
      if (known.size() >= kMaxKnown) known.clear();
      const Operand* from =
          row.opcode == Opcode::Mov && !instruction.saturate ? &instruction.src[0] : nullptr;
      const bool literal = from && from->type == Type::Immediate32 && !from->negate && !from->absolute;
      for (uint32_t c = 0; c < 4; ++c) {
        if (!target.writes(c)) continue;
        known.erase(target.reg() * 4 + c);
        if (literal) known[target.reg() * 4 + c] = from->value[from->swizzle[c]];
      }
    }
  }

  void callSlot(uint64_t slot, uint32_t site, const Known& known) {
    if (slot >= tables_.size() || site >= tables_[slot]->bodies.size()) return spend();
    add(Opcode::Call, {schedule(functions_, tables_[slot]->bodies[site], known)});
  }

  /// An element out of range calls nothing, which is one of the undefined behaviours (§22.7.19).
  void callInterface(const Operand& target, const Known& known) {
    const Index& element = target.index[1];
    const uint32_t site = target.index[2].offset;
    if (!element.relative) return callSlot(uint64_t{target.reg()} + element.offset, site, known);
    const auto interface = std::ranges::find_if(linkage_.interfaces, [&](const Linkage::Interface& each) {
      return target.reg() - each.id < each.count;
    });
    if (interface == linkage_.interfaces.end()) return spend();
    add(Opcode::Switch, {*element.relative});
    for (uint32_t slot = interface->id; slot < interface->id + interface->count; ++slot) {
      const uint32_t value = slot - target.reg() - element.offset;
      Known inCase = known;
      if (const std::optional<uint32_t> key = keyOf(*element.relative)) inCase[*key] = value;
      add(Opcode::Case, {Operand::immediate(value)});
      callSlot(slot, site, inCase);
      add(Opcode::Break);
    }
    add(Opcode::EndSwitch);
  }

  /// Makes the first operand that findChosen() finds name the register `reg`.
  static bool choose(Operand& operand, uint32_t reg) {
    for (Index& index : std::span(operand.index).first(operand.indexCount)) {
      if (!index.relative) continue;
      Operand relative = *index.relative;
      if (!choose(relative, reg)) continue;
      index = Index(index.offset, relative);
      return true;
    }
    if (findChosen(operand) != &operand) return false;
    operand.index[0] = reg;
    return true;
  }

  /// Where a binding is still chosen at run time, a switch tries each that the instances have.
  void addForEachChoice(const Instruction& instruction) {
    const Operand* chosen = findChosen(instruction);
    if (!chosen) {
      Instruction plain = instruction;
      for (Operand& operand : plain.dst) declare(plain, operand);
      for (Operand& operand : plain.src) declare(plain, operand);
      return add(std::move(plain));
    }
    if (info(instruction.opcode).has(kFlow)) {
      failNotImplemented("a flow instruction that tests a member of an unknown class instance");
    }
    add(Opcode::Switch, {*chosen->index[0].relative});
    for (const uint32_t reg : choices_[chosen->type]) {
      Instruction variant = instruction;
      const auto pick = [&](Operand& operand) { return choose(operand, reg); };
      if (std::ranges::none_of(variant.dst, pick)) std::ignore = std::ranges::any_of(variant.src, pick);
      add(Opcode::Case, {Operand::immediate(reg - chosen->reg())});
      addForEachChoice(variant);
      add(Opcode::Break);
    }
    add(Opcode::EndSwitch);
  }

  template <typename Declaration>
  static Declaration& declared(std::vector<Declaration>& list, uint32_t reg, Declaration otherwise) {
    const auto found = std::ranges::find(list, reg, &Binding::id);
    if (found != list.end()) return *found;
    if (reg >= kMaxResources) failInvalid("A class instance chooses register {}, which does not exist.", reg);
    otherwise.id = otherwise.reg = reg;
    return list.emplace_back(otherwise);
  }

  /// An instance that the application made may lie in registers, or vectors, that the shader does not
  /// declare.
  void declare(const Instruction& instruction, const Operand& operand) {
    for (const Index& index : std::span(operand.index).first(operand.indexCount)) {
      if (index.relative) declare(instruction, *index.relative);
    }
    if (operand.type == Type::ConstantBuffer) {
      ConstantBufferDeclaration& buffer = declared(result_.constantBuffers, operand.reg(), {});
      const Index& vector = operand.index[1];
      if (vector.relative && !buffer.dynamicallyIndexed) buffer.vectorCount = kMaxConstantVectors;
      buffer.dynamicallyIndexed |= vector.relative != nullptr;
      if (vector.offset < kMaxConstantVectors)
        buffer.vectorCount = std::max(buffer.vectorCount, vector.offset + 1);
    } else if (operand.type == Type::Sampler) {
      const std::string_view name = info(instruction.opcode).name;
      const bool compares = name.ends_with("_c") || name.ends_with("_c_lz");
      declared(result_.samplers, operand.reg(),
               {{}, compares ? SamplerMode::Comparison : SamplerMode::Default});
    } else if (const std::optional<ResourceDeclaration> resource = chosenResource(operand)) {
      declared(result_.resources, operand.reg(), *resource);
    }
  }

  const Program& source_;
  const Linkage& linkage_;
  std::span<const BoundInstance> instances_;
  Program result_;
  size_t budget_;
  std::vector<const Linkage::FunctionTable*> tables_;  ///< For each slot.
  std::map<Type, std::set<uint32_t>> choices_;
  std::map<uint32_t, Code> functions_;

  // For the body being rewritten.
  std::vector<Instruction>* out_ = nullptr;
  std::map<uint32_t, Code> subroutines_;
  std::deque<Pending> pending_;
  uint32_t labelCount_ = 0;
  uint32_t depth_ = 0;
};

}  // namespace

uint32_t Linkage::slotCount() const {
  uint64_t total = 0;
  for (const Slots& run : slots) total += run.count;
  return static_cast<uint32_t>(std::min<uint64_t>(total, UINT32_MAX));
}

void describeChosenResource(Operand& operand, const ResourceDeclaration& resource) {
  operand.value = {static_cast<uint32_t>(resource.dimension), resource.stride,
                   token::packTypes(resource.returnType)};
}

std::optional<ResourceDeclaration> chosenResource(const Operand& operand) {
  if (operand.type != Type::Resource || operand.value[0] == 0) return std::nullopt;
  return ResourceDeclaration{.dimension = static_cast<ResourceDimension>(operand.value[0]),
                             .returnType = token::unpackTypes(operand.value[2]),
                             .stride = operand.value[1]};
}

Program specialise(const Program& program, std::span<const BoundInstance> instances) {
  const uint32_t slots = program.linkage ? program.linkage->slotCount() : 0;
  if (instances.size() != slots) {
    failInvalid("{} class instances are given, but the shader has {} interface slots.", instances.size(),
                slots);
  }
  return program.linkage ? Specialiser(program, instances).run() : program;
}

}  // namespace weft::shader
