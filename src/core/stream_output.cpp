// Checks a stream output declaration, and turns its semantics into registers (§14.1).
#include "core/stream_output.h"

#include <algorithm>

#include "core/checks.h"

namespace weft::core {
namespace {

constexpr uint32_t kComponentBytes = 4;

void validate(const StreamOutputEntry& entry) {
  checkRange("A stream output entry's stream", entry.stream, 0, kMaxStreams - 1);
  checkRange<uint32_t>("A stream output entry's buffer slot", entry.slot, 0, kMaxStreams - 1);
  if (entry.componentCount == 0) failInvalid("A stream output entry has no components.");
  if (entry.semanticName == nullptr && (entry.semanticIndex != 0 || entry.firstComponent != 0))
    failInvalid("A gap in stream output must have a SemanticIndex and a StartComponent of 0.");
}

StreamOutputElement link(const shader::Signature& outputs, const StreamOutputEntry& entry,
                         uint32_t byteOffset) {
  const auto output = std::find_if(outputs.begin(), outputs.end(), [&](const shader::SignatureElement& each) {
    return each.stream == entry.stream && each.semanticIndex == entry.semanticIndex &&
           shader::sameSemanticName(each.semanticName, entry.semanticName);
  });
  if (output == outputs.end() || output->reg == shader::kNoRegister) {
    failInvalid("Stream output names {}{}, which stream {} of the shader does not have.", entry.semanticName,
                entry.semanticIndex, entry.stream);
  }
  const int available = std::popcount(output->mask);
  if (entry.firstComponent + entry.componentCount > available) {
    failInvalid("Stream output takes {} components of {}{} from number {} on, but it has {}.",
                entry.componentCount, entry.semanticName, entry.semanticIndex, entry.firstComponent,
                available);
  }
  const uint32_t first = std::countr_zero(output->mask) + entry.firstComponent;
  return {entry.stream, entry.slot, output->reg, first, entry.componentCount, byteOffset};
}

bool overlap(const StreamOutputElement& a, const StreamOutputElement& b) {
  return a.stream == b.stream && a.reg == b.reg && a.firstComponent < b.firstComponent + b.componentCount &&
         b.firstComponent < a.firstComponent + a.componentCount;
}

uint32_t checkedStride(uint32_t slot, uint32_t packedBytes, std::span<const uint32_t> strides) {
  checkRange("The size of a stream output vertex", packedBytes, 0, kMaxStreamOutputStride);
  if (strides.empty()) return packedBytes;
  if (slot >= strides.size()) failInvalid("Stream output buffer {} has entries, but no stride.", slot);
  checkRange("A stream output stride", strides[slot], packedBytes, kMaxStreamOutputStride);
  if (strides[slot] % kComponentBytes != 0)
    failInvalid("A stream output stride is {}, but must be a multiple of 4.", strides[slot]);
  return strides[slot];
}

}  // namespace

StreamOutputLayout linkStreamOutput(const shader::Signature& outputs,
                                    std::span<const StreamOutputEntry> entries,
                                    std::span<const uint32_t> strides,
                                    std::optional<uint32_t> rasterizedStream) {
  checkRange("The number of stream output entries", entries.size(), 0,
             kMaxStreams * kMaxStreamOutputComponents);
  checkRange("The number of stream output strides", strides.size(), 0, kMaxStreams);
  if (rasterizedStream) checkRange("The rasterized stream", *rasterizedStream, 0, kMaxStreams - 1);

  StreamOutputLayout layout = {.rasterizedStream = rasterizedStream};
  std::array<std::optional<uint32_t>, kMaxStreams> streams;
  for (const StreamOutputEntry& entry : entries) {
    validate(entry);
    if (streams[entry.slot].value_or(entry.stream) != entry.stream)
      failInvalid("Stream output buffer {} is written by two streams.", entry.slot);
    streams[entry.slot] = entry.stream;
    if (entry.semanticName != nullptr) {
      const StreamOutputElement element = link(outputs, entry, layout.strides[entry.slot]);
      if (std::ranges::any_of(layout.elements, [&](const auto& other) { return overlap(element, other); }))
        failInvalid("Stream output takes a component of {}{} twice.", entry.semanticName,
                    entry.semanticIndex);
      layout.elements.push_back(element);
    }
    layout.strides[entry.slot] += entry.componentCount * kComponentBytes;
  }
  for (uint32_t slot = 0; slot < kMaxStreams; ++slot) {
    if (!streams[slot]) continue;
    if (std::ranges::none_of(layout.elements, [slot](const auto& each) { return each.slot == slot; }))
      failInvalid("Stream output buffer {} has only gaps.", slot);
    layout.strides[slot] = checkedStride(slot, layout.strides[slot], strides);
  }
  return layout;
}

}  // namespace weft::core
