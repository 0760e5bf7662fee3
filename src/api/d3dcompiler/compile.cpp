// D3DCompile and its variants, and D3DPreprocess.
#include <d3dcompiler.h>

#include <algorithm>

#include "api/com/guard.h"
#include "api/d3dcompiler/blob.h"
#include "base/error.h"
#include "base/file.h"
#include "debug/sources.h"
#include "hlsl/file_includes.h"
#include "hlsl/flags.h"
#include "hlsl/preprocess_text.h"

namespace weft::d3dcompiler {
namespace {

static_assert(hlsl::kFlagLevel2 == D3DCOMPILE_OPTIMIZATION_LEVEL2 &&
              hlsl::kFlagStrict == D3DCOMPILE_ENABLE_STRICTNESS &&
              hlsl::kFlagAllResourcesBound == D3DCOMPILE_ALL_RESOURCES_BOUND);

/// Copies no more than the compiler needs to see that a source is too long.
std::string sourceBytes(const void* data, size_t size) {
  return {static_cast<const char*>(data), std::min(size, hlsl::kMaxSourceBytes + 1)};
}

/// The application's ID3DInclude.
class ApplicationIncludes final : public hlsl::IncludeHandler {
 public:
  explicit ApplicationIncludes(ID3DInclude* include) : include_(include) {}

  std::optional<hlsl::SourceFile> open(const std::string& name, bool system,
                                       const hlsl::SourceFile& parent) override {
    const void* data = nullptr;
    UINT size = 0;
    const D3D_INCLUDE_TYPE type = system ? D3D_INCLUDE_SYSTEM : D3D_INCLUDE_LOCAL;
    const FloatGuard floats(FloatGuard::callers());
    if (FAILED(include_->Open(type, name.c_str(), parent.handle, &data, &size))) return std::nullopt;
    return hlsl::SourceFile{name, data ? sourceBytes(data, size) : "", data};
  }

  void close(const hlsl::SourceFile& file) noexcept override {
    const FloatGuard floats(FloatGuard::callers());
    include_->Close(file.handle);
  }

 private:
  ID3DInclude* include_;
};

struct Request {
  const char* call;
  const D3D_SHADER_MACRO* defines;
  ID3DInclude* include;
  const char* entryPoint;
  const char* target;
  UINT flags;
  UINT moreFlags;
  ID3DBlob** code;
  ID3DBlob** messages;
};

/// Errors that the application has not asked for go to standard error, so that none is silent.
void deliver(const Request& request, const std::string& messages, bool failed) {
  if (messages.empty()) return;
  if (request.messages) {
    *request.messages = makeTextBlob(messages);
  } else if (failed) {
    report(request.call, std::string_view(messages).substr(0, messages.size() - 1));
  }
}

/// The options that the preprocessor takes, with the handlers that they point at.
struct Preprocessing {
  explicit Preprocessing(const Request& request) : application(request.include) {
    if (request.include) options.includes = &application;
    if (request.include == D3D_COMPILE_STANDARD_FILE_INCLUDE) options.includes = &files;
    for (const D3D_SHADER_MACRO* define = request.defines; define && define->Name; ++define) {
      options.defines.push_back({define->Name, define->Definition ? define->Definition : ""});
    }
  }

  ApplicationIncludes application;
  hlsl::FileIncludes files;
  hlsl::Options options;
};

HRESULT preprocess(const Request& request, const hlsl::SourceFile& source) {
  Preprocessing setup(request);
  const hlsl::PreprocessedText result = hlsl::preprocessToText(source, setup.options);
  deliver(request, result.messages, !result.text);
  if (result.text && request.code) *request.code = makeTextBlob(*result.text);
  return result.text ? S_OK : E_FAIL;
}

HRESULT compile(const Request& request, const hlsl::SourceFile& source) {
  if (!request.target) failInvalid("The target is null; name one such as \"ps_5_0\".");
  Preprocessing setup(request);
  setup.options.target = request.target;
  if (request.entryPoint) setup.options.entryPoint = request.entryPoint;
  const hlsl::Compiled result =
      hlsl::compileWithFlags(source, setup.options, request.flags, request.moreFlags);
  deliver(request, result.messages, result.bytecode.empty());
  if (result.bytecode.empty()) return result.needsMissingFeature ? E_NOTIMPL : E_FAIL;
  if (debug::sourcesAreKept())
    debug::keepSource(hashBytes(std::as_bytes(std::span(result.bytecode))), source.name, source.bytes);
  if (request.code) *request.code = makeBlob(result.bytecode);
  return S_OK;
}

HRESULT fromMemory(const Request& request, const void* data, size_t size, const char* name,
                   decltype(compile) work = compile) {
  com::clearOutput(request.code);
  com::clearOutput(request.messages);
  return com::guard(request.call, [&] {
    const std::span<const uint8_t> bytes = bytesOf(data, size);
    return work(request, {name ? name : "Shader", sourceBytes(bytes.data(), bytes.size())});
  });
}

}  // namespace

WEFT_EXPORT HRESULT D3DCompile(const void* data, SIZE_T size, const char* name,
                               const D3D_SHADER_MACRO* defines, ID3DInclude* include, const char* entryPoint,
                               const char* target, UINT flags, UINT moreFlags, ID3DBlob** code,
                               ID3DBlob** messages) {
  return fromMemory({"D3DCompile", defines, include, entryPoint, target, flags, moreFlags, code, messages},
                    data, size, name);
}

WEFT_EXPORT HRESULT D3DCompile2(const void* data, SIZE_T size, const char* name,
                                const D3D_SHADER_MACRO* defines, ID3DInclude* include, const char* entryPoint,
                                const char* target, UINT flags, UINT moreFlags, UINT secondaryFlags,
                                const void* secondaryData, SIZE_T /*secondarySize*/, ID3DBlob** code,
                                ID3DBlob** messages) {
  if (secondaryFlags != 0 && secondaryData) {
    com::clearOutput(code);
    com::clearOutput(messages);
    return com::notImplemented("D3DCompile2", "matching the slots of secondary data");
  }
  return fromMemory({"D3DCompile2", defines, include, entryPoint, target, flags, moreFlags, code, messages},
                    data, size, name);
}

WEFT_EXPORT HRESULT D3DPreprocess(const void* data, SIZE_T size, const char* name,
                                  const D3D_SHADER_MACRO* defines, ID3DInclude* include, ID3DBlob** text,
                                  ID3DBlob** messages) {
  return fromMemory(
      {.call = "D3DPreprocess", .defines = defines, .include = include, .code = text, .messages = messages},
      data, size, name, preprocess);
}

WEFT_EXPORT HRESULT D3DCompileFromFile(const WCHAR* name, const D3D_SHADER_MACRO* defines,
                                       ID3DInclude* include, const char* entryPoint, const char* target,
                                       UINT flags, UINT moreFlags, ID3DBlob** code, ID3DBlob** messages) {
  com::clearOutput(code);
  com::clearOutput(messages);
  const Request request{
      "D3DCompileFromFile", defines, include, entryPoint, target, flags, moreFlags, code, messages};
  return com::guard(request.call, [&] {
    const std::string path = narrowPath(name);
    if (const std::optional<hlsl::SourceFile> source = hlsl::readSource(path))
      return compile(request, *source);
    deliver(request, fmt::format("error X1507: failed to open source file: '{}'\n", path), true);
    return kFileNotFound;
  });
}

}  // namespace weft::d3dcompiler
