#include "cpu/geometry/records.h"

#include <algorithm>

#include "cpu/jit/control.h"
#include "cpu/jit/math.h"

namespace weft::cpu {
namespace {

using namespace jit;

/// `load` gets the offset of a component's lane 0, which is a scalar if the indices are.
template <typename Load>
Register readBounded(LaneLayout layout, const InputRead& read, const Load& load) {
  Register result = {0.0F, 0.0F, 0.0F, 0.0F};
  if (layout.words() == 0) return result;
  const Mask inside = (read.vertex < layout.vertices) & (read.reg < layout.registers);
  const UInt first = select(inside, read.vertex * layout.registers + read.reg, 0) * layout.offset(1, 0);
  for (uint32_t component = 0; component < 4; ++component) {
    if ((read.components >> component & 1) != 0)
      result[component] = select(inside, load(first + layout.offset(0, component)), 0.0F);
  }
  return result;
}

}  // namespace

uint32_t recordRegisters(const shader::Body& body) {
  uint32_t count = 1;
  for (const shader::IoDeclaration& output : body.outputs) {
    if (output.type == shader::RegisterType::Output) count = std::max(count, output.reg + 1);
  }
  return count;
}

Register loadVectors(Ptr<const float> base, std::span<const UInt> offsets) {
  Register rows;
  for (int row = 0; row < 4; ++row)
    rows[row] =
        generate(offsets.size() / 4, [&](int quad) { return (base + offsets[4 * quad + row]).load(4); });
  return transposeQuads(rows);
}

void storeVectors(Ptr<float> base, std::span<const UInt> offsets, const Register& columns) {
  const uint32_t width = offsets.size();
  const auto column = [&](int i) { return splat(columns[i].isSet() ? columns[i] : Float(0.0F), width); };
  const Register rows = transposeQuads({column(0), column(1), column(2), column(3)});
  for (uint32_t lane = 0; lane < width; ++lane)
    (base + offsets[lane]).store(slice(rows[lane & 3], lane & ~3U, 4));
}

std::vector<UInt> evenOffsets(uint32_t stride, uint32_t width) {
  std::vector<UInt> offsets(width);
  for (uint32_t lane = 0; lane < width; ++lane) offsets[lane] = lane * stride;
  return offsets;
}

void storeOutputs(Ptr<float> first, const ShaderOutputs& outputs, uint32_t registers, uint32_t width) {
  const std::vector<UInt> offsets = evenOffsets(4 * registers, width);
  for (uint32_t reg = 0; reg < registers; ++reg)
    storeVectors(first + 4 * reg, offsets, outputs.registers[reg]);
}

Ptr<float> LaneRegisters::at(UInt vertex, UInt reg) const {
  return memory_ + (vertex * layout_.registers + reg) * layout_.offset(1, 0);
}

void LaneRegisters::clear() const {
  forLoop(0, static_cast<int32_t>(layout_.words()), static_cast<int32_t>(layout_.width),
          [&](Int word) { (memory_ + word).store(splat(Float(0.0F), layout_.width)); });
}

void LaneRegisters::load(Ptr<const float> records, Ptr<const uint32_t> indices, UInt primitive) const {
  forLoop(0, static_cast<int32_t>(layout_.vertices), 1, [&](Int vertex) {
    const UInt record = gather(indices, primitive * layout_.vertices + as<UInt>(vertex));
    const std::vector<UInt> offsets = scalars(record * (4 * layout_.registers));
    forLoop(0, static_cast<int32_t>(layout_.registers), 1, [&](Int reg) {
      const Register values = loadVectors(records + 4 * reg, offsets);
      for (uint32_t component = 0; component < 4; ++component)
        (at(as<UInt>(vertex), as<UInt>(reg)) + layout_.offset(0, component)).store(values[component]);
    });
  });
}

Register LaneRegisters::read(const InputRead& read) const {
  return readBounded(layout_, read, [&](UInt offset) {
    if (offset.isScalar()) return (memory_ + offset).load(layout_.width);
    return gather(memory_, offset + as<UInt>(laneIndices(layout_.width)));
  });
}

void LaneRegisters::write(UInt vertex, UInt reg, const Register& values, Mask lanes) const {
  const auto writeTo = [&](UInt target) {
    const Mask written = lanes & (reg == target);
    for (uint32_t component = 0; component < 4; ++component) {
      if (!values[component].isSet()) continue;
      const Ptr<float> place = at(vertex, target) + layout_.offset(0, component);
      place.store(select(written, values[component], place.load(layout_.width)));
    }
  };
  if (reg.isScalar()) return writeTo(min(reg, layout_.registers - 1));
  forLoop(0, static_cast<int32_t>(layout_.registers), 1, [&](Int target) { writeTo(as<UInt>(target)); });
}

Register readOneLane(Ptr<const float> lane, LaneLayout layout, const InputRead& read) {
  return readBounded(layout, read, [&](UInt offset) { return gather(lane, offset); });
}

}  // namespace weft::cpu
