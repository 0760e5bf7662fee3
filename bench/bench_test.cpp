// The benchmark's arithmetic, its order of turns and its reports.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sched.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <nlohmann/json.hpp>

#include "child.h"
#include "gpu_speed.h"
#include "measure.h"
#include "opengl.h"
#include "report.h"
#include "speed.h"
#include "supersampler.h"

namespace weft::bench {
namespace {

using sample::Image;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

std::string orderOfFrames(const Schedule& schedule) {
  std::string log;
  const auto drawFrame = [&](size_t side) {
    log += "ab"[side];
    return FrameTime();
  };
  timeFrames(2, drawFrame, schedule);
  return log;
}

SceneResult resultWithRatio(double ratio, double psnr = 50) {
  return {"scene", FrameTime{10, 20}, FrameTime{10 * ratio, 20}, psnr, 40};
}

TEST(Measure, SidesWarmUpAndThenAlternate) {
  EXPECT_EQ(orderOfFrames({.warmUpFrames = 1, .rounds = 3, .framesPerRound = 2}), "abaabbbbaaaabb");
}

TEST(Measure, ATurnThatIsOverItsLimitStillDrawsOneFrame) {
  EXPECT_EQ(orderOfFrames({.warmUpFrames = 0, .rounds = 2, .framesPerRound = 9, .turnLimit = 0}), "abba");
}

TEST(Measure, TheMedianIgnoresOutliers) {
  EXPECT_EQ(median({900, 2, 1}), 2);
  EXPECT_EQ(median({4, 900, 2, 1}), 3);
}

TEST(Psnr, FollowsItsDefinition) {
  const Image grey(2, 2, {100, 100, 100});
  EXPECT_TRUE(std::isinf(psnr(grey, Image(2, 2, {100, 100, 100, 0}))));
  EXPECT_DOUBLE_EQ(psnr(grey, Image(2, 2, {151, 49, 151})), 20 * std::log10(255.0 / 51));
  EXPECT_THROW(psnr(grey, Image(4, 1)), std::invalid_argument);
}

TEST(Report, TheMeanOfRatiosIsGeometric) {
  const std::string foot = tableFoot({resultWithRatio(2), resultWithRatio(32), resultWithRatio(8)});
  EXPECT_THAT(foot, ContainsRegex("geometric mean +8.00 +1.00"));
  EXPECT_THAT(foot, ContainsRegex("without best +4.00 +1.00"));
}

TEST(Report, PicturesBelowTheThresholdDisagree) {
  EXPECT_THAT(tableRow(resultWithRatio(1, 39.9)), HasSubstr("pictures disagree"));
  EXPECT_THAT(tableRow(resultWithRatio(1, 40)), Not(HasSubstr("pictures disagree")));
}

TEST(Report, JsonHasRatiosOnlyWhenBothSidesRan) {
  const SceneResult alone{.name = "alone", .weft = FrameTime{1, 2}};
  const auto report = nlohmann::json::parse(jsonReport({}, {resultWithRatio(3), alone}));
  EXPECT_EQ(report.at("scenes")[0].at("ratio"), 3);
  EXPECT_EQ(report.at("scenes")[1].at("weft").at("cpu_ms"), 2);
  EXPECT_FALSE(report.at("scenes")[1].contains("ratio"));
}

TEST(Report, ATableIsMarkdownOrRowsOfJson) {
  const Table table{"", {{"name", "Name"}, {"ms", "Time", 2}}, {{"first", 12.345678}, {"b", Figure()}}};
  EXPECT_EQ(toMarkdown(table),
            "| Name  |  Time |\n"
            "|-------|------:|\n"
            "| first | 12.35 |\n"
            "| b     |       |\n");
  EXPECT_EQ(nlohmann::json::parse(jsonReport({}, {}, {{"study", table}})).at("study"),
            nlohmann::json::parse(R"([{"name": "first", "ms": 12.345678}, {"name": "b"}])"));
}

TEST(Report, TheHashIsXxh3OfEveryByte) {
  EXPECT_EQ(hashOf({}), "2d06800538d394c2");
  Image picture(3, 3);
  picture.at(2, 2).a = 254;
  EXPECT_NE(hashOf(picture), hashOf(Image(3, 3)));
}

TEST(Child, GetsItsSetupAndLeavesOursAlone) {
  unsetenv("__EGL_VENDOR_LIBRARY_FILENAMES");
  Child child({.threads = 1, .confined = true, .vendorFile = "vendor", .cacheFolder = "caches"},
              [](int socket) {
                cpu_set_t processors;
                sched_getaffinity(0, sizeof processors, &processors);
                dprintf(socket, "%d", CPU_COUNT(&processors));
                for (const char* name :
                     {"WEFT_THREADS", "LP_NUM_THREADS", "__EGL_VENDOR_LIBRARY_FILENAMES", "XDG_CACHE_HOME"}) {
                  dprintf(socket, " %s", std::getenv(name));
                }
              });
  EXPECT_EQ(child.finish(), "1 1 1 vendor caches");
  EXPECT_EQ(std::getenv("__EGL_VENDOR_LIBRARY_FILENAMES"), nullptr);
}

TEST(Child, ADeathIsReportedWithItsSide) {
  Child child({.side = Side::Llvmpipe}, [](int) { std::raise(SIGKILL); });
  char byte = 0;
  EXPECT_THAT([&] { child.receive(&byte, 1); },
              ThrowsMessage<std::runtime_error>("The llvmpipe process failed: Killed."));
}

TEST(Child, OneThatStaysSilentIsStopped) {
  Child child({.side = Side::CardOpenGl, .timeout = 1}, [](int) { pause(); });
  EXPECT_THAT([&] { child.finish(); },
              ThrowsMessage<std::runtime_error>("The OpenGL process did not answer in 1 s."));
}

TEST(Child, DrawsOnTheCpuAdapterUnlessAskedForTheGpu) {
  const auto adapterOf = [](const weft::bench::Setup& setup) {
    return Child(setup,
                 [&](int socket) {
                   setenv("WEFT_ADAPTER", setup.gpu ? "cpu" : "gpu", 1);
                   adopt(setup);
                   dprintf(socket, "%s", std::getenv("WEFT_ADAPTER"));
                 })
        .finish();
  };
  EXPECT_EQ(adapterOf({}), "cpu");
  EXPECT_EQ(adapterOf({.gpu = true}), "gpu");
}

TEST(Gpu, OpenGlIsMatchedToTheAdapterByTheModel) {
  EXPECT_TRUE(isSameCard("NVIDIA H200/PCIe/SSE2", "NVIDIA H200"));
  EXPECT_TRUE(isSameCard("AMD Radeon RX 6800 (radeonsi, navi21)", "AMD Radeon RX 6800 (RADV NAVI21)"));
  EXPECT_TRUE(isSameCard("Mesa Intel(R) UHD Graphics 620 (KBL GT2)", "Intel(R) UHD Graphics 620 (KBL GT2)"));
  EXPECT_FALSE(isSameCard("llvmpipe (LLVM 15.0.6, 256 bits)", "NVIDIA H200"));
}

TEST(Gpu, RatiosAreWeftsTimeOverOpenGlsAndSkipWhatFailed) {
  const std::vector<GpuResult> results = {{"a", {FrameTime{2}}, {FrameTime{3}}, {FrameTime{1}}},
                                          {"b", {FrameTime{16}}, {.error = "It broke."}, {FrameTime{2}}}};
  const auto report = nlohmann::json::parse(jsonReport(GpuConditions(), results));
  EXPECT_DOUBLE_EQ(report.at("geometric_mean_time_ratio"), 4);
  EXPECT_DOUBLE_EQ(report.at("geometric_mean_time_ratio_d3d12"), 3);
  EXPECT_EQ(report.at("scenes")[1].at("weft_d3d12").at("error"), "It broke.");
  EXPECT_THAT(tableRow(results[1]), HasSubstr("It broke."));
}

TEST(Gpu, EitherApisPictureCanDisagree) {
  GpuResult result{.direct3D11 = {.psnr = 40}, .direct3D12 = {.psnr = 40}, .requiredPsnr = 40};
  EXPECT_EQ(result.remark(), "");
  result.direct3D12.psnr = 39;
  EXPECT_THAT(result.remark(), HasSubstr("disagree"));
}

TEST(Gpu, ASceneThatCannotBeBuiltOrDrawnIsReportedNotThrown) {
  Options options{.scenes = {{"broken", "", []() -> Scene { throw std::runtime_error("No model."); }},
                             {"empty", "", [] { return Scene(); }}},
                  .weft = false};
  const auto scenes = buildScenes(options);
  EXPECT_EQ(measureGpuSpeed("broken", scenes[0], options, "no card").remark(), "No model.");
  EXPECT_EQ(measureGpuSpeed("empty", scenes[1], options, "no card").remark(), "The OpenGL process failed.");
}

TEST(Setup, APrefixWithoutMesaIsRefused) {
  const TemporaryFolder folder;
  EXPECT_THAT([&] { writeVendorFile(folder.path(), folder); },
              ThrowsMessage<std::runtime_error>(HasSubstr("no Mesa")));
}

/// A square on the left half of a screen of 4x2 pixels. Its 2x2 texture is black but for a red top left
/// texel.
Scene halfCovered(float repeats) {
  Scene scene;
  scene.meshes = {{.vertices = {{.uv = {0, 0}}, {.uv = {repeats, repeats}}}}};
  MipLevel level{2, 2, 8, std::vector<uint8_t>(16)};
  level.bytes[0] = 160;
  scene.textures = {{TextureFormat::Rgba8, 4, 2}, {TextureFormat::Rgba8, 2, 2, 1, {level}}};
  scene.materials = {{1}};
  Draw draw;
  draw.constants.world[0].x = 0.5F;
  draw.constants.world[3].x = -0.5F;
  scene.passes.emplace_back(MeshPass{.draws = {draw}});
  return scene;
}

TEST(Supersampler, IntegratesTheBilinearTentOverThePixel) {
  // Along each axis, three quarters of a texel's tent lie in its own pixel.
  const Scene scene = halfCovered(1);
  const Supersampler supersampler(scene);
  EXPECT_NEAR(supersampler.colorAt(0, 0).value().r, 160 * 0.75 * 0.75, 0.2);
  EXPECT_NEAR(supersampler.colorAt(1, 0).value().r, 160 * 0.25 * 0.75, 0.2);
  EXPECT_NEAR(supersampler.colorAt(1, 1).value().r, 160 * 0.25 * 0.25, 0.2);
  EXPECT_FALSE(supersampler.colorAt(2, 0));
}

TEST(Supersampler, ATextureThatRepeatsWithTheRaysGivesItsMean) {
  const Scene scene = halfCovered(2 * Supersampler::kRaysAcross);
  EXPECT_NEAR(Supersampler(scene).colorAt(1, 1).value().r, 160 / 4.0, 4);
}

}  // namespace
}  // namespace weft::bench
