/* The part of windows.h that Direct3D's headers and programs rely on.
 *
 * LONG is 32 bits, wchar_t is 32 bits and the calling convention is System V. _WIN32 stays undefined, because
 * it changes the signatures of Direct3D 12. The macros min and max are left out: they break the C++ library.
 */
#pragma once

#include <float.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include <sal.h>
#include <weft/types.h>
#include <winapifamily.h>
#include <winerror.h>

#include <guiddef.h>
#include <unknwn.h>

#define ZeroMemory(destination, length) memset((destination), 0, (length))
#define FillMemory(destination, length, fill) memset((destination), (fill), (length))
#define CopyMemory(destination, source, length) memcpy((destination), (source), (length))
#define MoveMemory(destination, source, length) memmove((destination), (source), (length))

#define ARRAYSIZE(array) (sizeof(array) / sizeof((array)[0]))
#define _ARRAYSIZE(array) ARRAYSIZE(array)
#ifndef _countof
#define _countof(array) ARRAYSIZE(array)
#endif
#define UNREFERENCED_PARAMETER(parameter) ((void)(parameter))

#define LOBYTE(value) ((BYTE)((DWORD_PTR)(value) & 0xff))
#define HIBYTE(value) LOBYTE((DWORD_PTR)(value) >> 8)
#define LOWORD(value) ((WORD)((DWORD_PTR)(value) & 0xffff))
#define HIWORD(value) LOWORD((DWORD_PTR)(value) >> 16)
#define MAKELONG(low, high) ((LONG)(LOWORD(low) | (DWORD)LOWORD(high) << 16))
#define MAKEWORD(low, high) ((WORD)(LOBYTE(low) | (WORD)LOBYTE(high) << 8))

#define MAX_PATH 260
#define INFINITE 0xffffffff
#define INVALID_HANDLE_VALUE ((HANDLE)(LONG_PTR)(-1))

#define InterlockedIncrement(target) __atomic_add_fetch((target), 1, __ATOMIC_SEQ_CST)
#define InterlockedDecrement(target) __atomic_sub_fetch((target), 1, __ATOMIC_SEQ_CST)

#define HEAP_ZERO_MEMORY 0x8

/* The C library's heap is the only one, so its handle carries nothing. */
static inline HANDLE GetProcessHeap(void) { return (HANDLE)1; }

static inline LPVOID HeapAlloc(HANDLE heap, DWORD flags, SIZE_T bytes) {
  (void)heap;
  return flags & HEAP_ZERO_MEMORY ? calloc(1, bytes) : malloc(bytes);
}

static inline BOOL HeapFree(HANDLE heap, DWORD flags, LPVOID memory) {
  (void)heap;
  (void)flags;
  free(memory);
  return TRUE;
}

/* Debugger output goes to standard error. */
static inline void OutputDebugStringA(LPCSTR text) { fprintf(stderr, "%s", text); }
static inline void OutputDebugStringW(LPCWSTR text) { fprintf(stderr, "%ls", text); }
#define OutputDebugString __MINGW_NAME_AW(OutputDebugString)

#include <weft/crt.h>
#include <weft/kernel.h>
#include <weft/user.h>
