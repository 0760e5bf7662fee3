// Constant tables, which are private globals of the routine's module, and constant scalars.
#include "cpu/jit/constants.h"

#include "cpu/jit/builder.h"

namespace weft::cpu::jit {

Ptr<const uint32_t> constantTable(std::span<const uint32_t> words) {
  constexpr unsigned kAlignment = 64;
  const Builder& builder = Builder::current();
  std::vector<Handle> values;
  values.reserve(words.size());
  for (const uint32_t word : words) values.push_back(UInt(word).handle());
  Handle data = LLVMConstArray2(builder.type({Element::Int32, 1}), values.data(), values.size());
  Handle global = LLVMAddGlobal(builder.module, LLVMTypeOf(data), "table");
  LLVMSetInitializer(global, data);
  LLVMSetGlobalConstant(global, 1);
  LLVMSetLinkage(global, LLVMPrivateLinkage);
  LLVMSetAlignment(global, kAlignment);
  return Ptr<const uint32_t>::wrap(global);
}

bool isConstant(Handle value) { return LLVMIsConstant(value) != 0; }

Float flushedIfConstant(Float value) {
  constexpr uint32_t kSign = 0x80000000;
  constexpr uint32_t kExponent = 0x7F800000;
  if (LLVMIsAConstantFP(value.handle()) == nullptr) return value;
  const auto word = static_cast<uint32_t>(LLVMConstIntGetZExtValue(as<UInt>(value).handle()));
  return (word & kExponent) == 0 ? as<Float>(UInt(word & kSign)) : value;
}

}  // namespace weft::cpu::jit
