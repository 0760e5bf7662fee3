// Arguments stay on the GPU where Vulkan can take them from there, and are read back where it cannot.
#include "vulkan/indirect.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "core/limits.h"
#include "vulkan/gpu.h"
#include "vulkan/transfer/kernels.h"
#include "vulkan/transfer/transfer.h"

namespace weft::vulkan {
namespace {

constexpr uint32_t kWord = sizeof(uint32_t);
/// Each possible dispatch costs a barrier, so with more than this it is cheaper to wait for the count.
constexpr uint32_t kMaxBlindDispatches = 256;

template <typename T>
T read(Transfers& transfers, const core::BufferRange& range) {
  T value;
  std::memcpy(&value, transfers.read({range.buffer, range.offset, sizeof value}).data(), sizeof value);
  return value;
}

uint32_t readCount(Transfers& transfers, const core::IndirectArguments& arguments) {
  if (arguments.count.buffer == nullptr) return arguments.maxCount;
  return std::min(arguments.maxCount, read<uint32_t>(transfers, arguments.count));
}

/// A range as a storage buffer, which may have to start some words earlier.
struct Words {
  Scratch bytes;
  uint32_t first = 0;
};

Words wordsOf(const Gpu& gpu, const core::BufferRange& range, VkDeviceSize size) {
  const Scratch bytes = bytesOf(range);
  const auto before = static_cast<uint32_t>(bytes.offset % gpu.limits().minStorageBufferOffsetAlignment);
  return {{bytes.buffer, bytes.offset - before, size + before}, before / kWord};
}

}  // namespace

void drawIndirect(VkCommandBuffer commands, const core::DrawIndirect& draw) {
  const core::IndirectArguments& from = draw.arguments;
  if (from.maxCount == 0) return;
  const Scratch records = bytesOf(from.records);
  if (from.count.buffer == nullptr) {
    return (draw.indexed ? vkCmdDrawIndexedIndirect : vkCmdDrawIndirect)(
        commands, records.buffer, records.offset, from.maxCount, from.stride);
  }
  const Scratch count = bytesOf(from.count);
  (draw.indexed ? vkCmdDrawIndexedIndirectCount : vkCmdDrawIndirectCount)(
      commands, records.buffer, records.offset, count.buffer, count.offset, from.maxCount, from.stride);
}

// Vulkan's own command for this is optional, and may take only strides that are shorter than Direct3D's.
PreparedRecords prepare(Transfers& transfers, const core::DrawAuto& draw) {
  Recorder& recorder = transfers.recorder();
  const Words filled = wordsOf(recorder.gpu(), draw.filled, kWord);
  const Scratch record = recorder.deviceScratch(sizeof(VkDrawIndirectCommand));
  transfers.kernels().dispatch(recorder, Kernel::AutoDraw, 1, filled.bytes, record,
                               {filled.first, draw.offset, draw.stride});
  return {record.buffer, record.offset, 1};
}

// §18.6.5 leaves a dispatch that is too large undefined, but in Vulkan it could lose the device.
PreparedRecords prepare(Transfers& transfers, const core::DispatchIndirect& dispatch) {
  constexpr VkDeviceSize kRecord = sizeof(VkDispatchIndirectCommand);
  Recorder& recorder = transfers.recorder();
  const core::IndirectArguments& from = dispatch.arguments;
  const uint32_t count = from.maxCount > kMaxBlindDispatches ? readCount(transfers, from) : from.maxCount;
  if (count == 0) return {};

  const Scratch packed = recorder.deviceScratch((count + VkDeviceSize{1}) * kRecord);
  const bool counted = from.count.buffer != nullptr;
  if (counted) {
    const Scratch limit = bytesOf(from.count);
    const VkBufferCopy region = {limit.offset, packed.offset, kWord};
    vkCmdCopyBuffer(recorder.commandsAfterBarrier(), limit.buffer, packed.buffer, 1, &region);
  }
  const Words records =
      wordsOf(recorder.gpu(), from.records, VkDeviceSize{count - 1} * from.stride + kRecord);
  transfers.kernels().dispatch(
      recorder, Kernel::LimitDispatches, count, records.bytes, packed,
      {records.first, from.stride / kWord, counted ? 1U : 0U, core::kMaxGroupsPerAxis});
  return {packed.buffer, packed.offset + kRecord, count};
}

void generate(Transfers& transfers, const core::Generated& command, core::CommandList& list) {
  const core::IndirectArguments& from = command.arguments;
  const uint32_t count = readCount(transfers, from);
  if (count == 0) return;
  // The last record may be shorter than the stride.
  const auto bytes = static_cast<uint32_t>(std::min<uint64_t>(uint64_t{count} * from.stride, UINT32_MAX));
  const std::vector<std::byte> records =
      transfers.read(core::cutToBuffer({from.records.buffer, from.records.offset, bytes}));
  try {
    command.generator->record(list, records.data(), from.stride, count);
  } catch (const Error& error) {
    report("ExecuteIndirect", error.what());
  }
}

bool skips(Transfers& transfers, const core::SetPredicate& predicate) {
  return predicate.value.buffer != nullptr &&
         (read<uint64_t>(transfers, predicate.value) == 0) == predicate.skipIfZero;
}

}  // namespace weft::vulkan
