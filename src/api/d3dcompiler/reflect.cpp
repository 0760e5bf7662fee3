// D3DReflect: one object with a face for each API.
#include "api/com/arguments.h"
#include "api/com/object.h"
#include "api/com/part.h"
#include "api/d3dcompiler/blob.h"
#include "api/d3dcompiler/reflect_variables.h"
#include "shader/dxbc.h"
#include "shader/linkage.h"
#include "shader/parts.h"
#include "shader/statistics.h"
#include "shader/tokens.h"

namespace weft::d3dcompiler {
namespace {

using enum shader::Statistics::Counter;

D3D_FEATURE_LEVEL levelOf(const shader::Program& program, uint32_t level9, uint64_t features) {
  if (level9 != 0) return level9 == 3 ? D3D_FEATURE_LEVEL_9_3 : D3D_FEATURE_LEVEL_9_1;
  if (features & (shader::kFeatureUnorderedAtEveryStage | shader::kFeature64UnorderedViews)) {
    return D3D_FEATURE_LEVEL_11_1;
  }
  return program.isAtLeast(5, 0)   ? D3D_FEATURE_LEVEL_11_0
         : program.isAtLeast(4, 1) ? D3D_FEATURE_LEVEL_10_1
                                   : D3D_FEATURE_LEVEL_10_0;
}

/// All that the faces tell.
struct Facts {
  explicit Facts(shader::ByteSpan bytecode) : program(shader::readLinkableDxbc(bytecode)) {
    const std::vector<shader::Chunk> chunks = shader::readContainer(bytecode);
    if (program.reflection) reflection = std::move(*program.reflection);
    statistics = shader::readStatistics(chunks);
    features = shader::readFeatures(chunks, program);
    level = levelOf(program, shader::level9Of(bytecode), features);
  }

  shader::Program program;
  shader::Reflection reflection;  ///< Empty for stripped bytecode.
  shader::Statistics statistics;
  uint64_t features = 0;
  D3D_FEATURE_LEVEL level{};
};

template <typename Api>
class Face final : public com::Part<typename Api::Shader> {
  using Parameter = typename Api::ParameterDesc;

 public:
  Face(IUnknown& owner, Facts& facts)
      : com::Part<typename Api::Shader>(owner), facts_(facts), program_(facts.program) {
    for (shader::ReflectedBuffer& buffer : facts.reflection.buffers) buffers_.add(buffer);
  }

  HRESULT GetDesc(typename Api::ShaderDesc* desc) override {
    if (!desc) return E_FAIL;
    const UINT type = shader::token::programTypeOf(program_.stage);
    const shader::Statistics& counts = facts_.statistics;
    const shader::GeometryLayout& geometry = program_.geometry;
    const shader::TessellationLayout& patch = program_.tessellation;
    const auto size = [](const auto& list) { return static_cast<UINT>(list.size()); };
    *desc = {.Version = type << 16 | program_.majorVersion << 4 | program_.minorVersion,
             .Creator = facts_.reflection.creator.c_str(),
             .Flags = facts_.reflection.compileFlags,
             .ConstantBuffers = buffers_.size(),
             .BoundResources = size(facts_.reflection.bindings),
             .InputParameters = size(program_.inputSignature),
             .OutputParameters = size(program_.outputSignature),
             .InstructionCount = counts[kInstructions],
             .TempRegisterCount = counts[kTemps],
             .TempArrayCount = counts[kTempArrays],
             .DefCount = counts[kDefinitions],
             .DclCount = counts[kDeclarations],
             .TextureNormalInstructions = counts[kSamples],
             .TextureLoadInstructions = counts[kLoads],
             .TextureCompInstructions = counts[kComparisons],
             .TextureBiasInstructions = counts[kBiases],
             .TextureGradientInstructions = counts[kGradients],
             .FloatInstructionCount = counts[kFloats],
             .IntInstructionCount = counts[kInts],
             .UintInstructionCount = counts[kUints],
             .StaticFlowControlCount = counts[kStaticFlow],
             .DynamicFlowControlCount = counts[kDynamicFlow],
             .MacroInstructionCount = counts[kMacros],
             .ArrayInstructionCount = counts[kArrayAccesses],
             .CutInstructionCount = counts[kCuts],
             .EmitInstructionCount = counts[kEmits],
             .GSOutputTopology = static_cast<D3D_PRIMITIVE_TOPOLOGY>(
                 geometry.streams.empty() ? 0 : geometry.streams[0].topology),
             .GSMaxOutputVertexCount = geometry.maxOutputVertices,
             .InputPrimitive = GetGSInputPrimitive(),
             .PatchConstantParameters = size(program_.patchConstantSignature),
             .cGSInstanceCount = geometry.instanceCount,
             .cControlPoints = isHull() ? patch.outputControlPoints : patch.inputControlPoints,
             .HSOutputPrimitive = static_cast<D3D_TESSELLATOR_OUTPUT_PRIMITIVE>(patch.outputPrimitive),
             .HSPartitioning = static_cast<D3D_TESSELLATOR_PARTITIONING>(patch.partitioning),
             .TessellatorDomain = static_cast<D3D_TESSELLATOR_DOMAIN>(patch.domain),
             .cBarrierInstructions = counts[kBarriers],
             .cInterlockedInstructions = counts[kAtomics],
             .cTextureStoreInstructions = counts[kStores]};
    return S_OK;
  }

  typename Api::Buffer* GetConstantBufferByIndex(UINT index) override { return buffers_.at(index); }
  typename Api::Buffer* GetConstantBufferByName(const char* name) override {
    return buffers_.at(indexOf(facts_.reflection.buffers, name));
  }
  typename Api::Variable* GetVariableByName(const char* name) override {
    typename Api::Variable* const missing = Objects<ReflectionVariable<Api>>::missing();
    for (UINT i = 0; i < buffers_.size(); ++i) {
      if (auto* variable = buffers_.at(i)->GetVariableByName(name); variable != missing) return variable;
    }
    return missing;
  }

  HRESULT GetResourceBindingDesc(UINT index, typename Api::BindDesc* desc) override {
    if (!desc || index >= facts_.reflection.bindings.size()) return E_INVALIDARG;
    const shader::ReflectedBinding& binding = facts_.reflection.bindings[index];
    *desc = {binding.name.c_str(),
             static_cast<D3D_SHADER_INPUT_TYPE>(binding.kind),
             binding.reg,
             binding.count,
             binding.flags,
             static_cast<D3D_RESOURCE_RETURN_TYPE>(binding.returnType),
             static_cast<D3D_SRV_DIMENSION>(binding.dimension),
             binding.sampleCount};
    if constexpr (std::is_same_v<Api, Api12>) {
      desc->Space = binding.space;
      desc->uID = binding.id;
    }
    return S_OK;
  }
  HRESULT GetResourceBindingDescByName(const char* name, typename Api::BindDesc* desc) override {
    return GetResourceBindingDesc(static_cast<UINT>(indexOf(facts_.reflection.bindings, name)), desc);
  }

  HRESULT GetInputParameterDesc(UINT index, Parameter* desc) override {
    return describe(program_.inputSignature, false, index, desc);
  }
  HRESULT GetOutputParameterDesc(UINT index, Parameter* desc) override {
    return describe(program_.outputSignature, true, index, desc);
  }
  HRESULT GetPatchConstantParameterDesc(UINT index, Parameter* desc) override {
    return describe(program_.patchConstantSignature, isHull(), index, desc);
  }

  UINT GetMovInstructionCount() override { return facts_.statistics[kMoves]; }
  UINT GetMovcInstructionCount() override { return facts_.statistics[kConditionalMoves]; }
  UINT GetConversionInstructionCount() override { return facts_.statistics[kConversions]; }
  UINT GetBitwiseInstructionCount() override { return facts_.statistics[kBitwise]; }
  D3D_PRIMITIVE GetGSInputPrimitive() override {
    const UINT patch = D3D_PRIMITIVE_1_CONTROL_POINT_PATCH + program_.tessellation.inputControlPoints - 1;
    return static_cast<D3D_PRIMITIVE>(isHull() ? patch : program_.geometry.inputPrimitive);
  }
  BOOL IsSampleFrequencyShader() override { return shader::hasSampleFrequency(program_); }
  UINT GetNumInterfaceSlots() override { return program_.linkage ? program_.linkage->slotCount() : 0; }
  HRESULT GetMinFeatureLevel(D3D_FEATURE_LEVEL* level) override {
    if (!level) return E_INVALIDARG;
    *level = facts_.level;
    return S_OK;
  }
  UINT GetThreadGroupSize(UINT* x, UINT* y, UINT* z) override {
    const std::array<uint32_t, 3>& size = program_.threadGroupSize;
    if (x) *x = size[0];
    if (y) *y = size[1];
    if (z) *z = size[2];
    return size[0] * size[1] * size[2];
  }
  UINT64 GetRequiresFlags() override { return facts_.features; }

 private:
  bool isHull() const { return program_.stage == shader::Stage::Hull; }

  /// For a signature that the shader writes, ReadWriteMask has the components that it never does.
  static HRESULT describe(const shader::Signature& signature, bool written, UINT index, Parameter* desc) {
    if (!desc || index >= signature.size()) return E_INVALIDARG;
    const shader::SignatureElement& element = signature[index];
    *desc = {element.semanticName.c_str(),
             element.semanticIndex,
             element.reg,
             static_cast<D3D_NAME>(element.systemValue),
             static_cast<D3D_REGISTER_COMPONENT_TYPE>(element.componentType),
             element.mask,
             static_cast<BYTE>(written ? element.usedMask ^ shader::kMaskAll : element.usedMask),
             element.stream,
             static_cast<D3D_MIN_PRECISION>(element.minPrecision)};
    return S_OK;
  }

  const Facts& facts_;
  const shader::Program& program_;
  Objects<ReflectionBuffer<Api>> buffers_;
};

class Reflector final : public com::Object<IUnknown> {
 public:
  /// The face that the program first asks for is also the object's IUnknown.
  Reflector(shader::ByteSpan bytecode, bool startsAs12) : facts_(bytecode), startsAs12_(startsAs12) {}

  HRESULT QueryInterface(REFIID iid, void** object) override {
    if (!object) return E_POINTER;
    *object = nullptr;
    if (iid == __uuidof(Api12::Shader) || (iid == __uuidof(IUnknown) && startsAs12_)) {
      *object = com::share<Api12::Shader>(&face12_);
    } else if (iid == __uuidof(Api11::Shader) || iid == __uuidof(IUnknown)) {
      *object = com::share<Api11::Shader>(&face11_);
    }
    return *object ? S_OK : E_NOINTERFACE;
  }

 private:
  Facts facts_;
  bool startsAs12_;
  Face<Api11> face11_{*this, facts_};
  Face<Api12> face12_{*this, facts_};
};

}  // namespace

WEFT_EXPORT HRESULT D3DReflect(const void* data, SIZE_T size, REFIID iid, void** reflector) {
  com::clearOutput(reflector);
  com::ComPtr<Reflector> object;
  const HRESULT status = guardBytecode("D3DReflect", [&] {
    com::required(reflector, "pointer that receives the interface");
    object = com::make<Reflector>(bytesOf(data, size), iid == __uuidof(Api12::Shader));
  });
  if (FAILED(status)) return status;
  return com::guard("D3DReflect", [&] {
    if (FAILED(object->QueryInterface(iid, reflector))) {
      failInvalid(
          "The interface must be the ID3D11ShaderReflection or ID3D12ShaderReflection of d3dcompiler_47.");
    }
  });
}

}  // namespace weft::d3dcompiler
