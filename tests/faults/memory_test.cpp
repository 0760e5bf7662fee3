// Running out of memory: at each allocation in turn, and under a limit on the address space.
#include <d3dcompiler.h>
#include <d3dx12.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstring>
#include <fstream>

#include "faults/allocations.h"
#include "faults/fixture.h"
#include "support/random.h"

namespace weft::test {
namespace {

using testing::ExitedWithCode;
using testing::HasSubstr;

constexpr int64_t kMebibyte = 1 << 20;

/// A call that returns nothing can only say that it was dropped.
testing::AssertionResult isOrderly(const Outcome& outcome, const Scene& scene, const std::string& messages) {
  const bool removed = outcome.reason == E_OUTOFMEMORY;
  const bool known = outcome.result == S_OK || outcome.result == E_OUTOFMEMORY ||
                     (outcome.result == DXGI_ERROR_DEVICE_REMOVED && removed);
  const bool whole = outcome.result == S_OK && !removed && isRight(outcome.frame, scene);
  const bool explained =
      messages.find("memory") != std::string::npos || messages.find("thread") != std::string::npos;
  if (known && (outcome.reason == S_OK || removed) && (whole || explained))
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << "result "
                                     << testing::PrintToString(static_cast<uint32_t>(outcome.result))
                                     << ", reason " << static_cast<uint32_t>(outcome.reason) << "\n"
                                     << messages;
}

/// Calls `attempt` with every `step`th allocation failing in turn, until one is not reached. Returns how many
/// did fail. WEFT_TEST_SEEDS=1-STEP covers them all.
template <typename Attempt>
int sweep(int64_t step, const Attempt& attempt) {
  int failures = 0;
  for (const Shortage shortage : {Shortage::Passing, Shortage::Lasting}) {
    for (const int64_t first : seeds(1)) {
      for (int64_t granted = first - 1; !testing::Test::HasFailure(); granted += step, ++failures) {
        SCOPED_TRACE(testing::Message() << shortage << " after " << granted << " allocations");
        if (!attempt(granted, shortage)) break;
      }
    }
  }
  return failures;
}

class NoMemory : public ProgramTest {
 protected:
  // With its routines in the cache, a program does not enter LLVM.
  const Variable cache{"WEFT_CACHE", "on"};
  const Variable threads{"WEFT_THREADS", "2"};
};
// A Vulkan driver's own allocations would fail too.
WEFT_IN_BOTH_APIS(NoMemory, kHostAdapters);

TEST_P(NoMemory, AnyAllocationOfAProgramMayFail) {
  for (const bool debugs : {false, true}) {
    if (debugs && (api() != Api::Direct3D11 || adapter() == Adapter::Reference)) continue;
    const Scene scene = {.debugs = debugs, .window = testWindow()};
    ASSERT_TRUE(works(scene));
    const int failures =
        sweep(kSanitized || adapter() != Adapter::Cpu ? 23 : 5, [&](int64_t granted, Shortage shortage) {
          const Messages messages;
          Outcome outcome;
          bool failed = false;
          const auto keptByRun = [&] {
            const int64_t live = liveAllocations();
            const FailingAllocation failing(granted, shortage);
            outcome = runProgram(api(), scene);
            failed = FailingAllocation::hasFailed();
            return liveAllocations() - live;
          };
          // A failure may be the first use of a table that stays, but a leak happens every time. After one
          // dropped call the CPU adapter may need a new routine, and LLVM stays once it is loaded.
          if (keptByRun() != 0 && (adapter() == Adapter::Reference || shortage == Shortage::Lasting)) {
            EXPECT_EQ(keptByRun(), 0);
          }
          EXPECT_TRUE(isOrderly(outcome, scene, messages.text()));
          return failed;
        });
    EXPECT_GT(failures, 20);
    EXPECT_TRUE(works(scene));
  }
}

TEST(NoMemoryToCompile, AnyAllocationMayFail) {
  const auto compileTo = [](ComPtr<ID3DBlob>& code) {
    return D3DCompile(Shaders::source(), std::strlen(Shaders::source()), "a.hlsl", nullptr, nullptr,
                      "pixelMain", "ps_5_0", 0, 0, &code, nullptr);
  };
  ComPtr<ID3DBlob> whole;
  ASSERT_EQ(compileTo(whole), S_OK);
  const int failures = sweep(kSanitized ? 97 : 23, [&](int64_t granted, Shortage shortage) {
    const Messages messages;
    ComPtr<ID3DBlob> code;
    HRESULT result = S_OK;
    bool failed = false;
    {
      const FailingAllocation failing(granted, shortage);
      result = compileTo(code);
      failed = FailingAllocation::hasFailed();
    }
    EXPECT_EQ(result, code ? S_OK : E_OUTOFMEMORY);
    EXPECT_TRUE(!code || (code->GetBufferSize() == whole->GetBufferSize() &&
                          std::memcmp(code->GetBufferPointer(), whole->GetBufferPointer(),
                                      code->GetBufferSize()) == 0));
    return failed;
  });
  EXPECT_GT(failures, 20);
}

/// Each case runs in a new process, which has loaded no adapter and started no thread.
class Limited : public ProgramTest {
 protected:
  void SetUp() override {
    if (kSanitized) GTEST_SKIP() << "A sanitizer ends the process when it is refused memory of its own.";
    GTEST_FLAG_SET(death_test_style, "threadsafe");
  }

  static void allowMore(int64_t bytes) {
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    const rlimit limit = {pages * getpagesize() + bytes, RLIM_INFINITY};
    setrlimit(RLIMIT_AS, &limit);
  }
  static void allowAll() {
    const rlimit none = {RLIM_INFINITY, RLIM_INFINITY};
    setrlimit(RLIMIT_AS, &none);
  }

  [[noreturn]] static void leave(const testing::AssertionResult& result) {
    if (result) _exit(EXIT_SUCCESS);
    std::puts(result.message());
    std::fflush(stdout);
    _exit(EXIT_FAILURE);
  }

  /// Runs the program within the limit, and then without one.
  static testing::AssertionResult recoversFrom(int64_t bytes) {
    Shaders::get();
    const Messages messages;
    allowMore(bytes);
    const Outcome outcome = runProgram(api(), {});
    allowAll();
    const testing::AssertionResult orderly = isOrderly(outcome, {}, messages.text());
    return orderly ? works() << messages.text() : orderly;
  }

  static testing::AssertionResult survivesAFailureInLlvm(int64_t granted) {
    Shaders::get();
    const Messages messages;
    // LLVM is loaded by now, so the failure falls while it compiles.
    if (!works({.tessellates = false})) return testing::AssertionFailure() << messages.text();
    Outcome outcome;
    {
      const FailingAllocation failing(granted, Shortage::Passing);
      outcome = runProgram(api(), {});
    }
    if (outcome.reason != E_OUTOFMEMORY) return testing::AssertionFailure() << "Nothing failed.";
    return isOrderly(runProgram(api(), {}), {}, messages.text());
  }

  const Variable threads{"WEFT_THREADS", "3"};
};
WEFT_IN_BOTH_APIS(Limited, std::vector{Adapter::Cpu});

TEST_P(Limited, AProgramFailsCleanlyAtAnyLimit) {
  const Variable cache("WEFT_CACHE", "off");
  // These fall short of the adapter, the queue's thread, the workers, LLVM's module, and room to compile.
  const std::array limits =
      api() == Api::Direct3D11 ? std::array{0, 7, 20, 45, 90, 150} : std::array{3, 12, 28, 70, 80, 110};
  for (const int64_t seed : seeds(1)) {
    for (const int64_t mebibytes : limits) {
      const int64_t bytes = mebibytes * kMebibyte + (seed - 1) * kMebibyte * 3 / 4;
      EXPECT_EXIT(leave(recoversFrom(bytes)), ExitedWithCode(0), "") << bytes;
    }
  }
}

TEST_P(Limited, LlvmItselfMayRunOut) {
  const Variable cache("WEFT_CACHE", "off");
  for (const int64_t seed : seeds(2))
    EXPECT_EXIT(leave(survivesAFailureInLlvm(3000 + seed * 4111 % 20000)), ExitedWithCode(0), "") << seed;
}

TEST_P(Limited, AResourceThatDoesNotFitCostsNothingElse) {
  constexpr UINT kEdge = 16384;
  const auto refusesWhatIsHuge = [] {
    const Messages messages;
    Program11 program11;
    Program12 program12;
    if (!works() || FAILED(api() == Api::Direct3D11 ? program11.create({}) : program12.create({})))
      return testing::AssertionFailure() << messages.text();
    allowMore(1024 * kMebibyte);
    Outcome outcome;
    if (api() == Api::Direct3D11) {
      const CD3D11_TEXTURE2D_DESC desc(DXGI_FORMAT_R16G16B16A16_FLOAT, kEdge, kEdge * 3 / 4, 1, 1);
      ComPtr<ID3D11Texture2D> texture;
      outcome.result = program11.device->CreateTexture2D(&desc, nullptr, &texture);
      outcome.reason = FAILED(program11.draw({})) ? E_FAIL : program11.read(outcome.frame);
    } else {
      const CD3DX12_HEAP_PROPERTIES heap(D3D12_HEAP_TYPE_DEFAULT);
      const auto desc =
          CD3DX12_RESOURCE_DESC::Tex2D(DXGI_FORMAT_R16G16B16A16_FLOAT, kEdge, kEdge * 3 / 4, 1, 1);
      ComPtr<ID3D12Resource> texture;
      outcome.result = program12.device->CreateCommittedResource(
          &heap, D3D12_HEAP_FLAG_NONE, &desc, D3D12_RESOURCE_STATE_COMMON, nullptr, IID_PPV_ARGS(&texture));
      outcome.reason = FAILED(program12.draw({})) ? E_FAIL : program12.read(outcome.frame);
    }
    return testing::AssertionResult(outcome.result == E_OUTOFMEMORY && outcome.reason == S_OK &&
                                    isRight(outcome.frame, {}) &&
                                    testing::Value(messages.text(), HasSubstr("not enough memory")))
           << messages.text();
  };
  EXPECT_EXIT(leave(refusesWhatIsHuge()), ExitedWithCode(0), "");
}

}  // namespace
}  // namespace weft::test
