// The coordinates that each kind of view takes.
#pragma once

#include "core/view_shape.h"
#include "shader/program.h"

namespace weft::pipeline {

struct TextureShape {
  uint32_t axes = 0;  ///< Of one image: 1, 2 (a cube's face too) or 3. It is 0 for a buffer.
  bool array = false;
  bool cube = false;

  /// Without the array index. A cube takes a direction.
  uint32_t coordinates() const { return cube ? 3 : axes; }
  /// With the array index, or a buffer's element.
  uint32_t addressComponents() const { return axes == 0 ? 1 : coordinates() + (array ? 1 : 0); }
};

/// The declaration that suits such a view.
shader::ResourceDimension declaredAs(core::ViewDimension dimension);

TextureShape shapeOf(shader::ResourceDimension dimension);
inline TextureShape shapeOf(core::ViewDimension dimension) { return shapeOf(declaredAs(dimension)); }

}  // namespace weft::pipeline
