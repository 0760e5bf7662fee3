#include "pipeline/host_executor.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "core/command_list.h"
#include "pipeline/host_resource.h"
#include "pipeline/transfer.h"

namespace weft::pipeline {
namespace {

constexpr size_t kMaxGeneratedLists = 64;

bool overflowed(const core::StreamStatistics& stream) {
  return stream.primitivesNeeded > stream.primitivesWritten;
}

}  // namespace

HostExecutor::HostExecutor(WorkerPool& workers) : workers_(workers) {}

HostExecutor::~HostExecutor() = default;

void HostExecutor::execute(const core::CommandList& list) {
  skipping_ = suspended_ = false;
  runAll(list);
}

void HostExecutor::finish() {
  flush();
  generated_.clear();
}

void HostExecutor::runAll(const core::CommandList& list) {
  const auto runOne = [this]<typename Command>(const Command& command) {
    if (core::kIgnoresPredicate<Command> || !skipping_ || suspended_) run(command);
  };
  for (const core::Command& command : list.commands()) std::visit(runOne, command);
}

template <typename T>
T HostExecutor::read(const core::BufferRange& range, size_t offset) {
  prepareToRead(*range.buffer);
  T value;
  std::memcpy(&value, hostAddress(range) + offset, sizeof value);
  return value;
}

template <typename T>
void HostExecutor::write(const core::BufferRange& range, const T& value) {
  run(core::WriteBuffer{{range.buffer, range.offset, sizeof value},
                        reinterpret_cast<const std::byte*>(&value)});
}

uint32_t HostExecutor::recordCount(const core::IndirectArguments& arguments) {
  if (arguments.count.buffer == nullptr) return arguments.maxCount;
  return std::min(arguments.maxCount, read<uint32_t>(arguments.count));
}

void HostExecutor::run(const core::DrawSeries&) {
  fail(ErrorCode::Internal, "A series of draws reached an adapter that did not ask for them.");
}

void HostExecutor::run(const core::DrawIndirect& draw) {
  const core::IndirectArguments& from = draw.arguments;
  for (size_t i = 0, count = recordCount(from); i < count; ++i) {
    const auto words = read<std::array<uint32_t, 4>>(from.records, i * from.stride);
    core::DrawArguments arguments = {.indexed = draw.indexed,
                                     .count = words[0],
                                     .first = words[2],
                                     .instanceCount = words[1],
                                     .firstInstance = words[3]};
    if (draw.indexed) {
      arguments.baseVertex = static_cast<int32_t>(words[3]);
      arguments.firstInstance = read<uint32_t>(from.records, i * from.stride + sizeof words);
    }
    if (arguments.count != 0 && arguments.instanceCount != 0) run(core::Draw{draw.state, arguments});
  }
}

void HostExecutor::run(const core::DrawAuto& draw) {
  const auto filled = read<uint32_t>(draw.filled);
  const uint32_t count = filled > draw.offset ? (filled - draw.offset) / draw.stride : 0;
  if (count != 0) run(core::Draw{draw.state, {.count = count}});
}

void HostExecutor::run(const core::DispatchIndirect& dispatch) {
  const core::IndirectArguments& from = dispatch.arguments;
  core::Dispatch each = dispatch.dispatch;
  for (size_t i = 0, count = recordCount(from); i < count; ++i) {
    each.groups = read<decltype(each.groups)>(from.records, i * from.stride);
    // §18.6.5 leaves a count that is too large undefined.
    if (std::ranges::all_of(each.groups, [](uint32_t n) { return n != 0 && n <= core::kMaxGroupsPerAxis; }))
      run(each);
  }
}

void HostExecutor::run(const core::Generated& command) {
  const core::IndirectArguments& from = command.arguments;
  const uint32_t count = recordCount(from);
  if (count == 0) return;
  prepareToRead(*from.records.buffer);
  if (generated_.size() == kMaxGeneratedLists) finish();
  core::CommandList& list = *generated_.emplace_back(std::make_unique<core::CommandList>());
  try {
    command.generator->record(list, hostAddress(from.records), from.stride, count);
  } catch (const Error& error) {
    report("ExecuteIndirect", error.what());
  }
  runAll(list);
}

void HostExecutor::run(const core::ClearRenderTarget& clear) {
  prepareToWrite(*clear.view.resource);
  pipeline::run(clear);
}

void HostExecutor::run(const core::ClearDepthStencil& clear) {
  prepareToWrite(*clear.view.resource);
  pipeline::run(clear);
}

void HostExecutor::run(const core::ClearUnorderedView& clear) {
  prepareToWrite(*clear.view.resource);
  pipeline::run(clear);
}

void HostExecutor::run(const core::CopyBuffer& copy) {
  prepareToRead(*copy.source.buffer);
  prepareToWrite(*copy.destination);
  pipeline::run(copy);
}

void HostExecutor::run(const core::CopyTexture& copy) {
  prepareToRead(*copy.source.resource);
  prepareToWrite(*copy.destination.resource);
  pipeline::run(copy, &workers_);
}

void HostExecutor::run(const core::WriteBuffer& write) {
  prepareToWrite(*write.destination.buffer);
  HostResource& buffer = HostResource::from(*write.destination.buffer);
  std::memcpy(buffer.data() + write.destination.offset, write.data, write.destination.size);
  buffer.markChanged();
}

void HostExecutor::run(const core::GenerateMips& command) {
  prepareToWrite(command.view->resource());
  pipeline::run(command, workers_);
}

void HostExecutor::run(const core::Resolve& resolve) {
  prepareToRead(*resolve.source);
  prepareToWrite(*resolve.destination);
  pipeline::run(resolve, workers_);
}

void HostExecutor::run(const core::BeginQuery& query) {
  const Counters now = counters();
  openQueries_[{query.result.buffer, query.result.offset}] = now;
}

void HostExecutor::run(const core::EndQuery& query) {
  if (query.type == core::QueryType::Timestamp) {
    flush();
    return write(query.result, core::hostTimestamp());
  }
  const Counters now = counters();
  const auto open = openQueries_.extract({query.result.buffer, query.result.offset});
  const Counters counted = open ? now - open.mapped() : Counters();
  const auto answer = [&](bool yes) { write<uint64_t>(query.result, yes ? 1 : 0); };
  switch (query.type) {
    case core::QueryType::BinaryOcclusion: return answer(counted.samplesPassed != 0);
    case core::QueryType::PipelineStatistics: return write(query.result, counted.statistics);
    case core::QueryType::StreamStatistics: return write(query.result, counted.streams[query.stream]);
    case core::QueryType::StreamOverflow: return answer(overflowed(counted.streams[query.stream]));
    case core::QueryType::AnyStreamOverflow: return answer(std::ranges::any_of(counted.streams, overflowed));
    default: return write(query.result, counted.samplesPassed);
  }
}

void HostExecutor::run(const core::SetPredicate& predicate) {
  skipping_ =
      predicate.value.buffer != nullptr && (read<uint64_t>(predicate.value) == 0) == predicate.skipIfZero;
}

}  // namespace weft::pipeline
