// A Direct3D 11 device with short ways to make, bind and read back what tests need.
#pragma once

#include <d3d11.h>
#include <wrl/client.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "support/adapters.h"

namespace weft::test {

using Microsoft::WRL::ComPtr;
using Float4 = std::array<float, 4>;
using Uint4 = std::array<uint32_t, 4>;

/// Throws, which fails the test, if `result` is a failure.
void check(HRESULT result, const char* file = __builtin_FILE(), int line = __builtin_LINE());

/// Throws the compiler's messages if the source does not compile.
ComPtr<ID3DBlob> compile(const std::string& source, const char* entry, const char* profile);

/// The memory of a value, an array or a vector, borrowed for the length of a call.
struct Bytes {
  Bytes() = default;
  template <typename T>
  Bytes(const std::vector<T>& values) : data(values.data()), size(values.size() * sizeof(T)) {}
  template <typename T>
    requires std::is_trivially_copyable_v<T>
  Bytes(const T& value) : data(&value), size(sizeof value) {}

  const void* data = nullptr;
  UINT size = 0;
};

/// A subresource that was read back, tightly packed. A buffer is one row of bytes, and the texels of a
/// compressed texture are its blocks.
struct Image {
  UINT width = 0;
  UINT height = 0;
  UINT texelBytes = 0;
  std::vector<uint8_t> bytes;

  template <typename T = Float4>
  T at(UINT x, UINT y = 0) const {
    T value;
    std::memcpy(&value, address(x, y, sizeof value), sizeof value);
    return value;
  }
  template <typename T = Float4>
  std::vector<T> all() const {
    std::vector<T> values(bytes.size() / sizeof(T));
    std::memcpy(values.data(), bytes.data(), values.size() * sizeof(T));
    return values;
  }
  /// Throws unless `size` bytes from the texel on lie inside the image.
  const uint8_t* address(UINT x, UINT y, size_t size) const;
};

/// The bytes in a texel, or in a block of a compressed format.
UINT texelBytes(DXGI_FORMAT format);

struct Target {
  ComPtr<ID3D11Texture2D> texture;
  ComPtr<ID3D11RenderTargetView> view;
  ComPtr<ID3D11ShaderResourceView> shaderView;
};

struct DepthTarget {
  ComPtr<ID3D11Texture2D> texture;
  ComPtr<ID3D11DepthStencilView> view;
};

/// What the standard vertex shader takes, and hands on as SV_Position and COLOR.
struct Vertex {
  Float4 position = {};
  Float4 color = {1, 1, 1, 1};
};

/// The make calls only create; the use calls also bind. Every call throws if Direct3D reports a failure.
class Renderer {
 public:
  /// The context starts in Direct3D's default state.
  explicit Renderer(Adapter adapter);
  ~Renderer();

  ComPtr<ID3D11Buffer> makeBuffer(UINT bindFlags, Bytes contents, D3D11_USAGE usage = D3D11_USAGE_DEFAULT);
  /// `subresources` is empty, or holds the tightly packed texels of each.
  ComPtr<ID3D11Texture2D> makeTexture(const D3D11_TEXTURE2D_DESC& desc,
                                      const std::vector<Bytes>& subresources = {});
  /// A shader resource of one level.
  ComPtr<ID3D11Texture2D> makeTexture(UINT width, UINT height, DXGI_FORMAT format, Bytes texels);
  ComPtr<ID3D11ShaderResourceView> makeView(ID3D11Resource* resource,
                                            const D3D11_SHADER_RESOURCE_VIEW_DESC* desc = nullptr);
  /// Cleared to zero.
  Target makeTarget(UINT width, UINT height, DXGI_FORMAT format = DXGI_FORMAT_R32G32B32A32_FLOAT);
  /// Cleared to depth 1 and stencil 0.
  DepthTarget makeDepthTarget(UINT width, UINT height, DXGI_FORMAT format);

  /// Makes `target` the only output, with a viewport that covers it.
  void useTarget(UINT width, UINT height, DXGI_FORMAT format = DXGI_FORMAT_R32G32B32A32_FLOAT);
  /// Binds a new `depthTarget` beside `target`.
  void useDepthTarget(DXGI_FORMAT format = DXGI_FORMAT_D32_FLOAT);
  void useViewport(const D3D11_VIEWPORT& viewport);

  /// The entry point of each shader is `main`. The layout is unbound if `elements` is empty.
  void useVertexShader(const std::string& source, const std::vector<D3D11_INPUT_ELEMENT_DESC>& elements = {});
  void usePixelShader(const std::string& source);
  /// Shaders that draw each Vertex in its colour, triangle lists, and no culling.
  void useStandardPipeline();

  void useState(const D3D11_RASTERIZER_DESC& desc);
  void useState(const D3D11_DEPTH_STENCIL_DESC& desc, UINT stencilReference = 0);
  void useState(const D3D11_BLEND_DESC& desc, const Float4& factor = {1, 1, 1, 1}, UINT sampleMask = ~0U);
  /// Blending that adds each fragment to every target.
  void useAddition();

  void useVertices(UINT slot, Bytes contents, UINT stride, UINT offset = 0);
  void useIndices(Bytes contents, DXGI_FORMAT format, UINT offset = 0);
  // These bind to both the vertex and the pixel stage.
  void useConstants(Bytes contents, UINT slot = 0);
  void useTexture(ID3D11Resource* resource, UINT slot = 0,
                  const D3D11_SHADER_RESOURCE_VIEW_DESC* desc = nullptr);
  void useSampler(const D3D11_SAMPLER_DESC& desc, UINT slot = 0);

  /// The vertex at a position in pixels of `target`; exact if its sides are powers of two.
  Vertex at(float x, float y, const Float4& color = {1, 1, 1, 1}, float z = 0.5F) const;
  void draw(const std::vector<Vertex>& vertices,
            D3D11_PRIMITIVE_TOPOLOGY topology = D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
  /// Covers the viewport with one clockwise triangle.
  void fill(const Float4& color = {1, 1, 1, 1}, float z = 0.5F);
  void clear(const Float4& color = {});

  /// Copies a buffer, or a subresource of a 2D texture, through a staging resource.
  Image read(ID3D11Resource* resource, UINT subresource = 0);
  Image read() { return read(target.texture.Get()); }
  /// The red channel of `target`, in its default format, as a word for each row: '.' for 0, a digit for 1 to
  /// 9, and '?' for anything else.
  std::string picture();

  ComPtr<ID3D11Device> device;
  ComPtr<ID3D11DeviceContext> context;
  Target target;
  DepthTarget depthTarget;

 private:
  UINT width_ = 0;
  UINT height_ = 0;
};

/// Direct3D's default rasterizer state, but with no culling.
D3D11_RASTERIZER_DESC noCulling();
/// The same equation for colour and alpha, on every target.
D3D11_BLEND_DESC blending(D3D11_BLEND source, D3D11_BLEND destination,
                          D3D11_BLEND_OP op = D3D11_BLEND_OP_ADD);
D3D11_SAMPLER_DESC sampling(D3D11_FILTER filter,
                            D3D11_TEXTURE_ADDRESS_MODE mode = D3D11_TEXTURE_ADDRESS_CLAMP);

}  // namespace weft::test
