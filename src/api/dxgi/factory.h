// The DXGI factory, which lists the adapters.
#pragma once

#include "api/dxgi/object.h"

namespace weft::dxgi {

com::ComPtr<IDXGIFactory1> createFactory();

}  // namespace weft::dxgi
