// Bytecode that is small, or damaged, but stands for a great deal.
#include "shader/limits.h"

#include <gmock/gmock.h>

#include "shader/chunks.h"
#include "shader/dxbc.h"
#include "shader/linkage.h"
#include "shader/root_signature.h"
#include "shader/test_assembler.h"
#include "shader/validate.h"

namespace weft::shader {
namespace {

using test::assemble;
using Words = std::vector<uint32_t>;

auto refuses(const char* reason) { return testing::ThrowsMessage<Error>(testing::HasSubstr(reason)); }

Bytes bytesOf(const Words& words) {
  ByteWriter out;
  out.words(words);
  return out.finish();
}

void repeat(Words& words, size_t count, const Words& record) {
  for (size_t i = 0; i < count; ++i) words.insert(words.end(), record.begin(), record.end());
}

/// Appends a name of 4,000 letters.
void addLongName(Words& words) {
  repeat(words, 1000, {0x61616161});
  words.push_back(0);
}

/// A ps_5_0 program that is one token over and over.
Bytes programOf(uint32_t token, size_t count) {
  Words words(count + 2, token);
  words[0] = 0x50;
  words[1] = words.size();
  return bytesOf(words);
}

TEST(Limits, BoundTheStatementsOfAProgram) {
  constexpr uint32_t kRet = 0x0100003E, kForkPhase = 0x01000073;
  EXPECT_EQ(readTokens(programOf(kRet, kMaxInstructions)).instructions.size(), kMaxInstructions);
  EXPECT_THAT([] { readTokens(programOf(kRet, kMaxInstructions + 1)); },
              refuses("instructions than the limit of 262144"));
  EXPECT_THAT([] { readTokens(programOf(kForkPhase, kMaxDeclarations + 1)); },
              refuses("declarations than the limit of 65536"));
  EXPECT_THAT([] { readTokens(programOf(kRet, kMaxProgramBytes / 4)); }, refuses("the limit is 16777216"));
}

TEST(Limits, BoundBindingsAndPhases) {
  Program program = assemble("ret");
  program.minorVersion = 1;
  for (uint32_t id = 1; id < kMaxBindings; ++id) program.samplers.push_back({{id, id}});
  validate(program);
  program.samplers.push_back({{kMaxBindings, kMaxBindings}});
  EXPECT_THAT([&] { validate(program); }, refuses("4097 declarations of s registers, but the limit is 4096"));

  Program hull;
  hull.stage = Stage::Hull;
  hull.tessellation = {3, 3, 2, 1, 3};
  hull.hullPhases.resize(130, {.kind = HullPhase::Kind::Fork});
  EXPECT_THAT([&] { validate(hull); }, refuses("phase count of 130, but the limit is 129"));
}

TEST(Limits, BoundWhatCallsAdd) {
  const auto doubling = [](int depth) {
    std::string text;
    for (int label = 0; label < depth; ++label)
      text += fmt::format("call l{0}; call l{0}; ret; label l{0};", label);
    return assemble(text + "ret");
  };
  // With a copy for each call, n levels come to 6 * 2^n - 5 instructions.
  validate(doubling(13));
  for (const int depth : {14, 32})
    EXPECT_THAT([&] { validate(doubling(depth)); }, refuses("calls add more than 65536"));
}

TEST(Limits, BoundWhatClassInstancesAddEvenInCallsOfNothing) {
  std::string text;
  for (int i = 0; i < 300; ++i) text += "fcall fp0[0][0];";
  text += "ret; label fb0;";
  for (int i = 0; i < 300; ++i) text += "fcall fp0[0][7];";
  Program program = assemble(text + "ret");
  program.linkage = std::make_shared<Linkage>(Linkage{
      .functionTables = {{0, {0}}}, .interfaces = {{}}, .classes = {{"A"}}, .slots = {{1, {0}, {0}}}});
  validate(program);
  EXPECT_THAT([&] { specialise(program, std::vector<BoundInstance>{{"A"}}); },
              refuses("limit of 65536 instructions"));
}

TEST(Limits, ChunksMayNotShareTheirBytes) {
  Bytes bytes = writeContainer({{fourCc("PRIV"), Bytes(1000)}, {fourCc("PRIV"), {}}});
  std::copy_n(&bytes[32], 4, &bytes[36]);
  updateChecksum(bytes);
  EXPECT_THAT([&] { readContainer(bytes); }, refuses("chunks overlap"));
}

TEST(Limits, RecordsThatShareOneNameCannotFillTheMemory) {
  constexpr uint32_t kCount = 5000;
  Words signature = {kCount, 8};
  repeat(signature, kCount, {8 + 24 * kCount, 0, 0, 0, 0, 0});
  addLongName(signature);
  EXPECT_THAT(
      [&] { readSignature({{fourCc("ISGN"), bytesOf(signature)}}, SignatureKind::Input, Stage::Vertex); },
      refuses("5000, but the limit is 512"));

  Words classes = {0, kCount, 0, 0, 0, 28, 0};
  repeat(classes, kCount, {28 + 12 * kCount, 0, 0});
  addLongName(classes);
  Linkage linkage;
  EXPECT_THAT([&] { readClasses(bytesOf(classes), linkage); },
              refuses("classes expands past the limit of 16 MiB"));

  Words lines = {kCount, 0};
  repeat(lines, kCount, {8 + 4 * kCount});
  addLongName(lines);
  const Bytes shader = writeContainer({writeTokens(assemble("ret")), {fourCc(kLinesTag), bytesOf(lines)}});
  EXPECT_THAT([&] { readDxbc(shader); }, refuses("source lines expands past the limit of 16 MiB"));
}

TEST(Limits, ReflectedTypesCannotNestOrBranchWithoutEnd) {
  // A header, a buffer at 28, its variable at 52, and from 76 on structs whose members are all of the next.
  const auto nested = [](uint32_t levels, uint32_t members) {
    Words words = {1, 28, 0, 0, 0x400, 0, 8, 8, 1, 52, 0, 0, 0, 8, 0, 0, 0, 76, 0};
    for (uint32_t level = 0; level < levels; ++level) {
      const uint32_t start = 4 * words.size();
      words.insert(words.end(), {5, 0, members << 16, start + 16});
      repeat(words, std::min(members, 2U), {8, start + 16 + 12 * std::min(members, 2U), 0});
    }
    repeat(words, 4, {0});
    return bytesOf(words);
  };
  EXPECT_EQ(readReflection(nested(3, 2)).buffers.at(0).variables.at(0).type.members.size(), 2U);
  EXPECT_THAT([&] { readReflection(nested(40, 2)); }, refuses("expands past the limit of 16 MiB"));
  EXPECT_THAT([&] { readReflection(nested(65, 1)); }, refuses("more than 64 deep"));
  EXPECT_THAT([&] { readReflection(nested(1, 65535)); }, refuses("but needs 786512"));
}

TEST(Limits, RootTablesThatShareTheirRangesCountThemEachTime) {
  constexpr uint32_t kTables = 64, kRanges = 300, kContents = 24 + 12 * kTables;
  Words words = {1, kTables, 24, 0, 0, 0};
  repeat(words, kTables, {0, 0, kContents});
  words.insert(words.end(), {kRanges, kContents + 8});
  repeat(words, kRanges, {0, 1, 0, 0, 0});
  EXPECT_THAT([&] { readRootSignature(writeContainer({{fourCc("RTS0"), bytesOf(words)}})); },
              refuses("16500 descriptor ranges, but the limit is 16384"));
  EXPECT_THAT([] { validateRootSignature({.parameters = std::vector<RootParameter>(257)}); },
              refuses("257 parameters, but the limit is 256"));
}

}  // namespace
}  // namespace weft::shader
