// How the reports spell numbers, colours and names.
#include "explain/words.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace weft::explain {
namespace {

bool isHidden(uint32_t code) {
  return code < 0x20 || (code >= 0x7F && code < 0xA0) || code == 0x61C || code == 0x200E || code == 0x200F ||
         (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

}  // namespace

std::string numberText(double number) {
  if (number == 0) return "0";
  if (std::abs(number) >= 1e10) return fmt::format("{:.4g}", number);
  if (number == std::floor(number)) return fmt::format("{:.0f}", number);
  return std::abs(number) >= 1000 ? fmt::format("{:.1f}", number) : fmt::format("{:.4g}", number);
}

std::string numbers(const Value& value) {
  if (!value.isList()) return numberText(value.number());
  std::string text;
  for (const Value& item : value.items()) text += (text.empty() ? "" : ", ") + numberText(item.number());
  return "(" + text + ")";
}

std::string spaced(const Value& word) {
  std::string text = word.text();
  std::ranges::replace(text, '_', ' ');
  return text;
}

std::string counted(double count, std::string_view noun) {
  const std::string digits = numberText(count);
  return fmt::format("{} {}{}", digits, noun, digits == "1" ? "" : "s");
}

std::string sizeText(const Value& object) {
  const std::string flat = numbers(object["width"]) + "x" + numbers(object["height"]);
  return object["depth"].number() > 1 ? flat + "x" + numbers(object["depth"]) : flat;
}

std::string textureName(const Value& view) {
  if (view["name"].text().empty()) return "the texture in " + view["register"].text();
  return fmt::format("the texture \"{}\" in {}", view["name"].text(), view["register"].text());
}

std::string targetName(const Value& target) {
  std::string text = target["presented"].flag() ? "the back buffer" : "the target";
  if (!target["presented"].flag() && target.has("number")) text = "target " + numbers(target["number"]);
  return target["name"].text().empty() ? text : fmt::format("{} \"{}\"", text, target["name"].text());
}

std::string printable(std::string_view text) {
  const auto isPlain = [](char letter) { return letter >= ' ' && letter <= '~'; };
  if (std::ranges::all_of(text, isPlain)) return std::string(text);
  const std::string valid = validUtf8(text);
  std::string out;
  for (size_t at = 0; at < valid.size();) {
    const auto lead = static_cast<uint8_t>(valid[at]);
    const size_t length = lead < 0x80 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    uint32_t code = length == 1 ? lead : lead & (0x7FU >> length);
    for (size_t i = 1; i < length; ++i) code = code << 6 | (static_cast<uint8_t>(valid[at + i]) & 0x3FU);
    if (code == '\t') {
      out += ' ';
    } else {
      out += isHidden(code) ? fmt::format("\\u{:04x}", code) : valid.substr(at, length);
    }
    at += length;
  }
  return out;
}

}  // namespace weft::explain
