#include "cpu/jit/atomic.h"

#include "cpu/jit/builder.h"
#include "cpu/jit/math.h"

namespace weft::cpu::jit {

UInt updated(Update update, UInt word, UInt operand) {
  switch (update) {
    case Update::Add: return word + operand;
    case Update::And: return word & operand;
    case Update::Or: return word | operand;
    case Update::Xor: return word ^ operand;
    case Update::SignedMax: return as<UInt>(max(as<Int>(word), as<Int>(operand)));
    case Update::SignedMin: return as<UInt>(min(as<Int>(word), as<Int>(operand)));
    case Update::UnsignedMax: return max(word, operand);
    case Update::UnsignedMin: return min(word, operand);
    case Update::Exchange: break;
  }
  return operand;
}

UInt atomicUpdate(Update update, Ptr<uint32_t> word, UInt operand) {
  static constexpr LLVMAtomicRMWBinOp kOperators[] = {
      LLVMAtomicRMWBinOpXchg, LLVMAtomicRMWBinOpAdd,  LLVMAtomicRMWBinOpAnd,
      LLVMAtomicRMWBinOpOr,   LLVMAtomicRMWBinOpXor,  LLVMAtomicRMWBinOpMax,
      LLVMAtomicRMWBinOpMin,  LLVMAtomicRMWBinOpUMax, LLVMAtomicRMWBinOpUMin};
  return UInt::wrap(LLVMBuildAtomicRMW(Builder::current().code, kOperators[static_cast<size_t>(update)],
                                       word.handle(), operand.handle(), LLVMAtomicOrderingMonotonic, 0));
}

UInt atomicCompareExchange(Ptr<uint32_t> word, UInt expected, UInt replacement) {
  LLVMBuilderRef code = Builder::current().code;
  Handle outcome = LLVMBuildAtomicCmpXchg(code, word.handle(), expected.handle(), replacement.handle(),
                                          LLVMAtomicOrderingMonotonic, LLVMAtomicOrderingMonotonic, 0);
  return UInt::wrap(LLVMBuildExtractValue(code, outcome, 0, ""));
}

void fence(bool forAllThreads) {
  LLVMBuildFence(Builder::current().code, LLVMAtomicOrderingSequentiallyConsistent, forAllThreads ? 0 : 1,
                 "");
}

}  // namespace weft::cpu::jit
