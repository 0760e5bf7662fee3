#include "cpu/raster/output_merger.h"

#include "base/bits.h"
#include "cpu/jit/control.h"
#include "cpu/jit/math.h"

namespace weft::cpu {
namespace {

using namespace jit;
using core::BlendFactor;
using format::NumericType;
using texture::Color;

constexpr uint32_t kAlpha = 3;

class Blender {
 public:
  Blender(NumericType type, const BlendSources& sources, const Color& destination)
      : type_(type), destination_(destination) {
    for (uint32_t channel = 0; channel < 4; ++channel) {
      source_[channel] = toRange(sources.first[channel]);
      second_[channel] = toRange(sources.second[channel]);
      constant_[channel] = toRange((sources.constant + channel).load());
    }
  }

  Float blend(const core::BlendEquation& equation, uint32_t channel) const {
    const Float source = source_[channel];
    const Float destination = destination_[channel];
    switch (equation.op) {
      case core::BlendOp::Min: return select(isNan(destination), source, min(source, destination));
      case core::BlendOp::Max: return select(isNan(destination), source, max(source, destination));
      case core::BlendOp::Subtract: return weigh(source, equation, -destination, channel);
      case core::BlendOp::ReverseSubtract: return weigh(-source, equation, destination, channel);
      case core::BlendOp::Add: break;
    }
    return weigh(source, equation, destination, channel);
  }

 private:
  Float toRange(Float value) const {
    if (!value.isSet()) return 0.0F;
    if (type_ == NumericType::Unorm) return saturate(value);
    if (type_ == NumericType::Snorm) return select(isNan(value), Float(0.0F), clamp(value, -1.0F, 1.0F));
    return value;
  }

  Float weigh(Float source, const core::BlendEquation& equation, Float destination, uint32_t channel) const {
    // In a float target a NaN survives even a zero weight (§17.5); in the others there is none.
    const auto vanishes = [this](BlendFactor which) {
      return which == BlendFactor::Zero && type_ != NumericType::Float;
    };
    const Float sourceFactor = factor(equation.source, channel);
    const Float destinationTerm = destination * factor(equation.destination, channel);
    if (vanishes(equation.destination)) return source * sourceFactor;
    if (vanishes(equation.source)) return destinationTerm;
    if (equation.source == BlendFactor::One) return source + destinationTerm;
    return mulAdd(source, sourceFactor, destinationTerm);
  }

  Float factor(BlendFactor which, uint32_t channel) const {
    switch (which) {
      case BlendFactor::Zero: return 0.0F;
      case BlendFactor::One: break;
      case BlendFactor::SrcColor: return source_[channel];
      case BlendFactor::InvSrcColor: return complement(source_[channel]);
      case BlendFactor::SrcAlpha: return source_[kAlpha];
      case BlendFactor::InvSrcAlpha: return complement(source_[kAlpha]);
      case BlendFactor::DestAlpha: return destination_[kAlpha];
      case BlendFactor::InvDestAlpha: return complement(destination_[kAlpha]);
      case BlendFactor::DestColor: return destination_[channel];
      case BlendFactor::InvDestColor: return complement(destination_[channel]);
      case BlendFactor::SrcAlphaSaturate:
        if (channel == kAlpha) break;
        return min(source_[kAlpha], complement(destination_[kAlpha]));
      case BlendFactor::Constant: return constant_[channel];
      case BlendFactor::InvConstant: return complement(constant_[channel]);
      case BlendFactor::Src1Color: return second_[channel];
      case BlendFactor::InvSrc1Color: return complement(second_[channel]);
      case BlendFactor::Src1Alpha: return second_[kAlpha];
      case BlendFactor::InvSrc1Alpha: return complement(second_[kAlpha]);
    }
    return 1.0F;
  }

  static Float complement(Float value) { return 1.0F - value; }

  NumericType type_;
  Color source_, second_, constant_, destination_;
};

/// §17.7
UInt applyLogic(core::LogicOp op, UInt source, UInt destination) {
  switch (op) {
    case core::LogicOp::Clear: return source & 0U;
    case core::LogicOp::Set: return source | ~0U;
    case core::LogicOp::Copy: break;
    case core::LogicOp::CopyInverted: return ~source;
    case core::LogicOp::NoOp: return destination;
    case core::LogicOp::Invert: return ~destination;
    case core::LogicOp::And: return source & destination;
    case core::LogicOp::Nand: return ~(source & destination);
    case core::LogicOp::Or: return source | destination;
    case core::LogicOp::Nor: return ~(source | destination);
    case core::LogicOp::Xor: return source ^ destination;
    case core::LogicOp::Equivalent: return ~(source ^ destination);
    case core::LogicOp::AndReverse: return source & ~destination;
    case core::LogicOp::AndInverted: return ~source & destination;
    case core::LogicOp::OrReverse: return source | ~destination;
    case core::LogicOp::OrInverted: return ~source | destination;
  }
  return source;
}

/// The bits of one word of a texel that a write mask leaves as they are.
uint32_t keptBits(const format::FormatInfo& info, uint32_t writeMask, uint32_t word) {
  uint32_t kept = 0;
  for (uint32_t index = 0; index < 4; ++index) {
    const format::Channel& channel = info.channels[index];
    if (channel.present() && (writeMask >> index & 1) == 0 && channel.offset / 32 == word) {
      kept |= lowBits(channel.bits) << channel.offset % 32;
    }
  }
  return kept;
}

}  // namespace

void mergeOutput(core::Format format, const core::TargetBlend& blend, const BlendSources& sources,
                 const MergeDestination& destination) {
  const format::FormatInfo& info = format::info(format);
  const uint32_t wordCount = texture::texelWordCount(format);
  const uint32_t quadCount = destination.quads.count();
  const auto address = [&](uint32_t index, uint32_t word) {
    const Ptr<std::byte> plane = (destination.planes + word * kTilePixels).cast<std::byte>();
    return (plane + (destination.quads.word(index) & quad::kPlaneBytes)).cast<uint32_t>();
  };
  const uint32_t width = 4 * quadCount;
  const auto either = [&](const std::function<void()>& whole, const std::function<void()>& byQuad) {
    destination.adjacent.isSet() ? ifElse(destination.adjacent, whole, byQuad) : byQuad();
  };

  Color color;
  if (blend.enable && !info.isInteger()) {
    std::vector<Variable<uint32_t>> loaded;
    loaded.reserve(wordCount);
    for (uint32_t word = 0; word < wordCount; ++word) loaded.emplace_back(width, 0);
    const auto load = [&](uint32_t parts) {
      for (uint32_t word = 0; word < wordCount; ++word)
        loaded[word].set(
            generate(parts, [&](int index) { return address(index, word).load(width / parts); }));
    };
    either([&] { load(1); }, [&] { load(quadCount); });
    texture::TexelWords stored;
    for (uint32_t word = 0; word < wordCount; ++word) stored[word] = loaded[word].get();
    const Blender blender(info.type(), sources, texture::unpackTexels(format, stored));
    for (uint32_t channel = 0; channel < 4; ++channel) {
      color[channel] = blender.blend(channel == kAlpha ? blend.alpha : blend.color, channel);
    }
  } else {
    for (uint32_t channel = 0; channel < 4; ++channel) {
      color[channel] = sources.first[channel].isSet() ? sources.first[channel] : Float(0.0F);
      // A logic operation takes an output's low bits, where a plain write clamps it (§17.7.1).
      if (blend.logicOp != core::LogicOp::Copy)
        color[channel] = as<Float>(as<UInt>(color[channel]) & lowBits(info.channels[channel].bits));
    }
  }

  // Two quads may be at the same place, each with pixels of its own, so each is read, changed and written in
  // turn.
  const texture::TexelWords words = texture::packTexels(format, color);
  const Int covered = widen(destination.covered);
  const auto store = [&](uint32_t parts) {
    const uint32_t lanes = width / parts;
    for (uint32_t word = 0; word < wordCount; ++word) {
      const uint32_t kept = keptBits(info, blend.writeMask, word);
      for (uint32_t index = 0; index < parts && kept != ~0U; ++index) {
        const UInt stored = address(index, word).load(lanes);
        const UInt incoming =
            applyLogic(blend.logicOp, slice(splat(words[word], width), lanes * index, lanes), stored);
        address(index, word)
            .store(select(slice(covered, lanes * index, lanes) < 0, (incoming & ~kept) | (stored & kept),
                          stored));
      }
    }
  };
  either([&] { store(1); }, [&] { store(quadCount); });
}

}  // namespace weft::cpu
