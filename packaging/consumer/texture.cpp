// Writes a PNG file with weft-tex, loads it into Direct3D, and prints the texel that comes back.
#include <DDSTextureLoader11.h>
#include <DirectXTex.h>
#include <ScreenGrab11.h>
#include <WICTextureLoader11.h>
#include <wrl/client.h>

#include <cstdio>

using namespace DirectX;
using Microsoft::WRL::ComPtr;

int main() {
  uint8_t texel[] = {10, 20, 30, 40};
  const Image image = {1, 1, DXGI_FORMAT_R8G8B8A8_UNORM, sizeof texel, sizeof texel, texel};
  ComPtr<ID3D11Device> device;
  ComPtr<ID3D11DeviceContext> context;
  ComPtr<ID3D11Resource> texture;
  ScratchImage back;
  if (FAILED(SaveToWICFile(image, WIC_FLAGS_NONE, GetWICCodec(WIC_CODEC_PNG), L"texel.png")) ||
      FAILED(D3D11CreateDevice(nullptr, D3D_DRIVER_TYPE_WARP, nullptr, 0, nullptr, 0, D3D11_SDK_VERSION,
                               &device, nullptr, &context)) ||
      FAILED(CreateWICTextureFromFile(device.Get(), L"texel.png", &texture, nullptr)) ||
      FAILED(CaptureTexture(device.Get(), context.Get(), texture.Get(), back))) {
    return 1;
  }
  const uint8_t* rgba = back.GetPixels();
  std::printf("%d %d %d %d\n", rgba[0], rgba[1], rgba[2], rgba[3]);
}
