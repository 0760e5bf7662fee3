// Which usages, bind flags, CPU access and options go together (§5.3).
#include "api/d3d11/resource_rules.h"

#include "api/d3d11/feature_level.h"
#include "core/view_shape.h"

namespace weft::d3d11 {
namespace {

constexpr UINT kOutputBinds = D3D11_BIND_STREAM_OUTPUT | D3D11_BIND_RENDER_TARGET | D3D11_BIND_DEPTH_STENCIL |
                              D3D11_BIND_UNORDERED_ACCESS;
constexpr UINT kShaderBinds = D3D11_BIND_SHADER_RESOURCE | D3D11_BIND_UNORDERED_ACCESS;
constexpr UINT kTextureBinds = kShaderBinds | D3D11_BIND_RENDER_TARGET | D3D11_BIND_DEPTH_STENCIL;
constexpr UINT kBufferBinds = kShaderBinds | D3D11_BIND_VERTEX_BUFFER | D3D11_BIND_INDEX_BUFFER |
                              D3D11_BIND_CONSTANT_BUFFER | D3D11_BIND_STREAM_OUTPUT |
                              D3D11_BIND_RENDER_TARGET;
constexpr UINT kBufferOptions = D3D11_RESOURCE_MISC_DRAWINDIRECT_ARGS |
                                D3D11_RESOURCE_MISC_BUFFER_ALLOW_RAW_VIEWS |
                                D3D11_RESOURCE_MISC_BUFFER_STRUCTURED;
constexpr UINT kTextureOptions =
    D3D11_RESOURCE_MISC_GENERATE_MIPS | D3D11_RESOURCE_MISC_TEXTURECUBE | D3D11_RESOURCE_MISC_RESOURCE_CLAMP;
constexpr UINT kSharingOptions = D3D11_RESOURCE_MISC_SHARED | D3D11_RESOURCE_MISC_SHARED_KEYEDMUTEX |
                                 D3D11_RESOURCE_MISC_SHARED_NTHANDLE | D3D11_RESOURCE_MISC_GDI_COMPATIBLE;
constexpr UINT kConstantBytes = 16;

void validateUsage(const ResourceFlags& flags) {
  switch (flags.usage) {
    case D3D11_USAGE_DEFAULT:
    case D3D11_USAGE_IMMUTABLE:
      if (flags.cpuAccess)
        failInvalid("CPUAccessFlags is {:#x}; it must be 0 unless the usage is DYNAMIC or STAGING.",
                    flags.cpuAccess);
      if (flags.usage == D3D11_USAGE_DEFAULT) return;
      break;
    case D3D11_USAGE_DYNAMIC:
      if (flags.cpuAccess != D3D11_CPU_ACCESS_WRITE)
        failInvalid("CPUAccessFlags is {:#x}; a DYNAMIC resource needs exactly D3D11_CPU_ACCESS_WRITE.",
                    flags.cpuAccess);
      break;
    case D3D11_USAGE_STAGING:
      if (!flags.cpuAccess || (flags.cpuAccess & ~(D3D11_CPU_ACCESS_READ | D3D11_CPU_ACCESS_WRITE))) {
        failInvalid(
            "CPUAccessFlags is {:#x}; a STAGING resource needs D3D11_CPU_ACCESS_READ, _WRITE or both.",
            flags.cpuAccess);
      }
      if (flags.bind) failInvalid("BindFlags is {:#x}; it must be 0 for a STAGING resource.", flags.bind);
      return;
    default: failInvalid("Usage is {}, which is no D3D11_USAGE.", flags.usage);
  }
  if (!flags.bind || (flags.bind & kOutputBinds)) {
    failInvalid(
        "BindFlags is {:#x}; an IMMUTABLE or DYNAMIC resource must be bound as an input, and as no output.",
        flags.bind);
  }
}

void validateBuffer(const core::ResourceDesc& shape, const ResourceFlags& flags) {
  if (flags.bind & ~kBufferBinds)
    failInvalid("BindFlags has {:#x}, which a buffer cannot have.", flags.bind & ~kBufferBinds);
  if (flags.misc & ~kBufferOptions)
    failInvalid("MiscFlags has {:#x}, which a buffer cannot have.", flags.misc & ~kBufferOptions);
  if (flags.bind & D3D11_BIND_CONSTANT_BUFFER) {
    if (flags.bind != D3D11_BIND_CONSTANT_BUFFER)
      failInvalid("BindFlags is {:#x}; a constant buffer can have no other bind flag.", flags.bind);
    if (shape.width % kConstantBytes != 0)
      failInvalid("ByteWidth is {}; a constant buffer's must be a multiple of {}.", shape.width,
                  kConstantBytes);
  }
  if ((flags.misc & D3D11_RESOURCE_MISC_BUFFER_ALLOW_RAW_VIEWS) && !(flags.bind & kShaderBinds)) {
    failInvalid("BindFlags is {:#x}; raw views need SHADER_RESOURCE or UNORDERED_ACCESS.", flags.bind);
  }
}

void validateCube(const core::ResourceDesc& shape) {
  if (shape.dimension != core::Dimension::Texture2D || shape.width != shape.height ||
      shape.arraySize < core::kCubeFaces) {
    failInvalid("The texture is {}x{} with ArraySize {}; a cube needs at least {} square 2D slices.",
                shape.width, shape.height, shape.arraySize, core::kCubeFaces);
  }
}

void validateTexture(const core::ResourceDesc& shape, const ResourceFlags& flags) {
  constexpr UINT kMipBinds = D3D11_BIND_SHADER_RESOURCE | D3D11_BIND_RENDER_TARGET;
  if (flags.bind & ~kTextureBinds)
    failInvalid("BindFlags has {:#x}, which a texture cannot have.", flags.bind & ~kTextureBinds);
  if (flags.misc & ~kTextureOptions)
    failInvalid("MiscFlags has {:#x}, which a texture cannot have.", flags.misc & ~kTextureOptions);
  if ((flags.misc & D3D11_RESOURCE_MISC_GENERATE_MIPS) && (flags.bind & kMipBinds) != kMipBinds) {
    failInvalid("BindFlags is {:#x}; GENERATE_MIPS needs both SHADER_RESOURCE and RENDER_TARGET.",
                flags.bind);
  }
  if (flags.usage == D3D11_USAGE_DYNAMIC && (shape.mipLevels != 1 || shape.arraySize != 1)) {
    failInvalid("MipLevels is {} and ArraySize is {}; both must be 1 for a DYNAMIC texture.", shape.mipLevels,
                shape.arraySize);
  }
  if (shape.sampleCount > 1 &&
      (flags.usage != D3D11_USAGE_DEFAULT || (flags.misc & D3D11_RESOURCE_MISC_TEXTURECUBE))) {
    failInvalid(
        "SampleDesc.Count is {}; a multisampled texture must have DEFAULT usage, and cannot be a cube.",
        shape.sampleCount);
  }
  if (flags.misc & D3D11_RESOURCE_MISC_TEXTURECUBE) validateCube(shape);
}

}  // namespace

void validateResource(const core::ResourceDesc& shape, const ResourceFlags& flags, D3D_FEATURE_LEVEL level) {
  validateUsage(flags);
  if ((flags.misc & D3D11_RESOURCE_MISC_SHARED) && (flags.misc & D3D11_RESOURCE_MISC_SHARED_KEYEDMUTEX))
    failInvalid("MiscFlags has both SHARED and SHARED_KEYEDMUTEX, which exclude each other.");
  if (flags.misc & kSharingOptions) failNotImplemented("shared and GDI-compatible resources");
  if (shape.dimension == core::Dimension::Buffer) {
    validateBuffer(shape, flags);
  } else {
    validateTexture(shape, flags);
  }
  checkLevel(shape, flags, level);
  core::validate(shape);
}

void validateStructure(const D3D11_BUFFER_DESC& desc) {
  if (!(desc.MiscFlags & D3D11_RESOURCE_MISC_BUFFER_STRUCTURED)) return;
  if (desc.MiscFlags & (D3D11_RESOURCE_MISC_BUFFER_ALLOW_RAW_VIEWS | D3D11_RESOURCE_MISC_DRAWINDIRECT_ARGS)) {
    failInvalid("MiscFlags is {:#x}; a structured buffer cannot allow raw views or hold draw arguments.",
                desc.MiscFlags);
  }
  if (desc.BindFlags & ~kShaderBinds)
    failInvalid("BindFlags is {:#x}; a structured buffer allows only SHADER_RESOURCE and UNORDERED_ACCESS.",
                desc.BindFlags);
  const UINT stride = desc.StructureByteStride;
  if (stride == 0 || stride % sizeof(uint32_t) != 0 ||
      stride > D3D11_REQ_MULTI_ELEMENT_STRUCTURE_SIZE_IN_BYTES || desc.ByteWidth % stride != 0) {
    failInvalid(
        "StructureByteStride is {}; it must be a multiple of 4, from 4 to {}, that divides ByteWidth ({}).",
        stride, D3D11_REQ_MULTI_ELEMENT_STRUCTURE_SIZE_IN_BYTES, desc.ByteWidth);
  }
}

}  // namespace weft::d3d11
