// Loading shaders and input layouts.
#include "api/d3d11/shader.h"

#include "api/com/descriptions.h"
#include "api/d3d11/class_linkage.h"
#include "api/d3d11/creation.h"
#include "api/d3d11/device.h"
#include "debug/names.h"
#include "shader/chunks.h"
#include "shader/dxbc.h"
#include "shader/parts.h"
#include "shader/validate.h"

namespace weft::d3d11 {
namespace {

using shader::Stage;

std::span<const std::byte> bytesOf(const void* bytecode, size_t size) {
  return {&required(static_cast<const std::byte*>(bytecode), "bytecode"), size};
}

void checkUnorderedAccess(const shader::Program& program, D3D_FEATURE_LEVEL level) {
  if (program.unorderedViews.empty() || level >= D3D_FEATURE_LEVEL_11_1) return;
  if (program.stage == Stage::Pixel || program.stage == Stage::Compute) return;
  failInvalid("Unordered access in a {} shader needs feature level 11_1.", shader::stageName(program.stage));
}

/// Before 11_0 there is one stream, and it fills either one buffer or a buffer for each entry.
void checkLevel10StreamOutput(const StreamOutputDesc& desc) {
  if (desc.rasterizedStream != 0) failInvalid("RasterizedStream must be 0 below feature level 11_0.");
  if (desc.strideCount > (desc.entryCount != 0 ? 1 : 0))
    failInvalid("Below feature level 11_0 there is at most one stride, and none without entries.");
  const std::span entries(desc.entries, desc.entryCount);
  const auto countIn = [&](BYTE slot) {
    return std::ranges::count(entries, slot, &D3D11_SO_DECLARATION_ENTRY::OutputSlot);
  };
  for (const D3D11_SO_DECLARATION_ENTRY& entry : entries) {
    if (const auto count = countIn(entry.OutputSlot); count != 1 && count != std::ssize(entries))
      failInvalid("Below feature level 11_0, stream output to several buffers has one entry for each.");
  }
}

core::StreamOutputLayout layoutOf(const StreamOutputDesc& desc, const shader::Signature& outputs,
                                  D3D_FEATURE_LEVEL level) {
  if ((desc.entries != nullptr) != (desc.entryCount != 0))
    failInvalid("NumEntries is {}; it must be 0 just when pSODeclaration is null.", desc.entryCount);
  if (level < D3D_FEATURE_LEVEL_10_0) failInvalid("Stream output needs feature level 10_0.");
  core::StreamOutputLayout layout = com::toStreamOutput(outputs, desc.entries, desc.entryCount, desc.strides,
                                                        desc.strideCount, desc.rasterizedStream);
  if (level < D3D_FEATURE_LEVEL_11_0) checkLevel10StreamOutput(desc);
  return layout;
}

/// The outputs of a vertex or domain shader, or of a bare signature. Nothing for a geometry shader.
std::optional<shader::Signature> passedOutputs(std::span<const uint8_t> bytecode) {
  const std::vector<shader::Chunk> chunks = shader::readContainer(bytecode);
  if (!shader::findChunk(chunks, "SHDR") && !shader::findChunk(chunks, "SHEX")) {
    auto outputs = shader::readSignature(chunks, shader::SignatureKind::Output, Stage::Vertex);
    if (!outputs) failInvalid("The bytecode holds neither a shader nor an output signature.");
    shader::validate(*outputs);
    return outputs;
  }
  shader::Program program = shader::readLinkableDxbc(bytecode);
  if (program.stage == Stage::Geometry) return std::nullopt;
  if (program.stage != Stage::Vertex && program.stage != Stage::Domain) {
    failInvalid("The bytecode is a {} shader; stream output needs a vertex, domain or geometry shader.",
                shader::stageName(program.stage));
  }
  return std::move(program.outputSignature);
}

void checkModel(const shader::Program& program, std::span<const uint8_t> bytecode, D3D_FEATURE_LEVEL level) {
  if (level < D3D_FEATURE_LEVEL_10_0) {
    const uint32_t needed = shader::level9Of(bytecode);
    if (needed == 0 || (needed == 3 && level < D3D_FEATURE_LEVEL_9_3)) {
      failInvalid(
          "At this feature level a shader must be compiled for a target that ends in 4_0_level_9_1{}.",
          level == D3D_FEATURE_LEVEL_9_3 ? " or 4_0_level_9_3" : "");
    }
  }
  const int major = level >= D3D_FEATURE_LEVEL_11_0 ? 5 : 4;
  const int minor = level == D3D_FEATURE_LEVEL_10_1 ? 1 : 0;
  if (program.isAtLeast(major, minor + 1)) {
    failInvalid("The shader's model is {}.{}; the device's feature level allows up to {}.{}.",
                program.majorVersion, program.minorVersion, major, minor);
  }
}

template <typename Declaration>
std::vector<uint8_t> declaredSlots(const std::vector<Declaration>& declarations, uint32_t slotCount,
                                   const char* prefix) {
  std::vector<uint8_t> slots;
  slots.reserve(declarations.size());
  for (const Declaration& declaration : declarations) {
    if (declaration.reg >= slotCount)
      failInvalid("The shader declares {0}{1}; the last slot is {0}{2}.", prefix, declaration.reg,
                  slotCount - 1);
    slots.push_back(declaration.reg);
  }
  return slots;
}

}  // namespace

/// A program with interfaces, and what it has become for the instances that it has been bound with.
struct Shader::Linkable {
  static constexpr size_t kMaxVariants = 1024;

  shader::Program program;
  Held<ClassLinkage> linkage;
  std::mutex mutex;
  std::map<std::vector<shader::BoundInstance>, Held<Shader>> variants;
};

Shader::~Shader() {
  // No other shader may take the address while it has a name.
  if (debug::namesAreKept()) device().stream().retire(std::move(core_));
}

Shader::Shader(Device& device, Stage stage, const void* bytecode, size_t size, ID3D11ClassLinkage* linkage)
    : Child(device) {
  load(stage, bytesOf(bytecode, size), linkage);
}

Shader::Shader(Device& device, const void* bytecode, size_t size, const StreamOutputDesc& streamOutput,
               ID3D11ClassLinkage* linkage)
    : Child(device) {
  const std::span<const std::byte> bytes = bytesOf(bytecode, size);
  const std::optional<shader::Signature> passed =
      passedOutputs({static_cast<const uint8_t*>(bytecode), size});
  if (!passed) load(Stage::Geometry, bytes, linkage);
  if (passed && streamOutput.entryCount == 0)
    failInvalid("Without a geometry shader, stream output needs entries.");
  streamOutput_ = layoutOf(streamOutput,
                           passed ? *passed : (core_ ? core_->program() : linkable_->program).outputSignature,
                           device.GetFeatureLevel());

  HashBuilder builder;
  builder.add(hash_, streamOutput_.strides, streamOutput.rasterizedStream);
  for (const core::StreamOutputElement& element : streamOutput_.elements) builder.add(element);
  hash_ = builder.finish();
}

void Shader::load(Stage stage, std::span<const std::byte> bytecode, ID3D11ClassLinkage* linkage) {
  const std::span bytes(reinterpret_cast<const uint8_t*>(bytecode.data()), bytecode.size());
  ClassLinkage* classes = unwrap<ClassLinkage>(device(), linkage);
  if (classes && shader::findChunk(shader::readContainer(bytes), "IFCE")) {
    shader::Program program = shader::readLinkableDxbc(bytes);
    if (program.linkage && program.stage == stage) {
      classes->add(*program.linkage);
      linkable_ = std::make_unique<Linkable>(std::move(program), Held(classes));
    } else if (program.linkage) {
      failInvalid("The bytecode is a {} shader, not a {} shader.", stageName(program.stage),
                  stageName(stage));
    }
  }
  if (!linkable_) core_ = device().core().createShader(stage, bytecode);
  hash_ = core_ ? core_->hash() : hashBytes(bytecode);
  const shader::Program& program = core_ ? core_->program() : linkable_->program;
  const D3D_FEATURE_LEVEL level = device().GetFeatureLevel();
  checkModel(program, bytes, level);
  checkUnorderedAccess(program, level);
  slots_ = {declaredSlots(program.constantBuffers, D3D11_COMMONSHADER_CONSTANT_BUFFER_API_SLOT_COUNT, "b"),
            declaredSlots(program.resources, D3D11_COMMONSHADER_INPUT_RESOURCE_SLOT_COUNT, "t"),
            declaredSlots(program.samplers, D3D11_COMMONSHADER_SAMPLER_SLOT_COUNT, "s"),
            declaredSlots(program.unorderedViews, unorderedSlotCount(level), "u")};
}

Held<Shader> Shader::link(std::span<const Held<ClassInstance>> instances) {
  std::vector<shader::BoundInstance> bound;
  for (const Held<ClassInstance>& instance : instances) {
    if (&required(instance.get(), "class instance").linkage() != linkable_->linkage.get()) {
      failInvalid("Class instance {} comes from another class linkage than the shader's.", bound.size());
    }
    bound.push_back(instance->resolve(*linkable_->program.linkage));
  }
  const std::scoped_lock lock(linkable_->mutex);
  auto& variants = linkable_->variants;
  if (const auto found = variants.find(bound); found != variants.end()) return found->second;

  const std::vector<uint8_t> bytecode = shader::writeDxbc(shader::specialise(linkable_->program, bound));
  Held<Shader> variant(
      new Shader(device(), linkable_->program.stage, bytecode.data(), bytecode.size(), nullptr));
  variant->streamOutput_ = streamOutput_;
  HashBuilder builder;
  builder.add(hash_, variant->hash_);
  variant->hash_ = builder.finish();
  if (variants.size() == Linkable::kMaxVariants) variants.clear();
  return variants[bound] = variant;
}

InputLayout::InputLayout(Device& device, const D3D11_INPUT_ELEMENT_DESC* elements, UINT count,
                         const void* bytecode, size_t size)
    : ChildObject(device) {
  elements_ = com::toInputLayout(&required(elements, "array of elements"), count);
  com::linkNewLayout(elements_, shader::readInputSignature(
                                    {&required(static_cast<const uint8_t*>(bytecode), "bytecode"), size}));

  HashBuilder builder;
  for (const auto& [semantic, index, source] : elements_) {
    builder.add(hashBytes(std::as_bytes(std::span(semantic))), index, source.format, source.slot,
                source.offset, source.perInstance, source.stepRate);
  }
  hash_ = builder.finish();
}

HRESULT Device::CreateVertexShader(const void* bytecode, SIZE_T size, ID3D11ClassLinkage* linkage,
                                   ID3D11VertexShader** output) {
  return create(__func__, output,
                [&] { return makeChild<VertexShader>(*this, Stage::Vertex, bytecode, size, linkage); });
}

HRESULT Device::CreateHullShader(const void* bytecode, SIZE_T size, ID3D11ClassLinkage* linkage,
                                 ID3D11HullShader** output) {
  return create(__func__, output,
                [&] { return makeChild<HullShader>(*this, Stage::Hull, bytecode, size, linkage); });
}

HRESULT Device::CreateDomainShader(const void* bytecode, SIZE_T size, ID3D11ClassLinkage* linkage,
                                   ID3D11DomainShader** output) {
  return create(__func__, output,
                [&] { return makeChild<DomainShader>(*this, Stage::Domain, bytecode, size, linkage); });
}

HRESULT Device::CreateGeometryShader(const void* bytecode, SIZE_T size, ID3D11ClassLinkage* linkage,
                                     ID3D11GeometryShader** output) {
  return create(__func__, output,
                [&] { return makeChild<GeometryShader>(*this, Stage::Geometry, bytecode, size, linkage); });
}

HRESULT Device::CreatePixelShader(const void* bytecode, SIZE_T size, ID3D11ClassLinkage* linkage,
                                  ID3D11PixelShader** output) {
  return create(__func__, output,
                [&] { return makeChild<PixelShader>(*this, Stage::Pixel, bytecode, size, linkage); });
}

HRESULT Device::CreateComputeShader(const void* bytecode, SIZE_T size, ID3D11ClassLinkage* linkage,
                                    ID3D11ComputeShader** output) {
  return create(__func__, output,
                [&] { return makeChild<ComputeShader>(*this, Stage::Compute, bytecode, size, linkage); });
}

HRESULT Device::CreateGeometryShaderWithStreamOutput(const void* bytecode, SIZE_T size,
                                                     const D3D11_SO_DECLARATION_ENTRY* entries,
                                                     UINT entryCount, const UINT* strides, UINT strideCount,
                                                     UINT rasterizedStream, ID3D11ClassLinkage* linkage,
                                                     ID3D11GeometryShader** output) {
  const StreamOutputDesc desc = {entries, entryCount, strides, strideCount, rasterizedStream};
  return create(__func__, output,
                [&] { return makeChild<GeometryShader>(*this, bytecode, size, desc, linkage); });
}

HRESULT Device::CreateInputLayout(const D3D11_INPUT_ELEMENT_DESC* elements, UINT count, const void* bytecode,
                                  SIZE_T size, ID3D11InputLayout** output) {
  return create(__func__, output,
                [&] { return makeChild<InputLayout>(*this, elements, count, bytecode, size); });
}

}  // namespace weft::d3d11
