// Reading and writing DXBC, the container that Direct3D takes shaders in.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "shader/program.h"

namespace weft::shader {

/// Safe on any bytes: throws an Error that names the damage, or returns a program that passed validate().
/// Bytes after the size that the container states are ignored.
/// A program with interfaces is refused, so the result is fit to run.
Program readDxbc(std::span<const uint8_t> bytes);

/// As readDxbc, but the program may have a `linkage`. It must then be specialised before it runs.
Program readLinkableDxbc(std::span<const uint8_t> bytes);

/// The input signature of a whole shader, or of a container that holds nothing else.
Signature readInputSignature(std::span<const uint8_t> bytes);

/// Validates the program and makes a checksummed container.
/// Source lines, if there are any, go in a chunk that other readers skip.
std::vector<uint8_t> writeDxbc(const Program& program);

}  // namespace weft::shader
