// The random scene of geometry shaders, stream output and tessellation.
//
// Its shaders compute only what floats hold exactly, so both adapters rasterize the very same positions.
#include <algorithm>

#include "rendering/geometry_stages.h"
#include "rendering/random_scene.h"
#include "rendering/random_state.h"

namespace weft::test {
namespace {

constexpr UINT kSlices = 3;
constexpr UINT kStreamFloats = 8;

const std::string kCommon = R"(
  struct Vertex { float4 position : SV_Position; nointerpolation float4 color : COLOR; };
  struct Routed {
    float4 position : SV_Position;
    nointerpolation float4 color : COLOR;
    uint slice : SV_RenderTargetArrayIndex;
    uint viewport : SV_ViewportArrayIndex;
  };
  uint hash(uint n) { n *= 2654435761u; return n ^ n >> 15; }
)";

const std::string kVertexShader = kCommon + R"(
  Vertex main(float4 position : POSITION, float4 color : COLOR, uint instance : SV_InstanceID) {
    Vertex v = {position + float4(instance * 0.125, 0, 0, 0), color};
    return v;
  })";

const std::string kPixelShader = kCommon + R"(
  float4 main(Vertex v, bool front : SV_IsFrontFace) : SV_Target { return front ? v.color : v.color.yzwx; })";

/// Each run emits a number of vertices of its own, in strips of uneven length, near those that it is given.
const std::string kGeometryShader = R"(
  [instance(INSTANCES)] [maxvertexcount(7)]
  void main(INPUT, uint id : SV_PrimitiveID, uint instance : SV_GSInstanceID, inout OUTPUT<Routed> stream) {
    uint choice = hash(id * 4 + instance + uint(v[0].color.x));
    for (uint i = 0, count = choice % 9; i < count; ++i) {
      choice = hash(choice + 1);
      Vertex from = v[choice % CORNERS];
      Routed r = {from.position, from.color + i, (choice >> 8) % 4, (choice >> 12) % 4};
      r.position.xy += (uint2(choice >> 16, choice >> 24) % 16 - 8.0) / 64;
      stream.Append(r);
      if ((choice >> 4) % 6 == 0) stream.RestartStrip();
    }
  })";

/// The factors are the control points' colours. A location has 16 bits of fraction and a position 5.
const std::string kTessellationShaders = R"(
  struct Constants { float edges[EDGES] : SV_TessFactor; INSIDE float4 color : COLOR; };
  Constants constants(InputPatch<Vertex, 3> patch, uint id : SV_PrimitiveID) {
    float4 edges = patch[0].color * 0.3125 - 0.25;
    Constants c = (Constants)(patch[1].color.x / 4);
    for (uint i = 0; i < EDGES; ++i) c.edges[i] = edges[i];
    c.color = patch[2].color + id % 8;
    return c;
  }
  [domain(DOMAIN)] [partitioning(PARTITIONING)] [outputtopology(TOPOLOGY)] [outputcontrolpoints(3)]
  [patchconstantfunc("constants")]
  Vertex hull(InputPatch<Vertex, 3> patch, uint i : SV_OutputControlPointID) { return patch[(i + 1) % 3]; }
  [domain(DOMAIN)] Vertex domain(Constants c, LOCATION at : SV_DomainLocation, const OutputPatch<Vertex, 3> p) {
    Vertex v = {p[0].position, c.color + floor(at.xyxy * 16)};
    v.position.xy += at.x * (p[1].position.xy - p[0].position.xy) + at.y * (p[2].position.xy - p[0].position.xy);
    return v;
  })";

struct Input {
  const char* parameter;
  UINT corners;
  D3D11_PRIMITIVE_TOPOLOGY list;
  D3D11_PRIMITIVE_TOPOLOGY strip;
};

constexpr Input kInputs[] = {
    {"point Vertex v[1]", 1, D3D11_PRIMITIVE_TOPOLOGY_POINTLIST, D3D11_PRIMITIVE_TOPOLOGY_POINTLIST},
    {"line Vertex v[2]", 2, D3D11_PRIMITIVE_TOPOLOGY_LINELIST, D3D11_PRIMITIVE_TOPOLOGY_LINESTRIP},
    {"triangle Vertex v[3]", 3, D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST,
     D3D11_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP},
    {"lineadj Vertex v[4]", 4, D3D11_PRIMITIVE_TOPOLOGY_LINELIST_ADJ, D3D11_PRIMITIVE_TOPOLOGY_LINESTRIP_ADJ},
    {"triangleadj Vertex v[6]", 6, D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST_ADJ,
     D3D11_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP_ADJ},
    {"InputPatch<Vertex, 5> v", 5, patchList(5), patchList(5)}};

std::string define(const std::string& name, const std::string& value) {
  return "#define " + name + " " + value + "\n";
}
std::string quoted(const std::string& text) { return '"' + text + '"'; }

class StagedScene {
 public:
  StagedScene(Renderer& renderer, uint32_t seed)
      : renderer_(renderer),
        context_(renderer.context.Get()),
        random_(seed),
        width_(20 + random_.below(150)),
        height_(20 + random_.below(100)) {
    color_ = renderer_.makeTexture(CD3D11_TEXTURE2D_DESC(DXGI_FORMAT_R32G32B32A32_FLOAT, width_, height_,
                                                         kSlices, 1, D3D11_BIND_RENDER_TARGET));
    const auto depth = renderer_.makeTexture(CD3D11_TEXTURE2D_DESC(
        DXGI_FORMAT_D24_UNORM_S8_UINT, width_, height_, kSlices, 1, D3D11_BIND_DEPTH_STENCIL));
    check(renderer_.device->CreateRenderTargetView(color_.Get(), nullptr, &colorView_));
    check(renderer_.device->CreateDepthStencilView(depth.Get(), nullptr, &depthView_));
    context_->OMSetRenderTargets(1, colorView_.GetAddressOf(), depthView_.Get());
    renderer_.useVertexShader(kVertexShader,
                              {{"POSITION", 0, DXGI_FORMAT_R32G32B32A32_FLOAT, 0, 0},
                               {"COLOR", 0, DXGI_FORMAT_R32G32B32A32_FLOAT, 0, sizeof(Float4)}});
    renderer_.usePixelShader(kPixelShader);
  }

  /// A few draws through one set of stages, and then what they streamed out, drawn by itself.
  void drawRound(std::vector<Outcome>& outcomes) {
    context_->ClearRenderTargetView(colorView_.Get(), Float4().data());
    context_->ClearDepthStencilView(depthView_.Get(), D3D11_CLEAR_DEPTH | D3D11_CLEAR_STENCIL, 0.75F, 1);
    useRandomState();
    useRandomStages();
    const auto buffer = makeStreamBuffer(renderer_, kStreamFloats * random_.pick({50, 1000, 30000}));
    useStreamBuffers(renderer_, {buffer.Get()});
    const auto draws = [&] {
      for (int i = 0; i < 3; ++i) drawWalk(1 + random_.below(tessellates_ ? 60 : random_.pick({60, 4000})));
    };
    // Counting may take another path through an adapter.
    if (random_.oneIn(2)) {
      outcomes.push_back(counted(draws));
    } else {
      draws();
    }
    drawStreamed(buffer.Get());

    Image streamed = renderer_.read(buffer.Get());
    streamed.texelBytes = sizeof(float);
    streamed.width /= sizeof(float);
    outcomes.push_back({DXGI_FORMAT_R32_FLOAT, std::move(streamed), 0});
    for (UINT slice = 0; slice < kSlices; ++slice)
      outcomes.push_back({DXGI_FORMAT_R32G32B32A32_FLOAT, renderer_.read(color_.Get(), slice), 0});
  }

 private:
  /// Each viewport has one depth.
  void useRandomState() {
    renderer_.useState(randomRasterizerState(random_));
    renderer_.useState(randomDepthStencilState(random_), random_.below(3));
    D3D11_BLEND_DESC blend = blending(D3D11_BLEND_ONE, D3D11_BLEND_ONE);
    blend.RenderTarget[0].BlendEnable = random_.oneIn(2);
    renderer_.useState(blend);
    std::array<D3D11_VIEWPORT, 3> viewports;
    std::array<D3D11_RECT, 3> scissors;
    for (size_t i = 0; i < viewports.size(); ++i) {
      const float depth = random_.below(8) / 8.0F;
      viewports[i] = {random_.between(-9, 20),
                      random_.between(-9, 20),
                      random_.between(20, width_),
                      random_.between(20, height_),
                      depth,
                      depth};
      const auto corner = static_cast<LONG>(random_.below(20));
      scissors[i] = {corner, corner, corner + 70, corner + 40};
    }
    context_->RSSetViewports(viewports.size(), viewports.data());
    context_->RSSetScissorRects(scissors.size(), scissors.data());
  }

  void useRandomStages() {
    tessellates_ = random_.oneIn(2);
    input_ = random_.pick(kInputs);
    ComPtr<ID3DBlob> last = tessellates_ ? useRandomTessellation() : compile(kVertexShader, "main", "vs_5_0");
    const bool hasGeometryShader = !random_.oneIn(tessellates_ ? 2 : 5);
    std::string source =
        kCommon + define("INPUT", input_.parameter) + define("CORNERS", std::to_string(input_.corners));
    source +=
        define("OUTPUT", random_.pick({"PointStream", "LineStream", "TriangleStream", "TriangleStream"}));
    source += define("INSTANCES", random_.pick({"1", "1", "3"})) + kGeometryShader;
    if (hasGeometryShader && random_.oneIn(3)) return useGeometryShader(renderer_, source);
    if (hasGeometryShader) last = compile(source, "main", "gs_5_0");
    useStreamOutput(renderer_, last,
                    {{{0, "SV_Position", 0, 0, 4, 0}, {0, "COLOR", 0, 0, 4, 0}}, {sizeof(Vertex)}, 0});
  }

  /// Returns the domain shader, and sets `input_` to what the tessellator makes.
  ComPtr<ID3DBlob> useRandomTessellation() {
    const UINT edges = 2 + random_.below(3);
    const UINT corners = random_.oneIn(5) ? 1 : std::min(edges, 3U);
    input_ = kInputs[corners - 1];
    std::string source = kCommon + define("EDGES", std::to_string(edges)) +
                         define("LOCATION", edges == 3 ? "float3" : "float2");
    source += define("INSIDE", edges == 2 ? "" : "float inside[EDGES - 2] : SV_InsideTessFactor;");
    source += define("DOMAIN", quoted(std::array{"isoline", "tri", "quad"}[edges - 2]));
    source += define(
        "TOPOLOGY",
        quoted(std::array{"point", "line", random_.pick({"triangle_cw", "triangle_ccw"})}[corners - 1]));
    source += define("PARTITIONING",
                     quoted(random_.pick({"integer", "pow2", "fractional_odd", "fractional_even"})));
    source += kTessellationShaders;
    useTessellation(renderer_, source);
    return compile(source, "domain", "ds_5_0");
  }

  /// Vertices lie on a grid, each near the one before, and have whole numbers for colours.
  void drawWalk(uint32_t count) {
    const auto whole = [&](uint32_t limit) { return static_cast<float>(random_.below(limit)); };
    const uint32_t reach = tessellates_ ? 16 : 3;
    std::vector<Vertex> vertices(count);
    Float4 position = {whole(64) / 32 - 1, whole(64) / 32 - 1, 0.5F, 1};
    for (Vertex& vertex : vertices) {
      for (size_t axis = 0; axis < 2; ++axis)
        position[axis] = std::clamp(position[axis] + (whole(2 * reach + 1) - reach) / 32, -1.25F, 1.25F);
      vertex = {position, {whole(32), whole(32), whole(32), whole(32)}};
    }
    renderer_.useVertices(0, vertices, sizeof(Vertex));
    context_->IASetPrimitiveTopology(tessellates_ ? patchList(3) : random_.pick({input_.list, input_.strip}));
    const UINT instances = random_.pick({1, 1, 2});
    if (random_.oneIn(2)) return context_->DrawInstanced(count, instances, 0, 0);

    const uint32_t cutInterval = random_.pick({12, 3000});
    std::vector<uint32_t> indices(count);
    for (uint32_t i = 0; i < count; ++i)
      indices[i] = random_.oneIn(cutInterval) ? ~0U : std::min(i + random_.below(3), count - 1);
    renderer_.useIndices(indices, DXGI_FORMAT_R32_UINT);
    context_->DrawIndexedInstanced(count, instances, 0, 0, 0);
  }

  void drawStreamed(ID3D11Buffer* buffer) {
    context_->HSSetShader(nullptr, nullptr, 0);
    context_->DSSetShader(nullptr, nullptr, 0);
    context_->GSSetShader(nullptr, nullptr, 0);
    useStreamBuffers(renderer_, {});
    const UINT stride = sizeof(Vertex);
    const UINT offset = 0;
    context_->IASetVertexBuffers(0, 1, &buffer, &stride, &offset);
    context_->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_POINTLIST);
    context_->DrawAuto();
  }

  /// The counts that §20.4 leaves no freedom in, as a row of texels.
  Outcome counted(const std::function<void()>& draws) {
    D3D11_QUERY_DATA_SO_STATISTICS stream;
    UINT64 samples = 0;
    const auto stages =
        measure<D3D11_QUERY_DATA_PIPELINE_STATISTICS>(renderer_, D3D11_QUERY_PIPELINE_STATISTICS, [&] {
          stream = measure<D3D11_QUERY_DATA_SO_STATISTICS>(renderer_, D3D11_QUERY_SO_STATISTICS, [&] {
            samples = measure<UINT64>(renderer_, D3D11_QUERY_OCCLUSION, draws);
          });
        });
    std::vector<float> counts;
    for (const UINT64 count :
         {stages.IAPrimitives, stages.HSInvocations, stages.GSInvocations, stages.GSPrimitives,
          stages.CInvocations, stream.NumPrimitivesWritten, stream.PrimitivesStorageNeeded, samples})
      counts.push_back(count);
    Image row = {static_cast<UINT>(counts.size()), 1, sizeof(float),
                 std::vector<uint8_t>(counts.size() * sizeof(float))};
    std::memcpy(row.bytes.data(), counts.data(), row.bytes.size());
    return {DXGI_FORMAT_R32_FLOAT, std::move(row), 0};
  }

  Renderer& renderer_;
  ID3D11DeviceContext* context_;
  Random random_;
  UINT width_;
  UINT height_;
  ComPtr<ID3D11Texture2D> color_;
  ComPtr<ID3D11RenderTargetView> colorView_;
  ComPtr<ID3D11DepthStencilView> depthView_;
  bool tessellates_ = false;
  Input input_{};
};

}  // namespace

std::vector<Outcome> drawStagedScene(Renderer& renderer, uint32_t seed) {
  StagedScene scene(renderer, seed);
  std::vector<Outcome> outcomes;
  for (int round = 0; round < 4; ++round) scene.drawRound(outcomes);
  return outcomes;
}

}  // namespace weft::test
