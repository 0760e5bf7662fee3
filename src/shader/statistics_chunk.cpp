// Counts a program's instructions for the STAT chunk.
#include "shader/chunks.h"
#include "shader/registers.h"

namespace weft::shader {
namespace {

/// The position of each word. Model 4 stops before kGeometryInstances.
enum Counter {
  kInstructions,
  kTemps,
  kDeclarations = 3,
  kFloats,
  kInts,
  kUints,
  kStaticFlow,
  kDynamicFlow,
  kTempArrays = 10,
  kArrayAccesses,
  kCuts,
  kEmits,
  kSamples,
  kLoads,
  kComparisons,
  kBiases,
  kGradients,
  kMoves,
  kConditionalMoves,
  kConversions,
  kInputPrimitive = 23,
  kOutputTopology,
  kMaxOutputVertices,
  kGeometryInstances = 29,
  kControlPoints,
  kTessellatorOutput,
  kPartitioning,
  kDomain,
  kBarriers,
  kAtomics,
  kStores,
  kCounterCount,
};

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
    case F16toF32:
    case F32toF16: return kConversions;
    case Ret:
    case Else:
    case Break:
    case Continue:
    case Call:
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

}  // namespace

Chunk writeStatistics(const Program& program) {
  std::array<uint32_t, kCounterCount> counts{};
  for (const Body* body : bodies(program)) {
    counts[kTemps] = std::max(counts[kTemps], body->tempCount);
    counts[kDeclarations] += body->inputs.size() + body->outputs.size();
    for (const IndexableTemp& array : body->indexableTemps) counts[kTempArrays] += array.count;
    for (const Instruction& instruction : body->instructions) {
      ++counts[kInstructions];
      const auto counter = accessesArray(instruction) ? kArrayAccesses : counterOf(instruction.opcode);
      if (counter) ++counts[*counter];
    }
  }
  counts[kInputPrimitive] = program.geometry.inputPrimitive;
  counts[kOutputTopology] = program.geometry.streams.empty() ? 0 : program.geometry.streams[0].topology;
  counts[kMaxOutputVertices] = program.geometry.maxOutputVertices;
  counts[kGeometryInstances] = program.geometry.instanceCount;
  const TessellationLayout& layout = program.tessellation;
  counts[kControlPoints] =
      program.stage == Stage::Hull ? layout.outputControlPoints : layout.inputControlPoints;
  counts[kTessellatorOutput] = layout.outputPrimitive;
  counts[kPartitioning] = layout.partitioning;
  counts[kDomain] = layout.domain;

  ByteWriter out;
  out.words(std::span(counts).first(program.isAtLeast(5, 0) ? kCounterCount : kGeometryInstances));
  return {fourCc("STAT"), out.finish()};
}

}  // namespace weft::shader
