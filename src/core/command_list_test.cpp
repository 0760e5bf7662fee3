// Linking pipelines, and the state that recorded draws keep.
#include "core/command_list.h"

#include "core/pipeline.h"
#include "core/series_reader.h"
#include "core/test_objects.h"
#include "shader/dxbc.h"

namespace weft::core {
namespace {

using enum Format;
using shader::Stage;

/// A vertex shader that declares one constant buffer and does nothing.
std::vector<uint8_t> bytecodeReading(uint32_t constantRegister) {
  shader::Program program;
  program.constantBuffers.push_back({{.id = constantRegister, .reg = constantRegister}, 1});
  program.instructions.push_back({.opcode = shader::Opcode::Ret});
  return shader::writeDxbc(program);
}

GraphicsPipelineDesc pipelineDesc(uint32_t constantRegister = 3) {
  const BindingRange constants = {DescriptorKind::ConstantBuffer, 0, 2, 4, 10};
  const std::vector<uint8_t> bytecode = bytecodeReading(constantRegister);
  return {.bindings = std::make_shared<BindingLayout>(
              BindingLayout{{{Stage::Pixel, {constants}}, {std::nullopt, {constants}}}}),
          .vertexShader = std::make_shared<Shader>(Stage::Vertex, std::as_bytes(std::span(bytecode))),
          .attributes = {{0, {R32Float, 2}}},
          .targetFormats = {R8G8B8A8Unorm}};
}

TEST(Pipeline, FindsEachRegisterInATableThatItsStageSees) {
  const GraphicsPipeline pipeline(pipelineDesc(3));
  const BindingLocation location = pipeline.locations(Stage::Vertex).constantBuffers.at(0);
  EXPECT_EQ(location.table, 1U);
  EXPECT_EQ(location.offset, 11U);
  EXPECT_REFUSED(GraphicsPipeline{pipelineDesc(6)}, "register b6");
  EXPECT_REFUSED(GraphicsPipeline{pipelineDesc(1)}, "register b1");
}

TEST(Pipeline, RefusesAShaderOfAnotherStage) {
  const std::vector<uint8_t> bytecode = bytecodeReading(0);
  EXPECT_REFUSED(Shader(Stage::Pixel, std::as_bytes(std::span(bytecode))), "is a vertex shader");
  GraphicsPipelineDesc desc = pipelineDesc();
  EXPECT_NO_THROW(validate(desc));
  desc.pixelShader = desc.vertexShader;
  EXPECT_REFUSED(validate(desc), "a pixel shader is needed");
}

TEST(Pipeline, StateThatTheFormatsRuleOutIsTurnedOff) {
  GraphicsPipelineDesc desc = {
      .depthStencil = {.stencilTest = true}, .targetFormats = {R8Unorm, R8Uint}, .depthFormat = D32Float};
  desc.blend.targets.fill({.enable = true});
  normalize(desc);
  EXPECT_TRUE(desc.depthStencil.depthWrite);
  EXPECT_FALSE(desc.depthStencil.stencilTest);
  EXPECT_TRUE(desc.blend.targets[0].enable);
  EXPECT_FALSE(desc.blend.targets[1].enable);
  desc.depthFormat = Unknown;
  normalize(desc);
  EXPECT_FALSE(desc.depthStencil.depthTest || desc.depthStencil.depthWrite);
}

class Drawing : public testing::Test {
 protected:
  Drawing() { setAll(); }

  void setAll() {
    list.setPipeline(&pipeline);
    list.setRenderTargets({.colors = {TargetView{&color, R8G8B8A8Unorm}}});
    list.setViewports(std::array{Viewport{0, 0, 8, 8, 0, 1}});
    list.setTopology(Topology::TriangleList);
    list.setVertexBuffers(2, std::array{VertexBufferView{{&buffer, 16, ~0U}, 4}});
  }

  const DrawState& draw() {
    list.draw({.count = 3});
    return *std::get<Draw>(list.commands().back()).state;
  }

  GraphicsPipeline pipeline{pipelineDesc()};
  FakeResource color{textureDesc(R8G8B8A8Typeless, 8, 8, 1, {.renderTarget = true})};
  FakeResource buffer{bufferDesc(64)};
  CommandList list;
};

TEST_F(Drawing, UnchangedStateIsShared) {
  const DrawState& first = draw();
  setAll();
  list.setVertexBuffers(3, std::array{VertexBufferView{{&buffer, 0, 4}, 4}});
  list.allocateTable(2, 1);
  EXPECT_EQ(&draw(), &first);
}

TEST_F(Drawing, AChangeCopiesOnlyWhatChanged) {
  const DrawState& first = draw();
  list.allocateTable(1, 12)[11] = Descriptor(BufferRange{&buffer, 48, 256});
  const DrawState& second = draw();
  EXPECT_EQ(second.targets, first.targets);
  EXPECT_EQ(second.viewports.data(), first.viewports.data());
  EXPECT_EQ(second.vertexBuffers.data(), first.vertexBuffers.data());
  EXPECT_EQ(second.tables.size(), 2U);
  EXPECT_EQ(second.bound().descriptor({1, 11}).constantBuffer(), (BufferRange{&buffer, 48, 16}));
  EXPECT_EQ(second.bound().descriptor({1, 12}).kind(), DescriptorKind::Null);
  EXPECT_EQ(first.bound().descriptor({1, 11}).kind(), DescriptorKind::Null);
}

TEST_F(Drawing, ASeriesHoldsTheDrawsThatItStandsFor) {
  GraphicsPipelineDesc desc = pipelineDesc();
  BindingLayout bindings = *desc.bindings;
  bindings.tables.emplace_back();
  desc.bindings = std::make_shared<BindingLayout>(bindings);
  const GraphicsPipeline withThreeTables(desc);
  list.setPipeline(&withThreeTables);
  list.allowSeries();

  using Facts = std::array<uint32_t, 5>;  // The tables' sizes, the stencil reference, and the vertices.
  const Descriptor descriptor;
  std::vector<Facts> expected;
  Facts now = {};
  for (uint32_t i = 1; i <= 2000; ++i) {
    if (i % 7 != 0) list.setTable(1, {&descriptor, now[1] = i});
    if (i % 300 <= 1) list.setTable(0, {&descriptor, now[0] = i});
    if (i % 700 == 0) list.setTable(2, {&descriptor, now[2] = i});
    if (i % 900 == 0) list.setStencilReference(++now[3]);
    list.draw({.count = now[4] = i});
    expected.push_back(now);
  }

  std::vector<Facts> recorded;
  const auto note = [&](const Draw& each) {
    const std::span tables = each.state->tables;
    recorded.push_back({tables[0].count, tables[1].count, tables[2].count, each.state->stencilReference,
                        each.arguments.count});
  };
  SeriesReader reader;
  for (const Command& command : list.commands()) {
    if (const auto* series = std::get_if<DrawSeries>(&command)) {
      for (size_t i = 0; i < series->items.size(); ++i) note(reader.read(*series, i));
    } else {
      note(std::get<Draw>(command));
    }
  }
  EXPECT_EQ(recorded, expected);
  EXPECT_EQ(list.length(), expected.size());
  EXPECT_LT(list.commands().size(), expected.size() / 20);
}

TEST_F(Drawing, ALaterPipelineSeesSlotsThatAnEarlierOneIgnored) {
  list.setVertexBuffers(31, std::array{VertexBufferView{{&buffer, 0, 8}, 4}});
  EXPECT_EQ(draw().vertexBuffers.size(), 3U);
  GraphicsPipelineDesc desc = pipelineDesc();
  desc.attributes[0].source.slot = 31;
  const GraphicsPipeline wide(desc);
  list.setPipeline(&wide);
  ASSERT_EQ(draw().vertexBuffers.size(), 32U);
  EXPECT_EQ(draw().vertexBuffers[31].range.size, 8U);
}

TEST_F(Drawing, RangesAreCutToTheirBuffers) {
  list.setIndexBuffer({{&buffer, 100, 4}, R16Uint});
  EXPECT_EQ(draw().vertexBuffers[2].range, (BufferRange{&buffer, 16, 48}));
  EXPECT_EQ(draw().indexBuffer.range, (BufferRange{&buffer, 64, 0}));
}

TEST_F(Drawing, ARefusedCallChangesNothing) {
  const DrawState& first = draw();
  const std::array views = {VertexBufferView{{&buffer, 0, 4}, 4}, VertexBufferView{{&buffer, 0, 4}, 2052}};
  const TargetView view = {&color, R8G8B8A8Unorm};
  EXPECT_REFUSED(list.setVertexBuffers(0, views), "stride is 2052");
  EXPECT_REFUSED(list.setVertexBuffers(~0U, views), "slots");
  EXPECT_REFUSED(list.setIndexBuffer({{&buffer, 0, 4}, R8Uint}), "R16_UINT or R32_UINT");
  EXPECT_REFUSED(list.setIndexBuffer({{&color, 0, 4}, R16Uint}), "texture");
  EXPECT_REFUSED(list.setRenderTargets({.colors = {view, view}}), "share a subresource");
  EXPECT_REFUSED(list.setTopology(static_cast<Topology>(6)), "topology is 6");
  EXPECT_REFUSED(list.setTopology(static_cast<Topology>(65)), "topology is 65");
  EXPECT_REFUSED(list.setTable(kMaxTables, {}), "index is 72");
  EXPECT_EQ(&draw(), &first);
}

TEST_F(Drawing, TargetsMustHaveThePipelinesFormats) {
  draw();
  list.setRenderTargets({.colors = {TargetView{&color, R8G8B8A8Uint}}});
  EXPECT_REFUSED(draw(), "made for R8G8B8A8_UNORM");
  list.setRenderTargets({});
  EXPECT_REFUSED(draw(), "has the format UNKNOWN");
  EXPECT_EQ(list.commands().size(), 1U);
}

TEST_F(Drawing, OnlyDrawsOfNothingAreDropped) {
  list.draw({.count = 0});
  list.draw({.count = 3, .instanceCount = 0});
  EXPECT_TRUE(list.commands().empty());
  list.setViewports({});
  EXPECT_TRUE(draw().viewports.empty());
}

TEST_F(Drawing, AScissorOfLongMaxIsExplained) {
  const Rect scissors[] = {{0, 0, -1, -1}};
  testing::internal::CaptureStderr();
  list.setScissors(scissors);
  EXPECT_NE(testing::internal::GetCapturedStderr().find("INT_MAX"), std::string::npos);
}

TEST_F(Drawing, ResetForgetsCommandsAndState) {
  list.allocateTable(0, 1);
  draw();
  list.reset();
  EXPECT_TRUE(list.commands().empty());
  EXPECT_REFUSED(draw(), "No pipeline");
  setAll();
  EXPECT_EQ(draw().tables[0].count, 0U);
}

}  // namespace
}  // namespace weft::core
