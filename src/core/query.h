// Queries (§20.4). Results go to ordinary buffers, as 64-bit numbers in the layouts that both APIs use.
#pragma once

#include <cstdint>

namespace weft::core {

enum class QueryType : uint8_t {
  Occlusion,           ///< The samples that passed.
  BinaryOcclusion,     ///< 1 if any did.
  Timestamp,           ///< Has no beginning.
  PipelineStatistics,  ///< A PipelineStatistics.
  StreamStatistics,    ///< A StreamStatistics, of one stream.
  StreamOverflow,      ///< 1 if one stream needed more room than it had.
  AnyStreamOverflow,
};

constexpr uint64_t kTimestampsPerSecond = 1'000'000'000;

/// The clock of the adapters that run on the processor.
uint64_t hostTimestamp();

struct PipelineStatistics {
  uint64_t inputVertices = 0;
  uint64_t inputPrimitives = 0;
  uint64_t vertexInvocations = 0;
  uint64_t geometryInvocations = 0;
  uint64_t geometryPrimitives = 0;
  uint64_t clipperInvocations = 0;
  uint64_t clipperPrimitives = 0;
  uint64_t pixelInvocations = 0;
  uint64_t hullInvocations = 0;
  uint64_t domainInvocations = 0;
  uint64_t computeInvocations = 0;
};

struct StreamStatistics {
  uint64_t primitivesWritten = 0;
  uint64_t primitivesNeeded = 0;
};

constexpr uint32_t resultBytes(QueryType type) {
  if (type == QueryType::PipelineStatistics) return sizeof(PipelineStatistics);
  return type == QueryType::StreamStatistics ? sizeof(StreamStatistics) : sizeof(uint64_t);
}

}  // namespace weft::core
