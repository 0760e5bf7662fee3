// The LLVM state behind the embedded language. Only this folder's sources include it.
#pragma once

#include <string>

#include "cpu/jit/ir.h"
#include "cpu/jit/llvm.h"

namespace weft::cpu::jit {

/// A module with one function. LLVM must be loaded. While it exists, it is the routine that its thread is
/// generating.
class Builder {
 public:
  Builder(const char* symbol, const Signature& signature);
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;
  ~Builder();

  static Builder& current();

  LLVMTypeRef type(Type type) const;
  LLVMTypeRef functionType(const Signature& signature) const;
  void setMetadata(Handle instruction, std::string_view kind, std::span<LLVMMetadataRef> operands) const;

  /// Ends the function, and throws Error if what was generated is malformed.
  void finish() const;

  /// Leaves LLVM's objects undestroyed, as they must be once an exception has passed through its code.
  void abandon() { abandoned_ = true; }

  LLVMContextRef context;
  LLVMModuleRef module;
  LLVMBuilderRef code;
  LLVMBuilderRef stack;  ///< At the function's start, where stack slots must be for them to become registers.
  LLVMValueRef function;

 private:
  Builder* outer_;
  bool abandoned_ = false;
};

/// C's, unless the signature is one that only generated code can call.
LLVMCallConv callingConvention(const Signature& signature);

/// Takes a string that LLVM allocated.
std::string takeMessage(char* message);

}  // namespace weft::cpu::jit
