// Goes over the instructions that optimisation left: refuses those that the target lacks, and records which
// inputs, outputs and bindings the others use.
#include "hlsl/emit.h"

namespace weft::hlsl {
namespace {

using Dimension = shader::ResourceDimension;
using Kind = Instr::Kind;

Target::Model firstModelWith(const Instr& instr, const Binding* resource, const Target& target) {
  const Type* type = resource ? resource->object : nullptr;
  // Model 4 has raw and structured reads; its compute shaders have the stores and barriers too (§18.7.2).
  const bool reads = instr.opcode == Opcode::LdRaw || instr.opcode == Opcode::LdStructured;
  const bool writes = instr.opcode == Opcode::StoreRaw || instr.opcode == Opcode::StoreStructured ||
                      instr.opcode == Opcode::Sync;
  if (!target.isCompute() && (writes || (resource && resource->isWritable()))) return Target::k50;
  if ((instr.opcode >= Opcode::BufInfo && !reads && !writes) || instr.channel != 0) return Target::k50;
  if (resource && resource->isWritable() && type && type->object->dimension < Dimension::RawBuffer)
    return Target::k50;
  if (instr.opcode >= Opcode::Lod && instr.opcode <= Opcode::SampleInfo) return Target::k41;
  if (type && type->object->dimension == Dimension::TextureCubeArray) return Target::k41;
  return Target::k40;
}

void checkAgainstTarget(const Instr& instr, const Binding* resource, const Target& target) {
  const shader::OpcodeInfo& info = shader::info(instr.opcode);
  if (info.has(shader::kPixelOnly) && !target.isPixel()) {
    error(instr.location, Code::WrongProfile,
          "cannot map expression to {} instruction set: '{}' works only in pixel shaders{}", target.name,
          info.name, info.has(shader::kReadsResource) ? "; use SampleLevel, SampleGrad or Load" : "");
  }
  const uint32_t model = firstModelWith(instr, resource, target);
  if (model > target.model) {
    error(instr.location, Code::WrongProfile,
          "cannot map expression to {} instruction set: this '{}' needs shader model {}.{}", target.name,
          info.name, model / 10, model % 10);
  }
  const Type* type = resource ? resource->object : nullptr;
  if (type && type->object->access == ObjectInfo::Access::RasterizerOrdered && !target.isPixel())
    error(instr.location, Code::WrongProfile, "only a pixel shader can use a {}", type->object->name);
}

class UseRecorder {
 public:
  UseRecorder(Routine& routine, const Target& target, Bindings& bindings)
      : graph_(*routine.graph), ports_(routine.ports), target_(target), bindings_(bindings) {}

  void note(const Instr& instr) {
    resource_ = nullptr;
    for (const Source& source : instr.sources) {
      for (const ValueId id : source.values) noteOperand(instr, graph_[id]);
    }
    for (const ValueId result : instr.results) {
      const uint32_t part = graph_[result].part;
      if (instr.kind == Kind::LoadInput) ports_.inputs[instr.id].element.usedMask |= 1U << part;
      if (instr.kind == Kind::LoadUniform)
        bindings_.useWord(instr.id, instr.offset * kRegisterWords + part,
                          instr.sources[0].values[0] != kZero);
    }
    if (instr.kind == Kind::Output)
      ports_.outputs[instr.id].element.usedMask = ports_.outputs[instr.id].element.mask;
    checkAgainstTarget(instr, resource_, target_);
  }

 private:
  void noteOperand(const Instr& instr, const Value& value) {
    if (value.kind == Value::Kind::Input)
      ports_.inputs[value.id].element.usedMask |= 1U << value.part % kLanes;
    if (value.kind == Value::Kind::Uniform) bindings_.useWord(value.id, value.part, false);
    if (value.kind == Value::Kind::Rasterizer && !target_.isPixel()) {
      error(instr.location, Code::WrongProfile,
            "only a pixel shader can ask about the render target's samples");
    }
    if (value.kind != Value::Kind::Object) return;
    if (instr.kind != Kind::Fetch && instr.kind != Kind::LoadUniform && instr.kind != Kind::Effect &&
        instr.opcode != Opcode::FCall)
      error(instr.location, Code::ObjectNotLiteral, "an object cannot be chosen at run time");
    bindings_.useElement(value.id, value.part);
    if (instr.opcode == Opcode::FCall && instr.sources[0].values.size() > 1)
      bindings_.indexAtRunTime(value.id);
    if (instr.opcode == Opcode::ImmAtomicAlloc || instr.opcode == Opcode::ImmAtomicConsume)
      bindings_.useCounter(value.id);
    if (instr.kind == Kind::LoadUniform) return;
    if (!resource_) resource_ = &bindings_[value.id];
    for (size_t i = 0; resource_->kind == Binding::Kind::TextureBuffer && i < instr.results.size(); ++i)
      bindings_.useWord(value.id, instr.offset * kRegisterWords + graph_[instr.results[i]].part, false);
  }

  const Graph& graph_;
  Ports& ports_;
  const Target& target_;
  Bindings& bindings_;
  const Binding* resource_ = nullptr;  ///< The present instruction's.
};

}  // namespace

void noteUses(Routine& routine, const Target& target, Bindings& bindings) {
  UseRecorder recorder(routine, target, bindings);
  forEachInstr(routine.graph->root(), [&](const Instr& instr) { recorder.note(instr); });
}

}  // namespace weft::hlsl
