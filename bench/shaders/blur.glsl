// The twin of blur.hlsl.

const float WEIGHTS[7] = {0.0401, 0.1093, 0.2150, 0.2712, 0.2150, 0.1093, 0.0401};

VARYING vec2 uv;

#ifdef VERTEX_STAGE
void main() {
  gl_Position = vec4(vertexPosition, 1);
  uv = vertexUv;
}
#else
void main() {
  vec3 sum = vec3(0);
  for (int i = 0; i < 7; ++i) {
    sum += WEIGHTS[i] * texture(colorMap, uv + (i - 3) * tint.xy).rgb;
  }
  target = vec4(sum, 1);
}
#endif
