// How a child's references keep its device alive.
#include "api/d3d11/child.h"

#include "api/com/guard.h"
#include "api/d3d11/debug_layer.h"
#include "api/d3d11/device.h"
#include "debug/names.h"

namespace weft::d3d11 {

Child::~Child() {
  if (!debug::namesAreKept()) return;
  debug::forgetName(this);
  // The name lasts as long as the commands that use the core's object.
  if (const void* object = namedCore_)
    com::guard("Release", [&] { device_.stream().retire({object, debug::forgetName}); });
}

std::string Child::name() const { return privateData_.debugName(); }

HRESULT Child::setPrivateData(REFGUID key, UINT size, const void* data) {
  const HRESULT result = privateData_.set(key, size, data);
  return FAILED(result) ? result : com::guard("SetPrivateData", [&] {
    publishName();
    return result;
  });
}

void Child::publishName() {
  if (!debug::namesAreKept()) return;
  const std::string text = name();
  const void* object = text.empty() ? nullptr : coreObject();
  debug::forgetName(namedCore_.exchange(object));
  debug::setName(object, text);
  debug::setName(this, text);
}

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
    if (DebugLayer* layer = device_.debugLayer()) layer->countLive(*this, 1);
  }
  return count;
}

ULONG Child::releaseReference() {
  const ULONG count = --references_;
  if (count == 0) {
    Device& device = device_;
    if (DebugLayer* layer = device.debugLayer()) layer->countLive(*this, -1);
    drop();
    device.Release();
  }
  return count;
}

ID3D11Device* Child::shareDevice() const { return com::share(&device_); }

void failForeignObject() { failInvalid("The object belongs to another device."); }

HRESULT refuseWith(HRESULT result, const char* call, const char* reason) {
  debug::reportFailure(debug::kFailedCall, call, reason);
  return result;
}

}  // namespace weft::d3d11
