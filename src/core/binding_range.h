// How far one of a shader's declarations can reach in a table.
#pragma once

#include <optional>

#include "core/binding.h"
#include "shader/program.h"

namespace weft::core {

/// The range that holds the declaration, or of an unbounded one its first register. Null if there is none.
inline const BindingRange* rangeOf(const TableLayout& table, DescriptorKind kind,
                                   const shader::Binding& binding) {
  const uint64_t needed = binding.count == shader::Binding::kUnbounded ? 1 : binding.count;
  for (const BindingRange& range : table.ranges) {
    if (range.kind == kind && range.space == binding.space && binding.reg >= range.firstRegister &&
        binding.reg - range.firstRegister + needed <= range.count)
      return &range;
  }
  return nullptr;
}

/// The registers from the declaration's first to the end of that range.
inline std::optional<uint32_t> restOfRange(const TableLayout& table, DescriptorKind kind,
                                           const shader::Binding& binding) {
  const BindingRange* range = rangeOf(table, kind, binding);
  return range ? std::optional(range->count - (binding.reg - range->firstRegister)) : std::nullopt;
}

}  // namespace weft::core
