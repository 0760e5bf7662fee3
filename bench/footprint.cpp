// What a renderer takes from the machine beside its frame time: memory, and processor time when idle.
#include <fmt/core.h>

#include <chrono>
#include <deque>
#include <map>
#include <thread>

#include "child.h"
#include "studies.h"

namespace weft::bench {
namespace {

/// Enough for a renderer that recycles its buffers to have made them all.
constexpr uint32_t kMemoryFrames = 3;

constexpr uint32_t kCheckpoints[] = {100, 1'000, 5'000, 10'000};
constexpr float kEnduranceArea = 0.01F;
/// Few enough to be quick, and enough for a program that never flushes to fill Direct3D 11's queue.
constexpr size_t kEnduranceDraws = 64;
/// In MiB. A run that has grown this far has failed, and is stopped before it harms the machine.
constexpr double kEnduranceLimit = 512;

/// Compiling takes memory too, so every side starts with an empty cache.
Setup withCaches(Setup setup, const TemporaryFolder& caches) {
  setup.cacheFolder = caches.path();
  return setup;
}

Scene lightened(const Scene& full) {
  Scene scene = scaled(full, Load::Pixels, kEnduranceArea);
  for (Pass& pass : scene.passes) {
    auto* meshes = std::get_if<MeshPass>(&pass);
    if (meshes && meshes->draws.size() > kEnduranceDraws) meshes->draws.resize(kEnduranceDraws);
  }
  return scene;
}

void addEnduranceFigures(const Scene& scene, const Setup& setup, bool waits, std::vector<Cell>& row) {
  const TemporaryFolder caches;
  RendererProcess process(scene, withCaches(setup, caches));
  uint32_t frames = 0;
  for (const uint32_t checkpoint : kCheckpoints) {
    for (; frames < checkpoint && process.memory().now < kEnduranceLimit; frames += kCheckpoints[0]) {
      process.drawFrames(kCheckpoints[0], waits);
    }
    row.emplace_back(frames == checkpoint ? process.memory().now : Figure());
  }
  process.drawFrames(1, true);  // The peak includes the work that was still waiting.
  row.emplace_back(process.memory().peak);
}

}  // namespace

Table measureMemory(const Options& options) {
  Table table{"Peak resident memory above the scene's own, MiB",
              {{"scene", "Scene"},
               {"own_mib", "Scene's own"},
               {"weft_mib", "Weft"},
               {"llvmpipe_mib", "llvmpipe"},
               {"share", "Weft / llvmpipe", 2}}};
  std::vector<double> shares;
  for (const SceneRecipe& recipe : options.scenes) {
    const Scene scene = recipe.build();
    Figure own;
    std::map<Side, Figure> peaks;
    for (const Setup& setup : options.rivals()) {
      const TemporaryFolder caches;
      RendererProcess process(scene, withCaches(setup, caches));
      process.drawFrames(kMemoryFrames, true);
      own = process.memory().inherited;
      peaks[setup.side] = process.memory().peak;
    }
    const Figure share = quotient(peaks[Side::Direct3D11], peaks[Side::Llvmpipe]);
    if (share) shares.push_back(*share);
    table.rows.push_back({recipe.name, own, peaks[Side::Direct3D11], peaks[Side::Llvmpipe], share});
  }
  if (!shares.empty()) table.rows.push_back({"Geometric mean", {}, {}, {}, geometricMean(shares)});
  return table;
}

Table measureEndurance(const Options& options) {
  Table table{"Resident memory above the scene's own after so many frames, MiB",
              {{"scene", "Scene"}, {"side", "Side"}, {"flushes", "Flushes"}}};
  for (const uint32_t frames : kCheckpoints) {
    table.columns.push_back({fmt::format("after_{}_mib", frames), std::to_string(frames)});
  }
  table.columns.push_back({"peak_mib", "Peak"});
  for (const SceneRecipe& recipe : scenesOr(options, {"draws"})) {
    const Scene scene = lightened(recipe.build());
    for (const Setup& setup : options.everySide()) {
      for (const bool waits : {true, false}) {
        // A Direct3D 12 program must submit its lists itself.
        if (!waits && setup.side == Side::Direct3D12) continue;
        table.rows.push_back({recipe.name, nameOf(setup.side), waits ? "every frame" : "never"});
        addEnduranceFigures(scene, setup, waits, table.rows.back());
      }
    }
  }
  return table;
}

Table measureIdling(const Options& options) {
  Table table{"Processor time in the second after a frame, ms",
              {{"side", "Side"}, {"cpu_ms", "CPU time", 2}}};
  const Scene scene = recipeNamed("model").build();
  const std::vector<Setup> setups = options.everySide();
  std::deque<RendererProcess> processes;
  std::vector<double> before;
  for (const Setup& setup : setups) {
    processes.emplace_back(scene, setup).drawFrames(options.schedule.warmUpFrames + 1, true);
    before.push_back(processes.back().cpuTime());
  }
  std::this_thread::sleep_for(std::chrono::seconds(1));
  for (size_t i = 0; i < setups.size(); ++i) {
    table.rows.push_back({nameOf(setups[i].side), processes[i].cpuTime() - before[i]});
  }
  return table;
}

}  // namespace weft::bench
