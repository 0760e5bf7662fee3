// Figures in rows, to be printed as Markdown or as JSON.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace weft::bench {

/// Empty when a side that it needs did not run.
using Figure = std::optional<double>;
using Cell = std::variant<Figure, std::string>;

inline Figure quotient(Figure over, Figure under) {
  return over && under ? Figure(*over / *under) : Figure();
}

struct Column {
  std::string key;  ///< In JSON.
  std::string heading;
  int decimals = 1;
};

struct Table {
  std::string title;
  std::vector<Column> columns;
  std::vector<std::vector<Cell>> rows;  ///< Each has a cell for every column.
};

/// Padded, so that it reads well in a terminal too.
std::string toMarkdown(const Table& table);

}  // namespace weft::bench
