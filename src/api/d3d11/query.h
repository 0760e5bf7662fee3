// Queries. Only events exist, and an event is the serial of a batch.
#pragma once

#include <optional>

#include "api/d3d11/child.h"

namespace weft::d3d11 {

class EventQuery final : public ChildObject<ID3D11Query, Child, ID3D11Asynchronous> {
 public:
  explicit EventQuery(Device& device) : ChildObject(device) {}

  UINT GetDataSize() override { return sizeof(BOOL); }
  void GetDesc(D3D11_QUERY_DESC* desc) override {
    if (desc) *desc = {D3D11_QUERY_EVENT, 0};
  }

  /// The batch whose end the event marks; empty until End is called.
  std::optional<uint64_t> serial;
};

}  // namespace weft::d3d11
