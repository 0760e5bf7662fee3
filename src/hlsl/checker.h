// The language's rules of names and types. The parser hands it each construct and gets a checked node back.
#pragma once

#include <map>
#include <span>
#include <unordered_map>
#include <utility>

#include "hlsl/ast.h"
#include "hlsl/lexer.h"
#include "hlsl/options.h"

namespace weft::hlsl {

using Exprs = std::vector<const Expr*>;

class Checker {
 public:
  Checker(Module& module, const Options& options, StringPool& pool, Warnings& warnings);

  // Names and declarations (check_declaration.cpp).
  void pushScope() { scopes_.emplace_back(); }
  void popScope() { scopes_.pop_back(); }
  void enterNamespace(const Token& name);
  void leaveNamespace() { namespaces_.pop_back(); }
  /// Gives a new struct its scope, inside that of the struct whose members are being read.
  void beginStruct(Type& structure, const Location& location);
  /// Brings the static members and nested types of `owner` into scope, and returns the one before.
  const Type* setOwner(const Type* owner) { return std::exchange(owner_, owner); }
  /// Null unless `owner` has a static member function of that name.
  const std::vector<Function*>* staticFunctions(const Type* owner, std::string_view name) const;
  /// Reports a method of one of the struct's interfaces that it lacks.
  void checkImplements(const Type* structure, const Location& location);
  /// A struct or typedef, unless a variable hides it.
  const Type* findType(std::string_view name) const;
  bool isVariable(std::string_view name) const;
  void declareType(std::string_view name, const Type* type, const Location& location);
  /// `count` 0 makes an unsized array.
  const Type* arrayOf(const Type* element, uint32_t count, const Location& location);
  const Type* withPacking(const Type* type, bool rowMajor);
  void addField(Type& structure, Field field);
  /// Checks a variable and its initialiser, which is a list if `braced`, and brings it into scope.
  const Variable* declareVariable(Variable variable, const Exprs& initialiser, bool braced,
                                  BufferBlock* block);
  const Expr* initialiserFor(const Type*& type, const Exprs& given, bool braced, const Location& location);
  /// Merges `function` with an earlier prototype, if there is one.
  Function* declareFunction(Function function, bool defining, const Type* staticOwner);
  void beginBody(Function& function);
  void endBody(const Stmt* body);
  const Function* currentFunction() const { return function_; }
  /// Called before and after a `for` header declares a variable.
  void beginLoopHeader(std::string_view name);
  void endLoopHeader(const Variable* variable) { loopVariables_.insert(variable); }
  void beginLoop(Stmt& loop) { loops_.push_back(&loop); }
  void endLoop() { loops_.pop_back(); }
  /// Adds to each loop what its calls write, now that every function has a body.
  void finish();

  // Expressions (check_expression.cpp).
  const Expr* literal(Base base, uint32_t bits, const Location& location);
  const Expr* number(const Token& token);
  const Expr* identifier(const Token& name);
  const Expr* member(const Expr* object, const Token& name);
  const Expr* index(const Expr* object, const Expr* subscript, const Location& location);
  const Expr* unary(const Token& op, const Expr* operand);
  const Expr* increment(const Token& op, const Expr* target, bool postfix);
  const Expr* binary(Operator op, const Expr* left, const Expr* right, const Location& location);
  const Expr* conditional(const Expr* test, const Expr* yes, const Expr* no, const Location& location);
  const Expr* assign(std::optional<Operator> op, const Expr* target, const Expr* value,
                     const Location& location);
  const Expr* comma(const Expr* left, const Expr* right);
  const Expr* cast(const Type* type, const Expr* value, const Location& location);
  const Expr* construct(const Type* type, const Exprs& arguments, const Location& location);
  /// An implicit conversion.
  const Expr* convert(const Expr* value, const Type* type);
  const Expr* condition(const Expr* value);
  uint32_t integerConstant(const Expr* value, std::string_view what);

  // Calls (check_call.cpp).
  const Expr* call(const Token& name, Exprs arguments);
  /// A call of printf or errorf, without its format.
  const Expr* debugMessage(const Token& name, Exprs arguments);
  const Expr* methodCall(const Expr* object, const Token& name, Exprs arguments);

 private:
  struct Symbol {
    Variable* variable = nullptr;
    const Type* type = nullptr;
    std::vector<Function*> functions;
  };
  using Scope = std::unordered_map<std::string_view, Symbol>;
  struct Effects {
    VariableSet statics;
    std::set<const Function*> callees;
  };

  /// What the body of a local struct's member function interrupts.
  struct Enclosing {
    Function* function;
    std::vector<Stmt*> loops;
    size_t firstScope;
  };

  static const Symbol* findIn(const Scope& scope, std::string_view prefix, std::string_view name);
  const Symbol* find(std::string_view name) const;
  const Symbol* findMember(const Type* owner, std::string_view name) const;
  const Variable* defineStaticMember(const Variable& definition, const Exprs& initialiser, bool braced);
  std::string_view qualified(std::string_view name);
  void bind(Variable& variable);
  void allocateSlots(Variable& variable);
  void noteCall(const Function* callee);

  Expr* node(Expr::Kind kind, const Type* type, const Location& location, Exprs operands = {});
  const Expr* reference(const Variable& variable, const Location& location);
  const Expr* contentsOf(const Expr* value);
  const Expr* swizzle(const Expr* object, const Token& name);
  const Type* commonType(const Expr* left, const Expr* right, const Location& location);
  const Type* operandType(Operator op, const Expr* left, const Expr* right, const Location& location);
  void checkConversion(const Type* from, const Type* to, const Location& location);
  const Expr* doubleLiteral(double value, const Location& location);
  /// `value` at its full precision, if it is a literal that goes into a `type` of doubles.
  const Expr* refined(const Expr* value, const Type* type);
  bool isAssignable(const Expr* target) const;
  void noteWrite(const Expr* target);

  const Function* resolve(std::span<Function* const> candidates, const Token& name, const Exprs& arguments);
  const Expr* callFunction(const Function& function, Exprs arguments, const Location& location);
  const Expr* intrinsic(const Token& name, Exprs arguments);
  const Expr* multiply(const Token& name, const Exprs& arguments);
  const Expr* legacySample(const Token& name, Exprs arguments);
  const Expr* memberCall(const Token& name, const Exprs& arguments);
  const Expr* outputArgument(const Expr* target, const Type* from);

  Module& module_;
  const Options& options_;
  StringPool& pool_;
  Warnings& warnings_;
  std::vector<Scope> scopes_;
  std::vector<std::string> namespaces_;  ///< Prefixes such as "a::b::", innermost last.
  std::map<std::pair<const Type*, std::string_view>, std::vector<Function*>> memberFunctions_;
  Function* function_ = nullptr;
  const Type* owner_ = nullptr;
  std::vector<Stmt*> loops_;
  size_t firstScope_ = 0;  ///< That of the present function's parameters.
  std::vector<Enclosing> enclosing_;
  std::map<const Function*, Effects> effects_;
  std::map<Stmt*, std::set<const Function*>> loopCalls_;
  VariableSet loopVariables_;
};

/// How one type becomes another without a cast, from best to worst.
enum class Conversion { SameShape, Splat, Truncation, Impossible };

Conversion classifyConversion(const Type* from, const Type* to);

/// The shape to which two numeric operands are both converted; null if there is none.
const Type* commonShape(const Type* a, const Type* b);

}  // namespace weft::hlsl
