// Recursive descent over preprocessed tokens, checking as it goes.
#pragma once

#include "hlsl/checker.h"

namespace weft::hlsl {

class Parser {
 public:
  Parser(std::vector<Token> tokens, Module& module, const Options& options, StringPool& pool,
         Warnings& warnings);

  /// Fills the module. Throws CompileError at the first error.
  void parseUnit();

 private:
  using Attributes = std::vector<Attribute>;
  struct Specifier {
    Modifiers modifiers;
    const Type* type = nullptr;
  };
  struct MemberBody {
    Function* function;
    const Type* owner;
    size_t start;
  };

  // Tokens and types (parse_type.cpp).
  const Token& peek(size_t ahead = 0) const;
  const Token& take();
  bool accept(std::string_view text);
  const Token& expect(std::string_view text);
  const Token& expectName();
  [[noreturn]] void unexpected(std::string_view wanted = {}) const;
  NestingGuard nest();
  void skipBracketed(std::string_view open, std::string_view close);
  bool isModifier(size_t ahead) const;
  bool startsType(size_t ahead) const;
  Specifier parseSpecifier();
  const Type* parseType();
  const Type* parseShapeTemplate(bool matrix);
  const Type* parseObject(const ObjectInfo& object);
  const Type* parseStruct(bool isInterface);
  void parseParents(Type& structure);
  void parseMembers(Type& structure);
  const Type* parseDimensions(const Type* element);
  uint32_t parseTemplateInteger(uint32_t most);

  // Declarations (parse_declaration.cpp).
  void parseGlobal(BufferBlock* block);
  void parseBufferBlock();
  void parseTypedef();
  Attributes parseAttributes();
  void parseAnnotations(Variable& variable);
  RegisterBinding parseRegister();
  uint32_t parsePackOffset();
  Variable parseDeclarator(const Specifier& specifier);
  void parseInitialiserList(Exprs& values);
  std::vector<const Variable*> parseVariables(const Specifier& specifier, BufferBlock* block, bool loopHeader,
                                              const Type* owner = nullptr);
  Function* parseFunctionHeader(const Specifier& specifier, const Type* owner, bool isStatic);
  Variable* parseParameter();
  void parseBody(Function& function, const Type* owner);
  void skipEffectState(const Type* type);

  // Statements and expressions (parse_statement.cpp).
  Stmt* statement(Stmt::Kind kind, const Location& location);
  const Stmt* parseStatement();
  const Stmt* parseScopedStatement();
  const Stmt* parseBlock();
  const Stmt* parseSimpleStatement(bool loopHeader);
  const Stmt* parseIf(const Attributes& attributes);
  const Stmt* parseLoop(const Attributes& attributes);
  const Stmt* parseSwitch();
  void parseCaseLabels(Stmt& section, std::set<uint32_t>& seen, bool& sawDefault);
  const Stmt* parseJump();
  const Stmt* parseReturn();
  const Expr* parseCondition();
  const Expr* parseExpression();
  const Expr* parseAssignment();
  const Expr* parseBinary(int precedence);
  const Expr* parseUnary();
  const Expr* parsePostfix(const Expr* value);
  const Expr* parseLevelIndex(const Expr* texture, const Token& name);
  const Expr* parsePrimary();
  Exprs parseArguments();

  std::vector<Token> tokens_;
  size_t at_ = 0;
  Module& module_;
  const Options& options_;
  Checker checker_;
  std::vector<MemberBody> memberBodies_;  ///< Of the open structs, and of those defined in them.
  uint32_t openStructs_ = 0;
  uint32_t depth_ = 0;
  uint32_t loops_ = 0;
  uint32_t switches_ = 0;
};

}  // namespace weft::hlsl
