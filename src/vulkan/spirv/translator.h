// Translates a program to SPIR-V, leaving its inputs and outputs to a StageIo.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "shader/program.h"
#include "vulkan/spirv/builder.h"
#include "vulkan/spirv/slots.h"

namespace weft::vulkan {
class Gpu;
}

namespace weft::vulkan::spirv {

/// What the generated code may ask of the driver.
struct Target {
  bool doubles = true;
  bool interlock = false;
  bool sharesCoarseDerivatives = true;   ///< Within a quad. SPIR-V lets a driver give fine ones instead.
  bool flushesDenormals = false;         ///< shaderDenormFlushToZeroFloat32, apart from other widths.
  bool keepsDoubleDenormals = false;     ///< shaderDenormPreserveFloat64, likewise.
  bool keepsSpecialValues = true;        ///< shaderSignedZeroInfNanPreserveFloat32
  bool keepsSpecialDoubleValues = true;  ///< shaderSignedZeroInfNanPreserveFloat64
};

Target targetOf(const Gpu& gpu);

/// The part of a shader that depends on its stage. It owns every register but r#, x#, constants and bindings.
class StageIo {
 public:
  virtual ~StageIo() = default;

  /// Writes the entry point's code: whatever comes first, Translator::run for each body, and whatever
  /// follows. Bodies are functions of their own, so what they share with this code must be in Private
  /// variables.
  virtual void writeMain() = 0;

  /// The whole register, of any 32-bit type, before swizzle and modifiers. A scalar stands for all four
  /// components; other missing components are zero.
  virtual Value load(const shader::Operand& source) = 0;
  /// `value` has four components of any 32-bit type, already saturated. Those in the operand's mask count.
  virtual void store(const shader::Operand& destination, Value value) = 0;

  /// Gets discard, eval_*, and the emit and cut instructions.
  virtual void execute(const shader::Instruction& instruction) = 0;
  /// A Uint, for sampleinfo and samplepos of the rasterizer.
  virtual Value rasterizerSampleCount() = 0;
};

/// Makes one module. It sets the execution model and the float controls; other modes are the StageIo's.
class Translator {
 public:
  /// The program and the slots, whose sets and bindings are filled in, must outlive the translator.
  Translator(const shader::Program& program, std::span<const Slot> slots, const Target& target);
  ~Translator();

  /// The entry point is named "main".
  std::vector<uint32_t> translate(StageIo& io);

  // The rest is for the StageIo. None of it may be used inside Builder::when or ::repeat, except `run` and
  // those that only read.
  Builder& builder();
  const shader::Program& program() const;

  /// Calls the program's main body, or a hull phase, which is translated on its first use.
  void run(const shader::Body& body);

  /// A Uint: the index's offset plus its relative part. It is a constant (Builder::bitsOf) if it has none.
  Value index(const shader::Index& index);
  /// Four components, swizzled and modified, of the type that the opcode's table gives.
  Value source(const shader::Instruction& instruction, size_t position);
  /// A Bool: whether the test of an instruction with _z and _nz forms passes.
  Value condition(const shader::Instruction& instruction);
  /// Applies a source's swizzle and modifiers to a whole register of floats that the StageIo fetched itself.
  Value modified(const shader::Operand& source, Value whole);
  /// Saturates, masks and stores four components in the instruction's first destination.
  void write(const shader::Instruction& instruction, Value result);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

/// A Float2: a standard sample position, in pixels from the centre. Zero if there is no such sample.
Value samplePosition(Value sampleCount, Value sample);

std::vector<uint32_t> translateCompute(const shader::Program& program, std::span<const Slot> slots,
                                       const Target& target);

}  // namespace weft::vulkan::spirv
