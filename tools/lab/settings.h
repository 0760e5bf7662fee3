// Everything that the lab lets a user change, and the one table from which its flags and widgets are made.
#pragma once

#include <array>
#include <variant>

#include "cli/command.h"

namespace weft::lab {

enum class Shape : uint8_t { Quad, Floor, Cube, Sphere, Cylinder };
enum class Projection : uint8_t { Mesh, Planar, Cylindrical, Spherical };
enum class Encoding : uint8_t { File, Srgb, Linear };
enum class Mips : uint8_t { File, Generate };
enum class Motion : uint8_t { None, Slide, Orbit };
enum class Sides : uint8_t { Both, Left, Right };
/// The first four are the steps of texturing, in order.
enum class View : uint8_t { Projection, Address, Lookup, Value, Steps, Mips };

enum class Filter : uint8_t { Point, Bilinear, Trilinear, Anisotropic, Ripmap, Supersample };
enum class TexelFilter : uint8_t { Auto, Point, Linear };
enum class MipFilter : uint8_t { Auto, None, Point, Linear };
/// The numbers of the next three are Direct3D's.
enum class Address : uint8_t { Auto, Wrap, Mirror, Clamp, Border, MirrorOnce };
enum class Reduction : uint8_t { Standard, Comparison, Minimum, Maximum };
enum class Comparison : uint8_t {
  Never = 1,
  Less,
  Equal,
  LessEqual,
  Greater,
  NotEqual,
  GreaterEqual,
  Always
};

constexpr std::array<std::string_view, 6> kFilterNames = {"point",       "bilinear", "trilinear",
                                                          "anisotropic", "ripmap",   "supersample"};
constexpr int kMaxSamples = 16;

/// How one half of the picture reads the texture.
struct Side {
  Filter filter = Filter::Trilinear;
  TexelFilter minFilter = TexelFilter::Auto;
  TexelFilter magFilter = TexelFilter::Auto;
  MipFilter mipFilter = MipFilter::Auto;
  Address address = Address::Wrap;
  std::array<Address, 3> axes = {};
  std::array<float, 4> border = {0, 0, 0, 0};
  int anisotropy = 16;
  float lodBias = 0;
  float minLod = 0;
  float maxLod = 16;
  Reduction reduction = Reduction::Standard;
  Comparison comparison = Comparison::Less;
  float reference = 0.5F;
  int samples = 4;

  Address addressOf(size_t axis) const { return axes[axis] == Address::Auto ? address : axes[axis]; }
};

struct TextureSettings {
  std::string path;
  bool checkerboard = false;
  int checkerSize = 256;
  int checks = 8;
  bool tint = false;
  Encoding encoding = Encoding::File;
  Mips mips = Mips::File;

  bool isCheckerboard() const { return checkerboard || path.empty(); }
  bool operator==(const TextureSettings&) const = default;
};

struct MeshSettings {
  Shape shape = Shape::Floor;
  std::string model;
  Projection projection = Projection::Mesh;

  bool operator==(const MeshSettings&) const = default;
};

struct Settings {
  TextureSettings texture;
  MeshSettings mesh;
  std::array<float, 2> uvScale = {1, 1};
  std::array<float, 2> uvOffset = {0, 0};
  std::array<Side, 2> sides = {Side{}, Side{.filter = Filter::Anisotropic}};
  float gain = 1;
  float lift = 0;
  bool blend = false;
  std::array<float, 3> background = {0.2F, 0.4F, 0.6F};
  float yaw = 0;
  float pitch = 0;
  float zoom = 1;
  Motion motion = Motion::None;
  float time = 0;
  View view = View::Value;
  Sides shown = Sides::Both;
  std::array<int, 2> size = {384, 384};  ///< Of one side.

  int pictureWidth() const { return size[0] * (shown == Sides::Both ? 2 : 1); }
};

/// An enumeration, whose value `first` has the first name.
struct Choice {
  uint8_t* value;
  std::vector<std::string_view> names;
  uint8_t first = 0;
};

template <typename Number>
struct Numbers {
  std::span<Number> values;
  Number lowest;
  Number highest;
  float step = 0.01F;  ///< What a pixel of dragging adds to a real number.
};

struct Color {
  std::span<float> values;
};

/// Points into a Settings.
using Value = std::variant<Choice, Numbers<int>, Numbers<float>, Color, bool*, std::string*>;

struct Field {
  std::string section;
  std::string flag;
  std::string valueName;
  std::string help;
  std::vector<Value> values;  ///< One, or the left side's and the right side's.
};

std::vector<Field> fieldsOf(Settings& settings);

/// The fields, for the parser and the help.
std::vector<cli::Option> settingOptions();

/// Throws cli::UsageError if two settings contradict each other.
void checkSettings(const Settings& settings);

/// Throws cli::UsageError, as checkSettings() does too.
Settings readSettings(const cli::Arguments& arguments);

/// The flag and value of each setting that is not at its default. A switch has no value.
std::vector<std::pair<std::string, std::string>> changedFlags(Settings settings);

/// The pixel that --explain names, if it is given. Throws cli::UsageError unless it is in the picture.
std::optional<std::array<int, 2>> readPixel(const cli::Arguments& arguments, const std::string& flag,
                                            const Settings& settings);

}  // namespace weft::lab
