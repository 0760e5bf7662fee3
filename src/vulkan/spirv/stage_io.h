// What the graphics stages' inputs and outputs have in common.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "vulkan/spirv/stages.h"

namespace weft::vulkan::spirv {

/// The o# registers, which start at zero. Shaders write them piecemeal, and interface variables are filled
/// from them when a vertex or pixel is complete.
class OutputRegisters {
 public:
  explicit OutputRegisters(Translator& translator);

  /// A Uint4. An index that is out of range reads zero and writes nothing.
  Value load(Value reg) const;
  Value load(uint32_t reg) const { return load(translator_.builder().uint(reg)); }
  Value load(RegisterComponent place) const { return load(place.reg)[place.component]; }
  void store(const shader::Operand& destination, Value value) const;

 private:
  Translator& translator_;
  uint32_t count_ = 0;
  Pointer registers_;  ///< With one more, which takes the stray writes.
};

/// The interface variables at one end of a link.
class Varyings {
 public:
  struct Variable {
    const Varying* varying;
    Pointer pointer;
  };
  using Reader = std::function<Value(const Variable&)>;

  /// With a `vertexCount`, each is an array.
  Varyings(Builder& builder, const Link& link, spv::StorageClass storage, uint32_t vertexCount = 0);

  const std::vector<Variable>& variables() const { return variables_; }
  void decorate(spv::Decoration decoration) const;

  /// Each gives a whole register as a Uint4, with zeros for what the link lacks.
  Value load(uint32_t reg, const Reader& read) const;
  Value load(uint32_t reg) const;
  Value loadOfVertex(uint32_t reg, Value vertex) const;

  /// Fills the variables of a stream from whole registers.
  void store(const std::function<Value(uint32_t)>& registers, uint32_t stream = 0, Value vertex = {}) const;

 private:
  Builder& builder_;
  uint32_t vertexCount_;
  std::vector<Variable> variables_;
};

/// Sends an output variable to a buffer. The offset and the stride are in bytes.
void streamOut(Pointer variable, uint32_t slot, uint32_t offset, uint32_t stride);

class GraphicsIo : public StageIo {
 public:
  GraphicsIo(Translator& translator, const Stages& stages);

  Value load(const shader::Operand& source) override;
  void store(const shader::Operand& destination, Value value) override;
  void execute(const shader::Instruction& instruction) override;
  Value rasterizerSampleCount() override;

  const OutputRegisters& registers() const { return registers_; }
  virtual Value primitiveId() const { return loadBuiltIn(spv::BuiltInPrimitiveId); }

 protected:
  /// The register that the operand's innermost index names, as `fetch` gives it. Interface variables are not
  /// arrays of registers, so a computed index selects among all those that are declared.
  Value chooseRegister(const shader::Operand& source, const std::function<Value(uint32_t)>& fetch) const;
  /// Of an operand that has a vertex and a register.
  Value loadOfVertex(const Varyings& vertices, const shader::Operand& source) const;
  Value loadBuiltIn(spv::BuiltIn which) const;

  Translator& translator_;
  Builder& builder_;
  const shader::Program& program_;
  const Stages& stages_;
  OutputRegisters registers_;
};

/// What a vertex, domain or geometry shader makes of its registers for the next stage, stream output and the
/// rasterizer.
class VertexOutputs {
 public:
  VertexOutputs(Translator& translator, const Stages& stages);

  void write(const GraphicsIo& io, uint32_t stream = 0) const;
  /// Of one of a geometry shader's vertices. A system value that is also streamed or read counts twice.
  uint32_t componentCount() const;
  /// Whether a geometry shader has a stream other than the first.
  bool namesStreams() const { return namesStreams_; }

 private:
  Pointer builtIn(spv::BuiltIn which, Id type) const;
  void writeDistances(const OutputRegisters& registers, shader::SystemValue kind) const;
  void writeIndices(const OutputRegisters& registers) const;

  Builder& builder_;
  const shader::Program& program_;
  const Stages& stages_;
  Varyings varyings_;
  bool isLast_;
  bool namesStreams_;
  uint32_t rasterizedStream_;
};

std::unique_ptr<StageIo> makeVertexIo(Translator& translator, const Stages& stages);
std::unique_ptr<StageIo> makeHullIo(Translator& translator, const Stages& stages);
std::unique_ptr<StageIo> makeDomainIo(Translator& translator, const Stages& stages);
std::unique_ptr<StageIo> makeGeometryIo(Translator& translator, const Stages& stages);
std::unique_ptr<StageIo> makePixelIo(Translator& translator, const Stages& stages);

}  // namespace weft::vulkan::spirv
