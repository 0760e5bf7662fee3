// What all Direct3D 12 objects share: names, private data, and the device that made them.
#pragma once

#include <d3d12.h>

#include <cwchar>

#include "api/com/arguments.h"
#include "api/com/guard.h"
#include "api/com/private_data.h"
#include "debug/names.h"

namespace weft::d3d12 {

using com::arrayOf;
using com::ComPtr;
using com::number;
using com::required;
using com::toCore;
using com::toDxgi;
using com::toFormat;

/// `Bases` are the interfaces between `Interface` and ID3D12Object.
template <typename Interface, typename... Bases>
class Object : public com::Object<Interface, Bases..., ID3D12Object> {
 public:
  HRESULT GetPrivateData(REFGUID key, UINT* size, void* data) override {
    return privateData_.get(key, size, data);
  }
  HRESULT SetPrivateData(REFGUID key, UINT size, const void* data) override {
    const HRESULT result = privateData_.set(key, size, data);
    if (SUCCEEDED(result) && debug::namesAreKept())
      com::guard("SetName", [&] { rename(privateData_.debugName()); });
    return result;
  }
  HRESULT SetPrivateDataInterface(REFGUID key, const IUnknown* object) override {
    return privateData_.setInterface(key, object);
  }
  HRESULT SetName(LPCWSTR name) override {
    const size_t bytes = name ? (std::wcslen(name) + 1) * sizeof(wchar_t) : 0;
    return SetPrivateData(WKPDID_D3DDebugObjectNameW, static_cast<UINT>(bytes), name);
  }

 protected:
  /// Called only while debug names are kept.
  virtual void rename(std::string_view name) = 0;

 private:
  com::PrivateData privateData_;
};

/// The shape of every creation call. `make` validates and returns a ComPtr to the new object, or throws
/// Error. A null `output` only validates, and gives S_FALSE.
template <typename Make>
HRESULT create(const char* call, REFIID iid, void** output, Make&& make) noexcept {
  com::clearOutput(output);
  return com::guard(call, [&] {
    const auto object = make();
    return output ? object->QueryInterface(iid, output) : S_FALSE;
  });
}

/// Throws Error unless the mask names the device's only node, or none.
inline void checkNodeMask(UINT mask) {
  if (mask > 1) failInvalid("The node mask is {:#x}, but the device has one node; pass 0 or 1.", mask);
}

}  // namespace weft::d3d12
