// Root signatures: their stored layout and their rules.
#include "shader/root_signature.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstring>
#include <functional>

#include "base/error.h"
#include "shader/container.h"

namespace weft::shader {
namespace {

using testing::HasSubstr;
using Words = std::vector<uint32_t>;

constexpr uint32_t kAppend = DescriptorRange::kAppend;
constexpr uint32_t kUnbounded = DescriptorRange::kUnbounded;

RootSignature example() {
  return {
      .flags = 1,
      .parameters = {{RootParameterType::Table, Visibility::Pixel, {{RangeType::Srv, 3, 2, 1, kDataStatic}}},
                     {.type = RootParameterType::Constants, .reg = 4, .space = 5, .constantCount = 6},
                     {.type = RootParameterType::Uav, .reg = 7, .flags = kDataStatic}},
      .staticSamplers = {{0x15, 1, 2, 3, 0, 16, 4, 2, 0, 1, 8, 9, Visibility::Vertex}}};
}

Words chunkOf(const RootSignature& signature) {
  const Bytes data = readContainer(writeRootSignature(signature)).at(0).data;
  Words words(data.size() / sizeof(uint32_t));
  std::memcpy(words.data(), data.data(), data.size());
  return words;
}

Bytes containerOf(const Words& words) {
  ByteWriter out;
  out.words(words);
  return writeContainer({{fourCc("RTS0"), out.finish()}});
}

std::string complaint(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& failure) {
    return failure.what();
  }
  return "";
}

TEST(RootSignature, IsStoredAsHeadersThenContentsThenSamplers) {
  const Words expected = {2,   3,    24, 1, 116, 1, 0,  5, 60,      1, 0,          92, 4, 0,
                          104, 1,    68, 0, 3,   2, 1,  8, kAppend, 4, 5,          6,  7, 0,
                          8,   0x15, 1,  2, 3,   0, 16, 4, 2,       0, 0x3F800000, 8,  9, 1};
  EXPECT_EQ(chunkOf(example()), expected);
  EXPECT_EQ(readRootSignature(containerOf(expected)), example());
}

TEST(RootSignature, Version10StoresNoFlagsAndReadsAsVolatile) {
  RootSignature signature = example();
  signature.version = RootSignatureVersion::V10;
  EXPECT_EQ(chunkOf(signature).size(), chunkOf(example()).size() - 2);
  const RootSignature copy = readRootSignature(writeRootSignature(signature));
  signature.parameters[0].ranges[0].flags = kDescriptorsVolatile | kDataVolatile;
  signature.parameters[2].flags = kDataVolatile;
  EXPECT_EQ(copy, signature);
}

TEST(RootSignature, IsFoundAmongOtherChunks) {
  const Bytes shader = writeContainer({{fourCc("SHEX"), Bytes(8)}});
  EXPECT_FALSE(findRootSignature(shader));
  EXPECT_THAT(complaint([&] { readRootSignature(shader); }), HasSubstr("hold no root signature"));
  const Bytes both = embedRootSignature(embedRootSignature(shader, {}), example());
  EXPECT_EQ(readContainer(both).size(), 2U);
  EXPECT_EQ(findRootSignature(both), example());
}

TEST(RootSignature, AppendedRangesFollowTheOneBefore) {
  const RootParameter table{
      .ranges = {{.count = 2}, {.count = 3}, {.count = 4, .offset = 10}, {.count = kUnbounded}}};
  EXPECT_EQ(tableOffsets(table), (Words{0, 2, 10, 14}));
}

TEST(RootSignature, NamesTheRuleThatIsBroken) {
  using Change = std::function<void(RootSignature&)>;
  const auto addRange = [](DescriptorRange range) -> Change {
    return [=](RootSignature& s) { s.parameters[0].ranges.push_back(range); };
  };
  const auto addSrv = [](Visibility visibility) -> Change {
    return [=](RootSignature& s) { s.parameters.push_back({RootParameterType::Srv, visibility, {}, 4, 1}); };
  };
  const std::pair<Change, std::string> cases[] = {
      {[](RootSignature& s) { s.parameters[1].constantCount = 61; }, ""},
      {[](RootSignature& s) { s.parameters[1].constantCount = 62; }, "takes 65 words"},
      {[](RootSignature& s) { s.staticSamplers.resize(2033); }, "limit is 2032"},
      {[](RootSignature& s) { s.staticSamplers[0].borderColor = 3; }, "BorderColor of static sampler 0 is 3"},
      {[](RootSignature& s) { s.staticSamplers[0].filter = 0x42; }, "no D3D12_FILTER"},
      {[](RootSignature& s) { s.staticSamplers.push_back(s.staticSamplers[0]); }, "s8 of space 9"},
      {[](RootSignature& s) { s.parameters[2].flags = kDescriptorsVolatile; }, "flags of root parameter 2"},
      {[](RootSignature& s) { s.version = RootSignatureVersion{3}; }, "Version"},
      {[](RootSignature& s) { s.parameters[0].ranges = {{.count = kUnbounded}, {RangeType::Cbv}}; },
       "unbounded"},
      {addRange({RangeType::Sampler}), "mixes samplers"},
      {addRange({.count = 0}), "NumDescriptors"},
      {addRange({.count = 2, .reg = ~0U}), "past the last"},
      {addRange({.flags = kDataStatic | kDescriptorsVolatile}), "contradict"},
      {addRange({.reg = 5, .space = 1}), ""},
      {addSrv(Visibility::Vertex), ""},
      {addSrv(Visibility::All),
       "t4 of space 1 is bound by both range 0 of root parameter 0 and root parameter 3"},
  };
  for (const auto& [change, expected] : cases) {
    RootSignature signature = example();
    change(signature);
    const std::string message = complaint([&] { validateRootSignature(signature); });
    EXPECT_THAT(message, HasSubstr(expected));
    EXPECT_EQ(message.empty(), expected.empty()) << message;
  }
}

TEST(RootSignature, DamagedDataIsAnError) {
  const Words whole = chunkOf(example());
  for (auto end = whole.begin(); end != whole.end(); ++end) {
    EXPECT_THAT(complaint([&] { readRootSignature(containerOf({whole.begin(), end})); }),
                HasSubstr("damaged"));
  }
  for (const size_t countOrOffset : {1, 2, 3, 4, 8, 15, 16}) {
    Words words = whole;
    words[countOrOffset] = ~0U;
    EXPECT_THAT(complaint([&] { readRootSignature(containerOf(words)); }), HasSubstr("damaged"));
  }
}

}  // namespace
}  // namespace weft::shader
