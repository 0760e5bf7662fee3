// Direct3D's limits at feature level 11 (§21).
#pragma once

#include <cstdint>

namespace weft::core {

constexpr uint32_t kMaxTextureEdge = 16384;
constexpr uint32_t kMaxVolumeEdge = 2048;
constexpr uint32_t kMaxMipLevels = 15;
constexpr uint32_t kMaxArraySize = 2048;
constexpr uint64_t kMaxResourceBytes = (uint64_t{1} << 31) - 1;
constexpr uint32_t kMaxStructureStride = 2048;
constexpr uint32_t kMaxBufferViewElements = 1U << 27;
constexpr uint32_t kMaxConstantBufferVectors = 4096;
constexpr uint32_t kMaxAnisotropy = 16;
constexpr float kMinLodBias = -16.0F;
constexpr float kMaxLodBias = 15.99F;
constexpr uint32_t kMaxVertexBuffers = 32;
constexpr uint32_t kMaxVertexElements = 32;
constexpr uint32_t kMaxVertexStride = 2048;
constexpr uint32_t kMaxRenderTargets = 8;
constexpr uint32_t kMaxSamples = 8;
constexpr uint32_t kMaxForcedSamples = 16;
constexpr uint32_t kMaxControlPoints = 32;
constexpr uint32_t kMaxStreams = 4;  ///< And as many stream output buffers.
constexpr uint32_t kMaxStreamOutputComponents = 128;
constexpr uint32_t kMaxStreamOutputStride = 2048;
constexpr uint32_t kMaxGroupsPerAxis = 65535;
constexpr uint32_t kMaxViewports = 16;
constexpr float kViewportMin = -32768.0F;
constexpr float kViewportMax = 32767.0F;

}  // namespace weft::core
