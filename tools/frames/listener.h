// The socket at which "weft run" receives the frames that a program presents.
#pragma once

#include <optional>
#include <string>

#include "base/descriptor.h"
#include "image/texture.h"

namespace weft::frames {

/// The socket lies in a private temporary folder, which goes when this does.
class Listener {
 public:
  Listener();
  ~Listener();

  const std::string& path() const { return path_; }
  /// Readable when a frame waits.
  int descriptor() const { return socket_.get(); }

  /// The next frame, or nothing if none waits or its sender died part way.
  std::optional<image::Texture> receive() const;

 private:
  void remove() const;

  Descriptor socket_;
  std::string folder_;
  std::string path_;
};

}  // namespace weft::frames
