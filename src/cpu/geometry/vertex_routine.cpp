#include "cpu/geometry/vertex_routine.h"

#include "cpu/geometry/projection.h"
#include "cpu/geometry/records.h"
#include "cpu/jit/control.h"
#include "cpu/jit/math.h"
#include "cpu/timeout.h"

namespace weft::cpu {
namespace {

using namespace jit;
using shader::SystemValue;

/// The words of the elements at `addresses`, one element in each lane.
texture::TexelWords loadElements(Ptr<const std::byte> buffer, UInt addresses, uint32_t wordCount) {
  const std::vector<UInt> offsets = scalars(addresses);
  const auto element = [&](int lane, uint32_t words) {
    return (buffer + offsets[lane]).cast<const float>().load(words);
  };
  if (wordCount == 1) return {as<UInt>(generate(offsets.size(), [&](int lane) { return element(lane, 1); }))};

  Register rows;
  for (int row = 0; row < 4; ++row) {
    rows[row] = generate(offsets.size() / 4, [&](int quad) { return element(4 * quad + row, 4); });
  }
  const Register columns = transposeQuads(rows);
  texture::TexelWords words;
  for (uint32_t word = 0; word < wordCount; ++word) words[word] = as<UInt>(columns[word]);
  return words;
}

Register fetchAttribute(const core::VertexSource& source, Ptr<const AttributeStream> stream, UInt element) {
  const UInt address =
      stream[&AttributeStream::offset].load() + stream[&AttributeStream::stride].load() * element;
  const Mask inside = address < stream[&AttributeStream::limit].load();
  const uint32_t wordCount = texture::texelWordCount(source.format);
  texture::TexelWords words =
      loadElements(stream[&AttributeStream::buffer].load(), select(inside, address, 0), wordCount);
  for (uint32_t word = 0; word < wordCount; ++word) words[word] = select(inside, words[word], 0);

  // Out of bounds, a missing w is still 1 (§8.19.2), but in an empty slot it is 0 (§8.20).
  Register value = texture::unpackTexels(source.format, words);
  if (value[3].isScalar()) value[3] = as<Float>(as<UInt>(value[3]) & stream[&AttributeStream::bound].load());
  return value;
}

ShaderInputs fetchInputs(const shader::Program& program, std::span<const core::VertexAttribute> attributes,
                         Ptr<const VertexContext> context, UInt vertexId, UInt instanceId) {
  ShaderInputs inputs;
  for (size_t i = 0; i < attributes.size(); ++i) {
    const core::VertexSource& source = attributes[i].source;
    UInt element = context[&VertexContext::baseVertex].load() + vertexId;
    if (source.perInstance) {
      const UInt steps =
          source.stepRate == 0 ? splat(UInt(0), instanceId.lanes()) : instanceId / source.stepRate;
      element = context[&VertexContext::firstInstance].load() + steps;
    }
    inputs.registers[attributes[i].inputRegister] =
        fetchAttribute(source, context[&VertexContext::streams].load() + i, element);
  }
  for (const shader::IoDeclaration& input : program.inputs) {
    if (input.systemValue != SystemValue::VertexId && input.systemValue != SystemValue::InstanceId) continue;
    for (uint32_t component = 0; component < 4; ++component) {
      if ((input.mask >> component & 1) == 0) continue;
      inputs.registers[input.reg][component] =
          as<Float>(input.systemValue == SystemValue::VertexId ? vertexId : instanceId);
    }
  }
  return inputs;
}

/// For the vector of vertices from `first` on.
ShaderOutputs shade(const shader::Program& program, std::span<const core::VertexAttribute> attributes,
                    Ptr<const VertexContext> context, Ptr<const VertexJob> job, Int first, uint32_t width) {
  ShaderInputs inputs =
      fetchInputs(program, attributes, context, (job[&VertexJob::vertexIds].load() + first).load(width),
                  (job[&VertexJob::instanceIds].load() + first).load(width));
  inputs.active = first + laneIndices(width) < job[&VertexJob::count].load();
  const ShaderOutputs outputs = emitShader(program, context[&VertexContext::bindings], inputs, width);
  returnIfTimedOut(outputs);
  return outputs;
}

}  // namespace

Routine compileVertexRoutine(const shader::Program& program,
                             std::span<const core::VertexAttribute> attributes, const RasterLinkage& linkage,
                             uint32_t width) {
  return compile<VertexFunction>("vertex", [&](Ptr<const VertexContext> context, Ptr<const VertexJob> job) {
    projectVertices(linkage, context, job, width, [&](Int first) {
      return ShadedVertices{shade(program, attributes, context, job, first, width).registers};
    });
  });
}

Routine compileVertexRecordRoutine(const shader::Program& program,
                                   std::span<const core::VertexAttribute> attributes, uint32_t width) {
  const uint32_t registers = recordRegisters(program);
  return compile<VertexFunction>("vertex", [&](Ptr<const VertexContext> context, Ptr<const VertexJob> job) {
    forLoop(0, job[&VertexJob::count].load(), static_cast<int32_t>(width), [&](Int first) {
      const ShaderOutputs outputs = shade(program, attributes, context, job, first, width);
      storeOutputs(job[&VertexJob::vertices].load() + first * static_cast<int32_t>(4 * registers), outputs,
                   registers, width);
    });
    returnValues(std::array{UInt(0).handle()});
  });
}

}  // namespace weft::cpu
