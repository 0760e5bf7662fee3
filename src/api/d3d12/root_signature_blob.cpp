// The entry points that turn descriptions of root signatures into their serialised form, and back.
#include <d3d12.h>

#include <bit>

#include "api/d3d12/object.h"
#include "api/d3dcompiler/blob.h"
#include "shader/root_signature.h"

namespace weft::d3d12 {
namespace {

using shader::RootParameterType;
using shader::RootSignatureVersion;

/// Version 1.1's structures are 1.0's with flags added.
template <typename T>
constexpr bool kHasFlags = requires(T value) { value.Flags; };

template <typename T>
uint32_t flagsOf(const T& value) {
  if constexpr (kHasFlags<T>) return number(value.Flags);
  return 0;
}

template <typename T>
void setFlags(T& value, uint32_t flags) {
  if constexpr (kHasFlags<T>) value.Flags = static_cast<decltype(value.Flags)>(flags);
}

template <typename Parameter>
shader::RootParameter translateParameter(const Parameter& given) {
  shader::RootParameter parameter = {.type = RootParameterType{number(given.ParameterType)},
                                     .visibility = shader::Visibility{number(given.ShaderVisibility)}};
  if (parameter.type == RootParameterType::Table) {
    const auto& table = given.DescriptorTable;
    for (const auto& range : arrayOf(table.pDescriptorRanges, table.NumDescriptorRanges, "array of ranges")) {
      parameter.ranges.push_back({shader::RangeType{number(range.RangeType)}, range.NumDescriptors,
                                  range.BaseShaderRegister, range.RegisterSpace, flagsOf(range),
                                  range.OffsetInDescriptorsFromTableStart});
    }
  } else if (parameter.type == RootParameterType::Constants) {
    parameter.reg = given.Constants.ShaderRegister;
    parameter.space = given.Constants.RegisterSpace;
    parameter.constantCount = given.Constants.Num32BitValues;
  } else {
    parameter.reg = given.Descriptor.ShaderRegister;
    parameter.space = given.Descriptor.RegisterSpace;
    parameter.flags = flagsOf(given.Descriptor);
  }
  return parameter;
}

template <typename Desc>
shader::RootSignature translate(const Desc& desc, RootSignatureVersion version) {
  shader::RootSignature signature = {.version = version, .flags = number(desc.Flags)};
  for (const auto& parameter : arrayOf(desc.pParameters, desc.NumParameters, "array of root parameters"))
    signature.parameters.push_back(translateParameter(parameter));
  for (const auto& sampler : arrayOf(desc.pStaticSamplers, desc.NumStaticSamplers, "array of samplers"))
    signature.staticSamplers.push_back(std::bit_cast<shader::StaticSampler>(sampler));
  return signature;
}

RootSignatureVersion checkedVersion(const D3D_ROOT_SIGNATURE_VERSION& given) {
  const RootSignatureVersion version{number(given)};
  if (version == RootSignatureVersion::V10 || version == RootSignatureVersion::V11) return version;
  failInvalid("The root signature's version is {}; it must be D3D_ROOT_SIGNATURE_VERSION_1_0 or _1_1.",
              number(given));
}

template <typename Describe>
HRESULT serialize(const char* call, ID3DBlob** blob, ID3DBlob** errors, Describe describe) {
  com::clearOutput(blob);
  com::clearOutput(errors);
  return com::guard(call, [&] {
    try {
      required(blob, "pointer for the blob");
      const std::vector<uint8_t> bytes = shader::writeRootSignature(describe());
      *blob = d3dcompiler::makeBlob(bytes.data(), bytes.size());
    } catch (const Error& error) {
      if (errors) *errors = d3dcompiler::makeTextBlob(std::string(error.what()) + '\n');
      throw;
    }
  });
}

/// A description in one version's structures, and the arrays that it points at.
template <typename Desc, typename Parameter, typename Range>
class Description {
 public:
  explicit Description(const shader::RootSignature& signature) {
    for (const shader::RootParameter& parameter : signature.parameters) add(parameter);
    for (const shader::StaticSampler& sampler : signature.staticSamplers)
      samplers_.push_back(std::bit_cast<D3D12_STATIC_SAMPLER_DESC>(sampler));
    desc_ = {static_cast<UINT>(parameters_.size()), parameters_.data(), static_cast<UINT>(samplers_.size()),
             samplers_.data(), static_cast<D3D12_ROOT_SIGNATURE_FLAGS>(signature.flags)};
  }
  Description(const Description&) = delete;
  Description& operator=(const Description&) = delete;

  const Desc& desc() const { return desc_; }

 private:
  void add(const shader::RootParameter& source) {
    Parameter& parameter = parameters_.emplace_back();
    parameter.ParameterType = static_cast<D3D12_ROOT_PARAMETER_TYPE>(source.type);
    parameter.ShaderVisibility = static_cast<D3D12_SHADER_VISIBILITY>(source.visibility);
    if (source.type == RootParameterType::Table) {
      std::vector<Range>& ranges = tables_.emplace_back();
      for (const shader::DescriptorRange& range : source.ranges) {
        ranges.push_back({.RangeType = static_cast<D3D12_DESCRIPTOR_RANGE_TYPE>(range.type),
                          .NumDescriptors = range.count,
                          .BaseShaderRegister = range.reg,
                          .RegisterSpace = range.space,
                          .OffsetInDescriptorsFromTableStart = range.offset});
        setFlags(ranges.back(), range.flags);
      }
      parameter.DescriptorTable = {static_cast<UINT>(ranges.size()), ranges.data()};
    } else if (source.type == RootParameterType::Constants) {
      parameter.Constants = {source.reg, source.space, source.constantCount};
    } else {
      parameter.Descriptor = {.ShaderRegister = source.reg, .RegisterSpace = source.space};
      setFlags(parameter.Descriptor, source.flags);
    }
  }

  std::vector<std::vector<Range>> tables_;
  std::vector<Parameter> parameters_;
  std::vector<D3D12_STATIC_SAMPLER_DESC> samplers_;
  Desc desc_ = {};
};

using Description10 = Description<D3D12_ROOT_SIGNATURE_DESC, D3D12_ROOT_PARAMETER, D3D12_DESCRIPTOR_RANGE>;
using Description11 = Description<D3D12_ROOT_SIGNATURE_DESC1, D3D12_ROOT_PARAMETER1, D3D12_DESCRIPTOR_RANGE1>;

class Deserializer final : public com::Object<ID3D12RootSignatureDeserializer> {
 public:
  explicit Deserializer(const shader::RootSignature& signature) : description_(signature) {}
  const D3D12_ROOT_SIGNATURE_DESC* GetRootSignatureDesc() override { return &description_.desc(); }

 private:
  Description10 description_;
};

class VersionedDeserializer final : public com::Object<ID3D12VersionedRootSignatureDeserializer> {
 public:
  explicit VersionedDeserializer(const shader::RootSignature& signature)
      : stored_(signature.version), description10_(signature), description11_(signature) {
    versioned10_.Desc_1_0 = description10_.desc();
    versioned11_.Desc_1_1 = description11_.desc();
  }

  HRESULT GetRootSignatureDescAtVersion(D3D_ROOT_SIGNATURE_VERSION version,
                                        const D3D12_VERSIONED_ROOT_SIGNATURE_DESC** desc) override {
    com::clearOutput(desc);
    return com::guard(__func__, [&] {
      required(desc, "pointer for the description");
      *desc = at(checkedVersion(version));
    });
  }
  const D3D12_VERSIONED_ROOT_SIGNATURE_DESC* GetUnconvertedRootSignatureDesc() override {
    return at(stored_);
  }

 private:
  const D3D12_VERSIONED_ROOT_SIGNATURE_DESC* at(RootSignatureVersion version) const {
    return version == RootSignatureVersion::V10 ? &versioned10_ : &versioned11_;
  }

  RootSignatureVersion stored_;
  Description10 description10_;
  Description11 description11_;
  D3D12_VERSIONED_ROOT_SIGNATURE_DESC versioned10_ = {.Version = D3D_ROOT_SIGNATURE_VERSION_1_0};
  D3D12_VERSIONED_ROOT_SIGNATURE_DESC versioned11_ = {.Version = D3D_ROOT_SIGNATURE_VERSION_1_1};
};

template <typename T>
HRESULT deserialize(const char* call, const void* data, size_t size, REFIID iid, void** object) {
  com::clearOutput(object);
  return com::guard(call, [&] {
    return com::make<T>(shader::readRootSignature(d3dcompiler::bytesOf(data, size)))
        ->QueryInterface(iid, object);
  });
}

}  // namespace

WEFT_EXPORT HRESULT D3D12SerializeRootSignature(const D3D12_ROOT_SIGNATURE_DESC* desc,
                                                D3D_ROOT_SIGNATURE_VERSION version, ID3DBlob** blob,
                                                ID3DBlob** errors) {
  return serialize(__func__, blob, errors, [&] {
    if (checkedVersion(version) != RootSignatureVersion::V10)
      failInvalid("This call takes only version 1.0; use D3D12SerializeVersionedRootSignature for 1.1.");
    return translate(required(desc, "description"), RootSignatureVersion::V10);
  });
}

WEFT_EXPORT HRESULT D3D12SerializeVersionedRootSignature(const D3D12_VERSIONED_ROOT_SIGNATURE_DESC* desc,
                                                         ID3DBlob** blob, ID3DBlob** errors) {
  return serialize(__func__, blob, errors, [&] {
    const RootSignatureVersion version = checkedVersion(required(desc, "description").Version);
    return version == RootSignatureVersion::V10 ? translate(desc->Desc_1_0, version)
                                                : translate(desc->Desc_1_1, version);
  });
}

WEFT_EXPORT HRESULT D3D12CreateRootSignatureDeserializer(LPCVOID data, SIZE_T size, REFIID iid,
                                                         void** object) {
  return deserialize<Deserializer>(__func__, data, size, iid, object);
}

WEFT_EXPORT HRESULT D3D12CreateVersionedRootSignatureDeserializer(LPCVOID data, SIZE_T size, REFIID iid,
                                                                  void** object) {
  return deserialize<VersionedDeserializer>(__func__, data, size, iid, object);
}

}  // namespace weft::d3d12
