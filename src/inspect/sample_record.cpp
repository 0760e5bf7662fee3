// The view, the sampler, the level of detail, addressing and the taps.
#include "inspect/sample_record.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace weft::inspect {
namespace {

using core::AddressMode;
using reference::Tap;
using reference::TextureRead;
using shader::Opcode;

std::string filterWord(core::Filter filter) { return word("point linear", filter); }
std::string addressWord(AddressMode mode) { return word("- wrap mirror clamp border mirror_once", mode); }

std::string registerName(char letter, const shader::Binding& binding,
                         const reference::BindingElement& element) {
  return fmt::format("{}{}{}", letter, binding.reg + element.index,
                     binding.space != 0 ? fmt::format(", space{}", binding.space) : "");
}

std::string instructionName(Opcode opcode) {
  return opcode == Opcode::LdMs ? "ld_ms" : std::string(shader::info(opcode).name);
}

bool isGather(Opcode opcode) {
  return opcode == Opcode::Gather4 || opcode == Opcode::Gather4C || opcode == Opcode::Gather4Po ||
         opcode == Opcode::Gather4PoC;
}

Json viewRecord(Catalog& catalog, const core::ShaderView& view, uint32_t slice) {
  const core::ShaderViewDesc& desc = view.desc();
  const core::ResourceDesc& resource = view.resource().desc();
  const format::FormatInfo& info = format::info(desc.format);
  const auto [width, height, depth] = reference::levelSize(view, 0);
  Json record = {
      {"resource", catalog.resourceId(view.resource())},
      {"dimension",
       word("buffer raw_buffer structured_buffer texture1d texture1d_array texture2d texture2d_array "
            "texture2d_ms texture2d_ms_array texture3d texture_cube texture_cube_array",
            desc.dimension)},
      {"format", info.name},
      {"resource_format", format::info(resource.format).name},
      {"srgb", info.srgb},
      {"render_target", resource.usage.renderTarget},
      {"depth_stencil", resource.usage.depthStencil},
      {"width", width},
      {"height", height},
      {"depth", depth},
      {"first_mip", desc.firstMip},
      {"mip_count", desc.mipCount},
      {"resource_mips", resource.mipLevels},
      {"full_mips", core::fullMipCount(resource)},
      {"first_slice", desc.firstSlice},
      {"slices", desc.sliceCount},
      {"min_lod", number(desc.minLod)},
      {"levels", catalog.levels(view, slice)}};
  catalog.addName(record, &view);
  catalog.addName(record, &view.resource());
  if (const auto twin = srgbTwin(desc.format); twin && !info.srgb)
    record["srgb_twin"] = format::info(*twin).name;
  return record;
}

Json samplerRecord(const core::SamplerDesc& desc) {
  Json record = {{"min", filterWord(desc.minFilter)},
                 {"mag", filterWord(desc.magFilter)},
                 {"mip", filterWord(desc.mipFilter)},
                 {"anisotropic", desc.anisotropic},
                 {"max_anisotropy", desc.maxAnisotropy},
                 {"reduction", word("average comparison minimum maximum", desc.reduction)},
                 {"border", numbers(desc.borderColor)},
                 {"lod_bias", number(desc.lodBias)},
                 {"min_lod", number(desc.minLod)},
                 {"max_lod", number(desc.maxLod)}};
  for (const AddressMode mode : desc.address) record["address"].push_back(addressWord(mode));
  if (desc.reduction == core::Reduction::Comparison) record["comparison"] = comparisonWord(desc.comparison);
  return record;
}

/// Where a coordinate lands, from 0 to 1; a border's stays outside.
double addressed(double u, AddressMode mode) {
  switch (mode) {
    case AddressMode::Wrap: return u - std::floor(u);
    case AddressMode::Mirror: return std::abs(u - 2 * std::round(u / 2));
    case AddressMode::Clamp: return std::clamp(u, 0.0, 1.0);
    case AddressMode::MirrorOnce: return std::min(std::abs(u), 1.0);
    case AddressMode::Border: break;
  }
  return u;
}

/// A footprint in a volume, turned so that it has no third component. Its lengths stay as they are.
reference::PixelFootprint inOwnPlane(const reference::PixelFootprint& footprint) {
  const auto& [x, y] = footprint;
  if (x[2] == 0 && y[2] == 0) return footprint;
  const double lengthX = std::hypot(x[0], x[1], x[2]);
  const double lengthY = std::hypot(y[0], y[1], y[2]);
  const double along = lengthX != 0 ? (x[0] * y[0] + x[1] * y[1] + x[2] * y[2]) / lengthX : 0;
  return {{lengthX, 0, 0}, {along, std::sqrt(std::max(lengthY * lengthY - along * along, 0.0)), 0}};
}

/// What makes reading the view undefined; null if it is what the shader declares.
const char* mismatchOf(const shader::ResourceDeclaration& declaration, const core::ShaderViewDesc& view) {
  const reference::TextureShape declared = reference::shapeOf(declaration.dimension);
  const reference::TextureShape actual = reference::shapeOf(view.dimension);
  if (declared.axes != actual.axes || declared.cube != actual.cube) return "dimension";
  const shader::ReturnType type = declaration.returnType[0];
  const bool integers = type == shader::ReturnType::Uint || type == shader::ReturnType::Sint;
  return integers != format::info(view.format).isInteger() ? "type" : nullptr;
}

/// Adds to `record` the steps of a read of a texture that is bound.
class Steps {
 public:
  Steps(const TextureRead& read, const core::SamplerDesc& sampler, Json& record)
      : read_(read),
        view_(*read.view),
        sampler_(sampler),
        request_(read.request),
        shape_(reference::shapeOf(view_.desc().dimension)),
        record_(record) {
    if (!read.samplerElement) {
      addLoad();
    } else {
      isGather(read.instruction->opcode) ? addGather() : addSample();
      addAddressing();
    }
    addTexels();
  }

  /// Of the heaviest tap.
  uint32_t slice() const {
    return taps_.empty() ? 0 : std::ranges::max_element(taps_, {}, &Tap::weight)->address.slice;
  }

 private:
  void addFixedLevel(double level, const char* filter) {
    for (const char* key : {"lod_computed", "lod_biased", "lod"}) record_[key] = level;
    record_.update({{"shader_bias", 0}, {"magnified", false}, {"filter", filter}, {"anisotropy", 1}});
  }

  /// A load that is out of bounds has no tap.
  void addLoad() {
    const reference::Register address = format::toTexel(request_.coordinate);
    Tap tap = {.address = {address[3], shape_.array ? address[shape_.axes] : 0}, .weight = 1};
    addFixedLevel(tap.address.level, "point");
    record_["address"] = Json::array();
    bool inside = tap.address.level < view_.desc().mipCount && tap.address.slice < view_.desc().sliceCount &&
                  !reference::isClampedOff(view_, tap.address.level);
    for (uint32_t axis = 0; axis < shape_.axes; ++axis) {
      tap.address.position[axis] = address[axis] + request_.offset[axis];
      tap.unwrapped[axis] = static_cast<int32_t>(tap.address.position[axis]);
      record_["texel_position"].push_back(
          number(std::ldexp(tap.unwrapped[axis] + 0.5, std::min(tap.address.level, 31U))));
      inside = inside && tap.address.position[axis] < reference::levelSize(view_, tap.address.level)[axis];
    }
    if (inside) taps_.push_back(tap);
  }

  void addGather() {
    addFixedLevel(0, "point");
    if (reference::isClampedOff(view_, 0)) return;
    for (const std::vector<Tap>& corner : reference::chooseGatherTaps(view_, sampler_, request_))
      taps_.insert(taps_.end(), corner.begin(), corner.end());
  }

  void addSample() {
    const reference::LevelOfDetail lod = reference::chooseLevelOfDetail(view_, sampler_, request_);
    if (request_.gradients) addFootprint();
    record_.update(
        {{"lod_computed", number(request_.gradients ? lod.unbiased : request_.lod)},
         {"shader_bias", number(request_.gradients ? request_.lod : 0)},
         {"lod_biased", number(lod.unclamped)},
         {"lod", number(lod.clamped)},
         {"magnified", lod.magnify},
         {"filter", sampler_.anisotropic ? "anisotropic"
                                         : filterWord(lod.magnify ? sampler_.magFilter : sampler_.minFilter)},
         {"anisotropy", lod.probes}});
    if (lod.probes > 1) record_["probe_step"] = numbers(lod.probeStep);
    if (const char* clamp = decisiveClamp(lod.unclamped)) record_["lod_clamped_by"] = clamp;
    if (reference::isClampedOff(view_, view_.desc().mipCount - 1)) return;

    for (const Tap& tap : reference::chooseTaps(view_, sampler_, request_, lod)) {
      const auto same = std::ranges::find_if(taps_, [&](const Tap& other) {
        return other.address.level == tap.address.level && other.address.slice == tap.address.slice &&
               other.address.position == tap.address.position && other.unwrapped == tap.unwrapped;
      });
      if (same == taps_.end()) {
        taps_.push_back(tap);
      } else {
        same->weight += tap.weight;
      }
    }
  }

  /// The last clamp that moved the level. Below level 0 there is only magnification, which is no clamp.
  const char* decisiveClamp(float level) const {
    const char* clamp = nullptr;
    const auto moveTo = [&](float moved, const char* name) {
      if (std::max(moved, 0.0F) != std::max(level, 0.0F)) clamp = name;
      level = moved;
    };
    moveTo(std::min(level, sampler_.maxLod), "max_lod");
    moveTo(std::max(level, sampler_.minLod), "min_lod");
    moveTo(std::max(level, reference::resourceClamp(view_)), "resource_min_lod");
    moveTo(std::min<float>(level, view_.desc().mipCount - 1), "mip_count");
    return clamp;
  }

  void addFootprint() {
    const uint32_t components = shape_.cube ? 3 : shape_.axes;
    record_["ddx"] = numbers(request_.gradients->x, components);
    record_["ddy"] = numbers(request_.gradients->y, components);
    const reference::PixelFootprint footprint = reference::measureFootprint(view_, request_);
    const reference::Ellipse ellipse = reference::fitEllipse(inOwnPlane(footprint));
    const bool point = ellipse.major == 0;
    record_["footprint"] = {{"x", numbers(footprint.x, std::max(shape_.axes, 2U))},
                            {"y", numbers(footprint.y, std::max(shape_.axes, 2U))},
                            {"major", number(ellipse.major)},
                            {"minor", number(point ? 0 : ellipse.minor)},
                            {"ratio", number(point ? 1 : ellipse.major / ellipse.minor)}};
  }

  /// A cube has no address modes: its faces join.
  void addAddressing() {
    reference::Vector3 position = {request_.coordinate[0], request_.coordinate[1], request_.coordinate[2]};
    if (shape_.cube) {
      const reference::CubePoint point = reference::projectOnCube(position);
      position = {point.u, point.v, 0};
    }
    record_["address"] = Json::array();
    for (uint32_t axis = 0; axis < shape_.axes; ++axis) {
      record_["texel_position"].push_back(
          number(double{position[axis]} * reference::levelSize(view_, 0)[axis]));
      if (!shape_.cube) record_["address"].push_back(addressRecord(axis, position[axis]));
    }
  }

  Json addressRecord(uint32_t axis, double coordinate) const {
    const AddressMode mode = sampler_.address[axis];
    std::string effect = "none";
    bool straddles = false;
    std::map<uint32_t, double> repeatOnLevel;
    for (const Tap& tap : taps_) {
      const double repeat = std::floor(static_cast<double>(tap.unwrapped[axis]) /
                                       reference::levelSize(view_, tap.address.level)[axis]);
      straddles |= repeatOnLevel.emplace(tap.address.level, repeat).first->second != repeat;
      if (repeat == 0) continue;
      effect = mode == AddressMode::MirrorOnce && repeat == -1
                   ? "mirrored"
                   : word("- wrapped mirrored clamped border clamped", mode);
    }
    return {{"axis", word("u v w", axis)},
            {"mode", addressWord(mode)},
            {"before", number(coordinate)},
            {"after", number(addressed(coordinate, mode))},
            {"effect", effect},
            {"straddles", straddles}};
  }

  void addTexels() {
    Json& texels = record_["texels"] = Json::array();
    for (const Tap& tap : taps_) {
      const auto [x, y, z] = tap.address.position;
      const reference::Register value =
          read_.samplerElement ? reference::readTap(view_, sampler_, request_, tap) : read_.result;
      Json texel = {{"level", tap.address.level},
                    {"slice", tap.address.slice},
                    {"x", x},
                    {"y", y},
                    {"z", z},
                    {"unwrapped", tap.unwrapped},
                    {"border", tap.border},
                    {"weight", number(tap.weight)},
                    {"value", colorRecord(view_.desc().format, value)}};
      if (request_.reference && !tap.border)
        texel["depth"] = number(reference::asFloat(reference::fetchTexel(view_, tap.address)[0]));
      texels.push_back(std::move(texel));
    }
  }

  const TextureRead& read_;
  const core::ShaderView& view_;
  const core::SamplerDesc& sampler_;
  const reference::SampleRequest& request_;
  reference::TextureShape shape_;
  Json& record_;
  std::vector<Tap> taps_;
};

}  // namespace

Json sampleRecord(Catalog& catalog, const core::Shader& shader, const TextureRead& read) {
  const shader::Program& program = shader.program();
  const reference::SampleRequest& request = read.request;
  const shader::ResourceDeclaration& declaration = program.resources[read.viewElement.position];
  const bool bound = read.view != nullptr && reference::shapeOf(read.view->desc().dimension).axes != 0;
  const core::SamplerDesc sampler = read.sampler != nullptr ? read.sampler->desc() : core::SamplerDesc{};

  Json record = {
      {"instruction", instructionName(read.instruction->opcode)},
      {"result", colorRecord(bound ? read.view->desc().format : core::Format::Unknown, read.result)}};
  catalog.addSource(record, shader, *read.instruction);
  const reference::TextureShape shape = reference::shapeOf(declaration.dimension);
  for (uint32_t c = 0; c < (shape.cube ? 3 : shape.axes) + (shape.array ? 1 : 0); ++c) {
    record["uv"].push_back(read.samplerElement ? number(request.coordinate[c])
                                               : Json(std::bit_cast<int32_t>(request.coordinate[c])));
  }
  if (request.offset != reference::TexelOffset{}) record["offset"] = request.offset;
  if (request.reference) record["reference"] = number(*request.reference);

  if (read.samplerElement) {
    Json& described = record["sampler"] = samplerRecord(sampler);
    described["register"] =
        registerName('s', program.samplers[read.samplerElement->position], *read.samplerElement);
    described["bound"] = read.sampler != nullptr;
    if (read.sampler != nullptr) catalog.addName(described, read.sampler);
  }
  if (bound) {
    const char* mismatch = mismatchOf(declaration, read.view->desc());
    record["view"] =
        viewRecord(catalog, *read.view, mismatch == nullptr ? Steps(read, sampler, record).slice() : 0);
    if (mismatch != nullptr) record["view"]["mismatch"] = mismatch;
  }
  record["view"]["register"] = registerName('t', declaration, read.viewElement);
  record["view"]["bound"] = bound;
  return record;
}

}  // namespace weft::inspect
