// IUnknown for the library's objects.
#pragma once

#include <windows.h>
#include <wrl/client.h>

#include <atomic>
#include <utility>

namespace weft::com {

using Microsoft::WRL::ComPtr;

/// QueryInterface for an object whose interfaces are `Interface` and its `Bases`; IUnknown is implied.
template <typename... Bases, typename Interface>
HRESULT queryInterface(Interface* self, REFIID iid, void** object) {
  if (!object) return E_POINTER;
  *object = nullptr;
  if (iid != __uuidof(Interface) && iid != __uuidof(IUnknown) && ((iid != __uuidof(Bases)) && ...))
    return E_NOINTERFACE;
  self->AddRef();
  *object = self;
  return S_OK;
}

/// An object with one reference count, which starts at 1. `Bases` are the interfaces that `Interface`
/// extends.
template <typename Interface, typename... Bases>
class Object : public Interface {
 public:
  Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

  HRESULT QueryInterface(REFIID iid, void** object) override {
    return queryInterface<Bases...>(static_cast<Interface*>(this), iid, object);
  }
  ULONG AddRef() override { return ++references_; }
  ULONG Release() override {
    const ULONG left = --references_;
    if (left == 0) delete this;
    return left;
  }

 protected:
  virtual ~Object() = default;

 private:
  std::atomic<ULONG> references_ = 1;
};

/// Makes an Object and holds its first reference; `Detach()` hands that to the caller of the API.
template <typename T, typename... Args>
ComPtr<T> make(Args&&... args) {
  ComPtr<T> object;
  object.Attach(new T(std::forward<Args>(args)...));
  return object;
}

/// Adds a reference for the caller of the API, unless `object` is null.
template <typename T>
T* share(T* object) {
  if (object) object->AddRef();
  return object;
}

}  // namespace weft::com
