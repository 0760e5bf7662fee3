// The child leaves its answer in a file in memory, and marks it complete last.
#include "image/files/isolation.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <system_error>

#include "base/descriptor.h"

namespace weft::image::files {
namespace {

// Several times what the largest texture takes.
constexpr rlim_t kProcessorSeconds = 120;

struct Answer {
  bool complete = false;
  std::optional<ErrorCode> error;
  bool cutOff = false;
  TextureInfo info;
  std::optional<bool> srgb;
  uint64_t bytes = 0;  ///< Of the texels or the message that follow.
};

template <typename Call, typename Byte>
bool transfer(Call call, int descriptor, std::span<Byte> bytes, size_t offset) {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count =
        call(descriptor, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    if (count > 0) done += static_cast<size_t>(count);
    if (count == 0 || (count < 0 && errno != EINTR)) return false;
  }
  return true;
}

bool send(int out, Answer answer, Bytes bytes) {
  answer.complete = true;
  answer.bytes = bytes.size();
  return transfer(::pwrite, out, bytes, sizeof answer) &&
         transfer(::pwrite, out, Bytes(std::as_bytes(std::span(&answer, 1))), 0);
}

[[noreturn]] void runChild(Decoded (*read)(Bytes, const Request&), Bytes file, const Request& request,
                           int out) noexcept {
  for (const int signal : {SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGXCPU}) std::signal(signal, SIG_DFL);
  std::signal(SIGXFSZ, SIG_IGN);
  ::prctl(PR_SET_DUMPABLE, 0);
  const rlimit limit{kProcessorSeconds, kProcessorSeconds};
  ::setrlimit(RLIMIT_CPU, &limit);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    if (stream != out) ::close(stream);
  }
  try {
    const Decoded image = read(file, request);
    if (!send(out, {.info = image.info, .srgb = image.srgb}, image.texels)) {
      fail(ErrorCode::OutOfMemory, "The decoder cannot hand over its {} bytes: {}.", image.texels.size(),
           std::generic_category().message(errno));
    }
  } catch (const Error& error) {
    send(out, {.error = error.code(), .cutOff = dynamic_cast<const CutOffError*>(&error) != nullptr},
         std::as_bytes(std::span(std::string_view(error.what()))));
  } catch (const std::exception&) {
    send(out, {.error = ErrorCode::OutOfMemory}, std::as_bytes(std::span(std::string_view(kNoMemory))));
  }
  ::_exit(0);
}

}  // namespace

Decoded readIsolated(Decoded (*read)(Bytes, const Request&), Bytes file, const Request& request,
                     std::string_view kind) {
  const Descriptor memory(::memfd_create("weft-image", MFD_CLOEXEC));
  const pid_t child = memory.get() < 0 ? -1 : ::fork();
  if (child < 0) {
    fail(ErrorCode::OutOfMemory, "Cannot start the {} decoder: {}.", kind,
         std::generic_category().message(errno));
  }
  if (child == 0) runChild(read, file, request, memory.get());
  // The status is not needed, so it does not matter if the program reaps the child first.
  while (::waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }

  Answer answer;
  transfer(::pread, memory.get(), std::as_writable_bytes(std::span(&answer, 1)), 0);
  Decoded image{answer.info, answer.srgb, Buffer(answer.bytes)};
  if (!answer.complete || !transfer(::pread, memory.get(), std::span(image.texels), sizeof answer)) {
    failInvalid("The {} file is damaged: its decoder gave up.", kind);
  }
  if (answer.cutOff) throw CutOffError(std::string(asText(image.texels)));
  if (answer.error) throw Error(*answer.error, std::string(asText(image.texels)));
  return image;
}

}  // namespace weft::image::files
