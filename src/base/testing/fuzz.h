// What a fuzz target defines. weft_fuzzer in CMake joins it to libFuzzer, and to a brief test that every
// build runs.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace weft::fuzz {

using Input = std::vector<std::byte>;

/// Inputs that the target makes for itself to start from. It must accept every one.
std::vector<Input> seeds();

/// Gives any bytes to the code under test, and returns whether it accepted them. A proper refusal returns
/// false. An exception that escapes is a finding, as are a crash, a hang and a large allocation.
bool consume(std::span<const std::byte> input);

}  // namespace weft::fuzz
