// Reaches llvmpipe through EGL's surfaceless platform.
#include "llvmpipe.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <fmt/core.h>

#include <cstdlib>
#include <stdexcept>

namespace weft::bench {
namespace {

[[noreturn]] void failEgl(const char* call) {
  throw std::runtime_error(fmt::format(
      "{} failed with EGL error {:#x}. Debian's libegl-mesa0 and libgl1-mesa-dri provide llvmpipe.", call,
      eglGetError()));
}

EGLDisplay openDisplay() {
  setenv("LIBGL_ALWAYS_SOFTWARE", "1", 1);
  EGLDisplay opened = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, nullptr);
  if (!eglInitialize(opened, nullptr, nullptr)) failEgl("eglInitialize");
  return opened;
}

EGLDisplay display() {
  static EGLDisplay shared = openDisplay();
  return shared;
}

void destroy(EGLContext context) {
  EGLDisplay owner = eglGetCurrentDisplay();
  eglMakeCurrent(owner, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  eglDestroyContext(owner, context);
}

EGLContext createContext() {
  if (!eglBindAPI(EGL_OPENGL_API)) failEgl("eglBindAPI");
  // Without error checking, as a finished program would run.
  const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION,
                               4,
                               EGL_CONTEXT_MINOR_VERSION,
                               5,
                               EGL_CONTEXT_OPENGL_NO_ERROR_KHR,
                               EGL_TRUE,
                               EGL_NONE};
  EGLContext context = eglCreateContext(display(), EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
  if (context == EGL_NO_CONTEXT) failEgl("eglCreateContext for OpenGL 4.5");
  if (!eglMakeCurrent(display(), EGL_NO_SURFACE, EGL_NO_SURFACE, context)) failEgl("eglMakeCurrent");
  return context;
}

std::string glString(GLenum name) { return reinterpret_cast<const char*>(glGetString(name)); }

void attach(GLenum attachment, GLenum format, uint32_t width, uint32_t height) {
  GLuint buffer = 0;
  glCreateRenderbuffers(1, &buffer);
  glNamedRenderbufferStorage(buffer, format, width, height);
  glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, buffer);
}

}  // namespace

LlvmpipeContext::LlvmpipeContext(uint32_t width, uint32_t height)
    : width_(width), height_(height), context_(createContext()) {
  if (const std::string renderer = glString(GL_RENDERER); !renderer.starts_with("llvmpipe")) {
    destroy(context_);
    throw std::runtime_error(fmt::format(
        "OpenGL's renderer is \"{}\", not llvmpipe. Unset GALLIUM_DRIVER and __EGL_VENDOR_LIBRARY_FILENAMES.",
        renderer));
  }
  GLuint framebuffer = 0;
  glCreateFramebuffers(1, &framebuffer);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  attach(GL_COLOR_ATTACHMENT0, GL_RGBA8, width, height);
  glViewport(0, 0, width, height);
}

LlvmpipeContext::~LlvmpipeContext() { destroy(context_); }

void LlvmpipeContext::attachDepthBuffer() const {
  attach(GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT32F, width_, height_);
}

sample::Image LlvmpipeContext::readPixels() const {
  sample::Image image(width_, height_);
  glReadPixels(0, 0, width_, height_, GL_RGBA, GL_UNSIGNED_BYTE, image.pixels.data());
  return image;
}

std::string LlvmpipeContext::description() const {
  return fmt::format("{}, OpenGL {}", glString(GL_RENDERER), glString(GL_VERSION));
}

}  // namespace weft::bench
