// The record of one draw.
#pragma once

#include "inspect/catalog.h"
#include "inspect/rehearsal.h"

namespace weft::inspect {

/// Reads buffers and textures again, so it comes before the real draw.
Json drawRecord(Catalog& catalog, const core::Draw& draw, const Rehearsal& rehearsal);

}  // namespace weft::inspect
