// The benchmark's results, as a table or as JSON.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "measure.h"
#include "table.h"

namespace weft::bench {

struct Conditions {
  std::string processor;
  std::string peer;  ///< Which llvmpipe, or empty when it does not run.
  uint32_t threads = 0;
  uint32_t timedFrames = 0;
};

struct SceneResult {
  std::string name;
  std::optional<FrameTime> weft;
  std::optional<FrameTime> llvmpipe;
  std::optional<double> psnr;  ///< Present when both sides ran.
  double requiredPsnr = 0;
  std::optional<FrameTime> direct3D12;  ///< `weft` is through Direct3D 11.
  std::string hash;                     ///< Of Weft's picture.

  bool picturesDisagree() const { return psnr && *psnr < requiredPsnr; }
};

/// A dash for no figure.
std::string cell(Figure figure, int decimals);

std::string describe(const Conditions& conditions);

/// The table comes in pieces, so that each row can be shown as soon as it is measured.
std::string tableHead(const Conditions& conditions);
std::string tableRow(const SceneResult& result);
std::string tableFoot(const std::vector<SceneResult>& results);

/// The same results, whole, for the manual.
Table speedTable(const std::vector<SceneResult>& results);

/// Equal pictures have an infinite PSNR, which JSON spells null.
std::string jsonReport(const Conditions& conditions, const std::vector<SceneResult>& results,
                       const std::map<std::string, Table>& studies = {});

}  // namespace weft::bench
