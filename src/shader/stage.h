// The programmable stages of the pipeline.
#pragma once

#include <cstddef>
#include <cstdint>

namespace weft::shader {

enum class Stage : uint8_t { Vertex, Hull, Domain, Geometry, Pixel, Compute };
inline constexpr size_t kStageCount = 6;

/// "vertex", "hull" and so on, for messages.
constexpr const char* stageName(Stage stage) {
  constexpr const char* kNames[kStageCount] = {"vertex", "hull", "domain", "geometry", "pixel", "compute"};
  return kNames[static_cast<size_t>(stage)];
}

/// "vs", "hs" and so on, as in a profile's name.
constexpr const char* stagePrefix(Stage stage) {
  constexpr const char* kPrefixes[kStageCount] = {"vs", "hs", "ds", "gs", "ps", "cs"};
  return kPrefixes[static_cast<size_t>(stage)];
}

}  // namespace weft::shader
