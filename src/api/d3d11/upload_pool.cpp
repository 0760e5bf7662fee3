// Size classes of upload memory.
#include "api/d3d11/upload_pool.h"

#include <algorithm>
#include <bit>

#include "base/error.h"
#include "core/limits.h"

namespace weft::d3d11 {
namespace {

constexpr uint64_t kMinBlockSize = 64;
constexpr uint64_t kMaxPooledBytes = uint64_t{128} << 20;

uint32_t sizeClass(uint64_t size) {
  if (size > core::kMaxResourceBytes)
    fail(ErrorCode::OutOfMemory, "{} bytes cannot be uploaded at once; the limit is {}.", size,
         core::kMaxResourceBytes);
  return std::bit_width(std::max(size, kMinBlockSize) - 1);
}

}  // namespace

UploadBlock UploadBlock::create(core::Device& device, uint64_t minimumSize) {
  UploadBlock block;
  block.size = std::min(uint64_t{1} << sizeClass(minimumSize), core::kMaxResourceBytes);
  block.buffer = device.createResource(
      {.width = block.size, .memory = core::Memory::Upload, .usage = {.shaderResource = true}});
  block.data = block.buffer->map(0).data;
  return block;
}

UploadBlock UploadPool::take(uint64_t minimumSize) {
  std::vector<UploadBlock>& blocks = blocks_[sizeClass(minimumSize)];
  if (blocks.empty()) return {};
  UploadBlock block = std::move(blocks.back());
  blocks.pop_back();
  bytes_ -= block.size;
  return block;
}

void UploadPool::give(UploadBlock&& block) {
  // Starting again, rather than refusing the block, rids the pool of sizes that the program has stopped
  // using.
  if (bytes_ > kMaxPooledBytes) *this = {};
  bytes_ += block.size;
  blocks_[sizeClass(block.size)].push_back(std::move(block));
}

}  // namespace weft::d3d11
