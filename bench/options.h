// The benchmark's command line.
#pragma once

#include <string>
#include <vector>

#include "measure.h"
#include "scene.h"
#include "setup.h"

namespace weft::bench {

struct Options {
  std::vector<SceneRecipe> scenes;
  bool scenesNamed = false;  ///< Otherwise `scenes` has them all.
  bool speed = true;
  std::vector<std::string> studies;  ///< Names from kStudies.
  Schedule schedule;
  uint32_t threads = 1;
  bool weft = true;
  bool llvmpipe = true;  ///< With `gpu`, the card's OpenGL.
  bool gpu = false;
  uint32_t timeout = 60;      ///< In seconds, with `gpu`.
  std::string pictureFolder;  ///< Empty for no pictures.
  bool json = false;
  bool markdown = false;
  std::string jsonFile;    ///< Empty for none.
  std::string mesaPrefix;  ///< Empty for the system's Mesa.
  std::string vendorFile;  ///< Made from `mesaPrefix`.

  Setup setup(Side side) const { return {.side = side, .threads = threads, .vendorFile = vendorFile}; }

  /// Less what --only leaves out.
  std::vector<Setup> everySide() const;
  /// The same without Direct3D 12.
  std::vector<Setup> rivals() const;
};

/// Ends the program after --help, and after explaining a mistake.
Options parseOptions(int argc, char** argv);

}  // namespace weft::bench
