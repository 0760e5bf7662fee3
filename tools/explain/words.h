// How the reports spell numbers, colours and names.
#pragma once

#include <string>
#include <string_view>

#include "explain/value.h"

namespace weft::explain {

/// To four significant digits; a whole number in full.
std::string numberText(double number);
/// A number, or a list of them as "(1, 0.5)".
std::string numbers(const Value& value);
/// An enumerator with spaces for its underscores.
std::string spaced(const Value& word);
/// Such as "1 texel" and "4 texels".
std::string counted(double count, std::string_view noun);
/// Of anything with a width and a height, such as "64x32".
std::string sizeText(const Value& object);
/// A view by its debug name and register.
std::string textureName(const Value& view);
std::string targetName(const Value& target);

/// Control characters and those that reorder text become escapes such as "\u001b".
std::string printable(std::string_view text);

}  // namespace weft::explain
