// The compiled routines that fetch and shade vertices.
#pragma once

#include <span>

#include "core/input_layout.h"
#include "cpu/geometry/varyings.h"
#include "cpu/jit/compiler.h"
#include "cpu/shader/emitter.h"

namespace weft::cpu {

/// The most lanes that a routine has. Its arrays are padded to a multiple of this.
constexpr uint32_t kMaxWidth = 16;

/// Where one attribute's elements lie. Element e starts at byte offset + stride * e, modulo 2^32 (§8.19.1).
struct AttributeStream {
  const std::byte* buffer = nullptr;  ///< At least 16 bytes are readable here, and at each element.
  uint32_t offset = 0;
  uint32_t stride = 0;
  uint32_t limit = 0;  ///< An element that starts here or later is out of bounds.
  uint32_t bound = 0;  ///< All ones, or zero for an empty slot.
};

/// What a draw gives the routine.
struct VertexContext {
  StageBindings bindings;
  const AttributeStream* streams = nullptr;                ///< Parallel to the attributes.
  const pipeline::ViewportTransform* viewports = nullptr;  ///< All of them, if primitives choose.
  uint32_t baseVertex = 0;
  uint32_t firstInstance = 0;
  uint32_t flagMask = 0;  ///< The flags that apply.
};

/// Flags from here up say that a clip or cull distance is negative; those below are pipeline::ClipFlag.
constexpr uint32_t kFirstDistanceFlag = 1U << 8;

/// The vertices of one call.
struct VertexJob {
  const uint32_t* vertexIds = nullptr;
  const uint32_t* instanceIds = nullptr;
  // A routine that only projects takes `vertexIds` as indices of these, and has a viewport for each vertex.
  const float* records = nullptr;
  const uint32_t* viewports = nullptr;

  int32_t count = 0;
  float* vertices = nullptr;  ///< As varyings.h lays them out, or as records.
  uint32_t* flags = nullptr;
  std::array<float*, 4> clipPositions = {};  ///< An array for each coordinate.
};

/// Returns zero if no vertex has a flag, and kTimedOut if the shader did not end.
using VertexFunction = uint32_t(const VertexContext*, const VertexJob*);

/// It projects the vertices too.
jit::Routine compileVertexRoutine(const shader::Program& program,
                                  std::span<const core::VertexAttribute> attributes,
                                  const RasterLinkage& linkage, uint32_t width);

/// It writes only `vertices`, as records for a later stage.
jit::Routine compileVertexRecordRoutine(const shader::Program& program,
                                        std::span<const core::VertexAttribute> attributes, uint32_t width);

}  // namespace weft::cpu
