// Unordered access against the interpreter, with lanes that are neighbours, scattered, the same, out of range
// or not running. Both the results and the memory must agree.
#include <algorithm>
#include <numeric>
#include <random>

#include "cpu/shader/test_rig.h"
#include "pipeline/host_resource.h"

namespace weft::cpu::test {
namespace {

using core::ViewDimension;
using shader::RegisterType;
using shader::ResourceDimension;

constexpr uint32_t kBufferWords = 256;
constexpr uint32_t kViews = 3;

/// Three views of each of two equal buffers, which end in the views' counters.
class MemoryAccess : public testing::Test {
 protected:
  /// In the text, t0 stands for the unordered access view. v0.x numbers the lanes in some order, v0.y is a
  /// small number that lanes may share, v0.z chooses a view, and v1 holds data.
  void expectAgreement(ResourceDimension dimension, core::ShaderViewDesc view, const std::string& text,
                       bool isArray = false) {
    shader::Program program = assemble("if_nz v0.w;" + text + "; endif; ret");
    shader::ResourceDeclaration& declaration = program.unorderedViews.emplace_back();
    declaration.dimension = dimension;
    declaration.stride = view.structureStride;
    declaration.returnType.fill(shader::ReturnType::Uint);
    declaration.count = isArray ? kViews : 1;
    program.minorVersion = isArray ? 1 : 0;
    for (shader::Instruction& instruction : program.instructions) {
      for (auto* operands : {&instruction.dst, &instruction.src}) {
        for (shader::Operand& operand : *operands) {
          if (operand.type == RegisterType::Resource) operand.type = RegisterType::UnorderedAccessView;
        }
      }
    }
    for (const uint32_t width : kWidths) {
      CompiledShader compiled(program, width);
      for (uint32_t trial = 0; trial < 24; ++trial) {
        Scene scene = makeScene(trial);
        Buffer expected(view), actual(view);
        scene.unorderedViews = {expected.heap.data(), kViews};
        const std::vector<Invocation> wanted = interpret(program, scene);
        scene.unorderedViews = {actual.heap.data(), kViews};
        const std::vector<Invocation> given = compiled.run(scene);
        for (uint32_t lane = 0; lane < kLanes; ++lane)
          ASSERT_EQ(given[lane].outputs, wanted[lane].outputs)
              << text << ", width " << width << ", trial " << trial;
        ASSERT_EQ(actual.words(), expected.words()) << text << ", width " << width << ", trial " << trial;
      }
    }
  }

 private:
  struct Buffer {
    explicit Buffer(core::ShaderViewDesc desc) : resource({.width = 4 * (kViews + 1) * kBufferWords}, {}) {
      auto* data = reinterpret_cast<uint32_t*>(resource.data());
      for (uint32_t n = 0; n < (kViews + 1) * kBufferWords; ++n) data[n] = n % 5 - 2;
      for (uint32_t i = 0; i < kViews; ++i) {
        desc.byteOffset = 16 + 4 * i * kBufferWords;
        views[i] = {&resource, desc, {&resource, 4 * ((kViews + 1) * kBufferWords - 1 - i), 4}};
        heap[i] = core::Descriptor(&views[i]);
      }
    }
    std::vector<uint32_t> words() const {
      const auto* data = reinterpret_cast<const uint32_t*>(resource.data());
      return {data, data + (kViews + 1) * kBufferWords};
    }

    pipeline::HostResource resource;
    std::array<core::UnorderedView, kViews> views;
    std::array<core::Descriptor, kViews> heap;
  };

  Scene makeScene(uint32_t trial) {
    constexpr uint32_t kStarts[] = {0, 1, 9, -3U};
    std::array<uint32_t, kLanes> order{};
    std::iota(order.begin(), order.end(), kStarts[trial % 4]);
    if (trial % 3 == 2) std::ranges::shuffle(order, random_);
    const auto below = [&](uint32_t limit) { return static_cast<uint32_t>(random_() % limit); };
    Scene scene;
    scene.constants[0] = {below(24), below(24)};
    for (uint32_t lane = 0; lane < kLanes; ++lane) {
      scene.lanes[lane].inputs[0] = {order[lane], below(4), below(kViews + 1), trial < 12 || below(4) != 0};
      scene.lanes[lane].inputs[1] = {below(5) - 2, below(5) - 2, below(~0U), below(~0U)};
    }
    return scene;
  }

  std::mt19937 random_{1};
};

constexpr core::ShaderViewDesc kRaw = {.dimension = ViewDimension::RawBuffer, .elementCount = 35};

core::ShaderViewDesc structures(uint32_t stride) {
  return {.dimension = ViewDimension::StructuredBuffer, .elementCount = 20, .structureStride = stride};
}

TEST_F(MemoryAccess, RawBuffersEndWordByWord) {
  for (const auto& [mask, bytes] : {std::pair("x", 4), {"xy", 8}, {"xyz", 12}, {"xyzw", 16}}) {
    expectAgreement(
        ResourceDimension::RawBuffer, kRaw,
        fmt::format("imul null, r0, v0.x, l({0}); ld_raw o0.{1}, r0.x, t0; store_raw t0.{1}, r0.x, v1.wzyx;"
                    "bufinfo o1, t0",
                    bytes, mask));
  }
  expectAgreement(
      ResourceDimension::RawBuffer, kRaw,
      "ishl r0, v0.x, l(2); ld_raw o0.xw, r0.x, t0.wxxy; ishl r1, cb0[0], l(3); ld_raw o1, r1.x, t0");
}

TEST_F(MemoryAccess, StructuredBuffersEndAtTheStructureAndAtTheView) {
  for (const auto& [mask, stride] :
       {std::pair("x", 4U), {"xy", 8U}, {"xyz", 12U}, {"xyzw", 16U}, {"xy", 20U}}) {
    expectAgreement(
        ResourceDimension::StructuredBuffer, structures(stride),
        fmt::format(
            "ld_structured o0.{0}, v0.x, l(0), t0; store_structured t0.{0}, v0.x, l(0), v1; bufinfo o1, t0",
            mask));
  }
  expectAgreement(
      ResourceDimension::StructuredBuffer, structures(12),
      "ishl r0, v0.y, l(2); ld_structured o0, v0.x, r0.x, t0.yxwz; ld_structured o1.xy, cb0[0].x, l(4), t0;"
      "ld_structured o2, v0.x, l(0x80000000), t0");
}

TEST_F(MemoryAccess, TypedBuffersOfEachTexelSize) {
  using enum core::Format;
  for (const core::Format format : {R8Uint, R8G8Uint, R8G8B8A8Uint, R16G16B16A16Uint, R32G32B32A32Uint}) {
    expectAgreement(ResourceDimension::Buffer,
                    {.dimension = ViewDimension::TypedBuffer, .format = format, .elementCount = 20},
                    "ld_uav_typed o0, v0.x, t0.wzyx; store_uav_typed t0, v0.x, v1; bufinfo o1, t0");
  }
}

TEST_F(MemoryAccess, EveryAtomicOperationTakesTheLanesInOrder) {
  for (const shader::OpcodeInfo& row : shader::allOpcodes()) {
    if (row.name.find("atomic") == std::string_view::npos || row.sources.empty()) continue;
    expectAgreement(
        ResourceDimension::RawBuffer, kRaw,
        fmt::format("imul null, r0, v0.y, l(48); {} {}t0, r0.x, v1.x{}", row.name,
                    row.destinations.size() == 2 ? "o0.y, " : "", row.sources.size() == 3 ? ", v1.y" : ""));
  }
  expectAgreement(ResourceDimension::StructuredBuffer, structures(8),
                  "and r0, cb0[0], l(31, 4, 0, 0); imm_atomic_iadd o0.x, t0, r0, v1.z");
  expectAgreement(
      ResourceDimension::Buffer,
      {.dimension = ViewDimension::TypedBuffer, .format = core::Format::R32Uint, .elementCount = 3},
      "imm_atomic_exch o0.x, t0, v0.y, v1.z");
}

TEST_F(MemoryAccess, CountersCountOnlyLanesThatRunAndAreNotDiscarded) {
  expectAgreement(ResourceDimension::StructuredBuffer, structures(4), "imm_atomic_alloc o0.z, t0");
  expectAgreement(ResourceDimension::StructuredBuffer, structures(4),
                  "discard_z v0.y; imm_atomic_consume r0.x, t0");
  expectAgreement(ResourceDimension::StructuredBuffer, structures(4), "imm_atomic_consume o0.x, t0");
}

TEST_F(MemoryAccess, EachLaneMayChooseItsOwnView) {
  expectAgreement(ResourceDimension::StructuredBuffer, structures(8),
                  "ld_structured o0.xy, v0.x, l(0), t0[v0.z]; store_structured t0[v0.z].xy, v0.x, l(0), v1;"
                  "imm_atomic_alloc o1.x, t0[v0.z]; bufinfo o2.x, t0[v0.z]; bufinfo o2.y, t0[2]",
                  true);
  expectAgreement(
      ResourceDimension::Buffer,
      {.dimension = ViewDimension::TypedBuffer, .format = core::Format::R16G16Uint, .elementCount = 20},
      "ld_uav_typed o0, v0.x, t0[v0.z]; store_uav_typed t0[v0.z], v0.x, v1", true);
}

}  // namespace
}  // namespace weft::cpu::test
