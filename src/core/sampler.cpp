// Decoding and checking sampler state (§7.18.2).
#include "core/sampler.h"

#include <algorithm>
#include <cmath>

#include "core/checks.h"
#include "core/limits.h"

namespace weft::core {

void decodeFilter(uint32_t filter, uint32_t maxAnisotropy, SamplerDesc& desc) {
  constexpr uint32_t kMipLinear = 0x01;
  constexpr uint32_t kMagLinear = 0x04;
  constexpr uint32_t kMinLinear = 0x10;
  constexpr uint32_t kAllLinear = kMipLinear | kMagLinear | kMinLinear;
  constexpr uint32_t kAnisotropic = 0x40;
  constexpr uint32_t kReductionShift = 7;
  constexpr uint32_t kKnownBits = kAllLinear | kAnisotropic | 3U << kReductionShift;

  const bool anisotropic = (filter & kAnisotropic) != 0;
  if ((filter & ~kKnownBits) != 0 || (anisotropic && (filter & kAllLinear) != kAllLinear)) {
    failInvalid("The filter is {:#x}, which is not one of Direct3D's filters.", filter);
  }
  checkRange("MaxAnisotropy", maxAnisotropy, 0, kMaxAnisotropy);

  const auto choice = [filter](uint32_t bit) { return (filter & bit) != 0 ? Filter::Linear : Filter::Point; };
  desc.minFilter = choice(kMinLinear);
  desc.magFilter = choice(kMagLinear);
  desc.mipFilter = choice(kMipLinear);
  desc.reduction = static_cast<Reduction>(filter >> kReductionShift);
  desc.anisotropic = anisotropic;
  desc.maxAnisotropy = anisotropic ? std::max(maxAnisotropy, 1U) : 1;
}

void validate(const SamplerDesc& desc) {
  for (const Filter filter : {desc.minFilter, desc.magFilter, desc.mipFilter}) {
    checkEnum("A filter", filter, Filter::Point, Filter::Linear);
  }
  checkEnum("The filter's reduction", desc.reduction, Reduction::Average, Reduction::Maximum);
  checkRange("MaxAnisotropy", desc.maxAnisotropy, 1, kMaxAnisotropy);
  constexpr const char* kAxes[] = {"AddressU", "AddressV", "AddressW"};
  for (size_t axis = 0; axis < desc.address.size(); ++axis) {
    checkEnum(kAxes[axis], desc.address[axis], AddressMode::Wrap, AddressMode::MirrorOnce);
  }
  if (desc.reduction == Reduction::Comparison) {
    checkEnum("ComparisonFunc", desc.comparison, Comparison::Never, Comparison::Always);
  }
  checkRange("MipLODBias", desc.lodBias, kMinLodBias, kMaxLodBias);
  if (std::isnan(desc.minLod)) failInvalid("MinLOD is nan, but must be a number.");
  if (std::isnan(desc.maxLod)) failInvalid("MaxLOD is nan, but must be a number.");
}

}  // namespace weft::core
