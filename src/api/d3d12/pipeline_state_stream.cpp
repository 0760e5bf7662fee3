// Reading a pipeline state stream: a run of subobjects, each a type and a value, aligned as a pointer is.
#include <cstring>

#include "api/d3d12/pipeline_state.h"

namespace weft::d3d12 {
namespace {

/// A stream may describe either kind of pipeline.
struct Desc : D3D12_GRAPHICS_PIPELINE_STATE_DESC {
  D3D12_SHADER_BYTECODE CS = {};
};

class StreamReader {
 public:
  explicit StreamReader(std::span<const std::byte> bytes) : bytes_(bytes) {}

  /// Moves to the next subobject, if there is one.
  bool next() {
    align(alignof(void*));
    return position_ < bytes_.size();
  }

  template <typename T>
  void read(T& value) {
    align(alignof(T));
    constexpr size_t kSize = sizeof(T);  // NOLINT(bugprone-sizeof-expression): one subobject is a pointer.
    if (position_ + kSize > bytes_.size())
      failInvalid("The stream has {} bytes, which ends it in the middle of a subobject.", bytes_.size());
    std::memcpy(&value, bytes_.data() + position_, kSize);
    position_ += kSize;
  }

  template <typename T>
  T read() {
    T value;
    read(value);
    return value;
  }

 private:
  void align(size_t alignment) { position_ = (position_ + alignment - 1) / alignment * alignment; }

  std::span<const std::byte> bytes_;
  size_t position_ = 0;
};

/// What a stream means by the subobjects that it leaves out.
Desc defaults() {
  constexpr D3D12_DEPTH_STENCILOP_DESC kKeep = {D3D12_STENCIL_OP_KEEP, D3D12_STENCIL_OP_KEEP,
                                                D3D12_STENCIL_OP_KEEP, D3D12_COMPARISON_FUNC_ALWAYS};
  D3D12_GRAPHICS_PIPELINE_STATE_DESC desc = {
      .SampleMask = UINT32_MAX,
      .RasterizerState = {.FillMode = D3D12_FILL_MODE_SOLID,
                          .CullMode = D3D12_CULL_MODE_BACK,
                          .DepthClipEnable = TRUE},
      .DepthStencilState = {TRUE, D3D12_DEPTH_WRITE_MASK_ALL, D3D12_COMPARISON_FUNC_LESS, FALSE,
                            D3D12_DEFAULT_STENCIL_READ_MASK, D3D12_DEFAULT_STENCIL_WRITE_MASK, kKeep, kKeep},
      .PrimitiveTopologyType = D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE,
      .SampleDesc = {.Count = 1}};
  desc.BlendState.RenderTarget[0].RenderTargetWriteMask = D3D12_COLOR_WRITE_ENABLE_ALL;
  return {desc};
}

void readSubobject(StreamReader& stream, uint32_t type, Desc& desc) {
  switch (type) {
    case D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_ROOT_SIGNATURE: return stream.read(desc.pRootSignature);
    case D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_VS: return stream.read(desc.VS);
    case D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_PS: return stream.read(desc.PS);
    case D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_DS: return stream.read(desc.DS);
    case D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_HS: return stream.read(desc.HS);
    case D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_GS: return stream.read(desc.GS);
    case D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_CS: return stream.read(desc.CS);
    case D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_STREAM_OUTPUT: return stream.read(desc.StreamOutput);
    case D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_BLEND: return stream.read(desc.BlendState);
    case D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_SAMPLE_MASK: return stream.read(desc.SampleMask);
    case D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_RASTERIZER: return stream.read(desc.RasterizerState);
    case D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_DEPTH_STENCIL: return stream.read(desc.DepthStencilState);
    case D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_INPUT_LAYOUT: return stream.read(desc.InputLayout);
    case D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_IB_STRIP_CUT_VALUE: return stream.read(desc.IBStripCutValue);
    case D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_PRIMITIVE_TOPOLOGY:
      return stream.read(desc.PrimitiveTopologyType);
    case D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_DEPTH_STENCIL_FORMAT: return stream.read(desc.DSVFormat);
    case D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_SAMPLE_DESC: return stream.read(desc.SampleDesc);
    case D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_NODE_MASK: return stream.read(desc.NodeMask);
    case D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_CACHED_PSO: return stream.read(desc.CachedPSO);
    case D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_FLAGS: return stream.read(desc.Flags);
    case D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_RENDER_TARGET_FORMATS:
      stream.read(desc.RTVFormats);
      return stream.read(desc.NumRenderTargets);
    case D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_DEPTH_STENCIL1:
      stream.read(desc.DepthStencilState);
      if (stream.read<BOOL>()) failNotImplemented("the depth bounds test");
      return;
    case D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_DEPTH_STENCIL2:
      failNotImplemented("separate stencil masks for front and back faces");
    case D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_VIEW_INSTANCING:
      if (stream.read<D3D12_VIEW_INSTANCING_DESC>().ViewInstanceCount != 0)
        failNotImplemented("view instancing");
      return;
    case D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_AS:
    case D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_MS:
      if (stream.read<D3D12_SHADER_BYTECODE>().BytecodeLength != 0) failNotImplemented("mesh shaders");
      return;
    default: failInvalid("The stream has a subobject of type {}, which is not one of Direct3D's.", type);
  }
}

Desc parse(const D3D12_PIPELINE_STATE_STREAM_DESC& given) {
  StreamReader stream(arrayOf(static_cast<const std::byte*>(given.pPipelineStateSubobjectStream),
                              given.SizeInBytes, "stream"));
  Desc desc = defaults();
  uint64_t seen = 0;
  while (stream.next()) {
    const auto type = stream.read<uint32_t>();
    readSubobject(stream, type, desc);
    if ((seen >> type & 1) != 0)
      failInvalid("The stream has two subobjects of type {}; give each once.", type);
    seen |= uint64_t{1} << type;
  }
  constexpr uint64_t kDepthStencilTypes = uint64_t{1} << D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_DEPTH_STENCIL |
                                          uint64_t{1} << D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_DEPTH_STENCIL1;
  if ((seen & kDepthStencilTypes) == 0)
    desc.DepthStencilState.DepthEnable = toFormat(desc.DSVFormat) != core::Format::Unknown;
  return desc;
}

}  // namespace

HRESULT Device::CreatePipelineState(const D3D12_PIPELINE_STATE_STREAM_DESC* desc, REFIID iid, void** output) {
  return create(__func__, iid, output, [&] {
    const Desc given = parse(required(desc, "description"));
    if (given.CS.BytecodeLength == 0) return com::make<PipelineState>(*this, given);
    if (given.VS.BytecodeLength != 0)
      failInvalid("The stream has a vertex and a compute shader, but a pipeline state is of one kind.");
    return com::make<PipelineState>(
        *this,
        D3D12_COMPUTE_PIPELINE_STATE_DESC{given.pRootSignature, given.CS, given.NodeMask, given.CachedPSO});
  });
}

}  // namespace weft::d3d12
