// One table of the properties of each register type, and questions about what a program declares.
#pragma once

#include <string_view>

#include "shader/program.h"

namespace weft::shader {

struct RegisterInfo {
  enum class Role : uint8_t { Storage, Constant, Input, Output, Binding, Other };

  RegisterType type;
  std::string_view name;  ///< As listings spell it.
  Role role;
  uint8_t indexCount;  ///< Before model 5.1, and leaving out an input's vertex index.
  Selection declared;  ///< How a declaration spells an input's or output's components.
  uint8_t stages;      ///< Bit n is set if Stage n has the register.

  bool existsIn(Stage stage) const { return (stages >> static_cast<int>(stage) & 1) != 0; }
};

/// Throws an Error if there is no such type.
const RegisterInfo& info(RegisterType type);

/// Whether the stage sees such a register for each of several vertices, as in v[vertex][#].
bool hasVertexIndex(Stage stage, RegisterType type);

/// The register that a declaration names.
Operand declaredOperand(const IoDeclaration& declaration);

/// Whether the pipeline makes this value (§4.4.4), rather than interprets one that a shader made (§4.4.5).
bool isGenerated(SystemValue value);

/// The declaration of a t# or u# operand; null for any other operand.
const ResourceDeclaration* findResource(const Program& program, const Operand& operand);

/// Where the declaration that an operand names is in its list.
template <typename Declaration>
uint32_t positionOf(const std::vector<Declaration>& declarations, const Operand& operand) {
  return static_cast<uint32_t>(findBinding(declarations, operand.reg()) - declarations.data());
}

/// The program's own body, then its hull phases.
std::vector<const Body*> bodies(const Program& program);

/// Of all its bodies.
size_t instructionCount(const Program& program);

/// The bits of Instruction::syncFlags (§22.17.7).
enum SyncFlag : uint8_t { kSyncThreads = 1, kSyncShared = 2, kSyncViewsInGroup = 4, kSyncViews = 8 };

constexpr bool isMultisampled(ResourceDimension dimension) {
  return dimension == ResourceDimension::Texture2DMs || dimension == ResourceDimension::Texture2DMsArray;
}

constexpr bool isCube(ResourceDimension dimension) {
  return dimension == ResourceDimension::TextureCube || dimension == ResourceDimension::TextureCubeArray;
}

/// Raw or structured.
constexpr bool isUntyped(ResourceDimension dimension) {
  return dimension == ResourceDimension::RawBuffer || dimension == ResourceDimension::StructuredBuffer;
}

constexpr bool isBuffer(ResourceDimension dimension) {
  return dimension == ResourceDimension::Buffer || isUntyped(dimension);
}

}  // namespace weft::shader
