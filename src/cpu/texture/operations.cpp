// Puts level of detail, addressing and filtering together into the texture instructions of §22.4.
#include "cpu/texture/operations.h"

#include "cpu/jit/control.h"
#include "cpu/jit/math.h"
#include "cpu/jit/records.h"
#include "cpu/texture/byte_filter.h"
#include "cpu/texture/float_filter.h"
#include "format/texel.h"

namespace weft::cpu::texture {
namespace {

using namespace jit;

constexpr uint32_t kImmediateOffsetBits = 4;
constexpr uint32_t kGatherOffsetBits = 6;

Color zeros() { return {0.0F, 0.0F, 0.0F, 0.0F}; }

/// The channels that the view lacks take their defaults, even where a decoded copy stores them.
Color unpackForView(const Context& context, const TexelWords& words) {
  Color color = unpackTexels(context.stored, words);
  for (uint32_t c = 0; c < color.size(); ++c) {
    if (!format::info(context.key.format).channels[c].present())
      color[c] = as<Float>(UInt(format::defaultTexel(context.key.format)[c]));
  }
  return color;
}

/// 0 in the view's channels, and the defaults in the others.
Color outOfBounds(const Context& context) { return unpackForView(context, {0, 0, 0, 0}); }

Color swizzled(const Context& context, const Color& color) {
  const Float one = format::info(context.stored).isInteger() ? as<Float>(Int(1)) : 1.0F;
  const std::array<Float, 6> sources = {color[0], color[1], color[2], color[3], 0.0F, one};
  Color result;
  for (uint32_t c = 0; c < result.size(); ++c)
    result[c] = sources.at(static_cast<size_t>(context.key.swizzle[c]));
  return result;
}

/// Only an offset's low bits count (§22.4.4), which also keeps any operand near the level.
Int texelOffset(const Context& context, Int operand) {
  const int32_t unused = 32 - (isGather(context.key.op.kind) ? kGatherOffsetBits : kImmediateOffsetBits);
  return operand << unused >> unused;
}

/// §22.4.19
Float quantiseReference(const Context& context, Float reference) {
  const format::FormatInfo& row = format::info(context.stored);
  if (row.type() != format::NumericType::Unorm) return reference;
  return unpackTexels(context.stored, packTexels(context.stored, {reference, 0.0F, 0.0F, 0.0F}))[0];
}

Location locate(const Context& context, const SampleOperands& operands) {
  const TextureShape& shape = context.shape;
  Location location = {
      .coordinates = {operands.coordinates[0], operands.coordinates[1], operands.coordinates[2]}};
  if (shape.cube) {
    const CubeFace face(location.coordinates);
    location.coordinates = face.coordinates();
    location.face = face.index();
  } else if (context.key.op.hasOffset) {
    for (uint32_t axis = 0; axis < shape.axes; ++axis)
      location.offset[axis] = texelOffset(context, operands.offset[axis]);
  }
  if (shape.array) {
    const Float last = to<Float>(as<Int>(context.view[&ViewData::layerCount].load()) - 1);
    const Int layer = roundToInt(clamp(operands.coordinates[shape.coordinates()], 0.0F, last));
    location.layerOffset =
        as<UInt>(layer) * (context.view[&ViewData::arrayPitch].load() * (shape.cube ? kCubeFaces : 1));
  }
  if (context.key.reduction == core::Reduction::Comparison) {
    location.reference = quantiseReference(context, operands.reference);
    if (format::info(context.stored).type() == format::NumericType::Unorm)
      location.storedReference = packTexels(context.stored, {operands.reference, 0.0F, 0.0F, 0.0F})[0];
  }
  return location;
}

/// The finer level of a sample if `second` is 0, and the coarser if it is 1.
Level levelOf(const Context& context, const Footprint& footprint, Int second) {
  const Int rounding = context.key.mipFilter == core::Filter::Point ? kHalf : second * (kOne - 1);
  return {context, (footprint.lod + rounding) >> kFractionBits, footprint.sameInQuad};
}

Mask needsSecondLevel(const Footprint& footprint) { return any((footprint.lod & kFractionMask) != 0); }

/// One copy of `body` serves both levels, and the second is skipped when no lane weights it.
void forEachLevel(const Context& context, const Footprint& footprint,
                  const std::function<void(Int second)>& body) {
  if (context.key.mipFilter == core::Filter::Point) return body(0);
  const Int last = to<Int>(needsSecondLevel(footprint));
  const Variable next(Int(0));
  doWhile([&] {
    const Int second = next.get();
    body(second);
    next.set(second + 1);
    return second < last;
  });
}

/// §7.18.10
Color filterLevels(const Context& context, const Footprint& footprint,
                   const std::function<Color(Int second)>& filter) {
  if (context.key.mipFilter == core::Filter::Point) return filter(0);
  const ColorVariable previous(context.width), latest(context.width);
  forEachLevel(context, footprint, [&](Int second) {
    previous.set(latest.get());
    latest.set(filter(second));
  });
  ifThen(needsSecondLevel(footprint), [&] {
    const Float weight = to<Float>(footprint.lod & kFractionMask) * (1.0F / kOne);
    latest.set(reduce(context, previous.get(), latest.get(), weight));
  });
  return latest.get();
}

/// Sums of codes, if the routine filters bytes.
Color filterLevel(const Context& context, const Lookup& lookup, const Level& level) {
  const auto filter = canFilterBytes(context) ? filterBytes : filterFloat;
  return filter(context, lookup.location, level, lookup.footprint.taps);
}

void sample(const Context& context, const Batch& batch) {
  Stash footprints(batch.capacity);
  Footprint footprint;
  const auto parts = [&](auto function) {
    function(footprint.lod, footprint.minifies, footprint.taps.count, footprint.taps.step[0],
             footprint.taps.step[1]);
  };
  const auto measure = [&](Int vector) {
    footprint = computeFootprint(context, batch.operands(vector));
    parts([&](auto&... values) { footprints.put(vector, values...); });
  };
  if (context.key.contents == Contents::Levels || context.key.mixesFilters() || context.key.anisotropic) {
    batch.forEach(measure);
  } else {
    // The footprint is a constant, so nothing is left of this.
    measure(0);
  }

  const auto lookupOf = [&](Int vector) {
    parts([&](auto&... values) { footprints.take(vector, values...); });
    Location location = locate(context, batch.operands(vector));
    if (context.key.mixesFilters()) {
      location.linear =
          context.key.minFilter == core::Filter::Linear ? footprint.minifies > 0 : footprint.minifies <= 0;
    }
    return Lookup{location, footprint};
  };

  // A batch places all its kernels before it loads any, so that no load waits for its address.
  const bool staged = batch.capacity > 1 && loadsPairs(context) && !context.key.anisotropic;
  const int32_t levels = context.key.mipFilter == core::Filter::Linear ? 2 : 1;
  KernelStash kernels(batch.capacity * levels);
  if (staged) {
    batch.forEach([&](Int vector) {
      const Lookup lookup = lookupOf(vector);
      forEachLevel(context, footprint, [&](Int second) {
        kernels.put(vector * levels + second,
                    placeKernel(context, lookup.location, levelOf(context, footprint, second)));
      });
    });
  }

  batch.forEach([&](Int vector) {
    const Lookup lookup = lookupOf(vector);
    Color color = filterLevels(context, footprint, [&](Int second) {
      if (!staged) return filterLevel(context, lookup, levelOf(context, footprint, second));
      const PairedKernel kernel = kernels.take(vector * levels + second);
      prefetchBelow(context, kernel);
      return canFilterBytes(context) ? filterBytePairs(context, kernel)
                                     : filterPairs(context, lookup.location, kernel);
    });
    if (canFilterBytes(context)) color = normaliseBytes(context, color, footprint.taps);
    batch.setResult(vector,
                    context.key.reduction == core::Reduction::Comparison ? color : swizzled(context, color));
  });
}

Float gatheredChannel(const Context& context, const Color& texel) {
  if (context.key.reduction == core::Reduction::Comparison) return texel[0];
  return swizzled(context, texel).at(context.key.op.gatherChannel);
}

/// §22.4.2: counter-clockwise from the lower left.
Color gatherTexels(const Context& context, const SampleOperands& operands) {
  const std::vector<Color> texels =
      fetchKernel(context, locate(context, operands), Level(context, 0, true)).texels;
  return {gatheredChannel(context, texels[2]), gatheredChannel(context, texels[3]),
          gatheredChannel(context, texels[1]), gatheredChannel(context, texels[0])};
}

/// What a view gives whose levels the resource clamp hides (§5.8.5).
Color readHidden(const Context& context, const SampleOperands& operands) {
  const Color texel = outOfBounds(context);
  if (context.key.reduction == core::Reduction::Comparison)
    return compare(context, quantiseReference(context, operands.reference), texel[0]);
  if (!isGather(context.key.op.kind)) return swizzled(context, texel);
  const Float value = gatheredChannel(context, texel);
  return {value, value, value, value};
}

Color loadTexel(const Context& context, UInt offset, Mask valid) {
  const TexelWords words = loadRecords(context.view[&ViewData::texels].load().cast<uint8_t>(), offset, valid,
                                       format::info(context.stored).blockBytes);
  return swizzled(context, unpackForView(context, words));
}

/// §22.4.6 and §22.4.7
Color loadFromTexture(const Context& context, const SampleOperands& operands) {
  const bool choosesSample = context.key.op.kind == SampleKind::LoadSample;
  const Int wanted = choosesSample ? Int(0) : as<Int>(operands.lod);
  Mask valid = (wanted >= context.view[&ViewData::minLod].load() >> kFractionBits) &
               (wanted < as<Int>(context.view[&ViewData::levelCount].load()));
  const Level level =
      Level(context, context.key.contents == Contents::Levels ? select(valid, wanted, 0) : 0, false);
  UInt offset = level.offset();
  const auto advance = [&](UInt index, UInt count, UInt pitch) {
    valid = valid & (index < count);
    offset = offset + index * pitch;
  };
  for (uint32_t axis = 0; axis < context.shape.axes; ++axis) {
    const Int shift = context.key.op.hasOffset ? texelOffset(context, operands.offset[axis]) : 0;
    advance(as<UInt>(as<Int>(operands.coordinates[axis]) + shift), as<UInt>(level.size(axis)),
            level.pitch(axis));
  }
  if (context.shape.array) {
    advance(as<UInt>(operands.coordinates[context.shape.axes]), context.view[&ViewData::layerCount].load(),
            context.view[&ViewData::arrayPitch].load());
  }
  if (choosesSample)
    advance(as<UInt>(operands.lod), context.view[&ViewData::sampleCount].load(), level.pitch(2));
  return loadTexel(context, offset, valid);
}

Color loadFromBuffer(const Context& context, const SampleOperands& operands) {
  const UInt index = as<UInt>(operands.coordinates[0]);
  return loadTexel(context, index * format::info(context.stored).blockBytes,
                   index < context.view[&ViewData::layerCount].load());
}

/// §22.4.14, and bufinfo.
Color dimensions(const Context& context, const SampleOperands& operands) {
  const UInt layers = context.view[&ViewData::layerCount].load();
  if (context.shape.axes == 0) {
    const auto size = as<Float>(layers);
    return {size, size, size, size};
  }
  const UInt levels = context.view[&ViewData::levelCount].load();
  const Mask valid = as<UInt>(operands.lod) < levels;
  const Int level = select(valid, as<Int>(operands.lod), 0);
  Color result = zeros();
  for (uint32_t axis = 0; axis < context.shape.axes; ++axis) {
    result[axis] =
        as<Float>(select(valid, max(to<Int>((context.view[&ViewData::size] + axis).load()) >> level, 1), 0));
  }
  if (context.shape.array) result[context.shape.axes] = as<Float>(select(valid, layers, 0));
  result[3] = as<Float>(levels);
  return result;
}

/// §22.5.6
Color levelOfDetail(const Context& context, const SampleOperands& operands) {
  const Footprint footprint = computeFootprint(context, operands);
  return {to<Float>(footprint.lod) * (1.0F / kOne), footprint.unclampedLod * (1.0F / kOne), 0.0F, 0.0F};
}

/// The operations that do not filter, none of which has stages.
Color read(const Context& context, const SampleOperands& operands) {
  const SampleKind kind = context.key.op.kind;
  if (context.key.contents == Contents::Unbound) return zeros();
  if (kind == SampleKind::Dimensions) return dimensions(context, operands);
  if (kind == SampleKind::SampleCount)
    return {as<Float>(context.view[&ViewData::sampleCount].load()), 0.0F, 0.0F, 0.0F};
  if (kind == SampleKind::Lod) return levelOfDetail(context, operands);
  if (context.key.contents == Contents::Hidden) return readHidden(context, operands);
  if (kind == SampleKind::Load || kind == SampleKind::LoadSample)
    return (context.shape.axes == 0 ? loadFromBuffer : loadFromTexture)(context, operands);
  return gatherTexels(context, operands);
}

}  // namespace

void emitOperation(const Context& context, const Batch& batch) {
  const SampleKind kind = context.key.op.kind;
  const bool hasTexels =
      context.key.contents == Contents::OneLevel || context.key.contents == Contents::Levels;
  if (hasTexels && usesSampler(kind) && !isGather(kind) && kind != SampleKind::Lod) {
    sample(context, batch);
  } else {
    batch.forEach([&](Int vector) { batch.setResult(vector, read(context, batch.operands(vector))); });
  }
}

}  // namespace weft::cpu::texture
