// Builds the JSON that commands print, without the weight of the library's header.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace weft::cli {

/// Keys keep the order in which they are set.
class JsonObject {
 public:
  JsonObject();
  ~JsonObject();

  /// Bytes that are not UTF-8 become U+FFFD.
  void set(const std::string& key, std::string_view text);
  void set(const std::string& key, uint64_t number);
  /// JSON has no infinity and no NaN: they become null.
  void set(const std::string& key, std::span<const double> numbers);
  void set(const std::string& key, std::span<const uint32_t> numbers);
  /// Adds to the array under `key`, which the first call makes.
  void append(const std::string& key, const JsonObject& item);
  void setReal(const std::string& key, double number);
  void setFlag(const std::string& key, bool flag);

  std::string text() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace weft::cli
