// Seeded random textures, samplers and instructions: the compiled routines against the reference sampler, and
// against each other at every width, with tame operands and with wild ones. WEFT_TEST_CASES sets how many
// cases each test draws.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <random>

#include "cpu/texture/routine_key.h"
#include "cpu/texture/test_rig.h"
#include "pipeline/host_resource.h"
#include "reference/sampler.h"

namespace weft::cpu::texture {
namespace {

using core::AddressMode;
using core::Filter;
using core::ViewDimension;
using format::Format;
using format::Texel;
using shader::ResourceDimension;

constexpr uint32_t kLanes = 160;
constexpr uint32_t kQuad = 4;

struct Kind {
  ViewDimension view;
  ResourceDimension declared;
  core::Dimension resource;
};
constexpr Kind k2D = {ViewDimension::Texture2D, ResourceDimension::Texture2D, core::Dimension::Texture2D};
constexpr Kind k2DArray = {ViewDimension::Texture2DArray, ResourceDimension::Texture2DArray,
                           core::Dimension::Texture2D};
constexpr Kind k1D = {ViewDimension::Texture1D, ResourceDimension::Texture1D, core::Dimension::Texture1D};
constexpr Kind k1DArray = {ViewDimension::Texture1DArray, ResourceDimension::Texture1DArray,
                           core::Dimension::Texture1D};
constexpr Kind k3D = {ViewDimension::Texture3D, ResourceDimension::Texture3D, core::Dimension::Texture3D};
constexpr Kind kCube = {ViewDimension::TextureCube, ResourceDimension::TextureCube,
                        core::Dimension::Texture2D};
constexpr Kind kCubeArray = {ViewDimension::TextureCubeArray, ResourceDimension::TextureCubeArray,
                             core::Dimension::Texture2D};

/// What a test draws its cases from.
struct Choices {
  std::vector<Kind> kinds;
  std::vector<SampleKind> operations;
  std::vector<Format> formats;
};

std::vector<Format> formatsWith(format::Capability capability) {
  std::vector<Format> formats;
  for (const format::FormatInfo& row : format::allFormats()) {
    if (row.supports(capability)) formats.push_back(row.format);
  }
  return formats;
}

class Case {
 public:
  Case(uint32_t seed, const Choices& choices) : random_(seed) {
    const Kind kind = pick(choices.kinds);
    shape_ = shapeOf(kind.declared);
    op = {
        .kind = pick(choices.operations), .dimension = kind.declared, .hasOffset = !shape_.cube && oneIn(4)};
    if (op.kind == SampleKind::Gather) op.gatherChannel = below(4);
    Format format = pick(choices.formats);
    while (shape_.axes == 1 && format::info(format).isCompressed()) format = pick(choices.formats);
    drawResource(kind, format);
    drawView(kind, format);
    drawSampler();
    for (uint32_t quad = 0; quad < kLanes / kQuad; ++quad) drawQuad();
  }

  /// Whether the reference gives `actual` for a lane. The level of detail may be a step off, as the
  /// logarithms differ.
  testing::AssertionResult agrees(uint32_t lane, const Texel& actual) const {
    const core::SamplerDesc& state = sampler->desc();
    if (state.anisotropic && tapCountIsOnEdge(lane)) return testing::AssertionSuccess();
    for (const float nudge : {0.0F, -1.0F / kOne, 1.0F / kOne}) {
      if (isClose(expected(lane, nudge), actual)) return testing::AssertionSuccess();
    }
    const auto print = [](const auto& value) { return testing::PrintToString(value); };
    return testing::AssertionFailure()
           << format::info(view->desc().format).name << ", operation " << int(op.kind) << ", shape "
           << int(op.dimension) << ", lane " << lane << " at " << print(lanes[lane].coordinates) << " gives "
           << print(format::toColor(actual)) << ", not " << print(format::toColor(expected(lane, 0)));
  }

  /// Puts NaN, infinities, denormals and huge numbers in about one operand in `rarity` of every second quad.
  std::vector<Lane> poisonedLanes(uint32_t rarity) {
    const std::vector<float> poisons = {NAN,   -NAN,  INFINITY, -INFINITY, 3e38F,  -3e38F, 1e20F, 3e9F,
                                        -1e7F, 65.5F, -1e-30F,  -1e-40F,   -1e-9F, 0,      1};
    std::vector<Lane> result = lanes;
    for (uint32_t lane = 0; lane < kLanes; ++lane) {
      auto words = std::bit_cast<std::array<float, sizeof(Lane) / sizeof(float)>>(result[lane]);
      for (float& word : words) word = lane & kQuad && oneIn(rarity) ? pick(poisons) : word;
      result[lane] = std::bit_cast<Lane>(words);
    }
    return result;
  }

  /// Whether the specification says what a lane gives, closely enough for the reference to be the measure.
  bool isDefined(uint32_t lane) const {
    const reference::SampleRequest request = requestOf(lane);
    const auto within = [&](const auto& vector, float limit) {
      return std::all_of(vector.begin(), vector.begin() + shape_.coordinates(),
                         [&](float value) { return std::abs(value) <= limit; });
    };
    if (!usesSampler(op.kind)) return true;
    if (shape_.cube && (!within(request.coordinate, 1e30F) || within(request.coordinate, 1e-30F)))
      return false;
    if (!request.gradients) return true;
    // §22.4.17 lets NaN propagate in any way, and a bias has a range.
    const auto& [x, y, origin] = *request.gradients;
    if (!within(x, INFINITY) || !within(y, INFINITY) || std::abs(request.lod) > 16) return false;
    // These compute positions or derivatives, in a precision that is left open.
    if (!shape_.cube && !sampler->desc().anisotropic && op.kind != SampleKind::Lod) return true;
    constexpr float kModerate = 16;
    return within(request.coordinate, kModerate) && within(x, kModerate) && within(y, kModerate) &&
           !(origin && within(*origin, 1e-3F));
  }

  /// Fills all that the view does not show with ones, which are NaN in every float format: other levels,
  /// other slices, and the padding of rows and of subresources.
  void paintOutsideView() {
    const core::ResourceDesc& whole = resource->desc();
    const core::ShaderViewDesc& shown = view->desc();
    std::byte* const start = resource->data();
    const std::vector<std::byte> before(start, start + resource->arrayPitch() * whole.arraySize);
    std::fill_n(start, before.size(), std::byte{0xFF});
    for (uint32_t i = 0; i < shown.sliceCount * shown.mipCount; ++i) {
      const uint32_t mip = shown.firstMip + i % shown.mipCount;
      const core::Texels texels =
          resource->texels(whole.subresource(mip, shown.firstSlice + i / shown.mipCount));
      const core::Extent extent = core::mipExtent(whole, mip);
      for (size_t row = 0; row < format::rowCount(whole.format, extent.height) * extent.depth; ++row) {
        std::byte* const texel = texels.data + row * texels.rowPitch;
        std::memcpy(texel, &before[texel - start], format::rowBytes(whole.format, extent.width));
      }
    }
    resource->markChanged();
  }

  SampleOp op;
  std::unique_ptr<pipeline::HostResource> resource;
  std::shared_ptr<core::ShaderView> view;
  std::shared_ptr<core::Sampler> sampler;
  std::vector<Lane> lanes;

 private:
  uint32_t below(uint32_t limit) { return random_() % limit; }
  bool oneIn(uint32_t n) { return below(n) == 0; }
  float between(float low, float high) {
    return low + (high - low) * static_cast<float>(below(1 << 24)) * 0x1p-24F;
  }
  template <typename T>
  T pick(const std::vector<T>& options) {
    return options[below(options.size())];
  }

  /// Gives a block the mode with six plain 10-bit endpoints, and keeps those between -1 and 1.
  void tameBc6h(bool isSigned, std::byte* block) {
    constexpr uint32_t kCode = 0b00011, kCodeBits = 5, kEndpointBits = 10, kHeaderBits = 65,
                       kUnsignedOne = 495;
    __uint128_t bits;
    std::memcpy(&bits, block, sizeof bits);
    bits = bits >> kHeaderBits << kHeaderBits | kCode;
    for (uint32_t at = kCodeBits; at < kHeaderBits; at += kEndpointBits)
      bits |= __uint128_t{(below(kUnsignedOne) - (isSigned ? kUnsignedOne / 2 : 0)) % (1 << kEndpointBits)}
              << at;
    std::memcpy(block, &bits, sizeof bits);
  }

  void drawResource(const Kind& kind, Format format) {
    const std::vector<uint32_t> edges = {1, 2, 3, 5, 8, 13, 16, 37, shape_.coordinates() == 3 ? 4U : 128U};
    core::ResourceDesc desc = {.dimension = kind.resource, .format = format, .width = pick(edges)};
    if (shape_.axes > 1) desc.height = shape_.cube ? desc.width : pick(edges);
    if (shape_.axes > 2) desc.depth = pick(edges);
    desc.arraySize =
        (shape_.array ? 1 + below(3) : 1) * (shape_.cube ? kCubeFaces : 1) + (shape_.axes < 3 ? below(3) : 0);
    desc.mipLevels = oneIn(4) ? 1 + below(core::fullMipCount(desc)) : core::fullMipCount(desc);
    resource = std::make_unique<pipeline::HostResource>(desc, std::span<const core::ConstTexels>());

    const format::FormatInfo& row = format::info(format);
    std::byte* const bytes = resource->data();
    const size_t size = resource->arrayPitch() * desc.arraySize;
    std::generate_n(bytes, size, [&] { return static_cast<std::byte>(random_()); });
    if (row.type() != format::NumericType::Float) return;
    for (uint32_t subresource = 0; subresource < desc.subresourceCount(); ++subresource) {
      const core::Texels texels = resource->texels(subresource);
      const size_t count =
          texels.slicePitch * core::mipExtent(desc, subresource % desc.mipLevels).depth / row.blockBytes;
      for (size_t i = 0; i < count; ++i) {
        if (row.isCompressed()) {
          tameBc6h(format == Format::BC6HSf16, texels.data + i * row.blockBytes);
          continue;
        }
        format::packTexel(format,
                          format::toTexel({between(-1, 1), between(-1, 1), between(-1, 1), between(-1, 1)}),
                          texels.data + i * row.blockBytes);
      }
    }
  }

  void drawView(const Kind& kind, Format format) {
    const core::ResourceDesc& whole = resource->desc();
    core::ShaderViewDesc desc = {
        .dimension = kind.view, .format = format, .firstMip = oneIn(4) ? below(whole.mipLevels) : 0};
    desc.mipCount = oneIn(4) ? 1 + below(whole.mipLevels - desc.firstMip) : whole.mipLevels - desc.firstMip;
    const uint32_t faces = shape_.cube ? kCubeFaces : 1;
    desc.sliceCount = shape_.array ? (1 + below(whole.arraySize / faces)) * faces : faces;
    desc.firstSlice = below(whole.arraySize - desc.sliceCount + 1);
    if (oneIn(8)) desc.minLod = static_cast<float>(below(12)) / 4;
    if (oneIn(8))
      std::generate(desc.swizzle.begin(), desc.swizzle.end(),
                    [&] { return static_cast<core::Swizzle>(below(6)); });
    view = makeShaderView(*resource, desc);
  }

  void drawSampler() {
    core::SamplerDesc desc;
    desc.anisotropic = oneIn(4);
    desc.maxAnisotropy = 1 + below(16);
    for (Filter* filter : {&desc.minFilter, &desc.magFilter, &desc.mipFilter})
      *filter = !desc.anisotropic && oneIn(3) ? Filter::Point : Filter::Linear;
    if (oneIn(8) && !desc.anisotropic)
      desc.reduction = oneIn(2) ? core::Reduction::Minimum : core::Reduction::Maximum;
    if (compares()) desc.reduction = core::Reduction::Comparison;
    desc.comparison = static_cast<core::Comparison>(1 + below(8));
    for (AddressMode& mode : desc.address)
      mode = oneIn(4) ? AddressMode::Wrap : static_cast<AddressMode>(1 + below(5));
    for (float& channel : desc.borderColor) channel = between(-1.5F, 1.5F);
    if (oneIn(3)) desc.lodBias = between(-2, 2);
    if (oneIn(4)) desc.minLod = between(-1, 3);
    if (oneIn(4)) desc.maxLod = between(-1, 5);
    sampler = makeSampler(desc);
  }

  bool compares() const {
    return op.kind == SampleKind::SampleCompare || op.kind == SampleKind::SampleCompareLevelZero ||
           op.kind == SampleKind::GatherCompare;
  }

  void drawQuad() {
    Lane base;
    const float reach = oneIn(2) ? 1 : 3, xLength = std::exp2(between(-9, 0)),
                yLength = xLength * std::exp2(between(-4, 4));
    for (uint32_t i = 0; i < 3; ++i) {
      // Sixteenths land on texel edges and centres, and on the ties between cube faces.
      base.coordinates[i] = oneIn(4) ? std::round(between(-reach, reach) * 16) / 16 : between(-reach, reach);
      base.ddx[i] = between(-xLength, xLength);
      base.ddy[i] = between(-yLength, yLength);
    }
    for (uint32_t i = 0; i < kQuad; ++i) {
      Lane lane = base;
      for (uint32_t axis = 0; axis < 3; ++axis) {
        lane.coordinates[axis] +=
            static_cast<float>(i & 1) * base.ddx[axis] + static_cast<float>(i >> 1) * base.ddy[axis];
        lane.ddx[axis] *= between(0.5F, 2);
        lane.offset[axis] = static_cast<int32_t>(isGather(op.kind) ? below(64) - 32 : below(16) - 8);
      }
      if (shape_.array) lane.coordinates[shape_.coordinates()] = static_cast<float>(below(9)) / 2 - 1;
      lane.lod = between(-2, 5);
      lane.reference = between(-0.2F, 1.2F);
      if (op.kind == SampleKind::Load) {
        for (float& coordinate : lane.coordinates)
          coordinate = std::bit_cast<float>(below(oneIn(2) ? 3 : 12) - oneIn(8));
        for (int32_t& offset : lane.offset) offset /= 4;
      }
      if (!usesSampler(op.kind)) lane.lod = std::bit_cast<float>(below(oneIn(2) ? 2 : 9) - oneIn(8));
      lanes.push_back(lane);
    }
  }

  reference::SampleRequest requestOf(uint32_t index) const {
    const Lane& lane = lanes[index];
    reference::SampleRequest request = {.coordinate = lane.coordinates};
    // Only an offset's low bits count (§22.4.4).
    const int unused = isGather(op.kind) ? 26 : 28;
    for (size_t axis = 0; op.hasOffset && axis < lane.offset.size(); ++axis)
      request.offset[axis] = lane.offset[axis] << unused >> unused;
    if (op.kind == SampleKind::SampleBias || op.kind == SampleKind::SampleLevel) request.lod = lane.lod;
    if (compares()) request.reference = lane.reference;
    if (op.kind == SampleKind::SampleGrad) request.gradients = {lane.ddx, lane.ddy};
    if (hasImplicitDerivatives(op.kind)) {
      const Lane* quad = &lanes[index / kQuad * kQuad];
      reference::Gradients& gradients =
          request.gradients.emplace(reference::Gradients{.origin = reference::Vector3()});
      for (uint32_t i = 0; i < 3; ++i) {
        (*gradients.origin)[i] = quad[0].coordinates[i];
        gradients.x[i] = quad[1].coordinates[i] - quad[0].coordinates[i];
        gradients.y[i] = quad[2].coordinates[i] - quad[0].coordinates[i];
      }
    }
    return request;
  }

  bool tapCountIsOnEdge(uint32_t lane) const {
    reference::SampleRequest request = requestOf(lane);
    if (!request.gradients || static_cast<const View&>(*view).isEmpty()) return false;
    const auto tapsAfterScaling = [&](float factor) {
      for (float& change : request.gradients->x) change *= factor;
      return reference::chooseLevelOfDetail(*view, sampler->desc(), request).probes;
    };
    const uint32_t shorter = tapsAfterScaling(0.9999F);
    return shorter != tapsAfterScaling(1.0002F);
  }

  Texel expected(uint32_t lane, float nudge) const {
    reference::SampleRequest request = requestOf(lane);
    const auto level = std::bit_cast<uint32_t>(lanes[lane].lod);
    if (request.gradients) request.lod += nudge;
    if (isGather(op.kind)) return reference::gather(view.get(), sampler->desc(), request, op.gatherChannel);
    if (op.kind == SampleKind::Lod) return reference::queryLod(view.get(), sampler->desc(), request);
    if (op.kind == SampleKind::Dimensions) {
      return reference::resourceInfo(view.get(), reference::shapeOf(view->desc().dimension), level,
                                     shader::InfoType::Uint);
    }
    if (op.kind != SampleKind::Load) return reference::sample(view.get(), sampler->desc(), request);
    Texel address = format::toTexel(request.coordinate);
    address[3] = level;
    return reference::load(view.get(), address, request.offset);
  }

  bool isClose(const Texel& wanted, const Texel& actual) const {
    if (wanted == actual) return true;
    if (op.kind == SampleKind::Dimensions || format::info(view->desc().format).isInteger()) return false;
    // Positions that are computed may round to the next 1/256 of a texel, between values up to 2 apart.
    const bool computed =
        usesSampler(op.kind) && (shape_.cube || (sampler->desc().anisotropic && !isGather(op.kind)));
    const float tolerance = computed || op.kind == SampleKind::Lod ? 2.0F / kOne : 1e-5F;
    const format::Color a = format::toColor(wanted), b = format::toColor(actual);
    return std::equal(a.begin(), a.end(), b.begin(),
                      [&](float x, float y) { return std::abs(x - y) <= tolerance; });
  }

  std::mt19937 random_;
  TextureShape shape_;
};

void checkCases(uint32_t count, const Choices& choices, uint32_t firstSeed = 0) {
  static std::array<TestRig, 3> rigs = {TestRig(8), TestRig(4), TestRig(16)};
  if (const char* cases = std::getenv("WEFT_TEST_CASES")) count = std::strtoul(cases, nullptr, 10);
  for (uint32_t seed = firstSeed; seed < firstSeed + count; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Case test(seed, choices);
    test.op.batched = seed % 3 == 0;
    const auto run = [&](TestRig& rig, const std::vector<Lane>& lanes) {
      return rig.run(test.op, test.view.get(), test.sampler.get(), lanes);
    };
    const std::vector<Texel> results = run(rigs[0], test.lanes);
    for (uint32_t lane = 0; lane < kLanes; ++lane) ASSERT_TRUE(test.agrees(lane, results[lane]));

    // A quad's bits depend on neither the other quads in its vector, nor the width, nor batching.
    test.lanes = test.poisonedLanes(seed % 5 == 0 ? 2 : 6);
    const std::vector<Texel> poisoned = run(rigs[0], test.lanes);
    for (uint32_t lane = 0; lane < kLanes; ++lane) {
      if ((lane & kQuad) == 0) {
        ASSERT_EQ(poisoned[lane], results[lane]) << "lane " << lane;
      } else if (test.isDefined(lane)) {
        ASSERT_TRUE(test.agrees(lane, poisoned[lane]));
      }
    }

    // Nor do they depend on anything outside the view.
    test.paintOutsideView();
    ASSERT_EQ(run(rigs[0], test.lanes), poisoned);
    if (seed % 4 < 2) {
      test.op.batched = !test.op.batched;
      ASSERT_EQ(run(rigs[1 + seed % 2], test.lanes), poisoned);
    }
  }
}

using enum SampleKind;
const std::vector<SampleKind> kSamples = {Sample, Sample, SampleBias, SampleLevel, SampleGrad};
const std::vector<Kind> kAllKinds = {k1D, k1DArray, k2D, k2DArray, k3D, kCube, kCubeArray};

TEST(SamplingProperty, FiltersEightBitImages) {
  checkCases(80, {{k2D, k2D, k2DArray},
                  kSamples,
                  {Format::R8G8B8A8Unorm, Format::B8G8R8A8Unorm, Format::B8G8R8X8Unorm, Format::BC1Unorm}});
}

TEST(SamplingProperty, FiltersPairsOfEverySize) {
  checkCases(60, {{k2D, k2D, k2DArray},
                  kSamples,
                  {Format::R8Unorm, Format::R8G8Snorm, Format::R8G8B8A8UnormSrgb, Format::B8G8R8X8UnormSrgb,
                   Format::R11G11B10Float, Format::R16G16B16A16Float}});
}

TEST(SamplingProperty, FiltersEveryFormatAndShape) {
  checkCases(80, {kAllKinds, kSamples, formatsWith(format::Capability::Filterable)});
}

TEST(SamplingProperty, LeavesOutNoFormat) {
  for (const Format format : formatsWith(format::Capability::ShaderLoad)) {
    const bool filters = format::info(format).supports(format::Capability::Filterable);
    checkCases(1, {{k2D, k2DArray, k3D}, filters ? kSamples : std::vector{Load}, {format}},
               static_cast<uint32_t>(format));
  }
}

TEST(SamplingProperty, Compares) {
  checkCases(30, {{k2D, k2DArray, kCube},
                  {SampleCompare, SampleCompareLevelZero, GatherCompare},
                  formatsWith(format::Capability::Comparison)});
}

TEST(SamplingProperty, Gathers) {
  checkCases(30, {{k2D, k2DArray, kCube, kCubeArray},
                  {Gather},
                  formatsWith(format::Capability::Gather | format::Capability::Filterable)});
}

TEST(SamplingProperty, GathersIntegers) {
  checkCases(10, {{k2D, k2DArray}, {Gather}, {Format::R8G8Sint, Format::R32Uint, Format::R10G10B10A2Uint}});
}

TEST(SamplingProperty, Loads) {
  checkCases(40, {{k1D, k1DArray, k2D, k2DArray, k3D}, {Load}, formatsWith(format::Capability::ShaderLoad)});
}

TEST(SamplingProperty, AnswersQueries) {
  checkCases(30, {kAllKinds, {Dimensions, Lod}, {Format::R8G8B8A8Unorm}});
}

}  // namespace
}  // namespace weft::cpu::texture
