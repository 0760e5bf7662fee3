#include "base/thread.h"

#include <pthread.h>

#include <cfenv>
#include <system_error>
#include <utility>

#include "base/error.h"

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

}  // namespace weft
