// From the checked tree to the intermediate form: inlines every call and folds what is constant.
#pragma once

#include <memory>

#include "hlsl/bindings.h"
#include "hlsl/ir.h"
#include "hlsl/ports.h"

namespace weft::hlsl {

/// What is being compiled: an entry point, or a hull shader's patch constant function.
struct Unit {
  const Module& module;
  const Function& entry;
  const Target& target;
  const Bindings& bindings;
  const Ports& ports;
  const StageLayout& layout;
};

std::unique_ptr<Graph> lower(const Unit& unit);

/// The words of `expr`, if they are known while compiling.
std::optional<std::vector<uint32_t>> evaluateConstant(const Expr& expr);

}  // namespace weft::hlsl
