// The twin of bright.hlsl.

VARYING vec2 uv;

#ifdef VERTEX_STAGE
void main() {
  gl_Position = vec4(vertexPosition, 1);
  uv = vertexUv;
}
#else
void main() {
  vec3 color = texture(colorMap, uv).rgb;
  float luminance = dot(color, vec3(0.2126, 0.7152, 0.0722));
  target = vec4(color * (max(luminance - tint.x, 0) / max(luminance, 0.001)), 1);
}
#endif
