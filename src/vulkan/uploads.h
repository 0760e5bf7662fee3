// The first contents of new resources, gathered into one submission that precedes their first use.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <span>

#include "base/error.h"
#include "vulkan/recorder.h"
#include "vulkan/resource.h"
#include "vulkan/transfer/transfer.h"

namespace weft::vulkan {

/// Thread-safe. A batch that cannot be submitted loses the GPU, and each later call that needs one throws.
class Uploads {
 public:
  explicit Uploads(Gpu& gpu) : recorder_(gpu), transfers_(recorder_) {}

  /// A resource that holds the data, or zeros if that is empty. It waits only if the GPU is a whole batch
  /// behind.
  std::shared_ptr<Resource> create(const core::ResourceDesc& desc, std::span<const core::ConstTexels> data);
  /// Submits what has gathered, and frees what earlier batches held if they have run.
  void flush();
  /// Submits and waits, so that no dead resource's memory is held any longer.
  void finish();

 private:
  void initialize(const std::shared_ptr<Resource>& resource, std::span<const core::ConstTexels> data);
  void submit();
  void checkIntact() const;

  /// Recursive, because the recorder submits through the Gpu, which flushes.
  std::recursive_mutex mutex_;
  bool busy_ = false;
  std::optional<Error> loss_;  ///< Once it is set, so is `gathered_`, for good.
  Recorder recorder_;
  Transfers transfers_;
  std::atomic<bool> gathered_ = false;
  uint64_t gatheredBytes_ = 0;
  uint64_t running_ = 0;  ///< The last submission, or 0 once it has run.
};

}  // namespace weft::vulkan
