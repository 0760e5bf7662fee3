// The variables through which a shader reaches its constant buffers, views and samplers.
#pragma once

#include <functional>
#include <map>
#include <span>

#include "vulkan/spirv/builder.h"
#include "vulkan/spirv/slots.h"
#include "vulkan/spirv/usage.h"

namespace weft::vulkan::spirv {

struct ImageShape {
  spv::Dim dimension = spv::DimBuffer;
  uint32_t axes = 1;  ///< Of its size, without the slices.
  bool array = false;
  bool multisampled = false;

  uint32_t directions() const { return dimension == spv::DimCube ? 3 : axes; }
  uint32_t coordinates() const { return directions() + (array ? 1 : 0); }
};

/// One descriptor of a slot.
struct Handle {
  Pointer pointer;
  bool nonUniform = false;

  /// Vulkan wants the mark on whatever an instruction takes as its resource.
  Id marked(Id id) const;
  Id load() const;
};

/// A texture or texel buffer.
struct Image : Handle {
  const shader::ResourceDeclaration* declaration = nullptr;
  ImageShape shape;
  Scalar texel = Scalar::Uint;
  bool storage = false;

  /// Whole coordinates, with any slice that is out of range kept so by a GPU that reads only 16 of its bits.
  Value texelAt(Value position) const;
};

class Descriptors {
 public:
  using Indexer = std::function<Value(const shader::Index&)>;

  Descriptors(Builder& builder, const shader::Program& program, std::span<const Slot> slots, Indexer indexer);

  const Usage& usage() const { return usage_; }

  /// The vector that a cb# operand names.
  Value constant(const shader::Operand& operand);
  Handle sampler(const shader::Operand& operand, const shader::Operand& texture);
  /// Of a t# or u# operand.
  Image image(const shader::Operand& operand);
  Image counter(const shader::Operand& operand);
  /// Of a t# operand.
  bool isMultisampled(const shader::Operand& operand) const;
  /// While this is set, image() gives a multisampled declaration's slot for one sample.
  void setOneSample(bool oneSample) { oneSample_ = oneSample; }

 private:
  /// `texture` tells a sampler's slots apart.
  const Slot& slotOf(uint32_t declaration, std::initializer_list<SlotKind> kinds, uint32_t texture = 0) const;
  /// Declares the slot's variable on first use.
  Pointer variable(const Slot& slot, spv::StorageClass storage, const std::function<Id()>& type);
  Handle choose(const Slot& slot, Pointer variable, const shader::Binding& binding,
                const shader::Operand& operand);
  Image open(const Slot& slot, const shader::ResourceDeclaration& declaration,
             const shader::Operand& operand);
  Id imageType(const Slot& slot, const Image& image);
  void describeAccess(const Slot& slot, Pointer variable);

  Builder& builder_;
  const shader::Program& program_;
  std::span<const Slot> slots_;
  Indexer indexer_;
  Usage usage_;
  bool oneSample_ = false;
  std::map<const Slot*, Pointer> variables_;
};

}  // namespace weft::vulkan::spirv
