// The GPU adapter's device.
#pragma once

#include <memory>

#include "core/device.h"

namespace weft::vulkan {

class Gpu;

std::unique_ptr<core::Device> makeDevice(std::shared_ptr<Gpu> gpu);

}  // namespace weft::vulkan
