// The twin of tonemap.hlsl.

layout(binding = 1) uniform sampler2D nearGlow;
layout(binding = 2) uniform sampler2D middleGlow;
layout(binding = 3) uniform sampler2D farGlow;

VARYING vec2 uv;

#ifdef VERTEX_STAGE
void main() {
  gl_Position = vec4(vertexPosition, 1);
  uv = vertexUv;
}
#else
void main() {
  vec3 color = texture(colorMap, uv).rgb;
  color += tint.x * texture(nearGlow, uv).rgb;
  color += tint.y * texture(middleGlow, uv).rgb;
  color += tint.z * texture(farGlow, uv).rgb;
  color *= tint.w * (1 - smoothstep(0.4, 1.0, length(uv - 0.5)));
  color = clamp(color * (2.51 * color + 0.03) / (color * (2.43 * color + 0.59) + 0.14), 0, 1);
  target = vec4(pow(color, vec3(1 / 2.2)), 1);
}
#endif
