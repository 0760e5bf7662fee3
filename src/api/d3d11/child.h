// What every object made by a device has: two reference counts and private data.
#pragma once

#include <d3d11_1.h>

#include <atomic>
#include <string>
#include <utility>

#include "api/com/arguments.h"
#include "api/com/object.h"
#include "api/com/private_data.h"

namespace weft::d3d11 {

using com::number;
using com::required;
using com::toCore;
using com::toDxgi;
using com::toFormat;

class DebugLayer;
class Device;

/// The program's references are the ones that AddRef and Release report; while there are any, the device
/// lives. Bindings and views add holds instead, which keep only the object alive and which the program cannot
/// see.
class Child {
 public:
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  Device& device() const { return device_; }

  void hold() { holds_.fetch_add(1, std::memory_order_relaxed); }
  /// Fails if the object is already being destroyed.
  bool tryHold();
  void drop() {
    if (holds_.fetch_sub(1, std::memory_order_acq_rel) == 1) delete this;
  }

  bool isReferenced() const { return references_ != 0; }
  ULONG referenceCount() const { return references_; }
  bool hasOneHolder() const { return holds_ == 1; }

  /// What the program has set as WKPDID_D3DDebugObjectName, or its wide form.
  std::string name() const;

 protected:
  explicit Child(Device& device) : device_(device) {}
  virtual ~Child();

  ULONG addReference();
  ULONG releaseReference();
  ID3D11Device* shareDevice() const;
  HRESULT setPrivateData(REFGUID key, UINT size, const void* data);

  /// The core's object that goes by this one's name, if there is one.
  virtual const void* coreObject() const { return nullptr; }
  /// Tells the table of debug names, if it is kept, of a new name or a new core object.
  void publishName();

  com::PrivateData privateData_;

 private:
  Device& device_;
  std::atomic<const void*> namedCore_ = nullptr;
  std::atomic<ULONG> references_ = 0;
  std::atomic<uint32_t> holds_ = 0;  ///< All references together count as one.
};

/// A hold on a Child, or nothing.
template <typename T>
class Held {
 public:
  Held() = default;
  explicit Held(T* object) { reset(object); }
  Held(const Held& other) : Held(other.object_) {}
  Held& operator=(const Held& other) {
    if (this != &other) reset(other.object_);
    return *this;
  }
  Held(Held&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Held& operator=(Held&& other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Held() { reset(); }

  /// Returns whether that changed anything.
  bool reset(T* object = nullptr) {
    if (object == object_) return false;
    if (object) object->hold();
    if (T* old = std::exchange(object_, object)) old->drop();
    return true;
  }

  T* get() const { return object_; }
  T* operator->() const { return object_; }
  T& operator*() const { return *object_; }
  explicit operator bool() const { return object_; }

  /// Gives the program a reference, if it asked for one.
  template <typename Interface>
  void shareTo(Interface** output) const {
    if (output) *output = com::share(object_);
  }

 private:
  T* object_ = nullptr;
};

template <typename T, typename... Args>
Held<T> makeChild(Args&&... args) {
  return Held<T>(new T(std::forward<Args>(args)...));
}

/// Puts the COM face `Interface` on `Base`, a Child. `Bases` lie between `Interface` and ID3D11DeviceChild.
template <typename Interface, typename Base = Child, typename... Bases>
class ChildObject : public Interface, public Base {
 public:
  template <typename... Args>
  explicit ChildObject(Args&&... args) : Base(std::forward<Args>(args)...) {}

  HRESULT QueryInterface(REFIID iid, void** object) override {
    return com::queryInterface<ID3D11DeviceChild, Bases...>(static_cast<Interface*>(this), iid, object);
  }
  ULONG AddRef() final { return this->addReference(); }
  ULONG Release() final { return this->releaseReference(); }

  void GetDevice(ID3D11Device** output) final {
    if (output) *output = this->shareDevice();
  }
  HRESULT GetPrivateData(REFGUID key, UINT* size, void* data) final {
    return this->privateData_.get(key, size, data);
  }
  HRESULT SetPrivateData(REFGUID key, UINT size, const void* data) final {
    return this->setPrivateData(key, size, data);
  }
  HRESULT SetPrivateDataInterface(REFGUID key, const IUnknown* object) final {
    return this->privateData_.setInterface(key, object);
  }
};

[[noreturn]] void failForeignObject();

/// The object behind an interface pointer, which may be null. Throws Error if another device made it.
template <typename T, typename Interface>
T* unwrap(const Device& device, Interface* pointer) {
  T* object = static_cast<T*>(pointer);
  if (object && &object->device() != &device) failForeignObject();
  return object;
}

/// Throws Error if another device made one of the objects. The array and its entries may be null.
template <typename T, typename Interface>
void checkOwners(const Device& device, Interface* const* pointers, UINT count) {
  for (UINT i = 0; pointers && i < count; ++i) unwrap<T>(device, pointers[i]);
}

/// Reports why a call is refused, and returns `result`. For the results that no Error becomes.
HRESULT refuseWith(HRESULT result, const char* call, const char* reason);

}  // namespace weft::d3d11
