// Making operands.
#include "shader/instruction.h"

namespace weft::shader {

Index::Index(uint32_t constant, const Operand& variable)
    : offset(constant), relative(std::make_shared<const Operand>(variable)) {}

Operand Operand::make(RegisterType type, std::initializer_list<Index> indices) {
  Operand operand;
  operand.type = type;
  for (const Index& each : indices) operand.index.at(operand.indexCount++) = each;
  return operand;
}

Operand Operand::masked(uint8_t components) const {
  Operand operand = *this;
  operand.selection = Selection::Mask;
  operand.mask = components;
  operand.swizzle = kIdentitySwizzle;
  return operand;
}

Operand Operand::swizzled(Swizzle order) const {
  Operand operand = *this;
  operand.selection = Selection::Swizzle;
  operand.mask = 0;
  operand.swizzle = order;
  return operand;
}

Operand Operand::selected(uint8_t component) const {
  Operand operand = swizzled({component, component, component, component});
  operand.selection = Selection::Select;
  return operand;
}

Operand Operand::scalar() const {
  Operand operand = selected(0);
  operand.selection = Selection::Scalar;
  operand.mask = 1;
  return operand;
}

Operand Operand::immediate(uint32_t bits) {
  Operand operand = make(RegisterType::Immediate32).scalar();
  operand.value.fill(bits);
  return operand;
}

Operand Operand::immediate(std::array<uint32_t, 4> bits) {
  Operand operand = make(RegisterType::Immediate32).masked(0);
  operand.value = bits;
  return operand;
}

}  // namespace weft::shader
