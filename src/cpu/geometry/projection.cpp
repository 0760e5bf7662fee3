#include "cpu/geometry/projection.h"

#include <limits>

#include "cpu/geometry/records.h"
#include "cpu/jit/control.h"
#include "cpu/jit/math.h"
#include "pipeline/clipper.h"

namespace weft::cpu {
namespace {

using namespace jit;
using pipeline::ViewportTransform;

/// The transform of each lane's viewport.
struct LaneViewports {
  Ptr<const ViewportTransform> all;
  UInt index;

  template <typename Member>
  Float load(Member member, int axis) const {
    return gather(all[member] + axis,
                  index * static_cast<uint32_t>(sizeof(ViewportTransform) / sizeof(float)));
  }
};

std::vector<Float> pick(const ShadedVertices& shaded, std::span<const uint32_t> words, uint32_t width) {
  std::vector<Float> components;
  for (const uint32_t word : words) components.push_back(splat(shaded.registers[word / 4][word % 4], width));
  return components;
}

UInt flagIf(Mask condition, uint32_t flag) { return as<UInt>(widen(condition)) & flag; }

/// pipeline::clipFlags().
UInt clipFlags(std::span<const Float> position, const LaneViewports& viewport) {
  const Float x = position[0];
  const Float y = position[1];
  const Float z = position[2];
  const Float w = position[3];
  const auto low = [&](int axis) { return viewport.load(&ViewportTransform::guardMin, axis); };
  const auto high = [&](int axis) { return viewport.load(&ViewportTransform::guardMax, axis); };
  // Zero times a number is NaN exactly when the number is NaN or infinite.
  const Mask invalid = isNan(mulAdd(x, 0.0F, mulAdd(y, 0.0F, mulAdd(z, 0.0F, w * 0.0F))));
  return flagIf(x < low(0) * w, pipeline::kClipMinX) | flagIf(x > high(0) * w, pipeline::kClipMaxX) |
         flagIf(y < low(1) * w, pipeline::kClipMinY) | flagIf(y > high(1) * w, pipeline::kClipMaxY) |
         flagIf(z < 0.0F, pipeline::kClipNear) | flagIf(z > w, pipeline::kClipFar) |
         flagIf(w < pipeline::kMinW, pipeline::kClipW) | flagIf(invalid, pipeline::kClipInvalid);
}

/// A NaN clip distance drops its primitive, and a NaN cull distance counts as negative (§15.4).
UInt distanceFlags(std::span<const Float> clipDistances, std::span<const Float> cullDistances) {
  UInt flags = 0;
  uint32_t flag = kFirstDistanceFlag;
  for (const Float& distance : clipDistances) {
    flags = flags | flagIf(distance < 0.0F, flag) | flagIf(isNan(distance), pipeline::kClipInvalid);
    flag <<= 1;
  }
  for (const Float& distance : cullDistances) {
    flags = flags | flagIf(~(distance >= 0.0F), flag);
    flag <<= 1;
  }
  return flags;
}

/// pipeline::project(), as the four words of a ScreenPosition.
Register project(std::span<const Float> position, const LaneViewports& viewport) {
  const Float inverseW = 1.0F / position[3];
  const auto map = [&](int axis, Float divided) {
    return divided * viewport.load(&ViewportTransform::scale, axis) +
           viewport.load(&ViewportTransform::offset, axis);
  };
  const auto snap = [](Float coordinate) {
    constexpr float kLow = pipeline::kGuardBandMin * pipeline::kSubPixels;
    constexpr float kHigh = pipeline::kGuardBandMax * pipeline::kSubPixels;
    return as<Float>(roundToInt(clamp(coordinate, kLow, kHigh)));
  };
  const Float depth = clamp(position[2] * inverseW, -pipeline::kFarthestDepth, pipeline::kFarthestDepth);
  return {snap(map(0, position[0] * inverseW)), snap(map(1, position[1] * inverseW)), map(2, depth),
          inverseW};
}

void storeVertices(Ptr<float> vertices, const Register& header, const ShadedVertices& shaded,
                   std::span<const Varying> varyings, uint32_t width) {
  const std::vector<UInt> offsets = evenOffsets(vertexWords(varyings.size()), width);
  storeVectors(vertices, offsets, header);
  for (size_t first = 0; first < varyings.size(); first += 4) {
    Register columns;
    for (size_t i = first; i < std::min(first + 4, varyings.size()); ++i) {
      constexpr float kLimit = pipeline::kLargestClipDistance;
      const Float value = shaded.registers[varyings[i].reg][varyings[i].component];
      columns[i - first] = varyings[i].clipDistance ? clamp(value, -kLimit, kLimit) : value;
    }
    storeVectors(vertices + kVertexHeaderWords + first, offsets, columns);
  }
}

}  // namespace

void projectVertices(const RasterLinkage& linkage, Ptr<const VertexContext> context, Ptr<const VertexJob> job,
                     uint32_t width, const std::function<ShadedVertices(Int first)>& shade) {
  const Variable<uint32_t> anyFlags(width, 0);
  forLoop(0, job[&VertexJob::count].load(), static_cast<int32_t>(width), [&](Int first) {
    const ShadedVertices shaded = shade(first);

    // A shader with no position draws nothing.
    std::vector<Float> position = pick(shaded, linkage.positionWords, width);
    position.resize(4, splat(Float(std::numeric_limits<float>::quiet_NaN()), width));
    for (int axis = 0; axis < 4; ++axis)
      ((job[&VertexJob::clipPositions] + axis).load() + first).store(position[axis]);

    const LaneViewports viewport = {context[&VertexContext::viewports].load(), shaded.viewport};
    const UInt flags = (clipFlags(position, viewport) & context[&VertexContext::flagMask].load()) |
                       distanceFlags(pick(shaded, linkage.clipDistanceWords, width),
                                     pick(shaded, linkage.cullDistanceWords, width));
    (job[&VertexJob::flags].load() + first).store(flags);
    anyFlags.set(anyFlags.get() | flags);
    const auto stride = static_cast<int32_t>(vertexWords(linkage.varyings.size()));
    storeVertices(job[&VertexJob::vertices].load() + first * stride, project(position, viewport), shaded,
                  linkage.varyings, width);
  });
  returnValues(std::array{bits(anyFlags.get() != 0).handle()});
}

Routine compileProjectionRoutine(const RasterLinkage& linkage, uint32_t recordWords, uint32_t width) {
  return compile<VertexFunction>(
      "projection", [&](Ptr<const VertexContext> context, Ptr<const VertexJob> job) {
        projectVertices(linkage, context, job, width, [&](Int first) {
          const UInt records = (job[&VertexJob::vertexIds].load() + first).load(width);
          const std::vector<UInt> offsets = scalars(records * recordWords);
          ShadedVertices shaded;
          // LLVM drops the loads of registers that nothing uses.
          for (uint32_t reg = 0; reg < std::min(recordWords / 4, shader::kMaxIoRegisters); ++reg)
            shaded.registers[reg] = loadVectors(job[&VertexJob::records].load() + 4 * reg, offsets);
          if (linkage.viewportWord) shaded.viewport = (job[&VertexJob::viewports].load() + first).load(width);
          return shaded;
        });
      });
}

}  // namespace weft::cpu
