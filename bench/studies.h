// What the benchmark can measure beside the speed of each scene. docs/performance.md explains each.
#pragma once

#include <initializer_list>
#include <string_view>

#include "options.h"
#include "table.h"

namespace weft::bench {

Table measureStartup(const Options& options);
Table measureMemory(const Options& options);
Table measureEndurance(const Options& options);
Table measureGrowth(const Options& options);
Table measureThreads(const Options& options);
Table measureIdling(const Options& options);
Table measureAnisotropy(const Options& options);

struct Study {
  const char* name;  ///< On the command line, and in JSON.
  const char* description;
  Table (*measure)(const Options&);
};

constexpr Study kStudies[] = {
    {"startup", "process start to first pixel, with empty and with warm disk caches", measureStartup},
    {"memory", "peak memory in each scene", measureMemory},
    {"endurance", "memory over 10,000 frames, with and without flushing", measureEndurance},
    {"growth", "the cost of ten times the triangles, draws and pixels", measureGrowth},
    {"threads", "the gain from more processors", measureThreads},
    {"idle", "the processor time of a device with nothing to do", measureIdling},
    {"anisotropy", "the filters' error against a supersampled picture", measureAnisotropy},
};

/// Throws std::invalid_argument if there is none.
const SceneRecipe& recipeNamed(std::string_view name);

/// The scenes on the command line, or else the usual ones of a study.
std::vector<SceneRecipe> scenesOr(const Options& options, std::initializer_list<std::string_view> usual);

}  // namespace weft::bench
