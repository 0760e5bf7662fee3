#include "sweep/sampler_device.h"

#include <fmt/format.h>

namespace weft::test::sweep {
namespace {

/// The bits of a NaN, so that a pixel that is never drawn is outside every range.
constexpr float kUndrawn = 0x7FC00000;

std::string firstOf(const char* vector, size_t count) {
  return fmt::format("{}.{}", vector, std::string_view("xyzw", count));
}

D3D11_SHADER_RESOURCE_VIEW_DESC describeView(const Case& test) {
  constexpr D3D11_SRV_DIMENSION kDimensions[] = {
      D3D11_SRV_DIMENSION_TEXTURE1D,       D3D11_SRV_DIMENSION_TEXTURE1DARRAY,
      D3D11_SRV_DIMENSION_TEXTURE2D,       D3D11_SRV_DIMENSION_TEXTURE2DARRAY,
      D3D11_SRV_DIMENSION_TEXTURE3D,       D3D11_SRV_DIMENSION_TEXTURECUBE,
      D3D11_SRV_DIMENSION_TEXTURECUBEARRAY};
  return CD3D11_SHADER_RESOURCE_VIEW_DESC(kDimensions[static_cast<size_t>(test.shape)],
                                          test.format->view.format, test.firstLevel, test.viewLevels(),
                                          test.firstLayer, test.viewElements());
}

}  // namespace

std::string textureType(const Case& test) {
  return fmt::format("{}<{}>", kShapeNames[static_cast<size_t>(test.shape)],
                     test.compares() ? "float" : test.format->view.hlslType());
}

std::string instruction(const Case& test) {
  const size_t count = test.components() + (test.isArray() ? 1 : 0);
  const std::string at = firstOf("at", count);
  std::string offset = test.offset == Offset::PerPixel ? ", whole.xy" : "";
  if (test.offset == Offset::Literal) {
    const Int3 texels = test.literalOffset();
    offset =
        fmt::format(", int{}({})", test.axes(), fmt::join(texels.data(), texels.data() + test.axes(), ", "));
  }
  constexpr const char* kChannels[] = {"Red", "Green", "Blue", "Alpha"};
  switch (test.operation) {
    case Operation::Load: return fmt::format("Load({}{})", firstOf("whole", count + 1), offset);
    case Operation::Sample: return fmt::format("Sample(s, {}{})", at, offset);
    case Operation::Bias: return fmt::format("SampleBias(s, {}, scalar{})", at, offset);
    case Operation::Level: return fmt::format("SampleLevel(s, {}, scalar{})", at, offset);
    case Operation::Grad:
      return fmt::format("SampleGrad(s, {}, {}, {}{})", at, firstOf("dx", test.components()),
                         firstOf("dy", test.components()), offset);
    case Operation::Compare: return fmt::format("SampleCmp(s, {}, scalar{})", at, offset);
    case Operation::CompareLevelZero: return fmt::format("SampleCmpLevelZero(s, {}, scalar{})", at, offset);
    case Operation::Gather: return fmt::format("Gather{}(s, {}{})", kChannels[test.channel], at, offset);
    default: return fmt::format("GatherCmpRed(s, {}, scalar{})", at, offset);
  }
}

SamplerDevice::SamplerDevice(Adapter adapter) : renderer_(adapter) {
  renderer_.useTarget(kTargetWidth, kTargetHeight, DXGI_FORMAT_R32G32B32A32_UINT);
  renderer_.useStandardPipeline();
}

std::string SamplerDevice::name() const {
  ComPtr<IDXGIDevice> device;
  check(renderer_.device.As(&device));
  ComPtr<IDXGIAdapter> adapter;
  check(device->GetAdapter(&adapter));
  DXGI_ADAPTER_DESC desc;
  check(adapter->GetDesc(&desc));
  std::string text;
  for (const WCHAR* letter = desc.Description; *letter != 0; ++letter) text += static_cast<char>(*letter);
  return text;
}

ComPtr<ID3D11Resource> SamplerDevice::makeTexture(const Case& test, const Texture& texture) const {
  std::vector<D3D11_SUBRESOURCE_DATA> data;
  for (const Subresource& image : texture)
    data.push_back({image.bytes.data(), image.rowPitch, image.slicePitch});
  const bool isDepth = test.format->isDepth();
  const DXGI_FORMAT format = isDepth ? test.format->depthStorage : test.format->view.format;
  const UINT binds = D3D11_BIND_SHADER_RESOURCE | (isDepth ? D3D11_BIND_DEPTH_STENCIL : 0);
  const UINT flags = (test.isCube() ? D3D11_RESOURCE_MISC_TEXTURECUBE : 0) |
                     (test.resourceClamp > 0 ? D3D11_RESOURCE_MISC_RESOURCE_CLAMP : 0);
  const auto [width, height, depth] = test.size;
  ID3D11Device* device = renderer_.device.Get();
  if (test.axes() == 1) {
    const CD3D11_TEXTURE1D_DESC desc(format, width, test.layers, test.levels, binds, D3D11_USAGE_DEFAULT, 0,
                                     flags);
    ComPtr<ID3D11Texture1D> made;
    check(device->CreateTexture1D(&desc, data.data(), &made));
    return made;
  }
  if (test.axes() == 2) {
    const CD3D11_TEXTURE2D_DESC desc(format, width, height, test.layers, test.levels, binds,
                                     D3D11_USAGE_DEFAULT, 0, 1, 0, flags);
    ComPtr<ID3D11Texture2D> made;
    check(device->CreateTexture2D(&desc, data.data(), &made));
    return made;
  }
  const CD3D11_TEXTURE3D_DESC desc(format, width, height, depth, test.levels, binds, D3D11_USAGE_DEFAULT, 0,
                                   flags);
  ComPtr<ID3D11Texture3D> made;
  check(device->CreateTexture3D(&desc, data.data(), &made));
  return made;
}

void SamplerDevice::useShader(const Case& test) {
  const std::string source =
      fmt::format(R"(
    {} map;
    {} s;
    cbuffer Inputs {{ uint4 inputs[{}]; }};
    uint4 main(float4 position : SV_Position) : SV_Target {{
      uint first = 4 * (uint(position.y) * {} + uint(position.x));
      float4 at = asfloat(inputs[first]);
      float3 dx = asfloat(inputs[first + 1].xyz);
      float scalar = asfloat(inputs[first + 1].w);
      float3 dy = asfloat(inputs[first + 2].xyz);
      int4 whole = asint(inputs[first + 3]);
      return asuint(map.{});
    }})",
                  textureType(test), test.compares() ? "SamplerComparisonState" : "SamplerState",
                  4 * kSamples, kTargetWidth, instruction(test));
  ComPtr<ID3D11PixelShader>& shader = shaders_[source];
  if (!shader) {
    const ComPtr<ID3DBlob> code = compile(source, "main", "ps_5_0");
    check(renderer_.device->CreatePixelShader(code->GetBufferPointer(), code->GetBufferSize(), nullptr,
                                              &shader));
  }
  renderer_.context->PSSetShader(shader.Get(), nullptr, 0);
}

Results SamplerDevice::run(const Case& test, const Operands& operands) {
  const ComPtr<ID3D11Resource> texture = makeTexture(test, operands.texture);
  if (test.resourceClamp > 0) renderer_.context->SetResourceMinLOD(texture.Get(), test.resourceClamp);
  const D3D11_SHADER_RESOURCE_VIEW_DESC view = describeView(test);
  renderer_.useTexture(texture.Get(), 0, &view);
  renderer_.useSampler(test.sampler);
  renderer_.useConstants(operands.inputs);
  useShader(test);
  renderer_.clear({kUndrawn, kUndrawn, kUndrawn, kUndrawn});
  renderer_.fill();
  const auto results = renderer_.read().at<Results>(0);
  const auto bits = static_cast<uint32_t>(kUndrawn);
  if (std::ranges::count(results, Uint4{bits, bits, bits, bits}) == kSamples)
    throw std::runtime_error("The draw was dropped.");
  return results;
}

}  // namespace weft::test::sweep
