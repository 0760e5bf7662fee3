// Constant data as a private global of the routine's module.
#include "cpu/jit/table.h"

#include "cpu/jit/builder.h"

namespace weft::cpu::jit {

Ptr<const uint32_t> constantTable(std::span<const uint32_t> words) {
  constexpr unsigned kAlignment = 16;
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

}  // namespace weft::cpu::jit
