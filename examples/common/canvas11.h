// The start and the end of a short Direct3D 11 example.
#pragma once

#include "common/direct3d.h"
#include "common/lesson.h"

namespace sample {

/// A device, with a cleared render target bound, and with vertexMain and pixelMain of an HLSL file.
class Canvas11 {
 public:
  Canvas11(const Sheet& sheet, const std::string& shaderFile);

  /// Points the viewport at a panel.
  void selectPanel(UINT panel) const;
  /// Waits for the drawing, and returns the picture.
  Image finish() const { return readBack(device.Get(), target_.Get()); }

  ComPtr<ID3D11Device> device;
  ComPtr<ID3D11DeviceContext> context;
  ComPtr<ID3DBlob> vertexCode;  ///< For making an input layout.

 private:
  Sheet sheet_;
  ComPtr<ID3D11Texture2D> target_;
};

}  // namespace sample
