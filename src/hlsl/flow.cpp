// Builds single-assignment form over structured control flow.
#include "hlsl/flow.h"

#include <algorithm>
#include <map>

#include "hlsl/limits.h"

namespace weft::hlsl {
namespace {

constexpr uint32_t kComfortableNesting = 6;
constexpr uint64_t kSlotSteps = 6;  // To copy one, keep it, and merge it.

}  // namespace

ValueId Flow::newPhi() { return builder_.graph().add({Value::Kind::Phi}); }

void Flow::move(Block* block, Values phis, Values values) {
  if (phis.empty()) return;
  Block* current = builder_.block();
  builder_.setBlock(block);
  builder_.append({.kind = Instr::Kind::Move, .results = std::move(phis), .sources = {{std::move(values)}}});
  builder_.setBlock(current);
}

Values Flow::copySlots() const {
  spend(2 * kAllocationSteps + slots_.size() * kSlotSteps);
  return slots_;
}

void Flow::arrive(Edges& arrivals) {
  if (reachable_) arrivals.push_back({builder_.block(), copySlots()});
}

Flow::Mark Flow::mark() const {
  Mark mark{builder_.mark(), copySlots(), pending_.size()};
  spend(regions_.size() * kSlotSteps);
  for (const RegionState& region : regions_) mark.escapes.push_back(region.escapes.size());
  return mark;
}

void Flow::rewind(Mark mark) {
  builder_.rewind(mark.code);
  slots_ = std::move(mark.slots);
  reachable_ = true;
  pending_.resize(mark.pending);
  regions_.resize(mark.escapes.size());
  for (size_t i = 0; i < regions_.size(); ++i) regions_[i].escapes.resize(mark.escapes[i]);
}

void Flow::branch(ValueId test, Instr::Hint hint, const Action& yes, const Action& no) {
  if (const std::optional<uint32_t> bits = builder_.bitsOf(test)) {
    if (const Action& taken = *bits != 0 ? yes : no) taken();
    return;
  }
  branch({.kind = Instr::Kind::If, .sources = {{{test}}}, .hint = hint}, yes, no);
}

void Flow::branch(Instr instr, const Action& yes, const Action& no) {
  Block* anchor = builder_.block();
  if (anchor->depth >= kMaxBranchNesting) {
    error(builder_.location(), Code::LimitExceeded, "branches nest more than {} deep", kMaxBranchNesting);
  }
  const std::array<Block*, 2> blocks = {builder_.newBlock(), builder_.newBlock()};
  instr.blocks = blocks;
  builder_.perform(std::move(instr));
  const size_t mark = pending_.size();
  const Values before = copySlots();
  Edges arrivals;
  for (size_t side = 0; side < blocks.size(); ++side) {
    builder_.setBlock(blocks[side]);
    slots_ = before;
    reachable_ = true;
    if (const Action& action = side == 0 ? yes : no) action();
    arrive(arrivals);
  }
  join(anchor, std::move(arrivals), mark, false);
}

Flow::Region Flow::open() {
  regions_.push_back({builder_.block(), pending_.size()});
  return regions_.size() - 1;
}

void Flow::jump(Region target) {
  if (!reachable_) return;
  Edges* edges = &pending_;
  spend(regions_.size() - target);
  for (Region region = target; region < regions_.size(); ++region) {
    if (regions_[region].isLoop) edges = &regions_[region].escapes;
  }
  builder_.block()->breaks = edges != &pending_;
  arrive(*edges);
  edges->back().target = target;
  reachable_ = false;
}

void Flow::close() {
  RegionState region = std::move(regions_.back());
  regions_.pop_back();
  if (!region.isLoop && pending_.size() == region.mark) return builder_.setBlock(region.anchor);
  spend((pending_.size() - region.mark) * kAllocationSteps);
  std::move(region.escapes.begin(), region.escapes.end(), std::back_inserter(pending_));
  const auto arriving =
      std::stable_partition(pending_.begin() + static_cast<ptrdiff_t>(region.mark), pending_.end(),
                            [&](const Edge& edge) { return edge.target != regions_.size(); });
  Edges arrivals(std::make_move_iterator(arriving), std::make_move_iterator(pending_.end()));
  pending_.erase(arriving, pending_.end());
  arrive(arrivals);
  join(region.anchor, std::move(arrivals), region.mark, region.isLoop);
}

void Flow::limitNesting(Region region) {
  Block* anchor = regions_[region].anchor;
  if (!reachable_ || builder_.block()->depth < anchor->depth + kComfortableNesting) return;
  Edges arrivals;
  arrive(arrivals);
  join(anchor, std::move(arrivals), regions_[region].mark, true);
}

void Flow::loop(const std::vector<uint32_t>& changing, const std::function<void(Region)>& body) {
  Values phis;
  for (size_t i = 0; i < changing.size(); ++i) phis.push_back(newPhi());
  const auto feedPhis = [&] {
    Values values;
    for (const uint32_t slot : changing) values.push_back(slots_[slot]);
    move(builder_.block(), phis, std::move(values));
  };
  feedPhis();
  for (size_t i = 0; i < changing.size(); ++i) slots_[changing[i]] = phis[i];
  const Region region = open();
  regions_[region].isLoop = true;
  builder_.setBlock(builder_.append({.kind = Instr::Kind::Loop, .blocks = {builder_.newBlock()}}).blocks[0]);
  body(region);
  if (reachable_) feedPhis();
  reachable_ = false;
  close();
}

Values Flow::merge(const Edges& edges) {
  const Graph& graph = builder_.graph();
  Values merged = edges[0].slots;
  if (edges.size() == 1) return merged;
  Values phis;
  std::vector<size_t> differing;
  for (size_t slot = 0; slot < merged.size(); ++slot) {
    if (std::ranges::all_of(edges, [&](const Edge& edge) { return edge.slots[slot] == merged[slot]; }))
      continue;
    bool same = true;
    for (const Edge& edge : edges) {
      // An object cannot be chosen at run time, so one that is set on some paths counts as set on all.
      const ValueId value = edge.slots[slot];
      if (merged[slot] == kZero && graph[value].kind == Value::Kind::Object) merged[slot] = value;
      same &= value == merged[slot] || (value == kZero && graph[merged[slot]].kind == Value::Kind::Object);
    }
    if (same) continue;
    differing.push_back(slot);
    merged[slot] = phis.emplace_back(newPhi());
  }
  for (const Edge& edge : edges) {
    Values values;
    for (const size_t slot : differing) values.push_back(edge.slots[slot]);
    move(edge.block, phis, std::move(values));
  }
  return merged;
}

void Flow::join(Block* anchor, Edges arrivals, size_t mark, bool atAnchor) {
  reachable_ = !arrivals.empty();
  if (!atAnchor && arrivals.size() <= 1 && pending_.size() > mark) {
    if (reachable_) {
      builder_.setBlock(arrivals[0].block);
      slots_ = std::move(arrivals[0].slots);
    }
    return;
  }
  spend((1 + pending_.size() - mark) * kEntrySteps);
  std::map<Region, Edges> leaving;
  for (size_t i = mark; i < pending_.size(); ++i)
    leaving[pending_[i].target].push_back(std::move(pending_[i]));
  pending_.resize(mark);
  std::map<Region, ValueId> flags;
  for (const auto& [target, edges] : leaving) flags[target] = newPhi();
  const auto setFlags = [&](const Edges& edges, std::optional<Region> taken) {
    for (const Edge& edge : edges) {
      for (const auto& [target, flag] : flags) {
        move(edge.block, {flag}, {builder_.constant(target == taken ? kTrueBits : 0)});
      }
    }
  };
  setFlags(arrivals, std::nullopt);
  std::map<Region, Values> states;
  for (const auto& [target, edges] : leaving) {
    setFlags(edges, target);
    states[target] = merge(edges);
  }
  if (reachable_) slots_ = merge(arrivals);
  builder_.setBlock(anchor);
  for (auto& state : states) {
    const bool onlyWayOn = arrivals.empty() && state.first == states.rbegin()->first;
    reachable_ = true;
    const auto leave = [&] {
      slots_ = std::move(state.second);
      jump(state.first);
    };
    branch(onlyWayOn ? builder_.constant(kTrueBits) : flags[state.first], Instr::Hint::None, leave, nullptr);
  }
}

}  // namespace weft::hlsl
