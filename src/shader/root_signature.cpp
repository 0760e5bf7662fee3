// The rules that a root signature must keep.
#include "shader/root_signature.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <tuple>

#include "base/error.h"

namespace weft::shader {
namespace {

constexpr uint32_t kSignatureFlags = 0xFFF;
constexpr uint32_t kDataFlags = kDataVolatile | kDataStaticWhileSetAtExecute | kDataStatic;
constexpr uint32_t kFirstReservedSpace = 0xFFFFFFF0;
constexpr uint64_t kRegisterCount = uint64_t{1} << 32;
constexpr uint32_t kRootDescriptorWords = 2;
constexpr std::string_view kRegisterLetters = "tubs";  // By RangeType.

// The fields of a D3D12_FILTER.
constexpr uint32_t kLinearBits = 0x15;
constexpr uint32_t kAnisotropicBit = 0x40;
constexpr uint32_t kReductionBits = 0x180;
constexpr uint32_t kComparisonReduction = 0x80;

constexpr uint32_t kLastAddressMode = 5;
constexpr uint32_t kLastComparison = 8;
constexpr uint32_t kLastBorderColor = 2;
constexpr uint32_t kMaxAnisotropy = 16;
constexpr float kMinLodBias = -16;
constexpr float kMaxLodBias = 15.99F;

template <typename Value>
void checkRange(std::string_view owner, std::string_view field, Value value, uint32_t first, Value last) {
  if (static_cast<uint32_t>(value) >= first && value <= last) return;
  failInvalid("The {} of {} is {}, but must be between {} and {}.", field, owner,
              static_cast<uint32_t>(value), first, static_cast<uint32_t>(last));
}

void checkFlags(std::string_view owner, uint32_t flags, uint32_t allowed) {
  if ((flags & ~allowed) != 0) {
    failInvalid("The flags of {} are {:#x}, but it can have only those in {:#x}.", owner, flags, allowed);
  }
  const bool contradicts = (flags & kDescriptorsVolatile) != 0 &&
                           (flags & (kDataStatic | kDescriptorsStaticKeepingBoundsChecks)) != 0;
  if (std::popcount(flags & kDataFlags) > 1 || contradicts) {
    failInvalid(
        "The flags of {} are {:#x}, which contradict each other: choose one DATA flag, and nothing static "
        "with DESCRIPTORS_VOLATILE.",
        owner, flags);
  }
}

void checkSampler(std::string_view owner, const StaticSampler& sampler) {
  const uint32_t mode = sampler.filter & ~kReductionBits;
  if ((mode & ~kLinearBits) != 0 && mode != (kAnisotropicBit | kLinearBits)) {
    failInvalid("The Filter of {} is {:#x}, which is no D3D12_FILTER.", owner, sampler.filter);
  }
  checkRange(owner, "AddressU", sampler.addressU, 1, kLastAddressMode);
  checkRange(owner, "AddressV", sampler.addressV, 1, kLastAddressMode);
  checkRange(owner, "AddressW", sampler.addressW, 1, kLastAddressMode);
  checkRange(owner, "MaxAnisotropy", sampler.maxAnisotropy, 0, kMaxAnisotropy);
  checkRange(owner, "BorderColor", sampler.borderColor, 0, kLastBorderColor);
  if ((sampler.filter & kReductionBits) == kComparisonReduction) {
    checkRange(owner, "ComparisonFunc", sampler.comparison, 1, kLastComparison);
  }
  if (!(sampler.mipLodBias >= kMinLodBias && sampler.mipLodBias <= kMaxLodBias)) {
    failInvalid("The MipLODBias of {} is {}, but must be between {} and {}.", owner, sampler.mipLodBias,
                kMinLodBias, kMaxLodBias);
  }
  if (std::isnan(sampler.minLod) || std::isnan(sampler.maxLod)) {
    failInvalid("The MinLOD and MaxLOD of {} are {} and {}, but must be numbers.", owner, sampler.minLod,
                sampler.maxLod);
  }
}

class Validator {
 public:
  explicit Validator(const RootSignature& signature)
      : signature_(signature), hasFlags_(signature.version != RootSignatureVersion::V10) {}

  void run() {
    uint64_t words = 0;
    for (size_t i = 0; i < signature_.parameters.size(); ++i) {
      words += checkParameter(fmt::format("root parameter {}", i), signature_.parameters[i]);
    }
    if (words > kMaxRootWords) {
      failInvalid(
          "The root signature takes {} words, but the limit is {}; a table takes 1, a root descriptor 2 and "
          "each constant 1.",
          words, kMaxRootWords);
    }
    for (size_t i = 0; i < signature_.staticSamplers.size(); ++i) {
      const StaticSampler& sampler = signature_.staticSamplers[i];
      const std::string owner = fmt::format("static sampler {}", i);
      checkRange(owner, "ShaderVisibility", sampler.visibility, 0, Visibility::Mesh);
      checkSampler(owner, sampler);
      claim(owner, {RangeType::Sampler, 1, sampler.reg, sampler.space}, sampler.visibility);
    }
    checkOverlap();
  }

 private:
  struct Claim {
    RangeType type;
    uint32_t space;
    uint32_t first;
    uint64_t end;
    Visibility visibility;
    std::string owner;
  };

  void claim(const std::string& owner, const DescriptorRange& range, Visibility visibility) {
    checkRange(owner, "RegisterSpace", range.space, 0, kFirstReservedSpace - 1);
    const uint64_t end =
        range.count == DescriptorRange::kUnbounded ? kRegisterCount : uint64_t{range.reg} + range.count;
    if (end > kRegisterCount) {
      failInvalid("The {} registers of {} from {} on run past the last one.", range.count, owner, range.reg);
    }
    claims_.push_back({range.type, range.space, range.reg, end, visibility, owner});
  }

  /// Gives the words that the parameter takes.
  uint32_t checkParameter(const std::string& owner, const RootParameter& parameter) {
    using enum RootParameterType;
    checkRange(owner, "ParameterType", parameter.type, 0, Uav);
    checkRange(owner, "ShaderVisibility", parameter.visibility, 0, Visibility::Mesh);
    if (parameter.type == Table) {
      checkTable(owner, parameter);
      return 1;
    }
    claim(owner, rangeOf(parameter), parameter.visibility);
    if (parameter.type == Constants) return parameter.constantCount;
    if (hasFlags_) checkFlags(owner, parameter.flags, kDataFlags);
    return kRootDescriptorWords;
  }

  void checkTable(const std::string& table, const RootParameter& parameter) {
    uint64_t next = 0;
    for (size_t i = 0; i < parameter.ranges.size(); ++i) {
      const DescriptorRange& range = parameter.ranges[i];
      const std::string owner = fmt::format("range {} of {}", i, table);
      checkRange(owner, "RangeType", range.type, 0, RangeType::Sampler);
      const bool samplers = range.type == RangeType::Sampler;
      if (samplers != (parameter.ranges[0].type == RangeType::Sampler)) {
        failInvalid("The table of {} mixes samplers with views; give the samplers their own table.", table);
      }
      if (range.count == 0) failInvalid("The NumDescriptors of {} is 0, but must be at least 1.", owner);
      const uint32_t viewFlags = kDataFlags | kDescriptorsStaticKeepingBoundsChecks;
      if (hasFlags_) checkFlags(owner, range.flags, kDescriptorsVolatile | (samplers ? 0 : viewFlags));
      if (range.offset != DescriptorRange::kAppend) {
        next = range.offset;
      } else if (i > 0 && parameter.ranges[i - 1].count == DescriptorRange::kUnbounded) {
        failInvalid("The range before {} is unbounded, so the latter needs an offset of its own.", owner);
      }
      next += range.count == DescriptorRange::kUnbounded ? 1 : range.count;
      if (next > kRegisterCount) failInvalid("The descriptors of {} run past the largest offset.", owner);
      claim(owner, range, parameter.visibility);
    }
  }

  void checkOverlap() {
    std::ranges::stable_sort(claims_, {},
                             [](const Claim& c) { return std::tuple(c.type, c.space, c.first); });
    for (uint32_t stage = 1; stage <= static_cast<uint32_t>(Visibility::Mesh); ++stage) {
      const Claim* before = nullptr;
      for (const Claim& each : claims_) {
        if (each.visibility != Visibility::All && each.visibility != Visibility{stage}) continue;
        if (before && before->type == each.type && before->space == each.space && before->end > each.first) {
          failInvalid("Register {}{} of space {} is bound by both {} and {}.",
                      kRegisterLetters[static_cast<size_t>(each.type)], each.first, each.space, before->owner,
                      each.owner);
        }
        before = &each;
      }
    }
  }

  const RootSignature& signature_;
  bool hasFlags_;
  std::vector<Claim> claims_;
};

}  // namespace

void validateRootSignature(const RootSignature& signature) {
  checkRange("the root signature", "Version", signature.version, 1, RootSignatureVersion::V11);
  if ((signature.flags & ~kSignatureFlags) != 0) {
    failInvalid("The flags of the root signature are {:#x}, but only those in {:#x} exist.", signature.flags,
                kSignatureFlags);
  }
  size_t ranges = 0;
  for (const RootParameter& parameter : signature.parameters) ranges += parameter.ranges.size();
  checkRootCounts(signature.parameters.size(), ranges, signature.staticSamplers.size());
  Validator(signature).run();
}

void checkRootCounts(size_t parameters, size_t ranges, size_t staticSamplers) {
  const auto check = [](size_t count, uint32_t limit, std::string_view what) {
    if (count > limit) failInvalid("The root signature has {} {}, but the limit is {}.", count, what, limit);
  };
  check(parameters, kMaxRootParameters, "parameters");
  check(ranges, kMaxDescriptorRanges, "descriptor ranges");
  check(staticSamplers, kMaxStaticSamplers, "static samplers");
}

DescriptorRange rangeOf(const RootParameter& parameter) {
  const RangeType type = parameter.type == RootParameterType::Srv   ? RangeType::Srv
                         : parameter.type == RootParameterType::Uav ? RangeType::Uav
                                                                    : RangeType::Cbv;
  return {type, 1, parameter.reg, parameter.space};
}

std::vector<uint32_t> tableOffsets(const RootParameter& table) {
  std::vector<uint32_t> offsets;
  offsets.reserve(table.ranges.size());
  uint32_t next = 0;
  for (const DescriptorRange& range : table.ranges) {
    next = offsets.emplace_back(range.offset == DescriptorRange::kAppend ? next : range.offset) + range.count;
  }
  return offsets;
}

}  // namespace weft::shader
