// Maps texture instructions and their operands onto the texture unit's operations.
#include "cpu/shader/resource_access.h"

#include <algorithm>
#include <bit>

#include "base/error.h"
#include "core/limits.h"
#include "cpu/jit/atomic.h"
#include "cpu/jit/compiler.h"
#include "cpu/jit/constants.h"
#include "cpu/jit/control.h"
#include "cpu/jit/math.h"
#include "cpu/shader/early_samples.h"
#include "cpu/shader/indexed_bindings.h"
#include "cpu/shader/memory_access.h"
#include "cpu/shader/shared_memory.h"
#include "cpu/texture/routine_key.h"
#include "pipeline/samples.h"
#include "shader/registers.h"

namespace weft::cpu {
namespace {

using namespace jit;
using shader::Instruction;
using shader::Opcode;
using shader::Operand;
using shader::RegisterType;
using shader::ResourceDimension;
using texture::SampleKind;

SampleKind kindOf(Opcode opcode) {
  using enum Opcode;
  switch (opcode) {
    case Sample: return SampleKind::Sample;
    case SampleB: return SampleKind::SampleBias;
    case SampleL: return SampleKind::SampleLevel;
    case SampleD: return SampleKind::SampleGrad;
    case SampleC: return SampleKind::SampleCompare;
    case SampleCLz: return SampleKind::SampleCompareLevelZero;
    case Gather4:
    case Gather4Po: return SampleKind::Gather;
    case Gather4C:
    case Gather4PoC: return SampleKind::GatherCompare;
    case Ld: return SampleKind::Load;
    case LdMs: return SampleKind::LoadSample;
    case SampleInfo:
    case SamplePos: return SampleKind::SampleCount;
    case ResInfo:
    case BufInfo: return SampleKind::Dimensions;
    case Lod: return SampleKind::Lod;
    default: failNotImplemented(fmt::format("the shader instruction {}", shader::info(opcode).name));
  }
}

bool queriesSamples(Opcode opcode) { return opcode == Opcode::SampleInfo || opcode == Opcode::SamplePos; }

bool hasOffsetOperand(Opcode opcode) { return opcode == Opcode::Gather4Po || opcode == Opcode::Gather4PoC; }

const Operand* findSource(const Instruction& instruction, RegisterType type) {
  const auto found = std::ranges::find(instruction.src, type, &Operand::type);
  return found == instruction.src.end() ? nullptr : &*found;
}

/// The channel of the texture unit's result that goes to a component of the destination.
uint32_t channelFor(const Instruction& instruction, uint32_t component) {
  const Opcode opcode = instruction.opcode;
  if (opcode == Opcode::BufInfo || queriesSamples(opcode) || returnsFromAtomic(opcode)) return 0;
  return findResourceOperand(instruction)->swizzle[component];
}

/// The register of its declaration that an operand names, if the binder can know it to be in range.
std::optional<uint32_t> fixedElement(const shader::Program& program, const Operand& operand,
                                     const shader::Binding& declaration) {
  if (!program.isAtLeast(5, 1)) return 0;
  const uint32_t element = operand.index[1].offset - declaration.reg;
  const uint32_t known = declaration.count == shader::Binding::kUnbounded ? 1 : declaration.count;
  if (operand.index[1].relative || element >= known) return std::nullopt;
  return element;
}

/// Leaves out the array index.
uint32_t axisCount(ResourceDimension dimension) {
  switch (dimension) {
    case ResourceDimension::Texture1D:
    case ResourceDimension::Texture1DArray: return 1;
    case ResourceDimension::Texture3D: return 3;
    default: return 2;
  }
}

void readOffsets(const Instruction& instruction, const RegisterFile& registers, std::array<Int, 3>& offsets) {
  for (size_t axis = 0; axis < 3; ++axis) offsets[axis] = Int(instruction.texelOffset[axis]);
  if (!hasOffsetOperand(instruction.opcode)) return;
  // Only the low six bits count, as a signed number (§22.4.4).
  constexpr int32_t kIgnoredBits = 26;
  const Register given = registers.read(instruction.src[1], 'i', 0b11);
  for (size_t axis = 0; axis < 2; ++axis)
    offsets[axis] = (as<Int>(given[axis]) << kIgnoredBits) >> kIgnoredBits;
}

Float finishChannel(const Instruction& instruction, ResourceDimension dimension, const texture::Color& color,
                    uint32_t channel) {
  if (instruction.opcode == Opcode::Lod && channel >= 2) return 0.0F;
  if (instruction.opcode != Opcode::ResInfo || instruction.infoType == shader::InfoType::Uint)
    return color[channel];
  const auto size = to<Float>(as<Int>(color[channel]));
  return instruction.infoType == shader::InfoType::RcpFloat && channel < axisCount(dimension) ? 1.0F / size
                                                                                              : size;
}

/// §22.4.22. The table starts with a zero position, and has the pattern of n samples from entry n on.
texture::Color samplePosition(UInt count, UInt sample) {
  std::vector<uint32_t> words(2);
  for (uint32_t n = 1; n <= core::kMaxSamples; n *= 2) {
    for (const auto [x, y] : pipeline::sampleOffsets(n)) {
      for (const int32_t offset : {x, y})
        words.push_back(std::bit_cast<uint32_t>(static_cast<float>(offset) / pipeline::kSubPixels));
    }
  }
  const Ptr<const float> table = constantTable(words).cast<const float>();
  const UInt first = select(sample < count, count + sample, 0) * 2;
  return {gather(table, first), gather(table + 1, first), 0.0F, 0.0F};
}

/// Generates `body` once for each distinct pair of indices among the running lanes, with those lanes. Indices
/// are compared even without NonUniformResourceIndex, as a vector holds several primitives and instances.
void forEachDistinct(const SiteIndices& indices, Int running, uint32_t width,
                     const std::function<void(const SiteIndices&, Mask)>& body) {
  if (indices.resource.isScalar() && indices.sampler.isScalar()) {
    body(indices, true);
    return;
  }
  const Variable<int32_t> waiting(width, running.isSet() ? running : Int(-1));
  whileLoop([&] { return any(waiting.get() < 0); },
            [&] {
              const std::array arguments = {bits(waiting.get() < 0).handle(), Mask(true).handle()};
              const Int lane = Int::wrap(ir::callNamed("llvm.cttz.i32", {Element::Int32, 1}, arguments));
              const SiteIndices chosen = {indices.resource[lane], indices.sampler[lane]};
              const Mask lanes = (indices.resource == chosen.resource) & (indices.sampler == chosen.sampler);
              waiting.set(waiting.get() & ~widen(lanes));
              body(chosen, lanes);
            });
}

}  // namespace

bool accessesResource(Opcode opcode) {
  return shader::info(opcode).has(shader::kReadsResource) || shader::info(opcode).has(shader::kUnordered) ||
         queriesSamples(opcode);
}

bool isPlainRead(Opcode opcode) {
  using enum Opcode;
  return opcode == Ld || opcode == LdMs || opcode == LdRaw || opcode == LdStructured ||
         opcode == LdUavTyped || opcode == ResInfo || opcode == BufInfo;
}

SiteIndices readIndices(const shader::Program& program, const Instruction& instruction,
                        const RegisterFile& registers) {
  const Operand& resource = *findResourceOperand(instruction);
  SiteIndices indices = {registers.choose(resource, *shader::findResource(program, resource))};
  if (const Operand* sampler = findSource(instruction, RegisterType::Sampler))
    indices.sampler = registers.choose(*sampler, *shader::findBinding(program.samplers, sampler->reg()));
  return indices;
}

void withSite(Ptr<const StageBindings> bindings, const SampleSiteDesc& site, uint32_t number,
              const SiteIndices& indices, const std::function<void(Ptr<const texture::SampleSite>)>& use) {
  if (!site.indexed) {
    use(bindings[&StageBindings::sites].load() + number);
    return;
  }
  const Ptr<const IndexedBindings> indexed = bindings[&StageBindings::indexed].load();
  const Ptr<const texture::SampleSite> found =
      call(indexed[&IndexedBindings::findSite].load(), indexed, number, indices.resource, indices.sampler);
  ifThen(
      Mask::wrap(ir::compare(ir::Relation::NotEqual, found.handle(), ir::nullPointer(), false)),
      [&] { use(found); }, Likelihood::Likely);
}

SampleSiteDesc siteOf(const shader::Program& program, const Instruction& instruction,
                      EarlyInstructions early) {
  SampleSiteDesc site;
  const Operand& resource = *findResourceOperand(instruction);
  site.unordered = resource.type == RegisterType::UnorderedAccessView;
  const auto& declarations = site.unordered ? program.unorderedViews : program.resources;
  site.resource = positionOf(declarations, resource);
  const std::optional<uint32_t> resourceElement =
      fixedElement(program, resource, declarations[site.resource]);
  std::optional<uint32_t> samplerElement = 0;
  site.op.dimension = declarations[site.resource].dimension;
  site.op.hasOffset =
      hasOffsetOperand(instruction.opcode) || instruction.texelOffset != std::array<int8_t, 3>{};
  if (const Operand* sampler = findSource(instruction, RegisterType::Sampler)) {
    site.sampler = positionOf(program.samplers, *sampler);
    samplerElement = fixedElement(program, *sampler, program.samplers[*site.sampler]);
    if (texture::isGather(kindOf(instruction.opcode))) site.op.gatherChannel = sampler->swizzle[0];
  }
  if (resourceElement && samplerElement) {
    site.resourceElement = *resourceElement;
    site.samplerElement = *samplerElement;
  } else {
    site.indexed = true;
  }
  if (site.unordered || isUntyped(site.op.dimension)) {
    using enum SampleSiteDesc::Access;
    site.access = instruction.opcode == Opcode::LdUavTyped      ? TypedLoad
                  : instruction.opcode == Opcode::StoreUavTyped ? TypedStore
                                                                : Memory;
    return site;
  }
  site.op.kind = kindOf(instruction.opcode);
  site.op.batched = std::ranges::find(early, &instruction) != early.end();
  site.op.usedChannels = 0;
  for (uint32_t c = 0; c < 4; ++c)
    site.op.usedChannels |= instruction.dst[0].writes(c) << channelFor(instruction, c);
  return site;
}

texture::SampleOperands readOperands(const Instruction& instruction, const texture::SampleOp& op,
                                     const RegisterFile& registers) {
  const std::string_view kinds = shader::info(instruction.opcode).sources;
  const auto vector = [&](size_t n) {
    return registers.read(instruction.src[n], kinds[n], shader::kMaskAll);
  };
  const auto scalar = [&](size_t n) { return registers.readScalar(instruction.src[n], kinds[n]); };
  const size_t last = kinds.size() - 1;

  texture::SampleOperands operands;
  if (op.hasOffset) readOffsets(instruction, registers, operands.offset);
  if (op.kind != SampleKind::Dimensions && op.kind != SampleKind::SampleCount)
    operands.coordinates = vector(0);
  using enum Opcode;
  switch (instruction.opcode) {
    case BufInfo: operands.lod = 0.0F; break;
    case ResInfo: operands.lod = scalar(0); break;
    case Ld: operands.lod = operands.coordinates[3]; break;
    case LdMs:
    case SampleB:
    case SampleL: operands.lod = scalar(last); break;
    case SampleC:
    case SampleCLz:
    case Gather4C:
    case Gather4PoC: operands.reference = scalar(last); break;
    case SampleD:
      std::copy_n(vector(last - 1).begin(), 3, operands.ddx.begin());
      std::copy_n(vector(last).begin(), 3, operands.ddy.begin());
      break;
    default: break;
  }
  return operands;
}

std::vector<SampleSiteDesc> sampleSites(const shader::Program& program, EarlyInstructions early) {
  std::vector<SampleSiteDesc> sites;
  for (const shader::Body* body : shader::bodies(program)) {
    for (const Instruction& instruction : body->instructions) {
      const Operand* resource = findResourceOperand(instruction);
      if (resource == nullptr || resource->type == RegisterType::GroupSharedMemory) continue;
      const SampleSiteDesc site = siteOf(program, instruction, early);
      if (std::ranges::find(sites, site) == sites.end()) sites.push_back(site);
    }
  }
  return sites;
}

ResourceAccess::ResourceAccess(const shader::Program& program, Ptr<const StageBindings> bindings,
                               const ShaderInputs& inputs, uint32_t width)
    : program_(program),
      inputs_(inputs),
      early_(inputs.earlySamples != nullptr ? inputs.earlySamples->instructions() : EarlyInstructions()),
      sites_(sampleSites(program, early_)),
      bindings_(bindings),
      width_(width) {}

texture::Color ResourceAccess::access(const Instruction& instruction, const SampleSiteDesc& site,
                                      const RegisterFile& registers) const {
  if (site.op.batched) return inputs_.earlySamples->batchOf(instruction)->result(inputs_.vectorInBatch);
  const auto number = static_cast<uint32_t>(std::ranges::find(sites_, site) - sites_.begin());
  const bool samples = site.access == SampleSiteDesc::Access::TextureUnit;
  const texture::SampleOperands operands =
      samples ? readOperands(instruction, site.op, registers) : texture::SampleOperands();
  const auto run = [&](Ptr<const texture::SampleSite> bound, Mask lanes) {
    return samples ? texture::emitSample(site.op, bound, operands, width_)
                   : emitMemoryAccess(instruction, site.op.dimension, bound, registers,
                                      lanes & registers.writers());
  };
  if (!site.indexed) return run(bindings_[&StageBindings::sites].load() + number, true);

  // Every lane takes part in each call, so that derivatives span a quad whose pixels choose differently.
  const std::array<Variable<float>, 4> color = {
      {{width_, 0.0F}, {width_, 0.0F}, {width_, 0.0F}, {width_, 0.0F}}};
  const auto sampleFor = [&](const SiteIndices& chosen, Mask lanes) {
    withSite(bindings_, site, number, chosen, [&](Ptr<const texture::SampleSite> bound) {
      const texture::Color sampled = run(bound, lanes);
      for (uint32_t c = 0; c < 4; ++c) {
        if (sampled[c].isSet()) color[c].set(select(lanes, sampled[c], color[c].get()));
      }
    });
  };
  forEachDistinct(readIndices(program_, instruction, registers), registers.state.running, width_, sampleFor);
  return {color[0].get(), color[1].get(), color[2].get(), color[3].get()};
}

/// §22.17.7. A group runs on one thread, so only a fence for the whole device needs an instruction.
void ResourceAccess::synchronise(const Instruction& instruction) const {
  const bool coherent =
      program_.stage != shader::Stage::Compute ||
      std::ranges::any_of(program_.unorderedViews, &shader::ResourceDeclaration::globallyCoherent);
  fence(coherent && (instruction.syncFlags & shader::kSyncViews) != 0);
}

/// §22.4.21 and §22.4.22.
texture::Color ResourceAccess::querySamples(const Instruction& instruction,
                                            const RegisterFile& registers) const {
  const UInt count = instruction.src[0].type == RegisterType::Rasterizer
                         ? UInt(inputs_.sampleCount)
                         : as<UInt>(access(instruction, siteOf(program_, instruction, early_), registers)[0]);
  if (instruction.opcode == Opcode::SamplePos)
    return samplePosition(count, as<UInt>(registers.readScalar(instruction.src[1], 'u')));
  return {instruction.infoType == shader::InfoType::Uint ? as<Float>(count) : to<Float>(as<Int>(count)), 0.0F,
          0.0F, 0.0F};
}

Register ResourceAccess::emit(const Instruction& instruction, const RegisterFile& registers) const {
  Register result;
  if (queriesSamples(instruction.opcode)) {
    const texture::Color answer = querySamples(instruction, registers);
    for (uint32_t c = 0; c < 4; ++c) result[c] = answer[instruction.src[0].swizzle[c]];
    return result;
  }
  if (instruction.opcode == Opcode::Sync) {
    synchronise(instruction);
    return result;
  }
  const shader::ResourceDeclaration* declaration =
      shader::findResource(program_, *findResourceOperand(instruction));
  const texture::Color color = declaration != nullptr
                                   ? access(instruction, siteOf(program_, instruction, early_), registers)
                                   : inputs_.group.layout->emit(instruction, inputs_.group.shared, registers);
  if (shader::info(instruction.opcode).destinations[0] == 'r') return result;
  const bool uniform =
      isPlainRead(instruction.opcode) &&
      std::ranges::all_of(instruction.src, [&](const Operand& each) { return registers.isUniform(each); });
  for (uint32_t c = 0; c < 4; ++c) {
    if (!instruction.dst[0].writes(c)) continue;
    const uint32_t channel = channelFor(instruction, c);
    result[c] = declaration != nullptr ? finishChannel(instruction, declaration->dimension, color, channel)
                                       : color[channel];
    if (uniform) result[c] = result[c][0];
  }
  return result;
}

}  // namespace weft::cpu
