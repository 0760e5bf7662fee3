// Draws what a Settings describes, with Direct3D 11.
#pragma once

#include <memory>

#include "lab/program/textures.h"

namespace weft::lab {

using Pixel = std::array<int, 2>;

class Renderer {
 public:
  Renderer();

  /// With `only`, it draws no more than that pixel's surroundings. After an Error it can still be used.
  void draw(const Settings& settings, std::optional<Pixel> only = std::nullopt);

  /// The last picture, as R8G8B8A8 with an alpha of 1.
  image::Texture readBack() const;
  /// The same as it is stored, or null before the first.
  ID3D11ShaderResourceView* picture() const { return picture_.Get(); }
  /// The memory that a side's filter reads from, for the texture last drawn.
  uint64_t textureBytes(const Side& side);

  ID3D11Device* device() const { return device_.Get(); }
  ID3D11DeviceContext* context() const { return context_.Get(); }

 private:
  void prepareMesh(const MeshSettings& settings);
  void prepareTarget(UINT width, UINT height, bool srgb);
  void bindPipeline(const Settings& settings, std::optional<Pixel> only);
  void drawSide(const Settings& settings, const Side& side, View view, const D3D11_VIEWPORT& viewport);
  ComPtr<ID3D11Buffer> createBuffer(UINT bindFlags, const void* data, size_t bytes) const;

  ComPtr<ID3D11Device> device_;
  ComPtr<ID3D11DeviceContext> context_;
  ComPtr<ID3D11InputLayout> layout_;
  ComPtr<ID3D11VertexShader> vertexShader_;
  std::map<std::pair<View, int>, ComPtr<ID3D11PixelShader>> pixelShaders_;
  ComPtr<ID3D11Buffer> constants_;

  std::unique_ptr<Textures> textures_;
  std::optional<MeshSettings> meshSettings_;
  ComPtr<ID3D11Buffer> positions_;
  ComPtr<ID3D11Buffer> uvs_;
  UINT vertexCount_ = 0;
  bool closed_ = false;

  std::tuple<UINT, UINT, bool> targetShape_;
  ComPtr<ID3D11Texture2D> target_;
  ComPtr<ID3D11RenderTargetView> targetView_;
  ComPtr<ID3D11RenderTargetView> storedView_;  ///< Never sRGB, for colours that stand for numbers.
  ComPtr<ID3D11DepthStencilView> depthView_;
  ComPtr<ID3D11ShaderResourceView> picture_;
};

}  // namespace weft::lab
