// What both APIs say that a format can do.
#pragma once

#include "core/device.h"
#include "format/format.h"

namespace weft::com {

/// D3D11_FORMAT_SUPPORT bits. D3D12_FORMAT_SUPPORT1 has the same ones, but for CPU_LOCKABLE and MIP_AUTOGEN.
uint32_t formatSupport(const format::FormatInfo& info);

/// Those bits, less what the device lacks.
uint32_t limitSupport(const core::Device& device, format::Format format, uint32_t support);

/// D3D11_FORMAT_SUPPORT2 bits, which are also those of D3D12_FORMAT_SUPPORT2.
uint32_t formatSupport2(const format::FormatInfo& info, const core::Capabilities& adapter);

/// The quality levels that a 2D texture of the format and sample count can have on the device.
uint32_t qualityLevels(const core::Device& device, format::Format format, uint32_t sampleCount);

}  // namespace weft::com
