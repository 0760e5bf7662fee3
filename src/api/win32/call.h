// The edge of a Win32 call, where exceptions become a last error and a message.
#pragma once

#include <windows.h>

#include <type_traits>

#include "api/com/guard.h"

namespace weft::win32 {

/// What GetProcAddress calls platform::desktop(), through which weft-win32 reaches the windows that libweft's
/// swap chains present to.
constexpr char kDesktopFunction[] = "weft.desktop";

/// Sets the last error and returns `result`, for failures that are ordinary answers and need no message.
template <typename Result = BOOL>
Result refuse(DWORD error, Result result = {}) {
  SetLastError(error);
  return result;
}

/// Runs the body of the call named `name`. If it throws, reports why, sets the last error and returns
/// `failure`.
template <typename Body, typename Result = std::invoke_result_t<Body>>
Result call(const char* name, const Body& body, const std::type_identity_t<Result>& failure = {}) noexcept {
  try {
    return body();
  } catch (...) {
    const HRESULT result = com::reportCurrentException(name);
    if (HRESULT_FACILITY(result) == FACILITY_WIN32) return refuse(HRESULT_CODE(result), failure);
    return refuse(result == E_NOTIMPL ? ERROR_CALL_NOT_IMPLEMENTED : ERROR_GEN_FAILURE, failure);
  }
}

}  // namespace weft::win32
