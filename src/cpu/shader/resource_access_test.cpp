// Texture instructions against the interpreter. The texture unit has its own tests: these check that each
// operand reaches it, and that its results go where the instruction says.
#include <cmath>
#include <random>

#include "cpu/shader/test_rig.h"
#include "pipeline/host_resource.h"

namespace weft::cpu::test {
namespace {

using core::Format;
using core::ViewDimension;
using shader::ResourceDimension;

class ResourceAccessTest : public testing::Test {
 protected:
  ResourceAccessTest() {
    std::uniform_real_distribution<float> unit(0, 1);
    for (Invocation& lane : scene_.lanes) {
      for (uint32_t c = 0; c < 4; ++c) {
        lane.inputs[0][c] = bitsOf(unit(random_));
        lane.inputs[1][c] = bitsOf(unit(random_) / 2);
        lane.inputs[2][c] = random_() % 3;
        lane.inputs[3][c] = random_();
      }
    }
    for (float& value : data_) value = unit(random_);
  }

  void bind(const core::ResourceDesc& desc, const core::ShaderViewDesc& view) {
    std::vector<core::ConstTexels> texels;
    texels.reserve(desc.subresourceCount());
    for (uint32_t n = 0; n < desc.subresourceCount(); ++n)
      texels.push_back({reinterpret_cast<std::byte*>(&data_[n]), 256});
    resource_.emplace(desc, texels);
    view_ = texture::makeShaderView(*resource_, view);
    scene_.view = view_.get();
  }

  void bindArray(Format format) {
    bind({.dimension = core::Dimension::Texture2D,
          .format = format,
          .width = 16,
          .height = 8,
          .arraySize = 2,
          .mipLevels = 4},
         {.dimension = ViewDimension::Texture2DArray, .format = format, .mipCount = 4, .sliceCount = 2});
  }

  void expectAgreement(ResourceDimension dimension, const std::string& text,
                       const core::SamplerDesc& desc = {}) {
    shader::Program program = assemble(text + "; ret");
    program.resources[0].dimension = dimension;
    program.resources[0].stride = view_->desc().structureStride;
    const auto sampler = texture::makeSampler(desc);
    scene_.sampler = sampler.get();
    CompiledShader compiled(program, 8);
    EXPECT_TRUE(agree(program, compiled, scene_, [](uint32_t a, uint32_t e, uint32_t) {
      const auto expected = std::bit_cast<float>(e);
      return a == e || (std::isnormal(expected) && std::abs(std::bit_cast<float>(a) - expected) < 0.01F);
    }));
  }

 private:
  std::mt19937 random_{1};
  Scene scene_;
  std::array<float, 1024> data_{};
  std::optional<pipeline::HostResource> resource_;
  std::shared_ptr<core::ShaderView> view_;
};

TEST_F(ResourceAccessTest, SamplesWithEachKindOfLevel) {
  bindArray(Format::R32G32B32A32Float);
  expectAgreement(
      ResourceDimension::Texture2DArray,
      "sample o0, v0, t0, s0; sample_sat(-1,2,0) o1.xz, v0.yxzw, t0.wzyx, s0; sample_b o2, v0, t0, s0, -v0.w;"
      "sample_l o3, v0, t0, s0, v1.y; sample_d o4, v0, t0, s0, v1, v1.zwxy; lod o5, v0, t0.yxzw, s0;"
      "sample_l o6, l(0.3), t0, s0, l(1.5)");
}

TEST_F(ResourceAccessTest, GathersTheSamplersChannel) {
  bindArray(Format::R32G32B32A32Float);
  expectAgreement(
      ResourceDimension::Texture2DArray,
      "gather4 o0, v0, t0, s0.y; gather4(1,-1,0) o1.yw, v0, t0.wzyx, s0.w; gather4_po o2, v0, v3, t0, s0.z");
}

TEST_F(ResourceAccessTest, Compares) {
  bindArray(Format::R32Float);
  expectAgreement(ResourceDimension::Texture2DArray,
                  "sample_c o0.x, v0, t0.xxxx, s0, v0.w; sample_c_lz o1.yz, v0, t0.xxxx, s0, v1.x;"
                  "gather4_c o2, v0, t0, s0.x, v0.w; gather4_po_c o3, v0, v2, t0, s0.x, v1.z",
                  {.reduction = core::Reduction::Comparison, .comparison = core::Comparison::Less});
}

TEST_F(ResourceAccessTest, LoadsAndMeasuresATexture) {
  bindArray(Format::R32G32B32A32Float);
  expectAgreement(
      ResourceDimension::Texture2DArray,
      "ld o0, v2, t0; ld(1,-1,0) o1, v2.wzyx, t0.yyxw; resinfo o2, v2.x, t0; resinfo_uint o3, l(1), t0.wzyx;"
      "resinfo_rcpFloat o4, v2.y, t0; resinfo_rcpFloat o5, l(9), t0");
}

TEST_F(ResourceAccessTest, LoadsAndMeasuresBuffers) {
  const core::ResourceDesc buffer = {.width = 256};
  bind(buffer, {.dimension = ViewDimension::TypedBuffer, .format = Format::R32G32Float, .elementCount = 2});
  expectAgreement(ResourceDimension::Buffer, "ld o0, v2, t0; bufinfo o1, t0");
  bind(buffer, {.dimension = ViewDimension::RawBuffer, .elementCount = 5});
  expectAgreement(ResourceDimension::RawBuffer,
                  "ishl r0, v2, l(2); ld_raw o0, r0.y, t0.yxwz; bufinfo o1, t0");
  bind(buffer, {.dimension = ViewDimension::StructuredBuffer, .elementCount = 2, .structureStride = 24});
  expectAgreement(ResourceDimension::StructuredBuffer,
                  "ishl r0, v2, l(2); ld_structured o0, v2.z, r0.y, t0; bufinfo o1, t0");
}

TEST(SampleSites, InstructionsThatDifferOnlyInOperandsShareOne) {
  const auto sites =
      sampleSites(assemble("sample r0, v0, t0, s0; sample r1, v1, t0, s0; ld r2.x, v0, t0.zzzz; ret"));
  ASSERT_EQ(sites.size(), 2U);
  EXPECT_EQ(sites[0].sampler, 0U);
  EXPECT_EQ(sites[1].sampler, std::nullopt);
  EXPECT_EQ(sites[1].op.usedChannels, 0b0100);
}

}  // namespace
}  // namespace weft::cpu::test
