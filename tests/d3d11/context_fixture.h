// The fixture for tests of a context's work, which each adapter must carry out.
#pragma once

#include <d3d11_1.h>

#include "object_fixture.h"
#include "support/fixture.h"

namespace weft::test {

using Words = std::vector<uint32_t>;

class ContextTest : public AdapterTest {
 protected:
  struct Unordered {
    ComPtr<ID3D11Buffer> buffer;
    ComPtr<ID3D11UnorderedAccessView> view;
  };

  ContextTest() { check(context.As(&context1)); }

  ComPtr<ID3D11Buffer> makeWords(const Words& contents, UINT bind, UINT misc = 0) {
    const UINT stride = misc & D3D11_RESOURCE_MISC_BUFFER_STRUCTURED ? sizeof(uint32_t) : 0;
    const CD3D11_BUFFER_DESC desc(Bytes(contents).size, bind, D3D11_USAGE_DEFAULT, 0, misc, stride);
    const D3D11_SUBRESOURCE_DATA data = {contents.data()};
    ComPtr<ID3D11Buffer> buffer;
    check(device->CreateBuffer(&desc, &data, &buffer));
    return buffer;
  }

  ComPtr<ID3D11UnorderedAccessView> unorderedView(ID3D11Resource* resource,
                                                  const D3D11_UNORDERED_ACCESS_VIEW_DESC* desc = nullptr) {
    ComPtr<ID3D11UnorderedAccessView> view;
    check(device->CreateUnorderedAccessView(resource, desc, &view));
    return view;
  }

  static D3D11_UNORDERED_ACCESS_VIEW_DESC elements(DXGI_FORMAT format, UINT first, UINT count,
                                                   UINT flags = 0) {
    D3D11_UNORDERED_ACCESS_VIEW_DESC desc = {format, D3D11_UAV_DIMENSION_BUFFER};
    desc.Buffer = {first, count, flags};
    return desc;
  }

  /// A structured buffer of words that start at zero.
  Unordered makeUnordered(UINT count, UINT viewFlags = 0) {
    const auto buffer = makeWords(Words(count), D3D11_BIND_UNORDERED_ACCESS | D3D11_BIND_SHADER_RESOURCE,
                                  D3D11_RESOURCE_MISC_BUFFER_STRUCTURED);
    const auto desc = elements(DXGI_FORMAT_UNKNOWN, 0, count, viewFlags);
    return {buffer, unorderedView(buffer.Get(), &desc)};
  }

  ComPtr<ID3D11ComputeShader> makeCompute(const std::string& source) {
    const auto code = compile(source, "main", "cs_5_0");
    ComPtr<ID3D11ComputeShader> shader;
    check(device->CreateComputeShader(code->GetBufferPointer(), code->GetBufferSize(), nullptr, &shader));
    return shader;
  }

  ComPtr<ID3D11Query> makeQuery(D3D11_QUERY type) {
    const CD3D11_QUERY_DESC desc(type);
    ComPtr<ID3D11Query> query;
    check(device->CreateQuery(&desc, &query));
    return query;
  }

  template <typename T>
  T resultOf(ID3D11Asynchronous* query) {
    T value{};
    HRESULT status = S_FALSE;
    while (status == S_FALSE) status = context->GetData(query, &value, sizeof value, 0);
    check(status);
    return value;
  }

  Words wordsOf(const ComPtr<ID3D11Buffer>& buffer) { return read(buffer.Get()).all<uint32_t>(); }

  ComPtr<ID3D11DeviceContext1> context1;
};

}  // namespace weft::test
