// Random updates, copies, maps, clears and resolves (§5.6), each with its effect on the model's bytes.
#pragma once

#include "binding.h"
#include "rendering/old_lavapipe.h"
#include "resources.h"

namespace weft::test::calls {

inline bool isWritable(const Object& resource) { return resource.shape.usage != D3D11_USAGE_IMMUTABLE; }

inline bool hasSubresource(const Object* resource, UINT subresource) {
  return isUsable(resource) && subresource < resource->shape.subresources();
}

inline UINT chooseSubresource(World& world, const Object* resource) {
  return world.index(resource ? resource->shape.subresources() : 1);
}

/// Usually whole blocks inside the subresource, and no more than `room` of them.
inline std::optional<D3D11_BOX> randomBox(World& world, const Object* resource, UINT subresource,
                                          const Triple& room) {
  if (world.random.oneIn(4)) return std::nullopt;
  const Shape shape = resource ? resource->shape : Shape();
  const Triple blocks = shape.blocks(subresource);
  std::array<UINT, 6> edges{};
  for (size_t axis = 0; axis < 3; ++axis) {
    const UINT first = world.random.below(blocks[axis]);
    edges[axis] = first * shape.block()[axis];
    edges[axis + 3] =
        (first + 1 + world.random.below(std::min(blocks[axis] - first, room[axis]))) * shape.block()[axis];
  }
  world.spoil(edges);
  return std::bit_cast<D3D11_BOX>(edges);
}

inline bool isEmpty(const std::optional<D3D11_BOX>& box) {
  return box && (box->left >= box->right || box->top >= box->bottom || box->front >= box->back);
}

/// The blocks that a box which is not empty names, unless it cuts a block or leaves the subresource. A buffer
/// has only an x axis.
inline std::optional<Region> regionOf(const Object& resource, UINT subresource,
                                      const std::optional<D3D11_BOX>& box) {
  Region region = resource.whole(subresource);
  if (!box) return region;
  const auto edges = std::bit_cast<std::array<UINT, 6>>(*box);
  for (size_t axis = 0; axis < (resource.shape.isBuffer() ? 1U : 3U); ++axis) {
    const UINT block = resource.shape.block()[axis];
    const UINT end = edges[axis + 3];
    if (edges[axis] % block != 0 || end > region.size[axis] * block ||
        (end % block != 0 && end < resource.shape.texels(subresource)[axis]))
      return std::nullopt;
    region.start[axis] = edges[axis] / block;
    region.size[axis] = (end + block - 1) / block - region.start[axis];
  }
  return region;
}

inline bool areCopyFlags(UINT flags) { return flags <= D3D11_COPY_DISCARD; }

/// Writes what `values` then gives, given what World::command returned.
inline void affectBytes(Context& context, Verdict outcome, Object* resource, const Region& region, UINT flags,
                        const std::function<Contents()>& values) {
  if (outcome == Verdict::Invalid) return;
  context.affect([=, certain = outcome == Verdict::Valid && !context.isPredicated()] {
    const Contents written = values();
    for (UINT i = 0; flags == D3D11_COPY_DISCARD && i < resource->shape.subresources(); ++i)
      resource->forget(resource->whole(i));
    resource->store(region, written, certain);
  });
}

inline void affectPart(Context& context, Verdict outcome, const Object* view) {
  if (outcome != Verdict::Invalid) context.affect([view] { view->resource->forget(view->part); });
}

/// `given` replaces the start of the random bytes.
inline void update(World& world, Context& context, Object* resource, UINT subresource,
                   const std::optional<D3D11_BOX>& box, UINT flags, Bytes given = {}) {
  const bool exists = hasSubresource(resource, subresource);
  const std::optional<Region> region =
      exists && !isEmpty(box) ? regionOf(*resource, subresource, box) : std::nullopt;
  Verdict verdict = exists && isEmpty(box) ? Verdict::Open : Verdict::Invalid;
  if (region && areCopyFlags(flags) && isWritable(*resource) &&
      resource->shape.usage != D3D11_USAGE_DYNAMIC && resource->shape.samples == 1) {
    const bool plain =
        resource->shape.usage == D3D11_USAGE_DEFAULT && !(resource->shape.bind & D3D11_BIND_DEPTH_STENCIL);
    verdict = plain ? Verdict::Valid : Verdict::Open;
  }
  // A box that is refused says nothing of how much memory there is.
  Pitched memory(world.random, region ? region->size : Triple{1, 1, 1},
                 region ? resource->shape.blockBytes() : 1);
  for (size_t i = 0; region && i < given.size; ++i)
    memory.packed[i] = memory.bytes[i] = static_cast<const uint8_t*>(given.data)[i];
  const Verdict outcome =
      world.command(context, verdict, spell("UpdateSubresource1", resource, subresource, box, flags), [&] {
        context.api->UpdateSubresource1(as<ID3D11Resource>(resource), subresource, pointerTo(box),
                                        memory.bytes.data(), memory.rowPitch, memory.slicePitch, flags);
      });
  if (region)
    affectBytes(context, outcome, resource, *region, flags, [packed = memory.packed] { return packed; });
}

inline UINT randomCopyFlags(World& world) {
  return world.orWild(world.random.oneIn(12) ? D3D11_COPY_DISCARD : 0);
}

inline void updateAny(World& world, Context& context) {
  Object* resource = world.chooseResource(
      [](const Object& each) { return each.shape.usage == D3D11_USAGE_DEFAULT && each.shape.samples == 1; });
  const UINT subresource = chooseSubresource(world, resource);
  const std::optional<D3D11_BOX> box = randomBox(world, resource, subresource, {~0U, ~0U, ~0U});
  update(world, context, resource, subresource, box, randomCopyFlags(world));
}

/// The rules that both kinds of copy have. Formats of one size may be of one family, which is not modelled.
inline Verdict judgeCopy(const Object* to, const Object* from) {
  if (!isUsable(to) || !isUsable(from) || !isWritable(*to)) return Verdict::Invalid;
  const Shape& a = to->shape;
  const Shape& b = from->shape;
  if (a.isBuffer() != b.isBuffer() || a.blockBytes() != b.blockBytes() || a.samples != b.samples)
    return Verdict::Invalid;
  return a.format == b.format && a.dimension == b.dimension ? Verdict::Valid : Verdict::Open;
}

inline void copyRegion(World& world, Context& context) {
  Random& random = world.random;
  Object* to = world.chooseResource(isWritable);
  const Verdict worst = random.oneIn(3) ? Verdict::Open : Verdict::Valid;
  Object* from = world.chooseResource([&](const Object& each) { return judgeCopy(to, &each) <= worst; });
  const UINT toSubresource = chooseSubresource(world, to);
  const UINT fromSubresource = chooseSubresource(world, from);
  const Shape shape = to ? to->shape : Shape();
  const Triple room = shape.blocks(toSubresource);
  const std::optional<D3D11_BOX> box = randomBox(world, from, fromSubresource, room);
  const bool exist = hasSubresource(to, toSubresource) && hasSubresource(from, fromSubresource);
  const std::optional<Region> source =
      exist && !isEmpty(box) ? regionOf(*from, fromSubresource, box) : std::nullopt;
  const UINT flags = randomCopyFlags(world);

  Region destination = {toSubresource, {}, source ? source->size : Triple{1, 1, 1}};
  Triple corner = {};
  bool fits = true;
  for (size_t axis = 0; axis < (shape.isBuffer() ? 1U : 3U); ++axis) {
    const UINT block = shape.block()[axis];
    corner[axis] = world.index(room[axis] - std::min(room[axis], destination.size[axis]) + 1) * block +
                   (block > 1 && world.wild());
    destination.start[axis] = corner[axis] / block;
    fits &=
        corner[axis] % block == 0 && uint64_t{destination.start[axis]} + destination.size[axis] <= room[axis];
  }
  Verdict verdict = exist && isEmpty(box) ? Verdict::Open : Verdict::Invalid;
  if (source && fits && areCopyFlags(flags)) {
    const bool onlyWhole = shape.samples > 1 || ((shape.bind | from->shape.bind) & D3D11_BIND_DEPTH_STENCIL);
    const bool whole =
        !box && shape.texels(toSubresource) == from->shape.texels(fromSubresource) && to != from;
    verdict = std::max(judgeCopy(to, from), onlyWhole && !whole ? Verdict::Open : Verdict::Valid);
  }
  const Verdict outcome = world.command(
      context, verdict,
      spell("CopySubresourceRegion1", to, toSubresource, corner, from, fromSubresource, box, flags), [&] {
        context.api->CopySubresourceRegion1(as<ID3D11Resource>(to), toSubresource, corner[0], corner[1],
                                            corner[2], as<ID3D11Resource>(from), fromSubresource,
                                            pointerTo(box), flags);
      });
  if (source)
    affectBytes(context, outcome, to, destination, flags,
                [from, region = *source] { return from->fetch(region); });
}

inline Verdict judgeWholeCopy(const Object* to, const Object* from) {
  if (judgeCopy(to, from) == Verdict::Invalid || to == from) return Verdict::Invalid;
  const Shape& a = to->shape;
  const Shape& b = from->shape;
  if (a.dimension != b.dimension || a.mips != b.mips || a.slices != b.slices) return Verdict::Invalid;
  for (UINT mip = 0; mip < a.mips; ++mip) {
    if (a.blocks(mip) != b.blocks(mip)) return Verdict::Invalid;
  }
  return judgeCopy(to, from);
}

inline void copyResource(World& world, Context& context) {
  Object* to = world.chooseResource(isWritable);
  Object* from =
      world.chooseResource([&](const Object& each) { return judgeWholeCopy(to, &each) != Verdict::Invalid; });
  if (isUsable(to) && !from && !world.wild()) from = createResource(world, to->shape);
  const Verdict outcome =
      world.command(context, judgeWholeCopy(to, from), spell("CopyResource", to, from),
                    [&] { context.api->CopyResource(as<ID3D11Resource>(to), as<ID3D11Resource>(from)); });
  for (UINT i = 0; outcome != Verdict::Invalid && i < to->shape.subresources(); ++i)
    affectBytes(context, outcome, to, to->whole(i), 0, [from, i] { return from->contents[i]; });
}

inline void copyCount(World& world, Context& context) {
  Object* buffer = world.choose(Kind::Buffer, isWritable);
  const Object* view = world.choose(Kind::UnorderedView, [](const Object& each) { return each.counted; });
  const UINT offset = 4 * world.index(buffer ? buffer->shape.size[0] / 4 : 1) + world.wild();
  const bool valid = isUsable(buffer) && isUsable(view) && view->counted && isWritable(*buffer) &&
                     offset % 4 == 0 && uint64_t{offset} + 4 <= buffer->shape.size[0];
  const Verdict outcome =
      world.command(context, invalidIf(!valid), spell("CopyStructureCount", buffer, offset, view), [&] {
        context.api->CopyStructureCount(as<ID3D11Buffer>(buffer), offset,
                                        as<ID3D11UnorderedAccessView>(view));
      });
  affectBytes(context, outcome, buffer, {0, {offset, 0, 0}, {4, 1, 1}}, 0,
              [] { return Contents(4, kUnknown); });
}

inline bool canMap(const Context& context, const Object& resource, UINT type, UINT flags) {
  const Shape& shape = resource.shape;
  if (shape.usage == D3D11_USAGE_DYNAMIC) {
    const bool appends = type == D3D11_MAP_WRITE_NO_OVERWRITE && shape.isBuffer() &&
                         (!context.deferred || context.discarded.contains(&resource));
    return flags == 0 && (type == D3D11_MAP_WRITE_DISCARD || appends);
  }
  const UINT needed = (type != D3D11_MAP_WRITE ? D3D11_CPU_ACCESS_READ : 0) |
                      (type != D3D11_MAP_READ ? D3D11_CPU_ACCESS_WRITE : 0);
  return shape.usage == D3D11_USAGE_STAGING && !context.deferred && type >= D3D11_MAP_READ &&
         type <= D3D11_MAP_READ_WRITE && (needed & ~shape.cpuAccess) == 0 &&
         (flags & ~D3D11_MAP_FLAG_DO_NOT_WAIT) == 0;
}

/// Fills the mapped subresource with new bytes.
inline void writeMapped(World& world, Context& context, Object* resource, UINT subresource,
                        const D3D11_MAPPED_SUBRESOURCE& mapped) {
  const Region region = resource->whole(subresource);
  const size_t rowBytes = size_t{region.size[0]} * resource->shape.blockBytes();
  const size_t rows = size_t{region.size[1]} * region.size[2];
  const std::vector<uint8_t> bytes = randomBytes(world.random, rowBytes * rows);
  for (size_t row = 0; row < rows; ++row) {
    std::memcpy(static_cast<uint8_t*>(mapped.pData) + row / region.size[1] * mapped.DepthPitch +
                    row % region.size[1] * mapped.RowPitch,
                &bytes[row * rowBytes], rowBytes);
  }
  // §20.2: no predicate applies to Map.
  context.affect([=] { resource->store(region, {bytes.begin(), bytes.end()}); });
}

inline void mapResource(World& world, Context& context) {
  Random& random = world.random;
  Object* resource = world.chooseResource([&](const Object& each) {
    return context.deferred ? each.shape.usage == D3D11_USAGE_DYNAMIC : each.shape.cpuAccess != 0;
  });
  const UINT subresource = chooseSubresource(world, resource);
  const bool staging = resource && resource->shape.usage == D3D11_USAGE_STAGING;
  const UINT type = world.orWild(staging ? 1 + random.below(3) : D3D11_MAP_WRITE_DISCARD + random.oneIn(4));
  const UINT flags = world.orWild(staging && random.oneIn(3) ? D3D11_MAP_FLAG_DO_NOT_WAIT : 0);
  const bool valid = hasSubresource(resource, subresource) && canMap(context, *resource, type, flags);
  auto* pointer = as<ID3D11Resource>(resource);
  D3D11_MAPPED_SUBRESOURCE mapped = {&mapped};
  HRESULT result = S_OK;
  const std::string text = spell("Map", resource, subresource, type, flags);
  world.call(invalidIf(!valid), context.name + text, [&] {
    do result = context.api->Map(pointer, subresource, static_cast<D3D11_MAP>(type), flags, &mapped);
    while (result == DXGI_ERROR_WAS_STILL_DRAWING && flags == D3D11_MAP_FLAG_DO_NOT_WAIT);
  });
  require(valid == (result == S_OK) && valid == (mapped.pData != nullptr),
          "Map gives memory just when it is valid");
  if (world.count(text, valid)) {
    if (staging && type != D3D11_MAP_WRITE) compare(*resource, subresource, mapped);
    // Queued commands may read any byte of a buffer, so NO_OVERWRITE can write none.
    if (type != D3D11_MAP_READ && type != D3D11_MAP_WRITE_NO_OVERWRITE)
      writeMapped(world, context, resource, subresource, mapped);
    if (type == D3D11_MAP_WRITE_DISCARD) context.discarded.insert(resource);
    if (staging && world.wild()) {
      world.call(Verdict::Invalid, "  copy within it", [&] {
        context.api->CopySubresourceRegion(pointer, subresource, 0, 0, 0, pointer, subresource, nullptr);
      });
    }
  }
  world.call(valid ? Verdict::Valid : Verdict::Open, context.name + "Unmap",
             [&] { context.api->Unmap(pointer, subresource); });
}

inline Float4 randomColor(World& world) {
  Float4 color = world.random.color();
  for (float& channel : color) channel = world.orWildFloat(channel);
  return color;
}

inline void clearView(World& world, Context& context) {
  Random& random = world.random;
  const Kind kind = random.pick({Kind::TargetView, Kind::DepthView, Kind::UnorderedView});
  const Object* view = world.choose(world.wild() ? Kind::ShaderView : kind);
  const Float4 color = randomColor(world);
  const UINT flags = world.orWild(random.below(4));
  Api& api = *context.api.Get();
  const auto clear = [&](const std::string& text, Verdict usual, const std::function<void()>& body) {
    affectPart(context, world.command(context, isUsable(view) ? usual : Verdict::Invalid, text, body), view);
  };
  if ((view && view->kind == Kind::ShaderView) || random.oneIn(3)) {
    std::vector<D3D11_RECT> rects(random.below(3));
    for (D3D11_RECT& rect : rects) rect = randomRect(world);
    const Verdict usual = kind == Kind::DepthView ? Verdict::Open : Verdict::Valid;
    clear(spell("ClearView", view, color, rects),
          view && view->kind == Kind::ShaderView ? Verdict::Invalid : usual,
          [&] { api.ClearView(as<ID3D11View>(view), color.data(), rects.data(), rects.size()); });
  } else if (kind == Kind::TargetView) {
    clear(spell("ClearRenderTargetView", view, color), Verdict::Valid,
          [&] { api.ClearRenderTargetView(as<ID3D11RenderTargetView>(view), color.data()); });
  } else if (kind == Kind::DepthView) {
    clear(spell("ClearDepthStencilView", view, flags, color[0]), Verdict::Valid,
          [&] { api.ClearDepthStencilView(as<ID3D11DepthStencilView>(view), flags, color[0], 3); });
  } else if (random.oneIn(2)) {
    clear(spell("ClearUnorderedAccessViewFloat", view, color), Verdict::Open,
          [&] { api.ClearUnorderedAccessViewFloat(as<ID3D11UnorderedAccessView>(view), color.data()); });
  } else {
    const auto bits = std::bit_cast<Uint4>(color);
    clear(spell("ClearUnorderedAccessViewUint", view, bits), Verdict::Valid,
          [&] { api.ClearUnorderedAccessViewUint(as<ID3D11UnorderedAccessView>(view), bits.data()); });
  }
}

inline void resolve(World& world, Context& context) {
  const Object* from = world.chooseResource([](const Object& each) {
    return each.shape.samples > 1 && (each.shape.bind & D3D11_BIND_RENDER_TARGET);
  });
  const Shape shape = from ? from->shape : Shape();
  Shape resolved = shape;
  resolved.samples = 1;
  Object* to = from && !world.wild() ? createResource(world, resolved) : world.chooseResource();
  const UINT toSubresource =
      to && !world.wild() ? world.random.below(to->shape.slices) * to->shape.mips : world.index(2);
  const UINT fromSubresource = chooseSubresource(world, from);
  // A float or UNORM format is one or two after the typeless one.
  const UINT format = world.orWild(shape.format + world.random.pick({0, 0, 0, 1, 2}));
  const bool possible = hasSubresource(to, toSubresource) && hasSubresource(from, fromSubresource) &&
                        shape.samples > 1 && to->shape.samples == 1 && isWritable(*to) &&
                        to->shape.texels(toSubresource) == shape.size;
  const Verdict outcome = world.command(
      context, possible ? Verdict::Open : Verdict::Invalid,
      spell("ResolveSubresource", to, toSubresource, from, fromSubresource, format), [&] {
        context.api->ResolveSubresource(as<ID3D11Resource>(to), toSubresource, as<ID3D11Resource>(from),
                                        fromSubresource, static_cast<DXGI_FORMAT>(format));
      });
  if (outcome != Verdict::Invalid) context.affect([=] { to->forget(to->whole(toSubresource)); });
}

inline void generateMips(World& world, Context& context) {
  const auto allows = [](const Object& view) {
    return (view.resource->shape.misc & D3D11_RESOURCE_MISC_GENERATE_MIPS) != 0;
  };
  const Object* view = world.choose(Kind::ShaderView, allows);
  const Verdict outcome =
      world.command(context, invalidIf(!isUsable(view) || !allows(*view)), spell("GenerateMips", view),
                    [&] { context.api->GenerateMips(as<ID3D11ShaderResourceView>(view)); });
  if (outcome == Verdict::Invalid) return;
  Part smaller = view->part;
  ++smaller.mip;
  --smaller.mips;
  context.affect([=] { view->resource->forget(smaller); });
}

inline void setMinLod(World& world, Context& context) {
  // Debian's lavapipe lacks VK_EXT_image_view_min_lod.
  if (world.adapter == Adapter::Gpu && onOldLavapipe(*world.renderer)) return;
  const auto allows = [](const Object& each) {
    return (each.shape.misc & D3D11_RESOURCE_MISC_RESOURCE_CLAMP) != 0;
  };
  const Object* resource = world.chooseResource(allows);
  auto* pointer = as<ID3D11Resource>(resource);
  const float lod = world.orWildFloat(world.random.between(0, 4));
  const Verdict outcome = world.command(
      context, invalidIf(!isUsable(resource) || !allows(*resource) || !(lod >= 0)),
      spell("SetResourceMinLOD", resource, lod), [&] { context.api->SetResourceMinLOD(pointer, lod); });
  if (outcome == Verdict::Valid && !context.deferred)
    require(context.api->GetResourceMinLOD(pointer) == lod, "the clamp is the one that was set");
}

/// Weft keeps discarded contents.
inline void discard(World& world, Context& context) {
  const Object* resource = world.chooseResource();
  const Object* view = world.choose(world.random.oneIn(2) ? Kind::TargetView : Kind::UnorderedView);
  world.command(context, invalidIf(!isUsable(resource)), spell("DiscardResource", resource),
                [&] { context.api->DiscardResource(as<ID3D11Resource>(resource)); });
  world.command(context, invalidIf(!isUsable(view)), spell("DiscardView", view),
                [&] { context.api->DiscardView(as<ID3D11View>(view)); });
}

}  // namespace weft::test::calls
