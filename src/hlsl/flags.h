// The compiler as D3DCompile and `weft compile` drive it: by the two flag words of d3dcompiler.h.
#pragma once

#include <cstdint>

#include "hlsl/options.h"

namespace weft::hlsl {

/// The values of D3DCOMPILE_*.
enum CompileFlag : uint32_t {
  kFlagDebug = 1 << 0,
  kFlagSkipValidation = 1 << 1,
  kFlagSkipOptimisation = 1 << 2,
  kFlagRowMajor = 1 << 3,
  kFlagColumnMajor = 1 << 4,
  kFlagPartialPrecision = 1 << 5,
  kFlagNoPreshader = 1 << 8,
  kFlagAvoidFlowControl = 1 << 9,
  kFlagPreferFlowControl = 1 << 10,
  kFlagStrict = 1 << 11,
  kFlagBackwardsCompatible = 1 << 12,
  kFlagIeeeStrict = 1 << 13,
  kFlagLevel0 = 1 << 14,
  kFlagLevel3 = 1 << 15,
  kFlagLevel2 = kFlagLevel0 | kFlagLevel3,
  kFlagWarningsAreErrors = 1 << 18,
  kFlagResourcesMayAlias = 1 << 19,
  kFlagUnboundedTables = 1 << 20,
  kFlagAllResourcesBound = 1 << 21,
  kFlagDebugNameForSource = 1 << 22,
  kFlagDebugNameForBinary = 1 << 23,
};

/// D3DCOMPILE_FLAGS2_FORCE_ROOT_SIGNATURE_1_0
inline constexpr uint32_t kMoreFlagRootSignature10 = 1 << 4;

struct Compiled {
  std::vector<uint8_t> bytecode;  ///< Empty if the source has an error.
  std::string messages;
  bool needsMissingFeature = false;
};

/// Compiles with `options` as the flags change them, and records the flags in the reflection data.
/// Throws an Error for flags that contradict each other.
Compiled compileWithFlags(const SourceFile& source, Options options, uint32_t flags, uint32_t moreFlags);

}  // namespace weft::hlsl
