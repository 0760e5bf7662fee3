// The report as one page, which runs no script and loads nothing.
#include <fmt/core.h>

#include "explain/figures.h"
#include "explain/report.h"
#include "explain/words.h"

namespace weft::explain {
namespace {

constexpr std::string_view kHead = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
:root { color-scheme: light dark; }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 66rem; margin: 2rem auto; padding: 0 1rem;
       overflow-wrap: anywhere; }
h1 { font-size: 1.35rem; line-height: 1.35; }
h2 { font-size: 1rem; margin: 0; }
section { margin: .8rem 0; padding: .6rem .9rem; border: 1px solid #8885; border-radius: 6px; }
section.advice { border-color: #d98a00; background: #d98a001c; }
ul { list-style: none; margin: .2rem 0; padding-left: 1.1rem; border-left: 2px solid #8883; }
summary { cursor: pointer; }
.swatch { display: inline-block; width: .9em; height: .9em; margin-right: .4em; border: 1px solid #888; }
.row { display: flex; flex-wrap: wrap; gap: .8rem; align-items: flex-end; margin: .6rem 0; }
figure { margin: 0; max-width: 100%; }
figure svg { display: block; max-width: 100%; height: auto; background: #555; }
figure.read svg { outline: 3px solid #2f81f7; }
figcaption, .key { font-size: .8rem; margin: .3rem 0 0; opacity: .8; }
image { image-rendering: pixelated; }
.halo { fill: none; stroke: #000; stroke-width: 4; }
.footprint { fill: none; stroke: #ffe135; stroke-width: 2; }
.centre { fill: #f22; stroke: #fff; }
.tap { stroke: #fff; stroke-width: 1.5; }
text { font-size: 12px; text-anchor: middle; dominant-baseline: central; fill: #fff; stroke: #000; stroke-width: 3;
       paint-order: stroke; }
</style>)";

/// A page with the pictures of many more samples would be too slow to open.
constexpr size_t kMostFigures = 200;
/// A longer list starts folded.
constexpr size_t kMostOpenLines = 16;

std::string escape(std::string_view text) {
  std::string out;
  for (const char letter : printable(text)) {
    const bool special = std::string_view("<>&\"'").find(letter) != std::string_view::npos;
    out += special ? fmt::format("&#{};", static_cast<int>(letter)) : std::string(1, letter);
  }
  return out;
}

std::string sentence(const Passage& passage) {
  if (!passage.color) return escape(passage.text);
  return fmt::format(R"(<span class="swatch" style="background:{}"></span>{})",
                     cssColor(*passage.color, passage.linear), escape(passage.text));
}

class Page {
 public:
  explicit Page(const std::string& folder) : figures_(folder) {}

  std::string write(const Value& report) {
    const Passage story = tellStory(report);
    std::string body = fmt::format("<h1>{}</h1>\n{}\n", sentence(story), figures_.frame(report));
    // The advice comes first.
    size_t number = 0;
    for (const Passage& chapter : story.details) {
      const bool isAdvice = number++ < report["advice"].items().size();
      body += chapter.details.empty()
                  ? fmt::format("<p>{}</p>\n", sentence(chapter))
                  : fmt::format("<section{}><h2>{}</h2>{}</section>\n", isAdvice ? R"( class="advice")" : "",
                                sentence(chapter), list(chapter));
    }
    if (samples_ > kMostFigures)
      body += fmt::format("<p>Only the first {} samples have pictures.</p>", kMostFigures);
    return fmt::format("{}\n<title>Pixel {} of frame {}</title></head>\n<body>\n{}{}\n</body></html>\n",
                       kHead, numbers(report["pixel"]), numbers(report["frame"]), body,
                       figures_.definitions());
  }

 private:
  std::string list(const Passage& passage) {
    std::string out = "<ul>";
    for (const Passage& detail : passage.details) out += "<li>" + item(detail) + "</li>\n";
    return out + "</ul>";
  }

  std::string item(const Passage& passage) {
    if (passage.details.empty()) return sentence(passage);
    const bool folded = passage.details.size() > kMostOpenLines && passage.details.front().color;
    const std::string pictures =
        passage.sample && ++samples_ <= kMostFigures ? figures_.sample(*passage.sample) : "";
    return fmt::format("<details{}><summary>{}</summary>{}{}</details>", folded ? "" : " open",
                       sentence(passage), list(passage), pictures);
  }

  Figures figures_;
  size_t samples_ = 0;
};

}  // namespace

std::string htmlReport(const Value& report, const std::string& folder) { return Page(folder).write(report); }

}  // namespace weft::explain
