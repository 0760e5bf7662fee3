// One dispatch of a compute shader (§18).
#pragma once

#include "core/commands.h"

namespace weft::reference {

/// Runs one group after another, with each group's threads in lock step. A shader that loops without end is
/// reported, and ends the dispatch.
void dispatch(const core::Dispatch& command, core::PipelineStatistics& statistics);

}  // namespace weft::reference
