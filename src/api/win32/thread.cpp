// What Win32 gives a thread: its last error, COM's initialisation, events and clocks.
#include <array>
#include <chrono>
#include <thread>

#include "api/win32/call.h"
#include "base/error.h"
#include "platform/clock.h"
#include "platform/event.h"

namespace weft::win32 {
namespace {

using platform::Event;

thread_local DWORD lastError = ERROR_SUCCESS;
thread_local uint32_t comInitializations = 0;
thread_local DWORD comModel = COINIT_MULTITHREADED;

HANDLE createEvent(bool isManual, bool isSet, const void* name) {
  return call("CreateEvent", [&] {
    if (name) failNotImplemented("named events");
    HANDLE handle = platform::openHandle(
        std::make_shared<Event>(isManual ? Event::Reset::Manual : Event::Reset::Automatic, isSet ? 1 : 0));
    lastError = ERROR_SUCCESS;
    return handle;
  });
}

/// Null, with a message and the last error, if the handle names no event.
std::shared_ptr<Event> eventFor(const char* name, HANDLE handle) {
  auto event = call(name, [&] { return platform::findEvent(handle); });
  if (!event) lastError = ERROR_INVALID_HANDLE;
  return event;
}

DWORD wait(const char* name, DWORD count, const HANDLE* handles, bool all, DWORD milliseconds) {
  const auto body = [&] {
    if (!handles) failInvalid("The array of handles is null.");
    if (count == 0 || count > MAXIMUM_WAIT_OBJECTS) {
      failInvalid("The count is {}; it must be from 1 to {}.", count, MAXIMUM_WAIT_OBJECTS);
    }
    // A program that is short of memory must still be able to wait for its fences.
    std::array<std::shared_ptr<Event>, MAXIMUM_WAIT_OBJECTS> owners;
    std::array<Event*, MAXIMUM_WAIT_OBJECTS> events{};
    for (DWORD i = 0; i < count; ++i) {
      owners[i] = eventFor(name, handles[i]);
      events[i] = owners[i].get();
      if (!events[i]) return WAIT_FAILED;
    }
    const auto index = Event::wait(std::span(events).first(count), all,
                                   milliseconds == INFINITE ? std::nullopt : std::optional(milliseconds));
    return index ? WAIT_OBJECT_0 + *index : WAIT_TIMEOUT;
  };
  return call(name, body, WAIT_FAILED);
}

}  // namespace

WEFT_EXPORT DWORD GetLastError() { return lastError; }
WEFT_EXPORT void SetLastError(DWORD error) { lastError = error; }

WEFT_EXPORT HRESULT CoInitializeEx(LPVOID reserved, DWORD flags) {
  return com::guard(__func__, [&] {
    if (reserved) failInvalid("The first argument is reserved, and must be null.");
    const DWORD model = flags & COINIT_APARTMENTTHREADED;
    if (comInitializations != 0 && model != comModel) return RPC_E_CHANGED_MODE;
    comModel = model;
    return comInitializations++ == 0 ? S_OK : S_FALSE;
  });
}

WEFT_EXPORT HRESULT CoInitialize(LPVOID reserved) {
  return CoInitializeEx(reserved, COINIT_APARTMENTTHREADED);
}

WEFT_EXPORT void CoUninitialize() {
  if (comInitializations != 0) --comInitializations;
}

WEFT_EXPORT BOOL CloseHandle(HANDLE handle) {
  return platform::closeHandle(handle) ? TRUE : refuse(ERROR_INVALID_HANDLE);
}

WEFT_EXPORT HANDLE CreateEventA(LPSECURITY_ATTRIBUTES, BOOL manualReset, BOOL initialState, LPCSTR name) {
  return createEvent(manualReset, initialState, name);
}

WEFT_EXPORT HANDLE CreateEventW(LPSECURITY_ATTRIBUTES, BOOL manualReset, BOOL initialState, LPCWSTR name) {
  return createEvent(manualReset, initialState, name);
}

WEFT_EXPORT HANDLE CreateEventExA(LPSECURITY_ATTRIBUTES, LPCSTR name, DWORD flags, DWORD) {
  return createEvent(flags & CREATE_EVENT_MANUAL_RESET, flags & CREATE_EVENT_INITIAL_SET, name);
}

WEFT_EXPORT HANDLE CreateEventExW(LPSECURITY_ATTRIBUTES, LPCWSTR name, DWORD flags, DWORD) {
  return createEvent(flags & CREATE_EVENT_MANUAL_RESET, flags & CREATE_EVENT_INITIAL_SET, name);
}

WEFT_EXPORT BOOL SetEvent(HANDLE handle) {
  const auto event = eventFor(__func__, handle);
  if (event) event->set();
  return event != nullptr;
}

WEFT_EXPORT BOOL ResetEvent(HANDLE handle) {
  const auto event = eventFor(__func__, handle);
  if (event) event->reset();
  return event != nullptr;
}

WEFT_EXPORT DWORD WaitForSingleObject(HANDLE event, DWORD milliseconds) {
  return wait(__func__, 1, &event, false, milliseconds);
}

WEFT_EXPORT DWORD WaitForSingleObjectEx(HANDLE event, DWORD milliseconds, BOOL) {
  return wait(__func__, 1, &event, false, milliseconds);
}

WEFT_EXPORT DWORD WaitForMultipleObjects(DWORD count, const HANDLE* events, BOOL all, DWORD milliseconds) {
  return wait(__func__, count, events, all, milliseconds);
}

WEFT_EXPORT DWORD WaitForMultipleObjectsEx(DWORD count, const HANDLE* events, BOOL all, DWORD milliseconds,
                                           BOOL) {
  return wait(__func__, count, events, all, milliseconds);
}

WEFT_EXPORT BOOL QueryPerformanceCounter(LARGE_INTEGER* count) {
  if (!count) return refuse(ERROR_INVALID_PARAMETER);
  count->QuadPart = platform::readClock();
  return TRUE;
}

WEFT_EXPORT BOOL QueryPerformanceFrequency(LARGE_INTEGER* frequency) {
  if (!frequency) return refuse(ERROR_INVALID_PARAMETER);
  frequency->QuadPart = platform::kTicksPerSecond;
  return TRUE;
}

WEFT_EXPORT ULONGLONG GetTickCount64() { return platform::readClock() / platform::kTicksPerMillisecond; }
WEFT_EXPORT DWORD GetTickCount() { return static_cast<DWORD>(GetTickCount64()); }

WEFT_EXPORT void Sleep(DWORD milliseconds) {
  if (milliseconds == 0) return std::this_thread::yield();
  std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
}

}  // namespace weft::win32
