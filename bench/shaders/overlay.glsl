// The twin of overlay.hlsl.

VARYING vec4 color;
VARYING vec2 uv;

#ifdef VERTEX_STAGE
void main() {
  gl_Position = viewProjection * vec4(vertexPosition.xy, 0, 1);
  color = vertexColor;
  uv = vertexUv;
}
#else
void main() {
  target = color * texture(colorMap, uv);
}
#endif
