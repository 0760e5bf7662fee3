// Finds which values and branches may differ between lanes. All others stay scalar in the generated code.
#pragma once

#include "cpu/shader/emitter.h"
#include "cpu/shader/flow_tree.h"

namespace weft::cpu {

/// Sets each node's `divergent` and `varying`. Wherever this finds a value uniform, emitting it must give a
/// scalar; the reverse need not hold.
void findDivergence(FlowTree& tree, const ShaderInputs& inputs);

/// The same for trees that lead to one another through Barrier nodes, starting from the first. Returns, for
/// each, the slots that may vary at its start.
std::vector<std::vector<bool>> findDivergence(const Slots& slots, std::span<FlowNodes> regions,
                                              const ShaderInputs& inputs);

}  // namespace weft::cpu
