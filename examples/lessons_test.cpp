// Runs each short example on every adapter, and holds its panels against pictures worked out here.
#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <numbers>
#include <optional>

#include "common/lesson.h"
#include "support/adapters.h"

namespace sample {
namespace {

using Point = glm::dvec2;
using Vector = glm::dvec3;
using Color = glm::dvec3;  ///< From 0 to 255.
/// The colour at a place in a panel, given in pixels; nothing where it is not certain.
using Picture = std::function<std::optional<Color>(Point)>;
using Texels = std::function<Color(int, int)>;

constexpr double kSize = kPanelSize;
constexpr Color kEmpty(31);
constexpr Color kWhite(255);

double difference(Color a, Color b) {
  return std::max({std::abs(a.r - b.r), std::abs(a.g - b.g), std::abs(a.b - b.b)});
}

/// Leaves out places within `margin` pixels of a jump in colour.
Picture awayFromEdges(const Picture& picture, double margin, double jump = 1) {
  return [=](Point at) -> std::optional<Color> {
    const std::optional<Color> color = picture(at);
    for (const double dx : {-margin, 0.0, margin}) {
      for (const double dy : {-margin, 0.0, margin}) {
        const std::optional<Color> other = picture(at + Point(dx, dy));
        if (!color || !other || difference(*color, *other) > jump) return {};
      }
    }
    return color;
  };
}

class Lesson : public testing::TestWithParam<weft::test::Adapter> {
 protected:
  void run(const std::string& program, uint32_t columns) {
    const std::string path = testing::TempDir() + "weft-lesson-" + std::to_string(getpid()) + ".png";
    const std::string command = std::string("WEFT_ADAPTER=") + settingOf(GetParam()) + " '" PROGRAMS "/" +
                                program + "' '" + path + "' >/dev/null";
    if (std::system(command.c_str()) != 0) throw std::runtime_error(command + " failed.");
    image_ = loadImage(path);
    std::remove(path.c_str());
    sheet_.columns = columns;
  }

  Color at(uint32_t panel, uint32_t x, uint32_t y) const {
    const Rgba pixel = image_.at(sheet_.left(panel) + x, sheet_.top(panel) + y);
    return {pixel.r, pixel.g, pixel.b};
  }

  /// At least 70% of the panel must be certain.
  void expectPanel(uint32_t panel, const Picture& picture, double tolerance = 1) const {
    int checked = 0;
    for (uint32_t y = 0; y < kPanelSize; ++y) {
      for (uint32_t x = 0; x < kPanelSize; ++x) {
        const std::optional<Color> expected = picture({x + 0.5, y + 0.5});
        if (!expected) continue;
        ++checked;
        if (difference(at(panel, x, y), *expected) <= tolerance) continue;
        const Color actual = at(panel, x, y);
        FAIL() << "Panel " << panel << " at " << x << ", " << y << " is " << actual.r << ' ' << actual.g
               << ' ' << actual.b << ", not " << expected->r << ' ' << expected->g << ' ' << expected->b;
      }
    }
    EXPECT_GT(checked, 0.7 * kSize * kSize) << "Panel " << panel;
  }

 private:
  Image image_;
  Sheet sheet_ = {};
};

INSTANTIATE_TEST_SUITE_P(On, Lesson, testing::ValuesIn(weft::test::testedAdapters()),
                         testing::PrintToStringParamName());

// Shapes

double cross(Point a, Point b) { return a.x * b.y - a.y * b.x; }

Vector barycentric(Point at, Point a, Point b, Point c) {
  return Vector(cross(b - at, c - at), cross(c - at, a - at), cross(a - at, b - at)) / cross(b - a, c - a);
}

bool inside(Vector weights) { return std::min({weights.x, weights.y, weights.z}) > 0; }

double distanceToLine(Point at, Point a, Point b) {
  return glm::distance(
      at, glm::mix(a, b, std::clamp(glm::dot(at - a, b - a) / glm::dot(b - a, b - a), 0.0, 1.0)));
}

Point corner(int vertex) {
  const double angle = vertex * std::numbers::pi / 6, radius = vertex % 2 == 0 ? 90 : 45;
  return {96.5 + std::round(radius * std::sin(angle)), 95.5 - std::round(radius * std::cos(angle))};
}

Color cornerColor(int vertex) { return {255 - 20 * vertex, vertex % 2 == 0 ? 110 : 220, 35 + 20 * vertex}; }

/// How a topology takes its primitives from a run of vertices (§8.10).
struct Topology {
  size_t needed, step;
  std::vector<int> drawn;
};

using Primitives = std::vector<std::vector<int>>;

Primitives assemble(const Topology& topology, const std::vector<std::vector<int>>& runs) {
  Primitives all;
  for (const std::vector<int>& run : runs) {
    for (size_t first = 0; first + topology.needed <= run.size(); first += topology.step) {
      all.emplace_back();
      for (const int offset : topology.drawn) all.back().push_back(run[first + offset]);
    }
  }
  return all;
}

/// Triangles in the order of drawing. The pixels along points and lines are left open.
Picture paint(const Primitives& primitives) {
  std::vector<Point> corners(12);
  for (int vertex = 0; vertex < 12; ++vertex) corners[vertex] = corner(vertex);
  return [=](Point at) -> std::optional<Color> {
    Color color = kEmpty;
    for (const std::vector<int>& each : primitives) {
      const Point a = corners[each.front()], b = corners[each[each.size() / 2]], c = corners[each.back()];
      if (each.size() == 1 && at == a) color = cornerColor(each[0]);
      if (each.size() == 2 && distanceToLine(at, a, b) < 1) return {};
      if (each.size() < 3) continue;
      const Vector weights = barycentric(at, a, b, c);
      if (inside(weights)) {
        color = cornerColor(each[0]);
      } else if (inside(weights + 1e-3)) {
        return {};
      }
    }
    return color;
  };
}

TEST_P(Lesson, TopologiesJoinTheVerticesAsSpecified) {
  run("topologies", 6);
  const Topology topologies[] = {{1, 1, {0}},       {2, 2, {0, 1}},    {2, 1, {0, 1}},
                                 {3, 3, {0, 1, 2}}, {3, 1, {0, 1, 2}}, {4, 4, {1, 2}},
                                 {4, 1, {1, 2}},    {6, 6, {0, 2, 4}}, {6, 2, {0, 2, 4}}};
  const std::vector<std::vector<int>> orders[] = {{{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}},
                                                  {{11, 10, 9, 8, 7, 6}, {5, 4, 3, 2, 1, 0}}};
  for (uint32_t panel = 0; panel < 2 * std::size(topologies); ++panel) {
    const Primitives primitives = assemble(topologies[panel / 2], orders[panel % 2]);
    expectPanel(panel, paint(primitives));
    for (const std::vector<int>& line : primitives) {
      if (line.size() != 2) continue;
      // One pixel for each step along the longer axis; the next line may draw over the last few.
      const Point span = glm::abs(corner(line[1]) - corner(line[0]));
      int lit = 0;
      for (uint32_t i = 0; i < kPanelSize * kPanelSize; ++i)
        lit += at(panel, i % kPanelSize, i / kPanelSize) == cornerColor(line[0]);
      EXPECT_NEAR(lit, std::max(span.x, span.y), 1) << "Panel " << panel << ", vertex " << line[0];
    }
  }
}

// Sampling

enum Address { Wrap, Mirror, Clamp, Border, MirrorOnce };

/// §7.18.9; negative for the border.
int address(Address mode, int i, int size) {
  const int folded = i >= 0 ? i : -1 - i;
  if (mode == Wrap) return (i % size + size) % size;
  if (mode == Mirror) return std::min(folded % (2 * size), 2 * size - 1 - folded % (2 * size));
  if (mode == Border) return i < size ? i : -1;
  return std::clamp(mode == Clamp ? i : folded, 0, size - 1);
}

/// A level of assets/letter.png, which has 8 by 8 cells.
Texels letter(int size, Address mode, Color border = {}) {
  return [=](int x, int y) -> Color {
    constexpr const char* kCells[] = {"rrrrrrry", "b......y", "b.####.y", "b.#....y",
                                      "b.###..y", "b.#....y", "b......y", "bggggggg"};
    x = address(mode, x, size);
    y = address(mode, y, size);
    if (x < 0 || y < 0) return border;
    switch (kCells[y * 8 / size][x * 8 / size]) {
      case 'r': return {222, 65, 49};
      case 'y': return {239, 203, 66};
      case 'g': return {66, 170, 82};
      case 'b': return {49, 113, 214};
      case '#': return kWhite;
      default: return {33, 40, 66};
    }
  };
}

/// The panel begins at texel `first`, and moves on by `step` texels a pixel.
Picture nearest(const Texels& texels, double first, double step) {
  return [=](Point at) { return texels(std::floor(first + step * at.x), std::floor(first + step * at.y)); };
}

Picture bilinear(const Texels& texels, double first, double step) {
  return [=](Point at) {
    const Point place = first + step * at - 0.5, weight = glm::fract(place);
    const int x = std::floor(place.x), y = std::floor(place.y);
    return glm::mix(glm::mix(texels(x, y), texels(x + 1, y), weight.x),
                    glm::mix(texels(x, y + 1), texels(x + 1, y + 1), weight.x), weight.y);
  };
}

TEST_P(Lesson, AddressModesRepeatTheLetterAsSpecified) {
  run("address_modes", 5);
  for (uint32_t panel = 0; panel < 10; ++panel)
    expectPanel(panel, nearest(letter(64, Address(panel % 5), {102, 51, 153}), panel < 5 ? 0 : -64, 1));
}

TEST_P(Lesson, MagnificationAndMinificationEachUseTheirOwnFilter) {
  run("min_mag", 4);
  const Texels board = [](int x, int y) { return (x + y) % 2 == 0 ? kWhite : Color(0); };
  // Each axis's weight may be off by 0.6/256 (§7.18.16.1), and the result is rounded.
  constexpr double kFiltered = 2;
  for (const uint32_t panel : {0, 2}) expectPanel(panel, nearest(board, 0, 1.0 / 48));
  for (const uint32_t panel : {1, 3}) expectPanel(panel, bilinear(board, 0, 1.0 / 48), kFiltered);
  for (const uint32_t panel : {4, 5}) expectPanel(panel, nearest(board, 0, 2.125));
  expectPanel(6, bilinear(board, 0, 2.125), kFiltered);
  expectPanel(7, [](Point) { return kWhite / 2.0; });
}

TEST_P(Lesson, APngIsDrawnWithEachSamplerOfTheHeap) {
  run("png_upload", 2);
  expectPanel(0, nearest(letter(64, Wrap), 0, 0.5));
  expectPanel(1, bilinear(letter(64, Mirror), 0, 0.5));
}

TEST_P(Lesson, ADdsIsDrawnWithEachStaticSampler) {
  run("dds_static_samplers", 3);
  // Every block of the first two levels has one colour, which BC1 holds exactly.
  expectPanel(0, nearest(letter(64, Wrap), -16, 0.5));
  expectPanel(1, nearest(letter(64, Border, kWhite), -16, 0.5));
  expectPanel(2, bilinear(letter(32, Clamp), -8, 0.25));
}

TEST_P(Lesson, TheSecondPassReadsWhatTheFirstDrew) {
  run("render_to_texture", 2);
  const Texels drawn = [](int x, int y) {
    const Vector weights = barycentric({x % 32 + 0.5, y % 32 + 0.5}, {16, 2}, {30, 30}, {2, 30});
    return inside(weights) ? 255.0 * weights : Color(255, 255, 204);
  };
  expectPanel(0, nearest(drawn, 0, 32 / kSize));
  expectPanel(1, nearest(drawn, 0, 3 * 32 / kSize));
}

// Lighting

/// From -1 to 1, with y up.
Point centered(Point at) { return {2 * at.x / kSize - 1, 1 - 2 * at.y / kSize}; }

/// §7.18.7.
Color room(Vector d) {
  const Color colors[] = {{240, 80, 60},  {60, 220, 220}, {80, 220, 100},
                          {220, 80, 220}, {80, 120, 240}, {240, 220, 60}};
  const Point places[] = {{-d.z, -d.y}, {d.z, -d.y}, {d.x, d.z}, {d.x, -d.z}, {d.x, -d.y}, {-d.x, -d.y}};
  const Vector size = glm::abs(d);
  const int axis = size.z >= std::max(size.x, size.y) ? 2 : size.y >= size.x ? 1 : 0;
  const int face = 2 * axis + (d[axis] < 0);
  const Point texel = glm::floor(2.0 * places[face] / size[axis] + 2.0);
  if (texel == Point(0)) return kWhite;
  return int(texel.x + texel.y) % 2 == 0 ? colors[face] : colors[face] / 2.0;
}

TEST_P(Lesson, TheSkyAndTheBallShowTheFaceThatEachDirectionMeets) {
  run("cube_map", 2);
  const Picture sky = [](Point at) { return room({centered(at), 0.5}); };
  const Picture ball = [](Point at) {
    const Point xy = centered(at);
    if (glm::length(xy) > 1) return kEmpty;
    const double z = std::sqrt(1 - glm::dot(xy, xy));
    return room({2 * z * xy, 1 - 2 * z * z});
  };
  expectPanel(0, awayFromEdges(sky, 0.2));
  expectPanel(1, awayFromEdges(ball, 0.2));
}

/// The normal in a wall's own terms. A stud is 48 by 64 pixels, and is left open at its rim.
std::optional<Vector> stud(Point at) {
  const Point xy = 2.0 * glm::fract(at / Point(48, 64)) - 1.0;
  const double radius = glm::length(xy);
  if (std::abs(radius - 0.8) < 0.04) return {};
  return radius < 0.8 ? Vector(xy, std::sqrt(1 - radius * radius)) : Vector(0, 0, 1);
}

Color litWall(Point at, Vector local) {
  const double sine = at.x < kSize / 2 ? -0.6 : 0.6;
  const Vector normal(0.8 * local.x + sine * local.z, -local.y, sine * local.x - 0.8 * local.z);
  return Color(255, 204, 153) * std::max(0.0, glm::dot(normal, Vector(-1, 2, -2) / 3.0));
}

TEST_P(Lesson, ANormalMapTurnsTheNormalsOfEachWall) {
  run("normal_map", 3);
  const auto shown = [](const std::function<Color(Point, Vector)>& color) {
    return [=](Point at) { return stud(at) ? std::optional(color(at, *stud(at))) : std::nullopt; };
  };
  expectPanel(0, shown([](Point, Vector normal) { return 127.5 * (normal + 1.0); }), 1.5);
  expectPanel(1, [](Point at) { return litWall(at, {0, 0, 1}); });
  expectPanel(2, shown(litWall), 2.5);
}

struct Hit {
  double distance;
  Vector normal;
  Color paint;
};

std::optional<Hit> castRay(Vector from, Vector direction) {
  static const Vector kBoxes[][3] = {{{-3, -0.25, -3}, {3, 0, 3}, {0.9, 0.9, 0.8}},
                                     {{-1.5, 0, 0}, {-0.5, 2, 1}, {0.9, 0.4, 0.3}},
                                     {{0, 0.75, -1.75}, {1.5, 1, -0.5}, {0.3, 0.6, 0.9}}};
  std::optional<Hit> nearest;
  for (const auto& [low, high, paint] : kBoxes) {
    const Vector a = (low - from) / direction, b = (high - from) / direction;
    const Vector enters = glm::min(a, b), leaves = glm::max(a, b);
    const double distance = std::max({enters.x, enters.y, enters.z});
    if (distance < 1e-6 || distance > std::min({leaves.x, leaves.y, leaves.z})) continue;
    if (nearest && nearest->distance < distance) continue;
    nearest = {distance, -glm::sign(direction) * glm::step(distance, enters), 255.0 * paint};
  }
  return nearest;
}

Color traceShadows(Point at) {
  const Vector eye(3, 6, -6), toLight = Vector(-4, 7, -4) / 9.0;
  const Vector ahead = -eye / 9.0, right = Vector(2, 0, 1) / std::sqrt(5), up = glm::cross(ahead, right);
  const Point xy = centered(at) * std::tan(25 * std::numbers::pi / 180);
  const Vector direction = ahead + xy.x * right + xy.y * up;
  const std::optional<Hit> hit = castRay(eye, direction);
  if (!hit) return kEmpty;
  const bool shaded = castRay(eye + hit->distance * direction, toLight).has_value();
  return hit->paint * (0.3 + (shaded ? 0 : 0.7 * std::max(0.0, glm::dot(hit->normal, toLight))));
}

TEST_P(Lesson, ShadowsFallWhereRaysToTheLightAreBlocked) {
  run("shadows", 2);
  std::vector<Color> traced(kPanelSize * kPanelSize);
  for (size_t i = 0; i < traced.size(); ++i)
    traced[i] = traceShadows(Point(i % kPanelSize, i / kPanelSize) + 0.5);
  const Picture lookUp = [&](Point at) {
    const Point place = glm::clamp(at, 0.0, kSize - 1);
    return traced[size_t(place.y) * kPanelSize + size_t(place.x)];
  };
  // A texel of the shadow map covers about three pixels.
  for (const uint32_t panel : {0, 1}) expectPanel(panel, awayFromEdges(awayFromEdges(lookUp, 1), 3));

  // The top of the floor is 69 in shadow and 194 in the light; its lit side is 140.
  int halfLit[2] = {};
  for (uint32_t i = 0; i < 2 * traced.size(); ++i) {
    const Color color = at(i / traced.size(), i % kPanelSize, i / kPanelSize % kPanelSize);
    halfLit[i / traced.size()] += color.r == color.g && color.r > 71 && color.r < 192 && color.r != 140;
  }
  EXPECT_EQ(halfLit[0], 0);
  EXPECT_GT(halfLit[1], 200);
}

// The optional stages

TEST_P(Lesson, GeometryShadersMakeShapesAroundEachPoint) {
  run("billboards", 3);
  const auto cellOf = [](Point at) { return glm::floor(at / 64.0); };
  const auto offset = [=](Point at) { return at - 64.0 * cellOf(at) - 32.5; };
  const auto tint = [=](Point at) { return Color(51.0 + 102.0 * cellOf(at), 204); };
  expectPanel(0, [=](Point at) { return offset(at) == Point(0) ? tint(at) : kEmpty; });
  expectPanel(1, [=](Point at) {
    const double radius = 8.5 + 2 * glm::dot(cellOf(at), Point(1, 3));
    return std::abs(offset(at).x) < radius && std::abs(offset(at).y) < radius ? tint(at) : kEmpty;
  });
  expectPanel(2, [=](Point at) -> std::optional<Color> {
    const auto toward = [](double angle) { return Point(std::sin(angle), -std::cos(angle)); };
    for (int blade = 0; blade < 5; ++blade) {
      const double angle = blade * 2 * std::numbers::pi / 5;
      const Vector weights =
          barycentric(offset(at), Point(0), 28.0 * toward(angle), 20.0 * toward(angle + 0.8));
      if (inside(weights - 1e-3)) return glm::mix(tint(at), kWhite, weights.x);
      if (inside(weights + 1e-3)) return {};
    }
    return kEmpty;
  });
}

/// The tessellated patch's vertex, in pixels.
Point patchVertex(double u, double v) {
  double heights[] = {-0.25, 2.5, -2, 0.5};
  for (int last = 3; last > 0; --last) {
    for (int i = 0; i < last; ++i) heights[i] = glm::mix(heights[i], heights[i + 1], u);
  }
  return {12 + 168 * u, glm::mix(96 * (1 - heights[0]), 180.0, v)};
}

TEST_P(Lesson, ATessellatedPatchFollowsItsCurveInAsManySegmentsAsItsFactor) {
  run("tessellation", 4);
  for (uint32_t panel = 0; const double factor : {2, 4, 8, 32}) {
    expectPanel(panel, [=](Point at) -> std::optional<Color> {
      const double u = (at.x - 12) / 168, before = std::floor(u * factor);
      if (u < 0 || u > 1 || at.y > 180) return kEmpty;
      const double top = glm::mix(patchVertex(before / factor, 0).y, patchVertex((before + 1) / factor, 0).y,
                                  u * factor - before);
      if (std::abs(at.y - top) < 0.05) return {};
      return at.y < top ? kEmpty : 255.0 * Color(1 - u, 0.6, u);
    });
    // The wireframe has a line along each inner column of vertices, and is not filled.
    const uint32_t wireframe = 4 + panel++;
    for (int column = 1; column < factor; ++column) {
      const Point top = patchVertex(column / factor, 0);
      for (uint32_t y = top.y + 2; y < 178; ++y)
        ASSERT_TRUE(at(wireframe, top.x, y) != kEmpty || at(wireframe, top.x - 1, y) != kEmpty)
            << column << ' ' << y;
    }
    int gaps = 0;
    for (uint32_t x = 12; x < 180; ++x) gaps += at(wireframe, x, 177) == kEmpty;
    EXPECT_GT(gaps, 20) << "Panel " << wireframe;
  }
}

TEST_P(Lesson, EachComputePassAveragesSevenTexels) {
  run("compute_blur", 3);
  const auto blurred = [](const Texels& texels, int dx, int dy) -> Texels {
    return [=](int x, int y) {
      Color sum(0);
      for (int step = -3; step <= 3; ++step) sum += texels(x + step * dx, y + step * dy);
      return glm::round(sum / 7.0);
    };
  };
  const Texels rows = blurred(letter(64, Clamp), 1, 0);
  expectPanel(0, nearest(letter(64, Clamp), 0, 64 / kSize));
  expectPanel(1, nearest(rows, 0, 64 / kSize));
  expectPanel(2, nearest(blurred(rows, 0, 1), 0, 64 / kSize));
}

}  // namespace
}  // namespace sample
