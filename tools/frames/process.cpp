// Starting, watching and ending a child process.
#include "frames/process.h"

#include <poll.h>
#include <spawn.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "base/error.h"

namespace weft::frames {
namespace {

constexpr int kSignalled = 128;

int takeSignals(sigset_t& previousMask) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT}) sigaddset(&signals, number);
  // If it were ignored, the child's status would be thrown away.
  std::signal(SIGCHLD, SIG_DFL);
  const int descriptor = ::signalfd(-1, &signals, SFD_CLOEXEC);
  if (descriptor < 0) fail(ErrorCode::Internal, "Cannot watch for signals: {}.", std::strerror(errno));
  ::sigprocmask(SIG_BLOCK, &signals, &previousMask);
  return descriptor;
}

}  // namespace

Process::Process(std::vector<std::string> words, const ProcessOptions& options)
    : command_(options.command), name_(words.front()), signals_(takeSignals(previousMask_)) {
  std::vector<char*> arguments(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setsigmask(&attributes, &previousMask_);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  if (options.outputToError) ::posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  const int cause = ::posix_spawnp(&id_, name_.c_str(), &actions, &attributes, arguments.data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  ::posix_spawnattr_destroy(&attributes);
  if (cause == 0) return;
  const bool lacksFolder =
      cause == ENOENT && name_.find('/') == std::string::npos && ::access(name_.c_str(), X_OK) == 0;
  std::fprintf(stderr, "%s: Cannot run '%s': %s.%s\n", command_, name_.c_str(), std::strerror(cause),
               lacksFolder ? " Put ./ before the name of a program in this folder." : "");
  status_ = cause == ENOENT ? kNotFound : kCannotExecute;
}

Process::~Process() {
  kill();
  ::sigprocmask(SIG_SETMASK, &previousMask_, nullptr);
}

void Process::kill() {
  if (status_) return;
  ::kill(id_, SIGKILL);
  ::waitpid(id_, nullptr, 0);
  status_ = kSignalled + SIGKILL;
}

void Process::handleSignal() {
  signalfd_siginfo signal{};
  if (::read(signals_.get(), &signal, sizeof signal) != sizeof signal) return;
  if (signal.ssi_signo != SIGCHLD) {
    // What the terminal sends has reached the program already.
    if (signal.ssi_code != SI_KERNEL || signal.ssi_signo == SIGHUP)
      ::kill(id_, static_cast<int>(signal.ssi_signo));
    return;
  }
  int outcome = 0;
  if (::waitpid(id_, &outcome, WNOHANG) != id_) return;
  status_ = WIFEXITED(outcome) ? WEXITSTATUS(outcome) : kSignalled + WTERMSIG(outcome);
  if (!WIFSIGNALED(outcome)) return;
  endingSignal_ = WTERMSIG(outcome);
  std::fprintf(stderr, "%s: '%s' was ended by signal %d (%s).\n", command_, name_.c_str(), endingSignal_,
               ::strsignal(endingSignal_));
}

bool Process::waitFor(int descriptor) {
  for (;;) {
    pollfd watched[] = {{descriptor, POLLIN, 0}, {signals_.get(), POLLIN, 0}};
    if (::poll(watched, std::size(watched), status_ ? 0 : -1) < 0 && errno != EINTR)
      fail(ErrorCode::Internal, "Cannot wait for '{}': {}.", name_, std::strerror(errno));
    if (status_) return watched[0].revents != 0;
    if (watched[1].revents != 0) handleSignal();
    if (watched[0].revents != 0) return true;
  }
}

}  // namespace weft::frames
