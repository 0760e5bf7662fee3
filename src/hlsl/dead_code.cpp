// Dead code removal, by marking back from the shader's effects.
#include <unordered_map>
#include <unordered_set>

#include "hlsl/optimise.h"

namespace weft::hlsl {
namespace {

using Kind = Instr::Kind;

class Liveness {
 public:
  explicit Liveness(Graph& graph)
      : graph_(graph), liveValues_(graph.values.size()), stores_(graph.arrays.size()) {}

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
  struct Lane {
    const Instr* instr;
    size_t index;
  };

  static bool isByLane(const Instr& instr) {
    return instr.kind == Kind::Lanewise || instr.kind == Kind::Move;
  }

  void survey(Block& block, const Instr* owner, const Instr* loop) {
    if (block.breaks) exits_[loop].push_back(owner);
    for (Instr* instr : block.instrs) {
      instr->block = &block;
      owners_[instr] = owner;
      for (size_t i = 0; i < instr->results.size(); ++i) definitions_.insert({instr->results[i], {instr, i}});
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
    for (auto [each, end] = definitions_.equal_range(value); each != end; ++each) {
      const Lane& lane = each->second;
      pendingInstrs_.push_back(lane.instr);
      if (makesDouble(*lane.instr)) pendingValues_.push_back(lane.instr->results[1 - lane.index]);
      if (!isByLane(*lane.instr)) continue;
      for (const Source& source : lane.instr->sources) pendingValues_.push_back(source.values[lane.index]);
    }
  }

  void markInstr(const Instr* instr) {
    if (!instr || !liveInstrs_.insert(instr).second) return;
    const auto need = [&](std::vector<const Instr*> others) {
      pendingInstrs_.insert(pendingInstrs_.end(), others.begin(), others.end());
    };
    pendingInstrs_.push_back(owners_[instr]);
    if (instr->kind == Kind::Loop) need(std::move(exits_[instr]));
    if (instr->kind == Kind::LoadArray) need(std::exchange(stores_[instr->id], {}));
    if (isByLane(*instr)) return;
    for (const Source& source : instr->sources) {
      pendingValues_.insert(pendingValues_.end(), source.values.begin(), source.values.end());
    }
  }

  void sweep(Block& block) {
    std::erase_if(block.instrs, [&](const Instr* instr) { return !liveInstrs_.contains(instr); });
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
  std::vector<std::vector<const Instr*>> stores_;
  std::unordered_set<const Instr*> liveInstrs_;
  std::unordered_multimap<ValueId, Lane> definitions_;
  std::unordered_map<const Instr*, const Instr*> owners_;
  std::unordered_map<const Instr*, std::vector<const Instr*>> exits_;  ///< The branches by which a loop ends.
  Values pendingValues_;
  std::vector<const Instr*> pendingInstrs_;
};

}  // namespace

void removeDeadCode(Graph& graph) { Liveness(graph).run(); }

}  // namespace weft::hlsl
