// Reads and writes signature chunks in their three layouts.
#include <algorithm>

#include "shader/chunks.h"
#include "shader/limits.h"
#include "shader/validate_layout.h"

namespace weft::shader {
namespace {

struct Layout {
  std::string_view tag;
  SignatureKind kind;
  bool hasStream;
  bool hasPrecision;

  uint32_t recordSize() const { return (6 + hasStream + hasPrecision) * sizeof(uint32_t); }
};

// From the plainest to the fullest.
constexpr Layout kLayouts[] = {
    {"ISGN", SignatureKind::Input, false, false},       {"ISG1", SignatureKind::Input, true, true},
    {"OSGN", SignatureKind::Output, false, false},      {"OSG5", SignatureKind::Output, true, false},
    {"OSG1", SignatureKind::Output, true, true},        {"PCSG", SignatureKind::PatchConstant, false, false},
    {"PSG1", SignatureKind::PatchConstant, true, true},
};

constexpr uint32_t kHeaderSize = 8;

/// Signatures that a stage writes store the components that it never writes, not those that it uses.
bool isWritten(SignatureKind kind, Stage stage) {
  return kind == SignatureKind::Output || (kind == SignatureKind::PatchConstant && stage == Stage::Hull);
}

SystemValue pixelValueNamed(std::string_view name) {
  constexpr std::pair<std::string_view, SystemValue> kNames[] = {
      {"SV_Target", SystemValue::Target},
      {"COLOR", SystemValue::Target},
      {"SV_Depth", SystemValue::Depth},
      {"DEPTH", SystemValue::Depth},
      {"SV_Coverage", SystemValue::Coverage},
      {"SV_DepthGreaterEqual", SystemValue::DepthGreaterEqual},
      {"SV_DepthLessEqual", SystemValue::DepthLessEqual},
      {"SV_StencilRef", SystemValue::StencilRef},
  };
  for (const auto& [known, value] : kNames) {
    if (sameSemanticName(name, known)) return value;
  }
  return SystemValue::None;
}

Signature readElements(ByteSpan data, const Layout& layout, Stage stage) {
  ByteReader header(data, "a signature");
  const uint32_t count = header.count(layout.recordSize());
  checkLimit(count, kMaxSignatureElements, "a signature's element count as");
  Signature signature(count);
  ByteReader in = header.at(header.word());
  for (SignatureElement& element : signature) {
    if (layout.hasStream) element.stream = in.word();
    element.semanticName = in.string();
    element.semanticIndex = in.word();
    element.systemValue = static_cast<SystemValue>(in.word());
    if (element.systemValue >= SystemValue::Target) element.systemValue = SystemValue::None;
    element.componentType = static_cast<ComponentType>(in.word());
    element.reg = in.word();
    const ByteSpan masks = in.take(sizeof(uint32_t));
    element.mask = masks[0];
    element.usedMask = masks[0] & (isWritten(layout.kind, stage) ? ~masks[1] : masks[1]);
    if (layout.hasPrecision) element.minPrecision = in.word();
    if (stage == Stage::Pixel && layout.kind == SignatureKind::Output &&
        element.systemValue == SystemValue::None) {
      element.systemValue = pixelValueNamed(element.semanticName);
    }
  }
  return signature;
}

}  // namespace

std::optional<Signature> readSignature(const std::vector<Chunk>& chunks, SignatureKind kind, Stage stage) {
  for (const Layout& layout : kLayouts) {
    if (layout.kind != kind) continue;
    if (const Chunk* chunk = findChunk(chunks, layout.tag)) return readElements(chunk->data, layout, stage);
  }
  return std::nullopt;
}

Chunk writeSignature(const Signature& signature, SignatureKind kind, Stage stage, uint8_t majorVersion) {
  const bool needsStream = kind == SignatureKind::Output && stage == Stage::Geometry && majorVersion >= 5;
  const bool needsPrecision =
      std::ranges::any_of(signature, [](const auto& e) { return e.minPrecision != 0; });
  const Layout& layout = *std::ranges::find_if(kLayouts, [&](const Layout& each) {
    return each.kind == kind && each.hasStream >= needsStream && each.hasPrecision >= needsPrecision;
  });

  const auto count = static_cast<uint32_t>(signature.size());
  ByteWriter out;
  ByteWriter names;
  std::vector<uint32_t> nameOffsets;
  out.words({count, kHeaderSize});
  for (const SignatureElement& element : signature) {
    const auto* first = &*std::ranges::find(signature, element.semanticName, &SignatureElement::semanticName);
    nameOffsets.push_back(first == &element ? names.string(element.semanticName)
                                            : nameOffsets[first - signature.data()]);
    const SystemValue value =
        element.systemValue >= SystemValue::Target ? SystemValue::None : element.systemValue;
    const uint32_t usage = isWritten(kind, stage) ? ~element.usedMask & kMaskAll : element.usedMask;
    if (layout.hasStream) out.words({element.stream});
    out.words({kHeaderSize + count * layout.recordSize() + nameOffsets.back(), element.semanticIndex,
               static_cast<uint32_t>(value), static_cast<uint32_t>(element.componentType), element.reg,
               element.mask | usage << 8});
    if (layout.hasPrecision) out.words({element.minPrecision});
  }
  out.append(names.finish());
  return {fourCc(layout.tag), out.finish()};
}

}  // namespace weft::shader
