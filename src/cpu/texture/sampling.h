// The CPU adapter's texture unit. Each texture instruction calls a routine that is specialised on the
// operation, the view and the sampler, and shared by every shader that needs the same three.
#pragma once

#include <array>
#include <memory>

#include "core/sampler.h"
#include "core/view.h"
#include "cpu/jit/memory.h"
#include "cpu/texture/texel_codec.h"
#include "shader/program.h"

namespace weft::cpu::texture {

enum class SampleKind : uint8_t {
  Sample,
  SampleBias,
  SampleLevel,
  SampleGrad,
  SampleCompare,
  SampleCompareLevelZero,
  Gather,
  GatherCompare,
  Load,         ///< ld.
  LoadSample,   ///< ld2dms.
  SampleCount,  ///< An integer in red.
  Dimensions,   ///< resinfo and bufinfo, as the integers that their _uint forms give.
  Lod,          ///< The clamped level in red, and the unclamped one in green.
};

/// What the shader alone decides about one texture instruction.
struct SampleOp {
  SampleKind kind = SampleKind::Sample;
  shader::ResourceDimension dimension = shader::ResourceDimension::Texture2D;  ///< As declared.
  bool hasOffset = false;
  uint8_t gatherChannel = 0;
  uint8_t usedChannels = 0xF;  ///< The routine may leave the other results undefined.
  bool batched = false;        ///< Run through a SampleBatch, and not by emitSample().
  bool operator==(const SampleOp&) const = default;
};

/// Operands as the instruction has them; each may be a scalar. Those that the operation lacks are not set.
struct SampleOperands {
  /// The array index follows the coordinates. For Load these hold integers.
  std::array<jit::Float, 4> coordinates;
  jit::Float
      lod;  ///< The bias or level; an integer for Load and Dimensions. For LoadSample, the sample's index.
  jit::Float reference;
  std::array<jit::Float, 3> ddx;
  std::array<jit::Float, 3> ddy;
  std::array<jit::Int, 3> offset;
};

/// What one texture instruction is bound to in one draw.
struct SampleSite {
  const void* routine = nullptr;
  const void* view = nullptr;
  const void* sampler = nullptr;
};

/// Generates the call. The result is before the instruction's own swizzle. Any operands are safe in any lane.
Color emitSample(const SampleOp& op, jit::Ptr<const SampleSite> site, const SampleOperands& operands,
                 uint32_t width);

/// Runs a batched operation on up to kCapacity vectors in one call, which takes much less time for each than
/// emitSample() and gives the same bits.
class SampleBatch {
 public:
  static constexpr int32_t kCapacity = 16;

  SampleBatch(const SampleOp& op, uint32_t width);

  void setOperands(jit::Int vector, const SampleOperands& operands) const;
  /// Generates the call, for vectors 0 to `count` - 1. There is at least one.
  void run(jit::Ptr<const SampleSite> site, jit::Int count) const;
  Color result(jit::Int vector) const;

 private:
  SampleOp op_;
  uint32_t width_;
  jit::Ptr<float> operands_;
  jit::Ptr<float> results_;
};

/// The adapter's views, of pipeline::HostResource, and its samplers.
std::shared_ptr<core::ShaderView> makeShaderView(core::Resource& resource, const core::ShaderViewDesc& desc);
std::shared_ptr<core::Sampler> makeSampler(const core::SamplerDesc& desc);

/// Compiles sampling routines as they are first needed, and keeps them. One thread uses it at a time.
class SamplingRoutines {
 public:
  explicit SamplingRoutines(uint32_t width);
  ~SamplingRoutines();

  uint32_t width() const;

  /// Runs for each texture instruction of each draw whose bindings changed, so it is quick once the routine
  /// exists. Either object may be null, and a view of another dimension than the shader declares reads as a
  /// null one. If the resource has changed since its decoded copy was made, this refreshes the copy: no draw
  /// that reads the old contents may still be pending.
  SampleSite bind(const SampleOp& op, const core::ShaderView* view, const core::Sampler* sampler);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace weft::cpu::texture
