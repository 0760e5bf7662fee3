// Checks a program's declarations. The other validate_ files check its operands, its control flow and what is
// special to its stage.
#include "shader/validate.h"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "base/error.h"
#include "shader/limits.h"
#include "shader/primitives.h"
#include "shader/registers.h"
#include "shader/validate_flow.h"
#include "shader/validate_layout.h"
#include "shader/validate_operands.h"

namespace weft::shader {
namespace {

using Role = RegisterInfo::Role;
using Dimension = ResourceDimension;

constexpr uint32_t kMaxStride = 2048;
constexpr uint32_t kMaxDistances = 8;

template <typename Enum>
void checkEnum(Enum value, Enum last, std::string_view what) {
  checkLimit(static_cast<uint64_t>(value), static_cast<uint64_t>(last), what);
}

template <typename Declaration>
void checkBindings(const Program& program, const std::vector<Declaration>& list, char letter,
                   uint32_t slots) {
  if (list.size() > kMaxBindings) {
    failInvalid("The shader has {} declarations of {} registers, but the limit is {}.", list.size(), letter,
                kMaxBindings);
  }
  std::set<uint32_t> seen;
  for (const Binding& binding : list) {
    if (!seen.insert(binding.id).second) failInvalid("The shader declares {}{} twice.", letter, binding.id);
    if (program.isAtLeast(5, 1)) {
      if (binding.count == 0) failInvalid("The shader declares {}{} as an empty range.", letter, binding.id);
      if (binding.count != Binding::kUnbounded && binding.reg > UINT32_MAX - binding.count) {
        failInvalid("The shader declares {}{} as a range that ends before it starts.", letter, binding.id);
      }
    } else if (binding.reg >= slots) {
      failInvalid("The shader declares {0}{1}, but the last such register is {0}{2}.", letter, binding.reg,
                  slots - 1);
    } else if (binding.id != binding.reg || binding.space != 0 || binding.count != 1) {
      failInvalid("The shader declares {}{} with an id, space or count, which need model 5.1.", letter,
                  binding.reg);
    }
  }
}

void checkGlobalDeclarations(const Program& program) {
  if (program.majorVersion < 4 || program.majorVersion > 5 || program.minorVersion > 1) {
    failInvalid("The shader is for model {}.{}, but models run from 4.0 to 5.1.", program.majorVersion,
                program.minorVersion);
  }
  checkBindings(program, program.constantBuffers, 'b', kMaxConstantBuffers);
  checkBindings(program, program.samplers, 's', kMaxSamplers);
  checkBindings(program, program.resources, 't', kMaxResources);
  checkBindings(program, program.unorderedViews, 'u', kMaxUnorderedViews);
  checkLimit(program.immediateConstants.size(), kMaxConstantVectors, "an immediate constant count of");
  for (const auto& buffer : program.constantBuffers) {
    checkLimit(buffer.vectorCount, kMaxConstantVectors, "a constant buffer's vector count as");
  }
  for (const auto& sampler : program.samplers) checkEnum(sampler.mode, SamplerMode::Mono, "sampler mode");
  for (const auto* list : {&program.resources, &program.unorderedViews}) {
    for (const ResourceDeclaration& resource : *list) {
      if (resource.dimension == Dimension::Unknown)
        failInvalid("The shader declares a resource of no dimension.");
      checkEnum(resource.dimension, Dimension::StructuredBuffer, "resource dimension");
      for (ReturnType type : resource.returnType) checkEnum(type, ReturnType::Unused, "return type");
      if (resource.dimension == Dimension::StructuredBuffer &&
          (resource.stride == 0 || resource.stride % 4 != 0 || resource.stride > kMaxStride)) {
        failInvalid("The shader declares a stride of {} bytes, which is not a multiple of 4 from 4 to {}.",
                    resource.stride, kMaxStride);
      }
    }
  }
  for (const ResourceDeclaration& view : program.unorderedViews) {
    if (isMultisampled(view.dimension) || isCube(view.dimension)) {
      failInvalid("The shader declares u{} as a cube or multisampled texture.", view.id);
    }
  }
}

void checkIo(Stage stage, const IoDeclaration& declaration, Role role, uint32_t count = 1) {
  const RegisterInfo& row = info(declaration.type);
  if (row.role != role || !row.existsIn(stage)) {
    failInvalid("A {} shader cannot declare {} as an {}.", stageName(stage), row.name,
                role == Role::Input ? "input" : "output");
  }
  const uint32_t limit = stage == Stage::Pixel && role == Role::Output ? kMaxPixelOutputs : kMaxIoRegisters;
  if (uint64_t{declaration.reg} + count > (row.indexCount == 0 ? 1 : limit)) {
    failInvalid("The shader declares {}{}, but there are only {} such registers.", row.name,
                uint64_t{declaration.reg} + count - 1, limit);
  }
  if (hasVertexIndex(stage, declaration.type) != (declaration.vertexCount != 0)) {
    failInvalid("The shader declares {}{} with the wrong number of indices.", row.name, declaration.reg);
  }
  checkLimit(declaration.vertexCount, kMaxControlPoints, "a vertex count of");
  checkLimit(declaration.mask, kMaskAll, "component mask");
  checkLimit(declaration.stream, stage == Stage::Geometry ? kMaxStreams - 1 : 0, "stream");
  checkEnum(declaration.interpolation, Interpolation::LinearNoPerspectiveSample, "interpolation mode");
  if (declaration.systemValue < SystemValue::Target || declaration.systemValue > SystemValue::InnerCoverage) {
    checkEnum(declaration.systemValue, SystemValue::LastTessFactor, "system value");
  }
}

/// Adds the element's clip or cull distances to those of its stream.
template <typename Element>
void countDistances(const Element& element, std::array<uint32_t, kMaxStreams>& distances) {
  if (element.systemValue != SystemValue::ClipDistance && element.systemValue != SystemValue::CullDistance)
    return;
  distances[element.stream] += std::popcount(element.mask);
  checkLimit(distances[element.stream], kMaxDistances, "a count of clip and cull distances of");
}

/// Adapters link stages by these declarations, not by the signatures, and keep a place for each component.
void checkIo(Stage stage, const std::vector<IoDeclaration>& declarations, Role role) {
  checkLimit(declarations.size(), kMaxSignatureElements,
             role == Role::Input ? "an input count of" : "an output count of");
  std::map<std::tuple<RegisterType, uint32_t, uint32_t>, uint8_t> taken;
  std::array<uint32_t, kMaxStreams> distances{};
  for (const IoDeclaration& each : declarations) {
    checkIo(stage, each, role);
    // A hull shader may read one element through two parameters, and nothing is kept for that.
    if (info(each.type).indexCount == 0 || (role == Role::Input && stage != Stage::Pixel)) continue;
    uint8_t& mask = taken[{each.type, each.stream, each.reg}];
    if ((mask & each.mask) != 0)
      failInvalid("The shader declares a component of {}{} twice.", info(each.type).name, each.reg);
    mask |= each.mask;
    if (role == Role::Output) countDistances(each, distances);
  }
}

void checkRegisterDeclarations(Stage stage, const Body& body) {
  checkIo(stage, body.inputs, Role::Input);
  checkIo(stage, body.outputs, Role::Output);
  for (const IndexRange& range : body.indexRanges) {
    checkIo(stage, range.first, range.first.type == RegisterType::Output ? Role::Output : Role::Input,
            range.count);
  }
  uint64_t temps = body.tempCount;
  std::set<uint32_t> seen;
  for (const IndexableTemp& array : body.indexableTemps) {
    if (!seen.insert(array.reg).second) failInvalid("The shader declares x{} twice.", array.reg);
    if (array.count == 0 || array.components == 0)
      failInvalid("The shader declares x{} as empty.", array.reg);
    checkLimit(array.reg, kMaxTemps - 1, "indexable temporary");
    checkLimit(array.components, 4, "a component count of");
    temps += array.count;
  }
  checkLimit(temps, kMaxTemps, "a temporary register count of");
}

/// Returns how many instructions a copy of the callee for each call would add.
uint64_t checkBody(const Program& program, const Body& body) {
  checkRegisterDeclarations(program.stage, body);
  FlowChecker flow;
  bool inFunction = false;
  for (size_t i = 0; i < body.instructions.size(); ++i) {
    const Instruction& instruction = body.instructions[i];
    const std::string_view name = info(instruction.opcode).name;
    inFunction |= startsFunctionBody(instruction);
    try {
      // A hull shader's function bodies follow its last phase, but use the registers of the phase that calls
      // them.
      checkOperands(program, inFunction && program.stage == Stage::Hull ? nullptr : &body, instruction);
      flow.check(instruction);
    } catch (const Error& error) {
      failInvalid("Instruction {} of the shader ({}) {}.", i, name, error.what());
    }
  }
  // A hull shader's own body is empty, and so is a control point phase that passes its input through.
  return program.stage != Stage::Hull || !body.instructions.empty() ? flow.finish() : 0;
}

}  // namespace

void validate(const Signature& signature) {
  checkLimit(signature.size(), kMaxSignatureElements, "a signature's element count as");
  std::array<uint32_t, kMaxStreams> distances{};
  for (const SignatureElement& element : signature) {
    const bool needsRegister =
        element.systemValue <= SystemValue::Target && element.systemValue != SystemValue::PrimitiveId;
    if (element.reg != kNoRegister || needsRegister) {
      const uint32_t limit = element.systemValue == SystemValue::Target ? kMaxPixelOutputs : kMaxIoRegisters;
      checkLimit(element.reg, limit - 1, element.semanticName + " in register");
    }
    checkLimit(element.mask, kMaskAll, "component mask");
    checkLimit(element.stream, kMaxStreams - 1, "stream");
    checkEnum(element.componentType, ComponentType::Float, "component type");
    countDistances(element, distances);
  }
}

void validate(const Program& program) {
  checkGlobalDeclarations(program);
  checkLayout(program);
  if (program.linkage) checkLinkage(program);
  validate(program.inputSignature);
  validate(program.outputSignature);
  validate(program.patchConstantSignature);
  checkInstructionCount(instructionCount(program));
  uint64_t added = 0;
  for (const Body* body : bodies(program)) added += checkBody(program, *body);
  if (added > kMaxAddedInstructions)
    failNotImplemented(
        fmt::format("shaders whose calls add more than {} instructions", kMaxAddedInstructions));
}

}  // namespace weft::shader
