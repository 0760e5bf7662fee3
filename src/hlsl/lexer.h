// Turns the bytes of a source file into tokens.
#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "hlsl/budget.h"
#include "hlsl/diagnostics.h"

namespace weft::hlsl {

/// Owns the text that tokens and locations point into.
class StringPool {
 public:
  std::string_view keep(std::string text) {
    spend(2 * (kAllocationSteps + text.size()));
    return strings_.emplace_back(std::move(text));
  }

 private:
  std::deque<std::string> strings_;
};

enum class TokenKind : uint8_t { End, Identifier, Number, String, Character, Punctuator, Invalid };

struct Token {
  TokenKind kind = TokenKind::End;
  bool startsLine = false;
  bool spaceBefore = false;
  bool neverExpands = false;  ///< Named a macro from within that macro's own expansion.
  bool rowMajor = false;      ///< The default matrix packing where the token stands.
  std::string_view text;
  Location location;

  bool is(std::string_view spelling) const { return text == spelling; }
};

bool isUtf8(std::string_view text);

/// Converts UTF-16 to UTF-8, drops a byte order mark, stops at a NUL, and makes every line end a '\n'.
std::string decodeSource(std::string_view bytes);

/// The tokens of decoded text, closed by an End token. Stray characters become Invalid tokens, because they
/// are harmless in a skipped `#if` group.
std::vector<Token> tokenize(std::string_view text, std::string_view file, StringPool& pool);

/// Reports a `count` of more than kMaxTokens.
void checkTokenCount(size_t count, const Location& location);

struct Number {
  enum class Kind { Int, Uint, Half, Float } kind = Kind::Int;
  uint64_t integer = 0;
  double real = 0;
};

/// The value of a Number or Character token.
Number parseNumber(const Token& token);

}  // namespace weft::hlsl
