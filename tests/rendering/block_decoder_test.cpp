// The BC6H and BC7 decoders, which must be bit-exact (§19.5.13-14), against Mesa's on random blocks.
#include <gtest/gtest.h>

#include <random>
#include <vector>

#include "opengl.h"
#include "support/renderer.h"

namespace weft::test {
namespace {

constexpr uint32_t kBlocksAcross = 256;
constexpr uint32_t kEdge = 4 * kBlocksAcross;
constexpr size_t kBlockBytes = 16;
constexpr int kHalfMinusZero = 0x8000;

std::vector<uint8_t> randomBlocks() {
  std::mt19937 random(1);
  std::vector<uint8_t> blocks(kBlockBytes * kBlocksAcross * kBlocksAcross);
  for (uint8_t& byte : blocks) byte = random();
  return blocks;
}

Image loadEveryTexel(DXGI_FORMAT format, const std::vector<uint8_t>& blocks) {
  Renderer renderer(Adapter::Cpu);
  renderer.useTarget(
      kEdge, kEdge,
      format == DXGI_FORMAT_BC7_UNORM ? DXGI_FORMAT_R8G8B8A8_UNORM : DXGI_FORMAT_R16G16B16A16_FLOAT);
  renderer.useStandardPipeline();
  renderer.usePixelShader(
      "Texture2D t; float4 main(float4 p : SV_Position) : SV_Target { return t.Load(int3(p.xy, 0)); }");
  renderer.useTexture(renderer.makeTexture(kEdge, kEdge, format, blocks).Get());
  renderer.fill();
  return renderer.read();
}

template <typename T>
void expectMesaAgrees(DXGI_FORMAT format, GLenum glFormat, GLenum glType,
                      const std::vector<uint8_t>& blocks) {
  const bench::OpenGlContext context(1, 1);
  const std::vector<T> ours = loadEveryTexel(format, blocks).all<T>();
  std::vector<T> theirs(ours.size());
  GLuint texture = 0;
  glCreateTextures(GL_TEXTURE_2D, 1, &texture);
  glTextureStorage2D(texture, 1, glFormat, kEdge, kEdge);
  glCompressedTextureSubImage2D(texture, 0, 0, 0, kEdge, kEdge, glFormat, blocks.size(), blocks.data());
  glGetTextureImage(texture, 0, GL_RGBA, glType, theirs.size() * sizeof(T), theirs.data());
  for (size_t i = 0; i < ours.size(); ++i) {
    // Mesa keeps the sign of a value that scales to zero, which §19.5.13.10 drops.
    if (ours[i] == (sizeof(T) == 2 && +theirs[i] == kHalfMinusZero ? 0 : theirs[i])) continue;
    const size_t x = i / 4 % kEdge, y = i / 4 / kEdge;
    FAIL() << "Channel " << i % 4 << " of texel " << x << ", " << y << " is " << +ours[i] << ", not "
           << +theirs[i] << "; its block starts with "
           << +blocks[(y / 4 * kBlocksAcross + x / 4) * kBlockBytes];
  }
}

TEST(BlockDecoder, Bc7MatchesMesaInEveryMode) {
  std::vector<uint8_t> blocks = randomBlocks();
  for (size_t i = 0; i < blocks.size() / kBlockBytes; ++i) {
    uint8_t& first = blocks[i * kBlockBytes];
    first = (first | 1) << (i % 8);
  }
  expectMesaAgrees<uint8_t>(DXGI_FORMAT_BC7_UNORM, GL_COMPRESSED_RGBA_BPTC_UNORM, GL_UNSIGNED_BYTE, blocks);
}

TEST(BlockDecoder, UnsignedBc6hMatchesMesaInEveryMode) {
  expectMesaAgrees<uint16_t>(DXGI_FORMAT_BC6H_UF16, GL_COMPRESSED_RGB_BPTC_UNSIGNED_FLOAT, GL_HALF_FLOAT,
                             randomBlocks());
}

TEST(BlockDecoder, SignedBc6hMatchesMesaInEveryMode) {
  expectMesaAgrees<uint16_t>(DXGI_FORMAT_BC6H_SF16, GL_COMPRESSED_RGB_BPTC_SIGNED_FLOAT, GL_HALF_FLOAT,
                             randomBlocks());
}

}  // namespace
}  // namespace weft::test
