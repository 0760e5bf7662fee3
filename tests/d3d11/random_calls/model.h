// What the random calls should have done: the bytes in each resource, and the object in each slot.
#pragma once

#include <d3d11_1.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "support/renderer.h"

namespace weft::test::calls {

using Triple = std::array<UINT, 3>;

/// A resource's description. A buffer is a row of blocks of one byte.
struct Shape {
  D3D11_RESOURCE_DIMENSION dimension = D3D11_RESOURCE_DIMENSION_BUFFER;
  DXGI_FORMAT format = DXGI_FORMAT_UNKNOWN;
  Triple size = {1, 1, 1};
  UINT mips = 1;
  UINT slices = 1;
  UINT samples = 1;
  UINT usage = D3D11_USAGE_DEFAULT;
  UINT bind = 0;
  UINT cpuAccess = 0;
  UINT misc = 0;
  UINT stride = 0;

  bool isBuffer() const { return dimension == D3D11_RESOURCE_DIMENSION_BUFFER; }
  bool isVolume() const { return dimension == D3D11_RESOURCE_DIMENSION_TEXTURE3D; }
  UINT subresources() const { return mips * slices; }
  UINT blockBytes() const { return isBuffer() ? 1 : texelBytes(format); }

  /// Whether a GPU need not keep that byte of a row: it is in the 24 unused bits after a stencil value, or
  /// the spare green of a 4:2:2 level of odd width.
  bool isPadding(UINT subresource, size_t byte) const {
    const size_t width = texels(subresource)[0];
    if (block()[0] == 2)
      return testsGpu() && byte == 2 * width + (format == DXGI_FORMAT_R8G8_B8G8_UNORM ? 1 : 0);
    return format >= DXGI_FORMAT_R32G8X24_TYPELESS && format <= DXGI_FORMAT_X32_TYPELESS_G8X24_UINT &&
           byte % 8 > 4;
  }

  Triple block() const {
    if (format == DXGI_FORMAT_R8G8_B8G8_UNORM || format == DXGI_FORMAT_G8R8_G8B8_UNORM) return {2, 1, 1};
    const bool compressed = (format >= DXGI_FORMAT_BC1_TYPELESS && format <= DXGI_FORMAT_BC5_SNORM) ||
                            (format >= DXGI_FORMAT_BC6H_TYPELESS && format <= DXGI_FORMAT_BC7_UNORM_SRGB);
    return compressed ? Triple{4, 4, 1} : Triple{1, 1, 1};
  }
  Triple texels(UINT subresource) const {
    Triple edges = size;
    for (UINT& edge : edges) edge = std::max(edge >> subresource % mips, 1U);
    return edges;
  }
  Triple blocks(UINT subresource) const {
    Triple edges = texels(subresource);
    for (size_t axis = 0; axis < edges.size(); ++axis) edges[axis] = (edges[axis] - 1) / block()[axis] + 1;
    return edges;
  }
};

/// Blocks of one subresource.
struct Region {
  UINT subresource = 0;
  Triple start = {};
  Triple size = {};
};

/// Bytes, some of which may be kUnknown.
using Contents = std::vector<int16_t>;
constexpr int16_t kUnknown = -1;

/// What a view sees of its resource. The slices of a volume are its depth slices.
struct Part {
  static constexpr UINT kColorOrDepth = 1;
  static constexpr UINT kStencil = 2;

  UINT mip = 0;
  UINT mips = 1;
  UINT slice = 0;
  UINT slices = 1;
  UINT planes = kColorOrDepth;
  UINT firstByte = 0;  ///< These two are for a buffer, whose views all count as overlapping.
  UINT bytes = 0;
};

enum class Kind : uint8_t {
  VertexShader,
  HullShader,
  DomainShader,
  GeometryShader,
  PixelShader,
  ComputeShader,
  Buffer,
  Texture,
  ShaderView,
  TargetView,
  DepthView,
  UnorderedView,
  Layout,
  Sampler,
  BlendState,
  DepthState,
  RasterizerState,
  Query,
  CommandList,
  ContextState,
};
constexpr UINT kStageCount = 6;

/// A row of slots. Those before VertexBuffers exist for each stage, and those from Targets on are outputs.
enum class Table : uint8_t {
  Shader,
  Constants,
  Resources,
  Samplers,
  VertexBuffers,
  IndexBuffer,
  Layout,
  Rasterizer,
  Blend,
  DepthState,
  Predicate,
  Targets,
  Depth,
  DrawUnordered,
  ComputeUnordered,
  Streams,
};

struct Slot {
  Table table;
  UINT index = 0;
  UINT stage = 0;
  auto operator<=>(const Slot&) const = default;
};

struct Object;

struct Binding {
  Object* object = nullptr;
  std::array<UINT, 2> numbers =
      {};  ///< What the call gave beside the object, such as a stride and an offset.
};

/// The state of a context. Only slots that hold an object are listed.
struct Bindings {
  std::map<Slot, Binding> slots;
  UINT topology = 0;
  std::vector<D3D11_VIEWPORT> viewports;
  std::vector<D3D11_RECT> scissors;

  Object* at(const Slot& slot) const { return slots.contains(slot) ? slots.at(slot).object : nullptr; }
  /// An output takes its subresources from every other slot, and an input that reads an output stays empty.
  void bind(const Slot& slot, const Binding& binding);
};

/// What a context has done or recorded, as changes to the model.
struct Recording {
  std::vector<std::function<void()>> effects;
  std::set<const Object*> queries;
};

/// The record outlives the object, which is valid only while the test holds it or something binds it.
struct Object {
  Kind kind;
  std::string name;
  ID3D11DeviceChild* pointer = nullptr;
  bool foreign = false;  ///< Whether another device made it.

  // Resources and views.
  Object* resource = nullptr;  ///< A resource's is itself.
  Part part;
  UINT viewDimension = 0;  ///< As a D3D11_SRV_DIMENSION.
  bool counted = false;    ///< Whether an unordered view has a count.
  Shape shape;
  std::vector<Contents> contents;  ///< By subresource.

  // Queries.
  D3D11_QUERY_DESC query = {};
  bool issued = false;

  Recording recording;  ///< Of a command list.
  Bindings bindings;    ///< Of a context state that is not the active one.

  Region whole(UINT subresource) const { return {subresource, {}, shape.blocks(subresource)}; }

  /// Calls `visit` with each of the region's rows, in order.
  void forEachRow(const Region& region, const std::function<void(int16_t* row, size_t bytes)>& visit) {
    const Triple all = shape.blocks(region.subresource);
    const size_t unit = shape.blockBytes();
    for (size_t z = region.start[2]; z < region.start[2] + region.size[2]; ++z) {
      for (size_t y = region.start[1]; y < region.start[1] + region.size[1]; ++y)
        visit(&contents[region.subresource][((z * all[1] + y) * all[0] + region.start[0]) * unit],
              region.size[0] * unit);
    }
  }

  Contents fetch(const Region& region) {
    Contents values;
    forEachRow(region, [&](int16_t* row, size_t bytes) {
      const size_t first = size_t{region.start[0]} * shape.blockBytes();
      for (size_t i = 0; i < bytes; ++i)
        values.push_back(shape.isPadding(region.subresource, first + i) ? kUnknown : row[i]);
    });
    return values;
  }

  /// A write that is not `certain` may have been skipped.
  void store(const Region& region, const Contents& values, bool certain = true) {
    const int16_t* next = values.data();
    forEachRow(region, [&](int16_t* row, size_t bytes) {
      for (size_t i = 0; i < bytes; ++i, ++next) row[i] = certain || row[i] == *next ? *next : kUnknown;
    });
  }

  void forget(const Region& region) {
    forEachRow(region, [](int16_t* row, size_t bytes) { std::fill_n(row, bytes, kUnknown); });
  }

  void forget(const Part& written) {
    if (shape.isBuffer()) return forget(Region{0, {written.firstByte, 0, 0}, {written.bytes, 1, 1}});
    for (UINT mip = written.mip; mip < written.mip + written.mips; ++mip) {
      const Triple size = shape.blocks(mip);
      for (UINT slice = written.slice; slice < written.slice + written.slices; ++slice) {
        if (!shape.isVolume()) forget(whole(mip + slice * shape.mips));
        if (shape.isVolume() && slice < size[2]) forget(Region{mip, {0, 0, slice}, {size[0], size[1], 1}});
      }
    }
  }
};

inline bool overlap(const Object* first, const Object* second) {
  if (!first || !second || !first->resource || first->resource != second->resource) return false;
  const Part& a = first->part;
  const Part& b = second->part;
  return (a.planes & b.planes) && a.mip < b.mip + b.mips && b.mip < a.mip + a.mips &&
         a.slice < b.slice + b.slices && b.slice < a.slice + a.slices;
}

inline void Bindings::bind(const Slot& slot, const Binding& binding) {
  slots.erase(slot);
  if (!binding.object) return;
  const auto collides = [&](const auto& other) { return overlap(other.second.object, binding.object); };
  const auto writesIt = [&](const auto& other) {
    return other.first.table >= Table::Targets && collides(other);
  };
  if (slot.table >= Table::Targets) std::erase_if(slots, collides);
  if (std::ranges::none_of(slots, writesIt)) slots[slot] = binding;
}

template <typename Interface>
Interface* as(const Object* object) {
  return object ? static_cast<Interface*>(object->pointer) : nullptr;
}

template <typename Interface>
std::vector<Interface*> as(const std::vector<Object*>& objects) {
  std::vector<Interface*> pointers(objects.size());
  for (size_t i = 0; i < objects.size(); ++i) pointers[i] = as<Interface>(objects[i]);
  return pointers;
}

inline bool isForeign(const Object* object) { return object && object->foreign; }
inline bool isUsable(const Object* object) { return object && !object->foreign; }

}  // namespace weft::test::calls
