// A program's control flow, reduced to four constructs: block, loop, if and exit.
//
// break, continue and ret all become exits from an enclosing block, calls are inlined, and a switch becomes a
// row of ifs. Code that cannot run is dropped.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "shader/program.h"

namespace weft::cpu {

/// Numbers each component that generated code keeps as a value rather than in memory.
class Slots {
 public:
  static constexpr uint32_t kDiscarded = 0;  ///< All ones once the pixel is discarded.
  static constexpr uint32_t kDepth = 1;
  static constexpr uint32_t kCoverage = 2;
  static constexpr uint32_t kFirstOutput = 3;
  static constexpr uint32_t kFirstTemp = kFirstOutput + 4 * shader::kMaxIoRegisters;

  explicit Slots(const shader::Body& body);

  /// Nothing for what is in memory or cannot change.
  std::optional<uint32_t> find(const shader::Operand& operand, uint32_t component) const;
  uint32_t count() const { return kFirstTemp + 4 * tempCount_; }
  shader::Operand addTemp();
  /// True if the program indexes its outputs at run time, which puts them all in memory.
  bool outputsAreInMemory() const { return outputsAreInMemory_; }

 private:
  uint32_t tempCount_;
  bool outputsAreInMemory_ = false;
};

struct FlowNode {
  enum class Kind : uint8_t {
    Instruction,
    Block,  ///< Runs `body`; an Exit goes to its end.
    Loop,   ///< Repeats `body` until an Exit leaves it.
    If,
    Exit,
    Barrier,  ///< Leaves the tree, to go on in region `block`. See compute/regions.h.
  };

  Kind kind = Kind::Instruction;
  const shader::Instruction* instruction = nullptr;  ///< For an If, the one that holds the test.
  uint32_t block = 0;                                ///< A Block's number, or that of the one an Exit leaves.
  std::vector<FlowNode> body;
  std::vector<FlowNode> otherwise;

  bool bodyEnds = true;  ///< Whether lanes can run off the end of `body`.
  bool otherwiseEnds = true;
  bool leaks = false;             ///< Whether an Exit inside goes past this node's end.
  std::vector<uint32_t> written;  ///< The slots that change inside.

  // findDivergence() fills these in.
  /// Lanes may take different sides of an If, or reach a Block's end at different times.
  bool divergent = false;
  std::vector<bool> varying;  ///< For each of `written`: may lanes differ at the end, or at a Loop's start?

  /// Whether lanes can go on to the next node.
  bool ends() const;
};

using FlowNodes = std::vector<FlowNode>;

/// Fills in what each node does, and removes dead code and blocks that nothing leaves.
void summarise(const Slots& slots, FlowNodes& nodes);

/// Whether the node, or any inside it, satisfies the predicate.
bool contains(const FlowNode& node, const std::function<bool(const FlowNode&)>& predicate);

/// Points into the body, which must be valid. Throws Error if inlining makes it too deep.
struct FlowTree {
  explicit FlowTree(const shader::Body& body);
  FlowTree(const FlowTree&) = delete;
  FlowTree& operator=(const FlowTree&) = delete;

  Slots slots;
  FlowNodes nodes;
  std::deque<shader::Instruction> madeInstructions;
};

}  // namespace weft::cpu
