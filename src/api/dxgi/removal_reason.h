// What GetDeviceRemovedReason answers in both APIs.
#pragma once

#include "api/com/guard.h"
#include "core/device.h"

namespace weft::dxgi {

/// `failure` is a queue's, and `otherwise` the API's answer for one that has no answer of its own.
inline HRESULT removalReason(const core::Device& device, const std::optional<Error>& failure,
                             HRESULT otherwise) {
  if (!failure) {
    if (!device.isLost()) return S_OK;
    return device.isHung() ? DXGI_ERROR_DEVICE_HUNG : DXGI_ERROR_DEVICE_REMOVED;
  }
  switch (failure->code()) {
    case ErrorCode::DeviceLost: return DXGI_ERROR_DEVICE_REMOVED;
    case ErrorCode::DeviceHung: return DXGI_ERROR_DEVICE_HUNG;
    case ErrorCode::OutOfMemory: return E_OUTOFMEMORY;
    default: return otherwise;
  }
}

}  // namespace weft::dxgi
