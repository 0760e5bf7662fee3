// Child processes. Every renderer runs in one, so that the sides share no libraries, threads or memory.
#pragma once

#include <sys/types.h>

#include <functional>
#include <string>

#include "measure.h"
#include "renderer.h"
#include "setup.h"

namespace weft::bench {

/// A fork of this process, joined to it by a socket. Failures throw std::runtime_error.
class Child {
 public:
  /// The child adopts `setup`, calls `body` with its end of the socket, and ends.
  Child(const Setup& setup, const std::function<void(int socket)>& body);
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  void send(const void* bytes, size_t size);
  void receive(void* bytes, size_t size);
  /// Waits for the child to end, and returns all that it wrote.
  std::string finish();

  /// Lets the child end without waiting for it.
  void dismiss() const;

  pid_t id() const { return id_; }
  /// In milliseconds, once finish() has returned.
  double totalCpuTime() const { return totalCpuTime_; }

 private:
  bool killIfSilent() const;
  void awaitAnswer();
  int wait();
  [[noreturn]] void fail(int status) const;

  Side side_;
  uint32_t timeout_;
  int socket_ = -1;
  pid_t id_ = 0;
  double totalCpuTime_ = 0;
};

/// Resident memory, in MiB.
struct Memory {
  double inherited = 0;  ///< Before the renderer existed: this program and the scene's data.
  double now = 0;        ///< Above `inherited`.
  double peak = 0;       ///< Likewise.
};

/// One side's renderer in a child process, which sees the scene's bytes through the fork.
class RendererProcess {
 public:
  /// Returns when the scene is loaded. Unless it `waits`, call awaitLoading() before anything else.
  RendererProcess(const Scene& scene, const Setup& setup, bool waits = true);
  void awaitLoading();
  void dismiss() const { child_.dismiss(); }

  /// Timed by the child, so the socket's delay is left out.
  FrameTime timeFrame();
  /// Unless it `waits` for each frame, the program never flushes.
  void drawFrames(uint32_t count, bool waits);
  sample::Image readPicture();
  Memory memory() const;
  /// Of the whole process so far, in milliseconds.
  double cpuTime() const;

 private:
  Child child_;
  double inherited_ = 0;
};

/// Weft's adapter, or OpenGL's renderer and version, as a process with `setup` finds them.
std::string describeSide(const Setup& setup);

}  // namespace weft::bench
