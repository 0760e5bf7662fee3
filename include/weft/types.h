/* Windows' basic types, with the sizes they have there, and the keywords its declarations use. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define EXTERN_C extern "C"
#else
#define EXTERN_C extern
#endif

#define WINAPI
#define APIENTRY
#define CALLBACK
#define STDMETHODCALLTYPE
#define STDAPICALLTYPE
#define __RPC_USER
#define __RPC_STUB
#ifndef __stdcall
#define __stdcall
#endif
#ifndef __cdecl
#define __cdecl
#endif
#ifndef __fastcall
#define __fastcall
#endif
#define FORCEINLINE inline __attribute__((always_inline))
#define __forceinline FORCEINLINE
#ifndef __int64
#define __int8 char
#define __int16 short
#define __int32 int
#define __int64 long long
#endif
#define PASCAL
#define DECLSPEC_SELECTANY __attribute__((weak))
#define DECLSPEC_NOVTABLE
#define DECLSPEC_NOTHROW
#define DECLSPEC_UUID(text)
#define STDAPI EXTERN_C HRESULT
#define STDAPI_(type) EXTERN_C type

#define CONST const
#define VOID void
#ifndef TRUE
#define TRUE 1
#endif
#ifndef FALSE
#define FALSE 0
#endif

/* What mingw-w64's headers expect of their own windows.h. */
#define __C89_NAMELESS __extension__
#define __C89_NAMELESSSTRUCTNAME
#define __C89_NAMELESSUNIONNAME
#define __C89_NAMELESSUNIONNAME1
#define __C89_NAMELESSUNIONNAME2
#define DUMMYSTRUCTNAME
#define DUMMYUNIONNAME
#define __MSABI_LONG(value) value
#ifdef UNICODE
#define __MINGW_NAME_AW(name) name##W
#define TEXT(text) L##text
typedef wchar_t TCHAR;
#else
#define __MINGW_NAME_AW(name) name##A
#define TEXT(text) text
typedef char TCHAR;
#endif

typedef char CHAR;
typedef wchar_t WCHAR;
typedef unsigned char BYTE, UCHAR, BOOLEAN, UINT8;
typedef signed char INT8;
typedef short SHORT, INT16;
typedef unsigned short WORD, USHORT, UINT16;
typedef int INT, INT32, LONG, BOOL, WINBOOL, HRESULT;
typedef unsigned int UINT, UINT32, ULONG, DWORD;
typedef int64_t INT64, LONG64, LONGLONG;
typedef uint64_t UINT64, ULONG64, ULONGLONG, DWORD64;
typedef intptr_t INT_PTR, LONG_PTR, SSIZE_T, LPARAM, LRESULT;
typedef uintptr_t UINT_PTR, ULONG_PTR, DWORD_PTR, WPARAM;
typedef size_t SIZE_T;
typedef float FLOAT;
typedef double DOUBLE;

typedef void *PVOID, *LPVOID, *HANDLE;
typedef const void* LPCVOID;
typedef CHAR *PCHAR, *PSTR, *LPSTR;
typedef const CHAR *PCSTR, *LPCSTR;
typedef WCHAR *PWCHAR, *PWSTR, *LPWSTR;
typedef const WCHAR *PCWSTR, *LPCWSTR;
typedef TCHAR *PTSTR, *LPTSTR;
typedef const TCHAR *PCTSTR, *LPCTSTR;
typedef BOOL *PBOOL, *LPBOOL;
typedef LONG *PLONG, *LPLONG;
typedef BYTE *PBYTE, *LPBYTE;
typedef DWORD *PDWORD, *LPDWORD;
typedef void* RPC_IF_HANDLE;

#define DECLARE_HANDLE(name) typedef struct name##__* name
DECLARE_HANDLE(HWND);
DECLARE_HANDLE(HDC);
DECLARE_HANDLE(HMONITOR);
DECLARE_HANDLE(HINSTANCE);
DECLARE_HANDLE(HICON);
DECLARE_HANDLE(HBRUSH);
DECLARE_HANDLE(HMENU);
DECLARE_HANDLE(HRGN);
typedef HINSTANCE HMODULE;
typedef HICON HCURSOR;
typedef HANDLE HLOCAL, HGDIOBJ;
typedef WORD ATOM;

typedef struct tagRECT {
  LONG left, top, right, bottom;
} RECT, *PRECT, *LPRECT;

typedef struct tagPOINT {
  LONG x, y;
} POINT, *PPOINT, *LPPOINT;

typedef struct tagSIZE {
  LONG cx, cy;
} SIZE, *PSIZE, *LPSIZE;

typedef struct _LUID {
  DWORD LowPart;
  LONG HighPart;
} LUID, *PLUID;

typedef union _LARGE_INTEGER {
  __extension__ struct {
    DWORD LowPart;
    LONG HighPart;
  };
  struct {
    DWORD LowPart;
    LONG HighPart;
  } u;
  LONGLONG QuadPart;
} LARGE_INTEGER, *PLARGE_INTEGER;

typedef struct _SECURITY_ATTRIBUTES {
  DWORD nLength;
  LPVOID lpSecurityDescriptor;
  BOOL bInheritHandle;
} SECURITY_ATTRIBUTES, *LPSECURITY_ATTRIBUTES;

#ifdef __cplusplus
#define WEFT_FLAG_OPERATOR(Enum, op)                                          \
  constexpr Enum operator op(Enum a, Enum b) noexcept {                       \
    return static_cast<Enum>(static_cast<__underlying_type(Enum)>(a)          \
                                 op static_cast<__underlying_type(Enum)>(b)); \
  }                                                                           \
  inline Enum& operator op##=(Enum & a, Enum b) noexcept { return a = a op b; }
#define DEFINE_ENUM_FLAG_OPERATORS(Enum)                                \
  extern "C++" {                                                        \
  WEFT_FLAG_OPERATOR(Enum, |)                                           \
  WEFT_FLAG_OPERATOR(Enum, &)                                           \
  WEFT_FLAG_OPERATOR(Enum, ^)                                           \
  constexpr Enum operator~(Enum a) noexcept {                           \
    return static_cast<Enum>(~static_cast<__underlying_type(Enum)>(a)); \
  }                                                                     \
  }

/* Lets a program write &Helper(...), as Microsoft's compiler does. */
#define WEFT_ADDRESSABLE(Type)                \
  Type* operator&() noexcept { return this; } \
  const Type* operator&() const noexcept { return this; }
#else
#define DEFINE_ENUM_FLAG_OPERATORS(Enum)
#endif
