// Cuts a bound table down to what one declaration may reach.
#include "pipeline/descriptor_array.h"

#include <algorithm>

#include "core/binding_range.h"
#include "core/pipeline.h"

namespace weft::pipeline {

core::DescriptorTable descriptorArray(const core::BoundTables& bound, core::BindingLocation location,
                                      core::DescriptorKind kind, const shader::Binding& binding) {
  const core::DescriptorTable table = bound.tables[location.table];
  if (location.offset >= table.count) return {};
  const std::optional<uint32_t> rest =
      core::restOfRange(bound.pipeline->layout().tables[location.table], kind, binding);
  const uint32_t count = std::min({binding.count, table.count - location.offset, rest.value_or(UINT32_MAX)});
  return {table.descriptors + location.offset, count};
}

}  // namespace weft::pipeline
