// The format table. DXGI's names spell out their layouts, so each row's channels are read from its name.
#include "format/format.h"

#include <algorithm>
#include <bit>

#include "base/bits.h"

namespace weft::format {
namespace {

using enum Format;

constexpr Capability kUnsupported = Capability::None;
constexpr Capability kInBuffers = Capability::VertexBuffer | Capability::BufferView;
constexpr Capability kReadable = Capability::ShaderLoad | Capability::Filterable | Capability::Gather;
constexpr Capability kDepthStorage = Capability::Texture1D | Capability::Texture2D | Capability::TextureCube;
constexpr Capability kStorage = kDepthStorage | Capability::Texture3D;
constexpr Capability kCompressedStorage =
    Capability::Texture2D | Capability::Texture3D | Capability::TextureCube;
constexpr Capability kCompressed = kCompressedStorage | kReadable;
constexpr Capability kSampled = kStorage | kReadable;
constexpr Capability kColor =
    kSampled | Capability::RenderTarget | Capability::Blendable | Capability::MipGeneration;
constexpr Capability kInteger =
    kStorage | kInBuffers | Capability::ShaderLoad | Capability::Gather | Capability::RenderTarget;
constexpr Capability kDepth = kDepthStorage | Capability::DepthTarget;
constexpr Capability kDepthView = kDepthStorage | kReadable | Capability::Comparison;
constexpr Capability kStencilView = kDepthStorage | Capability::ShaderLoad;

constexpr bool isDigit(char c) { return c >= '0' && c <= '9'; }

constexpr NumericType typeNamed(std::string_view word) {
  if (word == "TYPELESS") return NumericType::Typeless;
  if (word == "UNORM") return NumericType::Unorm;
  if (word == "SNORM") return NumericType::Snorm;
  if (word == "UINT") return NumericType::Uint;
  if (word == "SINT") return NumericType::Sint;
  return NumericType::Float;
}

/// Removes and returns the text before the next underscore.
constexpr std::string_view takeWord(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find('_'));
  text.remove_prefix(std::min(text.size(), word.size() + 1));
  return word;
}

/// Places the channels of a word such as "B5G6R5" from bit `offset` up, and returns the bit after them.
constexpr uint8_t placeChannels(FormatInfo& row, std::string_view word, NumericType type, uint8_t offset) {
  for (size_t at = 0; at < word.size();) {
    const char letter = word[at++];
    uint8_t bits = 0;
    while (at < word.size() && isDigit(word[at])) bits = bits * 10 + (word[at++] - '0');
    row.hasDepth |= letter == 'D';
    row.hasStencil |= letter == 'S';
    if (letter == 'E') row.encoding = Encoding::SharedExponent;
    size_t index = std::string_view("RGBA").find(letter);
    if (index == std::string_view::npos) index = std::string_view("DS").find(letter);
    if (index != std::string_view::npos) row.channels[index] = {offset, bits, type};
    offset += bits;
  }
  return offset;
}

constexpr FormatInfo plain(Format format, std::string_view name, Format family, Capability capabilities) {
  FormatInfo row{.format = format, .name = name, .family = family, .capabilities = capabilities};
  row.srgb = name.ends_with("_SRGB");
  uint8_t bits = 0;
  while (!name.empty() && name != "SRGB") {
    const std::string_view channels = takeWord(name);
    bits = placeChannels(row, channels, typeNamed(takeWord(name)), bits);
  }
  row.blockBytes = bits / 8;
  return row;
}

constexpr FormatInfo compressed(Format format, std::string_view name, Format family, Encoding encoding,
                                Capability capabilities) {
  FormatInfo row{.format = format,
                 .name = name,
                 .family = family,
                 .encoding = encoding,
                 .blockWidth = 4,
                 .blockHeight = 4,
                 .capabilities = capabilities};
  row.blockBytes = encoding == Encoding::Bc1 || encoding == Encoding::Bc4 ? 8 : 16;
  row.srgb = name.ends_with("_SRGB");
  std::string_view channels = "R8G8B8A8";
  if (encoding == Encoding::Bc4) channels = "R16";
  if (encoding == Encoding::Bc5) channels = "R16G16";
  if (encoding == Encoding::Bc6H) channels = "R16G16B16";
  takeWord(name);
  placeChannels(row, channels, typeNamed(takeWord(name)), 0);
  return row;
}

/// `channels` places the first texel of a block.
constexpr FormatInfo irregular(Format format, std::string_view name, Format family, std::string_view channels,
                               uint8_t blockWidth, uint8_t blockBytes, Capability capabilities) {
  FormatInfo row{.format = format,
                 .name = name,
                 .family = family,
                 .encoding = Encoding::Other,
                 .blockWidth = blockWidth,
                 .blockBytes = blockBytes,
                 .capabilities = capabilities};
  placeChannels(row, channels, NumericType::Unorm, 0);
  return row;
}

constexpr FormatInfo kFormats[] = {
    plain(R32G32B32A32Typeless, "R32G32B32A32_TYPELESS", R32G32B32A32Typeless, kStorage),
    plain(R32G32B32A32Float, "R32G32B32A32_FLOAT", R32G32B32A32Typeless, kColor | kInBuffers),
    plain(R32G32B32A32Uint, "R32G32B32A32_UINT", R32G32B32A32Typeless, kInteger),
    plain(R32G32B32A32Sint, "R32G32B32A32_SINT", R32G32B32A32Typeless, kInteger),
    plain(R32G32B32Typeless, "R32G32B32_TYPELESS", R32G32B32Typeless, kStorage),
    plain(R32G32B32Float, "R32G32B32_FLOAT", R32G32B32Typeless, kColor | kInBuffers),
    plain(R32G32B32Uint, "R32G32B32_UINT", R32G32B32Typeless, kInteger),
    plain(R32G32B32Sint, "R32G32B32_SINT", R32G32B32Typeless, kInteger),
    plain(R16G16B16A16Typeless, "R16G16B16A16_TYPELESS", R16G16B16A16Typeless, kStorage),
    plain(R16G16B16A16Float, "R16G16B16A16_FLOAT", R16G16B16A16Typeless,
          kColor | kInBuffers | Capability::Display),
    plain(R16G16B16A16Unorm, "R16G16B16A16_UNORM", R16G16B16A16Typeless, kColor | kInBuffers),
    plain(R16G16B16A16Uint, "R16G16B16A16_UINT", R16G16B16A16Typeless, kInteger),
    plain(R16G16B16A16Snorm, "R16G16B16A16_SNORM", R16G16B16A16Typeless, kColor | kInBuffers),
    plain(R16G16B16A16Sint, "R16G16B16A16_SINT", R16G16B16A16Typeless, kInteger),
    plain(R32G32Typeless, "R32G32_TYPELESS", R32G32Typeless, kStorage),
    plain(R32G32Float, "R32G32_FLOAT", R32G32Typeless, kColor | kInBuffers),
    plain(R32G32Uint, "R32G32_UINT", R32G32Typeless, kInteger),
    plain(R32G32Sint, "R32G32_SINT", R32G32Typeless, kInteger),
    plain(R32G8X24Typeless, "R32G8X24_TYPELESS", R32G8X24Typeless, kDepthStorage),
    plain(D32FloatS8X24Uint, "D32_FLOAT_S8X24_UINT", R32G8X24Typeless, kDepth),
    plain(R32FloatX8X24Typeless, "R32_FLOAT_X8X24_TYPELESS", R32G8X24Typeless, kDepthView),
    plain(X32TypelessG8X24Uint, "X32_TYPELESS_G8X24_UINT", R32G8X24Typeless, kStencilView),
    plain(R10G10B10A2Typeless, "R10G10B10A2_TYPELESS", R10G10B10A2Typeless, kStorage),
    plain(R10G10B10A2Unorm, "R10G10B10A2_UNORM", R10G10B10A2Typeless,
          kColor | kInBuffers | Capability::Display),
    plain(R10G10B10A2Uint, "R10G10B10A2_UINT", R10G10B10A2Typeless, kInteger),
    plain(R11G11B10Float, "R11G11B10_FLOAT", R11G11B10Float, kColor | kInBuffers),
    plain(R8G8B8A8Typeless, "R8G8B8A8_TYPELESS", R8G8B8A8Typeless, kStorage),
    plain(R8G8B8A8Unorm, "R8G8B8A8_UNORM", R8G8B8A8Typeless, kColor | kInBuffers | Capability::Display),
    plain(R8G8B8A8UnormSrgb, "R8G8B8A8_UNORM_SRGB", R8G8B8A8Typeless, kColor | Capability::Display),
    plain(R8G8B8A8Uint, "R8G8B8A8_UINT", R8G8B8A8Typeless, kInteger),
    plain(R8G8B8A8Snorm, "R8G8B8A8_SNORM", R8G8B8A8Typeless, kColor | kInBuffers),
    plain(R8G8B8A8Sint, "R8G8B8A8_SINT", R8G8B8A8Typeless, kInteger),
    plain(R16G16Typeless, "R16G16_TYPELESS", R16G16Typeless, kStorage),
    plain(R16G16Float, "R16G16_FLOAT", R16G16Typeless, kColor | kInBuffers),
    plain(R16G16Unorm, "R16G16_UNORM", R16G16Typeless, kColor | kInBuffers),
    plain(R16G16Uint, "R16G16_UINT", R16G16Typeless, kInteger),
    plain(R16G16Snorm, "R16G16_SNORM", R16G16Typeless, kColor | kInBuffers),
    plain(R16G16Sint, "R16G16_SINT", R16G16Typeless, kInteger),
    plain(R32Typeless, "R32_TYPELESS", R32Typeless, kStorage),
    plain(D32Float, "D32_FLOAT", R32Typeless, kDepth),
    plain(R32Float, "R32_FLOAT", R32Typeless, kColor | kInBuffers | Capability::Comparison),
    plain(R32Uint, "R32_UINT", R32Typeless, kInteger | Capability::IndexBuffer),
    plain(R32Sint, "R32_SINT", R32Typeless, kInteger),
    plain(R24G8Typeless, "R24G8_TYPELESS", R24G8Typeless, kDepthStorage),
    plain(D24UnormS8Uint, "D24_UNORM_S8_UINT", R24G8Typeless, kDepth),
    plain(R24UnormX8Typeless, "R24_UNORM_X8_TYPELESS", R24G8Typeless, kDepthView),
    plain(X24TypelessG8Uint, "X24_TYPELESS_G8_UINT", R24G8Typeless, kStencilView),
    plain(R8G8Typeless, "R8G8_TYPELESS", R8G8Typeless, kStorage),
    plain(R8G8Unorm, "R8G8_UNORM", R8G8Typeless, kColor | kInBuffers),
    plain(R8G8Uint, "R8G8_UINT", R8G8Typeless, kInteger),
    plain(R8G8Snorm, "R8G8_SNORM", R8G8Typeless, kColor | kInBuffers),
    plain(R8G8Sint, "R8G8_SINT", R8G8Typeless, kInteger),
    plain(R16Typeless, "R16_TYPELESS", R16Typeless, kStorage),
    plain(R16Float, "R16_FLOAT", R16Typeless, kColor | kInBuffers),
    plain(D16Unorm, "D16_UNORM", R16Typeless, kDepth),
    plain(R16Unorm, "R16_UNORM", R16Typeless, kColor | kInBuffers | Capability::Comparison),
    plain(R16Uint, "R16_UINT", R16Typeless, kInteger | Capability::IndexBuffer),
    plain(R16Snorm, "R16_SNORM", R16Typeless, kColor | kInBuffers),
    plain(R16Sint, "R16_SINT", R16Typeless, kInteger),
    plain(R8Typeless, "R8_TYPELESS", R8Typeless, kStorage),
    plain(R8Unorm, "R8_UNORM", R8Typeless, kColor | kInBuffers),
    plain(R8Uint, "R8_UINT", R8Typeless, kInteger),
    plain(R8Snorm, "R8_SNORM", R8Typeless, kColor | kInBuffers),
    plain(R8Sint, "R8_SINT", R8Typeless, kInteger),
    plain(A8Unorm, "A8_UNORM", A8Unorm, kColor),
    irregular(R1Unorm, "R1_UNORM", R1Unorm, "", 8, 1, kUnsupported),
    plain(R9G9B9E5Sharedexp, "R9G9B9E5_SHAREDEXP", R9G9B9E5Sharedexp, kSampled),
    irregular(R8G8B8G8Unorm, "R8G8_B8G8_UNORM", R8G8B8G8Unorm, "R8G8B8", 2, 4, kSampled),
    irregular(G8R8G8B8Unorm, "G8R8_G8B8_UNORM", G8R8G8B8Unorm, "G8R8X8B8", 2, 4, kSampled),
    compressed(BC1Typeless, "BC1_TYPELESS", BC1Typeless, Encoding::Bc1, kCompressedStorage),
    compressed(BC1Unorm, "BC1_UNORM", BC1Typeless, Encoding::Bc1, kCompressed),
    compressed(BC1UnormSrgb, "BC1_UNORM_SRGB", BC1Typeless, Encoding::Bc1, kCompressed),
    compressed(BC2Typeless, "BC2_TYPELESS", BC2Typeless, Encoding::Bc2, kCompressedStorage),
    compressed(BC2Unorm, "BC2_UNORM", BC2Typeless, Encoding::Bc2, kCompressed),
    compressed(BC2UnormSrgb, "BC2_UNORM_SRGB", BC2Typeless, Encoding::Bc2, kCompressed),
    compressed(BC3Typeless, "BC3_TYPELESS", BC3Typeless, Encoding::Bc3, kCompressedStorage),
    compressed(BC3Unorm, "BC3_UNORM", BC3Typeless, Encoding::Bc3, kCompressed),
    compressed(BC3UnormSrgb, "BC3_UNORM_SRGB", BC3Typeless, Encoding::Bc3, kCompressed),
    compressed(BC4Typeless, "BC4_TYPELESS", BC4Typeless, Encoding::Bc4, kCompressedStorage),
    compressed(BC4Unorm, "BC4_UNORM", BC4Typeless, Encoding::Bc4, kCompressed),
    compressed(BC4Snorm, "BC4_SNORM", BC4Typeless, Encoding::Bc4, kCompressed),
    compressed(BC5Typeless, "BC5_TYPELESS", BC5Typeless, Encoding::Bc5, kCompressedStorage),
    compressed(BC5Unorm, "BC5_UNORM", BC5Typeless, Encoding::Bc5, kCompressed),
    compressed(BC5Snorm, "BC5_SNORM", BC5Typeless, Encoding::Bc5, kCompressed),
    plain(B5G6R5Unorm, "B5G6R5_UNORM", B5G6R5Unorm, kColor),
    plain(B5G5R5A1Unorm, "B5G5R5A1_UNORM", B5G5R5A1Unorm, kColor),
    plain(B8G8R8A8Unorm, "B8G8R8A8_UNORM", B8G8R8A8Typeless, kColor | kInBuffers | Capability::Display),
    plain(B8G8R8X8Unorm, "B8G8R8X8_UNORM", B8G8R8X8Typeless, kColor | kInBuffers),
    irregular(R10G10B10XrBiasA2Unorm, "R10G10B10_XR_BIAS_A2_UNORM", R10G10B10A2Typeless, "R10G10B10A2", 1, 4,
              Capability::Texture2D | Capability::Display),
    plain(B8G8R8A8Typeless, "B8G8R8A8_TYPELESS", B8G8R8A8Typeless, kStorage),
    plain(B8G8R8A8UnormSrgb, "B8G8R8A8_UNORM_SRGB", B8G8R8A8Typeless, kColor | Capability::Display),
    plain(B8G8R8X8Typeless, "B8G8R8X8_TYPELESS", B8G8R8X8Typeless, kStorage),
    plain(B8G8R8X8UnormSrgb, "B8G8R8X8_UNORM_SRGB", B8G8R8X8Typeless, kColor),
    compressed(BC6HTypeless, "BC6H_TYPELESS", BC6HTypeless, Encoding::Bc6H, kCompressedStorage),
    compressed(BC6HUf16, "BC6H_UF16", BC6HTypeless, Encoding::Bc6H, kCompressed),
    compressed(BC6HSf16, "BC6H_SF16", BC6HTypeless, Encoding::Bc6H, kCompressed),
    compressed(BC7Typeless, "BC7_TYPELESS", BC7Typeless, Encoding::Bc7, kCompressedStorage),
    compressed(BC7Unorm, "BC7_UNORM", BC7Typeless, Encoding::Bc7, kCompressed),
    compressed(BC7UnormSrgb, "BC7_UNORM_SRGB", BC7Typeless, Encoding::Bc7, kCompressed),
    plain(B4G4R4A4Unorm, "B4G4R4A4_UNORM", B4G4R4A4Unorm, kColor),
};

constexpr FormatInfo kUnknown;

constexpr auto kRowByNumber = [] {
  std::array<const FormatInfo*, static_cast<size_t>(B4G4R4A4Unorm) + 1> rows{};
  rows.fill(&kUnknown);
  for (const FormatInfo& row : kFormats) rows[static_cast<size_t>(row.format)] = &row;
  return rows;
}();

}  // namespace

const FormatInfo& info(Format format) {
  const auto number = static_cast<size_t>(format);
  return number < kRowByNumber.size() ? *kRowByNumber[number] : kUnknown;
}

std::span<const FormatInfo> allFormats() { return kFormats; }

uint64_t rowBytes(Format format, uint32_t width) {
  const FormatInfo& row = info(format);
  return divideRoundingUp(uint64_t{width}, row.blockWidth) * row.blockBytes;
}

uint32_t rowCount(Format format, uint32_t height) {
  return static_cast<uint32_t>(divideRoundingUp(uint64_t{height}, info(format).blockHeight));
}

uint64_t imageBytes(Format format, uint32_t width, uint32_t height, uint32_t depth) {
  return rowBytes(format, width) * rowCount(format, height) * depth;
}

uint32_t fullMipCount(uint32_t width, uint32_t height, uint32_t depth) {
  return std::bit_width(std::max({width, height, depth, 1U}));
}

}  // namespace weft::format
