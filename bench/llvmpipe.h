// OpenGL on llvmpipe, with no display.
#pragma once

#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>

#include <string>

#include "common/image.h"

namespace weft::bench {

/// A current OpenGL 4.5 core context that draws into an 8-bit RGBA framebuffer of its own.
/// Every object made in the context goes with it.
class LlvmpipeContext {
 public:
  /// Throws std::runtime_error when EGL fails, or offers any renderer but llvmpipe.
  LlvmpipeContext(uint32_t width, uint32_t height);
  ~LlvmpipeContext();
  LlvmpipeContext(const LlvmpipeContext&) = delete;
  LlvmpipeContext& operator=(const LlvmpipeContext&) = delete;

  /// Adds a 32-bit float depth buffer to the framebuffer.
  void attachDepthBuffer() const;

  /// The framebuffer's rows in OpenGL's order: the row at y = 0 comes first.
  sample::Image readPixels() const;

  /// The renderer and the version of Mesa.
  std::string description() const;

 private:
  uint32_t width_;
  uint32_t height_;
  void* context_;
};

}  // namespace weft::bench
