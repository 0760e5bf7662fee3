// Taking parts out of a container and putting them in, without reading its program.
#pragma once

#include <optional>

#include "shader/bytes.h"

namespace weft::shader {

/// The values of D3D_BLOB_PART.
enum class Part : uint32_t {
  InputSignature,
  OutputSignature,
  InputAndOutputSignatures,
  PatchConstantSignature,
  AllSignatures,
  DebugInfo,
  LegacyShader,
  XnaPrepassShader,
  XnaShader,
  Pdb,
  PrivateData,
  RootSignature,
  DebugName,
  FirstTest = 0x8000,
  LastTest = 0x8003,
};

bool isPart(uint32_t number);

/// Signatures come in a container of their own, and other parts bare. Nothing if the container lacks the
/// part.
std::optional<Bytes> getPart(ByteSpan container, Part part);

/// The container with new contents, as getPart() gives them, for its private data, debug name or root
/// signature.
Bytes setPart(ByteSpan container, Part part, ByteSpan contents);

/// Microsoft's compiler adds a Direct3D 9 program to a shader for a level_9 target. Weft's adds only a mark.
Bytes markLevel9(ByteSpan container, uint32_t minor);

/// 1 or 3 if the shader was compiled for feature level 9_1 or 9_3, by either compiler; otherwise 0.
uint32_t level9Of(ByteSpan container);

/// The values of D3DCOMPILER_STRIP_FLAGS.
enum StripFlag : uint32_t {
  kStripReflection = 1 << 0,
  kStripDebugInfo = 1 << 1,
  kStripPrivateData = 1 << 3,
  kStripRootSignature = 1 << 4,
};

Bytes strip(ByteSpan container, uint32_t flags);

}  // namespace weft::shader
