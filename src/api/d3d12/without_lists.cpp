// What the device answers in a library that is built without command lists and pipelines.
#include "api/d3d12/queue.h"

namespace weft::d3d12 {

[[gnu::weak]] ExecutableList executable(ID3D12CommandList&) { failNotImplemented("command lists"); }
[[gnu::weak]] HRESULT Device::CreateRootSignature(UINT, const void*, SIZE_T, REFIID, void**) {
  return com::notImplemented(__func__, "root signatures");
}
[[gnu::weak]] HRESULT Device::CreateGraphicsPipelineState(const D3D12_GRAPHICS_PIPELINE_STATE_DESC*, REFIID,
                                                          void**) {
  return com::notImplemented(__func__, "pipeline states");
}
[[gnu::weak]] HRESULT Device::CreatePipelineState(const D3D12_PIPELINE_STATE_STREAM_DESC*, REFIID, void**) {
  return com::notImplemented(__func__, "pipeline states");
}
[[gnu::weak]] HRESULT Device::CreateCommandAllocator(D3D12_COMMAND_LIST_TYPE, REFIID, void**) {
  return com::notImplemented(__func__, "command lists");
}
[[gnu::weak]] HRESULT Device::CreateCommandList(UINT, D3D12_COMMAND_LIST_TYPE, ID3D12CommandAllocator*,
                                                ID3D12PipelineState*, REFIID, void**) {
  return com::notImplemented(__func__, "command lists");
}

}  // namespace weft::d3d12
