// Recursive descent over a root signature's text. Its words match in any letter case, and arguments may come
// in any order.
#include "hlsl/parse_root_signature.h"

#include <charconv>
#include <functional>
#include <limits>

#include "base/error.h"
#include "base/unicode.h"

namespace weft::hlsl {
namespace {

using shader::DescriptorRange;
using shader::RangeType;
using shader::RootParameter;
using shader::RootParameterType;

struct Name {
  std::string_view text;
  uint32_t value;
};
using Names = std::span<const Name>;

// The values are those of d3d12.h.
constexpr Name kRootFlags[] = {{"ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT", 0x1},
                               {"DENY_VERTEX_SHADER_ROOT_ACCESS", 0x2},
                               {"DENY_HULL_SHADER_ROOT_ACCESS", 0x4},
                               {"DENY_DOMAIN_SHADER_ROOT_ACCESS", 0x8},
                               {"DENY_GEOMETRY_SHADER_ROOT_ACCESS", 0x10},
                               {"DENY_PIXEL_SHADER_ROOT_ACCESS", 0x20},
                               {"ALLOW_STREAM_OUTPUT", 0x40},
                               {"LOCAL_ROOT_SIGNATURE", 0x80},
                               {"DENY_AMPLIFICATION_SHADER_ROOT_ACCESS", 0x100},
                               {"DENY_MESH_SHADER_ROOT_ACCESS", 0x200},
                               {"CBV_SRV_UAV_HEAP_DIRECTLY_INDEXED", 0x400},
                               {"SAMPLER_HEAP_DIRECTLY_INDEXED", 0x800}};
constexpr Name kDescriptorFlags[] = {
    {"DESCRIPTORS_VOLATILE", shader::kDescriptorsVolatile},
    {"DATA_VOLATILE", shader::kDataVolatile},
    {"DATA_STATIC_WHILE_SET_AT_EXECUTE", shader::kDataStaticWhileSetAtExecute},
    {"DATA_STATIC", shader::kDataStatic},
    {"DESCRIPTORS_STATIC_KEEPING_BUFFER_BOUNDS_CHECKS", shader::kDescriptorsStaticKeepingBoundsChecks}};
constexpr Name kVisibilities[] = {{"ALL", 0},      {"VERTEX", 1}, {"HULL", 2},          {"DOMAIN", 3},
                                  {"GEOMETRY", 4}, {"PIXEL", 5},  {"AMPLIFICATION", 6}, {"MESH", 7}};
constexpr Name kReductions[] = {
    {"FILTER_COMPARISON_", 0x80}, {"FILTER_MINIMUM_", 0x100}, {"FILTER_MAXIMUM_", 0x180}};
constexpr Name kFilters[] = {{"MIN_MAG_MIP_POINT", 0},
                             {"MIN_MAG_POINT_MIP_LINEAR", 0x1},
                             {"MIN_POINT_MAG_LINEAR_MIP_POINT", 0x4},
                             {"MIN_POINT_MAG_MIP_LINEAR", 0x5},
                             {"MIN_LINEAR_MAG_MIP_POINT", 0x10},
                             {"MIN_LINEAR_MAG_POINT_MIP_LINEAR", 0x11},
                             {"MIN_MAG_LINEAR_MIP_POINT", 0x14},
                             {"MIN_MAG_MIP_LINEAR", 0x15},
                             {"ANISOTROPIC", 0x55}};
constexpr Name kAddressModes[] = {
    {"WRAP", 1}, {"MIRROR", 2}, {"CLAMP", 3}, {"BORDER", 4}, {"MIRROR_ONCE", 5}};
constexpr Name kComparisons[] = {{"NEVER", 1},   {"LESS", 2},      {"EQUAL", 3},         {"LESS_EQUAL", 4},
                                 {"GREATER", 5}, {"NOT_EQUAL", 6}, {"GREATER_EQUAL", 7}, {"ALWAYS", 8}};
constexpr Name kBorderColors[] = {{"TRANSPARENT_BLACK", 0}, {"OPAQUE_BLACK", 1}, {"OPAQUE_WHITE", 2}};

/// Anisotropic, wrapping, LESS_EQUAL and a white border.
constexpr shader::StaticSampler kDefaultSampler = {.filter = 0x55,
                                                   .addressU = 1,
                                                   .addressV = 1,
                                                   .addressW = 1,
                                                   .maxAnisotropy = 16,
                                                   .comparison = 4,
                                                   .borderColor = 2,
                                                   .maxLod = std::numeric_limits<float>::max()};

struct View {
  std::string_view name;
  char letter;
  RangeType rangeType;
  RootParameterType rootType;  ///< Table if it can only be in one.
};

constexpr View kViews[] = {{"CBV", 'b', RangeType::Cbv, RootParameterType::Cbv},
                           {"SRV", 't', RangeType::Srv, RootParameterType::Srv},
                           {"UAV", 'u', RangeType::Uav, RootParameterType::Uav},
                           {"Sampler", 's', RangeType::Sampler, RootParameterType::Table}};

class SignatureParser {
 public:
  SignatureParser(std::vector<Token> tokens, shader::RootSignatureVersion version, const Location& location)
      : tokens_(std::move(tokens)), location_(location), signature_{version} {}

  shader::RootSignature run() {
    while (peek().kind != TokenKind::End) {
      if (at_ != 0) expect(",");
      parseElement();
    }
    return std::move(signature_);
  }

 private:
  /// A `name = value` argument, and what reads its value.
  struct Argument {
    std::string_view name;
    std::function<void()> parse;
  };

  const Token& peek() const { return tokens_[at_]; }

  [[noreturn]] void unexpected(std::string_view wanted) const {
    error(location_, Code::BadRootSignature, "root signature: unexpected {}; expected {}",
          peek().kind == TokenKind::End ? "end" : fmt::format("'{}'", peek().text), wanted);
  }

  bool accept(std::string_view text) {
    spend(kEntrySteps, location_);
    const bool found = peek().text.size() == text.size() && lowerCase(peek().text) == lowerCase(text);
    at_ += found ? 1 : 0;
    return found;
  }

  void expect(std::string_view text) {
    if (!accept(text)) unexpected(fmt::format("'{}'", text));
  }

  uint32_t integer() {
    if (peek().kind != TokenKind::Number) unexpected("a number");
    const Number number = parseNumber(peek());
    if (number.kind > Number::Kind::Uint || number.integer > std::numeric_limits<uint32_t>::max()) {
      unexpected("a whole number of at most 32 bits");
    }
    ++at_;
    return static_cast<uint32_t>(number.integer);
  }

  float real() {
    const bool negative = !accept("+") && accept("-");
    if (peek().kind != TokenKind::Number) unexpected("a number");
    const Number number = parseNumber(tokens_[at_++]);
    const double value = number.kind > Number::Kind::Uint ? number.real : static_cast<double>(number.integer);
    return static_cast<float>(negative ? -value : value);
  }

  uint32_t named(std::string_view prefix, Names names) {
    for (const Name& name : names) {
      if (accept(std::string(prefix).append(name.text))) return name.value;
    }
    unexpected(fmt::format("a value such as {}{}", prefix, names[0].text));
  }

  uint32_t flags(Names names) {
    uint32_t all = 0;
    do {
      if (!accept("0")) all |= named("", names);
    } while (accept("|"));
    return all;
  }

  uint32_t descriptorFlags() {
    if (signature_.version == shader::RootSignatureVersion::V10) {
      error(location_, Code::BadRootSignature, "root signature: 'flags' needs version 1.1, not 1.0");
    }
    return flags(kDescriptorFlags);
  }

  uint32_t filter() {
    for (const Name& reduction : kReductions) {
      if (lowerCase(peek().text).starts_with(lowerCase(reduction.text)))
        return reduction.value | named(reduction.text, kFilters);
    }
    return named("FILTER_", kFilters);
  }

  shader::Visibility visibility() { return shader::Visibility{named("SHADER_VISIBILITY_", kVisibilities)}; }

  /// A register such as t3, if one comes next.
  std::optional<uint32_t> acceptRegister(char letter) {
    const std::string text = lowerCase(peek().text);
    if (text.size() < 2 || text[0] != letter) return std::nullopt;
    uint32_t number = 0;
    const auto [end, status] = std::from_chars(text.data() + 1, text.data() + text.size(), number);
    if (status != std::errc() || end != text.data() + text.size()) return std::nullopt;
    ++at_;
    return number;
  }

  /// Reads brackets that hold one register, and each of `arguments` at most once.
  void parseArguments(char letter, uint32_t& reg, uint32_t& space, std::vector<Argument> arguments) {
    spend(20 * kEntrySteps);  // With what the validator will do.
    arguments.push_back({"space", [&] { space = integer(); }});
    std::optional<uint32_t> given;
    expect("(");
    do {
      if (!given) {
        given = acceptRegister(letter);
        if (given) continue;
      }
      auto argument = arguments.begin();
      while (argument != arguments.end() && !accept(argument->name)) ++argument;
      if (argument == arguments.end()) {
        std::string wanted = given ? "" : fmt::format("a register such as {}0, ", letter);
        for (const Argument& each : arguments) wanted.append(each.name).append(", ");
        unexpected(wanted + "or no more arguments");
      }
      expect("=");
      argument->parse();
      arguments.erase(argument);
    } while (accept(","));
    if (!given) unexpected(fmt::format("a register such as {}0", letter));
    reg = *given;
    expect(")");
  }

  DescriptorRange parseRange(const View& view) {
    DescriptorRange range{view.rangeType};
    const auto count = [&] { range.count = accept("unbounded") ? DescriptorRange::kUnbounded : integer(); };
    const auto offset = [&] {
      range.offset = accept("DESCRIPTOR_RANGE_OFFSET_APPEND") ? DescriptorRange::kAppend : integer();
    };
    parseArguments(
        view.letter, range.reg, range.space,
        {{"numDescriptors", count}, {"offset", offset}, {"flags", [&] { range.flags = descriptorFlags(); }}});
    return range;
  }

  void parseTable() {
    spend(4 * kEntrySteps);
    RootParameter& table = signature_.parameters.emplace_back();
    expect("(");
    if (accept(")")) return;
    do {
      if (accept("visibility")) {
        expect("=");
        table.visibility = visibility();
        continue;
      }
      const View* view = std::begin(kViews);
      while (view != std::end(kViews) && !accept(view->name)) ++view;
      if (view == std::end(kViews)) unexpected("CBV, SRV, UAV, Sampler or visibility");
      table.ranges.push_back(parseRange(*view));
    } while (accept(","));
    expect(")");
  }

  void parseRootArgument(RootParameterType type, char letter) {
    RootParameter& parameter = signature_.parameters.emplace_back(RootParameter{type});
    const bool constants = type == RootParameterType::Constants;
    const Argument count{"num32BitConstants", [&] { parameter.constantCount = integer(); }};
    const Argument dataFlags{"flags", [&] { parameter.flags = descriptorFlags(); }};
    parseArguments(
        letter, parameter.reg, parameter.space,
        {constants ? count : dataFlags, {"visibility", [&] { parameter.visibility = visibility(); }}});
    if (constants && parameter.constantCount == 0) {
      error(location_, Code::BadRootSignature,
            "root signature: RootConstants needs a num32BitConstants of at least 1");
    }
  }

  void parseStaticSampler() {
    shader::StaticSampler& sampler = signature_.staticSamplers.emplace_back(kDefaultSampler);
    const auto address = [&] { return named("TEXTURE_ADDRESS_", kAddressModes); };
    parseArguments(
        's', sampler.reg, sampler.space,
        {{"filter", [&] { sampler.filter = filter(); }},
         {"addressU", [&] { sampler.addressU = address(); }},
         {"addressV", [&] { sampler.addressV = address(); }},
         {"addressW", [&] { sampler.addressW = address(); }},
         {"mipLODBias", [&] { sampler.mipLodBias = real(); }},
         {"maxAnisotropy", [&] { sampler.maxAnisotropy = integer(); }},
         {"comparisonFunc", [&] { sampler.comparison = named("COMPARISON_", kComparisons); }},
         {"borderColor", [&] { sampler.borderColor = named("STATIC_BORDER_COLOR_", kBorderColors); }},
         {"minLOD", [&] { sampler.minLod = real(); }},
         {"maxLOD", [&] { sampler.maxLod = real(); }},
         {"visibility", [&] { sampler.visibility = visibility(); }}});
  }

  void parseElement() {
    if (accept("RootFlags")) {
      expect("(");
      if (!peek().is(")")) signature_.flags |= flags(kRootFlags);
      return expect(")");
    }
    if (accept("DescriptorTable")) return parseTable();
    if (accept("StaticSampler")) return parseStaticSampler();
    if (accept("RootConstants")) return parseRootArgument(RootParameterType::Constants, 'b');
    for (const View& view : kViews) {
      if (view.rootType != RootParameterType::Table && accept(view.name))
        return parseRootArgument(view.rootType, view.letter);
    }
    unexpected("RootFlags, RootConstants, CBV, SRV, UAV, DescriptorTable or StaticSampler");
  }

  std::vector<Token> tokens_;
  size_t at_ = 0;
  Location location_;
  shader::RootSignature signature_;
};

/// The literals' contents in a row. The only escapes that make sense here stand for white space.
std::string join(std::span<const Token> strings, const Location& location) {
  std::string text;
  for (const Token& token : strings) {
    if (token.kind != TokenKind::String) {
      error(location, Code::BadRootSignature, "a root signature is made of strings, but '{}' is not one",
            token.text);
    }
    for (size_t at = 1; at + 1 < token.text.size(); ++at) {
      const bool blank = token.text[at] == '\\' &&
                         std::string_view("nrt").find(token.text[at + 1]) != std::string_view::npos;
      text += blank ? ' ' : token.text[at];
      at += blank ? 1 : 0;
    }
  }
  return text;
}

}  // namespace

shader::RootSignature parseRootSignature(std::span<const Token> strings, shader::RootSignatureVersion version,
                                         const Location& location) {
  StringPool pool;
  beginActivity("reading the root signature");
  std::vector<Token> tokens = tokenize(join(strings, location), location.file, pool);
  for (Token& token : tokens) token.location = location;
  shader::RootSignature signature = SignatureParser(std::move(tokens), version, location).run();
  try {
    shader::validateRootSignature(signature);
  } catch (const Error& failure) {
    error(location, Code::BadRootSignature, "{}", failure.what());
  }
  return signature;
}

}  // namespace weft::hlsl
