// Bytecode as the text that Microsoft's compiler writes: its tables as comments, then its listing.
#pragma once

#include <string>

#include "shader/container.h"
#include "shader/program.h"

namespace weft::shader {

/// The values of D3D_DISASM_*.
enum DisassemblyFlag : uint32_t {
  kDisassembleAsHtml = 1 << 0,
  kDisassembleDefaultValues = 1 << 1,
  kDisassembleNumbers = 1 << 2,
  kDisassembleWithoutSourceLines = 1 << 4,
  kDisassembleOffsets = 1 << 5,
  kDisassembleInstructionsOnly = 1 << 6,
  kDisassembleHexLiterals = 1 << 7,
};

/// Throws an Error if the bytecode is not valid. `preface` goes first, as it is.
std::string disassemble(ByteSpan bytecode, uint32_t flags, std::string_view preface = {});

/// The comments that come before the listing.
std::string describe(const Program& program, const std::vector<Chunk>& chunks, bool withDefaultValues);

}  // namespace weft::shader
