// What a semantic means in each place where a stage can have one.
#pragma once

#include "hlsl/ports.h"

namespace weft::hlsl {

enum Use : uint32_t {
  kVertexIn = 1 << 0,
  kVertexOut = 1 << 1,
  kControlPoint = 1 << 2,  ///< Into or out of a hull shader, or into a domain shader.
  kHullIn = 1 << 3,
  kPatchIn = 1 << 4,  ///< Of a patch constant function.
  kPatchOut = 1 << 5,
  kDomainIn = 1 << 6,
  kDomainOut = 1 << 7,
  kPrimitiveIn = 1 << 8,  ///< A geometry shader's vertices.
  kGeometryIn = 1 << 9,
  kGeometryOut = 1 << 10,
  kPixelIn = 1 << 11,
  kPixelOut = 1 << 12,
  kComputeIn = 1 << 13,
  kComputeOut = 1 << 14,
};

struct SemanticRules {
  const Target& target;
  uint32_t domain = 0;  ///< Of the tessellator.
};

/// Gives `port` the system value and the register that its semantic calls for, or reports that `use` has no
/// such semantic.
void classify(Port& port, Use use, const SemanticRules& rules);

/// Reports a patch constant function that leaves out one of its domain's factors.
void requireTessFactors(const std::vector<Port>& outputs, const SemanticRules& rules,
                        const Location& location);

inline bool isTessFactor(shader::SystemValue value) {
  return value >= shader::SystemValue::FirstTessFactor && value <= shader::SystemValue::LastTessFactor;
}

}  // namespace weft::hlsl
