// Splits a compute shader at its barriers, so that one thread can run a whole group with plain loops.
//
// A region is all the code that can run from the start, or from one barrier, up to the next barrier or the
// end. Every vector of the group runs one region before any runs the next. Code that follows several
// barriers, such as the start of a loop around one, is in the region of each.
#pragma once

#include "cpu/shader/flow_tree.h"

namespace weft::cpu {

/// The first region is the start. They point into the tree. Throws Error if they grow too large.
std::vector<FlowNodes> splitAtBarriers(const FlowTree& tree);

/// For each region, the slots whose values at its start may be read, in it or later.
std::vector<std::vector<bool>> findLiveSlots(const Slots& slots, const std::vector<FlowNodes>& regions);

}  // namespace weft::cpu
