// The calling convention of sampling routines, and the table of those compiled so far.
#include "cpu/texture/sampling.h"

#include <unordered_map>

#include "cpu/jit/compiler.h"
#include "cpu/jit/control.h"
#include "cpu/texture/operations.h"
#include "format/block_compression.h"

namespace weft::cpu::texture {
namespace {

using namespace jit;

/// The view and the sampler come before the operands.
constexpr size_t kPointerParameters = 2;

uint32_t coordinateCount(const SampleOp& op, const Shape& shape) {
  if (op.kind == SampleKind::Dimensions) return 0;
  if (shape.axes == 0) return op.dimension == shader::ResourceDimension::StructuredBuffer ? 2 : 1;
  return shape.coordinates() + (shape.array && op.kind != SampleKind::Lod ? 1 : 0);
}

/// Visits the operands that the operation has, in the order in which they are passed.
template <typename Operands, typename Visit>
void forEachOperand(const SampleOp& op, Operands& operands, const Visit& visit) {
  using enum SampleKind;
  const Shape shape = shapeOf(op.dimension);
  for (uint32_t i = 0; i < coordinateCount(op, shape); ++i) visit(operands.coordinates[i]);
  if (op.kind == SampleBias || op.kind == SampleLevel || (!usesSampler(op.kind) && shape.axes > 0))
    visit(operands.lod);
  if (op.kind == SampleCompare || op.kind == SampleCompareLevelZero || op.kind == GatherCompare)
    visit(operands.reference);
  for (uint32_t i = 0; op.kind == SampleGrad && i < shape.coordinates(); ++i) {
    visit(operands.ddx[i]);
    visit(operands.ddy[i]);
  }
  for (uint32_t axis = 0; op.hasOffset && axis < shape.axes; ++axis) visit(operands.offset[axis]);
}

/// Every operand travels as a vector of floats.
Signature signatureOf(const SampleOp& op, uint32_t width) {
  const Type vector = {Element::Float, width};
  Signature signature = {{vector, vector, vector, vector},
                         std::vector<Type>(kPointerParameters, {Element::Pointer, 1})};
  const SampleOperands operands;
  forEachOperand(op, operands, [&](const auto&) { signature.parameters.push_back(vector); });
  return signature;
}

Routine compileRoutine(const RoutineKey& key, uint32_t width) {
  return compile("sampler", signatureOf(key.op, width), [&](std::span<const Handle> parameters) {
    const Context context = {.key = key,
                             .shape = shapeOf(key.op.dimension),
                             .stored = format::decodedFormat(key.format),
                             .width = width,
                             .view = Ptr<const ViewData>::wrap(parameters[0]),
                             .sampler = Ptr<const SamplerData>::wrap(parameters[1])};
    SampleOperands operands;
    size_t next = kPointerParameters;
    forEachOperand(key.op, operands,
                   [&]<typename T>(T& operand) { operand = as<T>(Float::wrap(parameters[next++])); });

    const Color color = emitOperation(context, operands);
    std::array<Handle, 4> results{};
    for (uint32_t c = 0; c < results.size(); ++c)
      results[c] = splat(key.op.usedChannels >> c & 1 ? color[c] : 0.0F, width).handle();
    returnValues(results);
  });
}

}  // namespace

Color emitSample(const SampleOp& op, Ptr<const SampleSite> site, const SampleOperands& operands,
                 uint32_t width) {
  std::vector<Handle> arguments = {site[&SampleSite::view].load().handle(),
                                   site[&SampleSite::sampler].load().handle()};
  forEachOperand(op, operands, [&](const auto& operand) {
    arguments.push_back((operand.isSet() ? as<Float>(operand) : 0.0F).handle());
  });
  const std::vector<Handle> results =
      ir::call(signatureOf(op, width), site[&SampleSite::routine].load().handle(), arguments);
  return {Float::wrap(results[0]), Float::wrap(results[1]), Float::wrap(results[2]), Float::wrap(results[3])};
}

std::shared_ptr<core::ShaderView> makeShaderView(core::Resource& resource, const core::ShaderViewDesc& desc) {
  return std::make_shared<View>(resource, desc);
}

std::shared_ptr<core::Sampler> makeSampler(const core::SamplerDesc& desc) {
  return std::make_shared<Sampler>(desc);
}

struct SamplingRoutines::State {
  uint32_t width = 0;
  Sampler nullSampler{core::SamplerDesc()};
  std::unordered_map<RoutineKey, Routine, RoutineKey::Hasher> routines;
};

SamplingRoutines::SamplingRoutines(uint32_t width) : state_(std::make_unique<State>()) {
  state_->width = width;
}

SamplingRoutines::~SamplingRoutines() = default;

SampleSite SamplingRoutines::bind(const SampleOp& op, const core::ShaderView* view,
                                  const core::Sampler* sampler) {
  const auto* ownView = static_cast<const View*>(view);
  const Sampler& ownSampler =
      sampler != nullptr ? static_cast<const Sampler&>(*sampler) : state_->nullSampler;
  const RoutineKey key = makeRoutineKey(op, ownView, ownSampler.desc());
  Routine& routine = state_->routines[key];
  if (!routine) routine = compileRoutine(key, state_->width);
  return {routine.address(), ownView != nullptr ? &ownView->currentData() : nullptr, &ownSampler.data()};
}

}  // namespace weft::cpu::texture
