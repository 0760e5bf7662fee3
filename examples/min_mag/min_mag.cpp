// Direct3D 11: a sampler has one filter for texels larger than a pixel (MAG) and one for smaller ones (MIN).
//
// Each column is one sampler on a chessboard of single texels. Only the MAG filter matters in the first row,
// and only MIN in the second. There, no filter of one level averages all of a pixel's texels, so false
// patterns appear; mips hold those averages.
#include "common/canvas11.h"

using namespace sample;

namespace {

struct Column {
  const char* name;
  D3D11_FILTER filter;
  bool mips;
};
constexpr Column kColumns[] = {{"MIN point, MAG point", D3D11_FILTER_MIN_MAG_MIP_POINT, false},
                               {"MIN point, MAG linear", D3D11_FILTER_MIN_POINT_MAG_LINEAR_MIP_POINT, false},
                               {"MIN linear, MAG point", D3D11_FILTER_MIN_LINEAR_MAG_MIP_POINT, false},
                               {"Linear, with mips", D3D11_FILTER_MIN_MAG_MIP_LINEAR, true}};

constexpr UINT kBoardSize = 8;
constexpr float kTexelsPerPixel[] = {1.0F / 48, 2.125F};

// Mips are left out through the view, because a sampler with MaxLOD 0 would always use its MAG filter.
ComPtr<ID3D11ShaderResourceView> createBoard(const Canvas11& canvas, bool mips) {
  Image board(kBoardSize, kBoardSize);
  for (UINT y = 0; y < kBoardSize; ++y) {
    for (UINT x = y % 2; x < kBoardSize; x += 2) board.at(x, y) = {255, 255, 255};
  }
  // GenerateMips draws the levels, so the texture must be able to be a render target.
  CD3D11_TEXTURE2D_DESC desc(DXGI_FORMAT_R8G8B8A8_UNORM, kBoardSize, kBoardSize);
  desc.BindFlags |= D3D11_BIND_RENDER_TARGET;
  desc.MiscFlags = D3D11_RESOURCE_MISC_GENERATE_MIPS;
  ComPtr<ID3D11Texture2D> texture;
  check(canvas.device->CreateTexture2D(&desc, nullptr, &texture), "CreateTexture2D");
  canvas.context->UpdateSubresource(texture.Get(), 0, nullptr, board.pixels.data(), board.rowPitch(), 0);

  D3D11_SHADER_RESOURCE_VIEW_DESC viewDesc = {desc.Format, D3D11_SRV_DIMENSION_TEXTURE2D};
  viewDesc.Texture2D.MipLevels = mips ? UINT(-1) : 1;
  ComPtr<ID3D11ShaderResourceView> view;
  check(canvas.device->CreateShaderResourceView(texture.Get(), &viewDesc, &view), "CreateShaderResourceView");
  if (mips) canvas.context->GenerateMips(view.Get());
  return view;
}

ComPtr<ID3D11SamplerState> createSampler(ID3D11Device* device, D3D11_FILTER filter) {
  CD3D11_SAMPLER_DESC desc(D3D11_DEFAULT);
  desc.Filter = filter;
  desc.AddressU = desc.AddressV = D3D11_TEXTURE_ADDRESS_WRAP;
  ComPtr<ID3D11SamplerState> sampler;
  check(device->CreateSamplerState(&desc, &sampler), "CreateSamplerState");
  return sampler;
}

Image draw(const Sheet& sheet) {
  const Canvas11 canvas(sheet, SHADER_FILE);
  canvas.context->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP);
  UINT panel = 0;
  for (const float texelsPerPixel : kTexelsPerPixel) {
    const float repeats[4] = {texelsPerPixel * kPanelSize / kBoardSize};
    const auto constants =
        createImmutableBuffer(canvas.device.Get(), D3D11_BIND_CONSTANT_BUFFER, repeats, sizeof repeats);
    canvas.context->PSSetConstantBuffers(0, 1, constants.GetAddressOf());
    for (const Column& column : kColumns) {
      canvas.context->PSSetShaderResources(0, 1, createBoard(canvas, column.mips).GetAddressOf());
      canvas.context->PSSetSamplers(0, 1, createSampler(canvas.device.Get(), column.filter).GetAddressOf());
      canvas.selectPanel(panel++);
      canvas.context->Draw(4, 0);
    }
  }
  return canvas.finish();
}

}  // namespace

int main(int argc, char** argv) {
  Sheet sheet = {.columns = std::size(kColumns)};
  for (const Column& column : kColumns) sheet.titles.emplace_back(column.name);
  sheet.titles.insert(sheet.titles.end(), sheet.columns, "... minified");
  return runLesson(argc, argv, sheet, draw);
}
