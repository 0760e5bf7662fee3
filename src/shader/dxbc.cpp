// Puts a program together from its chunks, and takes it apart into them.
#include "shader/dxbc.h"

#include "base/error.h"
#include "shader/chunks.h"
#include "shader/registers.h"
#include "shader/statistics.h"
#include "shader/validate.h"

namespace weft::shader {
namespace {

/// The file count, the instruction count, each file name's offset, each instruction's file and line, then the
/// names.
Chunk writeLines(const Program& program) {
  std::vector<uint32_t> locations;
  for (const Body* body : bodies(program)) {
    for (const Instruction& instruction : body->instructions) {
      locations.insert(locations.end(), {instruction.location.file, instruction.location.line});
    }
  }
  const auto fileCount = static_cast<uint32_t>(program.sourceFiles.size());
  ByteWriter out;
  out.words({fileCount, static_cast<uint32_t>(locations.size() / 2)});
  const uint32_t offsets = out.size();
  out.words(std::vector<uint32_t>(fileCount));
  out.words(locations);
  for (uint32_t i = 0; i < fileCount; ++i) {
    out.patch(offsets + i * sizeof(uint32_t), out.string(program.sourceFiles[i]));
  }
  return {fourCc(kLinesTag), out.finish()};
}

void readLines(ByteSpan data, Program& program) {
  constexpr std::string_view kWhat = "the table of source lines";
  ByteReader in(data, kWhat);
  Expansion expansion(kWhat);
  expansion.resize(program.sourceFiles, in.count(sizeof(uint32_t)));
  in.word();
  for (std::string& file : program.sourceFiles) file = expansion.string(in);
  const auto locate = [&](Body& body) {
    for (Instruction& instruction : body.instructions) instruction.location = {in.word(), in.word()};
  };
  locate(program);
  for (HullPhase& phase : program.hullPhases) locate(phase);
}

}  // namespace

Program readDxbc(std::span<const uint8_t> bytes) {
  Program program = readLinkableDxbc(bytes);
  if (program.linkage) failInvalid("The shader has interfaces, which need Direct3D 11 and a class linkage.");
  return program;
}

Program readLinkableDxbc(std::span<const uint8_t> bytes) {
  const std::vector<Chunk> chunks = readContainer(bytes);
  const Chunk* code = findChunk(chunks, "SHEX");
  if (!code) code = findChunk(chunks, "SHDR");
  if (!code) failInvalid("The bytecode holds no program: it has neither a SHEX nor a SHDR chunk.");

  Program program = readTokens(code->data, findChunk(chunks, "IFCE"));
  const auto signature = [&](SignatureKind kind) {
    return readSignature(chunks, kind, program.stage).value_or(Signature());
  };
  program.inputSignature = signature(SignatureKind::Input);
  program.outputSignature = signature(SignatureKind::Output);
  program.patchConstantSignature = signature(SignatureKind::PatchConstant);
  if (const Chunk* chunk = findChunk(chunks, "RDEF")) program.reflection = readReflection(chunk->data);
  if (const Chunk* chunk = findChunk(chunks, kLinesTag)) readLines(chunk->data, program);
  validate(program);
  return program;
}

Signature readInputSignature(std::span<const uint8_t> bytes) {
  std::optional<Signature> signature =
      readSignature(readContainer(bytes), SignatureKind::Input, Stage::Vertex);
  if (!signature) failInvalid("The bytecode holds no input signature.");
  validate(*signature);
  return std::move(*signature);
}

std::vector<uint8_t> writeDxbc(const Program& program) {
  validate(program);
  std::vector<Chunk> chunks;
  const auto addSignature = [&](const Signature& signature, SignatureKind kind) {
    chunks.push_back(writeSignature(signature, kind, program.stage, program.majorVersion));
  };
  if (program.reflection) chunks.push_back(writeReflection(program));
  addSignature(program.inputSignature, SignatureKind::Input);
  if (program.stage == Stage::Domain)
    addSignature(program.patchConstantSignature, SignatureKind::PatchConstant);
  addSignature(program.outputSignature, SignatureKind::Output);
  if (program.stage == Stage::Hull)
    addSignature(program.patchConstantSignature, SignatureKind::PatchConstant);
  if (program.linkage) chunks.push_back(writeClasses(*program.linkage));
  chunks.push_back(writeTokens(program));
  if (std::optional<Chunk> features = writeFeatures(program)) chunks.push_back(std::move(*features));
  // Stripping a shader of its reflection data takes the statistics too.
  if (program.reflection) chunks.push_back(writeStatistics(program));
  if (!program.sourceFiles.empty()) chunks.push_back(writeLines(program));
  return writeContainer(chunks);
}

}  // namespace weft::shader
