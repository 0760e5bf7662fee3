/* GUIDs, the IID_ symbols and __uuidof. */
#pragma once

#include <string.h>
#include <weft/types.h>

#define GUID_DEFINED
typedef struct _GUID {
  uint32_t Data1;
  uint16_t Data2;
  uint16_t Data3;
  uint8_t Data4[8];
} GUID, IID, CLSID, UUID;

/* Every use defines the symbol and the linker keeps one, so neither INITGUID nor a GUID library is needed. */
#if defined(__cplusplus) && __cplusplus >= 201703L
#define WEFT_GUID_STORAGE extern "C" inline constexpr
#elif defined(__cplusplus)
#define WEFT_GUID_STORAGE extern "C" __attribute__((weak)) const
#else
#define WEFT_GUID_STORAGE __attribute__((weak)) const
#endif
#define DEFINE_GUID(name, a, b, c, ...) WEFT_GUID_STORAGE GUID name = {a, b, c, {__VA_ARGS__}}

DEFINE_GUID(GUID_NULL, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
#define IID_NULL GUID_NULL

#ifdef __cplusplus
#define REFGUID const GUID&

extern "C++" {
inline bool IsEqualGUID(REFGUID a, REFGUID b) { return memcmp(&a, &b, sizeof(GUID)) == 0; }
inline bool operator==(REFGUID a, REFGUID b) { return IsEqualGUID(a, b); }
inline bool operator!=(REFGUID a, REFGUID b) { return !IsEqualGUID(a, b); }

/* Specialised for each interface. As on Windows, const and pointers are looked through. */
template <typename Interface>
struct WeftUuid;
template <typename Interface>
struct WeftUuid<const Interface> : WeftUuid<Interface> {};
template <typename Interface>
struct WeftUuid<Interface*> : WeftUuid<Interface> {};
template <typename Interface>
struct WeftUuid<Interface&> : WeftUuid<Interface> {};
}

#define __uuidof(typeOrValue) (::WeftUuid<__typeof__(typeOrValue)>::get())

#define _uuidof __uuidof

/* Makes __uuidof(Interface) the symbol IID_Interface. */
#define WEFT_BIND_UUID(Interface)                              \
  extern "C++" {                                               \
  template <>                                                  \
  struct WeftUuid<Interface> {                                 \
    static constexpr REFGUID get() { return IID_##Interface; } \
  };                                                           \
  }

/* mingw-w64's way to give an interface its identifier; it serves a program's own interfaces too. */
#define __CRT_UUID_DECL(Interface, a, b, c, ...)           \
  extern "C++" {                                           \
  template <>                                              \
  struct WeftUuid<Interface> {                             \
    static REFGUID get() {                                 \
      static constexpr GUID id = {a, b, c, {__VA_ARGS__}}; \
      return id;                                           \
    }                                                      \
  };                                                       \
  }
#else
#define REFGUID const GUID*
#define IsEqualGUID(a, b) (memcmp((a), (b), sizeof(GUID)) == 0)
#define WEFT_BIND_UUID(Interface)
#endif

#define REFIID REFGUID
#define REFCLSID REFGUID
#define IsEqualIID IsEqualGUID
#define InlineIsEqualGUID IsEqualGUID
