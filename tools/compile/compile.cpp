// weft compile: stands in for Microsoft's fxc in a build.
#include <algorithm>
#include <filesystem>
#include <set>

#include "base/file.h"
#include "cli/command.h"
#include "cli/help.h"
#include "cli/output.h"
#include "compile/messages.h"
#include "compile/request.h"
#include "hlsl/file_includes.h"
#include "hlsl/flags.h"
#include "hlsl/preprocess_text.h"
#include "shader/disassembly.h"
#include "shader/dxbc.h"
#include "shader/parts.h"
#include "shader/root_signature_bindings.h"

namespace weft::compile {
namespace {

namespace fs = std::filesystem;
using shader::Bytes;
using shader::Part;

Bytes readBytes(const std::string& path) {
  const std::vector<std::byte> bytes = readWholeFile(path);
  const auto* first = reinterpret_cast<const uint8_t*>(bytes.data());
  return {first, first + bytes.size()};
}

/// Keeps every file that is read, to quote in messages and to keep outputs from replacing it.
class Sources final : public hlsl::FileIncludes {
 public:
  explicit Sources(const Request& request)
      : FileIncludes(request.includeFolders), shows_(request.modes & Request::kShowIncludes) {
    const bool isSource = (request.modes & Request::kFromBytecode) == 0;
    if (std::optional<hlsl::SourceFile> file = isSource ? hlsl::readSource(request.input) : std::nullopt) {
      files.push_back({findFile(request.input), std::move(file->bytes)});
      return;
    }
    // This reads a pipe too, and says why a file cannot be read.
    const Bytes bytes = readBytes(request.input);
    files.push_back({findFile(request.input), {bytes.begin(), bytes.end()}});
  }

  std::optional<hlsl::SourceFile> open(const std::string& name, bool system,
                                       const hlsl::SourceFile& parent) override {
    std::optional<hlsl::SourceFile> file = FileIncludes::open(name, system, parent);
    if (file && shows_)
      fmt::print("Opening file [{}], stack top [{}]\nResolved to [{}]\n", name, parent.name, file->name);
    if (file && std::ranges::count(files, file->name, &hlsl::SourceFile::name) == 0) files.push_back(*file);
    return file;
  }

  std::vector<hlsl::SourceFile> files;

 private:
  bool shows_;
};

bool isShader(const Bytes& bytecode) {
  const std::vector<shader::Chunk> chunks = shader::readContainer(bytecode);
  return shader::findChunk(chunks, "SHEX") || shader::findChunk(chunks, "SHDR");
}

/// Empty for a root signature alone.
std::string listingOf(const Bytes& bytecode, uint32_t flags) {
  return isShader(bytecode) ? shader::disassemble(bytecode, flags | shader::kDisassembleDefaultValues) : "";
}

std::string headerOf(const Bytes& bytecode, const std::string& name, uint32_t flags) {
  constexpr size_t kPerLine = 6;
  const std::string listing = listingOf(bytecode, flags & ~shader::kDisassembleAsHtml);
  std::string text = listing.empty() ? "" : "#if 0\n" + listing + "#endif\n\n";
  text += fmt::format("const BYTE {}[] =\n{{", name);
  for (size_t i = 0; i < bytecode.size(); ++i) {
    text += fmt::format("{}{}{:3}", i == 0 ? "" : ", ", i % kPerLine == 0 ? "\n    " : "", bytecode[i]);
  }
  return text + "\n};\n";
}

std::string hexOf(const Bytes& bytecode) {
  constexpr size_t kPerLine = 16;
  std::string text;
  for (size_t i = 0; i < bytecode.size(); ++i) {
    if (i % kPerLine == 0) text += fmt::format("\n// {:04x}:", i);
    text += fmt::format("{}{:02x}", i % sizeof(uint32_t) == 0 ? " " : "", bytecode[i]);
  }
  return text + '\n';
}

class Job {
 public:
  explicit Job(const Request& request) : request_(request), sources_(request) {}

  int run() {
    const hlsl::SourceFile source = sources_.files[0];
    hlsl::Options options{.entryPoint = request_.entryPoint.value_or("main"),
                          .target = request_.target.value_or(""),
                          .defines = request_.defines,
                          .includes = &sources_};
    bool succeeded = true;
    std::string messages;
    if (request_.preprocessed) {
      const hlsl::PreprocessedText result = hlsl::preprocessToText(source, options);
      messages = result.messages;
      succeeded = result.text.has_value();
      if (succeeded) add(request_.preprocessed, *result.text);
    } else if (request_.modes & Request::kFromBytecode) {
      addOutputs({source.bytes.begin(), source.bytes.end()});
    } else {
      if (source.bytes.starts_with("DXBC"))
        failInvalid("\"{}\" is bytecode; to read it, add /dumpbin.", source.name);
      const uint32_t moreFlags =
          request_.rootSignatureVersion == "rootsig_1_0" ? hlsl::kMoreFlagRootSignature10 : 0;
      const hlsl::Compiled result = hlsl::compileWithFlags(source, options, request_.compileFlags, moreFlags);
      messages = result.messages;
      succeeded = !result.bytecode.empty();
      if (succeeded) addOutputs(result.bytecode);
    }
    messages = withExcerpts(messages, sources_.files);
    std::fputs(messages.c_str(), stderr);
    add(request_.errors, messages);
    write();
    return succeeded ? cli::kExitSuccess : cli::kExitFailure;
  }

 private:
  template <typename Contents>
  void add(const Request::Text& path, const Contents& contents) {
    if (path) outputs_.emplace_back(withSlashes(*path), Bytes(contents.begin(), contents.end()));
  }

  static Bytes partOf(const Bytes& bytecode, Part part, std::string_view name) {
    std::optional<Bytes> found = shader::getPart(bytecode, part);
    if (!found) failInvalid("The shader has no {}.", name);
    return std::move(*found);
  }

  /// fxc names the file after the shader when it is given a folder.
  std::string debugPath(const Bytes& bytecode) const {
    constexpr size_t kChecksumStart = 4, kChecksumEnd = 20;
    std::string path = withSlashes(*request_.debugInfo);
    if (!path.ends_with('/')) return path;
    for (size_t i = kChecksumStart; i < kChecksumEnd; ++i) path += fmt::format("{:02x}", bytecode[i]);
    return path + ".pdb";
  }

  void addOutputs(Bytes bytecode) {
    const Request& it = request_;
    if (isShader(bytecode)) shader::readLinkableDxbc(bytecode);
    for (const Request::Text& path : {it.rootSignatureToVerify, it.rootSignatureToSet}) {
      if (path)
        shader::verifyBindings(shader::readRootSignature(readBytes(*path)), shader::readDxbc(bytecode));
    }
    if (it.rootSignatureToSet)
      bytecode = shader::setPart(bytecode, Part::RootSignature, readBytes(*it.rootSignatureToSet));
    if (it.privateDataToSet)
      bytecode = shader::setPart(bytecode, Part::PrivateData, readBytes(*it.privateDataToSet));
    if (it.privateData) add(it.privateData, partOf(bytecode, Part::PrivateData, "private data"));
    if (it.debugInfo) add(debugPath(bytecode), bytecode);
    if (it.modes & Request::kExtractRootSignature)
      bytecode = partOf(bytecode, Part::RootSignature, "root signature");
    if (it.stripFlags != 0) bytecode = shader::strip(bytecode, it.stripFlags);

    add(it.object, bytecode);
    const std::string name = it.variableName.value_or("g_" + it.entryPoint.value_or("main"));
    if (it.header) add(it.header, headerOf(bytecode, name, it.disassemblyFlags));
    if (it.listing) add(it.listing, listingOf(bytecode, it.disassemblyFlags));
    if (it.hexListing) add(it.hexListing, listingOf(bytecode, it.disassemblyFlags) + hexOf(bytecode));
    if (!outputs_.empty() || it.rootSignatureToVerify) return;
    if ((it.modes & Request::kFromBytecode) && !isShader(bytecode))
      failInvalid("The bytecode holds no program to list. To copy it, add /Fo.");
    fmt::print("{}", listingOf(bytecode, it.disassemblyFlags));
  }

  /// Bytecode may be rewritten in place, as when a build strips it, but source may not.
  void write() const {
    std::vector<std::string> others;
    for (const Request::Text& path :
         {request_.rootSignatureToVerify, request_.rootSignatureToSet, request_.privateDataToSet}) {
      if (path) others.push_back(*path);
    }
    std::vector<std::string> inputs = others;
    for (const hlsl::SourceFile& source : sources_.files) inputs.push_back(source.name);
    std::set<fs::path> targets;
    for (const auto& [path, contents] : outputs_) {
      const bool rewrites = (request_.modes & Request::kFromBytecode) && request_.object &&
                            path == withSlashes(*request_.object);
      cli::checkOutput(path, rewrites ? others : inputs);
      const fs::path target = fs::weakly_canonical(fs::absolute(writeTarget(path)));
      if (!targets.insert(target).second && !fs::is_other(target))
        failInvalid("Two outputs are named '{}', so one would be lost. Choose another name.", path);
    }
    for (const auto& [path, contents] : outputs_) cli::writeOutput(path, std::as_bytes(std::span(contents)));
  }

  const Request& request_;
  Sources sources_;
  std::vector<std::pair<std::string, Bytes>> outputs_;
};

cli::Command describe();

int run(const cli::Arguments& arguments) {
  const Request request = parseRequest(arguments.list("FILE"));
  if (!(request.modes & Request::kHelp)) return Job(request).run();
  fmt::print("{}", cli::helpText(describe(), {}));
  return cli::kExitSuccess;
}

cli::Command describe() {
  return {
      .name = "compile",
      .summary = "Compile HLSL, with the options of Microsoft's fxc.",
      .options = {{.name = "FILE",
                   .help =
                       "The source. An argument that names a file is one, even if it starts with a slash.",
                   .required = true}},
      .details =
          "Options start with / or -, and a value may be joined to its option. Without an\n"
          "output file, the listing goes to standard output.\n" +
          optionsHelp() + R"(
Examples:
  weft compile /T ps_5_0 /E Shade /Fo shade.cso lights.hlsl
  weft compile -Tvs_5_0 -DSKINNED=1 -Fh skin.h -Vn g_skin mesh.hlsl
  weft compile /dumpbin shade.cso
)",
      .run = run,
      .parsesItself = true};
}

const cli::Registration kRegistration(describe);

}  // namespace
}  // namespace weft::compile
