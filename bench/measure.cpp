// The timing loop and its statistics.
#include "measure.h"

#include <algorithm>
#include <cmath>
#include <ctime>

namespace weft::bench {
namespace {

double milliseconds(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return 1e3 * now.tv_sec + 1e-6 * now.tv_nsec;
}

struct Samples {
  std::vector<double> elapsed;
  std::vector<double> cpu;
};

void timeFrame(Renderer& renderer, Samples& samples) {
  const double cpuStart = milliseconds(CLOCK_PROCESS_CPUTIME_ID);
  const double start = milliseconds(CLOCK_MONOTONIC);
  renderer.drawFrame();
  samples.elapsed.push_back(milliseconds(CLOCK_MONOTONIC) - start);
  samples.cpu.push_back(milliseconds(CLOCK_PROCESS_CPUTIME_ID) - cpuStart);
}

void takeTurn(Renderer& renderer, const Schedule& schedule, Samples& samples) {
  const double deadline = milliseconds(CLOCK_MONOTONIC) + schedule.turnLimit;
  for (uint32_t frame = 0; frame < schedule.framesPerRound; ++frame) {
    timeFrame(renderer, samples);
    if (milliseconds(CLOCK_MONOTONIC) >= deadline) break;
  }
}

}  // namespace

std::vector<FrameTime> timeFrames(const std::vector<Renderer*>& renderers, const Schedule& schedule) {
  for (Renderer* renderer : renderers) {
    for (uint32_t frame = 0; frame < schedule.warmUpFrames; ++frame) renderer->drawFrame();
  }
  std::vector<Samples> samples(renderers.size());
  for (uint32_t round = 0; round < schedule.rounds; ++round) {
    for (size_t turn = 0; turn < renderers.size(); ++turn) {
      const size_t i = round % 2 == 0 ? turn : renderers.size() - 1 - turn;
      takeTurn(*renderers[i], schedule, samples[i]);
    }
  }
  std::vector<FrameTime> times;
  times.reserve(samples.size());
  for (const Samples& frames : samples) times.push_back({median(frames.elapsed), median(frames.cpu)});
  return times;
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

double geometricMean(const std::vector<double>& values) {
  double sum = 0;
  for (const double value : values) sum += std::log(value);
  return std::exp(sum / values.size());
}

}  // namespace weft::bench
