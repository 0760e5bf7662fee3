// From process start to the first pixel, through OpenGL on llvmpipe.
#include "opengl.h"
#include "first_pixel.h"

namespace weft::bench::first_pixel {
namespace {

constexpr const char* kVertexShader = R"(#version 450 core
layout(location = 0) in vec4 corner;
out vec3 pixelPosition;
out vec2 pixelUv;
void main() {
  pixelPosition = vec3(corner.xy, 0);
  gl_Position = vec4(pixelPosition, 1);
  pixelUv = corner.zw;
}
)";

constexpr const char* kPixelHead = R"(#version 450 core
layout(binding = 0) uniform sampler2D colorMap;
layout(binding = 1) uniform sampler2D normalMap;
layout(binding = 2) uniform sampler2D glossMap;
layout(std140, binding = 0) uniform Constants { vec4 constants[16]; };
#define SAMPLE(map, uv) texture(map, uv)
#define SAMPLE_TOP(map, uv) textureLod(map, uv, 0.0)
#define float2 vec2
#define float3 vec3
#define float4 vec4
#define lerp mix
#define ddx dFdx
#define atan2 atan
#define saturate(x) clamp(x, 0.0, 1.0)
)";

constexpr const char* kPixelTail = R"(
in vec3 pixelPosition;
in vec2 pixelUv;
out vec4 target;
void main() { target = shade(pixelPosition, pixelUv); }
)";

void bindShaders(const char* shaderText) {
  const GLuint program = glCreateProgram();
  const auto attach = [program](GLenum stage, const std::string& text) {
    const GLuint shader = glCreateShader(stage);
    const char* const source = text.c_str();
    glShaderSource(shader, 1, &source, nullptr);
    glCompileShader(shader);
    glAttachShader(program, shader);
  };
  attach(GL_VERTEX_SHADER, kVertexShader);
  attach(GL_FRAGMENT_SHADER, std::string(kPixelHead) + shaderText + kPixelTail);
  glLinkProgram(program);
  GLint linked = GL_FALSE;
  glGetProgramiv(program, GL_LINK_STATUS, &linked);
  if (!linked) throw std::runtime_error("Cannot build the shaders. MESA_GLSL=errors says why.");
  glUseProgram(program);
}

void bindBuffers() {
  const auto upload = [](const auto& contents) {
    GLuint buffer = 0;
    glCreateBuffers(1, &buffer);
    glNamedBufferStorage(buffer, sizeof contents, &contents, 0);
    return buffer;
  };
  GLuint array = 0;
  glCreateVertexArrays(1, &array);
  glVertexArrayVertexBuffer(array, 0, upload(kCorners), 0, sizeof kCorners[0]);
  glEnableVertexArrayAttrib(array, 0);
  glBindVertexArray(array);
  glBindBufferBase(GL_UNIFORM_BUFFER, 0, upload(constants()));
}

void bindTexture() {
  GLuint texture = 0;
  glCreateTextures(GL_TEXTURE_2D, 1, &texture);
  glTextureStorage2D(texture, kTextureLevels, GL_RGBA8, kTextureEdge, kTextureEdge);
  for (uint32_t level = 0; level < kTextureLevels; ++level) {
    const uint32_t edge = kTextureEdge >> level;
    glTextureSubImage2D(texture, level, 0, 0, edge, edge, GL_RGBA, GL_UNSIGNED_BYTE,
                        textureLevel(level).data());
  }
  glTextureParameteri(texture, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
  const GLuint textures[] = {texture, texture, texture};
  glBindTextures(0, std::size(textures), textures);
}

void draw(const char* shaderText) {
  const OpenGlContext context(kTargetEdge, kTargetEdge);
  glClipControl(GL_UPPER_LEFT, GL_ZERO_TO_ONE);
  glDisable(GL_DITHER);
  bindShaders(shaderText);
  bindBuffers();
  bindTexture();

  glClear(GL_COLOR_BUFFER_BIT);
  glDrawArrays(GL_TRIANGLES, 0, std::size(kCorners));
  Texel pixel{};
  glReadPixels(kTargetEdge / 2, kTargetEdge / 2, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel.data());
  report(pixel);
}

}  // namespace
}  // namespace weft::bench::first_pixel

int main(int argc, char** argv) {
  return weft::bench::first_pixel::run(argc, argv, weft::bench::first_pixel::draw);
}
