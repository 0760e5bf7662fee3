// Rendering passes, and the clears that become their load operations.
#pragma once

#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "core/commands.h"
#include "vulkan/api.h"

namespace weft::vulkan {

class Image;
class Queries;
class Transfers;

class Pass {
 public:
  Pass(Transfers& transfers, Queries& queries);
  ~Pass();

  // Each ends the open pass, and waits to see whether the next can do the clearing.
  void clear(const core::ClearRenderTarget& clear);
  void clear(const core::ClearDepthStencil& clear);

  bool isOpen() const { return open_; }
  /// Whether a pass is open that the draw can be part of.
  bool suits(const core::DrawState& state) const;
  /// Ends the open pass, and starts one after a barrier. Bound state may be lost, as by a transfer.
  void begin(const core::DrawState& state, bool withTargets);
  VkExtent2D area() const { return area_; }

  void end();
  /// Ends the open pass, and does the clears that wait.
  void flush();

 private:
  using Clear = std::variant<core::ClearRenderTarget, core::ClearDepthStencil>;

  /// A buffer cannot be an attachment, so a row of an image takes its place for the pass.
  struct StandIn {
    core::TargetView buffer;
    std::shared_ptr<Image> image;
  };

  void defer(const Clear& clear);
  /// Removes and returns the waiting clear that loading the view can do, if there is one.
  template <typename Command>
  std::optional<Command> takeClear(const core::TargetView& view);
  VkImageView attach(const core::TargetView& view);

  Transfers& transfers_;
  Queries& queries_;
  std::vector<Clear> clears_;  ///< Of different resources, so that their order does not matter.

  bool open_ = false;
  core::RenderTargets targets_;
  bool targetless_ = false;
  uint32_t rasterSamples_ = 1;
  VkExtent2D area_{};
  uint32_t layers_ = 1;
  std::vector<StandIn> standIns_;
};

}  // namespace weft::vulkan
