// Running a shader program, one instruction at a time, for one vertex or one quad of pixels in lock step.
#pragma once

#include "base/error.h"
#include "reference/instruction.h"
#include "reference/invocation.h"

namespace weft::reference {

/// A run whose loops go round more often than this in all throws EndlessLoop, in place of a GPU's watchdog.
constexpr uint32_t kMaxLoopIterations = 1U << 22;

class EndlessLoop : public Error {
 public:
  explicit EndlessLoop(shader::Stage stage);
};

/// Throws Error naming the first thing in a program that the interpreter lacks.
void checkSupported(const shader::Program& program);

class Interpreter {
 public:
  /// The program is valid, and outlives the interpreter. Throws as checkSupported() does.
  explicit Interpreter(const shader::Program& program);

  /// `lanes` is one invocation or more for a vertex shader, up to four, and exactly four for a pixel shader.
  /// A quad stops early once each of its pixels is a helper or has been discarded.
  void run(const ShaderBindings& bindings, std::span<Invocation> lanes) const;

 private:
  const shader::Program& program_;
  /// For if, else, loop, switch, case and default: where the construct's next part or its end is. For a call:
  /// where its label is.
  std::vector<uint32_t> links_;
};

}  // namespace weft::reference
