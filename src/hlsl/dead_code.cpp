// Dead code removal, by marking back from the shader's effects.
#include <unordered_map>

#include "hlsl/optimise.h"

namespace weft::hlsl {
namespace {

using Kind = Instr::Kind;

class Liveness {
 public:
  explicit Liveness(Graph& graph)
      : graph_(graph),
        liveValues_(graph.values.size()),
        liveInstrs_(graph.instrs.size()),
        owners_(graph.instrs.size()),
        lastDefinitions_(graph.values.size(), kNone),
        stores_(graph.arrays.size()) {}

  void run() {
    survey(graph_.root(), nullptr, nullptr);
    while (!pendingValues_.empty() || !pendingInstrs_.empty()) {
      if (pendingValues_.empty()) {
        const Instr* instr = pendingInstrs_.back();
        pendingInstrs_.pop_back();
        markInstr(instr);
      } else {
        const ValueId value = pendingValues_.back();
        pendingValues_.pop_back();
        markValue(value);
      }
    }
    sweep(graph_.root());
  }

 private:
  static constexpr uint32_t kNone = ~0U;

  /// One of the results that define a value. A phi has several.
  struct Lane {
    const Instr* instr;
    uint32_t index;
    uint32_t previous;  ///< In `definitions_`.
  };

  static bool isByLane(const Instr& instr) {
    return instr.kind == Kind::Lanewise || instr.kind == Kind::Move;
  }

  void survey(Block& block, const Instr* owner, const Instr* loop) {
    if (block.breaks) exits_[loop].push_back(owner);
    for (Instr* instr : block.instrs) {
      instr->block = &block;
      spend(2 * kEntrySteps + kAllocationSteps * instr->width());
      owners_[instr->number] = owner;
      for (uint32_t i = 0; i < instr->results.size(); ++i)
        definitions_.push_back(
            {instr, i, std::exchange(lastDefinitions_[instr->results[i]], definitions_.size())});
      if (instr->kind >= Kind::Output && instr->kind <= Kind::Discard) pendingInstrs_.push_back(instr);
      if (instr->kind == Kind::Effect)
        pendingValues_.insert(pendingValues_.end(), instr->results.begin(), instr->results.end());
      if (instr->kind == Kind::StoreArray) stores_[instr->id].push_back(instr);
      for (Block* inner : instr->blocks) {
        if (inner) survey(*inner, instr, instr->kind == Kind::Loop ? instr : loop);
      }
    }
  }

  void markValue(ValueId value) {
    if (liveValues_[value]) return;
    liveValues_[value] = true;
    for (uint32_t each = lastDefinitions_[value]; each != kNone; each = definitions_[each].previous) {
      const Lane& lane = definitions_[each];
      pendingInstrs_.push_back(lane.instr);
      if (makesDouble(*lane.instr)) pendingValues_.push_back(lane.instr->results[1 - lane.index]);
      if (!isByLane(*lane.instr)) continue;
      for (const Source& source : lane.instr->sources) pendingValues_.push_back(source.values[lane.index]);
    }
  }

  void markInstr(const Instr* instr) {
    if (!instr || liveInstrs_[instr->number]) return;
    liveInstrs_[instr->number] = true;
    const auto need = [&](std::vector<const Instr*> others) {
      pendingInstrs_.insert(pendingInstrs_.end(), others.begin(), others.end());
    };
    pendingInstrs_.push_back(owners_[instr->number]);
    if (instr->kind == Kind::Loop) need(std::move(exits_[instr]));
    if (instr->kind == Kind::LoadArray) need(std::exchange(stores_[instr->id], {}));
    if (isByLane(*instr)) return;
    for (const Source& source : instr->sources) {
      pendingValues_.insert(pendingValues_.end(), source.values.begin(), source.values.end());
    }
  }

  void sweep(Block& block) {
    std::erase_if(block.instrs, [&](const Instr* instr) { return !liveInstrs_[instr->number]; });
    for (Instr* instr : block.instrs) {
      size_t kept = 0;
      for (size_t i = 0; i < instr->results.size(); ++i) {
        if (!liveValues_[instr->results[i]]) continue;
        for (size_t s = 0; isByLane(*instr) && s < instr->sources.size(); ++s) {
          instr->sources[s].values[kept] = instr->sources[s].values[i];
        }
        instr->results[kept++] = instr->results[i];
      }
      instr->results.resize(kept);
      for (size_t s = 0; isByLane(*instr) && s < instr->sources.size(); ++s)
        instr->sources[s].values.resize(kept);
      for (Block* inner : instr->blocks) {
        if (inner) sweep(*inner);
      }
    }
  }

  Graph& graph_;
  std::vector<bool> liveValues_;
  std::vector<bool> liveInstrs_;
  std::vector<const Instr*> owners_;  ///< The If or Loop around each instruction.
  std::vector<Lane> definitions_;
  std::vector<uint32_t> lastDefinitions_;  ///< By value.
  std::vector<std::vector<const Instr*>> stores_;
  std::unordered_map<const Instr*, std::vector<const Instr*>> exits_;  ///< The branches by which a loop ends.
  Values pendingValues_;
  std::vector<const Instr*> pendingInstrs_;
};

}  // namespace

void removeDeadCode(Graph& graph) { Liveness(graph).run(); }

}  // namespace weft::hlsl
