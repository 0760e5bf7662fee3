// Groups the values that are used together, then gives each group a register by linear scan.
#include "hlsl/allocate.h"

#include <algorithm>
#include <bit>
#include <map>

#include "hlsl/builder.h"

namespace weft::hlsl {
namespace {

using Kind = Instr::Kind;

class Allocator {
 public:
  Allocator(Graph& graph, const Ports& ports, const Location& entry)
      : graph_(graph), ports_(ports), entry_(entry) {}

  Allocation run() {
    grow();
    forEachInstr(graph_.root(), [&](const Instr& instr) {
      if (instr.kind != Kind::Move) unite(instr.results);
      if (makesDouble(instr)) doubles_.insert(groupOf_[instr.results[0]]);
    });
    makeOperandsWhole(graph_.root());
    if (!ports_.writesVertices) writeOutputsDirectly();
    forEachInstr(graph_.root(), [&](const Instr& instr) { uniteForFewerInstructions(instr); });
    measure(graph_.root());
    scan();
    return std::move(allocation_);
  }

 private:
  struct Interval {
    uint32_t start = 0;  ///< 0 until the value is defined.
    uint32_t end = 0;
  };
  struct OpenLoop {
    uint32_t start;
    Values outliving;  ///< Defined before the loop and used in it.
  };

  void grow() {
    for (auto value = static_cast<ValueId>(groupOf_.size()); value < graph_.values.size(); ++value) {
      spend(3 * kAllocationSteps);
      groupOf_.push_back(value);
      members_.push_back({value});
    }
    allocation_.homes.resize(graph_.values.size());
    intervals_.resize(graph_.values.size());
  }

  bool isInTemp(ValueId value) const {
    return graph_[value].isTemporary() && allocation_.homes[value].type == shader::RegisterType::Temp;
  }

  /// Puts `values` in one register if they and their present companions fit.
  bool unite(const Values& values) {
    spend(kAllocationSteps);
    Values groups;
    size_t size = 0;
    for (const ValueId value : values) {
      if (!isInTemp(value)) return false;
      if (std::find(groups.begin(), groups.end(), groupOf_[value]) != groups.end()) continue;
      size += members_[groups.emplace_back(groupOf_[value])].size();
    }
    const auto isDouble = [&](ValueId group) { return doubles_.contains(group); };
    if (size > kLanes || (groups.size() > 1 && std::ranges::any_of(groups, isDouble))) return false;
    for (size_t i = 1; i < groups.size(); ++i) {
      for (const ValueId value : std::exchange(members_[groups[i]], {})) {
        groupOf_[value] = groups[0];
        members_[groups[0]].push_back(value);
      }
    }
    return true;
  }

  Values copy(const Values& values, Builder& builder) {
    Instr& instr = builder.append({.sources = {{values}}});
    for (size_t i = 0; i < values.size(); ++i)
      instr.results.push_back(graph_.add({.kind = Value::Kind::Result, .def = &instr}));
    grow();
    unite(instr.results);
    return instr.results;
  }

  /// A double lies in x and y, or in z and w.
  void align(Values& words, Builder& builder) {
    const Value low = graph_[words[0]];
    const Value high = graph_[words[1]];
    const bool inBuffer = low.kind == Value::Kind::Uniform && builder.together(words) && low.part % 2 == 0 &&
                          high.part == low.part + 1;
    const ValueId group = groupOf_[words[0]];
    if (inBuffer || builder.allConstant(words) || (doubles_.contains(group) && members_[group] == words))
      return;
    words = copy(words, builder);
    doubles_.insert(groupOf_[words[0]]);
  }

  void makeOperandsWhole(Block& block) {
    Builder builder(graph_, block);
    std::map<Values, Values> copies;
    for (Instr* instr : std::exchange(block.instrs, {})) {
      builder.setLocation(instr->location);
      const auto replace = [&](Values& values) {
        Values& known = copies[values];
        if (known.empty()) known = copy(values, builder);
        values = known;
      };
      const auto makeIndex = [&](ValueId& index) {
        if (graph_[index].kind != Value::Kind::Input && graph_[index].kind != Value::Kind::Uniform) return;
        Values values{index};
        replace(values);
        index = values[0];
      };
      for (Source& source : instr->sources) {
        Values& values = source.values;
        if (values.empty()) continue;
        if (graph_[values[0]].kind == Value::Kind::Object) {
          makeIndex(values.back());
        } else if (takesDouble(*instr, &source - instr->sources.data())) {
          align(values, builder);
        } else if ((instr->kind == Kind::Fetch || instr->kind == Kind::Effect) &&
                   (graph_[values[0]].isTemporary() ? !unite(values) : !builder.together(values))) {
          replace(values);
        }
      }
      if (instr->kind >= Kind::LoadUniform && instr->kind <= Kind::StoreArray)
        makeIndex(instr->sources[0].values[0]);
      if (instr->kind == Kind::Move) separate(*instr, builder);
      for (Block* inner : instr->blocks) {
        if (inner) makeOperandsWhole(*inner);
      }
      block.instrs.push_back(instr);
    }
  }

  /// A Move at the end of a loop may read a phi that it also sets, as a swap does.
  void separate(Instr& move, Builder& builder) {
    spend(move.results.size() * kEntrySteps);
    const std::set<ValueId> written(move.results.begin(), move.results.end());
    for (size_t i = 0; i < move.results.size(); ++i) {
      ValueId& value = move.sources[0].values[i];
      if (value != move.results[i] && written.contains(value)) value = copy({value}, builder)[0];
    }
  }

  void writeOutputsDirectly() {
    std::vector<uint32_t> uses(graph_.values.size());
    std::map<ValueId, Home> wanted;
    forEachInstr(graph_.root(), [&](const Instr& instr) {
      for (const Source& source : instr.sources) {
        for (const ValueId value : source.values) ++uses[value];
      }
      if (instr.kind != Kind::Output || ports_.outputs[instr.id].registerType != shader::RegisterType::Output)
        return;
      for (size_t i = 0; i < instr.parts.size(); ++i) {
        wanted[instr.sources[0].values[i]] = {shader::RegisterType::Output,
                                              ports_.outputs[instr.id].element.reg, instr.parts[i]};
      }
    });
    for (const auto& [value, home] : wanted) {
      if (graph_[value].kind != Value::Kind::Result || doubles_.contains(groupOf_[value])) continue;
      const Values& group = members_[groupOf_[value]];
      const uint32_t reg = home.reg;
      const bool onlyOutput = std::all_of(group.begin(), group.end(), [&](ValueId each) {
        return uses[each] == 1 && wanted.contains(each) && wanted[each].reg == reg;
      });
      if (onlyOutput) allocation_.homes[value] = home;
    }
  }

  void uniteForFewerInstructions(const Instr& instr) {
    if (instr.kind != Kind::Move) {
      for (const Source& source : instr.sources) unite(source.values);
      return;
    }
    const Values& from = instr.sources[0].values;
    for (size_t i = 1; i < from.size(); ++i) {
      if (groupOf_[from[i - 1]] == groupOf_[from[i]] && from[i - 1] != from[i])
        unite({instr.results[i - 1], instr.results[i]});
    }
  }

  void touch(ValueId value) {
    if (!isInTemp(value)) return;
    spend(20 + loops_.size());
    Interval& interval = intervals_[value];
    if (interval.start == 0) interval.start = position_;
    interval.end = position_;
    const auto loop = std::find_if(loops_.begin(), loops_.end(),
                                   [&](const OpenLoop& each) { return each.start > interval.start; });
    if (loop != loops_.end()) loop->outliving.push_back(value);
  }

  void measure(const Block& block) {
    for (const Instr* instr : block.instrs) {
      ++position_;
      for (const Source& source : instr->sources) {
        for (const ValueId value : source.values) touch(value);
      }
      for (const ValueId value : instr->results) touch(value);
      if (instr->kind == Kind::Loop) loops_.push_back({position_});
      for (const Block* inner : instr->blocks) {
        if (inner) measure(*inner);
      }
      if (instr->kind != Kind::Loop) continue;
      for (const ValueId value : loops_.back().outliving) intervals_[value].end = position_;
      loops_.pop_back();
    }
  }

  void scan() {
    std::vector<std::pair<uint32_t, ValueId>> order;
    for (ValueId group = 0; group < members_.size(); ++group) {
      uint32_t start = ~0U;
      for (const ValueId value : members_[group]) {
        if (intervals_[value].start != 0) start = std::min(start, intervals_[value].start);
      }
      if (start != ~0U) order.emplace_back(start, group);
    }
    std::sort(order.begin(), order.end());
    std::vector<std::array<uint32_t, kLanes>> busyUntil;
    for (const auto& entry : order) {
      Values& group = members_[entry.second];
      std::sort(group.begin(), group.end());
      const bool isDouble = doubles_.contains(entry.second);
      // The components that the group may take, as a mask.
      const auto roomIn = [&](const std::array<uint32_t, kLanes>& components) {
        uint32_t mask = 0;
        for (size_t i = 0; i < kLanes; ++i) mask |= components[i] < entry.first ? 1U << i : 0;
        constexpr uint32_t kLowWords = 0b0101;
        return isDouble ? (mask & mask >> 1 & kLowWords) * 3 : mask;
      };
      const auto roomy = std::ranges::find_if(busyUntil, [&](const auto& components) {
        const uint32_t room = roomIn(components);
        return room != 0 && std::popcount(room) >= std::ssize(group);
      });
      const auto reg = static_cast<uint32_t>(roomy - busyUntil.begin());
      spend(kEntrySteps + 3 * reg);
      if (reg == shader::kMaxTemps)
        error(entry_, Code::LimitExceeded, "the shader needs more than {} temporary registers", reg);
      if (reg == busyUntil.size()) busyUntil.emplace_back();
      uint32_t room = roomIn(busyUntil[reg]);
      for (const ValueId value : group) {
        const auto component = static_cast<uint8_t>(std::countr_zero(room));
        room &= room - 1;
        busyUntil[reg][component] = intervals_[value].end;
        allocation_.homes[value] = {shader::RegisterType::Temp, reg, component};
      }
    }
    allocation_.tempCount = busyUntil.size();
  }

  Graph& graph_;
  const Ports& ports_;
  Location entry_;
  Allocation allocation_;
  Values groupOf_;
  std::vector<Values> members_;
  std::set<ValueId> doubles_;  ///< The groups that are one double each.
  std::vector<Interval> intervals_;
  std::vector<OpenLoop> loops_;
  uint32_t position_ = 0;
};

}  // namespace

Allocation allocateRegisters(Graph& graph, const Ports& ports, const Location& entry) {
  return Allocator(graph, ports, entry).run();
}

}  // namespace weft::hlsl
