// Random right and wrong copies, against a model of bytes. WEFT_TEST_SEEDS runs other seeds.
#include <algorithm>
#include <deque>

#include "journal.h"
#include "support/random.h"

namespace weft::test {
namespace {

constexpr UINT64 kPage = D3D12_DEFAULT_RESOURCE_PLACEMENT_ALIGNMENT;
constexpr UINT kPitch = D3D12_TEXTURE_DATA_PITCH_ALIGNMENT;
constexpr UINT kPlacement = D3D12_TEXTURE_DATA_PLACEMENT_ALIGNMENT;
constexpr int kCopies = 60;

using Bytes = std::vector<uint8_t>;
using Triple = std::array<UINT64, 3>;

/// No two of those in kFormats can be copied to each other.
struct Format {
  DXGI_FORMAT name;
  UINT blockBytes;
  UINT blockEdge = 1;
};
constexpr Format kFormats[] = {{DXGI_FORMAT_R8_UINT, 1},
                               {DXGI_FORMAT_R8G8B8A8_UNORM, 4},
                               {DXGI_FORMAT_R32G32B32A32_UINT, 16},
                               {DXGI_FORMAT_BC1_UNORM, 8, 4}};
constexpr Format kPlanes[] = {{DXGI_FORMAT_R32_TYPELESS, 4}, {DXGI_FORMAT_R8_TYPELESS, 1}};

/// A subresource or a footprint, and where the model keeps its blocks.
struct Image {
  D3D12_TEXTURE_COPY_LOCATION location;
  D3D12_RESOURCE_DIMENSION dimension;
  Format format;
  Triple size;
  bool plane = false;
  uint8_t* data = nullptr;  ///< Null if the location is wrong.
  UINT64 rowPitch = 0;

  UINT64 edge(size_t axis) const { return axis < 2 ? format.blockEdge : 1; }
  UINT64 blocks(size_t axis) const { return (size[axis] + edge(axis) - 1) / edge(axis); }
  UINT64 rowBytes() const { return blocks(0) * format.blockBytes; }
  uint8_t* at(const Triple& block) const {
    return data + (block[2] * blocks(1) + block[1]) * rowPitch + block[0] * format.blockBytes;
  }
};

/// Does the copy in the model, if it is allowed.
bool copyImage(const Image& to, const Triple& corner, const Image& from, const D3D12_BOX& box) {
  if (!to.data || !from.data) return false;
  const Triple start = {box.left, box.top, box.front}, end = {box.right, box.bottom, box.back};
  if (start[0] >= end[0] || start[1] >= end[1] || start[2] >= end[2]) return true;
  const auto isTexture = [](const Image& image) {
    return image.dimension != D3D12_RESOURCE_DIMENSION_BUFFER;
  };
  if (to.plane || from.plane ? to.format.blockBytes != from.format.blockBytes
                             : to.format.name != from.format.name ||
                                   (isTexture(to) && isTexture(from) && to.dimension != from.dimension))
    return false;
  Triple source, destination, count;
  for (size_t axis = 0; axis < 3; ++axis) {
    const UINT64 edge = from.edge(axis);
    if (start[axis] % edge != 0 || corner[axis] % edge != 0) return false;
    if (end[axis] % edge != 0 && end[axis] < from.size[axis]) return false;
    source[axis] = start[axis] / edge;
    destination[axis] = corner[axis] / edge;
    count[axis] = (end[axis] - start[axis] + edge - 1) / edge;
    if (source[axis] + count[axis] > from.blocks(axis) || destination[axis] + count[axis] > to.blocks(axis))
      return false;
  }
  for (UINT64 z = 0; z < count[2]; ++z) {
    for (UINT64 y = 0; y < count[1]; ++y) {
      std::copy_n(from.at({source[0], source[1] + y, source[2] + z}), count[0] * from.format.blockBytes,
                  to.at({destination[0], destination[1] + y, destination[2] + z}));
    }
  }
  return true;
}

class RandomCopies : public Direct3D12Test {
 protected:
  struct Buffer {
    ComPtr<ID3D12Resource> resource;
    Bytes bytes;
  };

  void runSeed(uint32_t seed) {
    const Journal journal(seed);
    random_ = Random(seed);
    makeBuffers();
    makeTextures();
    execute();
    for (int i = 0; i < kCopies && !HasFailure(); ++i) {
      const size_t before = Journal::heard();
      const bool allowed = (this->*random_.pick({&RandomCopies::copyBuffer, &RandomCopies::writeWord,
                                                 &RandomCopies::copyTexture, &RandomCopies::copyTexture,
                                                 &RandomCopies::copyTexture}))();
      ++(allowed ? allowedCount : refusedCount);
      EXPECT_EQ(list->Close(), allowed ? S_OK : E_INVALIDARG);
      EXPECT_EQ(Journal::heard() == before, allowed);
      ID3D12CommandList* lists[] = {list.commands.Get()};
      queue->ExecuteCommandLists(1, lists);
      check(list->Reset(list.allocator.Get(), nullptr));
    }
    compare();
  }

  int allowedCount = 0;
  int refusedCount = 0;

 private:
  UINT64 mostly(UINT64 value) {
    if (!random_.oneIn(16)) return value;
    return random_.pick<UINT64>(
        {value + 1, value + 4, value + (UINT64{1} << 32), 0 - value, random_.wildNumber()});
  }

  Bytes randomBytes(size_t count) {
    Bytes bytes(count);
    for (uint8_t& byte : bytes) byte = random_.bits();
    return bytes;
  }

  /// They are neighbours in one heap.
  void makeBuffers() {
    const CD3DX12_HEAP_DESC desc(buffers_.size() * kPage, D3D12_HEAP_TYPE_DEFAULT);
    ComPtr<ID3D12Heap> heap;
    check(device->CreateHeap(&desc, IID_PPV_ARGS(&heap)));
    for (size_t i = 0; i < buffers_.size(); ++i) {
      Buffer& buffer = buffers_[i];
      buffer.bytes = randomBytes(i == 1 ? 20'002 : kPage);
      const auto shape = Shape::Buffer(buffer.bytes.size());
      check(device->CreatePlacedResource(heap.Get(), i * kPage, &shape, D3D12_RESOURCE_STATE_COMMON, nullptr,
                                         IID_PPV_ARGS(&buffer.resource)));
      ID3D12Resource* source = upload(buffer.bytes);
      list->CopyResource(buffer.resource.Get(), source);
      release(source);
    }
  }

  /// They start as zeros.
  void addTexture(const D3D12_RESOURCE_DESC& desc, std::span<const Format> planes) {
    ID3D12Resource* texture = textures_.emplace_back(tryCreate(desc)).Get();
    const bool volume = desc.Dimension == D3D12_RESOURCE_DIMENSION_TEXTURE3D;
    const UINT perPlane = desc.MipLevels * (volume ? 1 : desc.DepthOrArraySize);
    for (UINT index = 0; index < perPlane * planes.size(); ++index) {
      const auto shrunk = [&](UINT64 edge) { return std::max<UINT64>(edge >> index % desc.MipLevels, 1); };
      Image image = {CD3DX12_TEXTURE_COPY_LOCATION(texture, index),
                     desc.Dimension,
                     planes[index / perPlane],
                     {shrunk(desc.Width), shrunk(desc.Height), volume ? shrunk(desc.DepthOrArraySize) : 1},
                     planes.size() > 1};
      image.rowPitch = image.rowBytes();
      image.data = texels_.emplace_back(image.rowPitch * image.blocks(1) * image.blocks(2)).data();
      images_.push_back(image);
    }
  }

  void makeTextures() {
    textures_.clear();
    images_.clear();
    texels_.clear();
    for (int i = 0; i < 4; ++i) {
      const Format format = random_.pick(kFormats);
      const UINT width = 4 * (1 + random_.below(6));
      const UINT height = 4 * (1 + random_.below(3));
      const UINT16 slices = 1 + random_.below(3);
      const UINT16 mips = 1 + random_.below(3);
      const Shape flat = Shape::Tex2D(format.name, width, height, slices, mips);
      addTexture(format.blockEdge > 1
                     ? flat
                     : random_.pick({flat, flat, Shape::Tex1D(format.name, width, slices, mips),
                                     Shape::Tex3D(format.name, width, height, slices, mips)}),
                 {&format, 1});
    }
    // A GPU need not keep depths outside 0 to 1.
    if (GetParam() == Adapter::Gpu) return;
    addTexture(Shape::Tex2D(DXGI_FORMAT_R32G8X24_TYPELESS, 6, 5, 1, 2, 1, 0,
                            D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL),
               kPlanes);
  }

  Buffer& anyBuffer() { return buffers_[random_.below(buffers_.size())]; }

  /// Often the last place that has room.
  UINT64 offsetFor(const Buffer& buffer, UINT64 bytes, UINT alignment) {
    const UINT64 last = (buffer.bytes.size() - std::min<UINT64>(bytes, buffer.bytes.size())) / alignment;
    return mostly(alignment * random_.pick<UINT64>({last, last, random_.below(last + 1),
                                                    random_.below(last + 2), last + random_.oneIn(2)}));
  }

  static bool holds(const Buffer& buffer, UINT64 offset, UINT64 bytes) {
    return offset <= buffer.bytes.size() && bytes <= buffer.bytes.size() - offset;
  }

  bool copyBuffer() {
    Buffer& to = anyBuffer();
    Buffer& from = anyBuffer();
    const UINT64 bytes = mostly(random_.below(random_.pick({8U, 5000U})));
    const UINT64 destination = offsetFor(to, bytes, 1);
    const UINT64 source = offsetFor(from, bytes, 1);
    WEFT_CALL(list.commands, CopyBufferRegion, to.resource, destination, from.resource, source, bytes);
    if (!holds(to, destination, bytes) || !holds(from, source, bytes)) return false;
    if (&to == &from && destination < source + bytes && source < destination + bytes) return false;
    std::copy_n(from.bytes.data() + source, bytes, to.bytes.data() + destination);
    return true;
  }

  bool writeWord() {
    Buffer& shorter = buffers_[1];
    const UINT64 offset = shorter.bytes.size() - 14 + random_.pick({0U, 2U, 4U, 8U, 12U, 16U, 4000U});
    const uint32_t value = random_.bits();
    ComPtr<ID3D12GraphicsCommandList2> newer;
    check(list.commands.As(&newer));
    WEFT_CALL(newer, WriteBufferImmediate, 1,
              D3D12_WRITEBUFFERIMMEDIATE_PARAMETER{shorter.resource->GetGPUVirtualAddress() + offset, value},
              nullptr);
    if (offset % sizeof value != 0 || !holds(shorter, offset, sizeof value)) return false;
    std::memcpy(&shorter.bytes[offset], &value, sizeof value);
    return true;
  }

  Image footprintLike(const Image& texture) {
    Buffer& buffer = anyBuffer();
    Image image = {{},
                   D3D12_RESOURCE_DIMENSION_BUFFER,
                   random_.oneIn(12) && !texture.plane ? random_.pick(kFormats) : texture.format};
    for (size_t axis = 0; axis < 3; ++axis)
      image.size[axis] = (texture.blocks(axis) + random_.below(2)) * image.edge(axis);
    if (random_.oneIn(12)) image.size[random_.below(3)] = random_.oneIn(2) ? 0 : ~0U;
    image.rowPitch = static_cast<UINT>(mostly((image.rowBytes() / kPitch + 1 + random_.below(2)) * kPitch));
    const bool sized = std::ranges::all_of(image.size, [](UINT64 edge) { return edge != 0 && edge != ~0U; });
    const UINT64 rows = image.blocks(1) * image.blocks(2);
    const UINT64 bytes = (rows - 1) * image.rowPitch + image.rowBytes();
    const UINT64 offset = offsetFor(buffer, bytes, kPlacement);
    image.location = CD3DX12_TEXTURE_COPY_LOCATION(
        buffer.resource.Get(),
        {offset, CD3DX12_SUBRESOURCE_FOOTPRINT(image.format.name, image.size[0], image.size[1], image.size[2],
                                               image.rowPitch)});
    if (sized && image.rowPitch % kPitch == 0 && (rows == 1 || image.rowPitch >= image.rowBytes()) &&
        offset % kPlacement == 0 && holds(buffer, offset, bytes))
      image.data = &buffer.bytes[offset];
    return image;
  }

  bool copyTexture() {
    Image from = images_[random_.below(images_.size())];
    Image to = images_[random_.below(images_.size())];
    for (int tries = 0; tries < 4 && to.format.blockBytes != from.format.blockBytes; ++tries)
      to = images_[random_.below(images_.size())];
    if (to.data == from.data || !random_.oneIn(3)) to = footprintLike(from);
    if (random_.oneIn(2)) std::swap(to, from);

    std::array<UINT, 3> start, end;
    Triple corner;
    for (size_t axis = 0; axis < 3; ++axis) {
      const UINT count = 1 + random_.below(std::min<UINT64>({from.blocks(axis), to.blocks(axis), 32}));
      const auto room = [&](const Image& image) {
        return std::clamp<UINT64>(image.blocks(axis), count, 32) - count + 1;
      };
      const UINT first = random_.below(room(from));
      start[axis] = mostly(first * from.edge(axis));
      end[axis] = mostly(std::min((first + count) * from.edge(axis), from.size[axis]));
      corner[axis] = static_cast<UINT>(mostly(random_.below(room(to)) * to.edge(axis)));
    }
    const D3D12_BOX box = {start[0], start[1], start[2], end[0], end[1], end[2]};
    WEFT_CALL(list.commands, CopyTextureRegion, to.location, corner[0], corner[1], corner[2], from.location,
              box);
    return copyImage(to, corner, from, box);
  }

  void compare() {
    std::vector<ID3D12Resource*> copies;
    copies.reserve(images_.size() + buffers_.size());
    for (const Image& image : images_)
      copies.push_back(
          readBack(image.location.pResource, D3D12_RESOURCE_STATE_COMMON, image.location.SubresourceIndex));
    for (const Buffer& buffer : buffers_)
      list->CopyResource(copies.emplace_back(makeReadback(buffer.bytes.size())), buffer.resource.Get());
    execute();
    finish(queue);
    auto copy = copies.begin();
    for (const Image& image : images_) {
      const uint8_t* actual = map<uint8_t>(*copy++);
      const UINT64 pitch = (image.rowBytes() + kPitch - 1) / kPitch * kPitch;
      for (UINT64 row = 0; row < image.blocks(1) * image.blocks(2); ++row) {
        EXPECT_EQ(std::memcmp(actual + row * pitch, image.at({0, row, 0}), image.rowBytes()), 0)
            << "Row " << row << " of " << textOf(image.location);
      }
    }
    for (const Buffer& buffer : buffers_)
      EXPECT_EQ(std::memcmp(map<uint8_t>(*copy++), buffer.bytes.data(), buffer.bytes.size()), 0)
          << textOf(buffer.resource);
    for (ID3D12Resource* each : copies) release(each);
  }

  Random random_{0};
  std::array<Buffer, 3> buffers_;
  std::vector<ComPtr<ID3D12Resource>> textures_;
  std::vector<Image> images_;
  std::deque<Bytes> texels_;
};

TEST_P(RandomCopies, AgreeWithAModelOrChangeNothing) {
  for (const uint32_t seed : seeds(20)) {
    runSeed(seed);
    if (HasFailure()) return;
  }
  EXPECT_GT(allowedCount, refusedCount / 3);
  EXPECT_GT(refusedCount, allowedCount / 10);
}

WEFT_ON_BOTH_ADAPTERS(RandomCopies);

}  // namespace
}  // namespace weft::test
