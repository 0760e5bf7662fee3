// Describes the used bindings, and the variables in their buffers, for reflection.
#include <algorithm>
#include <cstring>
#include <span>

#include "base/bits.h"
#include "hlsl/bindings.h"
#include "hlsl/limits.h"

namespace weft::hlsl {
namespace {

using Dimension = shader::ResourceDimension;
using shader::BindingKind;
using shader::ViewDimension;

shader::VariableType variableType(const Type* type) {
  if (type->minimumPrecision != shader::VariableType::Void) return type->minimumPrecision;
  switch (type->base) {
    case Base::Bool: return shader::VariableType::Bool;
    case Base::Int: return shader::VariableType::Int;
    case Base::Uint: return shader::VariableType::Uint;
    case Base::Double: return shader::VariableType::Double;
    default: return shader::VariableType::Float;
  }
}

shader::ReflectedType reflectInterface(const Type* interface) {
  return {shader::VariableClass::InterfaceClass, shader::VariableType::Void, 1, 0, 0, typeName(interface)};
}

/// An interface's offset and size count slots.
shader::ReflectedBuffer reflectSlots(const std::vector<Binding>& bindings) {
  constexpr uint32_t kRegisterBytes = kRegisterWords * kWordBytes;
  shader::ReflectedBuffer out{"$ThisPointer", shader::BufferKind::InterfacePointers};
  for (const Binding& binding : bindings) {
    if (binding.kind != Binding::Kind::Interface || binding.usedElements.empty()) continue;
    shader::ReflectedType type{shader::VariableClass::InterfacePointer,
                               shader::VariableType::InterfacePointer, 1, kRegisterWords};
    type.elements = binding.count == 1 ? 0 : binding.count;
    type.name = typeName(binding.object);
    type.subType.push_back(reflectInterface(binding.object));
    out.variables.push_back({std::string(binding.name), binding.reg, binding.count,
                             shader::kVariableUsed | shader::kVariableInterfacePointer, std::move(type)});
    out.size = alignUp(binding.reg + binding.count, kRegisterBytes);
  }
  return out;
}

/// Spells out a type wherever it is used, and a parent twice, so a few structs can make an enormous tree.
class BufferReflector {
 public:
  /// Counts the binding's own record.
  void add(const Binding& binding) {
    location_ = binding.location;
    count(sizeof(shader::ReflectedBinding) + binding.name.size());
  }

  shader::ReflectedBuffer reflectBuffer(const Binding& binding) {
    location_ = binding.location;
    shader::ReflectedBuffer out{std::string(binding.name)};
    if (binding.object) {
      const Type* element = binding.object->element;
      out.kind = shader::BufferKind::ResourceBindInfo;
      out.size = binding.stride * kWordBytes;
      out.variables.push_back(
          {"$Element", 0, out.size, shader::kVariableUsed, reflectType(element, Packing::Tight)});
      return out;
    }
    if (binding.kind == Binding::Kind::TextureBuffer) out.kind = shader::BufferKind::Texture;
    out.size = binding.size * kRegisterWords * kWordBytes;
    for (const Binding::Member& member : binding.members) out.variables.push_back(reflectMember(member));
    return out;
  }

 private:
  void count(size_t bytes) {
    spend(4 * bytes, location_);
    bytes_ += bytes;
    if (bytes_ > kMaxReflectionBytes)
      error(location_, Code::LimitExceeded, "reflection needs more than {} bytes to describe the bindings",
            kMaxReflectionBytes);
  }

  shader::ReflectedType reflectType(const Type* whole, Packing packing) {
    using shader::VariableClass;
    const NestingGuard guard(depth_, kMaxTypeDepth, location_, "types, with their parents,");
    const Type* type = innermost(whole);
    shader::ReflectedType out{VariableClass::Scalar, variableType(type), type->rows, type->columns};
    out.elements = whole->isArray() ? whole->size / std::max(type->size, 1U) : 0;
    out.name = typeName(type);
    count(2 * sizeof(shader::ReflectedMember) + out.name.size());
    if (type->kind == Type::Kind::Vector) out.variableClass = VariableClass::Vector;
    if (type->isMatrix())
      out.variableClass = type->rowMajor ? VariableClass::MatrixRows : VariableClass::MatrixColumns;
    if (!type->isStruct()) return out;
    out.variableClass = VariableClass::Struct;
    out.type = shader::VariableType::Void;
    out.columns = type->size;
    const Layout layout = layOut(type, packing);
    const Type* parent = type->parent;
    if (parent) out.baseClass.push_back(reflectType(parent, packing));
    if (parent && parent->holdsNumbers) out.members.push_back({"$super", 0, reflectType(parent, packing)});
    for (const Type* interface : type->interfaces) {
      if (parent && std::ranges::count(parent->interfaces, interface) != 0) continue;
      count(2 * sizeof(shader::ReflectedType) + interface->name.size());
      out.interfaces.push_back(reflectInterface(interface));
    }
    for (const Field& field : std::span(type->fields).subspan(parent ? parent->fields.size() : 0)) {
      if (!field.type->holdsNumbers) continue;
      count(field.name.size());
      out.members.push_back({std::string(field.name), layout.offsets[field.first] * kWordBytes,
                             reflectType(field.type, packing)});
    }
    return out;
  }

  shader::ReflectedVariable reflectMember(const Binding::Member& member) {
    const Variable& variable = *member.variable;
    shader::ReflectedVariable out{std::string(variable.name), member.offset * kWordBytes,
                                  member.size * kWordBytes};
    count(sizeof(out) + out.name.size() + (variable.constant ? out.size : 0));
    out.flags = member.used ? shader::kVariableUsed : 0;
    out.type = reflectType(member.type, Packing::Registers);
    if (variable.constant) {
      const std::vector<uint32_t> words =
          wordAddresses(layOut(variable.type, Packing::Registers).offsets, variable.type);
      out.defaultValue.resize(out.size);
      for (size_t i = 0; i < words.size(); ++i)
        std::memcpy(&out.defaultValue[words[i] * kWordBytes], &(*variable.constant)[i], kWordBytes);
    }
    return out;
  }

  Location location_;
  size_t bytes_ = 0;
  uint32_t depth_ = 0;
};

ViewDimension viewDimension(Dimension dimension) {
  switch (dimension) {
    case Dimension::Texture1D: return ViewDimension::Texture1D;
    case Dimension::Texture1DArray: return ViewDimension::Texture1DArray;
    case Dimension::Texture2D: return ViewDimension::Texture2D;
    case Dimension::Texture2DArray: return ViewDimension::Texture2DArray;
    case Dimension::Texture2DMs: return ViewDimension::Texture2DMs;
    case Dimension::Texture2DMsArray: return ViewDimension::Texture2DMsArray;
    case Dimension::Texture3D: return ViewDimension::Texture3D;
    case Dimension::TextureCube: return ViewDimension::TextureCube;
    case Dimension::TextureCubeArray: return ViewDimension::TextureCubeArray;
    default: return ViewDimension::Buffer;
  }
}

BindingKind structuredKind(const Binding& binding) {
  const ObjectInfo::Access access = binding.object->object->access;
  if (access == ObjectInfo::Access::Append) return BindingKind::AppendStructured;
  if (access == ObjectInfo::Access::Consume) return BindingKind::ConsumeStructured;
  if (binding.hasHiddenCounter()) return BindingKind::RwStructuredWithCounter;
  return binding.isWritable() ? BindingKind::RwStructured : BindingKind::Structured;
}

shader::ReflectedBinding reflectBinding(const Binding& binding) {
  shader::ReflectedBinding out{.name = std::string(binding.name), .reg = binding.reg, .count = binding.count};
  if (binding.count == Binding::kUnbounded) out.count = 0;
  out.space = binding.space();
  out.id = binding.id;
  out.flags = binding.requested ? shader::kBindingUserPacked : 0;
  const Type* type = binding.object;
  if (!type) {
    out.kind = binding.kind == Binding::Kind::TextureBuffer ? BindingKind::TextureBuffer
                                                            : BindingKind::ConstantBuffer;
    return out;
  }
  if (binding.kind == Binding::Kind::Sampler) {
    out.kind = BindingKind::Sampler;
    if (type->isObject(ObjectClass::ComparisonSampler)) out.flags |= shader::kBindingComparisonSampler;
    return out;
  }
  out.returnType = returnTypeOf(type);
  out.dimension = viewDimension(type->object->dimension);
  if (type->object->dimension == Dimension::RawBuffer) {
    out.kind = binding.isWritable() ? BindingKind::RwByteAddress : BindingKind::ByteAddress;
  } else if (type->object->dimension == Dimension::StructuredBuffer) {
    out.kind = structuredKind(binding);
    out.sampleCount = binding.stride * kWordBytes;
  } else {
    if (binding.isWritable()) out.kind = BindingKind::RwTyped;
    out.sampleCount = type->object->isMultisampled() ? type->count : ~0U;
    out.flags |= (type->element->size - 1) << shader::kBindingComponentShift;
  }
  return out;
}

}  // namespace

shader::Reflection reflect(const std::vector<Binding>& bindings) {
  std::vector<const Binding*> used;
  for (const Binding& binding : bindings) {
    if (!binding.usedElements.empty() && binding.kind < Binding::Kind::GroupShared) used.push_back(&binding);
  }
  std::sort(used.begin(), used.end(), [](const Binding* a, const Binding* b) {
    return std::pair(a->kind, a->id) < std::pair(b->kind, b->id);
  });
  BufferReflector reflector;
  shader::Reflection reflection{.creator = "Weft HLSL Shader Compiler"};
  if (shader::ReflectedBuffer slots = reflectSlots(bindings); slots.size != 0)
    reflection.buffers.push_back(std::move(slots));
  for (const Binding* binding : used) {
    reflector.add(*binding);
    reflection.bindings.push_back(reflectBinding(*binding));
    if (!binding->object) reflection.buffers.push_back(reflector.reflectBuffer(*binding));
  }
  for (const Binding* binding : used) {
    if (binding->object && binding->object->object->dimension == Dimension::StructuredBuffer) {
      reflection.buffers.push_back(reflector.reflectBuffer(*binding));
    }
  }
  return reflection;
}

}  // namespace weft::hlsl
