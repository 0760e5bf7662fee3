// What validate() refuses, and what it says.
#include "shader/validate.h"

#include <gmock/gmock.h>

#include <functional>

#include "shader/test_assembler.h"

namespace weft::shader {
namespace {

using test::assemble;
using testing::HasSubstr;

std::string complaint(const Program& program) {
  try {
    validate(program);
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

std::string complaint(const std::string& text, const std::function<void(Program&)>& change) {
  Program program = assemble(text);
  change(program);
  return complaint(program);
}

TEST(Validate, AcceptsNestedFlowAndSubroutines) {
  EXPECT_EQ(complaint(assemble(
                "loop; switch v0.x; case l(1); case l(2); continue; default; callc_nz r0.x, l3; break;"
                "endswitch; if_z r0.x; break; else; retc_z r0.y; endif; endloop; ret; label l3; ret")),
            "");
}

TEST(Validate, NamesTheInstructionAndWhatIsWrongWithIt) {
  const std::pair<const char*, const char*> cases[] = {
      {"nop; mov r16, v0; ret", "Instruction 1 of the shader (mov) uses r16, which is not declared"},
      {"mov r0, v4; ret", "uses v4"},
      {"mov o8, v0; ret", "uses o8"},
      {"mov oDepth, v0.x; ret", "uses oDepth"},
      {"mov r0, x0[4]; ret", "uses x0"},
      {"mov r0, x1[r0.x]; ret", "uses x1"},
      {"mov r0, icb[3]; ret", "uses icb3"},
      {"mov r0, cb1[0]; ret", "uses cb1"},
      {"mov r0, cb0[r20.x]; ret", "uses r20"},
      {"mov r0, cb0; ret", "gives cb 1 indices, but it takes 2"},
      {"mov r0, r[r0.x]; ret", "chooses a r register at run time"},
      {"mov v0, r0; ret", "cannot write to v"},
      {"mov r0, o0; ret", "cannot take o"},
      {"mov r0, null; ret", "cannot take null"},
      {"sample r0, v0, t1, s0; ret", "uses t1"},
      {"sample r0, v0, t0, s1; ret", "uses s1"},
      {"sample r0, v0, s0, t0; ret", "cannot take s"},
      {"sample(8,0,0) r0, v0, t0, s0; ret", "texel offset 8"},
      {"ld_raw r0, v0.x, t0; ret", "cannot use a resource of the kind that t0 is"},
      {"emit; ret", "not allowed in a pixel shader"},
      {"endif; ret", "no matching if"},
      {"if_z r0.x; else; else; endif; ret", "no matching if"},
      {"loop; if_z r0.x; endloop; endif; ret", "no matching loop"},
      {"loop; ret", "ends inside an open loop"},
      {"break; ret", "outside any loop or switch"},
      {"switch r0.x; default; continue; endswitch; ret", "outside any loop"},
      {"switch r0.x; nop; endswitch; ret", "before its switch's first case"},
      {"switch r0.x; case l(1); case l(1); endswitch; ret", "repeats the case 1"},
      {"switch r0.x; case r0.x; endswitch; ret", "needs a plain immediate"},
      {"switch r0.x; default; default; endswitch; ret", "its switch's second"},
      {"nop", "does not end with ret"},
      {"", "does not end with ret"},
      {"call l0; ret", "no such label"},
      {"nop; label l0; ret", "does not follow the ret"},
      {"ret; label l0; ret; label l0; ret", "repeats the label l0"},
      {"call l0; ret; label l0; call l1; ret; label l1; call l0; ret", "recurse"},
  };
  for (const auto& [text, expected] : cases)
    EXPECT_THAT(complaint(assemble(text)), HasSubstr(expected)) << text;
}

TEST(Validate, RefusesWrongOperandCounts) {
  EXPECT_THAT(complaint("add r0, r0, r0; ret", [](Program& p) { p.instructions[0].src.pop_back(); }),
              HasSubstr("has 1 destinations and 1 sources, but takes 1 and 2"));
}

TEST(Validate, AllowsImplicitDerivativesOnlyInPixelShaders) {
  const auto asVertex = [](Program& p) { p.stage = Stage::Vertex; };
  EXPECT_THAT(complaint("sample r0, v0, t0, s0; ret", asVertex), HasSubstr("not allowed in a vertex shader"));
  EXPECT_EQ(complaint("sample_l r0, v0, t0, s0, l(0); ret", asVertex), "");
}

TEST(Validate, HoldsDeclarationsToTheLimits) {
  EXPECT_EQ(complaint("ret", [](Program& p) { p.tempCount = 4092; }), "");
  EXPECT_THAT(complaint("ret", [](Program& p) { p.tempCount = 4093; }),
              HasSubstr("4097, but the limit is 4096"));
  EXPECT_THAT(complaint("ret", [](Program& p) { p.samplers[0] = {{16, 16}}; }),
              HasSubstr("last such register is s15"));
  EXPECT_THAT(complaint("ret", [](Program& p) { p.resources.emplace_back(); }), HasSubstr("t0 twice"));
  EXPECT_THAT(complaint("ret", [](Program& p) { p.inputs[0].reg = 32; }), HasSubstr("v32"));
  EXPECT_THAT(complaint("ret", [](Program& p) { p.outputs[0].reg = 8; }), HasSubstr("o8"));
  EXPECT_THAT(
      complaint("ret", [](Program& p) { p.inputSignature = {{.semanticName = "A", .reg = kNoRegister}}; }),
      HasSubstr("A in register"));
  EXPECT_THAT(complaint("ret", [](Program& p) { p.majorVersion = 3; }), HasSubstr("model 3.0"));
}

TEST(Validate, HoldsDeclarationsToWhatStagesCanLink) {
  EXPECT_THAT(complaint("ret", [](Program& p) { p.inputs.push_back({.reg = 2, .mask = 4}); }),
              HasSubstr("a component of v2 twice"));
  EXPECT_THAT(complaint("ret", [](Program& p) { p.outputs.resize(513, {RegisterType::OutputDepth}); }),
              HasSubstr("513, but the limit is 512"));
  const auto readTwice = [](Program& p) {
    p.stage = Stage::Vertex;
    p.inputs.resize(5);
  };
  EXPECT_EQ(complaint("ret", readTwice), "");
  const auto clipAll = [](Program& p) {
    p.stage = Stage::Vertex;
    for (IoDeclaration& output : p.outputs) output.systemValue = SystemValue::ClipDistance;
  };
  EXPECT_THAT(complaint("ret", clipAll), HasSubstr("distances of 12, but the limit is 8"));
}

TEST(Validate, ABufferHasNoSamplesToAskAbout) {
  for (const char* text : {"sampleinfo r0, t0; ret", "samplepos r0, t0, l(0); ret"}) {
    EXPECT_THAT(complaint(text, [](Program& p) { p.resources[0].dimension = ResourceDimension::RawBuffer; }),
                HasSubstr("cannot use a resource of the kind"));
  }
}

TEST(Validate, GeometryOutputsNeedTheirStream) {
  Program program = assemble("emit; ret");
  program.stage = Stage::Geometry;
  program.inputs.clear();
  EXPECT_THAT(complaint(program), HasSubstr("stream 0, which must be declared once"));
  program.geometry = {.inputPrimitive = 1, .maxOutputVertices = 1, .streams = {{0, 1}}};
  EXPECT_EQ(complaint(program), "");
}

Program bare(Stage stage, const std::string& text = "ret") {
  Program program = assemble(text);
  program.stage = stage;
  program.inputs.clear();
  program.outputs.clear();
  return program;
}

using Change = std::pair<void (*)(Program&), const char*>;

void expectEachRefused(const Program& valid, std::initializer_list<Change> changes) {
  EXPECT_EQ(complaint(valid), "");
  for (const auto& [change, expected] : changes) {
    Program program = valid;
    change(program);
    EXPECT_THAT(complaint(program), HasSubstr(expected));
  }
}

TEST(Validate, HoldsAGeometryShaderToItsLayout) {
  Program valid = bare(Stage::Geometry, "mov o0, v[2][0]; emit_stream m0; ret");
  valid.geometry = {.inputPrimitive = 3, .maxOutputVertices = 256, .instanceCount = 32, .streams = {{0, 5}}};
  valid.inputs = {{.vertexCount = 3}};
  valid.outputs = {{RegisterType::Output}};
  expectEachRefused(valid,
                    {{[](Program& p) { p.geometry.inputPrimitive = 2; }, "has 2 vertices"},
                     {[](Program& p) { p.geometry.inputPrimitive = 4; }, "does not exist"},
                     {[](Program& p) { p.geometry.maxOutputVertices = 257; }, "1028, but the limit is 1024"},
                     {[](Program& p) { p.geometry.instanceCount = 33; }, "limit is 32"},
                     {[](Program& p) { p.geometry.streams.push_back({1, 1}); }, "if it is alone"},
                     {[](Program& p) { p.instructions[1].src[0].index[0] = 1; }, "uses m1"}});
}

TEST(Validate, HoldsAHullShaderToItsLayout) {
  constexpr auto kTriangleInside = static_cast<SystemValue>(20);
  Program valid = bare(Stage::Hull, "");
  valid.tessellation = {3, 3, 2, 1, 3};
  valid.hullPhases = {{{.inputs = {{.type = RegisterType::InputControlPoint, .vertexCount = 3}},
                        .outputs = {{RegisterType::Output, 0, 1, kTriangleInside}},
                        .instructions = assemble("ret").instructions},
                       HullPhase::Kind::Fork}};
  expectEachRefused(
      valid, {{[](Program& p) { p.tessellation.domain = 3; }, "not a factor of its domain"},
              {[](Program& p) { p.tessellation.partitioning = 0; }, "a partitioning from 1 to 4"},
              {[](Program& p) { p.tessellation.outputPrimitive = 2; }, "does not suit its domain"},
              {[](Program& p) { p.tessellation.outputControlPoints = 4; }, "passes 3 control points through"},
              {[](Program& p) { p.hullPhases[0].inputs[0].vertexCount = 4; }, "has 3 vertices"},
              {[](Program& p) { p.hullPhases[0].inputs = {{RegisterType::InputPatchConstant}}; },
               "phase that lacks it"},
              {[](Program& p) { p.hullPhases.emplace_back(); }, "then its fork phases"}});
}

TEST(Validate, MatchesMemoryInstructionsToTheirResources) {
  const auto compute = [](const std::string& text) {
    Program program = bare(Stage::Compute, text + "; ret");
    program.threadGroupSize = {16, 16, 4};
    program.sharedMemory = {{0, 0, 64}, {1, 8, 64}};
    program.unorderedViews = {{{0, 0}, ResourceDimension::Texture2D},
                              {{1, 1}, ResourceDimension::RawBuffer},
                              {.dimension = ResourceDimension::StructuredBuffer, .stride = 12}};
    program.unorderedViews[2].id = program.unorderedViews[2].reg = 2;
    return program;
  };
  for (const char* text :
       {"atomic_iadd u0, r0, r0", "imm_atomic_alloc r0.x, u1", "imm_atomic_alloc r0.x, g1",
        "ld_raw r0, r0.x, g1", "store_structured g0, r0.x, r0.x, r0", "ld_uav_typed r0, r0, g0",
        "store_raw u2, r0.x, r0", "store_uav_typed t0, r0, r0", "sampleinfo r0, u0"}) {
    EXPECT_THAT(complaint(compute(text)), HasSubstr("cannot use a resource of the kind")) << text;
  }
  expectEachRefused(
      compute("imm_atomic_alloc r0.x, u2; atomic_or g1, r0, r0; ld_raw r0, r0.x, g0"),
      {{[](Program& p) { p.threadGroupSize[2] = 5; }, "1280, but the limit is 1024"},
       {[](Program& p) { p.threadGroupSize[0] = 0; }, "width from 1"},
       {[](Program& p) { p.sharedMemory[0].byteCount = 32768; }, "limit is 32768"},
       {[](Program& p) { p.sharedMemory[1].stride = 12; }, "whole elements"},
       {[](Program& p) { p.unorderedViews[2].stride = 0; }, "stride of 0"},
       {[](Program& p) { p.unorderedViews[0].dimension = ResourceDimension::TextureCube; }, "cube"}});
}

TEST(Validate, LimitsTheDepthOfBranchesAndCalls) {
  const auto nested = [](int depth) {
    std::string text;
    for (int i = 0; i < depth; ++i) text = fmt::format("if_z r0.x; {} endif;", text);
    return assemble(text + "ret");
  };
  EXPECT_EQ(complaint(nested(64)), "");
  EXPECT_THAT(complaint(nested(65)), HasSubstr("more than 64 deep"));

  const auto chain = [](int depth) {
    std::string text;
    for (int i = 0; i < depth; ++i) text += fmt::format("call l{0}; ret; label l{0};", i);
    return assemble(text + "ret");
  };
  EXPECT_EQ(complaint(chain(32)), "");
  EXPECT_THAT(complaint(chain(33)), HasSubstr("more than 32 deep"));
}

}  // namespace
}  // namespace weft::shader
