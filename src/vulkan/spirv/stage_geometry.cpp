// A geometry shader's primitives and streams (§13).
#include <algorithm>
#include <optional>

#include "base/error.h"
#include "shader/primitives.h"
#include "vulkan/spirv/stage_io.h"
#include "vulkan/spirv/stage_patches.h"

namespace weft::vulkan::spirv {
namespace {

using shader::Opcode;
using shader::RegisterType;

/// A patch is taken as the primitive that has as many vertices, or else is packed into a line.
spv::ExecutionMode inputMode(uint32_t vertexCount) {
  switch (vertexCount) {
    case 1: return spv::ExecutionModeInputPoints;
    case 3: return spv::ExecutionModeTriangles;
    case 4: return spv::ExecutionModeInputLinesAdjacency;
    case 6: return spv::ExecutionModeInputTrianglesAdjacency;
    default: return spv::ExecutionModeInputLines;
  }
}

spv::ExecutionMode outputMode(const shader::GeometryLayout& layout) {
  switch (static_cast<core::Topology>(layout.streams.front().topology)) {
    case core::Topology::PointList: return spv::ExecutionModeOutputPoints;
    case core::Topology::LineStrip: return spv::ExecutionModeOutputLineStrip;
    default: return spv::ExecutionModeOutputTriangleStrip;
  }
}

class GeometryIo final : public GraphicsIo {
 public:
  GeometryIo(Translator& translator, const Stages& stages)
      : GraphicsIo(translator, stages),
        layout_(program_.geometry),
        outputs_(translator, stages),
        emitted_(builder_.variable(builder_.typeId(kUint), spv::StorageClassPrivate, builder_.uint(0).id)) {
    // A driver need not check this limit, and a GPU faults past it.
    const uint32_t limit = stages.options.maxGeometryOutputs;
    if (outputs_.componentCount() * layout_.maxOutputVertices > limit) {
      failNotImplemented(fmt::format(
          "a geometry shader that emits {} vertices of {} components on a GPU that holds {}, "
          "where a system value that is also streamed out or read by the pixel shader counts twice",
          layout_.maxOutputVertices, outputs_.componentCount(), limit));
    }
    if (packsPatches(stages.desc)) {
      patch_.emplace(builder_, stages);
    } else {
      const Link& link = stages.links.inputsOf(program_.stage);
      const uint32_t registers = stages.options.maxGeometryInputs / kUint4.count;
      if (link.locationCount > registers)
        failNotImplemented(
            fmt::format("a geometry shader that reads over {} registers on this GPU", registers));
      inputs_.emplace(builder_, link, spv::StorageClassInput, shader::vertexCountOf(layout_.inputPrimitive));
    }
  }

  void writeMain() override {
    builder_.require(spv::CapabilityGeometry);
    builder_.executionMode(inputMode(shader::vertexCountOf(layout_.inputPrimitive)));
    builder_.executionMode(outputMode(layout_));
    builder_.executionMode(spv::ExecutionModeOutputVertices, {layout_.maxOutputVertices});
    builder_.executionMode(spv::ExecutionModeInvocations, {std::max(layout_.instanceCount, 1U)});
    translator_.run(program_);
  }

  Value load(const shader::Operand& source) override {
    switch (source.type) {
      case RegisterType::Input:
        if (inputs_) return loadOfVertex(*inputs_, source);
        return chooseRegister(
            source, [&](uint32_t reg) { return patch_->load(reg, translator_.index(source.index[0])); });
      case RegisterType::InputGsInstanceId: return loadBuiltIn(spv::BuiltInInvocationId);
      default: return GraphicsIo::load(source);
    }
  }

  Value primitiveId() const override {
    if (!stages_.desc.hullShader || !inputs_) return GraphicsIo::primitiveId();
    return inputs_->loadOfVertex(kPatchIdRegister, builder_.uint(0))[0];
  }

  void execute(const shader::Instruction& instruction) override {
    const uint32_t stream = instruction.src.empty() ? 0 : instruction.src[0].reg();
    switch (instruction.opcode) {
      case Opcode::Emit:
      case Opcode::EmitStream: emit(stream); break;
      case Opcode::EmitThenCut:
      case Opcode::EmitThenCutStream: emit(stream); [[fallthrough]];
      case Opcode::Cut:
      case Opcode::CutStream: toStream(spv::OpEndPrimitive, spv::OpEndStreamPrimitive, stream); break;
      default: GraphicsIo::execute(instruction);
    }
  }

 private:
  void toStream(spv::Op plain, spv::Op named, uint32_t stream) {
    outputs_.namesStreams() ? builder_.emit(named, {builder_.uint(stream)}) : builder_.emit(plain);
  }

  /// The shader ends with the last vertex that it has declared (§22.3.5). A subroutine's caller goes on, but
  /// emits no more.
  void emit(uint32_t stream) {
    const Value before = emitted_.load();
    builder_.when(before < layout_.maxOutputVertices, [&] {
      outputs_.write(*this, stream);
      toStream(spv::OpEmitVertex, spv::OpEmitStreamVertex, stream);
    });
    const Value after = before + 1;
    emitted_.store(after);
    builder_.when(after >= layout_.maxOutputVertices, [this] { builder_.emit(spv::OpReturn); });
  }

  const shader::GeometryLayout& layout_;
  std::optional<Varyings> inputs_;
  std::optional<PackedPatch> patch_;
  VertexOutputs outputs_;
  Pointer emitted_;
};

}  // namespace

std::unique_ptr<StageIo> makeGeometryIo(Translator& translator, const Stages& stages) {
  return std::make_unique<GeometryIo>(translator, stages);
}

}  // namespace weft::vulkan::spirv
