// The host's floating-point mode changes no result, and no call changes it.
#include <DirectXTex.h>
#include <d3dcompiler.h>
#include <xmmintrin.h>

#include <atomic>
#include <cfenv>

#include "faults/fixture.h"

namespace weft::test {
namespace {

using Bytes = std::vector<uint8_t>;

constexpr uint32_t kSseFlags = 0x3F;
constexpr uint32_t kFlushAndDenormalsAreZero = 0x8040;

struct Mode {
  const char* name;
  int rounding = FE_TONEAREST;
  int traps = 0;
  int flags = 0;
  uint32_t sseBits = 0;
};

constexpr Mode kModes[] = {{.name = "no flags"},
                           {.name = "every flag", .flags = FE_ALL_EXCEPT},
                           {.name = "upward", .rounding = FE_UPWARD},
                           {.name = "downward", .rounding = FE_DOWNWARD},
                           {.name = "toward zero", .rounding = FE_TOWARDZERO},
                           {.name = "flushing", .sseBits = kFlushAndDenormalsAreZero},
                           {.name = "trapping", .traps = FE_ALL_EXCEPT & ~FE_INEXACT}};

/// MXCSR, and the x87 control word and flags.
std::array<uint32_t, 3> registers() {
  std::fenv_t state;
  std::fegetenv(&state);
  return {state.__mxcsr, state.__control_word, state.__status_word & kSseFlags};
}

/// The thread's mode for as long as it lives. Whatever is done meanwhile must leave that exactly as it was.
class Hostile {
 public:
  explicit Hostile(const Mode& mode) : name_(mode.name) {
    std::fesetenv(FE_DFL_ENV);
    std::feraiseexcept(mode.flags);
    std::fesetround(mode.rounding);
    feenableexcept(mode.traps);
    _mm_setcsr(_mm_getcsr() | mode.sseBits);
    before_ = registers();
  }
  Hostile(const Hostile&) = delete;
  Hostile& operator=(const Hostile&) = delete;
  ~Hostile() {
    const std::array after = registers();
    std::fesetenv(FE_DFL_ENV);
    EXPECT_EQ(after, before_) << name_;
  }

  bool isThisThreadsMode() const {
    const std::array now = registers();
    return (now[0] & ~kSseFlags) == (before_[0] & ~kSseFlags) && now[1] == before_[1];
  }

 private:
  const char* name_;
  std::array<uint32_t, 3> before_{};
};

Bytes bytesOf(const void* data, size_t size) {
  return {static_cast<const uint8_t*>(data), static_cast<const uint8_t*>(data) + size};
}

/// `work` does no arithmetic of its own. The usual mode comes last, so that it warms no cache for the others.
template <typename Work>
void expectTheSameInEveryMode(const Work& work) {
  std::vector<Bytes> results;
  for (const Mode& mode : kModes) {
    const Hostile hostile(mode);
    results.push_back(work(hostile));
  }
  std::fesetenv(FE_DFL_ENV);
  const Bytes usual = work(Hostile({.name = "usual"}));
  ASSERT_FALSE(usual.empty());
  for (size_t i = 0; i < results.size(); ++i) EXPECT_TRUE(results[i] == usual) << kModes[i].name;
}

class FloatMode : public ProgramTest {};
WEFT_IN_BOTH_APIS(FloatMode, testedAdapters());

TEST_P(FloatMode, FramesAreTheSame) {
  Shaders::get();
  const Scene scene = {.constants = {.slope = 0.7F},
                       .background = {0.1F, 1e-40F, -1 / 3.0F, 1e30F},
                       .viewport = {0.3F, 0.7F, 70.1F, 3.1F, 0.1F, 0.9F},
                       .lodBias = 0.3F,
                       .window = testWindow()};
  expectTheSameInEveryMode([&](const Hostile&) {
    const Outcome outcome = runProgram(api(), scene);
    return outcome.result == S_OK ? bytesOf(&outcome.frame, sizeof outcome.frame) : Bytes();
  });
}

struct Include final : ID3DInclude {
  explicit Include(const Hostile& callers) : hostile(callers) {}

  HRESULT Open(D3D_INCLUDE_TYPE, const char*, const void*, const void** data, UINT* size) override {
    static constexpr char kText[] = "static const float kThird = 1.0 / 3;";
    callsInOwnMode += hostile.isThisThreadsMode() ? 1 : 0;
    *data = kText;
    *size = sizeof kText - 1;
    return S_OK;
  }
  HRESULT Close(const void*) override {
    callsInOwnMode += hostile.isThisThreadsMode() ? 1 : 0;
    return S_OK;
  }

  const Hostile& hostile;
  int callsInOwnMode = 0;
};

TEST(FloatModeOfCompiler, BytecodeAndItsListingAreTheSame) {
  static constexpr char kSource[] = R"(#include "third.h"
      cbuffer C { float k = 0.3; double d = 0.1L / 3; };
      float4 main(float4 v : V) : SV_Target {
        float4 rounded = {0.1 + kThird, sqrt(2.0) * 0.7, sin(1.0) + exp(0.3), 16777217};
        float4 extreme = {1e-20 * 1e-20, 1e30 * 1e30, asfloat(1u) * 2, f16tof32(f32tof16(0.3))};
        return v * rounded + extreme + v.yzwx / 3 + k + (float)d;
      })";
  expectTheSameInEveryMode([](const Hostile& hostile) {
    Include include(hostile);
    ComPtr<ID3DBlob> code, warnings, listing;
    if (FAILED(D3DCompile(kSource, sizeof kSource - 1, "a.hlsl", nullptr, &include, "main", "ps_5_0", 0, 0,
                          &code, &warnings)) ||
        FAILED(D3DDisassemble(code->GetBufferPointer(), code->GetBufferSize(), 0, nullptr, &listing)))
      return Bytes();
    EXPECT_EQ(include.callsInOwnMode, 2);
    Bytes both = bytesOf(code->GetBufferPointer(), code->GetBufferSize());
    const Bytes text = bytesOf(listing->GetBufferPointer(), listing->GetBufferSize());
    both.insert(both.end(), text.begin(), text.end());
    return both;
  });
}

TEST(FloatModeOfTextures, ConversionsAreTheSame) {
  using namespace DirectX;
  constexpr size_t kEdge = 24;
  std::vector<float> values(kEdge * kEdge * 4);
  for (size_t i = 0; i < values.size(); ++i) values[i] = i % 13 == 0 ? 1e-40F : (i * 37 % 101) / 97.0F;
  const Image source = {kEdge,
                        kEdge,
                        DXGI_FORMAT_R32G32B32A32_FLOAT,
                        kEdge * 16,
                        kEdge * kEdge * 16,
                        reinterpret_cast<uint8_t*>(values.data())};
  const Variable threads("WEFT_THREADS", "3");

  expectTheSameInEveryMode([&](const Hostile& hostile) {
    Bytes all;
    ScratchImage result;
    const auto add = [&](HRESULT status) {
      ASSERT_EQ(status, S_OK);
      all.insert(all.end(), result.GetPixels(), result.GetPixels() + result.GetPixelsSize());
    };
    std::atomic<int> calls = 0, callsInOwnMode = 0;
    const auto status = [&](size_t, size_t) {
      ++calls;
      callsInOwnMode += hostile.isThisThreadsMode() ? 1 : 0;
      return true;
    };
    for (const DXGI_FORMAT format : {DXGI_FORMAT_R8G8B8A8_UNORM_SRGB, DXGI_FORMAT_R16G16B16A16_FLOAT,
                                     DXGI_FORMAT_R9G9B9E5_SHAREDEXP, DXGI_FORMAT_R32_FLOAT})
      add(ConvertEx(source, format, {TEX_FILTER_DEFAULT, TEX_THRESHOLD_DEFAULT}, result, status));
    for (const DXGI_FORMAT format : {DXGI_FORMAT_BC1_UNORM, DXGI_FORMAT_BC5_SNORM, DXGI_FORMAT_BC6H_UF16})
      add(Compress(source, format, TEX_COMPRESS_DEFAULT, TEX_THRESHOLD_DEFAULT, result));
    add(Resize(source, 7, 11, TEX_FILTER_CUBIC, result));
    add(GenerateMipMaps(source, TEX_FILTER_TRIANGLE, 0, result));
    Blob file;
    EXPECT_EQ(SaveToHDRMemory(source, file), S_OK);
    add(LoadFromHDRMemory(file.GetBufferPointer(), file.GetBufferSize(), nullptr, result));
    EXPECT_GT(calls, 0);
    EXPECT_EQ(callsInOwnMode, calls);
    return all;
  });
}

}  // namespace
}  // namespace weft::test
