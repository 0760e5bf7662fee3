#include "cpu/compute/regions.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "cpu/shader/arithmetic.h"
#include "shader/registers.h"

namespace weft::cpu {
namespace {

using shader::Instruction;
using shader::Operand;
using Kind = FlowNode::Kind;
using SlotSet = std::vector<bool>;

constexpr size_t kMaxRepeatedNodes = 1 << 16;

bool waits(const FlowNode& node) {
  return node.kind == Kind::Instruction && node.instruction->opcode == shader::Opcode::Sync &&
         (node.instruction->syncFlags & shader::kSyncThreads) != 0;
}

size_t nodeCount(const FlowNodes& nodes) {
  size_t count = nodes.size();
  for (const FlowNode& node : nodes) count += nodeCount(node.body) + nodeCount(node.otherwise);
  return count;
}

class Splitter {
 public:
  explicit Splitter(const FlowTree& tree) : slots_(tree.slots) {
    // All threads meet between the outermost nodes, so a barrier there is harmless. One after each construct
    // that has barriers saves repeating what follows it.
    FlowNodes nodes;
    for (size_t i = 0; i < tree.nodes.size(); ++i) {
      const FlowNode& node = nodes.emplace_back(tree.nodes[i]);
      if (!waits(node) && contains(node, waits) && i + 1 < tree.nodes.size())
        nodes.push_back({Kind::Barrier});
    }
    number(nodes);
    budget_ = nodeCount(nodes) + kMaxRepeatedNodes;
    add(nodes);
    visit(nodes);
  }

  std::vector<FlowNodes> regions;

 private:
  /// A node, and the list that it is in.
  struct Place {
    const FlowNodes* nodes;
    size_t index;
  };

  /// A sync stays, for its fence, and a Barrier follows it.
  void number(FlowNodes& nodes) {
    for (size_t i = 0; i < nodes.size(); ++i) {
      if (waits(nodes[i])) nodes.insert(nodes.begin() + i + 1, {Kind::Barrier});
      if (nodes[i].kind == Kind::Barrier) nodes[i].block = ++barrierCount_;
      number(nodes[i].body);
      number(nodes[i].otherwise);
    }
  }

  void add(FlowNodes nodes) {
    summarise(slots_, nodes);
    const size_t count = nodeCount(nodes);
    if (count > budget_)
      failNotImplemented(
          fmt::format("shaders whose barriers repeat more than {} instructions", kMaxRepeatedNodes));
    budget_ -= count;
    regions.push_back(std::move(nodes));
  }

  /// What runs after the barrier at the end of `path_`, built from the inside out.
  FlowNodes continuation() const {
    FlowNodes code;
    for (auto place = path_.rbegin(); place != path_.rend(); ++place) {
      const FlowNodes& siblings = *place->nodes;
      const FlowNode& around = siblings[place->index];
      if (around.kind == Kind::Block) code = {FlowNode{Kind::Block, nullptr, around.block, std::move(code)}};
      if (around.kind == Kind::Loop) code.push_back(around);
      for (size_t i = place->index + 1; i < siblings.size(); ++i) {
        code.push_back(siblings[i]);
        if (siblings[i].kind == Kind::Barrier) break;
      }
    }
    return code;
  }

  /// In the order in which barriers were numbered.
  void visit(const FlowNodes& nodes) {
    for (size_t i = 0; i < nodes.size(); ++i) {
      path_.push_back({&nodes, i});
      if (nodes[i].kind == Kind::Barrier) add(continuation());
      visit(nodes[i].body);
      visit(nodes[i].otherwise);
      path_.pop_back();
    }
  }

  const Slots& slots_;
  uint32_t barrierCount_ = 0;
  size_t budget_ = 0;
  std::vector<Place> path_;
};

/// A backward data-flow analysis, repeated until nothing more is found to be live.
class Liveness {
 public:
  Liveness(const Slots& slots, const std::vector<FlowNodes>& regions)
      : atStart(regions.size(), SlotSet(slots.count())), slots_(slots) {
    do {
      changed_ = false;
      for (size_t i = regions.size(); i-- > 0;) grow(atStart[i], before(regions[i], SlotSet(slots.count())));
    } while (changed_);
  }

  std::vector<SlotSet> atStart;

 private:
  /// Returns whether it added any.
  static bool unite(SlotSet& set, const SlotSet& more) {
    bool added = false;
    for (size_t slot = 0; slot < set.size(); ++slot) {
      if (more[slot] && !set[slot]) set[slot] = added = true;
    }
    return added;
  }

  void grow(SlotSet& set, const SlotSet& more) { changed_ |= unite(set, more); }

  void read(const Operand& operand, uint8_t components, SlotSet& live) const {
    for (const shader::Index& index : operand.index) {
      if (index.relative) read(*index.relative, 1, live);
    }
    for (uint32_t c = 0; c < 4; ++c) {
      const auto slot = slots_.find(operand, operand.swizzle[c]);
      if (slot && (components >> c & 1) != 0) live[*slot] = true;
    }
  }

  void undo(const Instruction& instruction, SlotSet& live) const {
    uint8_t written = 0;
    for (const Operand& operand : instruction.dst) {
      written |= operand.mask;
      for (uint32_t c = 0; c < 4; ++c) {
        if (const auto slot = slots_.find(operand, c); slot && operand.writes(c)) live[*slot] = false;
      }
    }
    for (const Operand& operand : instruction.dst) read(operand, 0, live);
    for (const Operand& operand : instruction.src)
      read(operand, componentsRead(instruction.opcode, written), live);
  }

  SlotSet before(const FlowNodes& nodes, SlotSet live) {
    for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
      switch (node->kind) {
        case Kind::Instruction: undo(*node->instruction, live); break;
        case Kind::Barrier: live = atStart[node->block]; break;
        case Kind::Exit: live = afterBlock_.at(node->block); break;
        case Kind::Block:
          afterBlock_[node->block] = live;
          live = before(node->body, live);
          break;
        case Kind::If: {
          const SlotSet taken = before(node->body, live);
          live = before(node->otherwise, live);
          unite(live, taken);
          read(node->instruction->src[0], 1, live);
          break;
        }
        case Kind::Loop: {
          SlotSet& start = atLoop_.try_emplace(&*node, slots_.count()).first->second;
          grow(start, before(node->body, start));
          live = start;
          break;
        }
      }
    }
    return live;
  }

  const Slots& slots_;
  std::map<uint32_t, SlotSet> afterBlock_;
  std::map<const FlowNode*, SlotSet> atLoop_;
  bool changed_ = false;
};

}  // namespace

std::vector<FlowNodes> splitAtBarriers(const FlowTree& tree) { return Splitter(tree).regions; }

std::vector<std::vector<bool>> findLiveSlots(const Slots& slots, const std::vector<FlowNodes>& regions) {
  return Liveness(slots, regions).atStart;
}

}  // namespace weft::cpu
