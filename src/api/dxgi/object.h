// What DXGI's objects have in common.
#pragma once

#include <dxgi1_6.h>

#include "api/com/object.h"
#include "api/com/private_data.h"

namespace weft::dxgi {

/// Accepts a request to be told of something that never happens in Weft.
inline HRESULT giveCookie(DWORD* cookie) {
  if (!cookie) return DXGI_ERROR_INVALID_CALL;
  *cookie = 1;
  return S_OK;
}

/// Copies `value` to an output parameter.
template <typename T>
HRESULT give(const T& value, T* output) {
  if (!output) return E_INVALIDARG;
  *output = value;
  return S_OK;
}

template <typename Interface, typename... Bases>
class Object : public com::Object<Interface, IDXGIObject, Bases...> {
 public:
  HRESULT SetPrivateData(REFGUID key, UINT size, const void* data) override {
    return privateData_.set(key, size, data);
  }
  HRESULT SetPrivateDataInterface(REFGUID key, const IUnknown* object) override {
    return privateData_.setInterface(key, object);
  }
  HRESULT GetPrivateData(REFGUID key, UINT* size, void* data) override {
    return privateData_.get(key, size, data);
  }

 private:
  com::PrivateData privateData_;
};

}  // namespace weft::dxgi
