#include "table.h"

#include <fmt/core.h>

#include <algorithm>

namespace weft::bench {
namespace {

std::string textOf(const Cell& cell, int decimals) {
  if (const auto* text = std::get_if<std::string>(&cell)) return *text;
  const auto& figure = std::get<Figure>(cell);
  return figure ? fmt::format("{:.{}f}", *figure, decimals) : "";
}

}  // namespace

std::string toMarkdown(const Table& table) {
  std::vector<std::string> lines(table.rows.size() + 2, "|");
  for (size_t i = 0; i < table.columns.size(); ++i) {
    const Column& column = table.columns[i];
    std::vector<std::string> cells;
    size_t width = column.heading.size();
    for (const std::vector<Cell>& row : table.rows) {
      cells.push_back(textOf(row.at(i), column.decimals));
      width = std::max(width, cells.back().size());
    }
    const bool words = !table.rows.empty() && std::holds_alternative<std::string>(table.rows[0][i]);
    const auto padded = [&](const std::string& text) {
      return words ? fmt::format(" {:<{}} |", text, width) : fmt::format(" {:>{}} |", text, width);
    };
    lines[0] += padded(column.heading);
    lines[1] += std::string(width + 1, '-') + (words ? "-|" : ":|");
    for (size_t row = 0; row < cells.size(); ++row) lines[row + 2] += padded(cells[row]);
  }
  std::string text;
  for (const std::string& line : lines) text += line + "\n";
  return text;
}

}  // namespace weft::bench
