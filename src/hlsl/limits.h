// What the compiler refuses, so that no source exhausts its time, its memory or its stack.
// Its output also keeps to shader/limits.h. docs/hlsl.md lists them all.
#pragma once

#include <cstddef>
#include <cstdint>

namespace weft::hlsl {

/// Of all work together; see budget.h.
inline constexpr uint64_t kMaxSteps = 1'000'000'000;

// Source.
inline constexpr size_t kMaxSourceBytes = size_t{1} << 25;  ///< A file counts each time that it is included.
inline constexpr size_t kMaxIncludeDepth = 64;
inline constexpr size_t kMaxNameLength = 1024;  ///< Of a file, or of an identifier with its qualifiers.

// Macros.
inline constexpr size_t kMaxTokens = size_t{1} << 21;  ///< Read and expanded.
inline constexpr size_t kMaxExpandedBytes = size_t{1} << 25;
inline constexpr uint32_t kMaxMacroNesting = 200;
inline constexpr uint32_t kMaxConditionNesting = 200;

// Syntax and types.
inline constexpr uint32_t kMaxSyntaxNesting = 512;
inline constexpr uint32_t kMaxExpressionDepth = 1000;
inline constexpr uint32_t kMaxTypeDepth = 64;
inline constexpr uint32_t kMaxAncestors = 64;
inline constexpr uint64_t kMaxComponents = 1 << 17;  ///< Of one type, and of one function's variables.

// Code.
inline constexpr uint32_t kMaxLoweringDepth = 1200;  ///< Of statements, expressions and calls together.
inline constexpr uint32_t kMaxBranchNesting = 1000;  ///< Before optimisation.
inline constexpr size_t kMaxReflectionBytes = size_t{1} << 23;  ///< Half of what the reader allows.

// Messages. Past these they are cut short, and the compilation goes on.
inline constexpr size_t kMaxWarnings = 1000;
inline constexpr size_t kMaxMessageBytes = 4096;

}  // namespace weft::hlsl
