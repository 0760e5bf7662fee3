// The results on a GPU, as a table or as JSON. A ratio is Weft's time over OpenGL's, so less is better.
#pragma once

#include "report.h"

namespace weft::bench {

struct GpuConditions : Conditions {
  std::string adapter;
};

/// It has neither a time nor an error if it did not run.
struct GpuSide {
  std::optional<FrameTime> time;
  Figure psnr;  ///< Against OpenGL's picture.
  std::string hash;
  std::string error;
};

struct GpuResult {
  std::string name;
  GpuSide direct3D11;
  GpuSide direct3D12;
  GpuSide openGl;
  double requiredPsnr = 0;
  std::string error;  ///< Of the scene as a whole.

  bool picturesDisagree() const;
  /// All that went wrong, or nothing.
  std::string remark() const;
};

std::string describe(const GpuConditions& conditions);

std::string gpuTableHead(const GpuConditions& conditions);
std::string tableRow(const GpuResult& result);
std::string tableFoot(const std::vector<GpuResult>& results);

Table speedTable(const std::vector<GpuResult>& results);

std::string jsonReport(const GpuConditions& conditions, const std::vector<GpuResult>& results);

}  // namespace weft::bench
