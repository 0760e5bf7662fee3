// The record of one texture instruction.
#pragma once

#include "inspect/catalog.h"
#include "reference/observer.h"

namespace weft::inspect {

/// Takes the sampler's steps again, so the texture must be as the instruction found it.
Json sampleRecord(Catalog& catalog, const core::Shader& shader, const reference::TextureRead& read);

}  // namespace weft::inspect
