// Adapters for devices whose program made no DXGI factory.
#pragma once

#include "api/dxgi/adapter.h"

namespace weft::dxgi {

/// An adapter with a new factory as its parent; null if there is no listing.
com::ComPtr<Adapter> createAdapter(const std::optional<Listing>& listing);

}  // namespace weft::dxgi
