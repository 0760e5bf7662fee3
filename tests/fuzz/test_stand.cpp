#include "test_stand.h"

#include <algorithm>
#include <cstdlib>
#include <spirv-tools/libspirv.hpp>

#include "base/bits.h"
#include "base/error.h"
#include "cpu/compute/dispatcher.h"
#include "cpu/jit/rehearsal.h"
#include "cpu/pipeline.h"
#include "fenced_resources.h"
#include "reference/device.h"
#include "shader/dxbc.h"
#include "shader/primitives.h"
#include "shader/test_assembler.h"
#include "vulkan/spirv/stages.h"

extern "C" weft::core::Device* weftCreateDevice();

namespace weft::fuzz {
namespace {

using core::Format;
using shader::Program;
using shader::RegisterType;
using shader::Stage;
using shader::SystemValue;
namespace spirv = vulkan::spirv;

using SharedShader = std::shared_ptr<const core::Shader>;
using Desc = core::GraphicsPipelineDesc;

constexpr uint32_t kTargetEdge = 6;
constexpr uint32_t kAttributes = 3;
constexpr uint32_t kAttributeBytes = 16;

// The shaders around the one under test.

SharedShader load(const Program& program) {
  const shader::Bytes bytes = writeDxbc(program);
  return std::make_shared<core::Shader>(program.stage, std::as_bytes(std::span(bytes)));
}

Program neighbour(Stage stage, const std::string& code) {
  Program program;
  program.stage = stage;
  program.tempCount = 1;
  program.instructions = shader::test::Assembler(code).instructions();
  return program;
}

/// Its first three vertices make a triangle that covers half of the target.
SharedShader vertexShader() {
  Program program = neighbour(
      Stage::Vertex,
      "and r0, v3.x, l(1, 2, 0, 0); utof r0, r0; mad o0, r0, l(2.0, -1.0, 0, 0), l(-1.0, 1.0, 0.5, 1.0);"
      "mov o1, v0; mov o2, v1; mov o3, r0; ret");
  program.inputs = {{.reg = 0}, {.reg = 1}, {RegisterType::Input, 3, 1, SystemValue::VertexId}};
  for (uint32_t reg = 0; reg < 4; ++reg) program.outputs.push_back({RegisterType::Output, reg});
  program.outputs[0].systemValue = SystemValue::Position;
  return load(program);
}

SharedShader pixelShader() {
  Program program = neighbour(Stage::Pixel, "mov o0, v1; mov o1, v2; ret");
  program.inputs = {{.reg = 1, .interpolation = shader::Interpolation::Constant},
                    {.reg = 2, .interpolation = shader::Interpolation::Linear}};
  program.outputs = {{RegisterType::Output, 0}, {RegisterType::Output, 1}};
  return load(program);
}

/// Passes the control points through, and sets every factor to 2.
SharedShader hullShaderFor(const shader::TessellationLayout& domain) {
  // By domain: the first of its factors, and their number.
  constexpr std::pair<uint32_t, uint32_t> kFactors[] = {{21, 2}, {17, 4}, {11, 6}};
  const auto [first, count] = kFactors[domain.domain - 1];
  shader::HullPhase phase = {.kind = shader::HullPhase::Kind::Fork};
  std::string code;
  for (uint32_t reg = 0; reg < count; ++reg) {
    phase.outputs.push_back({RegisterType::Output, reg, 1, static_cast<SystemValue>(first + reg)});
    code += fmt::format("mov o{}.x, l(2.0);", reg);
  }
  phase.instructions = shader::test::Assembler(code + "ret").instructions();
  Program program = neighbour(Stage::Hull, "");
  const uint32_t points = std::max(domain.inputControlPoints, 1U);
  program.tessellation = {
      points, points, domain.domain, shader::kIntegerPartitioning,
      domain.domain == shader::kIsolineDomain ? shader::kLineOutput : shader::kClockwiseOutput};
  program.hullPhases = {phase};
  return load(program);
}

SharedShader domainShaderFor(const shader::TessellationLayout& hull) {
  Program program = neighbour(Stage::Domain, "mov o0, l(0, 0, 0, 1.0); mov o1, v0; ret");
  program.instructions[1].src[0].type = RegisterType::InputPatchConstant;
  program.tessellation.domain = hull.domain;
  program.inputs = {{RegisterType::InputPatchConstant}};
  program.outputs = {{RegisterType::Output, 0, shader::kMaskAll, SystemValue::Position},
                     {RegisterType::Output, 1}};
  return load(program);
}

/// Streams out the first of the signature's elements, which need not agree with the declarations.
core::StreamOutputLayout streamFirstOutput(const shader::Signature& outputs) {
  core::StreamOutputLayout layout;
  if (outputs.empty()) return layout;
  const core::StreamOutputEntry entry = {outputs[0].stream, outputs[0].semanticName.c_str(),
                                         outputs[0].semanticIndex, 0, 1};
  accepts([&] { layout = core::linkStreamOutput(outputs, {&entry, 1}, {}, entry.stream); });
  return layout;
}

Desc describePipeline(const SharedShader& subject, uint64_t choice) {
  static const SharedShader kVertexShader = vertexShader();
  static const SharedShader kPixelShader = pixelShader();
  const Program& program = subject->program();
  Desc desc = {.bindings = layoutFor(program),
               .vertexShader = kVertexShader,
               .pixelShader = kPixelShader,
               .rasterizer = {.cull = core::CullMode::None},
               .depthStencil = {.depthComparison = core::Comparison::Always},
               .targetFormats = {Format::R32G32B32A32Float, Format::R32Uint},
               .depthFormat = Format::D32Float};
  for (uint32_t reg = 0; reg < kAttributes; ++reg)
    desc.attributes.push_back({reg, {Format::R32G32B32A32Float, 0, reg * kAttributeBytes}});
  switch (program.stage) {
    case Stage::Vertex: desc.vertexShader = subject; break;
    case Stage::Geometry: desc.geometryShader = subject; break;
    case Stage::Hull:
      desc.hullShader = subject;
      desc.domainShader = domainShaderFor(program.tessellation);
      break;
    case Stage::Domain:
      desc.hullShader = hullShaderFor(program.tessellation);
      desc.domainShader = subject;
      break;
    default:
      desc.pixelShader = subject;
      desc.sampleCount = (choice >> 16) % 4 == 0 ? 2 : 1;
      desc.blend.alphaToCoverage = (choice >> 18) % 4 == 0;
  }
  if (&desc.lastGeometryStage() == subject.get() && (choice >> 20) % 2 == 0)
    desc.streamOutput = streamFirstOutput(program.outputSignature);
  validate(desc);
  normalize(desc);
  return desc;
}

core::Topology topologyFor(const Desc& desc) {
  using enum core::Topology;
  const auto patches = [](uint32_t points) {
    return static_cast<core::Topology>(static_cast<uint32_t>(PatchList1) + points - 1);
  };
  if (desc.hullShader) return patches(desc.hullShader->program().tessellation.inputControlPoints);
  if (!desc.geometryShader) return TriangleList;
  constexpr core::Topology kLists[] = {Undefined, PointList, LineList,          TriangleList,
                                       Undefined, Undefined, LineListAdjacency, TriangleListAdjacency};
  const uint32_t primitive = desc.geometryShader->program().geometry.inputPrimitive;
  return primitive < shader::kFirstPatch ? kLists[primitive] : patches(shader::vertexCountOf(primitive));
}

/// A shader in its pipeline.
struct Subject {
  SharedShader shader;
  core::ComputePipelineDesc compute;
  Desc graphics;

  const Program& program() const { return shader->program(); }
  bool computes() const { return program().stage == Stage::Compute; }
};

void generateRoutines(const Subject& subject, uint32_t width) {
  const cpu::jit::Rehearsal rehearsal;
  cpu::RoutineCache cache;
  if (subject.computes()) return cpu::ComputePipeline(subject.compute, cache, width).routine().compile();
  const cpu::Pipeline pipeline(subject.graphics, cache, width);
  if (subject.program().stage == Stage::Pixel) {
    if (const auto& routine = pipeline.pixelStages().variant({}, false).routine) routine->compile();
    return;
  }
  pipeline.stage(subject.program().stage).routine->compile();
  if (pipeline.projection() != nullptr) pipeline.geometryRoutines().back()->compile();
}

std::vector<uint32_t> translate(const Subject& subject) {
  const Program& program = subject.program();
  std::vector<spirv::Slot> slots = spirv::slotsOf(program);
  for (uint32_t i = 0; i < slots.size(); ++i) {
    slots[i].binding = i;
    slots[i].count = program.isAtLeast(5, 1) ? 3 : 1;
  }
  const spirv::Target target = {.interlock = true};
  if (subject.computes()) return translateCompute(program, slots, target);
  const spirv::Stages stages(subject.graphics, {.fedRegisters = lowBits(kAttributes),
                                                .maxGeometryInputs = 128,
                                                .maxGeometryOutputs = 1024,
                                                .alphaToCoverage = subject.graphics.blend.alphaToCoverage,
                                                .writtenTargets = 0b11});
  return translateStage(stages, program, slots, target);
}

void checkSpirv(const Subject& subject) {
  std::vector<uint32_t> module;
  if (!accepts([&] { module = translate(subject); })) return;
  spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_3);
  std::string complaints;
  tools.SetMessageConsumer([&](auto, auto, const auto&, const char* message) { complaints += message; });
  spvtools::ValidatorOptions options;
  options.SetFriendlyNames(false);
  if (!tools.Validate(module.data(), module.size(), options))
    fail(ErrorCode::Internal, "The SPIR-V is not valid: {}", complaints);
}

/// A device that outlives the inputs, so that they share the routines of samplers and neighbouring stages.
class Runner {
 public:
  explicit Runner(std::unique_ptr<core::Device> device) : device_(std::move(device)) {}

  void run(const Subject& subject, uint64_t choice) {
    FencedResources resources(*device_, choice);
    core::CommandList list;
    resources.bind(subject.program(), list);
    subject.computes() ? dispatch(subject.compute, list) : draw(subject.graphics, resources, list);

    if (!queue_) queue_ = device_->createQueue();
    const auto done = std::make_shared<core::Fence>();
    queue_->submit(list);
    queue_->signal(done, 1);
    done->wait(1);
    if (const std::optional<Error> failure = queue_->failure()) {
      queue_ = nullptr;
      if (failure->code() != ErrorCode::DeviceHung)
        fail(ErrorCode::Internal, "The queue failed: {}", failure->what());
    }
    resources.check();
  }

 private:
  template <typename Pipeline>
  const Pipeline* keep(const std::shared_ptr<Pipeline>& pipeline) {
    pipelines_[pipelineCount_++ % pipelines_.size()] = pipeline;
    return pipeline.get();
  }

  void dispatch(const core::ComputePipelineDesc& desc, core::CommandList& list) {
    list.setComputePipeline(keep(device_->createComputePipeline(desc)));
    list.dispatch({2, 1, 1});
  }

  void draw(const Desc& desc, FencedResources& resources, core::CommandList& list) {
    const auto target = [&](Format format) -> core::TargetView {
      const bool depth = format == desc.depthFormat;
      return {&resources.plain({.dimension = core::Dimension::Texture2D,
                                .format = format,
                                .width = kTargetEdge,
                                .height = kTargetEdge,
                                .sampleCount = desc.sampleCount,
                                .usage = {.renderTarget = !depth, .depthStencil = depth}}),
              format};
    };
    const core::Topology topology = topologyFor(desc);
    const core::StreamOutputView streamed = {resources.buffer(64), resources.buffer(sizeof(uint32_t))};
    list.setPipeline(keep(device_->createPipeline(desc)));
    list.setRenderTargets(
        {{target(desc.targetFormats[0]), target(desc.targetFormats[1])}, target(desc.depthFormat)});
    list.setViewports(std::array{core::Viewport{0, 0, kTargetEdge, kTargetEdge, 0, 1}});
    list.setTopology(topology);
    list.setVertexBuffers(
        0, std::array{core::VertexBufferView{resources.buffer(5 * kAttributeBytes), kAttributeBytes}});
    list.setStreamOutputs({&streamed, 1});
    const uint32_t points = core::controlPointCount(topology);
    list.draw({.count = points != 0 ? points : topology > core::Topology::TriangleList ? 6U : 3U});
  }

  std::unique_ptr<core::Device> device_;
  std::array<std::shared_ptr<core::Pipeline>, 64> pipelines_;
  size_t pipelineCount_ = 0;
  std::unique_ptr<core::Queue> queue_;
};

/// Many inputs loop for ever, so they get little time.
struct Runners {
  static std::unique_ptr<core::Device> impatient(const std::function<core::Device*()>& create) {
    setenv("WEFT_TIMEOUT", "0.002", 1);
    setenv("WEFT_THREADS", "1", 0);
    return std::unique_ptr<core::Device>(create());
  }

  Runner cpu{impatient(weftCreateDevice)};
  Runner reference{impatient([] { return reference::createDevice().release(); })};
};

}  // namespace

bool accepts(const std::function<void()>& step) {
  try {
    step();
    return true;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::InvalidArgument && error.code() != ErrorCode::NotImplemented) throw;
    return false;
  }
}

bool tryShader(Stage stage, shader::ByteSpan bytecode, const Trial& trial) {
  // Never destroyed: at exit, LLVM may have gone before it.
  static Runners& runners = *new Runners;
  Subject subject;
  const auto create = [&] {
    subject.shader = std::make_shared<core::Shader>(stage, std::as_bytes(bytecode));
    cpu::checkSupported(subject.program());
    if (subject.computes()) {
      subject.compute = {layoutFor(subject.program()), subject.shader};
    } else {
      subject.graphics = describePipeline(subject.shader, trial.choice);
    }
    generateRoutines(subject, 4 << (trial.choice >> 24) % 3);
  };
  if (!accepts(create)) return false;
  checkSpirv(subject);
  if (trial.interpreted) runners.reference.run(subject, trial.choice);
  if (trial.compiled) runners.cpu.run(subject, trial.choice);
  return true;
}

}  // namespace weft::fuzz
