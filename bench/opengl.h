// OpenGL with no display, on llvmpipe or on a graphics card.
#pragma once

#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>

#include <string>
#include <string_view>

#include "common/image.h"

namespace weft::bench {

/// Whether OpenGL's `renderer` and Direct3D's `adapter` name the same model of card.
bool isSameCard(std::string_view renderer, std::string_view adapter);

/// A current OpenGL 4.5 core context that draws into an 8-bit RGBA framebuffer of its own.
/// Every object made in the context goes with it.
class OpenGlContext {
 public:
  /// On the card that Direct3D calls `card`, or on llvmpipe if that is empty. Throws std::runtime_error when
  /// EGL fails, or offers only other renderers.
  OpenGlContext(uint32_t width, uint32_t height, const std::string& card = "");
  ~OpenGlContext();
  OpenGlContext(const OpenGlContext&) = delete;
  OpenGlContext& operator=(const OpenGlContext&) = delete;

  /// The framebuffer's rows in OpenGL's order: the row at y = 0 comes first.
  sample::Image readPixels() const;

  /// The renderer and the version of its driver.
  std::string description() const;

 private:
  uint32_t width_;
  uint32_t height_;
  void* context_;
};

}  // namespace weft::bench
