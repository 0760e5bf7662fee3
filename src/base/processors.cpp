#include "base/processors.h"

#include <sched.h>

#include <algorithm>
#include <fstream>
#include <thread>

namespace weft {
namespace {

/// No quota is spelled "max" in version 2 and -1 in version 1.
std::optional<uint64_t> quotaOfGroup(const std::string& folder, bool version2) {
  int64_t quota = 0;
  int64_t period = 0;
  if (version2) {
    std::ifstream(folder + "/cpu.max") >> quota >> period;
  } else {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return {};
  return (quota - 1) / period + 1;
}

}  // namespace

std::optional<uint64_t> processorQuota(const std::string& root) {
  std::optional<uint64_t> tightest;
  std::ifstream groups(root + "/proc/self/cgroup");
  // Each line is "number:controllers:path". Version 2 names no controllers.
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    const bool version2 = controllers.empty();
    if (!version2 && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;
    const std::string mount = root + (version2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu");
    // A container may be told the host's path but have its own group mounted at the top, where this walk
    // ends.
    while (true) {
      const std::optional<uint64_t> quota = quotaOfGroup(mount + path, version2);
      if (quota && (!tightest || *quota < *tightest)) tightest = quota;
      const size_t slash = path.rfind('/');
      if (slash == std::string::npos) break;
      path.resize(slash);
    }
  }
  return tightest;
}

uint32_t usableProcessors(const std::string& root) {
  cpu_set_t set;
  const uint64_t count =
      sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : std::thread::hardware_concurrency();
  return std::max<uint64_t>(std::min(count, processorQuota(root).value_or(count)), 1);
}

}  // namespace weft
