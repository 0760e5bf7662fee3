// What a caller tells the compiler.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hlsl/limits.h"

namespace weft::hlsl {

struct SourceFile {
  std::string name;   ///< Shown in messages, and the identity that `#pragma once` goes by.
  std::string bytes;  ///< UTF-8, UTF-16 or any ASCII-compatible code page.
  /// The include handler's own; it comes back as the parent of nested includes.
  const void* handle = nullptr;
};

class IncludeHandler {
 public:
  virtual ~IncludeHandler() = default;
  /// The file that `parent` includes as "name", or as <name> if `system`; nothing if there is none.
  virtual std::optional<SourceFile> open(const std::string& name, bool system, const SourceFile& parent) = 0;
  /// Called once for each opened file when it has been read, even if the compilation fails.
  virtual void close(const SourceFile& /*file*/) noexcept {}
};

struct Define {
  std::string name;  ///< May carry a parameter list, as in "SQUARE(x)".
  std::string value;
};

struct Options {
  enum class FlowControl { Default, Avoid, Prefer };

  std::string entryPoint = "main";  ///< For a rootsig target, the name of a macro.
  std::string target;               ///< Such as "ps_5_0".
  std::vector<Define> defines;
  IncludeHandler* includes = nullptr;  ///< Without one, `#include` is an error.
  bool rowMajor = false;               ///< The packing of matrices that name none.
  bool warningsAreErrors = false;
  bool legacySemantics = false;    ///< Allows Direct3D 9's semantics and tex2D, and writing to globals.
  bool rootSignature10 = false;    ///< A [RootSignature] attribute gives version 1.0, not 1.1.
  bool strict = false;             ///< Direct3D 9's sampler2D and its kin are errors.
  bool ieeeStrictness = false;     ///< As if everything were `precise`.
  bool skipOptimisation = false;   ///< Only sets the flag that tells a driver so.
  bool allResourcesBound = false;  ///< Likewise, in model 5.1.
  FlowControl flowControl = FlowControl::Default;  ///< For branches without an attribute.
  uint64_t steps = kMaxSteps;                      ///< The budget. A fuzzer wants a smaller one.
};

}  // namespace weft::hlsl
