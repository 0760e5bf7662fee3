// Reads and writes JSON values.
#include "explain/value.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

namespace weft::explain {
namespace {

using Json = nlohmann::ordered_json;

const Value kNull;

Value convert(const Json& json, int depthLeft) {
  if (json.is_boolean()) return Value::ofFlag(json.get<bool>());
  if (json.is_number()) return Value::ofNumber(json.get<double>());
  if (json.is_string()) return Value::ofText(json.get<std::string>());
  if (json.is_null() || depthLeft == 0) return {};
  Value value = json.is_array() ? Value::ofList() : Value::ofObject();
  for (auto item = json.begin(); item != json.end(); ++item) {
    (json.is_array() ? value.append({}) : value.member(item.key())) = convert(*item, depthLeft - 1);
  }
  return value;
}

std::string quote(const std::string& text) {
  return Json(text).dump(-1, ' ', true, Json::error_handler_t::replace);
}

}  // namespace

std::string validUtf8(std::string_view text) {
  return Json::parse(quote(std::string(text))).get<std::string>();
}

Value::Value() = default;
Value::Value(const Value&) = default;
Value::Value(Value&&) noexcept = default;
Value& Value::operator=(const Value&) = default;
Value& Value::operator=(Value&&) noexcept = default;
Value::~Value() = default;

Value Value::ofNumber(double number) {
  Value value;
  value.kind_ = Kind::Number;
  value.number_ = number;
  return value;
}

Value Value::ofFlag(bool flag) {
  Value value = ofNumber(flag ? 1 : 0);
  value.kind_ = Kind::Flag;
  return value;
}

Value Value::ofText(std::string text) {
  Value value;
  value.kind_ = Kind::Text;
  value.text_ = std::move(text);
  return value;
}

Value Value::ofList(std::vector<Value> items) {
  Value value;
  value.kind_ = Kind::List;
  value.items_ = std::move(items);
  return value;
}

Value Value::ofObject() {
  Value value;
  value.kind_ = Kind::Object;
  return value;
}

std::optional<Value> Value::parse(std::string_view text) {
  constexpr int kMostDepth = 32;
  Json json = Json::parse(text, nullptr, false);
  if (json.is_discarded()) json = Json::parse(validUtf8(text), nullptr, false);
  if (json.is_discarded()) return std::nullopt;
  return convert(json, kMostDepth);
}

double Value::number() const {
  if (is("inf")) return std::numeric_limits<double>::infinity();
  if (is("-inf")) return -std::numeric_limits<double>::infinity();
  return is("nan") ? std::numeric_limits<double>::quiet_NaN() : number_;
}

const Value& Value::operator[](std::string_view key) const {
  const auto found = std::find(keys_.begin(), keys_.end(), key);
  return found == keys_.end() ? kNull : items_[found - keys_.begin()];
}

const Value& Value::at(size_t index) const { return index < items_.size() ? items_[index] : kNull; }

Value& Value::member(std::string_view key) {
  if (!isObject()) *this = ofObject();
  const auto found = std::find(keys_.begin(), keys_.end(), key);
  if (found != keys_.end()) return items_[found - keys_.begin()];
  keys_.emplace_back(key);
  return items_.emplace_back();
}

Value& Value::set(std::string_view key, Value value) {
  member(key) = std::move(value);
  return *this;
}

void Value::erase(std::string_view key) {
  const auto found = std::find(keys_.begin(), keys_.end(), key);
  if (found == keys_.end()) return;
  items_.erase(items_.begin() + (found - keys_.begin()));
  keys_.erase(found);
}

Value& Value::append(Value value) {
  if (!isList()) *this = ofList();
  return items_.emplace_back(std::move(value));
}

std::string Value::json() const {
  std::string out;
  write(out, 0);
  return out;
}

void Value::write(std::string& out, size_t depth) const {
  if (isNull()) {
    out += "null";
  } else if (kind_ == Kind::Flag) {
    out += flag() ? "true" : "false";
  } else if (isNumber()) {
    const std::string digits = std::isnan(number_) ? "nan" : fmt::format("{}", number_);
    out += std::isfinite(number_) ? digits : quote(digits);
  } else if (isText()) {
    out += quote(text_);
  } else {
    // A vector stays on one line.
    const bool flat = items_.empty() || (isList() && std::ranges::all_of(items_, &Value::isNumber));
    const auto newLine = [&](size_t level) { return flat ? "" : "\n" + std::string(2 * level, ' '); };
    out += isList() ? '[' : '{';
    for (size_t i = 0; i < items_.size(); ++i) {
      if (i > 0) out += flat ? ", " : ",";
      out += newLine(depth + 1);
      if (isObject()) out += quote(keys_[i]) + ": ";
      items_[i].write(out, depth + 1);
    }
    out += newLine(depth) + (isList() ? ']' : '}');
  }
}

}  // namespace weft::explain
