// Cube map geometry.
#include "cpu/texture/cube.h"

#include "cpu/jit/math.h"

namespace weft::cpu::texture {
namespace {

using namespace jit;

constexpr uint32_t kSignShift = 31;
constexpr int32_t kPositiveY = 2;
constexpr int32_t kPositiveZ = 4;

Float flip(Float value, UInt sign) { return as<Float>(as<UInt>(value) ^ sign); }

/// The inverse of CubeFace::toFaceAxes.
Vector fromFaceAxes(Int face, Float s, Float t, Float major) {
  const Mask isZ = face >= kPositiveZ, isX = face < kPositiveY;
  const UInt sign = as<UInt>(face) << kSignShift;
  const Float out = flip(major, sign);
  return {select(isX, out, select(isZ, flip(s, sign), s)), select(isX | isZ, -t, out),
          select(isZ, out, flip(select(isX, -s, t), sign))};
}

}  // namespace

CubeFace::CubeFace(const Vector& direction) {
  const auto& [x, y, z] = direction;
  isZ_ = abs(z) >= max(abs(x), abs(y));
  isY_ = abs(y) >= abs(x);
  sign_ = as<UInt>(widen(select(isZ_, z, select(isY_, y, x)) < 0.0F)) & (1U << kSignShift);
  local_ = toFaceAxes(direction);
}

Int CubeFace::index() const {
  return select(isZ_, Int(kPositiveZ), widen(isY_) & kPositiveY) + as<Int>(sign_ >> kSignShift);
}

Vector CubeFace::toFaceAxes(const Vector& vector) const {
  const auto& [x, y, z] = vector;
  return {select(isZ_, flip(x, sign_), select(isY_, x, flip(-z, sign_))),
          select(isY_ & ~isZ_, flip(z, sign_), -y), flip(select(isZ_, z, select(isY_, y, x)), sign_)};
}

Vector CubeFace::coordinates() const {
  const auto& [s, t, major] = local_;
  return {saturate(s / major * 0.5F + 0.5F), saturate(t / major * 0.5F + 0.5F)};
}

Vector CubeFace::derivative(const Vector& change) const {
  const auto& [s, t, major] = local_;
  const auto [ds, dt, dMajor] = toFaceAxes(change);
  const Float scale = 0.5F / major;
  return {(ds - s / major * dMajor) * scale, (dt - t / major * dMajor) * scale};
}

// In half texels from the cube's centre, faces lie at +-size and texel centres at small integers, which
// floats hold exactly. A texel past an edge moves half a texel back and half a texel down, onto the next
// face.
CubeTexel foldOverEdge(const CubeTexel& texel, Int size) {
  const Float edge = to<Float>(size);
  const Float lastCentre = edge - 1.0F;
  const Float s = to<Float>(texel.x + texel.x) - lastCentre;
  const Float t = to<Float>(texel.y + texel.y) - lastCentre;
  const Mask pastS = abs(s) > edge;
  const Float tLimit = select(pastS, lastCentre, edge);
  const Float major = select(pastS | (abs(t) > edge), lastCentre, edge);
  const Vector point = fromFaceAxes(texel.face, clamp(s, -edge, edge), clamp(t, -tLimit, tLimit), major);

  const CubeFace face(point);
  const Vector local = face.toFaceAxes(point);
  return {face.index(), truncateToInt(local[0] + lastCentre) >> 1, truncateToInt(local[1] + lastCentre) >> 1};
}

}  // namespace weft::cpu::texture
