/* What Microsoft's d3dcompiler.h has and mingw-w64's lacks. Include <d3dcompiler.h> rather than this file. */
#pragma once

#define D3DCOMPILE_SECDATA_MERGE_UAV_SLOTS 0x1
#define D3DCOMPILE_SECDATA_PRESERVE_TEMPLATE_SLOTS 0x2
#define D3DCOMPILE_SECDATA_REQUIRE_TEMPLATE_MATCH 0x4

#ifdef __cplusplus
extern "C" {
#endif

HRESULT WINAPI D3DSetBlobPart(const void* data, SIZE_T size, D3D_BLOB_PART part, UINT flags,
                              const void* contents, SIZE_T contentsSize, ID3DBlob** blob);

#ifdef __cplusplus
}
#endif
