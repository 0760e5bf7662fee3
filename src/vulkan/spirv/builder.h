// Assembles a SPIR-V 1.6 module with one entry point.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "vulkan/spirv/value.h"

namespace weft::vulkan::spirv {

/// An operand: an id, a literal or an enumerator.
struct Word {
  uint32_t bits;

  Word(uint32_t literal) : bits(literal) {}
  Word(const Value& value) : bits(value.id) {}
  Word(const Pointer& pointer) : bits(pointer.id) {}
};
using Words = std::vector<Word>;

/// Asking twice for a capability, extension, mode, decoration, type or constant gives one. Declarations may
/// be made at any time, even in the middle of a function.
class Builder {
 public:
  Builder();
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  Id newId() { return nextId_++; }
  void require(spv::Capability capability);
  void requireExtension(std::string_view name);
  void executionMode(spv::ExecutionMode mode, const Words& operands = {});
  void decorate(Word target, spv::Decoration decoration, const Words& operands = {});
  void decorateMember(Id structure, uint32_t member, spv::Decoration decoration, const Words& operands = {});
  void name(Word target, std::string_view text);

  Id typeId(Type type);
  Id typeId(spv::Op op, const Words& operands = {});
  /// A stride is for uniform buffers only.
  Id arrayOf(Id element, uint32_t count, uint32_t stride = 0);
  Id arrayOf(Type element, uint32_t count) { return arrayOf(typeId(element), count); }
  /// Always a new type, so that its decorations are its own.
  Id structOf(const std::vector<Id>& members);
  Id pointerTo(Id pointee, spv::StorageClass storage);
  /// The type of an array's or vector's elements, or of a structure's member.
  Id partOf(Id type, uint32_t member) const;
  /// The inverse of `typeId`.
  Type typeOf(Id type) const;

  /// Every component is `number`.
  Value constant(Type type, double number);
  Value uint(uint32_t number) { return constant(kUint, number); }
  /// One component for each word, of a 32-bit type.
  Value constantBits(Scalar scalar, std::span<const uint32_t> bits);
  Id constantComposite(Id type, const Words& parts);
  Id zeroOf(Id type);
  /// The components' bits, if the value is a constant of a 32-bit type.
  std::optional<std::array<uint32_t, 4>> bitsOf(const Value& value) const;

  /// A Function variable belongs to the function being written; any other joins the entry point's interface.
  Pointer variable(Id type, spv::StorageClass storage, Id initializer = 0);
  Pointer variable(Type type, spv::StorageClass storage) { return variable(typeId(type), storage); }
  /// Made on first use. The caller adds any capability, and Flat or Patch.
  Pointer builtIn(spv::BuiltIn which, Id type, spv::StorageClass storage);
  Pointer builtIn(spv::BuiltIn which, Type type, spv::StorageClass storage = spv::StorageClassInput) {
    return builtIn(which, typeId(type), storage);
  }

  /// Instructions with a scalar or vector result, any other result, and none.
  Value compute(spv::Op op, Type result, const Words& operands);
  Value compute(GLSLstd450 function, Type result, const Words& operands);
  Id computeId(spv::Op op, Id resultType, const Words& operands);
  void emit(spv::Op op, const Words& operands = {});
  /// While this is set, floating-point arithmetic is decorated NoContraction.
  void setPrecise(bool precise) { precise_ = precise; }

  using Code = std::function<void()>;
  /// Defines a function without parameters or result. It may be called while another is being written.
  void define(Id function, const Code& body);
  void call(Id function);

  void when(Value condition, const Code& then, const Code& otherwise = {});
  /// Runs `compute` only if the condition holds, and gives zero otherwise.
  Value valueOrZero(Value condition, const std::function<Value()>& compute);
  /// A loop whose Uint counter goes from 0 to `count` - 1.
  void repeat(Term count, const std::function<void(Value)>& body);

  /// Starts a block. The one before it, unless it has ended, falls into it.
  void label(Id block);
  /// False from a branch or return until the next label.
  bool inBlock() const { return functions_.back().block != 0; }

  std::vector<uint32_t> finish(spv::ExecutionModel model, Id entryPoint);

 private:
  using Section = std::vector<uint32_t>;
  struct Function {
    Section variables;
    Section code;
    Id block = 0;
  };

  /// Types have no result type. Equal declarations share an id.
  Id declare(spv::Op op, Id resultType, const Words& operands, uint32_t variant = 0);

  Id nextId_ = 1;
  Id glsl_;
  bool precise_ = false;
  std::set<Section> capabilities_, extensions_, modes_, decorations_;
  Section names_, declarations_, definitions_;
  std::vector<Id> interface_;
  std::vector<Function> functions_;  ///< Those being written, innermost last.
  std::map<Section, Id> declared_;
  std::array<std::array<Id, 4>, 5> typeIds_{};  ///< By scalar and count.
  std::map<Id, Type> types_;
  std::map<Id, std::vector<Id>> parts_;
  std::map<Id, std::array<uint32_t, 4>> constants_;
  std::map<std::pair<spv::BuiltIn, spv::StorageClass>, Pointer> builtIns_;
};

}  // namespace weft::vulkan::spirv
