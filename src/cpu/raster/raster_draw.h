// What the tiles need to know about a draw.
#pragma once

#include "core/pipeline.h"
#include "cpu/raster/tile.h"

namespace weft::cpu {

/// When the pixel shader runs.
enum class Shading : uint8_t {
  Never,     ///< Only depth and stencil are written.
  Deferred,  ///< It replaces whole pixels, so it runs only for those still visible after a run of such draws.
  InOrder,
};

/// Where depth and stencil lie in a tile's planes.
struct DepthLayout {
  uint32_t depthBits = 0;  ///< 16 or 24 for UNORM, 32 for float, 0 with no buffer.
  uint32_t stencilWord = 0;
  uint32_t stencilShift = 0;
};

/// What a pipeline decides about the stages after the geometry ones.
struct RasterState {
  struct Options {
    bool clipsPixels = false;
    bool readOnlyDepth = false;
    bool readOnlyStencil = false;
    bool counts = false;
  };
  RasterState(const core::GraphicsPipelineDesc& desc, const Options& options);

  Shading shading = Shading::Never;
  // The samples that coverage is found for, and those of the targets. Each mask has only samples that exist.
  // The two differ only with a forced sample count.
  uint32_t sampleCount = 1;
  uint32_t sampleMask = 0;
  uint32_t targetSampleCount = 1;
  uint32_t targetSampleMask = 0;
  // While a query is open, either the early test or the pixel routine counts. The early test does if it has
  // the last word, and then each pixel that passes counts as an invocation, whether or not it is hidden
  // later.
  bool countsEarly = false;
  bool counts = false;
  bool hasShader = false;
  bool writesMemory = false;
  bool shadesEachSample = false;
  bool blends = false;
  uint32_t usedAttachments = 0;  ///< A bit for each.
  uint32_t writtenAttachments = 0;
  /// For each render target, the channels that change.
  std::array<uint8_t, core::kMaxRenderTargets> writeMasks = {};

  /// The tests before and after the shader. Either may be switched off.
  core::DepthStencilState earlyTest;
  core::DepthStencilState lateTest;
  DepthLayout depthLayout;
  core::RasterizerState rasterizer;

  /// Whether rasterizing can change or count anything.
  bool hasEffect() const {
    return targetSampleMask != 0 && (writtenAttachments != 0 || writesMemory || counts || countsEarly);
  }
  bool forcesSamples() const { return rasterizer.forcedSampleCount != 0; }
  bool testsLate() const { return lateTest.depthTest || lateTest.stencilTest; }
};

DepthLayout depthLayout(core::Format format);

/// What a pixel routine calls back to run the late test on one sample of `count` quads. `depths` has four for
/// each quad, or is null to use the primitive's. It takes and returns a bit for each pixel that survives.
using LateTestFunction = uint32_t(void* tester, const uint32_t* quads, uint32_t count, uint32_t sample,
                                  const float* depths, uint32_t covered);

struct RasterDraw {
  StageBindings bindings;
  std::array<float, 4> blendConstant = {};
  const RasterState* state = nullptr;
  const jit::Routine* routine = nullptr;
  core::Rect bounds;
  float minDepth = 0;
  float maxDepth = 0;
  uint8_t stencilReference = 0;
};

}  // namespace weft::cpu
