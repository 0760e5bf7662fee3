// Which chunks make up each part of a container.
#include "shader/parts.h"

#include <algorithm>

#include "base/error.h"
#include "shader/chunks.h"
#include "shader/root_signature.h"

namespace weft::shader {
namespace {

constexpr std::string_view kLevel9Tag = "WFT9";

struct Kind {
  std::string_view tag;
  std::optional<Part> part;
  uint32_t strippedBy = 0;
};

constexpr Kind kKinds[] = {
    {"ISGN", Part::InputSignature},
    {"ISG1", Part::InputSignature},
    {"OSGN", Part::OutputSignature},
    {"OSG5", Part::OutputSignature},
    {"OSG1", Part::OutputSignature},
    {"PCSG", Part::PatchConstantSignature},
    {"PSG1", Part::PatchConstantSignature},
    {"RDEF", std::nullopt, kStripReflection},
    {"STAT", std::nullopt, kStripReflection},
    {"SDBG", Part::DebugInfo, kStripDebugInfo},
    {kLinesTag, Part::DebugInfo, kStripDebugInfo},
    {"SPDB", Part::Pdb, kStripDebugInfo},
    {"ILDN", Part::DebugName},
    {"Aon9", Part::LegacyShader},
    {"XNAP", Part::XnaPrepassShader},
    {"XNAS", Part::XnaShader},
    {"PRIV", Part::PrivateData, kStripPrivateData},
    {"RTS0", Part::RootSignature, kStripRootSignature},
};

Kind kindOf(const Chunk& chunk) {
  const Kind* kind = std::ranges::find(kKinds, chunk.tag, [](const Kind& each) { return fourCc(each.tag); });
  return kind == std::end(kKinds) ? Kind{} : *kind;
}

std::vector<Part> piecesOf(Part part) {
  using enum Part;
  if (part == InputAndOutputSignatures) return {InputSignature, OutputSignature};
  if (part == AllSignatures) return {InputSignature, OutputSignature, PatchConstantSignature};
  return {part};
}

}  // namespace

bool isPart(uint32_t number) {
  const auto part = static_cast<Part>(number);
  return part <= Part::DebugName || (part >= Part::FirstTest && part <= Part::LastTest);
}

std::optional<Bytes> getPart(ByteSpan container, Part part) {
  const std::vector<Chunk> chunks = readContainer(container);
  std::vector<Chunk> chosen;
  for (const Part piece : piecesOf(part)) {
    const auto found =
        std::ranges::find_if(chunks, [&](const Chunk& chunk) { return kindOf(chunk).part == piece; });
    if (found == chunks.end()) return std::nullopt;
    chosen.push_back(*found);
  }
  return part <= Part::AllSignatures || part == Part::RootSignature ? writeContainer(chosen) : chosen[0].data;
}

Bytes setPart(ByteSpan container, Part part, ByteSpan contents) {
  if (part == Part::RootSignature) return embedRootSignature(container, readRootSignature(contents));
  if (part != Part::PrivateData && part != Part::DebugName) {
    failInvalid("Part {} cannot be set; the private data, debug name and root signature can.",
                static_cast<uint32_t>(part));
  }
  std::vector<Chunk> chunks = readContainer(container);
  std::erase_if(chunks, [&](const Chunk& chunk) { return kindOf(chunk).part == part; });
  chunks.push_back(
      {fourCc(std::ranges::find(kKinds, part, &Kind::part)->tag), {contents.begin(), contents.end()}});
  return writeContainer(chunks);
}

Bytes markLevel9(ByteSpan container, uint32_t minor) {
  std::vector<Chunk> chunks = readContainer(container);
  ByteWriter mark;
  mark.words({minor});
  chunks.push_back({fourCc(kLevel9Tag), mark.finish()});
  return writeContainer(chunks);
}

uint32_t level9Of(ByteSpan container) {
  const std::vector<Chunk> chunks = readContainer(container);
  if (const Chunk* mark = findChunk(chunks, kLevel9Tag))
    return ByteReader(mark->data, "the level 9 mark").word() == 3 ? 3 : 1;
  const Chunk* legacy = findChunk(chunks, "Aon9");
  if (!legacy) return 0;
  // The second word is the version of the Direct3D 9 program: 2.0, or 2.1 for level 9_3.
  return (ByteReader(legacy->data, "the level 9 program").at(sizeof(uint32_t)).word() & 0xFF) != 0 ? 3 : 1;
}

Bytes strip(ByteSpan container, uint32_t flags) {
  std::vector<Chunk> chunks = readContainer(container);
  std::erase_if(chunks, [&](const Chunk& chunk) { return (kindOf(chunk).strippedBy & flags) != 0; });
  return writeContainer(chunks);
}

}  // namespace weft::shader
