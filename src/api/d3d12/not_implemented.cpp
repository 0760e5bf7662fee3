// The calls of devices, queues and command lists that need what Weft lacks. docs/support.md lists them.
#include "api/d3d12/command_list.h"

namespace weft::d3d12 {
namespace {

constexpr const char* kTiles = "reserved resources";
constexpr const char* kSharing = "shared handles";

HRESULT refuse(const char* call, const char* feature, void** output) {
  com::clearOutput(output);
  return com::notImplemented(call, feature);
}

}  // namespace

HRESULT Device::CreatePipelineLibrary(const void*, SIZE_T, REFIID, void** output) {
  return refuse(__func__, "pipeline libraries", output);
}

HRESULT Device::CreateReservedResource(const D3D12_RESOURCE_DESC*, D3D12_RESOURCE_STATES,
                                       const D3D12_CLEAR_VALUE*, REFIID, void** output) {
  return refuse(__func__, kTiles, output);
}

void Device::GetResourceTiling(ID3D12Resource*, UINT* tileCount, D3D12_PACKED_MIP_INFO*, D3D12_TILE_SHAPE*,
                               UINT* tilingCount, UINT, D3D12_SUBRESOURCE_TILING*) {
  if (tileCount) *tileCount = 0;
  if (tilingCount) *tilingCount = 0;
  com::notImplemented(__func__, kTiles);
}

HRESULT Device::CreateSharedHandle(ID3D12DeviceChild*, const SECURITY_ATTRIBUTES*, DWORD, LPCWSTR,
                                   HANDLE* output) {
  return refuse(__func__, kSharing, output);
}

HRESULT Device::OpenSharedHandle(HANDLE, REFIID, void** output) { return refuse(__func__, kSharing, output); }

HRESULT Device::OpenSharedHandleByName(LPCWSTR, DWORD, HANDLE* output) {
  return refuse(__func__, kSharing, output);
}

void Queue::UpdateTileMappings(ID3D12Resource*, UINT, const D3D12_TILED_RESOURCE_COORDINATE*,
                               const D3D12_TILE_REGION_SIZE*, ID3D12Heap*, UINT,
                               const D3D12_TILE_RANGE_FLAGS*, const UINT*, const UINT*,
                               D3D12_TILE_MAPPING_FLAGS) {
  com::notImplemented(__func__, kTiles);
}

void Queue::CopyTileMappings(ID3D12Resource*, const D3D12_TILED_RESOURCE_COORDINATE*, ID3D12Resource*,
                             const D3D12_TILED_RESOURCE_COORDINATE*, const D3D12_TILE_REGION_SIZE*,
                             D3D12_TILE_MAPPING_FLAGS) {
  com::notImplemented(__func__, kTiles);
}

void CommandList::notImplemented(const char* call, const char* feature) {
  record(call, kQueued | kShading, [&] { failNotImplemented(feature); });
}

void CommandList::CopyTiles(ID3D12Resource*, const D3D12_TILED_RESOURCE_COORDINATE*,
                            const D3D12_TILE_REGION_SIZE*, ID3D12Resource*, UINT64, D3D12_TILE_COPY_FLAGS) {
  notImplemented(__func__, "tiled resources");
}

void CommandList::AtomicCopyBufferUINT(ID3D12Resource*, UINT64, ID3D12Resource*, UINT64, UINT,
                                       ID3D12Resource* const*, const D3D12_SUBRESOURCE_RANGE_UINT64*) {
  notImplemented(__func__, "atomic copies");
}

void CommandList::AtomicCopyBufferUINT64(ID3D12Resource*, UINT64, ID3D12Resource*, UINT64, UINT,
                                         ID3D12Resource* const*, const D3D12_SUBRESOURCE_RANGE_UINT64*) {
  notImplemented(__func__, "atomic copies");
}

void CommandList::OMSetDepthBounds(FLOAT min, FLOAT max) {
  if (min != 0 || max != 1) notImplemented(__func__, "the depth bounds test");
}

void CommandList::SetSamplePositions(UINT samples, UINT, D3D12_SAMPLE_POSITION*) {
  if (samples != 0) notImplemented(__func__, "programmable sample positions");
}

void CommandList::SetViewInstanceMask(UINT) { notImplemented(__func__, "view instancing"); }

void CommandList::ResolveSubresourceRegion(ID3D12Resource*, UINT, UINT, UINT, ID3D12Resource*, UINT,
                                           D3D12_RECT*, DXGI_FORMAT, D3D12_RESOLVE_MODE) {
  notImplemented(__func__, "resolving a region");
}

}  // namespace weft::d3d12
