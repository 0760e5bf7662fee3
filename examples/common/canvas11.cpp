// Sets up what every short Direct3D 11 example needs.
#include "common/canvas11.h"

namespace sample {

Canvas11::Canvas11(const Sheet& sheet, const std::string& shaderFile) : sheet_(sheet) {
  check(D3D11CreateDevice(nullptr, D3D_DRIVER_TYPE_HARDWARE, nullptr, 0, nullptr, 0, D3D11_SDK_VERSION,
                          &device, nullptr, &context),
        "D3D11CreateDevice");

  target_ = createSurface(device.Get(), sheet.width(), sheet.height(), DXGI_FORMAT_R8G8B8A8_UNORM,
                          D3D11_BIND_RENDER_TARGET);
  ComPtr<ID3D11RenderTargetView> view;
  check(device->CreateRenderTargetView(target_.Get(), nullptr, &view), "CreateRenderTargetView");
  context->ClearRenderTargetView(view.Get(), kBackground);
  context->OMSetRenderTargets(1, view.GetAddressOf(), nullptr);

  vertexCode = compileShader(shaderFile, "vertexMain", "vs_5_0");
  const ComPtr<ID3DBlob> pixelCode = compileShader(shaderFile, "pixelMain", "ps_5_0");
  ComPtr<ID3D11VertexShader> vertexShader;
  ComPtr<ID3D11PixelShader> pixelShader;
  check(device->CreateVertexShader(vertexCode->GetBufferPointer(), vertexCode->GetBufferSize(), nullptr,
                                   &vertexShader),
        "CreateVertexShader");
  check(device->CreatePixelShader(pixelCode->GetBufferPointer(), pixelCode->GetBufferSize(), nullptr,
                                  &pixelShader),
        "CreatePixelShader");
  context->VSSetShader(vertexShader.Get(), nullptr, 0);
  context->PSSetShader(pixelShader.Get(), nullptr, 0);
}

void Canvas11::selectPanel(UINT panel) const {
  const CD3D11_VIEWPORT viewport(sheet_.left(panel), sheet_.top(panel), kPanelSize, kPanelSize);
  context->RSSetViewports(1, &viewport);
}

}  // namespace sample
