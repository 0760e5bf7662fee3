// Issuing queries, reading them, and predication (§20.2, §20.3).
#include <thread>

#include "api/d3d11/context.h"

namespace weft::d3d11 {

Query& Context::issuableQuery(ID3D11Asynchronous* query) const {
  Query& object = required(unwrap<Query>(device(), query), "query");
  if (&object == state_.predicate.get())
    failInvalid("The query is the context's predicate; call SetPredication with null first.");
  return object;
}

void Context::begin(Query& query) {
  if (isOpen(query)) end(query);
  openQueries_.emplace_back(&query);
  if (recording_) return recording_->add(&Context::Begin, &query);
  query.serial.reset();
  if (query.core()) stream_.list().beginQuery(*query.core());
}

void Context::end(Query& query) {
  if (query.hasBeginning() && !isOpen(query)) begin(query);
  const Held<Query> alive(&query);
  std::erase_if(openQueries_, [&](const Held<Query>& open) { return open.get() == &query; });
  if (recording_) {
    recording_->add(&Context::End, &query);
    recording_->queries.insert(&query);
    return;
  }
  if (query.core()) stream_.list().endQuery(*query.core());
  query.serial = stream_.serial();
  stream_.endCall();
}

bool Context::isOpen(const Query& query) const {
  return std::ranges::any_of(openQueries_, [&](const Held<Query>& open) { return open.get() == &query; });
}

void Context::endAbandonedQueries() {
  for (size_t i = openQueries_.size(); i-- > 0;) {
    if (openQueries_[i]->hasOneHolder() && !openQueries_[i]->isReferenced()) end(*openQueries_[i]);
  }
}

void Context::Begin(ID3D11Asynchronous* query) {
  run(__func__, [&] {
    Query& object = issuableQuery(query);
    if (!object.hasBeginning()) failInvalid("An event or timestamp query has no beginning; call only End.");
    if (!recording_) endAbandonedQueries();
    begin(object);
  });
}

void Context::End(ID3D11Asynchronous* query) {
  run(__func__, [&] { end(issuableQuery(query)); });
}

// DONOTFLUSH is ignored: nothing else would submit the batch, and a program polling with it would spin
// forever.
HRESULT Context::GetData(ID3D11Asynchronous* query, void* data, UINT size, UINT /*flags*/) {
  const auto refuse = [](const char* reason) {
    return refuseWith(DXGI_ERROR_INVALID_CALL, "GetData", reason);
  };
  if (recording_) return refuse("Only the immediate context can read a query.");
  const HRESULT result = run(__func__, [&] {
    Query& object = required(unwrap<Query>(device(), query), "query");
    if (size != 0 && size != object.GetDataSize())
      failInvalid("DataSize is {}; it must be 0 or {} for this query.", size, object.GetDataSize());
    if (size != 0) required(static_cast<std::byte*>(data), "data pointer");
    if (object.desc().MiscFlags & D3D11_QUERY_MISC_PREDICATEHINT)
      return refuse("A predicate made with PREDICATEHINT has no data.");
    if (!object.serial) return refuse("The query has not been issued; call End first.");
    if (!stream_.poll(*object.serial)) {
      if (size != 0 && object.desc().Query == D3D11_QUERY_EVENT) std::memset(data, 0, size);
      return S_FALSE;
    }
    if (object.core() && stream_.failed()) return DXGI_ERROR_DEVICE_REMOVED;
    if (size != 0) object.read(data);
    return S_OK;
  });
  // Programs poll in a tight loop, on a core that the adapter needs.
  if (result == S_FALSE) std::this_thread::yield();
  return result;
}

void Context::SetPredication(ID3D11Predicate* predicate, BOOL value) {
  run(__func__, [&] {
    auto* query = unwrap<Query>(device(), predicate);
    if (query && !query->isPredicate()) failInvalid("The query is not a predicate.");
    if (query && isOpen(*query)) failInvalid("The predicate has been begun; call End first.");
    remember(&Context::SetPredication, query, value);
    state_.predicate.reset(query);
    state_.predicateValue = value;
    applyPredicate();
  });
}

void Context::applyPredicate() {
  if (recording_) return;
  const Query* query = state_.predicate.get();
  // Work is skipped if the result equals the value.
  stream_.setPredicate({query ? query->core()->result : core::BufferRange(), !state_.predicateValue});
}

void Context::GetPredication(ID3D11Predicate** predicate, BOOL* value) {
  const auto lock = lock_.protect();
  state_.predicate.shareTo(predicate);
  if (value) *value = state_.predicateValue;
}

}  // namespace weft::d3d11
