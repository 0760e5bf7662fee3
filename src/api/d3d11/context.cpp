// The context as a whole: resetting it, flushing it and asking how far it has got.
#include "api/d3d11/context.h"

#include <thread>

#include "api/d3d11/device.h"
#include "api/d3d11/query.h"

namespace weft::d3d11 {

void failSlots(UINT first, UINT count, size_t limit) {
  failInvalid("The call names {} slots from slot {} on, but there are only {}.", count, first, limit);
}

Context::Context(Device& device)
    : ChildObject(device), stream_(device.stream()), pipelines_(device.core(), stream_) {}

Buffer* Context::bindableBuffer(const char* call, ID3D11Buffer* buffer, UINT flag,
                                const char* flagName) const {
  Buffer* object = unwrap<Buffer>(device(), buffer);
  if (!object || (object->flags().bind & flag)) return object;
  report(call,
         std::string("The buffer was made without D3D11_BIND_") + flagName + ", so its slot is left empty.");
  return nullptr;
}

void Context::ClearState() {
  input_ = {};
  for (StageBindings& stage : stages_) stage = {};
  rasterizer_ = {};
  output_ = {};
  predicateValue_ = FALSE;
  dirty_ = kEverything;
}

void Context::Flush() {
  com::guard(__func__, [&] { stream_.submit(); });
}

HRESULT Context::FinishCommandList(BOOL, ID3D11CommandList** list) {
  com::clearOutput(list);
  report(__func__, "Only a deferred context has a command list to finish.");
  return DXGI_ERROR_INVALID_CALL;
}

void Context::Begin(ID3D11Asynchronous*) {
  report(__func__, "An event query has no beginning; call only End.");
}

void Context::End(ID3D11Asynchronous* query) {
  com::guard(__func__,
             [&] { required(unwrap<EventQuery>(device(), query), "query").serial = stream_.serial(); });
}

// DONOTFLUSH is ignored: nothing else would submit the batch, and a program polling with it would spin
// forever.
HRESULT Context::GetData(ID3D11Asynchronous* query, void* data, UINT size, UINT /*flags*/) {
  return com::guard(__func__, [&] {
    const EventQuery& event = required(unwrap<EventQuery>(device(), query), "query");
    if (size != 0 && size != sizeof(BOOL))
      failInvalid("DataSize is {}; it must be 0 or {} for an event.", size, sizeof(BOOL));
    if (size != 0) required(static_cast<BOOL*>(data), "data pointer");
    if (!event.serial) {
      report("GetData", "The query has not been issued; call End first.");
      return DXGI_ERROR_INVALID_CALL;
    }
    const BOOL finished = stream_.poll(*event.serial);
    if (size != 0) std::memcpy(data, &finished, size);
    // Programs poll in a tight loop, on a core that the adapter needs.
    if (!finished) std::this_thread::yield();
    return finished ? S_OK : S_FALSE;
  });
}

}  // namespace weft::d3d11
