// Macro expansion: argument collection, substitution, # and ##.
#include "hlsl/macros.h"

#include <algorithm>

#include "hlsl/budget.h"
#include "hlsl/limits.h"

namespace weft::hlsl {
namespace {

constexpr uint64_t kCopySteps = 60;  // For each list that a token goes into.

}  // namespace

/// The tokens still to be scanned: unfinished expansions in front of the source.
class Macros::Input {
 public:
  explicit Input(const Source& source) : source_(source) {}

  Token next() {
    while (!expansions_.empty()) {
      Expansion& top = expansions_.back();
      if (top.next < top.tokens.size()) return top.tokens[top.next++];
      if (top.macro) top.macro->active = false;
      expansions_.pop_back();
    }
    return source_();
  }

  void push(std::vector<Token> tokens, std::shared_ptr<Macro> macro) {
    if (macro) macro->active = true;
    expansions_.push_back({std::move(tokens), std::move(macro)});
  }

 private:
  struct Expansion {
    std::vector<Token> tokens;
    std::shared_ptr<Macro> macro;
    size_t next = 0;
  };
  const Source& source_;
  std::vector<Expansion> expansions_;
};

std::string spell(std::span<const Token> tokens) {
  std::string text;
  for (const Token& token : tokens) {
    if (token.spaceBefore && !text.empty()) text += ' ';
    text += token.text;
  }
  return text;
}

void Macros::countTokens(size_t tokens, const Location& location) {
  checkTokenCount(tokens_ += tokens, location);
}

void Macros::countBytes(size_t bytes, const Location& location) {
  bytes_ += bytes;
  if (bytes_ > kMaxExpandedBytes)
    error(location, Code::LimitExceeded, "macros expand to more than {} bytes", kMaxExpandedBytes);
}

bool Macros::isDefined(std::string_view name) const {
  return macros_.contains(name) || name == "__LINE__" || name == "__FILE__";
}

void Macros::define(std::span<const Token> line, const Location& location) {
  if (line.empty() || line[0].kind != TokenKind::Identifier) {
    error(location, Code::BadDirective, "#define needs the name of a macro");
  }
  auto macro = std::make_shared<Macro>();
  spend(2 * kEntrySteps + line.size() * kCopySteps, location);
  size_t at = 1;
  if (at < line.size() && line[at].is("(") && !line[at].spaceBefore) {
    macro->functionLike = true;
    for (++at; at == line.size() || !line[at].is(")"); ++at) {
      const bool hasComma = at < line.size() && line[at].is(",");
      if (hasComma) ++at;
      if (hasComma == macro->parameters.empty() || at == line.size() || macro->variadic ||
          (line[at].kind != TokenKind::Identifier && !line[at].is("..."))) {
        error(location, Code::BadDirective, "the parameter list of macro '{}' is malformed", line[0].text);
      }
      macro->variadic = line[at].is("...");
      macro->parameters.push_back(macro->variadic ? "__VA_ARGS__" : line[at].text);
    }
    ++at;
  }
  macro->body.assign(line.begin() + static_cast<ptrdiff_t>(at), line.end());
  std::shared_ptr<Macro>& slot = macros_[line[0].text];
  if (slot && spell(slot->body) != spell(macro->body)) {
    warnings_.add(line[0].location, Code::MacroRedefined,
                  fmt::format("'{}': macro redefinition", line[0].text));
  }
  slot = std::move(macro);
}

Token Macros::builtIn(Token token) {
  if (token.is("__LINE__")) {
    token.kind = TokenKind::Number;
    token.text = pool_.keep(std::to_string(token.location.line));
  } else if (token.is("__FILE__")) {
    countBytes(token.location.file.size(), token.location);
    token.kind = TokenKind::String;
    token.text = pool_.keep(fmt::format("\"{}\"", token.location.file));
  }
  return token;
}

std::vector<Token> Macros::expand(std::span<const Token> tokens) {
  size_t at = 0;
  return expand([&] { return at < tokens.size() ? tokens[at++] : Token(); });
}

std::vector<Token> Macros::expand(const Source& source) {
  Input input(source);
  std::vector<Token> out;
  for (Token token = input.next(); token.kind != TokenKind::End; token = input.next()) {
    spend(kCopySteps + token.text.size() / 2, token.location);
    const bool candidate = token.kind == TokenKind::Identifier && !token.neverExpands;
    const auto found = candidate ? macros_.find(token.text) : macros_.end();
    if (found == macros_.end() || found->second->active) {
      token.neverExpands |= found != macros_.end();
      out.push_back(builtIn(token));
      continue;
    }
    const std::shared_ptr<Macro> macro = found->second;
    Arguments arguments;
    if (macro->functionLike) {
      const Token after = input.next();
      if (!after.is("(")) {
        input.push({after}, nullptr);
        out.push_back(token);
        continue;
      }
      arguments = readArguments(*macro, token, input);
    }
    input.push(substitute(*macro, token, arguments), macro);
  }
  return out;
}

Macros::Arguments Macros::readArguments(const Macro& macro, const Token& name, Input& input) {
  Arguments arguments(1);
  int depth = 0;
  for (Token token = input.next(); depth > 0 || !token.is(")"); token = input.next()) {
    if (token.kind == TokenKind::End) {
      error(name.location, Code::MacroArguments, "the arguments of macro '{}' are never closed", name.text);
    }
    countTokens(1, name.location);
    spend(kCopySteps);
    depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
    if (depth == 0 && token.is(",") && !(macro.variadic && arguments.size() == macro.parameters.size())) {
      arguments.emplace_back();
    } else {
      arguments.back().push_back(token);
    }
  }
  if (macro.parameters.empty() && arguments.size() == 1 && arguments[0].empty()) arguments.clear();
  if (macro.variadic && arguments.size() + 1 == macro.parameters.size()) arguments.emplace_back();
  if (arguments.size() != macro.parameters.size()) {
    error(name.location, Code::MacroArguments, "macro '{}' takes {} arguments, not {}", name.text,
          macro.parameters.size(), arguments.size());
  }
  return arguments;
}

Token Macros::stringize(const std::vector<Token>& tokens) {
  const std::string spelt = spell(tokens);
  spend(tokens.size() * kCopySteps + spelt.size() * 6);
  std::string text = "\"";
  for (const char c : spelt) {
    if (c == '"' || c == '\\') text += '\\';
    text += c;
  }
  return {.kind = TokenKind::String, .text = pool_.keep(text + '"')};
}

void Macros::paste(std::vector<Token>& out, const Token& right, const Location& location) {
  const Token left = out.back();
  out.pop_back();
  countBytes(left.text.size() + right.text.size(), location);
  // Microsoft's preprocessor lets a paste give several tokens, as in `a.##b`.
  std::vector<Token> joined = tokenize(std::string(left.text).append(right.text), location.file, pool_);
  joined.front().spaceBefore = left.spaceBefore;
  countTokens(joined.size() - 1, location);
  out.insert(out.end(), joined.begin(), joined.end() - 1);
}

std::vector<Token> Macros::substitute(const Macro& macro, const Token& name, const Arguments& arguments) {
  const NestingGuard guard(depth_, kMaxMacroNesting, name.location, "macro arguments");
  const std::vector<Token>& body = macro.body;
  spend(kEntrySteps + body.size() * kCopySteps);
  const auto argumentAt = [&](size_t at) -> const std::vector<Token>* {
    if (at >= body.size()) return nullptr;
    spend(macro.parameters.size() * (4 + body[at].text.size() / 16));
    const auto found = std::find(macro.parameters.begin(), macro.parameters.end(), body[at].text);
    return found == macro.parameters.end() ? nullptr : &arguments[found - macro.parameters.begin()];
  };
  std::vector<Token> out;
  bool pasting = false;
  bool leftIsEmpty = true;
  for (size_t at = 0; at < body.size(); ++at) {
    if (body[at].is("##")) {
      pasting = true;
      continue;
    }
    std::vector<Token> piece{body[at]};
    if (body[at].is("#") && argumentAt(at + 1)) {
      piece[0] = stringize(*argumentAt(++at));
    } else if (const std::vector<Token>* argument = argumentAt(at)) {
      const bool pasted = pasting || (at + 1 < body.size() && body[at + 1].is("##"));
      piece = pasted ? *argument : expand(*argument);
    }
    countTokens(piece.size(), name.location);
    for (const Token& token : piece) countBytes(token.text.size(), name.location);
    spend(piece.size() * kCopySteps);
    if (!piece.empty()) piece[0].spaceBefore = out.empty() ? name.spaceBefore : body[at].spaceBefore;
    const bool joins = pasting && !leftIsEmpty && !piece.empty() && !out.empty();
    if (joins) paste(out, piece[0], name.location);
    out.insert(out.end(), piece.begin() + (joins ? 1 : 0), piece.end());
    leftIsEmpty = piece.empty() && (leftIsEmpty || !pasting);
    pasting = false;
  }
  for (Token& token : out) {
    token.location = name.location;
    token.rowMajor = name.rowMajor;
  }
  return out;
}

}  // namespace weft::hlsl
