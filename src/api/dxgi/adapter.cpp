// Adapter descriptions.
#include "api/dxgi/adapter.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "api/com/guard.h"
#include "api/dxgi/output.h"
#include "base/error.h"

namespace weft::dxgi {
namespace {

/// Answered only by Adapter, so that it can be told from a program's own IDXGIAdapter.
constexpr GUID kAdapterId = {0x7c0e5d1a, 0x93b4, 0x4f6e, {0xa1, 0x52, 0x6d, 0x08, 0xc3, 0x77, 0xe9, 0x4b}};

/// The ACPI form of a vendor's number, four letters. Programs take a number of 0 for WARP's.
constexpr UINT kVendorId = 'W' | 'E' << 8 | 'F' << 16 | 'T' << 24;

/// Windows lets an adapter share half of the machine's memory.
UINT64 sharedMemory() { return static_cast<UINT64>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE) / 2; }

/// The process's resident memory, where resources live unless a GPU has memory of its own.
UINT64 residentMemory() {
  std::FILE* file = std::fopen("/proc/self/statm", "re");
  if (!file) return 0;
  char line[128] = {};
  const char* second = std::fgets(line, sizeof line, file) ? std::strchr(line, ' ') : nullptr;
  std::fclose(file);
  return second ? std::strtoull(second, nullptr, 10) * sysconf(_SC_PAGESIZE) : 0;
}

}  // namespace

com::ComPtr<Adapter> Adapter::from(IDXGIAdapter& adapter) {
  com::ComPtr<Adapter> own;
  if (FAILED(adapter.QueryInterface(kAdapterId, &own)))
    failInvalid("The adapter did not come from Weft's DXGI factory.");
  return own;
}

HRESULT Adapter::QueryInterface(REFIID iid, void** object) {
  if (iid != kAdapterId) return Object::QueryInterface(iid, object);
  *object = com::share(this);
  return S_OK;
}

HRESULT Adapter::EnumOutputs(UINT index, IDXGIOutput** output) {
  if (!output) return E_INVALIDARG;
  *output = nullptr;
  // As on Windows, no monitor is attached to the software adapter.
  if (index != 0 || listing_.role != AdapterRole::Hardware) return DXGI_ERROR_NOT_FOUND;
  return com::guard(__func__, [&] { *output = createOutput(this).Detach(); });
}

const core::GpuInfo* Adapter::gpu() const {
  return id().kind == AdapterKind::Gpu ? &listGpus().gpus[id().gpu] : nullptr;
}

/// An adapter that shares the machine's memory counts it all as local.
UINT64 Adapter::budget(DXGI_MEMORY_SEGMENT_GROUP group) const {
  const UINT64 own = dedicatedMemory();
  if (group == DXGI_MEMORY_SEGMENT_GROUP_LOCAL) return own != 0 ? own : sharedMemory();
  return own != 0 && group == DXGI_MEMORY_SEGMENT_GROUP_NON_LOCAL ? sharedMemory() : 0;
}

template <typename Desc>
HRESULT Adapter::describe(Desc* desc) const {
  if (!desc) return E_INVALIDARG;
  *desc = {};
  const HRESULT named = com::guard("GetDesc", [&] {
    const std::string name = nameOf(id());
    std::copy_n(name.begin(), std::min(name.size(), std::size(desc->Description) - 1), desc->Description);
  });
  if (FAILED(named)) return named;
  desc->VendorId = gpu() ? gpu()->vendorId : kVendorId;
  desc->DeviceId = gpu() ? gpu()->deviceId : listing_.number();
  desc->DedicatedVideoMemory = dedicatedMemory();
  desc->SharedSystemMemory = sharedMemory();
  desc->AdapterLuid = luid();
  if constexpr (requires { desc->Flags; }) {
    if (listing_.role == AdapterRole::Software)
      desc->Flags = static_cast<decltype(desc->Flags)>(DXGI_ADAPTER_FLAG_SOFTWARE);
  }
  return S_OK;
}

HRESULT Adapter::GetDesc(DXGI_ADAPTER_DESC* desc) { return describe(desc); }
HRESULT Adapter::GetDesc1(DXGI_ADAPTER_DESC1* desc) { return describe(desc); }
HRESULT Adapter::GetDesc2(DXGI_ADAPTER_DESC2* desc) { return describe(desc); }
HRESULT Adapter::GetDesc3(DXGI_ADAPTER_DESC3* desc) { return describe(desc); }

HRESULT Adapter::QueryVideoMemoryInfo(UINT node, DXGI_MEMORY_SEGMENT_GROUP group,
                                      DXGI_QUERY_VIDEO_MEMORY_INFO* info) {
  if (node != 0 || !info) return E_INVALIDARG;
  *info = {};
  if (budget(group) == 0) return S_OK;
  const bool onGpu = dedicatedMemory() != 0 && group == DXGI_MEMORY_SEGMENT_GROUP_LOCAL;
  *info = {budget(group), onGpu ? usedGpuMemory(id().gpu) : residentMemory(), budget(group) / 2,
           reservations_[group]};
  return S_OK;
}

HRESULT Adapter::SetVideoMemoryReservation(UINT node, DXGI_MEMORY_SEGMENT_GROUP group, UINT64 bytes) {
  if (node != 0 || bytes > budget(group) / 2) return E_INVALIDARG;
  if (budget(group) != 0) reservations_[group] = bytes;
  return S_OK;
}

HRESULT Adapter::CheckInterfaceSupport(REFGUID iid, LARGE_INTEGER* driverVersion) {
  // Windows answers only for Direct3D 10's devices and this one.
  if (iid != __uuidof(IDXGIDevice)) return DXGI_ERROR_UNSUPPORTED;
  if (driverVersion) driverVersion->QuadPart = 0;
  return S_OK;
}

}  // namespace weft::dxgi
