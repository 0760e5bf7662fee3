// Which descriptions of resources, views, samplers, state and input layouts are accepted.
#include <cmath>

#include "core/fixed_state.h"
#include "core/input_layout.h"
#include "core/test_objects.h"
#include "core/view.h"
#include "shader/signature.h"

namespace weft::core {
namespace {

using enum Format;

/// Validates `value` after one change.
template <typename T, typename Change>
void validateWith(T value, Change change) {
  change(value);
  validate(value);
}

TEST(Resource, SizesStayWithinTheLimits) {
  EXPECT_NO_THROW(validate(textureDesc(R8Unorm, 16384, 16384, 15)));
  EXPECT_REFUSED(validate(textureDesc(R8Unorm, 16385, 1)), "width is 16385, but must be from 1 to 16384");
  EXPECT_REFUSED(validate(textureDesc(R8Unorm, 4, 0)), "height is 0");
  EXPECT_REFUSED(validate(textureDesc(R8Unorm, 7, 4, 4)), "mip levels is 4, but must be from 1 to 3");
  EXPECT_REFUSED(validate(textureDesc(BC1Unorm, 6, 4)), "multiple of 4x4");
  EXPECT_REFUSED(validate(textureDesc(R32G32B32A32Float, 16384, 16384)), "needs 4294967296 bytes");
  EXPECT_REFUSED(validate(bufferDesc(0)), "0 bytes");
}

TEST(Resource, UsesNeedAFormatThatAllowsThem) {
  const ResourceUsage readableDepth = {.shaderResource = true, .depthStencil = true};
  EXPECT_NO_THROW(validate(textureDesc(R24G8Typeless, 4, 4, 1, readableDepth)));
  EXPECT_REFUSED(validate(textureDesc(D24UnormS8Uint, 4, 4, 1, readableDepth)), "shader resource");
  EXPECT_REFUSED(validate(textureDesc(R32Float, 4, 4, 1, readableDepth)), "depth-stencil");
  EXPECT_REFUSED(validate(textureDesc(BC1Unorm, 4, 4, 1, {.renderTarget = true})), "render target");
  EXPECT_REFUSED(validate(textureDesc(static_cast<Format>(999), 4, 4)), "(999)");
  EXPECT_REFUSED(validateWith(textureDesc(R8Unorm, 4, 4, 1, {.renderTarget = true}),
                              [](auto& desc) { desc.memory = Memory::Readback; }),
                 "mapped");
}

TEST(Resource, MultisamplingNeedsAPlain2DTextureThatCanBeDrawnTo) {
  const auto withSamples = [](ResourceDesc desc, uint32_t count) {
    desc.sampleCount = count;
    validate(desc);
  };
  EXPECT_NO_THROW(withSamples(textureDesc(R8Unorm, 4, 4), 2));
  EXPECT_NO_THROW(withSamples(textureDesc(R24G8Typeless, 4, 4), 8));
  EXPECT_REFUSED(withSamples(textureDesc(R8Unorm, 4, 4), 3), "is 3, but must be 1, 2, 4 or 8");
  EXPECT_REFUSED(withSamples(textureDesc(R8Unorm, 4, 4), 16), "is 16, but must be 1, 2, 4 or 8");
  EXPECT_REFUSED(withSamples(textureDesc(R8Unorm, 4, 4, 2), 4), "mip levels is 2, but must be 1");
  EXPECT_REFUSED(withSamples(textureDesc(BC1Typeless, 4, 4), 4), "cannot be multisampled");
  EXPECT_REFUSED(withSamples(textureDesc(R8Unorm, 4, 4, 1, {.unorderedAccess = true}), 4),
                 "unordered access");
  EXPECT_REFUSED(withSamples(textureDesc(R16Unorm, 16384, 16384), 8), "needs 4294967296 bytes");
}

TEST(Resource, InitialDataCoversEverySubresource) {
  const ResourceDesc desc = textureDesc(R8G8B8A8Unorm, 2, 2, 2);
  const std::byte texels[16] = {};
  const auto check = [&](const std::vector<ConstTexels>& data) { validateInitialData(desc, data); };
  EXPECT_NO_THROW(check({{texels, 8}, {texels, 0}}));
  EXPECT_REFUSED(check({{texels, 8}}), "the resource has 2");
  EXPECT_REFUSED(check({{texels, 8}, {nullptr, 4}}), "subresource 1 is a null pointer");
  EXPECT_REFUSED(check({{texels, 2}, {texels, 4}}), "a row takes 8 bytes");
}

TEST(ShaderView, FitsItsTexture) {
  const ResourceDesc texture = textureDesc(R8G8B8A8Typeless, 8, 8, 4, {.shaderResource = true});
  const auto check = [&](const ShaderViewDesc& view) { validate(texture, view); };
  EXPECT_NO_THROW(check({.format = R8G8B8A8UnormSrgb, .firstMip = 1, .mipCount = 3}));
  EXPECT_REFUSED(check({.format = R8G8B8A8Typeless}), "shader resource view");
  EXPECT_REFUSED(check({.format = R32Float}), "cannot be viewed as R32_FLOAT");
  EXPECT_REFUSED(check({.format = R8G8B8A8Unorm, .firstMip = 2, .mipCount = ~0U}), "mip levels");
  EXPECT_REFUSED(check({.format = R8G8B8A8Unorm, .mipCount = 0}), "mip levels");
  EXPECT_REFUSED(check({.format = R8G8B8A8Unorm, .firstSlice = 1}), "array slices");
  EXPECT_REFUSED(check({.dimension = ViewDimension::Texture3D, .format = R8G8B8A8Unorm}), "is a 2D texture");
  EXPECT_REFUSED(check({.dimension = ViewDimension::TextureCube, .format = R8G8B8A8Unorm}), "must be 6");
}

TEST(ShaderView, FitsItsBuffer) {
  const auto check = [](uint32_t offset, uint32_t count) {
    validate(bufferDesc(64), {.dimension = ViewDimension::StructuredBuffer,
                              .byteOffset = offset,
                              .elementCount = count,
                              .structureStride = 32});
  };
  EXPECT_NO_THROW(check(32, 1));
  EXPECT_REFUSED(check(32, 2), "ends at byte 96");
  EXPECT_REFUSED(check(0, 1U << 27), "ends at byte 4294967296");
  EXPECT_REFUSED(check(2, 1), "multiple of 4");
}

TEST(TargetView, OfAVolumeCountsTheSlicesOfItsLevel) {
  ResourceDesc desc = textureDesc(R8Unorm, 8, 8, 2, {.renderTarget = true});
  desc.dimension = Dimension::Texture3D;
  desc.depth = 8;
  FakeResource volume(desc);
  EXPECT_NO_THROW(validateRenderTarget({&volume, R8Unorm, 1, 3, 1}));
  EXPECT_REFUSED(validateRenderTarget({&volume, R8Unorm, 1, 4, 1}), "the resource has 4");
  EXPECT_REFUSED(validateRenderTarget({&volume, R8Unorm, 2}), "mip level is 2");
  EXPECT_REFUSED(validateDepthStencil({&volume, D16Unorm}), "not created for use as a depth-stencil");
}

TEST(Sampler, FilterBitsAreDecoded) {
  SamplerDesc desc;
  decodeFilter(0x91, 0, desc);  // COMPARISON_MIN_LINEAR_MAG_POINT_MIP_LINEAR
  EXPECT_EQ(desc.minFilter, Filter::Linear);
  EXPECT_EQ(desc.magFilter, Filter::Point);
  EXPECT_EQ(desc.mipFilter, Filter::Linear);
  EXPECT_EQ(desc.reduction, Reduction::Comparison);
  EXPECT_FALSE(desc.anisotropic);
  EXPECT_EQ(desc.maxAnisotropy, 1U);
  decodeFilter(0x55, 16, desc);
  EXPECT_TRUE(desc.anisotropic);
  EXPECT_EQ(desc.maxAnisotropy, 16U);
  EXPECT_REFUSED(decodeFilter(0x55, 17, desc), "MaxAnisotropy is 17");
  for (const uint32_t filter : {0x2, 0x40, 0x200}) EXPECT_REFUSED(decodeFilter(filter, 1, desc), "filter is");
}

TEST(Sampler, ValuesOutOfRangeAreNamed) {
  EXPECT_REFUSED(validateWith(SamplerDesc(), [](auto& s) { s.address[2] = {}; }), "AddressW is 0");
  EXPECT_REFUSED(validateWith(SamplerDesc(), [](auto& s) { s.lodBias = 16; }), "MipLODBias is 16");
  EXPECT_REFUSED(validateWith(SamplerDesc(), [](auto& s) { s.maxLod = NAN; }), "MaxLOD is nan");
  EXPECT_NO_THROW(validate(SamplerDesc{.comparison = {}}));
  EXPECT_REFUSED(validate(SamplerDesc{.reduction = Reduction::Comparison, .comparison = {}}),
                 "ComparisonFunc");
}

TEST(FixedState, OnlyFieldsInUseAreChecked) {
  DepthStencilState depth = {.depthTest = false, .depthComparison = {}, .front = {.pass = {}}};
  EXPECT_NO_THROW(validate(depth));
  EXPECT_REFUSED(validateWith(depth, [](auto& s) { s.depthTest = true; }), "DepthFunc");
  EXPECT_REFUSED(validateWith(depth, [](auto& s) { s.stencilTest = true; }), "StencilPassOp");

  BlendState blend;
  blend.targets[7].alpha.source = BlendFactor::SrcColor;
  EXPECT_NO_THROW(validate(blend));
  EXPECT_REFUSED(validateWith(blend, [](auto& s) { s.targets[7].enable = true; }), "a colour factor");
  EXPECT_REFUSED(validateWith(blend, [](auto& s) { s.targets[0].writeMask = 16; }), "WriteMask is 16");
  EXPECT_REFUSED(validate(RasterizerState{.cull = {}}), "CullMode");
}

TEST(FixedState, ViewportsStayInRange) {
  EXPECT_NO_THROW(validate(Viewport{-32768, -32768, 65535, 65535, 0, 1}));
  EXPECT_REFUSED(validate(Viewport{1, 0, 32767, 1, 0, 1}), "right edge");
  EXPECT_REFUSED(validate(Viewport{0, -19999.998F, 1, 52767, 0, 1}), "bottom edge");
  EXPECT_REFUSED(validate(Viewport{0, 0, 1, -1, 0, 1}), "height");
  EXPECT_REFUSED(validate(Viewport{NAN, 0, 1, 1, 0, 1}), "left edge");
  EXPECT_REFUSED(validate(Viewport{0, 0, 1, 1, 1, 0}), "MaxDepth");
}

InputElement element(const char* semantic, Format format, uint32_t slot = 0,
                     uint32_t offset = kAppendAligned) {
  return {semantic, 0, {format, slot, offset}};
}

TEST(InputLayout, AppendedElementsFollowTheirSlotsLastAndAreAligned) {
  std::vector elements = {element("A", R8Unorm), element("B", R16Uint),     element("C", R32Float, 1),
                          element("D", R16Uint), element("E", R32G32Float), element("F", R8Unorm, 0, 2),
                          element("G", R8Unorm)};
  resolveInputLayout(elements);
  std::vector<uint32_t> offsets(elements.size());
  for (size_t i = 0; i < elements.size(); ++i) offsets[i] = elements[i].source.offset;
  EXPECT_THAT(offsets, testing::ElementsAre(0, 2, 0, 4, 8, 2, 3));
}

TEST(InputLayout, BadElementsAreRefused) {
  const auto resolve = [](std::vector<InputElement> elements) { resolveInputLayout(elements); };
  EXPECT_REFUSED(resolve({element("uv", R8Unorm), element("UV", R8Unorm)}), "semantic UV0");
  EXPECT_REFUSED(resolve({element("A", BC1Unorm)}), "vertex element");
  EXPECT_REFUSED(resolve({element("A", R8Unorm, 32)}), "slot is 32");
  EXPECT_REFUSED(resolve({element("A", R32Float, 0, 2)}), "multiple of 4");
  EXPECT_REFUSED(resolve({element("A", R32Float, 0, 2048)}), "from 0 to 2044");
  EXPECT_REFUSED(resolve({element("A", R8Unorm), {"B", 0, {R8Unorm, 0, 1, true, 1}}}), "differ in class");
}

TEST(InputLayout, LinksBySemanticInAnyCase) {
  const std::vector elements = {element("unused", R8Unorm, 0, 0), element("Position", R32Float, 3, 8)};
  shader::Signature signature = {
      {.semanticName = "SV_VertexID", .systemValue = shader::SystemValue::VertexId},
      {.semanticName = "POSITION", .reg = 1}};
  const std::vector<VertexAttribute> attributes = linkInputLayout(elements, signature);
  ASSERT_EQ(attributes.size(), 1U);
  EXPECT_EQ(attributes[0].inputRegister, 1U);
  EXPECT_EQ(attributes[0].source.slot, 3U);
  signature[1].semanticIndex = 1;
  EXPECT_REFUSED(linkInputLayout(elements, signature), "reads POSITION1");
}

}  // namespace
}  // namespace weft::core
