#include "rendering/geometry_stages.h"

#include <thread>

namespace weft::test {

StreamOutput streamingData(BYTE components) { return {{{0, "DATA", 0, 0, components, 0}}}; }

void useGeometryShader(Renderer& renderer, const std::string& source) {
  const ComPtr<ID3DBlob> bytecode = compile(source, "main", "gs_5_0");
  ComPtr<ID3D11GeometryShader> shader;
  check(renderer.device->CreateGeometryShader(bytecode->GetBufferPointer(), bytecode->GetBufferSize(),
                                              nullptr, &shader));
  renderer.context->GSSetShader(shader.Get(), nullptr, 0);
}

void useStreamOutput(Renderer& renderer, const ComPtr<ID3DBlob>& bytecode, const StreamOutput& output) {
  ComPtr<ID3D11GeometryShader> shader;
  check(renderer.device->CreateGeometryShaderWithStreamOutput(
      bytecode->GetBufferPointer(), bytecode->GetBufferSize(), output.entries.data(), output.entries.size(),
      output.strides.data(), output.strides.size(), output.rasterizedStream, nullptr, &shader));
  renderer.context->GSSetShader(shader.Get(), nullptr, 0);
}

void useTessellation(Renderer& renderer, const std::string& source) {
  const ComPtr<ID3DBlob> hullCode = compile(source, "hull", "hs_5_0");
  const ComPtr<ID3DBlob> domainCode = compile(source, "domain", "ds_5_0");
  ComPtr<ID3D11HullShader> hull;
  ComPtr<ID3D11DomainShader> domain;
  check(renderer.device->CreateHullShader(hullCode->GetBufferPointer(), hullCode->GetBufferSize(), nullptr,
                                          &hull));
  check(renderer.device->CreateDomainShader(domainCode->GetBufferPointer(), domainCode->GetBufferSize(),
                                            nullptr, &domain));
  renderer.context->HSSetShader(hull.Get(), nullptr, 0);
  renderer.context->DSSetShader(domain.Get(), nullptr, 0);
}

ComPtr<ID3D11Buffer> makeStreamBuffer(Renderer& renderer, UINT floats) {
  return renderer.makeBuffer(D3D11_BIND_STREAM_OUTPUT | D3D11_BIND_VERTEX_BUFFER,
                             std::vector<float>(floats, kUnwritten));
}

void useStreamBuffers(Renderer& renderer, const std::vector<ID3D11Buffer*>& buffers, UINT offset) {
  renderer.context->SOSetTargets(buffers.size(), buffers.data(),
                                 std::vector<UINT>(buffers.size(), offset).data());
}

std::vector<float> readStream(Renderer& renderer, const ComPtr<ID3D11Buffer>& buffer) {
  std::vector<float> values = renderer.read(buffer.Get()).all<float>();
  while (!values.empty() && values.back() == kUnwritten) values.pop_back();
  return values;
}

std::vector<float> streamDraw(Renderer& renderer, D3D11_PRIMITIVE_TOPOLOGY topology, UINT vertices,
                              UINT instances) {
  const ComPtr<ID3D11Buffer> buffer = makeStreamBuffer(renderer, 1 << 18);
  useStreamBuffers(renderer, {buffer.Get()});
  renderer.context->IASetPrimitiveTopology(topology);
  renderer.context->DrawInstanced(vertices, instances, 0, 0);
  return readStream(renderer, buffer);
}

void runQuery(Renderer& renderer, D3D11_QUERY type, const std::function<void()>& calls, void* result,
              UINT size) {
  const D3D11_QUERY_DESC desc = {type};
  ComPtr<ID3D11Query> query;
  check(renderer.device->CreateQuery(&desc, &query));
  renderer.context->Begin(query.Get());
  calls();
  renderer.context->End(query.Get());
  HRESULT status = S_OK;
  while ((status = renderer.context->GetData(query.Get(), result, size, 0)) == S_FALSE)
    std::this_thread::yield();
  check(status);
}

}  // namespace weft::test
