// Runs cases on one adapter, through Direct3D 11.
#pragma once

#include <map>

#include "sweep/operands.h"

namespace weft::test::sweep {

/// The HLSL that the case evaluates, with the type of its texture. Equal cases share a shader.
std::string textureType(const Case& test);
std::string instruction(const Case& test);

class SamplerDevice {
 public:
  explicit SamplerDevice(Adapter adapter);

  Results run(const Case& test, const Operands& operands);

  std::string name() const;
  bool isRemoved() const { return FAILED(renderer_.device->GetDeviceRemovedReason()); }

 private:
  ComPtr<ID3D11Resource> makeTexture(const Case& test, const Texture& texture) const;
  void useShader(const Case& test);

  Renderer renderer_;
  std::map<std::string, ComPtr<ID3D11PixelShader>> shaders_;
};

}  // namespace weft::test::sweep
