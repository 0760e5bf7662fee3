// What the debug layer notes while a list is recorded, to check when the list is executed.
#pragma once

#include "api/d3d12/device.h"
#include "core/commands.h"

namespace weft::d3d12 {

class Pipeline;
class Resource;
class RootArguments;

/// A recording has one only while the layer is on. It reports at once what does not depend on other lists.
class ListLog {
 public:
  explicit ListLog(Device& device) : device_(device), layer_(*device.debugLayer()) {}

  /// The API call that the following notes belong to.
  void enter(const char* call) { call_ = call; }
  /// A call has failed. What is wrong after it may only follow from that, so it goes unreported.
  void silence() { silent_ = true; }

  /// The object must live until the list has run.
  void need(const Watch& object);
  void setPipeline(const Pipeline* pipeline);
  void setHeaps(const DescriptorHeap* views, const DescriptorHeap* samplers);

  /// `role` finishes "It is used as".
  void use(const Resource& resource, uint32_t state, const char* role,
           uint32_t subresource = D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES);
  void use(const core::BufferRange& range, uint32_t state, std::string role);
  void use(const core::TargetView& view, uint32_t state, std::string role, uint32_t plane = 0);
  void use(const core::UnorderedView& view, std::string role);
  /// The barrier's values are valid.
  void transition(const D3D12_RESOURCE_BARRIER& barrier, D3D12_COMMAND_LIST_TYPE list);
  /// The descriptor at a handle that the call takes.
  void checkTarget(const core::TargetView& view, D3D12_CPU_DESCRIPTOR_HANDLE handle);
  /// A draw or dispatch, direct or not, with the pipeline and the arguments that it was recorded with.
  void work(const core::Command& command, const Pipeline& pipeline, const RootArguments& root);

  /// Appends all that the list touches. Tables may change until the list is executed, so they are read now.
  void submit(std::vector<Touch>& touches) const;

 private:
  struct Heap {
    Watch watched;
    const core::Descriptor* end = nullptr;
    uint32_t count = 0;
  };
  /// A draw or dispatch, whose descriptors are yet to be read.
  struct Shading {
    const char* call;
    const Pipeline* pipeline;
    std::span<const core::DescriptorTable> tables;
    uint64_t goodParameters;  ///< A bit for each one that is set, and for a table, in the current heap.
    Heap views;
    Heap samplers;
  };

  void add(Touch touch);
  void drawn(const core::DrawState& state, bool indexed);
  void useDepthStencil(const core::DrawState& state);
  void shaded(std::span<const core::DescriptorTable> tables, const Pipeline& pipeline,
              const RootArguments& root);
  void readDescriptors(const Shading& shading, std::vector<Touch>& touches) const;

  Device& device_;
  DebugLayer& layer_;
  const char* call_ = "";
  bool silent_ = false;
  Heap views_;
  Heap samplers_;
  std::vector<std::variant<Touch, Shading>> entries_;
};

}  // namespace weft::d3d12
