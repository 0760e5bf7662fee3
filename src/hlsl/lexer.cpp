// Source decoding, line splicing, tokens and numeric literals.
#include "hlsl/lexer.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <limits>

#include "base/unicode.h"
#include "hlsl/budget.h"
#include "hlsl/limits.h"

namespace weft::hlsl {
namespace {

constexpr uint64_t kByteSteps = 10;
constexpr uint64_t kTokenSteps = 100;

bool isDigit(char c) { return c >= '0' && c <= '9'; }
bool isLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool isHighByte(char c) { return static_cast<uint8_t>(c) >= 0x80; }

std::string fromUtf16(std::string_view bytes, bool bigEndian) {
  const auto unit = [&](size_t at) -> uint32_t {
    return static_cast<uint8_t>(bytes[at + (bigEndian ? 1 : 0)]) |
           static_cast<uint8_t>(bytes[at + (bigEndian ? 0 : 1)]) << 8;
  };
  std::string out;
  for (size_t at = 0; at + 1 < bytes.size(); at += 2) {
    uint32_t point = unit(at);
    if ((point & 0xFC00) == 0xD800 && at + 3 < bytes.size() && (unit(at + 2) & 0xFC00) == 0xDC00) {
      at += 2;
      point = 0x10000 + ((point & 0x3FF) << 10) + (unit(at) & 0x3FF);
    }
    appendUtf8(out, point);
  }
  return out;
}

class Lexer {
 public:
  Lexer(std::string_view text, std::string_view file, StringPool& pool)
      : file_(file), doubleByte_(!isUtf8(text)) {
    spend(text.size() * kByteSteps);
    text_ = pool.keep(splice(text));
  }

  std::vector<Token> run() {
    std::vector<Token> tokens;
    do {
      Token token;
      token.startsLine = tokens.empty();
      skipSpace(token);
      token.location = locate();
      const size_t start = at_;
      token.kind = scan();
      token.text = text_.substr(start, at_ - start);
      tokens.push_back(token);
      checkTokenCount(tokens.size(), token.location);
      spend(kTokenSteps);
    } while (tokens.back().kind != TokenKind::End);
    tokens.back().startsLine = true;
    return tokens;
  }

 private:
  /// In Shift-JIS, GBK and Big5 the second byte of a character can be a backslash.
  bool isBackslash(std::string_view text, size_t at) const {
    return text[at] == '\\' && !(doubleByte_ && at > 0 && isHighByte(text[at - 1]));
  }

  std::string splice(std::string_view text) {
    std::string out(text.size(), '\0');
    uint32_t size = 0;
    for (size_t i = 0; i < text.size(); ++i) {
      if (isBackslash(text, i)) {
        const size_t end = text.find_first_not_of(" \t", i + 1);
        if (end != std::string_view::npos && text[end] == '\n') {
          lineStarts_.push_back(size);
          i = end;
          continue;
        }
      }
      out[size++] = text[i];
      if (text[i] == '\n') lineStarts_.push_back(size);
    }
    out.resize(size);
    return out;
  }

  char peek(size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }

  Location locate() {
    while (line_ < lineStarts_.size() && lineStarts_[line_] <= at_) ++line_;
    return {file_, line_, static_cast<uint32_t>(at_ - lineStarts_[line_ - 1] + 1)};
  }

  void skipSpace(Token& token) {
    constexpr std::string_view kSpace = " \t\v\f\n\x1A";
    constexpr std::array<std::string_view, 2> kWideSpace = {"\xC2\xA0", "\xEF\xBB\xBF"};
    for (;; token.spaceBefore = true) {
      spend(kByteSteps);
      const std::string_view rest = text_.substr(at_);
      if (kSpace.find(peek()) != std::string_view::npos) {
        token.startsLine |= peek() == '\n';
        ++at_;
      } else if (rest.starts_with("//")) {
        at_ = std::min(text_.find('\n', at_), text_.size());
      } else if (rest.starts_with("/*")) {
        const size_t end = text_.find("*/", at_ + 2);
        if (end == std::string_view::npos)
          error(locate(), Code::Unterminated, "this comment is never closed");
        at_ = end + 2;
      } else if (rest.starts_with(kWideSpace[0]) || rest.starts_with(kWideSpace[1])) {
        at_ += kWideSpace[rest.starts_with(kWideSpace[0]) ? 0 : 1].size();
      } else {
        return;
      }
    }
  }

  TokenKind scan() {
    if (at_ == text_.size()) return TokenKind::End;
    if (isLetter(peek())) {
      skipWord();
      return TokenKind::Identifier;
    }
    if (isDigit(peek()) || (peek() == '.' && isDigit(peek(1)))) return scanNumber();
    if (peek() == '"' || peek() == '\'') return scanQuoted();
    for (const std::string_view punctuator :
         {"<<=", ">>=", "...", "++", "--", "&&", "||", "==", "!=", "<=", ">=", "<<",
          ">>",  "+=",  "-=",  "*=", "/=", "%=", "&=", "|=", "^=", "##", "::"}) {
      if (peek() == punctuator[0] && text_.substr(at_).starts_with(punctuator)) {
        at_ += punctuator.size();
        return TokenKind::Punctuator;
      }
    }
    const char c = text_[at_++];
    while (isHighByte(c) && isHighByte(peek())) ++at_;
    const bool known = std::string_view("+-*/%&|^~!<>=?:;,.()[]{}#").find(c) != std::string_view::npos;
    return known ? TokenKind::Punctuator : TokenKind::Invalid;
  }

  void skipWord() {
    while (isLetter(peek()) || isDigit(peek())) ++at_;
  }
  void skipDigits() {
    while (isDigit(peek())) ++at_;
  }

  TokenKind scanNumber() {
    if (peek() != '0' || (peek(1) != 'x' && peek(1) != 'X')) {
      skipDigits();
      // `1.xxx` is a swizzle of the integer 1.
      const bool swizzle = std::string_view("xr").find(peek(1)) != std::string_view::npos;
      if (peek() == '.' && !swizzle) ++at_;
      if (text_.substr(at_).starts_with("#INF")) ++at_;
      skipDigits();
      if ((peek() == 'e' || peek() == 'E') && (peek(1) == '+' || peek(1) == '-') && isDigit(peek(2)))
        at_ += 2;
    }
    skipWord();
    return TokenKind::Number;
  }

  TokenKind scanQuoted() {
    const char quote = peek();
    size_t end = at_ + 1;
    for (; end < text_.size() && text_[end] != '\n'; ++end) {
      if (isBackslash(text_, end)) {
        ++end;
      } else if (text_[end] == quote) {
        at_ = end + 1;
        return quote == '"' ? TokenKind::String : TokenKind::Character;
      }
    }
    spend(2 * (end - at_));  // The next quote may look through all this again.
    ++at_;
    return TokenKind::Invalid;
  }

  std::string_view file_;
  bool doubleByte_;
  std::string_view text_;
  std::vector<uint32_t> lineStarts_{0};
  size_t at_ = 0;
  uint32_t line_ = 1;
};

[[noreturn]] void badNumber(const Token& token) {
  error(token.location, Code::Syntax, "syntax error: '{}' is not a valid number", token.text);
}

Number parseReal(const Token& token, std::string_view text) {
  Number number{Number::Kind::Float};
  if (text.find("#inf") != std::string_view::npos) {
    number.real = std::numeric_limits<double>::infinity();
    return number;
  }
  const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), number.real);
  if (status == std::errc::result_out_of_range) {
    number.real = text.find("e-") != std::string_view::npos ? 0 : std::numeric_limits<double>::infinity();
  }
  const std::string_view suffix = text.substr(end - text.data());
  if (!suffix.empty() && suffix != "f" && suffix != "h" && suffix != "l") badNumber(token);
  if (suffix == "h") number.kind = Number::Kind::Half;
  return number;
}

}  // namespace

bool isUtf8(std::string_view text) {
  int owed = 0;
  for (const char c : text) {
    if (owed == 0 && !isHighByte(c)) continue;
    const int ones = std::countl_one(static_cast<uint8_t>(c));
    if ((owed > 0) != (ones == 1)) return false;
    owed = owed > 0 ? owed - 1 : std::max(ones - 1, 0);
  }
  return owed == 0;
}

std::string decodeSource(std::string_view bytes) {
  std::string wide;
  const bool unmarked = bytes.size() >= 4 && (bytes[0] == 0) != (bytes[1] == 0) &&
                        (bytes[0] == 0) == (bytes[2] == 0) && (bytes[1] == 0) == (bytes[3] == 0);
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF") || unmarked) {
    wide = fromUtf16(bytes, bytes[0] == '\xFE' || bytes[0] == 0);
    bytes = wide;
  }
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
  // Programs pass sizeof(source), or a padded buffer: the text ends at the first NUL.
  bytes = bytes.substr(0, bytes.find('\0'));
  std::string text;
  text.reserve(bytes.size());
  for (size_t end = bytes.find('\r'); end != std::string_view::npos; end = bytes.find('\r')) {
    text += bytes.substr(0, end);
    bytes.remove_prefix(end + 1);
    if (!bytes.starts_with('\n') && !bytes.starts_with("\r\n")) text += '\n';
  }
  text += bytes;
  return text;
}

std::vector<Token> tokenize(std::string_view text, std::string_view file, StringPool& pool) {
  return Lexer(text, file, pool).run();
}

void checkTokenCount(size_t count, const Location& location) {
  if (count <= kMaxTokens) return;
  error(location, Code::LimitExceeded, "the source, with its includes and macros, has more than {} tokens",
        kMaxTokens);
}

Number parseNumber(const Token& token) {
  spend(kAllocationSteps + token.text.size() * kByteSteps);
  Number number;
  if (token.kind == TokenKind::Character) {
    if (token.text.size() != 3) badNumber(token);
    number.integer = static_cast<uint8_t>(token.text[1]);
    return number;
  }
  const std::string lower = lowerCase(token.text);
  std::string_view text = lower;
  const bool hex = text.starts_with("0x");
  if (!hex && text.find_first_of(".efh") != std::string_view::npos) return parseReal(token, text);
  const int base = hex ? 16 : text.starts_with('0') ? 8 : 10;
  if (hex) text.remove_prefix(2);
  const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), number.integer, base);
  const std::string_view suffix = text.substr(end - text.data());
  if (status != std::errc() || suffix.find_first_not_of("ul") != std::string_view::npos) badNumber(token);
  if (suffix.find('u') != std::string_view::npos) number.kind = Number::Kind::Uint;
  return number;
}

}  // namespace weft::hlsl
