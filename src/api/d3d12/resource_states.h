// The states of a resource's subresources, and Direct3D 12's rules for changing them.
#pragma once

#include <optional>
#include <vector>

#include "api/d3d12/messages.h"

namespace weft::d3d12 {

constexpr uint32_t kWriteStates = D3D12_RESOURCE_STATE_RENDER_TARGET | D3D12_RESOURCE_STATE_UNORDERED_ACCESS |
                                  D3D12_RESOURCE_STATE_DEPTH_WRITE | D3D12_RESOURCE_STATE_STREAM_OUT |
                                  D3D12_RESOURCE_STATE_COPY_DEST | D3D12_RESOURCE_STATE_RESOLVE_DEST;
constexpr uint32_t kReadStates =
    D3D12_RESOURCE_STATE_GENERIC_READ | D3D12_RESOURCE_STATE_DEPTH_READ | D3D12_RESOURCE_STATE_RESOLVE_SOURCE;

/// Such as "COPY_SOURCE | INDEX_BUFFER".
std::string stateName(uint32_t state);

/// Whether a state that writes is combined with another, which is never allowed.
bool combinesWriting(uint32_t state);
/// The flag, such as "ALLOW_RENDER_TARGET", that a resource lacks for the state. Null if it lacks none.
const char* missingFlag(uint32_t state, D3D12_RESOURCE_FLAGS flags);

/// Some levels of some slices of one plane. The default is every subresource.
struct Subresources {
  uint32_t firstMip = 0;
  uint32_t mipCount = UINT32_MAX;
  uint32_t firstSlice = 0;
  uint32_t sliceCount = UINT32_MAX;
  std::optional<uint32_t> plane;
};

/// A transition barrier, whose values are valid.
struct Transition {
  uint32_t subresource = D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES;
  uint32_t before = 0;
  uint32_t after = 0;
  uint32_t flags = 0;
};

/// Follows one resource through the work of all queues. Each call reports its first bad subresource only.
class ResourceStates {
 public:
  /// Where a finding goes, and how it names the resource.
  struct Site {
    debug::Sink& sink;
    const char* call;
    const char* kind;
    const void* nameKey;
  };

  /// `desc` has its real number of levels.
  ResourceStates(const D3D12_RESOURCE_DESC& desc, uint32_t planes, D3D12_HEAP_TYPE heap, uint32_t initial);

  Subresources only(uint32_t subresource) const;

  /// `needed` is one state, or COMMON for presenting. `role` finishes "It is used as".
  void use(const Site& site, const Subresources& range, uint32_t needed, std::string_view role);
  void transition(const Site& site, const Transition& barrier);
  /// At the end of an ExecuteCommandLists that touched the resource.
  void decay(bool copyQueue);

 private:
  struct Subresource {
    uint32_t state = 0;
    bool promoted = false;  ///< It left COMMON by being used, with no barrier.
    bool touched = false;   ///< Since the last decay.
    std::optional<uint32_t> splitTo;
  };

  bool canPromoteTo(uint32_t state) const;
  bool tryUse(Subresource& subresource, uint32_t needed) const;
  bool isIn(const Subresource& subresource, uint32_t state) const;
  /// Returns whether the barrier suits the subresource.
  bool checkTransition(const Site& site, uint32_t index, const Transition& barrier) const;
  void reportUse(const Site& site, uint32_t index, uint32_t needed, std::string_view role) const;
  std::string describe(const Site& site, uint32_t index) const;

  uint32_t mips_;
  uint32_t slices_;
  uint32_t planes_;
  bool bufferLike_;           ///< A buffer, or a texture with simultaneous access.
  uint32_t fixedStates_ = 0;  ///< What an upload or read-back heap allows for good.
  std::vector<Subresource> subresources_;
};

}  // namespace weft::d3d12
