// Direct3D 12: a compute shader blurs a texture along its rows, and then blurs the result along its columns.
#include "common/canvas12.h"

using namespace sample;

namespace {

// In the order of ROOT_SIGNATURE in the HLSL file.
enum RootParameter : UINT { SourceTable, DestinationTable, AlongColumnsConstant };

// The picture, and what each pass makes of the one before. The heap has their SRVs, and then their UAVs.
constexpr UINT kTextureCount = 3;
constexpr auto kWritten = D3D12_RESOURCE_STATE_UNORDERED_ACCESS;
constexpr auto kRead = D3D12_RESOURCE_STATE_ALL_SHADER_RESOURCE;

ComPtr<ID3D12PipelineState> createBlur(const Canvas12& canvas, ID3D12RootSignature* signature) {
  const auto code = compileShader(SHADER_FILE, "blur", "cs_5_1");
  const D3D12_COMPUTE_PIPELINE_STATE_DESC desc = {signature, CD3DX12_SHADER_BYTECODE(code.Get())};
  ComPtr<ID3D12PipelineState> pipeline;
  check(canvas.device->CreateComputePipelineState(&desc, IID_PPV_ARGS(&pipeline)),
        "CreateComputePipelineState");
  return pipeline;
}

Image draw(const Sheet& sheet) {
  Canvas12 canvas(sheet);
  const auto signature = canvas.createRootSignature(SHADER_FILE);
  const auto blur = createBlur(canvas, signature.Get());
  const auto show = canvas.createPipeline(canvas.describePipeline(signature.Get(), SHADER_FILE));

  const auto views = canvas.createHeap(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, 2 * kTextureCount);
  const UINT step = canvas.device->GetDescriptorHandleIncrementSize(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV);
  const auto slot = [&](UINT index) {
    return CD3DX12_CPU_DESCRIPTOR_HANDLE(views->GetCPUDescriptorHandleForHeapStart(), index, step);
  };
  const auto table = [&](UINT index) {
    return CD3DX12_GPU_DESCRIPTOR_HANDLE(views->GetGPUDescriptorHandleForHeapStart(), index, step);
  };

  const Image letter = loadImage(ASSETS "/letter.png");
  auto desc = CD3DX12_RESOURCE_DESC::Tex2D(kColorFormat, letter.width, letter.height, 1, 1);
  desc.Flags = D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS;
  ComPtr<ID3D12Resource> textures[kTextureCount];
  for (UINT i = 0; i < kTextureCount; ++i) {
    textures[i] = canvas.createResource(D3D12_HEAP_TYPE_DEFAULT, desc,
                                        i == 0 ? D3D12_RESOURCE_STATE_COPY_DEST : kWritten);
    canvas.device->CreateShaderResourceView(textures[i].Get(), nullptr, slot(i));
    canvas.device->CreateUnorderedAccessView(textures[i].Get(), nullptr, nullptr, slot(kTextureCount + i));
  }
  canvas.upload(textures[0].Get(), {{letter.pixels.data(), letter.rowPitch()}});
  canvas.transition(textures[0].Get(), D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE, kRead);
  canvas.list->SetDescriptorHeaps(1, views.GetAddressOf());

  // Dispatches have a root signature and arguments of their own, apart from those of draws.
  canvas.list->SetComputeRootSignature(signature.Get());
  canvas.list->SetPipelineState(blur.Get());
  for (const UINT pass : {0, 1}) {
    canvas.list->SetComputeRootDescriptorTable(SourceTable, table(pass));
    canvas.list->SetComputeRootDescriptorTable(DestinationTable, table(kTextureCount + pass + 1));
    canvas.list->SetComputeRoot32BitConstant(AlongColumnsConstant, pass, 0);
    canvas.list->Dispatch(pass == 0 ? letter.height : letter.width, 1, 1);
    canvas.transition(textures[pass + 1].Get(), kWritten, kRead);
  }

  canvas.list->SetGraphicsRootSignature(signature.Get());
  canvas.list->SetPipelineState(show.Get());
  canvas.list->IASetPrimitiveTopology(D3D_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP);
  for (UINT panel = 0; panel < kTextureCount; ++panel) {
    canvas.list->SetGraphicsRootDescriptorTable(SourceTable, table(panel));
    canvas.selectPanel(panel);
    canvas.list->DrawInstanced(4, 1, 0, 0);
  }
  return canvas.finish();
}

}  // namespace

int main(int argc, char** argv) {
  return runLesson(argc, argv, {3, {"The texture", "Blurred along rows", "... and along columns"}}, draw);
}
