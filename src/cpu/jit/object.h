// Object files, the form in which a routine is kept between processes.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "cpu/jit/compiler.h"

namespace weft::cpu::jit {

/// Links a position-independent ELF object with one function into this process, without LLVM. The function
/// may call those of the C and maths libraries. Throws Error if the object is malformed or needs anything
/// else.
Routine loadObject(std::span<const std::byte> object);

/// A routine of any signature that goes on to the one whose address is in `*target` at the time.
Routine makeJump(const void* const* target);

/// While it exists, it is given the object of each routine that its thread compiles.
class ObjectRecorder {
 public:
  ObjectRecorder();
  ObjectRecorder(const ObjectRecorder&) = delete;
  ObjectRecorder& operator=(const ObjectRecorder&) = delete;
  ~ObjectRecorder();

  std::vector<std::vector<std::byte>> objects;

 private:
  ObjectRecorder* outer_;
};

}  // namespace weft::cpu::jit
