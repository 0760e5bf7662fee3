// Checks of the stages' signatures, the input assembler and the viewport.
#include "debug/draw_checks.h"

#include <algorithm>
#include <cstring>
#include <ranges>
#include <set>

#include "core/command_list.h"
#include "core/draw_rules.h"
#include "core/stage_links.h"
#include "debug/names.h"
#include "shader/program.h"

namespace weft::debug {
namespace {

using shader::SignatureElement;

std::string components(uint8_t mask) {
  std::string letters;
  for (uint32_t i = 0; i < 4; ++i) {
    if ((mask >> i & 1) != 0) letters += "xyzw"[i];
  }
  return letters;
}

const char* typeName(shader::ComponentType type) {
  return type == shader::ComponentType::Uint ? "uint" : type == shader::ComponentType::Sint ? "int" : "float";
}

/// Whether the pipeline gives the input a value when no stage writes it.
bool isGenerated(const SignatureElement& input, shader::Stage stage) {
  using enum shader::SystemValue;
  const shader::SystemValue value = input.systemValue;
  return input.reg == shader::kNoRegister || value == PrimitiveId ||
         (stage == shader::Stage::Pixel && value != None && value != ClipDistance && value != CullDistance);
}

bool checkInput(const Site& site, const core::StageLink& link, const SignatureElement& input) {
  const auto complain = [&](const Message& message, const std::string& read, const std::string& written) {
    site.sink.say(
        message, site.call,
        "The {} reads {}{}{}, but the {} {}. Give both stages one structure, with its members in the "
        "same order.",
        site.name(link.reader), input.semanticName, input.semanticIndex, read, site.name(link.writer),
        written);
    return false;
  };
  if (isGenerated(input, link.reader.program().stage)) return true;
  const SignatureElement* output = link.sourceOf(input);
  if (output == nullptr) return complain(kLinkageSemantic, "", "has no output with that semantic");
  if (output->reg != input.reg) {
    return complain(kLinkageRegister, fmt::format(" from register {}", input.reg),
                    fmt::format("writes it to register {}", output->reg));
  }
  if ((input.mask & ~output->mask) != 0) {
    return complain(kLinkageMask, fmt::format(" from components {}", components(input.mask)),
                    fmt::format("writes it to {}", components(output->mask)));
  }
  if (output->componentType != input.componentType) {
    return complain(kLinkageType, fmt::format(" as {}", typeName(input.componentType)),
                    fmt::format("writes it as {}", typeName(output->componentType)));
  }
  return true;
}

void checkOutput(const Site& site, const core::DrawState& state) {
  const core::GraphicsPipelineDesc& pipeline = state.pipeline->desc();
  if (!pipeline.streamOutput.rasterizedStream ||
      std::ranges::any_of(state.streamOutputs, [](const auto& view) { return view.range.buffer; }))
    return;
  const core::Resource* target = state.targets->depthStencil.resource;
  for (const core::TargetView& view : std::views::reverse(state.targets->colors)) {
    if (view.resource != nullptr) target = view.resource;
  }
  const shader::Program* pixel = pipeline.pixelShader ? &pipeline.pixelShader->program() : nullptr;
  const bool drawsSomewhere = target != nullptr || (pixel != nullptr && !pixel->unorderedViews.empty());
  const auto hasArea = [](const core::Viewport& each) { return each.width > 0 && each.height > 0; };
  if (drawsSomewhere && std::ranges::none_of(state.viewports, hasArea)) {
    site.sink.say(kNoViewport, site.call,
                  "{}, so nothing is drawn to the {}. Call RSSetViewports with the target's size.",
                  state.viewports.empty() ? "No viewport is set"
                                          : fmt::format("The viewport is {}x{}", state.viewports[0].width,
                                                        state.viewports[0].height),
                  named("target", target));
  }
  if (drawsSomewhere && site.sink.api() == Api::Direct3D11 && pipeline.rasterizer.scissor &&
      state.scissors.empty()) {
    site.sink.say(kNoScissorRectangle, site.call,
                  "ScissorEnable is TRUE but no rectangle is set, so nothing is drawn to the {}. Call "
                  "RSSetScissorRects.",
                  named("target", target));
  }
  if (target != nullptr || pixel == nullptr || state.pipeline->hasUnorderedAccess() ||
      shader::findElement(pixel->outputSignature, shader::SystemValue::Target) == nullptr)
    return;
  site.sink.say(
      kNoTarget, site.call, "The {} writes SV_Target, but no target is bound. Call OMSetRenderTargets{}.",
      site.name(*pipeline.pixelShader),
      site.sink.api() == Api::Direct3D11 ? ", and again after each Present of a flip-model swap chain"
                                         : " on each command list");
}

/// How a draw reads one vertex buffer slot.
struct SlotUse {
  uint32_t bytes = 0;  ///< From the start of a vertex to the end of its last attribute; 0 if none is read.
  bool perInstance = false;
  uint32_t stepRate = 0;
};

SlotUse slotUse(const core::DrawState& state, uint32_t slot) {
  const core::GraphicsPipelineDesc& pipeline = state.pipeline->desc();
  const shader::Signature& inputs = pipeline.vertexShader->program().inputSignature;
  SlotUse use;
  for (const core::VertexAttribute& attribute : pipeline.attributes) {
    const core::VertexSource& source = attribute.source;
    const auto reads = [&](const SignatureElement& input) {
      return input.reg == attribute.inputRegister && input.usedMask != 0;
    };
    if (source.slot != slot || std::ranges::none_of(inputs, reads)) continue;
    use = {std::max<uint32_t>(use.bytes, source.offset + format::info(source.format).blockBytes),
           source.perInstance, source.stepRate};
  }
  return use;
}

std::string vertexBufferName(const Site& site, const core::DrawState& state, uint32_t slot) {
  return named("vertex buffer", slot < site.vertexBuffers.size() ? site.vertexBuffers[slot]
                                                                 : state.vertexBuffers[slot].range.buffer);
}

std::string indexBufferName(const Site& site, const core::DrawState& state) {
  return named("index buffer",
               site.indexBuffer != nullptr ? site.indexBuffer : state.indexBuffer.range.buffer);
}

/// The number of whole vertices in a slot.
int64_t capacity(const core::VertexBufferView& view, const SlotUse& use) {
  if (view.range.size < use.bytes) return 0;
  return view.stride == 0 ? INT64_MAX : (view.range.size - use.bytes) / view.stride + 1;
}

void checkVertexSlot(const Site& site, const core::DrawState& state, uint32_t slot,
                     const core::DrawArguments* arguments) {
  const SlotUse use = slotUse(state, slot);
  const core::VertexBufferView& view = state.vertexBuffers[slot];
  if (use.bytes == 0) return;
  if (view.range.buffer == nullptr) {
    return site.sink.say(
        kNoVertexBuffer, site.call,
        "The input layout reads vertex buffer slot {}, which is empty and gives zeros. Bind a "
        "buffer with IASetVertexBuffers.",
        slot);
  }
  if (view.stride != 0 && view.stride < use.bytes) {
    site.sink.say(
        kStrideTooSmall, site.call,
        "The {} in slot {} has a stride of {} bytes, but the input layout reads {} of each vertex. Give "
        "the size of a whole vertex as the stride.",
        vertexBufferName(site, state, slot), slot, view.stride, use.bytes);
  }
  if (arguments == nullptr || (arguments->indexed && !use.perInstance)) return;
  const uint32_t steps = use.stepRate == 0 ? 0 : (arguments->instanceCount - 1) / use.stepRate;
  const int64_t first = use.perInstance ? arguments->firstInstance : arguments->first;
  const int64_t count = use.perInstance ? int64_t{steps} + 1 : arguments->count;
  if (first + count <= capacity(view, use)) return;
  site.sink.say(
      kVerticesPastEnd, site.call,
      "The draw reads {} {} from number {} on, but the {} in slot {} holds {} ({} bytes at a stride of "
      "{}), and the rest are zeros. Draw fewer, or correct the buffer's size, offset or stride.",
      count, use.perInstance ? "instances" : "vertices", first, vertexBufferName(site, state, slot), slot,
      capacity(view, use), view.range.size, view.stride);
}

void checkIndexRange(const Site& site, const core::DrawState& state, const core::DrawArguments& arguments) {
  const core::IndexBufferView& view = state.indexBuffer;
  if (view.range.buffer == nullptr) {
    return site.sink.say(kNoIndexBuffer, site.call,
                         "No index buffer is set, so all {} indices are 0. Bind one with IASetIndexBuffer.",
                         arguments.count);
  }
  const uint32_t held = core::indexCount(view);
  if (uint64_t{arguments.first} + arguments.count <= held) return;
  const bool wraps =
      arguments.first >= held && core::heldIndices(view, arguments.first, arguments.count).count != 0;
  site.sink.say(kIndicesPastEnd, site.call,
                "The draw reads {} indices from number {} on, but the {} holds {} ({} bytes of {}), and {}. "
                "Draw fewer, or correct the buffer's size, offset or format.",
                arguments.count, arguments.first, indexBufferName(site, state), held, view.range.size,
                format::info(view.format).name, wraps ? "their addresses wrap around" : "the rest are 0");
}

/// Follows a list, to know which buffers no longer hold what they held before it.
class ListChecker {
 public:
  ListChecker(Sink& sink, IndexReader& reader) : sink_(sink), reader_(reader) {}

  void operator()(const core::Draw& draw) {
    const Site site = {sink_, draw.arguments.indexed ? "DrawIndexedInstanced" : "DrawInstanced"};
    check(site, *draw.state, &draw.arguments);
    const core::BufferRange& indices = draw.state->indexBuffer.range;
    if (!draw.arguments.indexed || indices.buffer == nullptr || written_.contains(indices.buffer) ||
        (shadersWrote_ && indices.buffer->desc().usage.unorderedAccess))
      return;
    checkIndexValues(site, *draw.state, draw.arguments, reader_);
  }
  void operator()(const core::DrawIndirect& draw) {
    if (draw.arguments.maxCount != 0) check({sink_, "ExecuteIndirect"}, *draw.state, nullptr);
  }
  void operator()(const core::Dispatch& dispatch) { check({sink_, "Dispatch"}, dispatch); }
  void operator()(const core::DispatchIndirect& indirect) {
    check({sink_, "ExecuteIndirect"}, indirect.dispatch);
  }
  void operator()(const core::Generated&) { shadersWrote_ = true; }
  void operator()(const core::ClearUnorderedView& clear) { written_.insert(clear.view.resource); }
  void operator()(const core::CopyBuffer& copy) { written_.insert(copy.destination); }
  void operator()(const core::CopyTexture& copy) { written_.insert(copy.destination.resource); }
  void operator()(const core::WriteBuffer& write) { written_.insert(write.destination.buffer); }
  void operator()(const auto&) {}

 private:
  void check(const Site& site, const core::DrawState& state, const core::DrawArguments* arguments) {
    checkDraw(site, state, arguments);
    checkBindings(site, state.bound());
    shadersWrote_ |= state.pipeline->hasUnorderedAccess();
    for (const core::StreamOutputView& view : state.streamOutputs) written_.insert(view.range.buffer);
  }
  void check(const Site& site, const core::Dispatch& dispatch) {
    checkBindings(site, dispatch.bound());
    shadersWrote_ = true;
  }

  Sink& sink_;
  IndexReader& reader_;
  std::set<const core::Resource*> written_;
  bool shadersWrote_ = false;
};

}  // namespace

std::string Site::name(const core::Shader& shader) const {
  const shader::Stage stage = shader.program().stage;
  return named(fmt::format("{} shader", shader::stageName(stage)),
               shaders.empty() ? &shader : shaders[static_cast<size_t>(stage)]);
}

void checkLinkage(const Site& site, const core::GraphicsPipelineDesc& pipeline) {
  for (const core::StageLink& link : core::stageLinks(pipeline)) {
    for (const SignatureElement& input : link.inputs) {
      // The first difference usually causes the rest.
      if (!checkInput(site, link, input)) break;
    }
  }
}

void checkDraw(const Site& site, const core::DrawState& state, const core::DrawArguments* arguments) {
  checkOutput(site, state);
  for (uint32_t slot = 0; slot < state.vertexBuffers.size(); ++slot)
    checkVertexSlot(site, state, slot, arguments);
  if (arguments != nullptr && arguments->indexed) checkIndexRange(site, state, *arguments);
}

void checkIndexValues(const Site& site, const core::DrawState& state, const core::DrawArguments& arguments,
                      IndexReader& reader) {
  const core::BufferRange& range = state.indexBuffer.range;
  const uint32_t bytes = 1U << core::indexShift(state.indexBuffer);
  const uint32_t cut = bytes == sizeof(uint16_t) ? UINT16_MAX : UINT32_MAX;
  const auto [skipped, first, count] = core::heldIndices(state.indexBuffer, arguments.first, arguments.count);
  if (count == 0) return;
  const std::byte* indices = reader.read({range.buffer, range.offset + first * bytes, count * bytes});
  uint32_t least = UINT32_MAX;
  uint32_t most = 0;
  for (size_t i = 0; i < count; ++i) {
    uint32_t index = 0;
    std::memcpy(&index, indices + i * bytes, bytes);
    if (index == cut) continue;
    least = std::min(least, index);
    most = std::max(most, index);
  }
  if (least > most) return;
  const uint32_t worst = int64_t{least} + arguments.baseVertex < 0 ? least : most;
  const int64_t vertex = int64_t{worst} + arguments.baseVertex;
  for (uint32_t slot = 0; slot < state.vertexBuffers.size(); ++slot) {
    const SlotUse use = slotUse(state, slot);
    const core::VertexBufferView& view = state.vertexBuffers[slot];
    if (use.bytes == 0 || use.perInstance || view.range.buffer == nullptr) continue;
    if ((vertex >= 0 || view.stride == 0) && vertex < capacity(view, use)) continue;
    site.sink.say(
        kVerticesPastEnd, site.call,
        "The {} has the index {}, which with a base vertex of {} is outside the {} vertices of the {} in "
        "slot {}, and reads zeros. Correct the indices, their format or the base vertex.",
        indexBufferName(site, state), worst, arguments.baseVertex, capacity(view, use),
        vertexBufferName(site, state, slot), slot);
  }
}

void checkList(Sink& sink, const core::CommandList& list, IndexReader& indices) noexcept {
  try {
    ListChecker checker(sink, indices);
    for (const core::Command& command : list.commands()) std::visit(checker, command);
  } catch (const std::exception& error) {
    report("The debug layer", error.what());
  }
}

}  // namespace weft::debug
