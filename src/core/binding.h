// How shader registers reach resources: tables of descriptors, as in a root signature.
//
// Tables are the only kind of argument. A root descriptor is a table of one, root constants are a constant
// buffer in upload memory, and Direct3D 11 keeps one table for each stage and kind of slot.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/resource.h"
#include "shader/stage.h"

namespace weft::core {

class Sampler;
class ShaderView;
struct UnorderedView;

constexpr uint32_t kMaxTables = 72;

enum class DescriptorKind : uint8_t { Null, ConstantBuffer, ShaderView, Sampler, UnorderedView };

/// Plain data that owns nothing. Reading one as another kind than it has gives what an empty slot gives.
class Descriptor {
 public:
  Descriptor() = default;
  /// The range starts at a multiple of 16 bytes. It is cut down to what its buffer holds.
  explicit Descriptor(const BufferRange& constants) : kind_(DescriptorKind::ConstantBuffer) {
    const BufferRange range = cutToBuffer(constants);
    object_ = range.buffer;
    offset_ = range.offset;
    size_ = range.size;
  }
  explicit Descriptor(ShaderView* view) : object_(view), kind_(DescriptorKind::ShaderView) {}
  explicit Descriptor(Sampler* sampler) : object_(sampler), kind_(DescriptorKind::Sampler) {}
  explicit Descriptor(UnorderedView* view) : object_(view), kind_(DescriptorKind::UnorderedView) {}

  DescriptorKind kind() const { return kind_; }
  BufferRange constantBuffer() const {
    if (kind_ != DescriptorKind::ConstantBuffer) return {};
    return {static_cast<Resource*>(object_), offset_, size_};
  }
  const ShaderView* shaderView() const {
    return kind_ == DescriptorKind::ShaderView ? static_cast<const ShaderView*>(object_) : nullptr;
  }
  const UnorderedView* unorderedView() const {
    return kind_ == DescriptorKind::UnorderedView ? static_cast<const UnorderedView*>(object_) : nullptr;
  }
  const Sampler* sampler() const {
    return kind_ == DescriptorKind::Sampler ? static_cast<const Sampler*>(object_) : nullptr;
  }

 private:
  void* object_ = nullptr;
  uint32_t offset_ = 0;
  uint32_t size_ = 0;
  DescriptorKind kind_ = DescriptorKind::Null;
};

/// Descriptors that are read when the command list runs. Those past `count` are null.
struct DescriptorTable {
  const Descriptor* descriptors = nullptr;
  uint32_t count = 0;

  Descriptor operator[](uint32_t index) const { return index < count ? descriptors[index] : Descriptor(); }
  bool operator==(const DescriptorTable&) const = default;
};

/// `count` registers from `firstRegister` on, held in a table from `tableOffset` on.
struct BindingRange {
  DescriptorKind kind = DescriptorKind::Null;
  uint32_t space = 0;
  uint32_t firstRegister = 0;
  uint32_t count = 0;
  uint32_t tableOffset = 0;
};

struct TableLayout {
  std::optional<shader::Stage> visibility;  ///< Empty for all stages.
  std::vector<BindingRange> ranges;
};

struct BindingLayout {
  std::vector<TableLayout> tables;
};

struct BindingLocation {
  uint32_t table = 0;
  uint32_t offset = 0;
};

/// Where a stage's declarations find their descriptors. Each list runs parallel to the program's own.
struct StageLocations {
  std::vector<BindingLocation> constantBuffers;
  std::vector<BindingLocation> resources;
  std::vector<BindingLocation> samplers;
  std::vector<BindingLocation> unorderedViews;
};

}  // namespace weft::core
