// Formats the results. A ratio is llvmpipe's time over Weft's, so more than 1 means that Weft is faster.
#include "report.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace weft::bench {
namespace {

using Clock = double FrameTime::*;

Figure timeOf(const std::optional<FrameTime>& time, Clock clock) {
  return time ? Figure(*time.*clock) : Figure();
}

Figure ratio(const SceneResult& result, Clock clock) {
  if (!result.weft || !result.llvmpipe) return {};
  return *result.llvmpipe.*clock / *result.weft.*clock;
}

/// Leaving out the best ratios shows how much of the mean rests on one slow path in llvmpipe.
Figure meanRatio(const std::vector<SceneResult>& results, Clock clock, size_t bestLeftOut = 0) {
  std::vector<double> ratios;
  for (const SceneResult& result : results) {
    if (const Figure value = ratio(result, clock)) ratios.push_back(*value);
  }
  if (ratios.size() <= bestLeftOut) return {};
  std::sort(ratios.begin(), ratios.end());
  ratios.resize(ratios.size() - bestLeftOut);
  return geometricMean(ratios);
}

std::string columns(std::string_view weft, std::string_view llvmpipe, std::string_view speedUp) {
  return fmt::format("{:>10}{:>10}{:>7}", weft, llvmpipe, speedUp);
}

std::string columns(const SceneResult& result, Clock clock) {
  return columns(cell(timeOf(result.weft, clock), 1), cell(timeOf(result.llvmpipe, clock), 1),
                 cell(ratio(result, clock), 2));
}

std::string line(std::string_view name, std::string_view elapsed, std::string_view cpu, std::string_view psnr,
                 std::string_view direct3D12 = "", std::string_view remark = "") {
  return fmt::format("{:<14}{:>27}{:>29}{:>9}{:>9}{}\n", name, elapsed, cpu, psnr, direct3D12, remark);
}

nlohmann::ordered_json toJson(const SceneResult& result) {
  nlohmann::ordered_json scene{{"name", result.name}};
  for (const auto& [side, time] : {std::pair("weft", result.weft), std::pair("weft_d3d12", result.direct3D12),
                                   std::pair("llvmpipe", result.llvmpipe)}) {
    if (time) scene[side] = {{"frame_ms", time->elapsed}, {"cpu_ms", time->cpu}};
  }
  if (!result.hash.empty()) scene["hash"] = result.hash;
  if (result.psnr) {
    scene["ratio"] = *ratio(result, &FrameTime::elapsed);
    scene["cpu_ratio"] = *ratio(result, &FrameTime::cpu);
    scene["psnr_db"] = *result.psnr;
    scene["required_psnr_db"] = result.requiredPsnr;
    scene["pictures_agree"] = !result.picturesDisagree();
  }
  return scene;
}

nlohmann::ordered_json toJson(const Table& table) {
  auto rows = nlohmann::ordered_json::array();
  for (const std::vector<Cell>& cells : table.rows) {
    nlohmann::ordered_json row;
    for (size_t i = 0; i < cells.size(); ++i) {
      const std::string& key = table.columns.at(i).key;
      if (const auto* text = std::get_if<std::string>(&cells[i])) {
        row[key] = *text;
      } else if (const auto& figure = std::get<Figure>(cells[i])) {
        row[key] = *figure;
      }
    }
    rows.push_back(row);
  }
  return rows;
}

}  // namespace

std::string cell(Figure figure, int decimals) {
  return figure ? fmt::format("{:.{}f}", *figure, decimals) : "-";
}

std::string describe(const Conditions& conditions) {
  return fmt::format("Processor: {}\nPeer:      {}\n", conditions.processor,
                     conditions.peer.empty() ? "none" : conditions.peer);
}

std::string tableHead(const Conditions& conditions) {
  const std::string sides = columns("Weft", "llvmpipe", "ratio");
  return fmt::format("Frames:    {}x{}, median of up to {}; threads for each side: {}\n\n", kWidth, kHeight,
                     conditions.timedFrames, conditions.threads) +
         line("", "frame time, ms", "CPU time, ms", "PSNR", "D3D12") +
         line("scene", sides, sides, "dB", "ms", "  hash");
}

std::string tableRow(const SceneResult& result) {
  return line(
      result.name, columns(result, &FrameTime::elapsed), columns(result, &FrameTime::cpu),
      cell(result.psnr, 1), cell(timeOf(result.direct3D12, &FrameTime::elapsed), 1),
      "  " + result.hash +
          (result.picturesDisagree() ? fmt::format("  below {}: pictures disagree", result.requiredPsnr)
                                     : ""));
}

std::string tableFoot(const std::vector<SceneResult>& results) {
  const auto meanLine = [&](std::string_view name, size_t bestLeftOut) {
    const Figure mean = meanRatio(results, &FrameTime::elapsed, bestLeftOut);
    return mean ? line(name, cell(mean, 2), cell(meanRatio(results, &FrameTime::cpu, bestLeftOut), 2), "")
                : "";
  };
  return meanLine("geometric mean", 0) + meanLine("  without best", 1);
}

Table speedTable(const std::vector<SceneResult>& results) {
  Table table{"Frame time, ms"};
  for (const char* heading : {"Scene", "Direct3D 11", "Direct3D 12", "llvmpipe"})
    table.columns.push_back({.heading = heading});
  table.columns.insert(table.columns.end(), {{.heading = "Ratio", .decimals = 2},
                                             {.heading = "CPU ratio", .decimals = 2},
                                             {.heading = "PSNR, dB"},
                                             {.heading = "Hash"}});
  constexpr Clock kElapsed = &FrameTime::elapsed;
  for (const SceneResult& result : results) {
    table.rows.push_back({result.name + (result.picturesDisagree() ? " (pictures disagree)" : ""),
                          timeOf(result.weft, kElapsed), timeOf(result.direct3D12, kElapsed),
                          timeOf(result.llvmpipe, kElapsed), ratio(result, kElapsed),
                          ratio(result, &FrameTime::cpu), result.psnr, result.hash});
  }
  for (const auto& [name, leftOut] : {std::pair("Geometric mean", 0), std::pair("Without the best", 1)}) {
    if (const Figure mean = meanRatio(results, kElapsed, leftOut)) {
      table.rows.push_back({name, {}, {}, {}, mean, meanRatio(results, &FrameTime::cpu, leftOut), {}, {}});
    }
  }
  return table;
}

std::string jsonReport(const Conditions& conditions, const std::vector<SceneResult>& results,
                       const std::map<std::string, Table>& studies) {
  nlohmann::ordered_json report{{"processor", conditions.processor},
                                {"peer", conditions.peer},
                                // The study of that name replaces the first of these.
                                {"threads", conditions.threads},
                                {"thread_count", conditions.threads},
                                {"max_timed_frames", conditions.timedFrames},
                                {"width", kWidth},
                                {"height", kHeight}};
  for (const SceneResult& result : results) report["scenes"].push_back(toJson(result));
  if (const Figure mean = meanRatio(results, &FrameTime::elapsed)) {
    report["geometric_mean_ratio"] = *mean;
    report["geometric_mean_cpu_ratio"] = *meanRatio(results, &FrameTime::cpu);
  }
  for (const auto& [name, table] : studies) report[name] = toJson(table);
  return report.dump(2) + "\n";
}

}  // namespace weft::bench
