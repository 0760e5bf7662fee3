// Choosing an adapter, and loading the module that implements it.
#pragma once

#include <memory>

#include "core/device.h"

namespace weft::dxgi {

enum class AdapterKind { Cpu, Reference };

/// The adapter for a program that does not ask for the reference: WEFT_ADAPTER's, or else the CPU adapter.
/// Throws Error if the variable names no adapter.
AdapterKind defaultAdapterKind();

/// Loads the adapter's module from weft/ beside this library, for the life of the process. Throws Error.
std::unique_ptr<core::Device> createCoreDevice(AdapterKind kind);

}  // namespace weft::dxgi
