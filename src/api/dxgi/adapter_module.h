// Choosing an adapter, and loading the module that implements it.
#pragma once

#include <memory>

#include "core/device.h"

namespace weft::dxgi {

class Presenter;

enum class AdapterKind { Cpu, Reference };

/// The adapter for a program that does not ask for the reference: WEFT_ADAPTER's, or else the CPU adapter.
/// Throws Error if the variable names no adapter.
AdapterKind defaultAdapterKind();

/// Loads the adapter's module from weft/ beside this library, for the life of the process. If WEFT_INSPECT
/// is set, the inspector wraps it. Throws Error.
std::unique_ptr<core::Device> createCoreDevice(AdapterKind kind);

/// Whether the inspector is recording the frame that the program is making.
bool isInspecting();

/// While inspecting, waits for the work submitted to a queue, so that it is recorded however the program
/// ends.
void awaitInspector(core::Queue& queue);

/// Tells the inspector, if there is one, that a frame ends with this buffer.
void endInspectedFrame(Presenter& presenter, uint32_t buffer, core::Format format);

}  // namespace weft::dxgi
