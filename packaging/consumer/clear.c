/* A C program that clears a texture with Direct3D 11 and reads it back, compiles a shader, and asks Direct3D
 * 12 for a structure by value. */
#define COBJMACROS
#include <d3d11.h>
#include <d3d12.h>
#include <d3dcompiler.h>
#include <stdio.h>
#include <stdlib.h>

static void check(HRESULT result) {
  if (FAILED(result)) exit(1);
}

static void clearTexture(void) {
  ID3D11Device* device;
  ID3D11DeviceContext* context;
  check(D3D11CreateDevice(NULL, D3D_DRIVER_TYPE_WARP, NULL, 0, NULL, 0, D3D11_SDK_VERSION, &device, NULL,
                          &context));

  D3D11_TEXTURE2D_DESC desc = {
      4, 4, 1, 1, DXGI_FORMAT_R8G8B8A8_UNORM, {1, 0}, D3D11_USAGE_DEFAULT, D3D11_BIND_RENDER_TARGET, 0, 0};
  ID3D11Texture2D *target, *staging;
  check(ID3D11Device_CreateTexture2D(device, &desc, NULL, &target));
  desc.Usage = D3D11_USAGE_STAGING;
  desc.BindFlags = 0;
  desc.CPUAccessFlags = D3D11_CPU_ACCESS_READ;
  check(ID3D11Device_CreateTexture2D(device, &desc, NULL, &staging));

  ID3D11RenderTargetView* view;
  const FLOAT color[] = {0.2F, 0.4F, 0.6F, 1};
  check(ID3D11Device_CreateRenderTargetView(device, (ID3D11Resource*)target, NULL, &view));
  ID3D11DeviceContext_ClearRenderTargetView(context, view, color);
  ID3D11DeviceContext_CopyResource(context, (ID3D11Resource*)staging, (ID3D11Resource*)target);

  D3D11_MAPPED_SUBRESOURCE mapped;
  check(ID3D11DeviceContext_Map(context, (ID3D11Resource*)staging, 0, D3D11_MAP_READ, 0, &mapped));
  const BYTE* texel = mapped.pData;
  printf("%d %d %d %d\n", texel[0], texel[1], texel[2], texel[3]);
}

static void compileShader(void) {
  static const char source[] = "float4 main() : SV_Target { return 1; }";
  ID3DBlob* code;
  check(D3DCompile(source, sizeof source - 1, NULL, NULL, NULL, "main", "ps_5_0", 0, 0, &code, NULL));
  printf("%.4s\n", (const char*)ID3D10Blob_GetBufferPointer(code));
}

static void describeHeap(void) {
  ID3D12Device* device;
  ID3D12DescriptorHeap* heap;
  const D3D12_DESCRIPTOR_HEAP_DESC desc = {D3D12_DESCRIPTOR_HEAP_TYPE_RTV, 7, D3D12_DESCRIPTOR_HEAP_FLAG_NONE,
                                           0};
  check(D3D12CreateDevice(NULL, D3D_FEATURE_LEVEL_11_0, &IID_ID3D12Device, (void**)&device));
  check(ID3D12Device_CreateDescriptorHeap(device, &desc, &IID_ID3D12DescriptorHeap, (void**)&heap));
  printf("%u\n", ID3D12DescriptorHeap_GetDesc(heap).NumDescriptors);
}

int main(void) {
  clearTexture();
  compileShader();
  describeHeap();
  return 0;
}
