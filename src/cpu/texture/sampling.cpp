// The calling convention of sampling routines, and the table of those compiled so far.
#include "cpu/texture/sampling.h"

#include <optional>
#include <unordered_map>

#include "cpu/jit/backlog.h"
#include "cpu/jit/cached.h"
#include "cpu/jit/control.h"
#include "cpu/texture/operations.h"
#include "format/block_compression.h"

namespace weft::cpu::texture {
namespace {

using namespace jit;

/// The view and the sampler come before the operands.
constexpr size_t kPointerParameters = 2;
constexpr uint32_t kChannels = 4;

uint32_t coordinateCount(const SampleOp& op, const TextureShape& shape) {
  if (isQuery(op.kind)) return 0;
  return op.kind == SampleKind::Lod ? shape.coordinates() : shape.addressComponents();
}

/// Visits the operands that the operation has, in the order in which they are passed.
template <typename Operands, typename Visit>
void forEachOperand(const SampleOp& op, Operands& operands, const Visit& visit) {
  using enum SampleKind;
  const TextureShape shape = shapeOf(op.dimension);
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

uint32_t operandCount(const SampleOp& op) {
  uint32_t count = 0;
  const SampleOperands operands;
  forEachOperand(op, operands, [&](const auto&) { ++count; });
  return count;
}

/// Every operand travels as a vector of floats.
std::vector<Float> flatten(const SampleOp& op, const SampleOperands& operands, uint32_t width) {
  std::vector<Float> vectors;
  forEachOperand(op, operands, [&](const auto& operand) {
    vectors.push_back(splat(operand.isSet() ? as<Float>(operand) : 0.0F, width));
  });
  return vectors;
}

SampleOperands unflatten(const SampleOp& op, const std::function<Float(uint32_t)>& vectorAt) {
  SampleOperands operands;
  uint32_t next = 0;
  forEachOperand(op, operands, [&]<typename T>(T& operand) { operand = as<T>(vectorAt(next++)); });
  return operands;
}

/// A batch's operands, and its results, lie in memory as a record of `fields` vectors for each of its
/// vectors.
Ptr<float> fieldOf(Ptr<float> records, Int vector, uint32_t fields, uint32_t field, uint32_t width) {
  return records + as<UInt>(vector) * (fields * width) + field * width;
}

/// After the view and the sampler come the operands in registers; or a batch's operands, results and count.
Signature signatureOf(const SampleOp& op, uint32_t width) {
  constexpr Type kPointer = {Element::Pointer, 1};
  if (op.batched) return {{}, {kPointer, kPointer, kPointer, kPointer, {Element::Int32, 1}}};
  const Type vector = {Element::Float, width};
  Signature signature = {std::vector(kChannels, vector), {kPointer, kPointer}};
  signature.parameters.insert(signature.parameters.end(), operandCount(op), vector);
  return signature;
}

Batch batchInRegisters(const SampleOp& op, uint32_t width, std::span<const Handle> parameters) {
  return {
      .forEach = [](const auto& body) { body(0); },
      .operands = [=](Int) { return unflatten(op, [&](uint32_t i) { return Float::wrap(parameters[i]); }); },
      .setResult =
          [=](Int, const Color& color) {
            std::array<Handle, kChannels> results{};
            for (uint32_t c = 0; c < kChannels; ++c)
              results[c] = splat(op.usedChannels >> c & 1 ? color[c] : 0.0F, width).handle();
            returnValues(results);
          }};
}

Batch batchInMemory(const SampleOp& op, uint32_t width, std::span<const Handle> parameters) {
  const auto operands = Ptr<float>::wrap(parameters[0]), results = Ptr<float>::wrap(parameters[1]);
  const Int count = Int::wrap(parameters[2]);
  return {.capacity = SampleBatch::kCapacity,
          .forEach = [=](const auto& body) { forLoop(0, count, 1, body); },
          .operands =
              [=](Int vector) {
                return unflatten(op, [&](uint32_t i) {
                  return fieldOf(operands, vector, operandCount(op), i, width).load(width);
                });
              },
          .setResult =
              [=](Int vector, const Color& color) {
                for (uint32_t c = 0; c < kChannels; ++c) {
                  if (op.usedChannels >> c & 1)
                    fieldOf(results, vector, kChannels, c, width).store(splat(color[c], width));
                }
              }};
}

Routine compileRoutine(const RoutineKey& key, uint32_t width) {
  return compile("sampler", signatureOf(key.op, width), [&](std::span<const Handle> parameters) {
    const Context context = {.key = key,
                             .shape = shapeOf(key.op.dimension),
                             .stored = format::decodedFormat(key.format),
                             .width = width,
                             .view = Ptr<const ViewData>::wrap(parameters[0]),
                             .sampler = Ptr<const SamplerData>::wrap(parameters[1])};
    emitOperation(context, (key.op.batched ? batchInMemory : batchInRegisters)(
                               key.op, width, parameters.subspan(kPointerParameters)));
  });
}

std::vector<Handle> callRoutine(const SampleOp& op, Ptr<const SampleSite> site, std::vector<Handle> arguments,
                                uint32_t width) {
  arguments.insert(arguments.begin(),
                   {site[&SampleSite::view].load().handle(), site[&SampleSite::sampler].load().handle()});
  return ir::call(signatureOf(op, width), site[&SampleSite::routine].load().handle(), arguments);
}

}  // namespace

Color emitSample(const SampleOp& op, Ptr<const SampleSite> site, const SampleOperands& operands,
                 uint32_t width) {
  std::vector<Handle> arguments;
  for (const Float& operand : flatten(op, operands, width)) arguments.push_back(operand.handle());
  const std::vector<Handle> results = callRoutine(op, site, arguments, width);
  return {Float::wrap(results[0]), Float::wrap(results[1]), Float::wrap(results[2]), Float::wrap(results[3])};
}

SampleBatch::SampleBatch(const SampleOp& op, uint32_t width)
    : op_(op),
      width_(width),
      operands_(stackArray<float>(kCapacity * operandCount(op) * width)),
      results_(stackArray<float>(kCapacity * kChannels * width)) {}

void SampleBatch::setOperands(Int vector, const SampleOperands& operands) const {
  const std::vector<Float> fields = flatten(op_, operands, width_);
  for (uint32_t i = 0; i < fields.size(); ++i)
    fieldOf(operands_, vector, fields.size(), i, width_).store(fields[i]);
}

void SampleBatch::run(Ptr<const SampleSite> site, Int count) const {
  callRoutine(op_, site, {operands_.handle(), results_.handle(), count.handle()}, width_);
}

Color SampleBatch::result(Int vector) const {
  Color color;
  for (uint32_t c = 0; c < kChannels; ++c)
    color[c] =
        op_.usedChannels >> c & 1 ? fieldOf(results_, vector, kChannels, c, width_).load(width_) : 0.0F;
  return color;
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
  std::unordered_map<RoutineKey, std::optional<DeferredRoutine>, RoutineKey::Hasher> routines;
};

SamplingRoutines::SamplingRoutines(uint32_t width) : state_(std::make_unique<State>()) {
  state_->width = width;
}

SamplingRoutines::~SamplingRoutines() = default;

uint32_t SamplingRoutines::width() const { return state_->width; }

SampleSite SamplingRoutines::bind(const SampleOp& op, const core::ShaderView* view,
                                  const core::Sampler* sampler) {
  const auto* ownView = static_cast<const View*>(view);
  const Sampler& ownSampler =
      sampler != nullptr ? static_cast<const Sampler&>(*sampler) : state_->nullSampler;
  const RoutineKey key = makeRoutineKey(op, ownView, ownSampler.desc());
  std::optional<DeferredRoutine>& routine = state_->routines[key];
  if (!routine) {
    routine.emplace([key, width = state_->width] {
      return cached(HashBuilder().add("sampler", key, width).finish(),
                    [&] { return compileRoutine(key, width); });
    });
  }
  return {routine->address(), ownView != nullptr ? &ownView->currentData() : nullptr, &ownSampler.data()};
}

}  // namespace weft::cpu::texture
