// Making and reading targets that have any number of samples.
#pragma once

#include "support/renderer.h"

namespace weft::test {

struct TargetShape {
  UINT width;
  UINT height;
  UINT samples;

  CD3D11_TEXTURE2D_DESC desc(DXGI_FORMAT format, UINT bindFlags) const {
    return CD3D11_TEXTURE2D_DESC(format, width, height, 1, 1, bindFlags, D3D11_USAGE_DEFAULT, 0, samples);
  }
};

/// Cleared to zero.
inline Target makeSampledTarget(Renderer& renderer, const TargetShape& shape, DXGI_FORMAT format) {
  Target made;
  made.texture =
      renderer.makeTexture(shape.desc(format, D3D11_BIND_RENDER_TARGET | D3D11_BIND_SHADER_RESOURCE));
  check(renderer.device->CreateRenderTargetView(made.texture.Get(), nullptr, &made.view));
  made.shaderView = renderer.makeView(made.texture.Get());
  renderer.context->ClearRenderTargetView(made.view.Get(), Float4().data());
  return made;
}

/// Cleared to depth 1 and stencil 0.
inline DepthTarget makeSampledDepthTarget(Renderer& renderer, const TargetShape& shape, DXGI_FORMAT format) {
  DepthTarget made;
  made.texture = renderer.makeTexture(shape.desc(format, D3D11_BIND_DEPTH_STENCIL));
  check(renderer.device->CreateDepthStencilView(made.texture.Get(), nullptr, &made.view));
  renderer.context->ClearDepthStencilView(made.view.Get(), D3D11_CLEAR_DEPTH | D3D11_CLEAR_STENCIL, 1, 0);
  return made;
}

/// As Renderer::useTarget().
inline void useSampledTarget(Renderer& renderer, const TargetShape& shape,
                             DXGI_FORMAT format = DXGI_FORMAT_R32G32B32A32_FLOAT) {
  renderer.useTarget(shape.width, shape.height, format);
  renderer.target = makeSampledTarget(renderer, shape, format);
  renderer.context->OMSetRenderTargets(1, renderer.target.view.GetAddressOf(), nullptr);
}

inline Image readResolved(Renderer& renderer, const Target& target) {
  D3D11_TEXTURE2D_DESC desc;
  target.texture->GetDesc(&desc);
  if (desc.SampleDesc.Count == 1) return renderer.read(target.texture.Get());
  desc.SampleDesc = {1, 0};
  const ComPtr<ID3D11Texture2D> resolved = renderer.makeTexture(desc);
  renderer.context->ResolveSubresource(resolved.Get(), 0, target.texture.Get(), 0, desc.Format);
  return renderer.read(resolved.Get());
}

}  // namespace weft::test
