// How far one of a shader's declarations can reach in a table.
#pragma once

#include <optional>

#include "core/binding.h"
#include "shader/program.h"

namespace weft::core {

/// The registers from the declaration's first to the end of the range that holds it, if one does.
inline std::optional<uint32_t> restOfRange(const TableLayout& table, DescriptorKind kind,
                                           const shader::Binding& binding) {
  for (const BindingRange& range : table.ranges) {
    if (range.kind != kind || range.space != binding.space || binding.reg < range.firstRegister) continue;
    if (const uint32_t skipped = binding.reg - range.firstRegister; skipped < range.count)
      return range.count - skipped;
  }
  return std::nullopt;
}

}  // namespace weft::core
