// Writes instructions: turns lists of values into registers, swizzles and masks.
#include "hlsl/emit.h"

#include <algorithm>

#include "hlsl/allocate.h"

namespace weft::hlsl {
namespace {

using Kind = Instr::Kind;
using shader::Operand;
using shader::RegisterType;

constexpr uint32_t kSignBit = 1U << 31;

Target::Model firstModelWith(const Instr& instr, const Binding* resource) {
  const bool structured = instr.opcode == Opcode::LdRaw || instr.opcode == Opcode::LdStructured;
  if ((instr.opcode >= Opcode::BufInfo && !structured) || instr.channel != 0) return Target::k50;
  if (instr.opcode >= Opcode::Lod && instr.opcode <= Opcode::SampleInfo) return Target::k41;
  const Type* type = resource ? resource->object : nullptr;
  if (type && type->object->dimension == shader::ResourceDimension::TextureCubeArray) return Target::k41;
  return Target::k40;
}

void checkAgainstTarget(const Instr& instr, const Binding* resource, const Target& target) {
  const shader::OpcodeInfo& info = shader::info(instr.opcode);
  if (info.has(shader::kPixelOnly) && !target.isPixel()) {
    error(instr.location, Code::WrongProfile,
          "cannot map expression to {} instruction set: '{}' works only in pixel shaders{}", target.name,
          info.name, info.has(shader::kReadsResource) ? "; use SampleLevel, SampleGrad or Load" : "");
  }
  const uint32_t model = firstModelWith(instr, resource);
  if (model > target.model) {
    error(instr.location, Code::WrongProfile,
          "cannot map expression to {} instruction set: this '{}' needs shader model {}.{}", target.name,
          info.name, model / 10, model % 10);
  }
}

/// Records which inputs, outputs and bindings the remaining instructions use.
void noteUses(const Graph& graph, const Instr& instr, const Target& target, Bindings& bindings,
              Ports& ports) {
  const Binding* resource = nullptr;
  for (const Source& source : instr.sources) {
    for (const ValueId id : source.values) {
      const Value& value = graph[id];
      if (value.kind == Value::Kind::Input) ports.inputs[value.id].element.usedMask |= 1U << value.part;
      if (value.kind == Value::Kind::Uniform) bindings.useWord(value.id, value.part, false);
      if (value.kind == Value::Kind::Rasterizer && !target.isPixel()) {
        error(instr.location, Code::WrongProfile,
              "only a pixel shader can ask about the render target's samples");
      }
      if (value.kind != Value::Kind::Object) continue;
      if (instr.kind != Kind::Fetch && instr.kind != Kind::LoadUniform)
        error(instr.location, Code::ObjectNotLiteral, "an object cannot be chosen at run time");
      bindings.useElement(value.id, value.part);
      if (instr.kind == Kind::LoadUniform) continue;
      if (!resource) resource = &bindings[value.id];
      for (size_t i = 0; !resource->object && i < instr.results.size(); ++i) {
        bindings.useWord(value.id, instr.offset * kRegisterWords + graph[instr.results[i]].part, false);
      }
    }
  }
  for (size_t i = 0; instr.kind == Kind::LoadUniform && i < instr.results.size(); ++i) {
    bindings.useWord(instr.id, instr.offset * kRegisterWords + graph[instr.results[i]].part,
                     instr.sources[0].values[0] != kZero);
  }
  if (instr.kind == Kind::Output)
    ports.outputs[instr.id].element.usedMask = ports.outputs[instr.id].element.mask;
  checkAgainstTarget(instr, resource, target);
}

class Emitter {
 public:
  Emitter(Graph& graph, const Bindings& bindings, const Ports& ports, shader::Program& program)
      : graph_(graph),
        bindings_(bindings),
        ports_(ports),
        program_(program),
        allocation_(allocateRegisters(graph, ports)) {}

  void run() {
    emitBlock(graph_.root());
    add(Opcode::Ret);
    program_.tempCount = allocation_.tempCount;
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
    return {.type = binding.kind == Binding::Kind::Sampler          ? RegisterType::Sampler
                    : binding.kind == Binding::Kind::ConstantBuffer ? RegisterType::ConstantBuffer
                                                                    : RegisterType::Resource,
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

  static Cell portCell(const Port& port, uint32_t component) {
    return {.type = port.registerType, .reg = port.element.reg, .component = component};
  }

  Cell indexedCell(const Instr& instr, uint32_t component) {
    Cell cell;
    if (instr.kind == Kind::LoadUniform)
      cell = instr.sources.size() > 1 ? firstCell(instr.sources[1]) : bindingCell(instr.id, 0);
    cell.element = instr.offset;
    cell.relative = instr.sources[0].values[0];
    cell.component = component;
    if (instr.kind == Kind::LoadTable) {
      auto& constants = program_.immediateConstants;
      const auto [start, added] = tables_.try_emplace(instr.id, constants.size());
      if (added)
        constants.insert(constants.end(), graph_.tables[instr.id].begin(), graph_.tables[instr.id].end());
      cell.type = RegisterType::ImmediateConstantBuffer;
      cell.element = start->second;
    } else if (instr.kind != Kind::LoadUniform) {
      auto& arrays = program_.indexableTemps;
      const auto [number, added] = arrays_.try_emplace(instr.id, arrays.size());
      if (added) arrays.push_back({number->second, graph_.arrays[instr.id]});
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
        (isBuffer || cell.type == RegisterType::Resource || cell.type == RegisterType::Sampler)) {
      const shader::Index slot = indexOf(cell.slot, cell.slotRelative);
      Operand operand = isBuffer ? Operand::make(cell.type, {cell.reg, slot, element})
                                 : Operand::make(cell.type, {cell.reg, slot});
      operand.nonUniform = cell.nonUniform;
      return operand;
    }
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
    const auto file =
        static_cast<uint32_t>(std::find(files.begin(), files.end(), location_.file) - files.begin());
    if (file == files.size()) files.emplace_back(location_.file);
    return program_.instructions.emplace_back(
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
    for (const Source& from : instr.sources) {
      const Cell first = firstCell(from);
      if (first.type == RegisterType::Resource || first.type == RegisterType::Rasterizer) {
        shader::Swizzle swizzle;
        swizzle.fill(graph_[instr.results[0]].part);
        for (size_t i = 0; i < targets.size(); ++i)
          swizzle[targets[i].component] = graph_[instr.results[i]].part;
        out.src.push_back(registerOf(first).swizzled(swizzle));
      } else if (first.type == RegisterType::Sampler) {
        const bool gathers = shader::info(instr.opcode).name.starts_with("gather4");
        out.src.push_back(gathers ? registerOf(first).selected(instr.channel) : registerOf(first));
      } else {
        Cells cells = cellsOf(from.values);
        if (instr.opcode == Opcode::Ld) cells.resize(kLanes, cells[0]);
        out.src.push_back(withModifiers(source(cells), from, instr.opcode));
      }
    }
  }

  void emitTest(Opcode opcode, const Instr& instr, bool nonZero) {
    shader::Instruction& out = add(opcode);
    out.src.push_back(source(cellsOf(instr.sources[0].values)));
    out.testNonZero = nonZero;
  }

  static bool isEmpty(const Block* block) { return block->instrs.empty() && !block->breaks; }

  void emitIf(const Instr& instr) {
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
  Allocation allocation_;
  std::map<uint32_t, uint32_t> tables_;
  std::map<uint32_t, uint32_t> arrays_;
  Location location_;
  uint32_t depth_ = 0;
};

}  // namespace

shader::Program emit(Graph& graph, const Target& target, Bindings& bindings, Ports& ports) {
  shader::Program program;
  program.stage = target.stage;
  program.majorVersion = target.model / 10;
  program.minorVersion = target.model % 10;
  if (target.model >= Target::k41) program.globalFlags = shader::kRefactoringAllowed;
  forEachInstr(graph.root(), [&](const Instr& instr) { noteUses(graph, instr, target, bindings, ports); });
  bindings.assignRegisters();
  bindings.declare(program);
  ports.declare(program);
  Emitter(graph, bindings, ports, program).run();
  return program;
}

}  // namespace weft::hlsl
