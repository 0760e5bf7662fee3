// A JSON value, without the weight of the library's header.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weft::explain {

/// Reading never fails: what is missing, or is of another kind, is null, 0, false or empty.
class Value {
 public:
  Value();
  Value(const Value&);
  Value(Value&&) noexcept;
  Value& operator=(const Value&);
  Value& operator=(Value&&) noexcept;
  ~Value();

  static Value ofNumber(double number);
  static Value ofFlag(bool flag);
  static Value ofText(std::string text);
  static Value ofList(std::vector<Value> items = {});
  static Value ofObject();
  /// Nothing if `text` is not JSON. Bytes that are not UTF-8 become U+FFFD.
  static std::optional<Value> parse(std::string_view text);

  bool isNull() const { return kind_ == Kind::Null; }
  bool isNumber() const { return kind_ == Kind::Number; }
  bool isText() const { return kind_ == Kind::Text; }
  bool isList() const { return kind_ == Kind::List; }
  bool isObject() const { return kind_ == Kind::Object; }

  /// JSON has no infinity and no NaN: the texts "inf", "-inf" and "nan" are read as those.
  double number() const;
  bool flag() const { return number_ != 0; }
  const std::string& text() const { return text_; }
  /// A list's items, or an object's values.
  const std::vector<Value>& items() const { return items_; }
  std::vector<Value>& items() { return items_; }

  const Value& operator[](std::string_view key) const;
  const Value& at(size_t index) const;
  bool has(std::string_view key) const { return !(*this)[key].isNull(); }
  bool is(std::string_view text) const { return text_ == text; }

  /// The member of that name, made if need be. Keys keep the order in which they are made.
  Value& member(std::string_view key);
  Value& set(std::string_view key, Value value);
  void erase(std::string_view key);
  Value& append(Value value);

  /// Indented, and all in printable ASCII.
  std::string json() const;

 private:
  enum class Kind { Null, Flag, Number, Text, List, Object };

  void write(std::string& out, size_t depth) const;

  Kind kind_ = Kind::Null;
  double number_ = 0;
  std::string text_;
  std::vector<std::string> keys_;
  std::vector<Value> items_;
};

/// `text` with U+FFFD for each byte that is not part of a well-formed UTF-8 sequence.
std::string validUtf8(std::string_view text);

}  // namespace weft::explain
