// How many processors this process may keep busy.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace weft {

/// The tightest processor quota of this process's control groups and their ancestors, of either version,
/// rounded up to whole processors. `root` stands for "/".
std::optional<uint64_t> processorQuota(const std::string& root = "");

/// The processors in the calling thread's affinity, or the quota if that is less. At least 1.
uint32_t usableProcessors(const std::string& root = "");

}  // namespace weft
