// Packs indirect dispatches, and empties those that are past the count or too large. The destination starts
// with the count, in the place of one record.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernel.glsl"

void main() {
  const uint i = item();
  if (i >= itemCount) return;
  const uint at = arguments[0] + i * arguments[1];
  const bool counted = arguments[2] != 0;
  const uint maxGroups = arguments[3];
  uvec3 groups = uvec3(source[at], source[at + 1], source[at + 2]);
  if ((counted && i >= destination[0]) || any(greaterThan(groups, uvec3(maxGroups)))) groups = uvec3(0);
  for (uint axis = 0; axis < 3; ++axis) destination[(i + 1) * 3 + axis] = groups[axis];
}
