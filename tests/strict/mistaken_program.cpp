// A program for "weft run --debug" to run. Each argument is a step: "draw" with nothing bound, "leak" a
// buffer, "quit" at once with status 0, or "fail" with status 7.
#include <d3d11.h>
#include <wrl/client.h>

#include <cstdlib>
#include <string_view>

namespace {

// Released only after main.
Microsoft::WRL::ComPtr<ID3D11Device> device;
Microsoft::WRL::ComPtr<ID3D11DeviceContext> context;

void leak() {
  constexpr std::string_view kName = "Forgotten";
  const D3D11_BUFFER_DESC desc = {.ByteWidth = 16, .BindFlags = D3D11_BIND_VERTEX_BUFFER};
  static ID3D11Buffer* buffer = nullptr;
  if (FAILED(device->CreateBuffer(&desc, nullptr, &buffer))) std::abort();
  buffer->SetPrivateData(WKPDID_D3DDebugObjectName, kName.size(), kName.data());
}

}  // namespace

int main(int argc, char** argv) {
  if (FAILED(D3D11CreateDevice(nullptr, D3D_DRIVER_TYPE_REFERENCE, nullptr, 0, nullptr, 0, D3D11_SDK_VERSION,
                               &device, nullptr, &context)))
    std::abort();
  for (int i = 1; i < argc; ++i) {
    const std::string_view step = argv[i];
    if (step == "draw") context->Draw(3, 0);
    if (step == "leak") leak();
    if (step == "quit") std::_Exit(0);
    if (step == "fail") return 7;
  }
}
