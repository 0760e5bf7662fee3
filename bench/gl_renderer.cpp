// Draws a scene through OpenGL.
#include <cstddef>
#include <fstream>
#include <glm/gtc/type_ptr.hpp>
#include <iterator>
#include <map>
#include <stdexcept>

#include "opengl.h"
#include "renderer.h"

namespace weft::bench {
namespace {

using sample::Vertex;

std::string readShader(const std::string& name) {
  const std::string path = WEFT_SHADER_DIR "/" + name + ".glsl";
  std::ifstream file(path);
  if (!file) throw std::runtime_error("Cannot read the shader " + path + ".");
  return {std::istreambuf_iterator<char>(file), {}};
}

struct ShaderStage {
  GLenum type;
  const char* define;
};
constexpr ShaderStage kVertexStage{GL_VERTEX_SHADER, "#define VERTEX_STAGE\n"};
constexpr ShaderStage kPixelStage{GL_FRAGMENT_SHADER, "#define PIXEL_STAGE\n"};
constexpr ShaderStage kComputeStage{GL_COMPUTE_SHADER, ""};

GLuint buildProgram(const std::string& name, const std::vector<ShaderStage>& stages) {
  const std::string body = readShader("common") + "#line 1\n" + readShader(name);
  const GLuint program = glCreateProgram();
  std::string messages;
  for (const ShaderStage& stage : stages) {
    const char* const parts[] = {"#version 450 core\n", stage.define, body.c_str()};
    const GLuint shader = glCreateShader(stage.type);
    glShaderSource(shader, std::size(parts), parts, nullptr);
    glCompileShader(shader);
    char log[1024] = "";
    glGetShaderInfoLog(shader, sizeof log, nullptr, log);
    messages += log;
    glAttachShader(program, shader);
  }
  glLinkProgram(program);
  GLint linked = GL_FALSE;
  glGetProgramiv(program, GL_LINK_STATUS, &linked);
  if (linked) return program;
  char log[1024] = "";
  glGetProgramInfoLog(program, sizeof log, nullptr, log);
  throw std::runtime_error("Cannot build the shader " + name + ".glsl.\n" + messages + log);
}

template <typename Element>
GLuint uploadBuffer(const std::vector<Element>& elements) {
  GLuint buffer = 0;
  glCreateBuffers(1, &buffer);
  glNamedBufferStorage(buffer, elements.size() * sizeof(Element), elements.data(), 0);
  return buffer;
}

enum Attribute : GLuint { kPosition, kNormal, kUv, kColor };

void describe(GLuint array, Attribute location, GLint components, GLuint offset, GLenum type = GL_FLOAT) {
  glEnableVertexArrayAttrib(array, location);
  glVertexArrayAttribFormat(array, location, components, type, type != GL_FLOAT, offset);
  glVertexArrayAttribBinding(array, location, 0);
}

GLuint uploadMesh(const sample::Mesh& mesh) {
  GLuint array = 0;
  glCreateVertexArrays(1, &array);
  glVertexArrayVertexBuffer(array, 0, uploadBuffer(mesh.vertices), 0, sizeof(Vertex));
  glVertexArrayElementBuffer(array, uploadBuffer(mesh.indices));
  describe(array, kPosition, 3, offsetof(Vertex, position));
  describe(array, kNormal, 3, offsetof(Vertex, normal));
  describe(array, kUv, 2, offsetof(Vertex, uv));
  return array;
}

GLenum glFormat(TextureFormat format) {
  switch (format) {
    case TextureFormat::Rgba8: return GL_RGBA8;
    case TextureFormat::Rgba8Srgb: return GL_SRGB8_ALPHA8;
    case TextureFormat::Bc1: return GL_COMPRESSED_RGBA_S3TC_DXT1_EXT;
    case TextureFormat::Bc7: return GL_COMPRESSED_RGBA_BPTC_UNORM;
    case TextureFormat::Rgba16Float: return GL_RGBA16F;
    case TextureFormat::Rg11B10Float: return GL_R11F_G11F_B10F;
    case TextureFormat::Depth32Float: return GL_DEPTH_COMPONENT32F;
  }
  return GL_NONE;
}

GLuint createSurface(const Texture& surface) {
  GLuint name = 0;
  if (surface.samples > 1) {
    glCreateTextures(GL_TEXTURE_2D_MULTISAMPLE, 1, &name);
    glTextureStorage2DMultisample(name, surface.samples, glFormat(surface.format), surface.width,
                                  surface.height, GL_TRUE);
    return name;
  }
  glCreateTextures(GL_TEXTURE_2D, 1, &name);
  glTextureStorage2D(name, 1, glFormat(surface.format), surface.width, surface.height);
  glTextureParameteri(name, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
  glTextureParameteri(name, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  glTextureParameteri(name, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
  if (surface.format == TextureFormat::Depth32Float) {
    glTextureParameteri(name, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
  }
  return name;
}

GLuint uploadTexture(const Texture& texture, Filter filter) {
  const bool compressed = texture.format == TextureFormat::Bc1 || texture.format == TextureFormat::Bc7;
  const GLenum format = glFormat(texture.format);
  const auto levelCount = static_cast<GLint>(texture.levels.size());
  GLuint name = 0;
  glCreateTextures(GL_TEXTURE_2D, 1, &name);
  glTextureStorage2D(name, levelCount, format, texture.width, texture.height);
  for (GLint i = 0; i < levelCount; ++i) {
    const MipLevel& level = texture.levels[i];
    if (compressed) {
      glCompressedTextureSubImage2D(name, i, 0, 0, level.width, level.height, format, level.bytes.size(),
                                    level.bytes.data());
    } else {
      glTextureSubImage2D(name, i, 0, 0, level.width, level.height, GL_RGBA, GL_UNSIGNED_BYTE,
                          level.bytes.data());
    }
  }
  const GLenum mipFilter = filter == Filter::Bilinear ? GL_LINEAR_MIPMAP_NEAREST : GL_LINEAR_MIPMAP_LINEAR;
  glTextureParameteri(name, GL_TEXTURE_MIN_FILTER, levelCount == 1 ? GL_LINEAR : mipFilter);
  if (filter == Filter::Anisotropic) glTextureParameterf(name, GL_TEXTURE_MAX_ANISOTROPY, kMaxAnisotropy);
  return name;
}

void setEnabled(GLenum capability, bool enabled) { (enabled ? glEnable : glDisable)(capability); }

/// A uniform that the shaders do not read has location -1, and OpenGL ignores writes to it.
struct Program {
  void use(const FrameConstants& frame) const {
    glUseProgram(name);
    glUniformMatrix4fv(viewProjection, 1, GL_FALSE, glm::value_ptr(frame.viewProjection));
    glUniform4fv(eye, 1, glm::value_ptr(frame.eye));
    glUniform4fv(lightPositions, kLightCount, glm::value_ptr(frame.lightPositions[0]));
    glUniform4fv(lightColors, kLightCount, glm::value_ptr(frame.lightColors[0]));
    glUniformMatrix4fv(lightViewProjection, 1, GL_FALSE, glm::value_ptr(frame.lightViewProjection));
  }

  void set(const DrawConstants& constants) const {
    glUniformMatrix4fv(world, 1, GL_FALSE, glm::value_ptr(constants.world));
    glUniform4fv(tint, 1, glm::value_ptr(constants.tint));
  }

  GLuint name;
  GLint viewProjection = glGetUniformLocation(name, "viewProjection");
  GLint eye = glGetUniformLocation(name, "eye");
  GLint lightPositions = glGetUniformLocation(name, "lightPositions");
  GLint lightColors = glGetUniformLocation(name, "lightColors");
  GLint lightViewProjection = glGetUniformLocation(name, "lightViewProjection");
  GLint world = glGetUniformLocation(name, "world");
  GLint tint = glGetUniformLocation(name, "tint");
};

class OpenGlRenderer final : public Renderer {
 public:
  OpenGlRenderer(const Scene& scene, const std::string& card) : scene_(scene), context_(1, 1, card) {
    // Direct3D's conventions, so that both APIs take the same matrices and fill memory in the same order.
    glClipControl(GL_UPPER_LEFT, GL_ZERO_TO_ONE);
    glDisable(GL_DITHER);
    glEnable(GL_FRAMEBUFFER_SRGB);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    glClearColor(scene.clearColor.r, scene.clearColor.g, scene.clearColor.b, scene.clearColor.a);
    for (const sample::Mesh& mesh : scene.meshes) meshes_.push_back(uploadMesh(mesh));
    for (const Texture& texture : scene.textures) {
      textures_.push_back(texture.levels.empty() ? createSurface(texture)
                                                 : uploadTexture(texture, scene.filter));
    }
    createOverlayArray();
  }

  void submitFrame() override {
    for (const Pass& pass : scene_.passes) std::visit([this](const auto& kind) { run(kind); }, pass);
  }

  void drawFrame() override {
    submitFrame();
    sample::Rgba firstPixel;
    glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer(scene_.picture));
    glReadPixels(0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &firstPixel);
  }

  sample::Image readPicture() override {
    sample::Image image(scene_.width(), scene_.height());
    glMemoryBarrier(GL_TEXTURE_UPDATE_BARRIER_BIT);
    glGetTextureImage(textures_[scene_.picture], 0, GL_RGBA, GL_UNSIGNED_BYTE,
                      image.height * image.rowPitch(), image.pixels.data());
    return image;
  }

 private:
  using Target = std::optional<uint32_t>;

  void createOverlayArray() {
    glCreateVertexArrays(1, &overlayArray_);
    glCreateBuffers(1, &overlayVertices_);
    glCreateBuffers(1, &overlayIndices_);
    glVertexArrayVertexBuffer(overlayArray_, 0, overlayVertices_, 0, sizeof(OverlayVertex));
    glVertexArrayElementBuffer(overlayArray_, overlayIndices_);
    describe(overlayArray_, kPosition, 2, offsetof(OverlayVertex, position));
    describe(overlayArray_, kUv, 2, offsetof(OverlayVertex, uv));
    describe(overlayArray_, kColor, 4, offsetof(OverlayVertex, color), GL_UNSIGNED_BYTE);
  }

  GLuint framebuffer(Target color, Target depth = {}) {
    GLuint& name = framebuffers_[{color, depth}];
    if (name) return name;
    glCreateFramebuffers(1, &name);
    if (color) glNamedFramebufferTexture(name, GL_COLOR_ATTACHMENT0, textures_[*color], 0);
    if (depth) glNamedFramebufferTexture(name, GL_DEPTH_ATTACHMENT, textures_[*depth], 0);
    return name;
  }

  const Program& use(const std::string& shader, const std::vector<ShaderStage>& stages) {
    if (!programs_.contains(shader)) programs_.emplace(shader, Program{buildProgram(shader, stages)});
    const Program& program = programs_.at(shader);
    program.use(scene_.constants);
    return program;
  }

  const Program& begin(const Stage& stage) {
    const Texture& target = scene_.textures[stage.anyTarget()];
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffer(stage.color, stage.depth));
    glViewport(0, 0, target.width, target.height);
    if (stage.clears) glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    setEnabled(GL_DEPTH_TEST, stage.depth.has_value());
    setEnabled(GL_BLEND, stage.blends);
    setEnabled(GL_CULL_FACE, stage.culls);
    return use(stage.shader,
               stage.color ? std::vector{kVertexStage, kPixelStage} : std::vector{kVertexStage});
  }

  void run(const MeshPass& pass) {
    const Program& program = begin(pass.stage);
    const Draw* previous = nullptr;
    for (const Draw& draw : pass.draws) {
      if (!previous || draw.mesh != previous->mesh) glBindVertexArray(meshes_[draw.mesh]);
      if (pass.stage.color && (!previous || draw.material != previous->material)) bindMaterial(draw.material);
      program.set(draw.constants);
      glDrawElements(GL_TRIANGLES, scene_.meshes[draw.mesh].indices.size(), GL_UNSIGNED_INT, nullptr);
      previous = &draw;
    }
  }

  void run(const OverlayPass& pass) {
    begin(pass.stage);
    glNamedBufferData(overlayVertices_, pass.vertices.size() * sizeof(OverlayVertex), pass.vertices.data(),
                      GL_STREAM_DRAW);
    glNamedBufferData(overlayIndices_, pass.indices.size() * sizeof(uint16_t), pass.indices.data(),
                      GL_STREAM_DRAW);
    glBindVertexArray(overlayArray_);
    glEnable(GL_SCISSOR_TEST);
    for (const OverlayDraw& draw : pass.draws) {
      glScissor(draw.scissor.x, draw.scissor.y, draw.scissor.z - draw.scissor.x,
                draw.scissor.w - draw.scissor.y);
      bindMaterial(draw.material);
      glDrawElementsBaseVertex(GL_TRIANGLES, draw.indexCount, GL_UNSIGNED_SHORT,
                               reinterpret_cast<const void*>(draw.firstIndex * sizeof(uint16_t)),
                               draw.baseVertex);
    }
    glDisable(GL_SCISSOR_TEST);
  }

  void run(const ResolvePass& pass) {
    const Texture& target = scene_.textures[pass.target];
    glBlitNamedFramebuffer(framebuffer(pass.source), framebuffer(pass.target), 0, 0, target.width,
                           target.height, 0, 0, target.width, target.height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
  }

  void run(const LinePass& pass) {
    const Texture& target = scene_.textures[pass.target];
    use(pass.shader, {kComputeStage}).set(pass.constants());
    bindMaterial(pass.material);
    glBindImageTexture(0, textures_[pass.target], 0, GL_FALSE, 0, GL_WRITE_ONLY, glFormat(target.format));
    const glm::uvec2 groups = pass.groups(target);
    glDispatchCompute(groups.x, groups.y, 1);
    glMemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT | GL_FRAMEBUFFER_BARRIER_BIT);
  }

  void bindMaterial(uint32_t index) const {
    const Material& material = scene_.materials[index];
    for (GLuint slot = 0; slot < material.size(); ++slot) glBindTextureUnit(slot, textures_[material[slot]]);
  }

  const Scene& scene_;
  OpenGlContext context_;
  std::map<std::string, Program> programs_;
  std::map<std::pair<Target, Target>, GLuint> framebuffers_;
  std::vector<GLuint> meshes_;
  std::vector<GLuint> textures_;
  GLuint overlayArray_ = 0;
  GLuint overlayVertices_ = 0;
  GLuint overlayIndices_ = 0;
};

}  // namespace

std::unique_ptr<Renderer> makeOpenGlRenderer(const Scene& scene, const std::string& card) {
  return std::make_unique<OpenGlRenderer>(scene, card);
}

}  // namespace weft::bench
