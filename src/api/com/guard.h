// The edge of the library, where exceptions become an HRESULT and a message, and the floating-point mode is
// Weft's own.
#pragma once

#include <windows.h>

#include <type_traits>

#include "base/float_guard.h"

/// Marks the definition of a function that libweft exports.
#define WEFT_EXPORT extern "C" __attribute__((visibility("default")))

namespace weft::com {

/// Reports the exception being handled as a failure of `call`, and returns its HRESULT.
HRESULT reportCurrentException(const char* call) noexcept;

/// Whether a call may do floating-point arithmetic, or compare such numbers. Looking at the mode takes longer
/// than the calls that are made for each draw, so those say that they do not, and guard the parts that do.
enum Floats : bool { kNoFloats, kFloats };

/// Runs the body of the API call named `call`. The body returns an HRESULT, or nothing for S_OK.
template <Floats kUses = kFloats, typename Body>
HRESULT guard(const char* call, Body&& body) noexcept {
  struct Nothing {};
  [[maybe_unused]] const std::conditional_t<kUses, FloatGuard, Nothing> floats;
  try {
    if constexpr (std::is_void_v<decltype(body())>) {
      body();
      return S_OK;
    } else {
      return body();
    }
  } catch (...) {
    return reportCurrentException(call);
  }
}

/// Reports that `call` needs a feature Weft lacks, and returns E_NOTIMPL.
HRESULT notImplemented(const char* call, const char* feature) noexcept;

/// Nulls an optional output parameter, as every call does before it can fail.
template <typename T>
void clearOutput(T** output) {
  if (output) *output = nullptr;
}

}  // namespace weft::com
