// Holds adapters against the reference, and the CPU adapter against itself on other numbers of threads.
#include "rendering/random_scene.h"

#include <cmath>

#include "rendering/formats.h"
#include "rendering/old_lavapipe.h"
#include "support/fixture.h"
#include "support/random.h"

namespace weft::test {
namespace {

/// Depth formats give their depth and their stencil.
std::array<double, 4> valuesAt(const Outcome& outcome, UINT x, UINT y) {
  const Image& image = outcome.image;
  switch (outcome.format) {
    case DXGI_FORMAT_D16_UNORM: return {image.at<uint16_t>(x, y) / 65535.0};
    case DXGI_FORMAT_D32_FLOAT: return {image.at<float>(x, y)};
    case DXGI_FORMAT_D24_UNORM_S8_UINT:
      return {(image.at<uint32_t>(x, y) & 0xFFFFFF) / 16777215.0,
              static_cast<double>(image.address(x, y, 4)[3])};
    case DXGI_FORMAT_D32_FLOAT_S8X24_UINT:
      return {image.at<float>(x, y), static_cast<double>(image.address(x, y, 8)[4])};
    // Rounding errors are even in the encoded values.
    case DXGI_FORMAT_R8G8B8A8_UNORM_SRGB:
      return testFormat(DXGI_FORMAT_R8G8B8A8_UNORM).decode(image.address(x, y, 1));
    // One step of a 2-bit alpha is too coarse to compare.
    case DXGI_FORMAT_R10G10B10A2_UNORM: {
      const auto [r, g, b, a] = testFormat(outcome.format).decode(image.address(x, y, 1));
      return {r, g, b};
    }
    default: return testFormat(outcome.format).decode(image.address(x, y, 1));
  }
}

testing::AssertionResult agree(const Outcome& actual, const Outcome& expected) {
  size_t differing = 0;
  testing::Message first;
  for (UINT y = 0; y < expected.image.height; ++y) {
    for (UINT x = 0; x < expected.image.width; ++x) {
      const size_t bytes = expected.image.texelBytes;
      if (std::memcmp(actual.image.address(x, y, bytes), expected.image.address(x, y, bytes), bytes) == 0)
        continue;
      const std::array<double, 4> got = valuesAt(actual, x, y);
      const std::array<double, 4> wanted = valuesAt(expected, x, y);
      bool same = true;
      for (size_t c = 0; c < got.size(); ++c) {
        same &= std::abs(got[c] - wanted[c]) <= expected.tolerance * std::max(1.0, std::abs(wanted[c]));
      }
      if (same || differing++ != 0) continue;
      first << "(" << x << ", " << y << ") is " << testing::PrintToString(got) << ", not "
            << testing::PrintToString(wanted);
    }
  }
  if (differing == 0) return testing::AssertionSuccess();
  return testing::AssertionFailure() << differing << " of " << expected.image.width << "x"
                                     << expected.image.height << " pixels of format " << expected.format
                                     << " differ; " << first;
}

std::vector<Outcome> drawOn(Adapter adapter, Scene scene, uint32_t seed) {
  Renderer renderer(adapter);
  return scene(renderer, seed);
}

void expectAgreement(Scene scene, uint32_t count, Adapter adapter = Adapter::Cpu) {
  for (const uint32_t seed : seeds(count)) {
    const std::vector<Outcome> expected = drawOn(Adapter::Reference, scene, seed);
    const std::vector<Outcome> actual = drawOn(adapter, scene, seed);
    for (size_t i = 0; i < expected.size(); ++i) {
      EXPECT_TRUE(agree(actual[i], expected[i])) << "seed " << seed << ", target " << i;
    }
  }
}

TEST(CpuAgainstReference, MixedScenes) { expectAgreement(drawMixedScene, 14); }
TEST(CpuAgainstReference, CrowdedScenes) { expectAgreement(drawCrowdedScene, 2); }
TEST(CpuAgainstReference, MultisampledScenes) { expectAgreement(drawMultisampledScene, 6); }
TEST(CpuAgainstReference, SmoothScenes) { expectAgreement(drawSmoothScene, 5); }
TEST(CpuAgainstReference, StagedScenes) { expectAgreement(drawStagedScene, 6); }

TEST(AgainstReference, ExactScenes) {
  const Adapter adapter = gpuOr(Adapter::Cpu);
  expectAgreement(drawExactScene, adapter == Adapter::Gpu ? 8 : 2, adapter);
}

TEST(AgainstReference, ExactMultisampledScenes) {
  const Adapter adapter = gpuOr(Adapter::Cpu);
  if (adapter == Adapter::Gpu && onOldLavapipe(Renderer(adapter)))
    GTEST_SKIP() << "This lavapipe covers other samples than Mesa 26.2 does for the same commands.";
  expectAgreement(drawExactMultisampledScene, adapter == Adapter::Gpu ? 4 : 1, adapter);
}

/// A device reads the variable when it is created.
std::vector<Outcome> drawWith(const char* threads, Scene scene, uint32_t seed) {
  const Variable count("WEFT_THREADS", threads);
  return drawOn(Adapter::Cpu, scene, seed);
}

TEST(CpuThreads, AFrameIsTheSameBytesOnOneTwoAndSeven) {
  for (const Scene scene :
       {drawMixedScene, drawCrowdedScene, drawSmoothScene, drawMultisampledScene, drawStagedScene}) {
    const std::vector<Outcome> expected = drawWith("1", scene, 3);
    for (const char* threads : {"2", "7"}) {
      const std::vector<Outcome> actual = drawWith(threads, scene, 3);
      for (size_t i = 0; i < expected.size(); ++i) {
        EXPECT_TRUE(actual[i].image.bytes == expected[i].image.bytes) << threads << " threads, target " << i;
      }
    }
  }
}

}  // namespace
}  // namespace weft::test
