// Win32's string conversions, wide formatting and error texts.
#include <algorithm>
#include <cwchar>
#include <string>

#include "api/win32/call.h"
#include "base/error.h"
#include "base/unicode.h"

namespace weft::win32 {
namespace {

struct ErrorText {
  HRESULT result;
  const char* text;
};

constexpr ErrorText kErrorTexts[] = {
    {S_OK, "The call succeeded."},
    {E_FAIL, "The call failed."},
    {E_NOTIMPL, "The feature is not implemented."},
    {E_NOINTERFACE, "The object lacks that interface."},
    {E_POINTER, "A pointer is not valid."},
    {E_UNEXPECTED, "Something unexpected happened."},
    {E_ACCESSDENIED, "Access was denied."},
    {E_HANDLE, "The handle is not valid."},
    {E_OUTOFMEMORY, "There is not enough memory."},
    {E_INVALIDARG, "An argument is not valid."},
    {E_NOT_SUFFICIENT_BUFFER, "The buffer is too small."},
    {HRESULT_FROM_WIN32(ERROR_FILE_NOT_FOUND), "The file was not found."},
    {HRESULT_FROM_WIN32(ERROR_PATH_NOT_FOUND), "The folder was not found."},
    {HRESULT_FROM_WIN32(ERROR_FILE_EXISTS), "The file exists already."},
    {HRESULT_FROM_WIN32(ERROR_DISK_FULL), "The disk is full."},
    {HRESULT_FROM_WIN32(ERROR_NOT_ENOUGH_MEMORY), "There is not enough memory."},
    {HRESULT_FROM_WIN32(ERROR_INVALID_DATA), "The data is not valid."},
    {HRESULT_FROM_WIN32(ERROR_HANDLE_EOF), "The file ended too soon."},
    {HRESULT_FROM_WIN32(ERROR_NOT_SUPPORTED), "The request is not supported."},
    {HRESULT_FROM_WIN32(ERROR_CALL_NOT_IMPLEMENTED), "The feature is not implemented."},
    {HRESULT_FROM_WIN32(ERROR_MOD_NOT_FOUND), "The module was not found."},
    {HRESULT_FROM_WIN32(ERROR_PROC_NOT_FOUND), "The module lacks that function."},
    {HRESULT_FROM_WIN32(ERROR_INVALID_WINDOW_HANDLE), "The handle names no window."},
    {DXGI_ERROR_INVALID_CALL, "The call is not valid as it was made."},
    {DXGI_ERROR_NOT_FOUND, "DXGI has no such object."},
    {DXGI_ERROR_UNSUPPORTED, "The device does not support the request."},
    {DXGI_ERROR_DEVICE_REMOVED, "The device was removed."},
    {DXGI_ERROR_DEVICE_HUNG, "The device was removed because its work did not end."},
    {DXGI_ERROR_SDK_COMPONENT_MISSING, "The debug layer is missing."},
};

std::wstring convert(std::string_view text, const wchar_t*) { return widen(text); }
std::string convert(std::string_view text, const char*) { return std::string(text); }

template <typename Char>
DWORD formatMessage(DWORD flags, DWORD error, Char* buffer, DWORD size) {
  if (!(flags & FORMAT_MESSAGE_FROM_SYSTEM))
    failNotImplemented("messages without FORMAT_MESSAGE_FROM_SYSTEM");
  if (!buffer) failInvalid("The buffer is null.");
  const auto found =
      std::find_if(std::begin(kErrorTexts), std::end(kErrorTexts),
                   [&](const ErrorText& entry) { return entry.result == HRESULT_FROM_WIN32(error); });
  if (found == std::end(kErrorTexts)) return refuse(ERROR_MR_MID_NOT_FOUND);
  const bool isOneLine = flags & FORMAT_MESSAGE_MAX_WIDTH_MASK;
  const auto text = convert(std::string(found->text) + (isOneLine ? "" : "\r\n"), buffer);
  if (flags & FORMAT_MESSAGE_ALLOCATE_BUFFER) {
    auto* memory = static_cast<Char*>(std::calloc(std::max<size_t>(size, text.size() + 1), sizeof(Char)));
    if (!memory) return refuse(ERROR_NOT_ENOUGH_MEMORY);
    *reinterpret_cast<Char**>(buffer) = memory;
    buffer = memory;
  } else if (text.size() >= size) {
    return refuse(ERROR_INSUFFICIENT_BUFFER);
  }
  std::copy_n(text.c_str(), text.size() + 1, buffer);
  return text.size();
}

/// A length of -1 takes the text with its terminator.
template <typename Char>
std::basic_string_view<Char> textToConvert(UINT codePage, const Char* text, int length) {
  if (codePage != CP_ACP && codePage != CP_UTF8) failNotImplemented(fmt::format("code page {}", codePage));
  if (!text || length == 0) failInvalid("The text is null or its length is 0.");
  return {text, length < 0 ? std::char_traits<Char>::length(text) + 1 : static_cast<size_t>(length)};
}

/// A size of 0 only asks how much room is needed.
template <typename Char>
int deliver(const std::basic_string<Char>& text, Char* buffer, int size) {
  if (size == 0) return text.size();
  if (!buffer || size < 0) failInvalid("The buffer is null or its size, {}, is negative.", size);
  if (text.size() > static_cast<size_t>(size)) return refuse(ERROR_INSUFFICIENT_BUFFER);
  return text.copy(buffer, text.size());
}

/// Respells a wide format from Microsoft's conversions to the C standard's.
std::wstring toStandardFormat(std::wstring_view format) {
  std::wstring standard;
  const auto take = [&](std::wstring_view prefix) {
    const bool found = format.starts_with(prefix);
    if (found) format.remove_prefix(prefix.size());
    return found;
  };
  while (!format.empty()) {
    standard += format.front();
    format.remove_prefix(1);
    if (standard.back() != L'%') continue;
    const size_t flags = std::min(format.find_first_not_of(L"-+ #.*0123456789"), format.size());
    standard += format.substr(0, flags);
    format.remove_prefix(flags);
    if (take(L"%"))
      standard += L'%';
    else if (take(L"s") || take(L"ws"))
      standard += L"ls";
    else if (take(L"c") || take(L"wc"))
      standard += L"lc";
    else if (take(L"S") || take(L"hs"))
      standard += L's';
    else if (take(L"C") || take(L"hc"))
      standard += L'c';
    else if (take(L"I64"))
      standard += L"ll";
    else if (!take(L"I32") && take(L"I"))
      standard += L'z';
  }
  return standard;
}

}  // namespace

WEFT_EXPORT int MultiByteToWideChar(UINT codePage, DWORD flags, LPCSTR text, int length, LPWSTR buffer,
                                    int size) {
  return call(__func__, [&] {
    bool wasMalformed = false;
    const std::wstring wide = widen(textToConvert(codePage, text, length), &wasMalformed);
    if (wasMalformed && (flags & MB_ERR_INVALID_CHARS)) return refuse(ERROR_NO_UNICODE_TRANSLATION);
    return deliver(wide, buffer, size);
  });
}

WEFT_EXPORT int WideCharToMultiByte(UINT codePage, DWORD, LPCWSTR text, int length, LPSTR buffer, int size,
                                    LPCSTR, LPBOOL usedFallback) {
  if (usedFallback) *usedFallback = FALSE;
  return call(__func__, [&] { return deliver(narrow(textToConvert(codePage, text, length)), buffer, size); });
}

WEFT_EXPORT DWORD FormatMessageA(DWORD flags, LPCVOID, DWORD error, DWORD, LPSTR buffer, DWORD size,
                                 va_list*) {
  return call(__func__, [&] { return formatMessage(flags, error, buffer, size); });
}

WEFT_EXPORT DWORD FormatMessageW(DWORD flags, LPCVOID, DWORD error, DWORD, LPWSTR buffer, DWORD size,
                                 va_list*) {
  return call(__func__, [&] { return formatMessage(flags, error, buffer, size); });
}

WEFT_EXPORT int WeftFormatWide(wchar_t* buffer, size_t size, const wchar_t* format, va_list arguments) {
  const auto body = [&] {
    if (!buffer || size == 0 || !format) failInvalid("The buffer or the format is null, or the size is 0.");
    const int length = std::vswprintf(buffer, size, toStandardFormat(format).c_str(), arguments);
    if (length < 0) buffer[0] = 0;
    return length;
  };
  return call("swprintf_s", body, -1);
}

}  // namespace weft::win32
