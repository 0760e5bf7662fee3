// The state that a command list has been given, and how a draw or dispatch hands it to the core.
#pragma once

#include <functional>

#include "api/d3d12/command_allocator.h"
#include "api/d3d12/pipeline_state.h"

namespace weft::d3d12 {

/// The contents of the shader-visible heaps that a list has set, which its recording keeps.
struct BoundHeaps {
  const DescriptorStore* views = nullptr;
  const DescriptorStore* samplers = nullptr;
};

enum class BindPoint : uint8_t { Graphics, Compute };

/// A root signature and the values of its parameters. Each setter throws Error if the parameter is of another
/// type. One that is never set reads as null or zeros.
class RootArguments {
 public:
  explicit RootArguments(BindPoint point) : point_(point) {}

  const RootLayout* layout() const { return layout_; }
  bool isSet(uint32_t index) const { return (set_ >> index & 1) != 0; }

  /// Forgets the arguments, unless the layout matches the last one.
  void setLayout(const RootLayout* layout);
  void setTable(Device& device, const BoundHeaps& heaps, uint32_t index, D3D12_GPU_DESCRIPTOR_HANDLE handle);
  void setConstants(uint32_t index, uint32_t first, std::span<const std::byte> words);
  void setAddress(Recording& recording, shader::RootParameterType type, uint32_t index,
                  D3D12_GPU_VIRTUAL_ADDRESS address);

  /// The pipeline says what shape its root SRVs and UAVs have, so a new one needs them made again.
  void changePipeline(const Pipeline& pipeline);
  /// Makes the next flush give every table.
  void changeAll();
  /// Gives `list` the tables that have changed. `recording` holds their constants.
  void flush(Recording& recording, core::CommandList& list, const Pipeline& pipeline);

 private:
  struct Argument {
    core::DescriptorTable table;
    AddressedRange place;  ///< From `address` to the end of its buffer.
    D3D12_GPU_VIRTUAL_ADDRESS address = 0;
  };

  const shader::RootParameter& parameter(uint32_t index, shader::RootParameterType type) const;
  void flushParameter(Recording& recording, core::CommandList& list, const Pipeline& pipeline,
                      uint32_t index) const;
  void give(core::CommandList& list, uint32_t index, core::DescriptorTable table) const;
  void give(core::CommandList& list, uint32_t index, core::Descriptor descriptor) const;

  BindPoint point_;
  const RootLayout* layout_ = nullptr;
  bool layoutChanged_ = false;
  uint64_t changed_ = 0;  ///< A bit for each parameter.
  uint64_t set_ = 0;
  std::array<Argument, shader::kMaxRootWords> arguments_;
  std::array<uint32_t, shader::kMaxRootWords> constants_ = {};
};

class Encoder;
using BundleStep = std::function<void(Encoder&)>;

/// Records into one Recording. Every call may throw Error.
class Encoder {
 public:
  explicit Encoder(Recording& recording) : recording_(recording) {}

  Device& device() const { return recording_.device(); }
  Recording& recording() const { return recording_; }
  core::CommandList& commands() const { return recording_.commands(); }

  BoundHeaps& heaps() { return state_.heaps; }
  RootArguments& arguments(BindPoint point) {
    return point == BindPoint::Graphics ? state_.graphics : state_.compute;
  }

  void clearState();
  void setPipeline(const std::shared_ptr<const Pipeline>& pipeline);
  void setTopology(core::Topology topology);
  void setTargets(const core::RenderTargets& targets);
  void setStreamOutput(uint32_t slot, const core::StreamOutputView& view);
  /// Checks the state, and gives the core all that a draw or dispatch needs. Returns the pipeline.
  const Pipeline& prepare(BindPoint point);
  void draw(const core::DrawArguments& arguments);
  void dispatch(const std::array<uint32_t, 3>& groups);
  void workIndirectly(BindPoint point, bool indexed, const core::IndirectArguments& arguments);
  /// A bundle inherits all state but the pipeline and the topology, and what it sets stays set.
  void runBundle(std::span<const BundleStep> steps);

 private:
  struct State {
    const Pipeline* pipeline = nullptr;
    core::Topology topology = core::Topology::Undefined;
    std::optional<TargetSetup> targets;  ///< Empty when none is bound.
    BoundHeaps heaps;
    std::array<core::StreamOutputView, core::kMaxStreams> streamOutputs;
    RootArguments graphics{BindPoint::Graphics};
    RootArguments compute{BindPoint::Compute};
  };

  /// Checks that the pipeline suits the rest of the state, and gives the core its variant for the targets.
  void preparePipeline(BindPoint point);
  void checkTopology();
  /// Shows the debug layer the draw or dispatch that was just recorded.
  void logWork(BindPoint point);

  Recording& recording_;
  State state_;
  std::optional<BindPoint> prepared_;  ///< What preparePipeline() last did, while that holds.
  bool reportedTopology_ = false;
};

}  // namespace weft::d3d12
