// Finds the line that a message names, and draws a caret under its column.
#include "compile/messages.h"

#include <algorithm>
#include <bit>
#include <cstdio>

#include "hlsl/lexer.h"

namespace weft::compile {
namespace {

/// Takes the first line off `text`.
std::string_view takeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

/// Text in a code page cannot be shown, so its high bytes become question marks.
std::string excerpt(std::string line, size_t column) {
  constexpr uint8_t kFirstWideLead = 0xE3;  // From U+3000 on, most characters take two columns.
  const bool readable = hlsl::isUtf8(line);
  std::string margin;
  for (size_t at = 0; at < line.size(); ++at) {
    const auto byte = static_cast<uint8_t>(line[at]);
    if ((byte >= 0x80 && !readable) || (byte < ' ' && byte != '\t')) line[at] = '?';
    if (at + 1 >= column || (readable && std::countl_one(byte) == 1)) continue;
    margin += byte == '\t' ? "\t" : readable && byte >= kFirstWideLead ? "  " : " ";
  }
  return line + '\n' + margin + "^\n";
}

/// The lines before the first #line, after which a message's numbers are not the file's.
std::vector<std::string_view> linesOf(std::string_view source) {
  std::vector<std::string_view> lines;
  while (!source.empty() && !source.starts_with("#line")) lines.push_back(takeLine(source));
  return lines;
}

/// `position` is what follows the file's name in a message.
std::string excerptAt(const std::string& position, std::span<const std::string_view> lines) {
  constexpr size_t kLongestLine = 1000;
  size_t number = 0;
  size_t column = 0;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the compiler wrote these numbers.
  if (std::sscanf(position.c_str(), "(%zu,%zu)", &number, &column) != 2) return "";
  if (number - 1 >= lines.size() || lines[number - 1].size() > kLongestLine) return "";
  return excerpt(std::string(lines[number - 1]), column);
}

}  // namespace

std::string withExcerpts(std::string_view messages, std::span<const hlsl::SourceFile> files) {
  struct Decoded {
    std::string source;
    std::vector<std::string_view> lines;
  };
  std::vector<Decoded> decoded(files.size());
  std::string text;
  while (!messages.empty()) {
    const std::string_view message = takeLine(messages);
    text.append(message).append("\n");
    const auto file = std::ranges::find_if(
        files, [&](const hlsl::SourceFile& each) { return message.starts_with(each.name + '('); });
    if (file == files.end()) continue;
    auto& [source, lines] = decoded[file - files.begin()];
    if (source.empty()) lines = linesOf(source = hlsl::decodeSource(file->bytes));
    text += excerptAt(std::string(message.substr(file->name.size())), lines);
  }
  return text;
}

}  // namespace weft::compile
