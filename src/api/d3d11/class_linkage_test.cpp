// Draws with a pixel shader that has an interface. Its bytecode is assembled here, in the form of §7.19.7.2.
#include <gmock/gmock.h>

#include "shader/dxbc.h"
#include "shader/linkage.h"
#include "shader/test_assembler.h"
#include "support/fixture.h"

namespace weft::test {
namespace {

/// Calls lights[cb0[0].x]. A Flat light is its second vector, and a Textured one its first times its texel.
/// The instances flats[2] start at cb0[1].
std::vector<uint8_t> linkedShader() {
  using namespace shader;
  Program program = shader::test::assemble(R"(
    mov r1.x, cb0[0].x
    fcall fp0[r1.x][0]
    ret
    label fb0
    mov r0.xy, this[r1.x].xyxx
    mov o0, cb[r0.x][r0.y + 1]
    ret
    label fb1
    mov r0, this[r1.x]
    sample r2, l(0.5, 0.5, 0, 0), t[r0.z], s[r0.w]
    mul o0, r2, cb[r0.x][r0.y]
    ret)");
  describeChosenResource(program.instructions[9].src[1], {});
  program.inputs.clear();
  program.outputs.resize(1);
  program.outputSignature = {
      {"SV_Target", 0, SystemValue::Target, ComponentType::Float, 0, kMaskAll, kMaskAll}};
  program.linkage = std::make_shared<Linkage>(Linkage{.functionBodies = {0, 1},
                                                      .functionTables = {{0, {0}}, {1, {1}}},
                                                      .interfaces = {{0, 2, 1, true, {0, 1}}},
                                                      .classes = {{"Flat", 2}, {"Textured", 1, 1, 1}},
                                                      .instances = {{"flats", 0, 2, 0, 1}},
                                                      .slots = {{2, {0, 1}, {0, 1}}}});
  return writeDxbc(program);
}

class ClassLinkage : public AdapterTest {
 protected:
  ClassLinkage() {
    check(device->CreateClassLinkage(&linkage));
    check(linkage->GetClassInstance("flats", 1, &flat));
    check(device->CreatePixelShader(bytecode.data(), bytecode.size(), linkage.Get(), &pixelShader));
    check(linkage->CreateClassInstance("Textured", 3, 1, 5, 2, &textured));
    useTarget(1, 1);
    useStandardPipeline();
    useConstants(std::vector<Float4>{{}, {2, 4, 6, 8}}, 3);
    const std::vector<Float4> texel = {{0.5F, 0.25F, 0.5F, 1}};
    useTexture(makeTexture(1, 1, DXGI_FORMAT_R32G32B32A32_FLOAT, texel).Get(), 5);
  }

  static void bind(ID3D11DeviceContext* to, ID3D11PixelShader* shader,
                   std::vector<ID3D11ClassInstance*> instances) {
    to->PSSetShader(shader, instances.data(), static_cast<UINT>(instances.size()));
  }

  Float4 colorOfLight(uint32_t light) {
    useConstants(std::vector<Float4>{{std::bit_cast<float>(light)}, {}, {9, 9, 9, 9}, {}, {1, 2, 3, 4}});
    fill();
    return read().at(0);
  }

  static constexpr Float4 kFlat = {1, 2, 3, 4}, kTextured = {1, 1, 3, 8};
  const std::vector<uint8_t> bytecode = linkedShader();
  ComPtr<ID3D11ClassLinkage> linkage;
  ComPtr<ID3D11ClassInstance> flat, textured;
  ComPtr<ID3D11PixelShader> pixelShader;
};
WEFT_ON_EVERY_ADAPTER(ClassLinkage);

TEST_P(ClassLinkage, EachSlotRunsItsInstancesClassOnItsMembers) {
  bind(context.Get(), pixelShader.Get(), {flat.Get(), textured.Get()});
  EXPECT_TRUE(near(colorOfLight(0), kFlat));
  EXPECT_TRUE(near(colorOfLight(1), kTextured));
  bind(context.Get(), pixelShader.Get(), {textured.Get(), flat.Get()});
  EXPECT_TRUE(near(colorOfLight(0), kTextured));
  EXPECT_TRUE(near(colorOfLight(1), kFlat));
}

TEST_P(ClassLinkage, InstancesDescribeThemselvesAndComeBackWithTheShader) {
  bind(context.Get(), pixelShader.Get(), {textured.Get(), flat.Get()});
  ComPtr<ID3D11PixelShader> bound;
  std::array<ID3D11ClassInstance*, 2> instances{};
  UINT count = 1;
  context->PSGetShader(&bound, instances.data(), &count);
  EXPECT_EQ(bound, pixelShader);
  EXPECT_EQ(count, 2U);
  ASSERT_THAT(instances, testing::ElementsAre(textured.Get(), nullptr));
  instances[0]->Release();

  D3D11_CLASS_INSTANCE_DESC desc;
  flat->GetDesc(&desc);
  EXPECT_EQ(std::tie(desc.InstanceIndex, desc.BaseConstantBufferOffset, desc.Created),
            std::tuple(1U, 3U, FALSE));
  std::array<char, 4> name{};
  SIZE_T length = name.size();
  flat->GetTypeName(name.data(), &length);
  EXPECT_STREQ(name.data(), "Fla");
  EXPECT_EQ(length, 5U);
}

TEST_P(ClassLinkage, InstancesThatDoNotSuitLeaveTheOldShaderBound) {
  ComPtr<ID3D11ClassLinkage> other;
  ComPtr<ID3D11ClassInstance> foreign, unknown, pastTheEnd;
  check(device->CreateClassLinkage(&other));
  check(other->GetClassInstance("flats", 0, &foreign));
  check(linkage->GetClassInstance("spots", 0, &unknown));
  check(linkage->GetClassInstance("flats", 2, &pastTheEnd));
  bind(context.Get(), pixelShader.Get(), {flat.Get(), flat.Get()});

  testing::internal::CaptureStderr();
  for (ID3D11ClassInstance* wrong : {foreign.Get(), unknown.Get(), pastTheEnd.Get(), {}}) {
    bind(context.Get(), pixelShader.Get(), {textured.Get(), wrong});
  }
  bind(context.Get(), pixelShader.Get(), {textured.Get()});
  EXPECT_EQ(device->CreatePixelShader(bytecode.data(), bytecode.size(), nullptr, nullptr), E_INVALIDARG);
  EXPECT_THAT(
      testing::internal::GetCapturedStderr(),
      testing::ContainsRegex("another class linkage.*spots.*has 2 elements.*is null.*2 interface slots.*"
                             "and a class linkage"));
  EXPECT_TRUE(near(colorOfLight(0), kFlat));
}

}  // namespace
}  // namespace weft::test
