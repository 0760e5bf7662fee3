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
  /// The range starts at a multiple of 16 bytes. It reads as cut down to what its buffer holds.
  explicit Descriptor(const BufferRange& constants)
      : Descriptor(constants.buffer, DescriptorKind::ConstantBuffer) {
    range_ = uint64_t{constants.size} << 32 | constants.offset;
  }
  explicit Descriptor(ShaderView* view) : Descriptor(view, DescriptorKind::ShaderView) {}
  explicit Descriptor(Sampler* sampler) : Descriptor(sampler, DescriptorKind::Sampler) {}
  explicit Descriptor(UnorderedView* view) : Descriptor(view, DescriptorKind::UnorderedView) {}

  DescriptorKind kind() const { return static_cast<DescriptorKind>(object_ & kKindBits); }
  BufferRange constantBuffer() const {
    return cutToBuffer({as<Resource>(DescriptorKind::ConstantBuffer), static_cast<uint32_t>(range_),
                        static_cast<uint32_t>(range_ >> 32)});
  }
  const ShaderView* shaderView() const { return as<ShaderView>(DescriptorKind::ShaderView); }
  const UnorderedView* unorderedView() const { return as<UnorderedView>(DescriptorKind::UnorderedView); }
  const Sampler* sampler() const { return as<Sampler>(DescriptorKind::Sampler); }

  // A program may rewrite a descriptor, or release its resource, while a queue reads it. Through these two
  // the queue then gets the old descriptor, the new one or a null one.

  Descriptor load() const {
    Descriptor copy;
    copy.object_ = __atomic_load_n(&object_, __ATOMIC_ACQUIRE);
    copy.range_ = __atomic_load_n(&range_, __ATOMIC_ACQUIRE);
    return copy.object_ == __atomic_load_n(&object_, __ATOMIC_RELAXED) ? copy : Descriptor();
  }
  void store(const Descriptor& value) {
    if (object_ != value.object_ && range_ != value.range_) __atomic_store_n(&object_, 0, __ATOMIC_RELAXED);
    __atomic_store_n(&range_, value.range_, __ATOMIC_RELEASE);
    __atomic_store_n(&object_, value.object_, __ATOMIC_RELEASE);
  }

 private:
  /// Every object holds a pointer, so these bits of its address are zero.
  static constexpr uintptr_t kKindBits = alignof(void*) - 1;

  Descriptor(void* object, DescriptorKind kind)
      : object_(reinterpret_cast<uintptr_t>(object) | static_cast<uintptr_t>(kind)) {}

  template <typename T>
  T* as(DescriptorKind wanted) const {
    return kind() == wanted ? reinterpret_cast<T*>(object_ & ~kKindBits) : nullptr;
  }

  uintptr_t object_ = 0;  ///< An address and a kind.
  uint64_t range_ = 0;    ///< A constant buffer's offset, and above it the size.
};

/// Descriptors that are read when the command list runs. Those past `count` are null.
struct DescriptorTable {
  const Descriptor* descriptors = nullptr;
  uint32_t count = 0;

  Descriptor operator[](uint32_t index) const {
    return index < count ? descriptors[index].load() : Descriptor();
  }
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
