/* Weft's windows are not composited. These calls say so, as Windows' do when composition is off. */
#pragma once

#include <windows.h>

#define DWM_E_COMPOSITIONDISABLED ((HRESULT)0x80263001)
#define DWM_BB_ENABLE 0x1
#define DWM_BB_BLURREGION 0x2

typedef struct _DWM_BLURBEHIND {
  DWORD dwFlags;
  BOOL fEnable;
  HRGN hRgnBlur;
  BOOL fTransitionOnMaximized;
} DWM_BLURBEHIND;

STDAPI DwmIsCompositionEnabled(BOOL* enabled);
STDAPI DwmGetColorizationColor(DWORD* color, BOOL* opaque);
STDAPI DwmEnableBlurBehindWindow(HWND window, const DWM_BLURBEHIND* blur);
