// Random calls that create and release objects, and that ask about them.
#include "world.h"

namespace weft::test {
namespace {

constexpr auto kCommon = D3D12_RESOURCE_STATE_COMMON;
constexpr auto kNoClearValue = std::optional<D3D12_CLEAR_VALUE>();
/// Larger things are legal, and only slow.
constexpr UINT64 kMostBytes = 8 << 20;
constexpr UINT64 kMostTexels = 1 << 14;
constexpr UINT kMostDescriptors = 1 << 12;

D3D12_RESOURCE_DESC bufferShape(World& world, D3D12_HEAP_TYPE heap) {
  const UINT64 bytes = world.random.pick<UINT64>({2, 256, 1002, 8192, kPage - 4, kPage, kPage, 2 * kPage});
  const bool writable = heap == D3D12_HEAP_TYPE_DEFAULT && !world.random.oneIn(5);
  return Shape::Buffer(
      bytes, writable ? D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS | D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET
                      : D3D12_RESOURCE_FLAG_NONE);
}

D3D12_RESOURCE_DESC textureShape(World& world) {
  constexpr auto kDrawn = D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET;
  constexpr auto kWritten = D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS;
  constexpr auto kDepth = D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL;
  Random& random = world.random;
  const auto [format, flags] = random.pick<std::pair<DXGI_FORMAT, D3D12_RESOURCE_FLAGS>>(
      {{kTargetFormat, kDrawn},
       {kTargetFormat, kDrawn | kWritten},
       {DXGI_FORMAT_R8G8B8A8_UNORM, kDrawn},
       {DXGI_FORMAT_R8G8B8A8_UNORM, kDrawn | kWritten},
       {DXGI_FORMAT_R8_UNORM, kWritten},
       {DXGI_FORMAT_BC1_UNORM, D3D12_RESOURCE_FLAG_NONE},
       {kDepthFormat, kDepth},
       {DXGI_FORMAT_R32G8X24_TYPELESS, kDepth}});
  const UINT width = random.pick({4U, 8U, 8U, 12U, 68U});
  const UINT height = random.pick({4U, 8U, 8U});
  const auto slices = random.pick<UINT16>({1, 1, 2, 6});
  const auto mips = random.pick<UINT16>({1, 1, 2, 0});
  switch (random.below(8)) {
    case 0: return Shape::Tex1D(format, width, slices, mips, flags);
    case 1: return Shape::Tex3D(format, width, height, slices, mips, flags);
    case 2: return Shape::Tex2D(format, width, height, slices, 1, 4, 0, flags);
    default: return Shape::Tex2D(format, width, height, slices, mips, 1, 0, flags);
  }
}

D3D12_HEAP_PROPERTIES heapOf(World& world, D3D12_HEAP_TYPE type) {
  if (world.random.oneIn(6)) return world.device->GetCustomHeapProperties(0, D3D12_HEAP_TYPE_UPLOAD);
  return CD3DX12_HEAP_PROPERTIES(type);
}

/// The words serve as indices, constants, predicates and counts of streamed bytes.
void fill(World& world, ID3D12Resource* buffer) {
  void* data = nullptr;
  Journal::muted([&] { buffer->Map(0, nullptr, &data); });
  if (!data) return;
  const size_t count = buffer->GetDesc().Width / sizeof(uint32_t);
  for (size_t i = 0; i < std::min<size_t>(count, 64); ++i) {
    static_cast<uint32_t*>(data)[i] = world.reach(16);
    static_cast<uint32_t*>(data)[count - 1 - i] = world.reach(16);
  }
}

void adopt(World& world, const ComPtr<ID3D12Resource>& resource) {
  if (!resource) return;
  const D3D12_RESOURCE_DESC desc = resource->GetDesc();
  if (desc.Dimension != D3D12_RESOURCE_DIMENSION_BUFFER) {
    if (desc.Width * desc.Height * desc.DepthOrArraySize <= kMostTexels)
      world.textures.all.push_back(resource);
    return;
  }
  world.addresses.push_back({resource->GetGPUVirtualAddress(), desc.Width});
  Journal::note("  at " + hexOf(resource->GetGPUVirtualAddress()));
  if (desc.Width > 4 * kPage) return;
  fill(world, resource.Get());
  world.buffers.all.push_back(resource);
}

/// UINT64_MAX if no such resource can exist.
UINT64 bytesOf(World& world, const D3D12_RESOURCE_DESC& desc) {
  return WEFT_CALL(world.device, GetResourceAllocationInfo, 0, 1, desc).SizeInBytes;
}

ComPtr<ID3D12Resource> commit(World& world, const D3D12_RESOURCE_DESC& desc,
                              D3D12_HEAP_TYPE heap = D3D12_HEAP_TYPE_DEFAULT) {
  const auto made = WEFT_CREATE(world, ID3D12Resource, CreateCommittedResource, CD3DX12_HEAP_PROPERTIES(heap),
                                0, desc, kCommon, kNoClearValue);
  adopt(world, made);
  return made;
}

void createCommitted(World& world) {
  Random& random = world.random;
  const bool buffer = random.oneIn(2);
  const auto heap =
      buffer ? random.fromTo(D3D12_HEAP_TYPE_DEFAULT, D3D12_HEAP_TYPE_READBACK) : D3D12_HEAP_TYPE_DEFAULT;
  const D3D12_RESOURCE_DESC desc = world.spoilt(buffer ? bufferShape(world, heap) : textureShape(world), 2);
  const UINT64 bytes = bytesOf(world, desc);
  if (bytes > kMostBytes && bytes != UINT64_MAX) return;
  const auto clear =
      random.oneIn(8) ? std::optional(world.spoilt(D3D12_CLEAR_VALUE{desc.Format})) : kNoClearValue;
  const auto made =
      WEFT_CREATE(world, ID3D12Resource, CreateCommittedResource, world.spoilt(heapOf(world, heap), 8),
                  world.mostly(0), desc, world.mostly(0), clear);
  EXPECT_FALSE(made && bytes == UINT64_MAX) << "A resource was made that has no size.";
  adopt(world, made);
}

void createPlaced(World& world) {
  Random& random = world.random;
  const bool guarded = !random.oneIn(4);
  const ComPtr<ID3D12Heap> heap = guarded ? world.oneOf(world.guardedHeaps) : world.any(world.heaps);
  const auto type = heap ? heap->GetDesc().Properties.Type : D3D12_HEAP_TYPE_DEFAULT;
  const D3D12_RESOURCE_DESC desc =
      world.spoilt(random.oneIn(5) ? textureShape(world) : bufferShape(world, type), 8);
  const UINT64 offset = world.mostly64(kPage * random.pick({1U, 3U, 4U}));
  const UINT64 bytes = bytesOf(world, desc);
  if (bytes > kMostBytes && bytes != UINT64_MAX) return;
  const auto made = WEFT_CREATE(world, ID3D12Resource, CreatePlacedResource, heap, offset, desc,
                                world.mostly(0), kNoClearValue);
  if (!made) return;
  const bool buffer = desc.Dimension == D3D12_RESOURCE_DIMENSION_BUFFER;
  EXPECT_LT(offset, heap->GetDesc().SizeInBytes);
  EXPECT_LE(buffer ? desc.Width : bytes, heap->GetDesc().SizeInBytes - offset);
  // To lie over a canary is legal, so such a resource is not used.
  const auto covers = [&](UINT64 page) {
    return offset < (page + 1) * kPage && page * kPage < offset + bytes;
  };
  if (!guarded || std::ranges::none_of(World::kCanaryPages, covers)) adopt(world, made);
}

template <typename T>
void add(Pool<T>& pool, const ComPtr<T>& object) {
  if (object) pool.all.push_back(object);
}

void createHeap(World& world) {
  const auto type = world.random.fromTo(D3D12_HEAP_TYPE_DEFAULT, D3D12_HEAP_TYPE_READBACK);
  const D3D12_HEAP_DESC desc = world.spoilt(D3D12_HEAP_DESC{5 * kPage, heapOf(world, type)}, 2);
  const auto heap = WEFT_CREATE(world, ID3D12Heap, CreateHeap, desc);
  if (desc.SizeInBytes <= kMostBytes || desc.SizeInBytes > INT32_MAX) add(world.heaps, heap);
}

ComPtr<ID3D12DescriptorHeap> createDescriptorHeap(World& world, const D3D12_DESCRIPTOR_HEAP_DESC& desc) {
  if (desc.NumDescriptors > kMostDescriptors && desc.NumDescriptors < INT32_MAX) return nullptr;
  const auto heap = WEFT_CREATE(world, ID3D12DescriptorHeap, CreateDescriptorHeap, desc);
  if (heap) world.handles.push_back({heap->GetCPUDescriptorHandleForHeapStart().ptr, desc.NumDescriptors});
  add(world.descriptorHeaps, heap);
  return heap;
}

D3D12_DESCRIPTOR_HEAP_DESC describeDescriptorHeap(UINT type) {
  const bool visible = type <= D3D12_DESCRIPTOR_HEAP_TYPE_SAMPLER;
  return {static_cast<D3D12_DESCRIPTOR_HEAP_TYPE>(type),
          type == D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV ? 12U : 3U,
          visible ? D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE : D3D12_DESCRIPTOR_HEAP_FLAG_NONE};
}

/// The usual root signature, with a word changed in some of its parts.
void createRootSignature(World& world) {
  const D3D12_SHADER_BYTECODE usual = usualRootSignature();
  ComPtr<ID3D12VersionedRootSignatureDeserializer> reader;
  check(D3D12CreateVersionedRootSignatureDeserializer(usual.pShaderBytecode, usual.BytecodeLength,
                                                      IID_PPV_ARGS(&reader)));
  D3D12_VERSIONED_ROOT_SIGNATURE_DESC desc = *reader->GetUnconvertedRootSignatureDesc();
  std::vector parameters(desc.Desc_1_1.pParameters, desc.Desc_1_1.pParameters + kParameterCount);
  D3D12_ROOT_DESCRIPTOR_TABLE1& table = parameters[kViews].DescriptorTable;
  std::vector ranges(table.pDescriptorRanges, table.pDescriptorRanges + table.NumDescriptorRanges);
  table.pDescriptorRanges = ranges.data();
  for (D3D12_DESCRIPTOR_RANGE1& range : ranges) range = world.spoilt(range, 8);
  for (UINT i = 0; i < kViews; ++i) parameters[i].Constants = world.spoilt(parameters[i].Constants, 10);
  if (world.random.oneIn(4)) world.spoil(&world.oneOf(parameters).ShaderVisibility, sizeof(UINT));
  if (world.random.oneIn(4)) std::swap(parameters[kRootCbv], world.oneOf(parameters));
  D3D12_STATIC_SAMPLER_DESC sampler = CD3DX12_STATIC_SAMPLER_DESC(0);
  sampler.RegisterSpace = 1;
  sampler = world.spoilt(sampler, 2);
  desc.Desc_1_1.pParameters = parameters.data();
  desc.Desc_1_1.NumStaticSamplers = 1;
  desc.Desc_1_1.pStaticSamplers = &sampler;
  if (world.random.oneIn(8)) world.spoil(&desc.Desc_1_1.Flags, sizeof(UINT));

  Journal::note(textOfCall("D3D12SerializeVersionedRootSignature", std::tuple{parameters, ranges, sampler}));
  ComPtr<ID3DBlob> blob, errors;
  const HRESULT result = D3D12SerializeVersionedRootSignature(&desc, &blob, &errors);
  ASSERT_EQ(blob != nullptr, result == S_OK);
  ASSERT_EQ(errors != nullptr, result != S_OK);
  if (!blob) return;
  add(world.roots, WEFT_CREATE(world, ID3D12RootSignature, CreateRootSignature, world.mostly(0),
                               blob->GetBufferPointer(), blob->GetBufferSize() - world.random.oneIn(10)));
}

ComPtr<ID3D12PipelineState> createPipeline(World& world, Program program, ID3D12RootSignature* root) {
  if (program == kDispatch)
    return WEFT_CREATE(world, ID3D12PipelineState, CreateComputePipelineState, describeDispatch(root));
  return WEFT_CREATE(world, ID3D12PipelineState, CreateGraphicsPipelineState, describeDraw(program, root));
}

void createOddPipeline(World& world) {
  Random& random = world.random;
  const ComPtr<ID3D12RootSignature> root = world.any(world.roots);
  const Program program = random.fromTo(kPlainDraw, kDispatch);
  if (program == kDispatch) return add(world.pipelines, createPipeline(world, program, root.Get()));
  D3D12_GRAPHICS_PIPELINE_STATE_DESC desc = describeDraw(program, root.Get());
  std::vector elements(desc.InputLayout.pInputElementDescs,
                       desc.InputLayout.pInputElementDescs + desc.InputLayout.NumElements);
  desc.InputLayout.pInputElementDescs = elements.data();
  const auto spoilBetween = [&](auto& first, const auto& next) {
    world.spoil(&first, reinterpret_cast<const char*>(&next) - reinterpret_cast<const char*>(&first));
  };
  switch (random.below(5)) {
    case 0: spoilBetween(desc.BlendState, desc.BlendState.RenderTarget[1]); break;
    case 1: spoilBetween(desc.SampleMask, desc.InputLayout); break;
    case 2: spoilBetween(desc.IBStripCutValue, desc.CachedPSO); break;
    case 3: spoilBetween(elements[0].SemanticIndex, elements[1]); break;
    default:
      desc.PS = random.pick<D3D12_SHADER_BYTECODE>({{}, desc.VS, {desc.PS.pShaderBytecode, 100}});
      break;
  }
  if (random.oneIn(2)) {
    return add(world.pipelines, WEFT_CREATE(world, ID3D12PipelineState, CreateGraphicsPipelineState, desc));
  }
  CD3DX12_PIPELINE_STATE_STREAM stream(describeDraw(program, root.Get()));
  const size_t bytes = random.oneIn(2) ? sizeof stream : random.below(sizeof stream);
  add(world.pipelines, WEFT_CREATE(world, ID3D12PipelineState, CreatePipelineState,
                                   D3D12_PIPELINE_STATE_STREAM_DESC{bytes, &stream}));
}

void createQueryHeap(World& world, UINT type) {
  const auto desc = world.spoilt(D3D12_QUERY_HEAP_DESC{static_cast<D3D12_QUERY_HEAP_TYPE>(type), 4}, 6);
  if (desc.Count > kMostDescriptors && desc.Count < INT32_MAX) return;
  add(world.queryHeaps[type], WEFT_CREATE(world, ID3D12QueryHeap, CreateQueryHeap, desc));
}

void createSignature(World& world) {
  Random& random = world.random;
  const auto last = random.fromTo(D3D12_INDIRECT_ARGUMENT_TYPE_DRAW, D3D12_INDIRECT_ARGUMENT_TYPE_DISPATCH);
  Signature signature = {.stride = world.mostly(96)};
  const auto offer = [&](D3D12_INDIRECT_ARGUMENT_TYPE type, UINT slot, bool suits) {
    if (!suits || !random.oneIn(4)) return false;
    signature.arguments.push_back(
        world.spoilt(D3D12_INDIRECT_ARGUMENT_DESC{.Type = type, .Constant = {slot, 0, 2}}, 12));
    return true;
  };
  offer(D3D12_INDIRECT_ARGUMENT_TYPE_VERTEX_BUFFER_VIEW, 0, last != D3D12_INDIRECT_ARGUMENT_TYPE_DISPATCH);
  offer(D3D12_INDIRECT_ARGUMENT_TYPE_INDEX_BUFFER_VIEW, 0, last == D3D12_INDIRECT_ARGUMENT_TYPE_DRAW_INDEXED);
  bool setsRoot = offer(D3D12_INDIRECT_ARGUMENT_TYPE_CONSTANT, kPicks, true);
  setsRoot |= offer(D3D12_INDIRECT_ARGUMENT_TYPE_CONSTANT_BUFFER_VIEW, kRootCbv, true);
  setsRoot |= offer(D3D12_INDIRECT_ARGUMENT_TYPE_SHADER_RESOURCE_VIEW, kRootSrv, true);
  setsRoot |= offer(D3D12_INDIRECT_ARGUMENT_TYPE_UNORDERED_ACCESS_VIEW, kRootUav, true);
  signature.arguments.push_back(world.spoilt(D3D12_INDIRECT_ARGUMENT_DESC{last}, 12));
  const D3D12_COMMAND_SIGNATURE_DESC desc = {signature.stride, static_cast<UINT>(signature.arguments.size()),
                                             signature.arguments.data()};
  Journal::note("  with " + textOf(signature.arguments));
  const auto root = random.oneIn(10) ? world.any(world.roots) : setsRoot ? world.scene.root : nullptr;
  signature.object = WEFT_CREATE(world, ID3D12CommandSignature, CreateCommandSignature, desc, root);
  if (signature.object) world.signatures.push_back(std::move(signature));
}

void createFence(World& world) {
  const auto fence = WEFT_CREATE(world, ID3D12Fence, CreateFence, 0, world.mostly(0));
  if (fence) world.fences.push_back({fence});
}

constexpr UINT kSceneParts = 3 + kProgramCount + D3D12_DESCRIPTOR_HEAP_TYPE_NUM_TYPES;

/// Replaces one part of the scene, and lets go of the old one.
void renew(World& world, UINT part) {
  Scene& scene = world.scene;
  const auto replace = [](auto& pool, auto& old, const auto& made) {
    check(made ? S_OK : E_FAIL);
    std::erase(pool.all, old);
    if (std::ranges::count(pool.all, made) == 0) pool.all.push_back(made);
    old = made;
  };
  const auto view = [&](UINT type) { return scene.heaps[type]->GetCPUDescriptorHandleForHeapStart(); };
  const auto target = [&](DXGI_FORMAT format, D3D12_RESOURCE_FLAGS flag) {
    return commit(world, Shape::Tex2D(format, 8, 8, 1, 1, 1, 0, flag));
  };
  if (part == 0) {
    const D3D12_SHADER_BYTECODE code = usualRootSignature();
    replace(world.roots, scene.root,
            WEFT_CREATE(world, ID3D12RootSignature, CreateRootSignature, 0, code.pShaderBytecode,
                        code.BytecodeLength));
  } else if (const UINT program = part - 1; program < kProgramCount) {
    replace(world.pipelines, scene.pipelines[program],
            createPipeline(world, Program{program}, scene.root.Get()));
  } else if (const UINT type = program - kProgramCount; type < scene.heaps.size()) {
    const D3D12_DESCRIPTOR_HEAP_DESC desc = describeDescriptorHeap(type);
    replace(world.descriptorHeaps, scene.heaps[type], createDescriptorHeap(world, desc));
    const UINT step = world.device->GetDescriptorHandleIncrementSize(desc.Type);
    // The last one stays unwritten.
    for (UINT i = 0; i + 1 < desc.NumDescriptors; ++i)
      describeSomething(world, type, {view(type).ptr + i * step}, true);
  } else if (part == kSceneParts - 2) {
    replace(world.textures, scene.target, target(kTargetFormat, D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET));
  } else {
    replace(world.textures, scene.depth, target(kDepthFormat, D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL));
  }
  if (!scene.depth) return;
  WEFT_CALL(world.device, CreateRenderTargetView, scene.target, nullptr,
            view(D3D12_DESCRIPTOR_HEAP_TYPE_RTV));
  WEFT_CALL(world.device, CreateDepthStencilView, scene.depth, nullptr, view(D3D12_DESCRIPTOR_HEAP_TYPE_DSV));
}

template <typename T>
void releaseOne(World& world, std::vector<T>& all) {
  if (all.empty()) return;
  std::swap(world.oneOf(all), all.back());
  if constexpr (requires { all.back().object; }) {
    Journal::note(textOf(all.back().object) + "->Release()");
  } else {
    Journal::note(textOf(all.back()) + "->Release()");
  }
  all.pop_back();
}

void askForFootprints(World& world) {
  const D3D12_RESOURCE_DESC desc = world.spoilt(textureShape(world), 2);
  const UINT count = 1 + world.random.below(3);
  std::vector<D3D12_PLACED_SUBRESOURCE_FOOTPRINT> layouts(count);
  std::vector<UINT> rows(count);
  std::vector<UINT64> rowBytes(count);
  UINT64 total = 0;
  const UINT64 before = world.heard();
  WEFT_CALL(world.device, GetCopyableFootprints, desc, world.mostly(0), count, 0, layouts.data(), rows.data(),
            rowBytes.data(), &total);
  if (total == UINT64_MAX) {
    EXPECT_GT(world.heard(), before);
    return;
  }
  UINT64 end = 0;
  for (UINT i = 0; i < count; ++i) {
    const auto& [offset, footprint] = layouts[i];
    EXPECT_GE(offset, end);
    EXPECT_EQ(offset % D3D12_TEXTURE_DATA_PLACEMENT_ALIGNMENT, 0U);
    EXPECT_EQ(footprint.RowPitch % D3D12_TEXTURE_DATA_PITCH_ALIGNMENT, 0U);
    EXPECT_GE(footprint.RowPitch, rowBytes[i]);
    end = offset + (UINT64{rows[i]} * footprint.Depth - 1) * footprint.RowPitch + rowBytes[i];
  }
  EXPECT_EQ(total, end);
}

void askForFeature(World& world) {
  Random& random = world.random;
  // The two that are left out hold pointers.
  const UINT feature = world.mostly(random.below(48));
  if (feature == D3D12_FEATURE_FEATURE_LEVELS || feature == D3D12_FEATURE_QUERY_META_COMMAND) return;
  for (UINT words = 1; words <= 16; ++words) {
    Words data(words);
    data[0] = world.mostly(random.below(120));
    data.back() = world.mostly(random.below(9));
    Journal::muted([&] { WEFT_CALL(world.device, CheckFeatureSupport, feature, data, 4 * words); });
  }
}

void accessResource(World& world) {
  const ComPtr<ID3D12Resource> resource = world.resource();
  if (!resource) return;
  void* data = &world;
  const HRESULT mapped = WEFT_CALL(resource, Map, world.mostly(0), nullptr, &data);
  EXPECT_EQ(data != nullptr, mapped == S_OK);
  const D3D12_RESOURCE_DESC desc = resource->GetDesc();
  if (desc.Dimension == D3D12_RESOURCE_DIMENSION_BUFFER) return;
  constexpr UINT kMostTexelBytes = 16;
  const UINT pitch = desc.Width * kMostTexelBytes;
  std::vector<std::byte> texels(size_t{pitch} * desc.Height * desc.DepthOrArraySize, std::byte{1});
  WEFT_CALL(resource, WriteToSubresource, world.mostly(0), world.box(desc), texels.data(), pitch,
            pitch * desc.Height);
  WEFT_CALL(resource, ReadFromSubresource, texels.data(), pitch, pitch * desc.Height, world.mostly(0),
            world.box(desc));
}

}  // namespace

void furnish(World& world) {
  commit(world, Shape::Buffer(kPage, D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS));
  commit(world, Shape::Buffer(kPage), D3D12_HEAP_TYPE_UPLOAD);
  createDescriptorHeap(world, {D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, 8});
  for (const UINT samples : {1, 1, 4})
    commit(world, Shape::Tex2D(DXGI_FORMAT_R8G8B8A8_UNORM, 8, 4, 2, 1, samples, 0,
                               D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET));
  for (int i = 0; i < 6; ++i) {
    createPlaced(world);
    commit(world, textureShape(world));
  }
  for (UINT part = 0; part < kSceneParts; ++part) renew(world, part);
  for (UINT type = 0; type < world.queryHeaps.size(); ++type) {
    createQueryHeap(world, type);
    createSignature(world);
    createFence(world);
  }
}

void createSomething(World& world) {
  Random& random = world.random;
  switch (random.below(12)) {
    case 0: return createHeap(world);
    case 1: createDescriptorHeap(world, world.spoilt(describeDescriptorHeap(random.below(4)), 2)); return;
    case 2: return createRootSignature(world);
    case 3: return createOddPipeline(world);
    case 4: return createQueryHeap(world, random.below(world.queryHeaps.size()));
    case 5: return createSignature(world);
    case 6: return createFence(world);
    case 7:
    case 8: return createPlaced(world);
    default: return createCommitted(world);
  }
}

void releaseSomething(World& world) {
  switch (world.random.below(16)) {
    case 0: return releaseOne(world, world.heaps.all);
    case 1: return releaseOne(world, world.descriptorHeaps.all);
    case 2: return releaseOne(world, world.roots.all);
    case 3: return releaseOne(world, world.pipelines.all);
    case 4: return releaseOne(world, world.allocators.all);
    case 5: return releaseOne(world, world.lists.all);
    case 6: return releaseOne(world, world.bundles.all);
    case 7: return releaseOne(world, world.queryHeaps[world.random.below(world.queryHeaps.size())].all);
    case 8: return releaseOne(world, world.signatures);
    case 9: return releaseOne(world, world.fences);
    case 10: return releaseOne(world, world.textures.all);
    case 11:
    case 12: return releaseOne(world, world.buffers.all);
    default: return renew(world, world.random.below(kSceneParts));
  }
}

void askSomething(World& world) {
  world.random.pick({askForFootprints, askForFootprints, askForFeature, accessResource, accessResource})(
      world);
}

}  // namespace weft::test
