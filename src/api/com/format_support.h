// What both APIs say that a format can do.
#pragma once

#include "format/format.h"

namespace weft::com {

/// D3D11_FORMAT_SUPPORT bits. D3D12_FORMAT_SUPPORT1 has the same ones, but for CPU_LOCKABLE and MIP_AUTOGEN.
uint32_t formatSupport(const format::FormatInfo& info);

/// D3D11_FORMAT_SUPPORT2 bits, which are also those of D3D12_FORMAT_SUPPORT2.
uint32_t formatSupport2(const format::FormatInfo& info);

}  // namespace weft::com
