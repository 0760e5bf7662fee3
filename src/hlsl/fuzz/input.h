// What the compiler's fuzz target reads: a byte for the target, a byte of flags, and then files.
#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace weft::hlsl::fuzzing {

inline constexpr size_t kHeaderBytes = 2;

/// Starts another file. The first is compiled, and the others are included as "1", "2" and so on.
inline constexpr char kNextFile = '\x1C';

inline constexpr std::string_view kTargets[] = {
    "vs_4_0", "vs_4_1", "vs_5_0",           "vs_5_1",           "hs_5_0",      "hs_5_1",
    "ds_5_0", "ds_5_1", "gs_4_0",           "gs_4_1",           "gs_5_0",      "gs_5_1",
    "ps_4_0", "ps_4_1", "ps_5_0",           "ps_5_1",           "cs_4_0",      "cs_4_1",
    "cs_5_0", "cs_5_1", "vs_4_0_level_9_1", "ps_4_0_level_9_3", "rootsig_1_0", "rootsig_1_1"};

enum Flag : uint8_t {
  kRowMajor = 1 << 0,
  kLegacy = 1 << 1,
  kStrict = 1 << 2,
  kIeee = 1 << 3,
  kAvoidBranches = 1 << 4,
  kPreferBranches = 1 << 5,
  kSeldomUsed = 1 << 6,  ///< The flags that only change a word of the output, and root signature 1.0.
  kPreprocess = 1 << 7,  ///< Also asks for the preprocessed text.
};

/// Whole inputs that between them use most of the language (seeds.cpp).
const std::vector<std::string>& seedInputs();

/// Changes a word, an expression or a statement, so that the source stays likely to compile (mutator.cpp).
std::string mutate(std::string source, std::mt19937& random);

}  // namespace weft::hlsl::fuzzing
