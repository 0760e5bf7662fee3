// Runs the demo, and checks its picture for what each filter must do to the floor.
#include <gtest/gtest.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <set>
#include <stdexcept>

#include "common/image.h"
#include "support/adapters.h"

namespace sample {
namespace {

using weft::test::Adapter;

const Adapter kTested = gpuOr(Adapter::Cpu);

enum View { Point, Bilinear, Trilinear, Anisotropic };

/// A rectangle within a view.
struct Area {
  uint32_t left, top, width, height;
};

constexpr Area kWholeView{0, 0, 600, 400};
constexpr Area kTitle{16, 10, 70, 24};
constexpr Area kBonnet{280, 140, 60, 25};
constexpr Area kHorizon{400, 104, 200, 2};
constexpr Area kFarFloor{400, 135, 200, 15};
constexpr Area kNearFloor{0, 340, 600, 60};

// The floor's colours, and how many of each 256 texels have them.
constexpr std::pair<Rgba, int> kFloorTexels[] = {
    {{238, 228, 208}, 114}, {{34, 44, 62}, 112}, {{200, 78, 44}, 30}};

Image runDemo(const std::string& adapter) {
  const std::string path = testing::TempDir() + "weft-filtering-" + std::to_string(getpid()) + ".png";
  const std::string command = "WEFT_ADAPTER=" + adapter + " '" DEMO "' '" + path + "' >/dev/null";
  if (std::system(command.c_str()) != 0) throw std::runtime_error(command + " failed.");
  Image picture = loadImage(path);
  std::remove(path.c_str());
  return picture;
}

Image crop(const Image& picture, View view, Area area) {
  const uint32_t left = view % 2 * (picture.width - kWholeView.width) + area.left;
  const uint32_t top = view / 2 * (picture.height - kWholeView.height) + area.top;
  Image part(area.width, area.height);
  for (uint32_t y = 0; y < area.height; ++y) {
    for (uint32_t x = 0; x < area.width; ++x) part.at(x, y) = picture.at(left + x, top + y);
  }
  return part;
}

Image look(View view, Area area) {
  static const Image picture = runDemo(settingOf(kTested));
  return crop(picture, view, area);
}

double mean(const Image& image, uint8_t Rgba::* channel) {
  double sum = 0;
  for (const Rgba& pixel : image.pixels) sum += pixel.*channel;
  return sum / image.pixels.size();
}

/// The standard deviation of green.
double contrast(const Image& image) {
  const double centre = mean(image, &Rgba::g);
  double sum = 0;
  for (const Rgba& pixel : image.pixels) sum += std::pow(pixel.g - centre, 2);
  return std::sqrt(sum / image.pixels.size());
}

std::set<int> greens(const Image& image) {
  std::set<int> values;
  for (const Rgba& pixel : image.pixels) values.insert(pixel.g);
  return values;
}

/// Every value here lies on the curved part of the sRGB function.
double meanOfFloorInLinearLight(uint8_t Rgba::* channel) {
  double linear = 0;
  for (const auto& [color, count] : kFloorTexels) {
    linear += std::pow((color.*channel / 255.0 + 0.055) / 1.055, 2.4) * count / 256;
  }
  return 255 * (1.055 * std::pow(linear, 1 / 2.4) - 0.055);
}

TEST(FilteringDemo, EveryViewHasATitleAndAGreenJeep) {
  for (const View view : {Point, Bilinear, Trilinear, Anisotropic}) {
    EXPECT_TRUE(greens(look(view, kTitle)).contains(255)) << view;
    const Image bonnet = look(view, kBonnet);
    EXPECT_GT(mean(bonnet, &Rgba::g), mean(bonnet, &Rgba::r) + 10) << view;
    EXPECT_GT(mean(bonnet, &Rgba::g), mean(bonnet, &Rgba::b) + 10) << view;
  }
}

TEST(FilteringDemo, OnlyPointFilteringKeepsToTheTexturesOwnColours) {
  for (const Area area : {kNearFloor, kHorizon})
    EXPECT_EQ(greens(look(Point, area)), (std::set{44, 78, 228}));
  for (const View view : {Bilinear, Trilinear, Anisotropic}) {
    EXPECT_GT(greens(look(view, kNearFloor)).size(), 100U) << view;
  }
}

TEST(FilteringDemo, MipmapsFadeTheHorizonToTheMeanColour) {
  for (const View view : {Bilinear, Trilinear, Anisotropic}) {
    const Image horizon = look(view, kHorizon);
    EXPECT_LT(contrast(horizon), 1) << view;
    for (const auto channel : {&Rgba::r, &Rgba::g, &Rgba::b}) {
      EXPECT_NEAR(mean(horizon, channel), meanOfFloorInLinearLight(channel), 1.5) << view;
    }
  }
}

TEST(FilteringDemo, AnisotropicFilteringKeepsDetailThatTrilinearLoses) {
  const double anisotropic = contrast(look(Anisotropic, kFarFloor));
  EXPECT_GT(anisotropic, 4 * contrast(look(Trilinear, kFarFloor)));
  EXPECT_LT(anisotropic, contrast(look(Point, kFarFloor)));
}

TEST(FilteringDemo, BlendingMipLevelsChangesThePicture) {
  constexpr Area kMiddleFloor{400, 170, 200, 80};
  EXPECT_LT(psnr(look(Bilinear, kMiddleFloor), look(Trilinear, kMiddleFloor)), 35);
}

/// Leaves out the point view, whose horizon is noise that the last bit of a coordinate changes.
void expectSameFilteredViews(const Image& other) {
  for (const View view : {Bilinear, Trilinear, Anisotropic}) {
    // Hardware may approximate the footprint of anisotropic filtering (§7.18.11).
    if (view == Anisotropic && kTested == Adapter::Gpu) continue;
    // It may approximate the level of detail too, which moves the bilinear view's steps between levels.
    const int least = view == Bilinear && kTested == Adapter::Gpu ? 35 : 40;
    EXPECT_GT(psnr(look(view, kWholeView), crop(other, view, kWholeView)), least) << view;
  }
}

TEST(FilteringDemo, TheReferenceAdapterAgrees) { expectSameFilteredViews(runDemo("reference")); }

TEST(FilteringDemo, ThePublishedPictureIsCurrent) {
  SCOPED_TRACE("To renew it: ./dev demo docs/images/filtering.png");
  expectSameFilteredViews(loadImage(PUBLISHED_PICTURE));
}

}  // namespace
}  // namespace sample
