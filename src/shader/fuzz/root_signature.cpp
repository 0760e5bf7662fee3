// Serialised root signatures: reading, validating, checking a shader's bindings, and writing back.
#include "shader/root_signature.h"

#include <algorithm>

#include "base/error.h"
#include "base/testing/fuzz.h"
#include "shader/container.h"
#include "shader/parts.h"
#include "shader/root_signature_bindings.h"

namespace weft::fuzz {
namespace {

using namespace shader;

void require(bool holds, std::string_view what) {
  if (!holds) fail(ErrorCode::Internal, "It is not true that {}.", what);
}

/// Bytes that are not a container stand for its chunk, which lets them grow and shrink.
Bytes containerOf(std::span<const std::byte> input) {
  Bytes bytes(input.size());
  std::ranges::transform(input, bytes.begin(), std::to_integer<uint8_t>);
  if (bytes.empty() || bytes[0] != 'D') return writeContainer({{fourCc("RTS0"), bytes}});
  updateChecksum(bytes);
  return bytes;
}

/// A program that declares every register of the signature, in the same ranges.
Program userOf(const RootSignature& signature) {
  Program program;
  const auto declare = [&](const DescriptorRange& range) {
    const Binding binding = {0, range.reg, range.space, range.count};
    switch (range.type) {
      case RangeType::Srv: program.resources.push_back({binding}); break;
      case RangeType::Uav: program.unorderedViews.push_back({binding}); break;
      case RangeType::Cbv: program.constantBuffers.push_back({binding}); break;
      case RangeType::Sampler: program.samplers.push_back({binding}); break;
    }
  };
  for (const RootParameter& parameter : signature.parameters) {
    std::ranges::for_each(parameter.ranges, declare);
    if (parameter.type != RootParameterType::Table) declare(rangeOf(parameter));
  }
  for (const StaticSampler& sampler : signature.staticSamplers)
    declare({RangeType::Sampler, 1, sampler.reg, sampler.space});
  return program;
}

bool serves(const RootSignature& signature, const Program& program) {
  try {
    verifyBindings(signature, program);
    return true;
  } catch (const Error&) {
    return false;
  }
}

void checkBindings(const RootSignature& signature, size_t choice) {
  Program program = userOf(signature);
  program.stage = Stage::Compute;
  require(serves(signature, program), "a compute shader sees all of a root signature");
  program.stage = static_cast<Stage>(choice % kStageCount);
  program.samplers.push_back({{.space = ~0U}});
  require(!serves(signature, program), "no root signature serves a reserved space");

  for (const RootParameter& table : signature.parameters) {
    const std::vector<uint32_t> offsets = tableOffsets(table);
    for (size_t i = 1; i < offsets.size(); ++i) {
      require(table.ranges[i].offset != DescriptorRange::kAppend || offsets[i] > offsets[i - 1],
              "an appended range follows the one before");
    }
  }
}

void checkWriting(const RootSignature& signature, ByteSpan container) {
  const Bytes written = writeRootSignature(signature);
  require(readRootSignature(written) == signature, "a root signature survives writing");
  require(getPart(setPart(container, Part::RootSignature, written), Part::RootSignature) == written,
          "a root signature survives in a container");
}

}  // namespace

std::vector<Input> seeds() {
  using enum RootParameterType;
  constexpr uint32_t kUnbounded = DescriptorRange::kUnbounded;
  const RootSignature examples[] = {
      {},
      {.flags = 1,
       .parameters = {{.type = Constants, .reg = 1, .constantCount = 60},
                      {Cbv, Visibility::Vertex},
                      {Cbv, Visibility::Pixel}}},
      {.flags = 0x22,
       .parameters = {{Table,
                       Visibility::Pixel,
                       {{RangeType::Srv, 3, 2, 1, kDataStatic},
                        {RangeType::Uav, kUnbounded, 0, 0, kDescriptorsVolatile},
                        {RangeType::Cbv, 2, 5, 0, 0, 100}}},
                      {Table, Visibility::All, {{RangeType::Sampler, 4}}},
                      {.type = Srv, .flags = kDataVolatile},
                      {.type = Uav, .space = 7}},
       .staticSamplers = {{0x15, 1, 2, 3, 0, 16, 4, 2, 0, 1, 8, 9, Visibility::Vertex},
                          {0xD5, 4, 5, 1, -1, 1, 2, 0, 0, 9, 4}}},
  };
  std::vector<Input> inputs;
  for (RootSignature signature : examples) {
    for (const RootSignatureVersion version : {RootSignatureVersion::V10, RootSignatureVersion::V11}) {
      signature.version = version;
      const Bytes whole = writeRootSignature(signature);
      for (const Bytes& bytes : {whole, readContainer(whole)[0].data}) {
        const auto view = std::as_bytes(std::span(bytes));
        inputs.emplace_back(view.begin(), view.end());
      }
    }
  }
  return inputs;
}

bool consume(std::span<const std::byte> input) {
  const Bytes container = containerOf(input);
  RootSignature signature;
  try {
    signature = readRootSignature(container);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::Internal) throw;
    return false;
  }
  checkBindings(signature, input.size() / sizeof(uint32_t));
  checkWriting(signature, container);
  return true;
}

}  // namespace weft::fuzz
