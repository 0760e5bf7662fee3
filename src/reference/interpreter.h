// Running a shader program, one instruction at a time, for a vertex, a quad of pixels or a group of threads
// in lock step.
#pragma once

#include "base/error.h"
#include "base/timeout.h"
#include "reference/instruction.h"
#include "reference/invocation.h"

namespace weft::reference {

constexpr uint32_t kMaxLanes = 1024;

/// A run on the calling thread that outlasts this throws ErrorCode::DeviceHung. Until it is called, the
/// timeout is the default one.
void limitRuns(const Timeout& timeout);

class Interpreter {
 public:
  /// The program is valid, and outlives the interpreter. Throws as core::checkImplemented() does.
  explicit Interpreter(const shader::Program& program) : Interpreter(program, program) {}
  /// Runs one of a hull shader's phases.
  Interpreter(const shader::Program& program, const shader::Body& body);

  /// `lanes` is one invocation of a geometry shader, four of a pixel shader, and a whole group of a compute
  /// shader. Other stages take up to kMaxLanes.
  /// A quad stops early once each of its pixels is a helper or has been discarded.
  void run(const ShaderBindings& bindings, std::span<Invocation> lanes) const;

 private:
  const shader::Program& program_;
  const shader::Body& body_;
  /// For if, else, loop, switch, case and default: where the construct's next part or its end is. For a call:
  /// where its label is.
  std::vector<uint32_t> links_;
};

}  // namespace weft::reference
