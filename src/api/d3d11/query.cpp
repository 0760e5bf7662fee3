// Creating queries, and putting their results in Direct3D 11's forms.
#include "api/d3d11/query.h"

#include "api/d3d11/creation.h"
#include "api/d3d11/device.h"

namespace weft::d3d11 {
namespace {

using core::QueryType;

static_assert(sizeof(D3D11_QUERY_DATA_PIPELINE_STATISTICS) == sizeof(core::PipelineStatistics));
static_assert(sizeof(D3D11_QUERY_DATA_SO_STATISTICS) == sizeof(core::StreamStatistics));

std::optional<core::Query> translate(uint32_t type) {
  switch (type) {
    case D3D11_QUERY_EVENT:
    case D3D11_QUERY_TIMESTAMP_DISJOINT: return std::nullopt;
    case D3D11_QUERY_OCCLUSION: return core::Query{QueryType::Occlusion};
    case D3D11_QUERY_TIMESTAMP: return core::Query{QueryType::Timestamp};
    case D3D11_QUERY_PIPELINE_STATISTICS: return core::Query{QueryType::PipelineStatistics};
    case D3D11_QUERY_OCCLUSION_PREDICATE: return core::Query{QueryType::BinaryOcclusion};
    case D3D11_QUERY_SO_STATISTICS: return core::Query{QueryType::StreamStatistics};
    case D3D11_QUERY_SO_OVERFLOW_PREDICATE: return core::Query{QueryType::AnyStreamOverflow};
    default: break;
  }
  if (type > D3D11_QUERY_SO_OVERFLOW_PREDICATE_STREAM3)
    failInvalid("Query is {}, which is no D3D11_QUERY.", type);
  // Each stream has its statistics, then its predicate.
  const uint32_t index = type - D3D11_QUERY_SO_STATISTICS_STREAM0;
  return core::Query{index % 2 == 0 ? QueryType::StreamStatistics : QueryType::StreamOverflow, index / 2};
}

[[noreturn]] void failCounter(const D3D11_COUNTER_DESC* desc) {
  failInvalid("Counter is {:#x}, but CheckCounterInfo shows that the device has no counters.",
              number(required(desc, "description").Counter));
}

}  // namespace

Query::Query(Device& device, const D3D11_QUERY_DESC& desc)
    : ChildObject(device), desc_(desc), core_(translate(number(desc.Query))) {
  const UINT allowed = desc.Query == D3D11_QUERY_OCCLUSION_PREDICATE ? D3D11_QUERY_MISC_PREDICATEHINT : 0;
  if (desc.MiscFlags & ~allowed)
    failInvalid("MiscFlags is {:#x}; the only flag is PREDICATEHINT, for an occlusion predicate.",
                desc.MiscFlags);
  if (desc.Query >= D3D11_QUERY_SO_STATISTICS_STREAM0 && device.GetFeatureLevel() < D3D_FEATURE_LEVEL_11_0)
    failInvalid("Queries of a numbered stream need feature level 11_0.");
  if (!core_) return;
  const uint32_t bytes = core::resultBytes(core_->type);
  result_ = device.core().createResource({.width = bytes, .memory = core::Memory::Readback});
  core_->result = {result_.get(), 0, bytes};
}

Query::~Query() { device().stream().retire(std::move(result_)); }

HRESULT Query::QueryInterface(REFIID iid, void** object) {
  if (isPredicate()) return ChildObject::QueryInterface(iid, object);
  return com::queryInterface<ID3D11DeviceChild, ID3D11Asynchronous>(static_cast<ID3D11Query*>(this), iid,
                                                                    object);
}

bool Query::isPredicate() const {
  return core_ && (core_->type == QueryType::BinaryOcclusion || core_->type == QueryType::StreamOverflow ||
                   core_->type == QueryType::AnyStreamOverflow);
}

UINT Query::GetDataSize() {
  if (desc_.Query == D3D11_QUERY_TIMESTAMP_DISJOINT) return sizeof(D3D11_QUERY_DATA_TIMESTAMP_DISJOINT);
  return !core_ || isPredicate() ? sizeof(BOOL) : core_->result.size;
}

void Query::read(void* data) {
  const auto write = [&](const auto& value) { std::memcpy(data, &value, sizeof value); };
  if (desc_.Query == D3D11_QUERY_EVENT) return write(BOOL{TRUE});
  if (!core_) return write(D3D11_QUERY_DATA_TIMESTAMP_DISJOINT{core::kTimestampsPerSecond, FALSE});
  const std::byte* result = result_->map(0).data;
  if (!isPredicate()) {
    std::memcpy(data, result, core_->result.size);
    return;
  }
  uint64_t value = 0;
  std::memcpy(&value, result, sizeof value);
  write(BOOL{value != 0});
}

HRESULT Device::CreateQuery(const D3D11_QUERY_DESC* desc, ID3D11Query** output) {
  return create(__func__, output, [&] { return makeChild<Query>(*this, required(desc, "description")); });
}

HRESULT Device::CreatePredicate(const D3D11_QUERY_DESC* desc, ID3D11Predicate** output) {
  return create(__func__, output, [&] {
    const uint32_t type = number(required(desc, "description").Query);
    if (type != D3D11_QUERY_OCCLUSION_PREDICATE && type != D3D11_QUERY_SO_OVERFLOW_PREDICATE) {
      failInvalid(
          "Query is {}; it must be OCCLUSION_PREDICATE or SO_OVERFLOW_PREDICATE. CreateQuery makes the "
          "others.",
          type);
    }
    return makeChild<Query>(*this, *desc);
  });
}

// Direct3D 11 defines no counters of its own, and Weft adds none.
HRESULT Device::CreateCounter(const D3D11_COUNTER_DESC* desc, ID3D11Counter** output) {
  com::clearOutput(output);
  return com::guard(__func__, [&] { failCounter(desc); });
}

HRESULT Device::CheckCounter(const D3D11_COUNTER_DESC* desc, D3D11_COUNTER_TYPE*, UINT*, LPSTR, UINT*, LPSTR,
                             UINT*, LPSTR, UINT*) {
  return com::guard(__func__, [&] { failCounter(desc); });
}

}  // namespace weft::d3d11
