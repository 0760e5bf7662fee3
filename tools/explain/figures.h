// The pictures of the HTML report, as inline SVG. No text from the program goes into them.
#pragma once

#include <map>
#include <string>

#include "explain/value.h"

namespace weft::explain {

/// An opaque colour as CSS spells it.
std::string cssColor(const Value& color, bool linear);

class Figures {
 public:
  explicit Figures(std::string folder) : folder_(std::move(folder)) {}

  /// The whole target with the pixel marked, and a close-up.
  std::string frame(const Value& report);
  /// The mip chain, and a close-up of each level that was read, with the footprint and the taps.
  std::string sample(const Value& sample);
  /// The images that the figures so far refer to, each once.
  std::string definitions() const;

 private:
  /// Draws a recorded image into a rectangle, whose width or height may be negative to mirror it.
  std::string place(const Value& image, double x, double y, double width, double height);
  std::string overview(const Value& sample, const Value& level);
  std::string closeUp(const Value& sample, const Value& level);

  std::string folder_;
  std::map<std::string, size_t> numbers_;
  std::string images_;
};

}  // namespace weft::explain
