// One table of fxc's options, and the rules by which words are matched to it.
#include "compile/request.h"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "base/file.h"
#include "base/unicode.h"
#include "cli/command.h"
#include "cli/help.h"
#include "hlsl/file_includes.h"
#include "hlsl/flags.h"
#include "hlsl/lexer.h"
#include "shader/disassembly.h"
#include "shader/parts.h"

namespace weft::compile {
namespace {

using cli::UsageError;
using R = Request;
using Words = std::vector<std::string>;

constexpr int kMaxResponseFiles = 64;

struct Valued {
  std::string_view name;
  std::string_view value;
  Request::Text Request::* field;  ///< Null for the two that repeat.
  std::string_view help;
};

constexpr Valued kValued[] = {
    {"T", "PROFILE", &R::target,
     "vs_, hs_, ds_, gs_, ps_ or cs_ with 4_0, 4_1, 5_0 or 5_1; or rootsig_1_0 or rootsig_1_1."},
    {"E", "NAME", &R::entryPoint, "The entry point, or a root signature's macro. The default is main."},
    {"D", "NAME[=TEXT]", nullptr, "Define a macro. The default text is 1."},
    {"I", "FOLDER", nullptr, "Look for includes here too."},
    {"Fo", "FILE", &R::object, "Write the bytecode."},
    {"Fh", "FILE", &R::header, "Write the bytecode as a C array."},
    {"Vn", "NAME", &R::variableName, "The array's name. The default is g_ and the entry point."},
    {"Fc", "FILE", &R::listing, "Write the listing."},
    {"Fx", "FILE", &R::hexListing, "Write the listing, then the bytecode in hexadecimal."},
    {"Fe", "FILE", &R::errors, "Write warnings and errors."},
    {"Fd", "FILE", &R::debugInfo, "Write the bytecode with nothing stripped. It is not a PDB."},
    {"P", "FILE", &R::preprocessed, "Write the preprocessed source, and do not compile."},
    {"force_rootsig_ver", "PROFILE", &R::rootSignatureVersion, "rootsig_1_0 or rootsig_1_1."},
    {"setrootsignature", "FILE", &R::rootSignatureToSet, "Verify this root signature, and attach it."},
    {"verifyrootsignature", "FILE", &R::rootSignatureToVerify,
     "Check that it has all the shader's registers."},
    {"setprivate", "FILE", &R::privateDataToSet, "Attach this file as private data."},
    {"getprivate", "FILE", &R::privateData, "Write the private data."},
};

struct Switch {
  std::string_view name;
  uint32_t Request::* field;
  uint32_t bits;
  std::string_view help;  ///< Empty for those that build scripts pass and that change nothing.
};

constexpr Switch kSwitches[] = {
    {"dumpbin", &R::modes, R::kFromBytecode, "FILE is bytecode, not source."},
    {"extractrootsignature", &R::modes, R::kExtractRootSignature,
     "Write the shader's root signature in its place."},
    {"Vi", &R::modes, R::kShowIncludes, "Print each file that is included."},
    {"Zpr", &R::compileFlags, hlsl::kFlagRowMajor, "Pack matrices by rows."},
    {"Zpc", &R::compileFlags, hlsl::kFlagColumnMajor, "Pack matrices by columns, which is the default."},
    {"WX", &R::compileFlags, hlsl::kFlagWarningsAreErrors, "Treat warnings as errors."},
    {"Zi", &R::compileFlags, hlsl::kFlagDebug, "Show source lines in listings."},
    {"Od", &R::compileFlags, hlsl::kFlagSkipOptimisation, "Mark the shader as unoptimised."},
    {"Ges", &R::compileFlags, hlsl::kFlagStrict, "Refuse legacy syntax."},
    {"Gec", &R::compileFlags, hlsl::kFlagBackwardsCompatible, "Accept Direct3D 9 semantics."},
    {"Gis", &R::compileFlags, hlsl::kFlagIeeeStrict, "Keep to IEEE arithmetic."},
    {"Gfa", &R::compileFlags, hlsl::kFlagAvoidFlowControl, "Avoid branches."},
    {"Gfp", &R::compileFlags, hlsl::kFlagPreferFlowControl, "Prefer branches."},
    {"all_resources_bound", &R::compileFlags, hlsl::kFlagAllResourcesBound, "Mark a 5.1 shader so."},
    {"Qstrip_reflect", &R::stripFlags, shader::kStripReflection, "Leave out reflection data."},
    {"Qstrip_debug", &R::stripFlags, shader::kStripDebugInfo, "Leave out source lines."},
    {"Qstrip_priv", &R::stripFlags, shader::kStripPrivateData, "Leave out private data."},
    {"Qstrip_rootsignature", &R::stripFlags, shader::kStripRootSignature, "Leave out the root signature."},
    {"Ni", &R::disassemblyFlags, shader::kDisassembleNumbers, "Number the instructions in listings."},
    {"No", &R::disassemblyFlags, shader::kDisassembleOffsets, "Give their byte offsets."},
    {"Lx", &R::disassemblyFlags, shader::kDisassembleHexLiterals, "Give literals in hexadecimal."},
    {"Cc", &R::disassemblyFlags, shader::kDisassembleAsHtml, "Write listings as coloured HTML."},
    {"?", &R::modes, R::kHelp, "Show this text."},
    {"help", &R::modes, R::kHelp, "The same."},
    {"nologo", &R::modes, 0},
    {"O0", &R::compileFlags, hlsl::kFlagLevel0},
    {"O1", &R::compileFlags, 0},
    {"O2", &R::compileFlags, hlsl::kFlagLevel2},
    {"O3", &R::compileFlags, hlsl::kFlagLevel3},
    {"Op", &R::compileFlags, hlsl::kFlagNoPreshader},
    {"Vd", &R::compileFlags, hlsl::kFlagSkipValidation},
    {"Gpp", &R::compileFlags, hlsl::kFlagPartialPrecision},
    {"Gdp", &R::compileFlags, 0},
    {"Zss", &R::compileFlags, hlsl::kFlagDebugNameForSource},
    {"Zsb", &R::compileFlags, hlsl::kFlagDebugNameForBinary},
    {"res_may_alias", &R::compileFlags, hlsl::kFlagResourcesMayAlias},
    {"enable_unbounded_descriptor_tables", &R::compileFlags, hlsl::kFlagUnboundedTables},
};

constexpr std::pair<std::string_view, std::string_view> kMissing[] = {
    {"fl", "shader libraries"},         {"gch", "effects"},
    {"compress", "shader archives"},    {"decompress", "shader archives"},
    {"shtemplate", "shader templates"}, {"mergeuavs", "shader templates"},
    {"matchuavs", "shader templates"},  {"ld", "Direct3D 9's compiler"},
};

bool isFile(const std::string& word) {
  std::error_code failure;
  return std::filesystem::exists(word, failure) && !std::filesystem::is_directory(word, failure);
}

/// Words are split at white space outside double quotes, and # starts a comment where a word would start.
Words readResponseFile(const std::string& path) {
  const std::optional<hlsl::SourceFile> file = hlsl::readFile(path);
  if (!file) failInvalid("Cannot read the response file \"{}\".", path);
  const std::string text = hlsl::decodeSource(file->bytes) + '\n';
  Words words;
  bool inWord = false;
  bool quoted = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '#' && !inWord) {
      at = text.find('\n', at);
    } else if (!quoted && std::isspace(static_cast<unsigned char>(c))) {
      inWord = false;
    } else {
      if (!std::exchange(inWord, true)) words.emplace_back();
      const bool escapesQuote =
          c == '\\' && text[at + 1] == '"' && !(quoted && std::isspace(text[at + 2] & 0x7F));
      if (c == '"') {
        quoted = !quoted;
      } else {
        words.back() += text[at += escapesQuote];
      }
    }
  }
  if (quoted)
    throw UsageError(fmt::format("The response file \"{}\" has a quote that is never closed.", path));
  return words;
}

Words withResponseFiles(std::span<const std::string> given) {
  Words words(given.begin(), given.end());
  int files = 0;
  for (auto word = words.begin(); word != words.end();) {
    if (!word->starts_with('@') || isFile(*word)) {
      ++word;
      continue;
    }
    if (++files > kMaxResponseFiles) {
      throw UsageError(fmt::format("There are more than {} response files; does {} name itself?",
                                   kMaxResponseFiles, *word));
    }
    const Words more = readResponseFile(word->substr(1));
    word = words.insert(words.erase(word), more.begin(), more.end());
  }
  return words;
}

class Parser {
 public:
  explicit Parser(Words words) : words_(std::move(words)) {}

  Request run() {
    bool optionsEnded = false;
    while (next_ < words_.size()) {
      const std::string& word = words_[next_++];
      if (word == "--" && !optionsEnded) {
        optionsEnded = true;
      } else if (optionsEnded || isFile(word) || !(word.starts_with('/') || word.starts_with('-')) ||
                 !option(word)) {
        input(word, optionsEnded);
      }
    }
    if (!(request_.modes & R::kHelp)) check();
    return std::move(request_);
  }

 private:
  void input(const std::string& word, bool surely) {
    if (!surely && (word.starts_with('/') || word.starts_with('-')) && !isFile(findFile(word))) {
      throw UsageError(fmt::format("\"{}\" is neither an option nor a file.", word));
    }
    if (!request_.input.empty()) {
      throw UsageError(
          fmt::format("There are two inputs, \"{}\" and \"{}\"; give one.", request_.input, word));
    }
    request_.input = word;
  }

  /// A whole name matches in any letter case. With its value joined to it, a name must be spelt as in the
  /// table, so that a path such as /tmp/missing.hlsl is not taken for /T.
  bool option(const std::string& word) {
    const std::string_view text = std::string_view(word).substr(1);
    const std::string lower = lowerCase(text);
    for (const Switch& each : kSwitches) {
      if (lower != lowerCase(each.name)) continue;
      if (each.name.starts_with('O') && std::isdigit(each.name[1]))
        request_.compileFlags &= ~hlsl::kFlagLevel2;
      request_.*each.field |= each.bits;
      return true;
    }
    for (const auto& [name, feature] : kMissing) {
      if (lower == name)
        throw UsageError(fmt::format("Weft does not implement {}, which {} is for.", feature, word));
    }
    for (const Valued& each : kValued) {
      if (lower == lowerCase(each.name)) {
        if (next_ == words_.size())
          throw UsageError(fmt::format("{} needs a {} after it.", word, each.value));
        set(each, words_[next_++]);
        return true;
      }
      if (text.starts_with(each.name)) {
        set(each, std::string(text.substr(each.name.size() + (text[each.name.size()] == ':'))));
        return true;
      }
    }
    return false;
  }

  void set(const Valued& option, const std::string& value) {
    if (value.empty()) throw UsageError(fmt::format("The {} of /{} is empty.", option.value, option.name));
    if (option.field) {
      request_.*option.field = value;
    } else if (option.name == "I") {
      request_.includeFolders.push_back(value);
    } else {
      const size_t equals = value.find('=');
      const std::string name = value.substr(0, equals);
      const auto inName = [](unsigned char c) { return std::isalnum(c) || c == '_'; };
      if (name.empty() || !std::ranges::all_of(name.substr(0, name.find('(')), inName)) {
        throw UsageError(fmt::format("/D{} does not name a macro, and is not a file.", value));
      }
      request_.defines.push_back({name, equals == std::string::npos ? "1" : value.substr(equals + 1)});
    }
  }

  void check() const {
    const Request& it = request_;
    if (it.input.empty()) throw UsageError("FILE is missing.");
    const bool fromBytecode = (it.modes & R::kFromBytecode) != 0;
    if (!it.target && !it.preprocessed && !fromBytecode)
      throw UsageError("/T is missing; give a profile such as /T ps_5_0.");
    if (it.preprocessed && (fromBytecode || it.object || it.header || it.listing || it.hexListing)) {
      throw UsageError("/P does not compile, so it cannot go with /dumpbin, /Fo, /Fh, /Fc or /Fx.");
    }
    const auto hasBoth = [&](uint32_t bits) { return (it.compileFlags & bits) == bits; };
    if (hasBoth(hlsl::kFlagRowMajor | hlsl::kFlagColumnMajor))
      throw UsageError("Give /Zpr or /Zpc, not both.");
    if (hasBoth(hlsl::kFlagAvoidFlowControl | hlsl::kFlagPreferFlowControl))
      throw UsageError("Give /Gfa or /Gfp, not both.");
    const std::string version = it.rootSignatureVersion.value_or("rootsig_1_1");
    if (version != "rootsig_1_0" && version != "rootsig_1_1") {
      throw UsageError(
          fmt::format("/force_rootsig_ver takes rootsig_1_0 or rootsig_1_1, not \"{}\".", version));
    }
  }

  const Words words_;
  size_t next_ = 0;
  Request request_;
};

}  // namespace

Request parseRequest(std::span<const std::string> words) { return Parser(withResponseFiles(words)).run(); }

std::string optionsHelp() {
  constexpr size_t kColumn = 24;
  std::string text;
  std::string idle;
  for (const Valued& each : kValued)
    text += cli::wrap(fmt::format("  /{} {}", each.name, each.value), kColumn, each.help);
  for (const Switch& each : kSwitches) {
    if (each.help.empty()) {
      idle += fmt::format(" /{}", each.name);
    } else {
      text += cli::wrap(fmt::format("  /{}", each.name), kColumn, each.help);
    }
  }
  text += cli::wrap("  @FILE", kColumn, "Read more arguments from this file.");
  return text + "\n" + cli::wrap("", 0, "These are accepted, and change no instruction:" + idle);
}

}  // namespace weft::compile
