// What one instruction other than flow control computes.
#pragma once

#include "reference/invocation.h"

namespace weft::reference {

/// A quad's pixels are its upper left, upper right, lower left and lower right.
constexpr uint32_t kQuadLanes = 4;

/// Computes an instruction for `lanes[lane]`. It may change memory, but no register. Derivatives read the
/// registers of the other lanes, whether or not flow control has them running.
InstructionResult evaluate(const ShaderContext& context, const shader::Instruction& instruction,
                           std::span<Invocation> lanes, uint32_t lane);

}  // namespace weft::reference
