// One scene under four texture filters: a jeep on a tiled floor that runs to the horizon.
//
//   filtering [OUTPUT.png]
#include <d3d11.h>

#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <glm/gtc/matrix_transform.hpp>
#include <stdexcept>

#include "common/caption.h"
#include "common/direct3d.h"
#include "common/model.h"

using namespace sample;

namespace {

struct View {
  const char* title;
  const char* explanation;
  D3D11_FILTER filter;
  UINT maxAnisotropy;
  float maxLod;  // 0 keeps to the texture's largest mip level.
};

constexpr View kViews[] = {
    {"Point", "one texel, no mipmaps", D3D11_FILTER_MIN_MAG_MIP_POINT, 1, 0},
    {"Bilinear", "four texels of the nearest mip level", D3D11_FILTER_MIN_MAG_LINEAR_MIP_POINT, 1,
     D3D11_FLOAT32_MAX},
    {"Trilinear", "two mip levels, blended", D3D11_FILTER_MIN_MAG_MIP_LINEAR, 1, D3D11_FLOAT32_MAX},
    {"16x anisotropic", "up to 16 samples along the slant", D3D11_FILTER_ANISOTROPIC, 16, D3D11_FLOAT32_MAX},
};

constexpr UINT kColumns = 2;
constexpr UINT kViewWidth = 600;
constexpr UINT kViewHeight = 400;
constexpr UINT kGap = 4;
constexpr UINT kWidth = kColumns * (kViewWidth + kGap) - kGap;
constexpr UINT kHeight = std::size(kViews) / kColumns * (kViewHeight + kGap) - kGap;
constexpr float kReach = 500;  // From the jeep, whose length is 1, to the edge of the world.

// With an sRGB format, filtering and mip generation happen in linear light.
constexpr DXGI_FORMAT kColorFormat = DXGI_FORMAT_R8G8B8A8_UNORM_SRGB;

glm::uvec2 cornerOfView(UINT index) {
  return {index % kColumns * (kViewWidth + kGap), index / kColumns * (kViewHeight + kGap)};
}

/// Four paving stones, two of them with a diamond. It is small, so that the nearest stones show single
/// texels.
Image floorTiles() {
  constexpr int kTile = 16;
  constexpr Rgba kStone{238, 228, 208}, kJoint{34, 44, 62}, kDiamond{200, 78, 44};
  Image image(2 * kTile, 2 * kTile);
  for (int y = 0; y < 2 * kTile; ++y) {
    for (int x = 0; x < 2 * kTile; ++x) {
      const glm::vec2 fromCentre = glm::abs(glm::vec2(x % kTile, y % kTile) - (kTile - 1) / 2.0F);
      const bool joint = glm::max(fromCentre.x, fromCentre.y) > kTile / 2.0F - 2;
      const bool diamond = (x < kTile) == (y < kTile) && fromCentre.x + fromCentre.y <= 5;
      image.at(x, y) = joint ? kJoint : diamond ? kDiamond : kStone;
    }
  }
  return image;
}

Mesh floorMesh() {
  constexpr float kRepeatsPerUnit = 3;
  // The joints run away from the camera, where a filter's blur across the slant shows most.
  const float cosine = glm::cos(glm::radians(62.0F)), sine = glm::sin(glm::radians(62.0F));
  const glm::mat2 toTexture = glm::mat2(cosine, -sine, sine, cosine) * kRepeatsPerUnit;
  Mesh mesh{.indices = {0, 1, 2, 0, 2, 3}};
  for (const glm::vec2 corner : {glm::vec2(-1, -1), glm::vec2(-1, 1), glm::vec2(1, 1), glm::vec2(1, -1)}) {
    const glm::vec2 place = corner * kReach;
    mesh.vertices.push_back({{place.x, 0, place.y}, {0, 1, 0}, toTexture * place});
  }
  return mesh;
}

/// A pyramid over the floor, seen from inside.
Mesh skyMesh() {
  Mesh mesh = floorMesh();
  mesh.vertices.push_back({.position = {0, kReach, 0}});
  mesh.indices = {1, 0, 4, 2, 1, 4, 3, 2, 4, 0, 3, 4};
  return mesh;
}

class Demo {
 public:
  Demo() {
    check(D3D11CreateDevice(nullptr, D3D_DRIVER_TYPE_HARDWARE, nullptr, 0, nullptr, 0, D3D11_SDK_VERSION,
                            &device_, nullptr, &context_),
          "D3D11CreateDevice");
    bindTargets();
    bindVertexStage();
    const Model jeep = loadJeep();
    objects_ = {createObject(jeep.mesh, "modelMain", createTexture(jeep.texture)),
                createObject(floorMesh(), "floorMain", createTexture(floorTiles())),
                createObject(skyMesh(), "skyMain", nullptr)};
  }

  void drawView(const View& view, glm::vec2 corner) {
    const D3D11_VIEWPORT viewport{corner.x, corner.y, kViewWidth, kViewHeight, 0, 1};
    context_->RSSetViewports(1, &viewport);

    CD3D11_SAMPLER_DESC desc(D3D11_DEFAULT);
    desc.Filter = view.filter;
    desc.MaxAnisotropy = view.maxAnisotropy;
    desc.MaxLOD = view.maxLod;
    desc.AddressU = desc.AddressV = D3D11_TEXTURE_ADDRESS_WRAP;
    ComPtr<ID3D11SamplerState> sampler;
    check(device_->CreateSamplerState(&desc, &sampler), "CreateSamplerState");
    context_->PSSetSamplers(0, 1, sampler.GetAddressOf());

    for (const Object& object : objects_) {
      const UINT stride = sizeof(Vertex), offset = 0;
      context_->IASetVertexBuffers(0, 1, object.vertices.GetAddressOf(), &stride, &offset);
      context_->IASetIndexBuffer(object.indices.Get(), DXGI_FORMAT_R32_UINT, 0);
      context_->PSSetShader(object.shader.Get(), nullptr, 0);
      context_->PSSetShaderResources(0, 1, object.texture.GetAddressOf());
      context_->DrawIndexed(object.indexCount, 0, 0);
    }
  }

  Image picture() { return readBack(device_.Get(), target_.Get()); }

 private:
  struct Object {
    ComPtr<ID3D11Buffer> vertices;
    ComPtr<ID3D11Buffer> indices;
    UINT indexCount;
    ComPtr<ID3D11PixelShader> shader;
    ComPtr<ID3D11ShaderResourceView> texture;
  };

  // The context keeps a reference to whatever is bound to it, so the two bind functions can let go of theirs.
  void bindTargets() {
    target_ = createSurface(device_.Get(), kWidth, kHeight, kColorFormat, D3D11_BIND_RENDER_TARGET);
    const auto depth =
        createSurface(device_.Get(), kWidth, kHeight, DXGI_FORMAT_D32_FLOAT, D3D11_BIND_DEPTH_STENCIL);
    ComPtr<ID3D11RenderTargetView> targetView;
    ComPtr<ID3D11DepthStencilView> depthView;
    check(device_->CreateRenderTargetView(target_.Get(), nullptr, &targetView), "CreateRenderTargetView");
    check(device_->CreateDepthStencilView(depth.Get(), nullptr, &depthView), "CreateDepthStencilView");
    const float white[] = {1, 1, 1, 1};
    context_->ClearRenderTargetView(targetView.Get(), white);
    context_->ClearDepthStencilView(depthView.Get(), D3D11_CLEAR_DEPTH, 1, 0);
    context_->OMSetRenderTargets(1, targetView.GetAddressOf(), depthView.Get());

    // Our meshes are right-handed, so their front faces run the other way from Direct3D's default.
    CD3D11_RASTERIZER_DESC desc(D3D11_DEFAULT);
    desc.FrontCounterClockwise = TRUE;
    ComPtr<ID3D11RasterizerState> rasterizer;
    check(device_->CreateRasterizerState(&desc, &rasterizer), "CreateRasterizerState");
    context_->RSSetState(rasterizer.Get());
  }

  void bindVertexStage() {
    const ComPtr<ID3DBlob> code = compileShader(SHADER_FILE, "vertexMain", "vs_5_0");
    ComPtr<ID3D11VertexShader> shader;
    check(device_->CreateVertexShader(code->GetBufferPointer(), code->GetBufferSize(), nullptr, &shader),
          "CreateVertexShader");
    context_->VSSetShader(shader.Get(), nullptr, 0);

    const D3D11_INPUT_ELEMENT_DESC elements[] = {
        {"POSITION", 0, DXGI_FORMAT_R32G32B32_FLOAT, 0, offsetof(Vertex, position)},
        {"NORMAL", 0, DXGI_FORMAT_R32G32B32_FLOAT, 0, offsetof(Vertex, normal)},
        {"TEXCOORD", 0, DXGI_FORMAT_R32G32_FLOAT, 0, offsetof(Vertex, uv)},
    };
    ComPtr<ID3D11InputLayout> layout;
    check(device_->CreateInputLayout(elements, std::size(elements), code->GetBufferPointer(),
                                     code->GetBufferSize(), &layout),
          "CreateInputLayout");
    context_->IASetInputLayout(layout.Get());
    context_->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST);

    // GLM stores a matrix by columns, as HLSL does by default, so it needs no transposing.
    const glm::vec3 eye(1.75F, 0.42F, -1.85F), lookAt(-0.2F, 0.13F, -0.2F), up(0, 1, 0);
    const glm::mat4 viewProjection =
        glm::perspectiveRH_ZO(glm::radians(26.0F), float{kViewWidth} / kViewHeight, 0.1F, 2 * kReach) *
        glm::lookAtRH(eye, lookAt, up);
    const auto constants = createImmutableBuffer(device_.Get(), D3D11_BIND_CONSTANT_BUFFER, &viewProjection,
                                                 sizeof viewProjection);
    context_->VSSetConstantBuffers(0, 1, constants.GetAddressOf());
  }

  /// Uploads the largest level, and has Direct3D compute the others.
  ComPtr<ID3D11ShaderResourceView> createTexture(const Image& image) {
    CD3D11_TEXTURE2D_DESC desc(kColorFormat, image.width, image.height);
    desc.MipLevels = 0;  // All of them, down to 1x1.
    desc.BindFlags = D3D11_BIND_SHADER_RESOURCE | D3D11_BIND_RENDER_TARGET;
    desc.MiscFlags = D3D11_RESOURCE_MISC_GENERATE_MIPS;
    ComPtr<ID3D11Texture2D> texture;
    ComPtr<ID3D11ShaderResourceView> view;
    check(device_->CreateTexture2D(&desc, nullptr, &texture), "CreateTexture2D");
    check(device_->CreateShaderResourceView(texture.Get(), nullptr, &view), "CreateShaderResourceView");
    context_->UpdateSubresource(texture.Get(), 0, nullptr, image.pixels.data(), image.rowPitch(), 0);
    context_->GenerateMips(view.Get());
    return view;
  }

  Object createObject(const Mesh& mesh, const char* entryPoint, ComPtr<ID3D11ShaderResourceView> texture) {
    Object object{
        .vertices = createImmutableBuffer(device_.Get(), D3D11_BIND_VERTEX_BUFFER, mesh.vertices.data(),
                                          mesh.vertices.size() * sizeof(Vertex)),
        .indices = createImmutableBuffer(device_.Get(), D3D11_BIND_INDEX_BUFFER, mesh.indices.data(),
                                         mesh.indices.size() * sizeof(uint32_t)),
        .indexCount = static_cast<UINT>(mesh.indices.size()),
        .texture = std::move(texture),
    };
    const ComPtr<ID3DBlob> code = compileShader(SHADER_FILE, entryPoint, "ps_5_0");
    check(
        device_->CreatePixelShader(code->GetBufferPointer(), code->GetBufferSize(), nullptr, &object.shader),
        "CreatePixelShader");
    return object;
  }

  ComPtr<ID3D11Device> device_;
  ComPtr<ID3D11DeviceContext> context_;
  ComPtr<ID3D11Texture2D> target_;
  std::vector<Object> objects_;
};

Image drawAllViews() {
  Demo demo;
  for (UINT i = 0; i < std::size(kViews); ++i) demo.drawView(kViews[i], cornerOfView(i));
  Image picture = demo.picture();
  for (UINT i = 0; i < std::size(kViews); ++i) {
    const glm::ivec2 corner = cornerOfView(i);
    drawCaption(picture, kViews[i].title, corner.x + 16, corner.y + 32, 26, {255, 255, 255});
    drawCaption(picture, kViews[i].explanation, corner.x + 16, corner.y + 53, 16, {255, 255, 255});
  }
  return picture;
}

}  // namespace

int main(int argc, char** argv) {
  const char* path = argc > 1 ? argv[1] : "filtering.png";
  try {
    if (argc > 2 || path[0] == '-') throw std::invalid_argument("Usage: filtering [OUTPUT.png]");
    savePng(drawAllViews(), path);
    std::printf("Wrote %s\n", path);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
  }
}
