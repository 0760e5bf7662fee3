// Cuts a bound table down to what one declaration may reach.
#include "pipeline/descriptor_array.h"

#include <algorithm>

#include "core/pipeline.h"

namespace weft::pipeline {

core::DescriptorTable descriptorArray(const core::BoundTables& bound, core::BindingLocation location,
                                      core::DescriptorKind kind, const shader::Binding& binding) {
  const core::DescriptorTable table = bound.tables[location.table];
  if (location.offset >= table.count) return {};
  uint32_t count = std::min(binding.count, table.count - location.offset);
  for (const core::BindingRange& range : bound.pipeline->layout().tables[location.table].ranges) {
    if (range.kind != kind || range.space != binding.space || binding.reg < range.firstRegister) continue;
    const uint32_t skipped = binding.reg - range.firstRegister;
    if (skipped < range.count) count = std::min(count, range.count - skipped);
  }
  return {table.descriptors + location.offset, count};
}

}  // namespace weft::pipeline
