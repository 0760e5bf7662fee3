#include "cpu/geometry/vertex_routine.h"

#include <limits>

#include "cpu/jit/control.h"
#include "cpu/jit/math.h"
#include "cpu/timeout.h"
#include "pipeline/clipper.h"

namespace weft::cpu {
namespace {

using namespace jit;
using pipeline::ViewportTransform;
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

/// The components, in order, of the outputs that carry a system value.
std::vector<Float> systemOutputs(const shader::Program& program, const ShaderOutputs& outputs,
                                 SystemValue value, uint32_t width) {
  std::vector<Float> components;
  for (const shader::IoDeclaration& output : program.outputs) {
    if (output.systemValue != value) continue;
    for (uint32_t component = 0; component < 4; ++component) {
      if ((output.mask >> component & 1) != 0)
        components.push_back(splat(outputs.registers[output.reg][component], width));
    }
  }
  return components;
}

UInt flagIf(Mask condition, uint32_t flag) { return as<UInt>(widen(condition)) & flag; }

/// pipeline::clipFlags().
UInt clipFlags(std::span<const Float> position, Ptr<const ViewportTransform> viewport) {
  const Float x = position[0];
  const Float y = position[1];
  const Float z = position[2];
  const Float w = position[3];
  const Ptr<const float> low = viewport[&ViewportTransform::guardMin];
  const Ptr<const float> high = viewport[&ViewportTransform::guardMax];
  // Zero times a number is NaN exactly when the number is NaN or infinite.
  const Mask invalid = isNan(mulAdd(x, 0.0F, mulAdd(y, 0.0F, mulAdd(z, 0.0F, w * 0.0F))));
  return flagIf(x < low.load() * w, pipeline::kClipMinX) | flagIf(x > high.load() * w, pipeline::kClipMaxX) |
         flagIf(y < (low + 1).load() * w, pipeline::kClipMinY) |
         flagIf(y > (high + 1).load() * w, pipeline::kClipMaxY) | flagIf(z < 0.0F, pipeline::kClipNear) |
         flagIf(z > w, pipeline::kClipFar) | flagIf(w < pipeline::kMinW, pipeline::kClipW) |
         flagIf(invalid, pipeline::kClipInvalid);
}

/// A NaN clip distance drops its primitive, and a NaN cull distance counts as negative (§15.4).
UInt distanceFlags(std::span<const Float> clipDistances, std::span<const Float> cullDistances) {
  UInt flags = 0;
  uint32_t flag = kFirstDistanceFlag;
  for (const Float& distance : clipDistances) {
    flags = flags | flagIf(distance < 0.0F, flag) | flagIf(isNan(distance), pipeline::kClipInvalid);
    flag <<= 1;
  }
  for (const Float& distance : cullDistances) {
    flags = flags | flagIf(~(distance >= 0.0F), flag);
    flag <<= 1;
  }
  return flags;
}

/// pipeline::project(), as the four words of a ScreenPosition.
Register project(std::span<const Float> position, Ptr<const ViewportTransform> viewport) {
  const Float inverseW = 1.0F / position[3];
  const auto map = [&](int axis) {
    return position[axis] * inverseW * (viewport[&ViewportTransform::scale] + axis).load() +
           (viewport[&ViewportTransform::offset] + axis).load();
  };
  const auto snap = [](Float coordinate) {
    constexpr float kLow = pipeline::kGuardBandMin * pipeline::kSubPixels;
    constexpr float kHigh = pipeline::kGuardBandMax * pipeline::kSubPixels;
    return as<Float>(roundToInt(clamp(coordinate, kLow, kHigh)));
  };
  return {snap(map(0)), snap(map(1)), map(2), inverseW};
}

/// Stores four words of each lane's vertex.
void storeVectors(Ptr<float> first, uint32_t stride, const Register& columns, uint32_t width) {
  const Register rows = transposeQuads({splat(columns[0], width), columns[1], columns[2], columns[3]});
  for (uint32_t lane = 0; lane < width; ++lane)
    (first + lane * stride).store(slice(rows[lane & 3], lane & ~3U, 4));
}

void storeVertices(Ptr<float> vertices, const Register& header, const ShaderOutputs& outputs,
                   std::span<const Varying> varyings, uint32_t width) {
  const uint32_t stride = vertexWords(varyings.size());
  storeVectors(vertices, stride, header, width);
  for (size_t first = 0; first < varyings.size(); first += 4) {
    Register columns = {0.0F, 0.0F, 0.0F, 0.0F};
    for (size_t i = first; i < std::min(first + 4, varyings.size()); ++i) {
      columns[i - first] = outputs.registers[varyings[i].reg][varyings[i].component];
    }
    storeVectors(vertices + kVertexHeaderWords + first, stride, columns, width);
  }
}

}  // namespace

Routine compileVertexRoutine(const shader::Program& program,
                             std::span<const core::VertexAttribute> attributes,
                             std::span<const Varying> varyings, uint32_t width) {
  return compile<VertexFunction>("vertex", [&](Ptr<const VertexContext> context, Ptr<const VertexJob> job) {
    const Variable<uint32_t> anyFlags(width, 0);
    forLoop(0, job[&VertexJob::count].load(), static_cast<int32_t>(width), [&](Int first) {
      ShaderInputs inputs =
          fetchInputs(program, attributes, context, (job[&VertexJob::vertexIds].load() + first).load(width),
                      (job[&VertexJob::instanceIds].load() + first).load(width));
      inputs.active = first + laneIndices(width) < job[&VertexJob::count].load();
      const ShaderOutputs outputs = emitShader(program, context[&VertexContext::bindings], inputs, width);

      returnIfTimedOut(outputs);

      // A shader with no position draws nothing.
      std::vector<Float> position = systemOutputs(program, outputs, SystemValue::Position, width);
      position.resize(4, splat(Float(std::numeric_limits<float>::quiet_NaN()), width));
      for (int axis = 0; axis < 4; ++axis)
        ((job[&VertexJob::clipPositions] + axis).load() + first).store(position[axis]);

      const Ptr<const ViewportTransform> viewport = context[&VertexContext::viewport].load();
      const UInt flags = (clipFlags(position, viewport) & context[&VertexContext::flagMask].load()) |
                         distanceFlags(systemOutputs(program, outputs, SystemValue::ClipDistance, width),
                                       systemOutputs(program, outputs, SystemValue::CullDistance, width));
      (job[&VertexJob::flags].load() + first).store(flags);
      anyFlags.set(anyFlags.get() | flags);
      storeVertices(
          job[&VertexJob::vertices].load() + first * static_cast<int32_t>(vertexWords(varyings.size())),
          project(position, viewport), outputs, varyings, width);
    });
    returnValues(std::array{bits(anyFlags.get() != 0).handle()});
  });
}

}  // namespace weft::cpu
