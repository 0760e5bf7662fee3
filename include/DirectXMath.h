/* Microsoft's DirectXMath when it is anywhere on the include path; otherwise only its storage types. */
#pragma once
#pragma GCC system_header

#include <sal.h>
#include <stddef.h>

#if __has_include_next(<DirectXMath.h>)
#include_next <DirectXMath.h>
#else
#include <weft/directxmath_storage.h>
#endif
