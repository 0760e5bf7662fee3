// What the benchmark can measure beside the speed of each scene. docs/performance.md explains each.
#pragma once

#include "options.h"
#include "table.h"

namespace weft::bench {

Table measureStartup(const Options& options);

struct Study {
  const char* name;  ///< On the command line, and in JSON.
  const char* description;
  Table (*measure)(const Options&);
};

constexpr Study kStudies[] = {
    {"startup", "process start to first pixel, with empty and with warm disk caches", measureStartup},
};

}  // namespace weft::bench
