// Finding signature elements.
#include "shader/signature.h"

#include <algorithm>

namespace weft::shader {

bool sameSemanticName(std::string_view a, std::string_view b) {
  // Not tolower, which follows the host's locale.
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return std::ranges::equal(a, b, {}, lower, lower);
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
