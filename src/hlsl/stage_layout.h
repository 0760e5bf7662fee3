// What an entry point's attributes and parameters tell the fixed-function stages around it.
#pragma once

#include "hlsl/ast.h"
#include "hlsl/target.h"

namespace weft::hlsl {

struct StageLayout {
  shader::TessellationLayout tessellation;
  shader::GeometryLayout geometry;
  std::array<uint32_t, 3> threadGroupSize{};
  std::vector<const Expr*> clipPlanes;
  const Function* patchFunction = nullptr;  ///< Every hull shader has one.
};

/// Reports an attribute that the stage needs and `entry` lacks, or whose value is out of range.
StageLayout readStageLayout(const Module& module, const Function& entry, const Target& target);

/// Of several overloads, the last.
const Function& findEntry(const Module& module, std::string_view name, const Location& location);

/// Whether a parameter of an entry point comes from the application, not from the stage before.
inline bool isUniformParameter(const Variable& parameter) {
  return parameter.modifiers.has(Modifiers::Uniform) || parameter.type->holdsObjects;
}

/// Whether it holds the vertices of a primitive or the control points of a patch.
bool isVertexArray(const Variable& parameter, shader::Stage stage);

}  // namespace weft::hlsl
