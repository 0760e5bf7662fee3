// Routines that outlive the process: see docs/cache.md.
#pragma once

#include "base/hash.h"
#include "cpu/jit/compiler.h"

namespace weft::cpu::jit {

/// The routine that this or an earlier process stored under `key`; or else what `generate` compiles, which is
/// then stored. The key must stand for all that `generate` depends on, besides Weft's own code and target().
/// WEFT_CACHE=check finds keys that do not.
Routine cached(const Hash& key, const std::function<Routine()>& generate);

/// Starts loading LLVM on another thread, unless the cache has served this build on this processor before.
/// Throws Error if a setting of the cache is invalid.
void prepareToCompile();

}  // namespace weft::cpu::jit
