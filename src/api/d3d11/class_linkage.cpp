// Finds class instances by name.
#include "api/d3d11/class_linkage.h"

#include <algorithm>

#include "api/d3d11/creation.h"
#include "api/d3d11/device.h"

namespace weft::d3d11 {
namespace {

shader::BoundInstance element(const DeclaredInstance& array, UINT index) {
  const auto at = [&](uint16_t first, uint16_t stride) {
    return first == shader::Linkage::kNone ? 0 : first + index * stride;
  };
  return {array.type.name, at(array.place.constantBuffer, 0),
          at(array.place.vectorOffset, array.type.vectorStride),
          at(array.place.firstTexture, array.type.textureCount),
          at(array.place.firstSampler, array.type.samplerCount)};
}

/// `length` counts the closing NUL. It gives the buffer's size, and receives the size that is needed.
void copyName(const std::string& text, char* buffer, SIZE_T* length) {
  if (!length) return;
  if (buffer && *length != 0) buffer[text.copy(buffer, *length - 1)] = 0;
  *length = text.size() + 1;
}

}  // namespace

HRESULT ClassLinkage::GetClassInstance(const char* name, UINT index, ID3D11ClassInstance** output) {
  return create(__func__, output,
                [&] { return makeChild<ClassInstance>(*this, &required(name, "instance's name"), index); });
}

HRESULT ClassLinkage::CreateClassInstance(const char* typeName, UINT constantBuffer, UINT vectorOffset,
                                          UINT firstTexture, UINT firstSampler,
                                          ID3D11ClassInstance** output) {
  return create(__func__, output, [&] {
    const auto check = [](UINT value, UINT count, const char* what) {
      if (value >= count) failInvalid("{} is {}; the limit is {}.", what, value, count - 1);
    };
    check(constantBuffer, D3D11_COMMONSHADER_CONSTANT_BUFFER_API_SLOT_COUNT, "ConstantBufferOffset");
    check(vectorOffset, shader::kMaxConstantVectors, "ConstantVectorOffset");
    check(firstTexture, shader::kMaxResources, "TextureOffset");
    check(firstSampler, shader::kMaxSamplers, "SamplerOffset");
    return makeChild<ClassInstance>(
        *this, shader::BoundInstance{&required(typeName, "class's name"), constantBuffer, vectorOffset,
                                     firstTexture, firstSampler});
  });
}

void ClassLinkage::add(const shader::Linkage& tables) {
  const std::scoped_lock lock(mutex_);
  for (const shader::Linkage::Instance& instance : tables.instances) {
    instances_.try_emplace(instance.name, DeclaredInstance{instance, tables.classes[instance.type]});
  }
}

std::optional<DeclaredInstance> ClassLinkage::find(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  const auto found = instances_.find(name);
  return found == instances_.end() ? std::nullopt : std::optional(found->second);
}

UINT ClassLinkage::idOf(const std::string& name, bool isType) {
  const std::scoped_lock lock(mutex_);
  auto& ids = isType ? typeIds_ : instanceIds_;
  return ids.try_emplace(name, static_cast<UINT>(ids.size())).first->second;
}

shader::BoundInstance ClassInstance::resolve(const shader::Linkage& tables) const {
  if (created_) return *created_;
  const auto own = std::ranges::find(tables.instances, name_, &shader::Linkage::Instance::name);
  const std::optional<DeclaredInstance> array = own != tables.instances.end()
                                                    ? DeclaredInstance{*own, tables.classes[own->type]}
                                                    : linkage_->find(name_);
  if (!array) failInvalid("No shader of the class linkage declares an instance called \"{}\".", name_);
  if (index_ >= std::max<UINT>(array->place.count, 1)) {
    failInvalid("The class instance is {}[{}], but that array has {} elements.", name_, index_,
                array->place.count);
  }
  return element(*array, index_);
}

void ClassInstance::GetDesc(D3D11_CLASS_INSTANCE_DESC* desc) {
  com::guard(__func__, [&] {
    const std::optional<DeclaredInstance> array = created_ ? std::nullopt : linkage_->find(name_);
    const shader::BoundInstance place =
        array ? element(*array, index_) : created_.value_or(shader::BoundInstance{});
    required(desc, "description") = {created_ ? 0 : linkage_->idOf(name_, false),
                                     index_,
                                     place.className.empty() ? 0 : linkage_->idOf(place.className, true),
                                     place.constantBuffer,
                                     place.vectorOffset,
                                     place.firstTexture,
                                     place.firstSampler,
                                     created_.has_value()};
  });
}

void ClassInstance::GetInstanceName(char* name, SIZE_T* length) { copyName(name_, name, length); }

void ClassInstance::GetTypeName(char* name, SIZE_T* length) {
  com::guard(__func__, [&] {
    const std::optional<DeclaredInstance> array = linkage_->find(name_);
    copyName(created_ ? created_->className : array ? array->type.name : "", name, length);
  });
}

HRESULT Device::CreateClassLinkage(ID3D11ClassLinkage** output) {
  return create(__func__, output, [&] { return makeChild<ClassLinkage>(*this); });
}

}  // namespace weft::d3d11
