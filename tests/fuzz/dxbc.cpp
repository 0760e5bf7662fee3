// Any bytes as a DXBC container: through everything that reads one, and on to the adapters if it is a valid
// shader.
#include "shader/dxbc.h"

#include <d3dcompiler.h>

#include <algorithm>

#include "base/error.h"
#include "base/hash.h"
#include "base/testing/fuzz.h"
#include "shader/chunks.h"
#include "shader/disassembly.h"
#include "shader/linkage.h"
#include "shader/parts.h"
#include "shader/root_signature_bindings.h"
#include "test_stand.h"

namespace weft::fuzz {
namespace {

using namespace shader;

// Every valid shader is translated for the CPU and for a GPU. Running it costs more, so one in so many does.
constexpr uint64_t kInterpretedShare = 4;
constexpr uint64_t kCompiledShare = 32;

void takeApart(ByteSpan bytes, uint64_t choice) {
  accepts([&] { readInputSignature(bytes); });
  accepts([&] { getPart(bytes, static_cast<Part>(choice % (static_cast<uint32_t>(Part::DebugName) + 1))); });
  accepts(
      [&] { readContainer(strip(setPart(bytes, Part::PrivateData, bytes.first(choice % 7)), choice >> 8)); });
  accepts([&] { level9Of(bytes); });
}

void visit(ID3D11ShaderReflectionType& type, ID3D11ShaderReflectionType& other) {
  D3D11_SHADER_TYPE_DESC desc = {};
  type.GetDesc(&desc);
  type.IsOfType(&other);
  type.ImplementsInterface(&other);
  if (desc.Members != 0) visit(*type.GetMemberTypeByName(type.GetMemberTypeName(desc.Members - 1)), type);
  if (type.GetNumInterfaces() != 0) visit(*type.GetInterfaceByIndex(0), type);
}

/// Each loop also asks for one item past the last.
void reflect(ByteSpan bytes) {
  ID3D11ShaderReflection* reflection = nullptr;
  if (FAILED(D3DReflect(bytes.data(), bytes.size(), __uuidof(ID3D11ShaderReflection),
                        reinterpret_cast<void**>(&reflection))))
    return;
  D3D11_SHADER_DESC desc = {};
  reflection->GetDesc(&desc);
  for (UINT i = 0; i <= desc.ConstantBuffers; ++i) {
    ID3D11ShaderReflectionConstantBuffer* buffer = reflection->GetConstantBufferByIndex(i);
    D3D11_SHADER_BUFFER_DESC contents = {};
    buffer->GetDesc(&contents);
    for (UINT n = 0; n <= contents.Variables; ++n) {
      D3D11_SHADER_VARIABLE_DESC variable = {};
      buffer->GetVariableByIndex(n)->GetDesc(&variable);
      visit(*buffer->GetVariableByIndex(n)->GetType(), *buffer->GetVariableByName(variable.Name)->GetType());
    }
  }
  D3D11_SHADER_INPUT_BIND_DESC binding = {};
  for (UINT i = 0; i <= desc.BoundResources; ++i) reflection->GetResourceBindingDesc(i, &binding);
  D3D11_SIGNATURE_PARAMETER_DESC parameter = {};
  for (UINT i = 0; i <= desc.InputParameters; ++i) reflection->GetInputParameterDesc(i, &parameter);
  for (UINT i = 0; i <= desc.OutputParameters; ++i) reflection->GetOutputParameterDesc(i, &parameter);
  reflection->Release();
}

/// A class that fits, with registers of its own, in each slot.
std::vector<BoundInstance> instancesFor(const Linkage& linkage, uint64_t choice) {
  std::vector<BoundInstance> instances;
  for (const Linkage::Slots& slots : linkage.slots) {
    for (uint32_t i = 0; i < slots.count && !slots.types.empty(); ++i) {
      const auto n = static_cast<uint32_t>(instances.size());
      instances.push_back({linkage.classes[slots.types[(choice + n) % slots.types.size()]].name, n % 14, n,
                           2 * n + 1, n % 8 + 1});
    }
  }
  return instances;
}

}  // namespace

bool consume(std::span<const std::byte> input) {
  Bytes bytes(input.size());
  std::ranges::transform(input, bytes.begin(), std::to_integer<uint8_t>);
  updateChecksum(bytes);
  // Only seeds come with the right checksum. They always go the whole way.
  const bool isSeed = std::ranges::equal(input, std::as_bytes(std::span(bytes)));
  const auto [choice, share] = hashBytes(input);

  if (!accepts([&] { readContainer(bytes); })) return false;
  takeApart(bytes, choice);
  Program program;
  if (!accepts([&] { program = readLinkableDxbc(bytes); })) return false;
  if (accepts([&] { level9Of(bytes), disassemble(bytes, choice); })) reflect(bytes);
  accepts([&] { verifyBindings(findRootSignature(bytes).value_or(RootSignature()), program); });

  Bytes written;
  const auto rewrite = [&] {
    if (program.linkage) program = specialise(program, instancesFor(*program.linkage, choice));
    written = writeDxbc(program);
  };
  if (!accepts(rewrite)) return false;
  // What Weft writes, it must be able to read.
  readTokens(writeTokens(program).data);

  const bool hadInterfaces = findChunk(readContainer(bytes), "IFCE") != nullptr;
  return tryShader(program.stage, hadInterfaces ? written : bytes,
                   {.choice = choice,
                    .interpreted = isSeed || share % kInterpretedShare == 0,
                    .compiled = isSeed || share % kCompiledShare == 1});
}

}  // namespace weft::fuzz
