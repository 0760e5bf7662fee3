// Runs a short example, and titles and saves its picture.
#include "common/lesson.h"

#include <cstdio>
#include <cstdlib>
#include <exception>

#include "common/caption.h"

namespace sample {

int runLesson(int argc, char** argv, const Sheet& sheet, Image (*draw)(const Sheet&)) {
  const std::string program = argv[0];
  const std::string name = program.substr(program.rfind('/') + 1);
  if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
    std::fprintf(stderr, "Usage: %s [OUT.png]\n", name.c_str());
    return EXIT_FAILURE;
  }
  try {
    constexpr int kAbovePanel = 6;
    constexpr float kLetterHeight = 14;
    Image picture = draw(sheet);
    for (uint32_t panel = 0; panel < sheet.titles.size(); ++panel) {
      drawCaption(picture, sheet.titles[panel], sheet.left(panel), sheet.top(panel) - kAbovePanel,
                  kLetterHeight, {220, 220, 220});
    }
    const std::string path = argc == 2 ? argv[1] : name + ".png";
    savePng(picture, path);
    std::printf("Wrote %s\n", path.c_str());
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", name.c_str(), error.what());
    return EXIT_FAILURE;
  }
}

}  // namespace sample
