// Appends instructions, folding constants and reusing values that are already computed.
#pragma once

#include <map>
#include <optional>

#include "hlsl/ir.h"
#include "hlsl/value_table.h"

namespace weft::hlsl {

/// Reports a `count` of more than shader::kMaxInstructions.
void checkInstructionCount(size_t count, const Location& location);

class Builder {
 public:
  /// A point in the code to which the builder can go back.
  struct Mark {
    Block* block;
    size_t length;
    size_t instructionCount;
  };

  Builder(Graph& graph, Block& block) : graph_(graph), block_(&block) {}

  Graph& graph() { return graph_; }
  Block* block() const { return block_; }
  void setBlock(Block* block) { block_ = block; }
  Block* newBlock();
  const Location& location() const { return location_; }
  void setLocation(const Location& location) { location_ = location; }
  /// Of the graph, apart from those that were taken back.
  size_t instructionCount() const { return graph_.instrs.size() - takenBack_; }
  Mark mark() const { return {block_, block_->instrs.size(), instructionCount()}; }
  /// Takes back all since `mark`, which must have gone into its block or into new ones.
  void rewind(const Mark& mark);

  /// The one value of its kind with this `id` and `part`.
  ValueId leaf(Value::Kind kind, uint32_t id, uint32_t part = 0);
  /// The object that lies `distance` elements after `object` in its array.
  ValueId advance(ValueId object, ValueId distance, bool nonUniform = false);
  ValueId constant(uint32_t bits) { return bits == 0 ? kZero : leaf(Value::Kind::Constant, bits); }
  ValueId real(float value);
  ValueId makeDouble(ValueId low, ValueId high);
  ValueId doubleConstant(double value);
  /// The low and high words of a double.
  Values halves(ValueId value) const;
  std::optional<uint32_t> bitsOf(ValueId value) const;
  bool allConstant(const Values& values) const;
  /// Whether one operand could name all the values without a copy, as far as is known yet.
  bool together(const Values& values) const;

  /// Applies `opcode` to any number of lanes. An operand with one value is repeated.
  Values lanewise(Opcode opcode, std::initializer_list<Values> operands, uint8_t destination = 0);
  ValueId scalar(Opcode opcode, ValueId a, ValueId b, uint8_t destination = 0);
  Values select(const Values& test, const Values& yes, const Values& no);
  Values negate(const Values& values) { return modified({values, true, false}, false); }
  Values absolute(const Values& values) { return modified({values, false, true}, false); }
  Values saturate(const Values& values) { return modified({values}, true); }
  ValueId dot(const Values& a, const Values& b);

  /// Appends a Fetch or a load, unless its twin is at hand, and gives components 0 to `count` - 1.
  Values read(Instr instr, uint32_t count = kLanes);
  /// Appends an Effect that has `count` results.
  Values perform(Instr instr, uint32_t count = 0);
  Instr& append(Instr instr);

 private:
  ValueId intern(const Value& value);
  Values modified(Source source, bool saturate);
  Values apply(const Instr& wide);
  void listObjectIndices(Instr& instr);
  Values appendWithResults(Instr instr, uint32_t count);
  std::optional<ValueId> simplify(const Instr& instr, const std::array<ValueId, kLanes>& operands);
  std::optional<ValueId> simplifySelect(ValueId test, ValueId yes, ValueId no) const;
  bool available(const Instr* instr) const;

  Graph& graph_;
  Block* block_;
  Location location_;
  size_t takenBack_ = 0;
  ValueTable leaves_;
  ValueTable lanes_;
  std::map<std::vector<uint32_t>, ValueId> reads_;  ///< The first result of each.
};

}  // namespace weft::hlsl
