// Asking for room beforehand, for code that cannot fail cleanly once it has begun.
#pragma once

#include <cstddef>

namespace weft {

/// Whether the process's limits, and the system's, let it map this many more bytes at the moment.
bool hasRoomFor(size_t bytes) noexcept;

}  // namespace weft
