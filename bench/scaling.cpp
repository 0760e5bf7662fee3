// How frame time changes with the load and with the number of processors.
#include <algorithm>
#include <cmath>
#include <deque>
#include <map>

#include "child.h"
#include "studies.h"

namespace weft::bench {
namespace {

constexpr float kGrowth = 10;

/// These studies have many slow frames, so unless --frames is given their turns are short.
Schedule shortened(Schedule schedule) {
  constexpr double kTurnLimit = 100;
  if (std::isfinite(schedule.turnLimit)) schedule.turnLimit = kTurnLimit;
  schedule.warmUpFrames = std::min(schedule.warmUpFrames, 1U);
  return schedule;
}

struct Variant {
  const Scene* scene;
  uint32_t processors = 0;  ///< 0 leaves the threads and the affinity as they are.
};

/// For each variant, the frame time of each side. They all take turns.
std::vector<std::map<Side, Figure>> timeVariants(const std::vector<Variant>& variants,
                                                 const Options& options) {
  const std::vector<Setup> rivals = options.rivals();
  std::deque<RendererProcess> processes;
  for (const Variant& variant : variants) {
    for (Setup setup : rivals) {
      setup.confined = variant.processors != 0;
      if (setup.confined) setup.threads = variant.processors;
      processes.emplace_back(*variant.scene, setup);
    }
  }
  const std::vector<FrameTime> times = timeFrames(
      processes.size(), [&](size_t i) { return processes[i].timeFrame(); }, shortened(options.schedule));
  std::vector<std::map<Side, Figure>> results(variants.size());
  for (size_t i = 0; i < times.size(); ++i)
    results[i / rivals.size()][rivals[i % rivals.size()].side] = times[i].elapsed;
  return results;
}

}  // namespace

Table measureGrowth(const Options& options) {
  Table table{"Frame time with ten times the load, ms",
              {{"load", "Ten times the"},
               {"scene", "Scene"},
               {"weft_ms", "Weft"},
               {"weft_tenfold_ms", "Weft, tenfold"},
               {"weft_factor", "Factor"},
               {"llvmpipe_ms", "llvmpipe"},
               {"llvmpipe_tenfold_ms", "llvmpipe, tenfold"},
               {"llvmpipe_factor", "Factor"}}};
  for (const auto& [load, name, usualScene] :
       {std::tuple(Load::Triangles, "triangles", "spheres"), std::tuple(Load::Draws, "draws", "draws"),
        std::tuple(Load::Pixels, "pixels", "trilinear")}) {
    for (const SceneRecipe& recipe : scenesOr(options, {usualScene})) {
      const Scene light = recipe.build();
      const Scene heavy = scaled(light, load, kGrowth);
      auto times = timeVariants({{&light}, {&heavy}}, options);
      std::vector<Cell> row = {name, recipe.name};
      for (const Side side : {Side::Direct3D11, Side::Llvmpipe}) {
        row.insert(row.end(), {times[0][side], times[1][side], quotient(times[1][side], times[0][side])});
      }
      table.rows.push_back(row);
    }
  }
  return table;
}

Table measureThreads(const Options& options) {
  Table table{"Frame time on so many processors, ms",
              {{"scene", "Scene"},
               {"threads", "Threads", 0},
               {"weft_ms", "Weft"},
               {"weft_gain", "Gain", 2},
               {"llvmpipe_ms", "llvmpipe"},
               {"llvmpipe_gain", "Gain", 2},
               {"ratio", "Ratio", 2}}};
  for (const SceneRecipe& recipe : scenesOr(options, {"layers", "triangles", "spheres"})) {
    const Scene scene = recipe.build();
    std::vector<Variant> variants;
    for (uint32_t count = 1; count < options.threads; count *= 2) variants.push_back({&scene, count});
    variants.push_back({&scene, options.threads});
    auto times = timeVariants(variants, options);
    for (size_t i = 0; i < variants.size(); ++i) {
      std::vector<Cell> row = {recipe.name, Figure(variants[i].processors)};
      for (const Side side : {Side::Direct3D11, Side::Llvmpipe}) {
        row.insert(row.end(), {times[i][side], quotient(times[0][side], times[i][side])});
      }
      row.emplace_back(quotient(times[i][Side::Llvmpipe], times[i][Side::Direct3D11]));
      table.rows.push_back(row);
    }
  }
  return table;
}

}  // namespace weft::bench
