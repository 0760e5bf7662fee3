// Microsoft::WRL::Wrappers: owners of Windows handles.
#pragma once

#include <windows.h>

namespace Microsoft {
namespace WRL {
namespace Wrappers {
namespace HandleTraits {

struct HANDLENullTraits {
  using Type = HANDLE;
  static bool Close(Type handle) noexcept { return ::CloseHandle(handle) != FALSE; }
  static Type GetInvalidValue() noexcept { return nullptr; }
};

struct HANDLETraits : HANDLENullTraits {
  static Type GetInvalidValue() noexcept { return INVALID_HANDLE_VALUE; }
};

}  // namespace HandleTraits

/// Closes its handle when it dies.
template <typename Traits>
class HandleT {
 public:
  using Type = typename Traits::Type;

  explicit HandleT(Type handle = Traits::GetInvalidValue()) noexcept : handle_(handle) {}
  HandleT(HandleT&& other) noexcept : handle_(other.Detach()) {}
  HandleT& operator=(HandleT&& other) noexcept {
    Attach(other.Detach());
    return *this;
  }
  ~HandleT() { Close(); }

  Type Get() const noexcept { return handle_; }
  bool IsValid() const noexcept { return handle_ != Traits::GetInvalidValue(); }
  Type* GetAddressOf() noexcept { return &handle_; }

  void Attach(Type handle) noexcept {
    if (handle != handle_) Close();
    handle_ = handle;
  }
  Type Detach() noexcept {
    const Type held = handle_;
    handle_ = Traits::GetInvalidValue();
    return held;
  }
  void Close() noexcept {
    if (IsValid()) Traits::Close(Detach());
  }

 private:
  Type handle_;
};

using FileHandle = HandleT<HandleTraits::HANDLETraits>;
using Event = HandleT<HandleTraits::HANDLENullTraits>;

}  // namespace Wrappers
}  // namespace WRL
}  // namespace Microsoft
