// Maps texture instructions and their operands onto the texture unit's operations.
#include "cpu/shader/resource_access.h"

#include <algorithm>

#include "base/error.h"
#include "cpu/jit/math.h"
#include "cpu/shader/early_samples.h"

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
    case Ld:
    case LdRaw:
    case LdStructured: return SampleKind::Load;
    case ResInfo:
    case BufInfo: return SampleKind::Dimensions;
    case Lod: return SampleKind::Lod;
    default: failNotImplemented(fmt::format("the shader instruction {}", shader::info(opcode).name));
  }
}

bool hasOffsetOperand(Opcode opcode) { return opcode == Opcode::Gather4Po || opcode == Opcode::Gather4PoC; }

const Operand* findSource(const Instruction& instruction, RegisterType type) {
  const auto found = std::ranges::find(instruction.src, type, &Operand::type);
  return found == instruction.src.end() ? nullptr : &*found;
}

/// The channel of the texture unit's result that goes to a component of the destination.
uint32_t channelFor(const Instruction& instruction, uint32_t component) {
  if (instruction.opcode == Opcode::BufInfo) return 0;
  return findSource(instruction, RegisterType::Resource)->swizzle[component];
}

template <typename Declaration>
uint32_t positionOf(const std::vector<Declaration>& declarations, const Operand& operand) {
  return static_cast<uint32_t>(shader::findBinding(declarations, operand.reg()) - declarations.data());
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

}  // namespace

SampleSiteDesc siteOf(const shader::Program& program, const Instruction& instruction,
                      EarlyInstructions early) {
  SampleSiteDesc site;
  site.op.kind = kindOf(instruction.opcode);
  site.resource = positionOf(program.resources, *findSource(instruction, RegisterType::Resource));
  site.op.dimension = program.resources[site.resource].dimension;
  site.op.hasOffset =
      hasOffsetOperand(instruction.opcode) || instruction.texelOffset != std::array<int8_t, 3>{};
  if (const Operand* sampler = findSource(instruction, RegisterType::Sampler)) {
    site.sampler = positionOf(program.samplers, *sampler);
    const bool gathers = site.op.kind == SampleKind::Gather || site.op.kind == SampleKind::GatherCompare;
    if (gathers) site.op.gatherChannel = sampler->swizzle[0];
  }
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
  if (op.kind != SampleKind::Dimensions) operands.coordinates = vector(0);
  using enum Opcode;
  switch (instruction.opcode) {
    case BufInfo:
    case LdRaw: operands.lod = 0.0F; break;
    case ResInfo: operands.lod = scalar(0); break;
    case Ld: operands.lod = operands.coordinates[3]; break;
    case LdStructured:
      operands.coordinates[1] = scalar(1);
      operands.lod = 0.0F;
      break;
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
  for (const Instruction& instruction : program.instructions) {
    if (!findSource(instruction, RegisterType::Resource)) continue;
    const SampleSiteDesc site = siteOf(program, instruction, early);
    if (std::ranges::find(sites, site) == sites.end()) sites.push_back(site);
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

Register ResourceAccess::emit(const Instruction& instruction, const RegisterFile& registers) const {
  const SampleSiteDesc site = siteOf(program_, instruction, early_);
  const auto bound =
      bindings_[&StageBindings::sites].load() + (std::ranges::find(sites_, site) - sites_.begin());
  const texture::Color color =
      site.op.batched
          ? inputs_.earlySamples->batchOf(instruction)->result(inputs_.vectorInBatch)
          : texture::emitSample(site.op, bound, readOperands(instruction, site.op, registers), width_);
  Register result;
  for (uint32_t c = 0; c < 4; ++c) {
    if (instruction.dst[0].writes(c))
      result[c] = finishChannel(instruction, site.op.dimension, color, channelFor(instruction, c));
  }
  return result;
}

}  // namespace weft::cpu
