// Starts "weft explain", and collects its text through a pipe.
#include "lab/program/explanation.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <filesystem>

namespace weft::lab {

Explanation::Explanation(const Settings& settings, Pixel pixel) {
  const std::filesystem::path self = std::filesystem::read_symlink("/proc/self/exe");
  const std::string weft = (self.parent_path() / "../../bin/weft").lexically_normal();
  const std::string place = fmt::format("{},{}", pixel[0], pixel[1]);
  std::vector<std::string> words = {
      weft, "explain", "--pixel", place, "--", self, kOnlyPixel + ("=" + place)};
  for (const auto& [flag, value] : changedFlags(settings)) words.push_back(fmt::format("{}={}", flag, value));
  std::vector<char*> arguments(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();

  int ends[2];
  if (::pipe2(ends, O_CLOEXEC) != 0)
    fail(ErrorCode::Internal, "Cannot make a pipe: {}.", std::strerror(errno));
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
  const int cause = ::posix_spawn(&process_, weft.c_str(), &actions, nullptr, arguments.data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  ::close(ends[1]);
  output_ = ends[0];
  if (cause == 0) return;
  ::close(output_);
  fail(ErrorCode::NotFound, "Cannot start '{}': {}.", weft, std::strerror(cause));
}

Explanation::~Explanation() {
  ::close(output_);
  if (status_) return;
  ::kill(process_, SIGTERM);
  ::waitpid(process_, nullptr, 0);
}

bool Explanation::read(bool wait) {
  pollfd watched = {output_, POLLIN, 0};
  while (!status_ && (wait || ::poll(&watched, 1, 0) > 0)) {
    char buffer[4096];
    const ssize_t count = ::read(output_, buffer, sizeof buffer);
    if (count > 0) {
      text_.append(buffer, count);
    } else if (count == 0 || errno != EINTR) {
      ::waitpid(process_, &status_.emplace(), 0);
    }
  }
  return status_.has_value();
}

}  // namespace weft::lab
