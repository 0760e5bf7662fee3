// Recording commands.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "base/arena.h"
#include "core/commands.h"

namespace weft::core {

/// Validates commands and records them for a queue. A call that throws Error records nothing, and one that
/// would do nothing (an empty draw, copy or clear) is dropped. The list owns none of the objects it names.
class CommandList {
 public:
  /// Forgets all commands and state, and keeps the memory. No queue may still be running the list.
  void reset();
  /// Lets draws be recorded as DrawSeries, which only an adapter with Capabilities::drawSeries can run.
  void allowSeries() { allowsSeries_ = true; }

  void setPipeline(const GraphicsPipeline* pipeline);
  void setRenderTargets(const RenderTargets& targets);
  void setViewports(std::span<const Viewport> viewports);
  void setScissors(std::span<const Rect> scissors);
  void setTopology(Topology topology);
  void setVertexBuffers(uint32_t firstSlot, std::span<const VertexBufferView> views);
  void setIndexBuffer(const IndexBufferView& view);
  void setStreamOutputs(std::span<const StreamOutputView> views);
  void setBlendConstant(const std::array<float, 4>& constant);
  void setStencilReference(uint8_t reference);

  /// The descriptors are read when the list runs.
  void setTable(uint32_t index, DescriptorTable table);
  /// Sets a table of `count` null descriptors that live in the list, for the caller to fill before it draws.
  std::span<Descriptor> allocateTable(uint32_t index, uint32_t count);

  void draw(const DrawArguments& arguments);
  void drawIndirect(bool indexed, const IndirectArguments& arguments);
  /// Counts vertices by the offset and stride of vertex buffer slot 0.
  void drawAuto(const BufferRange& filled);

  // Dispatches have a pipeline and tables of their own.
  void setComputePipeline(const ComputePipeline* pipeline) { computePipeline_ = pipeline; }
  void setComputeTable(uint32_t index, DescriptorTable table);
  std::span<Descriptor> allocateComputeTable(uint32_t index, uint32_t count);
  void dispatch(const std::array<uint32_t, 3>& groups);
  void dispatchIndirect(const IndirectArguments& arguments);

  /// The generator reads `recordBytes` of each record, and must live as long as the list.
  void generate(const CommandGenerator& generator, const IndirectArguments& arguments, uint32_t recordBytes);

  void beginQuery(const Query& query);
  void endQuery(const Query& query);
  void setPredicate(const SetPredicate& predicate);
  void suspendPredicate(bool suspended) { commands_.emplace_back(SuspendPredicate{suspended}); }

  /// With no rectangles the whole view is cleared.
  void clearRenderTarget(const TargetView& view, const std::array<float, 4>& color,
                         std::span<const Rect> rects = {});
  void clearDepthStencil(const TargetView& view, std::optional<float> depth, std::optional<uint8_t> stencil,
                         std::span<const Rect> rects = {});
  /// Each channel takes the low bits of its value; a raw or structured buffer takes the first (§5.2.3.2).
  void clearUnorderedView(const UnorderedView& view, const std::array<uint32_t, 4>& bits,
                          std::span<const Rect> rects = {});
  /// For a float, UNORM or SNORM format.
  void clearUnorderedView(const UnorderedView& view, const std::array<float, 4>& color,
                          std::span<const Rect> rects = {});

  /// Copies `data` into the list, so it suits small amounts.
  void writeBuffer(Resource& buffer, uint32_t offset, std::span<const std::byte> data);
  void copyBuffer(const CopyBuffer& copy);
  void copyTexture(const CopyTexture& copy);
  void copyResource(Resource& destination, Resource& source);
  void resolve(const Resolve& resolve);
  void generateMips(const ShaderView& view);

  /// Adds a command of another list, which has validated it and keeps what it points at.
  void append(const Command& command) { commands_.push_back(command); }
  std::span<const Command> commands() const { return commands_; }
  /// The number of commands, with each draw of a series counted as one.
  size_t length() const { return commands_.size() + joinedDraws_; }

 private:
  /// The state as a draw will keep it, copied into the arena where it has changed.
  const DrawState* snapshot();
  /// False if a series cannot vary this table too.
  bool vary(uint32_t table);
  void drawInSeries(const DrawSeries::Places& places, const DrawArguments& arguments);
  Dispatch dispatchState();
  std::span<Descriptor> allocateDescriptors(uint32_t count);
  void clearUnorderedTexels(const UnorderedView& view, const std::array<std::byte, 16>& texel,
                            std::span<const Rect> rects);

  template <typename T>
  void change(T& field, const T& value);

  Arena arena_;
  std::vector<Command> commands_;
  DrawState state_;
  const DrawState* snapshot_ = nullptr;  ///< Null when `state_` has changed since the last draw.
  bool stateChecked_ = false;            ///< Whether the targets and topology are known to suit the pipeline.
  // The slots as last set. The spans in `state_` are copies of the first few, emptied when those change.
  std::array<VertexBufferView, kMaxVertexBuffers> vertexBuffers_;
  std::array<DescriptorTable, kMaxTables> tables_;

  bool allowsSeries_ = false;
  /// The tables that are out of date in `state_` and `snapshot_`, because a series may vary them.
  std::optional<DrawSeries::Places> varied_;
  size_t seriesCapacity_ = 0;  ///< Of the last series.
  size_t joinedDraws_ = 0;

  const ComputePipeline* computePipeline_ = nullptr;
  std::array<DescriptorTable, kMaxTables> computeTables_;
};

}  // namespace weft::core
