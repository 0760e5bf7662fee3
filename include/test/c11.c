/* The headers compile as C11, and C calls C++ objects through the same tables. */
#define COBJMACROS
#include <d3d11_4.h>
#include <d3d12.h>
#include <d3dcompiler.h>
#include <dxgi1_6.h>

const GUID* deviceIdFromC(void) { return &IID_ID3D11Device; }

ULONG addRefFromC(IUnknown* object) { return IUnknown_AddRef(object); }
