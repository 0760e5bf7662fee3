// Checks that control flow nests properly and that calls end.
#pragma once

#include <map>
#include <set>

#include "shader/program.h"

namespace weft::shader {

class FlowChecker {
 public:
  /// Takes a body's instructions in order, their operands already checked. What it throws is the rest of a
  /// sentence whose subject is the instruction.
  void check(const Instruction& instruction);

  /// Returns how many instructions a copy of the callee for each call would add. Throws a whole sentence.
  uint64_t finish();

 private:
  struct Block {
    Opcode opener;  ///< If, Else, Loop or Switch.
    std::set<uint32_t> cases;
    bool hasDefault = false;
  };
  struct Routine {
    std::vector<uint32_t> calls;
    uint64_t size = 0;  ///< In instructions. Once it is measured, those of its callees count too.
    std::optional<uint32_t> height;  ///< The longest chain of calls that starts here, once it is measured.
  };

  void open(Opcode opener);
  Block& innermost(Opcode opener, Opcode alternative);
  bool isInside(Opcode opener) const;
  void measure(Routine& routine, uint32_t depth);

  std::vector<Block> blocks_;
  Routine main_;
  std::map<uint32_t, Routine> subroutines_;
  std::map<uint32_t, Routine> functionBodies_;  ///< Their calls are checked once they are specialised.
  Routine* current_ = &main_;
  uint64_t size_ = 0;
  Opcode previous_ = Opcode::Nop;
};

}  // namespace weft::shader
