// The state that a command list has been given, and how a draw hands it to the core.
#pragma once

#include <functional>

#include "api/d3d12/command_allocator.h"
#include "api/d3d12/pipeline_state.h"

namespace weft::d3d12 {

/// The shader-visible heaps that a list has set. They are compared, never followed: they may have died.
struct BoundHeaps {
  const DescriptorHeap* views = nullptr;
  const DescriptorHeap* samplers = nullptr;
};

/// A root signature and the values of its parameters. Each setter throws Error if the parameter is of another
/// type. One that is never set reads as null or zeros.
class RootArguments {
 public:
  const RootLayout* layout() const { return layout_; }

  /// Forgets the arguments, unless the layout matches the last one.
  void setLayout(const RootLayout* layout);
  void setTable(Device& device, const BoundHeaps& heaps, uint32_t index, D3D12_GPU_DESCRIPTOR_HANDLE handle);
  void setConstants(uint32_t index, uint32_t first, std::span<const std::byte> words);
  void setAddress(Recording& recording, shader::RootParameterType type, uint32_t index,
                  D3D12_GPU_VIRTUAL_ADDRESS address);

  /// The pipeline says what shape its root SRVs have, so a new one needs them made again.
  void changePipeline(const Pipeline& pipeline);
  /// Gives the core the tables that have changed.
  void flush(Recording& recording, const Pipeline& pipeline);

 private:
  struct Argument {
    core::DescriptorTable table;
    core::BufferRange constants;
    D3D12_GPU_VIRTUAL_ADDRESS address = 0;
  };

  const shader::RootParameter& parameter(uint32_t index, shader::RootParameterType type) const;
  void flushParameter(Recording& recording, const Pipeline& pipeline, uint32_t index) const;

  const RootLayout* layout_ = nullptr;
  bool layoutChanged_ = false;
  uint64_t changed_ = 0;  ///< A bit for each parameter.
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
  RootArguments& graphics() { return state_.graphics; }
  RootArguments& compute() { return state_.compute; }

  void clearState();
  void setPipeline(const std::shared_ptr<const Pipeline>& pipeline);
  void setTopology(core::Topology topology);
  void setTargets(const core::RenderTargets& targets);
  void draw(const core::DrawArguments& arguments);
  /// A bundle inherits all state but the pipeline and the topology, and what it sets stays set.
  void runBundle(std::span<const BundleStep> steps);

 private:
  struct State {
    const Pipeline* pipeline = nullptr;
    core::Topology topology = core::Topology::Undefined;
    std::optional<TargetSetup> targets;  ///< Empty when none is bound.
    BoundHeaps heaps;
    RootArguments graphics;
    RootArguments compute;
  };

  /// Checks that the pipeline suits the rest of the state, and gives the core its variant for the targets.
  void preparePipeline();
  void checkRootSignature() const;

  Recording& recording_;
  State state_;
  bool prepared_ = false;
  bool reportedTopology_ = false;
};

}  // namespace weft::d3d12
