// What a program does with its views, and whether it needs doubles.
#pragma once

#include <vector>

#include "shader/program.h"

namespace weft::vulkan::spirv {

/// The bits of Instruction::syncFlags (§22.17.7).
enum SyncFlag : uint8_t { kSyncThreads = 1, kSyncShared = 2, kSyncViewsInGroup = 4, kSyncViews = 8 };

struct ViewUsage {
  bool read = false;
  bool written = false;
  bool atomic = false;
  bool counted = false;
};

struct Usage {
  explicit Usage(const shader::Program& program);

  std::vector<ViewUsage> views;  ///< One for each of Program::unorderedViews.
  std::vector<bool> compared;    ///< For each of Program::resources, whether it is sampled with a comparison.
  bool syncsViews = false;
  bool doubles = false;
};

}  // namespace weft::vulkan::spirv
