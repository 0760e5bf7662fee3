// Reflected buffers, variables and types. Direct3D 11 and 12 declare the same calls under different names,
// which the parameter `Api` supplies. A look-up that finds nothing gives an object whose calls fail, never
// null.
#pragma once

#include <d3dcompiler.h>

#include <algorithm>
#include <memory>

#include "shader/reflection.h"

namespace weft::d3dcompiler {

struct Api11 {
  using Shader = ID3D11ShaderReflection;
  using Buffer = ID3D11ShaderReflectionConstantBuffer;
  using Variable = ID3D11ShaderReflectionVariable;
  using Type = ID3D11ShaderReflectionType;
  using ShaderDesc = D3D11_SHADER_DESC;
  using BufferDesc = D3D11_SHADER_BUFFER_DESC;
  using VariableDesc = D3D11_SHADER_VARIABLE_DESC;
  using TypeDesc = D3D11_SHADER_TYPE_DESC;
  using BindDesc = D3D11_SHADER_INPUT_BIND_DESC;
  using ParameterDesc = D3D11_SIGNATURE_PARAMETER_DESC;
};

struct Api12 {
  using Shader = ID3D12ShaderReflection;
  using Buffer = ID3D12ShaderReflectionConstantBuffer;
  using Variable = ID3D12ShaderReflectionVariable;
  using Type = ID3D12ShaderReflectionType;
  using ShaderDesc = D3D12_SHADER_DESC;
  using BufferDesc = D3D12_SHADER_BUFFER_DESC;
  using VariableDesc = D3D12_SHADER_VARIABLE_DESC;
  using TypeDesc = D3D12_SHADER_TYPE_DESC;
  using BindDesc = D3D12_SHADER_INPUT_BIND_DESC;
  using ParameterDesc = D3D12_SIGNATURE_PARAMETER_DESC;
};

inline bool isSameType(const shader::ReflectedType& a, const shader::ReflectedType& b) {
  const auto sameMember = [](const shader::ReflectedMember& x, const shader::ReflectedMember& y) {
    return x.name == y.name && x.offset == y.offset && isSameType(x.type, y.type);
  };
  return a.variableClass == b.variableClass && a.type == b.type && a.rows == b.rows &&
         a.columns == b.columns && a.elements == b.elements && a.name == b.name &&
         std::ranges::equal(a.members, b.members, sameMember);
}

/// The position of the item called `name`, or one past the last.
template <typename Item>
size_t indexOf(const std::vector<Item>& items, const char* name) {
  return name ? std::ranges::find(items, name, &Item::name) - items.begin() : items.size();
}

/// Objects that a program holds pointers to, with the one that stands for all that are missing.
template <typename Object>
class Objects {
 public:
  template <typename... Args>
  void add(Args&&... args) {
    list_.push_back(std::make_unique<Object>(std::forward<Args>(args)...));
  }
  Object* at(size_t index) const { return index < list_.size() ? list_[index].get() : missing(); }
  UINT size() const { return static_cast<UINT>(list_.size()); }

  static Object* missing() {
    static Object object;
    return &object;
  }

 private:
  std::vector<std::unique_ptr<Object>> list_;
};

template <typename Api>
class ReflectionType final : public Api::Type {
  using Interface = typename Api::Type;

 public:
  ReflectionType() = default;
  explicit ReflectionType(const shader::ReflectedType& type, uint32_t offset = 0)
      : type_(&type), offset_(offset) {
    for (const shader::ReflectedMember& member : type.members) members_.add(member.type, member.offset);
    for (const shader::ReflectedType& each : type.subType) subType_.add(each);
    for (const shader::ReflectedType& each : type.baseClass) baseClass_.add(each);
    for (const shader::ReflectedType& each : type.interfaces) interfaces_.add(each);
  }

  HRESULT GetDesc(typename Api::TypeDesc* desc) override {
    if (!type_ || !desc) return E_FAIL;
    *desc = {static_cast<D3D_SHADER_VARIABLE_CLASS>(type_->variableClass),
             static_cast<D3D_SHADER_VARIABLE_TYPE>(type_->type),
             type_->rows,
             type_->columns,
             type_->elements,
             members_.size(),
             offset_,
             type_->name.empty() ? nullptr : type_->name.c_str()};
    return S_OK;
  }
  Interface* GetMemberTypeByIndex(UINT index) override { return members_.at(index); }
  Interface* GetMemberTypeByName(const char* name) override {
    return members_.at(type_ ? indexOf(type_->members, name) : 0);
  }
  const char* GetMemberTypeName(UINT index) override {
    if (!type_) return "$Invalid";
    return index < members_.size() ? type_->members[index].name.c_str() : nullptr;
  }
  Interface* GetSubType() override { return type_ && subType_.size() == 0 ? nullptr : subType_.at(0); }
  Interface* GetBaseClass() override { return type_ && baseClass_.size() == 0 ? nullptr : baseClass_.at(0); }
  UINT GetNumInterfaces() override { return interfaces_.size(); }
  Interface* GetInterfaceByIndex(UINT index) override { return interfaces_.at(index); }

  HRESULT IsEqual(Interface* other) override { return compare(other, isSameType); }
  HRESULT IsOfType(Interface* other) override { return compare(other, derives); }
  HRESULT ImplementsInterface(Interface* other) override { return compare(other, implements); }

 private:
  using Model = shader::ReflectedType;

  static bool derives(const Model& type, const Model& base) {
    return isSameType(type, base) || (!type.baseClass.empty() && derives(type.baseClass[0], base));
  }

  /// `wanted` may be an interface, or the type of a variable that points at one.
  static bool implements(const Model& type, const Model& wanted) {
    const auto matches = [&](const Model& each) {
      return each.name == wanted.name || implements(each, wanted);
    };
    return std::ranges::any_of(type.interfaces, matches) ||
           (!type.baseClass.empty() && implements(type.baseClass[0], wanted));
  }

  HRESULT compare(Interface* other, bool (*test)(const Model&, const Model&)) const {
    if (!type_ || !other) return E_FAIL;
    const Model* theirs = static_cast<ReflectionType*>(other)->type_;
    return theirs && test(*type_, *theirs) ? S_OK : S_FALSE;
  }

  const Model* type_ = nullptr;
  uint32_t offset_ = 0;
  Objects<ReflectionType> members_, subType_, baseClass_, interfaces_;
};

template <typename Api>
class ReflectionBuffer;

template <typename Api>
class ReflectionVariable final : public Api::Variable {
 public:
  ReflectionVariable() = default;
  ReflectionVariable(shader::ReflectedVariable& variable, ReflectionBuffer<Api>& buffer)
      : variable_(&variable), buffer_(&buffer), type_(variable.type) {}

  HRESULT GetDesc(typename Api::VariableDesc* desc) override {
    if (!variable_ || !desc) return E_FAIL;
    shader::ReflectedVariable& it = *variable_;
    *desc = {it.name.c_str(),
             it.offset,
             it.size,
             it.flags,
             it.defaultValue.empty() ? nullptr : it.defaultValue.data(),
             it.firstTexture,
             it.textureCount,
             it.firstSampler,
             it.samplerCount};
    return S_OK;
  }
  typename Api::Type* GetType() override {
    return variable_ ? &type_ : Objects<ReflectionType<Api>>::missing();
  }
  typename Api::Buffer* GetBuffer() override {
    return variable_ ? buffer_ : Objects<ReflectionBuffer<Api>>::missing();
  }
  /// An interface variable's offset and size count slots.
  UINT GetInterfaceSlot(UINT index) override {
    const bool hasSlot = variable_ &&
                         variable_->type.variableClass == shader::VariableClass::InterfacePointer &&
                         variable_->offset != ~0U && index < variable_->size;
    return hasSlot ? variable_->offset + index : ~0U;
  }

 private:
  shader::ReflectedVariable* variable_ = nullptr;
  ReflectionBuffer<Api>* buffer_ = nullptr;
  ReflectionType<Api> type_;
};

template <typename Api>
class ReflectionBuffer final : public Api::Buffer {
 public:
  ReflectionBuffer() = default;
  explicit ReflectionBuffer(shader::ReflectedBuffer& buffer) : buffer_(&buffer) {
    for (shader::ReflectedVariable& variable : buffer.variables) variables_.add(variable, *this);
  }

  HRESULT GetDesc(typename Api::BufferDesc* desc) override {
    if (!buffer_ || !desc) return E_FAIL;
    *desc = {buffer_->name.c_str(), static_cast<D3D_CBUFFER_TYPE>(buffer_->kind), variables_.size(),
             buffer_->size, buffer_->flags};
    return S_OK;
  }
  typename Api::Variable* GetVariableByIndex(UINT index) override { return variables_.at(index); }
  typename Api::Variable* GetVariableByName(const char* name) override {
    return variables_.at(buffer_ ? indexOf(buffer_->variables, name) : 0);
  }

 private:
  const shader::ReflectedBuffer* buffer_ = nullptr;
  Objects<ReflectionVariable<Api>> variables_;
};

}  // namespace weft::d3dcompiler
