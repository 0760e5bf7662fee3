// The APIs' dealings with the inspector of "weft explain".
#pragma once

#include <memory>

#include "core/device.h"

namespace weft::dxgi {

class Presenter;

/// The adapter, wrapped by the inspector if WEFT_INSPECT is set. Throws Error.
std::unique_ptr<core::Device> withInspector(std::unique_ptr<core::Device> adapter);

/// Whether the inspector is recording the frame that the program is making.
bool isInspecting();

/// While inspecting, waits for the work submitted to a queue, so that it is recorded however the program
/// ends.
void awaitInspector(core::Queue& queue);

/// Tells the inspector, if there is one, that a frame ends with this buffer.
void endInspectedFrame(Presenter& presenter, uint32_t buffer, core::Format format);

}  // namespace weft::dxgi
