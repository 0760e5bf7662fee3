// Level of detail. Lengths stay squared, as the logarithm takes their root for free.
#include "cpu/texture/level_of_detail.h"

#include <limits>

#include "cpu/jit/math.h"

namespace weft::cpu::texture {
namespace {

using namespace jit;

/// A ratio this far past a whole number needs no further tap, so rounding errors do not double the work.
constexpr float kTapSlack = 1.0F / 8;

/// The change of the coordinates from one pixel to the next, in texels of the view's first level.
struct Derivatives {
  Vector x;
  Vector y;
};

Float firstOfQuad(Float value) { return quadShuffle(value, 0, 0, 0, 0); }

/// `bias` plus log2(sqrt(squared)), in fixed-point steps: exact at powers of two, and within 0.12 of a step
/// between them. A float's bits are already its logarithm, but for a bow that a cubic in the mantissa fits.
Float logOfRoot(Float squared, Float bias) {
  constexpr int32_t kBitsOfOne = 0x3F800000;
  constexpr int32_t kMantissaMask = 0x7FFFFF;
  constexpr float kPerBit = 1.0F / (kMantissaMask + 1);
  constexpr float kBow = 0.422865304F * kHalf, kBowSlope = -0.159220063F * kHalf;
  const Float mantissa = as<Float>((as<Int>(squared) & kMantissaMask) | kBitsOfOne) - 1.0F;
  const Float chord = mulAdd(to<Float>(as<Int>(squared) - kBitsOfOne), kPerBit * kHalf, bias);
  return mulAdd(mulAdd(-mantissa, mantissa, mantissa), mulAdd(mantissa, kBowSlope, kBow), chord);
}

Derivatives derivativesInTexels(const Context& context, const SampleOperands& operands) {
  Derivatives d = {operands.ddx, operands.ddy};
  const Vector position = {operands.coordinates[0], operands.coordinates[1], operands.coordinates[2]};
  const bool implicit = hasImplicitDerivatives(context.key.op.kind);
  for (uint32_t i = 0; implicit && i < context.shape.coordinates(); ++i) {
    d.x[i] = quadShuffle(position[i], 1, 1, 1, 1) - firstOfQuad(position[i]);
    d.y[i] = quadShuffle(position[i], 2, 2, 2, 2) - firstOfQuad(position[i]);
  }
  if (context.shape.cube) {
    const CubeFace face(position);
    d = {face.derivative(d.x), face.derivative(d.y)};
  }
  for (uint32_t axis = 0; axis < context.shape.axes; ++axis) {
    const Float size = (context.view[&ViewData::size] + axis).load();
    d.x[axis] = d.x[axis] * size;
    d.y[axis] = d.y[axis] * size;
  }
  return d;
}

/// The common case, with a quad's four derivatives side by side in its four lanes.
Float longerSquaredOfQuads(const Context& context, Float u, Float v) {
  const auto pick = [&](int first, int second) {
    return shuffle(u, v, context.width, [&](int lane) {
      return (lane & ~3) + (lane & 1 ? second : first) + (lane & 2 ? context.width : 0);
    });
  };
  const Float scale = context.view[&ViewData::derivativeScale].load(4);
  const Float d = (pick(1, 2) - pick(0, 0)) * generate(context.width / 4, [&](int) { return scale; });
  const Float squares = d * d;
  const Float lengths = squares + quadShuffle(squares, 2, 3, 0, 1);
  return max(quadShuffle(lengths, 0, 0, 0, 0), quadShuffle(lengths, 1, 1, 1, 1));
}

Float longerSquared(const Context& context, const SampleOperands& operands) {
  const bool implicit = hasImplicitDerivatives(context.key.op.kind);
  if (implicit && context.shape.coordinates() == 2)
    return longerSquaredOfQuads(context, operands.coordinates[0], operands.coordinates[1]);
  const Derivatives d = derivativesInTexels(context, operands);
  const auto squared = [&](const Vector& vector) {
    Float sum = vector[0] * vector[0];
    for (uint32_t axis = 1; axis < context.shape.axes; ++axis) sum = sum + vector[axis] * vector[axis];
    return sum;
  };
  const Float longer = max(squared(d.x), squared(d.y));
  return implicit && context.shape.cube ? firstOfQuad(longer) : longer;
}

/// Sets `taps`, and returns the squared width that each tap must cover. The pixel's footprint is an ellipse,
/// whose squared axes are the eigenvalues of [uu uv; uv vv].
Float fitEllipse(const Context& context, const Derivatives& d, TapLine& taps) {
  const Float uu = mulAdd(d.x[0], d.x[0], d.y[0] * d.y[0]);
  const Float vv = mulAdd(d.x[1], d.x[1], d.y[1] * d.y[1]);
  const Float twiceUv = 2.0F * mulAdd(d.x[0], d.x[1], d.y[0] * d.y[1]);
  const Float spread = sqrt(mulAdd(uu - vv, uu - vv, twiceUv * twiceUv));
  const Float majorSquared = (uu + vv + spread) * 0.5F;
  const Float minorSquared =
      max((uu + vv - spread) * 0.5F, majorSquared * context.sampler[&SamplerData::minorAxisFloor].load());

  const Float major = sqrt(majorSquared);
  const Float tapWidth = sqrt(max(minorSquared, 1.0F));
  const Float gaps = clamp(ceil(major / tapWidth - (1 + kTapSlack)), 0.0F,
                           context.sampler[&SamplerData::maxAnisotropy].load() - 1.0F);
  taps.count = to<Int>(gaps) + 1;

  const Float along = spread + abs(uu - vv);
  const std::array direction = {select(uu >= vv, along, twiceUv), select(uu >= vv, twiceUv, along)};
  const Float stride = (major - tapWidth) / (sqrt(2.0F * spread * along) * gaps);
  for (uint32_t axis = 0; axis < direction.size(); ++axis) {
    const Float step = direction[axis] * (context.view[&ViewData::texelSize] + axis).load() * stride;
    taps.step[axis] = select(gaps > 0.0F, step, 0.0F);
  }
  return minorSquared;
}

}  // namespace

Location locationOfTap(Location centre, const TapLine& taps, Int tap) {
  const Float steps = to<Float>(tap + tap + 1 - taps.count) * 0.5F;
  for (uint32_t axis = 0; axis < taps.step.size(); ++axis)
    centre.coordinates[axis] = mulAdd(steps, taps.step[axis], centre.coordinates[axis]);
  return centre;
}

Footprint computeFootprint(const Context& context, const SampleOperands& operands) {
  const SampleKind kind = context.key.op.kind;
  Footprint footprint = {.sameInQuad = hasImplicitDerivatives(kind) && kind != SampleKind::SampleBias};
  Float lod = context.sampler[&SamplerData::lodBias].load();
  if (kind == SampleKind::SampleBias || kind == SampleKind::SampleLevel) lod = operands.lod * kOne + lod;
  if (hasImplicitDerivatives(kind) || kind == SampleKind::SampleGrad) {
    const Float squared = context.key.anisotropic
                              ? fitEllipse(context, derivativesInTexels(context, operands), footprint.taps)
                              : longerSquared(context, operands);
    // NaN, which a footprint that overflows gives too, is the longest length.
    lod = logOfRoot(min(squared, std::numeric_limits<float>::infinity()), lod);
  }
  footprint.unclampedLod = lod;

  // In this order, NaN gives MaxLOD.
  lod = max(min(lod, context.sampler[&SamplerData::maxLod].load()),
            context.sampler[&SamplerData::minLod].load());
  const Int clamped = max(roundToInt(lod), context.view[&ViewData::minLod].load());
  if (context.key.mixesFilters()) footprint.minifies = clamped;
  footprint.lod =
      context.key.contents == Contents::Levels ? min(clamped, context.view[&ViewData::maxLod].load()) : 0;
  return footprint;
}

}  // namespace weft::cpu::texture
