// Converts between UTF-8 and wide strings, the same way in every locale.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace weft {

constexpr wchar_t kReplacement = 0xFFFD;

void appendUtf8(std::string& text, uint32_t codePoint);

/// Malformed sequences become kReplacement, and set `*wasMalformed` if that is given.
std::wstring widen(std::string_view text, bool* wasMalformed = nullptr);

/// UTF-16 surrogate pairs are joined; what is no character becomes kReplacement.
std::string narrow(std::wstring_view text);

/// Of ASCII letters only, since std::tolower follows the host's locale.
constexpr char lowerLetter(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}
std::string lowerCase(std::string_view text);

}  // namespace weft
