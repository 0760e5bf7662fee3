// Sampler state (§7.18.2). Enumerators have Direct3D's numbers.
#pragma once

#include <array>
#include <cstdint>
#include <limits>

namespace weft::core {

enum class Filter : uint8_t { Point, Linear };
enum class Reduction : uint8_t { Average, Comparison, Minimum, Maximum };
enum class AddressMode : uint8_t { Wrap = 1, Mirror, Clamp, Border, MirrorOnce };
enum class Comparison : uint8_t {
  Never = 1,
  Less,
  Equal,
  LessEqual,
  Greater,
  NotEqual,
  GreaterEqual,
  Always
};

/// The defaults are what a null sampler does.
struct SamplerDesc {
  Filter minFilter = Filter::Linear;
  Filter magFilter = Filter::Linear;
  Filter mipFilter = Filter::Linear;
  Reduction reduction = Reduction::Average;
  bool anisotropic = false;
  uint32_t maxAnisotropy = 1;  ///< 1 to 16; it acts only when `anisotropic` is set.
  std::array<AddressMode, 3> address = {AddressMode::Clamp, AddressMode::Clamp, AddressMode::Clamp};
  Comparison comparison = Comparison::Never;
  std::array<float, 4> borderColor = {1, 1, 1, 1};
  float lodBias = 0;
  float minLod = std::numeric_limits<float>::lowest();
  float maxLod = std::numeric_limits<float>::max();
};

/// Immutable. An adapter derives from it to keep what it has worked out about the state.
class Sampler {
 public:
  explicit Sampler(const SamplerDesc& desc) : desc_(desc) {}
  Sampler(const Sampler&) = delete;
  Sampler& operator=(const Sampler&) = delete;
  virtual ~Sampler() = default;

  const SamplerDesc& desc() const { return desc_; }

 private:
  SamplerDesc desc_;
};

/// Sets the filter fields and the reduction from a D3D11_FILTER or D3D12_FILTER, which share one encoding,
/// and the anisotropy from the MaxAnisotropy beside it. Throws Error for values that Direct3D refuses.
void decodeFilter(uint32_t filter, uint32_t maxAnisotropy, SamplerDesc& desc);

void validate(const SamplerDesc& desc);

}  // namespace weft::core
