// The buffers of stream output, and the counts of the bytes that they hold.
#pragma once

#include "core/commands.h"

namespace weft::vulkan {

class Recorder;

// Both go inside rendering, around a draw whose pipeline streams out and is already bound.
void beginStreamOutput(Recorder& recorder, const core::DrawState& state);
void endStreamOutput(Recorder& recorder, const core::DrawState& state);

}  // namespace weft::vulkan
