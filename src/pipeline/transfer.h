// The commands that move or fill texels without drawing, on host resources.
#pragma once

#include "core/commands.h"

namespace weft {
class WorkerPool;
}

namespace weft::pipeline {

void run(const core::CopyBuffer& copy);
/// The workers, if any, share a large copy.
void run(const core::CopyTexture& copy, WorkerPool* workers = nullptr);
void run(const core::ClearRenderTarget& clear);
void run(const core::ClearDepthStencil& clear);
void run(const core::ClearUnorderedView& clear);

/// Box-filters in linear light, weighting by area where a size is odd.
void run(const core::GenerateMips& command, WorkerPool& workers);

void run(const core::Resolve& resolve, WorkerPool& workers);

}  // namespace weft::pipeline
