// Tells a report in sentences: the answer, the advice, and then each step that led to the pixel.
#include <fmt/core.h>

#include <algorithm>

#include "explain/report.h"
#include "explain/words.h"

namespace weft::explain {
namespace {

constexpr std::pair<std::string_view, std::string_view> kFates[] = {
    {"drawn", "covers the pixel"},
    {"missed", "passes within a pixel of it, but does not cover its centre or any of its samples"},
    {"culled_back",
     "was culled as back-facing; reverse its winding, or change CullMode or FrontCounterClockwise"},
    {"culled_front", "was culled as front-facing; reverse its winding, or change CullMode"},
    {"degenerate", "has no area on the screen"},
    {"clipped_near", "was clipped by the near plane (z < 0)"},
    {"clipped_far", "was clipped by the far plane (z > w)"},
    {"behind_eye", "was clipped, since it lies behind the eye (w <= 0)"},
    {"invalid_position", "was dropped, since a position is NaN or infinite"},
    {"clip_distance", "was clipped by a negative SV_ClipDistance"},
    {"cull_distance", "was culled by an SV_CullDistance that is negative at every vertex"},
    {"scissored", "was cut off by the scissor rectangle"},
    {"outside_viewport", "was cut off by the viewport"},
    {"sample_mask", "was masked out by the sample mask"},
    {"discarded", "was discarded by the pixel shader"},
    {"no_coverage", "lost its coverage to alpha-to-coverage or SV_Coverage"},
    {"failed_stencil", "failed the stencil test"},
    {"failed_depth", "failed the depth test"}};

std::string fateText(const Value& primitive) {
  for (const auto& [fate, text] : kFates) {
    if (primitive["fate"].is(fate)) return std::string(text);
  }
  return spaced(primitive["fate"]);
}

std::string primitiveName(const Value& primitive) {
  const size_t corners = primitive["positions"].items().size();
  std::string name = corners == 1 ? "point " : corners == 2 ? "line " : "triangle ";
  name += numbers(primitive["id"]);
  return primitive["instance"].number() > 0 ? name + " of instance " + numbers(primitive["instance"]) : name;
}

std::string capitalized(std::string text) {
  if (!text.empty() && text[0] >= 'a' && text[0] <= 'z') text[0] += 'A' - 'a';
  return text;
}

const Value& targetOf(const Value& report, const Value& number) {
  return report["targets"].at(static_cast<size_t>(number.number()) - 1);
}

std::string storedText(const Value& stored, const Value& target) {
  const Value& value = stored["value"];
  if (target["kind"].is("depth"))
    return fmt::format("depth {} and stencil {}", numbers(value.at(0)), numbers(value.at(1)));
  return numbers(value) + (target["srgb"].flag() ? " in linear light" : "");
}

void showColor(Passage& passage, const Value& color, const Value& target) {
  if (!target["kind"].is("depth")) passage.color = &color;
  passage.linear = target["srgb"].flag();
}

std::string problemText(const Value& draw) {
  if (draw["problem"].is("no_viewport")) return "has no viewport, so it draws nothing; call RSSetViewports";
  if (const Value& box = draw["viewport"]; draw["problem"].is("outside_viewport")) {
    return fmt::format("cannot reach the pixel from its viewport, {}x{} at ({}, {})", numbers(box.at(2)),
                       numbers(box.at(3)), numbers(box.at(0)), numbers(box.at(1)));
  }
  return "could not draw: " + spaced(draw["problem"]);
}

bool isElsewhere(const Value& draw) { return draw["problem"].is("outside_viewport"); }

/// Whether a primitive surely lay over the pixel. One with no place on the screen is told wherever it is.
bool liesOverPixel(const Value& primitive) {
  return primitive.has("barycentrics") && !primitive["fate"].is("missed") &&
         !primitive["fate"].is("behind_eye");
}

/// Why one of these draws, within whose viewport the pixel lies, left it alone. Empty if none came close.
std::string firstReason(const std::vector<const Value*>& draws, bool evenIfMissed) {
  for (const Value* draw : draws) {
    if (isElsewhere(*draw)) continue;
    const std::string number = numbers((*draw)["draw"]);
    if (draw->has("problem")) return fmt::format("draw {} {}", number, problemText(*draw));
    for (const Value& primitive : (*draw)["primitives"].items()) {
      if (evenIfMissed || liesOverPixel(primitive))
        return fmt::format("{} of draw {} {}", primitiveName(primitive), number, fateText(primitive));
    }
  }
  return {};
}

/// A primitive that was rejected says more than one that merely missed.
std::string whyNothingDrew(const std::vector<const Value*>& draws) {
  for (const bool evenIfMissed : {false, true}) {
    std::string reason = firstReason(draws, evenIfMissed);
    if (!reason.empty()) return reason;
  }
  const auto elsewhere = std::ranges::find_if(draws, [](const Value* draw) { return isElsewhere(*draw); });
  if (elsewhere == draws.end()) return "no draw came near it";
  return "no draw covers it, and it is outside the viewport of draw " + numbers((**elsewhere)["draw"]);
}

std::string howDrawn(const Value& draw) {
  const std::vector<Value>& primitives = draw["primitives"].items();
  const Value& primitive = *std::find_if(primitives.rbegin(), primitives.rend(),
                                         [](const Value& one) { return one["fate"].is("drawn"); });
  const bool blended = primitive["blends"].at(0)["enabled"].flag();
  std::string text = fmt::format("{} of draw {} {}", primitiveName(primitive), numbers(draw["draw"]),
                                 blended ? "was blended into it" : "drew it");
  const std::vector<Value>& blends = primitive["blends"].items();
  if (!blends.empty() &&
      std::ranges::all_of(blends, [](const Value& one) { return one["write_mask"].number() == 0; }))
    return fmt::format("{} of draw {} covers it, but its write mask lets no channel through",
                       primitiveName(primitive), numbers(draw["draw"]));
  for (const Value& sample : primitive["samples"].items()) {
    if (!sample["view"]["bound"].flag())
      return fmt::format("{}, reading zeros from {}, where no texture is bound", text,
                         sample["view"]["register"].text());
    if (sample["view"].has("mismatch")) {
      return fmt::format("{}, reading {}, which is not of the {} that the shader declares", text,
                         textureName(sample["view"]), sample["view"]["mismatch"].text());
    }
  }
  const Value& sample = primitive["samples"].at(0);
  if (sample.isNull()) return text;
  return fmt::format("{}, from {}{}", text, textureName(sample["view"]),
                     sample.has("lod") ? " at level of detail " + numbers(sample["lod"]) : "");
}

std::string namedValues(const Value& list) {
  std::string text;
  for (const Value& item : list.items())
    text +=
        fmt::format("{}{} = {}", text.empty() ? "" : ", ", item["semantic"].text(), numbers(item["value"]));
  return text;
}

void tellGeometry(Passage& passage, const Value& primitive) {
  for (const Value& vertex : primitive["vertices"].items()) {
    const std::string attributes = namedValues(vertex["attributes"]);
    passage.add(fmt::format("Vertex {} has {}.", numbers(vertex["index"]),
                            attributes.empty() ? "no attributes to fetch" : attributes));
  }
  std::string corners;
  for (const Value& position : primitive["positions"].items()) {
    corners += corners.empty() ? "" : ", ";
    corners += position.has("screen") ? numbers(position["screen"]) : "clip " + numbers(position["clip"]);
  }
  if (!corners.empty()) passage.add(fmt::format("On the screen, its corners are at {}.", corners));
  if (primitive.has("barycentrics")) {
    const std::string perspective = numbers(primitive["barycentrics"]["perspective"]);
    const std::string screen = numbers(primitive["barycentrics"]["screen"]);
    passage.add(
        fmt::format("At the pixel, the corners' barycentric weights are {}{}.", perspective,
                    perspective == screen ? "" : ", or " + screen + " before perspective correction"));
  }
  if (!primitive["inputs"].items().empty())
    passage.add(fmt::format("So the pixel shader is given {}.", namedValues(primitive["inputs"])));
}

void tellTests(Passage& passage, const Value& primitive) {
  const auto verdict = [](const Value& test) { return test["passed"].flag() ? "passes" : "fails"; };
  if (const Value& test = primitive["stencil_test"]; !test.isNull()) {
    passage.add(
        fmt::format("The stencil test ({}, mask {}) {}: the reference is {}, and the buffer holds {}.",
                    spaced(test["comparison"]), numbers(test["read_mask"]), verdict(test),
                    numbers(test["reference"]), numbers(test["stored"])));
  }
  if (const Value& test = primitive["depth_test"]; !test.isNull()) {
    // Two depths often differ only in their last digits.
    passage.add(fmt::format("The depth test ({}) {}: its depth is {:.8g}, and the buffer holds {:.8g}.",
                            spaced(test["comparison"]), verdict(test), test["incoming"].number(),
                            test["stored"].number()));
  }
}

void tellBlend(Passage& passage, const Value& blend) {
  constexpr uint32_t kAllChannels = 15;
  const auto equation = [](const Value& part) {
    if (part["op"].is("min") || part["op"].is("max")) return part["op"].text() + " of source and destination";
    return fmt::format("source * {} {} destination * {}", part["source"].text(),
                       part["op"].is("add") ? "+" : spaced(part["op"]), part["destination"].text());
  };
  const uint32_t mask = static_cast<uint32_t>(blend["write_mask"].number());
  if (blend["enabled"].flag()) {
    Passage& mix =
        passage.add(fmt::format("Blending source {} with destination {} gives {}.", numbers(blend["source"]),
                                numbers(blend["destination"]), numbers(blend["result"])));
    mix.add(fmt::format("Colour is {}.", equation(blend["color"])));
    mix.add(fmt::format("Alpha is {}.", equation(blend["alpha"])));
    if ((equation(blend["color"]) + equation(blend["alpha"])).find("constant") != std::string::npos)
      mix.add(fmt::format("The blend factor is {}.", numbers(blend["constant"])));
  } else {
    passage.add(fmt::format("Blending is off, so {} takes the place of {}.", numbers(blend["result"]),
                            numbers(blend["destination"])));
  }
  if (mask == kAllChannels) return;
  std::string channels;
  for (uint32_t channel = 0; channel < 4; ++channel) {
    if (mask >> channel & 1) channels += "RGBA"[channel];
  }
  passage.add(fmt::format("The write mask lets {} through.", mask == 0 ? "no channel" : "only " + channels));
}

void tellPrimitive(Passage& chapter, const Value& primitive, const Value& report, bool brief) {
  Passage& passage =
      chapter.add(fmt::format("{} {}.", capitalized(primitiveName(primitive)), fateText(primitive)));
  if (brief) return;
  tellGeometry(passage, primitive);
  for (const Value& sample : primitive["samples"].items())
    passage.details.push_back(tellSample(sample, report));
  if (primitive["omitted_samples"].number() > 0)
    passage.add(
        fmt::format("Not recorded: {}.", counted(primitive["omitted_samples"].number(), "more sample")));
  if (const std::string line = sourceLine(primitive["discard"]); !line.empty())
    passage.add("The shader discards the pixel at " + line);
  for (const Value& output : primitive["outputs"].items()) {
    showColor(passage.add(fmt::format("The shader returns {} in SV_Target{}.", numbers(output["value"]),
                                      numbers(output["slot"]))),
              output["value"], report["target"]);
  }
  tellTests(passage, primitive);
  for (const Value& blend : primitive["blends"].items()) tellBlend(passage, blend);
}

void tellDraw(Passage& story, const Value& step, const Value& draw, const Value& report) {
  const Value& target = targetOf(report, step["target"]);
  Passage& chapter = story.add(fmt::format(
      "Draw {} sends {} {}{} to {}, as a {}.", numbers(draw["draw"]), numbers(draw["count"]),
      draw["indexed"].flag() ? "indices" : "vertices",
      draw["instances"].number() > 1 ? " in " + counted(draw["instances"].number(), "instance") : "",
      targetName(target), spaced(draw["topology"])));
  if (draw.has("problem")) chapter.add(fmt::format("It {}.", problemText(draw)));
  const auto missed = [](const Value& primitive) { return primitive["fate"].is("missed"); };
  const bool allMissed = std::ranges::all_of(draw["primitives"].items(), missed);
  for (const Value& primitive : draw["primitives"].items())
    tellPrimitive(chapter, primitive, report, missed(primitive) && !allMissed);
  if (draw["omitted"].number() > 0)
    chapter.add(fmt::format("Not recorded: {}.", counted(draw["omitted"].number(), "more primitive")));

  std::string check = "which matches what was really drawn";
  if (!step.has("matches")) {
    check = "by calculation: the program ended before the real value was read";
  } else if (!step["matches"].flag()) {
    check = "which does NOT match this account";
    for (const Value& slot : draw["targets"].items()) {
      if (slot["target"]["id"].is(target["id"].text()))
        check += ", whose result is " + storedText(slot["predicted"], target);
    }
  } else if (!step["wrote"].flag()) {
    return;
  }
  showColor(chapter.add(fmt::format("The pixel is now {}, {}.", storedText(step["stored"], target), check)),
            step["stored"]["value"], target);
}

void tellTransfer(Passage& story, const Value& step, const Value& report) {
  const Value& target = targetOf(report, step["target"]);
  const std::string from = step.has("source") ? " from " + targetName(targetOf(report, step["source"])) : "";
  Passage& chapter = story.add(fmt::format("{} {}{} sets the pixel of {} to {}.",
                                           step["kind"].is("upload") ? "An" : "A", step["kind"].text(), from,
                                           targetName(target), storedText(step["stored"], target)));
  showColor(chapter, step["stored"]["value"], target);
  if (!step.has("source") || step["followed"].flag()) return;
  chapter.add(fmt::format("To follow it there, use --target {} --pixel {},{}.", numbers(step["source"]),
                          numbers(step["source_pixel"].at(0)), numbers(step["source_pixel"].at(1))));
}

void tellTargets(Passage& story, const Value& report) {
  if (report["targets"].items().size() < (report["problem"].is("no_such_target") ? 1U : 2U)) return;
  Passage& chapter = story.add("--target chooses among the frame's targets, by number or name:");
  for (const Value& target : report["targets"].items()) {
    const std::string& name = target["name"].text();
    chapter.add(fmt::format("{}: {}{} {}{}", numbers(target["number"]),
                            name.empty() ? "" : "\"" + name + "\", ", sizeText(target),
                            target["format"].text(), target["presented"].flag() ? ", the back buffer" : ""));
  }
}

void print(const Passage& passage, size_t depth, std::string& out) {
  out += std::string(2 * depth, ' ') + printable(passage.text) + "\n";
  for (const Passage& detail : passage.details) print(detail, depth + 1, out);
}

}  // namespace

std::string summarize(const Value& report) {
  const Value& target = report["target"];
  const std::string subject =
      fmt::format("Pixel {} of {} {}", numbers(report["pixel"]), targetName(target),
                  report.has("stored") ? "is " + storedText(report["stored"], target) : "was not written");
  std::vector<const Value*> idle;  // The draws since the last write, latest first.
  size_t drawsLeft = report["draws"].items().size();
  const std::vector<Value>& history = report["history"].items();
  for (auto step = history.rbegin(); step != history.rend(); ++step) {
    const Value& kind = (*step)["kind"];
    if (kind.is("draw")) {
      const Value& draw = report["draws"].at(--drawsLeft);
      if ((*step)["wrote"].flag()) {
        const std::string later = firstReason(idle, false);
        return fmt::format("{}: {}{}.", subject, howDrawn(draw), later.empty() ? "" : "; later, " + later);
      }
      idle.push_back(&draw);
    } else if (!(*step)["followed"].flag()) {
      return fmt::format("{}, as the {} left it: {}.", subject, kind.text(), whyNothingDrew(idle));
    }
  }
  return fmt::format("{}, and nothing drew it in frame {}: {}.", subject, numbers(report["frame"]),
                     whyNothingDrew(idle));
}

Passage tellStory(const Value& report) {
  Passage story = {.text = report["summary"].text()};
  if (report.has("stored")) showColor(story, report["stored"]["value"], report["target"]);
  for (const Value& advice : report["advice"].items()) {
    Passage& chapter = story.add("Probably unwanted: " + advice["finding"].text());
    chapter.add("Evidence: " + advice["evidence"].text());
    chapter.add("Fix: " + advice["fix"].text());
  }
  size_t draws = 0;
  Passage elsewhere = {.text = "Some draws have their viewport elsewhere:"};
  for (const Value& step : report["history"].items()) {
    if (!step["kind"].is("draw")) {
      tellTransfer(story, step, report);
    } else if (const Value& draw = report["draws"].at(draws++); isElsewhere(draw)) {
      elsewhere.add(fmt::format("Draw {} {}.", numbers(draw["draw"]), problemText(draw)));
    } else {
      tellDraw(story, step, draw, report);
    }
  }
  if (!elsewhere.details.empty()) story.details.push_back(std::move(elsewhere));
  if (const Value& target = report["target"]; report.has("stored")) {
    story.add(fmt::format("At the end of frame {}, {} ({} {}) holds the bytes {} there.",
                          numbers(report["frame"]), targetName(target), sizeText(target),
                          target["format"].text(), report["stored"]["bytes"].text()));
  }
  tellTargets(story, report);
  for (const Value& note : report["notes"].items()) story.add(note.text());
  story.add(report["ending"]["text"].text());
  return story;
}

std::string textReport(const Value& report) {
  const Passage story = tellStory(report);
  std::string out = printable(story.text) + "\n";
  for (const Passage& chapter : story.details) print(chapter, 0, out += "\n");
  return out;
}

}  // namespace weft::explain
