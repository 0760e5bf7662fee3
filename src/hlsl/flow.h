// Follows the values of variables through branches, loops and jumps, and makes phis where paths meet.
//
// Bytecode can jump only out of a loop. A `return` from an inlined function, a `continue`, or a `break` from
// a switch or an unrolled loop therefore emits no jump: the code after it goes into the branch that did not
// jump. Where several branches survive, a flag says whether the jump was taken.
#pragma once

#include "hlsl/builder.h"

namespace weft::hlsl {

class Flow {
 public:
  /// A stretch of code whose end can be jumped to.
  using Region = size_t;
  using Action = std::function<void()>;
  /// A reachable point to which lowering can go back, while the regions that were open there still are.
  struct Mark {
    Builder::Mark code;
    Values slots;
    size_t pending;
    std::vector<size_t> escapes;  ///< How many each open region had.
  };

  explicit Flow(Builder& builder) : builder_(builder) {}

  /// The current value of each component of each variable.
  Values& slots() { return slots_; }
  bool reachable() const { return reachable_; }

  void branch(ValueId test, Instr::Hint hint, const Action& yes, const Action& no);
  /// The same for any If, which needs only its blocks.
  void branch(Instr instr, const Action& yes, const Action& no);
  Region open();
  void close();
  void jump(Region target);
  /// Whether some path has jumped since `region` opened, and not yet arrived.
  bool hasJumped(Region region) const { return pending_.size() > regions_[region].mark; }
  /// Keeps a long run of conditional jumps out of `region` from nesting ever deeper.
  void limitNesting(Region region);
  /// Repeats `body`, which may change only the slots in `changing`, until it jumps out.
  void loop(const std::vector<uint32_t>& changing, const std::function<void(Region)>& body);

  Mark mark() const;
  void rewind(Mark mark);

 private:
  struct Edge {
    Block* block;
    Values slots;
    Region target = 0;
  };
  using Edges = std::vector<Edge>;
  struct RegionState {
    Block* anchor;
    size_t mark;  ///< The size of `pending_` when it opened.
    bool isLoop = false;
    Edges escapes;  ///< Paths that end in a break instruction.
  };

  Values copySlots() const;
  void arrive(Edges& arrivals);
  void join(Block* anchor, Edges arrivals, size_t mark, bool atAnchor);
  Values merge(const Edges& edges);
  void move(Block* block, Values phis, Values values);
  ValueId newPhi();

  Builder& builder_;
  Values slots_;
  bool reachable_ = true;
  std::vector<RegionState> regions_;
  Edges pending_;
};

}  // namespace weft::hlsl
