// Why a primitive did not cover a pixel.
#pragma once

#include "inspect/rehearsal.h"

namespace weft::inspect {

/// Sets the fate of a primitive that covered no sample of the pixel. Returns false if it was nowhere near.
bool explainMiss(const core::DrawState& state, Point pixel, PrimitiveStory& story);

/// Whether a viewport is set, and has an area.
bool hasViewport(const core::DrawState& state, uint32_t index);

}  // namespace weft::inspect
