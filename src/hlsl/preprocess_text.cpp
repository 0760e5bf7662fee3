// Lays tokens out on the lines that they came from.
#include "hlsl/preprocess_text.h"

#include <span>

#include "hlsl/budget.h"
#include "hlsl/preprocessor.h"

namespace weft::hlsl {
namespace {

std::string layOutLines(std::span<const Token> tokens, std::string_view firstFile) {
  constexpr uint32_t kMostBlankLines = 8;
  std::string text = fmt::format("#line 1 \"{}\"\n", firstFile);
  Location at = {firstFile, 1};
  const Token* previous = nullptr;
  for (const Token& token : tokens) {
    const Location& wanted = token.location;
    const size_t before = text.size();
    const bool besidePragma = previous && (isPragma(token) || isPragma(*previous));
    if (wanted.file != at.file || wanted.line - at.line > kMostBlankLines ||
        (besidePragma && wanted.line == at.line)) {
      text += fmt::format("{}#line {} \"{}\"\n", previous ? "\n" : "", wanted.line, wanted.file);
    } else {
      text.append(wanted.line - at.line, '\n');
    }
    if (text.ends_with('\n')) {
      text.append(wanted.column - 1, ' ');
    } else if (previous->text.data() + previous->text.size() != token.text.data()) {
      // Tokens that did not touch in the source might otherwise join.
      text += ' ';
    }
    text += token.text;
    spend(kAllocationSteps + wanted.file.size() / 16 + 6 * (text.size() - before), wanted);
    at = wanted;
    previous = &token;
  }
  return previous ? text + '\n' : text;
}

}  // namespace

PreprocessedText preprocessToText(const SourceFile& source, const Options& options) {
  StringPool pool;
  Warnings warnings;
  const Budget budget(options.steps, source.name);
  try {
    const std::vector<Token> tokens = preprocessKeepingPragmas(source, options, pool, warnings);
    return {layOutLines(std::span(tokens).first(tokens.size() - 1), source.name), warnings.text()};
  } catch (const CompileError& failure) {
    return {std::nullopt, warnings.text() + failure.what()};
  }
}

}  // namespace weft::hlsl
