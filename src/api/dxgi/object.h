// What DXGI's factory and adapters have in common.
#pragma once

#include <dxgi.h>

#include "api/com/object.h"
#include "api/com/private_data.h"

namespace weft::dxgi {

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
