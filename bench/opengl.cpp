// Reaches llvmpipe through EGL's surfaceless platform, and a card through its device platform.
#include "opengl.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <fmt/core.h>

#include <cstdlib>
#include <span>
#include <stdexcept>

namespace weft::bench {
namespace {

std::string glString(GLenum name) { return reinterpret_cast<const char*>(glGetString(name)); }

void destroy(EGLContext context) {
  EGLDisplay owner = eglGetCurrentDisplay();
  eglMakeCurrent(owner, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  eglDestroyContext(owner, context);
}

void checkEgl(bool succeeded, const char* call) {
  if (!succeeded)
    throw std::runtime_error(fmt::format("{} failed with EGL error {:#x}.", call, eglGetError()));
}

EGLContext createContext(EGLDisplay display) {
  checkEgl(eglInitialize(display, nullptr, nullptr), "eglInitialize");
  checkEgl(eglBindAPI(EGL_OPENGL_API), "eglBindAPI");
  // Without error checking, as a finished program would run, if the driver can do that.
  EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION,
                         4,
                         EGL_CONTEXT_MINOR_VERSION,
                         5,
                         EGL_CONTEXT_OPENGL_NO_ERROR_KHR,
                         EGL_TRUE,
                         EGL_NONE};
  EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
  if (context == EGL_NO_CONTEXT) {
    attributes[4] = EGL_NONE;
    context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
  }
  checkEgl(context != EGL_NO_CONTEXT, "eglCreateContext for OpenGL 4.5");
  checkEgl(eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context), "eglMakeCurrent");
  return context;
}

EGLContext openLlvmpipe() {
  setenv("LIBGL_ALWAYS_SOFTWARE", "1", 1);
  EGLContext context = EGL_NO_CONTEXT;
  try {
    context =
        createContext(eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, nullptr));
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(
        fmt::format("{} Debian's libegl-mesa0 and libgl1-mesa-dri provide llvmpipe.", error.what()));
  }
  const std::string renderer = glString(GL_RENDERER);
  if (renderer.starts_with("llvmpipe")) return context;
  destroy(context);
  throw std::runtime_error(fmt::format(
      "OpenGL's renderer is \"{}\", not llvmpipe. Unset GALLIUM_DRIVER and __EGL_VENDOR_LIBRARY_FILENAMES.",
      renderer));
}

EGLContext openCard(const std::string& card) {
  const auto queryDevices =
      reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
  EGLDeviceEXT devices[32];
  EGLint count = 0;
  if (!queryDevices || !queryDevices(std::size(devices), devices, &count)) count = 0;
  std::string others;
  for (EGLDeviceEXT device : std::span(devices, count)) {
    try {
      EGLContext context = createContext(eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr));
      const std::string renderer = glString(GL_RENDERER);
      if (isSameCard(renderer, card)) return context;
      destroy(context);
      others += fmt::format(" One is \"{}\".", renderer);
    } catch (const std::runtime_error& error) {
      others += fmt::format(" On one, {}", error.what());
    }
  }
  throw std::runtime_error(
      fmt::format("None of EGL's {} devices offers OpenGL 4.5 on \"{}\".{}", count, card, others));
}

void attach(GLenum attachment, GLenum format, uint32_t width, uint32_t height) {
  GLuint buffer = 0;
  glCreateRenderbuffers(1, &buffer);
  glNamedRenderbufferStorage(buffer, format, width, height);
  glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, buffer);
}

}  // namespace

bool isSameCard(std::string_view renderer, std::string_view adapter) {
  // Drivers add their own names around the model's: "Mesa MODEL (radeonsi, LLVM 15)", "MODEL/PCIe/SSE2".
  constexpr std::string_view kMesa = "Mesa ";
  if (renderer.starts_with(kMesa)) renderer.remove_prefix(kMesa.size());
  const std::string_view model = renderer.substr(0, std::min(renderer.find(" ("), renderer.find('/')));
  return !model.empty() && adapter.find(model) != std::string_view::npos;
}

OpenGlContext::OpenGlContext(uint32_t width, uint32_t height, const std::string& card)
    : width_(width), height_(height), context_(card.empty() ? openLlvmpipe() : openCard(card)) {
  GLuint framebuffer = 0;
  glCreateFramebuffers(1, &framebuffer);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  attach(GL_COLOR_ATTACHMENT0, GL_RGBA8, width, height);
  glViewport(0, 0, width, height);
}

OpenGlContext::~OpenGlContext() { destroy(context_); }

sample::Image OpenGlContext::readPixels() const {
  sample::Image image(width_, height_);
  glReadPixels(0, 0, width_, height_, GL_RGBA, GL_UNSIGNED_BYTE, image.pixels.data());
  return image;
}

std::string OpenGlContext::description() const {
  return fmt::format("{}, OpenGL {}", glString(GL_RENDERER), glString(GL_VERSION));
}

}  // namespace weft::bench
