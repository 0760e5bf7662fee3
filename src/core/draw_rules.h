// What follows from a draw's pipeline and state, and is the same on every adapter.
#pragma once

#include "core/commands.h"
#include "shader/program.h"

namespace weft::core {

/// Null if the hull shader passes its control points through (§10.6).
const shader::HullPhase* controlPointPhase(const shader::Program& hull);

/// The pixels that both have. It may be empty.
Rect intersect(const Rect& a, const Rect& b);

/// The pixels that a draw may touch through one viewport: inside it, its scissor rectangle and all the
/// targets (§15.7). Empty for a viewport that is not set.
Rect drawBounds(const DrawState& state, uint32_t viewport);

/// The slices that all the targets have. SV_RenderTargetArrayIndex past them chooses the first (§15.15).
uint32_t layerCount(const RenderTargets& targets);

bool hasTargets(const GraphicsPipelineDesc& desc);

/// The samples of the targets that can be written. With no target, the mask has no effect (§3.5.6.4).
uint32_t targetSampleMask(const GraphicsPipelineDesc& desc);

/// Whether the pixel shader runs once for each of several samples (§3.5.4).
bool shadesPerSample(const GraphicsPipelineDesc& desc);

// Of a pixel shader.
bool writesDepth(const shader::Program& program);
/// A target whose register it does not declare is left alone (§16.9.1).
bool writesTarget(const shader::Program& program, uint32_t target);

/// The logarithm of an index's bytes.
inline uint32_t indexShift(const IndexBufferView& view) { return view.format == Format::R16Uint ? 1 : 2; }

inline uint32_t indexCount(const IndexBufferView& view) { return view.range.size >> indexShift(view); }

/// The indices of a draw that lie in its view. Those before and after them are 0 (§8.19.2).
struct HeldIndices {
  uint32_t skipped = 0;  ///< How many come before, until their address wraps to the view's start (§8.19.1).
  uint32_t first = 0;    ///< Counted from the view's start.
  uint32_t count = 0;
};

HeldIndices heldIndices(const IndexBufferView& view, uint32_t first, uint32_t count);

/// Throws Error if the program uses what no adapter implements.
void checkImplemented(const shader::Program& program);

}  // namespace weft::core
