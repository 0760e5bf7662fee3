// Passes over the intermediate form. Lowering has already inlined, unrolled, folded and reused values.
#pragma once

#include "hlsl/ir.h"

namespace weft::hlsl {

/// Runs every pass. With `precise`, a multiply and an add stay two instructions.
void optimise(Graph& graph, bool precise);

/// Drops each lane, branch and loop on which no output, effect or discard depends (dead_code.cpp).
void removeDeadCode(Graph& graph);

/// Replaces short branches with selections, and gets derivatives out of branches that pixels of one quad may
/// take differently (flatten.cpp).
void flattenBranches(Graph& graph);

/// Values that stand for others.
class Aliases {
 public:
  void set(ValueId from, ValueId to);
  ValueId resolve(ValueId value);
  void applyTo(Graph& graph);

 private:
  Values targets_;
};

}  // namespace weft::hlsl
