// Tests of whole draws on the device, with shaders built by hand.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstring>

#include "base/error.h"
#include "core/command_list.h"
#include "reference/device.h"
#include "reference/draw.h"
#include "reference/input_assembler.h"
#include "reference/interpreter.h"
#include "shader/dxbc.h"

namespace weft::reference {
namespace {

using core::Format;
using shader::Operand;
using shader::RegisterType;
using shader::SystemValue;
using testing::ElementsAre;

shader::Instruction move(uint32_t output, uint32_t input) {
  return {shader::Opcode::Mov,
          {Operand::make(RegisterType::Output, {output}).masked(shader::kMaskAll)},
          {Operand::make(RegisterType::Input, {input}).swizzled()}};
}

/// Passes v0 on as the position and v1 as the colour of a float target of 4 by 1 pixels.
class Draws : public testing::Test {
 protected:
  Draws() {
    vertexShader.inputs = {{.reg = 0}, {.reg = 1}};
    vertexShader.outputs = {{.type = RegisterType::Output, .reg = 0, .systemValue = SystemValue::Position},
                            {.type = RegisterType::Output, .reg = 1}};
    vertexShader.instructions = {move(0, 0), move(1, 1), {shader::Opcode::Ret}};
    pixelShader.stage = shader::Stage::Pixel;
    pixelShader.inputs = {{.reg = 1, .interpolation = shader::Interpolation::Linear}};
    pixelShader.outputs = {{.type = RegisterType::Output}};
    pixelShader.instructions = {move(0, 1), {shader::Opcode::Ret}};

    // A strip that fills the target, with a value that runs from -2 on the left to 2 on the right.
    list.setTopology(core::Topology::TriangleStrip);
    list.setVertexBuffers(0,
                          std::array{core::VertexBufferView{buffer<float>({-1, 1, 1, 1, -1, -1, 1, -1}), 8},
                                     core::VertexBufferView{buffer<float>({-2, 2, -2, 2}), 4}});
  }

  template <typename T>
  core::BufferRange buffer(std::initializer_list<T> values) {
    const core::ConstTexels data = {reinterpret_cast<const std::byte*>(values.begin())};
    const auto size = static_cast<uint32_t>(values.size() * sizeof(T));
    return {resources.emplace_back(device->createResource({.width = size}, {&data, 1})).get(), 0, size};
  }

  std::shared_ptr<core::Shader> create(const shader::Program& program) {
    const std::vector<uint8_t> bytecode = shader::writeDxbc(program);
    return device->createShader(program.stage, std::as_bytes(std::span(bytecode)));
  }

  core::Draw record(const core::DrawArguments& arguments) {
    pipeline = device->createPipeline({
        .bindings = std::make_shared<core::BindingLayout>(),
        .vertexShader = create(vertexShader),
        .pixelShader = create(pixelShader),
        .attributes = {{0, {Format::R32G32Float}}, {1, value}},
        .targetFormats = {Format::R32Float},
    });
    list.setPipeline(pipeline.get());
    list.setRenderTargets({{{{target.get(), Format::R32Float}}}});
    list.setViewports(std::array{core::Viewport{0, 0, 4, 1, 0, 1}});
    list.draw(arguments);
    return std::get<core::Draw>(list.commands().back());
  }

  format::Color render() {
    record({.count = 4});
    device->createQueue()->submit(list);
    format::Color pixels;
    std::memcpy(pixels.data(), target->map(0).data, sizeof pixels);
    return pixels;
  }

  std::unique_ptr<core::Device> device = createDevice();
  std::shared_ptr<core::Resource> target = device->createResource({.dimension = core::Dimension::Texture2D,
                                                                   .format = Format::R32Float,
                                                                   .width = 4,
                                                                   .usage = {.renderTarget = true}});
  std::vector<std::shared_ptr<core::Resource>> resources;
  std::shared_ptr<core::GraphicsPipeline> pipeline;
  shader::Program vertexShader;
  shader::Program pixelShader;
  core::VertexSource value = {Format::R32Float, 1};
  core::CommandList list;
};

TEST_F(Draws, InterpolateAtPixelCentres) { EXPECT_THAT(render(), ElementsAre(-1.5F, -0.5F, 0.5F, 1.5F)); }

TEST_F(Draws, TakeFlatValuesFromTheLeadingVertex) {
  pixelShader.inputs[0].interpolation = shader::Interpolation::Constant;
  EXPECT_THAT(render(), ElementsAre(-2, -2, 2, 2));
}

TEST_F(Draws, DropPixelsWithANegativeClipDistance) {
  vertexShader.outputs[1].systemValue = SystemValue::ClipDistance;
  EXPECT_THAT(render(), ElementsAre(0, 0, 0.5F, 1.5F));
}

TEST_F(Draws, ThrowWhenAShaderLoopsForEver) {
  pixelShader.instructions = {{shader::Opcode::Loop}, {shader::Opcode::EndLoop}, {shader::Opcode::Ret}};
  pipeline::Counters counters;
  limitRuns({std::chrono::milliseconds(1)});
  EXPECT_THAT([&] { draw(record({.count = 4}), counters); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("A pixel shader was still looping")));
  limitRuns({});
}

TEST_F(Draws, RestartAtCutsAndCountOnlyFinishedPrimitives) {
  list.setIndexBuffer({buffer<uint16_t>({9, 1, 2, 3, 4, 0xFFFF, 5, 0xFFFF, 6, 7}), Format::R16Uint});
  std::vector<Register> seen;
  assemblePrimitives(
      record({.indexed = true, .count = 10, .first = 1, .baseVertex = 1}),
      [&](const AssembledPrimitive& each) {
        seen.push_back({each.primitiveId, each.vertexIds[0], each.vertexIds[1], each.vertexIds[2]});
      });
  // The last index lies past the buffer, and reads as 0.
  EXPECT_THAT(seen, ElementsAre(Register{0, 1, 2, 3}, Register{1, 2, 4, 3}, Register{2, 6, 7, 0}));
}

TEST_F(Draws, StepInstanceDataFromTheStartInstanceAndFillWhatIsOutOfBounds) {
  value.perInstance = true;
  value.stepRate = 2;
  const core::Draw draw = record({.count = 4, .first = 1, .firstInstance = 2});
  EXPECT_THAT(format::toColor(fetchVertex(draw, 1, 0)[0]), ElementsAre(1, 1, 0, 1));
  EXPECT_THAT(format::toColor(fetchVertex(draw, 1, 0)[1]), ElementsAre(-2, 0, 0, 1));
  EXPECT_THAT(format::toColor(fetchVertex(draw, 2, 0)[1]), ElementsAre(2, 0, 0, 1));
  EXPECT_THAT(format::toColor(fetchVertex(draw, 4, 0)[1]), ElementsAre(0, 0, 0, 1));
}

}  // namespace
}  // namespace weft::reference
