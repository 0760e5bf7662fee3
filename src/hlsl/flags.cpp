// What each compile flag does.
#include "hlsl/flags.h"

#include "base/error.h"
#include "hlsl/compiler.h"
#include "shader/parts.h"

namespace weft::hlsl {

Compiled compileWithFlags(const SourceFile& source, Options options, uint32_t flags, uint32_t moreFlags) {
  const auto has = [&](uint32_t bits) { return (flags & bits) == bits; };
  if (has(kFlagRowMajor | kFlagColumnMajor)) {
    failInvalid("The flags ask for both row-major and column-major matrices; choose one.");
  }
  if (has(kFlagAvoidFlowControl | kFlagPreferFlowControl)) {
    failInvalid("The flags ask both to avoid and to prefer flow control; choose one.");
  }
  options.rowMajor = has(kFlagRowMajor);
  options.warningsAreErrors = has(kFlagWarningsAreErrors);
  options.legacySemantics = has(kFlagBackwardsCompatible);
  options.strict = has(kFlagStrict);
  options.ieeeStrictness = has(kFlagIeeeStrict);
  options.skipOptimisation = has(kFlagSkipOptimisation);
  options.allResourcesBound = has(kFlagAllResourcesBound);
  if (has(kFlagAvoidFlowControl)) options.flowControl = Options::FlowControl::Avoid;
  if (has(kFlagPreferFlowControl)) options.flowControl = Options::FlowControl::Prefer;
  options.rootSignature10 = (moreFlags & kMoreFlagRootSignature10) != 0;
  Result result = compile(source, options);
  if (result.program) result.program->reflection->compileFlags = flags | kFlagNoPreshader;
  Compiled compiled = {{}, result.messages, result.needsMissingFeature};
  if (!result.succeeded()) return compiled;
  compiled.bytecode = bytecodeOf(result);
  if (options.target.find("_level_9_") != std::string::npos) {
    compiled.bytecode = shader::markLevel9(compiled.bytecode, options.target.ends_with('3') ? 3 : 1);
  }
  return compiled;
}

}  // namespace weft::hlsl
