#include "cpu/jit/control.h"

#include "cpu/jit/builder.h"
#include "cpu/jit/memory.h"

namespace weft::cpu::jit {
namespace {

constexpr int32_t kLikelyWeight = 100;

/// Generates `body` in `block`, and goes on to `next` unless the body has left by itself.
void fill(Block block, const std::function<void()>& body, Block next) {
  enter(block);
  body();
  if (LLVMGetBasicBlockTerminator(LLVMGetInsertBlock(Builder::current().code)) == nullptr) jump(next);
}

}  // namespace

Block newBlock() {
  const Builder& builder = Builder::current();
  return LLVMAppendBasicBlockInContext(builder.context, builder.function, "");
}

void enter(Block block) { LLVMPositionBuilderAtEnd(Builder::current().code, block); }

void jump(Block target) { LLVMBuildBr(Builder::current().code, target); }

void branch(Mask condition, Block ifTrue, Block ifFalse, Likelihood likelihood) {
  const Builder& builder = Builder::current();
  Handle instruction = LLVMBuildCondBr(builder.code, condition.handle(), ifTrue, ifFalse);
  if (likelihood == Likelihood::Unknown) return;
  const bool likely = likelihood == Likelihood::Likely;
  constexpr std::string_view kLabel = "branch_weights";
  LLVMMetadataRef weights[] = {LLVMMDStringInContext2(builder.context, kLabel.data(), kLabel.size()),
                               LLVMValueAsMetadata(Int(likely ? kLikelyWeight : 1).handle()),
                               LLVMValueAsMetadata(Int(likely ? 1 : kLikelyWeight).handle())};
  builder.setMetadata(instruction, "prof", weights);
}

void returnValues(std::span<const Handle> results) {
  LLVMBuilderRef code = Builder::current().code;
  if (results.empty()) {
    LLVMBuildRetVoid(code);
  } else if (results.size() == 1) {
    LLVMBuildRet(code, results[0]);
  } else {
    std::vector<Handle> values(results.begin(), results.end());
    LLVMBuildAggregateRet(code, values.data(), values.size());
  }
}

void ifThen(Mask condition, const std::function<void()>& body, Likelihood likelihood) {
  const Block taken = newBlock();
  const Block after = newBlock();
  branch(condition, taken, after, likelihood);
  fill(taken, body, after);
  enter(after);
}

void ifElse(Mask condition, const std::function<void()>& ifTrue, const std::function<void()>& ifFalse,
            Likelihood likelihood) {
  const Block taken = newBlock();
  const Block otherwise = newBlock();
  const Block after = newBlock();
  branch(condition, taken, otherwise, likelihood);
  fill(taken, ifTrue, after);
  fill(otherwise, ifFalse, after);
  enter(after);
}

void whileLoop(const std::function<Mask()>& condition, const std::function<void()>& body) {
  const Block test = newBlock();
  const Block loop = newBlock();
  const Block after = newBlock();
  jump(test);
  enter(test);
  branch(condition(), loop, after);
  fill(loop, body, test);
  enter(after);
}

void doWhile(const std::function<Mask()>& body) {
  const Block loop = newBlock();
  const Block after = newBlock();
  jump(loop);
  enter(loop);
  branch(body(), loop, after);
  enter(after);
}

void forLoop(Int begin, Int end, int32_t step, const std::function<void(Int)>& body) {
  const Variable counter(begin);
  ifThen(begin < end, [&] {
    doWhile([&] {
      const Int index = counter.get();
      body(index);
      counter.set(index + step);
      return index + step < end;
    });
  });
}

}  // namespace weft::cpu::jit
