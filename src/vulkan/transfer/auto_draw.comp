// Makes an indirect draw of the whole vertices that stream output left (§8.9).
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernel.glsl"

void main() {
  if (item() != 0) return;
  const uint filled = source[arguments[0]];
  const uint offset = arguments[1];
  const uint stride = arguments[2];
  destination[0] = filled > offset ? (filled - offset) / stride : 0;
  destination[1] = 1;
  destination[2] = 0;
  destination[3] = 0;
}
