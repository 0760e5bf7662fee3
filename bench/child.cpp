#include "child.h"

#include <fmt/core.h>
#include <malloc.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <system_error>

#include "opengl.h"

namespace weft::bench {
namespace {

struct Request {
  enum Kind { TimeFrame, DrawFrames, SubmitFrames, ReadPicture } kind = TimeFrame;
  uint32_t frames = 0;
};

[[noreturn]] void failCall(const char* call) {
  throw std::system_error(errno, std::generic_category(), call);
}

/// Both return false if the other end has gone.
bool sendAll(int socket, const void* bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t count = ::send(socket, static_cast<const char*>(bytes) + done, size - done, MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) done += count;
  }
  return true;
}

bool receiveAll(int socket, void* bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t count = read(socket, static_cast<char*>(bytes) + done, size - done);
    if (count == 0 || (count < 0 && errno != EINTR)) return false;
    if (count > 0) done += count;
  }
  return true;
}

/// `field` names a line of /proc/PID/status.
double mebibytes(pid_t process, std::string_view field) {
  std::ifstream file(fmt::format("/proc/{}/status", process));
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(field)) return std::stod(line.substr(field.size())) / 1024;
  }
  throw std::runtime_error(fmt::format("/proc/{}/status has no line \"{}\".", process, field));
}

bool isOpenGl(Side side) { return side == Side::Llvmpipe || side == Side::CardOpenGl; }

std::unique_ptr<Renderer> makeRenderer(const Scene& scene, const Setup& setup) {
  if (isOpenGl(setup.side)) return makeOpenGlRenderer(scene, setup.card);
  return setup.side == Side::Direct3D11 ? makeDirect3D11Renderer(scene) : makeDirect3D12Renderer(scene);
}

void serve(int socket, const Scene& scene, const Setup& setup) {
  // Otherwise the renderer could reuse, unseen, what the scene's builder has freed.
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << "5";  // Resets the peak.
  const double inherited = mebibytes(getpid(), "VmRSS:");
  const std::unique_ptr<Renderer> renderer = makeRenderer(scene, setup);
  sendAll(socket, &inherited, sizeof inherited);
  for (Request request{}; receiveAll(socket, &request, sizeof request);) {
    if (request.kind == Request::TimeFrame) {
      const FrameTime time = timeFrame(*renderer);
      sendAll(socket, &time, sizeof time);
    } else if (request.kind != Request::ReadPicture) {
      const auto draw = request.kind == Request::DrawFrames ? &Renderer::drawFrame : &Renderer::submitFrame;
      for (uint32_t frame = 0; frame < request.frames; ++frame) (*renderer.*draw)();
      sendAll(socket, &request, sizeof request);
    } else {
      const sample::Image picture = renderer->readPicture();
      const uint32_t size[] = {picture.width, picture.height};
      sendAll(socket, size, sizeof size);
      sendAll(socket, picture.pixels.data(), picture.pixels.size() * sizeof(sample::Rgba));
    }
  }
}

}  // namespace

Child::Child(const Setup& setup, const std::function<void(int)>& body)
    : side_(setup.side), timeout_(setup.timeout) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) failCall("socketpair");
  std::fflush(nullptr);
  id_ = fork();
  if (id_ < 0) failCall("fork");
  close(ends[id_ == 0 ? 0 : 1]);
  socket_ = ends[0];
  if (id_ != 0) return;
  try {
    adopt(setup);
    body(ends[1]);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "weft-bench: %s\n", error.what());
    _exit(EXIT_FAILURE);
  }
  _exit(EXIT_SUCCESS);
}

Child::~Child() {
  dismiss();
  if (id_ != 0) {
    killIfSilent();
    shutdown(socket_, SHUT_RD);
    wait();
  }
  close(socket_);
}

void Child::dismiss() const {
  // Later children hold copies of the socket, so closing it would not be noticed.
  shutdown(socket_, SHUT_WR);
}

bool Child::killIfSilent() const {
  pollfd waiting{.fd = socket_, .events = POLLIN};
  if (timeout_ == 0 || poll(&waiting, 1, static_cast<int>(1000 * timeout_)) != 0) return false;
  kill(id_, SIGKILL);
  return true;
}

void Child::awaitAnswer() {
  if (!killIfSilent()) return;
  wait();
  throw std::runtime_error(fmt::format("The {} process did not answer in {} s.", nameOf(side_), timeout_));
}

void Child::send(const void* bytes, size_t size) {
  if (!sendAll(socket_, bytes, size)) fail(wait());
}

void Child::receive(void* bytes, size_t size) {
  awaitAnswer();
  if (!receiveAll(socket_, bytes, size)) fail(wait());
}

std::string Child::finish() {
  awaitAnswer();
  std::string text;
  for (char letter = 0; receiveAll(socket_, &letter, 1);) text += letter;
  if (const int status = wait(); status != 0) fail(status);
  return text;
}

int Child::wait() {
  int status = 0;
  rusage usage{};
  while (wait4(id_, &status, 0, &usage) < 0 && errno == EINTR) {
  }
  id_ = 0;
  for (const timeval& time : {usage.ru_utime, usage.ru_stime})
    totalCpuTime_ += 1e3 * time.tv_sec + 1e-3 * time.tv_usec;
  return status;
}

void Child::fail(int status) const {
  throw std::runtime_error(fmt::format("The {} process failed{}{}.", nameOf(side_),
                                       WIFSIGNALED(status) ? ": " : "",
                                       WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : ""));
}

RendererProcess::RendererProcess(const Scene& scene, const Setup& setup, bool waits)
    : child_(setup, [&](int socket) { serve(socket, scene, setup); }) {
  if (waits) awaitLoading();
}

void RendererProcess::awaitLoading() { child_.receive(&inherited_, sizeof inherited_); }

FrameTime RendererProcess::timeFrame() {
  const Request request{Request::TimeFrame};
  child_.send(&request, sizeof request);
  FrameTime time;
  child_.receive(&time, sizeof time);
  return time;
}

void RendererProcess::drawFrames(uint32_t count, bool waits) {
  Request request{waits ? Request::DrawFrames : Request::SubmitFrames, count};
  child_.send(&request, sizeof request);
  child_.receive(&request, sizeof request);
}

sample::Image RendererProcess::readPicture() {
  const Request request{Request::ReadPicture};
  child_.send(&request, sizeof request);
  uint32_t size[2];
  child_.receive(size, sizeof size);
  sample::Image picture(size[0], size[1]);
  child_.receive(picture.pixels.data(), picture.pixels.size() * sizeof(sample::Rgba));
  return picture;
}

Memory RendererProcess::memory() const {
  return {inherited_, mebibytes(child_.id(), "VmRSS:") - inherited_,
          mebibytes(child_.id(), "VmHWM:") - inherited_};
}

double RendererProcess::cpuTime() const {
  clockid_t clock{};
  errno = clock_getcpuclockid(child_.id(), &clock);
  if (errno != 0) failCall("clock_getcpuclockid");
  return milliseconds(clock);
}

std::string describeSide(const Setup& setup) {
  return Child(setup,
               [&](int socket) {
                 const std::string text = isOpenGl(setup.side) ? OpenGlContext(1, 1, setup.card).description()
                                                               : direct3DAdapterName();
                 sendAll(socket, text.data(), text.size());
               })
      .finish();
}

}  // namespace weft::bench
