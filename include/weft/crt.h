/* The string functions that Microsoft's C library adds. Where its checked ones would end the program, these
 * leave an empty string and return an error. Include <windows.h> rather than this file. */
#pragma once

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>
#include <weft/types.h>

typedef int errno_t;

#define __debugbreak() __builtin_trap()

/* vswprintf with Microsoft's conversions: %s and %c are wide, and %S, %hs, %C and %hc are narrow. */
EXTERN_C int WeftFormatWide(wchar_t* buffer, size_t size, const wchar_t* format, va_list arguments);

static inline int vsprintf_s(char* buffer, size_t size, const char* format, va_list arguments) {
  const int length = vsnprintf(buffer, size, format, arguments);
  if (length >= 0 && (size_t)length < size) return length;
  if (size) buffer[0] = 0;
  return -1;
}

static inline int vswprintf_s(wchar_t* buffer, size_t size, const wchar_t* format, va_list arguments) {
  return WeftFormatWide(buffer, size, format, arguments);
}

#define WEFT_FORMAT_BODY(function, size)                        \
  va_list arguments;                                            \
  va_start(arguments, format);                                  \
  const int length = function(buffer, size, format, arguments); \
  va_end(arguments);                                            \
  return length;

static inline int sprintf_s(char* buffer, size_t size, const char* format, ...) {
  WEFT_FORMAT_BODY(vsprintf_s, size)
}
static inline int swprintf_s(wchar_t* buffer, size_t size, const wchar_t* format, ...) {
  WEFT_FORMAT_BODY(vswprintf_s, size)
}

#define WEFT_WSPRINTF_LIMIT 1024
static inline int wsprintfA(char* buffer, const char* format, ...) {
  WEFT_FORMAT_BODY(vsprintf_s, WEFT_WSPRINTF_LIMIT)
}
static inline int wsprintfW(wchar_t* buffer, const wchar_t* format,
                            ...){WEFT_FORMAT_BODY(vswprintf_s, WEFT_WSPRINTF_LIMIT)}
#define wsprintf __MINGW_NAME_AW(wsprintf)

/* Defines strnlen_s, strcpy_s, strcat_s, _strnicmp and _stricmp, or their wide twins. */
#define WEFT_STRING_FUNCTIONS(prefix, Char)                                          \
  static inline size_t prefix##nlen_s(const Char* text, size_t limit) {              \
    size_t length = 0;                                                               \
    while (text && length < limit && text[length]) ++length;                         \
    return length;                                                                   \
  }                                                                                  \
  static inline errno_t prefix##cat_s(Char* buffer, size_t size, const Char* text) { \
    if (!buffer || !size) return EINVAL;                                             \
    const size_t used = prefix##nlen_s(buffer, size);                                \
    const size_t length = text ? prefix##len(text) : size;                           \
    if (used + length >= size) {                                                     \
      buffer[0] = 0;                                                                 \
      return text ? ERANGE : EINVAL;                                                 \
    }                                                                                \
    memcpy(buffer + used, text, (length + 1) * sizeof(Char));                        \
    return 0;                                                                        \
  }                                                                                  \
  static inline errno_t prefix##cpy_s(Char* buffer, size_t size, const Char* text) { \
    if (buffer && size) buffer[0] = 0;                                               \
    return prefix##cat_s(buffer, size, text);                                        \
  }                                                                                  \
  static inline int _##prefix##nicmp(const Char* a, const Char* b, size_t count) {   \
    for (; count; --count, ++a, ++b) {                                               \
      const wint_t left = towlower((wint_t) * a);                                    \
      const wint_t right = towlower((wint_t) * b);                                   \
      if (left != right) return left < right ? -1 : 1;                               \
      if (!left) break;                                                              \
    }                                                                                \
    return 0;                                                                        \
  }                                                                                  \
  static inline int _##prefix##icmp(const Char* a, const Char* b) { return _##prefix##nicmp(a, b, SIZE_MAX); }

WEFT_STRING_FUNCTIONS(str, char) WEFT_STRING_FUNCTIONS(wcs, wchar_t)
#undef WEFT_STRING_FUNCTIONS

    static inline errno_t memcpy_s(void* buffer, size_t size, const void* source, size_t count) {
  if (!count) return 0;
  if (!buffer) return EINVAL;
  if (!source || count > size) {
    memset(buffer, 0, size);
    return source ? ERANGE : EINVAL;
  }
  memcpy(buffer, source, count);
  return 0;
}

static inline int lstrlenA(LPCSTR text) { return text ? (int)strlen(text) : 0; }
static inline int lstrlenW(LPCWSTR text) { return text ? (int)wcslen(text) : 0; }
#define lstrlen __MINGW_NAME_AW(lstrlen)

#ifdef __cplusplus
/* The forms that take their size from an array. */
extern "C++" {
template <size_t Size>
int sprintf_s(char (&buffer)[Size], const char* format, ...) {
  WEFT_FORMAT_BODY(vsprintf_s, Size)
}
template <size_t Size>
int swprintf_s(wchar_t (&buffer)[Size], const wchar_t* format, ...) {
  WEFT_FORMAT_BODY(vswprintf_s, Size)
}
template <size_t Size>
int vsprintf_s(char (&buffer)[Size], const char* format, va_list arguments) {
  return vsprintf_s(buffer, Size, format, arguments);
}
template <size_t Size>
int vswprintf_s(wchar_t (&buffer)[Size], const wchar_t* format, va_list arguments) {
  return vswprintf_s(buffer, Size, format, arguments);
}
template <size_t Size>
errno_t strcpy_s(char (&buffer)[Size], const char* text) {
  return strcpy_s(buffer, Size, text);
}
template <size_t Size>
errno_t strcat_s(char (&buffer)[Size], const char* text) {
  return strcat_s(buffer, Size, text);
}
template <size_t Size>
errno_t wcscpy_s(wchar_t (&buffer)[Size], const wchar_t* text) {
  return wcscpy_s(buffer, Size, text);
}
template <size_t Size>
errno_t wcscat_s(wchar_t (&buffer)[Size], const wchar_t* text) {
  return wcscat_s(buffer, Size, text);
}
}
#endif
#undef WEFT_FORMAT_BODY
