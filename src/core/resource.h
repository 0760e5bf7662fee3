// Buffers and textures.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "format/format.h"

namespace weft::core {

using format::Format;

enum class Dimension : uint8_t { Buffer, Texture1D, Texture2D, Texture3D };

/// Upload and read-back memory can be mapped. Shaders read upload buffers in place; mappable textures serve
/// only as the source or destination of copies.
enum class Memory : uint8_t { Device, Upload, Readback };

/// What may be done with a resource besides copying. Any buffer can hold vertices, indices or constants.
struct ResourceUsage {
  bool shaderResource = false;
  bool renderTarget = false;
  bool depthStencil = false;
  bool unorderedAccess = false;
};

struct ResourceDesc {
  Dimension dimension = Dimension::Buffer;
  Format format = Format::Unknown;
  uint32_t width = 1;  ///< Bytes, for a buffer.
  uint32_t height = 1;
  uint32_t depth = 1;
  uint32_t arraySize = 1;
  uint32_t mipLevels = 1;
  uint32_t sampleCount = 1;
  Memory memory = Memory::Device;
  ResourceUsage usage;

  uint32_t subresourceCount() const { return mipLevels * arraySize; }
  uint32_t subresource(uint32_t mip, uint32_t slice) const { return mip + slice * mipLevels; }
};

struct Extent {
  uint32_t width = 1;
  uint32_t height = 1;
  uint32_t depth = 1;
  bool operator==(const Extent&) const = default;
};

/// A region in texels (bytes, for a buffer).
struct Box {
  uint32_t x = 0;
  uint32_t y = 0;
  uint32_t z = 0;
  Extent extent;
};

/// Where a subresource's texels lie. A row of a block-compressed format is a row of blocks.
template <typename Byte>
struct BasicTexels {
  Byte* data = nullptr;
  size_t rowPitch = 0;
  size_t slicePitch = 0;
};
using Texels = BasicTexels<std::byte>;
using ConstTexels = BasicTexels<const std::byte>;

struct ShaderViewDesc;

/// Commands refer to resources by plain pointer: their owner keeps them alive until the queue is done.
class Resource {
 public:
  explicit Resource(const ResourceDesc& desc) : desc_(desc) {}
  Resource(const Resource&) = delete;
  Resource& operator=(const Resource&) = delete;
  virtual ~Resource() = default;

  const ResourceDesc& desc() const { return desc_; }

  /// The memory of an upload or read-back resource, 64-byte aligned and valid for the resource's life.
  /// It waits for nothing.
  virtual Texels map(uint32_t subresource) = 0;
  /// Told of each unordered access view before any command names it. Thread-safe.
  virtual void expectUnorderedView(const ShaderViewDesc& /*view*/) {}

 private:
  ResourceDesc desc_;
};

/// Part of a buffer. A null buffer is an empty slot. CommandList cuts `size` down to what the buffer holds.
struct BufferRange {
  Resource* buffer = nullptr;
  uint32_t offset = 0;
  uint32_t size = 0;
  bool operator==(const BufferRange&) const = default;
};

/// The part of `range` that its buffer holds. The resource, if there is one, is a buffer.
inline BufferRange cutToBuffer(const BufferRange& range) {
  if (range.buffer == nullptr) return {};
  const uint32_t bytes = range.buffer->desc().width;
  const uint32_t offset = range.offset < bytes ? range.offset : bytes;
  return {range.buffer, offset, range.size < bytes - offset ? range.size : bytes - offset};
}

/// The length of the chain that ends at 1x1x1.
uint32_t fullMipCount(const ResourceDesc& desc);
Extent mipExtent(const ResourceDesc& desc, uint32_t mip);

/// Throws Error if no resource can have this description.
void validate(const ResourceDesc& desc);
/// Throws Error unless the data is empty, or has texels and large enough pitches for each subresource.
void validateInitialData(const ResourceDesc& desc, std::span<const ConstTexels> data);

}  // namespace weft::core
