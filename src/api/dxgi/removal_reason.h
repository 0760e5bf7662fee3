// What GetDeviceRemovedReason answers in both APIs.
#pragma once

#include "api/com/guard.h"
#include "core/device.h"

namespace weft::dxgi {

/// `failure` is a queue's, and `otherwise` the API's answer for a failure that is neither a loss nor a hang.
inline HRESULT removalReason(const core::Device& device, const std::optional<Error>& failure,
                             HRESULT otherwise) {
  if (!failure) return device.isLost() ? DXGI_ERROR_DEVICE_REMOVED : S_OK;
  if (failure->code() == ErrorCode::DeviceLost) return DXGI_ERROR_DEVICE_REMOVED;
  return failure->code() == ErrorCode::DeviceHung ? DXGI_ERROR_DEVICE_HUNG : otherwise;
}

}  // namespace weft::dxgi
