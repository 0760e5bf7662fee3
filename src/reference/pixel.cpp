// Where each input is evaluated, and how.
#include "reference/pixel.h"

#include <algorithm>
#include <bit>

#include "base/bits.h"
#include "shader/interpolation.h"

namespace weft::reference {

using shader::SystemValue;

std::optional<uint32_t> PixelLinkage::leadingValue(const Primitive& primitive, SystemValue value) const {
  const auto found = std::ranges::find(outputs, value, &IoComponent::systemValue);
  if (found == outputs.end()) return std::nullopt;
  return primitive.vertices[0][found->reg][found->component];
}

float Pixel::interpolate(const IoComponent& attribute, const Weights& weights) const {
  const std::span<const IoRegisters> vertices = primitive->vertices;
  double value = weights[0] * attribute.valueIn(vertices[0]);
  for (size_t i = 1; i < vertices.size(); ++i) value += weights[i] * attribute.valueIn(vertices[i]);
  return flushDenormal(static_cast<float>(value));
}

void Pixel::feed(Invocation& invocation, uint32_t sample) const {
  invocation.pixel = this;
  invocation.inputCoverage = coverage;
  for (const IoComponent& input : linkage->inputs) {
    pipeline::SampleOffset offset{};
    if (isAtSample(input.interpolation)) offset = linkage->offsets[sample];
    if (isAtCentroid(input.interpolation)) offset = centroid();
    input.in(invocation.inputs) =
        input.systemValue == SystemValue::SampleIndex ? sample : inputAt(input, offset);
  }
}

/// §3.5.5.
pipeline::SampleOffset Pixel::centroid() const {
  const uint32_t samples = coverage != 0 ? coverage : linkage->sampleMask;
  return samples == lowBits(linkage->offsets.size()) ? pipeline::SampleOffset{}
                                                     : linkage->offsets[std::countr_zero(samples)];
}

Register Pixel::evaluate(uint32_t reg, pipeline::SampleOffset offset) const {
  Register value{};
  for (const IoComponent& input : linkage->inputs) {
    if (input.reg == reg) value[input.component] = inputAt(input, offset);
  }
  return value;
}

uint32_t Pixel::inputAt(const IoComponent& input, pipeline::SampleOffset offset) const {
  switch (input.systemValue) {
    case SystemValue::Position: {
      const Fragment fragment = at(offset);
      const float screenX = x + 0.5F + static_cast<float>(offset.x) / pipeline::kSubPixels;
      const float screenY = y + 0.5F + static_cast<float>(offset.y) / pipeline::kSubPixels;
      return format::toTexel({screenX, screenY, fragment.z, fragment.w})[input.component];
    }
    case SystemValue::IsFrontFace: return truth(onScreen->frontFacing);
    case SystemValue::PrimitiveId:
      return linkage->leadingValue(*primitive, input.systemValue).value_or(primitive->id);
    case SystemValue::RenderTargetArrayIndex:
    case SystemValue::ViewportArrayIndex:
      return linkage->leadingValue(*primitive, input.systemValue).value_or(0);
    default: break;
  }
  if (isPerspective(input.interpolation)) return asBits(interpolate(input, at(offset).perspective));
  if (isNoPerspective(input.interpolation)) return asBits(interpolate(input, at(offset).screenLinear));
  return primitive->vertices[0][input.reg][input.component];
}

}  // namespace weft::reference
