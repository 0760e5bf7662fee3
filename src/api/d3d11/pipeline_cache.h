// The core's immutable pipelines for the combinations of state that a program draws with.
#pragma once

#include <unordered_map>

#include "api/d3d11/command_stream.h"
#include "api/d3d11/shader.h"
#include "api/d3d11/state.h"

namespace weft::d3d11 {

/// The bound state that a pipeline is made from. A null state object means the defaults.
struct PipelineParts {
  std::array<const Shader*, shader::kStageCount - 1> shaders = {};  ///< By stage, without the compute one.
  const InputLayout* inputLayout = nullptr;
  const RasterizerState* rasterizer = nullptr;
  const DepthStencilState* depthStencil = nullptr;
  const BlendState* blend = nullptr;
  uint32_t sampleMask = 0;
  uint32_t sampleCount = 1;
  std::array<core::Format, core::kMaxRenderTargets> targetFormats = {};
  core::Format depthFormat = core::Format::Unknown;
  bool readOnlyDepth = false;
  bool readOnlyStencil = false;
};

/// Which table of every pipeline's binding layout holds a stage's slots of one kind. A draw copies the tables
/// as far as the last that it uses, so the common ones come first.
constexpr uint32_t tableIndex(shader::Stage stage, SlotKind kind) {
  constexpr uint32_t kOrder[] = {0, 3, 4, 2, 1};
  constexpr uint32_t kReadKinds = kSlotKindCount - 1;
  if (stage == shader::Stage::Compute) return static_cast<uint32_t>(kind);
  const uint32_t place = kOrder[static_cast<size_t>(stage)];
  if (kind == SlotKind::UnorderedView) return std::size(kOrder) * kReadKinds + place;
  return place * kReadKinds + static_cast<uint32_t>(kind);
}

/// Keyed by contents, so that a program that makes its objects again every frame still finds its pipelines.
class PipelineCache {
 public:
  PipelineCache(core::Device& device, CommandStream& stream) : device_(device), stream_(stream) {}
  ~PipelineCache() { clear(); }

  /// Valid for the open batch. Throws Error if the parts do not fit together.
  const core::GraphicsPipeline& find(const PipelineParts& parts);
  const core::ComputePipeline& findCompute(const Shader* shader);

 private:
  struct Key {
    std::array<uint64_t, 9> objects;
    std::array<core::Format, core::kMaxRenderTargets> targetFormats;
    core::Format depthFormat;
    uint32_t sampleMask;
    uint32_t sampleCount;
    bool readOnlyDepth;
    bool readOnlyStencil;
    bool operator==(const Key&) const = default;
  };
  struct KeyHasher {
    size_t operator()(const Key& key) const;
  };

  void clear();

  core::Device& device_;
  CommandStream& stream_;
  std::unordered_map<Key, std::shared_ptr<core::GraphicsPipeline>, KeyHasher> pipelines_;
  std::unordered_map<Hash, std::shared_ptr<core::ComputePipeline>, Hash::Hasher> computePipelines_;
};

}  // namespace weft::d3d11
