// A Direct3D 12 root signature as plain data, its rules, and its serialised form (the RTS0 chunk).
// Enumerations and flags have the values of their namesakes in d3d12.h, which are the ones stored.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace weft::shader {

inline constexpr uint32_t kMaxRootWords = 64;  ///< A table costs 1, a root descriptor 2, a constant 1.
inline constexpr uint32_t kMaxStaticSamplers = 2032;
// Direct3D has no limit on these. Constants of no words, and ranges, cost nothing against kMaxRootWords.
inline constexpr uint32_t kMaxRootParameters = 256;
inline constexpr uint32_t kMaxDescriptorRanges = 16384;  ///< Of all tables together.

enum class RootSignatureVersion : uint32_t { V10 = 1, V11 = 2 };
enum class RootParameterType : uint32_t { Table, Constants, Cbv, Srv, Uav };
enum class RangeType : uint32_t { Srv, Uav, Cbv, Sampler };
enum class Visibility : uint32_t { All, Vertex, Hull, Domain, Geometry, Pixel, Amplification, Mesh };

/// Of a range or a root descriptor; the latter takes only the kData ones.
enum DescriptorFlag : uint32_t {
  kDescriptorsVolatile = 0x1,
  kDataVolatile = 0x2,
  kDataStaticWhileSetAtExecute = 0x4,
  kDataStatic = 0x8,
  kDescriptorsStaticKeepingBoundsChecks = 0x10000,
};

struct DescriptorRange {
  static constexpr uint32_t kUnbounded = ~0U;
  static constexpr uint32_t kAppend = ~0U;

  RangeType type = RangeType::Srv;
  uint32_t count = 1;  ///< Or kUnbounded.
  uint32_t reg = 0;
  uint32_t space = 0;
  uint32_t flags = 0;
  uint32_t offset = kAppend;  ///< In descriptors from the table's start; see tableOffsets.

  bool operator==(const DescriptorRange&) const = default;
};

struct RootParameter {
  RootParameterType type = RootParameterType::Table;
  Visibility visibility = Visibility::All;
  std::vector<DescriptorRange> ranges;  ///< Of a table.
  uint32_t reg = 0;                     ///< Of constants and root descriptors, as is `space`.
  uint32_t space = 0;
  uint32_t constantCount = 0;  ///< In 32-bit words.
  uint32_t flags = 0;          ///< Of a root descriptor.

  bool operator==(const RootParameter&) const = default;
};

/// Has the layout of D3D12_STATIC_SAMPLER_DESC, so std::bit_cast converts between the two.
struct StaticSampler {
  uint32_t filter = 0;
  uint32_t addressU = 0;
  uint32_t addressV = 0;
  uint32_t addressW = 0;
  float mipLodBias = 0;
  uint32_t maxAnisotropy = 0;
  uint32_t comparison = 0;
  uint32_t borderColor = 0;
  float minLod = 0;
  float maxLod = 0;
  uint32_t reg = 0;
  uint32_t space = 0;
  Visibility visibility = Visibility::All;

  bool operator==(const StaticSampler&) const = default;
};

struct RootSignature {
  /// Version 1.0 stores no flags for ranges and root descriptors: writing ignores them, and reading gives
  /// those that 1.0 implies (everything volatile).
  RootSignatureVersion version = RootSignatureVersion::V11;
  uint32_t flags = 0;  ///< D3D12_ROOT_SIGNATURE_FLAGS
  std::vector<RootParameter> parameters;
  std::vector<StaticSampler> staticSamplers;

  bool operator==(const RootSignature&) const = default;
};

/// Throws an InvalidArgument Error for the first rule broken: unknown enumerators and flags, empty ranges,
/// samplers mixed with views in a table, a range appended to an unbounded one, overlapping registers, more
/// than the limits above allow, and a static sampler's fields.
void validateRootSignature(const RootSignature& signature);

/// The part of that which a reader can check before it allocates anything.
void checkRootCounts(size_t parameters, size_t ranges, size_t staticSamplers);

/// The one register of a parameter that is not a table.
DescriptorRange rangeOf(const RootParameter& parameter);

/// Where each range of a valid table starts, with kAppend resolved.
std::vector<uint32_t> tableOffsets(const RootParameter& table);

/// Validates, and gives a container that holds only the signature.
std::vector<uint8_t> writeRootSignature(const RootSignature& signature);

/// Validates, and gives a shader's container with the signature in it, in place of any that it had.
std::vector<uint8_t> embedRootSignature(std::span<const uint8_t> bytecode, const RootSignature& signature);

/// The validated signature in a container, be it a serialised root signature or a shader's bytecode; nothing
/// if it holds none. Safe on any bytes: damage throws an Error.
std::optional<RootSignature> findRootSignature(std::span<const uint8_t> container);

/// As findRootSignature, but a container without a signature is an error too.
RootSignature readRootSignature(std::span<const uint8_t> container);

}  // namespace weft::shader
