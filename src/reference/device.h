// The reference adapter: small, slow and scalar, so that it can be read beside the specification.
#pragma once

#include <memory>

#include "core/device.h"

namespace weft::reference {

std::unique_ptr<core::Device> createDevice();

}  // namespace weft::reference
