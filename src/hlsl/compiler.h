// The HLSL compiler's front door.
#pragma once

#include "hlsl/options.h"
#include "shader/program.h"

namespace weft::hlsl {

struct Result {
  std::optional<shader::Program> program;  ///< Valid; absent if the source has an error.
  std::string messages;                    ///< Warnings, then the first error, one to a line.
  bool needsMissingFeature = false;        ///< The error is Weft's gap, not the source's fault.
};

/// Safe on any bytes, and on several threads at once. A fault in the source is reported, not thrown.
Result compile(const SourceFile& source, const Options& options);

}  // namespace weft::hlsl
