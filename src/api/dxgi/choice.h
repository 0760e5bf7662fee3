// Which adapters DXGI lists, and which one a program gets when it names none.
#pragma once

#include <optional>
#include <vector>

#include "api/dxgi/adapter_module.h"

namespace weft::dxgi {

/// Programs often skip adapters flagged as software, so the default one stands in for hardware.
enum class AdapterRole { Hardware, Software };

struct Listing {
  AdapterId id;
  AdapterRole role = AdapterRole::Hardware;

  /// The two halves of its LUID.
  uint32_t number() const;
  int32_t roleNumber() const { return static_cast<int32_t>(role); }
};

// Each of these throws Error if WEFT_ADAPTER names no adapter. If it demands a GPU and none is usable, the
// first two say why on standard error, as `call`, and give nothing.

/// Discrete GPUs come before integrated ones, or after them to save power. The software adapter comes last.
std::vector<Listing> listAdapters(const char* call, bool savePower = false);

/// The adapter for the HARDWARE driver type or a null adapter, or for WARP.
std::optional<Listing> defaultAdapter(const char* call, AdapterRole role);

/// Finds by a LUID's halves. WEFT_ADAPTER=cpu and reference hide every GPU.
std::optional<Listing> findAdapter(uint32_t number, int32_t roleNumber);

}  // namespace weft::dxgi
