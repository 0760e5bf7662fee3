// What a program does with its views and group-shared memory, and whether it needs doubles.
#pragma once

#include <set>
#include <vector>

#include "shader/program.h"

namespace weft::vulkan::spirv {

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
  /// For each of Program::samplers, the Program::resources that it reads.
  std::vector<std::set<uint32_t>> sampled;
  /// The g# that are ever reached other than by a structured load or store with a literal offset.
  std::set<uint32_t> sharedByWords;
  bool syncsViews = false;
  bool doubles = false;
};

}  // namespace weft::vulkan::spirv
