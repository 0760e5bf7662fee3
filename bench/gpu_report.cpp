#include "gpu_report.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "scene.h"

namespace weft::bench {
namespace {

using Json = nlohmann::ordered_json;
using Api = GpuSide GpuResult::*;
constexpr Api kDirect3D11 = &GpuResult::direct3D11;
constexpr Api kDirect3D12 = &GpuResult::direct3D12;

Figure elapsed(const GpuSide& side) { return side.time ? Figure(side.time->elapsed) : Figure(); }

Figure ratio(const GpuResult& result, Api api) {
  return quotient(elapsed(result.*api), elapsed(result.openGl));
}

Figure meanRatio(const std::vector<GpuResult>& results, Api api) {
  std::vector<double> ratios;
  for (const GpuResult& result : results) {
    if (const Figure value = ratio(result, api)) ratios.push_back(*value);
  }
  return ratios.empty() ? Figure() : geometricMean(ratios);
}

Figure lowerPsnr(const GpuResult& result) {
  const Figure first = result.direct3D11.psnr;
  const Figure second = result.direct3D12.psnr;
  return !first || (second && *second < *first) ? second : first;
}

template <typename... Cells>
std::string line(const Cells&... cells) {
  return fmt::format("{:<14}{:>10}{:>10}{:>10}{:>9}{:>9}{:>8}{}\n", cells...);
}

Json toJson(const GpuResult& result) {
  Json scene{{"name", result.name}};
  for (const auto& [key, side] :
       {std::pair("weft", result.direct3D11), std::pair("weft_d3d12", result.direct3D12),
        std::pair("opengl", result.openGl)}) {
    if (side.time) scene[key] = {{"frame_ms", side.time->elapsed}, {"cpu_ms", side.time->cpu}};
    if (!side.error.empty()) scene[key]["error"] = side.error;
  }
  if (!result.error.empty()) scene["error"] = result.error;
  if (!result.direct3D11.hash.empty()) scene["hash"] = result.direct3D11.hash;
  if (!result.direct3D12.hash.empty()) scene["hash_d3d12"] = result.direct3D12.hash;
  if (const Figure value = ratio(result, kDirect3D11)) scene["time_ratio"] = *value;
  if (const Figure value = ratio(result, kDirect3D12)) scene["time_ratio_d3d12"] = *value;
  if (const Figure psnr = lowerPsnr(result)) {
    scene["psnr_db"] = *psnr;
    scene["required_psnr_db"] = result.requiredPsnr;
    scene["pictures_agree"] = !result.picturesDisagree();
  }
  return scene;
}

}  // namespace

bool GpuResult::picturesDisagree() const {
  const Figure psnr = lowerPsnr(*this);
  return psnr && *psnr < requiredPsnr;
}

std::string GpuResult::remark() const {
  std::string text;
  const std::string pictures =
      picturesDisagree() ? fmt::format("Below {} dB, pictures disagree.", requiredPsnr) : "";
  for (const std::string& sentence : {error, direct3D11.error, direct3D12.error, openGl.error, pictures}) {
    if (!sentence.empty()) text += (text.empty() ? "" : " ") + sentence;
  }
  return text;
}

std::string describe(const GpuConditions& conditions) {
  return fmt::format("Adapter:   {}\n{}", conditions.adapter,
                     describe(static_cast<const Conditions&>(conditions)));
}

std::string gpuTableHead(const GpuConditions& conditions) {
  return fmt::format("Frames:    {}x{}, median of up to {}\n\n{:>44}{:>18}{:>8}\n", kWidth, kHeight,
                     conditions.timedFrames, "frame time, ms", "over OpenGL's", "PSNR") +
         line("scene", "D3D11", "D3D12", "OpenGL", "D3D11", "D3D12", "dB", "");
}

std::string tableRow(const GpuResult& result) {
  const std::string remark = result.remark();
  return line(result.name, cell(elapsed(result.direct3D11), 3), cell(elapsed(result.direct3D12), 3),
              cell(elapsed(result.openGl), 3), cell(ratio(result, kDirect3D11), 2),
              cell(ratio(result, kDirect3D12), 2), cell(lowerPsnr(result), 1),
              remark.empty() ? "" : "  " + remark);
}

std::string tableFoot(const std::vector<GpuResult>& results) {
  return line("geometric mean", "", "", "", cell(meanRatio(results, kDirect3D11), 2),
              cell(meanRatio(results, kDirect3D12), 2), "", "");
}

Table speedTable(const std::vector<GpuResult>& results) {
  Table table{"Frame time, ms, and Weft's over OpenGL's"};
  for (const char* heading : {"Scene", "Direct3D 11", "Direct3D 12", "OpenGL"}) {
    table.columns.push_back({.heading = heading, .decimals = 3});
  }
  table.columns.insert(table.columns.end(), {{.heading = "11 / OpenGL", .decimals = 2},
                                             {.heading = "12 / OpenGL", .decimals = 2},
                                             {.heading = "PSNR, dB"}});
  for (const GpuResult& result : results) {
    const std::string remark = result.remark();
    table.rows.push_back({remark.empty() ? result.name : fmt::format("{} ({})", result.name, remark),
                          elapsed(result.direct3D11), elapsed(result.direct3D12), elapsed(result.openGl),
                          ratio(result, kDirect3D11), ratio(result, kDirect3D12), lowerPsnr(result)});
  }
  table.rows.push_back(
      {"Geometric mean", {}, {}, {}, meanRatio(results, kDirect3D11), meanRatio(results, kDirect3D12), {}});
  return table;
}

std::string jsonReport(const GpuConditions& conditions, const std::vector<GpuResult>& results) {
  Json report = Json::parse(jsonReport(static_cast<const Conditions&>(conditions), {}));
  report["adapter"] = conditions.adapter;
  for (const GpuResult& result : results) report["scenes"].push_back(toJson(result));
  if (const Figure mean = meanRatio(results, kDirect3D11)) report["geometric_mean_time_ratio"] = *mean;
  if (const Figure mean = meanRatio(results, kDirect3D12)) report["geometric_mean_time_ratio_d3d12"] = *mean;
  return report.dump(2) + "\n";
}

}  // namespace weft::bench
