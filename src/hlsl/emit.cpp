// Writes instructions: turns lists of values into registers, swizzles and masks.
#include "hlsl/emit.h"

#include <algorithm>
#include <map>

#include "base/bits.h"
#include "hlsl/allocate.h"
#include "hlsl/builder.h"
#include "shader/linkage.h"

namespace weft::hlsl {
namespace {

using Kind = Instr::Kind;
using shader::Operand;
using shader::RegisterType;

constexpr uint64_t kInstructionSteps = 1500;

bool isReadThroughSwizzle(RegisterType type) {
  return type == RegisterType::Resource || type == RegisterType::Rasterizer ||
         type == RegisterType::UnorderedAccessView || type == RegisterType::GroupSharedMemory ||
         type == RegisterType::ThisPointer;
}

RegisterType registerTypeOf(Binding::Kind kind) {
  switch (kind) {
    case Binding::Kind::Sampler: return RegisterType::Sampler;
    case Binding::Kind::ConstantBuffer: return RegisterType::ConstantBuffer;
    case Binding::Kind::Unordered: return RegisterType::UnorderedAccessView;
    case Binding::Kind::GroupShared: return RegisterType::GroupSharedMemory;
    case Binding::Kind::Interface: return RegisterType::ThisPointer;
    default: return RegisterType::Resource;
  }
}

class Emitter {
 public:
  Emitter(Routine& routine, const Bindings& bindings, shader::Program& program, shader::Body& body)
      : graph_(*routine.graph),
        bindings_(bindings),
        ports_(routine.ports),
        program_(program),
        body_(body),
        allocation_(allocateRegisters(*routine.graph, routine.ports, routine.location)) {}

  std::vector<CallSite> run() {
    emitBlock(graph_.root());
    add(Opcode::Ret);
    // Each function body may add more.
    for (uint32_t id = 0; id < functionBodies_.size(); ++id) {
      add(Opcode::Label).src.push_back(Operand::make(RegisterType::FunctionBody, {id}));
      emitBlock(*functionBodies_[id]);
      add(Opcode::Ret);
    }
    body_.tempCount = allocation_.tempCount;
    return std::move(sites_);
  }

 private:
  /// One component of a register, or an immediate.
  struct Cell {
    RegisterType type = RegisterType::Immediate32;
    uint32_t reg = 0;
    uint32_t element = 0;
    ValueId relative = kZero;
    uint32_t component = 0;  ///< An immediate's bits.
    /// In model 5.1, `reg` names a range of bindings, and these say which of its registers is meant.
    uint32_t slot = 0;
    ValueId slotRelative = kZero;
    bool nonUniform = false;
    bool hasVertex = false;  ///< An input whose `element` is the vertex.

    bool sameRegister(const Cell& other) const {
      return type == other.type && reg == other.reg && element == other.element;
    }
  };
  using Cells = std::vector<Cell>;

  Cell cellOf(ValueId id) const {
    const Value& value = graph_[id];
    switch (value.kind) {
      case Value::Kind::Constant: return {.component = value.id};
      case Value::Kind::Input: return portCell(ports_.inputs[value.id], value.part);
      case Value::Kind::Uniform: {
        Cell cell = bindingCell(value.id, 0);
        cell.element = value.part / kRegisterWords;
        cell.component = value.part % kRegisterWords;
        return cell;
      }
      case Value::Kind::Object: return bindingCell(value.id, value.part);
      case Value::Kind::Rasterizer: return {RegisterType::Rasterizer, shader::kNoRegister};
      case Value::Kind::Stream: return {RegisterType::Stream, value.id};
      default: break;
    }
    const Home& home = allocation_.homes[id];
    return {.type = home.type, .reg = home.reg, .component = home.component};
  }

  Cells cellsOf(const Values& values) const {
    Cells cells;
    for (const ValueId value : values) cells.push_back(cellOf(value));
    return cells;
  }

  Cell bindingCell(uint32_t id, uint32_t element) const {
    const Binding& binding = bindings_[id];
    return {.type = registerTypeOf(binding.kind),
            .reg = hasRanges() ? binding.id : binding.reg + element,
            .slot = binding.reg + element};
  }

  /// The first cell of a source; of an object, with its index.
  Cell firstCell(const Source& from) const {
    Cell cell = cellOf(from.values[0]);
    if (graph_[from.values[0]].kind == Value::Kind::Object && from.values.size() > 1) {
      cell.slotRelative = from.values[1];
      cell.nonUniform = from.nonUniform;
    }
    return cell;
  }

  bool hasRanges() const { return program_.isAtLeast(5, 1); }

  static Cell portCell(const Port& port, uint32_t part) {
    return {.type = port.registerType,
            .reg = port.element.reg,
            .element = part / kRegisterWords,
            .component = part % kRegisterWords,
            .hasVertex = port.vertices != 0};
  }

  Cell indexedCell(const Instr& instr, uint32_t component) {
    Cell cell;
    if (instr.kind == Kind::LoadUniform)
      cell = instr.sources.size() > 1 ? firstCell(instr.sources[1]) : bindingCell(instr.id, 0);
    if (instr.kind == Kind::LoadInput) cell = portCell(ports_.inputs[instr.id], 0);
    cell.element = instr.offset;
    cell.relative = instr.sources[0].values[0];
    cell.component = component;
    if (instr.kind == Kind::LoadTable) {
      auto& constants = program_.immediateConstants;
      const auto [start, added] = tables_.try_emplace(instr.id, constants.size());
      if (added)
        constants.insert(constants.end(), graph_.tables[instr.id].begin(), graph_.tables[instr.id].end());
      if (constants.size() > shader::kMaxConstantVectors) {
        error(instr.location, Code::LimitExceeded,
              "the constant arrays that are indexed at run time need more than {} registers",
              shader::kMaxConstantVectors);
      }
      cell.type = RegisterType::ImmediateConstantBuffer;
      cell.element = start->second;
    } else if (instr.kind >= Kind::LoadArray) {
      auto& arrays = body_.indexableTemps;
      const auto [number, added] = arrays_.try_emplace(instr.id, arrays.size());
      if (added) {
        arrays.push_back({number->second, graph_.arrays[instr.id]});
        arrayRegisters_ += graph_.arrays[instr.id];
      }
      if (allocation_.tempCount + arrayRegisters_ > shader::kMaxTemps) {
        error(instr.location, Code::LimitExceeded,
              "with this array, the shader needs more than {} temporary registers", shader::kMaxTemps);
      }
      cell.type = RegisterType::IndexableTemp;
      cell.reg = number->second;
    }
    return cell;
  }

  shader::Index indexOf(uint32_t offset, ValueId variable) const {
    const Cell relative = cellOf(variable);
    if (relative.type == RegisterType::Immediate32) return {offset + relative.component};
    return {offset, registerOf(relative).selected(relative.component)};
  }

  Operand registerOf(const Cell& cell) const {
    const shader::Index element = indexOf(cell.element, cell.relative);
    const bool isBuffer = cell.type == RegisterType::ConstantBuffer;
    if (hasRanges() &&
        (isBuffer || cell.type == RegisterType::Resource || cell.type == RegisterType::Sampler ||
         cell.type == RegisterType::UnorderedAccessView)) {
      const shader::Index slot = indexOf(cell.slot, cell.slotRelative);
      Operand operand = isBuffer ? Operand::make(cell.type, {cell.reg, slot, element})
                                 : Operand::make(cell.type, {cell.reg, slot});
      operand.nonUniform = cell.nonUniform;
      return operand;
    }
    if (cell.slotRelative != kZero) {
      // Before model 5.1, only an interface or a member of a class instance is chosen at run time.
      const shader::Index slot = indexOf(cell.slot, cell.slotRelative);
      return isBuffer ? Operand::make(cell.type, {slot, element}) : Operand::make(cell.type, {slot});
    }
    if (cell.hasVertex) return Operand::make(cell.type, {element, cell.reg});
    if (cell.type == RegisterType::ImmediateConstantBuffer) return Operand::make(cell.type, {element});
    if (isBuffer || cell.type == RegisterType::IndexableTemp) {
      return Operand::make(cell.type, {cell.reg, element});
    }
    return cell.reg == shader::kNoRegister ? Operand::make(cell.type) : Operand::make(cell.type, {cell.reg});
  }

  Operand destination(const Cells& cells) const {
    if (cells[0].reg == shader::kNoRegister) return registerOf(cells[0]).scalar();
    uint8_t mask = 0;
    for (const Cell& cell : cells) mask |= 1U << cell.component;
    return registerOf(cells[0]).masked(mask);
  }

  /// Reads `cells[i]` into the component of `into[i]`; without `into`, into component i.
  Operand source(const Cells& cells, const Cells* into = nullptr) const {
    const bool immediate = cells[0].type == RegisterType::Immediate32;
    if (cells[0].type == RegisterType::InputPrimitiveId ||
        cells[0].type == RegisterType::OutputControlPointId)
      return registerOf(cells[0]).scalar();
    if (cells.size() == 1) {
      return immediate ? Operand::immediate(cells[0].component)
                       : registerOf(cells[0]).selected(cells[0].component);
    }
    std::array<uint32_t, kLanes> picked{};
    if (!immediate) picked.fill(cells[0].component);
    for (size_t i = 0; i < cells.size(); ++i) picked[into ? (*into)[i].component : i] = cells[i].component;
    if (immediate) return Operand::immediate(picked);
    shader::Swizzle swizzle;
    std::copy(picked.begin(), picked.end(), swizzle.begin());
    return registerOf(cells[0]).swizzled(swizzle);
  }

  static Operand withModifiers(Operand operand, const Source& from, Opcode opcode) {
    if (operand.type != RegisterType::Immediate32) {
      operand.negate = from.negate;
      operand.absolute = from.absolute;
      return operand;
    }
    for (uint32_t& bits : operand.value) {
      if (from.absolute) bits &= ~kSignBit;
      if (from.negate) bits = opcode == Opcode::IAdd || opcode == Opcode::IMad ? 0 - bits : bits ^ kSignBit;
    }
    return operand;
  }

  shader::Instruction& add(Opcode opcode) {
    std::vector<std::string>& files = program_.sourceFiles;
    // The validator will look for its operands among the declarations.
    const size_t declarations = program_.constantBuffers.size() + program_.resources.size() +
                                program_.samplers.size() + program_.unorderedViews.size() +
                                program_.sharedMemory.size() + body_.indexableTemps.size();
    spend(kInstructionSteps + 4 * declarations + files.size() * (4 + location_.file.size() / 16), location_);
    const size_t earlierPhase =
        program_.hullPhases.size() > 1 ? program_.hullPhases[0].instructions.size() : 0;
    checkInstructionCount(earlierPhase + body_.instructions.size() + 1, location_);
    const auto file =
        static_cast<uint32_t>(std::find(files.begin(), files.end(), location_.file) - files.begin());
    if (file == files.size()) files.emplace_back(location_.file);
    return body_.instructions.emplace_back(
        shader::Instruction{.opcode = opcode, .location = {file, location_.line}});
  }

  /// One instruction for each run of lanes whose operands share registers.
  void emitLanes(const Instr& instr, const Cells& targets, const std::vector<Cells>& operands) {
    const Opcode opcode = instr.kind == Kind::Lanewise ? instr.opcode : Opcode::Mov;
    std::vector<bool> done(targets.size());
    for (size_t lane = 0; opcode == Opcode::Mov && instr.kind != Kind::Lanewise && lane < targets.size();
         ++lane) {
      done[lane] = targets[lane].sameRegister(operands[0][lane]) &&
                   targets[lane].component == operands[0][lane].component;
    }
    for (size_t first = 0; first < targets.size(); ++first) {
      Cells into;
      std::vector<Cells> from(operands.size());
      for (size_t lane = first; !done[first] && lane < targets.size() && into.size() < kLanes; ++lane) {
        spend(4);
        const auto matches = [&](const Cells& cells) { return cells[lane].sameRegister(cells[first]); };
        if (done[lane] || !matches(targets) || !std::all_of(operands.begin(), operands.end(), matches))
          continue;
        into.push_back(targets[lane]);
        for (size_t i = 0; i < operands.size(); ++i) from[i].push_back(operands[i][lane]);
        done[lane] = lane != first;
      }
      if (into.empty()) continue;
      shader::Instruction& out = add(opcode);
      out.saturate = instr.saturate;
      out.dst.resize(shader::info(opcode).destinations.size());
      out.dst[instr.destination] = destination(into);
      for (size_t i = 0; i < from.size(); ++i)
        out.src.push_back(withModifiers(source(from[i], &into), instr.sources[i], opcode));
    }
  }

  void emitFetch(const Instr& instr) {
    const Cells targets = cellsOf(instr.results);
    shader::Instruction& out = add(instr.opcode);
    out.saturate = instr.saturate;
    out.infoType = instr.infoType;
    out.texelOffset = instr.texelOffset;
    out.dst.push_back(destination(targets));
    if (shader::info(instr.opcode).has(shader::kDouble))
      program_.globalFlags |=
          shader::kEnableDoubles | (instr.opcode >= Opcode::DDiv ? shader::kEnableDoubleExtensions : 0U);
    const bool evaluates = instr.opcode >= Opcode::EvalSnapped && instr.opcode <= Opcode::EvalCentroid;
    for (const Source& from : instr.sources) {
      const Cell first = firstCell(from);
      const bool isAttribute = evaluates && out.src.empty();
      if (isAttribute || isReadThroughSwizzle(first.type)) {
        const auto componentOf = [&](ValueId result) {
          const uint32_t part = graph_[result].part;
          return isAttribute ? cellOf(from.values[part]).component : part;
        };
        shader::Swizzle swizzle;
        swizzle.fill(componentOf(instr.results[0]));
        for (size_t i = 0; i < targets.size(); ++i)
          swizzle[targets[i].component] = componentOf(instr.results[i]);
        out.src.push_back(registerOf(first).swizzled(swizzle));
        if (first.type == RegisterType::Resource && bindings_[graph_[from.values[0]].id].ofInstance)
          shader::describeChosenResource(out.src.back(),
                                         describeResource(bindings_[graph_[from.values[0]].id]));
      } else if (takesDouble(instr, out.src.size())) {
        Operand operand = source(cellsOf({from.values[0], from.values[1], from.values[0], from.values[1]}));
        if (operand.type == RegisterType::Immediate32) operand.type = RegisterType::Immediate64;
        out.src.push_back(operand);
      } else if (first.type == RegisterType::Sampler) {
        const bool gathers = shader::info(instr.opcode).name.starts_with("gather4");
        out.src.push_back(gathers ? registerOf(first).selected(instr.channel) : registerOf(first));
      } else {
        Cells cells = cellsOf(from.values);
        if (instr.opcode == Opcode::Ld || instr.opcode == Opcode::LdUavTyped) cells.resize(kLanes, cells[0]);
        out.src.push_back(withModifiers(source(cells), from, instr.opcode));
      }
    }
  }

  void emitEffect(const Instr& instr) {
    shader::Instruction& out = add(instr.opcode);
    out.syncFlags = instr.syncFlags;
    if (instr.sources.empty()) return;
    const Operand changed = registerOf(firstCell(instr.sources[0]));
    if (changed.type == RegisterType::Stream) return out.src.push_back(changed);
    const bool typed = instr.opcode == Opcode::StoreUavTyped;
    if (!instr.results.empty()) out.dst.push_back(destination(cellsOf(instr.results)));
    out.dst.push_back(changed);
    if (typed || instr.opcode == Opcode::StoreRaw || instr.opcode == Opcode::StoreStructured)
      out.dst.back() = changed.masked(lowBits(typed ? kLanes : instr.sources.back().values.size()));
    for (size_t i = 1; i < instr.sources.size(); ++i) {
      Cells cells = cellsOf(instr.sources[i].values);
      if (typed) cells.resize(kLanes, cells[0]);
      out.src.push_back(source(cells));
    }
  }

  void emitTest(Opcode opcode, const Instr& instr, bool nonZero) {
    shader::Instruction& out = add(opcode);
    out.src.push_back(source(cellsOf(instr.sources[0].values)));
    out.testNonZero = nonZero;
  }

  static bool isEmpty(const Block* block) { return block->instrs.empty() && !block->breaks; }

  void emitInterfaceCall(const Instr& instr) {
    const Value& slot = graph_[instr.sources[0].values[0]];
    spend(sites_.size());
    const auto site = static_cast<uint32_t>(std::ranges::count(sites_, slot.id, &CallSite::binding));
    const auto first = static_cast<uint32_t>(functionBodies_.size());
    sites_.push_back({slot.id, instr.offset, {first, first + 1}});
    functionBodies_.insert(functionBodies_.end(), instr.blocks.begin(), instr.blocks.end());
    const shader::Index element = indexOf(slot.part, firstCell(instr.sources[0]).slotRelative);
    add(Opcode::FCall)
        .src.push_back(Operand::make(RegisterType::Interface, {bindings_[slot.id].reg, element, site}));
  }

  void emitIf(const Instr& instr) {
    if (instr.opcode == Opcode::FCall) return emitInterfaceCall(instr);
    const bool inverted = isEmpty(instr.blocks[0]);
    const Block& first = *instr.blocks[inverted ? 1 : 0];
    const bool hasElse = !inverted && !isEmpty(instr.blocks[1]);
    if (first.instrs.empty() && first.breaks && !hasElse) return emitTest(Opcode::BreakC, instr, !inverted);
    emitTest(Opcode::If, instr, !inverted);
    emitBlock(first);
    if (hasElse) {
      add(Opcode::Else);
      emitBlock(*instr.blocks[1]);
    }
    add(Opcode::EndIf);
  }

  void emitInstr(const Instr& instr) {
    location_ = instr.location;
    Cells cells;
    std::vector<Cells> operands;
    operands.reserve(instr.sources.size());
    for (const Source& from : instr.sources) operands.push_back(cellsOf(from.values));
    switch (instr.kind) {
      case Kind::Lanewise:
      case Kind::Move: return emitLanes(instr, cellsOf(instr.results), operands);
      case Kind::Fetch: return emitFetch(instr);
      case Kind::LoadUniform:
      case Kind::LoadInput:
      case Kind::LoadTable:
      case Kind::LoadArray:
        for (const ValueId result : instr.results) cells.push_back(indexedCell(instr, graph_[result].part));
        return emitLanes(instr, cellsOf(instr.results), {cells});
      case Kind::StoreArray:
        for (const uint8_t part : instr.parts) cells.push_back(indexedCell(instr, part));
        return emitLanes(instr, cells, {operands[1]});
      case Kind::Output:
        for (const uint8_t part : instr.parts) cells.push_back(portCell(ports_.outputs[instr.id], part));
        return emitLanes(instr, cells, operands);
      case Kind::Effect: return emitEffect(instr);
      case Kind::Discard: return emitTest(Opcode::Discard, instr, true);
      case Kind::If: return emitIf(instr);
      case Kind::Loop:
        add(Opcode::Loop);
        emitBlock(*instr.blocks[0]);
        add(Opcode::EndLoop);
    }
  }

  void emitBlock(const Block& block) {
    if (depth_++ > shader::kMaxFlowDepth) {
      error(location_, Code::LimitExceeded, "branches and loops nest more than {} deep",
            shader::kMaxFlowDepth);
    }
    for (const Instr* instr : block.instrs) emitInstr(*instr);
    if (block.breaks) add(Opcode::Break);
    --depth_;
  }

  const Graph& graph_;
  const Bindings& bindings_;
  const Ports& ports_;
  shader::Program& program_;
  shader::Body& body_;
  Allocation allocation_;
  std::map<uint32_t, uint32_t> tables_;
  std::map<uint32_t, uint32_t> arrays_;
  uint32_t arrayRegisters_ = 0;
  std::vector<CallSite> sites_;
  std::vector<const Block*> functionBodies_;
  Location location_;
  uint32_t depth_ = 0;
};

}  // namespace

std::vector<CallSite> emit(Routine& routine, const Bindings& bindings, shader::Program& program,
                           shader::Body& body) {
  beginActivity("writing instructions");
  routine.ports.declare(program, body);
  return Emitter(routine, bindings, program, body).run();
}

}  // namespace weft::hlsl
