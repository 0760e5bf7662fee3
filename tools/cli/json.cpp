// Keeps nlohmann-json, which is slow to compile, out of the commands' own sources.
#include "cli/json.h"

#include <nlohmann/json.hpp>

namespace weft::cli {

using Json = nlohmann::ordered_json;

struct JsonObject::State {
  Json value = Json::object();
};

JsonObject::JsonObject() : state_(std::make_unique<State>()) {}
JsonObject::~JsonObject() = default;

void JsonObject::set(const std::string& key, std::string_view text) { state_->value[key] = text; }

void JsonObject::set(const std::string& key, uint64_t number) { state_->value[key] = number; }

void JsonObject::set(const std::string& key, std::span<const double> numbers) {
  Json& array = state_->value[key] = Json::array();
  for (const double number : numbers) array.push_back(number);
}

void JsonObject::set(const std::string& key, std::span<const uint32_t> numbers) {
  Json& array = state_->value[key] = Json::array();
  for (const uint32_t number : numbers) array.push_back(number);
}

void JsonObject::append(const std::string& key, const JsonObject& item) {
  state_->value[key].push_back(item.state_->value);
}

void JsonObject::setReal(const std::string& key, double number) { state_->value[key] = number; }

void JsonObject::setFlag(const std::string& key, bool flag) { state_->value[key] = flag; }

std::string JsonObject::text() const {
  constexpr int kIndent = 2;
  return state_->value.dump(kIndent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace weft::cli
