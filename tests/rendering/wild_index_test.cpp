// Seeded wild indices into vertex, index and constant buffers, arrays, shared memory and views of all kinds.
//
// A view is a window in a resource of random words. Whole resources are held to a model, so a word that is
// read or written outside the window shows.
#include <d3d11_1.h>

#include <optional>

#include "rendering/any_texture.h"
#include "rendering/geometry_stages.h"
#include "rendering/old_lavapipe.h"
#include "rendering/unordered.h"
#include "support/random.h"

namespace weft::test {
namespace {

constexpr UINT kGroups = 12, kGroupSize = 32, kThreads = kGroups * kGroupSize;

Words randomWords(Random& random, size_t count) {
  return tabulate(count, [&](uint32_t) { return random.bits(); });
}

/// An index near either end of `size` elements, a wild one, or one that a product wraps back among them.
uint32_t wildIndex(Random& random, uint32_t size) {
  const uint32_t near = random.below(size + 8) - 4;
  if (random.oneIn(6)) return random.wildNumber();
  return random.oneIn(6) ? near + (1U << (24 + random.below(8))) : near;
}

/// Generated code has a path for each way in which the lanes' addresses can be related.
enum class Pattern : uint8_t { Scattered, Consecutive, Uniform };

/// Addresses for the threads of a dispatch, and the shader that hands each its own as `a`.
struct Addresses {
  Addresses(Random& random, Pattern how, std::array<uint32_t, 3> sizes) : pattern(how) {
    for (UINT thread = 0; thread < kThreads; ++thread) {
      Uint4 address = {};
      for (size_t axis = 0; axis < sizes.size() && sizes[axis] != 0; ++axis)
        address[axis] =
            axis == 0 || random.oneIn(3) ? wildIndex(random, sizes[axis]) : random.below(sizes[axis]);
      // Scattered addresses may turn out to be consecutive.
      if (thread % kGroupSize != 0 && (how != Pattern::Scattered || thread < kThreads / 3)) {
        address = all.back();
        address[0] += how != Pattern::Uniform;
      }
      all.push_back(address);
    }
  }

  std::string shader(const std::string& declarations, const std::string& body) const {
    constexpr const char* kChoices[] = {"addresses[id]", "addresses[group * 32] + uint4(i, 0, 0, 0)",
                                        "addresses[group * 32]"};
    return declarations + R"(
      StructuredBuffer<uint4> addresses : register(t0);
      RWStructuredBuffer<uint4> results : register(u0);
      [numthreads(32, 1, 1)]
      void main(uint id : SV_DispatchThreadID, uint group : SV_GroupID, uint i : SV_GroupIndex) {
        uint4 a = )" +
           kChoices[static_cast<size_t>(pattern)] + ";\n" + body + "}";
  }

  Pattern pattern;
  std::vector<Uint4> all;
};

Pattern patternOf(uint32_t seed) { return static_cast<Pattern>(seed % 3); }

template <typename T>
testing::AssertionResult same(const std::vector<T>& actual, const std::vector<T>& expected) {
  const auto [got, wanted] = std::ranges::mismatch(actual, expected);
  if (got == actual.end() && wanted == expected.end()) return testing::AssertionSuccess();
  if (got == actual.end() || wanted == expected.end())
    return testing::AssertionFailure() << "the sizes differ";
  return testing::AssertionFailure() << "element " << got - actual.begin() << " is "
                                     << testing::PrintToString(*got) << ", not "
                                     << testing::PrintToString(*wanted);
}

struct MemoryKind {
  const char* type;  ///< Of the shader resource. RW makes it that of the unordered view.
  UINT components;
  DXGI_FORMAT format;
  UINT axes = 0;  ///< 0 for a buffer.

  bool isRaw() const { return format == DXGI_FORMAT_R32_TYPELESS; }
  bool hasAtomics() const { return format != DXGI_FORMAT_R32G32B32A32_UINT; }
  /// From one address to the next.
  UINT stepWords() const { return isRaw() ? 1 : components; }

  /// Defines LOAD(memory), STORE(memory, value) and ADD(memory) at the address `a`.
  std::string macros() const {
    if (isRaw()) {
      return "#define LOAD(m) m.Load4(a.x * 4)\n#define STORE(m, v) m.Store4(a.x * 4, v)\n"
             "#define ADD(m) m.InterlockedAdd(a.x * 4, 1)\n";
    }
    const std::string element = axes == 0 ? "m[a.x]" : axes == 1 ? "m[a.xy]" : "m[a.xyz]";
    const std::string loaded = components == 1   ? "uint4(" + element + ", 0, 0, 0)"
                               : components == 3 ? "uint4(" + element + ", 0)"
                                                 : element;
    return "#define LOAD(m) " + loaded + "\n#define STORE(m, v) " + element + " = v." +
           std::string("xyzw", components) + "\n#define ADD(m) " +
           (hasAtomics() ? "InterlockedAdd(" + element + (components == 1 ? "" : ".x") + ", 1)" : "") + "\n";
  }
};

constexpr MemoryKind kMemoryKinds[] = {{"ByteAddressBuffer", 4, DXGI_FORMAT_R32_TYPELESS},
                                       {"StructuredBuffer<uint>", 1, DXGI_FORMAT_UNKNOWN},
                                       {"StructuredBuffer<uint3>", 3, DXGI_FORMAT_UNKNOWN},
                                       {"Buffer<uint>", 1, DXGI_FORMAT_R32_UINT},
                                       {"Buffer<uint4>", 4, DXGI_FORMAT_R32G32B32A32_UINT},
                                       {"Texture1DArray<uint>", 1, DXGI_FORMAT_R32_UINT, 1},
                                       {"Texture2DArray<uint>", 1, DXGI_FORMAT_R32_UINT, 2},
                                       {"Texture3D<uint>", 1, DXGI_FORMAT_R32_UINT, 3}};

/// Some elements of a buffer, or some slices of the middle level of a texture.
struct Window {
  Window(Random& random, const MemoryKind& of) : kind(of) {
    if (kind.axes == 0) {
      first = 4 * random.below(3);
      sizes[0] = 1 + random.below(100);
      words = randomWords(random, (first + sizes[0] + 4 * random.below(3)) * kind.stepWords());
      return;
    }
    first = random.below(2);
    const UINT count = 1 + random.below(3);
    const UINT slices = first + count + random.below(2);
    texture = {.axes = kind.axes, .size = {4 + random.below(140), 1, 1}, .mips = 3};
    if (kind.axes > 1) texture.size[1] = 2 + random.below(8);
    (kind.axes == 3 ? texture.size[2] : texture.slices) = kind.axes == 3 ? 2 * slices : slices;
    sizes = {texture.edge(0, 1), texture.edge(1, 1), 0};
    sizes[std::min(kind.axes, 2U)] = count;
    words = randomWords(random, texture.start(texture.subresources()) / 4);
  }

  /// Where a component of an address lies in `words`, if it is in the window.
  std::optional<size_t> locate(const Uint4& a, UINT component) const {
    if (component >= kind.components) return std::nullopt;
    // A raw address is in bytes, and each of its words is in bounds or not by itself (§22.4.10).
    const size_t x = kind.isRaw() ? a[0] * 4 / 4 + component : a[0];
    if (x >= sizes[0] || (sizes[1] != 0 && a[1] >= sizes[1]) || (sizes[2] != 0 && a[2] >= sizes[2]))
      return std::nullopt;
    if (kind.axes == 0) return (first + x) * kind.stepWords() + (kind.isRaw() ? 0 : component);
    if (kind.axes == 3) return texture.start(1) / 4 + (size_t{first + a[2]} * sizes[1] + a[1]) * sizes[0] + x;
    const size_t slice = texture.start((first + a[kind.axes]) * texture.mips + 1) / 4;
    return slice + (kind.axes == 2 ? a[1] * sizes[0] : 0) + x;
  }

  D3D11_UNORDERED_ACCESS_VIEW_DESC unorderedView() const {
    D3D11_UNORDERED_ACCESS_VIEW_DESC desc = {kind.format, D3D11_UAV_DIMENSION_BUFFER};
    desc.Buffer = {first, sizes[0], kind.isRaw() ? UINT{D3D11_BUFFER_UAV_FLAG_RAW} : 0};
    if (kind.axes == 0) return desc;
    constexpr D3D11_UAV_DIMENSION kDimensions[] = {D3D11_UAV_DIMENSION_TEXTURE1DARRAY,
                                                   D3D11_UAV_DIMENSION_TEXTURE2DARRAY,
                                                   D3D11_UAV_DIMENSION_TEXTURE3D};
    return CD3D11_UNORDERED_ACCESS_VIEW_DESC(kDimensions[kind.axes - 1], kind.format, 1, first,
                                             sizes[std::min(kind.axes, 2U)]);
  }

  /// Of a buffer.
  D3D11_SHADER_RESOURCE_VIEW_DESC shaderView() const {
    D3D11_SHADER_RESOURCE_VIEW_DESC desc = {kind.format, D3D11_SRV_DIMENSION_BUFFEREX};
    desc.BufferEx = {first, sizes[0], kind.isRaw() ? UINT{D3D11_BUFFEREX_SRV_FLAG_RAW} : 0};
    return desc;
  }

  const MemoryKind& kind;
  AnyTexture texture;
  UINT first = 0;
  std::array<UINT, 3> sizes = {};  ///< 0 for a coordinate that the view lacks.
  Words words;
};

class WildIndices : public UnorderedTest {
 protected:
  /// A new resource that holds the window's words.
  Unordered makeCopy(const Window& window, UINT flags = 0) {
    const MemoryKind& kind = window.kind;
    D3D11_UNORDERED_ACCESS_VIEW_DESC view = window.unorderedView();
    if (kind.axes != 0)
      return makeUnordered(window.texture.make(*this, D3D11_BIND_UNORDERED_ACCESS, window.words.data()).Get(),
                           &view);
    const Unordered whole = makeElements(window.words, 4 * kind.stepWords(), kind.format, view.Buffer.Flags);
    view.Buffer.Flags |= flags;
    return makeUnordered(whole.resource.Get(), &view);
  }

  Words wordsOf(const Window& window, const Unordered& copy) {
    if (window.kind.axes == 0) return contents(copy);
    Words words(window.words.size());
    window.texture.read(*this, copy.resource.Get(), words.data());
    return words;
  }

  /// Returns `results`, which has two for each thread. `views` are bound from u1 on.
  std::vector<Uint4> run(const Addresses& addresses, const std::string& declarations, const std::string& body,
                         std::vector<Unordered> views = {}, UINT count = 0) {
    const auto source = makeView(makeElements(addresses.all, sizeof(Uint4)).resource.Get());
    context->CSSetShaderResources(0, 1, source.GetAddressOf());
    views.insert(views.begin(), makeElements(std::vector<Uint4>(size_t{2} * kThreads), sizeof(Uint4)));
    dispatch(addresses.shader(declarations, body), views, {kGroups, 1, 1}, count);
    return contents<Uint4>(views[0]);
  }
};
WEFT_ON_EVERY_ADAPTER(WildIndices);

// §22.4.8 to §22.4.13, §22.17
TEST_P(WildIndices, OutsideAViewLoadsGiveZeroAndStoresAndAtomicsDoNothing) {
  for (const uint32_t seed : seeds(3 * std::size(kMemoryKinds))) {
    Random random(seed);
    const MemoryKind& kind = kMemoryKinds[seed % std::size(kMemoryKinds)];
    SCOPED_TRACE("seed " + std::to_string(seed) + ", " + kind.type);
    const Window window(random, kind);
    // Mesa 25.0 treats a storage view of one slice as a plane, and ignores the third coordinate.
    if (window.sizes[2] == 1 && onOldLavapipe(*this)) continue;
    const Addresses addresses(random, patternOf(seed), window.sizes);

    const std::vector copies = {makeCopy(window), makeCopy(window), makeCopy(window)};
    const std::string type = kind.type;
    std::string declarations = kind.macros();
    for (const char* name : {" loaded : register(u1);", " stored : register(u2);", " added : register(u3);"})
      declarations.append("RW").append(type).append(name);
    if (kind.axes == 0) {
      const D3D11_SHADER_RESOURCE_VIEW_DESC desc = window.shaderView();
      context->CSSetShaderResources(1, 1, makeView(makeCopy(window).resource.Get(), &desc).GetAddressOf());
      declarations += type + " source : register(t1);";
    } else {
      declarations += "\n#define source loaded\n";
    }
    // Threads that store to one word store one value.
    const std::vector<Uint4> results = run(addresses, declarations, R"(
      results[2 * id] = LOAD(loaded);
      results[2 * id + 1] = LOAD(source);
      uint4 value = ((a.x + uint4(0, 1, 2, 3)) & 0xFFF) + (a.y << 12) + (a.z << 16);
      STORE(stored, value);
      ADD(added);)",
                                           copies);

    std::vector<Uint4> loaded;
    Words stored = window.words, added = window.words;
    for (const Uint4& a : addresses.all) {
      Uint4 value = {};
      for (UINT c = 0; c < value.size(); ++c) {
        const std::optional<size_t> word = window.locate(a, c);
        if (!word) continue;
        value[c] = window.words[*word];
        stored[*word] = ((a[0] + c) & 0xFFF) + (a[1] << 12) + (a[2] << 16);
        added[*word] += c == 0 && kind.hasAtomics();
      }
      loaded.insert(loaded.end(), 2, value);
    }
    EXPECT_TRUE(same(results, loaded));
    EXPECT_TRUE(same(wordsOf(window, copies[1]), stored));
    EXPECT_TRUE(same(wordsOf(window, copies[2]), added));
  }
}

// §22.4.6
TEST_P(WildIndices, ASliceOrLevelOutsideATextureLoadsZeroWhateverItsLowBitsAre) {
  const AnyTexture shape = {.size = {2, 2, 1}, .slices = 2, .mips = 2};
  const Words ones(shape.start(shape.subresources()) / 4, 1);
  const auto view = makeView(shape.make(*this, D3D11_BIND_SHADER_RESOURCE, ones.data()).Get());
  context->CSSetShaderResources(0, 1, view.GetAddressOf());
  const Unordered results = makeElements(std::vector<Uint4>(32), sizeof(Uint4));
  dispatch(R"(Texture2DArray<uint> t; RWStructuredBuffer<uint4> o;
    [numthreads(32, 1, 1)] void main(uint i : SV_GroupIndex) {
      int n = 1 << i;
      o[i] = uint4(t.Load(int4(n, 0, 0, 0)), t.Load(int4(0, n, 0, 0)), t.Load(int4(0, 0, n, 0)), t.Load(int4(0, 0, 0, n)));
    })",
           {results});
  EXPECT_EQ(contents<Uint4>(results),
            tabulate(32, [](uint32_t i) { return i == 0 ? Uint4{1, 1, 1, 1} : Uint4{}; }));
}

// §22.17.17 and §22.17.18: a counter wraps, and is not held to its view.
TEST_P(WildIndices, CountersRunPastTheirViewsAndTheElementsThereAreNotTouched) {
  for (const uint32_t seed : seeds(6)) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Random random(seed);
    const Window window(random, kMemoryKinds[1]);
    // All ones would keep the count that the view has.
    const UINT count =
        std::min(random.oneIn(2) ? wildIndex(random, window.sizes[0]) : -random.below(kThreads), ~1U);
    const std::vector copies = {makeCopy(window, D3D11_BUFFER_UAV_FLAG_APPEND),
                                makeCopy(window, D3D11_BUFFER_UAV_FLAG_APPEND)};
    std::vector<Uint4> results = run(
        Addresses(random, Pattern::Uniform, {}),
        "AppendStructuredBuffer<uint> up : register(u1); ConsumeStructuredBuffer<uint> down : register(u2);",
        "up.Append(7); results[2 * id] = down.Consume();", copies, count);

    Words appended = window.words;
    std::vector<Uint4> consumed(results.size());
    for (UINT i = 0; i < kThreads; ++i) {
      if (const auto word = window.locate({count + i}, 0)) appended[*word] = 7;
      if (const auto word = window.locate({count - 1 - i}, 0)) consumed[i].fill(window.words[*word]);
    }
    EXPECT_TRUE(same(contents(copies[0]), appended));
    std::ranges::sort(results);
    std::ranges::sort(consumed);
    EXPECT_TRUE(same(results, consumed));
    const ComPtr<ID3D11Buffer> counts = makeBuffer(0, Words(2));
    for (UINT i = 0; i < 2; ++i) context->CopyStructureCount(counts.Get(), 4 * i, copies[i].view.Get());
    EXPECT_EQ(read(counts.Get()).all<uint32_t>(), (Words{count + kThreads, count - kThreads}));
  }
}

// §7.5
TEST_P(WildIndices, ConstantsOutsideTheBoundWindowOrTheTableAreZero) {
  constexpr UINT kDeclared = 48;
  ComPtr<ID3D11DeviceContext1> windowing;
  check(context.As(&windowing));
  for (const uint32_t seed : seeds(6)) {
    Random random(seed);
    const Words words = randomWords(random, size_t{4} * 16 * (1 + random.below(5)));
    const UINT first = 16 * random.below(2), count = 16 * (1 + random.below(kDeclared / 16));
    windowing->CSSetConstantBuffers1(0, 1, makeBuffer(D3D11_BIND_CONSTANT_BUFFER, words).GetAddressOf(),
                                     &first, &count);
    const Addresses addresses(random, patternOf(seed), {seed % 2 == 0 ? kDeclared : 3});
    std::vector<Uint4> expected;
    for (const Uint4& a : addresses.all) {
      Uint4 constant = {};
      const size_t word = 4 * (size_t{first} + a[0]);
      if (a[0] < count && word < words.size()) std::copy_n(&words[word], 4, constant.begin());
      expected.insert(expected.end(), {constant, {a[0] < 3 ? 11 + a[0] : 0}});
    }
    EXPECT_TRUE(same(run(addresses, "uint4 constants[48]; static const uint table[3] = {11, 12, 13};",
                         "results[2 * id] = constants[a.x]; results[2 * id + 1].x = table[a.x];"),
                     expected))
        << "seed " << seed;
  }
}

TEST_P(WildIndices, AnOffsetOutsideItsStructureReachesNoOther) {
  constexpr UINT kWords = 3;
  for (const uint32_t seed : seeds(3)) {
    Random random(seed);
    const Window window(random, kMemoryKinds[2]);
    const Addresses addresses(random, patternOf(seed), {kWords, window.sizes[0]});
    const std::vector copies = {makeCopy(window), makeCopy(window)};
    const std::vector<Uint4> results =
        run(addresses,
            "struct Row { uint words[3]; };"
            "RWStructuredBuffer<Row> loaded : register(u1); RWStructuredBuffer<Row> stored : register(u2);",
            "results[2 * id].x = loaded[a.y].words[a.x]; stored[a.y].words[a.x] = 7;", copies);
    std::vector<Uint4> loaded;
    Words stored = window.words;
    for (const Uint4& a : addresses.all) {
      // The offset is in bytes.
      const std::optional<size_t> word = window.locate({a[1]}, a[0] * 4 / 4);
      if (word) stored[*word] = 7;
      loaded.insert(loaded.end(), {{word ? window.words[*word] : 0}, {}});
    }
    EXPECT_TRUE(same(results, loaded)) << "seed " << seed;
    EXPECT_TRUE(same(contents(copies[1]), stored)) << "seed " << seed;
  }
}

// Each point of a patch holds an index, which the hull, domain and geometry shaders use in turn.
TEST_P(WildIndices, VerticesOutsideAPatchOrPrimitiveAreZero) {
  const std::string shaders = R"(
    struct Point { uint4 data : DATA; };
    struct Factors { float edges[2] : SV_TessFactor; };
    Factors constants() { return (Factors)1; }
    [domain("isoline")] [partitioning("integer")] [outputtopology("line")] [outputcontrolpoints(3)]
    [patchconstantfunc("constants")]
    Point hull(InputPatch<Point, 3> p, uint i : SV_OutputControlPointID) {
      return (Point)uint4(p[0].data.x, p[p[0].data.x].data.y, 20 + i, 0);
    }
    [domain("isoline")] Point domain(Factors f, float2 at : SV_DomainLocation, OutputPatch<Point, 3> p) {
      return (Point)uint4(p[0].data.xy, p[p[0].data.x].data.z, 30 + at.x);
    }
    [maxvertexcount(1)] void main(line Point v[2], inout PointStream<Point> stream) {
      stream.Append((Point)uint4(v[0].data.xyz, v[v[0].data.x].data.w));
    })";
  useVertexShader("uint4 main(uint4 data : DATA) : DATA { return data; }",
                  {{"DATA", 0, DXGI_FORMAT_R32G32_UINT}});
  useTessellation(*this, shaders);
  useStreamOutput(*this, compile(shaders, "main", "gs_5_0"), streamingData(4));
  context->IASetPrimitiveTopology(patchList(3));
  for (const uint32_t seed : seeds(2)) {
    Random random(seed);
    Words points;
    std::vector<Uint4> expected;
    for (int patch = 0; patch < 100; ++patch) {
      const uint32_t i = wildIndex(random, 3);
      points.insert(points.end(), {i, 10, i, 11, i, 12});
      expected.push_back({i, i < 3 ? 10 + i : 0, i < 3 ? 20 + i : 0, i < 2 ? 30 + i : 0});
    }
    const auto output = makeBuffer(D3D11_BIND_STREAM_OUTPUT, std::vector<Uint4>(expected.size()));
    useStreamBuffers(*this, {output.Get()});
    useVertices(0, points, 2 * sizeof(uint32_t));
    context->Draw(3 * expected.size(), 0);
    EXPECT_TRUE(same(read(output.Get()).all<Uint4>(), expected)) << "seed " << seed;
  }
}

TEST_P(WildIndices, OutsideAnArrayOrSharedMemoryReadsGiveZeroAndWritesDoNothing) {
  for (const uint32_t seed : seeds(6)) {
    Random random(seed);
    const Addresses addresses(random, patternOf(seed), {seed % 2 == 0 ? kGroupSize : 6});
    const std::vector<Uint4> results = run(addresses, R"(
      groupshared uint before[32];
      groupshared uint2 pairs[32];
      groupshared uint sums[32];
      groupshared uint after[32];)",
                                           R"(
      uint low[2] = {1, 2}, array[6] = {10, 11, 12, 13, 14, 15}, high[2] = {3, 4};
      low[i & 1] += 100;
      high[i & 1] += 100;
      array[a.x] += 50;
      results[2 * id] = uint4(low[0] + low[1], high[0] + high[1], array[a.x], array[i % 6]);

      before[i] = after[i] = 5;
      pairs[i] = sums[i] = 6;
      GroupMemoryBarrierWithGroupSync();
      pairs[a.x] = a.x + 100;
      InterlockedAdd(sums[a.x], 1);
      GroupMemoryBarrierWithGroupSync();
      results[2 * id + 1] = uint4(before[i] + after[i], pairs[a.x].y, pairs[i].x, sums[i]);)");

    std::vector<Uint4> expected;
    for (UINT id = 0; id < kThreads; ++id) {
      const UINT a = addresses.all[id][0], i = id % kGroupSize;
      const auto group = addresses.all.begin() + (id - i);
      const auto hits = static_cast<UINT>(
          std::count_if(group, group + kGroupSize, [&](const Uint4& each) { return each[0] == i; }));
      expected.push_back({103, 107, a < 6 ? 60 + a : 0, 10 + i % 6 + (a == i % 6 ? 50 : 0)});
      const UINT outside = GetParam() == Adapter::Gpu ? results[2 * id + 1][1] : 0;  // Undefined (§22.4.12).
      expected.push_back({10, a < kGroupSize ? a + 100 : outside, hits != 0 ? i + 100 : 6, 6 + hits});
    }
    EXPECT_TRUE(same(results, expected)) << "seed " << seed;
  }
}

/// A vertex buffer of random words, bound with any stride and offset.
struct WildStream {
  explicit WildStream(Random& random)
      : words(randomWords(random, 1 + random.below(200))),
        stride(random.pick({0U, 4U, 8U, 12U, 16U, 20U, 256U, 2044U, 2048U})),
        offset(random.oneIn(6) ? random.wildNumber() & ~3U : 4 * random.below(8)) {}

  /// The arithmetic wraps (§8.19.1). Out of bounds, what the format lacks keeps its fill (§8.19.2).
  Uint4 fetch(uint32_t element, uint32_t elementOffset, UINT components) const {
    Uint4 value = {0, 0, 0, 1};
    const size_t word = (size_t{offset} + (elementOffset + stride * element)) / 4;
    if (word + components <= words.size()) std::copy_n(&words[word], components, value.begin());
    return value;
  }

  /// Whether each component is a word of the buffer, or a fill.
  bool mayGive(const Uint4& value) const {
    return std::ranges::all_of(
        value, [&](uint32_t word) { return word <= 1 || std::ranges::count(words, word) != 0; });
  }

  Words words;
  UINT stride;
  UINT offset;
};

TEST_P(WildIndices, VerticesAndIndicesOutsideTheirBuffersAreZero) {
  constexpr UINT kCount = 40, kInstances = 4;
  const std::string shader = "void main(inout uint4 a : DATA0, inout uint4 b : DATA1) {}";
  useStreamOutput(*this, compile(shader, "main", "vs_5_0"),
                  {{{0, "DATA", 0, 0, 4, 0}, {0, "DATA", 1, 0, 4, 0}}});
  context->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_POINTLIST);
  for (const uint32_t seed : seeds(40)) {
    Random random(seed);
    const UINT stepRate = random.pick({0U, 1U, 3U, ~0U});
    useVertexShader(shader,
                    {{"DATA", 0, DXGI_FORMAT_R32G32B32_UINT, 0, 4},
                     {"DATA", 1, DXGI_FORMAT_R32_UINT, 1, 0, D3D11_INPUT_PER_INSTANCE_DATA, stepRate}});
    const WildStream vertices(random), instances(random);
    useVertices(0, vertices.words, vertices.stride, vertices.offset);
    useVertices(1, instances.words, instances.stride, instances.offset);

    const bool wide = random.oneIn(2);
    const uint32_t cut = wide ? ~0U : 0xFFFF;
    const Words indices =
        tabulate(1 + random.below(2 * kCount), [&](uint32_t) { return wildIndex(random, 30) & cut; });
    const std::vector<uint16_t> narrow(indices.begin(), indices.end());
    const auto start = [&] { return random.oneIn(2) ? 0 : wildIndex(random, 4); };
    const UINT indexBytes = wide ? 4 : 2;
    const UINT skipped = start() % (1U << 28), firstIndex = start();
    useIndices(wide ? Bytes(indices) : Bytes(narrow), wide ? DXGI_FORMAT_R32_UINT : DXGI_FORMAT_R16_UINT,
               skipped * indexBytes);

    const bool indexed = !random.oneIn(4);
    const UINT baseVertex = start(), firstInstance = start();
    std::vector<Uint4> expected;
    for (UINT instance = 0; instance < kInstances; ++instance) {
      for (UINT i = 0; i < kCount; ++i) {
        const size_t position = size_t{skipped} + (firstIndex + i) % ((size_t{1} << 32) / indexBytes);
        const UINT index = !indexed ? i : position < indices.size() ? indices[position] : 0;
        if (index == cut) continue;
        expected.push_back(vertices.fetch(baseVertex + index, 4, 3));
        expected.push_back(instances.fetch(firstInstance + (stepRate != 0 ? instance / stepRate : 0), 0, 1));
      }
    }
    const size_t fetched = expected.size();
    expected.resize(size_t{2} * kCount * kInstances + 1, {9, 9, 9, 9});

    const auto output = makeBuffer(D3D11_BIND_STREAM_OUTPUT, std::vector(expected.size(), Uint4{9, 9, 9, 9}));
    useStreamBuffers(*this, {output.Get()});
    indexed ? context->DrawIndexedInstanced(kCount, kInstances, firstIndex, static_cast<INT>(baseVertex),
                                            firstInstance)
            : context->DrawInstanced(kCount, kInstances, baseVertex, firstInstance);
    const std::vector<Uint4> results = read(output.Get()).all<Uint4>();
    // Vulkan does not define how a vertex's address wraps, only that it stays in its buffer.
    for (size_t i = 0; GetParam() == Adapter::Gpu && i < fetched; ++i) {
      if ((i % 2 == 0 ? vertices : instances).mayGive(results[i])) expected[i] = results[i];
    }
    EXPECT_TRUE(same(results, expected)) << "seed " << seed;
  }
}

/// Their pages take no memory until they are touched.
class LargestResources : public UnorderedTest {
 protected:
  void SetUp() override {
    if (GetParam() == Adapter::Gpu) GTEST_SKIP() << "A GPU would have to find the memory.";
  }
};
WEFT_ON_EVERY_ADAPTER(LargestResources);

TEST_P(LargestResources, TheLastElementOfABufferOf2GiBIsReachedAndNoneAfterIt) {
  constexpr UINT kElements = (1U << 27) - 1;
  for (const DXGI_FORMAT format : {DXGI_FORMAT_UNKNOWN, DXGI_FORMAT_R32G32B32A32_UINT}) {
    const bool structured = format == DXGI_FORMAT_UNKNOWN;
    const CD3D11_BUFFER_DESC desc(
        16 * kElements, D3D11_BIND_UNORDERED_ACCESS | D3D11_BIND_SHADER_RESOURCE, D3D11_USAGE_DEFAULT, 0,
        structured ? D3D11_RESOURCE_MISC_BUFFER_STRUCTURED : 0, structured ? 16 : 0);
    ComPtr<ID3D11Buffer> buffer;
    check(device->CreateBuffer(&desc, nullptr, &buffer));
    const CD3D11_UNORDERED_ACCESS_VIEW_DESC written(D3D11_UAV_DIMENSION_BUFFER, format, 0, kElements);
    std::string start = structured ? "StructuredBuffer<uint4> m;" : "Buffer<uint4> m;";
    start += "[numthreads(32, 1, 1)] void main(uint i : SV_GroupIndex) { uint a = (1 << 27) - 21 + i;";
    dispatch("RW" + start + "m[a] = i + 1; }", {makeUnordered(buffer.Get(), &written)});

    const CD3D11_SHADER_RESOURCE_VIEW_DESC viewed(D3D11_SRV_DIMENSION_BUFFER, format, 0, kElements);
    context->CSSetShaderResources(0, 1, makeView(buffer.Get(), &viewed).GetAddressOf());
    const Unordered results = makeWords(Words(32));
    dispatch("RWStructuredBuffer<uint> r;" + start + "r[i] = m[a].w; }", {results});
    EXPECT_EQ(contents(results), tabulate(32, [](uint32_t i) { return i < 20 ? i + 1 : 0; }));
  }
}

// Rows of 512 bytes are padded, which takes the last slice past 2^31 bytes.
TEST_P(LargestResources, TheLastTexelOfATextureOf2GiBIsStoredLoadedAndFiltered) {
  const ComPtr<ID3D11Texture2D> texture =
      makeTexture(CD3D11_TEXTURE2D_DESC(DXGI_FORMAT_R8G8B8A8_UNORM, 128, 16384, 255, 1,
                                        D3D11_BIND_UNORDERED_ACCESS | D3D11_BIND_SHADER_RESOURCE));
  dispatch(R"(RWTexture2DArray<unorm float4> t;
    [numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex) { t[uint3(127, 16383, 254 + i)] = i == 0; })",
           {makeUnordered(texture.Get())});
  context->CSSetShaderResources(0, 1, makeView(texture.Get()).GetAddressOf());
  const Unordered results = makeElements(Float4(), sizeof(Float4));
  dispatch(R"(Texture2DArray t; SamplerState s; RWStructuredBuffer<float4> r;
    [numthreads(1, 1, 1)] void main() {
      r[0] = float4(t.Load(int4(127, 16383, 254, 0)).x, t.Load(int4(127, 16383, 255, 0)).x,
                    t.SampleLevel(s, float3(127.0 / 128, 1, 1e9), 0).x, t.Gather(s, float3(1, 1, 254)).y);
    })",
           {results});
  EXPECT_EQ(contents<Float4>(results)[0], (Float4{1, 0, 0.5F, 1}));
}

}  // namespace
}  // namespace weft::test
