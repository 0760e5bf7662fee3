// Short ways to bind the stages between the vertex shader and the rasterizer, and to see what leaves them.
#pragma once

#include <functional>

#include "support/renderer.h"

namespace weft::test {

struct StreamOutput {
  std::vector<D3D11_SO_DECLARATION_ENTRY> entries;
  std::vector<UINT> strides;
  UINT rasterizedStream = D3D11_SO_NO_RASTERIZED_STREAM;
};

/// The first components of the output named DATA, to slot 0.
StreamOutput streamingData(BYTE components);

/// The entry point is `main`.
void useGeometryShader(Renderer& renderer, const std::string& source);
/// The same with stream output. `bytecode` may instead be the vertex or domain shader that is bound.
void useStreamOutput(Renderer& renderer, const ComPtr<ID3DBlob>& bytecode, const StreamOutput& output);
/// The entry points are `hull` and `domain`.
void useTessellation(Renderer& renderer, const std::string& source);

/// What a stream output buffer holds where nothing has been written.
constexpr float kUnwritten = -1000;

/// It can be a vertex buffer too.
ComPtr<ID3D11Buffer> makeStreamBuffer(Renderer& renderer, UINT floats);
void useStreamBuffers(Renderer& renderer, const std::vector<ID3D11Buffer*>& buffers, UINT offset = 0);
/// As far as the last float that was written.
std::vector<float> readStream(Renderer& renderer, const ComPtr<ID3D11Buffer>& buffer);

/// Draws into a new buffer in slot 0, and reads that.
std::vector<float> streamDraw(Renderer& renderer, D3D11_PRIMITIVE_TOPOLOGY topology, UINT vertices,
                              UINT instances = 1);

/// Waits for the result of a query around some calls.
void runQuery(Renderer& renderer, D3D11_QUERY type, const std::function<void()>& calls, void* result,
              UINT size);

template <typename Result>
Result measure(Renderer& renderer, D3D11_QUERY type, const std::function<void()>& calls) {
  Result result{};
  runQuery(renderer, type, calls, &result, sizeof result);
  return result;
}

constexpr D3D11_PRIMITIVE_TOPOLOGY patchList(UINT controlPoints) {
  return static_cast<D3D11_PRIMITIVE_TOPOLOGY>(D3D11_PRIMITIVE_TOPOLOGY_1_CONTROL_POINT_PATCHLIST +
                                               controlPoints - 1);
}

}  // namespace weft::test
