// LLVM's C interface, which lives in a module of its own, so that a process that compiles nothing never loads
// it.
#pragma once

#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
#include <llvm-c/Error.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include <functional>

// The functions that this folder calls. One that is missing here is an undefined symbol when linking.
// clang-format off
#define WEFT_LLVM_FUNCTIONS(X) \
  X(LLVMAddAttributeAtIndex) X(LLVMAddFunction) X(LLVMAddGlobal) X(LLVMAppendBasicBlockInContext) \
  X(LLVMArrayType2) X(LLVMBuildAggregateRet) X(LLVMBuildAlloca) X(LLVMBuildAtomicCmpXchg) \
  X(LLVMBuildAtomicRMW) X(LLVMBuildBinOp) X(LLVMBuildBitCast) X(LLVMBuildBr) X(LLVMBuildCall2) \
  X(LLVMBuildCast) X(LLVMBuildCondBr) X(LLVMBuildExtractElement) X(LLVMBuildExtractValue) X(LLVMBuildFCmp) \
  X(LLVMBuildFNeg) X(LLVMBuildFence) X(LLVMBuildGEP2) X(LLVMBuildICmp) X(LLVMBuildInsertElement) \
  X(LLVMBuildLoad2) X(LLVMBuildNeg) X(LLVMBuildRet) X(LLVMBuildRetVoid) X(LLVMBuildSelect) \
  X(LLVMBuildShuffleVector) X(LLVMBuildStore) X(LLVMBuildZExtOrBitCast) X(LLVMCloneModule) \
  X(LLVMConstArray2) X(LLVMConstInt) X(LLVMConstIntGetZExtValue) X(LLVMConstNull) X(LLVMConstReal) \
  X(LLVMConstVector) X(LLVMContextCreate) X(LLVMContextDispose) X(LLVMCreateBuilderInContext) \
  X(LLVMCreateEnumAttribute) X(LLVMCreatePassBuilderOptions) X(LLVMCreateStringAttribute) \
  X(LLVMCreateTargetDataLayout) X(LLVMCreateTargetMachine) X(LLVMDisposeBuilder) \
  X(LLVMDisposeErrorMessage) X(LLVMDisposeMemoryBuffer) X(LLVMDisposeMessage) X(LLVMDisposeModule) \
  X(LLVMDisposePassBuilderOptions) X(LLVMDisposeTargetData) X(LLVMDisposeTargetMachine) \
  X(LLVMDoubleTypeInContext) X(LLVMFloatTypeInContext) X(LLVMFunctionType) X(LLVMGetAggregateElement) \
  X(LLVMGetBasicBlockTerminator) X(LLVMGetBufferSize) X(LLVMGetBufferStart) X(LLVMGetCastOpcode) \
  X(LLVMGetElementType) X(LLVMGetEnumAttributeKindForName) X(LLVMGetErrorMessage) \
  X(LLVMGetHostCPUFeatures) X(LLVMGetHostCPUName) X(LLVMGetInsertBlock) X(LLVMGetInstructionOpcode) \
  X(LLVMGetIntTypeWidth) X(LLVMGetIntrinsicDeclaration) X(LLVMGetMDKindIDInContext) X(LLVMGetMaskValue) \
  X(LLVMGetNamedFunction) X(LLVMGetNumMaskElements) X(LLVMGetOperand) X(LLVMGetParams) X(LLVMGetPoison) \
  X(LLVMGetTargetFromTriple) X(LLVMGetTypeKind) X(LLVMGetVectorSize) X(LLVMGlobalGetValueType) \
  X(LLVMInitializeX86AsmPrinter) X(LLVMInitializeX86Target) X(LLVMInitializeX86TargetInfo) \
  X(LLVMInitializeX86TargetMC) X(LLVMInt16TypeInContext) X(LLVMInt1TypeInContext) \
  X(LLVMInt32TypeInContext) X(LLVMInt64TypeInContext) X(LLVMInt8TypeInContext) X(LLVMIntTypeInContext) \
  X(LLVMIsAConstantFP) X(LLVMIsAConstantInt) X(LLVMIsAInsertElementInst) X(LLVMIsAInstruction) \
  X(LLVMIsConstant) X(LLVMLookupIntrinsicID) X(LLVMMDNodeInContext2) X(LLVMMDStringInContext2) \
  X(LLVMMetadataAsValue) X(LLVMModuleCreateWithNameInContext) X(LLVMPointerTypeInContext) \
  X(LLVMPositionBuilderAtEnd) X(LLVMPositionBuilderBefore) X(LLVMPrintModuleToFile) X(LLVMRunPasses) \
  X(LLVMSetAlignment) X(LLVMSetFunctionCallConv) X(LLVMSetGlobalConstant) X(LLVMSetInitializer) \
  X(LLVMSetInstructionCallConv) X(LLVMSetLinkage) X(LLVMSetMetadata) X(LLVMSetModuleDataLayout) \
  X(LLVMSetTarget) X(LLVMSetVolatile) X(LLVMStructTypeInContext) X(LLVMTargetMachineEmitToFile) \
  X(LLVMTargetMachineEmitToMemoryBuffer) X(LLVMTypeOf) X(LLVMValueAsMetadata) X(LLVMVectorType) \
  X(LLVMVerifyModule) X(LLVMVoidTypeInContext) X(LLVMHalfTypeInContext) X(LLVMAddCallSiteAttribute)
// clang-format on

namespace weft::cpu::jit {

// These pointers hide LLVM's declarations of the same names.
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is the name being declared.
#define WEFT_LLVM_POINTER(name) inline decltype(&::name) name = nullptr;
WEFT_LLVM_FUNCTIONS(WEFT_LLVM_POINTER)
#undef WEFT_LLVM_POINTER

/// Tells the module of another version of Weft from ours.
#define WEFT_LLVM_NAME(name) #name
constexpr const char* kLlvmNames = WEFT_LLVM_FUNCTIONS(WEFT_LLVM_NAME);
#undef WEFT_LLVM_NAME

/// What the module exports, under the name kLlvmSymbol.
struct LlvmFunctions {
  const char* names = kLlvmNames;
#define WEFT_LLVM_MEMBER(name) decltype(&::name) address##name = &::name;
  WEFT_LLVM_FUNCTIONS(WEFT_LLVM_MEMBER)
#undef WEFT_LLVM_MEMBER
};
constexpr const char* kLlvmSymbol = "weftLlvmFunctions";

/// Sets the pointers, and starts LLVM's x86 target. Any thread may call it, any number of times. Throws Error
/// if the module cannot be loaded.
void loadLlvm();

/// LLVM cannot recover from a lack of memory, so each compilation first makes sure of room for itself and for
/// those under way. Throws ErrorCode::OutOfMemory.
class LlvmRoom {
 public:
  LlvmRoom();
  LlvmRoom(const LlvmRoom&) = delete;
  LlvmRoom& operator=(const LlvmRoom&) = delete;
  ~LlvmRoom();
};

/// For calls that use LLVM's global state. If memory runs out in them, LLVM may be left holding a lock, and
/// so loadLlvm() fails from then on. LLVM's fatal errors become ErrorCode::Internal.
void callLlvm(const std::function<void()>& work);

}  // namespace weft::cpu::jit
