// Finds sampling that is legal but probably unwanted. Each rule stays silent unless it has evidence.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "explain/report.h"
#include "explain/words.h"

namespace weft::explain {
namespace {

/// One sample, and what lies around it.
struct Case {
  const Value& report;
  const Value& draw;
  const Value& primitive;
  const Value& sample;
  const Value& view = sample["view"];
  const Value& sampler = sample["sampler"];
  const Value& footprint = sample["footprint"];
};

struct Advice {
  std::string finding;
  std::string evidence;
  std::string fix;
};
using Verdict = std::optional<Advice>;

/// From here on, level 1 suits the footprint better than level 0.
constexpr double kMinifiedLod = 0.5;

/// Whether derivatives choose the level of an ordinary picture. A shadow map has no use for mips.
bool choosesLevel(const Case& c) {
  return !c.footprint.isNull() && !c.sample.has("reference") && !c.view["depth_stencil"].flag();
}

bool isFlat(const Case& c) { return c.view["dimension"].text().starts_with("texture2d"); }

bool wasDrawnThisFrame(const Case& c) {
  return std::ranges::any_of(c.report["targets"].items(), [&](const Value& target) {
    return target["drawn"].flag() && target["resource"].is(c.view["resource"].text());
  });
}

Verdict noMips(const Case& c) {
  // Halving a rendered picture with one bilinear sample is an exact box filter.
  constexpr double kHalvedLod = 1.05;
  if (!choosesLevel(c) || c.view["mip_count"].number() > 1 || c.view["full_mips"].number() <= 1 ||
      !(c.sample["lod_computed"].number() > (wasDrawnThisFrame(c) ? kHalvedLod : kMinifiedLod)))
    return {};
  std::string fix =
      c.view["resource_mips"].number() > 1
          ? "The texture has more levels than its view shows: set the view's MipLevels to -1."
          : "Give it a mip chain: create it with MipLevels = 0 and fill every level, or load the "
            "output of \"weft texture convert --mips\".";
  if (c.sampler["max_lod"].number() <= 0) fix += " Raise the sampler's MaxLOD from 0 as well.";
  return Advice{
      fmt::format("{} is minified with no mip chain, so it aliases and shimmers.", textureName(c.view)),
      fmt::format("The pixel spans {} and wants level {}, but the view has only one level.",
                  counted(c.footprint["major"].number(), "texel"), numbers(c.sample["lod_computed"])),
      fix};
}

Verdict maxLodZero(const Case& c) {
  if (c.sampler.isNull() || c.sampler["max_lod"].number() != 0 || c.view["mip_count"].number() <= 1 ||
      !(c.sample["lod_biased"].number() > 0))
    return {};
  return Advice{
      fmt::format("the sampler's MaxLOD is 0, so the mips of {} are never used.", textureName(c.view)),
      fmt::format("The sample wants level {} of {}, and is held to level 0.", numbers(c.sample["lod_biased"]),
                  counted(c.view["mip_count"].number(), "level")),
      "Set MaxLOD to D3D11_FLOAT32_MAX or D3D12_FLOAT32_MAX. A zeroed description leaves it at 0."};
}

Verdict emptyMips(const Case& c) {
  const std::vector<Value>& levels = c.view["levels"].items();
  size_t firstEmpty = levels.size();
  while (firstEmpty > 0 && levels[firstEmpty - 1]["all_zero"].flag()) --firstEmpty;
  if (firstEmpty == 0 || firstEmpty == levels.size()) return {};
  double weight = 0;
  for (const Value& texel : c.sample["texels"].items()) {
    if (texel["level"].number() >= firstEmpty) weight += texel["weight"].number();
  }
  // The smallest levels of a sparse picture may round to zero, which matters only if they are read.
  if (firstEmpty > 1 && weight == 0) return {};
  return Advice{
      fmt::format("the mips of {} were never filled, so it fades to black with distance.",
                  textureName(c.view)),
      fmt::format("From level {} on it holds only zeros, and {:.0f}% of this sample comes from there.",
                  firstEmpty, 100 * weight),
      "Upload every level, or call GenerateMips after filling level 0, or create it with fewer levels."};
}

Verdict grazingAngle(const Case& c) {
  constexpr double kLeastRatio = 3;
  constexpr double kLeastLength = 2;
  // A footprint with no width is a look-up in a table, not a surface seen from the side.
  constexpr double kLeastWidth = 1e-3;
  const double major = c.footprint["major"].number(), minor = c.footprint["minor"].number();
  if (!choosesLevel(c) || !isFlat(c) ||
      (c.sampler["anisotropic"].flag() && c.sampler["max_anisotropy"].number() > 1) ||
      !(minor > kLeastWidth && major > kLeastLength && major >= kLeastRatio * minor))
    return {};
  return Advice{fmt::format("{} is seen at a grazing angle without anisotropic filtering, so it {}.",
                            textureName(c.view), c.sample["lod"].number() > 0 ? "blurs" : "aliases"),
                fmt::format("The footprint is {} by {} texels, {} times as long as wide, and the level suits "
                            "its length, not its width.",
                            numberText(major), numberText(minor), numberText(major / minor)),
                "Set the sampler's Filter to ANISOTROPIC and its MaxAnisotropy to 8 or 16."};
}

Verdict halfTexel(const Case& c) {
  constexpr double kSlack = 0.01;
  const auto isOneTexel = [](const Value& step) {
    const double u = std::abs(step.at(0).number()), v = std::abs(step.at(1).number());
    return std::abs(std::max(u, v) - 1) < kSlack && std::min(u, v) < kSlack;
  };
  // A blur reads between texels on purpose, and more than once.
  const auto readsSame = [&](const Value& other) {
    return other["view"]["resource"].is(c.view["resource"].text());
  };
  if (!choosesLevel(c) || !isFlat(c) || !isOneTexel(c.footprint["x"]) || !isOneTexel(c.footprint["y"]) ||
      std::ranges::count_if(c.primitive["samples"].items(), readsSame) > 1)
    return {};
  const Value& position = c.sample["texel_position"];
  const auto offCentre = [&](size_t axis) {
    return std::abs(std::remainder(position.at(axis).number() - 0.5, 1));
  };
  const double distance = std::max(offCentre(0), offCentre(1));
  const bool point = c.sample["filter"].is("point");
  if (!(distance > (point ? 0.5 - kSlack : 0.25))) return {};
  return Advice{
      fmt::format(
          "{} has a half-texel misalignment, so {}.", textureName(c.view),
          point ? "rounding decides which texel is read" : "it blurs although it is drawn at its own size"),
      fmt::format("One pixel is one texel, but the sample falls at {}, {} of a texel from a centre.",
                  numbers(position), numberText(distance)),
      "Put the quad's edges on whole pixels, with coordinates 0 and 1. Texel i has its centre at (i + 0.5) / "
      "size, and Direct3D 9's half-pixel shift is not needed."};
}

/// Whether the coordinate stays in [0, 1] over the visible part of the triangle. Both 1/w and coordinate/w
/// are linear on the screen, so the sample's derivatives give its value at each corner.
bool showsOneCopy(const Case& c, size_t axis) {
  constexpr double kSlack = 0.05;
  const Value& corners = c.primitive["positions"];
  std::array<double, 3> x{}, y{}, q{};
  for (size_t i = 0; i < q.size(); ++i) {
    if (!corners.at(i).has("screen")) return false;
    x[i] = corners.at(i)["screen"].at(0).number();
    y[i] = corners.at(i)["screen"].at(1).number();
    q[i] = 1 / corners.at(i)["clip"].at(3).number();
  }
  const double area = (x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0]);
  const double qx = ((q[1] - q[0]) * (y[2] - y[0]) - (q[2] - q[0]) * (y[1] - y[0])) / area;
  const double qy = ((q[2] - q[0]) * (x[1] - x[0]) - (q[1] - q[0]) * (x[2] - x[0])) / area;
  const double pixelX = c.report["pixel"].at(0).number() + 0.5,
               pixelY = c.report["pixel"].at(1).number() + 0.5;
  const double here = q[0] + qx * (pixelX - x[0]) + qy * (pixelY - y[0]);
  const auto offset = [&](double place, size_t side, double pixel) {
    const double start = c.draw["viewport"].at(side).number();
    return std::max(start, std::min(place, start + c.draw["viewport"].at(side + 2).number())) - pixel;
  };
  for (size_t i = 0; i < q.size(); ++i) {
    const double dx = offset(x[i], 0, pixelX), dy = offset(y[i], 1, pixelY);
    const double change = c.sample["ddx"].at(axis).number() * dx + c.sample["ddy"].at(axis).number() * dy;
    const double value = c.sample["uv"].at(axis).number() + change * here / (here + qx * dx + qy * dy);
    if (!(value > -kSlack && value < 1 + kSlack)) return false;
  }
  return true;
}

Verdict wrapBleeding(const Case& c) {
  // The edges of a picture that is made to tile differ by less.
  constexpr double kLeastDifference = 0.15;
  constexpr double kLeastShare = 0.01;
  for (size_t axis = 0; axis < 2 && isFlat(c); ++axis) {
    const Value& address = c.sample["address"].at(axis);
    if (!address["mode"].is("wrap") || !address["straddles"].flag() || !showsOneCopy(c, axis)) continue;
    std::array<double, 2> weights{};
    std::array<std::array<double, 4>, 2> sums{};
    for (const Value& texel : c.sample["texels"].items()) {
      const size_t side =
          texel["unwrapped"].at(axis).number() != texel[axis == 0 ? "x" : "y"].number() ? 1 : 0;
      weights[side] += texel["weight"].number();
      for (size_t i = 0; i < 4; ++i)
        sums[side][i] += texel["weight"].number() * texel["value"].at(i).number();
    }
    if (std::min(weights[0], weights[1]) < kLeastShare) continue;
    double difference = 0;
    for (size_t i = 0; i < 4; ++i)
      difference = std::max(difference, std::abs(sums[0][i] / weights[0] - sums[1][i] / weights[1]));
    if (difference < kLeastDifference) continue;
    return Advice{
        fmt::format("the opposite side of {} bleeds in across a wrapped edge.", textureName(c.view)),
        fmt::format(
            "The triangle does not repeat the texture, yet at {} = {} the filter takes {:.0f}% from the "
            "other side, whose colour differs by {}.",
            address["axis"].text(), numbers(address["before"]), 100 * weights[1], numberText(difference)),
        fmt::format("Set the sampler's Address{} to CLAMP, unless the texture is meant to tile.",
                    "UV"[axis])};
  }
  return {};
}

/// Whether the sample seems to be a colour that reaches the output undecoded, and not data such as a normal.
bool isUsedAsColor(const Case& c, const Value& output) {
  constexpr double kSlack = 0.01;
  constexpr double kGamma = 2.2;
  constexpr double kUnitSlack = 0.2;
  bool copied = true, decoded = true, grey = true;
  double squaredLength = 0;
  const Value& result = c.sample["result"];
  for (size_t i = 0; i < 3; ++i) {
    const double value = result.at(i).number();
    copied = copied && std::abs(output.at(i).number() - value) < kSlack;
    decoded = decoded && std::abs(output.at(i).number() - std::pow(value, kGamma)) < kSlack;
    grey = grey && std::abs(value - result.at(0).number()) < kSlack;
    squaredLength += (2 * value - 1) * (2 * value - 1);
  }
  if (copied || decoded) return copied;
  const bool normal = std::abs(squaredLength - 1) < kUnitSlack && result.at(2).number() > 0.5;
  const auto isSrgb = [](const Value& other) { return other["view"]["srgb"].flag(); };
  return !grey && !normal && std::ranges::none_of(c.primitive["samples"].items(), isSrgb);
}

Verdict notSrgb(const Case& c) {
  if (c.view["srgb"].flag() || !c.view.has("srgb_twin") || wasDrawnThisFrame(c)) return {};
  for (const Value& slot : c.draw["targets"].items()) {
    for (const Value& output : c.primitive["outputs"].items()) {
      if (!slot["target"]["srgb"].flag() || slot["slot"].number() != output["slot"].number() ||
          !isUsedAsColor(c, output["value"]))
        continue;
      return Advice{
          fmt::format("{} seems to hold colour but is not read as sRGB, so it looks washed out.",
                      textureName(c.view)),
          fmt::format(
              "Its view is {}, which decodes nothing, while the target is {}, which encodes once more.",
              c.view["format"].text(), slot["target"]["format"].text()),
          fmt::format("Create it as DXGI_FORMAT_{}, unless it holds linear values.",
                      c.view["srgb_twin"].text())};
    }
  }
  return {};
}

constexpr std::pair<const char*, Verdict (*)(const Case&)> kRules[] = {
    {"empty_mips", emptyMips}, {"max_lod_zero", maxLodZero},    {"no_mips", noMips},
    {"not_srgb", notSrgb},     {"wrap_bleeding", wrapBleeding}, {"grazing_angle", grazingAngle},
    {"half_texel", halfTexel}};

/// Each rule speaks once of each texture.
void applyRules(const Case& c, Value& list) {
  for (const auto& rule : kRules) {
    const auto isSame = [&](const Value& given) {
      return given["id"].is(rule.first) && given["resource"].is(c.view["resource"].text());
    };
    const Verdict verdict = std::ranges::any_of(list.items(), isSame) ? Verdict() : rule.second(c);
    if (!verdict) continue;
    Value& entry = list.append({});
    entry.set("id", Value::ofText(rule.first))
        .set("draw", c.draw["draw"])
        .set("resource", c.view["resource"]);
    entry.set("finding", Value::ofText(verdict->finding)).set("evidence", Value::ofText(verdict->evidence));
    entry.set("fix", Value::ofText(verdict->fix));
  }
}

}  // namespace

Value advise(const Value& report) {
  Value list = Value::ofList();
  for (const Value& draw : report["draws"].items()) {
    for (const Value& primitive : draw["primitives"].items()) {
      if (!primitive["fate"].is("drawn") && !primitive["fate"].is("discarded")) continue;
      for (const Value& sample : primitive["samples"].items()) {
        if (sample["view"]["bound"].flag()) applyRules({report, draw, primitive, sample}, list);
      }
    }
  }
  return list;
}

}  // namespace weft::explain
