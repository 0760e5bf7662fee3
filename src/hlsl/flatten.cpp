// If-conversion. A derivative is defined only where all four pixels of a quad compute its operand (§16.8), so
// FXC flattens the branches around one; programs rely on that.
#include <algorithm>
#include <map>
#include <set>

#include "hlsl/builder.h"
#include "hlsl/optimise.h"

namespace weft::hlsl {
namespace {

using Kind = Instr::Kind;

constexpr size_t kShortBranch = 8;  // Instructions that cost less than a branch around them.

bool takesDerivatives(const Instr& instr) {
  const bool computes = instr.kind == Kind::Lanewise || instr.kind == Kind::Fetch;
  return computes && shader::info(instr.opcode).has(shader::kPixelOnly);
}

bool isPure(const Instr& instr) { return instr.kind <= Kind::LoadTable && !instr.isVolatile; }

/// Whether running it where the source did not would show.
bool mustStayConditional(const Instr& instr) {
  return instr.kind == Kind::Loop || instr.kind == Kind::StoreArray || instr.kind == Kind::Output ||
         instr.kind == Kind::Effect || instr.opcode == Opcode::FCall;
}

class Flattener {
 public:
  explicit Flattener(Graph& graph)
      : graph_(graph), uniform_(graph.values.size()), moves_(graph.values.size()) {}

  void run() {
    for (ValueId value = 0; value < graph_.values.size(); ++value) {
      uniform_[value] = !graph_[value].isTemporary() && graph_[value].kind != Value::Kind::Input;
    }
    forEachInstr(graph_.root(), [&](const Instr& instr) {
      const bool same = isPure(instr) && std::all_of(instr.sources.begin(), instr.sources.end(),
                                                     [&](const Source& source) { return isUniform(source); });
      for (const ValueId result : instr.results) {
        uniform_[result] = same;
        moves_[result] += instr.kind == Kind::Move ? 1 : 0;
      }
    });
    rewrite(graph_.root(), false);
    aliases_.applyTo(graph_);
    hoistFrom(graph_.root(), false);
  }

 private:
  struct Contents {
    bool canRunAlways = true;
    bool needsQuad = false;
    size_t cost = 0;
  };

  bool isUniform(const Source& source) const {
    return std::all_of(source.values.begin(), source.values.end(),
                       [&](ValueId value) { return value < uniform_.size() && uniform_[value]; });
  }

  bool needsQuad(const Instr& instr) const {
    if (!takesDerivatives(instr)) return false;
    const Values& operand = instr.sources[0].values;
    return std::any_of(operand.begin(), operand.end(),
                       [&](ValueId value) { return graph_[value].isTemporary(); });
  }

  void survey(const Instr& branch, Contents& contents) const {
    for (const Block* block : branch.blocks) {
      contents.canRunAlways &= !block->breaks;
      for (const Instr* instr : block->instrs) {
        spend(kAllocationSteps);
        contents.canRunAlways &= !mustStayConditional(*instr);
        if (!contents.canRunAlways) return;
        contents.needsQuad |= needsQuad(*instr);
        const bool reads =
            instr->kind == Kind::Fetch && shader::info(instr->opcode).has(shader::kReadsResource);
        contents.cost += reads || instr->hint == Instr::Hint::Branch ? kShortBranch + 1 : 1;
        if (instr->kind == Kind::If) survey(*instr, contents);
      }
    }
  }

  bool wantsFlattening(const Instr& branch) const {
    Contents contents{!mustStayConditional(branch)};
    survey(branch, contents);
    if (!contents.canRunAlways) return false;
    if (contents.needsQuad && !isUniform(branch.sources[0])) return true;
    return branch.hint == Instr::Hint::Flatten ||
           (branch.hint == Instr::Hint::None && contents.cost <= kShortBranch);
  }

  void rewrite(Block& block, bool everything) {
    for (Instr* instr : std::exchange(block.instrs, {})) {
      const bool flat = instr->kind == Kind::If && (everything || wantsFlattening(*instr));
      for (Block* inner : instr->blocks) {
        if (inner) rewrite(*inner, flat);
      }
      if (flat) {
        flatten(*instr, block);
      } else {
        block.instrs.push_back(instr);
      }
    }
  }

  void flatten(const Instr& branch, Block& into) {
    Builder builder(graph_, into);
    const Values test = branch.sources[0].values;
    std::map<ValueId, std::array<std::optional<ValueId>, 2>> moved;
    for (size_t side = 0; side < branch.blocks.size(); ++side) {
      for (Instr* instr : branch.blocks[side]->instrs) {
        spend(instr->kind == Kind::Move ? instr->results.size() * kEntrySteps : kAllocationSteps);
        builder.setLocation(instr->location);
        if (instr->kind == Kind::Discard) {
          const Values taken = side == 0 ? test : builder.lanewise(Opcode::Not, {test});
          instr->sources[0].values = builder.lanewise(Opcode::And, {taken, instr->sources[0].values});
        }
        if (instr->kind != Kind::Move) into.instrs.push_back(instr);
        for (size_t i = 0; instr->kind == Kind::Move && i < instr->results.size(); ++i) {
          moved[instr->results[i]][side] = instr->sources[0].values[i];
        }
      }
    }
    // A phi that only one side sets is not used after the other.
    std::array<Values, 2> sides;
    for (const auto& [phi, values] : moved) {
      sides[0].push_back(values[0] ? *values[0] : *values[1]);
      sides[1].push_back(values[1] ? *values[1] : *values[0]);
      if (values[0] && values[1]) --moves_[phi];
    }
    builder.setLocation(branch.location);
    const Values chosen = builder.select(test, sides[0], sides[1]);
    Instr rest{.kind = Kind::Move, .sources = {{}}};
    auto value = chosen.begin();
    for (const auto& [phi, values] : moved) {
      if (moves_[phi] == 1) {
        aliases_.set(phi, *value++);
      } else {
        rest.results.push_back(phi);
        rest.sources[0].values.push_back(*value++);
      }
    }
    if (!rest.results.empty()) builder.append(std::move(rest));
  }

  /// Takes out of `block` the instructions that need a whole quad and can run earlier, with what they use.
  std::vector<Instr*> extract(Block& block) const {
    spend(block.instrs.size() * kAllocationSteps);
    if (std::ranges::none_of(block.instrs, [&](const Instr* instr) { return needsQuad(*instr); })) return {};
    std::set<ValueId> pinned;
    std::set<const Instr*> movable;
    for (Instr* instr : block.instrs) {
      spend((1 + instr->width()) * kEntrySteps / 2);
      bool free = isPure(*instr);
      for (const Source& source : instr->sources) {
        for (const ValueId value : source.values) free &= !pinned.contains(value);
      }
      if (free) {
        movable.insert(instr);
      } else {
        forEachInstr(Block{{instr}}, [&](const Instr& inner) {
          spend(inner.results.size() * kEntrySteps);
          pinned.insert(inner.results.begin(), inner.results.end());
        });
      }
    }
    std::set<const Instr*> wanted;
    for (auto each = block.instrs.rbegin(); each != block.instrs.rend(); ++each) {
      if (!movable.contains(*each) || !(needsQuad(**each) || wanted.contains(*each))) continue;
      wanted.insert(*each);
      for (const Source& source : (*each)->sources) {
        for (const ValueId value : source.values) wanted.insert(graph_[value].def);
      }
    }
    const auto taken = std::stable_partition(block.instrs.begin(), block.instrs.end(),
                                             [&](const Instr* instr) { return !wanted.contains(instr); });
    std::vector<Instr*> extracted(taken, block.instrs.end());
    block.instrs.erase(taken, block.instrs.end());
    return extracted;
  }

  void hoistFrom(Block& block, bool divergent) const {
    for (Instr* instr : std::exchange(block.instrs, {})) {
      const bool hoists = instr->kind == Kind::If && (divergent || !isUniform(instr->sources[0]));
      for (Block* inner : instr->blocks) {
        if (!inner) continue;
        hoistFrom(*inner, hoists);
        if (!hoists) continue;
        for (Instr* extracted : extract(*inner)) block.instrs.push_back(extracted);
      }
      block.instrs.push_back(instr);
    }
  }

  Graph& graph_;
  std::vector<bool> uniform_;
  std::vector<uint32_t> moves_;  ///< How many Moves set each phi.
  Aliases aliases_;
};

}  // namespace

void flattenBranches(Graph& graph) { Flattener(graph).run(); }

}  // namespace weft::hlsl
