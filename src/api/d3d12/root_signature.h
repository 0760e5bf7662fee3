// Root signatures, as tables of the core's.
#pragma once

#include "api/d3d12/device.h"
#include "shader/root_signature.h"

namespace weft::d3d12 {

/// Such as "a descriptor table".
const char* nameOf(shader::RootParameterType type);
/// The message for a bad call that sets such a parameter.
const debug::Message& misuseOf(shader::RootParameterType type);

/// Immutable. Parameter `i` is the core's table `i`; a table of static samplers for each visibility follows.
class RootLayout {
 public:
  /// The signature is valid. Throws Error.
  RootLayout(Device& device, shader::RootSignature signature);

  /// "root signature", and its debug name if it has one.
  std::string name() const { return label("root signature", this); }
  const shader::RootSignature& signature() const { return signature_; }
  const std::shared_ptr<const core::BindingLayout>& bindings() const { return bindings_; }
  const std::vector<std::vector<core::Descriptor>>& samplerTables() const { return samplerTables_; }
  /// Throws Error unless there is such a parameter, of this type.
  const shader::RootParameter& parameter(uint32_t index, shader::RootParameterType type) const {
    if (index >= signature_.parameters.size() || signature_.parameters[index].type != type)
      refuse(index, type);
    return signature_.parameters[index];
  }
  /// Where a parameter's constants start among all the signature's.
  uint32_t firstConstant(uint32_t parameter) const { return firstConstants_[parameter]; }

  /// Whether arguments set for one serve the other, which versions and flags do not affect.
  bool matches(const RootLayout& other) const { return hash_ == other.hash_; }

 private:
  [[noreturn]] void refuse(uint32_t index, shader::RootParameterType type) const;

  shader::RootSignature signature_;
  std::shared_ptr<const core::BindingLayout> bindings_;
  std::vector<std::vector<core::Descriptor>> samplerTables_;
  std::vector<uint32_t> firstConstants_;
  Hash hash_;
};

class RootSignature final : public Child<ID3D12RootSignature> {
 public:
  RootSignature(Device& device, shader::RootSignature signature)
      : Child(device), layout_(std::make_shared<RootLayout>(device, std::move(signature))) {
    shareNameWith(layout_.get());
  }

  /// Null for null. Throws Error for one of another device.
  static const std::shared_ptr<const RootLayout>& layoutOf(Device& device, ID3D12RootSignature* signature);

 private:
  std::shared_ptr<const RootLayout> layout_;
};

}  // namespace weft::d3d12
