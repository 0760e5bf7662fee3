// The inspector's records of pixel (2, 1), mostly of an 8 by 8 target, against values worked out by hand.
#include <d3dcompiler.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "support/fixture.h"

namespace weft::test {
namespace {

using Json = nlohmann::json;
using Rgba = std::array<uint8_t, 4>;
using testing::ElementsAre;

/// The library reads the variable once. A death test's process inherits it, and shares the folder.
class Folder {
 public:
  Folder() {
    if (const char* inherited = std::getenv("WEFT_INSPECT")) {
      path = std::strchr(inherited, '/');
      return;
    }
    path = std::filesystem::temp_directory_path() / "weft-records-XXXXXX";
    owned_ = mkdtemp(path.data()) != nullptr;
    chooseFrame(1);
  }
  ~Folder() {
    std::error_code ignored;
    if (owned_) std::filesystem::remove_all(path, ignored);
  }

  void chooseFrame(int frame) const {
    setenv("WEFT_INSPECT", ("2,1," + std::to_string(frame) + ',' + path).c_str(), 1);
  }

  std::string path;

 private:
  bool owned_ = false;
};
const Folder kFolder;

class Records : public AdapterTest {
 protected:
  Records() {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    useTarget(8, 8);
    useStandardPipeline();
    read();
    start_ = std::filesystem::file_size(file_);
  }

  std::vector<Json> written(const std::string& event) const {
    std::ifstream file(file_);
    file.seekg(start_);
    std::vector<Json> found;
    for (std::string line; std::getline(file, line);) {
      if (Json record = Json::parse(line); record["event"] == event) found.push_back(std::move(record));
    }
    return found;
  }
  Json last(const std::string& event) {
    read();
    return written(event).at(written(event).size() - 1);
  }
  Json primitive() { return last("draw")["primitives"][0]; }
  std::string fate() { return primitive()["fate"]; }
  bool matches() { return last("stored")["targets"][0]["matches"]; }

  /// 16 by 16. Texel (x, y) of level n holds (x, y, n, 1), but the levels from `filled` on hold zeros.
  void useNumberedTexture(UINT levels = 5, UINT filled = 5) {
    std::vector<std::vector<Float4>> texels(levels);
    for (UINT level = 0; level < levels; ++level) {
      const UINT size = 16 >> level;
      for (UINT i = 0; i < size * size; ++i) {
        const Uint4 value = level < filled ? Uint4{i % size, i / size, level, 1} : Uint4{};
        std::ranges::copy(value, texels[level].emplace_back().begin());
      }
    }
    useTexture(makeTexture({16,
                            16,
                            levels,
                            1,
                            DXGI_FORMAT_R32G32B32A32_FLOAT,
                            {1, 0},
                            D3D11_USAGE_DEFAULT,
                            D3D11_BIND_SHADER_RESOURCE},
                           std::vector<Bytes>(texels.begin(), texels.end()))
                   .Get());
  }

  /// In `expression`, which is on line 3, uv runs from 0 to 1 across the target.
  Json sample(const std::string& expression) {
    usePixelShader(
        "Texture2D t; SamplerState s;\nfloat4 main(float4 p : SV_Position) : SV_Target { float2 uv = p.xy / "
        "8;\nreturn " +
        expression + ";\n}");
    fill();
    return primitive()["samples"][0];
  }

 private:
  std::string file_ = kFolder.path + "/trace.jsonl";
  uintmax_t start_ = 0;
};
WEFT_ON_EVERY_ADAPTER(Records);

/// Level, x, y and weight.
std::vector<Float4> taps(const Json& sample) {
  std::vector<Float4> list;
  for (const Json& texel : sample["texels"])
    list.push_back({texel["level"], texel["x"], texel["y"], texel["weight"]});
  return list;
}

TEST_P(Records, HaveVerticesWeightsAndInputs) {
  useVertices(0, std::array{at(0, 0), at(0, 8, {0, 0, 1, 1}), at(0, 0, {1, 0, 0, 1}), at(8, 0, {0, 1, 0, 1})},
              sizeof(Vertex));
  useIndices(std::array<uint16_t, 4>{2, 3, 1}, DXGI_FORMAT_R16_UINT);
  usePixelShader("float4 main(float4 p : SV_Position, float4 c : COLOR) : SV_Target { return c.g; }");
  context->DrawIndexed(3, 0, 0);
  Json drawn = primitive();
  EXPECT_EQ(drawn["fate"], "drawn");
  EXPECT_EQ(drawn["vertices"][1]["index"], 3);
  EXPECT_EQ(drawn["vertices"][1]["attributes"][1]["semantic"], "COLOR0");
  EXPECT_EQ(drawn["vertices"][1]["attributes"][1]["value"], Json({0, 1, 0, 1}));
  EXPECT_EQ(drawn["positions"][1]["screen"], Json({8, 0, 0.5}));
  EXPECT_EQ(drawn["barycentrics"]["perspective"], Json({0.5, 2.5 / 8, 1.5 / 8}));
  EXPECT_EQ(drawn["inputs"][0]["value"], Json({0.5, 2.5 / 8, 1.5 / 8, 1}));
  EXPECT_TRUE(matches());
}

TEST_P(Records, HaveTheLevelOfDetailAndEveryTap) {
  useNumberedTexture();
  D3D11_SAMPLER_DESC sampler = sampling(D3D11_FILTER_MIN_MAG_MIP_LINEAR);
  sampler.MipLODBias = 0.25F;
  useSampler(sampler);
  Json record = sample("t.SampleBias(s, uv, 0.25)");
  EXPECT_EQ(record["line"], 3);
  EXPECT_EQ(record["uv"], Json({2.5 / 8, 1.5 / 8}));
  EXPECT_EQ(record["ddx"], Json({0.125, 0}));
  EXPECT_EQ(record["footprint"]["y"], Json({0, 2}));
  EXPECT_EQ(record["lod_computed"], 1);
  EXPECT_EQ(record["lod"], 1.5);
  // The centre of texel (2, 1) on level 1, and (1.25, 0.75) on level 2.
  EXPECT_THAT(taps(record),
              ElementsAre(Float4{1, 2, 1, 0.5}, Float4{2, 0, 0, 3.0 / 32}, Float4{2, 1, 0, 9.0 / 32},
                          Float4{2, 0, 1, 1.0 / 32}, Float4{2, 1, 1, 3.0 / 32}));
  EXPECT_EQ(record["result"], Json({1.375, 0.625, 1.5, 1}));
  EXPECT_TRUE(matches());
}

TEST_P(Records, NameTheClampAndTheEmptyLevels) {
  useNumberedTexture(2, 1);
  D3D11_SAMPLER_DESC sampler = sampling(D3D11_FILTER_MIN_MAG_MIP_LINEAR);
  useSampler(sampler);
  Json record = sample("t.Sample(s, uv * 4)");
  EXPECT_EQ(record["lod_biased"], 3);
  EXPECT_EQ(record["lod"], 1);
  EXPECT_EQ(record["lod_clamped_by"], "mip_count");
  EXPECT_EQ(record["view"]["levels"][0]["all_zero"], false);
  EXPECT_EQ(record["view"]["levels"][1]["all_zero"], true);
  EXPECT_EQ(std::filesystem::file_size(kFolder.path + '/' +
                                       record["view"]["levels"][1]["image"]["file"].get<std::string>()),
            8 * 8 * 4);
  sampler.MaxLOD = 0;
  useSampler(sampler);
  EXPECT_EQ(sample("t.Sample(s, uv * 4)")["lod_clamped_by"], "max_lod");
}

TEST_P(Records, ShowWrappingAndBorders) {
  useNumberedTexture();
  useSampler(sampling(D3D11_FILTER_MIN_MAG_MIP_LINEAR, D3D11_TEXTURE_ADDRESS_WRAP));
  Json record = sample("t.SampleLevel(s, float2(2, -31.5 / 16), 0)");
  EXPECT_THAT(taps(record), ElementsAre(Float4{0, 15, 0, 0.5}, Float4{0, 0, 0, 0.5}));
  EXPECT_EQ(record["texels"][0]["unwrapped"], Json({31, -32, 0}));
  EXPECT_EQ(record["address"][0]["straddles"], true);
  EXPECT_EQ(record["address"][1]["straddles"], false);
  EXPECT_EQ(record["address"][1]["effect"], "wrapped");
  EXPECT_EQ(record["address"][1]["after"], 0.5 / 16);
  useSampler(sampling(D3D11_FILTER_MIN_MAG_MIP_LINEAR, D3D11_TEXTURE_ADDRESS_BORDER));
  record = sample("t.SampleLevel(s, float2(1, 0.5 / 16), 0)");
  EXPECT_EQ(record["texels"][1]["border"], true);
  EXPECT_EQ(record["result"], Json({7.5, 0, 0, 0.5}));
}

TEST_P(Records, CountAnisotropicProbes) {
  useNumberedTexture();
  D3D11_SAMPLER_DESC sampler = sampling(D3D11_FILTER_ANISOTROPIC);
  sampler.MaxAnisotropy = 16;
  useSampler(sampler);
  Json record = sample("t.SampleGrad(s, uv, float2(0.5, 0), float2(0, 0.125))");
  EXPECT_EQ(record["footprint"]["ratio"], 4);
  EXPECT_EQ(record["anisotropy"], 4);
  EXPECT_EQ(record["lod"], 1);
}

TEST_P(Records, CoverLoadsGathersAndEmptySlots) {
  EXPECT_EQ(sample("t.Sample(s, uv)")["view"], Json({{"register", "t0"}, {"bound", false}}));
  useNumberedTexture();
  EXPECT_THAT(taps(sample("t.Load(int3(p.xy, 1))")), ElementsAre(Float4{1, 2, 1, 1}));
  EXPECT_THAT(taps(sample("t.Load(int3(p.xy, 3))")), ElementsAre());
  EXPECT_THAT(taps(sample("t.Gather(s, uv)")),
              ElementsAre(Float4{0, 4, 3, 1}, Float4{0, 5, 3, 1}, Float4{0, 5, 2, 1}, Float4{0, 4, 2, 1}));
}

TEST_P(Records, QuoteTheSourceLine) {
  const std::string path = kFolder.path + "/shader.hlsl";
  const std::string source =
      "float4 main(float4 p : SV_Position) : SV_Target {\n  clip(p.x - 3); // \xff\n  return 1;\n}";
  std::ofstream(path) << source;
  ComPtr<ID3DBlob> code;
  ComPtr<ID3D11PixelShader> shader;
  check(D3DCompile(source.data(), source.size(), path.c_str(), nullptr, nullptr, "main", "ps_5_0", 0, 0,
                   &code, nullptr));
  check(device->CreatePixelShader(code->GetBufferPointer(), code->GetBufferSize(), nullptr, &shader));
  context->PSSetShader(shader.Get(), nullptr, 0);
  fill();
  EXPECT_EQ(fate(), "discarded");
  EXPECT_EQ(primitive()["discard"],
            Json({{"file", path}, {"line", 2}, {"source", "clip(p.x - 3); // \uFFFD"}}));
}

TEST_P(Records, SayWhyAPrimitiveWasNotDrawn) {
  fill({}, -0.5F);
  EXPECT_EQ(fate(), "clipped_near");
  fill({}, 1.5F);
  EXPECT_EQ(fate(), "clipped_far");
  fill({}, NAN);
  EXPECT_EQ(fate(), "invalid_position");
  draw({at(3, 0), at(8, 0), at(3, 8)});
  EXPECT_EQ(fate(), "missed");
  draw({at(0, 1.5F), at(4, 1.5F), at(8, 1.5F)});
  EXPECT_EQ(fate(), "degenerate");
  draw({at(5, 0), at(8, 0), at(5, 8)});
  EXPECT_EQ(fate(), "degenerate") << "A distant triangle has no record.";
  draw({{{1, -1, 0, -1}}, {{-3, -1, 0, -1}}, {{1, 3, 0, -1}}});
  EXPECT_EQ(fate(), "behind_eye");

  D3D11_RASTERIZER_DESC state = noCulling();
  state.CullMode = D3D11_CULL_BACK;
  state.ScissorEnable = TRUE;
  useState(state);
  draw({at(0, 0), at(0, 8), at(8, 0)});
  EXPECT_EQ(fate(), "culled_back");
  fill();
  EXPECT_EQ(fate(), "scissored");
  context->RSSetViewports(0, nullptr);
  fill();
  EXPECT_EQ(last("draw")["problem"], "no_viewport");
}

TEST_P(Records, HaveTestsAndBlendsThatHappenOnce) {
  useDepthTarget(DXGI_FORMAT_D24_UNORM_S8_UINT);
  clear({1, 0, 0, 1});
  EXPECT_EQ(last("clear")["stored"]["value"], Json({1, 0, 0, 1}));
  useState(blending(D3D11_BLEND_SRC_ALPHA, D3D11_BLEND_INV_SRC_ALPHA));
  fill({0, 1, 0, 0.25F}, 0);
  Json drawn = primitive();
  EXPECT_EQ(
      drawn["depth_test"],
      Json({{"comparison", "less"}, {"incoming", 0}, {"stored", 1}, {"passed", true}, {"write", true}}));
  EXPECT_EQ(drawn["blends"][0]["color"]["destination"], "inv_src_alpha");
  EXPECT_EQ(drawn["blends"][0]["result"], Json({0.75, 0.25, 0, 0.8125}));
  EXPECT_EQ(read().at(2, 1), (Float4{0.75, 0.25, 0, 0.8125}));
  EXPECT_EQ(read().at(3, 0), read().at(2, 1));
  fill({}, 0.5F);
  EXPECT_EQ(fate(), "failed_depth");
}

TEST_P(Records, LeaveUnorderedViewsAndQueriesAlone) {
  const ComPtr<ID3D11Buffer> buffer = makeBuffer(D3D11_BIND_UNORDERED_ACCESS, uint32_t{0});
  const D3D11_UNORDERED_ACCESS_VIEW_DESC desc = {DXGI_FORMAT_R32_UINT, D3D11_UAV_DIMENSION_BUFFER, {{0, 1}}};
  ComPtr<ID3D11UnorderedAccessView> view;
  check(device->CreateUnorderedAccessView(buffer.Get(), &desc, &view));
  context->OMSetRenderTargetsAndUnorderedAccessViews(1, target.view.GetAddressOf(), nullptr, 1, 1,
                                                     view.GetAddressOf(), nullptr);
  usePixelShader(
      "RWBuffer<uint> n : register(u1); float4 main() : SV_Target { InterlockedAdd(n[0], 1); return 1; }");
  const D3D11_QUERY_DESC queryDesc = {D3D11_QUERY_OCCLUSION};
  ComPtr<ID3D11Query> query;
  check(device->CreateQuery(&queryDesc, &query));
  context->Begin(query.Get());
  fill();
  context->End(query.Get());
  EXPECT_EQ(read(buffer.Get()).at<uint32_t>(0), 64);
  uint64_t samples = 0;
  EXPECT_EQ(context->GetData(query.Get(), &samples, sizeof samples, 0), S_OK);
  EXPECT_EQ(samples, 64);
  EXPECT_EQ(fate(), "drawn");
}

TEST_P(Records, KeepTheFirstAndLastOfManyPrimitives) {
  useAddition();
  useVertices(0, std::array{at(0, 0), at(8, 0), at(0, 8)}, sizeof(Vertex));
  context->DrawInstanced(3, 100, 0, 0);
  Json record = last("draw");
  EXPECT_EQ(record["omitted"].get<size_t>() + record["primitives"].size(), 100);
  EXPECT_EQ(record["primitives"].front()["instance"], 0);
  EXPECT_EQ(record["primitives"].back()["instance"], 99);
  EXPECT_EQ(record["targets"][0]["predicted"]["value"], Json({100, 100, 100, 100}));
}

TEST_P(Records, FollowIndirectDrawsAndPredicates) {
  const Uint4 arguments = {3, 1, 0, 0};
  const D3D11_BUFFER_DESC desc = {sizeof arguments, D3D11_USAGE_DEFAULT, 0, 0,
                                  D3D11_RESOURCE_MISC_DRAWINDIRECT_ARGS};
  const D3D11_SUBRESOURCE_DATA data = {arguments.data()};
  ComPtr<ID3D11Buffer> buffer;
  check(device->CreateBuffer(&desc, &data, &buffer));
  useVertices(0, std::array{at(0, 0), at(8, 0), at(0, 8)}, sizeof(Vertex));
  const D3D11_QUERY_DESC queryDesc = {D3D11_QUERY_OCCLUSION_PREDICATE};
  ComPtr<ID3D11Predicate> predicate;
  check(device->CreatePredicate(&queryDesc, &predicate));
  context->Begin(predicate.Get());
  context->DrawInstancedIndirect(buffer.Get(), 0);
  context->End(predicate.Get());
  context->SetPredication(predicate.Get(), TRUE);
  fill({0.5F, 0, 0, 0});
  context->SetPredication(nullptr, FALSE);
  EXPECT_EQ(read().at(2, 1), (Float4{1, 1, 1, 1}));
  ASSERT_EQ(written("draw").size(), 1);
  EXPECT_EQ(last("draw")["count"], 3);
}

TEST_P(Records, HaveTheCoveredSamplesAndTheResolve) {
  const ComPtr<ID3D11Texture2D> texture = makeTexture(
      {8, 8, 1, 1, DXGI_FORMAT_R32G32B32A32_FLOAT, {4, 0}, D3D11_USAGE_DEFAULT, D3D11_BIND_RENDER_TARGET});
  ComPtr<ID3D11RenderTargetView> view;
  check(device->CreateRenderTargetView(texture.Get(), nullptr, &view));
  context->OMSetRenderTargets(1, view.GetAddressOf(), nullptr);
  // Samples 1 and 3 of the standard pattern are right of the centre.
  draw({at(2.5F, 0), at(8, 0), at(2.5F, 8)});
  context->ResolveSubresource(target.texture.Get(), 0, texture.Get(), 0, DXGI_FORMAT_R32G32B32A32_FLOAT);
  EXPECT_EQ(primitive()["coverage"], 0b1010);
  EXPECT_EQ(primitive()["sample"], 1);
  EXPECT_TRUE(matches());
  EXPECT_EQ(last("copy")["kind"], "resolve");
  EXPECT_EQ(last("copy")["stored"]["value"], Json({0.5, 0.5, 0.5, 0.5}));
}

TEST_P(Records, FollowCopies) {
  fill({0.5F, 0, 0, 1});
  const Json source = last("target")["target"];
  const Target other = makeTarget(8, 8);
  const D3D11_BOX box = {4, 4, 0, 8, 8, 1};
  context->CopySubresourceRegion(other.texture.Get(), 0, 1, 0, 0, target.texture.Get(), 0, &box);
  Json copy = last("copy");
  EXPECT_EQ(copy["source"], source);
  EXPECT_EQ(copy["source_pixel"], Json({5, 5}));
  EXPECT_EQ(copy["stored"]["value"], Json({0.5, 0, 0, 1}));
}

TEST_P(Records, AreOfTheChosenFrameAndSurviveAnAbruptExit) {
  const auto presentThreeFrames = [&] {
    setenv("WEFT_HEADLESS", "1", 1);
    const WNDCLASSW windowClass = {.lpfnWndProc = DefWindowProcW, .lpszClassName = L"Test"};
    RegisterClassW(&windowClass);
    DXGI_SWAP_CHAIN_DESC desc = {.BufferDesc = {8, 8, {}, DXGI_FORMAT_R8G8B8A8_UNORM},
                                 .SampleDesc = {1, 0},
                                 .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
                                 .BufferCount = 1,
                                 .OutputWindow = CreateWindowExW(0, L"Test", L"", WS_POPUP, 0, 0, 8, 8,
                                                                 nullptr, nullptr, nullptr, nullptr),
                                 .Windowed = TRUE};
    ComPtr<IDXGIFactory1> factory;
    ComPtr<IDXGISwapChain> chain;
    check(CreateDXGIFactory1(IID_PPV_ARGS(&factory)));
    check(factory->CreateSwapChain(device.Get(), &desc, &chain));
    check(chain->GetBuffer(0, IID_PPV_ARGS(&target.texture)));
    check(device->CreateRenderTargetView(target.texture.Get(), nullptr, &target.view));
    context->OMSetRenderTargets(1, target.view.GetAddressOf(), nullptr);
    for (const float red : {0.2F, 0.4F, 0.6F}) {
      fill({red, 0, 0, 1});
      check(chain->Present(0, 0));
    }
    _exit(0);
  };
  kFolder.chooseFrame(2);
  EXPECT_EXIT(presentThreeFrames(), testing::ExitedWithCode(0), "");
  kFolder.chooseFrame(1);
  ASSERT_EQ(written("draw").size(), 1);
  Json present = last("present");
  EXPECT_EQ(present["stored"]["bytes"], "660000ff");
  EXPECT_EQ(present["target"]["id"], last("draw")["targets"][0]["target"]["id"]);
  Rgba first{};
  std::ifstream(kFolder.path + '/' + present["image"]["file"].get<std::string>())
      .read(reinterpret_cast<char*>(first.data()), first.size());
  EXPECT_EQ(first, (Rgba{102, 0, 0, 255}));
}

TEST_P(Records, IncludeWorkThatWasNeverFlushed) {
  EXPECT_EXIT((fill({1, 0, 0, 1}), _exit(0)), testing::ExitedWithCode(0), "");
  EXPECT_EQ(last("stored")["targets"][0]["stored"]["value"], Json({1, 0, 0, 1}));
}

}  // namespace
}  // namespace weft::test
