// Compiles test shaders all the way to bytecode, and runs them on the reference interpreter.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <bit>
#include <cstdio>
#include <cstdlib>
#include <fstream>

#include "base/error.h"
#include "hlsl/compiler.h"
#include "reference/interpreter.h"
#include "shader/dxbc.h"
#include "shader/listing.h"

namespace weft::hlsl::test {

using Float4 = std::array<float, 4>;
using Quad = std::array<reference::Invocation, 4>;

inline bool haveVkd3d() {
  static const bool have = std::system("command -v vkd3d-compiler >/dev/null") == 0;
  return have;
}

inline bool vkd3dAccepts(const std::vector<uint8_t>& bytecode) {
  const std::string path = fmt::format("{}weft_hlsl_{}", testing::TempDir(), getpid());
  std::ofstream(path, std::ios::binary) << std::string(bytecode.begin(), bytecode.end());
  const int status =
      std::system(fmt::format("VKD3D_SHADER_DEBUG=err vkd3d-compiler -o '{0}.spv' '{0}'", path).c_str());
  std::remove(path.c_str());
  return std::remove((path + ".spv").c_str()) == 0 && status == 0;
}

/// The program as read back from its bytecode. Where vkd3d-compiler is installed it must accept the bytecode
/// too, so every shader of these tests is checked by an outside reader.
inline shader::Program build(const std::string& source, const std::string& target = "ps_5_0",
                             Options options = {}) {
  options.target = target;
  const Result result = compile({"test.hlsl", source}, options);
  if (!result.program) throw std::runtime_error(result.messages + source);
  const std::vector<uint8_t> bytecode = bytecodeOf(result);
  // Debian's vkd3d is too old for these.
  constexpr uint32_t kUnknownFlags = shader::kEnableDoubles | shader::kSkipOptimization;
  EXPECT_TRUE(!haveVkd3d() || (result.program->globalFlags & kUnknownFlags) != 0 || vkd3dAccepts(bytecode))
      << source;
  return shader::readDxbc(bytecode);
}

inline std::string messages(const std::string& source, const std::string& target = "ps_5_0") {
  return compile({"test.hlsl", source}, {.target = target}).messages;
}

inline std::string describe(const shader::Signature& signature) {
  std::string text;
  for (const shader::SignatureElement& element : signature) {
    text +=
        fmt::format("{}{}={}.", element.semanticName, element.semanticIndex, static_cast<int>(element.reg));
    for (uint32_t c = 0; c < 4; ++c) text += (element.mask >> c & 1) != 0 ? std::string(1, "xyzw"[c]) : "";
    text += ' ';
  }
  return text;
}

/// Each binding as name=register.
inline std::string describe(const shader::Reflection& reflection) {
  std::string text;
  for (const shader::ReflectedBinding& binding : reflection.bindings)
    text += fmt::format("{}={} ", binding.name, binding.reg);
  return text;
}

/// Expects `parts` in the program's listing, in their order.
inline void expectListing(const shader::Program& program, std::initializer_list<std::string_view> parts) {
  const std::string text = shader::listing(program);
  size_t at = 0;
  for (const std::string_view part : parts) {
    at = text.find(part, at);
    ASSERT_NE(at, std::string::npos) << "No '" << part << "' at its place in\n" << text;
    at += part.size();
  }
}

/// Runs a pixel shader whose pixel i has `inputs[i]` in v0, and `second` in v1.
inline Quad runQuad(const shader::Program& program, const std::array<Float4, 4>& inputs,
                    const Float4& second = {}, const reference::ShaderBindings& bindings = {}) {
  Quad quad;
  for (size_t i = 0; i < quad.size(); ++i) {
    quad[i].inputs[0] = std::bit_cast<reference::Register>(inputs[i]);
    quad[i].inputs[1] = std::bit_cast<reference::Register>(second);
  }
  reference::Interpreter(program).run(bindings, quad);
  return quad;
}

inline Float4 colorOf(const reference::Invocation& pixel) { return std::bit_cast<Float4>(pixel.outputs[0]); }

inline std::string pixelShader(const std::string& globals, const std::string& body) {
  return globals + "\nfloat4 main(float4 a : A, float4 b : B) : SV_Target {\n" + body + "\n}\n";
}

/// What `body` returns, given `a` and `b`.
struct Case {
  const char* body;
  Float4 expected;
  const char* globals = "";
  Float4 a = {1, 2, 3, 4};
  Float4 b = {5, 6, 7, 8};
  float tolerance = 0;
  const char* target = "ps_5_0";
};

/// Checks each case twice: with its inputs in registers, and with them folded as constants.
inline void expectResults(const std::vector<Case>& cases) {
  const auto literal = [](const Float4& value) {
    const auto bits = std::bit_cast<reference::Register>(value);
    return fmt::format("asfloat(uint4({}u, {}u, {}u, {}u))", bits[0], bits[1], bits[2], bits[3]);
  };
  for (const Case& each : cases) {
    for (const std::string& start :
         {std::string(), "a = " + literal(each.a) + "; b = " + literal(each.b) + ";\n"}) {
      const std::string source = pixelShader(each.globals, start + each.body);
      try {
        const shader::Program program = build(source, each.target);
        EXPECT_THAT(colorOf(runQuad(program, {each.a, each.a, each.a, each.a}, each.b)[0]),
                    testing::Pointwise(testing::FloatNear(each.tolerance), each.expected))
            << source << shader::listing(program);
      } catch (const std::exception& failure) {
        ADD_FAILURE() << failure.what();
      }
    }
  }
}

}  // namespace weft::hlsl::test
