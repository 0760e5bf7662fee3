#include "cpu/waiting_clears.h"

#include <algorithm>

namespace weft::cpu {
namespace {

/// Keeps searches short whatever a program does.
constexpr size_t kMaxWaitingClears = 32;

uint32_t endSlice(const core::TargetView& view) { return view.firstSlice + view.sliceCount; }

bool overlap(const core::TargetView& a, const core::TargetView& b) {
  return a.resource == b.resource && a.mip == b.mip && a.firstSlice < endSlice(b) &&
         b.firstSlice < endSlice(a);
}

}  // namespace

void WaitingClears::add(const core::TargetView& view, const ClearWords& words) {
  ClearWords both = words;
  if (const std::optional<ClearWords> earlier = take(view)) {
    for (uint32_t word = 0; word < kMaxTexelWords; ++word) {
      both.value[word] |= earlier->value[word] & words.kept[word];
      both.kept[word] &= earlier->kept[word];
    }
  }
  if (clears_.size() >= kMaxWaitingClears) flush(nullptr);
  clears_.push_back({view, both});
}

void WaitingClears::handOver(const AttachmentViews& views, Framebuffer& framebuffer) {
  for (uint32_t i = 0; i < kAttachmentCount; ++i) {
    core::TargetView drawn = views[i];
    if (drawn.resource == nullptr) continue;
    drawn.sliceCount = framebuffer.grid.layers;
    const core::Rect area = wholeArea(drawn);
    if (area.right == framebuffer.width && area.bottom == framebuffer.height) {
      framebuffer.attachments[i].clear = take(drawn);
    } else {
      flush(drawn.resource);
    }
  }
}

std::optional<ClearWords> WaitingClears::take(const core::TargetView& view) {
  const auto found =
      std::ranges::find_if(clears_, [&view](const Clear& each) { return overlap(each.view, view); });
  if (found == clears_.end()) return std::nullopt;
  const Clear clear = *found;
  if (clear.view.firstSlice > view.firstSlice || endSlice(clear.view) < endSlice(view)) {
    flush(view.resource);
    return std::nullopt;
  }

  clears_.erase(found);
  const auto keep = [&](uint32_t first, uint32_t end) {
    if (first == end) return;
    core::TargetView& rest = clears_.emplace_back(clear).view;
    rest.firstSlice = first;
    rest.sliceCount = end - first;
  };
  keep(clear.view.firstSlice, view.firstSlice);
  keep(endSlice(view), endSlice(clear.view));
  return clear.words;
}

void WaitingClears::flush(const core::Resource* resource) {
  const auto due = [resource](const Clear& clear) {
    return resource == nullptr || clear.view.resource == resource;
  };
  for (const Clear& clear : clears_) {
    if (!due(clear)) continue;
    Framebuffer framebuffer = makeFramebuffer({clear.view});
    framebuffer.grid.layers = clear.view.sliceCount;
    framebuffer.attachments[0].clear = clear.words;
    runner_.run(framebuffer, {});
  }
  std::erase_if(clears_, due);
}

}  // namespace weft::cpu
