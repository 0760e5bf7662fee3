// The cache of compiled routines, as processes meet it. This one never makes a device: its children draw.
#include <dlfcn.h>
#include <gmock/gmock.h>
#include <link.h>
#include <linux/capability.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <functional>
#include <map>

#include "support/renderer.h"

namespace weft::test {
namespace {

namespace fs = std::filesystem;
using testing::ContainsRegex;
using testing::IsEmpty;

/// A child's exit status.
enum Outcome : uint8_t { kCompiled = 10, kWithoutLlvm, kWrongPixels, kThrew };

std::string textOf(const fs::path& file) {
  std::ifstream stream(file);
  return {std::istreambuf_iterator<char>(stream), {}};
}

/// Runs vertex, geometry, pixel, sampling, compute and texel routines.
bool drawsCorrectly() {
  Renderer renderer(Adapter::Cpu);
  ID3D11DeviceContext& context = *renderer.context.Get();
  const auto texture = renderer.makeTexture(CD3D11_TEXTURE2D_DESC(
      DXGI_FORMAT_R32G32B32A32_FLOAT, 1, 1, 1, 1, D3D11_BIND_SHADER_RESOURCE | D3D11_BIND_UNORDERED_ACCESS));
  ComPtr<ID3D11UnorderedAccessView> view;
  check(renderer.device->CreateUnorderedAccessView(texture.Get(), nullptr, &view));
  auto code = compile(
      "RWTexture2D<float4> t; [numthreads(1, 1, 1)] void main() { t[uint2(0, 0)] = float4(1, 2, 3, 4); }",
      "main", "cs_5_0");
  ComPtr<ID3D11ComputeShader> compute;
  check(renderer.device->CreateComputeShader(code->GetBufferPointer(), code->GetBufferSize(), nullptr,
                                             &compute));
  context.CSSetShader(compute.Get(), nullptr, 0);
  context.CSSetUnorderedAccessViews(0, 1, view.GetAddressOf(), nullptr);
  context.Dispatch(1, 1, 1);
  context.ClearState();

  code = compile(R"(struct V { float4 p : SV_Position; float4 c : COLOR; };
      [maxvertexcount(3)] void main(triangle V v[3], inout TriangleStream<V> s) {
        for (int i = 0; i < 3; ++i) { V w = v[i]; w.c *= 2; s.Append(w); }
      })",
                 "main", "gs_5_0");
  ComPtr<ID3D11GeometryShader> geometry;
  check(renderer.device->CreateGeometryShader(code->GetBufferPointer(), code->GetBufferSize(), nullptr,
                                              &geometry));
  renderer.useTarget(2, 2);
  renderer.useStandardPipeline();
  context.GSSetShader(geometry.Get(), nullptr, 0);
  renderer.usePixelShader(R"(Texture2D t; SamplerState s;
      float4 main(float4 p : SV_Position, nointerpolation float4 c : COLOR) : SV_Target {
        return t.Sample(s, p.xy) + c;
      })");
  renderer.useTexture(texture.Get());
  renderer.useSampler(sampling(D3D11_FILTER_MIN_MAG_MIP_POINT));
  renderer.fill({10, 20, 30, 40});
  return renderer.read().all() == std::vector(4, Float4{21, 42, 63, 84});
}

/// Loads a file of Weft's library folder, and changes its build id in memory.
void pretendRebuilt(const std::string& name) {
  Dl_info library{}, loaded{};
  dladdr(dlsym(RTLD_DEFAULT, "D3D11CreateDevice"), &library);
  link_map* map = nullptr;
  dlinfo(dlopen((fs::path(library.dli_fname).parent_path() / name).c_str(), RTLD_NOW), RTLD_DI_LINKMAP,
         static_cast<void*>(&map));
  dladdr(map->l_ld, &loaded);
  // The note is on the first page: its type, its owner, and then the id.
  constexpr std::string_view kNote("\3\0\0\0GNU\0", 8);
  const size_t pageBytes = getpagesize();
  auto* page = static_cast<char*>(loaded.dli_fbase);
  const size_t note = std::string_view(page, pageBytes).find(kNote);
  if (note == std::string_view::npos || mprotect(page, pageBytes, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
    _exit(kThrew);
  page[note + kNote.size()] ^= 1;
}

class Cache : public testing::Test {
 protected:
  /// An empty value unsets the variable.
  using Settings = std::map<std::string, std::string>;

  static std::string makeRoot() {
    std::string path = testing::TempDir() + "weft-cache-XXXXXX";
    return mkdtemp(path.data());
  }
  void TearDown() override { fs::remove_all(root); }

  pid_t start(Settings settings = {}, const std::function<void()>& prepare = {}) {
    settings.insert({{"XDG_CACHE_HOME", root / "cache"},
                     {"HOME", root},
                     {"WEFT_CACHE", ""},
                     {"WEFT_CACHE_SIZE", ""},
                     {"WEFT_JIT_DUMP", ""},
                     {"WEFT_ADAPTER", ""},
                     {"WEFT_CPU", ""},
                     {"WEFT_SIMD_WIDTH", "8"}});
    if (const pid_t child = fork(); child != 0) return child;
    for (const auto& [name, value] : settings)
      value.empty() ? unsetenv(name.c_str()) : setenv(name.c_str(), value.c_str(), 1);
    try {
      if (std::freopen((root / "messages").c_str(), "a", stderr) == nullptr || chdir(root.c_str()) != 0)
        _exit(kThrew);
      std::setvbuf(stderr, nullptr, _IONBF, 0);
      if (prepare) prepare();
      if (!drawsCorrectly()) _exit(kWrongPixels);
    } catch (const std::exception&) {
      _exit(kThrew);
    }
    _exit(textOf("/proc/self/maps").find("/llvm.so") != std::string::npos ? kCompiled : kWithoutLlvm);
  }
  static int finish(pid_t child) {
    int status = 0;
    return waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }
  int run(const Settings& settings = {}, const std::function<void()>& prepare = {}) {
    return finish(start(settings, prepare));
  }

  std::string messages() const { return textOf(root / "messages"); }
  std::vector<fs::path> entries() const {
    std::vector<fs::path> files;
    for (const fs::directory_entry& each : fs::recursive_directory_iterator(root)) {
      if (each.is_regular_file() && each.path().filename() != "messages") files.push_back(each);
    }
    return files;
  }

  const fs::path root = makeRoot();
};

TEST_F(Cache, ASecondProcessNeedsNoCompiler) {
  EXPECT_EQ(run(), kCompiled);
  EXPECT_EQ(run(), kWithoutLlvm);
  EXPECT_EQ(run({{"WEFT_CACHE", "check"}}), kCompiled);
  EXPECT_THAT(messages(), IsEmpty());
}

TEST_F(Cache, AnotherWidthOrProcessorSharesNothing) {
  ASSERT_EQ(run(), kCompiled);
  const size_t each = entries().size();
  EXPECT_EQ(run({{"WEFT_SIMD_WIDTH", "4"}}), kCompiled);
  EXPECT_EQ(run({{"WEFT_CPU", "baseline"}}), kCompiled);
  EXPECT_EQ(run({{"WEFT_CPU", "baseline"}}), kWithoutLlvm);
  EXPECT_EQ(entries().size(), 3 * each);
}

TEST_F(Cache, AnotherBuildSharesNothing) {
  const Settings baseline = {{"WEFT_CPU", "baseline"}};
  ASSERT_EQ(run(baseline), kCompiled);
  const size_t each = entries().size();
  EXPECT_EQ(run(baseline, [] { pretendRebuilt("libweft.so"); }), kCompiled);
  EXPECT_EQ(run(baseline, [] { pretendRebuilt("weft/cpu.so"); }), kCompiled);
  EXPECT_EQ(entries().size(), 3 * each);
}

TEST_F(Cache, SwitchedOffItIsNeitherReadNorWritten) {
  EXPECT_EQ(run({{"WEFT_CACHE", "off"}}), kCompiled);
  EXPECT_FALSE(fs::exists(root / "cache"));
  ASSERT_EQ(run(), kCompiled);
  EXPECT_EQ(run({{"WEFT_CACHE", "off"}}), kCompiled);
}

TEST_F(Cache, FallsBackToHomeAndThenToNothing) {
  EXPECT_EQ(run({{"XDG_CACHE_HOME", "relative"}, {"HOME", ""}}), kCompiled);
  EXPECT_THAT(entries(), IsEmpty());
  EXPECT_EQ(run({{"XDG_CACHE_HOME", ""}}), kCompiled);
  EXPECT_EQ(run({{"XDG_CACHE_HOME", root / ".cache"}}), kWithoutLlvm);
  EXPECT_THAT(messages(), IsEmpty());
}

TEST_F(Cache, DamageIsRepaired) {
  ASSERT_EQ(run(), kCompiled);
  bool truncates = false;
  for (const fs::path& file : entries()) {
    const auto middle = static_cast<std::streamoff>(fs::file_size(file) / 2);
    truncates = !truncates;
    if (truncates) {
      fs::resize_file(file, middle);
    } else {
      std::fstream(file).seekp(middle) << "damage";
    }
  }
  EXPECT_EQ(run(), kCompiled);
  EXPECT_EQ(run(), kWithoutLlvm);
  EXPECT_THAT(messages(), IsEmpty());
}

TEST_F(Cache, ParallelProcessesShareIt) {
  for (const pid_t child : {start(), start(), start(), start()})
    EXPECT_THAT(finish(child), testing::AnyOf(kCompiled, kWithoutLlvm));
  EXPECT_EQ(run(), kWithoutLlvm);
  EXPECT_THAT(messages(), IsEmpty());
}

TEST_F(Cache, WithNoRoomThereIsOneMessage) {
  const auto limitFiles = [] {
    const rlimit limit = {300, 300};
    setrlimit(RLIMIT_FSIZE, &limit);
  };
  EXPECT_EQ(run({}, limitFiles), kCompiled);
  EXPECT_THAT(messages(), testing::MatchesRegex("weft: cache: [^\n]*File too large.\n"));
  EXPECT_THAT(entries(), IsEmpty());
}

TEST_F(Cache, ReadOnlyItStillServesAndSaysOnceWhatItCannotKeep) {
  ASSERT_EQ(run(), kCompiled);
  const size_t count = entries().size();
  const auto setWritable = [&](fs::perm_options option) {
    fs::permissions(root / "cache/weft", fs::perms::owner_write, option);
    for (const fs::path& each : fs::recursive_directory_iterator(root / "cache/weft"))
      fs::permissions(each, fs::perms::owner_write, option);
  };
  // Permissions bind root only without its capabilities.
  const auto dropCapabilities = [] {
    __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    __user_cap_data_struct none[2] = {};
    syscall(SYS_capset, &header, none);
  };
  setWritable(fs::perm_options::remove);
  EXPECT_EQ(run({}, dropCapabilities), kWithoutLlvm);
  EXPECT_THAT(messages(), IsEmpty());
  EXPECT_EQ(run({{"WEFT_SIMD_WIDTH", "4"}}, dropCapabilities), kCompiled);
  setWritable(fs::perm_options::add);
  EXPECT_EQ(entries().size(), count);
  EXPECT_THAT(messages(), testing::MatchesRegex("weft: cache: [^\n]*Permission denied.\n"));
}

TEST_F(Cache, BadSettingsAreRefusedByName) {
  EXPECT_EQ(run({{"WEFT_CACHE", "maybe"}}), kThrew);
  EXPECT_THAT(messages(), ContainsRegex("WEFT_CACHE is \"maybe\""));
  for (const std::string size : {"0", "1G", "-1", "99999999999999999999"}) {
    EXPECT_EQ(run({{"WEFT_CACHE_SIZE", size}}), kThrew);
    EXPECT_THAT(messages(), ContainsRegex("WEFT_CACHE_SIZE is \"" + size));
  }
}

}  // namespace
}  // namespace weft::test
