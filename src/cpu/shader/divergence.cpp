// A forward data-flow analysis over the flow tree, repeated until nothing more is found to vary.
#include "cpu/shader/divergence.h"

#include <algorithm>
#include <utility>

#include "cpu/shader/arithmetic.h"
#include "cpu/shader/resource_access.h"

namespace weft::cpu {
namespace {

using shader::Operand;
using shader::RegisterType;
using Kind = FlowNode::Kind;

bool isVector(jit::Float value) { return value.isSet() && !value.isScalar(); }

class Analysis {
 public:
  Analysis(const Slots& slots, const ShaderInputs& inputs) : slots_(slots), inputs_(inputs) {}

  std::vector<std::vector<bool>> run(std::span<FlowNodes> regions) {
    atStart_.assign(regions.size(), std::vector<bool>(slots_.count()));
    do {
      changed_ = false;
      for (size_t i = 0; i < regions.size(); ++i) {
        varying_ = atStart_[i];
        visit(regions[i]);
      }
    } while (changed_);
    return atStart_;
  }

 private:
  /// `component` counts after the swizzle.
  bool varies(const Operand& operand, uint32_t component) const {
    const uint32_t source = operand.swizzle[component];
    if (const auto slot = slots_.find(operand, source)) return varying_[*slot];
    switch (operand.type) {
      case RegisterType::Immediate32:
      case RegisterType::Immediate64: return false;
      case RegisterType::Input:
        return operand.indexCount > 1 || operand.element().relative ||
               isVector(inputs_.registers[operand.reg()][source]);
      case RegisterType::ConstantBuffer:
      case RegisterType::ImmediateConstantBuffer:
      case RegisterType::Resource:
      case RegisterType::UnorderedAccessView:
      case RegisterType::GroupSharedMemory:
        return std::ranges::any_of(operand.index, [&](const shader::Index& index) {
          return index.relative && varies(*index.relative, 0);
        });
      default: {
        const auto special = inputs_.special.find(operand.type);
        return special == inputs_.special.end() ||
               isVector(special->second[specialComponent(operand, source)]);
      }
    }
  }

  bool resultVaries(const shader::Instruction& instruction, uint32_t component) const {
    if (accessesResource(instruction.opcode) && !isPlainRead(instruction.opcode)) return true;
    if (evaluatesInput(instruction.opcode)) return true;
    const uint8_t read = componentsRead(instruction.opcode, 1 << component);
    for (const Operand& source : instruction.src) {
      for (uint32_t c = 0; c < 4; ++c) {
        if ((read >> c & 1) != 0 && varies(source, c)) return true;
      }
    }
    return false;
  }

  void execute(const shader::Instruction& instruction) {
    if (instruction.opcode == shader::Opcode::Discard && varies(instruction.src[0], 0)) {
      varying_[Slots::kDiscarded] = true;
    }
    std::array<bool, 4> results{};
    for (uint32_t c = 0; c < 4; ++c) results[c] = resultVaries(instruction, c);
    for (const Operand& operand : instruction.dst) {
      for (uint32_t c = 0; c < 4; ++c) {
        if (const auto slot = slots_.find(operand, c); slot && operand.writes(c))
          varying_[*slot] = results[c];
      }
    }
  }

  void markDivergent(FlowNode& node) { changed_ |= !std::exchange(node.divergent, true); }

  /// Lanes that arrive at different times bring different values, however uniform each group's are.
  void arrive(FlowNode& node) {
    for (size_t i = 0; i < node.written.size(); ++i) {
      if (node.varying[i] || !(node.divergent || varying_[node.written[i]])) continue;
      node.varying[i] = true;
      changed_ = true;
    }
  }

  void depart(const FlowNode& node) {
    for (size_t i = 0; i < node.written.size(); ++i) varying_[node.written[i]] = node.varying[i];
  }

  void visitInside(FlowNode& node, FlowNodes& nodes) {
    enclosing_.push_back(&node);
    visit(nodes);
    enclosing_.pop_back();
  }

  void visitIf(FlowNode& node) {
    if (varies(node.instruction->src[0], 0)) markDivergent(node);
    const bool merges = node.bodyEnds && node.otherwiseEnds;
    std::vector<bool> entry = varying_;
    // The side that ends goes last, so that if it is the only one, its state carries on.
    visitInside(node, node.otherwiseEnds ? node.body : node.otherwise);
    if (merges) arrive(node);
    varying_ = std::move(entry);
    visitInside(node, node.otherwiseEnds ? node.otherwise : node.body);
    if (merges) {
      arrive(node);
      depart(node);
    }
  }

  /// An exit cannot jump if other lanes are waiting somewhere on its way.
  void visitExit(const FlowNode& exit) {
    bool othersWait = false;
    auto outer = enclosing_.rbegin();
    for (; (*outer)->kind != Kind::Block || (*outer)->block != exit.block; ++outer)
      othersWait |= (*outer)->divergent;
    if (othersWait) markDivergent(**outer);
    arrive(**outer);
  }

  void visitBarrier(const FlowNode& barrier) {
    std::vector<bool>& next = atStart_[barrier.block];
    for (size_t slot = 0; slot < next.size(); ++slot) {
      if (!varying_[slot] || next[slot]) continue;
      next[slot] = true;
      changed_ = true;
    }
  }

  void visit(FlowNodes& nodes) {
    for (FlowNode& node : nodes) {
      switch (node.kind) {
        case Kind::Instruction: execute(*node.instruction); break;
        case Kind::If: visitIf(node); break;
        case Kind::Exit: visitExit(node); break;
        case Kind::Barrier: visitBarrier(node); break;
        case Kind::Block:
          visitInside(node, node.body);
          if (node.bodyEnds) arrive(node);
          depart(node);
          break;
        case Kind::Loop:
          arrive(node);
          depart(node);
          visitInside(node, node.body);
          if (node.bodyEnds) arrive(node);
          break;
      }
    }
  }

  const Slots& slots_;
  const ShaderInputs& inputs_;
  std::vector<std::vector<bool>> atStart_;
  std::vector<bool> varying_;
  std::vector<FlowNode*> enclosing_;
  bool changed_ = false;
};

}  // namespace

void findDivergence(FlowTree& tree, const ShaderInputs& inputs) {
  findDivergence(tree.slots, {&tree.nodes, 1}, inputs);
}

std::vector<std::vector<bool>> findDivergence(const Slots& slots, std::span<FlowNodes> regions,
                                              const ShaderInputs& inputs) {
  return Analysis(slots, inputs).run(regions);
}

}  // namespace weft::cpu
