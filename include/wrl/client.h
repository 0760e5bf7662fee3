// Microsoft::WRL::ComPtr, the smart pointer for COM interfaces.
#pragma once

#include <windows.h>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace Microsoft {
namespace WRL {
namespace Details {

/// What `&pointer` gives. Used as an output parameter, it releases the interface that the pointer held.
template <typename Pointer>
class ComPtrRef {
 public:
  using InterfaceType = typename Pointer::InterfaceType;

  explicit ComPtrRef(Pointer* pointer) noexcept : pointer_(pointer) {}

  operator InterfaceType**() const noexcept { return ReleaseAndGetAddressOf(); }
  operator void**() const noexcept { return reinterpret_cast<void**>(ReleaseAndGetAddressOf()); }
  operator Pointer*() const noexcept {
    pointer_->Reset();
    return pointer_;
  }

  InterfaceType* operator*() const noexcept { return pointer_->Get(); }
  InterfaceType* const* GetAddressOf() const noexcept { return pointer_->GetAddressOf(); }
  InterfaceType** ReleaseAndGetAddressOf() const noexcept { return pointer_->ReleaseAndGetAddressOf(); }

 private:
  Pointer* pointer_;
};

}  // namespace Details

/// Holds one reference to an interface, or nothing.
template <typename T>
class ComPtr {
  template <typename U>
  using IfConvertible = typename std::enable_if<std::is_convertible<U*, T*>::value>::type;

 public:
  using InterfaceType = T;

  ComPtr() noexcept = default;
  ComPtr(std::nullptr_t) noexcept {}
  template <typename U, typename = IfConvertible<U>>
  ComPtr(U* other) noexcept : ptr_(other) {
    if (ptr_) ptr_->AddRef();
  }
  ComPtr(const ComPtr& other) noexcept : ComPtr(other.ptr_) {}
  ComPtr(ComPtr&& other) noexcept : ptr_(other.Detach()) {}
  template <typename U, typename = IfConvertible<U>>
  ComPtr(const ComPtr<U>& other) noexcept : ComPtr(other.Get()) {}
  template <typename U, typename = IfConvertible<U>>
  ComPtr(ComPtr<U>&& other) noexcept : ptr_(other.Detach()) {}
  ~ComPtr() { Reset(); }

  ComPtr& operator=(ComPtr other) noexcept {
    Swap(other);
    return *this;
  }

  void Swap(ComPtr& other) noexcept { std::swap(ptr_, other.ptr_); }
  void Swap(ComPtr&& other) noexcept { std::swap(ptr_, other.ptr_); }

  T* Get() const noexcept { return ptr_; }
  T* operator->() const noexcept { return ptr_; }

  /// Converts to bool implicitly, as on Windows, without converting to an integer.
  operator T* ComPtr::*() const noexcept { return ptr_ ? &ComPtr::ptr_ : nullptr; }

  Details::ComPtrRef<ComPtr> operator&() noexcept { return Details::ComPtrRef<ComPtr>(this); }
  const ComPtr* operator&() const noexcept { return this; }
  T* const* GetAddressOf() const noexcept { return &ptr_; }
  T** GetAddressOf() noexcept { return &ptr_; }
  T** ReleaseAndGetAddressOf() noexcept {
    Reset();
    return &ptr_;
  }

  /// Takes over the caller's reference.
  void Attach(T* other) noexcept {
    Reset();
    ptr_ = other;
  }

  /// Hands the reference to the caller.
  T* Detach() noexcept {
    T* held = ptr_;
    ptr_ = nullptr;
    return held;
  }

  /// Returns the count that Release reported, or 0 when nothing was held.
  unsigned long Reset() noexcept {
    T* held = Detach();
    return held ? held->Release() : 0;
  }

  HRESULT CopyTo(T** target) const noexcept {
    *target = ComPtr(*this).Detach();
    return S_OK;
  }
  HRESULT CopyTo(REFIID iid, void** target) const noexcept { return ptr_->QueryInterface(iid, target); }
  template <typename U>
  HRESULT CopyTo(U** target) const noexcept {
    return CopyTo(__uuidof(U), reinterpret_cast<void**>(target));
  }

  template <typename U>
  HRESULT As(ComPtr<U>* target) const noexcept {
    return CopyTo(target->ReleaseAndGetAddressOf());
  }
  template <typename U>
  HRESULT As(Details::ComPtrRef<ComPtr<U>> target) const noexcept {
    return CopyTo(target.ReleaseAndGetAddressOf());
  }
  HRESULT AsIID(REFIID iid, ComPtr<IUnknown>* target) const noexcept {
    return CopyTo(iid, reinterpret_cast<void**>(target->ReleaseAndGetAddressOf()));
  }

 protected:
  T* ptr_ = nullptr;
};

template <typename T, typename U>
bool operator==(const ComPtr<T>& a, const ComPtr<U>& b) noexcept {
  return a.Get() == b.Get();
}
template <typename T, typename U>
bool operator!=(const ComPtr<T>& a, const ComPtr<U>& b) noexcept {
  return a.Get() != b.Get();
}
template <typename T, typename U>
bool operator<(const ComPtr<T>& a, const ComPtr<U>& b) noexcept {
  return a.Get() < b.Get();
}
template <typename T>
bool operator==(const ComPtr<T>& a, std::nullptr_t) noexcept {
  return !a.Get();
}
template <typename T>
bool operator==(std::nullptr_t, const ComPtr<T>& b) noexcept {
  return !b.Get();
}
template <typename T>
bool operator!=(const ComPtr<T>& a, std::nullptr_t) noexcept {
  return a.Get();
}
template <typename T>
bool operator!=(std::nullptr_t, const ComPtr<T>& b) noexcept {
  return b.Get();
}

}  // namespace WRL
}  // namespace Microsoft

template <typename Pointer>
void** IID_PPV_ARGS_Helper(Microsoft::WRL::Details::ComPtrRef<Pointer> object) noexcept {
  return object;
}
