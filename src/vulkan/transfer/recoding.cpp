// Describes each conversion to recode.comp, from the table of formats.
#include "vulkan/transfer/recoding.h"

#include <bit>

#include "base/bits.h"
#include "vulkan/transfer/kernels.h"
#include "vulkan/transfer/transfer.h"

namespace weft::vulkan {
namespace {

using format::Channel;
using format::NumericType;

constexpr uint32_t kQuad = 4;
constexpr int kHalf = 16;
constexpr size_t kAlpha = 3;

/// Seven bits of offset, six of width, the plane, and whether it is a float.
uint32_t encode(Channel channel, uint32_t plane = 0) {
  return channel.offset | channel.bits << 7 | plane << 13 |
         (channel.type == NumericType::Float ? 1 : 0) << 14;
}

uint32_t field(Channel own, Channel stored, uint32_t plane = 0) {
  return encode(own) | encode(stored, plane) << kHalf;
}

Channel moved(Channel channel, uint32_t bits) {
  channel.offset += bits;
  return channel;
}

}  // namespace

bool needsRecoding(const Storage& storage) {
  return storage.substitute || (storage.aspects & VK_IMAGE_ASPECT_STENCIL_BIT) != 0;
}

Recoding::Recoding(Format format, const Storage& storage, size_t blocks)
    : quads_(divideRoundingUp(blocks, kQuad)), own_{format::info(format).blockBytes} {
  if (storage.isDepth()) {
    // A typeless or view format does not name both channels.
    const auto channelsOf = [](Format member) {
      const bool narrow = format::info(member).family == Format::R24G8Typeless;
      return format::info(narrow ? Format::D24UnormS8Uint : Format::D32FloatS8X24Uint).channels;
    };
    const auto own = channelsOf(format);
    stored_ = {sizeof(uint32_t), 1};
    fields_ = {field(own[0], channelsOf(storage.layout)[0]), field(own[1], {0, 8, NumericType::Uint}, 1)};
    return;
  }

  const format::FormatInfo& own = format::info(format);
  const format::FormatInfo& stored = format::info(storage.layout);
  stored_ = {uint32_t{stored.blockBytes} * own.blockWidth};
  // A normalised substitute holds 1 for the alpha that the format lacks.
  if (!own.channels[kAlpha].present() && own.type() == NumericType::Unorm) storedFill_ = ~0U;
  size_t count = 0;
  // The two texels of a 4:2:2 block share red and blue. The second may lie outside the image, so the first
  // has the last word.
  for (uint32_t texel = own.blockWidth; texel-- > 0;) {
    for (size_t c = 0; c < own.channels.size(); ++c) {
      if (!own.channels[c].present()) continue;
      fields_[count++] = field(moved(own.channels[c], c == 1 ? texel * kHalf : 0),
                               moved(stored.channels[c], texel * stored.blockBytes * 8));
    }
  }
}

VkDeviceSize Recoding::size(const PlaneBytes& bytes) const { return quads_ * kQuad * (bytes[0] + bytes[1]); }

void Recoding::toStored(Transfers& transfers, const Scratch& own, const Scratch& stored) const {
  const auto& f = fields_;
  transfers.kernels().dispatch(
      transfers.recorder(), Kernel::Recode, quads_, own, stored,
      {storedFill_, own_[0], own_[1], stored_[0], stored_[1], f[0], f[1], f[2], f[3], f[4], f[5]});
}

void Recoding::toOwn(Transfers& transfers, const Scratch& stored, const Scratch& own) const {
  const auto back = [&](size_t i) { return std::rotl(fields_[i], kHalf); };
  transfers.kernels().dispatch(
      transfers.recorder(), Kernel::Recode, quads_, stored, own,
      {0, stored_[0], stored_[1], own_[0], own_[1], back(0), back(1), back(2), back(3), back(4), back(5)});
}

}  // namespace weft::vulkan
