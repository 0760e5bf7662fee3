// The calls of d3dcompiler.h, as an application makes them.
#include <d3d11.h>
#include <d3dcompiler.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>
#include <wrl/client.h>

#include <filesystem>
#include <fstream>
#include <map>

namespace {

using Microsoft::WRL::ComPtr;
using testing::HasSubstr;
using testing::Not;

constexpr auto kInvalidCall = static_cast<HRESULT>(0x8876086C);

std::string contents(const ComPtr<ID3DBlob>& blob) {
  return blob ? std::string(static_cast<const char*>(blob->GetBufferPointer()), blob->GetBufferSize()) : "";
}

class Compiler : public testing::Test {
 protected:
  ~Compiler() override { std::filesystem::remove_all(folder); }

  HRESULT compile(const std::string& source, UINT flags = 0, ID3DInclude* include = nullptr,
                  const D3D_SHADER_MACRO* defines = nullptr, const char* target = "ps_5_0") {
    return D3DCompile(source.data(), source.size(), "app.hlsl", defines, include, "main", target, flags, 0,
                      &code, &messages);
  }

  HRESULT compileAs(const char* target, const std::string& source, UINT flags = 0) {
    return compile(source, flags, nullptr, nullptr, target);
  }

  template <typename Interface>
  ComPtr<Interface> reflect() const {
    ComPtr<Interface> reflection;
    EXPECT_EQ(D3DReflect(code->GetBufferPointer(), code->GetBufferSize(), IID_PPV_ARGS(&reflection)), S_OK);
    return reflection;
  }

  std::string assembly(UINT flags = 0) const {
    ComPtr<ID3DBlob> text;
    EXPECT_EQ(D3DDisassemble(code->GetBufferPointer(), code->GetBufferSize(), flags, nullptr, &text), S_OK);
    return contents(text);
  }

  void write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((folder / name).parent_path());
    std::ofstream(folder / name) << text;
  }

  const std::filesystem::path folder = testing::TempDir() + "weft_d3dcompiler_" + std::to_string(getpid());
  ComPtr<ID3DBlob> code;
  ComPtr<ID3DBlob> messages;
};

TEST_F(Compiler, AppliesDefines) {
  const D3D_SHADER_MACRO defines[] = {{"VALUE", "2.5"}, {"EMPTY", nullptr}, {}};
  ASSERT_EQ(compile("EMPTY float main() : SV_Target { return VALUE; }", 0, nullptr, defines), S_OK);
  EXPECT_FALSE(messages);
  EXPECT_THAT(assembly(), HasSubstr("mov o0.x, l(2.500000)"));
}

TEST_F(Compiler, GivesTheSameRootSignatureFromAnAttributeAndFromAMacro) {
  const std::string source =
      "#define RS \"CBV(b0)\"\n[RootSignature(RS)] float main() : SV_Target { return 1; }";
  const auto compileAs = [&](const char* entry, const char* target, UINT moreFlags) {
    return D3DCompile(source.data(), source.size(), nullptr, nullptr, nullptr, entry, target, 0, moreFlags,
                      &code, nullptr);
  };
  for (const UINT moreFlags : {0, D3DCOMPILE_FLAGS2_FORCE_ROOT_SIGNATURE_1_0}) {
    ASSERT_EQ(compileAs("main", "ps_5_1", moreFlags), S_OK);
    ComPtr<ID3DBlob> part;
    ASSERT_EQ(
        D3DGetBlobPart(code->GetBufferPointer(), code->GetBufferSize(), D3D_BLOB_ROOT_SIGNATURE, 0, &part),
        S_OK);
    ASSERT_EQ(compileAs("RS", moreFlags == 0 ? "rootsig_1_1" : "rootsig_1_0", 0), S_OK);
    EXPECT_EQ(contents(part), contents(code));
  }
}

TEST_F(Compiler, HonoursItsFlags) {
  const std::string source = "float4x4 m; float2 main() : SV_Target { return m[1]; }";
  ASSERT_EQ(compile(source, D3DCOMPILE_PACK_MATRIX_ROW_MAJOR), S_OK);
  EXPECT_THAT(assembly(), HasSubstr("mov o0.xy, cb0[1].xy"));
  EXPECT_THAT(contents(messages), HasSubstr("app.hlsl(1,48): warning X3206"));
  EXPECT_EQ(compile(source, D3DCOMPILE_WARNINGS_ARE_ERRORS), E_FAIL);
  EXPECT_FALSE(code);
  EXPECT_EQ(compile("float4 main() : COLOR { return 1; }", D3DCOMPILE_ENABLE_BACKWARDS_COMPATIBILITY), S_OK);
}

TEST_F(Compiler, TellsMistakesFromMissingFeatures) {
  EXPECT_EQ(compile("float main() : SV_Target { return x; }"), E_FAIL);
  EXPECT_EQ(contents(messages).back(), '\0');
  EXPECT_EQ(compile("", 0, nullptr, nullptr, "fx_5_0"), E_NOTIMPL);
  EXPECT_THAT(contents(messages), HasSubstr("fx_5_0"));
  EXPECT_EQ(compile("", 0, nullptr, nullptr, nullptr), E_INVALIDARG);
  EXPECT_EQ(compile("", D3DCOMPILE_AVOID_FLOW_CONTROL | D3DCOMPILE_PREFER_FLOW_CONTROL), E_INVALIDARG);
}

TEST_F(Compiler, CallsTheApplicationsIncludeHandler) {
  struct Handler : ID3DInclude {
    HRESULT Open(D3D_INCLUDE_TYPE type, const char* name, const void* parent, const void** data,
                 UINT* size) override {
      if (!files.contains(name)) return E_FAIL;
      log += std::string(type == D3D_INCLUDE_SYSTEM ? "<" : "\"") + name +
             (parent == files["a"].data() ? " from a " : " ");
      *data = files[name].data();
      *size = files[name].size();
      return S_OK;
    }
    HRESULT Close(const void* data) override {
      log += data == files["a"].data() ? "close a " : "close b ";
      return S_OK;
    }
    std::map<std::string, std::string> files = {{"a", "#include <b>"}, {"b", "#define K 3"}};
    std::string log;
  } handler;
  EXPECT_EQ(compile("#include \"a\"\nfloat main() : SV_Target { return K; }", 0, &handler), S_OK);
  EXPECT_EQ(handler.log, "\"a <b from a close b close a ");
  EXPECT_EQ(compile("#include \"c\"", 0, &handler), E_FAIL);
  EXPECT_THAT(contents(messages), HasSubstr("X1507: failed to open source file: 'c'"));
}

TEST_F(Compiler, FindsFilesAsWindowsDoes) {
  write("Shaders/main.hlsl",
        "#include \"lib\\common.HLSLI\"\n#include \"once.h\"\nfloat main() : SV_Target { return k; }");
  write("Shaders/Lib/Common.hlsli", "#include \"../once.h\"");
  write("Shaders/once.h", "#pragma once\nstatic const float k = 4;");
  const auto fromFile = [&](const wchar_t* name) {
    return D3DCompileFromFile((folder.wstring() + name).c_str(), nullptr, D3D_COMPILE_STANDARD_FILE_INCLUDE,
                              "main", "ps_4_0", 0, 0, &code, &messages);
  };
  ASSERT_EQ(fromFile(L"\\shaders\\Main.hlsl"), S_OK) << contents(messages);
  EXPECT_THAT(assembly(), HasSubstr("l(4.000000)"));
  EXPECT_EQ(fromFile(L"/absent.hlsl"), HRESULT_FROM_WIN32(ERROR_FILE_NOT_FOUND));
  EXPECT_THAT(contents(messages), HasSubstr("absent.hlsl"));
}

TEST_F(Compiler, WritesAndReadsBlobs) {
  write("existing", "keep");
  ASSERT_EQ(D3DCreateBlob(3, &code), S_OK);
  std::copy_n("abc", 3, static_cast<char*>(code->GetBufferPointer()));
  const std::wstring path = (folder / "existing").wstring();
  ComPtr<ID3DBlob> read;
  EXPECT_TRUE(FAILED(D3DWriteBlobToFile(code.Get(), path.c_str(), FALSE)));
  ASSERT_EQ(D3DReadFileToBlob(path.c_str(), &read), S_OK);
  EXPECT_EQ(contents(read), "keep");
  ASSERT_EQ(D3DWriteBlobToFile(code.Get(), path.c_str(), TRUE), S_OK);
  ASSERT_EQ(D3DReadFileToBlob(path.c_str(), &read), S_OK);
  EXPECT_EQ(contents(read), "abc");
}

constexpr const char* kScene = R"(
  struct Light { float3 direction; float range; float2 cone; };
  cbuffer Scene : register(b2) { float weights[2]; float scale = 2; Light sun; row_major float3x4 unused; };
  Texture2D<float3> albedo : register(t3);
  SamplerState smooth;
  float2 main(float4 position : SV_Position, float2 uv : TEXCOORD5) : SV_Target1 {
    return albedo.Sample(smooth, uv).xy * scale * sun.range;
  })";

TEST_F(Compiler, ReflectsBuffersBindingsAndSignatures) {
  ASSERT_EQ(compile(kScene), S_OK) << contents(messages);
  const auto shader = reflect<ID3D11ShaderReflection>();
  D3D11_SHADER_DESC desc;
  ASSERT_EQ(shader->GetDesc(&desc), S_OK);
  EXPECT_EQ(std::tie(desc.Version, desc.ConstantBuffers, desc.BoundResources, desc.InputParameters,
                     desc.TextureNormalInstructions),
            std::tuple(0x50U, 1U, 3U, 2U, 1U));

  ID3D11ShaderReflectionConstantBuffer* scene = shader->GetConstantBufferByName("Scene");
  D3D11_SHADER_BUFFER_DESC buffer;
  ASSERT_EQ(scene->GetDesc(&buffer), S_OK);
  EXPECT_EQ(std::tie(buffer.Variables, buffer.Size), std::tuple(4U, 112U));
  D3D11_SHADER_VARIABLE_DESC variable;
  ASSERT_EQ(scene->GetVariableByIndex(1)->GetDesc(&variable), S_OK);
  EXPECT_EQ(std::tie(variable.StartOffset, variable.Size, variable.uFlags),
            std::tuple(20U, 4U, UINT{D3D_SVF_USED}));
  EXPECT_EQ(*static_cast<const float*>(variable.DefaultValue), 2);
  EXPECT_EQ(shader->GetVariableByName("sun")->GetBuffer(), scene);

  ID3D11ShaderReflectionType* light = shader->GetVariableByName("sun")->GetType();
  D3D11_SHADER_TYPE_DESC type;
  ASSERT_EQ(light->GetMemberTypeByName("cone")->GetDesc(&type), S_OK);
  EXPECT_EQ(std::tie(type.Class, type.Columns, type.Offset), std::tuple(D3D_SVC_VECTOR, 2U, 16U));
  EXPECT_STREQ(light->GetMemberTypeName(1), "range");
  EXPECT_EQ(light->GetMemberTypeByIndex(1)->IsEqual(scene->GetVariableByName("scale")->GetType()), S_OK);
  EXPECT_EQ(light->IsEqual(light->GetMemberTypeByIndex(0)), S_FALSE);
  EXPECT_EQ(shader->GetConstantBufferByIndex(1)->GetVariableByName(nullptr)->GetType()->GetDesc(&type),
            E_FAIL);

  D3D11_SHADER_INPUT_BIND_DESC binding;
  ASSERT_EQ(shader->GetResourceBindingDescByName("albedo", &binding), S_OK);
  EXPECT_EQ(
      std::tie(binding.BindPoint, binding.Dimension, binding.uFlags),
      std::tuple(3U, D3D_SRV_DIMENSION_TEXTURE2D, UINT{D3D_SIF_TEXTURE_COMPONENT_1 | D3D_SIF_USERPACKED}));
  EXPECT_EQ(shader->GetResourceBindingDesc(3, &binding), E_INVALIDARG);

  D3D11_SIGNATURE_PARAMETER_DESC parameter;
  ASSERT_EQ(shader->GetInputParameterDesc(1, &parameter), S_OK);
  EXPECT_EQ(std::tie(parameter.SemanticIndex, parameter.Register, parameter.ReadWriteMask),
            std::tuple(5U, 1U, 3));
  ASSERT_EQ(shader->GetOutputParameterDesc(0, &parameter), S_OK);
  EXPECT_EQ(std::tie(parameter.SystemValueType, parameter.Mask, parameter.ReadWriteMask),
            std::tuple(D3D_NAME_TARGET, 3, 0xC));
}

TEST_F(Compiler, ReflectsSpacesAndThreadGroupsForDirect3D12) {
  ASSERT_EQ(compileAs("cs_5_1",
                      "RWStructuredBuffer<float3> points[4] : register(u2, space7);"
                      "[numthreads(8, 4, 2)] void main() { points[1][0] = 1; }"),
            S_OK);
  const auto shader = reflect<ID3D12ShaderReflection>();
  D3D12_SHADER_INPUT_BIND_DESC binding;
  ASSERT_EQ(shader->GetResourceBindingDesc(0, &binding), S_OK);
  EXPECT_EQ(std::tie(binding.Type, binding.BindPoint, binding.BindCount, binding.Space, binding.NumSamples),
            std::tuple(D3D_SIT_UAV_RWSTRUCTURED, 2U, 4U, 7U, 12U));
  UINT height = 0;
  EXPECT_EQ(shader->GetThreadGroupSize(nullptr, &height, nullptr), 64U);
  EXPECT_EQ(height, 4U);
  ComPtr<ID3D11ShaderReflection> other;
  ASSERT_EQ(shader.As(&other), S_OK);
  EXPECT_EQ(other->GetThreadGroupSize(nullptr, nullptr, nullptr), 64U);
  EXPECT_EQ(D3DReflect(code->GetBufferPointer(), 40, IID_PPV_ARGS(&other)), kInvalidCall);
}

TEST_F(Compiler, ReflectsWhatAShaderNeedsOfADevice) {
  const auto needs = [&](const char* target, const std::string& source) {
    EXPECT_EQ(compileAs(target, source), S_OK) << contents(messages);
    D3D_FEATURE_LEVEL level{};
    reflect<ID3D11ShaderReflection>()->GetMinFeatureLevel(&level);
    return std::pair(level, reflect<ID3D11ShaderReflection>()->GetRequiresFlags());
  };
  const std::string plain = "float4 main() : SV_Target { return 1; }";
  EXPECT_EQ(needs("ps_4_0_level_9_3", plain), std::pair(D3D_FEATURE_LEVEL_9_3, UINT64{0}));
  EXPECT_EQ(needs("ps_4_1", plain), std::pair(D3D_FEATURE_LEVEL_10_1, UINT64{0}));
  EXPECT_EQ(needs("ps_5_0", "[earlydepthstencil] " + plain),
            std::pair(D3D_FEATURE_LEVEL_11_0, UINT64{D3D_SHADER_REQUIRES_EARLY_DEPTH_STENCIL}));
  EXPECT_EQ(needs("vs_5_0", "RWBuffer<uint> log : register(u8); void main() { log[0] = 1; }"),
            std::pair(D3D_FEATURE_LEVEL_11_1,
                      UINT64{D3D_SHADER_REQUIRES_UAVS_AT_EVERY_STAGE | D3D_SHADER_REQUIRES_64_UAVS}));
}

TEST_F(Compiler, OnlyALevel9TargetServesALevel9Device) {
  const D3D_FEATURE_LEVEL level = D3D_FEATURE_LEVEL_9_1;
  ComPtr<ID3D11Device> device;
  ASSERT_EQ(D3D11CreateDevice(nullptr, D3D_DRIVER_TYPE_REFERENCE, nullptr, 0, &level, 1, D3D11_SDK_VERSION,
                              &device, nullptr, nullptr),
            S_OK);
  for (const auto& [target, expected] : {std::pair("ps_4_0_level_9_1", S_FALSE),
                                         {"ps_4_0_level_9_3", E_INVALIDARG},
                                         {"ps_4_0", E_INVALIDARG}}) {
    ASSERT_EQ(compileAs(target, "float4 main() : SV_Target { return 1; }"), S_OK);
    EXPECT_EQ(device->CreatePixelShader(code->GetBufferPointer(), code->GetBufferSize(), nullptr, nullptr),
              expected)
        << target;
  }
}

TEST_F(Compiler, ReflectsInterfacesAndTheirClasses) {
  ASSERT_EQ(compile(R"(
    interface Light { float shine(); };
    class Lamp : Light { float power; float shine() { return power; } };
    Light lights[3];
    Lamp lamp;
    float main() : SV_Target { return lights[1].shine(); })"),
            S_OK)
      << contents(messages);
  const auto shader = reflect<ID3D11ShaderReflection>();
  ID3D11ShaderReflectionVariable* lights = shader->GetVariableByName("lights");
  EXPECT_EQ(shader->GetNumInterfaceSlots(), 3U);
  EXPECT_EQ(lights->GetInterfaceSlot(2), 2U);
  EXPECT_EQ(lights->GetInterfaceSlot(3), ~0U);
  EXPECT_THAT(assembly(), HasSubstr("// | Type ID  |   0-2   |0    \n"));
}

TEST_F(Compiler, DisassemblesInTheColumnsOfFxc) {
  ASSERT_EQ(compile(kScene, D3DCOMPILE_DEBUG), S_OK);
  for (const char* line :
       {"//   float scale;                       // Offset:   20 Size:     4\n//      = 0x40000000 \n",
        "//       float2 cone;                   // Offset:   48\n",
        "//   row_major float3x4 unused;         // Offset:   64 Size:    48 [unused]\n",
        "// albedo                            texture  float3          2d             t3      1 \n",
        "// TEXCOORD                 5   xy          1     NONE   float   xy  \n", "\n#line 7 \"app.hlsl\"\n",
        "\nret \n// Approximately "}) {
    EXPECT_THAT(assembly(D3D_DISASM_ENABLE_DEFAULT_VALUE_PRINTS), HasSubstr(line));
  }
  EXPECT_THAT(assembly(D3D_DISASM_DISABLE_DEBUG_INFO), Not(HasSubstr("#line")));
  EXPECT_THAT(assembly(D3D_DISASM_ENABLE_COLOR_CODE), HasSubstr("<font color=\"#ffff40\">ret</font>"));

  // Two words of version and length, and three of dcl_output, come before a mov of five words.
  ASSERT_EQ(compileAs("ps_4_0", "float main() : SV_Target { return 1; }"), S_OK);
  EXPECT_STREQ(
      assembly(D3D_DISASM_INSTRUCTION_ONLY | D3D_DISASM_ENABLE_INSTRUCTION_NUMBERING |
               D3D_DISASM_ENABLE_INSTRUCTION_OFFSET | D3D_DISASM_PRINT_HEX_LITERALS)
          .c_str(),
      "ps_4_0\ndcl_output o0.x\n   0  0x00000014: mov o0.x, l(0x3f800000)\n   1  0x00000028: ret \n");
}

TEST_F(Compiler, SetsGetsAndStripsParts) {
  ASSERT_EQ(compile(kScene), S_OK);
  ComPtr<ID3DBlob> part;
  const auto get = [&](const ComPtr<ID3DBlob>& from, D3D_BLOB_PART which) {
    return D3DGetBlobPart(from->GetBufferPointer(), from->GetBufferSize(), which, 0, &part);
  };
  ComPtr<ID3DBlob> marked;
  ASSERT_EQ(D3DSetBlobPart(code->GetBufferPointer(), code->GetBufferSize(), D3D_BLOB_PRIVATE_DATA, 0, "seven",
                           5, &marked),
            S_OK);
  ASSERT_EQ(get(marked, D3D_BLOB_PRIVATE_DATA), S_OK);
  EXPECT_EQ(contents(part), "seven");
  EXPECT_EQ(get(marked, D3D_BLOB_ALL_SIGNATURE_BLOB), E_FAIL);
  ASSERT_EQ(get(marked, D3D_BLOB_OUTPUT_SIGNATURE_BLOB), S_OK);
  EXPECT_THAT(contents(part), testing::AllOf(HasSubstr("SV_Target"), Not(HasSubstr("TEXCOORD"))));

  const std::string original = contents(code);
  const auto strip = [&](UINT flags) {
    return D3DStripShader(marked->GetBufferPointer(), marked->GetBufferSize(), flags, &code);
  };
  ASSERT_EQ(strip(D3DCOMPILER_STRIP_PRIVATE_DATA), S_OK);
  EXPECT_EQ(contents(code), original);
  ASSERT_EQ(strip(D3DCOMPILER_STRIP_REFLECTION_DATA | D3DCOMPILER_STRIP_DEBUG_INFO), S_OK);
  EXPECT_THAT(contents(code), testing::AllOf(Not(HasSubstr("albedo")), Not(HasSubstr("app.hlsl"))));
  EXPECT_THAT(assembly(), HasSubstr("t3"));
  EXPECT_EQ(D3DStripShader("", 0, 0, &part), kInvalidCall);
}

TEST_F(Compiler, PreprocessedTextCompilesToTheSameShader) {
  write("pack.h", "#pragma once\n#pragma pack_matrix(row_major)\n#define NEGATE(x) -x\n");
  const std::string source = "#include \"" + (folder / "pack.h").string() +
                             "\"\nfloat2x2 m; // a remark\n#if ROW\nfloat2 main() : SV_Target {\n"
                             "  return -NEGATE(m[ROW]);\n}\n#endif";
  const D3D_SHADER_MACRO defines[] = {{"ROW", "1"}, {}};
  ComPtr<ID3DBlob> text;
  const auto preprocess = [&](ID3DInclude* include) {
    return D3DPreprocess(source.data(), source.size(), "app.hlsl", defines, include, &text, &messages);
  };
  ASSERT_EQ(preprocess(D3D_COMPILE_STANDARD_FILE_INCLUDE), S_OK);
  EXPECT_THAT(contents(text), testing::AllOf(Not(HasSubstr("remark")), Not(HasSubstr("NEGATE"))));
  ASSERT_EQ(compile(source, 0, D3D_COMPILE_STANDARD_FILE_INCLUDE, defines), S_OK);
  const std::string direct = contents(code);
  ASSERT_EQ(compile(contents(text)), S_OK) << contents(messages);
  EXPECT_EQ(contents(code), direct);
  EXPECT_THAT(assembly(), HasSubstr("cb0[1].xy"));
  EXPECT_EQ(preprocess(nullptr), E_FAIL);
  EXPECT_THAT(contents(messages), HasSubstr("X1507"));
}

}  // namespace
