// The calls of d3dcompiler.h that take bytecode apart and put it together.
#include <d3dcompiler.h>

#include "api/com/arguments.h"
#include "api/com/guard.h"
#include "api/d3dcompiler/blob.h"
#include "shader/disassembly.h"
#include "shader/parts.h"

namespace weft::d3dcompiler {
namespace {

using shader::Part;

static_assert(static_cast<UINT>(Part::DebugName) == D3D_BLOB_DEBUG_NAME);
static_assert(UINT{shader::kStripRootSignature} == D3DCOMPILER_STRIP_ROOT_SIGNATURE);
static_assert(shader::kDisassembleHexLiterals == D3D_DISASM_PRINT_HEX_LITERALS);

ID3DBlob*& output(ID3DBlob** blob) { return com::required(blob, "pointer that receives the blob"); }

Part checkedPart(uint32_t number, UINT flags) {
  if (!shader::isPart(number)) failInvalid("There is no blob part {}.", number);
  if (flags != 0) failInvalid("The flags are {:#x}, but must be 0.", flags);
  return static_cast<Part>(number);
}

HRESULT getPart(const char* call, const void* data, size_t size, uint32_t number, UINT flags,
                ID3DBlob** blob) {
  return guardBytecode(call, [&] {
    ID3DBlob*& result = output(blob);
    const std::optional<shader::Bytes> part =
        shader::getPart(bytesOf(data, size), checkedPart(number, flags));
    result = part ? makeBlob(*part) : nullptr;
    if (!part) report(call, fmt::format("The bytecode does not have blob part {}.", number));
    return part ? S_OK : E_FAIL;
  });
}

}  // namespace

WEFT_EXPORT HRESULT D3DGetBlobPart(const void* data, SIZE_T size, D3D_BLOB_PART part, UINT flags,
                                   ID3DBlob** blob) {
  return getPart("D3DGetBlobPart", data, size, com::number(part), flags, blob);
}

WEFT_EXPORT HRESULT D3DGetInputSignatureBlob(const void* data, SIZE_T size, ID3DBlob** blob) {
  return getPart("D3DGetInputSignatureBlob", data, size, D3D_BLOB_INPUT_SIGNATURE_BLOB, 0, blob);
}

WEFT_EXPORT HRESULT D3DGetOutputSignatureBlob(const void* data, SIZE_T size, ID3DBlob** blob) {
  return getPart("D3DGetOutputSignatureBlob", data, size, D3D_BLOB_OUTPUT_SIGNATURE_BLOB, 0, blob);
}

WEFT_EXPORT HRESULT D3DGetInputAndOutputSignatureBlob(const void* data, SIZE_T size, ID3DBlob** blob) {
  return getPart("D3DGetInputAndOutputSignatureBlob", data, size, D3D_BLOB_INPUT_AND_OUTPUT_SIGNATURE_BLOB, 0,
                 blob);
}

WEFT_EXPORT HRESULT D3DGetDebugInfo(const void* data, SIZE_T size, ID3DBlob** blob) {
  return getPart("D3DGetDebugInfo", data, size, D3D_BLOB_DEBUG_INFO, 0, blob);
}

WEFT_EXPORT HRESULT D3DSetBlobPart(const void* data, SIZE_T size, D3D_BLOB_PART part, UINT flags,
                                   const void* contents, SIZE_T contentsSize, ID3DBlob** blob) {
  return guardBytecode("D3DSetBlobPart", [&] {
    ID3DBlob*& result = output(blob);
    result = makeBlob(shader::setPart(bytesOf(data, size), checkedPart(com::number(part), flags),
                                      bytesOf(contents, contentsSize)));
  });
}

WEFT_EXPORT HRESULT D3DStripShader(const void* data, SIZE_T size, UINT flags, ID3DBlob** blob) {
  const HRESULT status = guardBytecode("D3DStripShader", [&] {
    ID3DBlob*& result = output(blob);
    result = makeBlob(shader::strip(bytesOf(data, size), flags));
  });
  return blob ? status : E_FAIL;
}

WEFT_EXPORT HRESULT D3DDisassemble(const void* data, SIZE_T size, UINT flags, const char* comments,
                                   ID3DBlob** text) {
  com::clearOutput(text);
  return com::guard("D3DDisassemble", [&] {
    ID3DBlob*& result = output(text);
    result = makeTextBlob(shader::disassemble(bytesOf(data, size), flags, comments ? comments : ""));
  });
}

WEFT_EXPORT HRESULT D3DLoadModule(const void*, SIZE_T, ID3D11Module** module) {
  com::clearOutput(module);
  return com::notImplemented("D3DLoadModule", "shader libraries");
}

}  // namespace weft::d3dcompiler
