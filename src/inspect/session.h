// The process's one inspection: what its devices tell it, it turns into records.
#pragma once

#include <atomic>
#include <functional>

#include "core/commands.h"
#include "core/inspector.h"

namespace weft::inspect {

/// The calls that take a command are made only while isRecording(), once all earlier work is complete.
class Session : public core::Inspector {
 public:
  /// Whether this is the chosen frame, and there is room for more records.
  virtual bool isRecording() const = 0;

  /// Rehearses the draw, has `perform` complete it, and compares the two.
  virtual void draw(const core::Draw& command, const std::function<void()>& perform) = 0;
  /// A clear, a texture copy or a resolve, which has been done.
  virtual void transferred(const core::Command& command) = 0;
  /// A queue has completed all its work.
  virtual void finished() = 0;
  /// A resource is about to be destroyed.
  virtual void forget(core::Resource& resource) noexcept = 0;

  bool isBusy() const final { return workers_ != 0; }

  /// Marks the session as busy for as long as it lives.
  class Work {
   public:
    explicit Work(Session& session) : session_(session) { ++session_.workers_; }
    Work(const Work&) = delete;
    Work& operator=(const Work&) = delete;
    ~Work() { --session_.workers_; }

   private:
    Session& session_;
  };

 private:
  std::atomic<uint32_t> workers_ = 0;
};

/// Throws Error if the records cannot be written.
Session* startSession(const core::InspectorSettings& settings);

}  // namespace weft::inspect
