// Storage behind GetPrivateData, SetPrivateData and SetPrivateDataInterface.
#include "api/com/private_data.h"

#include <d3dcommon.h>

#include <algorithm>
#include <cstring>

#include "api/com/guard.h"
#include "base/unicode.h"

namespace weft::com {

HRESULT PrivateData::get(REFGUID key, UINT* size, void* data) const noexcept {
  if (!size) return E_INVALIDARG;
  const std::lock_guard lock(mutex_);
  const auto entry =
      std::find_if(entries_.begin(), entries_.end(), [&](const Entry& e) { return e.key == key; });
  if (entry == entries_.end()) {
    *size = 0;
    return DXGI_ERROR_NOT_FOUND;
  }
  const UINT room = std::exchange(*size, entry->bytes.size());
  if (!data) return S_OK;
  if (room < *size) return DXGI_ERROR_MORE_DATA;
  std::copy(entry->bytes.begin(), entry->bytes.end(), static_cast<std::byte*>(data));
  share(entry->object.Get());
  return S_OK;
}

HRESULT PrivateData::set(REFGUID key, UINT size, const void* data) noexcept {
  return store(key, size, data, nullptr);
}

HRESULT PrivateData::setInterface(REFGUID key, const IUnknown* object) noexcept {
  return store(key, sizeof(void*), &object, const_cast<IUnknown*>(object));
}

std::string PrivateData::debugName() const {
  const auto text = []<typename Char>(const Entry& entry, Char) {
    std::basic_string<Char> all(entry.bytes.size() / sizeof(Char), Char());
    if (!all.empty()) std::memcpy(all.data(), entry.bytes.data(), all.size() * sizeof(Char));
    return all.substr(0, all.find(Char()));
  };
  const std::lock_guard lock(mutex_);
  std::string name;
  for (const Entry& entry : entries_) {
    if (entry.key == WKPDID_D3DDebugObjectName) return text(entry, char());
    if (entry.key == WKPDID_D3DDebugObjectNameW) name = narrow(text(entry, wchar_t()));
  }
  return name;
}

HRESULT PrivateData::store(REFGUID key, UINT size, const void* data, IUnknown* object) noexcept {
  return guard("SetPrivateData", [&] {
    // Outlives the lock: releasing the program's interface may run code that comes back here.
    Entry replaced;
    const std::lock_guard lock(mutex_);
    // The bytes are copied first, so that a failure leaves the old value.
    const auto* bytes = static_cast<const std::byte*>(data);
    std::vector<std::byte> copy(bytes, data ? bytes + size : bytes);
    const auto old =
        std::find_if(entries_.begin(), entries_.end(), [&](const Entry& e) { return e.key == key; });
    const bool existed = old != entries_.end();
    if (existed) {
      replaced = std::move(*old);
      entries_.erase(old);
    }
    if (!data) return existed ? S_OK : S_FALSE;
    entries_.push_back({key, std::move(copy), object});
    return S_OK;
  });
}

}  // namespace weft::com
