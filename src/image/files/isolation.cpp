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

[[noreturn]] void runChild(Decoded (*read)(Bytes, const Request&), Bytes file, const Request& request,
                           int out) noexcept {
  for (const int signal : {SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGXCPU}) std::signal(signal, SIG_DFL);
  ::prctl(PR_SET_DUMPABLE, 0);
  const rlimit limit{kProcessorSeconds, kProcessorSeconds};
  ::setrlimit(RLIMIT_CPU, &limit);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    if (stream != out) ::close(stream);
  }
  Decoded image;
  std::optional<ErrorCode> code;
  try {
    image = read(file, request);
  } catch (const Error& error) {
    code = error.code();
    appendText(image.texels, error.what());
  } catch (const std::exception&) {
    code = ErrorCode::OutOfMemory;
    appendText(image.texels, "There is not enough memory for the image.");
  }
  const Answer answer{true, code, image.info, image.srgb, image.texels.size()};
  if (transfer(::pwrite, out, Bytes(image.texels), sizeof answer)) {
    transfer(::pwrite, out, Bytes(std::as_bytes(std::span(&answer, 1))), 0);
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
  if (answer.error) throw Error(*answer.error, std::string(asText(image.texels)));
  return image;
}

}  // namespace weft::image::files
