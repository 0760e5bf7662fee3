// Queries and predicates (§20.3). The adapter writes a result to a buffer, and a batch's serial tells when.
#pragma once

#include <optional>

#include "api/d3d11/child.h"
#include "core/commands.h"

namespace weft::d3d11 {

/// Only a predicate admits to being an ID3D11Predicate, which adds no calls.
class Query final : public ChildObject<ID3D11Predicate, Child, ID3D11Query, ID3D11Asynchronous> {
 public:
  /// Throws Error for an invalid description.
  Query(Device& device, const D3D11_QUERY_DESC& desc);
  ~Query() override;

  HRESULT QueryInterface(REFIID iid, void** object) override;
  UINT GetDataSize() override;
  void GetDesc(D3D11_QUERY_DESC* desc) override {
    if (desc) *desc = desc_;
  }

  const D3D11_QUERY_DESC& desc() const { return desc_; }
  bool isPredicate() const;
  bool hasBeginning() const {
    return desc_.Query != D3D11_QUERY_EVENT && desc_.Query != D3D11_QUERY_TIMESTAMP;
  }
  /// Empty for the types that ask nothing of the adapter.
  const std::optional<core::Query>& core() const { return core_; }

  /// Writes GetDataSize() bytes. The batch `serial` has finished.
  void read(void* data);

  /// The batch with the immediate context's last End; empty before that, and after a Begin.
  std::optional<uint64_t> serial;

 private:
  D3D11_QUERY_DESC desc_;
  std::shared_ptr<core::Resource> result_;
  std::optional<core::Query> core_;
};

}  // namespace weft::d3d11
