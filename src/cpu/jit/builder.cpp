#include "cpu/jit/builder.h"

#include <algorithm>
#include <utility>

#include "base/error.h"

namespace weft::cpu::jit {
namespace {

thread_local Builder* currentBuilder = nullptr;

constexpr std::pair<std::string_view, std::string_view> kFunctionAttributes[] = {
    {"denormal-fp-math", "preserve-sign,preserve-sign"},
    {"min-legal-vector-width", "512"},
    {"prefer-vector-width", "512"},
    {"probe-stack", "inline-asm"},
};

}  // namespace

Builder::Builder(const char* symbol, const Signature& signature)
    : context(LLVMContextCreate()),
      module(LLVMModuleCreateWithNameInContext(symbol, context)),
      code(LLVMCreateBuilderInContext(context)),
      stack(LLVMCreateBuilderInContext(context)),
      function(LLVMAddFunction(module, symbol, functionType(signature))),
      outer_(currentBuilder) {
  LLVMSetFunctionCallConv(function, callingConvention(signature));
  for (const auto& [name, value] : kFunctionAttributes) {
    LLVMAddAttributeAtIndex(
        function, LLVMAttributeFunctionIndex,
        LLVMCreateStringAttribute(context, name.data(), name.size(), value.data(), value.size()));
  }
  constexpr std::string_view kNoUnwind = "nounwind";
  LLVMAddAttributeAtIndex(
      function, LLVMAttributeFunctionIndex,
      LLVMCreateEnumAttribute(context, LLVMGetEnumAttributeKindForName(kNoUnwind.data(), kNoUnwind.size()),
                              0));

  LLVMPositionBuilderAtEnd(stack, LLVMAppendBasicBlockInContext(context, function, ""));
  const Block body = LLVMAppendBasicBlockInContext(context, function, "");
  LLVMPositionBuilderBefore(stack, LLVMBuildBr(stack, body));
  LLVMPositionBuilderAtEnd(code, body);
  currentBuilder = this;
}

Builder::~Builder() {
  currentBuilder = outer_;
  if (abandoned_) return;
  LLVMDisposeBuilder(stack);
  LLVMDisposeBuilder(code);
  LLVMDisposeModule(module);
  LLVMContextDispose(context);
}

Builder& Builder::current() {
  if (currentBuilder == nullptr) fail(ErrorCode::Internal, "Code was generated outside of jit::compile.");
  return *currentBuilder;
}

LLVMTypeRef Builder::type(Type type) const {
  if (type.lanes > 1) return LLVMVectorType(this->type({type.element, 1}), type.lanes);
  switch (type.element) {
    case Element::Bool: return LLVMInt1TypeInContext(context);
    case Element::Int8: return LLVMInt8TypeInContext(context);
    case Element::Int16: return LLVMInt16TypeInContext(context);
    case Element::Int32: return LLVMInt32TypeInContext(context);
    case Element::Int64: return LLVMInt64TypeInContext(context);
    case Element::Float: return LLVMFloatTypeInContext(context);
    case Element::Double: return LLVMDoubleTypeInContext(context);
    case Element::Pointer: return LLVMPointerTypeInContext(context, 0);
    case Element::Void: break;
  }
  return LLVMVoidTypeInContext(context);
}

LLVMTypeRef Builder::functionType(const Signature& signature) const {
  const auto convert = [this](const std::vector<Type>& types) {
    std::vector<LLVMTypeRef> converted(types.size());
    std::transform(types.begin(), types.end(), converted.begin(), [this](Type each) { return type(each); });
    return converted;
  };
  std::vector<LLVMTypeRef> results = convert(signature.results);
  std::vector<LLVMTypeRef> parameters = convert(signature.parameters);
  LLVMTypeRef result = results.empty() ? type({}) : results[0];
  if (results.size() > 1) result = LLVMStructTypeInContext(context, results.data(), results.size(), 0);
  return LLVMFunctionType(result, parameters.data(), parameters.size(), 0);
}

void Builder::setMetadata(Handle instruction, std::string_view kind,
                          std::span<LLVMMetadataRef> operands) const {
  LLVMSetMetadata(
      instruction, LLVMGetMDKindIDInContext(context, kind.data(), kind.size()),
      LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, operands.data(), operands.size())));
}

void Builder::finish() const {
  if (LLVMGetBasicBlockTerminator(LLVMGetInsertBlock(code)) == nullptr) LLVMBuildRetVoid(code);
  char* message = nullptr;
  const bool malformed = LLVMVerifyModule(module, LLVMReturnStatusAction, &message) != 0;
  const std::string text = takeMessage(message);
  if (malformed) fail(ErrorCode::Internal, "Weft generated malformed code: {}", text);
}

LLVMCallConv callingConvention(const Signature& signature) {
  const auto hasVector = [](const std::vector<Type>& types) {
    return std::any_of(types.begin(), types.end(), [](Type type) { return type.lanes > 1; });
  };
  const bool internal =
      signature.results.size() > 1 || hasVector(signature.results) || hasVector(signature.parameters);
  return internal ? LLVMFastCallConv : LLVMCCallConv;
}

std::string takeMessage(char* message) {
  std::string text = message != nullptr ? message : "";
  LLVMDisposeMessage(message);
  return text;
}

}  // namespace weft::cpu::jit
