// Which of a stage's outputs are written to buffers, and where (§14).
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "core/limits.h"
#include "shader/signature.h"

namespace weft::core {

/// As both APIs declare it. With no name it leaves a gap.
struct StreamOutputEntry {
  uint32_t stream = 0;
  const char* semanticName = nullptr;
  uint32_t semanticIndex = 0;
  uint8_t firstComponent = 0;  ///< Counted from the first of the semantic's own.
  uint8_t componentCount = 0;
  uint8_t slot = 0;
};

/// Components of an output register, written as 32-bit words `byteOffset` into each vertex of a buffer.
struct StreamOutputElement {
  uint32_t stream = 0;
  uint32_t slot = 0;
  uint32_t reg = 0;
  uint32_t firstComponent = 0;
  uint32_t componentCount = 0;
  uint32_t byteOffset = 0;
};

/// A buffer slot takes the elements of one stream only, and they lie inside its stride.
struct StreamOutputLayout {
  std::vector<StreamOutputElement> elements;
  std::array<uint32_t, kMaxStreams> strides = {};  ///< By slot; 0 for one that no element uses.
  std::optional<uint32_t> rasterizedStream = 0;
};

/// `strides` is empty for packed vertices. Throws Error if the entries break a rule or do not fit `outputs`.
StreamOutputLayout linkStreamOutput(const shader::Signature& outputs,
                                    std::span<const StreamOutputEntry> entries,
                                    std::span<const uint32_t> strides,
                                    std::optional<uint32_t> rasterizedStream);

}  // namespace weft::core
