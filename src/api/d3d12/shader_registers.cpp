// Finding the registers that shaders use, and explaining why a root signature does not reach one.
#include "api/d3d12/shader_registers.h"

#include <algorithm>
#include <set>

#include "core/binding_range.h"
#include "debug/draw_checks.h"
#include "shader/program.h"

namespace weft::d3d12 {
namespace {

using core::DescriptorKind;
using shader::Stage;

/// Calls `visit` with each declaration, its kind, and its index among those of that kind.
template <typename Visit>
void forEachBinding(const shader::Program& program, Visit visit) {
  const auto each = [&](const auto& declarations, DescriptorKind kind) {
    for (size_t index = 0; index < declarations.size(); ++index) visit(declarations[index], kind, index);
  };
  each(program.constantBuffers, DescriptorKind::ConstantBuffer);
  each(program.resources, DescriptorKind::ShaderView);
  each(program.samplers, DescriptorKind::Sampler);
  each(program.unorderedViews, DescriptorKind::UnorderedView);
}

char letterOf(DescriptorKind kind) { return "?btsu"[static_cast<size_t>(kind)]; }

DescriptorKind kindOf(shader::BindingKind kind) {
  using enum shader::BindingKind;
  switch (kind) {
    case ConstantBuffer: return DescriptorKind::ConstantBuffer;
    case Sampler: return DescriptorKind::Sampler;
    case TextureBuffer:
    case Texture:
    case Structured:
    case ByteAddress: return DescriptorKind::ShaderView;
    default: return DescriptorKind::UnorderedView;
  }
}

shader::RegisterType typeOf(DescriptorKind kind) {
  switch (kind) {
    case DescriptorKind::ConstantBuffer: return shader::RegisterType::ConstantBuffer;
    case DescriptorKind::ShaderView: return shader::RegisterType::Resource;
    case DescriptorKind::Sampler: return shader::RegisterType::Sampler;
    default: return shader::RegisterType::UnorderedAccessView;
  }
}

/// Such as " ('bricks')". Empty for stripped bytecode.
std::string variableAt(const shader::Program& program, DescriptorKind kind, uint32_t space, uint32_t reg) {
  if (!program.reflection) return {};
  for (const shader::ReflectedBinding& each : program.reflection->bindings) {
    if (kindOf(each.kind) == kind && each.space == space && reg >= each.reg &&
        reg - each.reg < std::max(each.count, 1U))
      return fmt::format(" ('{}')", each.name);
  }
  return {};
}

const debug::Message& mismatchOf(Stage stage) {
  constexpr const debug::Message* kMessages[shader::kStageCount] = {
      &kVertexRoot, &kHullRoot, &kDomainRoot, &kGeometryRoot, &kPixelRoot, &kComputeRoot};
  return *kMessages[static_cast<size_t>(stage)];
}

void checkRootAccess(const RootLayout& layout, const shader::Program& program) {
  constexpr uint32_t kDenials[shader::kStageCount] = {
      D3D12_ROOT_SIGNATURE_FLAG_DENY_VERTEX_SHADER_ROOT_ACCESS,
      D3D12_ROOT_SIGNATURE_FLAG_DENY_HULL_SHADER_ROOT_ACCESS,
      D3D12_ROOT_SIGNATURE_FLAG_DENY_DOMAIN_SHADER_ROOT_ACCESS,
      D3D12_ROOT_SIGNATURE_FLAG_DENY_GEOMETRY_SHADER_ROOT_ACCESS,
      D3D12_ROOT_SIGNATURE_FLAG_DENY_PIXEL_SHADER_ROOT_ACCESS};
  if ((layout.signature().flags & kDenials[static_cast<size_t>(program.stage)]) == 0) return;
  if (program.constantBuffers.empty() && program.resources.empty() && program.unorderedViews.empty()) return;
  debug::refuse(
      mismatchOf(program.stage),
      "The {} shader reads constants or resources, but the flags of the {} deny it access. Take out that "
      "stage's DENY flag.",
      shader::stageName(program.stage), layout.name());
}

void checkRegister(const RootLayout& layout, const shader::Program& program, DescriptorKind kind,
                   const shader::Binding& binding) {
  const std::vector<core::TableLayout>& tables = layout.bindings()->tables;
  std::optional<size_t> hidden;
  for (size_t index = 0; index < tables.size(); ++index) {
    if (!core::rangeOf(tables[index], kind, binding)) continue;
    if (tables[index].visibility.value_or(program.stage) == program.stage) return;
    hidden = index;
  }
  std::string cause;
  if (hidden) {
    cause = fmt::format(
        "{} of the {} has it, but is visible only to the {} shader. Give that D3D12_SHADER_VISIBILITY_ALL",
        *hidden < layout.signature().parameters.size() ? fmt::format("parameter {}", *hidden)
                                                       : "a static sampler",
        layout.name(), shader::stageName(*tables[*hidden].visibility));
  } else {
    const bool array = binding.count > 1 && binding.count != shader::Binding::kUnbounded;
    cause =
        fmt::format("the {} lacks {}. Add a {}, or change the shader's register", layout.name(),
                    array ? fmt::format("one range for all {} of its elements", binding.count) : "it",
                    kind == DescriptorKind::Sampler ? "static sampler or a range" : "parameter or a range");
  }
  debug::refuse(mismatchOf(program.stage),
                "The {} shader declares register {}{} in space {}{}, to which nothing can be bound: {}.",
                shader::stageName(program.stage), letterOf(kind), binding.reg, binding.space,
                variableAt(program, kind, binding.space, binding.reg), cause);
}

/// The elements of an array that instructions name with a literal.
std::set<uint32_t> namedElements(const shader::Program& program, DescriptorKind kind,
                                 const shader::Binding& array) {
  std::set<uint32_t> elements;
  const auto scan = [&](const shader::Body& body) {
    for (const shader::Instruction& instruction : body.instructions) {
      for (const auto* operands : {&instruction.dst, &instruction.src}) {
        for (const shader::Operand& operand : *operands) {
          if (operand.type == typeOf(kind) && operand.reg() == array.id && !operand.index[1].relative)
            elements.insert(operand.index[1].offset - array.reg);
        }
      }
    }
  };
  scan(program);
  std::ranges::for_each(program.hullPhases, scan);
  return elements;
}

core::BindingLocation locationOf(const core::StageLocations& locations, DescriptorKind kind, size_t index) {
  switch (kind) {
    case DescriptorKind::ConstantBuffer: return locations.constantBuffers[index];
    case DescriptorKind::ShaderView: return locations.resources[index];
    case DescriptorKind::Sampler: return locations.samplers[index];
    default: return locations.unorderedViews[index];
  }
}

}  // namespace

void checkRegisters(const RootLayout& layout, const shader::Program& program) {
  checkRootAccess(layout, program);
  forEachBinding(program, [&](const shader::Binding& binding, DescriptorKind kind, size_t) {
    checkRegister(layout, program, kind, binding);
  });
}

std::vector<UsedRegister> usedRegisters(const core::Pipeline& pipeline) {
  std::vector<UsedRegister> used;
  for (size_t number = 0; number < shader::kStageCount; ++number) {
    const auto stage = static_cast<Stage>(number);
    if (!pipeline.shader(stage)) continue;
    const shader::Program& program = pipeline.shader(stage)->program();
    forEachBinding(program, [&](const shader::Binding& binding, DescriptorKind kind, size_t index) {
      const core::BindingLocation start = locationOf(pipeline.locations(stage), kind, index);
      const auto alwaysUses = [&](const shader::Body& body) {
        return debug::isAlwaysUsed(body, typeOf(kind), binding.id);
      };
      const bool optional = !alwaysUses(program) && std::ranges::none_of(program.hullPhases, alwaysUses);
      const auto add = [&](uint32_t element, bool indexed) {
        const uint32_t reg = binding.reg + element;
        used.push_back({stage,
                        kind,
                        {start.table, start.offset + element},
                        indexed,
                        optional,
                        fmt::format("the {} shader's {}{}{}{}", shader::stageName(stage), letterOf(kind), reg,
                                    binding.space == 0 ? "" : fmt::format(" in space {}", binding.space),
                                    variableAt(program, kind, binding.space, reg))});
      };
      const std::set<uint32_t> elements =
          binding.count == 1 ? std::set{0U} : namedElements(program, kind, binding);
      for (const uint32_t element : elements) add(element, false);
      if (elements.empty()) add(0, true);
    });
  }
  return used;
}

}  // namespace weft::d3d12
