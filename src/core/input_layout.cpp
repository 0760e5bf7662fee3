// Resolving input layouts and matching them to vertex shaders (§8.21).
#include "core/input_layout.h"

#include <algorithm>
#include <array>
#include <bit>

#include "base/bits.h"
#include "core/checks.h"
#include "core/limits.h"
#include "shader/signature.h"

namespace weft::core {
namespace {

uint32_t elementBytes(Format format) {
  return checkFormat(format, format::Capability::VertexBuffer, "for a vertex element").blockBytes;
}

// §4.4.6
uint32_t elementAlignment(Format format) { return std::min(4U, std::bit_ceil(elementBytes(format))); }

void checkSlot(uint32_t slot) { checkRange("A vertex element's input slot", slot, 0, kMaxVertexBuffers - 1); }

const InputElement* findSemantic(std::span<const InputElement> elements, std::string_view name,
                                 uint32_t index) {
  for (const InputElement& element : elements) {
    if (element.semanticIndex == index && shader::sameSemanticName(element.semantic, name)) return &element;
  }
  return nullptr;
}

/// The names count too: a layout may be checked against any stage's signature, where they are plain inputs.
bool isGenerated(const shader::SignatureElement& input) {
  using enum shader::SystemValue;
  return input.systemValue == VertexId || input.systemValue == InstanceId ||
         input.systemValue == PrimitiveId || shader::sameSemanticName(input.semanticName, "SV_VertexID") ||
         shader::sameSemanticName(input.semanticName, "SV_InstanceID");
}

}  // namespace

void validate(const VertexSource& source) {
  checkSlot(source.slot);
  checkRange("A vertex element's offset", source.offset, 0, kMaxVertexStride - elementBytes(source.format));
  if (const uint32_t alignment = elementAlignment(source.format); source.offset % alignment != 0) {
    failInvalid("A vertex element's offset is {}, but for {} must be a multiple of {}.", source.offset,
                format::info(source.format).name, alignment);
  }
  if (!source.perInstance) checkRange("The step rate of per-vertex data", source.stepRate, 0, 0);
}

void resolveInputLayout(std::span<InputElement> elements) {
  checkRange("The number of vertex elements", elements.size(), 0, kMaxVertexElements);
  std::array<const VertexSource*, kMaxVertexBuffers> lastInSlot = {};
  for (size_t i = 0; i < elements.size(); ++i) {
    InputElement& element = elements[i];
    if (element.semantic.empty()) failInvalid("Vertex element {} has no semantic name.", i);
    if (findSemantic(elements.first(i), element.semantic, element.semanticIndex) != nullptr) {
      failInvalid("Two vertex elements have the semantic {}{}.", element.semantic, element.semanticIndex);
    }

    VertexSource& source = element.source;
    checkSlot(source.slot);
    const VertexSource* last = lastInSlot[source.slot];
    if (source.offset == kAppendAligned) {
      const uint32_t end = last != nullptr ? last->offset + elementBytes(last->format) : 0;
      source.offset = alignUp(end, elementAlignment(source.format));
    }
    validate(source);
    if (last != nullptr && (last->perInstance != source.perInstance || last->stepRate != source.stepRate)) {
      failInvalid(
          "The elements of input slot {} differ in class or step rate; move {}{} to a slot of its own.",
          source.slot, element.semantic, element.semanticIndex);
    }
    lastInSlot[source.slot] = &source;
  }
}

std::vector<VertexAttribute> linkInputLayout(std::span<const InputElement> elements,
                                             std::span<const shader::SignatureElement> signature) {
  std::vector<VertexAttribute> attributes;
  for (const shader::SignatureElement& input : signature) {
    if (isGenerated(input)) continue;
    const InputElement* element = findSemantic(elements, input.semanticName, input.semanticIndex);
    if (element == nullptr) {
      failInvalid("The vertex shader reads {}{}, but the input layout has no element with that semantic.",
                  input.semanticName, input.semanticIndex);
    }
    attributes.push_back({input.reg, element->source});
  }
  return attributes;
}

}  // namespace weft::core
