// One case of the sweep: a texture, a sampler and an instruction, tried at many coordinates in one draw.
#pragma once

#include "sweep/texel_formats.h"

namespace weft::test::sweep {

constexpr uint32_t kTargetWidth = 32;
constexpr uint32_t kTargetHeight = 16;
constexpr uint32_t kSamples = kTargetWidth * kTargetHeight;
constexpr uint32_t kCubeFaces = 6;

enum class Shape : uint8_t { Line, LineArray, Plane, PlaneArray, Volume, Cube, CubeArray };
constexpr const char* kShapeNames[] = {"Texture1D", "Texture1DArray", "Texture2D",       "Texture2DArray",
                                       "Texture3D", "TextureCube",    "TextureCubeArray"};

enum class Operation : uint8_t {
  Load,
  Sample,
  Bias,
  Level,
  Grad,
  Compare,
  CompareLevelZero,
  Gather,
  GatherCompare
};

enum class Offset : uint8_t { None, Literal, PerPixel };

enum class Texels : uint8_t {
  Random,
  Few,     ///< A handful of values, so that comparisons meet equal ones.
  Smooth,  ///< The same waves in every level. For 8-bit channels.
  Levels,  ///< Each level holds its own number, so a sample is its level of detail. For R32_FLOAT.
};

enum class Places : uint8_t {
  Anywhere,
  Seams,
  Far,
  // Where Vulkan leaves a choice that Direct3D does not. They have groups of their own, so as to blur no
  // other.
  LayerTies,
  LevelTies,
  ReferenceTies,
};

/// Aligned derivatives lie along two axes of the texture.
enum class Slopes : uint8_t { Aligned, Skewed, Stretched };

/// The bits of a D3D11_FILTER from kReductionShift up (§7.18.3).
enum class Reduction : uint8_t { Mean, Comparison, Minimum, Maximum };
constexpr int kReductionShift = 7;

using Int3 = std::array<int32_t, 3>;

struct Case {
  uint32_t number = 0;  ///< Also the seed of its texels and coordinates.
  const char* group = "";
  const TexelFormat* format = nullptr;
  Shape shape = Shape::Plane;
  Operation operation = Operation::Level;
  Offset offset = Offset::None;
  uint32_t channel = 0;  ///< Of a gather.
  Texels texels = Texels::Random;
  Places places = Places::Anywhere;
  Slopes slopes = Slopes::Aligned;
  D3D11_SAMPLER_DESC sampler = sampling(D3D11_FILTER_MIN_MAG_MIP_LINEAR);

  Int3 size = {1, 1, 1};
  int32_t levels = 1;
  int32_t layers = 1;  ///< Six for each cube.
  /// The view runs from these to the resource's end.
  int32_t firstLevel = 0;
  int32_t firstLayer = 0;
  float resourceClamp = 0;

  bool isCube() const { return shape >= Shape::Cube; }
  bool isArray() const {
    return shape == Shape::LineArray || shape == Shape::PlaneArray || shape == Shape::CubeArray;
  }
  /// Of one image.
  size_t axes() const { return shape <= Shape::LineArray ? 1 : shape == Shape::Volume ? 3 : 2; }
  /// Of a coordinate, less the array's index.
  size_t components() const { return isCube() ? 3 : axes(); }
  bool gathers() const { return operation >= Operation::Gather; }
  bool compares() const { return operation >= Operation::Compare && operation != Operation::Gather; }
  /// Whether derivatives come from the neighbouring pixels.
  bool usesQuads() const {
    return operation == Operation::Sample || operation == Operation::Bias || operation == Operation::Compare;
  }
  int32_t viewLevels() const { return levels - firstLevel; }
  /// In an array of cubes, the cubes.
  int32_t viewElements() const {
    return (layers - firstLayer) / static_cast<int32_t>(isCube() ? kCubeFaces : 1);
  }
  /// Counted in the view, so negative for a level above it.
  Int3 sizeOf(int32_t level) const {
    const auto edge = [&](size_t axis) { return std::max(size[axis] >> (firstLevel + level), 1); };
    return {edge(0), edge(1), edge(2)};
  }
  /// It depends on nothing else that would need another shader.
  Int3 literalOffset() const {
    constexpr Int3 kOffsets[] = {{-8, 7, 3}, {7, -8, -2}, {1, -3, -8}, {-1, 2, 7}};
    if (offset != Offset::Literal) return {};
    return kOffsets[(static_cast<size_t>(shape) + static_cast<size_t>(operation)) % std::size(kOffsets)];
  }
};

/// One pixel's operands, as the shader's constants hold them.
struct Input {
  Float4 at{};  ///< The array's index follows the coordinate.
  std::array<float, 3> dx{};
  float scalar = 0;  ///< The level, the bias or the reference.
  std::array<float, 3> dy{};
  float unused = 0;
  std::array<int32_t, 4> whole{};  ///< A load's texel, layer and level, or a gather's offset.
};

/// The bits that each pixel's instruction returned.
using Results = std::array<Uint4, kSamples>;

/// Every case, the same in each run.
std::vector<Case> planCases();

}  // namespace weft::test::sweep
