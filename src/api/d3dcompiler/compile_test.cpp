// The calls of d3dcompiler.h, as an application makes them.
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

  std::string assembly() const {
    ComPtr<ID3DBlob> text;
    EXPECT_EQ(D3DDisassemble(code->GetBufferPointer(), code->GetBufferSize(), 0, nullptr, &text), S_OK);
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
  EXPECT_EQ(compile("void main() {}", 0, nullptr, nullptr, "cs_5_0"), E_NOTIMPL);
  EXPECT_THAT(contents(messages), HasSubstr("compute shaders"));
  EXPECT_EQ(compile("", 0, nullptr, nullptr, nullptr), E_INVALIDARG);
  EXPECT_EQ(D3DStripShader("", 0, 0, &code), E_NOTIMPL);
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

}  // namespace
