// A device that hands all its work to an adapter, and shows the chosen frame's to the session.
#pragma once

#include "inspect/session.h"

namespace weft::inspect {

std::unique_ptr<core::Device> makeDevice(Session& session, std::unique_ptr<core::Device> adapter);

}  // namespace weft::inspect
