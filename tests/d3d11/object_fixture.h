// The fixture for behaviour that lies above the adapters, and so needs only one of them.
#pragma once

#include <gmock/gmock.h>

#include "support/renderer.h"

namespace weft::test {

inline ULONG references(IUnknown* object) {
  object->AddRef();
  return object->Release();
}

/// What the library prints while `body` runs.
template <typename Body>
std::string messagesOf(Body body) {
  testing::internal::CaptureStderr();
  body();
  return testing::internal::GetCapturedStderr();
}

/// Expects a call to return `result`, and to say why with a message that has `words` in it.
#define EXPECT_REFUSED(call, result, words) \
  EXPECT_THAT(messagesOf([&] { EXPECT_EQ(call, result); }), testing::HasSubstr(words))
#define EXPECT_REPORTED(call, words) EXPECT_THAT(messagesOf([&] { call; }), testing::HasSubstr(words))

class ObjectTest : public testing::Test, public Renderer {
 protected:
  static constexpr UINT kReadAndWritten = D3D11_BIND_SHADER_RESOURCE | D3D11_BIND_RENDER_TARGET;
  static constexpr DXGI_FORMAT kColor = DXGI_FORMAT_R8G8B8A8_UNORM;

  ObjectTest() : Renderer(gpuOr(Adapter::Reference)) {}

  ComPtr<ID3D11Buffer> create(const D3D11_BUFFER_DESC& desc) {
    ComPtr<ID3D11Buffer> buffer;
    check(device->CreateBuffer(&desc, nullptr, &buffer));
    return buffer;
  }

  ComPtr<ID3D11RenderTargetView> targetView(ID3D11Resource* texture, UINT mip = 0, UINT slice = 0) {
    const CD3D11_RENDER_TARGET_VIEW_DESC desc(D3D11_RTV_DIMENSION_TEXTURE2DARRAY, DXGI_FORMAT_UNKNOWN, mip,
                                              slice, 1);
    ComPtr<ID3D11RenderTargetView> view;
    check(device->CreateRenderTargetView(texture, &desc, &view));
    return view;
  }

  ComPtr<ID3D11ShaderResourceView> boundToPixelStage(UINT slot = 0) {
    ComPtr<ID3D11ShaderResourceView> view;
    context->PSGetShaderResources(slot, 1, &view);
    return view;
  }
};

}  // namespace weft::test
