// For tests: a device on the first usable GPU, and a way to change what its driver answers.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <type_traits>
#include <utility>

#include "base/environment.h"
#include "vulkan/device.h"
#include "vulkan/gpu.h"
#include "vulkan/instance.h"

namespace weft::vulkan {

class GpuTest : public testing::Test {
 protected:
  void SetUp() override {
    if (environment("WEFT_ADAPTER") != "gpu") GTEST_SKIP() << "It needs WEFT_ADAPTER=gpu.";
    const auto& gpus = Instance::get().list().gpus;
    const auto usable =
        std::ranges::find_if(gpus, [](const core::GpuInfo& gpu) { return gpu.problem.empty(); });
    ASSERT_NE(usable, gpus.end()) << "There is no usable Vulkan driver.";
    use(Instance::get().open(usable - gpus.begin()));
  }

  void use(std::shared_ptr<Gpu> gpu) {
    gpu_ = std::move(gpu);
    device_ = makeDevice(gpu_);
  }

  Gpu& gpu() { return *gpu_; }
  core::Device& device() { return *device_; }

 private:
  std::shared_ptr<Gpu> gpu_;
  std::unique_ptr<core::Device> device_;
};

/// While it lives, calls of one of volk's functions go to a hook, with the real function before their
/// arguments.
template <auto& kFunction, typename = std::remove_reference_t<decltype(kFunction)>>
class Intercept;

template <auto& kFunction, typename Result, typename... Arguments>
class Intercept<kFunction, Result (*)(Arguments...)> {
 public:
  using Function = Result (*)(Arguments...);

  explicit Intercept(std::function<Result(Function, Arguments...)> hook) : hook_(std::move(hook)) {
    active = this;
    kFunction = [](Arguments... arguments) { return active->hook_(active->real_, arguments...); };
  }
  Intercept(const Intercept&) = delete;
  Intercept& operator=(const Intercept&) = delete;
  ~Intercept() { kFunction = real_; }

 private:
  static inline const Intercept* active = nullptr;

  Function real_ = kFunction;
  std::function<Result(Function, Arguments...)> hook_;
};

}  // namespace weft::vulkan
