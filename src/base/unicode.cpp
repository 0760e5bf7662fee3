// UTF-8, as chapter 3.9 of the Unicode Standard defines it.
#include "base/unicode.h"

#include <array>
#include <bit>
#include <cstdint>

namespace weft {
namespace {

constexpr uint32_t kHighSurrogate = 0xD800;
constexpr uint32_t kLowSurrogate = 0xDC00;
constexpr uint32_t kSurrogates = 0x400;
constexpr uint32_t kFirstPaired = 0x10000;
constexpr uint32_t kLastCharacter = 0x10FFFF;
constexpr uint32_t kContinuation = 0x80;
constexpr uint32_t kContinuationBits = 6;
constexpr uint32_t kContinuationMask = 0x3F;
/// The least character that needs a sequence of each length.
constexpr std::array<uint32_t, 5> kLeast = {0, 0, 0x80, 0x800, 0x10000};

bool isCharacter(uint32_t code) { return code <= kLastCharacter && code - kHighSurrogate >= 2 * kSurrogates; }

}  // namespace

void appendUtf8(std::string& text, uint32_t codePoint) {
  const uint32_t trailing = codePoint < 0x80 ? 0 : codePoint < 0x800 ? 1 : codePoint < 0x10000 ? 2 : 3;
  const uint32_t lead = trailing == 0 ? 0 : 0xFF80U >> trailing;
  text += static_cast<char>(lead | codePoint >> (kContinuationBits * trailing));
  for (uint32_t i = trailing; i-- > 0;) {
    text += static_cast<char>(kContinuation | (codePoint >> (kContinuationBits * i) & kContinuationMask));
  }
}

std::wstring widen(std::string_view text, bool* wasMalformed) {
  const auto leadingOnes = [&](size_t at) -> size_t {
    return std::countl_one(static_cast<uint8_t>(text[at]));
  };
  std::wstring wide;
  for (size_t at = 0; at < text.size();) {
    const size_t length = leadingOnes(at);
    uint32_t code = static_cast<uint8_t>(text[at++]) & 0xFFU >> length;
    size_t found = 1;
    for (; found < length && at < text.size() && leadingOnes(at) == 1; ++found) {
      code = code << kContinuationBits | (static_cast<uint8_t>(text[at++]) & kContinuationMask);
    }
    const bool isValid = length == 0 || (length > 1 && length < kLeast.size() && found == length &&
                                         code >= kLeast[length] && isCharacter(code));
    if (!isValid && wasMalformed) *wasMalformed = true;
    wide += isValid ? static_cast<wchar_t>(code) : kReplacement;
  }
  return wide;
}

std::string narrow(std::wstring_view text) {
  std::string bytes;
  for (size_t at = 0; at < text.size(); ++at) {
    auto code = std::bit_cast<uint32_t>(text[at]);
    const uint32_t low =
        at + 1 < text.size() ? std::bit_cast<uint32_t>(text[at + 1]) - kLowSurrogate : kSurrogates;
    if (code - kHighSurrogate < kSurrogates && low < kSurrogates) {
      code = kFirstPaired + (code - kHighSurrogate) * kSurrogates + low;
      ++at;
    }
    appendUtf8(bytes, isCharacter(code) ? code : std::bit_cast<uint32_t>(kReplacement));
  }
  return bytes;
}

std::string lowerCase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = lowerLetter(letter);
  return lower;
}

}  // namespace weft
