// The GPU adapter's exported symbols.
#include "core/device.h"
