// The benchmark's command line.
#pragma once

#include <string>
#include <vector>

#include "measure.h"
#include "scene.h"

namespace weft::bench {

struct Options {
  std::vector<SceneRecipe> scenes;
  Schedule schedule;
  uint32_t threads = 1;
  bool weft = true;
  bool llvmpipe = true;
  std::string pictureFolder;  ///< Empty for no pictures.
  bool json = false;
};

/// Ends the program after --help, and after explaining a mistake.
Options parseOptions(int argc, char** argv);

}  // namespace weft::bench
