// Look-ups in the opcode table.
#include "shader/opcode.h"

#include <algorithm>

#include "base/error.h"

namespace weft::shader {
namespace {

constexpr OpcodeInfo kTable[] = {
#define WEFT_SHADER_ROW(name, number, mnemonic, destinations, sources, traits) \
  {Opcode::name, mnemonic, destinations, sources, traits},
    WEFT_SHADER_OPCODES(WEFT_SHADER_ROW)
#undef WEFT_SHADER_ROW
};
static_assert(std::ranges::is_sorted(kTable, {}, &OpcodeInfo::opcode));

}  // namespace

const OpcodeInfo* findOpcode(uint32_t number) {
  const auto numberOf = [](const OpcodeInfo& row) { return static_cast<uint32_t>(row.opcode); };
  const OpcodeInfo* row = std::ranges::lower_bound(kTable, number, {}, numberOf);
  return row != std::end(kTable) && numberOf(*row) == number ? row : nullptr;
}

const OpcodeInfo& info(Opcode opcode) {
  const OpcodeInfo* row = findOpcode(static_cast<uint32_t>(opcode));
  if (!row) failInvalid("Opcode {} is not a shader instruction.", static_cast<uint32_t>(opcode));
  return *row;
}

std::span<const OpcodeInfo> allOpcodes() { return kTable; }

}  // namespace weft::shader
