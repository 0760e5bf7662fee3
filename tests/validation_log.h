// What Vulkan's validation layer says. Whatever a test does not take fails it.
#pragma once

#include <string>

namespace weft::test {

/// Whether VK_INSTANCE_LAYERS asks for the layer.
bool isValidated();

/// What the layer has said since the last call, in this process and those that it started.
std::string takeValidationMessages();

}  // namespace weft::test
