// Runs a decoder where it cannot harm the program, for a library that aborts and prints on damaged input.
#pragma once

#include "image/files/codecs.h"

namespace weft::image::files {

/// Calls `read` in a short-lived child process. Its Errors are thrown here, and so is one for its death.
Decoded readIsolated(Decoded (*read)(Bytes, const Request&), Bytes file, const Request& request,
                     std::string_view kind);

}  // namespace weft::image::files
