// The intermediate form: scalar values in single assignment, made by vector instructions in structured
// blocks. Because operands list their values one by one, swizzles, copies and constructors cost nothing here.
#pragma once

#include <array>
#include <deque>
#include <functional>
#include <numeric>
#include <utility>
#include <vector>

#include "hlsl/budget.h"
#include "shader/instruction.h"

namespace weft::hlsl {

using shader::Opcode;

using ValueId = uint32_t;
using Values = std::vector<ValueId>;

/// The constant whose bits are all 0; also what a variable holds before it is assigned.
inline constexpr ValueId kZero = 0;
inline constexpr uint32_t kTrueBits = ~0U;
inline constexpr uint32_t kSignBit = 1U << 31;
inline constexpr size_t kLanes = 4;

/// `count` numbers from `first` on.
inline std::vector<uint32_t> consecutive(uint32_t first, size_t count) {
  std::vector<uint32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

struct Instr;

struct Value {
  enum class Kind : uint8_t {
    Constant,  ///< `id` holds the bits.
    Input,     ///< Component `part` of input port `id`; each further vertex adds kLanes.
    Uniform,   ///< Word `part` of binding `id`.
    Object,    ///< Array element `part` + `index` of binding `id`.
    Rasterizer,
    Stream,    ///< A geometry shader's output stream `id`.
    Double,    ///< Only while lowering: the words `id`, the low one, and `part`. kZero is the double 0 too.
    Instance,  ///< Only while lowering: what an interface refers to.
    Result,    ///< Made by `def`; a Fetch or a load takes it from component `part` of what it reads.
    Phi,       ///< Set by one Move on each path that reaches its uses.
  };
  Kind kind = Kind::Constant;
  uint32_t id = 0;
  uint32_t part = 0;
  Instr* def = nullptr;
  ValueId index = kZero;    ///< Only while lowering: an instruction lists it in its Source instead.
  bool nonUniform = false;  ///< Of `index`.

  bool isTemporary() const { return kind >= Kind::Result; }
};

struct Source {
  Values values;  ///< An Object may be followed by a number to add to its element.
  bool negate = false;
  bool absolute = false;
  bool nonUniform = false;
};

struct Block {
  std::vector<Instr*> instrs;
  Block* parent = nullptr;
  uint32_t depth = 0;
  bool breaks = false;  ///< Ends by leaving the innermost Loop.
};

struct Instr {
  enum class Kind : uint8_t {
    Lanewise,     ///< Result i is `opcode` of value i of each source.
    Fetch,        ///< `opcode` of whole sources: dot products and resource reads.
    LoadUniform,  ///< Register `offset` + source 0 of binding `id`; in an array, of Object source 1.
    LoadInput,    ///< Input port `id` of vertex `offset` + source 0.
    LoadTable,    ///< Row source 0 of Graph::tables[id].
    LoadArray,    ///< Register `offset` + source 0 of Graph::arrays[id].
    StoreArray,   ///< Source 1 to components `parts` of that register.
    Move,         ///< Source 0 to the phis in `results`, all at once.
    Output,       ///< Source 0 to components `parts` of output port `id`.
    Effect,  ///< `opcode` of whole sources: stores, atomics, barriers and emits. What it changes is source 0.
    Discard,  ///< If source 0 is true.
    If,       ///< With the opcode FCall: on whether the class in slot source 0 is one of the first `offset`.
    Loop,
  };
  enum class Hint : uint8_t { None, Branch, Flatten };

  Kind kind = Kind::Lanewise;
  Opcode opcode = Opcode::Mov;
  Values results;
  std::vector<Source> sources;
  uint8_t destination = 0;  ///< Which of an opcode's two destinations is wanted.
  bool saturate = false;
  bool isVolatile = false;  ///< A Fetch from memory that shaders write, so it is neither reused nor moved.
  uint8_t channel = 0;      ///< Of a gather.
  uint8_t syncFlags = 0;
  shader::InfoType infoType = shader::InfoType::Float;
  std::array<int8_t, 3> texelOffset{};
  uint32_t id = 0;
  uint32_t offset = 0;
  std::vector<uint8_t> parts;
  Hint hint = Hint::None;
  std::array<Block*, 2> blocks{};  ///< If: both branches. Loop: the body.
  Block* block = nullptr;          ///< Where it was first put.
  uint32_t number = 0;             ///< Its place in Graph::instrs.
  Location location;

  /// How many values it makes and uses.
  size_t width() const {
    size_t count = results.size();
    for (const Source& source : sources) count += source.values.size();
    return count;
  }
};

/// A Fetch or an Effect.
inline Instr wholeInstr(Instr::Kind kind, Opcode opcode, std::initializer_list<Values> operands) {
  Instr instr{kind, opcode};
  for (const Values& values : operands) instr.sources.push_back({values});
  return instr;
}

inline Instr fetch(Opcode opcode, std::initializer_list<Values> operands) {
  return wholeInstr(Instr::Kind::Fetch, opcode, operands);
}

inline Instr effect(Opcode opcode, std::initializer_list<Values> operands = {}) {
  return wholeInstr(Instr::Kind::Effect, opcode, operands);
}

/// Whether the results are the low and high words of a double. A source that is one lists them likewise.
inline bool makesDouble(const Instr& instr) {
  return instr.kind == Instr::Kind::Fetch && shader::info(instr.opcode).destinations == "d";
}

inline bool takesDouble(const Instr& instr, size_t source) {
  return instr.kind == Instr::Kind::Fetch && shader::info(instr.opcode).sources[source] == 'd';
}

using Table = std::vector<std::array<uint32_t, kLanes>>;

struct Graph {
  Graph() : values(1), blocks(1) {}

  std::vector<Value> values;
  std::deque<Instr> instrs;
  std::deque<Block> blocks;
  std::vector<Table> tables;
  std::vector<uint32_t> arrays;  ///< The length of each indexable temporary, in registers.

  Block& root() { return blocks.front(); }
  const Block& root() const { return blocks.front(); }
  const Value& operator[](ValueId id) const { return values[id]; }

  ValueId add(const Value& value) {
    spend(2 * sizeof(Value));
    values.push_back(value);
    return static_cast<ValueId>(values.size() - 1);
  }
};

/// Visits instructions in program order, an If or a Loop before its contents.
inline void forEachInstr(const Block& block, const std::function<void(Instr&)>& visit) {
  for (Instr* instr : block.instrs) {
    spend(kAllocationSteps + 3 * instr->width());
    visit(*instr);
    for (const Block* inner : instr->blocks) {
      if (inner) forEachInstr(*inner, visit);
    }
  }
}

}  // namespace weft::hlsl
