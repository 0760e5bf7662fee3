#include "base/thread.h"

#include <pthread.h>

#include <cfenv>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "base/memory.h"

namespace weft {

std::thread startThread(const char* name, std::function<void()> body) {
  try {
    return std::thread([name, body = std::move(body)] {
      pthread_setname_np(pthread_self(), name);
      std::fesetenv(FE_DFL_ENV);
      body();
    });
  } catch (const std::system_error& error) {
    fail(ErrorCode::OutOfMemory, "The thread {} could not be started: {}.", name, error.code().message());
  }
}

bool claimThreadStorage() noexcept {
  // What the C library asks of the system when its heap is full.
  constexpr size_t kHeapGrowth = size_t{1} << 20;
  if (!hasRoomFor(kHeapGrowth)) return false;
  thread_local volatile bool claimed = false;
  claimed = true;
  return claimed;
}

}  // namespace weft
