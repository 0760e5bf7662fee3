// Which HRESULT each kind of exception becomes.
#include "api/com/guard.h"

#include <new>
#include <stdexcept>

#include "debug/sink.h"

namespace weft::com {
namespace {

HRESULT toResult(ErrorCode code) {
  switch (code) {
    case ErrorCode::InvalidArgument: return E_INVALIDARG;
    case ErrorCode::NotImplemented: return E_NOTIMPL;
    case ErrorCode::OutOfMemory: return E_OUTOFMEMORY;
    case ErrorCode::NotFound: return HRESULT_FROM_WIN32(ERROR_FILE_NOT_FOUND);
    case ErrorCode::DeviceLost:
    case ErrorCode::DeviceHung: return DXGI_ERROR_DEVICE_REMOVED;
    case ErrorCode::Internal: break;
  }
  return E_FAIL;
}

}  // namespace

HRESULT reportCurrentException(const char* call) noexcept {
  try {
    throw;
  } catch (const debug::Mistake& mistake) {
    debug::reportFailure(mistake.message(), call, mistake.what());
    return E_INVALIDARG;
  } catch (const Error& error) {
    debug::reportFailure(debug::kFailedCall, call, error.what());
    return toResult(error.code());
  } catch (const std::bad_alloc&) {
    report(call, "There is not enough memory.");
    return E_OUTOFMEMORY;
  } catch (const std::length_error&) {
    report(call, "That needs more memory than a process can have.");
    return E_OUTOFMEMORY;
  } catch (const std::exception& error) {
    report(call, error.what());
  } catch (...) {
    report(call, "A callback threw an exception of an unknown type.");
  }
  return E_FAIL;
}

HRESULT notImplemented(const char* call, const char* feature) noexcept {
  return guard(call, [&] { failNotImplemented(feature); });
}

}  // namespace weft::com
