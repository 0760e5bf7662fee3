// Adapter descriptions.
#include "api/dxgi/adapter.h"

#include <unistd.h>

#include "base/error.h"

namespace weft::dxgi {
namespace {

/// Answered only by Adapter, so that it can be told from a program's own IDXGIAdapter.
constexpr GUID kAdapterId = {0x7c0e5d1a, 0x93b4, 0x4f6e, {0xa1, 0x52, 0x6d, 0x08, 0xc3, 0x77, 0xe9, 0x4b}};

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

HRESULT Adapter::EnumOutputs(UINT, IDXGIOutput** output) {
  if (!output) return E_INVALIDARG;
  *output = nullptr;
  return DXGI_ERROR_NOT_FOUND;
}

template <typename Desc>
HRESULT Adapter::describe(Desc* desc) const {
  if (!desc) return E_INVALIDARG;
  *desc = {};
  wcscpy(desc->Description, kind_ == AdapterKind::Cpu ? L"Weft CPU adapter" : L"Weft reference adapter");
  // Windows lets an adapter share half of the machine's memory.
  desc->SharedSystemMemory = static_cast<SIZE_T>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE) / 2;
  desc->AdapterLuid = {static_cast<DWORD>(kind_) + 1, static_cast<LONG>(role_)};
  return S_OK;
}

HRESULT Adapter::GetDesc(DXGI_ADAPTER_DESC* desc) { return describe(desc); }

HRESULT Adapter::GetDesc1(DXGI_ADAPTER_DESC1* desc) {
  const HRESULT result = describe(desc);
  if (SUCCEEDED(result) && role_ == AdapterRole::Software) desc->Flags = DXGI_ADAPTER_FLAG_SOFTWARE;
  return result;
}

HRESULT Adapter::CheckInterfaceSupport(REFGUID iid, LARGE_INTEGER* driverVersion) {
  // Windows answers only for Direct3D 10's devices and this one.
  if (iid != __uuidof(IDXGIDevice)) return DXGI_ERROR_UNSUPPORTED;
  if (driverVersion) driverVersion->QuadPart = 0;
  return S_OK;
}

}  // namespace weft::dxgi
