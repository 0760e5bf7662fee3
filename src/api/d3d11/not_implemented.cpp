// The calls for the features that Weft lacks. docs/support.md lists the same features.
#include "api/com/guard.h"
#include "api/d3d11/device.h"

namespace weft::d3d11 {

HRESULT Device::CreateClassLinkage(ID3D11ClassLinkage** output) {
  com::clearOutput(output);
  return com::notImplemented(__func__, "class linkage");
}

}  // namespace weft::d3d11
