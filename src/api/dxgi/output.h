// The one monitor that DXGI lists.
#pragma once

#include "api/dxgi/object.h"

namespace weft::dxgi {

/// Every mode has this rate, and Present keeps to it.
constexpr UINT kRefreshRate = 60;

com::ComPtr<IDXGIOutput> createOutput(com::ComPtr<IDXGIAdapter> adapter);

/// Sleeps until the next tick of a kRefreshRate clock, unless the clock is fixed.
void waitForVerticalBlank();

}  // namespace weft::dxgi
