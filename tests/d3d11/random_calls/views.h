// Random views. All four descriptions are a format, a dimension and a few words, and are handled as that.
#pragma once

#include "world.h"

namespace weft::test::calls {

struct ViewWords {
  DXGI_FORMAT format = DXGI_FORMAT_UNKNOWN;
  UINT dimension = 0;  ///< As a D3D11_SRV_DIMENSION.
  std::array<UINT, 4> words = {};
  UINT depthFlags = 0;
};

/// The fields of a Part that a texture view's words give, in their order.
inline std::vector<UINT Part::*> fieldsOf(Kind kind, UINT dimension) {
  const bool samples =
      dimension == D3D11_SRV_DIMENSION_TEXTURE2DMS || dimension == D3D11_SRV_DIMENSION_TEXTURE2DMSARRAY;
  std::vector<UINT Part::*> fields;
  if (!samples) fields.push_back(&Part::mip);
  if (!samples && kind == Kind::ShaderView) fields.push_back(&Part::mips);
  const bool array =
      dimension == D3D11_SRV_DIMENSION_TEXTURE1DARRAY || dimension == D3D11_SRV_DIMENSION_TEXTURE2DARRAY ||
      dimension == D3D11_SRV_DIMENSION_TEXTURE2DMSARRAY || dimension == D3D11_SRV_DIMENSION_TEXTURECUBEARRAY;
  if (array || (dimension == D3D11_SRV_DIMENSION_TEXTURE3D && kind != Kind::ShaderView))
    fields.insert(fields.end(), {&Part::slice, &Part::slices});
  return fields;
}

inline ViewWords plausibleBufferView(Random& random, Kind kind, const Shape& shape) {
  ViewWords view = {random.pick({DXGI_FORMAT_R32_UINT, DXGI_FORMAT_R8G8B8A8_UNORM, DXGI_FORMAT_R16_FLOAT,
                                 DXGI_FORMAT_R32G32B32A32_FLOAT}),
                    D3D11_SRV_DIMENSION_BUFFER};
  UINT unit = texelBytes(view.format);
  UINT flags = 0;
  if (shape.misc & D3D11_RESOURCE_MISC_BUFFER_STRUCTURED) {
    view.format = DXGI_FORMAT_UNKNOWN;
    unit = shape.stride;
    flags = random.pick<UINT>({0, D3D11_BUFFER_UAV_FLAG_APPEND, D3D11_BUFFER_UAV_FLAG_COUNTER});
  } else if ((shape.misc & D3D11_RESOURCE_MISC_BUFFER_ALLOW_RAW_VIEWS) && random.oneIn(2)) {
    view = {DXGI_FORMAT_R32_TYPELESS,
            kind == Kind::ShaderView ? UINT{D3D11_SRV_DIMENSION_BUFFEREX} : view.dimension};
    unit = sizeof(UINT);
    flags = D3D11_BUFFER_UAV_FLAG_RAW;
  }
  const UINT elements = shape.size[0] / unit;
  const UINT first = random.below(elements / 2 + 1);
  view.words = {first, 1 + random.below(elements - first), flags};
  return view;
}

inline ViewWords plausibleTextureView(World& world, Kind kind, const Shape& shape) {
  Random& random = world.random;
  ViewWords view = {.depthFlags = random.oneIn(3) ? random.below(4) : 0};
  // The members of a family follow its typeless format.
  UINT support = 0;
  world.device->CheckFormatSupport(shape.format, &support);
  if (!(support & (D3D11_FORMAT_SUPPORT_SHADER_LOAD | D3D11_FORMAT_SUPPORT_DEPTH_STENCIL)))
    view.format =
        static_cast<DXGI_FORMAT>(shape.format + 1 + (kind == Kind::DepthView ? 0 : random.below(3)));

  const bool cube =
      kind == Kind::ShaderView && (shape.misc & D3D11_RESOURCE_MISC_TEXTURECUBE) && !random.oneIn(3);
  view.dimension = shape.dimension == D3D11_RESOURCE_DIMENSION_TEXTURE1D ? D3D11_SRV_DIMENSION_TEXTURE1D
                   : shape.samples > 1                                   ? D3D11_SRV_DIMENSION_TEXTURE2DMS
                   : cube                                                ? D3D11_SRV_DIMENSION_TEXTURECUBE
                                                                         : D3D11_SRV_DIMENSION_TEXTURE2D;
  view.dimension = shape.isVolume() ? UINT{D3D11_SRV_DIMENSION_TEXTURE3D} : view.dimension + random.below(2);

  Part part = {.mip = random.oneIn(3) ? random.below(shape.mips) : 0};
  const UINT slices = shape.isVolume() ? shape.texels(part.mip)[2] : cube ? shape.slices - 5 : shape.slices;
  part.mips = random.oneIn(2) ? ~0U : 1 + random.below(shape.mips - part.mip);
  part.slice = random.below(slices);
  part.slices = random.oneIn(3) ? ~0U : cube ? 1 : 1 + random.below(slices - part.slice);
  std::ranges::transform(fieldsOf(kind, view.dimension), view.words.begin(),
                         [&](auto field) { return part.*field; });
  return view;
}

/// What a view that was made sees, which must lie inside its resource.
inline Part partOf(Kind kind, const ViewWords& view, const Shape& shape) {
  Part part;
  if (shape.isBuffer()) {
    const uint64_t unit = view.format == DXGI_FORMAT_UNKNOWN ? shape.stride : texelBytes(view.format);
    require(view.words[1] != 0 && (uint64_t{view.words[0]} + view.words[1]) * unit <= shape.size[0],
            "a view lies inside its buffer");
    return {.firstByte = static_cast<UINT>(view.words[0] * unit),
            .bytes = static_cast<UINT>(view.words[1] * unit)};
  }
  const UINT* word = view.words.data();
  for (const auto field : fieldsOf(kind, view.dimension)) part.*field = *word++;
  const uint64_t faces = view.dimension >= D3D11_SRV_DIMENSION_TEXTURECUBE ? 6 : 1;
  require(
      part.mips != 0 && uint64_t{part.mip} + part.mips <= shape.mips && part.slices != 0 &&
          part.slice + part.slices * faces <= (shape.isVolume() ? shape.texels(part.mip)[2] : shape.slices),
      "a view lies inside its texture");
  part.slices = shape.isVolume() && kind == Kind::ShaderView ? shape.size[2] : part.slices * faces;
  if (view.format == DXGI_FORMAT_X24_TYPELESS_G8_UINT || view.format == DXGI_FORMAT_X32_TYPELESS_G8X24_UINT)
    part.planes = Part::kStencil;
  if (kind == Kind::DepthView) part.planes = ~view.depthFlags & (Part::kColorOrDepth | Part::kStencil);
  return part;
}

template <typename Desc, typename Interface>
void createView(World& world, Kind kind, const char* name, Object* resource,
                HRESULT (ID3D11Device::*method)(ID3D11Resource*, const Desc*, Interface**)) {
  // A depth-stencil view has flags before its words, and numbers its dimensions from one less.
  constexpr UINT kDepth = std::is_same_v<Desc, D3D11_DEPTH_STENCIL_VIEW_DESC>;
  constexpr size_t kWords = sizeof(Desc) / sizeof(UINT);
  const Shape shape = resource ? resource->shape : Shape();
  ViewWords view = shape.isBuffer() ? plausibleBufferView(world.random, kind, shape)
                                    : plausibleTextureView(world, kind, shape);
  std::array<UINT, kWords> words = {view.format, view.dimension - kDepth, view.depthFlags};
  std::copy_n(view.words.begin(), kWords - 2 - kDepth, words.begin() + 2 + kDepth);
  world.spoil(words);
  std::optional<Desc> desc;
  if (view.format != DXGI_FORMAT_UNKNOWN ? !world.wild() : !world.random.oneIn(4))
    desc = std::bit_cast<Desc>(words);

  Object* made = world.create<Interface>(kind, "view", spell(name, resource, desc), [&](Interface** output) {
    return (world.device->*method)(as<ID3D11Resource>(resource), pointerTo(desc), output);
  });
  if (!made) return;
  require(resource && resource->foreign == made->foreign, "a view is of a resource of its own device");
  Desc completed;
  as<Interface>(made)->GetDesc(&completed);
  words = std::bit_cast<decltype(words)>(completed);
  view = {completed.Format, words[1] + kDepth, {}, kDepth ? words[2] : 0};
  std::copy(words.begin() + 2 + kDepth, words.end(), view.words.begin());
  made->resource = resource;
  made->part = partOf(kind, view, shape);
  made->viewDimension = view.dimension;
  made->counted =
      shape.isBuffer() && kind == Kind::UnorderedView && view.words[2] > D3D11_BUFFER_UAV_FLAG_RAW;
}

inline void createView(World& world, UINT bind, Object* resource) {
  if (bind == D3D11_BIND_SHADER_RESOURCE)
    createView(world, Kind::ShaderView, "CreateShaderResourceView", resource,
               &ID3D11Device::CreateShaderResourceView);
  if (bind == D3D11_BIND_RENDER_TARGET)
    createView(world, Kind::TargetView, "CreateRenderTargetView", resource,
               &ID3D11Device::CreateRenderTargetView);
  if (bind == D3D11_BIND_DEPTH_STENCIL)
    createView(world, Kind::DepthView, "CreateDepthStencilView", resource,
               &ID3D11Device::CreateDepthStencilView);
  if (bind == D3D11_BIND_UNORDERED_ACCESS)
    createView(world, Kind::UnorderedView, "CreateUnorderedAccessView", resource,
               &ID3D11Device::CreateUnorderedAccessView);
}

constexpr UINT kViewBinds[] = {D3D11_BIND_SHADER_RESOURCE, D3D11_BIND_RENDER_TARGET, D3D11_BIND_DEPTH_STENCIL,
                               D3D11_BIND_UNORDERED_ACCESS};

inline void createAnyView(World& world, Context&) {
  const UINT bind = world.random.pick(kViewBinds);
  createView(world, bind, world.chooseResource([&](const Object& each) { return each.shape.bind & bind; }));
}

}  // namespace weft::test::calls
