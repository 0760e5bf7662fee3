// Laying out a root signature's parameters and static samplers as tables.
#include "api/d3d12/root_signature.h"

#include <bit>

#include "api/d3dcompiler/blob.h"

namespace weft::d3d12 {
namespace {

using core::DescriptorKind;
using shader::RootParameterType;
using shader::Stage;
using shader::Visibility;

DescriptorKind kindOf(shader::RangeType type) {
  switch (type) {
    case shader::RangeType::Srv: return DescriptorKind::ShaderView;
    case shader::RangeType::Uav: return DescriptorKind::UnorderedView;
    case shader::RangeType::Cbv: return DescriptorKind::ConstantBuffer;
    case shader::RangeType::Sampler: break;
  }
  return DescriptorKind::Sampler;
}

/// Weft has no amplification or mesh stage, so nothing can read what only they see.
bool isReachable(Visibility visibility) { return visibility <= Visibility::Pixel; }

core::TableLayout emptyTable(Visibility visibility) {
  switch (visibility) {
    case Visibility::Vertex: return {Stage::Vertex};
    case Visibility::Hull: return {Stage::Hull};
    case Visibility::Domain: return {Stage::Domain};
    case Visibility::Geometry: return {Stage::Geometry};
    case Visibility::Pixel: return {Stage::Pixel};
    default: return {};
  }
}

core::TableLayout tableOf(const shader::RootParameter& parameter) {
  core::TableLayout table = emptyTable(parameter.visibility);
  if (!isReachable(parameter.visibility)) return table;
  if (parameter.type != RootParameterType::Table) {
    const DescriptorKind kind = parameter.type == RootParameterType::Srv   ? DescriptorKind::ShaderView
                                : parameter.type == RootParameterType::Uav ? DescriptorKind::UnorderedView
                                                                           : DescriptorKind::ConstantBuffer;
    table.ranges.push_back({kind, parameter.space, parameter.reg, 1, 0});
    return table;
  }
  const std::vector<uint32_t> offsets = shader::tableOffsets(parameter);
  for (size_t i = 0; i < offsets.size(); ++i) {
    const shader::DescriptorRange& range = parameter.ranges[i];
    table.ranges.push_back({kindOf(range.type), range.space, range.reg, range.count, offsets[i]});
  }
  return table;
}

D3D12_SAMPLER_DESC describe(const shader::StaticSampler& sampler) {
  const auto given = std::bit_cast<D3D12_STATIC_SAMPLER_DESC>(sampler);
  const float color = sampler.borderColor == D3D12_STATIC_BORDER_COLOR_OPAQUE_WHITE ? 1 : 0;
  const float alpha = sampler.borderColor == D3D12_STATIC_BORDER_COLOR_TRANSPARENT_BLACK ? 0 : 1;
  // Without a comparison filter, the function may hold anything.
  const auto comparison =
      D3D12_DECODE_IS_COMPARISON_FILTER(given.Filter) ? given.ComparisonFunc : D3D12_COMPARISON_FUNC_NEVER;
  return {given.Filter,     given.AddressU,      given.AddressV, given.AddressW,
          given.MipLODBias, given.MaxAnisotropy, comparison,     {color, color, color, alpha},
          given.MinLOD,     given.MaxLOD};
}

Hash hashOf(const shader::RootSignature& signature, const core::BindingLayout& bindings) {
  HashBuilder builder;
  for (const shader::RootParameter& parameter : signature.parameters)
    builder.add(parameter.type, parameter.visibility, parameter.constantCount);
  for (const core::TableLayout& table : bindings.tables) {
    builder.add(table.ranges.size());
    for (const core::BindingRange& range : table.ranges)
      builder.add(range.kind, range.space, range.firstRegister, range.count, range.tableOffset);
  }
  builder.add(hashBytes(std::as_bytes(std::span(signature.staticSamplers))));
  return builder.finish();
}

}  // namespace

const char* nameOf(RootParameterType type) {
  constexpr const char* kNames[] = {"a descriptor table", "32-bit constants", "a constant buffer view",
                                    "a shader resource view", "an unordered access view"};
  return kNames[static_cast<size_t>(type)];
}

const debug::Message& misuseOf(RootParameterType type) {
  constexpr const debug::Message* kMessages[] = {&kBadTable, &kBadConstants, &kBadRootCbv, &kBadRootSrv,
                                                 &kBadRootUav};
  return *kMessages[static_cast<size_t>(type)];
}

RootLayout::RootLayout(Device& device, shader::RootSignature signature) : signature_(std::move(signature)) {
  if (signature_.parameters.size() > shader::kMaxRootWords) {
    failInvalid("The root signature has {} parameters; the limit is {}.", signature_.parameters.size(),
                shader::kMaxRootWords);
  }
  auto bindings = std::make_shared<core::BindingLayout>();
  uint32_t constants = 0;
  for (const shader::RootParameter& parameter : signature_.parameters) {
    bindings->tables.push_back(tableOf(parameter));
    firstConstants_.push_back(constants);
    if (parameter.type == RootParameterType::Constants) constants += parameter.constantCount;
  }
  for (uint32_t value = 0; isReachable(Visibility{value}); ++value) {
    core::TableLayout table = emptyTable(Visibility{value});
    std::vector<core::Descriptor> descriptors;
    for (const shader::StaticSampler& sampler : signature_.staticSamplers) {
      if (sampler.visibility != Visibility{value}) continue;
      table.ranges.push_back({DescriptorKind::Sampler, sampler.space, sampler.reg, 1,
                              static_cast<uint32_t>(descriptors.size())});
      descriptors.emplace_back(device.sampler(describe(sampler)));
    }
    if (descriptors.empty()) continue;
    bindings->tables.push_back(std::move(table));
    samplerTables_.push_back(std::move(descriptors));
  }
  hash_ = hashOf(signature_, *bindings);
  bindings_ = std::move(bindings);
}

void RootLayout::refuse(uint32_t index, RootParameterType type) const {
  const std::vector<shader::RootParameter>& parameters = signature_.parameters;
  if (index >= parameters.size())
    debug::refuse(misuseOf(type),
                  "The root parameter is number {}, but the {} has {}. Count from 0, or add the parameter.",
                  index, name(), parameters.size());
  debug::refuse(misuseOf(type), "Root parameter {} is {}, not {}. Use the call for its type in the {}.",
                index, nameOf(parameters[index].type), nameOf(type), name());
}

const std::shared_ptr<const RootLayout>& RootSignature::layoutOf(Device& device,
                                                                 ID3D12RootSignature* signature) {
  static const std::shared_ptr<const RootLayout> kNone;
  if (!signature) return kNone;
  const auto& object = *static_cast<RootSignature*>(signature);
  checkOwner(device, object, "root signature");
  return object.layout_;
}

HRESULT Device::CreateRootSignature(UINT nodeMask, const void* blob, SIZE_T size, REFIID iid, void** output) {
  return create(__func__, iid, output, [&] {
    checkNodeMask(nodeMask);
    return com::make<RootSignature>(*this, shader::readRootSignature(d3dcompiler::bytesOf(blob, size)));
  });
}

}  // namespace weft::d3d12
