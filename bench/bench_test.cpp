// The benchmark's arithmetic, its order of turns and its reports.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "measure.h"
#include "report.h"

namespace weft::bench {
namespace {

using sample::Image;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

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

}  // namespace
}  // namespace weft::bench
