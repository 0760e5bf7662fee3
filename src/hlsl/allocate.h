// Register allocation: a component of a temporary or output register for every computed value.
#pragma once

#include "hlsl/ir.h"
#include "hlsl/ports.h"

namespace weft::hlsl {

struct Home {
  shader::RegisterType type = shader::RegisterType::Temp;  ///< Or Output.
  uint32_t reg = 0;
  uint8_t component = 0;
};

struct Allocation {
  std::vector<Home> homes;  ///< By value; meaningful for temporaries.
  uint32_t tempCount = 0;
};

/// Adds the copies needed so that each operand that must be whole lies in one register. An instruction's
/// results lie in one register, and never where its sources are.
Allocation allocateRegisters(Graph& graph, const Ports& ports, const Location& entry);

}  // namespace weft::hlsl
