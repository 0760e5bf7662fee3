// Macro definitions and their expansion, by the rules of C.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <unordered_map>

#include "hlsl/lexer.h"

namespace weft::hlsl {

class Macros {
 public:
  using Source = std::function<Token()>;

  Macros(StringPool& pool, Warnings& warnings) : pool_(pool), warnings_(warnings) {}

  /// `line` is what follows `#define`.
  void define(std::span<const Token> line, const Location& location);
  void undefine(std::string_view name) { macros_.erase(name); }
  bool isDefined(std::string_view name) const;

  /// Expands everything that `source` gives before its End token. The source may define macros meanwhile.
  std::vector<Token> expand(const Source& source);
  std::vector<Token> expand(std::span<const Token> tokens);

  /// Counts tokens against the limit that stops runaway macros and includes.
  void countTokens(size_t tokens, const Location& location);

 private:
  struct Macro {
    bool functionLike = false;
    bool variadic = false;
    bool active = false;
    std::vector<std::string_view> parameters;
    std::vector<Token> body;
  };
  class Input;
  using Arguments = std::vector<std::vector<Token>>;

  void countBytes(size_t bytes, const Location& location);
  Token builtIn(Token token);
  Arguments readArguments(const Macro& macro, const Token& name, Input& input);
  std::vector<Token> substitute(const Macro& macro, const Token& name, const Arguments& arguments);
  Token stringize(const std::vector<Token>& tokens);
  void paste(std::vector<Token>& out, const Token& right, const Location& location);

  StringPool& pool_;
  Warnings& warnings_;
  std::unordered_map<std::string_view, std::shared_ptr<Macro>> macros_;
  size_t tokens_ = 0;
  size_t bytes_ = 0;
  uint32_t depth_ = 0;
};

/// The tokens' text, with a space wherever the source had some.
std::string spell(std::span<const Token> tokens);

}  // namespace weft::hlsl
