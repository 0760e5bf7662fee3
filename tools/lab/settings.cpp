// The table of settings, and their spelling on a command line.
#include "lab/settings.h"

#include <fmt/core.h>

#include <algorithm>

namespace weft::lab {
namespace {

using Names = std::vector<std::string_view>;

template <typename Enum>
Choice choice(Enum& value, Names names, uint8_t first = 0) {
  static_assert(sizeof value == sizeof(uint8_t));
  return {reinterpret_cast<uint8_t*>(&value), std::move(names), first};
}

Numbers<int> whole(int& value, int lowest, int highest) { return {{&value, 1}, lowest, highest}; }
Numbers<float> real(float& value, float lowest, float highest) { return {{&value, 1}, lowest, highest}; }
Numbers<float> angle(float& value, float limit) { return {{&value, 1}, -limit, limit, 0.5F}; }

class Table {
 public:
  void begin(const char* section) { section_ = section; }
  /// A flag that is added twice has a value for each side.
  void add(const char* flag, const char* valueName, const char* help, Value value) {
    auto field = std::ranges::find(fields_, flag, &Field::flag);
    if (field == fields_.end()) field = fields_.insert(field, {section_, flag, valueName, help, {}});
    field->values.push_back(std::move(value));
  }
  std::vector<Field> take() { return std::move(fields_); }

 private:
  std::string section_;
  std::vector<Field> fields_;
};

void addAddressing(Table& table, Side& side) {
  const Names modes = {"auto", "wrap", "mirror", "clamp", "border", "mirror-once"};
  table.add("--address", "MODE", "What lies outside 0 to 1.",
            choice(side.address, {modes.begin() + 1, modes.end()}, 1));
  table.add("--address-u", "MODE", "AddressU; auto follows --address.", choice(side.axes[0], modes));
  table.add("--address-v", "MODE", "AddressV.", choice(side.axes[1], modes));
  table.add("--address-w", "MODE", "AddressW, which a 2D texture ignores.", choice(side.axes[2], modes));
  table.add("--border", "R,G,B,A", "BorderColor.", Color{side.border});
}

void addLookup(Table& table, Side& side) {
  const Names texel = {"auto", "point", "linear"};
  table.add("--filter", "NAME", "How texels become a colour.",
            choice(side.filter, {kFilterNames.begin(), kFilterNames.end()}));
  table.add("--min-filter", "NAME", "The filter for minifying; auto follows --filter.",
            choice(side.minFilter, texel));
  table.add("--mag-filter", "NAME", "The filter for magnifying.", choice(side.magFilter, texel));
  table.add("--mip-filter", "NAME", "The filter between levels; none reads only the top one.",
            choice(side.mipFilter, {"auto", "none", "point", "linear"}));
  table.add("--anisotropy", "N", "MaxAnisotropy.", whole(side.anisotropy, 1, 16));
  table.add("--lod-bias", "X", "MipLODBias.", real(side.lodBias, -16, 15.99F));
  table.add("--min-lod", "X", "MinLOD.", real(side.minLod, 0, 16));
  table.add("--max-lod", "X", "MaxLOD.", real(side.maxLod, 0, 16));
  table.add("--reduction", "NAME", "How the texels read are combined.",
            choice(side.reduction, {"standard", "comparison", "minimum", "maximum"}));
  table.add(
      "--comparison", "NAME", "ComparisonFunc, between --reference and the red channel.",
      choice(side.comparison,
             {"never", "less", "equal", "less-equal", "greater", "not-equal", "greater-equal", "always"}, 1));
  table.add("--reference", "X", "The value that a comparison is given.", real(side.reference, 0, 1));
  table.add("--samples", "N", "Supersampling takes N by N samples.", whole(side.samples, 1, kMaxSamples));
}

std::vector<std::string> split(const std::string& text, std::string_view separators) {
  std::vector<std::string> parts(1);
  for (const char letter : text) {
    if (separators.find(letter) == std::string_view::npos) {
      parts.back() += letter;
    } else {
      parts.emplace_back();
    }
  }
  return parts;
}

/// Sets a value from its text.
struct Reader {
  const std::string& flag;
  const std::string& text;

  cli::Arguments only(const std::string& part) const {
    cli::Arguments arguments;
    arguments.add(flag, part);
    return arguments;
  }
  template <typename Number>
  void operator()(const Numbers<Number>& numbers) const {
    const std::vector<std::string> parts = split(text, std::is_integral_v<Number> ? ",x" : ",");
    const size_t count = numbers.values.size();
    if (parts.size() != 1 && parts.size() != count) {
      throw cli::UsageError(fmt::format("{} is \"{}\", but takes {}.", flag, text,
                                        count == 1 ? "one number" : fmt::format("1 or {} numbers", count)));
    }
    for (size_t i = 0; i < count; ++i) {
      const cli::Arguments part = only(parts[i % parts.size()]);
      if constexpr (std::is_integral_v<Number>) {
        numbers.values[i] = *part.integer(flag, numbers.lowest, numbers.highest);
      } else {
        numbers.values[i] = *part.real(flag, numbers.lowest, numbers.highest);
      }
    }
  }
  void operator()(const Choice& value) const {
    *value.value = value.first + *only(text).choice(flag, value.names);
  }
  void operator()(const Color& color) const { (*this)(Numbers<float>{color.values, 0, 1}); }
  void operator()(bool* value) const { *value = true; }
  void operator()(std::string* value) const { *value = text; }
};

/// The reverse.
struct Writer {
  template <typename Number>
  std::string operator()(const Numbers<Number>& numbers) const {
    std::string text;
    for (const Number number : numbers.values) text += fmt::format("{}{}", text.empty() ? "" : ",", number);
    return text;
  }
  std::string operator()(const Choice& value) const {
    return std::string(value.names[*value.value - value.first]);
  }
  std::string operator()(const Color& color) const { return (*this)(Numbers<float>{color.values, 0, 1}); }
  std::string operator()(const bool* value) const { return *value ? "on" : ""; }
  std::string operator()(const std::string* value) const { return *value; }
};

std::string textOf(const Field& field) {
  const std::string left = std::visit(Writer(), field.values.front());
  const std::string right = std::visit(Writer(), field.values.back());
  return left == right ? left : left + "/" + right;
}

}  // namespace

std::vector<Field> fieldsOf(Settings& settings) {
  Table table;
  TextureSettings& texture = settings.texture;
  table.begin("Picture");
  table.add("--view", "NAME", "The step to stop after, all four steps, or a colour for each mip level.",
            choice(settings.view, {"projection", "address", "lookup", "value", "steps", "mips"}));
  table.add("--sides", "NAME", "The samplers to show.", choice(settings.shown, {"both", "left", "right"}));
  table.add("--size", "WxH", "The pixels of each side.", Numbers<int>{settings.size, 2, 4096});
  table.begin("1 Projection");
  table.add("--shape", "NAME", "What to draw.",
            choice(settings.mesh.shape, {"quad", "floor", "cube", "sphere", "cylinder"}));
  table.add("--model", "FILE", "Draw this model instead, in any format that Assimp reads.",
            &settings.mesh.model);
  table.add("--projection", "NAME", "Where UVs come from.",
            choice(settings.mesh.projection, {"mesh", "planar", "cylindrical", "spherical"}));
  table.add("--uv-scale", "U,V", "Multiplies UVs.", Numbers<float>{settings.uvScale, -1024, 1024});
  table.add("--uv-offset", "U,V", "Is then added.", Numbers<float>{settings.uvOffset, -1024, 1024});
  table.begin("2 Addressing");
  for (Side& side : settings.sides) addAddressing(table, side);
  table.begin("3 Look-up");
  for (Side& side : settings.sides) addLookup(table, side);
  table.begin("4 Value");
  table.add("--gain", "X", "Multiplies the colour.", real(settings.gain, 0, 16));
  table.add("--lift", "X", "Is then added.", real(settings.lift, -1, 1));
  table.add("--blend", "", "Blend with the background by alpha.", &settings.blend);
  table.add("--background", "R,G,B", "The colour behind the shape.", Color{settings.background});
  table.begin("Camera");
  table.add("--yaw", "DEGREES", "Turns the camera about the shape.", angle(settings.yaw, 180));
  table.add("--pitch", "DEGREES", "Raises it.", angle(settings.pitch, 90));
  table.add("--zoom", "X", "Magnifies the picture.", real(settings.zoom, 0.01F, 100));
  table.add("--motion", "NAME", "How the camera moves.", choice(settings.motion, {"none", "slide", "orbit"}));
  table.add("--time", "SECONDS", "How long it has moved.", real(settings.time, 0, 3600));
  table.begin("Texture");
  table.add("TEXTURE", "", "A texture file. Without one, the checkerboard.", &texture.path);
  table.add("--checkerboard", "", "Use the checkerboard even so.", &texture.checkerboard);
  table.add("--checker-size", "N", "Its texels along a side.", whole(texture.checkerSize, 1, 4096));
  table.add("--checks", "N", "Its squares along a side.", whole(texture.checks, 1, 4096));
  table.add("--tint", "", "Colour its squares, to show which way it lies.", &texture.tint);
  table.add("--encoding", "NAME", "Whether 8-bit colour is sRGB, and so filtered in linear light.",
            choice(texture.encoding, {"file", "srgb", "linear"}));
  table.add("--mips", "NAME", "Use the file's mips if it has any, or make them anew.",
            choice(texture.mips, {"file", "generate"}));
  return table.take();
}

std::vector<cli::Option> settingOptions() {
  Settings defaults;
  std::vector<cli::Option> options;
  for (const Field& field : fieldsOf(defaults)) {
    std::string help = field.help;
    std::vector<std::string> choices;
    if (const auto* value = std::get_if<Choice>(&field.values.front())) {
      choices.assign(value->names.begin(), value->names.end());
      for (const std::string_view name : value->names)
        help += fmt::format("{}{}", name == value->names.front() ? " One of " : ", ", name);
      help += ".";
    }
    if (const std::string text = textOf(field); !text.empty()) help += " Default: " + text + ".";
    const cli::Option option = {.name = field.flag,
                                .value = field.valueName + (field.values.size() > 1 ? "[/..]" : ""),
                                .help = help,
                                .choices = choices};
    options.insert(option.isPositional() ? options.begin() : options.end(), option);
  }
  return options;
}

void checkSettings(const Settings& settings) {
  for (const Side& side : settings.sides) {
    if (side.minLod <= side.maxLod) continue;
    throw cli::UsageError(
        fmt::format("--min-lod is {}, but may not pass --max-lod, which is {}.", side.minLod, side.maxLod));
  }
  const TextureSettings& texture = settings.texture;
  if (texture.isCheckerboard() && texture.checks > texture.checkerSize)
    throw cli::UsageError(
        fmt::format("--checks is {}, but --checker-size is only {}.", texture.checks, texture.checkerSize));
}

Settings readSettings(const cli::Arguments& arguments) {
  Settings settings;
  for (const Field& field : fieldsOf(settings)) {
    const std::optional<std::string> text = arguments.text(field.flag);
    if (!text) continue;
    const std::vector<std::string> parts = split(*text, field.values.size() > 1 ? "/" : "");
    if (parts.size() > field.values.size())
      throw cli::UsageError(
          fmt::format("{} is \"{}\", but takes one value or LEFT/RIGHT.", field.flag, *text));
    for (size_t i = 0; i < field.values.size(); ++i)
      std::visit(Reader{field.flag, parts[i % parts.size()]}, field.values[i]);
  }
  checkSettings(settings);
  return settings;
}

std::vector<std::pair<std::string, std::string>> changedFlags(Settings settings) {
  Settings defaults;
  const std::vector<Field> usual = fieldsOf(defaults);
  const std::vector<Field> fields = fieldsOf(settings);
  std::vector<std::pair<std::string, std::string>> flags;
  for (size_t i = 0; i < fields.size(); ++i) {
    const std::string text = textOf(fields[i]);
    if (text != textOf(usual[i]))
      flags.emplace_back(fields[i].flag, std::holds_alternative<bool*>(fields[i].values[0]) ? "" : text);
  }
  return flags;
}

std::optional<std::array<int, 2>> readPixel(const cli::Arguments& arguments, const std::string& flag,
                                            const Settings& settings) {
  const std::optional<std::string> text = arguments.text(flag);
  if (!text) return std::nullopt;
  const std::vector<std::string> parts = split(*text, ",");
  const int64_t x = cli::parseInteger(parts.front()).value_or(UINT32_MAX);
  const int64_t y = cli::parseInteger(parts.back()).value_or(UINT32_MAX);
  if (parts.size() != 2 || x >= settings.pictureWidth() || y >= settings.size[1]) {
    throw cli::UsageError(fmt::format("{} is \"{}\", but must be X,Y within the picture, which is {}x{}.",
                                      flag, *text, settings.pictureWidth(), settings.size[1]));
  }
  return std::array{static_cast<int>(x), static_cast<int>(y)};
}

}  // namespace weft::lab
