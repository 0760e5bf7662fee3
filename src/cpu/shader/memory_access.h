// Generates the instructions on unordered access views and on raw and structured buffers (§22.4.8 to
// §22.4.13, §22.17.8 to §22.17.28). Out of range, a word loads as zero and is not stored.
#pragma once

#include "cpu/jit/records.h"
#include "cpu/shader/register_file.h"

namespace weft::cpu {

/// The t#, u# or g# operand of an instruction; null if it has none.
const shader::Operand* findResourceOperand(const shader::Instruction& instruction);

bool isAtomic(shader::Opcode opcode);
/// Whether it is an atomic operation or a counter that gives the shader a result.
bool returnsFromAtomic(shader::Opcode opcode);

/// The operands of a raw or structured access, or of an atomic one to such memory.
struct WordAddress {
  jit::UInt element;  ///< Not set for raw memory.
  jit::UInt bytes;    ///< From the start of the structure, or of raw memory.

  WordAddress(const shader::Instruction& instruction, const RegisterFile& registers, bool structured);
};

/// The words from a load's address on that reach its destination, as a mask.
uint8_t wordsLoaded(const shader::Instruction& instruction);
/// What a raw or structured store writes: a word for each component up to the last of its mask.
std::vector<jit::UInt> wordsStored(const shader::Instruction& instruction, const RegisterFile& registers);

/// A structure in each lane, or all of a raw buffer.
struct Structures {
  jit::Ptr<uint8_t> base;
  jit::UInt start;      ///< In bytes.
  jit::UInt wordCount;  ///< A scalar.
  jit::Mask exists;

  /// The `words` from byte `offset` of each on.
  Register load(jit::UInt offset, uint8_t words) const;
  void store(jit::UInt offset, const std::vector<jit::UInt>& words, jit::Mask lanes) const;
  /// Runs an atomic instruction lane by lane. `isPrivate` says that no other thread can see the memory.
  Register update(jit::UInt offset, const shader::Instruction& instruction, const RegisterFile& registers,
                  jit::Mask lanes, bool isPrivate) const;
};

/// The result before the resource's swizzle, if there is one. Only `lanes`, a vector, write.
Register emitMemoryAccess(const shader::Instruction& instruction, shader::ResourceDimension dimension,
                          jit::Ptr<const texture::SampleSite> site, const RegisterFile& registers,
                          jit::Mask lanes);

}  // namespace weft::cpu
