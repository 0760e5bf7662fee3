#include "cpu/geometry/geometry_shader.h"

#include <algorithm>
#include <bit>

#include "base/bits.h"
#include "cpu/jit/control.h"
#include "cpu/jit/math.h"
#include "cpu/timeout.h"
#include "shader/primitives.h"

namespace weft::cpu {
namespace {

using namespace jit;
using shader::RegisterType;

/// The room for the vertices of one call, unless a vector of invocations needs more.
constexpr uint32_t kBatchWords = 1 << 16;

/// A vertex's tag is its stream, with this bit if a strip begins there.
constexpr uint32_t kBeginsStrip = core::kMaxStreams;
constexpr uint32_t kTagWords = 4;

/// Invocations count instances, then primitives.
struct InvocationJob {
  const float* inputs = nullptr;
  const uint32_t* indices = nullptr;
  const uint32_t* primitiveIds = nullptr;
  int32_t first = 0;
  int32_t count = 0;
  float* records = nullptr;     ///< invocationRecords() for each invocation.
  uint32_t* emitted = nullptr;  ///< How many of them it has filled.
};

/// Returns zero, or kTimedOut.
using GeometryFunction = uint32_t(const StageBindings*, const InvocationJob*);

/// An invocation ends at its last vertex (§22.3.5). Only unordered access or a loop can tell, and then this
/// makes the program count its emits and return.
shader::Program endingAtLastVertex(shader::Program program) {
  using enum shader::Opcode;
  using shader::Operand;
  if (program.unorderedViews.empty() && !program.uses(Loop)) return program;
  const Operand left = Operand::make(RegisterType::Temp, {program.tempCount++});
  std::vector<shader::Instruction> code = {
      {Mov, {left.masked(1)}, {Operand::immediate(program.geometry.maxOutputVertices)}}};
  for (const shader::Instruction& instruction : program.instructions) {
    code.push_back(instruction);
    const shader::Opcode opcode = instruction.opcode;
    const bool emits =
        opcode == Emit || opcode == EmitStream || opcode == EmitThenCut || opcode == EmitThenCutStream;
    if (emits) code.push_back({IAdd, {left.masked(1)}, {left.selected(0), Operand::immediate(~0U)}});
    if (emits || opcode == Call || opcode == CallC) code.push_back({RetC, {}, {left.selected(0)}});
  }
  program.instructions = std::move(code);
  return program;
}

/// The streams of one vector of invocations.
class Emitter {
 public:
  Emitter(const GeometryShaderState& state, Ptr<float> records, uint32_t width)
      : state_(state),
        layout_{1, state.recordWords / 4, width},
        records_(records),
        vertex_(stackArray<float>(layout_.words())),
        emitted_(width, 0),
        beginsStrip_(width, kBeginsStrip) {}

  UInt emitted() const { return emitted_.get(); }

  /// Only a shader with one stream has strips.
  void handle(const StreamEvent& event) const {
    if (event.emits) {
      store(event);
      emitted_.set(min(emitted_.get() + to<UInt>(event.lanes), state_.maxVertices));
    }
    beginsStrip_.set(select(event.lanes, UInt(event.cuts ? kBeginsStrip : 0), beginsStrip_.get()));
  }

 private:
  /// Every lane writes its first free record. The loop keeps the code of each emit short.
  void store(const StreamEvent& event) const {
    const uint32_t tagRegister = layout_.registers - 1;
    const Register tag = {as<Float>(beginsStrip_.get() | event.stream)};
    for (uint32_t reg = 0; reg < layout_.registers; ++reg) {
      for (uint32_t component = 0; component < 4; ++component) {
        const Float value = reg == tagRegister ? tag[component] : event.outputs[reg][component];
        (vertex_ + layout_.offset(reg, component)).store(splat(value.isSet() ? value : 0.0F, layout_.width));
      }
    }
    const UInt record = as<UInt>(laneIndices(layout_.width)) * state_.invocationRecords() + emitted_.get();
    const std::vector<UInt> offsets = scalars(record * state_.recordWords);
    forLoop(0, static_cast<int32_t>(state_.recordWords), 4, [&](Int word) {
      const Ptr<float> from = vertex_ + word * static_cast<int32_t>(layout_.width);
      const auto column = [&](uint32_t i) { return (from + layout_.offset(0, i)).load(layout_.width); };
      storeVectors(records_ + word, offsets, {column(0), column(1), column(2), column(3)});
    });
  }

  const GeometryShaderState& state_;
  LaneLayout layout_;
  Ptr<float> records_;
  Ptr<float> vertex_;
  Variable<uint32_t> emitted_;
  Variable<uint32_t> beginsStrip_;
};

}  // namespace

GeometryShaderState geometryShaderState(const shader::Program& program) {
  const shader::GeometryLayout& layout = program.geometry;
  return {.instances = std::max(layout.instanceCount, 1U),
          .maxVertices = layout.maxOutputVertices,
          .corners = pipeline::topologyShape(static_cast<core::Topology>(layout.streams[0].topology)).corners,
          .recordWords = 4 * recordRegisters(program) + kTagWords};
}

Routine compileGeometryRoutine(const shader::Program& original, uint32_t inputRegisters, uint32_t width) {
  const shader::Program program = endingAtLastVertex(original);
  const GeometryShaderState state = geometryShaderState(program);
  return compile<GeometryFunction>(
      "geometry", [&](Ptr<const StageBindings> bindings, Ptr<const InvocationJob> job) {
        const LaneRegisters vertices(
            {shader::vertexCountOf(program.geometry.inputPrimitive), inputRegisters, width});
        const Int count = job[&InvocationJob::count].load();
        forLoop(0, count, static_cast<int32_t>(width), [&](Int first) {
          const Int place = first + laneIndices(width);
          const UInt invocation = as<UInt>(job[&InvocationJob::first].load() + min(place, count - 1));
          const UInt primitive = invocation / state.instances;
          vertices.load(job[&InvocationJob::inputs].load(), job[&InvocationJob::indices].load(), primitive);
          const auto invocationWords = static_cast<int32_t>(state.invocationRecords() * state.recordWords);
          const Emitter emitter(state, job[&InvocationJob::records].load() + first * invocationWords, width);

          ShaderInputs inputs;
          inputs.active = place < count;
          inputs.special[RegisterType::InputPrimitiveId] = {
              as<Float>(gather(job[&InvocationJob::primitiveIds].load(), primitive))};
          inputs.special[RegisterType::InputGsInstanceId] = {as<Float>(invocation % state.instances)};
          inputs.read = [&](const InputRead& read) { return vertices.read(read); };
          inputs.stream = [&](const StreamEvent& event) { emitter.handle(event); };
          returnIfTimedOut(emitShader(program, bindings, inputs, width));
          (job[&InvocationJob::emitted].load() + first).store(emitter.emitted());
        });
        returnValues(std::array{UInt(0).handle()});
      });
}

void GeometryShaderStage::run(const GeometryDraw& draw, const PrimitiveList& input,
                              core::PipelineStatistics& statistics, const Sink& sink) {
  const BoundStage& stage = draw.staged->geometry;
  const GeometryShaderState& state = *draw.staged->state->geometryShader;
  const uint32_t invocations = input.count() * state.instances;
  const uint32_t invocationWords = state.invocationRecords() * state.recordWords;
  const uint32_t batch = std::max(kBatchWords / invocationWords / kMaxWidth, 1U) * kMaxWidth;
  if (records_.size() < batch * invocationWords) records_.resize(batch * invocationWords);
  if (emitted_.size() < batch) emitted_.resize(batch);
  if (draw.counting) statistics.geometryInvocations += invocations;

  for (uint32_t first = 0; first < invocations; first += batch) {
    const uint32_t count = std::min(batch, invocations - first);
    const InvocationJob job = {input.records,
                               input.indices.data(),
                               input.ids.data(),
                               static_cast<int32_t>(first),
                               static_cast<int32_t>(count),
                               records_.data(),
                               emitted_.data()};
    checkInTime(stage.routine->entry<GeometryFunction>()(&stage.bindings, &job), stage.bindings, "geometry");

    for (Stream& stream : streams_) {
      stream.indices.clear();
      stream.ids.clear();
    }
    for (uint32_t i = 0; i < count; ++i)
      assemble(state, i * state.invocationRecords(), emitted_[i], input.ids[(first + i) / state.instances]);
    for (uint32_t index = 0; index < core::kMaxStreams; ++index) {
      const Stream& stream = streams_[index];
      if (stream.ids.empty()) continue;
      if (draw.counting) statistics.geometryPrimitives += stream.ids.size();
      sink(index, {records_.data(), state.recordWords, state.corners, stream.indices, stream.ids});
    }
  }
}

/// Turns one invocation's strips into lists. Odd triangles keep their leading vertex and the winding (§8.14).
void GeometryShaderStage::assemble(const GeometryShaderState& state, uint32_t firstRecord, uint32_t count,
                                   uint32_t id) {
  uint32_t stripStart = firstRecord;
  for (uint32_t record = firstRecord; record < firstRecord + count; ++record) {
    const auto tag = std::bit_cast<uint32_t>(records_[(record + 1) * state.recordWords - kTagWords]);
    if ((tag & kBeginsStrip) != 0) stripStart = record;
    if (record + 1 - stripStart < state.corners) continue;

    Stream& stream = streams_[tag % kBeginsStrip];
    const uint32_t leading = record + 1 - state.corners;
    const uint32_t odd = state.corners == 3 ? (leading - stripStart) % 2 : 0;
    stream.ids.push_back(id);
    stream.indices.push_back(leading);
    if (state.corners > 1) stream.indices.push_back(leading + 1 + odd);
    if (state.corners > 2) stream.indices.push_back(leading + 2 - odd);
  }
}

}  // namespace weft::cpu
