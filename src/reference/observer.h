// Watching a draw as it passes through the stages.
#pragma once

#include "pipeline/viewport.h"
#include "reference/input_assembler.h"
#include "reference/output_merger.h"
#include "reference/pixel.h"
#include "reference/sampler.h"

namespace weft::reference {

/// A primitive as the rasterizer gets it.
struct RasterInput {
  std::vector<pipeline::ClipPosition> positions;
  uint32_t viewport = 0;
  uint32_t slice = 0;
  bool rejectedByDistances = false;
};

/// A pixel shader's sample, gather or load instruction.
struct TextureRead {
  const shader::Instruction* instruction = nullptr;
  BindingElement viewElement;
  const core::ShaderView* view = nullptr;
  std::optional<BindingElement> samplerElement;  ///< A load has none.
  const core::Sampler* sampler = nullptr;
  SampleRequest request;  ///< A load's coordinate holds integers' bits.
  Register result{};
};

/// An observed draw is a rehearsal for one pixel of its targets' first slice. It writes that pixel, and
/// nothing else: no other pixel, no unordered view and no stream output. The calls come in this order.
class Observer {
 public:
  Observer(int32_t column, int32_t row) : x(column), y(row) {}
  virtual ~Observer() = default;

  virtual void assembled(const AssembledPrimitive& primitive) = 0;
  /// `samples` is the coverage before the sample mask and the clip distances.
  virtual void covered(const Pixel& pixel, uint32_t samples) = 0;
  /// Early tests come before the shader's calls, and late ones after them.
  virtual void tested(uint32_t sample, const DepthStencilInput& input, DepthStencilResult result) = 0;
  virtual void read(const TextureRead& read) = 0;
  virtual void discarded(const shader::Instruction& instruction) = 0;
  virtual void shaded(const Invocation& result) = 0;
  virtual void merged(uint32_t sample) = 0;
  /// Ends each primitive that reaches the rasterizer, whatever became of it.
  virtual void rasterized(const RasterInput& input) = 0;

  const int32_t x;
  const int32_t y;
};

}  // namespace weft::reference
