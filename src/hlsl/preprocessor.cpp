// Directives: includes, conditional groups, #line and pragmas.
#include "hlsl/preprocessor.h"

#include <set>

#include "hlsl/condition.h"
#include "hlsl/macros.h"

namespace weft::hlsl {
namespace {

constexpr uint64_t kFileSteps = 2000;

using Line = std::span<const Token>;

class Preprocessor {
 public:
  Preprocessor(const Options& options, StringPool& pool, Warnings& warnings)
      : options_(options),
        pool_(pool),
        warnings_(warnings),
        macros_(pool, warnings),
        rowMajor_(options.rowMajor) {}
  Preprocessor(const Preprocessor&) = delete;
  Preprocessor& operator=(const Preprocessor&) = delete;
  ~Preprocessor() {
    while (files_.size() > 1) leave();
  }

  std::vector<Token> run(const SourceFile& source) {
    beginActivity("reading includes and expanding macros");
    for (const Define& define : options_.defines) {
      countBytes(define.name.size() + define.value.size(), {"<define>"});
      const std::vector<Token> line =
          tokenize(decodeSource(define.name + ' ' + define.value), "<define>", pool_);
      macros_.define(Line(line).first(line.size() - 1), line[0].location);
    }
    countBytes(source.bytes.size(), {source.name});
    files_.push_back({source});
    read();
    std::vector<Token> tokens = macros_.expand([this] { return next(); });
    tokens.push_back(files_.back().tokens.back());
    return tokens;
  }

  void keepPragmas() { keepsPragmas_ = true; }

  std::vector<Token> expansionOf(std::string_view name) {
    const Token token{.kind = TokenKind::Identifier, .text = name, .location = {files_.back().shownName}};
    if (!macros_.isDefined(name)) error(token.location, Code::EntryNotFound, "'{}': macro not found", name);
    return macros_.expand(Line(&token, 1));
  }

 private:
  struct Group {
    Location location;
    bool active;
    bool taken;  ///< No later branch may become active.
    bool sawElse = false;
  };
  struct File {
    SourceFile source;
    std::vector<Token> tokens;
    size_t next = 0;
    std::vector<Group> groups;
    std::string_view shownName;
    uint32_t lineShift = 0;  ///< What `#line` adds, modulo 2^32.
  };

  void countBytes(size_t bytes, const Location& location) {
    bytes_ += bytes;
    if (bytes_ <= kMaxSourceBytes) return;
    error(location, Code::LimitExceeded, "the source, with its includes, has more than {} bytes",
          kMaxSourceBytes);
  }

  void enter(SourceFile source) {
    File& file = files_.emplace_back(File{std::move(source)});
    spend(kFileSteps + 2 * file.source.name.size() + file.source.bytes.size());
    if (once_.contains(file.source.name)) {
      file.tokens.emplace_back();
    } else {
      countBytes(file.source.bytes.size(), {file.source.name});
      read();
    }
  }

  void read() {
    File& file = files_.back();
    file.shownName = pool_.keep(file.source.name);
    file.tokens = tokenize(decodeSource(file.source.bytes), file.shownName, pool_);
    macros_.countTokens(file.tokens.size(), {file.shownName});
  }

  void leave() {
    options_.includes->close(files_.back().source);
    files_.pop_back();
  }

  bool active() const { return files_.back().groups.empty() || files_.back().groups.back().active; }

  Token take() {
    File& file = files_.back();
    Token token = file.tokens[file.next++];
    token.location.file = file.shownName;
    token.location.line += file.lineShift;
    token.rowMajor = rowMajor_;
    return token;
  }

  Token next() {
    for (;;) {
      File& file = files_.back();
      if (file.tokens[file.next].kind == TokenKind::End) {
        if (!file.groups.empty()) {
          error(file.groups.back().location, Code::UnbalancedConditional, "this #if has no #endif");
        }
        if (files_.size() == 1) return file.tokens.back();
        leave();
        continue;
      }
      const Token token = take();
      if (token.startsLine && token.is("#")) {
        std::vector<Token> line;
        while (!file.tokens[file.next].startsLine) line.push_back(take());
        spend(line.size() * kAllocationSteps, token.location);
        if (!line.empty()) directive(line[0], Line(line).subspan(1));
        if (keepsPragmas_ && line.size() > 1 && line[0].is("pragma") && !line[1].is("once") && active()) {
          return {
              .kind = TokenKind::Invalid, .text = pool_.keep('#' + spell(line)), .location = token.location};
        }
      } else if (active()) {
        return token;
      }
    }
  }

  void directive(const Token& name, Line line) {
    if (name.is("if") || name.is("ifdef") || name.is("ifndef")) {
      const bool enclosing = active();
      const bool holds = enclosing && test(name, line);
      files_.back().groups.push_back({name.location, holds, holds || !enclosing});
    } else if (name.is("elif") || name.is("else") || name.is("endif")) {
      continueGroup(name, line);
    } else if (!active()) {
      return;
    } else if (name.is("define")) {
      macros_.define(line, name.location);
    } else if (name.is("undef")) {
      macros_.undefine(macroName(name, line));
    } else if (name.is("include")) {
      include(name.location, line);
    } else if (name.is("line")) {
      setLine(name.location, macros_.expand(line));
    } else if (name.is("pragma")) {
      pragma(line);
    } else if (name.is("error")) {
      error(name.location, Code::ErrorDirective, "#error {}", spell(line));
    } else {
      error(name.location, Code::BadDirective, "invalid preprocessor command '{}'", name.text);
    }
  }

  void continueGroup(const Token& name, Line line) {
    std::vector<Group>& groups = files_.back().groups;
    if (groups.empty() || (groups.back().sawElse && !name.is("endif"))) {
      error(name.location, Code::UnbalancedConditional, "this #{} has no #if", name.text);
    }
    if (name.is("endif")) {
      groups.pop_back();
      return;
    }
    Group& group = groups.back();
    group.sawElse = name.is("else");
    group.active = !group.taken && (group.sawElse || test(name, line));
    group.taken |= group.active;
  }

  static std::string_view macroName(const Token& name, Line line) {
    if (line.empty() || line[0].kind != TokenKind::Identifier) {
      error(name.location, Code::BadDirective, "'{}' needs the name of a macro", name.text);
    }
    return line[0].text;
  }

  bool test(const Token& name, Line line) {
    if (name.text.ends_with("def")) return macros_.isDefined(macroName(name, line)) == name.is("ifdef");
    // The second pass is for a `defined` that comes out of a macro.
    const std::vector<Token> tokens = replaceDefined(macros_.expand(replaceDefined(line)));
    return evaluateCondition(tokens, name.location);
  }

  std::vector<Token> replaceDefined(Line line) const {
    std::vector<Token> out;
    for (size_t at = 0; at < line.size(); ++at) {
      Token token = line[at];
      if (token.is("defined")) {
        const bool bracketed = at + 3 < line.size() && line[at + 1].is("(") && line[at + 3].is(")");
        token.text = macros_.isDefined(macroName(token, line.subspan(at + (bracketed ? 2 : 1)))) ? "1" : "0";
        token.kind = TokenKind::Number;
        at += bracketed ? 3 : 1;
      }
      out.push_back(token);
    }
    return out;
  }

  void include(const Location& location, Line line) {
    const bool computed = !line.empty() && line[0].kind == TokenKind::Identifier;
    const std::string text = computed ? spell(macros_.expand(line)) : spell(line);
    const bool system = text.starts_with('<');
    const size_t end = text.find(system ? '>' : '"', 1);
    if ((!system && !text.starts_with('"')) || end == std::string::npos) {
      error(location, Code::BadDirective, "#include needs a \"file\" or a <file>");
    }
    const std::string name = text.substr(1, end - 1);
    checkNameLength(name, location);
    if (!options_.includes) {
      error(location, Code::IncludeNotFound,
            "cannot include '{}' without an include handler; pass D3D_COMPILE_STANDARD_FILE_INCLUDE", name);
    }
    if (files_.size() > kMaxIncludeDepth) {
      error(location, Code::LimitExceeded, "includes nest more than {} deep at '{}'", kMaxIncludeDepth, name);
    }
    std::optional<SourceFile> source = options_.includes->open(name, system, files_.back().source);
    if (!source) error(location, Code::IncludeNotFound, "failed to open source file: '{}'", name);
    enter(std::move(*source));
  }

  void setLine(const Location& location, Line line) {
    if (line.empty() || line[0].kind != TokenKind::Number) {
      error(location, Code::BadDirective, "#line needs a line number");
    }
    File& file = files_.back();
    file.lineShift += static_cast<uint32_t>(parseNumber(line[0]).integer) - (location.line + 1);
    if (line.size() > 1 && line[1].kind == TokenKind::String) {
      file.shownName = line[1].text.substr(1, line[1].text.size() - 2);
      checkNameLength(file.shownName, location);
    }
  }

  void pragma(Line line) {
    if (line.empty()) return;
    if (line[0].is("once")) once_.insert(files_.back().source.name);
    spend(line.size() * kEntrySteps);
    bool disabling = false;
    for (const Token& token : line) {
      if (line[0].is("pack_matrix") && token.text.ends_with("_major")) rowMajor_ = token.is("row_major");
      if (token.kind == TokenKind::Identifier) disabling = line[0].is("warning") && token.is("disable");
      if (disabling && token.kind == TokenKind::Number)
        warnings_.disable(static_cast<int>(parseNumber(token).integer));
    }
  }

  const Options& options_;
  StringPool& pool_;
  Warnings& warnings_;
  Macros macros_;
  std::deque<File> files_;
  std::set<std::string> once_;
  size_t bytes_ = 0;
  bool rowMajor_;
  bool keepsPragmas_ = false;
};

}  // namespace

std::vector<Token> preprocess(const SourceFile& source, const Options& options, StringPool& pool,
                              Warnings& warnings) {
  return Preprocessor(options, pool, warnings).run(source);
}

std::vector<Token> preprocessKeepingPragmas(const SourceFile& source, const Options& options,
                                            StringPool& pool, Warnings& warnings) {
  Preprocessor preprocessor(options, pool, warnings);
  preprocessor.keepPragmas();
  return preprocessor.run(source);
}

std::vector<Token> expandMacro(std::string_view name, const SourceFile& source, const Options& options,
                               StringPool& pool, Warnings& warnings) {
  Preprocessor preprocessor(options, pool, warnings);
  preprocessor.run(source);
  return preprocessor.expansionOf(name);
}

}  // namespace weft::hlsl
