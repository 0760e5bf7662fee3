// Views that Vulkan cannot give. Shaders get a copy in another format or shape, which is refreshed around
// each use.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/binding.h"
#include "vulkan/resource.h"

namespace weft::vulkan {

class Layout;
class Transfers;

/// For a shader resource view: a depth target read as anything but depth or stencil, or a typed buffer with a
/// swizzle, an unused channel or a format that the GPU lacks.
bool readsThroughStandIn(const Resource& resource, const core::ShaderViewDesc& view);
/// For a comparison with a colour texture, which Vulkan promises only for depth.
bool comparesThroughStandIn(const Image& image, Format view);
bool comparesColors(const Gpu& gpu);
/// For an unordered access view of a texture whose image would not round or fill as its format does, or of
/// only some slices of a volume. `read` is whether the shader loads from it.
bool writesThroughStandIn(const Image& image, const core::ShaderViewDesc& view, bool read);

/// A resource, and a view of it.
struct Seen {
  Resource& resource;
  core::ShaderViewDesc view;
};
/// The copy, which belongs to the original. That of a volume has only the view's slices.
Seen standInFor(Resource& original, const core::ShaderViewDesc& view);
Seen depthStandInFor(Resource& original, const core::ShaderViewDesc& view);

/// The stand-ins of one draw or dispatch. It has none if the GPU comparesColors() and not hasStandIns().
class BoundStandIns {
 public:
  BoundStandIns(const Gpu& gpu, const Layout& layout, std::span<const core::DescriptorTable> tables);

  bool empty() const { return uses_.empty(); }
  // These are transfers. Those that widen texels do it on the host, and so wait for the GPU.
  void fill(Transfers& transfers) const;
  void writeBack(Transfers& transfers) const;

 private:
  struct Use {
    std::shared_ptr<Resource> original;
    core::ShaderViewDesc view;
    bool written = false;
    bool asDepth = false;
  };

  std::vector<Use> uses_;
};

}  // namespace weft::vulkan
