// How vertices lie in memory between two shader stages, and the generated code that moves them.
#pragma once

#include <span>
#include <vector>

#include "cpu/shader/emitter.h"

namespace weft::cpu {

/// A record is a stage's output registers from o0 on, four words each. What the stage does not declare is
/// zero. This is how many registers that makes, at least one.
uint32_t recordRegisters(const shader::Body& body);

/// Complete primitives over a set of records, in order.
struct PrimitiveList {
  const float* records = nullptr;
  uint32_t recordWords = 0;
  uint32_t corners = 0;               ///< Adjacent vertices and control points count too.
  std::span<const uint32_t> indices;  ///< `corners` records for each primitive.
  std::span<const uint32_t> ids;      ///< Each primitive's SV_PrimitiveID.

  uint32_t count() const { return ids.size(); }
  const float* record(uint32_t index) const { return records + size_t{index} * recordWords; }
};

/// The four words at each lane's offset from `base`.
Register loadVectors(jit::Ptr<const float> base, std::span<const jit::UInt> offsets);
void storeVectors(jit::Ptr<float> base, std::span<const jit::UInt> offsets, const Register& columns);
/// The offsets of `width` things that lie `stride` words apart.
std::vector<jit::UInt> evenOffsets(uint32_t stride, uint32_t width);

/// Stores a record for each lane, one after another.
void storeOutputs(jit::Ptr<float> first, const ShaderOutputs& outputs, uint32_t registers, uint32_t width);

/// The shape of registers that are kept as [vertex][register][component][lane].
struct LaneLayout {
  uint32_t vertices = 0;
  uint32_t registers = 0;
  uint32_t width = 0;

  uint32_t words() const { return vertices * registers * 4 * width; }
  /// Of lane 0.
  uint32_t offset(uint32_t reg, uint32_t component) const { return (4 * reg + component) * width; }
};

/// Registers in such memory, which a shader may index as it likes: outside them it reads zero and writes
/// nothing.
class LaneRegisters {
 public:
  LaneRegisters(jit::Ptr<float> memory, LaneLayout layout) : memory_(memory), layout_(layout) {}
  /// On the stack.
  explicit LaneRegisters(LaneLayout layout) : LaneRegisters(jit::stackArray<float>(layout.words()), layout) {}

  void clear() const;
  /// Fills each lane with the vertices of its primitive, from records of as many registers.
  void load(jit::Ptr<const float> records, jit::Ptr<const uint32_t> indices, jit::UInt primitive) const;
  Register read(const InputRead& read) const;
  /// Writes the components that are set. `vertex` is a scalar.
  void write(jit::UInt vertex, jit::UInt reg, const Register& values, jit::Mask lanes) const;

 private:
  jit::Ptr<float> at(jit::UInt vertex, jit::UInt reg) const;

  jit::Ptr<float> memory_;
  LaneLayout layout_;
};

/// Reads, for all lanes, from the one lane of such memory that `lane` points into.
Register readOneLane(jit::Ptr<const float> lane, LaneLayout layout, const InputRead& read);

}  // namespace weft::cpu
