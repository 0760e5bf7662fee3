// The HLSL compiler's front door.
#pragma once

#include "hlsl/options.h"
#include "shader/program.h"
#include "shader/root_signature.h"

namespace weft::hlsl {

struct Result {
  std::optional<shader::Program> program;  ///< Valid; absent if the source has an error.
  std::string messages;                    ///< Warnings, then the first error, one to a line.
  bool needsMissingFeature = false;        ///< The error is Weft's gap, not the source's fault.
  /// That of the entry point's attribute; or, without a program, what a rootsig target asks for.
  std::optional<shader::RootSignature> rootSignature;

  bool succeeded() const { return program || rootSignature; }
};

/// Safe on any bytes, on several threads at once, and in any floating-point mode or locale. A fault in the
/// source is reported, not thrown.
Result compile(const SourceFile& source, const Options& options);

/// The container for a result that succeeded: its program, its root signature, or both.
std::vector<uint8_t> bytecodeOf(const Result& result);

}  // namespace weft::hlsl
