// The twin of pane.hlsl.

VARYING vec2 uv;

#ifdef VERTEX_STAGE
void main() {
  gl_Position = viewProjection * (world * vec4(vertexPosition, 1));
  uv = vertexUv;
}
#else
void main() {
  target = texture(colorMap, uv) * tint;
}
#endif
