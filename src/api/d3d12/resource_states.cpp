// Checking uses and barriers against states, with implicit promotion and decay.
#include "api/d3d12/resource_states.h"

#include <algorithm>
#include <bit>

namespace weft::d3d12 {
namespace {

constexpr uint32_t kDepthStates = D3D12_RESOURCE_STATE_DEPTH_WRITE | D3D12_RESOURCE_STATE_DEPTH_READ;
constexpr uint32_t kTexturePromotions = D3D12_RESOURCE_STATE_ALL_SHADER_RESOURCE |
                                        D3D12_RESOURCE_STATE_COPY_DEST | D3D12_RESOURCE_STATE_COPY_SOURCE;

bool writes(uint32_t state) { return (state & kWriteStates) != 0; }

uint32_t endOf(uint32_t first, uint32_t count, uint32_t total) {
  return static_cast<uint32_t>(std::min<uint64_t>(uint64_t{first} + count, total));
}

}  // namespace

std::string stateName(uint32_t state) {
  constexpr const char* kBits[] = {"VERTEX_AND_CONSTANT_BUFFER",
                                   "INDEX_BUFFER",
                                   "RENDER_TARGET",
                                   "UNORDERED_ACCESS",
                                   "DEPTH_WRITE",
                                   "DEPTH_READ",
                                   "NON_PIXEL_SHADER_RESOURCE",
                                   "PIXEL_SHADER_RESOURCE",
                                   "STREAM_OUT",
                                   "INDIRECT_ARGUMENT",
                                   "COPY_DEST",
                                   "COPY_SOURCE",
                                   "RESOLVE_DEST",
                                   "RESOLVE_SOURCE"};
  if (state == D3D12_RESOURCE_STATE_COMMON) return "COMMON (PRESENT)";
  if (state == D3D12_RESOURCE_STATE_GENERIC_READ) return "GENERIC_READ";
  std::string name;
  for (uint32_t bit = 0; bit < std::size(kBits); ++bit) {
    if ((state >> bit & 1) != 0) name += fmt::format("{}{}", name.empty() ? "" : " | ", kBits[bit]);
  }
  return name;
}

bool combinesWriting(uint32_t state) { return writes(state) && !std::has_single_bit(state); }

const char* missingFlag(uint32_t state, D3D12_RESOURCE_FLAGS flags) {
  const auto lacks = [&](uint32_t needing, D3D12_RESOURCE_FLAGS flag) {
    return (state & needing) != 0 && (flags & flag) == 0;
  };
  if (lacks(D3D12_RESOURCE_STATE_RENDER_TARGET, D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET))
    return "ALLOW_RENDER_TARGET";
  if (lacks(D3D12_RESOURCE_STATE_DEPTH_WRITE, D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL))
    return "ALLOW_DEPTH_STENCIL";
  if (lacks(D3D12_RESOURCE_STATE_UNORDERED_ACCESS, D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS))
    return "ALLOW_UNORDERED_ACCESS";
  return nullptr;
}

ResourceStates::ResourceStates(const D3D12_RESOURCE_DESC& desc, uint32_t planes, D3D12_HEAP_TYPE heap,
                               uint32_t initial)
    : mips_(desc.MipLevels),
      slices_(desc.Dimension == D3D12_RESOURCE_DIMENSION_TEXTURE3D ? 1 : desc.DepthOrArraySize),
      planes_(planes),
      bufferLike_(desc.Dimension == D3D12_RESOURCE_DIMENSION_BUFFER ||
                  (desc.Flags & D3D12_RESOURCE_FLAG_ALLOW_SIMULTANEOUS_ACCESS) != 0) {
  if (heap == D3D12_HEAP_TYPE_UPLOAD) fixedStates_ = D3D12_RESOURCE_STATE_GENERIC_READ;
  if (heap == D3D12_HEAP_TYPE_READBACK) fixedStates_ = D3D12_RESOURCE_STATE_COPY_DEST;
  // Direct3D ignores a buffer's initial state.
  if (desc.Dimension == D3D12_RESOURCE_DIMENSION_BUFFER) initial = fixedStates_;
  subresources_.resize(size_t{mips_} * slices_ * planes_, {.state = initial});
}

Subresources ResourceStates::only(uint32_t subresource) const {
  return {subresource % mips_, 1, subresource / mips_ % slices_, 1, subresource / (mips_ * slices_)};
}

bool ResourceStates::canPromoteTo(uint32_t state) const {
  return bufferLike_ ? (state & kDepthStates) == 0 : (state & ~kTexturePromotions) == 0;
}

bool ResourceStates::tryUse(Subresource& subresource, uint32_t needed) const {
  subresource.touched = true;
  if (subresource.splitTo) return false;
  if (needed == D3D12_RESOURCE_STATE_COMMON) return subresource.state == needed;
  // What may write depth may test it too.
  if ((subresource.state & (needed == D3D12_RESOURCE_STATE_DEPTH_READ ? kDepthStates : needed)) != 0)
    return true;
  // Promoted reads add up, but a promoted write stays alone.
  const bool open = subresource.state == D3D12_RESOURCE_STATE_COMMON ||
                    (subresource.promoted && !writes(subresource.state | needed));
  if (!open || !canPromoteTo(needed)) return false;
  subresource.state |= needed;
  subresource.promoted = true;
  return true;
}

void ResourceStates::use(const Site& site, const Subresources& range, uint32_t needed,
                         std::string_view role) {
  std::optional<uint32_t> bad;
  for (uint32_t plane = 0; plane < planes_; ++plane) {
    if (range.plane.value_or(plane) != plane) continue;
    for (uint32_t slice = range.firstSlice; slice < endOf(range.firstSlice, range.sliceCount, slices_);
         ++slice) {
      for (uint32_t mip = range.firstMip; mip < endOf(range.firstMip, range.mipCount, mips_); ++mip) {
        const uint32_t index = (plane * slices_ + slice) * mips_ + mip;
        if (!tryUse(subresources_[index], needed) && !bad) bad = index;
      }
    }
  }
  if (bad) reportUse(site, *bad, needed, role);
}

std::string ResourceStates::describe(const Site& site, uint32_t index) const {
  const std::string resource = debug::named(site.kind, site.nameKey);
  return subresources_.size() == 1 ? "The " + resource
                                   : fmt::format("Subresource {} of the {}", index, resource);
}

void ResourceStates::reportUse(const Site& site, uint32_t index, uint32_t needed,
                               std::string_view role) const {
  const Subresource& subresource = subresources_[index];
  const std::string state = stateName(subresource.state);
  std::string trouble;
  if (subresource.splitTo) {
    trouble = fmt::format("its split barrier to {} has not ended. Record the END_ONLY half first",
                          stateName(*subresource.splitTo));
  } else if (fixedStates_ != 0) {
    trouble = fmt::format("its heap keeps it in {}. Use a resource in a default heap", state);
  } else {
    trouble =
        fmt::format("it is in {0}{1}. Record a ResourceBarrier from {0} to {2} first", state,
                    subresource.promoted ? ", to which an earlier use promoted it" : "", stateName(needed));
  }
  site.sink.say(kWrongState, site.call, "{} is used as {}, which needs the state {}, but {}.",
                describe(site, index), role, stateName(needed), trouble);
}

/// A barrier may also start from a state that some use could have promoted the subresource to.
bool ResourceStates::isIn(const Subresource& subresource, uint32_t state) const {
  if (subresource.state == state) return true;
  if (subresource.state == D3D12_RESOURCE_STATE_COMMON) return canPromoteTo(state);
  return subresource.promoted && !writes(subresource.state | state) && canPromoteTo(state);
}

bool ResourceStates::checkTransition(const Site& site, uint32_t index, const Transition& barrier) const {
  const Subresource& subresource = subresources_[index];
  const auto complain = [&](const debug::Message& message, const std::string& trouble) {
    site.sink.say(message, site.call, "{} has a barrier from {} to {}, but {}.", describe(site, index),
                  stateName(barrier.before), stateName(barrier.after), trouble);
    return false;
  };
  if (barrier.flags == D3D12_RESOURCE_BARRIER_FLAG_END_ONLY) {
    if (!subresource.splitTo)
      return complain(kUnmatchedEnd,
                      "that is END_ONLY, and none has begun. Record the BEGIN_ONLY half first");
    if (*subresource.splitTo == barrier.after && subresource.state == barrier.before) return true;
    return complain(kHalvesDiffer,
                    fmt::format("its BEGIN_ONLY half goes from {} to {}. Give both the same states",
                                stateName(subresource.state), stateName(*subresource.splitTo)));
  }
  if (subresource.splitTo) {
    return complain(kUnmatchedBegin,
                    fmt::format("its split barrier to {} has not ended. Record the END_ONLY half first",
                                stateName(*subresource.splitTo)));
  }
  if (isIn(subresource, barrier.before)) return true;
  return complain(kWrongStateBefore,
                  fmt::format("it is in {}{}. Give that as StateBefore, or add the barrier that is missing",
                              stateName(subresource.state),
                              subresource.promoted ? ", to which an earlier use promoted it" : ""));
}

void ResourceStates::transition(const Site& site, const Transition& barrier) {
  if (fixedStates_ != 0) {
    return site.sink.say(kBarrierHeap, site.call,
                         "{} has a barrier to {}, but its heap keeps it in {}. Leave the barrier out.",
                         describe(site, 0), stateName(barrier.after), stateName(fixedStates_));
  }
  const bool all = barrier.subresource == D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES;
  const auto end = static_cast<uint32_t>(all ? subresources_.size() : barrier.subresource + 1);
  bool good = true;
  for (uint32_t index = all ? 0 : barrier.subresource; index < end; ++index) {
    good = good && checkTransition(site, index, barrier);
    subresources_[index] =
        barrier.flags == D3D12_RESOURCE_BARRIER_FLAG_BEGIN_ONLY
            ? Subresource{.state = barrier.before, .touched = true, .splitTo = barrier.after}
            : Subresource{.state = barrier.after, .touched = true};
  }
}

void ResourceStates::decay(bool copyQueue) {
  if (fixedStates_ != 0) return;
  for (Subresource& subresource : subresources_) {
    if (!subresource.touched || subresource.splitTo) continue;
    const bool decays = bufferLike_ || copyQueue || (subresource.promoted && !writes(subresource.state));
    subresource = {.state = decays ? uint32_t{D3D12_RESOURCE_STATE_COMMON} : subresource.state};
  }
}

}  // namespace weft::d3d12
