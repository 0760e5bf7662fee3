// The order of the passes, and the small ones: needless phis, source modifiers, mad and _sat.
#include "hlsl/optimise.h"

#include <algorithm>
#include <map>
#include <optional>

namespace weft::hlsl {
namespace {

using Kind = Instr::Kind;

bool isArithmetic(const Instr& instr) {
  return instr.kind == Kind::Lanewise ||
         (instr.kind == Kind::Fetch && instr.opcode >= Opcode::Dp2 && instr.opcode <= Opcode::Dp4);
}

/// A phi that is only ever given one value, or itself, is that value.
void removeNeedlessPhis(Graph& graph) {
  std::map<ValueId, Values> given;
  forEachInstr(graph.root(), [&](const Instr& instr) {
    for (size_t i = 0; instr.kind == Kind::Move && i < instr.results.size(); ++i) {
      spend(kEntrySteps);
      given[instr.results[i]].push_back(instr.sources[0].values[i]);
    }
  });
  Aliases aliases;
  const auto replace = [&](const std::pair<const ValueId, Values>& entry) {
    spend(kAllocationSteps * (2 + entry.second.size()));
    Values others;
    for (const ValueId value : entry.second) {
      if (aliases.resolve(value) != entry.first) others.push_back(aliases.resolve(value));
    }
    if (others.empty() || others != Values(others.size(), others[0])) return false;
    aliases.set(entry.first, others[0]);
    return true;
  };
  while (std::erase_if(given, replace) != 0) continue;
  aliases.applyTo(graph);
}

class Combiner {
 public:
  explicit Combiner(Graph& graph) : graph_(graph), uses_(graph.values.size()) {
    forEachInstr(graph.root(), [&](const Instr& instr) {
      for (const Source& source : instr.sources) {
        for (const ValueId value : source.values) ++uses_[value];
      }
    });
  }

  void foldModifiers(Instr& instr) const {
    for (size_t i = 0; isArithmetic(instr) && i < instr.sources.size(); ++i) {
      Source& source = instr.sources[i];
      if (instr.opcode == Opcode::IAdd) {
        if (const auto inner = sourcesOf(source, Opcode::INeg)) source = {(*inner)[0].values, true};
      } else if (instr.opcode == Opcode::Mov || shader::info(instr.opcode).sources[i] == 'f') {
        if (const auto inner = sourcesOf(source, Opcode::Mov)) source = modified((*inner)[0], source);
      }
    }
  }

  void fuseMultiplyAdd(Instr& instr) const {
    if (instr.kind != Kind::Lanewise || (instr.opcode != Opcode::Add && instr.opcode != Opcode::IAdd)) return;
    const bool real = instr.opcode == Opcode::Add;
    for (size_t side = 0; side < 2; ++side) {
      const Source& product = instr.sources[side];
      auto factors = sourcesOf(product, real ? Opcode::Mul : Opcode::IMul);
      if (!factors || product.absolute || !onlyFeeds(product, instr)) continue;
      (*factors)[0].negate ^= product.negate;
      factors->push_back(instr.sources[1 - side]);
      instr.sources = std::move(*factors);
      instr.opcode = real ? Opcode::Mad : Opcode::IMad;
      return;
    }
  }

  void foldSaturate(const Instr& instr, Aliases& aliases) const {
    if (!instr.saturate || instr.opcode != Opcode::Mov) return;
    const Source& source = instr.sources[0];
    Instr* def = graph_[source.values[0]].def;
    if (!def || !isArithmetic(*def) || shader::info(def->opcode).destinations[0] != 'f') return;
    if (source.negate || source.absolute || source.values != def->results || !onlyFeeds(source, instr))
      return;
    def->saturate = true;
    for (size_t i = 0; i < instr.results.size(); ++i) aliases.set(instr.results[i], source.values[i]);
  }

 private:
  static Source modified(Source inner, const Source& outer) {
    inner.negate = outer.absolute ? outer.negate : inner.negate != outer.negate;
    inner.absolute |= outer.absolute;
    return inner;
  }

  bool onlyFeeds(const Source& source, const Instr& user) const {
    return std::all_of(source.values.begin(), source.values.end(), [&](ValueId value) {
      return graph_[value].def->block == user.block &&
             uses_[value] == std::count(source.values.begin(), source.values.end(), value);
    });
  }

  /// If `opcode` made every value of `source`, with like modifiers, the operands from which it made them.
  std::optional<std::vector<Source>> sourcesOf(const Source& source, Opcode opcode) const {
    spend(kAllocationSteps);
    std::vector<Source> operands;
    for (const ValueId value : source.values) {
      const Instr* def = graph_[value].def;
      if (!def || def->kind != Kind::Lanewise || def->opcode != opcode || def->saturate) return std::nullopt;
      const size_t lane = std::find(def->results.begin(), def->results.end(), value) - def->results.begin();
      for (size_t i = 0; i < def->sources.size(); ++i) {
        const Source& from = def->sources[i];
        if (i == operands.size()) operands.push_back({{}, from.negate, from.absolute});
        if (operands[i].negate != from.negate || operands[i].absolute != from.absolute) return std::nullopt;
        operands[i].values.push_back(from.values[lane]);
      }
    }
    return operands;
  }

  Graph& graph_;
  std::vector<ptrdiff_t> uses_;
};

}  // namespace

void Aliases::set(ValueId from, ValueId to) {
  while (targets_.size() <= from) targets_.push_back(static_cast<ValueId>(targets_.size()));
  targets_[from] = resolve(to);
}

ValueId Aliases::resolve(ValueId value) {
  ValueId end = value;
  while (end < targets_.size() && targets_[end] != end) end = targets_[end];
  while (value != end) value = std::exchange(targets_[value], end);
  return end;
}

void Aliases::applyTo(Graph& graph) {
  if (targets_.empty()) return;
  forEachInstr(graph.root(), [&](Instr& instr) {
    for (Source& source : instr.sources) {
      for (ValueId& value : source.values) value = resolve(value);
    }
  });
}

void optimise(Graph& graph, bool precise) {
  beginActivity("optimising");
  removeNeedlessPhis(graph);
  removeDeadCode(graph);
  flattenBranches(graph);
  removeDeadCode(graph);
  const auto combine = [&](const std::function<void(const Combiner&, Instr&, Aliases&)>& step) {
    const Combiner combiner(graph);
    Aliases aliases;
    forEachInstr(graph.root(), [&](Instr& instr) { step(combiner, instr, aliases); });
    aliases.applyTo(graph);
    removeDeadCode(graph);
  };
  combine([](const Combiner& combiner, Instr& instr, Aliases&) { combiner.foldModifiers(instr); });
  if (!precise)
    combine([](const Combiner& combiner, Instr& instr, Aliases&) { combiner.fuseMultiplyAdd(instr); });
  combine([](const Combiner& combiner, Instr& instr, Aliases& aliases) {
    combiner.foldSaturate(instr, aliases);
  });
}

}  // namespace weft::hlsl
