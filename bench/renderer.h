// What the benchmark asks of a graphics API.
#pragma once

#include <memory>
#include <string>

#include "common/image.h"
#include "scene.h"

namespace weft::bench {

/// One scene, loaded into one API. The scene must outlive it. Failures throw std::runtime_error.
class Renderer {
 public:
  virtual ~Renderer() = default;

  /// Clears, sets the constants of every draw, draws, and waits for the frame by reading one pixel back.
  virtual void drawFrame() = 0;

  /// The same without the wait, and without any flush where the API allows that.
  virtual void submitFrame() { drawFrame(); }

  virtual sample::Image readPicture() = 0;
};

/// The name of the default adapter, on which both Direct3D renderers draw.
std::string direct3DAdapterName();

std::unique_ptr<Renderer> makeDirect3D11Renderer(const Scene& scene);
std::unique_ptr<Renderer> makeDirect3D12Renderer(const Scene& scene);

/// Only one may exist at a time, because it keeps its context current. Without a `card` it draws on llvmpipe.
std::unique_ptr<Renderer> makeOpenGlRenderer(const Scene& scene, const std::string& card = "");

}  // namespace weft::bench
