// Estimates of how much code a shader makes, in LLVM instructions. A few bytes of bytecode can stand for a
// great many, and LLVM takes tens of microseconds for each.
#pragma once

#include <span>

#include "cpu/shader/flow_tree.h"

namespace weft::cpu {

inline constexpr uint64_t kMaxCodeSize = 1 << 20;
/// Indexable temporaries are on the stack, at 256 bytes each with 16 lanes. This counts those of all phases,
/// and each array's spare registers.
inline constexpr uint32_t kMaxArrayRegisters = 5120;

/// Parts of LLVM take time in the square of a basic block's length, so blocks are cut at about this size.
inline constexpr uint64_t kLongBlock = 4096;

/// Each assumes that every value differs between lanes.
uint64_t codeSize(const shader::Body& body, const shader::Instruction& instruction);
uint64_t codeSize(const shader::Body& body, std::span<const FlowNodes> regions);

uint32_t arrayRegisters(const shader::Body& body);

/// Each throws Error, naming the limit, past it.
void checkCodeSize(uint64_t size);
void checkSize(const shader::Program& program);

}  // namespace weft::cpu
