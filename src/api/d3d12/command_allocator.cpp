// Recycling recordings and their upload memory.
#include "api/d3d12/command_allocator.h"

#include <algorithm>

#include "api/d3d12/descriptor_heap.h"
#include "api/d3d12/queue.h"
#include "api/d3d12/resource.h"
#include "base/bits.h"
#include "core/checks.h"

namespace weft::d3d12 {
namespace {

constexpr uint32_t kUploadBlockBytes = 64 << 10;
/// What most GPUs need to read constants in place.
constexpr uint32_t kUploadAlignment = 64;
constexpr uint32_t kVectorWords = 4;

bool isIdle(const std::shared_ptr<Recording>& recording) {
  // use_count() orders nothing, but taking a reference does: it comes after all that the last owner did.
  return recording.use_count() == 1 && std::shared_ptr(recording).use_count() == 2;
}

}  // namespace

Recording::Recording(Device& device) : device_(device) {
  // The debug layer looks at each draw's own state.
  if (device.core().capabilities().drawSeries && !device.debugLayer()) commands_.allowSeries();
}

void Recording::letGo() {
  while (!kept_.empty()) kept_.pop_back();
}

void Recording::reset() {
  log_.reset();
  commands_.reset();
  letGo();
  recentlyKept_ = {};
  uploadedBytes_ = 0;
  scratch_ = {};
}

core::TargetView Recording::keepTarget(D3D12_CPU_DESCRIPTOR_HANDLE handle, D3D12_DESCRIPTOR_HEAP_TYPE type) {
  const std::shared_lock lock(device_.descriptorsMutex());
  const core::TargetView view = DescriptorHeap::at<core::TargetView>(device_, handle, type).front();
  if (log_) log_->checkTarget(view, handle);
  const auto found = device_.targets().find(view.resource);
  if (found == device_.targets().end()) return {};
  keep(found->second.lock());
  return view;
}

const Resource& Recording::keepResource(ID3D12Resource* given, const char* name) {
  const Resource& resource = required(Resource::from(given), name);
  checkOwner(device_, resource, name);
  keep(resource.storage().shared());
  return resource;
}

AddressedRange Recording::keepBufferAt(D3D12_GPU_VIRTUAL_ADDRESS address, uint32_t size) {
  if (address == 0) return {};
  const Storage& storage = device_.storageAt(address);
  keep(storage.views());
  return {storage.rangeAt(address, size), storage.views().get()};
}

core::BufferRange Recording::keepWordAt(D3D12_GPU_VIRTUAL_ADDRESS address, const char* what) {
  const core::BufferRange word = keepBufferAt(address, sizeof(uint32_t)).range;
  core::checkBuffer(what, word, sizeof(uint32_t));
  if (word.size < sizeof(uint32_t))
    failInvalid("{} is at {:#x}, where its buffer has only {} bytes left.", what, address, word.size);
  return word;
}

core::Descriptor Recording::keepRootView(core::DescriptorKind kind, const AddressedRange& place,
                                         uint32_t stride) {
  if (!place.views) return {};
  RootDescriptor root = place.views->rootDescriptor(kind, place.range, stride);
  kept_.push_back(std::move(root.view));
  return root.descriptor;
}

core::BufferRange Recording::upload(std::span<const uint32_t> words) {
  const size_t paddedWords = (words.size() + kVectorWords - 1) / kVectorWords * kVectorWords;
  const auto size = static_cast<uint32_t>(paddedWords * sizeof(uint32_t));
  if (const size_t left = kUploadBlockBytes - uploadedBytes_ % kUploadBlockBytes; size > left)
    uploadedBytes_ += left;
  const size_t block = uploadedBytes_ / kUploadBlockBytes;
  const auto offset = static_cast<uint32_t>(uploadedBytes_ % kUploadBlockBytes);
  if (block == uploadBlocks_.size())
    uploadBlocks_.push_back(
        device_.core().createResource({.width = kUploadBlockBytes, .memory = core::Memory::Upload}));
  core::Resource& buffer = *uploadBlocks_[block];
  auto* destination = reinterpret_cast<uint32_t*>(buffer.map(0).data + offset);
  std::fill(std::copy(words.begin(), words.end(), destination), destination + paddedWords, 0);
  uploadedBytes_ += alignUp(size, kUploadAlignment);
  return {&buffer, offset, size};
}

core::Resource& Recording::scratch(uint32_t slot, uint32_t size) {
  core::Resource*& current = scratch_[slot];
  if (!current || current->desc().width < size) {
    const std::shared_ptr<core::Resource> buffer = device_.core().createResource({.width = size});
    keep(buffer);
    current = buffer.get();
  }
  return *current;
}

/// Executions share one until it holds something. A list that is always running thus still lets go of what
/// its earlier executions generated.
struct Recording::Loan {
  std::shared_ptr<Recording> recording;
  std::vector<std::shared_ptr<Recording>> generated;
};

std::shared_ptr<const core::CommandList> Recording::lend() {
  const std::lock_guard lock(loanMutex_);
  std::erase_if(loans_, [](const auto& each) { return each.expired(); });
  std::shared_ptr<Loan> loan = loans_.empty() ? nullptr : loans_.back().lock();
  if (!loan || !loan->generated.empty()) {
    loan = std::make_shared<Loan>(Loan{shared_from_this()});
    loans_.push_back(loan);
  }
  return {loan, &commands_};
}

Recording& Recording::generatedRecording() {
  const auto made = std::make_shared<Recording>(device_);
  const std::lock_guard lock(loanMutex_);
  // The execution that asks has one of these, but nothing says which.
  for (const std::weak_ptr<Loan>& each : loans_) {
    if (const auto loan = each.lock()) loan->generated.push_back(made);
  }
  return *made;
}

std::shared_ptr<Recording> RecordingPool::open(Device& device) {
  if (recording_.exchange(true))
    failInvalid("Another list is recording with this allocator; close it first, or use another allocator.");
  try {
    const auto idle = std::ranges::find_if(recordings_, isIdle);
    const std::shared_ptr<Recording>& recording =
        idle != recordings_.end() ? *idle : recordings_.emplace_back(std::make_shared<Recording>(device));
    recording->reset();
    if (device.debugLayer()) recording->startLog();
    return recording;
  } catch (...) {
    close();
    throw;
  }
}

bool RecordingPool::reset() {
  if (recording_.exchange(true)) return false;
  for (const std::shared_ptr<Recording>& recording : recordings_) {
    if (isIdle(recording)) recording->reset();
  }
  close();
  return true;
}

HRESULT CommandAllocator::Reset() {
  constexpr const char* kCall = "ID3D12CommandAllocator::Reset";
  if (pool_->reset())
    return watched() ? com::guard(kCall, [&] { device().debugLayer()->checkReset(*watched()); }) : S_OK;
  debug::reportFailure(kAllocatorRecording, kCall,
                       "A list is recording with this allocator; close it first.");
  return E_FAIL;
}

HRESULT Device::CreateCommandAllocator(D3D12_COMMAND_LIST_TYPE type, REFIID iid, void** output) {
  return create(__func__, iid, output, [&] {
    listTypeName(type);
    return com::make<CommandAllocator>(*this, type);
  });
}

}  // namespace weft::d3d12
