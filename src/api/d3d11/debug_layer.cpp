// Hazards, live objects, and handing draws to the shared checks.
#include "api/d3d11/debug_layer.h"

#include <set>

#include "api/com/info_queue.h"
#include "debug/d3d11_messages.h"
#include "debug/draw_checks.h"
#include "debug/names.h"

namespace weft::d3d11 {
namespace {

using InfoQueue = com::InfoQueue<ID3D11InfoQueue, D3D11_MESSAGE, D3D11_INFO_QUEUE_FILTER,
                                 D3D11_MESSAGE_ID_STRING_FROM_APPLICATION>;

struct Kind {
  bool (*includes)(const Child&);
  const char* name;
  const debug::Message& live;
};

template <typename Interface>
bool is(const Child& child) {
  return dynamic_cast<const Interface*>(&child) != nullptr;
}

const Kind& kindOf(const Child& child) {
  static constexpr Kind kKinds[] = {
      {is<ID3D11Buffer>, "buffer", debug::kLiveBuffer11},
      {is<ID3D11Texture1D>, "texture", debug::kLiveTexture1D},
      {is<ID3D11Texture2D>, "texture", debug::kLiveTexture2D},
      {is<ID3D11Texture3D>, "texture", debug::kLiveTexture3D},
      {is<ID3D11ShaderResourceView>, "shader resource view", debug::kLiveShaderResourceView},
      {is<ID3D11RenderTargetView>, "render target view", debug::kLiveRenderTargetView},
      {is<ID3D11DepthStencilView>, "depth-stencil view", debug::kLiveDepthStencilView},
      {is<ID3D11UnorderedAccessView>, "unordered access view", debug::kLiveUnorderedAccessView},
      {is<ID3D11VertexShader>, "vertex shader", debug::kLiveVertexShader},
      {is<ID3D11HullShader>, "hull shader", debug::kLiveHullShader},
      {is<ID3D11DomainShader>, "domain shader", debug::kLiveDomainShader},
      {is<ID3D11GeometryShader>, "geometry shader", debug::kLiveGeometryShader},
      {is<ID3D11PixelShader>, "pixel shader", debug::kLivePixelShader},
      {is<ID3D11ComputeShader>, "compute shader", debug::kLiveComputeShader},
      {is<ID3D11InputLayout>, "input layout", debug::kLiveInputLayout},
      {is<ID3D11SamplerState>, "sampler", debug::kLiveSampler},
      {is<ID3D11BlendState>, "blend state", debug::kLiveBlendState},
      {is<ID3D11DepthStencilState>, "depth-stencil state", debug::kLiveDepthStencilState},
      {is<ID3D11RasterizerState>, "rasterizer state", debug::kLiveRasterizerState},
      {is<ID3D11Query>, "query", debug::kLiveQuery},
      {is<ID3D11DeviceContext>, "context", debug::kLiveContext},
      {is<ID3D11CommandList>, "command list", debug::kLiveCommandList11},
      {is<ID3D11ClassInstance>, "class instance", debug::kLiveClassInstance},
      {is<ID3D11ClassLinkage>, "class linkage", debug::kLiveClassLinkage},
      {[](const Child&) { return true; }, "context state", debug::kLiveContextState},
  };
  return *std::ranges::find_if(kKinds, [&](const Kind& kind) { return kind.includes(child); });
}

struct Layers {
  std::mutex mutex;
  std::set<DebugLayer*> all;
};

/// Never destroyed: it is read after the static objects are gone.
Layers& layers() {
  static Layers& instance = *new Layers;
  return instance;
}

/// Runs after the program's static destructors, which may still release objects.
[[gnu::destructor]] void reportLiveDevices() {
  com::guard("exit", [] {
    const std::lock_guard lock(layers().mutex);
    for (DebugLayer* layer : layers().all) layer->reportAtExit();
  });
}

/// Shaders and streams write a buffer at times that the context does not follow.
bool hasKnownContents(const Buffer& buffer) {
  return !(buffer.flags().bind &
           (D3D11_BIND_UNORDERED_ACCESS | D3D11_BIND_STREAM_OUTPUT | D3D11_BIND_RENDER_TARGET));
}

void checkDrawState(const debug::Site& site, const core::DrawState& state,
                    const core::DrawArguments* arguments) {
  debug::checkLinkage(site, state.pipeline->desc());
  debug::checkDraw(site, state, arguments);
  debug::checkBindings(site, state.bound());
}

constexpr const char* kPresentEachDraw = "presenting or flushing after each draw";

}  // namespace

std::string describeChild(const Child& child) { return debug::withName(kindOf(child).name, child.name()); }

DebugLayer::DebugLayer(IUnknown& owner) : Part(owner), infoQueue_(std::make_shared<InfoQueue>(owner, sink_)) {
  const std::lock_guard lock(layers().mutex);
  layers().all.insert(this);
}

DebugLayer::~DebugLayer() {
  const std::lock_guard lock(layers().mutex);
  layers().all.erase(this);
}

void DebugLayer::countLive(Child& child, int change) noexcept {
  com::guard("AddRef", [&] {
    const std::lock_guard lock(liveMutex_);
    live_[&child] += change;
    if (live_[&child] == 0) live_.erase(&child);
  });
}

size_t DebugLayer::reportLive(const char* call, bool each) {
  const std::lock_guard lock(liveMutex_);
  for (const auto& [child, count] : live_) {
    if (!each || count < 0) continue;
    sink_.say(kindOf(*child).live, call,
              "The {} is still live, with a reference count of {}. Release it, or hold it in a ComPtr.",
              describeChild(*child), child->referenceCount());
  }
  return live_.size();
}

void DebugLayer::reportAtExit() {
  sink_.say(
      debug::kLiveDevice, "exit",
      "The Direct3D 11 device is still live, and so are {} of its objects. Release them, any swap chain, "
      "and the device.",
      reportLive("exit", true));
}

HRESULT DebugLayer::ReportLiveDeviceObjects(D3D11_RLDO_FLAGS flags) {
  const char* call = __func__;
  return com::guard(call, [&] {
    const size_t count = reportLive(call, number(flags) & D3D11_RLDO_DETAIL);
    if (count == 0 || !(number(flags) & D3D11_RLDO_SUMMARY)) return;
    sink_.say(debug::kLiveSummary, call,
              "{} of the device's objects are still live. D3D11_RLDO_DETAIL lists them.", count);
  });
}

void DebugLayer::checkCommand(const char* call, const core::Command& command, const Bindings& bindings,
                              debug::IndexReader& reader) {
  const auto key = [](const Child* child) -> const void* { return child; };
  std::array<const void*, core::kMaxVertexBuffers> vertexBuffers{};
  for (size_t i = 0; i < vertexBuffers.size(); ++i)
    vertexBuffers[i] = key(bindings.input.vertexBuffers[i].buffer.get());
  std::array<const void*, shader::kStageCount> shaders{};
  for (size_t i = 0; i < shaders.size(); ++i) {
    const StageBindings& stage = bindings.stages[i];
    shaders[i] = key(stage.unlinked ? stage.unlinked.get() : stage.shader.get());
  }
  const Buffer* indices = bindings.input.indexBuffer.get();
  const debug::Site site = {sink_, call, vertexBuffers, key(indices), shaders};

  if (const auto* draw = std::get_if<core::Draw>(&command)) {
    checkDrawState(site, *draw->state, &draw->arguments);
    if (!draw->arguments.indexed || !indices || !hasKnownContents(*indices)) return;
    debug::checkIndexValues(site, *draw->state, draw->arguments, reader);
  } else if (const auto* indirect = std::get_if<core::DrawIndirect>(&command)) {
    checkDrawState(site, *indirect->state, nullptr);
  } else if (const auto* streamed = std::get_if<core::DrawAuto>(&command)) {
    checkDrawState(site, *streamed->state, nullptr);
  } else if (const auto* dispatch = std::get_if<core::Dispatch>(&command)) {
    debug::checkBindings(site, dispatch->bound());
  } else if (const auto* groups = std::get_if<core::DispatchIndirect>(&command)) {
    debug::checkBindings(site, groups->dispatch.bound());
  }
}

void DebugLayer::sayResourceIsOutput(const char* call, shader::Stage stage, UINT slot, const View& view) {
  constexpr const debug::Message* kMessages[] = {&debug::kVertexHazard, &debug::kHullHazard,
                                                 &debug::kDomainHazard, &debug::kGeometryHazard,
                                                 &debug::kPixelHazard,  &debug::kComputeHazard};
  sink_.say(
      *kMessages[static_cast<size_t>(stage)], call,
      "The {} is for slot {}, but its {} is still bound as a render target or another output, so the slot "
      "is left empty and reads zeros. Unbind the output first, as with OMSetRenderTargets.",
      describeChild(view), slot, describeChild(view.resource()));
}

void DebugLayer::sayOutputWasInput(const char* call, const Resource& resource, uint64_t unbound) {
  std::string place = unbound & kVertexBuffers ? "a vertex buffer"
                      : unbound & kIndexBuffer ? "the index buffer"
                                               : "";
  for (size_t i = 0; i < shader::kStageCount; ++i) {
    const auto stage = static_cast<shader::Stage>(i);
    if (unbound & tableBit(stage, SlotKind::ShaderResource))
      place = fmt::format("a shader resource of the {} stage", shader::stageName(stage));
  }
  if (place.empty()) return;
  const std::string_view name = call;
  sink_.say(name == "OMSetRenderTargets" ? debug::kTargetHazard
            : name.starts_with("OM")     ? debug::kTargetOrUnorderedHazard
            : name.starts_with("SO")     ? debug::kStreamHazard
                                         : debug::kUnorderedHazard,
            call,
            "The {} becomes an output while it is still bound as {}, so that slot is emptied. Bind null "
            "there first.",
            describeChild(resource), place);
}

HRESULT DebugLayer::SetFeatureMask(UINT mask) {
  return mask == 0 ? S_OK : com::notImplemented(__func__, kPresentEachDraw);
}

HRESULT DebugLayer::SetPresentPerRenderOpDelay(UINT milliseconds) {
  return milliseconds == 0 ? S_OK : com::notImplemented(__func__, kPresentEachDraw);
}

HRESULT DebugLayer::SetSwapChain(IDXGISwapChain* swapChain) {
  return swapChain ? com::notImplemented(__func__, kPresentEachDraw) : S_OK;
}

HRESULT DebugLayer::GetSwapChain(IDXGISwapChain** swapChain) {
  return com::guard(__func__, [&] { required(swapChain, "output") = nullptr; });
}

HRESULT DebugLayer::ValidateContext(ID3D11DeviceContext*) {
  return com::notImplemented(__func__, "checking a context without a draw");
}

HRESULT DebugLayer::ValidateContextForDispatch(ID3D11DeviceContext*) {
  return com::notImplemented(__func__, "checking a context without a dispatch");
}

}  // namespace weft::d3d11
