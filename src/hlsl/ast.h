// The checked syntax tree: names are resolved, and every conversion is explicit.
#pragma once

#include <deque>
#include <optional>
#include <set>

#include "hlsl/budget.h"
#include "hlsl/lexer.h"
#include "hlsl/operators.h"
#include "hlsl/types.h"

namespace weft::hlsl {

struct Expr;
struct Function;

/// A `register(...)` annotation.
struct RegisterBinding {
  std::string_view profile;  ///< Empty if it applies to every profile.
  char kind = 0;             ///< 'b', 't', 's', 'u' or 'c'.
  uint32_t index = 0;
  uint32_t space = 0;
};

struct Variable {
  enum class Storage : uint8_t { Local, Static, Uniform, GroupShared };

  std::string_view name;
  const Type* type = nullptr;
  Location location;
  Modifiers modifiers;
  Storage storage = Storage::Local;
  std::string_view semantic;
  std::vector<RegisterBinding> registers;
  std::optional<uint32_t> packOffset;  ///< In words.
  const Expr* initialiser = nullptr;   ///< Of a parameter: its default.
  const Type* owner = nullptr;         ///< The struct of which it is a static member.
  /// The words of a `const` whose value is known while compiling, or of a uniform's default.
  std::optional<std::vector<uint32_t>> constant;
  uint32_t slot = 0;     ///< Its first word among its function's locals, or among the statics.
  bool hasCopy = false;  ///< A uniform that is written to, and so is copied to `slot` among the statics.

  bool isCompileTimeConstant() const { return constant && storage != Storage::Uniform; }
};

/// A cbuffer or tbuffer.
struct BufferBlock {
  std::string_view name;
  Location location;
  bool isTextureBuffer = false;
  std::vector<RegisterBinding> registers;
  std::vector<const Variable*> members;
};

struct Expr {
  enum class Kind : uint8_t {
    Literal,    ///< `bits`, or for a double `exact`
    Variable,   ///< `variable`
    Member,     ///< The components of operand 0 from `bits` on.
    Swizzle,    ///< `components` of operand 0.
    Index,      ///< Operand 0 [operand 1], for arrays, vectors, matrices and objects.
    Convert,    ///< Splat, truncation or change of base type.
    Construct,  ///< The operands' components in a row, each converted.
    Negate,
    Complement,  ///< `~`, and `!` on bools.
    Binary,      ///< `op`; the operands have one type.
    Conditional,
    Assign,      ///< Operand 0 = operand 1.
    Update,      ///< Operand 0 `op`= operand 1, computed in operand 1's type.
    PostUpdate,  ///< The same, but gives the old value.
    Comma,
    Call,       ///< `function`; output arguments keep their own types.
    Intrinsic,  ///< `name`; the operands from `bits` on are outputs.
    Method,     ///< Operand 0 . `name`
  };

  Kind kind = Kind::Literal;
  const Type* type = nullptr;
  Location location;
  std::vector<const Expr*> operands;
  Operator op = Operator::Add;
  uint32_t bits = 0;
  /// Of arithmetic on literals without a suffix, which have a double's precision where a double is wanted.
  std::optional<double> exact;
  std::vector<uint32_t> components;
  const Variable* variable = nullptr;
  const Function* function = nullptr;
  std::string_view name;
  uint32_t depth = 1;
  bool isConstant = false;  ///< Made only of literals, known constants and pure operations.
};

using VariableSet = std::set<const Variable*>;

struct Stmt {
  enum class Kind : uint8_t {
    Block,
    Expression,
    Declare,
    If,
    Loop,
    Switch,
    Case,
    Break,
    Continue,
    Return,
    Discard
  };
  enum class Hint : uint8_t { None, Unroll, Loop, Branch, Flatten };

  Kind kind = Kind::Block;
  Location location;
  Hint hint = Hint::None;
  uint32_t unrollLimit = 0;    ///< The n of [unroll(n)].
  const Expr* expr = nullptr;  ///< A value, a condition or a selector; may be null.
  const Expr* step = nullptr;
  const Variable* variable = nullptr;
  /// Block and Case: statements. If: one or two branches. Loop: the body. Switch: its Cases.
  std::vector<const Stmt*> children;
  bool testsFirst = true;  ///< False for do-while.
  bool isDefault = false;
  std::vector<uint32_t> labels;
  VariableSet written;  ///< What a Loop may assign, directly or through calls.
};

/// Such as [numthreads(8, 8, 1)] or [domain("tri")].
struct Attribute {
  std::string name;  ///< In lower case.
  Location location;
  std::vector<const Expr*> arguments;
  std::vector<Token> strings;  ///< In place of `arguments`, if the first is a string.
};

struct Function {
  std::string_view name;
  Location location;
  const Type* returnType = nullptr;
  Modifiers modifiers;
  std::string_view semantic;
  std::vector<Variable*> parameters;  ///< A member function's first is `this`.
  const Type* owner = nullptr;
  const Stmt* body = nullptr;
  uint32_t slotCount = 0;
  std::vector<Attribute> attributes;

  const Attribute* findAttribute(std::string_view wanted) const {
    for (const Attribute& attribute : attributes) {
      if (attribute.name == wanted) return &attribute;
    }
    return nullptr;
  }
};

/// Whether a call that was checked against `a` may run `b`: they return the same type, and pass the same
/// types in the same directions, from parameter `first` on (check_declaration.cpp).
bool sameSignature(const Function& a, const Function& b, size_t first = 0);

/// Adds a node to one of a Module's lists, and pays for it.
template <typename Node>
Node& keep(std::deque<Node>& nodes, Node node) {
  spend(2 * sizeof(Node));
  return nodes.emplace_back(std::move(node));
}

/// Owns a translation unit's nodes.
struct Module {
  std::deque<Type> types;
  std::deque<Expr> exprs;
  std::deque<Stmt> stmts;
  std::deque<Variable> variables;
  std::deque<Function> functions;
  std::deque<BufferBlock> buffers;
  std::vector<const Variable*> statics;   ///< In the order in which they are initialised.
  std::vector<const Variable*> uniforms;  ///< Those outside buffer blocks, and every object.
  std::vector<const Variable*> groupShared;
  std::vector<const Variable*> writtenUniforms;  ///< Those that a program for Direct3D 9 writes to.
  uint32_t staticSlotCount = 0;
  bool usesPrecise = false;
};

}  // namespace weft::hlsl
