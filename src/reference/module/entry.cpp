// The reference adapter's one exported symbol.
#include "reference/device.h"

extern "C" [[gnu::visibility("default")]] weft::core::Device* weftCreateDevice() {
  return weft::reference::createDevice().release();
}
