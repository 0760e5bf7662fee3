// The embedded language's branches, loops and returns. Conditions are scalar: reduce a vector with any() or
// all(). A Value made inside a branch or loop body is dead after it; carry results out in a Variable.
#pragma once

#include <functional>

#include "cpu/jit/value.h"

namespace weft::cpu::jit {

void ifThen(Mask condition, const std::function<void()>& body, Likelihood likelihood = Likelihood::Unknown);
void ifElse(Mask condition, const std::function<void()>& ifTrue, const std::function<void()>& ifFalse,
            Likelihood likelihood = Likelihood::Unknown);
void whileLoop(const std::function<Mask()>& condition, const std::function<void()>& body);
/// Runs the body at least once, and again while it returns true.
void doWhile(const std::function<Mask()>& body);
/// for (i = begin; i < end; i += step)
void forLoop(Int begin, Int end, int32_t step, const std::function<void(Int)>& body);

// For flow that does not nest as C++ scopes do. Each block ends in exactly one jump, branch or return, after
// which code goes on in the block that is entered next.
Block newBlock();
void enter(Block block);
void jump(Block target);
void branch(Mask condition, Block ifTrue, Block ifFalse, Likelihood likelihood = Likelihood::Unknown);

/// A routine with no results returns by itself at the end of its body.
void returnValues(std::span<const Handle> results = {});

}  // namespace weft::cpu::jit
