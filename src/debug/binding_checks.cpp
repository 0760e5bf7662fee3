// Checks of descriptors against the shaders' declarations.
#include <algorithm>

#include "debug/draw_checks.h"
#include "debug/names.h"
#include "shader/program.h"

namespace weft::debug {
namespace {

using shader::RegisterType;

core::ViewDimension viewDimension(shader::ResourceDimension dimension) {
  using enum core::ViewDimension;
  constexpr core::ViewDimension kDimensions[] = {
      Texture2D,        TypedBuffer, Texture1D,       Texture2D,      Texture2DMS,
      Texture3D,        TextureCube, Texture1DArray,  Texture2DArray, Texture2DMSArray,
      TextureCubeArray, RawBuffer,   StructuredBuffer};
  return kDimensions[static_cast<size_t>(dimension)];
}

const char* dimensionName(core::ViewDimension dimension) {
  constexpr const char* kNames[] = {"Buffer",         "ByteAddressBuffer", "StructuredBuffer",
                                    "Texture1D",      "Texture1DArray",    "Texture2D",
                                    "Texture2DArray", "Texture2DMS",       "Texture2DMSArray",
                                    "Texture3D",      "TextureCube",       "TextureCubeArray"};
  return kNames[static_cast<size_t>(dimension)];
}

/// An array of one slice is the same to a shader as no array.
core::ViewDimension withoutArray(core::ViewDimension dimension) {
  using enum core::ViewDimension;
  switch (dimension) {
    case Texture1DArray: return Texture1D;
    case Texture2DArray: return Texture2D;
    case Texture2DMSArray: return Texture2DMS;
    default: return dimension;
  }
}

std::string_view scalarName(shader::ReturnType type) {
  return type == shader::ReturnType::Uint ? "uint" : type == shader::ReturnType::Sint ? "int" : "float";
}

std::string_view scalarName(format::Format format) {
  const auto& channels = format::info(format).channels;
  const auto has = [&](format::NumericType type) {
    return std::ranges::any_of(channels,
                               [&](const format::Channel& channel) { return channel.type == type; });
  };
  return has(format::NumericType::Uint) ? "uint" : has(format::NumericType::Sint) ? "int" : "float";
}

class StageChecker {
 public:
  StageChecker(const Site& site, const core::Shader& shader)
      : site_(site), shader_(shader), program_(shader.program()) {}

  void check(const core::BoundTables& bound) const {
    const core::StageLocations& locations = bound.pipeline->locations(program_.stage);
    const auto each = [&](const auto& declarations, const auto& places, auto checkOne) {
      for (size_t i = 0; i < declarations.size(); ++i) {
        // Nobody knows beforehand which elements of an array are read.
        if (declarations[i].count == 1) (this->*checkOne)(declarations[i], bound.descriptor(places[i]));
      }
    };
    each(program_.constantBuffers, locations.constantBuffers, &StageChecker::checkConstants);
    each(program_.resources, locations.resources, &StageChecker::checkResource);
    each(program_.samplers, locations.samplers, &StageChecker::checkSampler);
    each(program_.unorderedViews, locations.unorderedViews, &StageChecker::checkUnordered);
  }

 private:
  struct Slot {
    RegisterType type;
    char letter;
    const shader::Binding& binding;
  };

  bool isAlwaysUsed(const Slot& slot) const {
    const auto uses = [&](const shader::Body& body) {
      return debug::isAlwaysUsed(body, slot.type, slot.binding.id);
    };
    return uses(program_) || std::ranges::any_of(program_.hullPhases, uses);
  }

  /// Direct3D 12 asks only that a descriptor be right when it is read.
  bool mustMatch(const Slot& slot) const { return site_.sink.api() == Api::Direct3D11 || isAlwaysUsed(slot); }

  static char registerLetter(shader::BindingKind kind) {
    using enum shader::BindingKind;
    if (kind == ConstantBuffer) return 'b';
    if (kind == Sampler) return 's';
    return kind == Texture || kind == TextureBuffer || kind == Structured || kind == ByteAddress ? 't' : 'u';
  }

  /// "The pixel shader 'Lit' uses albedo (t0)".
  std::string subject(const Slot& slot) const {
    std::string place = fmt::format("{}{}", slot.letter, slot.binding.reg);
    if (slot.binding.space != 0) place += fmt::format(", space{}", slot.binding.space);
    if (program_.reflection) {
      const auto& all = program_.reflection->bindings;
      const auto found = std::ranges::find_if(all, [&](const shader::ReflectedBinding& each) {
        return registerLetter(each.kind) == slot.letter && each.space == slot.binding.space &&
               slot.binding.reg - each.reg < each.count;
      });
      if (found != all.end()) place = fmt::format("{} ({})", found->name, place);
    }
    return fmt::format("The {} uses {}", site_.name(shader_), place);
  }

  void sayEmpty(const Message& message, const Slot& slot, std::string_view effect,
                std::string_view setter) const {
    if (site_.sink.api() != Api::Direct3D11 || !isAlwaysUsed(slot)) return;
    const char stage = static_cast<char>(std::string_view(shader::stageName(program_.stage))[0] - 'a' + 'A');
    const bool merger = slot.letter == 'u' && program_.stage != shader::Stage::Compute;
    site_.sink.say(
        message, site_.call, "{}, but nothing is bound there, so {}. Fill slot {} with {}.", subject(slot),
        effect, slot.binding.reg,
        merger ? "OMSetRenderTargetsAndUnorderedAccessViews" : fmt::format("{}SSet{}", stage, setter));
  }

  void checkConstants(const shader::ConstantBufferDeclaration& declaration,
                      core::Descriptor descriptor) const {
    if (descriptor.constantBuffer().buffer != nullptr) return;
    sayEmpty(kNoConstantBuffer, {RegisterType::ConstantBuffer, 'b', declaration}, "it reads zeros",
             "ConstantBuffers");
  }

  void checkResource(const shader::ResourceDeclaration& declaration, core::Descriptor descriptor) const {
    const Slot slot = {RegisterType::Resource, 't', declaration};
    const core::ShaderView* view = descriptor.shaderView();
    if (view == nullptr) return sayEmpty(kNoShaderView, slot, "it reads zeros (black)", "ShaderResources");
    checkView(slot, declaration, {view, &view->resource(), view->desc()}, kViewDimension, kViewType);
  }

  void checkUnordered(const shader::ResourceDeclaration& declaration, core::Descriptor descriptor) const {
    const Slot slot = {RegisterType::UnorderedAccessView, 'u', declaration};
    const core::UnorderedView* view = descriptor.unorderedView();
    if (view == nullptr)
      return sayEmpty(kNoUnorderedView, slot, "its writes are lost", "UnorderedAccessViews");
    checkView(slot, declaration, {view, view->resource, view->desc}, kUnorderedDimension, kUnorderedType);
  }

  struct View {
    const void* key;
    const core::Resource* resource;
    const core::ShaderViewDesc& desc;

    std::string name() const {
      return fmt::format("{} of the {}", named("view", key), named("resource", resource));
    }
  };

  void checkView(const Slot& slot, const shader::ResourceDeclaration& declaration, const View& view,
                 const Message& wrongDimension, const Message& wrongType) const {
    const core::ViewDimension needed = viewDimension(declaration.dimension);
    const core::ViewDimension given = view.desc.dimension;
    const bool oneSlice = view.desc.sliceCount == 1 && withoutArray(needed) == withoutArray(given);
    if (needed != given && !oneSlice) {
      if (!mustMatch(slot)) return;
      return site_.sink.say(
          wrongDimension, site_.call,
          "{} as a {}, but the {} is a {}. Bind a view of the declared dimension, or change the "
          "declaration.",
          subject(slot), dimensionName(needed), view.name(), dimensionName(given));
    }
    if (!core::isTyped(view.desc) || declaration.returnType[0] == shader::ReturnType::Mixed) return;
    const std::string_view declared = scalarName(declaration.returnType[0]);
    const std::string_view held = scalarName(view.desc.format);
    if (declared == held || !mustMatch(slot)) return;
    site_.sink.say(
        wrongType, site_.call,
        "{} as {}, but the {} has the format {}, which gives {}. Declare it as <{}4>, or change the "
        "view's format.",
        subject(slot), declared, view.name(), format::info(view.desc.format).name, held, held);
  }

  void checkSampler(const shader::SamplerDeclaration& declaration, core::Descriptor descriptor) const {
    const Slot slot = {RegisterType::Sampler, 's', declaration};
    const core::Sampler* sampler = descriptor.sampler();
    if (sampler == nullptr)
      return sayEmpty(kNoSampler, slot, "it samples with the default state (linear, clamped)", "Samplers");
    const bool compares = sampler->desc().reduction == core::Reduction::Comparison;
    if (compares == (declaration.mode == shader::SamplerMode::Comparison) || !mustMatch(slot)) return;
    site_.sink.say(kSamplerMode, site_.call, "{} {}, but the {} has {}.", subject(slot),
                   compares ? "without comparing, as Sample does" : "to compare, as SampleCmp does",
                   named("sampler", sampler),
                   compares
                       ? "a comparison filter. Choose a filter without COMPARISON, or use SampleCmp with a "
                         "SamplerComparisonState"
                       : "no comparison filter. Choose a FILTER_COMPARISON_ filter, or use Sample with a "
                         "SamplerState");
  }

  const Site& site_;
  const core::Shader& shader_;
  const shader::Program& program_;
};

}  // namespace

bool isAlwaysUsed(const shader::Body& body, RegisterType type, uint32_t id) {
  using enum shader::Opcode;
  const auto names = [&](const shader::Operand& operand) {
    return operand.type == type && operand.reg() == id;
  };
  int depth = 0;
  for (const shader::Instruction& instruction : body.instructions) {
    const shader::Opcode opcode = instruction.opcode;
    if (depth == 0 &&
        (std::ranges::any_of(instruction.src, names) || std::ranges::any_of(instruction.dst, names)))
      return true;
    if (opcode == Ret || opcode == RetC) return false;
    depth += (opcode == If || opcode == Switch) - (opcode == EndIf || opcode == EndSwitch);
  }
  return false;
}

void checkBindings(const Site& site, const core::BoundTables& bound) {
  for (size_t stage = 0; stage < shader::kStageCount; ++stage) {
    if (const core::Shader* shader = bound.pipeline->shader(static_cast<shader::Stage>(stage)))
      StageChecker(site, *shader).check(bound);
  }
}

}  // namespace weft::debug
