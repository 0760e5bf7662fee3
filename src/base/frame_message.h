// How the library hands presented frames to "weft run": one connection to a Unix socket for each.
#pragma once

#include <cstdint>

namespace weft {

/// The socket's path.
constexpr const char* kFrameSocketVariable = "WEFT_FRAME_SOCKET";
/// How many frames go by before the first is sent.
constexpr const char* kSkippedFramesVariable = "WEFT_FRAMES_SKIPPED";

/// Tightly packed rows of 8-bit red, green, blue and an opaque alpha follow.
struct FrameMessage {
  uint32_t width = 0;
  uint32_t height = 0;
};

}  // namespace weft
