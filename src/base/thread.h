// How Weft starts a thread.
#pragma once

#include <functional>
#include <thread>

namespace weft {

/// The thread has the default floating-point mode, whatever its creator has. `name` is a literal of at most
/// 15 characters, and `body` must not throw. Throws ErrorCode::OutOfMemory if the system has no thread to
/// give.
std::thread startThread(const char* name, std::function<void()> body);

/// A module's thread_local variables get their memory when a thread first uses one, and the C library ends
/// the process if there is none. This gets it now, for the module that calls it, or returns false.
bool claimThreadStorage() noexcept;

}  // namespace weft
