// The draw's state, and each primitive from its vertices to its blends.
#include "inspect/draw_record.h"

#include "core/draw_rules.h"
#include "inspect/sample_record.h"

namespace weft::inspect {
namespace {

using reference::DepthStencilResult;

std::string fateWord(Fate fate) {
  return word(
      "drawn missed culled_back culled_front degenerate clipped_near clipped_far behind_eye invalid_position "
      "clip_distance cull_distance scissored outside_viewport sample_mask discarded no_coverage "
      "failed_stencil failed_depth",
      fate);
}

std::string topologyWord(core::Topology topology) {
  if (const uint32_t points = core::controlPointCount(topology))
    return "patch_list_" + std::to_string(points);
  return word(
      "undefined point_list line_list line_strip triangle_list triangle_strip - - - - line_list_adjacency "
      "line_strip_adjacency triangle_list_adjacency triangle_strip_adjacency",
      topology);
}

Json equationRecord(const core::BlendEquation& equation) {
  constexpr std::string_view kFactors =
      "- zero one src_color inv_src_color src_alpha inv_src_alpha dest_alpha inv_dest_alpha dest_color "
      "inv_dest_color src_alpha_saturate - - constant inv_constant src1_color inv_src1_color src1_alpha "
      "inv_src1_alpha";
  return {{"source", word(kFactors, equation.source)},
          {"destination", word(kFactors, equation.destination)},
          {"op", word("- add subtract reverse_subtract min max", equation.op)}};
}

std::string semanticOf(const shader::SignatureElement& element) {
  const bool plain = element.systemValue != shader::SystemValue::None && element.semanticIndex == 0;
  return element.semanticName + (plain ? "" : std::to_string(element.semanticIndex));
}

bool isRead(const shader::Program& program, const shader::SignatureElement& element) {
  return std::ranges::any_of(program.inputs, [&](const shader::IoDeclaration& input) {
    return input.type == shader::RegisterType::Input && input.reg == element.reg &&
           (input.mask & element.mask) != 0;
  });
}

/// The element's own components of a register.
Json componentsOf(const shader::SignatureElement& element, const reference::Register& value) {
  Json list = Json::array();
  for (size_t c = 0; c < value.size(); ++c) {
    if ((element.mask >> c & 1) == 0) continue;
    switch (element.componentType) {
      case shader::ComponentType::Uint: list.push_back(value[c]); break;
      case shader::ComponentType::Sint: list.push_back(static_cast<int32_t>(value[c])); break;
      default: list.push_back(number(reference::asFloat(value[c])));
    }
  }
  return list;
}

class PrimitiveWriter {
 public:
  PrimitiveWriter(Catalog& catalog, const core::Draw& draw, const PrimitiveStory& story)
      : catalog_(catalog), draw_(draw), state_(*draw.state), desc_(state_.pipeline->desc()), story_(story) {}

  Json write() const {
    Json record = {{"id", story_.assembled.primitiveId},
                   {"instance", story_.assembled.instanceId},
                   {"fate", fateWord(story_.fate)},
                   {"vertices", vertices()},
                   {"positions", positions()}};
    if (story_.frontFacing) record["front_facing"] = *story_.frontFacing;
    if (story_.fragment) {
      record["barycentrics"] = {{"perspective", numbers(story_.fragment->perspective)},
                                {"screen", numbers(story_.fragment->screenLinear)}};
      record["depth"] = number(story_.fragment->z);
    }
    if (story_.coverage == 0) return record;
    record["coverage"] = story_.coverage;
    record["sample"] = story_.sample;
    if (story_.shader) addShader(record);
    if (story_.test) addTests(record);
    if (story_.shader && story_.fate == Fate::Drawn) record["blends"] = blends();
    return record;
  }

 private:
  Json vertices() const {
    const shader::Signature& signature = desc_.vertexShader->program().inputSignature;
    Json list = Json::array();
    for (const uint32_t id : std::span(story_.assembled.vertexIds).first(story_.assembled.vertexCount)) {
      const reference::IoRegisters inputs = reference::fetchVertex(draw_, story_.assembled.instanceId, id);
      Json attributes = Json::array();
      for (const auto& [reg, source] : desc_.attributes) {
        const auto element = std::ranges::find(signature, reg, &shader::SignatureElement::reg);
        attributes.push_back(
            {{"semantic", element != signature.end() ? semanticOf(*element) : "v" + std::to_string(reg)},
             {"format", format::info(source.format).name},
             {"slot", source.slot},
             {"value", colorRecord(source.format, inputs[reg])}});
      }
      list.push_back({{"index", draw_.arguments.indexed ? id : id + draw_.arguments.first},
                      {"attributes", std::move(attributes)}});
    }
    return list;
  }

  Json positions() const {
    const core::Viewport& viewport = state_.viewports[story_.input.viewport];
    Json list = Json::array();
    for (const pipeline::ClipPosition& clip : story_.input.positions) {
      Json position = {{"clip", numbers(clip)}};
      if (const double w = clip[3]; w > 0) {
        position["screen"] =
            numbers(std::array{viewport.left + (1 + clip[0] / w) * viewport.width / 2,
                               viewport.top + (1 - clip[1] / w) * viewport.height / 2,
                               viewport.minDepth + clip[2] / w * (viewport.maxDepth - viewport.minDepth)});
      }
      list.push_back(std::move(position));
    }
    return list;
  }

  bool isOutput(size_t slot) const { return core::writesTarget(desc_.pixelShader->program(), slot); }

  Json output(size_t slot) const {
    return colorRecord(desc_.targetFormats[slot], story_.shader->outputs[slot]);
  }

  void addShader(Json& record) const {
    const shader::Program& program = desc_.pixelShader->program();
    record["inputs"] = record["samples"] = Json::array();
    for (const shader::SignatureElement& element : program.inputSignature) {
      if (!isRead(program, element)) continue;
      record["inputs"].push_back({{"semantic", semanticOf(element)},
                                  {"value", componentsOf(element, story_.shader->inputs[element.reg])}});
    }
    for (const reference::TextureRead& read : story_.reads)
      record["samples"].push_back(sampleRecord(catalog_, *desc_.pixelShader, read));
    if (story_.omittedReads != 0) record["omitted_samples"] = story_.omittedReads;
    if (story_.discard != nullptr)
      return catalog_.addSource(record["discard"] = Json::object(), *desc_.pixelShader, *story_.discard);
    record["outputs"] = Json::array();
    for (size_t slot = 0; slot < core::kMaxRenderTargets; ++slot) {
      if (isOutput(slot)) record["outputs"].push_back({{"slot", slot}, {"value", output(slot)}});
    }
  }

  /// With a forced sample count the rasterizer has more samples than the targets.
  Json valueIn(const TargetPixels& pixels, size_t slot) const {
    const StoredPixel& pixel = pixels[slot];
    return valueRecord(targetIn(*state_.targets, slot).format,
                       pixel[story_.sample < pixel.size() ? story_.sample : 0])["value"];
  }

  void addTests(Json& record) const {
    const core::DepthStencilState& state = desc_.depthStencil;
    const SampleTest& test = *story_.test;
    const Json stored = valueIn(story_.before, kDepthSlot);
    if (state.stencilTest) {
      record["stencil_test"] = {
          {"comparison", comparisonWord((test.input.frontFacing ? state.front : state.back).comparison)},
          {"reference", test.input.stencilReference},
          {"stored", stored[1]},
          {"read_mask", state.stencilReadMask},
          {"passed", test.result != DepthStencilResult::FailedStencil}};
    }
    if (state.depthTest && test.result != DepthStencilResult::FailedStencil) {
      record["depth_test"] = {{"comparison", comparisonWord(state.depthComparison)},
                              {"incoming", number(test.input.depth)},
                              {"stored", stored[0]},
                              {"passed", test.result == DepthStencilResult::Passed},
                              {"write", state.depthWrite && !state_.targets->depthStencil.readOnlyDepth}};
    }
  }

  Json blends() const {
    Json list = Json::array();
    for (size_t slot = 0; slot < core::kMaxRenderTargets; ++slot) {
      if (story_.before[slot].empty() || !isOutput(slot)) continue;
      const core::TargetBlend& blend = desc_.blend.targets[slot];
      Json record = {{"slot", slot},
                     {"target", catalog_.targetId(state_.targets->colors[slot])},
                     {"enabled", blend.enable},
                     {"write_mask", blend.writeMask},
                     {"source", output(slot)},
                     {"destination", valueIn(story_.before, slot)},
                     {"result", valueIn(story_.after, slot)}};
      if (blend.enable) {
        record.update({{"color", equationRecord(blend.color)},
                       {"alpha", equationRecord(blend.alpha)},
                       {"constant", numbers(state_.blendConstant)}});
      }
      list.push_back(std::move(record));
    }
    return list;
  }

  Catalog& catalog_;
  const core::Draw& draw_;
  const core::DrawState& state_;
  const core::GraphicsPipelineDesc& desc_;
  const PrimitiveStory& story_;
};

}  // namespace

Json drawRecord(Catalog& catalog, const core::Draw& draw, const Rehearsal& rehearsal) {
  const core::DrawState& state = *draw.state;
  const core::GraphicsPipelineDesc& desc = state.pipeline->desc();
  const core::DrawArguments& arguments = draw.arguments;
  Json record = {{"event", "draw"},
                 {"indexed", arguments.indexed},
                 {"count", arguments.count},
                 {"first", arguments.first},
                 {"base_vertex", arguments.baseVertex},
                 {"instances", arguments.instanceCount},
                 {"first_instance", arguments.firstInstance},
                 {"topology", topologyWord(state.topology)},
                 {"cull", word("- none front back", desc.rasterizer.cull)},
                 {"front_counter_clockwise", desc.rasterizer.frontCounterClockwise},
                 {"primitives", Json::array()}};
  const std::array stages = {desc.vertexShader, desc.hullShader, desc.domainShader, desc.geometryShader,
                             desc.pixelShader};
  for (size_t i = 0; i < stages.size(); ++i) {
    if (stages[i]) record["stages"].push_back(word("vertex hull domain geometry pixel", i));
  }
  if (!state.viewports.empty())
    record["viewport"] = numbers(std::bit_cast<std::array<float, 6>>(state.viewports[0]));
  if (desc.rasterizer.scissor)
    record["scissor"] =
        std::bit_cast<std::array<int32_t, 4>>(state.scissors.empty() ? core::Rect{} : state.scissors[0]);

  for (size_t slot = 0; slot < rehearsal.before.size(); ++slot) {
    if (rehearsal.before[slot].empty()) continue;
    const core::TargetView& view = targetIn(*state.targets, slot);
    record["targets"].push_back({{"slot", slot == kDepthSlot ? Json("depth") : Json(slot)},
                                 {"target", catalog.target(view)},
                                 {"before", valueRecord(view.format, rehearsal.before[slot][0])},
                                 {"predicted", valueRecord(view.format, rehearsal.predicted[slot][0])}});
  }
  for (const PrimitiveStory& story : rehearsal.primitives)
    record["primitives"].push_back(PrimitiveWriter(catalog, draw, story).write());
  if (rehearsal.omitted != 0) record["omitted"] = rehearsal.omitted;
  return record;
}

}  // namespace weft::inspect
