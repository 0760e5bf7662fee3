// Arrays of descriptors, and multisampled textures, in compiled code and in the interpreter.
#include <deque>

#include "cpu/shader/test_rig.h"
#include "pipeline/host_resource.h"

namespace weft::cpu::test {
namespace {

using core::Format;
using core::ViewDimension;
using shader::ResourceDimension;
using Expectation = std::function<Words(uint32_t lane)>;

constexpr uint32_t kFirstRegister = 3;
constexpr uint32_t kElements = 5;
constexpr uint32_t kSize = 4;

Words floats(float x, float y, float z, float w) { return {bitsOf(x), bitsOf(y), bitsOf(z), bitsOf(w)}; }

/// v0 is a coordinate, and each component of v1 the lane's number.
class ShaderBindingTest : public testing::Test {
 protected:
  ShaderBindingTest() {
    for (uint32_t lane = 0; lane < kLanes; ++lane) {
      scene.lanes[lane].inputs[0] = floats(1.125F + 0.5F * (lane & 1), 0.125F + 0.25F * (lane & 2), 0, 0);
      scene.lanes[lane].inputs[1].fill(lane);
    }
  }

  /// Each texel holds 1000 * `number` + 100 * its level or slice + 10 * its sample + its column.
  core::ShaderView* addTexture(uint32_t number, core::ResourceDesc desc, ViewDimension dimension) {
    desc.dimension = core::Dimension::Texture2D;
    desc.format = Format::R32Float;
    desc.width = desc.height = kSize;
    pipeline::HostResource& resource = resources.emplace_back(desc, std::span<const core::ConstTexels>());
    for (uint32_t part = 0; part < desc.subresourceCount(); ++part) {
      const core::Texels texels = resource.texels(part);
      const uint32_t size = kSize >> part % desc.mipLevels;
      for (uint32_t n = 0; n < size * size * desc.sampleCount; ++n) {
        const uint32_t x = n % size, y = n / size % size, sample = n / (size * size);
        reinterpret_cast<float*>(texels.data + sample * texels.slicePitch + y * texels.rowPitch)[x] =
            static_cast<float>(1000 * number + 100 * part + 10 * sample + x);
      }
    }
    const core::ShaderViewDesc view = {.dimension = dimension,
                                       .format = desc.format,
                                       .mipCount = desc.mipLevels,
                                       .sliceCount = desc.arraySize};
    return views.emplace_back(texture::makeShaderView(resource, view)).get();
  }

  /// o0 is as `expected` says, in the interpreter and at every width.
  void expect(const shader::Program& program, const Expectation& expected) const {
    const auto check = [&](const std::vector<Invocation>& lanes, const std::string& runner) {
      for (uint32_t lane = 0; lane < kLanes; ++lane)
        ASSERT_EQ(lanes[lane].outputs[0], expected(lane)) << runner << ", lane " << lane << "\n"
                                                          << listing(program);
    };
    check(interpret(program, scene), "interpreter");
    for (const uint32_t width : kWidths)
      check(CompiledShader(program, width).run(scene), fmt::format("width {}", width));
  }

  Scene scene;
  std::deque<pipeline::HostResource> resources;
  std::vector<std::shared_ptr<core::ShaderView>> views;
};

/// Texture i is number i + 1. The samplers wrap and clamp. Vector v of buffer i starts with 10 * (i + 1) + v.
class DescriptorArrays : public ShaderBindingTest {
 protected:
  DescriptorArrays() {
    for (uint32_t i = 0; i < kElements; ++i) {
      viewHeap.emplace_back(addTexture(i + 1, {.mipLevels = 3}, ViewDimension::Texture2D));
      const std::array<Words, 2> vectors = {Words{10 * i + 10, 1, 2, 3}, Words{10 * i + 11, 1, 2, 3}};
      const core::ConstTexels data = {reinterpret_cast<const std::byte*>(vectors.data())};
      resources.emplace_back(core::ResourceDesc{.width = sizeof vectors}, std::span(&data, 1));
      bufferHeap.emplace_back(core::BufferRange{&resources.back(), 0, sizeof vectors});
    }
    for (const core::AddressMode mode : {core::AddressMode::Wrap, core::AddressMode::Clamp}) {
      constexpr core::Filter kPoint = core::Filter::Point;
      samplers.push_back(texture::makeSampler(
          {.minFilter = kPoint, .magFilter = kPoint, .mipFilter = kPoint, .address = {mode, mode, mode}}));
      samplerHeap.emplace_back(samplers.back().get());
    }
    scene.views = {viewHeap.data(), kElements};
    scene.buffers = {bufferHeap.data(), kElements};
    scene.samplers = {samplerHeap.data(), 2};
  }

  static shader::Program program(const std::string& text, uint32_t count = shader::Binding::kUnbounded) {
    shader::Program result = assemble(text + "; ret");
    result.minorVersion = 1;
    for (shader::Binding* binding : std::initializer_list<shader::Binding*>{
             result.resources.data(), result.samplers.data(), result.constantBuffers.data()}) {
      *binding = {.reg = kFirstRegister, .count = count};
    }
    return result;
  }

  static Words texel(uint32_t element, uint32_t rest) {
    return element < kElements ? floats(static_cast<float>(1000 * (element + 1) + rest), 0, 0, 1) : Words{};
  }
  static Words constant(uint32_t element, uint32_t vector) {
    return element < kElements && vector < 2 ? Words{10 * element + 10 + vector, 1, 2, 3} : Words{};
  }

  std::vector<std::shared_ptr<core::Sampler>> samplers;
  std::vector<core::Descriptor> viewHeap, bufferHeap, samplerHeap;
};

// The coordinates are two texels apart, which is level 1, whose second column the odd lanes read.
TEST_F(DescriptorArrays, EachLaneSamplesItsOwnTextureWithTheQuadsDerivatives) {
  expect(program("sample o0, v0, t0[v1.x + 3], s0[3]"),
         [](uint32_t lane) { return texel(lane, 100 + lane % 2); });
}

TEST_F(DescriptorArrays, EachLaneUsesItsOwnSampler) {
  expect(program("and r0.x, v1.x, l(1); sample_l o0, l(1.3), t0[4], s0[r0.x + 3], l(0.0)"),
         [](uint32_t lane) { return texel(1, lane % 2 == 0 ? 1 : 3); });
}

TEST_F(DescriptorArrays, AnIndexMayBeALiteralOrALoopCounter) {
  expect(program("sample_l o0, l(1.3), t0[5], s0[4], l(0.0)", kElements),
         [](uint32_t) { return texel(2, 3); });
  expect(program("ld o0, l(0), t0[8]", kElements), [](uint32_t) { return Words{}; });
  expect(program("loop; uge r0.y, r0.x, l(7); breakc_nz r0.y; ld r1, l(0), t0[r0.x + 2]; add r2, r2, r1;"
                 "iadd r0.x, r0.x, l(1); endloop; mov o0, r2"),
         [](uint32_t) { return floats(15000, 0, 0, kElements); });
}

TEST_F(DescriptorArrays, ConstantBuffersAreIndexedByLaneAndByVector) {
  expect(program("mov o0, cb0[v1.x + 2][1]"), [](uint32_t lane) { return constant(lane - 1, 1); });
  expect(program("mov o0, cb0[5][v1.x]"), [](uint32_t lane) { return constant(2, lane); });
  expect(program("mov r0.x, cb0[3][0].z; mov o0, cb0[r0.x + 3][0]"), [](uint32_t) { return constant(2, 0); });
  expect(program("mov r0, cb0[v1.x + 3][0]; if_z r0.y; mov r0.x, l(7); endif; mov o0, r0"),
         [](uint32_t lane) { return lane < kElements ? constant(lane, 0) : Words{7}; });
}

TEST_F(DescriptorArrays, AnArrayOfOneHasNoOtherElement) {
  scene.constants[1] = {4, 5, 6, 7};
  scene.view = views[0].get();
  scene.views.count = 1;
  expect(program("mov o0, cb0[v1.x + 2][1]", 1),
         [](uint32_t lane) { return lane == 1 ? Words{4, 5, 6, 7} : Words{}; });
  expect(program("ld o0, l(0), t0[v1.x + 2]", 1),
         [](uint32_t lane) { return lane == 1 ? texel(0, 0) : Words{}; });
}

TEST_F(DescriptorArrays, ADescriptorThatNoRunningLaneChoosesIsNotFollowed) {
  // An address that faults stands in for a view that has been destroyed.
  viewHeap[1] = core::Descriptor(reinterpret_cast<core::ShaderView*>(alignof(core::ShaderView)));
  expect(program("ine r0.x, v1.x, l(1); if_nz r0.x; ld o0, l(0), t0[v1.x + 3]; endif"),
         [](uint32_t lane) { return lane == 1 ? Words{} : texel(lane, 0); });
}

class MultisampledTextures : public ShaderBindingTest {
 protected:
  static shader::Program program(const std::string& text,
                                 ResourceDimension dimension = ResourceDimension::Texture2DMs) {
    shader::Program result = assemble(text + "; ret");
    result.resources[0].dimension = dimension;
    return result;
  }
};

TEST_F(MultisampledTextures, LoadEachSampleAndNothingOutside) {
  scene.view = addTexture(1, {.sampleCount = 8}, ViewDimension::Texture2DMS);
  expect(program("ldms(1,0,0) o0, l(2, 1, 9, 9), t0, v1.x"),
         [](uint32_t lane) { return floats(lane < 8 ? 1003.0F + 10.0F * lane : 0, 0, 0, 1); });
  scene.view = addTexture(2, {.arraySize = 3, .sampleCount = 2}, ViewDimension::Texture2DMSArray);
  expect(program("ldms o0, v1, t0, l(1)", ResourceDimension::Texture2DMsArray),
         [](uint32_t lane) { return floats(lane < 3 ? 2010.0F + 101.0F * lane : 0, 0, 0, 1); });
  expect(program("resinfo_uint o0, l(0), t0", ResourceDimension::Texture2DMsArray),
         [](uint32_t) { return Words{kSize, kSize, 3, 1}; });
}

TEST_F(MultisampledTextures, CountTheirSamplesAsTheRasterizerDoes) {
  expect(program("sampleinfo_uint o0, t0"), [](uint32_t) { return Words{}; });
  scene.view = addTexture(1, {.sampleCount = 2}, ViewDimension::Texture2DMS);
  expect(program("sampleinfo_uint o0, t0.yxzx"), [](uint32_t) { return Words{0, 2, 0, 2}; });
  expect(program("sampleinfo o0, rasterizer"), [](uint32_t) { return floats(kRasterizerSamples, 0, 0, 0); });
}

// §19.2.4
TEST_F(MultisampledTextures, HaveTheStandardPositions) {
  const auto sixteenths = [](const std::vector<std::array<float, 2>>& pattern) {
    return [=](uint32_t lane) {
      return lane < pattern.size() ? floats(pattern[lane][0] / 16, pattern[lane][1] / 16, 0, 0) : Words{};
    };
  };
  expect(program("samplepos o0, t0, v1.x"), sixteenths({}));
  scene.view = addTexture(1, {.sampleCount = 8}, ViewDimension::Texture2DMS);
  expect(program("samplepos o0, t0, v1.x"),
         sixteenths({{1, -3}, {-1, 3}, {5, 1}, {-3, -5}, {-5, 5}, {-7, -1}, {3, 7}, {7, -7}}));
  expect(program("samplepos o0, rasterizer, v1.x"), sixteenths({{-2, -6}, {6, -2}, {-6, 2}, {2, 6}}));
}

}  // namespace
}  // namespace weft::cpu::test
