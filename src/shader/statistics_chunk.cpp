// Counts a program's instructions for the STAT chunk, and finds the features for the SFI0 chunk.
#include <algorithm>

#include "shader/primitives.h"
#include "shader/registers.h"
#include "shader/statistics.h"

namespace weft::shader {
namespace {

using Counter = Statistics::Counter;
using enum Statistics::Counter;

std::optional<Counter> counterOf(Opcode opcode) {
  using enum Opcode;
  switch (opcode) {
    case Cut:
    case CutStream: return kCuts;
    case Emit:
    case EmitStream:
    case EmitThenCut:
    case EmitThenCutStream: return kEmits;
    case Sample:
    case SampleL:
    case Gather4:
    case Gather4Po: return kSamples;
    case Ld:
    case LdMs:
    case LdRaw:
    case LdStructured:
    case LdUavTyped: return kLoads;
    case SampleC:
    case SampleCLz:
    case Gather4C:
    case Gather4PoC: return kComparisons;
    case SampleB: return kBiases;
    case SampleD: return kGradients;
    case Mov: return kMoves;
    case MovC: return kConditionalMoves;
    case FtoI:
    case FtoU:
    case ItoF:
    case UtoF:
    case RoundNe:
    case RoundNi:
    case RoundPi:
    case RoundZ:
    case DtoF:
    case FtoD:
    case F16toF32:
    case F32toF16: return kConversions;
    case Ret:
    case Else:
    case Break:
    case Continue:
    case Call:
    case FCall:
    case Case:
    case Default: return kStaticFlow;
    case If:
    case Loop:
    case Switch:
    case RetC:
    case CallC: return kDynamicFlow;
    case Sync: return kBarriers;
    case StoreRaw:
    case StoreStructured:
    case StoreUavTyped: return kStores;
    default: break;
  }
  const OpcodeInfo& row = info(opcode);
  if (row.has(kUnordered)) return kAtomics;
  if (row.destinations.empty() || row.has(kReadsResource)) return std::nullopt;
  return row.sources[0] == 'f' ? kFloats : row.sources[0] == 'i' ? kInts : kUints;
}

bool accessesArray(const Instruction& instruction) {
  for (const auto* operands : {&instruction.dst, &instruction.src}) {
    for (const Operand& operand : *operands) {
      if (operand.type == RegisterType::IndexableTemp) return true;
    }
  }
  return false;
}

uint64_t featuresOfBindings(const Program& program) {
  constexpr uint32_t kBaseSlots = 8;
  uint64_t features = 0;
  for (const ResourceDeclaration& view : program.unorderedViews) {
    if (program.stage != Stage::Pixel && program.stage != Stage::Compute)
      features |= kFeatureUnorderedAtEveryStage;
    if (view.reg >= kBaseSlots && !program.isAtLeast(5, 1)) features |= kFeature64UnorderedViews;
    if (view.rasterizerOrdered) features |= kFeatureRasterizerOrdered;
  }
  // Only the reflection data knows how many components a view's elements have.
  for (const Body* body : bodies(program)) {
    for (const Instruction& instruction : body->instructions) {
      if (instruction.opcode != Opcode::LdUavTyped || !program.reflection) continue;
      for (const ReflectedBinding& binding : program.reflection->bindings) {
        if (binding.kind == BindingKind::RwTyped && binding.id == instruction.src[1].reg() &&
            (binding.flags >> kBindingComponentShift & 3) != 0) {
          features |= kFeatureMoreTypedLoads;
        }
      }
    }
  }
  return features;
}

}  // namespace

bool hasSampleFrequency(const Program& program) {
  return program.stage == Stage::Pixel && std::ranges::any_of(program.inputs, [](const IoDeclaration& input) {
           return input.interpolation >= Interpolation::LinearSample ||
                  input.systemValue == SystemValue::SampleIndex;
         });
}

std::optional<Chunk> writeFeatures(const Program& program) {
  constexpr std::pair<GlobalFlag, Feature> kFlags[] = {
      {kEnableDoubles, kFeatureDoubles},
      {kEnableRawAndStructuredBuffers, kFeatureRawBuffersInModel4},
      {kEnableMinimumPrecision, kFeatureMinimumPrecision},
      {kEnableDoubleExtensions, kFeatureDoubleExtensions},
      {kEnableShaderExtensions, kFeatureShaderExtensions},
  };
  uint64_t features = featuresOfBindings(program);
  for (const auto& [flag, feature] : kFlags) {
    if (program.globalFlags & flag) features |= feature;
  }
  if (program.hasOutput(RegisterType::OutputStencilRef)) features |= kFeatureStencilRef;
  if (std::ranges::count(program.inputs, RegisterType::InputInnerCoverage, &IoDeclaration::type) != 0) {
    features |= kFeatureInnerCoverage;
  }
  if ((program.stage == Stage::Vertex || program.stage == Stage::Domain) &&
      (findElement(program.outputSignature, SystemValue::RenderTargetArrayIndex) ||
       findElement(program.outputSignature, SystemValue::ViewportArrayIndex))) {
    features |= kFeatureArrayIndexFromAnyStage;
  }
  if (features == 0) return std::nullopt;
  ByteWriter out;
  out.words({static_cast<uint32_t>(features), static_cast<uint32_t>(features >> 32)});
  return Chunk{fourCc("SFI0"), out.finish()};
}

uint64_t readFeatures(const std::vector<Chunk>& chunks, const Program& program) {
  uint64_t features = 0;
  if (const Chunk* chunk = findChunk(chunks, "SFI0")) {
    ByteReader in(chunk->data, "the list of features");
    features = in.word() & ~kFeatureRawBuffersInModel4;
    features |= uint64_t{in.word()} << 32;
  }
  return program.globalFlags & kForceEarlyDepthStencil ? features | kFeatureEarlyDepthStencil : features;
}

Statistics readStatistics(const std::vector<Chunk>& chunks) {
  Statistics statistics;
  if (const Chunk* chunk = findChunk(chunks, "STAT")) {
    ByteReader in(chunk->data, "the statistics");
    for (uint32_t& count : statistics.counts) count = in.remaining() >= sizeof count ? in.word() : 0;
  }
  return statistics;
}

Chunk writeStatistics(const Program& program) {
  std::array<uint32_t, kCounterCount> counts{};
  for (const Body* body : bodies(program)) {
    counts[kTemps] = std::max(counts[kTemps], body->tempCount);
    counts[kDeclarations] += body->inputs.size() + body->outputs.size();
    for (const IndexableTemp& array : body->indexableTemps) counts[kTempArrays] += array.count;
    for (const Instruction& instruction : body->instructions) {
      if (instruction.opcode != Opcode::Label) ++counts[kInstructions];
      const auto counter = accessesArray(instruction) ? kArrayAccesses : counterOf(instruction.opcode);
      if (counter) ++counts[*counter];
    }
  }
  counts[kDefinitions] = static_cast<uint32_t>(program.immediateConstants.size());
  counts[kInputPrimitive] = program.geometry.inputPrimitive;
  counts[kOutputTopology] = program.geometry.streams.empty() ? 0 : program.geometry.streams[0].topology;
  counts[kMaxOutputVertices] = program.geometry.maxOutputVertices;
  counts[kSampleFrequency] = hasSampleFrequency(program);
  counts[kGeometryInstances] = program.geometry.instanceCount;
  const TessellationLayout& layout = program.tessellation;
  counts[kControlPoints] =
      program.stage == Stage::Hull ? layout.outputControlPoints : layout.inputControlPoints;
  if (program.stage == Stage::Hull) counts[kInputPrimitive] = kFirstPatch + layout.inputControlPoints - 1;
  counts[kTessellatorOutput] = layout.outputPrimitive;
  counts[kPartitioning] = layout.partitioning;
  counts[kDomain] = layout.domain;

  ByteWriter out;
  out.words(std::span(counts).first(program.isAtLeast(5, 0) ? kCounterCount : kGeometryInstances));
  return {fourCc("STAT"), out.finish()};
}

}  // namespace weft::shader
