// The headers compile as C++17, under the spellings that Windows programs use.
#include <D3Dcompiler.h>
#include <DirectXMath.h>
#include <Windows.h>
#include <WindowsX.h>
#include <comdef.h>
#include <crtdbg.h>
#include <d3d11_4.h>
#include <d3dx12.h>
#include <dwmapi.h>
#include <dxgi1_6.h>
#include <dxgidebug.h>
#include <shellapi.h>
#include <tchar.h>
#include <wrl.h>
#include <xinput.h>

D3D12_HEAP_TYPE heapTypeThroughTemporary() {
  return (&CD3DX12_HEAP_PROPERTIES(D3D12_HEAP_TYPE_UPLOAD))->Type;
}
