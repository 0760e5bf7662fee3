// ID3D11Multithread: the lock with which several threads may share the immediate context.
#pragma once

#include <d3d11_4.h>

#include <atomic>
#include <mutex>

#include "api/com/part.h"

namespace weft::d3d11 {

/// The state that the device's and the immediate context's ID3D11Multithread share.
struct DeviceLock {
  /// Holds the lock if the program has turned protection on, as a call of the immediate context must.
  std::unique_lock<std::recursive_mutex> protect() {
    if (!enabled.load(std::memory_order_relaxed)) return {};
    return std::unique_lock(mutex);
  }

  std::recursive_mutex mutex;
  std::atomic<bool> enabled = false;
};

class Multithread final : public com::Part<ID3D11Multithread> {
 public:
  Multithread(IUnknown& owner, DeviceLock& lock) : Part(owner), lock_(lock) {}

  void Enter() override { lock_.mutex.lock(); }
  void Leave() override { lock_.mutex.unlock(); }
  BOOL SetMultithreadProtected(BOOL enable) override { return lock_.enabled.exchange(enable); }
  BOOL GetMultithreadProtected() override { return lock_.enabled; }

 private:
  DeviceLock& lock_;
};

}  // namespace weft::d3d11
