// The twin of layers.hlsl.

VARYING vec2 uv;

#ifdef VERTEX_STAGE
void main() {
  gl_Position = vec4(vertexPosition, 1);
  uv = (world * vec4(vertexUv, 0, 1)).xy;
}
#else
void main() {
  target = texture(colorMap, uv) * tint;
}
#endif
