// Finding signature elements.
#include "shader/signature.h"

#include <algorithm>

#include "base/unicode.h"

namespace weft::shader {

bool sameSemanticName(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, lowerLetter, lowerLetter);
}

const SignatureElement* findElement(const Signature& signature, std::string_view name, uint32_t index) {
  for (const SignatureElement& element : signature) {
    if (element.semanticIndex == index && sameSemanticName(element.semanticName, name)) return &element;
  }
  return nullptr;
}

const SignatureElement* findElement(const Signature& signature, SystemValue value, uint32_t index) {
  for (const SignatureElement& element : signature) {
    if (element.semanticIndex == index && element.systemValue == value) return &element;
  }
  return nullptr;
}

}  // namespace weft::shader
