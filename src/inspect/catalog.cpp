#include "inspect/catalog.h"

#include <fmt/core.h>
#include <unistd.h>

#include <charconv>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "base/hash.h"
#include "pipeline/host_resource.h"
#include "reference/numeric.h"

namespace weft::inspect {
namespace {

constexpr uint32_t kMaxTargetEdge = 2048;
constexpr uint32_t kMaxLevelEdge = 512;
/// Targets and textures each have this much, and each file counts as at least a disk block.
constexpr size_t kMaxPictureBytes = size_t{32} << 20;
constexpr size_t kBlockBytes = 4096;

constexpr uintmax_t kMaxSourceBytes = 4 << 20;
constexpr size_t kMaxTextLength = 400;

std::string readSource(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error) ||
      std::filesystem::file_size(path, error) > kMaxSourceBytes)
    return {};
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

std::vector<std::string> linesOf(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    line.erase(line.find_last_not_of(" \t\r") + 1);
    line.erase(0, line.find_first_not_of(" \t"));
    lines.push_back(line.substr(0, kMaxTextLength));
  }
  return lines;
}

bool isAllZero(std::span<const std::byte> bytes) {
  return bytes[0] == std::byte{0} && std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0;
}

}  // namespace

Json number(double value) {
  const auto narrow = static_cast<float>(value);
  if (std::isnan(narrow)) return "nan";
  if (std::isinf(narrow)) return narrow > 0 ? "inf" : "-inf";
  std::array<char, 32> text{};
  std::from_chars(text.data(), std::to_chars(text.data(), text.data() + text.size(), narrow).ptr, value);
  return value;
}

std::string word(std::string_view words, size_t value) {
  for (; value != 0; --value) words.remove_prefix(words.find(' ') + 1);
  return std::string(words.substr(0, words.find(' ')));
}

std::string comparisonWord(core::Comparison comparison) {
  return word("- never less equal less_equal greater not_equal greater_equal always", comparison);
}

Json colorRecord(core::Format format, const format::Texel& texel) {
  switch (format::info(format).type()) {
    case format::NumericType::Uint: return texel;
    case format::NumericType::Sint: return std::bit_cast<std::array<int32_t, 4>>(texel);
    default: return numbers(format::toColor(texel));
  }
}

Json valueRecord(core::Format format, const StoredTexel& stored) {
  const format::FormatInfo& info = format::info(format);
  const format::Texel texel = format::unpackTexel(format, stored.data());
  std::string bytes;
  for (const std::byte byte : std::span(stored).first(info.blockBytes))
    bytes += fmt::format("{:02x}", static_cast<uint8_t>(byte));
  return {{"value", info.hasDepth
                        ? Json::array({number(reference::asFloat(texel[0])), info.hasStencil ? texel[1] : 0})
                        : colorRecord(format, texel)},
          {"bytes", bytes}};
}

std::string Catalog::resourceId(const core::Resource& resource) {
  uint64_t& serial = serials_[&resource];
  if (serial == 0) serial = ++lastSerial_;
  return fmt::format("{}-{}", getpid(), serial);
}

std::string Catalog::targetId(const core::TargetView& view) {
  const bool first = view.mip == 0 && view.firstSlice == 0;
  return resourceId(*view.resource) + (first ? "" : fmt::format("-m{}s{}", view.mip, view.firstSlice));
}

void Catalog::addName(Json& record, const void* object) const {
  const std::string name = settings_.nameOf != nullptr ? settings_.nameOf(object) : "";
  if (!name.empty()) record["name"] = name.substr(0, kMaxTextLength);
}

void Catalog::addSource(Json& record, const core::Shader& shader, const shader::Instruction& instruction) {
  const auto [fileIndex, line] = instruction.location;
  if (line == 0) return;
  record["line"] = line;
  const std::string& file = shader.program().sourceFiles[fileIndex];
  if (file.empty()) return;
  record["file"] = file.substr(0, kMaxTextLength);
  const auto [entry, isNew] = sources_.try_emplace({shader.hash().low, file});
  if (isNew) {
    const std::string kept = settings_.sourceOf != nullptr ? settings_.sourceOf(shader.hash(), file) : "";
    entry->second = linesOf(kept.empty() ? readSource(file) : kept);
  }
  if (line <= entry->second.size()) record["source"] = entry->second[line - 1];
}

Json Catalog::target(const core::TargetView& view) {
  const format::FormatInfo& info = format::info(view.format);
  const core::Extent extent = core::targetExtent(view);
  Json record = {{"id", targetId(view)},
                 {"resource", resourceId(*view.resource)},
                 {"kind", info.hasDepth ? "depth" : "color"},
                 {"format", info.name},
                 {"srgb", info.srgb},
                 {"width", extent.width},
                 {"height", extent.height},
                 {"samples", view.resource->desc().sampleCount},
                 {"mip", view.mip},
                 {"slice", view.firstSlice}};
  addName(record, view.resource);
  return record;
}

/// The file appears whole or not at all.
Json Catalog::save(const std::string& file, const Picture& picture) const {
  const std::string path = settings_.folder + '/' + file;
  const std::string partial = path + ".part";
  std::ofstream stream(partial, std::ios::binary);
  stream.write(reinterpret_cast<const char*>(picture.bytes.data()), picture.bytes.size());
  stream.close();
  if (!stream || std::rename(partial.c_str(), path.c_str()) != 0) return nullptr;
  return {{"file", file}, {"width", picture.width}, {"height", picture.height}, {"step", picture.step}};
}

Json Catalog::targetImage(const core::TargetView& view) {
  const std::string id = targetId(view);
  if (allTargetBytes_ >= kMaxPictureBytes && !picturedTargets_.contains(id)) return nullptr;
  const Picture picture = takePicture(view.format, pipeline::targetTexels(view, 0), core::targetExtent(view),
                                      kMaxTargetEdge, true);
  if (picturedTargets_.insert(id).second) allTargetBytes_ += std::max(picture.bytes.size(), kBlockBytes);
  return save("t" + id + ".rgba", picture);
}

Json Catalog::level(const core::ShaderView& view, uint32_t index, uint32_t slice) {
  const core::ShaderViewDesc& desc = view.desc();
  const auto& resource = pipeline::HostResource::from(view.resource());
  const uint32_t subresource = resource.desc().subresource(desc.firstMip + index, desc.firstSlice + slice);
  const core::Extent extent = core::mipExtent(resource.desc(), desc.firstMip + index);
  const core::Texels texels = resource.texels(subresource);
  const std::span<const std::byte> bytes(
      texels.data, texels.slicePitch * (extent.depth - 1) +
                       texels.rowPitch * (format::rowCount(desc.format, extent.height) - 1) +
                       format::rowBytes(desc.format, extent.width));

  // A resource's version does not follow every draw or dispatch that writes it.
  const core::ResourceUsage& usage = resource.desc().usage;
  const uint64_t contents = usage.renderTarget || usage.depthStencil || usage.unorderedAccess
                                ? hashBytes(bytes).low
                                : resource.version();
  const std::string key = fmt::format("{}-{}-{}-{:x}", resourceId(resource), subresource,
                                      static_cast<uint32_t>(desc.format), contents);
  Json& known = levels_[key];
  if (known.is_null()) {
    known = {{"width", extent.width}, {"height", extent.height}, {"all_zero", isAllZero(bytes)}};
    if (allLevelBytes_ < kMaxPictureBytes) {
      const Picture picture = takePicture(desc.format, texels, extent, kMaxLevelEdge, false);
      allLevelBytes_ += std::max(picture.bytes.size(), kBlockBytes);
      if (Json image = save("l" + key + ".rgba", picture); !image.is_null())
        known["image"] = std::move(image);
    }
  }
  Json record = known;
  record["level"] = index;
  return record;
}

Json Catalog::levels(const core::ShaderView& view, uint32_t slice) {
  Json list = Json::array();
  for (uint32_t index = 0; index < view.desc().mipCount; ++index) list.push_back(level(view, index, slice));
  return list;
}

}  // namespace weft::inspect
