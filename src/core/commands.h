// The commands that adapters run. CommandList has validated each, so adapters check nothing again.
#pragma once

#include <array>
#include <span>
#include <variant>

#include "core/binding.h"
#include "core/fixed_state.h"
#include "core/pipeline.h"
#include "core/query.h"
#include "core/view.h"

namespace weft::core {

class CommandList;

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

struct StreamOutputView {
  BufferRange range;
  BufferRange
      filled;  ///< A 32-bit count of the bytes of `range` that are in use. Draws append, and update it.
  bool operator==(const StreamOutputView&) const = default;
};

/// How the shaders of a draw or dispatch find their descriptors.
struct BoundTables {
  const Pipeline* pipeline = nullptr;
  std::span<const DescriptorTable> tables;  ///< One for each table of the pipeline's layout.

  Descriptor descriptor(BindingLocation location) const { return tables[location.table][location.offset]; }
};

/// All that a draw reads. What it points at is immutable, lives in the command list and is shared between
/// draws until it changes, so an adapter finds changes by comparing pointers.
///
/// A draw that can reach no pixel still runs: it may stream out, write unordered views, or be counted.
struct DrawState {
  const GraphicsPipeline* pipeline = nullptr;
  const RenderTargets* targets = nullptr;  ///< Never null, but may be empty. The formats are the pipeline's.
  std::span<const Viewport> viewports;     ///< One past the end has no area.
  std::span<const Rect> scissors;          ///< A viewport past the end has an empty one.
  std::span<const VertexBufferView> vertexBuffers;  ///< As far as the last slot that the pipeline reads.
  std::span<const DescriptorTable> tables;          ///< One for each table of the pipeline's layout.
  std::span<const StreamOutputView> streamOutputs;  ///< A slot past the end is empty.
  IndexBufferView indexBuffer;
  std::array<float, 4> blendConstant = {1, 1, 1, 1};
  uint8_t stencilReference = 0;
  Topology topology = Topology::Undefined;  ///< One that the pipeline takes.

  BoundTables bound() const { return {pipeline, tables}; }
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

/// Draws whose states differ in two tables at most, such as the constants of a vertex and a pixel shader. It
/// takes a fraction of their memory. See CommandList::allowSeries.
struct DrawSeries {
  using Places = std::array<uint32_t, 2>;
  struct Item {
    std::array<DescriptorTable, 2> tables;
    DrawArguments arguments;
  };
  const DrawState* state = nullptr;
  Places places = {};  ///< Which of the state's tables an item's replace. They may be the same.
  std::span<Item> items;
};

struct Dispatch {
  const ComputePipeline* pipeline = nullptr;
  std::span<const DescriptorTable> tables;
  std::array<uint32_t, 3> groups = {};  ///< Each from 1 to kMaxGroupsPerAxis.

  BoundTables bound() const { return {pipeline, tables}; }
};

/// Records of arguments, which are read when the list runs.
struct IndirectArguments {
  BufferRange records;  ///< Only its start matters.
  uint32_t stride = 0;
  uint32_t maxCount = 1;
  BufferRange count;  ///< A 32-bit number that may lower `maxCount`, or empty.
};

/// A record is the arguments of DrawInstanced or DrawIndexedInstanced.
struct DrawIndirect {
  const DrawState* state = nullptr;
  bool indexed = false;
  IndirectArguments arguments;
};

/// A record is three group counts.
struct DispatchIndirect {
  Dispatch dispatch;
  IndirectArguments arguments;
};

/// Draws the whole vertices between byte `offset` and the count that stream output left in `filled` (§8.9).
struct DrawAuto {
  const DrawState* state = nullptr;
  BufferRange filled;
  uint32_t offset = 0;
  uint32_t stride = 0;
};

/// Turns records that change state into commands, on the queue's thread.
class CommandGenerator {
 public:
  virtual ~CommandGenerator() = default;
  /// `list` is empty and has no state. An Error is reported, and what was recorded before it runs.
  virtual void record(CommandList& list, const std::byte* records, uint32_t stride, uint32_t count) const = 0;
};

struct Generated {
  const CommandGenerator* generator = nullptr;
  IndirectArguments arguments;
};

struct ClearUnorderedView {
  UnorderedView view;
  std::array<std::byte, 16> texel = {};  ///< As stored. For a raw or structured buffer, one word.
  Rect rect;                             ///< Inside the view. A buffer is one row.
};

/// Writes even while a predicate says to skip.
struct WriteBuffer {
  BufferRange destination;
  const std::byte* data = nullptr;
};

/// A query is known by where its result goes. It may end in a later list on the same queue.
struct Query {
  QueryType type = QueryType::Occlusion;
  uint32_t stream = 0;
  BufferRange result;
};
struct BeginQuery : Query {};
struct EndQuery : Query {};

/// Reads 64 bits at once, and from them decides whether to skip draws, dispatches, clears, copies, resolves
/// and mip generation until the next such command or the end of the list. An empty range skips nothing.
struct SetPredicate {
  BufferRange value;
  bool skipIfZero = true;  ///< Otherwise, skip unless it is zero.
};

/// While suspended, the predicate skips nothing.
struct SuspendPredicate {
  bool suspended = false;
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

  Format texelFormat() const {
    return resource->desc().dimension == Dimension::Buffer ? format : resource->desc().format;
  }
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
    std::variant<Draw, DrawSeries, DrawIndirect, DrawAuto, Dispatch, DispatchIndirect, Generated,
                 ClearRenderTarget, ClearDepthStencil, ClearUnorderedView, CopyBuffer, CopyTexture,
                 WriteBuffer, GenerateMips, Resolve, BeginQuery, EndQuery, SetPredicate, SuspendPredicate>;

template <typename AnyCommand>
constexpr bool kIgnoresPredicate =
    std::is_base_of_v<Query, AnyCommand> || std::is_same_v<AnyCommand, WriteBuffer> ||
    std::is_same_v<AnyCommand, SetPredicate> || std::is_same_v<AnyCommand, SuspendPredicate>;

}  // namespace weft::core
