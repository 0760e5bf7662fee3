// Looks for each of a shader's ranges of registers in a root signature.
#include "shader/root_signature_bindings.h"

#include <algorithm>

#include "base/error.h"

namespace weft::shader {
namespace {

/// Everything that the stage sees, as ranges.
std::vector<DescriptorRange> visibleRanges(const RootSignature& signature, Stage stage) {
  constexpr uint32_t kDenyVertex = 0x2;  // The other graphics stages follow, in the order of Stage.
  const auto number = static_cast<uint32_t>(stage);
  const auto sees = [&](Visibility visibility) {
    if (stage == Stage::Compute) return true;
    return (signature.flags & kDenyVertex << number) == 0 &&
           (visibility == Visibility::All || visibility == static_cast<Visibility>(number + 1));
  };
  std::vector<DescriptorRange> ranges;
  for (const RootParameter& parameter : signature.parameters) {
    if (!sees(parameter.visibility)) continue;
    if (parameter.type == RootParameterType::Table) {
      ranges.insert(ranges.end(), parameter.ranges.begin(), parameter.ranges.end());
    } else {
      ranges.push_back(rangeOf(parameter));
    }
  }
  for (const StaticSampler& sampler : signature.staticSamplers) {
    if (sees(sampler.visibility)) ranges.push_back({RangeType::Sampler, 1, sampler.reg, sampler.space});
  }
  return ranges;
}

/// An unbounded array needs only its first register.
bool covers(const DescriptorRange& range, RangeType type, const Binding& binding) {
  const uint64_t count = binding.count == Binding::kUnbounded ? 1 : binding.count;
  return range.type == type && range.space == binding.space && range.reg <= binding.reg &&
         (range.count == DescriptorRange::kUnbounded || binding.reg - range.reg + count <= range.count);
}

}  // namespace

void verifyBindings(const RootSignature& signature, const Program& program) {
  const std::vector<DescriptorRange> ranges = visibleRanges(signature, program.stage);
  const auto verify = [&](const auto& bindings, RangeType type, char letter) {
    for (const Binding& binding : bindings) {
      if (std::ranges::any_of(ranges, [&](const auto& range) { return covers(range, type, binding); }))
        continue;
      failInvalid("The root signature does not give the {} shader all that it declares at {}{} in space {}.",
                  stageName(program.stage), letter, binding.reg, binding.space);
    }
  };
  verify(program.constantBuffers, RangeType::Cbv, 'b');
  verify(program.samplers, RangeType::Sampler, 's');
  verify(program.resources, RangeType::Srv, 't');
  verify(program.unorderedViews, RangeType::Uav, 'u');
}

}  // namespace weft::shader
