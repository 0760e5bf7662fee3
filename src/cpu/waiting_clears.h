// Clears of whole slices, put off in the hope that a pass on their target does them in its tiles.
#pragma once

#include <optional>
#include <vector>

#include "cpu/framebuffer.h"
#include "cpu/pass.h"

namespace weft::cpu {

/// They come before all the draws of the open pass, and no two share a slice.
class WaitingClears {
 public:
  explicit WaitingClears(PassRunner& runner) : runner_(runner) {}

  /// Of all the view's slices.
  void add(const core::TargetView& view, const ClearWords& words);
  /// Gives the framebuffer the clears that its tiles can do, and does the others of its slices now.
  void handOver(const AttachmentViews& views, Framebuffer& framebuffer);
  /// Null stands for every resource.
  void flush(const core::Resource* resource);

 private:
  struct Clear {
    core::TargetView view;
    ClearWords words;
  };

  /// Leaves none waiting for the view's slices: returns the one that covers them all, or else does them.
  std::optional<ClearWords> take(const core::TargetView& view);

  PassRunner& runner_;
  std::vector<Clear> clears_;
};

}  // namespace weft::cpu
