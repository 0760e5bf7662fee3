/* IUnknown, and the macros with which COM interfaces are declared in C and C++. */
#pragma once

#include <guiddef.h>
#include <sal.h>
#include <winerror.h>

#define __RPCNDR_H_VERSION__ 500

#define interface struct
#define MIDL_INTERFACE(text) struct
#define BEGIN_INTERFACE
#define END_INTERFACE
#define STDMETHODIMP HRESULT
#define STDMETHODIMP_(type) type
#ifdef CONST_VTABLE
#define CONST_VTBL const
#else
#define CONST_VTBL
#endif

DEFINE_GUID(IID_IUnknown, 0x00000000, 0x0000, 0x0000, 0xc0, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x46);

#if defined(__cplusplus) && !defined(CINTERFACE)

#define STDMETHOD(method) virtual HRESULT method
#define STDMETHOD_(type, method) virtual type method
#define PURE = 0
#define THIS_
#define THIS void
#define DECLARE_INTERFACE(name) struct name
#define DECLARE_INTERFACE_(name, base) struct name : public base

extern "C++" {
struct IUnknown {
  virtual HRESULT QueryInterface(REFIID iid, void** object) = 0;
  virtual ULONG AddRef() = 0;
  virtual ULONG Release() = 0;

  template <typename Interface>
  HRESULT QueryInterface(Interface** object) {
    return QueryInterface(__uuidof(Interface), reinterpret_cast<void**>(object));
  }
};

template <typename Interface>
void** IID_PPV_ARGS_Helper(Interface** object) {
  static_assert(__is_base_of(IUnknown, Interface), "IID_PPV_ARGS takes the address of an interface pointer.");
  return reinterpret_cast<void**>(object);
}
}

#define IID_PPV_ARGS(object) __uuidof(**(object)), IID_PPV_ARGS_Helper(object)

#else

#define STDMETHOD(method) HRESULT(*method)
#define STDMETHOD_(type, method) type(*method)
#define PURE
#define THIS_ INTERFACE *This,
#define THIS INTERFACE* This
#define DECLARE_INTERFACE(name)                    \
  typedef struct name {                            \
    CONST_VTBL struct name##Vtbl* lpVtbl;          \
  } name;                                          \
  typedef CONST_VTBL struct name##Vtbl name##Vtbl; \
  struct name##Vtbl
#define DECLARE_INTERFACE_(name, base) DECLARE_INTERFACE(name)

DECLARE_INTERFACE(IUnknown) {
  HRESULT (*QueryInterface)(IUnknown* This, REFIID iid, void** object);
  ULONG (*AddRef)(IUnknown* This);
  ULONG (*Release)(IUnknown* This);
};

#ifdef COBJMACROS
#define IUnknown_QueryInterface(This, iid, object) (This)->lpVtbl->QueryInterface(This, iid, object)
#define IUnknown_AddRef(This) (This)->lpVtbl->AddRef(This)
#define IUnknown_Release(This) (This)->lpVtbl->Release(This)
#endif

#endif

WEFT_BIND_UUID(IUnknown)
typedef IUnknown* LPUNKNOWN;
