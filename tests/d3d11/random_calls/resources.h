// Random buffers, textures and views, and reading them back.
#pragma once

#include "world.h"

namespace weft::test::calls {

/// A larger resource is released as soon as it is made.
constexpr uint64_t kMostModelledBytes = 1 << 17;
constexpr UINT kMostModelledBufferBytes = 1 << 13;

inline void chooseHabits(World& world) {
  Random& random = world.random;
  world.sizes = {Triple{4 + 4 * random.below(4), 4 + 4 * random.below(4), 1 + random.below(4)},
                 Triple{1 + random.below(70), 1 + random.below(12), 1 + random.below(3)}};
  world.formats = {
      random.pick({DXGI_FORMAT_R8G8B8A8_UNORM, DXGI_FORMAT_R8G8B8A8_TYPELESS, DXGI_FORMAT_R32_UINT,
                   DXGI_FORMAT_R32_TYPELESS, DXGI_FORMAT_R16G16B16A16_FLOAT}),
      random.fromTo(DXGI_FORMAT_R32G32B32A32_TYPELESS, DXGI_FORMAT_A8_UNORM),
      random.fromTo(DXGI_FORMAT_R9G9B9E5_SHAREDEXP, DXGI_FORMAT_BC7_UNORM_SRGB)};
}

/// Noise, small integers or small floats, so that it sometimes makes sense as indices or positions.
inline std::vector<uint8_t> randomBytes(Random& random, size_t size) {
  const uint32_t style = random.below(4);
  std::vector<uint8_t> bytes(size);
  for (size_t i = 0; i < size; i += sizeof(uint32_t)) {
    const uint32_t word = style == 0   ? random.bits()
                          : style == 1 ? random.below(12)
                                       : std::bit_cast<uint32_t>(random.between(-1, 1));
    std::memcpy(&bytes[i], &word, std::min(sizeof word, size - i));
  }
  return bytes;
}

/// A program's memory for some blocks, with gaps between the rows and not a byte to spare.
struct Pitched {
  Pitched(Random& random, const Triple& blocks, UINT blockBytes) {
    const UINT rowBytes = blocks[0] * blockBytes;
    rowPitch = rowBytes + random.pick({0U, 0U, 1U, 16U});
    slicePitch = rowPitch * blocks[1] + random.pick({0U, 3U});
    bytes = randomBytes(random, (blocks[2] - 1) * slicePitch + (blocks[1] - 1) * rowPitch + rowBytes);
    for (UINT row = 0; row < blocks[1] * blocks[2]; ++row) {
      const uint8_t* start = &bytes[row / blocks[1] * slicePitch + row % blocks[1] * rowPitch];
      packed.insert(packed.end(), start, start + rowBytes);
    }
  }

  std::vector<uint8_t> bytes;
  UINT rowPitch;
  UINT slicePitch;
  Contents packed;
};

inline void chooseUsage(World& world, Shape& shape, UINT outputs) {
  Random& random = world.random;
  if (shape.bind & outputs) return;
  shape.usage = random.pick({D3D11_USAGE_DEFAULT, D3D11_USAGE_DEFAULT, D3D11_USAGE_IMMUTABLE,
                             D3D11_USAGE_DYNAMIC, D3D11_USAGE_STAGING});
  if (shape.usage == D3D11_USAGE_DYNAMIC) {
    shape.cpuAccess = D3D11_CPU_ACCESS_WRITE;
    shape.mips = shape.slices = 1;
    shape.misc &= ~D3D11_RESOURCE_MISC_TEXTURECUBE;
  } else if (shape.usage == D3D11_USAGE_STAGING) {
    shape.cpuAccess = (1 + random.below(3)) * D3D11_CPU_ACCESS_WRITE;
    shape.bind = shape.misc = 0;
  }
}

inline Shape plausibleBuffer(World& world) {
  Random& random = world.random;
  constexpr UINT kShaders = D3D11_BIND_SHADER_RESOURCE | D3D11_BIND_UNORDERED_ACCESS;
  constexpr UINT kAssembler = D3D11_BIND_VERTEX_BUFFER | D3D11_BIND_INDEX_BUFFER;
  constexpr UINT kRaw = D3D11_RESOURCE_MISC_BUFFER_ALLOW_RAW_VIEWS;
  constexpr UINT kArguments = D3D11_RESOURCE_MISC_DRAWINDIRECT_ARGS;
  constexpr std::array<UINT, 2> kUses[] = {
      {kAssembler, 0},
      {kAssembler | D3D11_BIND_SHADER_RESOURCE, kRaw},
      {D3D11_BIND_CONSTANT_BUFFER, 0},
      {D3D11_BIND_CONSTANT_BUFFER, 0},
      {kAssembler | D3D11_BIND_STREAM_OUTPUT, kArguments},
      {kShaders, D3D11_RESOURCE_MISC_BUFFER_STRUCTURED},
      {kShaders | kAssembler | D3D11_BIND_STREAM_OUTPUT, kRaw | kArguments},
      {kShaders | D3D11_BIND_RENDER_TARGET, 0}};
  const auto [bind, misc] = random.pick(kUses);
  Shape shape = {.size = {random.pick({48U, 240U, 240U, 960U}), 1, 1},
                 .bind = bind,
                 .misc = misc,
                 .stride = random.pick({4U, 12U, 16U})};
  if (bind != D3D11_BIND_CONSTANT_BUFFER && misc != D3D11_RESOURCE_MISC_BUFFER_STRUCTURED && random.oneIn(4))
    shape.size[0] = 1 + random.below(200);
  chooseUsage(world, shape, D3D11_BIND_UNORDERED_ACCESS | D3D11_BIND_STREAM_OUTPUT);
  return shape;
}

inline Shape plausibleTexture(World& world) {
  Random& random = world.random;
  Shape shape = {
      .dimension = random.pick({D3D11_RESOURCE_DIMENSION_TEXTURE1D, D3D11_RESOURCE_DIMENSION_TEXTURE3D,
                                D3D11_RESOURCE_DIMENSION_TEXTURE2D, D3D11_RESOURCE_DIMENSION_TEXTURE2D,
                                D3D11_RESOURCE_DIMENSION_TEXTURE2D, D3D11_RESOURCE_DIMENSION_TEXTURE2D}),
      .format = world.formats[random.pick({0, 0, 1})],
      .size = world.sizes[random.oneIn(3)],
      .mips = random.pick({1U, 1U, 2U, 0U}),
      .slices = random.pick({1U, 1U, 3U}),
      .bind = D3D11_BIND_SHADER_RESOURCE};
  const bool flat = shape.dimension == D3D11_RESOURCE_DIMENSION_TEXTURE2D;
  const uint32_t role = random.below(8);
  if (role < 4) {
    shape.bind |= D3D11_BIND_RENDER_TARGET | (role < 2 ? D3D11_BIND_UNORDERED_ACCESS : 0);
    shape.misc = shape.mips != 1 ? D3D11_RESOURCE_MISC_GENERATE_MIPS : 0;
  } else if (role == 4) {
    shape.format =
        random.pick({DXGI_FORMAT_R24G8_TYPELESS, DXGI_FORMAT_R32_TYPELESS, DXGI_FORMAT_R32G8X24_TYPELESS,
                     DXGI_FORMAT_D16_UNORM, DXGI_FORMAT_D24_UNORM_S8_UINT});
    const bool typed = shape.format == DXGI_FORMAT_D16_UNORM || shape.format == DXGI_FORMAT_D24_UNORM_S8_UINT;
    shape.bind = D3D11_BIND_DEPTH_STENCIL | (typed ? 0 : D3D11_BIND_SHADER_RESOURCE);
  } else if (role == 5) {
    shape.format = world.formats[2];
    shape.size = world.sizes[0];
  }
  if (flat && (role == 3 || (role == 4 && random.oneIn(2)))) {
    shape.samples = random.pick({2U, 4U, 4U, 8U});
    shape.mips = 1;
    shape.misc = 0;
  } else if (flat && random.oneIn(6)) {
    shape.size[1] = shape.size[0] = world.sizes[0][0];
    shape.slices = random.pick({6U, 13U});
    shape.misc |= D3D11_RESOURCE_MISC_TEXTURECUBE;
  }
  if (random.oneIn(3)) shape.misc |= D3D11_RESOURCE_MISC_RESOURCE_CLAMP;
  chooseUsage(world, shape, D3D11_BIND_RENDER_TARGET | D3D11_BIND_DEPTH_STENCIL);
  return shape;
}

/// Resets the fields that the dimension's description lacks.
inline void fitToDimension(Shape& shape) {
  if (shape.dimension != D3D11_RESOURCE_DIMENSION_TEXTURE2D) shape.samples = 1;
  if (shape.dimension < D3D11_RESOURCE_DIMENSION_TEXTURE2D) shape.size[1] = 1;
  (shape.isVolume() ? shape.slices : shape.size[2]) = 1;
  if (!shape.isBuffer()) return;
  shape.format = DXGI_FORMAT_UNKNOWN;
  shape.mips = shape.slices = 1;
}

inline HRESULT makeResource(ID3D11Device& device, const Shape& shape, const D3D11_SUBRESOURCE_DATA* data,
                            ID3D11Resource** output) {
  const auto make =
      [&]<typename Desc, typename Interface>(
          HRESULT (ID3D11Device::*method)(const Desc*, const D3D11_SUBRESOURCE_DATA*, Interface**),
          auto... fields) {
        const auto desc = std::bit_cast<Desc>(std::array<UINT, sizeof...(fields)>{fields...});
        return (device.*method)(&desc, data, reinterpret_cast<Interface**>(output));
      };
  const auto& [dimension, format, size, mips, slices, samples, usage, bind, cpu, misc, stride] = shape;
  if (shape.isBuffer()) return make(&ID3D11Device::CreateBuffer, size[0], usage, bind, cpu, misc, stride);
  if (shape.isVolume())
    return make(&ID3D11Device::CreateTexture3D, size[0], size[1], size[2], mips, format, usage, bind, cpu,
                misc);
  if (dimension == D3D11_RESOURCE_DIMENSION_TEXTURE1D)
    return make(&ID3D11Device::CreateTexture1D, size[0], mips, slices, format, usage, bind, cpu, misc);
  return make(&ID3D11Device::CreateTexture2D, size[0], size[1], mips, slices, format, samples, 0U, usage,
              bind, cpu, misc);
}

inline bool canModel(const Shape& shape) {
  if (shape.isBuffer()) return shape.size[0] != 0 && shape.size[0] <= kMostModelledBufferBytes;
  const double blocks = 1.0 * shape.size[0] * shape.size[1] * shape.size[2] * shape.slices;
  return shape.format != DXGI_FORMAT_UNKNOWN && shape.format <= DXGI_FORMAT_B4G4R4A4_UNORM &&
         shape.mips <= 16 && blocks != 0 && blocks * shape.blockBytes() <= kMostModelledBytes;
}

inline Object* createResource(World& world, Shape given) {
  const D3D11_RESOURCE_DIMENSION dimension = given.dimension;
  world.spoil(given);
  given.dimension = dimension;
  fitToDimension(given);
  Shape shape = given;
  if (shape.mips == 0) shape.mips = std::bit_width(std::ranges::max(shape.size));

  std::deque<Pitched> memory;
  std::vector<D3D11_SUBRESOURCE_DATA> data;
  const bool filled = canModel(shape) && (shape.samples == 1) != world.wild();
  for (UINT i = 0; filled && i < shape.subresources(); ++i) {
    const Pitched& texels = memory.emplace_back(world.random, shape.blocks(i), shape.blockBytes());
    data.push_back({texels.bytes.data(), texels.rowPitch, texels.slicePitch});
  }
  Object* made = world.create<ID3D11Resource>(
      shape.isBuffer() ? Kind::Buffer : Kind::Texture, shape.isBuffer() ? "buffer" : "texture",
      spell(shape.isBuffer() ? "CreateBuffer" : "CreateTexture", given, filled),
      [&](ID3D11Resource** output) {
        return makeResource(*world.device, given, filled ? data.data() : nullptr, output);
      });
  if (!made) return nullptr;
  if (!canModel(shape)) {
    world.release(*made);
    return nullptr;
  }
  made->resource = made;
  made->shape = shape;
  made->part.bytes = shape.size[0];
  for (UINT i = 0; i < shape.subresources(); ++i) {
    const Triple blocks = shape.blocks(i);
    made->contents.push_back(filled ? memory[i].packed
                                    : Contents(blocks[0] * blocks[1] * blocks[2] * shape.blockBytes()));
  }
  return made;
}

inline void createBuffer(World& world, Context&) { createResource(world, plausibleBuffer(world)); }
inline void createTexture(World& world, Context&) { createResource(world, plausibleTexture(world)); }

/// Holds mapped memory against the model, which learns the bytes that it did not know.
inline void compare(Object& resource, UINT subresource, const D3D11_MAPPED_SUBRESOURCE& mapped) {
  const Region region = resource.whole(subresource);
  size_t row = 0;
  resource.forEachRow(region, [&](int16_t* expected, size_t bytes) {
    const uint8_t* actual = static_cast<const uint8_t*>(mapped.pData) +
                            row / region.size[1] * mapped.DepthPitch + row % region.size[1] * mapped.RowPitch;
    for (size_t i = 0; i < bytes; ++i) {
      if (expected[i] != kUnknown && expected[i] != actual[i] && !resource.shape.isPadding(subresource, i)) {
        require(false, "a byte is as the model has it: " +
                           spell("resource, subresource, row, byte, expected, actual ", &resource,
                                 subresource, row, i, expected[i], int{actual[i]}));
      }
      expected[i] = actual[i];
    }
    ++row;
  });
}

/// The immediate context has no predicate.
inline void readBack(World& world, Object& resource) {
  if (resource.shape.samples > 1) return;
  Shape shape = resource.shape;
  shape.usage = D3D11_USAGE_STAGING;
  shape.cpuAccess = D3D11_CPU_ACCESS_READ;
  shape.bind = shape.misc = 0;
  world.call(Verdict::Valid, spell("read back", &resource), [&] {
    ID3D11DeviceContext1& context = *world.immediate().api.Get();
    ComPtr<ID3D11Resource> staging;
    check(makeResource(*world.device, shape, nullptr, &staging));
    context.CopyResource(staging.Get(), as<ID3D11Resource>(&resource));
    for (UINT i = 0; i < shape.subresources(); ++i) {
      D3D11_MAPPED_SUBRESOURCE mapped;
      check(context.Map(staging.Get(), i, D3D11_MAP_READ, 0, &mapped));
      compare(resource, i, mapped);
      context.Unmap(staging.Get(), i);
    }
  });
}

}  // namespace weft::test::calls
