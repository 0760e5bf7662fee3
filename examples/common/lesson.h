// The frame of the short examples: each draws a few square panels, which are saved with their titles as a
// PNG.
#pragma once

#include <string>
#include <vector>

#include "common/image.h"

namespace sample {

constexpr uint32_t kPanelSize = 192;
constexpr float kBackground[] = {0.12F, 0.12F, 0.12F, 1};

/// Panels in rows, each under its title.
struct Sheet {
  static constexpr uint32_t kGap = 8;
  static constexpr uint32_t kTitleHeight = 24;

  uint32_t columns;
  std::vector<std::string> titles;

  uint32_t left(uint32_t panel) const { return kGap + panel % columns * (kPanelSize + kGap); }
  uint32_t top(uint32_t panel) const { return kTitleHeight + panel / columns * (kPanelSize + kTitleHeight); }
  uint32_t width() const { return left(columns - 1) + kPanelSize + kGap; }
  uint32_t height() const { return top(titles.size() - 1) + kPanelSize + kGap; }
};

/// The whole of main(): saves what `draw` returns under the name given as an argument, or else as
/// PROGRAM.png.
int runLesson(int argc, char** argv, const Sheet& sheet, Image (*draw)(const Sheet&));

}  // namespace sample
