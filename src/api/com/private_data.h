// The data that programs attach to Direct3D and DXGI objects.
#pragma once

#include <cstddef>
#include <mutex>
#include <string>
#include <vector>

#include "api/com/object.h"

namespace weft::com {

/// Bytes or an interface for each GUID, with the results of Get/SetPrivateData. Safe from any thread.
class PrivateData {
 public:
  HRESULT get(REFGUID key, UINT* size, void* data) const noexcept;
  /// Null `data` removes the entry.
  HRESULT set(REFGUID key, UINT size, const void* data) noexcept;
  HRESULT setInterface(REFGUID key, const IUnknown* object) noexcept;
  /// WKPDID_D3DDebugObjectName, or else its wide form as UTF-8; empty if neither is set.
  std::string debugName() const;

 private:
  struct Entry {
    GUID key;
    std::vector<std::byte> bytes;
    ComPtr<IUnknown> object;  ///< When set, `bytes` hold its address.
  };

  HRESULT store(REFGUID key, UINT size, const void* data, IUnknown* object) noexcept;

  mutable std::mutex mutex_;
  std::vector<Entry> entries_;
};

}  // namespace weft::com
