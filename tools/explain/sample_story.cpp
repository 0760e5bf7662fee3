// Tells one texture sample in sentences: footprint, level of detail, addressing, texels and result.
#include <fmt/core.h>

#include <algorithm>

#include "explain/report.h"
#include "explain/words.h"

namespace weft::explain {
namespace {

/// D3D11_FLOAT32_MAX and its like mean no limit.
std::string limitText(const Value& limit) {
  constexpr double kEndless = 1e30;
  if (limit.number() > kEndless) return "no limit";
  return limit.number() < -kEndless ? "no limit" : numbers(limit);
}

void tellBindings(Passage& passage, const Value& sample) {
  const Value& view = sample["view"];
  passage.add(fmt::format("The view is a {} {} of {}, with {}{}.", sizeText(view), view["dimension"].text(),
                          view["format"].text(), counted(view["mip_count"].number(), "mip level"),
                          view["first_mip"].number() > 0 ? " from level " + numbers(view["first_mip"]) : ""));
  const Value& sampler = sample["sampler"];
  if (sampler.isNull()) return;
  const std::string filter = sampler["anisotropic"].flag()
                                 ? fmt::format("anisotropic up to {}x", numbers(sampler["max_anisotropy"]))
                                 : fmt::format("min {}, mag {}, mip {}", sampler["min"].text(),
                                               sampler["mag"].text(), sampler["mip"].text());
  passage.add(fmt::format("The sampler{} in {}{} is {}; MinLOD: {}, MaxLOD: {}.",
                          sampler.has("name") ? " \"" + sampler["name"].text() + "\"" : "",
                          sampler["register"].text(),
                          sampler["bound"].flag() ? "" : " is not bound, and the default", filter,
                          limitText(sampler["min_lod"]), limitText(sampler["max_lod"])));
  if (sample.has("reference")) {
    passage.add(fmt::format("It compares {} with each texel ({}), and filters the answers, 1 or 0.",
                            numbers(sample["reference"]), spaced(sampler["comparison"])));
  }
}

std::string clampText(const Value& clamp) {
  if (clamp.is("max_lod")) return "the sampler's MaxLOD";
  if (clamp.is("min_lod")) return "the sampler's MinLOD";
  return clamp.is("mip_count") ? "the view's last level" : "the resource's minimum LOD";
}

void tellLevel(Passage& passage, const Value& sample) {
  if (const Value& footprint = sample["footprint"]; !footprint.isNull()) {
    passage.add(fmt::format("One pixel to the right, the coordinates change by {}; one pixel down, by {}.",
                            numbers(sample["ddx"]), numbers(sample["ddy"])));
    passage.add(fmt::format("So the pixel's footprint is {} by {} texels, and the texture is {}.",
                            numbers(footprint["major"]), numbers(footprint["minor"]),
                            footprint["major"].number() > 1   ? "minified"
                            : footprint["major"].number() < 1 ? "magnified"
                                                              : "at its own size"));
  }
  if (!sample.has("lod")) return;
  std::string text =
      fmt::format("{} asks for level of detail {}", sample.has("footprint") ? "That" : "The shader",
                  numbers(sample["lod_computed"]));
  const double samplerBias = sample["sampler"]["lod_bias"].number();
  if (samplerBias != 0 || sample["shader_bias"].number() != 0) {
    text +=
        fmt::format("; a bias of {} from the sampler and {} from the shader makes it {}",
                    numberText(samplerBias), numbers(sample["shader_bias"]), numbers(sample["lod_biased"]));
  }
  if (sample.has("lod_clamped_by")) text += "; it is clamped by " + clampText(sample["lod_clamped_by"]);
  passage.add(fmt::format("{}. The level used is {}.", text, numbers(sample["lod"])));
  if (sample["anisotropy"].number() > 1) {
    passage.add(fmt::format("Anisotropic filtering averages {} along the footprint, {} apart.",
                            counted(sample["anisotropy"].number(), "probe"), numbers(sample["probe_step"])));
  }
}

void tellAddressing(Passage& passage, const Value& sample) {
  if (sample.has("offset")) passage.add(fmt::format("The shader adds {} texels.", numbers(sample["offset"])));
  std::string idle;
  for (const Value& axis : sample["address"].items()) {
    const std::string& name = axis["axis"].text();
    if (axis["effect"].is("none")) {
      idle += fmt::format("{}{}: {}", idle.empty() ? "" : ", ", name, spaced(axis["mode"]));
      continue;
    }
    const std::string before = numbers(axis["before"]), after = numbers(axis["after"]);
    std::string effect = fmt::format("turns {} = {} into {}", name, before, after);
    if (before == after) effect = fmt::format("acts on the texels past the edge, at {} = {}", name, before);
    if (axis["effect"].is("border")) {
      effect = fmt::format("gives the colour {} to the texels past the edge, at {} = {}",
                           numbers(sample["sampler"]["border"]), name, before);
    }
    passage.add(fmt::format("The address mode {} {}.", spaced(axis["mode"]), effect));
  }
  if (!idle.empty())
    passage.add(fmt::format("Inside the texture, an address mode changes nothing ({}).", idle));
}

std::string texelPlace(const Value& texel, const Value& view) {
  const Value& wanted = texel["unwrapped"];
  const std::string instead =
      fmt::format(", in place of ({}, {})", numbers(wanted.at(0)), numbers(wanted.at(1)));
  if (texel["border"].flag()) return "the border" + instead;
  std::string text =
      fmt::format("({}, {}{}) of level {}", numbers(texel["x"]), numbers(texel["y"]),
                  view["depth"].number() > 1 ? ", " + numbers(texel["z"]) : "", numbers(texel["level"]));
  if (view["slices"].number() > 1) text += ", slice " + numbers(texel["slice"]);
  const bool moved =
      wanted.at(0).number() != texel["x"].number() || wanted.at(1).number() != texel["y"].number();
  return moved ? text + instead : text;
}

void tellTexels(Passage& passage, const Value& sample) {
  const std::vector<Value>& texels = sample["texels"].items();
  if (texels.empty() && !sample.has("sampler"))
    passage.add("That texel is outside the view, so it reads as zeros.");
  if (texels.empty()) return;
  const std::string reader = sample.has("filter") ? "The " + sample["filter"].text() + " filter" : "It";
  Passage& list = passage.add(fmt::format("{} reads {}:", reader, counted(texels.size(), "texel")));
  for (const Value& texel : texels) {
    Passage& line = list.add(fmt::format("{}, weight {}: {}", texelPlace(texel, sample["view"]),
                                         numbers(texel["weight"]), numbers(texel["value"])));
    line.color = &texel["value"];
    line.linear = sample["view"]["srgb"].flag();
  }
}

/// A texture that the frame drew has a story of its own.
void tellOrigin(Passage& passage, const Value& sample, const Value& report) {
  const std::vector<Value>& texels = sample["texels"].items();
  const auto heaviest =
      std::ranges::max_element(texels, {}, [](const Value& t) { return t["weight"].number(); });
  if (heaviest == texels.end() || (*heaviest)["border"].flag()) return;
  const Value& view = sample["view"];
  for (const Value& target : report["targets"].items()) {
    if (!target["drawn"].flag() || !target["resource"].is(view["resource"].text()) ||
        target["mip"].number() != view["first_mip"].number() + (*heaviest)["level"].number() ||
        target["slice"].number() != view["first_slice"].number() + (*heaviest)["slice"].number())
      continue;
    passage.add(fmt::format("This frame drew that texture. To see how, use --target {} --pixel {},{}.",
                            numbers(target["number"]), numbers((*heaviest)["x"]), numbers((*heaviest)["y"])));
  }
}

}  // namespace

std::string sourceLine(const Value& place) {
  if (!place.has("line")) return {};
  const std::string& file = place["file"].text();
  const std::string where = (file.empty() ? "line " : file + ":") + numbers(place["line"]);
  return place.has("source") ? where + ": " + place["source"].text() : where;
}

Passage tellSample(const Value& sample, const Value& report) {
  const Value& view = sample["view"];
  Passage passage = {.text = fmt::format("The shader reads {} at {}, with {}.", textureName(view),
                                         numbers(sample["uv"]), sample["instruction"].text()),
                     .sample = &sample};
  if (const std::string line = sourceLine(sample); !line.empty()) passage.add(line);
  if (view.has("mismatch")) {
    tellBindings(passage, sample);
    passage.add(
        fmt::format("That is not the {} that the shader declares, so Direct3D leaves the result undefined.",
                    view["mismatch"].text()));
  } else if (view["bound"].flag()) {
    tellBindings(passage, sample);
    tellLevel(passage, sample);
    tellAddressing(passage, sample);
    tellTexels(passage, sample);
  } else {
    passage.add(
        fmt::format("No texture is bound to {}, and an empty slot reads as zeros.", view["register"].text()));
  }
  Passage& result = passage.add(fmt::format("The result is {}.", numbers(sample["result"])));
  result.color = &sample["result"];
  result.linear = view["srgb"].flag();
  tellOrigin(passage, sample, report);
  return passage;
}

}  // namespace weft::explain
