// The commands that adapters run. CommandList has validated each, so adapters check nothing again.
#pragma once

#include <array>
#include <span>
#include <variant>

#include "core/binding.h"
#include "core/fixed_state.h"
#include "core/view.h"

namespace weft::core {

class GraphicsPipeline;

struct RenderTargets {
  std::array<TargetView, kMaxRenderTargets> colors;
  TargetView depthStencil;
  bool operator==(const RenderTargets&) const = default;
};

struct VertexBufferView {
  BufferRange range;
  uint32_t stride = 0;
  bool operator==(const VertexBufferView&) const = default;
};

struct IndexBufferView {
  BufferRange range;
  Format format = Format::Unknown;  ///< R16Uint or R32Uint, unless the slot is empty.
  bool operator==(const IndexBufferView&) const = default;
};

/// All that a draw reads. What it points at is immutable, lives in the command list and is shared between
/// draws until it changes, so an adapter finds changes by comparing pointers.
struct DrawState {
  const GraphicsPipeline* pipeline = nullptr;
  const RenderTargets* targets = nullptr;           ///< Not all empty; the formats are the pipeline's.
  std::span<const Viewport> viewports;              ///< There is a first, and it has an area.
  std::span<const Rect> scissors;                   ///< A viewport past the end has an empty one.
  std::span<const VertexBufferView> vertexBuffers;  ///< As far as the last slot that the pipeline reads.
  std::span<const DescriptorTable> tables;          ///< One for each table of the pipeline's layout.
  IndexBufferView indexBuffer;
  std::array<float, 4> blendConstant = {1, 1, 1, 1};
  uint8_t stencilReference = 0;
  Topology topology = Topology::Undefined;

  Descriptor descriptor(BindingLocation location) const { return tables[location.table][location.offset]; }
};

struct DrawArguments {
  bool indexed = false;
  uint32_t count = 0;  ///< Vertices or indices in each instance.
  uint32_t first = 0;  ///< The start vertex or start index.
  int32_t baseVertex = 0;
  uint32_t instanceCount = 1;
  uint32_t firstInstance = 0;
};

struct Draw {
  const DrawState* state = nullptr;
  DrawArguments arguments;
};

struct ClearRenderTarget {
  TargetView view;
  std::array<float, 4> color = {};  ///< Converted by value, for integer formats too.
  Rect rect;                        ///< Inside the view.
};

struct ClearDepthStencil {
  TargetView view;
  bool clearDepth = false;
  bool clearStencil = false;
  float depth = 0;  ///< Within 0 to 1.
  uint8_t stencil = 0;
  Rect rect;  ///< Inside the view.
};

/// The two ranges do not overlap.
struct CopyBuffer {
  Resource* destination = nullptr;
  uint32_t destinationOffset = 0;
  BufferRange source;
};

/// One end of a texture copy: a subresource, or texels laid out in a buffer.
struct CopyLocation {
  Resource* resource = nullptr;
  uint32_t subresource = 0;

  // When the resource is a buffer:
  Format format = Format::Unknown;
  Extent extent;
  uint32_t offset = 0;
  uint32_t rowPitch = 0;
  uint32_t slicePitch = 0;
};

/// Copies whole blocks bit for bit. Both formats have blocks of the same number of bytes, though one may be
/// compressed and the other not (§19.5.15). The two regions do not overlap.
struct CopyTexture {
  CopyLocation destination;
  uint32_t x = 0;
  uint32_t y = 0;
  uint32_t z = 0;
  CopyLocation source;
  Box sourceBox;
};

/// Fills the view's levels, each from the one before it.
struct GenerateMips {
  const ShaderView* view = nullptr;
};

/// Averages the samples of a multisampled subresource, read as `format`, into one of the same size (§5.6.6).
struct Resolve {
  Resource* destination = nullptr;
  uint32_t destinationSubresource = 0;
  Resource* source = nullptr;
  uint32_t sourceSubresource = 0;
  Format format = Format::Unknown;
};

using Command =
    std::variant<Draw, ClearRenderTarget, ClearDepthStencil, CopyBuffer, CopyTexture, GenerateMips, Resolve>;

}  // namespace weft::core
