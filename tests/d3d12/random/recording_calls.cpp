// Random calls of a command list.
#include <bit>

#include "world.h"

#define LIST(method, ...) WEFT_BIND(CommandList, method, __VA_ARGS__)
/// The call for draws or the one for dispatches.
#define ROOT(compute, method, ...) \
  ((compute) ? LIST(SetComputeRoot##method, __VA_ARGS__) : LIST(SetGraphicsRoot##method, __VA_ARGS__))

namespace weft::test {
namespace {

constexpr UINT kViewHeap = D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV;
constexpr UINT kSamplerHeap = D3D12_DESCRIPTOR_HEAP_TYPE_SAMPLER;
constexpr UINT kTargetHeap = D3D12_DESCRIPTOR_HEAP_TYPE_RTV;
constexpr UINT kDepthHeap = D3D12_DESCRIPTOR_HEAP_TYPE_DSV;

ListCall both(const ListCall& first, const ListCall& second) {
  return {first.text + "; " + second.text, [=](CommandList* list) {
            first.make(list);
            second.make(list);
          }};
}

class Writer {
 public:
  Writer(World& world, D3D12_COMMAND_LIST_TYPE type)
      : world_(world),
        random_(world.random),
        program_(type == D3D12_COMMAND_LIST_TYPE_COMPUTE ? kDispatch
                                                         : random_.fromTo(kPlainDraw, kDispatch)) {}

  std::vector<ListCall> prelude() {
    const Scene& scene = world_.scene;
    const auto start = [&](UINT type) { return scene.heaps[type]->GetCPUDescriptorHandleForHeapStart(); };
    const auto table = [&](UINT type) { return scene.heaps[type]->GetGPUDescriptorHandleForHeapStart(); };
    std::vector<ListCall> calls = {
        setHeaps({scene.heaps[kViewHeap], scene.heaps[kSamplerHeap]}),
        ROOT(computes(), Signature, scene.root),
        LIST(SetPipelineState, scene.pipelines[program_]),
        ROOT(computes(), UnorderedAccessView, kAlarm, world_.alarm->GetGPUVirtualAddress()),
        ROOT(computes(), DescriptorTable, kViews, table(kViewHeap)),
        ROOT(computes(), DescriptorTable, kSamplers, table(kSamplerHeap)),
        ROOT(computes(), 32BitConstants, kPicks, 4, picks(), 0),
        ROOT(computes(), ConstantBufferView, kRootCbv, world_.address(256)),
        ROOT(computes(), ShaderResourceView, kRootSrv, world_.address(4)),
        ROOT(computes(), UnorderedAccessView, kRootUav, writableAddress())};
    if (computes()) return calls;
    calls.insert(calls.end(), {LIST(IASetPrimitiveTopology,
                                    program_ == kPatchDraw ? D3D_PRIMITIVE_TOPOLOGY_3_CONTROL_POINT_PATCHLIST
                                                           : D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST),
                               LIST(RSSetViewports, 1, D3D12_VIEWPORT{0, 0, 8, 8, 0, 1}),
                               LIST(RSSetScissorRects, 1, D3D12_RECT{0, 0, 8, 8}),
                               LIST(OMSetRenderTargets, 1, start(kTargetHeap), FALSE, start(kDepthHeap)),
                               LIST(IASetVertexBuffers, 0, 2, std::array{vertices(), vertices()}),
                               LIST(IASetIndexBuffer, indices()), LIST(SOSetTargets, 0, 1, stream())});
    return calls;
  }

  ListCall any() {
    return (this->*random_.pick({&Writer::work, &Writer::work, &Writer::work, &Writer::indirect,
                                 &Writer::argument, &Writer::argument, &Writer::state, &Writer::state,
                                 &Writer::clear, &Writer::copy, &Writer::copy, &Writer::query,
                                 &Writer::other}))();
  }

 private:
  bool computes() const { return program_ == kDispatch; }

  static ListCall setHeaps(const std::vector<ComPtr<ID3D12DescriptorHeap>>& heaps) {
    return {"SetDescriptorHeaps(" + textOf(heaps) + ')', [heaps](CommandList* list) {
              std::vector<ID3D12DescriptorHeap*> plain;
              plain.reserve(heaps.size());
              for (const auto& heap : heaps) plain.push_back(heap.Get());
              list->SetDescriptorHeaps(plain.size(), plain.data());
            }};
  }

  /// As the shaders' constants: a descriptor, a word, a value, and a sampler or row.
  Words picks() {
    return {world_.mostly(random_.below(4)), world_.reach(4), std::bit_cast<uint32_t>(random_.wildFloat()),
            world_.mostly(random_.below(3))};
  }

  /// Commands may not write an upload heap, so most of its addresses are passed over.
  D3D12_GPU_VIRTUAL_ADDRESS writableAddress() {
    const D3D12_GPU_VIRTUAL_ADDRESS address = world_.address(4);
    const auto forbids = [&](const ComPtr<ID3D12Resource>& buffer) {
      const D3D12_RESOURCE_DESC desc = buffer->GetDesc();
      return address - buffer->GetGPUVirtualAddress() <= desc.Width && desc.Flags == D3D12_RESOURCE_FLAG_NONE;
    };
    return std::ranges::any_of(world_.buffers.all, forbids) && !random_.oneIn(8) ? writableAddress()
                                                                                 : address;
  }

  UINT size() { return random_.pick({0U, 50U, 4096U, 1U << 20, ~0U, random_.wildNumber()}); }
  D3D12_VERTEX_BUFFER_VIEW vertices() {
    return {world_.address(4), size(), world_.mostly(random_.pick({16U, 16U, 0U, 2048U}))};
  }
  D3D12_INDEX_BUFFER_VIEW indices() {
    return {
        world_.address(4), size(),
        static_cast<DXGI_FORMAT>(world_.mostly(random_.pick({DXGI_FORMAT_R16_UINT, DXGI_FORMAT_R32_UINT})))};
  }
  D3D12_STREAM_OUTPUT_BUFFER_VIEW stream() {
    return {writableAddress(), world_.mostly64(size()), world_.address(4)};
  }

  /// The words of a draw, an indexed draw or a dispatch. Only the amount of work is never wild.
  Words operation(UINT type) {
    if (type == D3D12_INDIRECT_ARGUMENT_TYPE_DISPATCH)
      return {random_.pick({1U, 1U, 1U, 3U, 0U}), random_.pick({1U, 1U, 1U, 2U, 65536U, ~0U}), 1};
    Words words = {random_.pick({3U, 3U, 4U, 30U, 100U}), random_.pick({1U, 1U, 2U}),
                   world_.reach(type == D3D12_INDIRECT_ARGUMENT_TYPE_DRAW ? 16 : 4), world_.reach(16)};
    if (random_.oneIn(20)) words = {0, random_.wildNumber(), 0, 0};
    if (type == D3D12_INDIRECT_ARGUMENT_TYPE_DRAW_INDEXED) words.push_back(world_.reach(16));
    return words;
  }

  ListCall work() {
    const UINT type =
        computes() != random_.oneIn(20) ? UINT{D3D12_INDIRECT_ARGUMENT_TYPE_DISPATCH} : random_.below(2);
    const Words w = operation(type);
    if (type == D3D12_INDIRECT_ARGUMENT_TYPE_DISPATCH) return LIST(Dispatch, w[0], w[1], w[2]);
    if (type == D3D12_INDIRECT_ARGUMENT_TYPE_DRAW) return LIST(DrawInstanced, w[0], w[1], w[2], w[3]);
    return LIST(DrawIndexedInstanced, w[0], w[1], w[2], w[3], w[4]);
  }

  Words record(const Signature& signature) {
    Words words;
    const auto add = [&](const auto& value) {
      words.resize(words.size() + sizeof value / 4);
      std::memcpy(&words[words.size() - sizeof value / 4], &value, sizeof value);
    };
    for (const D3D12_INDIRECT_ARGUMENT_DESC& argument : signature.arguments) {
      switch (argument.Type) {
        case D3D12_INDIRECT_ARGUMENT_TYPE_VERTEX_BUFFER_VIEW: add(vertices()); break;
        case D3D12_INDIRECT_ARGUMENT_TYPE_INDEX_BUFFER_VIEW: add(indices()); break;
        case D3D12_INDIRECT_ARGUMENT_TYPE_CONSTANT:
          for (UINT i = 0; i < argument.Constant.Num32BitValuesToSet; ++i) add(world_.reach(4));
          break;
        case D3D12_INDIRECT_ARGUMENT_TYPE_CONSTANT_BUFFER_VIEW: add(world_.address(256)); break;
        case D3D12_INDIRECT_ARGUMENT_TYPE_SHADER_RESOURCE_VIEW: add(world_.address(4)); break;
        case D3D12_INDIRECT_ARGUMENT_TYPE_UNORDERED_ACCESS_VIEW: add(writableAddress()); break;
        default:
          for (const uint32_t word : operation(argument.Type)) add(word);
      }
    }
    return words;
  }

  ListCall indirect() {
    if (world_.signatures.empty()) return work();
    const Signature* signature = &world_.oneOf(world_.signatures);
    if ((signature->arguments.back().Type == D3D12_INDIRECT_ARGUMENT_TYPE_DISPATCH) != computes())
      signature = &world_.oneOf(world_.signatures);
    const UINT count = signature->stride <= 256 ? 1 + random_.below(3) : 1;
    const UINT offset = world_.recordsEnd;
    std::string text;
    for (UINT i = 0; i < count; ++i) {
      const Words words = record(*signature);
      const UINT start = offset + i * signature->stride;
      if (start + 4 * words.size() > kPage) return work();
      std::ranges::copy(words, map<uint32_t>(world_.records.Get()) + start / 4);
      world_.recordsEnd = start + 4 * words.size();
      text += ' ' + textOf(words);
    }
    // A wrong count or offset is one that has to be refused, lest addresses be read as amounts of work.
    ListCall call =
        LIST(ExecuteIndirect, signature->object,
             random_.oneIn(10) ? random_.pick({0U, 1U << 20, 1U << 31, ~0U}) : count, world_.records,
             offset + (random_.oneIn(10) ? random_.pick<UINT64>({1, kPage, UINT64{1} << 32, ~UINT64{0} << 17})
                                         : 0),
             random_.oneIn(3) ? world_.buffer() : nullptr, world_.mostly64(4 * random_.below(8)));
    call.text += text;
    return call;
  }

  ListCall argument() {
    const bool compute = computes() != random_.oneIn(20);
    const auto index = [&](UINT right) {
      return random_.oneIn(10) ? world_.mostly(random_.below(8)) : right;
    };
    switch (random_.below(8)) {
      case 0:
        return ROOT(compute, 32BitConstant, index(kPicks), world_.reach(4), world_.mostly(random_.below(4)));
      case 1: {
        const UINT count = world_.mostly(4);
        Words words = picks();
        words.resize(std::min(count, 80U));
        return ROOT(compute, 32BitConstants, index(kPicks), count, words, world_.mostly(0));
      }
      case 2: return ROOT(compute, ConstantBufferView, index(kRootCbv), world_.address(256));
      case 3: return ROOT(compute, ShaderResourceView, index(kRootSrv), world_.address(4));
      case 4: return ROOT(compute, UnorderedAccessView, index(kRootUav), writableAddress());
      case 5: return ROOT(compute, DescriptorTable, index(kViews), world_.table(kViewHeap));
      case 6: return ROOT(compute, DescriptorTable, index(kSamplers), world_.table(kSamplerHeap));
      default: return ROOT(compute, Signature, world_.any(world_.roots));
    }
  }

  float number(float usual) { return random_.oneIn(10) ? random_.wildFloat() : usual; }
  std::array<float, 4> color() { return {number(0.25F), number(1), number(0), number(3)}; }

  /// An array of two, and a count that is at most that or past every limit.
  UINT countOfTwo() { return random_.oneIn(10) ? random_.pick({33U, 1U << 31, ~0U}) : random_.below(3); }

  ListCall state() {
    const auto viewport = [&] {
      return D3D12_VIEWPORT{number(-2), number(1), number(12), number(9), number(0), number(1)};
    };
    switch (random_.below(12)) {
      case 0: return LIST(SetPipelineState, world_.any(world_.pipelines));
      case 1: return LIST(IASetPrimitiveTopology, world_.mostly(random_.below(random_.pick({6U, 14U, 66U}))));
      case 2:
        return LIST(IASetVertexBuffers, world_.mostly(0), countOfTwo(), std::array{vertices(), vertices()});
      case 3: return LIST(IASetIndexBuffer, random_.oneIn(5) ? std::nullopt : std::optional(indices()));
      case 4: return LIST(SOSetTargets, world_.mostly(0), countOfTwo(), std::array{stream(), stream()});
      case 5: return LIST(RSSetViewports, countOfTwo(), std::array{viewport(), viewport()});
      case 6: {
        const std::vector<D3D12_RECT> rects = world_.rects();
        return LIST(RSSetScissorRects, rects.size(), rects);
      }
      case 7: return both(LIST(OMSetBlendFactor, color()), LIST(OMSetStencilRef, ~0U));
      case 8: return setHeaps({world_.any(world_.descriptorHeaps), world_.scene.heaps[kSamplerHeap]});
      default:
        return LIST(OMSetRenderTargets, countOfTwo(),
                    std::array{world_.handle(kTargetHeap), world_.handle(kTargetHeap)}, random_.oneIn(3),
                    random_.oneIn(3) ? std::nullopt : std::optional(world_.handle(kDepthHeap)));
    }
  }

  ListCall clear() {
    const std::vector<D3D12_RECT> rects = world_.rects();
    if (random_.oneIn(3))
      return LIST(ClearRenderTargetView, world_.handle(kTargetHeap), color(), rects.size(), rects);
    if (random_.oneIn(2)) {
      return LIST(ClearDepthStencilView, world_.handle(kDepthHeap), world_.mostly(random_.below(4)),
                  number(0.5F), random_.bits(), rects.size(), rects);
    }
    const ComPtr<ID3D12Resource> resource = world_.resourceWith(D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS);
    const D3D12_CPU_DESCRIPTOR_HANDLE handle = world_.handle(kViewHeap);
    ListCall call = random_.oneIn(3) ? LIST(ClearUnorderedAccessViewFloat, world_.table(kViewHeap), handle,
                                            resource, color(), rects.size(), rects)
                                     : LIST(ClearUnorderedAccessViewUint, world_.table(kViewHeap), handle,
                                            resource, picks(), rects.size(), rects);
    if (!resource || random_.oneIn(4)) return call;

    // The call has to name the descriptor's resource, so one is mostly written for it first.
    const D3D12_RESOURCE_DESC shape = resource->GetDesc();
    std::optional<D3D12_UNORDERED_ACCESS_VIEW_DESC> desc;
    if (shape.Dimension == D3D12_RESOURCE_DIMENSION_BUFFER)
      desc = {DXGI_FORMAT_R32_UINT, D3D12_UAV_DIMENSION_BUFFER, {{0, static_cast<UINT>(shape.Width / 4)}}};
    const auto write = WEFT_BIND(ID3D12Device2, CreateUnorderedAccessView, resource, nullptr, desc, handle);
    return both({write.text, [write, device = world_.device](CommandList*) { write.make(device.Get()); }},
                call);
  }

  using Location = Owning<D3D12_TEXTURE_COPY_LOCATION>;

  Location subresource(const ComPtr<ID3D12Resource>& texture) {
    return {CD3DX12_TEXTURE_COPY_LOCATION(texture.Get(), world_.mostly(random_.pick({0U, 0U, 1U}))), texture};
  }

  ListCall copyTexture() {
    const ComPtr<ID3D12Resource> texture = world_.texture();
    const D3D12_RESOURCE_DESC desc = texture ? texture->GetDesc() : Shape::Tex2D(kTargetFormat, 4, 4);
    Location first = subresource(texture);
    Location second = subresource(random_.oneIn(2) ? texture : world_.texture());
    if (!random_.oneIn(3)) {
      const ComPtr<ID3D12Resource> buffer = world_.buffer();
      D3D12_PLACED_SUBRESOURCE_FOOTPRINT placed;
      UINT64 bytes = 0;
      Journal::muted([&] {
        world_.device->GetCopyableFootprints(&desc, first.SubresourceIndex, 1, 0, &placed, nullptr, nullptr,
                                             &bytes);
      });
      // As late as it fits, or one step later.
      if (buffer) placed.Offset = ((buffer->GetDesc().Width - bytes) / 512 + random_.oneIn(6)) * 512;
      second = {CD3DX12_TEXTURE_COPY_LOCATION(buffer.Get(), world_.spoilt(placed)), buffer};
    }
    if (random_.oneIn(20)) world_.spoil(&second.Type, sizeof(UINT));
    if (random_.oneIn(2)) std::swap(first, second);
    return LIST(CopyTextureRegion, first, world_.mostly(0), world_.mostly(0), world_.mostly(0), second,
                random_.oneIn(2) ? std::nullopt : std::optional(world_.box(desc)));
  }

  /// An offset from which about `bytes` are left.
  UINT64 nearEnd(const ComPtr<ID3D12Resource>& buffer, UINT64 bytes) {
    return world_.mostly64(buffer && random_.oneIn(2) ? (buffer->GetDesc().Width - bytes) / 8 * 8 : 0);
  }

  /// Another resource, of the same width and format if a few tries find one.
  ComPtr<ID3D12Resource> twinOf(const ComPtr<ID3D12Resource>& resource) {
    ComPtr<ID3D12Resource> twin = world_.resource();
    for (int tries = 0; tries < 30 && resource; ++tries, twin = world_.resource()) {
      if (twin && twin != resource && twin->GetDesc().Width == resource->GetDesc().Width &&
          twin->GetDesc().Format == resource->GetDesc().Format)
        break;
    }
    return twin;
  }

  ListCall copy() {
    switch (random_.below(8)) {
      case 0: {
        const ComPtr<ID3D12Resource> source = world_.resource();
        return LIST(CopyResource, twinOf(source), source);
      }
      case 1: {
        ComPtr<ID3D12Resource> source = world_.texture();
        for (int tries = 0; tries < 20 && source && source->GetDesc().SampleDesc.Count == 1; ++tries)
          source = world_.texture();
        return LIST(ResolveSubresource, twinOf(source), world_.mostly(0), source, world_.mostly(0),
                    world_.mostly(DXGI_FORMAT_R8G8B8A8_UNORM));
      }
      case 2:
        return LIST(WriteBufferImmediate, 1,
                    D3D12_WRITEBUFFERIMMEDIATE_PARAMETER{writableAddress(), world_.reach(4)},
                    static_cast<const D3D12_WRITEBUFFERIMMEDIATE_MODE*>(nullptr));
      case 3:
      case 4: {
        const std::array ends = {world_.buffer(), world_.buffer()};
        const UINT bytes = random_.pick({2U, 256U, 1000U});
        return LIST(CopyBufferRegion, ends[0], nearEnd(ends[0], bytes), ends[1], nearEnd(ends[1], bytes),
                    world_.mostly64(bytes));
      }
      default: return copyTexture();
    }
  }

  ListCall query() {
    const UINT type = random_.below(D3D12_QUERY_TYPE_SO_STATISTICS_STREAM3 + 1);
    const auto heap = world_.any(world_.queryHeaps[std::clamp(type, 1U, 4U) - 1]);
    const UINT index = world_.mostly(random_.below(4));
    const ComPtr<ID3D12Resource> buffer = world_.buffer();
    switch (random_.below(6)) {
      case 0: return LIST(BeginQuery, heap, world_.mostly(type), index);
      case 1: return LIST(EndQuery, heap, world_.mostly(type), index);
      case 2: return LIST(SetPredication, buffer, nearEnd(buffer, 8), world_.mostly(random_.below(2)));
      case 3:
        return LIST(ResolveQueryData, heap, world_.mostly(type), index, world_.mostly(1), buffer,
                    nearEnd(buffer, 16));
      default:
        return both(both(LIST(BeginQuery, heap, type, index), work()), LIST(EndQuery, heap, type, index));
    }
  }

  ListCall barrier() {
    const ComPtr<ID3D12Resource> resource = world_.resource();
    Owning<D3D12_RESOURCE_BARRIER> barrier = {
        {.Flags = static_cast<D3D12_RESOURCE_BARRIER_FLAGS>(random_.pick({0, 0, 1, 2}))}, resource};
    barrier.Transition = {resource.Get(), world_.mostly(random_.pick({0U, ~0U})),
                          static_cast<D3D12_RESOURCE_STATES>(1 << random_.below(14) >> 1),
                          static_cast<D3D12_RESOURCE_STATES>(1 << random_.below(14))};
    if (random_.oneIn(6)) world_.spoil(&barrier.Type, 2 * sizeof(UINT));
    if (random_.oneIn(6)) world_.spoil(&barrier.Transition.Subresource, 3 * sizeof(UINT));
    return LIST(ResourceBarrier, 1, barrier);
  }

  ListCall other() {
    switch (random_.below(12)) {
      case 0: return LIST(ClearState, world_.any(world_.pipelines));
      case 1: return LIST(DiscardResource, world_.resource(), nullptr);
      case 2: return LIST(OMSetDepthBounds, number(0), number(1));
      case 3:
      case 4:
      case 5: return barrier();
      default: return LIST(ExecuteBundle, world_.any(random_.oneIn(10) ? world_.lists : world_.bundles));
    }
  }

  World& world_;
  Random& random_;
  Program program_;
};

}  // namespace

std::vector<ListCall> makeScript(World& world, D3D12_COMMAND_LIST_TYPE type) {
  Writer writer(world, type);
  std::vector<ListCall> calls = writer.prelude();
  if (type == D3D12_COMMAND_LIST_TYPE_COPY) calls.clear();
  if (world.random.oneIn(4) && !calls.empty()) calls.erase(calls.begin() + world.random.below(calls.size()));
  for (UINT count = 4 + world.random.below(20); count > 0; --count) calls.push_back(writer.any());
  return calls;
}

}  // namespace weft::test
