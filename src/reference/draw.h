// One draw, from the input assembler to the output merger.
#pragma once

#include "core/commands.h"
#include "pipeline/counters.h"

namespace weft::reference {

class Observer;

/// Draws each primitive to its end before it starts the next. Every resource is a pipeline::HostResource.
/// Throws Error if a shader times out.
void draw(const core::Draw& command, pipeline::Counters& counters, Observer* observer = nullptr);

}  // namespace weft::reference
