// Group-shared memory: where its words lie, and the instructions on it.
//
// A g# whose byte offsets are all immediate is split into planes, one for each word of its structure. Then
// threads that use neighbouring elements load and store whole vectors. Zeros lie between planes, which spares
// loads a range check. Out of range, a word loads as zero and is not stored.
#pragma once

#include <map>

#include "cpu/shader/register_file.h"

namespace weft::cpu {

class SharedMemory {
 public:
  SharedMemory(const shader::Program& program, uint32_t width);

  /// A multiple of the size of a vector. They start as zero, and one thread owns them.
  uint32_t byteCount() const { return byteCount_; }

  /// The result before the swizzle of the g# operand, if there is one.
  Register emit(const shader::Instruction& instruction, jit::Ptr<uint8_t> memory,
                const RegisterFile& registers) const;

 private:
  struct Placement {
    shader::GroupSharedMemory declaration;
    bool inPlanes = false;
    uint32_t start = 0;      ///< In bytes.
    uint32_t wordCount = 0;  ///< Of one plane. Memory that is not split is a single plane.
    uint32_t pitch = 0;      ///< The bytes from one plane to the next.
  };

  uint32_t byteCount_ = 0;
  std::map<uint32_t, Placement> placements_;
};

}  // namespace weft::cpu
