// Reduces an instruction, a view and a sampler to the state that shapes their routine.
#include "cpu/texture/routine_key.h"

#include <algorithm>
#include <string_view>

namespace weft::cpu::texture {
namespace {

void addSamplerState(RoutineKey& key, const core::SamplerDesc& sampler) {
  const SampleKind kind = key.op.kind;
  const TextureShape shape = shapeOf(key.op.dimension);
  const bool hasDerivatives = hasImplicitDerivatives(kind) || kind == SampleKind::SampleGrad;
  const bool filterable = !format::info(key.format).isInteger();
  key.anisotropic = sampler.anisotropic && hasDerivatives && filterable && shape.coordinates() == 2;
  if (kind == SampleKind::Lod) return;

  if (!shape.cube) std::copy_n(sampler.address.begin(), shape.axes, key.address.begin());
  if (kind == SampleKind::SampleCompare || kind == SampleKind::SampleCompareLevelZero ||
      kind == SampleKind::GatherCompare) {
    key.reduction = core::Reduction::Comparison;
    key.comparison = sampler.comparison;
  } else if (!isGather(kind) && sampler.reduction != core::Reduction::Comparison) {
    key.reduction = sampler.reduction;
  }

  if (isGather(kind)) {
    key.minFilter = key.magFilter = core::Filter::Linear;
  } else if (filterable) {
    key.minFilter = sampler.minFilter;
    key.magFilter = sampler.magFilter;
    if (key.contents == Contents::Levels) key.mipFilter = sampler.mipFilter;
  }
}

}  // namespace

bool hasImplicitDerivatives(SampleKind kind) {
  return kind == SampleKind::Sample || kind == SampleKind::SampleBias || kind == SampleKind::SampleCompare ||
         kind == SampleKind::Lod;
}

bool isGather(SampleKind kind) { return kind == SampleKind::Gather || kind == SampleKind::GatherCompare; }

bool isQuery(SampleKind kind) { return kind == SampleKind::Dimensions || kind == SampleKind::SampleCount; }

bool usesSampler(SampleKind kind) {
  return kind != SampleKind::Load && kind != SampleKind::LoadSample && !isQuery(kind);
}

bool RoutineKey::hasBorder() const {
  return std::count(address.begin(), address.end(), core::AddressMode::Border) != 0;
}

size_t RoutineKey::Hasher::operator()(const RoutineKey& key) const {
  static_assert(std::has_unique_object_representations_v<RoutineKey>);
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(&key), sizeof key});
}

RoutineKey makeRoutineKey(const SampleOp& op, const View* view, const core::SamplerDesc& sampler) {
  RoutineKey key = {.op = op};
  if (view == nullptr || pipeline::declaredAs(view->desc().dimension) != op.dimension) return key;
  // No valid shader samples a buffer, or gathers from anything but a 2D image.
  const uint32_t axes = shapeOf(op.dimension).axes;
  if ((usesSampler(op.kind) && axes == 0) || (isGather(op.kind) && axes != 2)) return key;

  key.contents = Contents::Levels;
  if (isQuery(op.kind)) return key;
  if (view->desc().mipCount == 1 || isGather(op.kind)) key.contents = Contents::OneLevel;
  if (isGather(op.kind) ? view->hidesFirstLevel() || view->isEmpty() : view->isEmpty())
    key.contents = Contents::Hidden;
  key.format = view->desc().format;
  key.swizzle = view->desc().swizzle;
  if (usesSampler(op.kind)) addSamplerState(key, sampler);
  return key;
}

}  // namespace weft::cpu::texture
