// A command list's life: opening, closing and bundles.
#include "api/d3d12/command_list.h"

namespace weft::d3d12 {

CommandList::CommandList(Device& device, D3D12_COMMAND_LIST_TYPE type, ID3D12CommandAllocator* allocator,
                         ID3D12PipelineState* initialState)
    : Child(device), type_(type) {
  open(allocator, initialState);
}

CommandList::~CommandList() {
  if (pool_) pool_->close();
}

void CommandList::open(ID3D12CommandAllocator* allocator, ID3D12PipelineState* initialState) {
  const CommandAllocator& source = CommandAllocator::from(required(allocator, "allocator"));
  if (number(source.type()) != number(type_)) {
    failInvalid("The list's type is {}, but its allocator's is {}; they must be the same.",
                listTypeName(type_), listTypeName(source.type()));
  }
  checkOwner(device(), source, "allocator");
  recording_ = source.pool()->open(device());
  pool_ = source.pool();
  allocator_ = source.watched();
  log_ = recording_->log();
  encoder_.emplace(*recording_);
  result_ = S_OK;
  openQueries_.clear();
  steps_.clear();
  stepData_.reset();
  record("Reset", kQueued | kShading, [&] {
    if (log_) log_->need(allocator_);
    setPipeline(initialState);
  });
}

HRESULT CommandList::Reset(ID3D12CommandAllocator* allocator, ID3D12PipelineState* initialState) {
  constexpr const char* kCall = "ID3D12GraphicsCommandList::Reset";
  if (!pool_) return com::guard(kCall, [&] { open(allocator, initialState); });
  debug::reportFailure(kListOpen, kCall, "The command list is still open; call Close first.");
  return E_FAIL;
}

HRESULT CommandList::Close() {
  if (!pool_) {
    debug::reportFailure(kListClosed, __func__, "The command list is closed already.");
    return E_FAIL;
  }
  record(__func__, kQueued | kShading, [&] {
    if (!openQueries_.empty()) failInvalid("A query has begun and not ended; end it in the same list.");
  });
  pool_->close();
  pool_.reset();
  return result_;
}

void CommandList::noteFailure(HRESULT result) {
  if (!pool_ || FAILED(result_)) return;
  result_ = result;
  if (log_) log_->silence();
}

void CommandList::refuseCall() const {
  if (!pool_)
    debug::refuse(kListClosed, "The {} is closed; call Reset before recording.",
                  label("command list", watched().get()));
  failInvalid("A command list of the {} type cannot record this call.", listTypeName(type_));
}

void CommandList::checkClosed() const {
  if (pool_)
    debug::refuse(kExecutedOpen, "The {} is still open; call Close before executing it.",
                  label("command list", watched().get()));
  if (FAILED(result_))
    debug::refuse(kExecutedFailed, "The {} cannot be executed, because its Close failed.",
                  label("command list", watched().get()));
}

ExecutableList CommandList::executable() const {
  checkClosed();
  return {type_, recording_->lend(), log_};
}

ExecutableList executable(const Device& device, ID3D12CommandList& list) {
  const auto& own = static_cast<const CommandList&>(list);
  checkOwner(device, own, "command list");
  return own.executable();
}

void CommandList::ClearState(ID3D12PipelineState* state) {
  record(__func__, kDirectOrCompute, [&] {
    encoder_->clearState();
    setPipeline(state);
  });
}

void CommandList::ExecuteBundle(ID3D12GraphicsCommandList* bundle) {
  record(__func__, kDirect, [&] {
    const auto& list = static_cast<const CommandList&>(required(bundle, "bundle"));
    if (!list.isBundle())
      failInvalid("The list's type is {}, but only a bundle can be executed here.", listTypeName(list.type_));
    checkOwner(device(), list, "bundle");
    list.checkClosed();
    if (log_) log_->need(list.allocator_);
    encoder_->runBundle(list.steps_);
  });
}

HRESULT Device::CreateCommandList(UINT nodeMask, D3D12_COMMAND_LIST_TYPE type,
                                  ID3D12CommandAllocator* allocator, ID3D12PipelineState* initialState,
                                  REFIID iid, void** output) {
  return create(__func__, iid, output, [&] {
    checkNodeMask(nodeMask);
    listTypeName(type);
    return com::make<CommandList>(*this, type, allocator, initialState);
  });
}

}  // namespace weft::d3d12
