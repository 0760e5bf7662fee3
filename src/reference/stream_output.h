// Stream output (§14).
#pragma once

#include "reference/stage.h"

namespace weft::reference {

/// Appends a primitive to all the buffers of its stream, or to none if one of them lacks the room. A stream
/// that the declaration does not name is neither written nor counted.
void streamOut(const core::DrawState& state, const Primitive& primitive, core::StreamStatistics& statistics);

}  // namespace weft::reference
