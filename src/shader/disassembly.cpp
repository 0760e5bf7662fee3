// Puts a listing between its comments, and decorates its lines.
#include "shader/disassembly.h"

#include <algorithm>

#include "base/error.h"
#include "shader/chunks.h"
#include "shader/dxbc.h"
#include "shader/listing.h"
#include "shader/statistics.h"

namespace weft::shader {
namespace {

constexpr uint32_t kCompiledForDebugging = 1;  // D3DCOMPILE_DEBUG

std::string escaped(std::string_view text) {
  std::string html;
  for (const char c : text)
    html += c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '&' ? "&amp;" : std::string(1, c);
  return html;
}

/// Comments are grey, mnemonics yellow and operands white.
std::string asHtml(std::string_view text) {
  std::string html = "<html><body bgcolor=\"#000000\"><pre>\n";
  const auto add = [&](std::string_view colour, std::string_view part) {
    if (!part.empty()) html += fmt::format("<font color=\"#{}\">{}</font>", colour, escaped(part));
  };
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.starts_with("//")) {
      add("a0a0a0", line);
    } else {
      const size_t colon = line.starts_with('#') ? std::string_view::npos : line.find(": ");
      const size_t start = std::min(line.find_first_not_of(' ', colon + 1), line.size());
      const size_t end = std::min(line.find(' ', start), line.size());
      add("a0a0a0", line.substr(0, start));
      add("ffff40", line.substr(start, end - start));
      add("e0e0e0", line.substr(end));
    }
    html += '\n';
  }
  return html + "</pre></body></html>\n";
}

std::string code(const Program& program, uint32_t flags) {
  const bool showsSource = !(flags & (kDisassembleWithoutSourceLines | kDisassembleInstructionsOnly)) &&
                           program.reflection && (program.reflection->compileFlags & kCompiledForDebugging);
  const std::vector<uint32_t> offsets = instructionOffsets(program);
  std::string text;
  size_t number = 0;
  SourceLocation shown;
  const ListingStyle style = {.hexLiterals = (flags & kDisassembleHexLiterals) != 0, .capitalRanges = true};
  for (const ListingLine& line : listingLines(program, style)) {
    if (line.instruction) {
      const SourceLocation& at = line.instruction->location;
      if (showsSource && at.line != 0 && (at.line != shown.line || at.file != shown.file)) {
        const bool sameFile = shown.line != 0 && at.file == shown.file;
        text += fmt::format("\n#line {}{}\n", at.line,
                            sameFile ? "" : " \"" + program.sourceFiles[at.file] + '"');
        shown = at;
      }
      std::string margin = flags & kDisassembleNumbers ? fmt::format("{:4}", number) : "";
      if (flags & kDisassembleOffsets)
        margin += fmt::format("{}{:#010x}", margin.empty() ? "" : "  ", offsets[number]);
      if (!margin.empty()) text += margin + ": ";
      ++number;
    }
    const bool bare = line.instruction ? line.instruction->dst.empty() && line.instruction->src.empty() &&
                                             line.instruction->opcode != Opcode::Sync
                                       : line.text.starts_with("hs_") && !text.empty();
    text += line.text + (bare ? " \n" : "\n");
  }
  return text;
}

}  // namespace

std::string disassemble(ByteSpan bytecode, uint32_t flags, std::string_view preface) {
  const Program program = readLinkableDxbc(bytecode);
  const std::vector<Chunk> chunks = readContainer(bytecode);
  std::string text = code(program, flags);
  if (!(flags & kDisassembleInstructionsOnly)) {
    text = fmt::format("{}{}// Approximately {} instruction slots used\n",
                       describe(program, chunks, flags & kDisassembleDefaultValues), text,
                       readStatistics(chunks)[Statistics::kInstructions]);
  }
  text.insert(0, preface);
  return flags & kDisassembleAsHtml ? asHtml(text) : text;
}

}  // namespace weft::shader
