// What a draw or dispatch binds to one shader.
#pragma once

#include <span>
#include <vector>

#include "core/binding.h"
#include "core/sampler.h"
#include "core/view.h"
#include "shader/program.h"

namespace weft::core {
struct BoundTables;
}

namespace weft::reference {

class Observer;

/// A declaration's position in the program's list, and a register of it, counted from its first.
struct BindingElement {
  size_t position = 0;
  uint32_t index = 0;
  bool inArray = false;  ///< Whether the declaration has several registers.
};

/// Each list runs parallel to the program's declarations; a null entry, or one past the end, is an empty
/// slot.
struct ShaderBindings {
  // For declarations of one register.
  std::vector<std::span<const std::byte>> constantBuffers;
  std::vector<const core::ShaderView*> resources;  ///< Views of pipeline::HostResource.
  std::vector<const core::SamplerDesc*> samplers;

  // For the others. A descriptor is read only when an invocation chooses it.
  std::vector<core::DescriptorTable> constantBufferArrays;
  std::vector<core::DescriptorTable> resourceArrays;
  std::vector<core::DescriptorTable> samplerArrays;

  uint32_t sampleCount = 1;  ///< The rasterizer's.

  std::vector<core::DescriptorTable> unorderedViews;  ///< For declarations of any size.

  Observer* observer = nullptr;  ///< With one, unordered views are read but not written.

  std::span<const std::byte> constantBuffer(const BindingElement& element) const;
  const core::ShaderView* resource(const BindingElement& element) const;
  const core::SamplerDesc* sampler(const BindingElement& element) const;
  const core::UnorderedView* unorderedView(const BindingElement& element) const;
};

/// The pipeline has a shader for `stage`.
ShaderBindings resolveBindings(const core::BoundTables& bound, shader::Stage stage);

}  // namespace weft::reference
