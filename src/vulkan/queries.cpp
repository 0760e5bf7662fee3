// A Vulkan query cannot leave its pass, and only one of a type runs at a time. So each type is counted in
// numbered stretches, cut wherever a pass or a query begins or ends, and a result is the sum of a run of
// them.
#include "vulkan/queries.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <deque>
#include <map>
#include <utility>

#include "base/error.h"
#include "vulkan/gpu.h"
#include "vulkan/transfer/kernels.h"
#include "vulkan/transfer/transfer.h"

namespace weft::vulkan {
namespace {

using core::QueryType;

constexpr uint32_t kPoolSize = 256;
/// A query that stays open has its older stretches summed on the host, so that it holds no more pools.
constexpr size_t kPoolsHeld = 4;
constexpr uint32_t kStatistics = sizeof(core::PipelineStatistics) / sizeof(uint64_t);

class Pool {
 public:
  Pool(VkDevice device, VkQueryType type) : device_(device) {
    // Vulkan's first statistics are Direct3D's, in the same order.
    const VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                        .queryType = type,
                                        .queryCount = kPoolSize,
                                        .pipelineStatistics = (1U << kStatistics) - 1};
    check(vkCreateQueryPool(device, &info, nullptr, &handle), "vkCreateQueryPool");
    vkResetQueryPool(device, handle, 0, kPoolSize);
  }
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool() { vkDestroyQueryPool(device_, handle, nullptr); }

  VkQueryPool handle = VK_NULL_HANDLE;
  uint64_t lastSubmission = 0;

 private:
  VkDevice device_;
};

/// The stretches of one type and stream.
struct Counter {
  VkQueryType type = VK_QUERY_TYPE_OCCLUSION;
  uint32_t values = 1;  ///< The 64-bit numbers in each stretch.
  uint32_t stream = 0;
  uint32_t readers = 0;  ///< Open queries.
  uint64_t first = 0;    ///< The first stretch of the first pool.
  uint64_t next = 0;
  std::deque<std::shared_ptr<Pool>> pools;

  VkDeviceSize bytes() const { return values * sizeof(uint64_t); }

  VkQueryPool use(Recorder& recorder, uint64_t stretch) {
    const size_t index = (stretch - first) / kPoolSize;
    if (index == pools.size()) pools.push_back(std::make_shared<Pool>(recorder.gpu().handle(), type));
    const std::shared_ptr<Pool>& pool = pools[index];
    if (std::exchange(pool->lastSubmission, recorder.serial()) != recorder.serial()) recorder.keep(pool);
    return pool->handle;
  }

  void copy(Recorder& recorder, uint64_t begin, uint64_t end, VkBuffer buffer, VkDeviceSize offset) {
    while (begin < end) {
      const auto count = static_cast<uint32_t>(std::min(end - begin, kPoolSize - begin % kPoolSize));
      vkCmdCopyQueryPoolResults(recorder.commands(), use(recorder, begin), begin % kPoolSize, count, buffer,
                                offset, bytes(), VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
      begin += count;
      offset += count * bytes();
    }
  }
};

/// What a query takes from one counter.
struct Reading {
  Counter* counter = nullptr;
  uint64_t begin = 0;
  uint64_t end = 0;
  std::vector<uint64_t> earlier;  ///< The sum of the stretches before `begin`, or empty.
};

struct Bracket {
  core::Query query;
  std::vector<Reading> readings;
};

using Brackets = std::map<std::pair<const core::Resource*, uint32_t>, Bracket>;

Brackets::key_type keyOf(const core::Query& query) { return {query.result.buffer, query.result.offset}; }

/// One number of a result, as sum_queries.comp reads it.
struct Sum {
  enum Kind : uint32_t { Total, Any, Overflow, Nanoseconds };
  Kind kind = Total;
  uint32_t first = 0;  ///< In 64-bit numbers.
  uint32_t count = 0;
  uint32_t stride = 0;
};

Sum::Kind kindOf(QueryType type) {
  switch (type) {
    case QueryType::BinaryOcclusion: return Sum::Any;
    case QueryType::StreamOverflow:
    case QueryType::AnyStreamOverflow: return Sum::Overflow;
    case QueryType::Timestamp: return Sum::Nanoseconds;
    default: return Sum::Total;
  }
}

/// The nanoseconds of a tick, with 32 fraction bits.
uint64_t periodOf(const Gpu& gpu) {
  return static_cast<uint64_t>(std::ldexp(double{gpu.limits().timestampPeriod}, 32));
}

}  // namespace

uint64_t readClock(const Gpu& gpu) {
  if (!gpu.abilities().readsClock)
    failNotImplemented("clock calibration on a GPU without VK_EXT_calibrated_timestamps");
  const VkCalibratedTimestampInfoEXT info = {.sType = VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT,
                                             .timeDomain = VK_TIME_DOMAIN_DEVICE_EXT};
  uint64_t ticks = 0;
  uint64_t deviation = 0;
  check(vkGetCalibratedTimestampsEXT(gpu.handle(), 1, &info, &ticks, &deviation),
        "vkGetCalibratedTimestampsEXT");
  return static_cast<uint64_t>(__uint128_t{ticks} * periodOf(gpu) >> 32);
}

struct Queries::State {
  explicit State(Transfers& owner) : transfers(owner), recorder(owner.recorder()) {
    for (uint32_t stream = 0; stream < core::kMaxStreams; ++stream)
      counters[kFirstStream + stream] = {VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT, 2, stream};
  }

  std::span<Counter> countersOf(const core::Query& query) {
    const std::span<Counter> all = counters;
    switch (query.type) {
      case QueryType::Occlusion:
      case QueryType::BinaryOcclusion: return all.subspan(0, 1);
      case QueryType::PipelineStatistics: return all.subspan(1, 1);
      case QueryType::Timestamp: return all.subspan(2, 1);
      case QueryType::AnyStreamOverflow: return all.subspan(kFirstStream);
      default: return all.subspan(kFirstStream + query.stream, 1);
    }
  }

  void begin(const core::Query& query);
  Bracket end(const core::Query& query);
  bool isVulkansOwn(const Bracket& bracket) const;
  void writeSums(std::span<const Bracket* const> brackets);
  void dropOldPools(Counter& counter);

  static constexpr uint32_t kFirstStream = 3;

  Transfers& transfers;
  Recorder& recorder;
  std::array<Counter, kFirstStream + core::kMaxStreams> counters = {
      Counter{VK_QUERY_TYPE_OCCLUSION}, Counter{VK_QUERY_TYPE_PIPELINE_STATISTICS, kStatistics},
      Counter{VK_QUERY_TYPE_TIMESTAMP}};
  uint32_t preciseReaders = 0;
  Brackets open;
  Brackets ended;
};

void Queries::State::begin(const core::Query& query) {
  Bracket bracket = {query};
  for (Counter& counter : countersOf(query)) {
    bracket.readings.push_back({&counter, counter.next});
    ++counter.readers;
  }
  if (query.type == QueryType::Occlusion) ++preciseReaders;
  open.emplace(keyOf(query), std::move(bracket));
}

/// A query that is not open has no readings.
Bracket Queries::State::end(const core::Query& query) {
  auto node = open.extract(keyOf(query));
  if (!node) return {query};
  Bracket& bracket = node.mapped();
  for (Reading& reading : bracket.readings) {
    reading.end = reading.counter->next;
    --reading.counter->readers;
  }
  if (bracket.query.type == QueryType::Occlusion) --preciseReaders;
  if (countersOf(bracket.query).data() != countersOf(query).data()) return {query};
  return {query, std::move(bracket.readings)};
}

/// Whether the result is that of one Vulkan query, as it stands.
bool Queries::State::isVulkansOwn(const Bracket& bracket) const {
  const Sum::Kind kind = kindOf(bracket.query.type);
  const bool unchanged =
      kind == Sum::Total || (kind == Sum::Nanoseconds && recorder.gpu().limits().timestampPeriod == 1);
  if (!unchanged || bracket.readings.size() != 1 || bracket.query.result.offset % sizeof(uint64_t) != 0)
    return false;
  const Reading& reading = bracket.readings[0];
  return reading.end == reading.begin + 1 && reading.earlier.empty();
}

void Queries::State::writeSums(std::span<const Bracket* const> brackets) {
  std::vector<Sum> sums;
  uint32_t numbers = 0;
  for (const Bracket* bracket : brackets) {
    const uint32_t stride = countersOf(bracket->query)[0].values;
    uint32_t count = 0;
    for (const Reading& reading : bracket->readings)
      count += reading.end - reading.begin + (reading.earlier.empty() ? 0 : 1);
    for (uint32_t i = 0; i < core::resultBytes(bracket->query.type) / sizeof(uint64_t); ++i)
      sums.push_back({kindOf(bracket->query.type), numbers + i, count, stride});
    numbers += count * stride;
  }

  const size_t sumBytes = sums.size() * sizeof(Sum);
  const Scratch input = recorder.hostScratch(sumBytes + numbers * sizeof(uint64_t));
  std::memcpy(input.data, sums.data(), sumBytes);
  VkDeviceSize at = sumBytes;
  for (const Bracket* bracket : brackets) {
    for (const Reading& reading : bracket->readings) {
      reading.counter->copy(recorder, reading.begin, reading.end, input.buffer, input.offset + at);
      at += (reading.end - reading.begin) * reading.counter->bytes();
      const auto earlier = std::as_bytes(std::span(reading.earlier));
      std::ranges::copy(earlier, input.data + at);
      at += earlier.size();
    }
  }

  const Scratch output = recorder.deviceScratch(sums.size() * sizeof(uint64_t));
  const uint64_t period = periodOf(recorder.gpu());
  transfers.kernels().dispatch(recorder, Kernel::SumQueries, sums.size(), input, output,
                               {static_cast<uint32_t>(period), static_cast<uint32_t>(period >> 32)});
  VkCommandBuffer commands = recorder.commandsAfterBarrier();
  at = output.offset;
  for (const Bracket* bracket : brackets) {
    const Scratch result = bytesOf(bracket->query.result);
    const VkBufferCopy region = {at, result.offset, core::resultBytes(bracket->query.type)};
    vkCmdCopyBuffer(commands, output.buffer, result.buffer, 1, &region);
    at += region.size;
  }
}

/// No query that has ended may still need them.
void Queries::State::dropOldPools(Counter& counter) {
  for (; counter.first + kPoolSize <= counter.next; counter.first += kPoolSize, counter.pools.pop_front()) {
    const uint64_t end = counter.first + kPoolSize;
    std::vector<Reading*> readings;
    for (auto& [key, bracket] : open) {
      for (Reading& reading : bracket.readings) {
        if (reading.counter == &counter && reading.begin < end) readings.push_back(&reading);
      }
    }
    if (readings.empty()) continue;

    const Pool& pool = *counter.pools.front();
    if (counter.pools.size() <= kPoolsHeld || pool.lastSubmission == recorder.serial() ||
        !recorder.wait(pool.lastSubmission, {})) {
      return;
    }
    std::vector<uint64_t> numbers(size_t{kPoolSize} * counter.values);
    check(vkGetQueryPoolResults(recorder.gpu().handle(), pool.handle, 0, kPoolSize,
                                kPoolSize * counter.bytes(), numbers.data(), counter.bytes(),
                                VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
          "vkGetQueryPoolResults");
    for (Reading* reading : readings) {
      reading->earlier.resize(counter.values);
      for (size_t i = (reading->begin - counter.first) * counter.values; i < numbers.size(); ++i)
        reading->earlier[i % counter.values] += numbers[i];
      reading->begin = end;
    }
  }
}

Queries::Queries(Transfers& transfers) : state_(std::make_unique<State>(transfers)) {}

Queries::~Queries() = default;

void Queries::run(const core::BeginQuery& query) {
  pause();
  state_->end(query);
  state_->begin(query);
  waiting_ = true;
}

void Queries::run(const core::EndQuery& query) {
  State& state = *state_;
  if (query.type == QueryType::Timestamp) {
    Counter& counter = state.countersOf(query)[0];
    vkCmdWriteTimestamp2(state.recorder.commands(), VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                         counter.use(state.recorder, counter.next), counter.next % kPoolSize);
    state.ended[keyOf(query)] = {query, {{&counter, counter.next, counter.next + 1}}};
    ++counter.next;
    return;
  }
  pause();
  state.ended[keyOf(query)] = state.end(query);
  waiting_ = !state.open.empty();
}

void Queries::startCounting() {
  Recorder& recorder = state_->recorder;
  for (Counter& counter : state_->counters) {
    if (counter.readers == 0) continue;
    const bool precise = counter.type == VK_QUERY_TYPE_OCCLUSION && state_->preciseReaders != 0;
    vkCmdBeginQueryIndexedEXT(recorder.commands(), counter.use(recorder, counter.next),
                              counter.next % kPoolSize, precise ? VK_QUERY_CONTROL_PRECISE_BIT : 0,
                              counter.stream);
  }
  waiting_ = false;
  counting_ = true;
}

void Queries::stopCounting() {
  Recorder& recorder = state_->recorder;
  for (Counter& counter : state_->counters) {
    if (counter.readers == 0) continue;
    vkCmdEndQueryIndexedEXT(recorder.commands(), counter.use(recorder, counter.next),
                            counter.next % kPoolSize, counter.stream);
    ++counter.next;
  }
  waiting_ = true;
  counting_ = false;
}

void Queries::writeResults() {
  State& state = *state_;
  if (state.ended.empty() && state.open.empty()) return;
  if (!state.ended.empty()) state.recorder.commandsAfterBarrier();
  std::vector<const Bracket*> summed;
  for (const auto& [key, bracket] : state.ended) {
    if (!state.isVulkansOwn(bracket)) {
      summed.push_back(&bracket);
      continue;
    }
    const Reading& reading = bracket.readings[0];
    const Scratch result = bytesOf(bracket.query.result);
    reading.counter->copy(state.recorder, reading.begin, reading.end, result.buffer, result.offset);
  }
  if (!summed.empty()) state.writeSums(summed);
  state.ended.clear();
  for (Counter& counter : state.counters) state.dropOldPools(counter);
}

}  // namespace weft::vulkan
