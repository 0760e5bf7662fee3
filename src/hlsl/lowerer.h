// Runs the checked tree symbolically, emitting an instruction for whatever is not known while compiling.
#pragma once

#include "hlsl/flow.h"
#include "hlsl/limits.h"
#include "hlsl/lower.h"

namespace weft::hlsl {

/// Decisions that can be made only by trying. When one turns out wrong, lowering changes it and starts again:
/// from the loop that would not unroll, or else, by throwing Changed, from the entry point.
struct Plan {
  enum class LoopMode : uint8_t {
    Trial,  ///< Unroll it if that is cheap, or asked for.
    Rolled,
    Forced,      ///< Its body needs a constant that only unrolling gives.
    Impossible,  ///< Forcing failed.
  };
  /// A loop, and the calls through which it was reached.
  using LoopKey = std::pair<const Stmt*, std::vector<const Expr*>>;
  struct Changed {};

  std::map<LoopKey, LoopMode> loops;
  VariableSet inMemory;  ///< Indexed at run time, so kept in an indexable temporary.
};

class Lowerer {
 public:
  /// Without a `unit`, only constant expressions can be evaluated.
  Lowerer(Graph& graph, Plan& plan, const Unit* unit);

  void lowerEntry();
  Values evaluate(const Expr& expr);
  /// The values with each double as its two words.
  Values wordsOf(const Values& values, const Type* type) const;

 private:
  /// Some components of a variable, a buffer or a computed value.
  struct Place {
    enum class Storage : uint8_t { Temporary, Slots, Array, Uniform, Memory, Texel, Objects };
    /// A subscript known only at run time, which adds `offsets[index]` to every address.
    struct Term {
      ValueId index;
      std::vector<uint32_t> offsets;
    };
    Storage storage = Storage::Temporary;
    std::vector<uint32_t> addresses;
    std::vector<Term> terms;
    /// Temporary: what the addresses index. Memory: the object, and the element or the byte at which
    /// the addresses start. Texel: the view and the position. Objects: the first of them. Uniform: the
    /// buffer, if it is one of an array.
    Values values;
    uint32_t id = 0;  ///< The array or the binding.
    const Variable* variable = nullptr;
  };
  /// A place's terms, split into a relative index that instructions can take and a choice among offsets.
  struct Addressing {
    ValueId relative = kZero;
    ValueId choice = kZero;
    std::vector<uint32_t> offsets{0};
  };
  /// Up to four words of memory that one instruction reaches.
  struct Span {
    ValueId element = kZero;
    ValueId byte = kZero;
    /// Which of the place's addresses, and how far in it is.
    std::vector<std::pair<size_t, uint32_t>> words;
  };
  struct Instance {
    const Type* type;
    Values values;
  };
  struct Frame {
    const Function* function;
    uint32_t base;
    Flow::Region exit = 0;
    std::vector<Flow::Region> breaks;
    std::vector<Flow::Region> continues;
  };

  // Statements and calls (lower_statement.cpp).
  /// Counts one more level of statements, expressions and calls.
  NestingGuard nest(const Location& location);
  void execute(const Stmt& stmt);
  void executeIf(const Stmt& stmt);
  void executeSwitch(const Stmt& stmt);
  void executeLoop(const Stmt& stmt);
  bool unroll(const Stmt& stmt, bool insist);
  void roll(const Stmt& stmt);
  bool testLoop(const Stmt& stmt, Flow::Region exit);
  void iterate(const Stmt& stmt, Flow::Region exit);
  /// Unrolls an enclosing loop and starts again; returns if none is left to try.
  void unrollForConstant();
  Values call(const Expr& expr);
  /// Runs `function`, and replaces the arguments of its output parameters with their final values.
  Values invoke(const Function& function, std::vector<Values>& arguments);

  // Calls through interfaces (lower_interface.cpp).
  Values invokeMethod(const Function& method, std::vector<Values>& arguments);
  Values invokeOn(const Instance& instance, const Function& method, std::vector<Values>& arguments);
  Values invokeThroughSlot(ValueId slot, const Function& method, std::vector<Values>& arguments);
  Instance boundInstance(ValueId slot, const LinkedClass& linked);

  // What passes between stages (lower_stage.cpp).
  std::vector<Values> entryArguments();
  void writeOutput(uint32_t port, const Values& whole);
  std::optional<Values> chooseInput(ValueId choice, const std::vector<Values>& candidates);
  void streamMethod(const Expr& expr);
  Values evaluateAttribute(const Expr& expr, const std::vector<Values>& arguments);

  // Variables and buffers (lower_place.cpp).
  Place placeOf(const Expr& expr);
  Place placeOf(const Variable& variable);
  static Place bufferPlace(const Type* type, const Bindings::Address& address);
  Place uniformPlace(const Variable& variable);
  Values loadUniformStruct(const Variable& variable);
  void placeObjects(Values& values, const Type* type, const std::vector<uint32_t>& bindings);
  Values componentsOf(const Values& words, const Type* type);
  Place elementPlace(const Expr& expr);
  static uint32_t checkedIndex(const Expr& expr, uint32_t index, uint32_t count);
  static Place temporary(Values values);
  uint32_t firstSlot(const Variable& variable);
  Addressing addressing(const Place& place);
  Values load(Place place, const Type* type);
  Values loadRegisters(const Place& place);
  Values loadAt(const Place& place, ValueId relative, uint32_t offset);
  Values loadRegister(const Place& place, ValueId relative, uint32_t reg);
  Values choose(const Place& place, ValueId choice, const std::vector<Values>& candidates);
  Values lookUp(ValueId choice, const std::vector<Values>& candidates);
  std::optional<Values> chooseUniform(ValueId choice, const std::vector<Values>& candidates);
  void store(Place place, const Values& values, const Type* type);
  void storeRegisters(const Place& place, const Values& values);
  void storeAt(const Place& place, ValueId relative, uint32_t offset, const Values& values);
  void keepInMemoryIfLarge(const Place& place, size_t candidates);

  // Operators (lower_expression.cpp).
  Values compute(const Expr& expr);
  Values convert(const Values& values, const Type* from, const Type* to);
  Values convertComponents(Values values, const std::vector<const Type*>& from, const Type* to);
  Values construct(const Expr& expr);
  Values update(const Expr& expr);
  Values binary(Operator op, const Values& a, const Values& b, const Type* type);
  void assign(const Expr& target, const Values& values, const Type* from);
  Values intrinsic(const Expr& expr);

  // Which texture, sampler or constant buffer an expression names (lower_object.cpp).
  ValueId object(const Expr& expr);
  Place objectElementPlace(Place array, const Expr& expr, ValueId index);
  Place constantBufferPlace(const Expr& buffer);
  Values loadObjects(const Place& place, const Type* type);
  std::optional<Values> chooseObjects(ValueId choice, const std::vector<Values>& candidates);
  bool isNonUniform(ValueId index);

  // Structured, raw and group-shared memory, and unordered access (lower_memory.cpp).
  const Binding& bindingOf(ValueId object) const { return unit_->bindings[graph_[object].id]; }
  Place structuredPlace(const Type* element, ValueId buffer, ValueId index);
  Place groupSharedPlace(const Variable& variable);
  Place texelPlace(const Type* view, ValueId object, const Values& position);
  std::vector<Span> spansOf(const Place& place, bool contiguous);
  Values loadMemory(const Place& place);
  void storeMemory(const Place& place, const Values& values);
  void storeChanged(Place place, const Values& before, const Values& after, const Type* type);
  Values loadViewTexel(const Place& place);
  void storeViewTexel(const Place& place, const Values& values);
  void atomic(const Expr& expr, const Place& place, const std::vector<const Expr*>& operands);
  void interlocked(const Expr& expr);
  void barrier(const Expr& expr);
  Values rawMethod(const Expr& expr, ValueId buffer);
  Values structuredMethod(const Expr& expr, ValueId buffer);

  // Resources (lower_texture.cpp).
  Values method(const Expr& expr);
  Values rasterizerQuery(const Expr& expr, const std::vector<Values>& arguments);
  Values sample(const Expr& expr, ValueId texture, const std::vector<Values>& arguments);
  Values legacySample(const Expr& expr);
  Values gather(const Expr& expr, ValueId texture, const std::vector<Values>& arguments);
  Values loadTexel(const Type* type, ValueId texture, Values position, ValueId level, const Values& offset);
  void getDimensions(const Expr& expr, ValueId texture);
  bool setOffset(Instr& instr, const Values& offset);
  void requireOffset(Instr& instr, const Values& offset);

  Graph& graph_;
  Plan& plan_;
  const Unit* unit_;
  Builder builder_;
  Flow flow_;
  std::vector<Frame> frames_;
  std::vector<const Expr*> calls_;
  std::vector<Plan::LoopMode*> rolledLoops_;
  std::map<const Variable*, uint32_t> arrays_;
  std::map<const Variable*, Values> constants_;
  std::vector<Instance> instances_;
  std::set<ValueId> nonUniform_;  ///< What NonUniformResourceIndex was given.
  uint32_t depth_ = 0;
  uint32_t derivatives_ = 0;  ///< How many samples have chosen their own level of detail.
};

}  // namespace weft::hlsl
