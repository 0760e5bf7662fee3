#include "cpu/geometry/varyings.h"

#include <algorithm>

#include "shader/interpolation.h"

namespace weft::cpu {
namespace {

using shader::Interpolation;
using shader::SystemValue;

VaryingMode modeOf(Interpolation interpolation) {
  if (isPerspective(interpolation)) return VaryingMode::Perspective;
  return isNoPerspective(interpolation) ? VaryingMode::Screen : VaryingMode::Flat;
}

std::vector<uint32_t> wordsOf(std::span<const shader::IoDeclaration> outputs, SystemValue value) {
  std::vector<uint32_t> words;
  for (const shader::IoDeclaration& output : outputs) {
    for (uint32_t component = 0; component < 4 && output.systemValue == value; ++component) {
      if ((output.mask >> component & 1) != 0) words.push_back(4 * output.reg + component);
    }
  }
  return words;
}

std::optional<uint32_t> firstOf(const std::vector<uint32_t>& words) {
  return words.empty() ? std::nullopt : std::optional(words.front());
}

/// The components of an input that the stage before supplies. A geometry shader may stand in for the
/// rasterizer as the source of a generated value (§4.4.4).
uint32_t suppliedMask(std::span<const shader::IoDeclaration> outputs, const shader::IoDeclaration& input) {
  if (input.systemValue == SystemValue::Position || input.systemValue == SystemValue::SampleIndex) return 0;
  const bool generated =
      input.systemValue == SystemValue::IsFrontFace || input.systemValue == SystemValue::PrimitiveId;
  uint32_t mask = 0;
  for (const shader::IoDeclaration& output : outputs) {
    if (output.reg == input.reg && (!generated || output.systemValue == input.systemValue))
      mask |= output.mask;
  }
  return mask & input.mask;
}

void append(std::vector<Varying>& varyings, uint32_t reg, uint32_t mask, Interpolation interpolation,
            bool clipDistance) {
  for (uint8_t component = 0; component < 4; ++component) {
    if ((mask >> component & 1) == 0) continue;
    varyings.push_back(
        {static_cast<uint8_t>(reg), component, modeOf(interpolation), placeOf(interpolation), clipDistance});
  }
}

}  // namespace

VaryingPlace placeOf(Interpolation interpolation) {
  if (isAtCentroid(interpolation)) return VaryingPlace::Centroid;
  return isAtSample(interpolation) ? VaryingPlace::Sample : VaryingPlace::Centre;
}

RasterLinkage linkRasterizer(const shader::Program& lastStage, uint32_t stream,
                             const shader::Program* pixelShader) {
  std::vector<shader::IoDeclaration> outputs = lastStage.outputs;
  std::erase_if(outputs, [stream](const shader::IoDeclaration& output) {
    return output.type != shader::RegisterType::Output || output.stream != stream;
  });
  RasterLinkage linkage = {.positionWords = wordsOf(outputs, SystemValue::Position),
                           .clipDistanceWords = wordsOf(outputs, SystemValue::ClipDistance),
                           .cullDistanceWords = wordsOf(outputs, SystemValue::CullDistance),
                           .viewportWord = firstOf(wordsOf(outputs, SystemValue::ViewportArrayIndex)),
                           .layerWord = firstOf(wordsOf(outputs, SystemValue::RenderTargetArrayIndex))};
  for (const shader::IoDeclaration& output : outputs) {
    if (output.systemValue == SystemValue::ClipDistance)
      append(linkage.varyings, output.reg, output.mask, Interpolation::Linear, true);
  }
  if (pixelShader == nullptr) return linkage;
  for (const shader::IoDeclaration& input : pixelShader->inputs) {
    if (input.type == shader::RegisterType::Input)
      append(linkage.varyings, input.reg, suppliedMask(outputs, input), input.interpolation, false);
  }
  return linkage;
}

}  // namespace weft::cpu
