// Loading shaders and input layouts.
#include "api/d3d11/shader.h"

#include "api/d3d11/convert.h"
#include "api/d3d11/device.h"
#include "shader/dxbc.h"

namespace weft::d3d11 {
namespace {

void checkModel(const shader::Program& program, D3D_FEATURE_LEVEL level) {
  const int major = level >= D3D_FEATURE_LEVEL_11_0 ? 5 : 4;
  const int minor = level == D3D_FEATURE_LEVEL_10_1 ? 1 : 0;
  if (program.isAtLeast(major, minor + 1)) {
    failInvalid("The shader's model is {}.{}; the device's feature level allows up to {}.{}.",
                program.majorVersion, program.minorVersion, major, minor);
  }
}

template <typename Declaration>
std::vector<uint8_t> declaredSlots(const std::vector<Declaration>& declarations, uint32_t slotCount,
                                   const char* prefix) {
  std::vector<uint8_t> slots;
  slots.reserve(declarations.size());
  for (const Declaration& declaration : declarations) {
    if (declaration.reg >= slotCount)
      failInvalid("The shader declares {0}{1}; the last slot is {0}{2}.", prefix, declaration.reg,
                  slotCount - 1);
    slots.push_back(declaration.reg);
  }
  return slots;
}

core::InputElement translate(const D3D11_INPUT_ELEMENT_DESC& element) {
  if (number(element.InputSlotClass) > D3D11_INPUT_PER_INSTANCE_DATA) {
    failInvalid("InputSlotClass is {}; it must be PER_VERTEX_DATA or PER_INSTANCE_DATA.",
                number(element.InputSlotClass));
  }
  return {&required(element.SemanticName, "SemanticName"),
          element.SemanticIndex,
          {toFormat(element.Format), element.InputSlot, element.AlignedByteOffset,
           element.InputSlotClass == D3D11_INPUT_PER_INSTANCE_DATA, element.InstanceDataStepRate}};
}

}  // namespace

Shader::Shader(Device& device, shader::Stage stage, const void* bytecode, size_t size) : Child(device) {
  core_ = device.core().createShader(stage,
                                     {&required(static_cast<const std::byte*>(bytecode), "bytecode"), size});
  const shader::Program& program = core_->program();
  checkModel(program, device.GetFeatureLevel());
  slots_ = {declaredSlots(program.constantBuffers, D3D11_COMMONSHADER_CONSTANT_BUFFER_API_SLOT_COUNT, "b"),
            declaredSlots(program.resources, D3D11_COMMONSHADER_INPUT_RESOURCE_SLOT_COUNT, "t"),
            declaredSlots(program.samplers, D3D11_COMMONSHADER_SAMPLER_SLOT_COUNT, "s")};
}

InputLayout::InputLayout(Device& device, const D3D11_INPUT_ELEMENT_DESC* elements, UINT count,
                         const void* bytecode, size_t size)
    : ChildObject(device) {
  if (count > core::kMaxVertexElements)
    failInvalid("The layout has {} elements; the limit is {}.", count, core::kMaxVertexElements);
  if (count > 0) required(elements, "array of elements");
  for (const D3D11_INPUT_ELEMENT_DESC& element : std::span(elements, count))
    elements_.push_back(translate(element));
  core::resolveInputLayout(elements_);
  core::linkInputLayout(elements_, shader::readInputSignature(
                                       {&required(static_cast<const uint8_t*>(bytecode), "bytecode"), size}));

  HashBuilder builder;
  for (const auto& [semantic, index, source] : elements_) {
    builder.add(hashBytes(std::as_bytes(std::span(semantic))), index, source.format, source.slot,
                source.offset, source.perInstance, source.stepRate);
  }
  hash_ = builder.finish();
}

}  // namespace weft::d3d11
