// Generates the SIMD code of a shader program, an invocation in each lane, inside a stage's routine.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "base/timeout.h"
#include "cpu/jit/memory.h"
#include "cpu/texture/sampling.h"
#include "shader/program.h"

namespace weft::cpu {

struct ConstantBufferBinding {
  /// Readable for all the vectors that the program declares, and for at least one. Those past the end of the
  /// bound buffer are zero.
  const float* data = nullptr;
  uint32_t vectorCount = 0;  ///< How many are readable. A relative index from here on reads zero.
};

struct IndexedBindings;

/// What generated code asks, now and then, whether its loops may go on.
struct Watchdog {
  /// How many iterations may pass before the next question: none, if the time is up.
  static uint32_t grantIterations(const Watchdog* watchdog, Stopwatch* stopwatch);

  Timeout timeout;
  decltype(&grantIterations) ask = grantIterations;  ///< Generated code holds no addresses.
};

/// What a draw binds to one stage. Arrays of constant buffers, and indexed sites, have unused entries in the
/// first two lists.
struct StageBindings {
  const ConstantBufferBinding* constantBuffers = nullptr;  ///< Parallel to Program::constantBuffers.
  const texture::SampleSite* sites = nullptr;              ///< Parallel to sampleSites().
  const IndexedBindings* indexed = nullptr;                ///< Set if the program has either.
  const Watchdog* watchdog = nullptr;
};

/// An operation on a resource. Instructions that agree in all of this share one.
struct SampleSiteDesc {
  /// All but the first are bound to a texture::MemoryView, and use only the dimension of `op`.
  enum class Access : uint8_t { TextureUnit, Memory, TypedLoad, TypedStore };

  texture::SampleOp op;
  Access access = Access::TextureUnit;
  bool unordered = false;
  uint32_t resource = 0;            ///< An index into Program::resources, or Program::unorderedViews.
  std::optional<uint32_t> sampler;  ///< An index into Program::samplers.
  /// Whether the shader finds the descriptors as it runs. If not, they are these of their declarations:
  bool indexed = false;
  uint32_t resourceElement = 0;
  uint32_t samplerElement = 0;
  bool operator==(const SampleSiteDesc&) const = default;
};

class EarlySamples;
class RegisterFile;
class ResourceAccess;
class SharedMemory;
using EarlyInstructions = std::span<const shader::Instruction* const>;

/// Those of all the program's bodies. A stage that uses EarlySamples passes findEarlySamples().
std::vector<SampleSiteDesc> sampleSites(const shader::Program& program, EarlyInstructions early = {});

/// Integers keep their bits in the floats. Any component may be a scalar.
using Register = std::array<jit::Float, 4>;

/// Where an eval instruction asks for a pixel shader's input.
struct InputPlace {
  enum class Kind : uint8_t { Centroid, Sample, Snapped };
  Kind kind = Kind::Centroid;
  jit::Int x;  ///< The sample's index, or the offset in sixteenths of a pixel, as the operand has them.
  jit::Int y;
};

/// A read of v[vertex][reg], vicp[vertex][reg], vocp[vertex][reg] or vpc[reg]. Each index is a scalar or has
/// a value for each lane, and may be anything: the stage bounds it.
struct InputRead {
  shader::RegisterType type = shader::RegisterType::Input;
  jit::UInt vertex;  ///< 0 for vpc.
  jit::UInt reg;
  uint8_t components = 0;  ///< Those that the result must have.
};

/// An emit, a cut, or one after the other.
struct StreamEvent {
  uint32_t stream = 0;
  bool emits = false;
  bool cuts = false;
  /// The components that are declared for this stream are set, and no others.
  std::array<Register, shader::kMaxIoRegisters> outputs;
  jit::Mask lanes;  ///< Those that run it and are active: never a scalar, and possibly none.
};

/// What a compute shader keeps outside its registers.
struct GroupMemory {
  const SharedMemory* layout = nullptr;
  jit::Ptr<uint8_t> shared;
  /// If set, the indexable temporaries are here and not on the stack, so that they outlast a barrier.
  jit::Ptr<float> arrays;
  bool resumes = false;  ///< Whether they hold values already.
};

struct ShaderInputs {
  std::array<Register, shader::kMaxIoRegisters> registers;  ///< Components that are not set read as zero.
  jit::UInt coverage;                                       ///< vCoverage, if the program declares it.
  uint32_t sampleCount = 1;                                 ///< The rasterizer's.
  const EarlySamples* earlySamples = nullptr;               ///< If the stage has run any; then also:
  jit::Int vectorInBatch;
  /// The lanes that may write memory, which leaves out helper pixels and spare lanes. All may if it is not
  /// set.
  jit::Mask active;
  /// Of a pixel shader: generates a component of an input register at another place.
  std::function<jit::Float(uint32_t reg, uint32_t component, const InputPlace& place)> evaluate;

  /// The hull phase to run. Null for the program's own body.
  const shader::Body* body = nullptr;
  /// Registers without an index: vPrim, vDomain, vGSInstanceID, vForkInstanceID, vThreadID and the like. One
  /// that has a single component has it in x. What is missing reads as zero.
  std::map<shader::RegisterType, Register> special;
  // These three may generate branches and loops of their own.
  std::function<Register(const InputRead&)> read;
  std::function<void(const StreamEvent&)> stream;
  /// If set, each write of an o# register comes here at once, and ShaderOutputs::registers is empty. `reg` is
  /// as in InputRead, the written components are set, and `lanes` is as in StreamEvent.
  std::function<void(jit::UInt reg, const Register& values, jit::Mask lanes)> write;
  GroupMemory group;
};

struct ShaderOutputs {
  std::array<Register, shader::kMaxIoRegisters> registers;  ///< Declared components are set, and no others.
  jit::Float depth;                                         ///< Set if the program declares any depth output.
  jit::UInt coverage;                                       ///< Set if it declares oMask.
  jit::Mask discarded;                                      ///< Set if it can discard.
  /// A scalar, set if the program loops: true if the Watchdog stopped it. The other outputs are
  /// then zero, and every lane counts as discarded.
  jit::Mask timedOut;
};

/// Throws Error, naming the feature, for a program that emitShader() cannot translate.
void checkSupported(const shader::Program& program);

/// Generates one instruction that is not control flow.
void emitInstruction(const shader::Instruction& instruction, RegisterFile& registers,
                     const ResourceAccess& resources);

/// Every lane runs. The caller fills spare lanes with copies of real invocations.
ShaderOutputs emitShader(const shader::Program& program, jit::Ptr<const StageBindings> bindings,
                         const ShaderInputs& inputs, uint32_t width);

}  // namespace weft::cpu
