// What a container says about its program as a whole: instruction counts (STAT) and optional features (SFI0).
#pragma once

#include <array>

#include "shader/container.h"
#include "shader/program.h"

namespace weft::shader {

struct Statistics {
  /// The position of each word. Model 4 stops before kGeometryInstances.
  enum Counter {
    kInstructions,
    kTemps,
    kDefinitions,
    kDeclarations,
    kFloats,
    kInts,
    kUints,
    kStaticFlow,
    kDynamicFlow,
    kMacros,
    kTempArrays,
    kArrayAccesses,
    kCuts,
    kEmits,
    kSamples,
    kLoads,
    kComparisons,
    kBiases,
    kGradients,
    kMoves,
    kConditionalMoves,
    kConversions,
    kBitwise,
    kInputPrimitive,
    kOutputTopology,
    kMaxOutputVertices,
    kSampleFrequency = 28,
    kGeometryInstances,
    kControlPoints,
    kTessellatorOutput,
    kPartitioning,
    kDomain,
    kBarriers,
    kAtomics,
    kStores,
    kCounterCount,
  };
  std::array<uint32_t, kCounterCount> counts{};

  uint32_t operator[](Counter counter) const { return counts[counter]; }
};

/// All zeros if the container has been stripped of them.
Statistics readStatistics(const std::vector<Chunk>& chunks);
Chunk writeStatistics(const Program& program);

/// Whether a pixel shader runs once for each sample.
bool hasSampleFrequency(const Program& program);

/// The values of D3D_SHADER_REQUIRES_*, except that SFI0 gives the second bit another meaning.
enum Feature : uint64_t {
  kFeatureDoubles = 1 << 0,
  kFeatureRawBuffersInModel4 = 1 << 1,
  kFeatureEarlyDepthStencil = 1 << 1,
  kFeatureUnorderedAtEveryStage = 1 << 2,
  kFeature64UnorderedViews = 1 << 3,
  kFeatureMinimumPrecision = 1 << 4,
  kFeatureDoubleExtensions = 1 << 5,
  kFeatureShaderExtensions = 1 << 6,
  kFeatureStencilRef = 1 << 9,
  kFeatureInnerCoverage = 1 << 10,
  kFeatureMoreTypedLoads = 1 << 11,
  kFeatureRasterizerOrdered = 1 << 12,
  kFeatureArrayIndexFromAnyStage = 1 << 13,
};

/// SFI0; nothing if the program needs no optional feature.
std::optional<Chunk> writeFeatures(const Program& program);

/// D3D_SHADER_REQUIRES_* bits, for the container of `program`.
uint64_t readFeatures(const std::vector<Chunk>& chunks, const Program& program);

}  // namespace weft::shader
