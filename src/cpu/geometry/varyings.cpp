#include "cpu/geometry/varyings.h"

#include "shader/program.h"

namespace weft::cpu {
namespace {

using shader::Interpolation;
using shader::SystemValue;

VaryingMode modeOf(Interpolation interpolation) {
  switch (interpolation) {
    case Interpolation::Linear:
    case Interpolation::LinearCentroid:
    case Interpolation::LinearSample: return VaryingMode::Perspective;
    case Interpolation::LinearNoPerspective:
    case Interpolation::LinearNoPerspectiveCentroid:
    case Interpolation::LinearNoPerspectiveSample: return VaryingMode::Screen;
    default: return VaryingMode::Flat;
  }
}

bool comesFromRasterizer(SystemValue value) {
  return value == SystemValue::Position || value == SystemValue::IsFrontFace ||
         value == SystemValue::PrimitiveId || value == SystemValue::SampleIndex;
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
  switch (interpolation) {
    case Interpolation::LinearCentroid:
    case Interpolation::LinearNoPerspectiveCentroid: return VaryingPlace::Centroid;
    case Interpolation::LinearSample:
    case Interpolation::LinearNoPerspectiveSample: return VaryingPlace::Sample;
    default: return VaryingPlace::Centre;
  }
}

std::vector<Varying> linkVaryings(const shader::Program& vertexShader, const shader::Program* pixelShader) {
  std::vector<Varying> varyings;
  std::array<uint8_t, shader::kMaxIoRegisters> written = {};
  for (const shader::IoDeclaration& output : vertexShader.outputs) {
    if (output.type != shader::RegisterType::Output) continue;
    written[output.reg] |= output.mask;
    if (output.systemValue == SystemValue::ClipDistance) {
      append(varyings, output.reg, output.mask, Interpolation::Linear, true);
    }
  }
  if (pixelShader == nullptr) return varyings;
  for (const shader::IoDeclaration& input : pixelShader->inputs) {
    if (input.type != shader::RegisterType::Input || comesFromRasterizer(input.systemValue)) continue;
    append(varyings, input.reg, input.mask & written[input.reg], input.interpolation, false);
  }
  return varyings;
}

}  // namespace weft::cpu
