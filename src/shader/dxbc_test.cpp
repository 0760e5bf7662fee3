// The reader, the writer and the listing, against FXC's bytecode, vkd3d and damaged bytes.
#include "shader/dxbc.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <random>

#include "shader/chunks.h"
#include "shader/linkage.h"
#include "shader/listing.h"
#include "shader/parts.h"
#include "shader/test_assembler.h"

namespace weft::shader {
namespace {

using testing::HasSubstr;

Program richProgram() {
  Program program = test::assemble(R"(
    mov x0[v2.x + 1].xy, -|cb0[r1.y + 2].wzyx|
    loop
      sample(-8,7,0) r0, v1.xyxx, t0.zyxw, s0
      breakc_nz r0.x
    endloop
    mad_sat o0, r0, l(0.5, 1.0, 2.0, 0.0078125), icb[r0.x]
    ret)");
  program.globalFlags = kRefactoringAllowed;
  program.inputs.resize(3);
  program.inputs[0] = {.systemValue = SystemValue::Position,
                       .interpolation = Interpolation::LinearNoPerspective};
  program.inputs[2].interpolation = Interpolation::Constant;
  program.outputs.resize(1);
  program.inputSignature = {{"SV_Position", 0, SystemValue::Position, ComponentType::Float, 0, 0xF, 0},
                            {"TEXCOORD", 0, SystemValue::None, ComponentType::Float, 1, 0xF, 0x3},
                            {"TEXCOORD", 1, SystemValue::None, ComponentType::Uint, 2, 0xF, 0x1}};
  program.outputSignature = {{"SV_Target", 0, SystemValue::Target, ComponentType::Float, 0, 0xF, 0xF}};
  program.sourceFiles = {"main.hlsl", "lights.hlsli"};
  program.instructions[2].location = {1, 42};

  const ReflectedType vector = {VariableClass::Vector, VariableType::Float, 1, 3, 0, "float3"};
  const ReflectedType light = {VariableClass::Struct,
                               VariableType::Void,
                               1,
                               6,
                               2,
                               "Light",
                               {{"direction", 0, vector}, {"colour", 16, vector}}};
  const ReflectedVariable lights = {"lights", 0, 60, kVariableUsed, light, Bytes(60, 7)};
  program.reflection = {"Weft",
                        0,
                        {{"Scene", BufferKind::Constant, 64, 0, {lights}}},
                        {{"Scene", BindingKind::ConstantBuffer}, {.name = "albedo", .reg = 3, .id = 3}}};
  return program;
}

std::string complaint(ByteSpan bytes) {
  try {
    readDxbc(bytes);
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

TEST(Listing, UsesTheNotationOfFxc) {
  EXPECT_EQ(listing(richProgram()), R"(ps_5_0
dcl_globalFlags refactoringAllowed
dcl_immediateConstantBuffer { { 1, 2, 3, 0},
                              { 5, 0, 1, 8},
                              { 2, 10, 11, 1} }
dcl_constantbuffer CB0[4], dynamicIndexed
dcl_sampler s0, mode_default
dcl_resource_texture2d (float,float,float,float) t0
dcl_input_ps_siv linear noperspective v0.xyzw, position
dcl_input_ps linear v1.xyzw
dcl_input_ps constant v2.xyzw
dcl_output o0.xyzw
dcl_temps 16
dcl_indexableTemp x0[4], 4
mov x0[v2.x + 1].xy, -|cb0[r1.y + 2].wzyx|
loop
  sample_aoffimmi_indexable(-8,7,0)(texture2d)(float,float,float,float) r0.xyzw, v1.xyxx, t0.zyxw, s0
  breakc_nz r0.x
endloop
mad_sat o0.xyzw, r0.xyzw, l(0.500000, 1.000000, 2.000000, 0.007813), icb[r0.x + 0].xyzw
ret
)");
}

TEST(Dxbc, KeepsCodeSignaturesAndSourceLines) {
  const Program original = richProgram();
  const Program copy = readDxbc(writeDxbc(original));
  EXPECT_EQ(listing(copy), listing(original));
  EXPECT_EQ(copy.inputSignature, original.inputSignature);
  EXPECT_EQ(copy.outputSignature, original.outputSignature);
  EXPECT_EQ(copy.sourceFiles.at(copy.instructions[2].location.file), "lights.hlsli");
  EXPECT_EQ(copy.instructions[2].location.line, 42U);
}

TEST(Dxbc, KeepsReflectionInEachModelsLayout) {
  for (const auto& [major, minor] : {std::pair(4, 0), {5, 0}, {5, 1}}) {
    Program original = richProgram();
    original.majorVersion = major;
    original.minorVersion = minor;
    const Reflection copy = readReflection(writeReflection(original).data);
    EXPECT_EQ(copy.creator, "Weft");
    EXPECT_EQ(copy.bindings.at(1).name, "albedo");
    EXPECT_EQ(copy.bindings.at(1).reg, 3U);
    const ReflectedVariable& lights = copy.buffers.at(0).variables.at(0);
    EXPECT_EQ(lights.defaultValue, Bytes(60, 7));
    EXPECT_EQ(lights.type.elements, 2);
    EXPECT_EQ(lights.type.name, major == 4 ? "" : "Light");
    EXPECT_EQ(lights.type.members.at(1).offset, 16U);
    EXPECT_EQ(lights.type.members.at(1).type.columns, 3);
  }
}

TEST(Dxbc, KeepsTheRangesAndSpacesOfModel51) {
  Program program = test::assemble("ld r0, v0, t0[r0.x + 5]; mov o0, cb0[0][3]; ret");
  program.minorVersion = 1;
  program.resources[0] = {{.id = 0, .reg = 5, .space = 2, .count = Binding::kUnbounded}};
  const Program copy = readDxbc(writeDxbc(program));
  EXPECT_EQ(copy.resources[0].reg, 5U);
  EXPECT_EQ(copy.resources[0].space, 2U);
  EXPECT_EQ(copy.resources[0].count, Binding::kUnbounded);
  EXPECT_EQ(copy.constantBuffers[0].vectorCount, 4U);
}

TEST(Dxbc, ASignatureAloneServesForInputLayoutsButIsNoShader) {
  const Program program = richProgram();
  const Bytes blob = getPart(writeDxbc(program), Part::InputSignature).value_or(Bytes());
  EXPECT_EQ(readInputSignature(blob), program.inputSignature);
  EXPECT_EQ(readInputSignature(writeDxbc(program)), program.inputSignature);
  EXPECT_THAT(complaint(blob), HasSubstr("holds no program"));
}

TEST(Dxbc, SaysWhatIsWrongWithTheContainer) {
  Bytes bytes = writeDxbc(richProgram());
  EXPECT_THAT(complaint({}), HasSubstr("not shader bytecode"));
  EXPECT_THAT(complaint(Bytes(100, 'x')), HasSubstr("not shader bytecode"));
  EXPECT_THAT(complaint(ByteSpan(bytes).first(100)), HasSubstr("but 100 were given"));
  EXPECT_THAT(complaint(writeContainer({{fourCc("DXIL"), Bytes(8)}})), HasSubstr("Shader Model 5.1"));
  bytes.push_back(0);
  EXPECT_EQ(complaint(bytes), "");
  bytes[bytes.size() - 2] ^= 1;
  EXPECT_THAT(complaint(bytes), HasSubstr("checksum"));
}

/// Two slots of one interface, which Flat and Textured implement, and a third class that does not.
Program linkedProgram() {
  Program program = test::assemble(R"(
    fcall fp0[r1.x][0]
    ret
    label fb0
    mov r0.xy, this[r1.x].xyxx
    mov o0, cb[r0.x][r0.y + 1]
    ret
    label fb1
    mov r0.zw, this[r1.x]
    sample o0, v0, t[r0.z + 1], s[r0.w]
    ret)");
  describeChosenResource(program.instructions[8].src[1], {.dimension = ResourceDimension::TextureCube});
  program.linkage =
      std::make_shared<Linkage>(Linkage{.functionBodies = {0, 1},
                                        .functionTables = {{0, {0}}, {1, {1}}},
                                        .interfaces = {{0, 2, 1, true, {0, 1}}},
                                        .classes = {{"Flat", 2}, {"Textured", 0, 2, 1}, {"Other"}},
                                        .instances = {{"walls", 0, 3, 0, 4}},
                                        .slots = {{2, {0, 1}, {0, 1}}}});
  return program;
}

TEST(Linkage, SurvivesBytecodeButIsNotFitToRun) {
  const Bytes bytes = writeDxbc(linkedProgram());
  const Program copy = readLinkableDxbc(bytes);
  EXPECT_THAT(listing(copy), HasSubstr("dcl_function_table ft1 = {fb1}\n"
                                       "dcl_interface_dynamicindexed fp0[2][1] = {ft0, ft1}\n"));
  EXPECT_EQ(listing(copy), listing(linkedProgram()));
  EXPECT_EQ(copy.linkage->classes.at(1).textureCount, 2);
  EXPECT_EQ(copy.linkage->instances.at(0).vectorOffset, 4);
  EXPECT_THAT(complaint(bytes), HasSubstr("class linkage"));
}

TEST(Linkage, SpecialisingGivesEachSlotItsBodyAndRegisters) {
  const BoundInstance instances[] = {{"Textured", 0, 0, 6, 3}, {"Flat", 5, 10}};
  const Program program = specialise(readLinkableDxbc(writeDxbc(linkedProgram())), instances);
  EXPECT_FALSE(program.linkage);
  for (const char* part :
       {"switch r1.x\n  case l(0)\n  call l0\n  break\n  case l(1)\n  call l1\n",
        "dcl_constantbuffer CB5[12]", "dcl_sampler s3", "texturecube (float,float,float,float) t7",
        "v0.xyzw, t7.xyzw, s3\nret\nlabel l1\n", "mov o0.xyzw, cb5[11].xyzw"}) {
    EXPECT_THAT(listing(program), HasSubstr(part));
  }
  EXPECT_THROW(specialise(linkedProgram(), std::span(instances).first(1)), Error);
  EXPECT_THROW(specialise(linkedProgram(), std::vector<BoundInstance>(2, {"Other"})), Error);
}

TEST(Linkage, AnInstanceThatStaysUnknownIsChosenAsTheShaderRuns) {
  Program source = linkedProgram();
  source.instructions = test::Assembler("mov r0, this[v0.x]; mov o0, cb[r0.x][r0.y]; ret").instructions();
  const BoundInstance instances[] = {{"Flat", 2, 7}, {"Flat", 5, 10}};
  const Program program = specialise(source, instances);
  EXPECT_EQ(program.immediateConstants.at(4), (std::array<uint32_t, 4>{5, 10, 0, 0}));
  EXPECT_THAT(listing(program),
              HasSubstr("mov r0.xyzw, icb[v0.x + 3].xyzw\nswitch r0.x\n"
                        "  case l(2)\n  mov o0.xyzw, cb2[r0.y + 0].xyzw\n  break\n"
                        "  case l(5)\n  mov o0.xyzw, cb5[r0.y + 0].xyzw\n  break\nendswitch"));
}

TEST(Linkage, DamageOrRecursionGivesAnErrorOrAValidProgram) {
  const BoundInstance instances[] = {{"Textured"}, {"Flat"}};
  Program recursive = linkedProgram();
  recursive.instructions[3] = recursive.instructions[0];
  EXPECT_THROW(specialise(recursive, instances), Error);

  const std::vector<Chunk> intact = readContainer(writeDxbc(linkedProgram()));
  std::mt19937 random(1);
  int accepted = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    std::vector<Chunk> chunks = intact;
    Bytes& data = chunks[chunks.size() - 1 - random() % 2].data;
    data[random() % data.size()] ^= 1 << random() % 8;
    Program program;
    try {
      program = specialise(readLinkableDxbc(writeContainer(chunks)), instances);
    } catch (const Error&) {
      continue;
    }
    ASSERT_EQ(complaint(writeDxbc(program)), "") << "trial " << trial;
    ++accepted;
  }
  EXPECT_GT(accepted, 100);
}

TEST(Dxbc, DamageBehindAGoodChecksumGivesAnErrorOrAValidProgram) {
  const std::vector<Chunk> intact = readContainer(writeDxbc(richProgram()));
  std::mt19937 random(1);
  int refused = 0;
  constexpr int kTrials = 10000;
  for (int trial = 0; trial < kTrials; ++trial) {
    std::vector<Chunk> chunks = intact;
    Bytes& data = chunks[random() % chunks.size()].data;
    for (uint32_t n = 1 + random() % 3; n > 0; --n) data[random() % data.size()] ^= 1 << random() % 8;
    if (random() % 16 == 0) data.resize(random() % data.size());
    const Bytes bytes = writeContainer(chunks);
    if (complaint(bytes).empty()) {
      const Program program = readDxbc(bytes);
      ASSERT_EQ(listing(readDxbc(writeDxbc(program))), listing(program)) << "trial " << trial;
    } else {
      ++refused;
    }
  }
  EXPECT_GT(refused, kTrials / 4);
  EXPECT_LT(refused, kTrials);
}

TEST(Dxbc, RewritesBytecodeFromFxcByteForByte) {
  if (!std::filesystem::exists(WEFT_FXC_SAMPLES "/complete")) {
    GTEST_SKIP() << "Skipped: scripts/fxc_samples.py has not filled " WEFT_FXC_SAMPLES;
  }
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(WEFT_FXC_SAMPLES)) {
    std::ifstream file(entry.path(), std::ios::binary);
    const Bytes bytes(std::istreambuf_iterator<char>(file), {});
    if (bytes.empty() || !findChunk(readContainer(bytes), "ISGN")) continue;
    EXPECT_EQ(writeDxbc(readDxbc(bytes)), bytes) << entry.path();
    ++count;
  }
  EXPECT_GE(count, 5);
}

TEST(Dxbc, Vkd3dAcceptsWhatIsWritten) {
  if (std::system("command -v vkd3d-compiler >/dev/null") != 0)
    GTEST_SKIP() << "Skipped: vkd3d-compiler is absent";
  const std::string path = fmt::format("{}weft_dxbc_{}", testing::TempDir(), getpid());
  const Bytes bytes = writeDxbc(richProgram());
  std::ofstream(path, std::ios::binary) << std::string(bytes.begin(), bytes.end());
  EXPECT_EQ(std::system(fmt::format("vkd3d-compiler -o '{0}.spv' '{0}'", path).c_str()), 0);
  EXPECT_TRUE(std::filesystem::remove(path + ".spv"));
  std::filesystem::remove(path);
}

}  // namespace
}  // namespace weft::shader
