// Linked into every test program: sends the layer's messages down a pipe, and reads it after each test.
#include "validation_log.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <mutex>
#include <thread>
#include <utility>

namespace weft::test {
namespace {

constexpr size_t kMaxLogBytes = 6000;

std::string pathOf(int descriptor) {
  return "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(descriptor);
}

/// A pipe and not a file, because each process that loads the layer would empty a file.
class Log {
 public:
  Log() {
    const int file = memfd_create("layer-settings", MFD_CLOEXEC);
    if (file < 0 || pipe2(pipe_, O_CLOEXEC | O_NONBLOCK) != 0) std::abort();
    std::string settings;
    for (const std::string& line :
         {"log_filename = " + pathOf(pipe_[1]), std::string("debug_action = VK_DBG_LAYER_ACTION_LOG_MSG"),
          std::string("report_flags = error,warn"), std::string("validate_sync = true"),
          std::string("enable_message_limit = false")}) {
      settings += "khronos_validation." + line + "\n";
    }
    if (write(file, settings.data(), settings.size()) < 0) std::abort();
    setenv("VK_LAYER_SETTINGS_PATH", pathOf(file).c_str(), 1);
    // The layer would block on a full pipe.
    std::thread([this] {
      for (pollfd readable = {pipe_[0], POLLIN, 0};; poll(&readable, 1, -1)) {
        const std::lock_guard lock(mutex_);
        drain();
      }
    }).detach();
  }

  std::string take() {
    const std::lock_guard lock(mutex_);
    drain();
    return std::exchange(text_, {});
  }

 private:
  void drain() {
    char bytes[4096];
    for (ssize_t size = 0; (size = read(pipe_[0], bytes, sizeof bytes)) > 0;) {
      if (text_.size() >= kMaxLogBytes) continue;
      text_.append(bytes, size);
      // At once, since invalid calls often crash the driver before the test ends.
      if (write(STDOUT_FILENO, bytes, size) < 0) return;
    }
  }

  int pipe_[2] = {};
  std::mutex mutex_;
  std::string text_;
};

void expectSilence() {
  const std::string text = takeValidationMessages();
  if (!text.empty()) ADD_FAILURE() << "The validation layer spoke: " << text.substr(0, text.find('\n'));
}

/// The loader goes on in silence without a layer that it cannot load.
void expectLoaded() {
  std::ifstream file("/proc/self/maps");
  const std::string maps(std::istreambuf_iterator<char>(file), {});
  if (maps.find("/libvulkan.so") != std::string::npos && maps.find("khronos_validation") == std::string::npos)
    ADD_FAILURE() << "The validation layer was not loaded; VK_LOADER_DEBUG=error says why.";
}

class Listener : public testing::EmptyTestEventListener {
  void OnTestEnd(const testing::TestInfo&) override { expectSilence(); }
};

class Environment : public testing::Environment {
  /// The last listener hears first of a test's end, and so before the one that prints its result.
  void SetUp() override { testing::UnitTest::GetInstance()->listeners().Append(new Listener); }
  void TearDown() override {
    expectSilence();
    expectLoaded();
  }
};

/// Never destroyed, since its thread runs until the process ends.
Log* const kLog = []() -> Log* {
  if (!isValidated()) return nullptr;
  testing::AddGlobalTestEnvironment(new Environment);
  return new Log;
}();

}  // namespace

bool isValidated() {
  const char* layers = std::getenv("VK_INSTANCE_LAYERS");
  return layers && std::strstr(layers, "VK_LAYER_KHRONOS_validation");
}

std::string takeValidationMessages() { return kLog ? kLog->take() : std::string(); }

}  // namespace weft::test
