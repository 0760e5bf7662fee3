// What the stages of the pipeline have in common.
#pragma once

#include <functional>

#include "core/commands.h"
#include "reference/interpreter.h"

namespace weft::reference {

/// A point, line, triangle or patch on its way from one stage to the next.
struct Primitive {
  /// The outputs of the stage before. The leading vertex is first, unless there are adjacent ones.
  std::span<const IoRegisters> vertices;
  uint32_t id = 0;  ///< Of the input assembler's primitive that it comes from (§8.17).
  uint32_t stream = 0;
};

using PrimitiveSink = std::function<void(const Primitive&)>;

/// A shader, with what one draw or dispatch binds to it.
struct BoundShader {
  BoundShader(const core::BoundTables& bound, shader::Stage stage, Observer* observer = nullptr)
      : program(bound.pipeline->shader(stage)->program()),
        interpreter(program),
        bindings(resolveBindings(bound, stage)) {
    bindings.observer = observer;
  }

  void run(std::span<Invocation> lanes) const { interpreter.run(bindings, lanes); }

  const shader::Program& program;
  Interpreter interpreter;
  ShaderBindings bindings;
};

}  // namespace weft::reference
