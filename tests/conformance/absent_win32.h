/* What Wine's tests take from windows.h and Weft's lacks. */
#pragma once

#include <windows.h>

#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))

static inline void SetRect(RECT* rectangle, int left, int top, int right, int bottom) {
  *rectangle = (RECT){left, top, right, bottom};
}

static inline BOOL PtInRect(const RECT* r, POINT p) {
  return p.x >= r->left && p.x < r->right && p.y >= r->top && p.y < r->bottom;
}

/* Threads. Only the suite's own scheduler uses them, and the harness turns that off. */

typedef struct {
  DWORD dwNumberOfProcessors;
} SYSTEM_INFO;

#define GetSystemInfo(info) abort()
#define CreateThread(...) (abort(), NULL)
#define InterlockedCompareExchange(target, value, expected) \
  __sync_val_compare_and_swap(target, expected, value)

/* GDI. There are no objects, so every question about one fails. */

#define OBJ_BITMAP 7
#define OBJ_MEMDC 10
#define BI_RGB 0

DECLARE_HANDLE(HBITMAP);

typedef struct {
  struct {
    LONG bmType, bmWidth, bmHeight, bmWidthBytes;
    WORD bmPlanes, bmBitsPixel;
    void* bmBits;
  } dsBm;
  struct {
    DWORD biSize;
    LONG biWidth, biHeight;
    WORD biPlanes, biBitCount;
    DWORD biCompression, biSizeImage;
    LONG biXPelsPerMeter, biYPelsPerMeter;
    DWORD biClrUsed, biClrImportant;
  } dsBmih;
  DWORD dsBitfields[3];
  HANDLE dshSection;
  DWORD dsOffset;
} DIBSECTION;

#define GetObjectType(object) 0
#define GetCurrentObject(context, type) NULL
#define GetObjectA(object, size, data) (memset(data, 0, size), 0)
