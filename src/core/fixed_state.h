// The state of the fixed-function stages. Enumerators have Direct3D's numbers, and defaults are Direct3D
// 11's.
#pragma once

#include <array>
#include <cstdint>

#include "core/limits.h"
#include "core/sampler.h"

namespace weft::core {

enum class Topology : uint8_t {
  Undefined = 0,
  PointList = 1,
  LineList,
  LineStrip,
  TriangleList,
  TriangleStrip,
  LineListAdjacency = 10,
  LineStripAdjacency,
  TriangleListAdjacency,
  TriangleStripAdjacency,
  PatchList1 = 33,  ///< And one for each number of control points, up to
  PatchList32 = 64,
};

/// 0 for a topology that is not a patch list.
constexpr uint32_t controlPointCount(Topology topology) {
  return topology >= Topology::PatchList1
             ? static_cast<uint32_t>(topology) - static_cast<uint32_t>(Topology::PatchList1) + 1
             : 0;
}

/// Which index restarts a topology (§8.12). Direct3D 11 always uses the all-ones value of the index format.
enum class StripCut : uint8_t { Disabled, Ones16, Ones32, OnesOfIndexFormat };

enum class FillMode : uint8_t { Wireframe = 2, Solid };
enum class CullMode : uint8_t { None = 1, Front, Back };

struct RasterizerState {
  FillMode fill = FillMode::Solid;
  CullMode cull = CullMode::Back;
  bool frontCounterClockwise = false;
  int32_t depthBias = 0;
  float depthBiasClamp = 0;
  float slopeScaledDepthBias = 0;
  bool depthClip = true;
  bool scissor = false;
  bool multisample = false;
  bool antialiasedLines = false;
  uint32_t forcedSampleCount = 0;  ///< Samples for coverage, whatever the targets have (§3.5.6); 0 is off.
};

enum class StencilOp : uint8_t {
  Keep = 1,
  Zero,
  Replace,
  IncrementSaturate,
  DecrementSaturate,
  Invert,
  Increment,
  Decrement,
};

struct StencilFace {
  StencilOp fail = StencilOp::Keep;
  StencilOp depthFail = StencilOp::Keep;
  StencilOp pass = StencilOp::Keep;
  Comparison comparison = Comparison::Always;
};

struct DepthStencilState {
  bool depthTest = true;
  bool depthWrite = true;
  Comparison depthComparison = Comparison::Less;
  bool stencilTest = false;
  uint8_t stencilReadMask = 0xFF;
  uint8_t stencilWriteMask = 0xFF;
  StencilFace front;
  StencilFace back;
};

enum class BlendFactor : uint8_t {
  Zero = 1,
  One,
  SrcColor,
  InvSrcColor,
  SrcAlpha,
  InvSrcAlpha,
  DestAlpha,
  InvDestAlpha,
  DestColor,
  InvDestColor,
  SrcAlphaSaturate,
  Constant = 14,
  InvConstant,
  Src1Color,
  InvSrc1Color,
  Src1Alpha,
  InvSrc1Alpha,
};

enum class BlendOp : uint8_t { Add = 1, Subtract, ReverseSubtract, Min, Max };

struct BlendEquation {
  BlendFactor source = BlendFactor::One;
  BlendFactor destination = BlendFactor::Zero;
  BlendOp op = BlendOp::Add;
  bool operator==(const BlendEquation&) const = default;
};

enum class LogicOp : uint8_t {
  Clear,
  Set,
  Copy,
  CopyInverted,
  NoOp,
  Invert,
  And,
  Nand,
  Or,
  Nor,
  Xor,
  Equivalent,
  AndReverse,
  AndInverted,
  OrReverse,
  OrInverted,
};

struct TargetBlend {
  bool enable = false;
  BlendEquation color;
  BlendEquation alpha;
  uint8_t writeMask = 0xF;          ///< Bit 0 is red.
  LogicOp logicOp = LogicOp::Copy;  ///< Copy is off. Any other is for an unsigned integer target.
};

/// Every target has its own entry: the API layers repeat the first when blending is not independent.
struct BlendState {
  bool alphaToCoverage = false;
  std::array<TargetBlend, kMaxRenderTargets> targets;
};

struct Viewport {
  float left = 0;
  float top = 0;
  float width = 0;
  float height = 0;
  float minDepth = 0;
  float maxDepth = 0;
  bool operator==(const Viewport&) const = default;
};

/// `right` and `bottom` are outside.
struct Rect {
  int32_t left = 0;
  int32_t top = 0;
  int32_t right = 0;
  int32_t bottom = 0;
  bool empty() const { return right <= left || bottom <= top; }
  bool operator==(const Rect&) const = default;
};

/// Each throws Error for a value out of range. Fields that a disabled test or blend ignores are not checked.
void validate(Topology topology);
void validate(const RasterizerState& state);
void validate(const DepthStencilState& state);
void validate(const BlendState& state);
void validate(const Viewport& viewport);

}  // namespace weft::core
