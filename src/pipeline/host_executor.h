// The commands that mean the same to both CPU adapters: predicates, indirect arguments and queries.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "base/worker_pool.h"
#include "core/commands.h"
#include "core/queue.h"
#include "pipeline/counters.h"

namespace weft::pipeline {

/// Leaves an adapter only draws, dispatches and, if it wishes, clears. An adapter may put those off.
class HostExecutor : public core::Executor {
 public:
  explicit HostExecutor(WorkerPool& workers);
  ~HostExecutor() override;

  void execute(const core::CommandList& list) final;
  void finish() final;

 protected:
  virtual void run(const core::Draw& draw) = 0;
  virtual void run(const core::Dispatch& dispatch) = 0;
  virtual void run(const core::ClearRenderTarget& clear);
  virtual void run(const core::ClearDepthStencil& clear);

  /// Each completes the work put off that the caller's reading or writing of the resource must come after.
  virtual void prepareToRead(const core::Resource& /*resource*/) {}
  virtual void prepareToWrite(const core::Resource& /*resource*/) {}
  /// Completes all the work put off.
  virtual void flush() {}

  /// Totals that only grow. They need to include all the draws so far, made while a query was open.
  virtual Counters counters() = 0;
  /// Whether a query is open. It changes only just after a call of counters().
  bool counting() const { return !openQueries_.empty(); }

 private:
  using QueryKey = std::pair<const core::Resource*, uint32_t>;

  void runAll(const core::CommandList& list);
  static void run(const core::DrawSeries& series);
  void run(const core::DrawIndirect& draw);
  void run(const core::DrawAuto& draw);
  void run(const core::DispatchIndirect& dispatch);
  void run(const core::Generated& command);
  void run(const core::ClearUnorderedView& clear);
  void run(const core::CopyBuffer& copy);
  void run(const core::CopyTexture& copy);
  void run(const core::WriteBuffer& write);
  void run(const core::GenerateMips& command);
  void run(const core::Resolve& resolve);
  void run(const core::BeginQuery& query);
  void run(const core::EndQuery& query);
  void run(const core::SetPredicate& predicate);
  void run(const core::SuspendPredicate& command) { suspended_ = command.suspended; }

  template <typename T>
  T read(const core::BufferRange& range, size_t offset = 0);
  template <typename T>
  void write(const core::BufferRange& range, const T& value);
  uint32_t recordCount(const core::IndirectArguments& arguments);

  WorkerPool& workers_;
  bool skipping_ = false;
  bool suspended_ = false;
  std::map<QueryKey, Counters> openQueries_;                   ///< The counters at each one's beginning.
  std::vector<std::unique_ptr<core::CommandList>> generated_;  ///< Kept until finish(), as any list is.
};

}  // namespace weft::pipeline
