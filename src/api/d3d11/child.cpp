// How a child's references keep its device alive.
#include "api/d3d11/child.h"

#include "api/d3d11/device.h"

namespace weft::d3d11 {

Child::~Child() = default;

bool Child::tryHold() {
  uint32_t holds = holds_.load();
  while (holds != 0 && !holds_.compare_exchange_weak(holds, holds + 1)) {
  }
  return holds != 0;
}

ULONG Child::addReference() {
  const ULONG count = ++references_;
  if (count == 1) {
    hold();
    device_.AddRef();
  }
  return count;
}

ULONG Child::releaseReference() {
  const ULONG count = --references_;
  if (count == 0) {
    Device& device = device_;
    drop();
    device.Release();
  }
  return count;
}

ID3D11Device* Child::shareDevice() const { return com::share(&device_); }

void failForeignObject() { failInvalid("The object belongs to another device."); }

void failNull(const char* what) { failInvalid("The {} is null.", what); }

}  // namespace weft::d3d11
