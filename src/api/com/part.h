// An interface that is a member of another object.
#pragma once

#include <windows.h>

namespace weft::com {

/// It shares its owner's identity and reference count.
template <typename Interface>
class Part : public Interface {
 public:
  explicit Part(IUnknown& owner) : owner_(owner) {}

  HRESULT QueryInterface(REFIID iid, void** object) override { return owner_.QueryInterface(iid, object); }
  ULONG AddRef() override { return owner_.AddRef(); }
  ULONG Release() override { return owner_.Release(); }

 private:
  IUnknown& owner_;
};

}  // namespace weft::com
