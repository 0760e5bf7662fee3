// Command signatures and ExecuteIndirect. The core runs records that only draw or dispatch; those that also
// change state are turned into commands when the queue reaches them.
#include <algorithm>
#include <cstring>
#include <set>

#include "api/d3d12/command_list.h"
#include "api/d3d12/resource.h"
#include "core/checks.h"

namespace weft::d3d12 {
namespace {

using Argument = D3D12_INDIRECT_ARGUMENT_DESC;
using shader::RootParameterType;

constexpr uint32_t kWordBytes = 4;

/// Throws Error for an argument of a type that Weft lacks.
uint32_t bytesOf(const Argument& argument) {
  switch (number(argument.Type)) {
    case D3D12_INDIRECT_ARGUMENT_TYPE_DRAW: return sizeof(D3D12_DRAW_ARGUMENTS);
    case D3D12_INDIRECT_ARGUMENT_TYPE_DRAW_INDEXED: return sizeof(D3D12_DRAW_INDEXED_ARGUMENTS);
    case D3D12_INDIRECT_ARGUMENT_TYPE_DISPATCH: return sizeof(D3D12_DISPATCH_ARGUMENTS);
    case D3D12_INDIRECT_ARGUMENT_TYPE_VERTEX_BUFFER_VIEW: return sizeof(D3D12_VERTEX_BUFFER_VIEW);
    case D3D12_INDIRECT_ARGUMENT_TYPE_INDEX_BUFFER_VIEW: return sizeof(D3D12_INDEX_BUFFER_VIEW);
    case D3D12_INDIRECT_ARGUMENT_TYPE_CONSTANT: return argument.Constant.Num32BitValuesToSet * kWordBytes;
    case D3D12_INDIRECT_ARGUMENT_TYPE_CONSTANT_BUFFER_VIEW:
    case D3D12_INDIRECT_ARGUMENT_TYPE_SHADER_RESOURCE_VIEW:
    case D3D12_INDIRECT_ARGUMENT_TYPE_UNORDERED_ACCESS_VIEW: return sizeof(D3D12_GPU_VIRTUAL_ADDRESS);
    case D3D12_INDIRECT_ARGUMENT_TYPE_DISPATCH_RAYS: failNotImplemented("ray tracing");
    case D3D12_INDIRECT_ARGUMENT_TYPE_DISPATCH_MESH: failNotImplemented("mesh shaders");
    default:
      failInvalid("An argument's type is {}, which is no D3D12_INDIRECT_ARGUMENT_TYPE of this device.",
                  number(argument.Type));
  }
}

bool isOperation(const Argument& argument) { return argument.Type <= D3D12_INDIRECT_ARGUMENT_TYPE_DISPATCH; }
bool setsRoot(const Argument& argument) { return argument.Type >= D3D12_INDIRECT_ARGUMENT_TYPE_CONSTANT; }

struct RootSlot {
  RootParameterType type;
  uint32_t index;
};

RootSlot rootSlotOf(const Argument& argument) {
  switch (argument.Type) {
    case D3D12_INDIRECT_ARGUMENT_TYPE_CONSTANT:
      return {RootParameterType::Constants, argument.Constant.RootParameterIndex};
    case D3D12_INDIRECT_ARGUMENT_TYPE_CONSTANT_BUFFER_VIEW:
      return {RootParameterType::Cbv, argument.ConstantBufferView.RootParameterIndex};
    case D3D12_INDIRECT_ARGUMENT_TYPE_SHADER_RESOURCE_VIEW:
      return {RootParameterType::Srv, argument.ShaderResourceView.RootParameterIndex};
    default: return {RootParameterType::Uav, argument.UnorderedAccessView.RootParameterIndex};
  }
}

template <typename T>
T read(const std::byte* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

/// What changes of state are made to.
struct Destination {
  Recording& recording;
  core::CommandList& list;
  RootArguments& root;
};

void change(const Destination& to, const Argument& argument, const std::byte* value) {
  if (argument.Type == D3D12_INDIRECT_ARGUMENT_TYPE_VERTEX_BUFFER_VIEW) {
    const core::VertexBufferView view = to.recording.keepView(read<D3D12_VERTEX_BUFFER_VIEW>(value));
    to.list.setVertexBuffers(argument.VertexBuffer.Slot, {&view, 1});
  } else if (argument.Type == D3D12_INDIRECT_ARGUMENT_TYPE_INDEX_BUFFER_VIEW) {
    to.list.setIndexBuffer(to.recording.keepView(read<D3D12_INDEX_BUFFER_VIEW>(value)));
  } else if (const auto [type, index] = rootSlotOf(argument); type == RootParameterType::Constants) {
    to.root.setConstants(index, argument.Constant.DestOffsetIn32BitValues, {value, bytesOf(argument)});
  } else {
    to.root.setAddress(to.recording, type, index, read<D3D12_GPU_VIRTUAL_ADDRESS>(value));
  }
}

/// The part of a command signature that lists keep. Immutable.
class RecordLayout {
 public:
  /// Throws Error.
  RecordLayout(const D3D12_COMMAND_SIGNATURE_DESC& desc, std::shared_ptr<const RootLayout> root);

  uint32_t stride() const { return stride_; }
  uint32_t bytes() const { return bytes_; }
  /// Null unless root arguments change.
  const RootLayout* root() const { return root_.get(); }
  /// The arguments before the draw or dispatch.
  std::span<const Argument> changes() const { return changes_; }
  bool indexed() const { return operation_ == D3D12_INDIRECT_ARGUMENT_TYPE_DRAW_INDEXED; }
  BindPoint point() const {
    return operation_ == D3D12_INDIRECT_ARGUMENT_TYPE_DISPATCH ? BindPoint::Compute : BindPoint::Graphics;
  }

 private:
  void checkChanges() const;
  /// The first word that the argument sets in its root parameter, and how many.
  std::pair<uint32_t, uint32_t> checkedRootWords(const Argument& argument) const;

  uint32_t stride_;
  uint32_t bytes_ = 0;
  std::shared_ptr<const RootLayout> root_;
  std::vector<Argument> changes_;
  D3D12_INDIRECT_ARGUMENT_TYPE operation_;
};

RecordLayout::RecordLayout(const D3D12_COMMAND_SIGNATURE_DESC& desc, std::shared_ptr<const RootLayout> root)
    : stride_(desc.ByteStride), root_(std::move(root)) {
  checkNodeMask(desc.NodeMask);
  const auto arguments = arrayOf(desc.pArgumentDescs, desc.NumArgumentDescs, "array of arguments");
  for (const Argument& argument : arguments) bytes_ += bytesOf(argument);
  if (std::ranges::count_if(arguments, isOperation) != 1 || !isOperation(arguments.back()))
    failInvalid("A command signature must have one draw or dispatch, as its last argument.");
  operation_ = arguments.back().Type;
  changes_.assign(arguments.begin(), arguments.end() - 1);
  if (std::ranges::any_of(changes_, setsRoot) != (root_ != nullptr))
    failInvalid("A root signature must be given if root arguments change, and otherwise be null.");
  checkChanges();
  if (stride_ < bytes_ || stride_ % kWordBytes != 0)
    failInvalid("ByteStride is {}, but must be a multiple of 4 and at least {}.", stride_, bytes_);
}

std::pair<uint32_t, uint32_t> RecordLayout::checkedRootWords(const Argument& argument) const {
  const auto [type, index] = rootSlotOf(argument);
  const shader::RootParameter& parameter = root_->parameter(index, type);
  if (type != RootParameterType::Constants) return {0, 1};
  const uint32_t first = argument.Constant.DestOffsetIn32BitValues;
  const uint32_t count = argument.Constant.Num32BitValuesToSet;
  if (count == 0 || uint64_t{first} + count > parameter.constantCount) {
    failInvalid(
        "An argument sets {} constants from number {} on, but needs at least one and root parameter {} has "
        "{}.",
        count, first, index, parameter.constantCount);
  }
  return {first, count};
}

void RecordLayout::checkChanges() const {
  std::set<std::array<uint32_t, 3>> changed;
  const auto claim = [&](const Argument& argument, uint32_t slot, uint32_t word) {
    if (!changed.insert({number(argument.Type), slot, word}).second)
      failInvalid("Two arguments of type {} change the same thing in slot {}.", number(argument.Type), slot);
  };
  for (const Argument& argument : changes_) {
    if (setsRoot(argument)) {
      const auto [first, count] = checkedRootWords(argument);
      for (uint32_t word = first; word < first + count; ++word)
        claim(argument, rootSlotOf(argument).index, word);
    } else if (argument.Type == D3D12_INDIRECT_ARGUMENT_TYPE_INDEX_BUFFER_VIEW) {
      if (!indexed()) failInvalid("An argument sets the index buffer, but the last is not DRAW_INDEXED.");
      claim(argument, 0, 0);
    } else {
      if (point() == BindPoint::Compute)
        failInvalid("An argument sets a vertex buffer, but the last is DISPATCH.");
      core::checkRange("A vertex buffer's slot", argument.VertexBuffer.Slot, 0, core::kMaxVertexBuffers - 1);
      claim(argument, argument.VertexBuffer.Slot, 0);
    }
  }
}

class CommandSignature final : public Child<ID3D12CommandSignature, ID3D12Pageable> {
 public:
  CommandSignature(Device& device, const D3D12_COMMAND_SIGNATURE_DESC& desc, ID3D12RootSignature* root)
      : Child(device), layout_(std::make_shared<RecordLayout>(desc, RootSignature::layoutOf(device, root))) {}

  const std::shared_ptr<const RecordLayout>& layout() const { return layout_; }

 private:
  std::shared_ptr<const RecordLayout> layout_;
};

/// The core's state for the next draw. A draw of no records does nothing but check and keep it.
const core::DrawState* captureDrawState(core::CommandList& list, const core::BufferRange& records) {
  list.drawIndirect(false, {.records = records, .maxCount = 0});
  return std::get<core::DrawIndirect>(list.commands().back()).state;
}

/// Sets all but the tables.
void restore(core::CommandList& list, const core::DrawState& state) {
  list.setPipeline(state.pipeline);
  list.setRenderTargets(*state.targets);
  list.setViewports(state.viewports);
  list.setScissors(state.scissors);
  list.setTopology(state.topology);
  list.setVertexBuffers(0, state.vertexBuffers);
  list.setIndexBuffer(state.indexBuffer);
  list.setStreamOutputs(state.streamOutputs);
  list.setBlendConstant(state.blendConstant);
  list.setStencilReference(state.stencilReference);
}

/// One ExecuteIndirect that changes state, with the state that it found. Its recording keeps it.
class Generator final : public core::CommandGenerator {
 public:
  /// `drawState` is null for dispatches.
  Generator(Encoder& encoder, std::shared_ptr<const RecordLayout> layout, const Pipeline& pipeline,
            const core::DrawState* drawState)
      : owner_(encoder.recording()),
        layout_(std::move(layout)),
        pipeline_(pipeline),
        drawState_(drawState),
        root_(encoder.arguments(layout_->point())) {
    root_.changeAll();
  }

  void record(core::CommandList& list, const std::byte* records, uint32_t stride,
              uint32_t count) const override {
    Recording& recording = owner_.generatedRecording();
    RootArguments root = root_;
    if (drawState_) restore(list, *drawState_);
    list.setComputePipeline(pipeline_.compute());
    // The records may hold any address, even that of a buffer which another thread is releasing.
    const auto frozen = recording.device().buffers().freeze();
    for (size_t i = 0; i < count; ++i) {
      const std::byte* value = records + i * stride;
      for (const Argument& argument : layout_->changes()) {
        change({recording, list, root}, argument, value);
        value += bytesOf(argument);
      }
      root.flush(recording, list, pipeline_);
      operate(list, value);
    }
  }

 private:
  void operate(core::CommandList& list, const std::byte* value) const {
    if (!drawState_) {
      list.dispatch(read<std::array<uint32_t, 3>>(value));
    } else if (layout_->indexed()) {
      const auto draw = read<D3D12_DRAW_INDEXED_ARGUMENTS>(value);
      list.draw({true, draw.IndexCountPerInstance, draw.StartIndexLocation, draw.BaseVertexLocation,
                 draw.InstanceCount, draw.StartInstanceLocation});
    } else {
      const auto draw = read<D3D12_DRAW_ARGUMENTS>(value);
      list.draw({false, draw.VertexCountPerInstance, draw.StartVertexLocation, 0, draw.InstanceCount,
                 draw.StartInstanceLocation});
    }
  }

  Recording& owner_;
  std::shared_ptr<const RecordLayout> layout_;
  const Pipeline& pipeline_;
  const core::DrawState* drawState_;
  RootArguments root_;
};

void generate(Encoder& encoder, const std::shared_ptr<const RecordLayout>& layout,
              const core::IndirectArguments& arguments) {
  const Pipeline& pipeline = encoder.prepare(layout->point());
  RootArguments& root = encoder.arguments(layout->point());
  if (layout->root() && !(root.layout() && root.layout()->matches(*layout->root())))
    failInvalid("The root signature that is set is not the one that the command signature was made with.");
  core::CommandList& list = encoder.commands();
  const auto generator = std::make_shared<Generator>(
      encoder, layout, pipeline, pipeline.compute() ? nullptr : captureDrawState(list, arguments.records));
  encoder.recording().keep(generator);
  list.generate(*generator, arguments, layout->bytes());
}

void execute(Encoder& encoder, const std::shared_ptr<const RecordLayout>& layout,
             const core::IndirectArguments& arguments) {
  if (layout->changes().empty()) {
    if (arguments.maxCount == 0) return;
    return encoder.workIndirectly(layout->point(), layout->indexed(), arguments);
  }
  generate(encoder, layout, arguments);
  // Afterwards, all that the records could have changed is zero or null.
  constexpr std::array<std::byte, shader::kMaxRootWords * kWordBytes> kZeros = {};
  for (const Argument& argument : layout->changes())
    change({encoder.recording(), encoder.commands(), encoder.arguments(layout->point())}, argument,
           kZeros.data());
  // Only now is the state that of every record, as far as it is known, so the debug layer looks at an empty
  // run.
  if (encoder.recording().log())
    encoder.workIndirectly(layout->point(), layout->indexed(), {.records = arguments.records, .maxCount = 0});
}

}  // namespace

HRESULT Device::CreateCommandSignature(const D3D12_COMMAND_SIGNATURE_DESC* desc,
                                       ID3D12RootSignature* signature, REFIID iid, void** output) {
  return create(__func__, iid, output,
                [&] { return com::make<CommandSignature>(*this, required(desc, "description"), signature); });
}

void CommandList::ExecuteIndirect(ID3D12CommandSignature* signature, UINT maxCount, ID3D12Resource* records,
                                  UINT64 recordsOffset, ID3D12Resource* count, UINT64 countOffset) {
  record(__func__, kShading, [&] {
    const auto& given = static_cast<const CommandSignature&>(required(signature, "command signature"));
    checkOwner(device(), given, "command signature");
    const std::shared_ptr<const RecordLayout>& layout = given.layout();
    if ((typesOf(layout->point()) >> type_ & 1) == 0) failInvalid("A compute list cannot execute draws.");
    if (isBundle() && (count || !layout->changes().empty()))
      failInvalid("In a bundle, there can be no count buffer, and no argument but the draw or dispatch.");

    const Resource& buffer = recording_->keepResource(records, "argument buffer");
    const uint64_t bytes = maxCount == 0 ? 0 : uint64_t{maxCount - 1} * layout->stride() + layout->bytes();
    core::IndirectArguments arguments = {buffer.range(recordsOffset, bytes), layout->stride(), maxCount};
    if (count)
      arguments.count = recording_->keepResource(count, "count buffer").range(countOffset, kWordBytes);
    encode([layout, arguments, kept = buffer.storage().shared()](Encoder& encoder) {
      encoder.recording().keep(kept);
      if (ListLog* log = encoder.recording().log()) {
        log->use(arguments.records, D3D12_RESOURCE_STATE_INDIRECT_ARGUMENT, "the argument buffer");
        log->use(arguments.count, D3D12_RESOURCE_STATE_INDIRECT_ARGUMENT, "the count buffer");
      }
      execute(encoder, layout, arguments);
    });
  });
}

}  // namespace weft::d3d12
