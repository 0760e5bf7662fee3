// Shaders and input layouts.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "api/d3d11/child.h"
#include "core/pipeline.h"

namespace weft::d3d11 {

/// Each stage has a descriptor table for each of these.
enum class SlotKind : uint8_t { ConstantBuffer, ShaderResource, Sampler };
constexpr uint32_t kSlotKindCount = 3;

class Shader : public Child {
 public:
  const std::shared_ptr<const core::Shader>& core() const { return core_; }

  /// The slots that the shader declares. Its table holds these alone, in this order.
  std::span<const uint8_t> slots(SlotKind kind) const { return slots_[static_cast<size_t>(kind)]; }

 protected:
  /// Throws Error for bytecode that the device cannot run.
  Shader(Device& device, shader::Stage stage, const void* bytecode, size_t size);

 private:
  std::shared_ptr<const core::Shader> core_;
  std::array<std::vector<uint8_t>, kSlotKindCount> slots_;
};

using VertexShader = ChildObject<ID3D11VertexShader, Shader>;
using PixelShader = ChildObject<ID3D11PixelShader, Shader>;

/// Keeps its elements by name, so that it serves any vertex shader whose inputs it covers.
class InputLayout final : public ChildObject<ID3D11InputLayout> {
 public:
  /// Throws Error if the elements are invalid or do not cover the bytecode's input signature.
  InputLayout(Device& device, const D3D11_INPUT_ELEMENT_DESC* elements, UINT count, const void* bytecode,
              size_t size);

  std::span<const core::InputElement> elements() const { return elements_; }
  const Hash& hash() const { return hash_; }

 private:
  std::vector<core::InputElement> elements_;
  Hash hash_;
};

}  // namespace weft::d3d11
