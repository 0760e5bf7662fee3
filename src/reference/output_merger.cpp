// Stencil operations, blend factors, logic operations, and reading and writing single channels of a target.
#include "reference/output_merger.h"

#include <cstring>

#include "base/bits.h"
#include "pipeline/host_resource.h"

namespace weft::reference {
namespace {

using core::BlendFactor;
using core::StencilOp;
using format::Channel;
using format::Color;

constexpr size_t kAlpha = 3;

/// A texel as it is stored, padded with zeros.
using StoredTexel = std::array<uint32_t, 4>;

std::span<std::byte> texelBytes(const core::TargetView& view, const SampleAddress& address) {
  const core::Texels texels = pipeline::targetTexels(view, address.slice);
  const size_t size = format::info(view.format).blockBytes;
  return {texels.data + address.sample * texels.slicePitch + address.y * texels.rowPitch + address.x * size,
          size};
}

StoredTexel readStored(std::span<const std::byte> bytes) {
  StoredTexel texel{};
  std::memcpy(texel.data(), bytes.data(), bytes.size());
  return texel;
}

uint32_t getChannel(const StoredTexel& texel, Channel channel) {
  return texel[channel.offset / 32] >> channel.offset % 32 & lowBits(channel.bits);
}

void setChannel(StoredTexel& texel, Channel channel, uint32_t bits) {
  uint32_t& word = texel[channel.offset / 32];
  word = (word & ~(lowBits(channel.bits) << channel.offset % 32)) | bits << channel.offset % 32;
}

uint8_t applyStencilOp(StencilOp op, uint8_t stored, uint8_t reference) {
  switch (op) {
    case StencilOp::Keep: break;
    case StencilOp::Zero: return 0;
    case StencilOp::Replace: return reference;
    case StencilOp::IncrementSaturate: return stored == UINT8_MAX ? stored : stored + 1;
    case StencilOp::DecrementSaturate: return stored == 0 ? stored : stored - 1;
    case StencilOp::Invert: return ~stored;
    case StencilOp::Increment: return stored + 1;
    case StencilOp::Decrement: return stored - 1;
  }
  return stored;
}

/// Both depths are as the buffer stores them (§17.11).
bool passesDepth(core::Comparison comparison, Channel channel, uint32_t incoming, uint32_t stored) {
  if (channel.type == format::NumericType::Float)
    return compare(comparison, asFloat(incoming), asFloat(stored));
  return compare(comparison, incoming, stored);
}

float blendFactor(BlendFactor factor, size_t c, const BlendInputs& inputs, const Color& destination) {
  switch (factor) {
    case BlendFactor::Zero: return 0;
    case BlendFactor::One: break;
    case BlendFactor::SrcColor: return inputs.source[c];
    case BlendFactor::InvSrcColor: return 1 - inputs.source[c];
    case BlendFactor::SrcAlpha: return inputs.source[kAlpha];
    case BlendFactor::InvSrcAlpha: return 1 - inputs.source[kAlpha];
    case BlendFactor::DestAlpha: return destination[kAlpha];
    case BlendFactor::InvDestAlpha: return 1 - destination[kAlpha];
    case BlendFactor::DestColor: return destination[c];
    case BlendFactor::InvDestColor: return 1 - destination[c];
    case BlendFactor::SrcAlphaSaturate:
      return c == kAlpha ? 1 : std::fmin(inputs.source[kAlpha], 1 - destination[kAlpha]);
    case BlendFactor::Constant: return inputs.constant[c];
    case BlendFactor::InvConstant: return 1 - inputs.constant[c];
    case BlendFactor::Src1Color: return inputs.secondSource[c];
    case BlendFactor::InvSrc1Color: return 1 - inputs.secondSource[c];
    case BlendFactor::Src1Alpha: return inputs.secondSource[kAlpha];
    case BlendFactor::InvSrc1Alpha: return 1 - inputs.secondSource[kAlpha];
  }
  return 1;
}

float blendChannel(const core::BlendEquation& equation, size_t c, const BlendInputs& inputs,
                   const Color& destination) {
  const float sourceTerm = inputs.source[c] * blendFactor(equation.source, c, inputs, destination);
  const float destinationTerm = destination[c] * blendFactor(equation.destination, c, inputs, destination);
  switch (equation.op) {
    case core::BlendOp::Add: break;
    case core::BlendOp::Subtract: return sourceTerm - destinationTerm;
    case core::BlendOp::ReverseSubtract: return destinationTerm - sourceTerm;
    case core::BlendOp::Min: return std::fmin(inputs.source[c], destination[c]);
    case core::BlendOp::Max: return std::fmax(inputs.source[c], destination[c]);
  }
  return sourceTerm + destinationTerm;
}

/// §17.7.
uint32_t applyLogicOp(core::LogicOp op, uint32_t source, uint32_t destination) {
  using enum core::LogicOp;
  switch (op) {
    case Clear: return 0;
    case Set: return ~0U;
    case Copy: break;
    case CopyInverted: return ~source;
    case NoOp: return destination;
    case Invert: return ~destination;
    case And: return source & destination;
    case Nand: return ~(source & destination);
    case Or: return source | destination;
    case Nor: return ~(source | destination);
    case Xor: return source ^ destination;
    case Equivalent: return ~(source ^ destination);
    case AndReverse: return source & ~destination;
    case AndInverted: return ~source & destination;
    case OrReverse: return source | ~destination;
    case OrInverted: return ~source | destination;
  }
  return source;
}

}  // namespace

DepthStencilResult testDepthStencil(const core::TargetView& view, const SampleAddress& address,
                                    const core::DepthStencilState& state, const DepthStencilInput& input) {
  if (view.resource == nullptr) return DepthStencilResult::Passed;
  const format::FormatInfo& format = format::info(view.format);
  const Channel depthChannel = format.channels[0];
  const Channel stencilChannel = format.channels[1];
  const std::span<std::byte> bytes = texelBytes(view, address);
  StoredTexel texel = readStored(bytes);

  const core::StencilFace& face = input.frontFacing ? state.front : state.back;
  const bool usesStencil = state.stencilTest && format.hasStencil;
  const auto stencil = static_cast<uint8_t>(getChannel(texel, stencilChannel));
  const uint32_t depth = format::packChannel(depthChannel, asBits(input.depth));

  DepthStencilResult result = DepthStencilResult::Passed;
  StencilOp op = face.pass;
  if (usesStencil && !compare(face.comparison, input.stencilReference & state.stencilReadMask,
                              stencil & state.stencilReadMask)) {
    result = DepthStencilResult::FailedStencil;
    op = face.fail;
  } else if (state.depthTest &&
             !passesDepth(state.depthComparison, depthChannel, depth, getChannel(texel, depthChannel))) {
    result = DepthStencilResult::FailedDepth;
    op = face.depthFail;
  }

  if (usesStencil && !view.readOnlyStencil) {
    const uint8_t updated = applyStencilOp(op, stencil, input.stencilReference);
    setChannel(texel, stencilChannel,
               (updated & state.stencilWriteMask) | (stencil & ~state.stencilWriteMask));
  }
  if (result == DepthStencilResult::Passed && state.depthTest && state.depthWrite && !view.readOnlyDepth) {
    setChannel(texel, depthChannel, depth);
  }
  std::memcpy(bytes.data(), texel.data(), bytes.size());
  return result;
}

Color blend(const core::TargetBlend& state, core::Format format, BlendInputs inputs,
            const Color& destination) {
  for (Color* color : {&inputs.source, &inputs.secondSource, &inputs.constant}) {
    for (float& value : *color) value = clampToFormat(flushDenormal(value), format::info(format));
  }
  Color result;
  for (size_t c = 0; c < result.size(); ++c) {
    result[c] = flushDenormal(blendChannel(c == kAlpha ? state.alpha : state.color, c, inputs, destination));
  }
  return result;
}

void writeColor(const core::TargetView& view, const SampleAddress& address, const core::TargetBlend& state,
                const BlendInputs& inputs) {
  const std::span<std::byte> bytes = texelBytes(view, address);
  const Color color = state.enable ? blend(state, view.format, inputs,
                                           format::toColor(format::unpackTexel(view.format, bytes.data())))
                                   : inputs.source;
  StoredTexel texel{};
  format::packTexel(view.format, format::toTexel(color), texel.data());

  const StoredTexel before = readStored(bytes);
  for (size_t c = 0; c < color.size(); ++c) {
    const Channel channel = format::info(view.format).channels[c];
    if (state.logicOp != core::LogicOp::Copy) {
      // The operation takes the output's low bits, where a plain write would clamp it (§17.7.1).
      setChannel(
          texel, channel,
          applyLogicOp(state.logicOp, asBits(color[c]), getChannel(before, channel)) & lowBits(channel.bits));
    }
    if ((state.writeMask >> c & 1) == 0) setChannel(texel, channel, getChannel(before, channel));
  }
  std::memcpy(bytes.data(), texel.data(), bytes.size());
}

}  // namespace weft::reference
