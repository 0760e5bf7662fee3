// Draws a scene through OpenGL on llvmpipe.
#include <cstddef>
#include <fstream>
#include <glm/gtc/type_ptr.hpp>
#include <iterator>
#include <stdexcept>

#include "llvmpipe.h"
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

GLuint buildProgram(const std::string& name) {
  const std::string body = readShader("common") + "#line 1\n" + readShader(name);
  const GLuint program = glCreateProgram();
  std::string messages;
  for (const GLenum stage : {GL_VERTEX_SHADER, GL_FRAGMENT_SHADER}) {
    const char* const parts[] = {"#version 450 core\n",
                                 stage == GL_VERTEX_SHADER ? "#define VERTEX_STAGE\n" : "", body.c_str()};
    const GLuint shader = glCreateShader(stage);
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
  if (!linked) throw std::runtime_error("Cannot build the shader " + name + ".glsl.\n" + messages);
  return program;
}

template <typename Element>
GLuint uploadBuffer(const std::vector<Element>& elements) {
  GLuint buffer = 0;
  glCreateBuffers(1, &buffer);
  glNamedBufferStorage(buffer, elements.size() * sizeof(Element), elements.data(), 0);
  return buffer;
}

GLuint uploadMesh(const sample::Mesh& mesh) {
  GLuint array = 0;
  glCreateVertexArrays(1, &array);
  glVertexArrayVertexBuffer(array, 0, uploadBuffer(mesh.vertices), 0, sizeof(Vertex));
  glVertexArrayElementBuffer(array, uploadBuffer(mesh.indices));
  const auto describe = [array](GLuint location, GLint components, GLuint offset) {
    glEnableVertexArrayAttrib(array, location);
    glVertexArrayAttribFormat(array, location, components, GL_FLOAT, GL_FALSE, offset);
    glVertexArrayAttribBinding(array, location, 0);
  };
  describe(0, 3, offsetof(Vertex, position));
  describe(1, 3, offsetof(Vertex, normal));
  describe(2, 2, offsetof(Vertex, uv));
  return array;
}

GLuint uploadTexture(const Texture& texture, Filter filter) {
  const bool compressed = texture.format == TextureFormat::Bc1;
  const GLenum format = compressed ? GL_COMPRESSED_RGBA_S3TC_DXT1_EXT : GL_RGBA8;
  const auto levelCount = static_cast<GLint>(texture.levels.size());
  GLuint name = 0;
  glCreateTextures(GL_TEXTURE_2D, 1, &name);
  glTextureStorage2D(name, levelCount, format, texture.levels[0].width, texture.levels[0].height);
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

class OpenGlRenderer final : public Renderer {
 public:
  explicit OpenGlRenderer(const Scene& scene)
      : scene_(scene), context_(kWidth, kHeight), program_(buildProgram(scene.shader)) {
    // Direct3D's conventions, so that both APIs take the same matrices and fill memory in the same order.
    glClipControl(GL_UPPER_LEFT, GL_ZERO_TO_ONE);
    glDisable(GL_DITHER);
    glEnable(GL_CULL_FACE);
    glClearColor(scene.clearColor.r, scene.clearColor.g, scene.clearColor.b, scene.clearColor.a);
    if (scene.compositing == Compositing::DepthTest) {
      context_.attachDepthBuffer();
      glEnable(GL_DEPTH_TEST);
    } else {
      glEnable(GL_BLEND);
      glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    }
    glUseProgram(program_);
    for (const sample::Mesh& mesh : scene.meshes) meshes_.push_back(uploadMesh(mesh));
    for (const Texture& texture : scene.textures) textures_.push_back(uploadTexture(texture, scene.filter));
  }

  void drawFrame() override {
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    const FrameConstants& frame = scene_.constants;
    glUniformMatrix4fv(viewProjection_, 1, GL_FALSE, glm::value_ptr(frame.viewProjection));
    glUniform4fv(eye_, 1, glm::value_ptr(frame.eye));
    glUniform4fv(lightPositions_, kLightCount, glm::value_ptr(frame.lightPositions[0]));
    glUniform4fv(lightColors_, kLightCount, glm::value_ptr(frame.lightColors[0]));
    const Draw* previous = nullptr;
    for (const Draw& draw : scene_.draws) {
      if (!previous || draw.mesh != previous->mesh) glBindVertexArray(meshes_[draw.mesh]);
      if (!previous || draw.material != previous->material) bind(scene_.materials[draw.material]);
      glUniformMatrix4fv(world_, 1, GL_FALSE, glm::value_ptr(draw.constants.world));
      glUniform4fv(tint_, 1, glm::value_ptr(draw.constants.tint));
      glDrawElements(GL_TRIANGLES, scene_.meshes[draw.mesh].indices.size(), GL_UNSIGNED_INT, nullptr);
      previous = &draw;
    }

    sample::Rgba firstPixel;
    glReadPixels(0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &firstPixel);
  }

  sample::Image readPicture() override { return context_.readPixels(); }

 private:
  void bind(const Material& material) const {
    for (GLuint slot = 0; slot < material.size(); ++slot) glBindTextureUnit(slot, textures_[material[slot]]);
  }

  const Scene& scene_;
  LlvmpipeContext context_;
  GLuint program_;
  // A uniform that the shaders do not read has location -1, and OpenGL ignores writes to it.
  GLint viewProjection_ = glGetUniformLocation(program_, "viewProjection");
  GLint eye_ = glGetUniformLocation(program_, "eye");
  GLint lightPositions_ = glGetUniformLocation(program_, "lightPositions");
  GLint lightColors_ = glGetUniformLocation(program_, "lightColors");
  GLint world_ = glGetUniformLocation(program_, "world");
  GLint tint_ = glGetUniformLocation(program_, "tint");
  std::vector<GLuint> meshes_;
  std::vector<GLuint> textures_;
};

}  // namespace

std::unique_ptr<Renderer> makeOpenGlRenderer(const Scene& scene) {
  return std::make_unique<OpenGlRenderer>(scene);
}

}  // namespace weft::bench
