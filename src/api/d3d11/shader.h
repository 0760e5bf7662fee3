// Shaders and input layouts.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "api/d3d11/child.h"
#include "core/pipeline.h"

namespace weft::d3d11 {

/// Each stage has a descriptor table for each of these.
enum class SlotKind : uint8_t { ConstantBuffer, ShaderResource, Sampler, UnorderedView };
constexpr uint32_t kSlotKindCount = 4;

constexpr uint32_t unorderedSlotCount(D3D_FEATURE_LEVEL level) {
  if (level >= D3D_FEATURE_LEVEL_11_1) return D3D11_1_UAV_SLOT_COUNT;
  return level == D3D_FEATURE_LEVEL_11_0 ? D3D11_PS_CS_UAV_REGISTER_COUNT : 1;
}

/// The arguments of CreateGeometryShaderWithStreamOutput that say what is written.
struct StreamOutputDesc {
  const D3D11_SO_DECLARATION_ENTRY* entries;
  UINT entryCount;
  const UINT* strides;
  UINT strideCount;
  UINT rasterizedStream;
};

class ClassInstance;

class Shader : public Child {
 public:
  /// Null for a geometry shader that only streams out what the stage before it makes, and for a shader with
  /// interfaces.
  const std::shared_ptr<const core::Shader>& core() const { return core_; }
  const core::StreamOutputLayout& streamOutput() const { return streamOutput_; }
  /// Names the program and the stream output.
  const Hash& hash() const { return hash_; }

  /// The slots that the shader declares. Its table holds these alone, in this order.
  std::span<const uint8_t> slots(SlotKind kind) const { return slots_[static_cast<size_t>(kind)]; }

  bool hasInterfaces() const { return linkable_ != nullptr; }
  /// The shader that runs in this one's place, with one of `instances` in each interface slot. Safe from any
  /// thread. Throws Error if they do not suit the slots.
  Held<Shader> link(std::span<const Held<ClassInstance>> instances);

 protected:
  /// Throws Error for bytecode that the device cannot run.
  Shader(Device& device, shader::Stage stage, const void* bytecode, size_t size, ID3D11ClassLinkage* linkage);
  /// The bytecode is a geometry shader, or has the output signature of a vertex or domain shader.
  Shader(Device& device, const void* bytecode, size_t size, const StreamOutputDesc& streamOutput,
         ID3D11ClassLinkage* linkage);
  ~Shader() override;

 private:
  struct Linkable;

  const void* coreObject() const final { return core_.get(); }
  void load(shader::Stage stage, std::span<const std::byte> bytecode, ID3D11ClassLinkage* linkage);

  Hash hash_;
  std::shared_ptr<const core::Shader> core_;
  std::array<std::vector<uint8_t>, kSlotKindCount> slots_;
  core::StreamOutputLayout streamOutput_;
  std::unique_ptr<Linkable> linkable_;
};

using VertexShader = ChildObject<ID3D11VertexShader, Shader>;
using HullShader = ChildObject<ID3D11HullShader, Shader>;
using DomainShader = ChildObject<ID3D11DomainShader, Shader>;
using GeometryShader = ChildObject<ID3D11GeometryShader, Shader>;
using PixelShader = ChildObject<ID3D11PixelShader, Shader>;
using ComputeShader = ChildObject<ID3D11ComputeShader, Shader>;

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
