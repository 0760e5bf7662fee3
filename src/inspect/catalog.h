// What records have in common: values, and descriptions of targets, textures and source lines.
#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <string>

#include "core/inspector.h"
#include "inspect/pixels.h"
#include "shader/program.h"

namespace weft::inspect {

using Json = nlohmann::json;

/// With the fewest digits that name the float. What is not finite becomes a string.
Json number(double value);

template <typename Range>
Json numbers(const Range& values, size_t count = SIZE_MAX) {
  Json list = Json::array();
  for (const auto value : values) {
    if (list.size() < count) list.push_back(number(value));
  }
  return list;
}

/// Word number `value` of a list in which single spaces part the words.
std::string word(std::string_view words, size_t value);
template <typename Enumeration>
  requires std::is_enum_v<Enumeration>
std::string word(std::string_view words, Enumeration value) {
  return word(words, static_cast<size_t>(value));
}

std::string comparisonWord(core::Comparison comparison);

/// Four components, which are integers or floats as the format's are.
Json colorRecord(core::Format format, const format::Texel& texel);
/// A colour, or depth and stencil, with its bytes.
Json valueRecord(core::Format format, const StoredTexel& stored);

/// Gives resources their identifiers, and writes their pictures.
class Catalog {
 public:
  explicit Catalog(const core::InspectorSettings& settings) : settings_(settings) {}

  std::string resourceId(const core::Resource& resource);
  std::string targetId(const core::TargetView& view);
  void forget(const core::Resource& resource) { serials_.erase(&resource); }

  /// Adds the key "name", if the object has one.
  void addName(Json& record, const void* object) const;
  /// Adds "file", "line" and "source", where they are known.
  void addSource(Json& record, const core::Shader& shader, const shader::Instruction& instruction);

  Json target(const core::TargetView& view);
  /// Replaces the target's picture. Null if there is no room for it.
  Json targetImage(const core::TargetView& view);
  /// Each level of one slice of a texture view, with a picture while there is room.
  Json levels(const core::ShaderView& view, uint32_t slice);

 private:
  Json level(const core::ShaderView& view, uint32_t index, uint32_t slice);
  Json save(const std::string& file, const Picture& picture) const;

  const core::InspectorSettings& settings_;
  std::map<const core::Resource*, uint64_t> serials_;
  uint64_t lastSerial_ = 0;
  std::map<std::pair<uint64_t, std::string>, std::vector<std::string>> sources_;  ///< By shader and file.
  std::map<std::string, Json> levels_;  ///< By resource, subresource, format and contents.
  std::set<std::string> picturedTargets_;
  size_t allTargetBytes_ = 0;
  size_t allLevelBytes_ = 0;
};

}  // namespace weft::inspect
