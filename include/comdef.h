// _com_error, which programs use to put an HRESULT into words.
#pragma once

#include <windows.h>

class _com_error {
 public:
  _com_error(HRESULT result) noexcept : result_(result) {
    char text[kLength];
    if (!FormatMessageA(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_MAX_WIDTH_MASK, nullptr,
                        static_cast<DWORD>(result), 0, text, kLength, nullptr)) {
      snprintf(text, kLength, "Unknown error 0x%08X", static_cast<unsigned>(result));
    }
    for (int i = 0; text[i]; ++i) message_[i] = text[i];
  }

  HRESULT Error() const noexcept { return result_; }
  const TCHAR* ErrorMessage() const noexcept { return message_; }

 private:
  static constexpr int kLength = 128;
  HRESULT result_;
  TCHAR message_[kLength] = {};
};
