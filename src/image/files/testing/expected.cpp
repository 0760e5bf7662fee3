// Parses expected.tsv, and holds the tolerances that its README suggests.
#include "image/files/testing/expected.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "base/error.h"

namespace weft::image::test {
namespace {

Format formatNamed(const std::string& name) {
  for (const format::FormatInfo& each : format::allFormats()) {
    if (name == "DXGI_FORMAT_" + std::string(each.name)) return each.format;
  }
  failInvalid("expected.tsv names the unknown format '{}'.", name);
}

void read(std::istream& row, Rgba& value) {
  for (double& channel : value) row >> channel;
}

ExpectedTexture parse(const std::string& folder, std::string line) {
  ExpectedTexture file;
  file.name = line.substr(0, line.find('\t'));
  file.path = folder + file.name;
  constexpr int kLeadingColumns = 4;  // The name, and three that say where the file is from.
  for (int column = 0; column < kLeadingColumns; ++column) line.erase(0, line.find('\t') + 1);
  std::replace_if(line.begin(), line.end(), [](char c) { return c == ',' || c == '='; }, ' ');

  std::istringstream row(line);
  TextureInfo& info = file.info;
  std::string dimension;
  std::string format;
  row >> dimension >> info.width >> info.height >> info.depth >> info.arraySize >> info.mipLevels >> format;
  if (dimension == "1D") info.dimension = Dimension::Texture1D;
  if (dimension == "3D") info.dimension = Dimension::Texture3D;
  info.cube = dimension == "cube";
  info.format = formatNamed(format);
  read(row, file.mean);
  for (Probe& probe : file.probes) read(row >> probe.x >> probe.y, probe.value);
  read(row, file.lastMean);
  if (!row) failInvalid("The row of '{}' in expected.tsv is incomplete.", file.name);
  return file;
}

}  // namespace

bool ExpectedTexture::matches(const Rgba& actual, const Rgba& wanted) const {
  using format::Encoding;
  constexpr double kStep = 1.0 / 255;
  constexpr double kPrinted = 1e-5;
  const Encoding encoding = format::info(info.format).encoding;
  double slack = 0;
  if (encoding >= Encoding::Bc1 && encoding <= Encoding::Bc3) slack = 2 * kStep;
  if (encoding == Encoding::Bc4 || encoding == Encoding::Bc5 || name.starts_with("pil_rgb16")) slack = kStep;
  if (name.ends_with(".jpg")) slack = 4 * kStep;
  if (name.ends_with(".hdr")) slack = std::max({wanted[0], wanted[1], wanted[2]}) / 256;
  return std::equal(actual.begin(), actual.end(), wanted.begin(), [&](double got, double want) {
    return std::abs(got - want) <= slack + kPrinted * std::max(1.0, std::abs(want));
  });
}

std::vector<ExpectedTexture> expectedTextures() {
  const char* shared = std::getenv("WEFT_SHARED");
  const std::string folder = std::string(shared ? shared : WEFT_DEFAULT_SHARED) + "/textures/";
  std::ifstream table(folder + "expected.tsv");
  std::vector<ExpectedTexture> files;
  std::string line;
  std::getline(table, line);
  while (std::getline(table, line)) files.push_back(parse(folder, line));
  return files;
}

}  // namespace weft::image::test
