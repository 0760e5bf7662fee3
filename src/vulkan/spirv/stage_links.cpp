// Matches outputs to inputs by register, and cuts registers where their components' uses differ.
#include "vulkan/spirv/stage_links.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "core/draw_rules.h"
#include "shader/registers.h"

namespace weft::vulkan::spirv {
namespace {

using shader::Interpolation;
using shader::RegisterType;
using shader::Stage;
using shader::SystemValue;

/// Every GPU that can run Direct3D has 128 components between stages.
constexpr uint32_t kMaxLocations = 32;

struct Use {
  bool isRead = false;
  Interpolation interpolation = Interpolation::Constant;
  const core::StreamOutputElement* streamed = nullptr;
  bool operator==(const Use&) const = default;
};
using RegisterUses = std::array<Use, 4>;
using Uses = std::array<RegisterUses, shader::kMaxIoRegisters>;
using Masks = std::array<uint8_t, shader::kMaxIoRegisters>;

void addWrites(Masks& written, const shader::Body& body, uint32_t stream = 0) {
  for (const shader::IoDeclaration& output : body.outputs) {
    if (output.type == RegisterType::Output && output.stream == stream) written[output.reg] |= output.mask;
  }
}

Masks writesOf(const shader::Body& body, uint32_t stream = 0) {
  Masks written = {};
  addWrites(written, body, stream);
  return written;
}

void addReads(Uses& uses, const shader::Program& program, RegisterType type) {
  for (const shader::Body* body : shader::bodies(program)) {
    for (const shader::IoDeclaration& input : body->inputs) {
      if (input.type != type) continue;
      for (const uint32_t c : componentsOf(input.mask)) uses[input.reg][c].isRead = true;
    }
  }
}

Uses readsOf(const shader::Program& program, RegisterType type) {
  Uses uses = {};
  addReads(uses, program, type);
  return uses;
}

/// Leaves out the places in a pixel that are all its centre.
Interpolation effectiveInterpolation(const core::GraphicsPipelineDesc& desc,
                                     const shader::IoDeclaration& input) {
  using enum Interpolation;
  if (input.interpolation == Undefined || input.systemValue == SystemValue::PrimitiveId ||
      input.systemValue == SystemValue::RenderTargetArrayIndex ||
      input.systemValue == SystemValue::ViewportArrayIndex)
    return Constant;
  const bool hasCentroid = desc.rasterSampleCount() > 1;
  switch (input.interpolation) {
    case LinearCentroid: return hasCentroid ? LinearCentroid : Linear;
    case LinearNoPerspectiveCentroid: return hasCentroid ? LinearNoPerspectiveCentroid : LinearNoPerspective;
    case LinearSample: return core::shadesPerSample(desc) ? LinearSample : Linear;
    case LinearNoPerspectiveSample:
      return core::shadesPerSample(desc) ? LinearNoPerspectiveSample : LinearNoPerspective;
    default: return input.interpolation;
  }
}

Uses pixelReads(const core::GraphicsPipelineDesc& desc) {
  Uses uses = {};
  for (const shader::IoDeclaration& input : desc.pixelShader->program().inputs) {
    if (input.type != RegisterType::Input) continue;
    for (const uint32_t c : componentsOf(input.mask)) {
      if (const std::optional<RegisterComponent> source = sourceOf(desc, input, c))
        uses[source->reg][source->component] = {true, effectiveInterpolation(desc, input)};
    }
  }
  return uses;
}

/// Variables that share a location must agree in type and interpolation.
void addRegister(Link& link, uint32_t stream, uint32_t reg, uint32_t written, const RegisterUses& uses) {
  const auto firstRead = std::ranges::find(uses, true, &Use::isRead);
  std::map<Interpolation, uint32_t> locations;
  const Use* previous = nullptr;
  for (uint32_t c = 0; c < uses.size(); ++c) {
    const Use& use = uses[c];
    if ((written >> c & 1) == 0 || use == Use()) {
      previous = nullptr;
    } else if (previous != nullptr && use == *previous) {
      ++link.varyings.back().count;
    } else {
      const Interpolation mode = (use.isRead || firstRead == uses.end() ? use : *firstRead).interpolation;
      if (locations.try_emplace(mode, link.locationCount).second) ++link.locationCount;
      link.varyings.push_back({stream, reg, c, 1, locations[mode], mode, use.isRead, use.streamed});
      previous = &use;
    }
  }
}

void addStream(Link& link, const Masks& written, const Uses& uses, uint32_t stream = 0) {
  for (uint32_t reg = 0; reg < uses.size(); ++reg) addRegister(link, stream, reg, written[reg], uses[reg]);
  if (link.locationCount > kMaxLocations)
    failNotImplemented(
        "more than 32 registers in use, of all streams or of a patch and its points, on a GPU");
}

Link lastLink(const core::GraphicsPipelineDesc& desc, bool rasterizes, bool streamsLater) {
  Link link;
  for (uint32_t stream = 0; stream < core::kMaxStreams; ++stream) {
    const bool isShaded = rasterizes && desc.pixelShader && stream == desc.streamOutput.rasterizedStream;
    Uses uses = isShaded ? pixelReads(desc) : Uses{};
    Masks written = writesOf(desc.lastGeometryStage().program(), stream);
    for (const core::StreamOutputElement& element : desc.streamOutput.elements) {
      if (element.stream != stream) continue;
      for (uint32_t c = element.firstComponent; c < element.firstComponent + element.componentCount; ++c) {
        uses[element.reg][c].streamed = &element;
        uses[element.reg][c].isRead |= streamsLater;
        written[element.reg] |= 1U << c;
      }
    }
    addStream(link, written, uses, stream);
  }
  return link;
}

}  // namespace

StageLinks::StageLinks(const core::GraphicsPipelineDesc& desc, bool rasterizes, bool streamsLater) {
  const auto linkTo = [this](Stage from, Stage to) -> Link& {
    sources_[static_cast<size_t>(to)] = from;
    return outputs_[static_cast<size_t>(from)];
  };
  const shader::Program* previous = &desc.vertexShader->program();
  if (desc.hullShader) {
    const shader::Program& hull = desc.hullShader->program();
    const shader::Program& domain = desc.domainShader->program();
    const shader::HullPhase* pointPhase = core::controlPointPhase(hull);

    Masks constants = {};
    for (const shader::HullPhase& phase : hull.hullPhases) {
      if (phase.kind != shader::HullPhase::Kind::ControlPoint) addWrites(constants, phase);
    }
    addStream(patchConstants_, constants, readsOf(domain, RegisterType::InputPatchConstant));

    Uses made = readsOf(domain, RegisterType::InputControlPoint);
    addReads(made, hull, RegisterType::OutputControlPoint);
    Link& points = linkTo(Stage::Hull, Stage::Domain);
    points.locationCount = patchConstants_.locationCount;
    addStream(points, pointPhase != nullptr ? writesOf(*pointPhase) : writesOf(*previous), made);

    Uses given = pointPhase != nullptr ? Uses{} : made;
    addReads(given, hull, RegisterType::Input);
    addReads(given, hull, RegisterType::InputControlPoint);
    addStream(linkTo(Stage::Vertex, Stage::Hull), writesOf(*previous), given);
    previous = &domain;
  }
  if (desc.geometryShader) {
    const shader::Program& geometry = desc.geometryShader->program();
    Link& link = linkTo(previous->stage, Stage::Geometry);
    const bool readsId =
        readsGeneratedPrimitiveId(desc) || std::ranges::count(geometry.inputs, RegisterType::InputPrimitiveId,
                                                              &shader::IoDeclaration::type) != 0;
    if (desc.hullShader && readsId) addRegister(link, 0, kPatchIdRegister, 1, {{{.isRead = true}}});
    addStream(link, writesOf(*previous), readsOf(geometry, RegisterType::Input));
    previous = &geometry;
  }
  linkTo(previous->stage, streamsLater ? Stage::Geometry : Stage::Pixel) =
      lastLink(desc, rasterizes, streamsLater);
}

std::optional<RegisterComponent> findRasterized(const core::GraphicsPipelineDesc& desc, SystemValue value) {
  for (const shader::IoDeclaration& output : desc.lastGeometryStage().program().outputs) {
    if (output.systemValue == value && output.stream == desc.streamOutput.rasterizedStream &&
        output.mask != 0)
      return RegisterComponent{output.reg, componentsOf(output.mask).front()};
  }
  return std::nullopt;
}

std::optional<RegisterComponent> sourceOf(const core::GraphicsPipelineDesc& desc,
                                          const shader::IoDeclaration& input, uint32_t component) {
  switch (input.systemValue) {
    case SystemValue::Position:
    case SystemValue::IsFrontFace:
    case SystemValue::SampleIndex: return std::nullopt;
    // The pixel shader sees an index as it was written, even if it is out of range (§15.8.1, §15.15).
    case SystemValue::PrimitiveId:
    case SystemValue::RenderTargetArrayIndex:
    case SystemValue::ViewportArrayIndex: return findRasterized(desc, input.systemValue);
    default: return RegisterComponent{input.reg, component};
  }
}

bool readsGeneratedPrimitiveId(const core::GraphicsPipelineDesc& desc) {
  return desc.pixelShader && !findRasterized(desc, SystemValue::PrimitiveId) &&
         std::ranges::count(desc.pixelShader->program().inputs, SystemValue::PrimitiveId,
                            &shader::IoDeclaration::systemValue) != 0;
}

std::vector<uint32_t> componentsOf(uint32_t mask) {
  std::vector<uint32_t> components;
  for (uint32_t c = 0; c < 4; ++c) {
    if ((mask >> c & 1) != 0) components.push_back(c);
  }
  return components;
}

}  // namespace weft::vulkan::spirv
