// Query heaps, the calls that fill and resolve them, predication, and the clock of timestamps.
#include <algorithm>

#include "api/d3d12/command_list.h"
#include "api/d3d12/resource.h"
#include "core/checks.h"
#include "platform/clock.h"

namespace weft::d3d12 {
namespace {

using core::QueryType;

static_assert(sizeof(core::PipelineStatistics) == sizeof(D3D12_QUERY_DATA_PIPELINE_STATISTICS));
static_assert(sizeof(core::StreamStatistics) == sizeof(D3D12_QUERY_DATA_SO_STATISTICS));

/// The query that a heap holds; one for occlusion may be binary too.
QueryType contentsOf(uint32_t heapType) {
  switch (heapType) {
    case D3D12_QUERY_HEAP_TYPE_OCCLUSION: return QueryType::Occlusion;
    case D3D12_QUERY_HEAP_TYPE_TIMESTAMP:
    case D3D12_QUERY_HEAP_TYPE_COPY_QUEUE_TIMESTAMP: return QueryType::Timestamp;
    case D3D12_QUERY_HEAP_TYPE_PIPELINE_STATISTICS: return QueryType::PipelineStatistics;
    case D3D12_QUERY_HEAP_TYPE_SO_STATISTICS: return QueryType::StreamStatistics;
    case D3D12_QUERY_HEAP_TYPE_VIDEO_DECODE_STATISTICS: failNotImplemented("video queries");
    case D3D12_QUERY_HEAP_TYPE_PIPELINE_STATISTICS1: failNotImplemented("the statistics of mesh shaders");
    default: failInvalid("The heap's type is {}, which is no D3D12_QUERY_HEAP_TYPE.", heapType);
  }
}

core::Query translate(uint32_t type) {
  switch (type) {
    case D3D12_QUERY_TYPE_OCCLUSION: return {QueryType::Occlusion};
    case D3D12_QUERY_TYPE_BINARY_OCCLUSION: return {QueryType::BinaryOcclusion};
    case D3D12_QUERY_TYPE_TIMESTAMP: return {QueryType::Timestamp};
    case D3D12_QUERY_TYPE_PIPELINE_STATISTICS: return {QueryType::PipelineStatistics};
    default: break;
  }
  core::checkRange("The query's type", type, 0, D3D12_QUERY_TYPE_SO_STATISTICS_STREAM3);
  return {QueryType::StreamStatistics, type - D3D12_QUERY_TYPE_SO_STATISTICS_STREAM0};
}

/// A buffer of results that are laid out as the program will get them, so that resolving is a copy.
class QueryHeap final : public Child<ID3D12QueryHeap, ID3D12Pageable> {
 public:
  QueryHeap(Device& device, const D3D12_QUERY_HEAP_DESC& desc)
      : Child(device), desc_(desc), contents_(contentsOf(number(desc.Type))) {
    checkNodeMask(desc.NodeMask);
    const uint32_t bytes = core::resultBytes(contents_);
    core::checkRange("The number of queries", desc.Count, 1, core::kMaxResourceBytes / bytes);
    results_ = device.core().createResource({.width = desc.Count * bytes});
  }

  /// A query whose result spans `count` elements. Throws Error unless such a list may use them so.
  static core::Query keep(Recording& recording, D3D12_COMMAND_LIST_TYPE list, ID3D12QueryHeap* given,
                          uint32_t type, uint32_t first, uint32_t count = 1) {
    const auto& heap = static_cast<const QueryHeap&>(required(given, "query heap"));
    checkOwner(recording.device(), heap, "query heap");
    core::Query query = translate(type);
    if ((query.type == QueryType::BinaryOcclusion ? QueryType::Occlusion : query.type) != heap.contents_)
      failInvalid("A heap of type {} cannot hold a query of type {}.", number(heap.desc_.Type), type);
    if (query.type != QueryType::Timestamp && list != D3D12_COMMAND_LIST_TYPE_DIRECT)
      failInvalid("A command list of the {} type takes no queries but timestamps.", listTypeName(list));
    if ((list == D3D12_COMMAND_LIST_TYPE_COPY) !=
        (heap.desc_.Type == D3D12_QUERY_HEAP_TYPE_COPY_QUEUE_TIMESTAMP))
      failInvalid("Copy lists, and no others, must use a heap of type COPY_QUEUE_TIMESTAMP.");
    if (const uint64_t end = uint64_t{first} + count; end > heap.desc_.Count)
      failInvalid("The call reaches query {}, but the heap has {}.", end - 1, heap.desc_.Count);
    recording.keep(heap.results_);
    const uint32_t bytes = core::resultBytes(query.type);
    query.result = {heap.results_.get(), first * bytes, count * bytes};
    return query;
  }

 private:
  D3D12_QUERY_HEAP_DESC desc_;
  QueryType contents_;
  std::shared_ptr<core::Resource> results_;
};

core::BufferRange alignedRange(const Resource& buffer, uint64_t offset, uint64_t size) {
  if (offset % sizeof(uint64_t) != 0) failInvalid("The offset is {}, but must be a multiple of 8.", offset);
  return buffer.range(offset, size);
}

}  // namespace

HRESULT Device::CreateQueryHeap(const D3D12_QUERY_HEAP_DESC* desc, REFIID iid, void** output) {
  return create(__func__, iid, output,
                [&] { return com::make<QueryHeap>(*this, required(desc, "description")); });
}

void CommandList::BeginQuery(ID3D12QueryHeap* heap, D3D12_QUERY_TYPE type, UINT index) {
  record(__func__, kQueued, [&] {
    const core::Query query = QueryHeap::keep(*recording_, type_, heap, number(type), index);
    if (std::ranges::count(openQueries_, query.result, &core::Query::result) != 0)
      failInvalid("Query {} has begun already; end it first.", index);
    encoder_->commands().beginQuery(query);
    openQueries_.push_back(query);
  });
}

void CommandList::EndQuery(ID3D12QueryHeap* heap, D3D12_QUERY_TYPE type, UINT index) {
  record(__func__, kQueued, [&] {
    const core::Query query = QueryHeap::keep(*recording_, type_, heap, number(type), index);
    if (query.type != QueryType::Timestamp) {
      const auto begun = std::ranges::find(openQueries_, query.result, &core::Query::result);
      if (begun == openQueries_.end() || begun->type != query.type || begun->stream != query.stream)
        failInvalid("Query {} has not begun with this type in this list; call BeginQuery first.", index);
      openQueries_.erase(begun);
    }
    encoder_->commands().endQuery(query);
  });
}

void CommandList::ResolveQueryData(ID3D12QueryHeap* heap, D3D12_QUERY_TYPE type, UINT first, UINT count,
                                   ID3D12Resource* destination, UINT64 offset) {
  record(__func__, kQueued, [&] {
    const core::BufferRange from =
        QueryHeap::keep(*recording_, type_, heap, number(type), first, count).result;
    const core::BufferRange to =
        alignedRange(recording_->keepResource(destination, "destination"), offset, from.size);
    core::CommandList& commands = encoder_->commands();
    if (log_) log_->use(to, D3D12_RESOURCE_STATE_COPY_DEST, "the destination");
    commands.suspendPredicate(true);
    commands.copyBuffer({to.buffer, to.offset, from});
    commands.suspendPredicate(false);
  });
}

void CommandList::SetPredication(ID3D12Resource* buffer, UINT64 offset, D3D12_PREDICATION_OP operation) {
  record(__func__, buffer ? kDirectOrCompute : kQueued, [&] {
    if (!buffer) return encoder_->commands().setPredicate({});
    core::checkRange("The operation", number(operation), 0, D3D12_PREDICATION_OP_NOT_EQUAL_ZERO);
    encoder_->commands().setPredicate(
        {alignedRange(recording_->keepResource(buffer, "buffer"), offset, sizeof(uint64_t)),
         operation == D3D12_PREDICATION_OP_EQUAL_ZERO});
    if (log_) log_->use(*Resource::from(buffer), D3D12_RESOURCE_STATE_PREDICATION, "the predicate");
  });
}

HRESULT Queue::GetTimestampFrequency(UINT64* frequency) {
  return com::guard(__func__,
                    [&] { required(frequency, "pointer to the frequency") = core::kTimestampsPerSecond; });
}

HRESULT Queue::GetClockCalibration(UINT64* timestamp, UINT64* performanceCount) {
  return com::guard(__func__, [&] {
    required(timestamp, "pointer to the queue's time") = device().core().timestamp();
    required(performanceCount, "pointer to the processor's time") = platform::readClock();
  });
}

}  // namespace weft::d3d12
