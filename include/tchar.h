/* Names that stand for the wide or the narrow string functions, as UNICODE chooses. */
#pragma once

#include <windows.h>

#ifdef UNICODE
#define WEFT_NARROW_OR_WIDE(narrow, wide) wide
#else
#define WEFT_NARROW_OR_WIDE(narrow, wide) narrow
#endif

typedef TCHAR _TCHAR;
#define _T(text) TEXT(text)
#define _TEXT(text) TEXT(text)
#define _tWinMain WEFT_NARROW_OR_WIDE(WinMain, wWinMain)
#define _tcslen WEFT_NARROW_OR_WIDE(strlen, wcslen)
#define _tcscmp WEFT_NARROW_OR_WIDE(strcmp, wcscmp)
#define _tcsicmp WEFT_NARROW_OR_WIDE(_stricmp, _wcsicmp)
#define _tcsrchr WEFT_NARROW_OR_WIDE(strrchr, wcsrchr)
#define _tcscpy_s WEFT_NARROW_OR_WIDE(strcpy_s, wcscpy_s)
#define _tcscat_s WEFT_NARROW_OR_WIDE(strcat_s, wcscat_s)
#define _stprintf_s WEFT_NARROW_OR_WIDE(sprintf_s, swprintf_s)
