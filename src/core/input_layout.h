// Input layouts: from named elements to the registers of a vertex shader (§8.21).
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/resource.h"

namespace weft::shader {
struct SignatureElement;
}

namespace weft::core {

constexpr uint32_t kAppendAligned = 0xFFFFFFFF;

/// Where one attribute lies in the vertex buffers.
struct VertexSource {
  Format format = Format::Unknown;
  uint32_t slot = 0;
  uint32_t offset = 0;
  bool perInstance = false;
  uint32_t stepRate = 0;
};

/// An element as a program describes it.
struct InputElement {
  std::string semantic;
  uint32_t semanticIndex = 0;
  VertexSource source;
};

/// An element that feeds the vertex shader's register v[inputRegister].
struct VertexAttribute {
  uint32_t inputRegister = 0;
  VertexSource source;
};

/// Throws Error unless the format, slot, offset and step rate are ones that can be fetched.
void validate(const VertexSource& source);

/// Checks the elements and replaces each kAppendAligned by its offset. Throws Error.
void resolveInputLayout(std::span<InputElement> elements);

/// Matches resolved elements to an input signature by semantic, in any letter case, and index. Elements that
/// the signature lacks are dropped. Throws Error naming a semantic that the elements lack.
std::vector<VertexAttribute> linkInputLayout(std::span<const InputElement> elements,
                                             std::span<const shader::SignatureElement> signature);

}  // namespace weft::core
