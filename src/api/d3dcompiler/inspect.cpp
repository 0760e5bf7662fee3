// The calls of d3dcompiler.h that take bytecode apart, and those that Weft lacks.
#include <d3dcompiler.h>

#include "api/com/guard.h"
#include "api/d3dcompiler/blob.h"
#include "base/error.h"
#include "shader/dxbc.h"
#include "shader/listing.h"
#include "shader/root_signature.h"

namespace weft::d3dcompiler {
namespace {

template <typename Output>
HRESULT lacks(const char* call, const char* feature, Output** output) {
  com::clearOutput(output);
  return com::notImplemented(call, feature);
}

constexpr const char* kOtherParts = "blob parts other than the input signature and the root signature";

}  // namespace

WEFT_EXPORT HRESULT D3DGetInputSignatureBlob(const void* data, SIZE_T size, ID3DBlob** blob) {
  com::clearOutput(blob);
  return com::guard("D3DGetInputSignatureBlob", [&] {
    if (!blob) failInvalid("The pointer that receives the blob is null.");
    const std::vector<uint8_t> bytes =
        shader::writeInputSignature(shader::readInputSignature(bytesOf(data, size)));
    *blob = makeBlob(bytes.data(), bytes.size());
  });
}

WEFT_EXPORT HRESULT D3DGetBlobPart(const void* data, SIZE_T size, D3D_BLOB_PART part, UINT /*flags*/,
                                   ID3DBlob** blob) {
  if (part == D3D_BLOB_INPUT_SIGNATURE_BLOB) return D3DGetInputSignatureBlob(data, size, blob);
  if (part != D3D_BLOB_ROOT_SIGNATURE) return lacks("D3DGetBlobPart", kOtherParts, blob);
  com::clearOutput(blob);
  return com::guard("D3DGetBlobPart", [&] {
    if (!blob) failInvalid("The pointer that receives the blob is null.");
    const std::vector<uint8_t> bytes =
        shader::writeRootSignature(shader::readRootSignature(bytesOf(data, size)));
    *blob = makeBlob(bytes.data(), bytes.size());
  });
}

WEFT_EXPORT HRESULT D3DDisassemble(const void* data, SIZE_T size, UINT flags, const char* comments,
                                   ID3DBlob** text) {
  if (flags != 0) return lacks("D3DDisassemble", "disassembly flags", text);
  com::clearOutput(text);
  return com::guard("D3DDisassemble", [&] {
    if (!text) failInvalid("The pointer that receives the blob is null.");
    *text = makeTextBlob((comments ? comments : "") + shader::listing(shader::readDxbc(bytesOf(data, size))));
  });
}

WEFT_EXPORT HRESULT D3DGetOutputSignatureBlob(const void*, SIZE_T, ID3DBlob** blob) {
  return lacks("D3DGetOutputSignatureBlob", kOtherParts, blob);
}

WEFT_EXPORT HRESULT D3DGetInputAndOutputSignatureBlob(const void*, SIZE_T, ID3DBlob** blob) {
  return lacks("D3DGetInputAndOutputSignatureBlob", kOtherParts, blob);
}

WEFT_EXPORT HRESULT D3DGetDebugInfo(const void*, SIZE_T, ID3DBlob** blob) {
  return lacks("D3DGetDebugInfo", kOtherParts, blob);
}

WEFT_EXPORT HRESULT D3DStripShader(const void*, SIZE_T, UINT, ID3DBlob** blob) {
  return lacks("D3DStripShader", "stripping shaders", blob);
}

WEFT_EXPORT HRESULT D3DReflect(const void*, SIZE_T, REFIID, void** reflector) {
  return lacks("D3DReflect", "the reflection interfaces", reflector);
}

WEFT_EXPORT HRESULT D3DPreprocess(const void*, SIZE_T, const char*, const D3D_SHADER_MACRO*, ID3DInclude*,
                                  ID3DBlob** text, ID3DBlob** messages) {
  com::clearOutput(messages);
  return lacks("D3DPreprocess", "preprocessing to text", text);
}

WEFT_EXPORT HRESULT D3DLoadModule(const void*, SIZE_T, ID3D11Module** module) {
  return lacks("D3DLoadModule", "shader libraries", module);
}

}  // namespace weft::d3dcompiler
