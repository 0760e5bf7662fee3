// The twin of shadowed.hlsl.

const float AMBIENT = 0.35;
const float BIAS = 0.002;
const float TEXEL = 1.0 / 2048;

layout(binding = 1) uniform sampler2DShadow shadowMap;

VARYING vec4 lightPosition;
VARYING vec3 normal;
VARYING vec2 uv;

#ifdef VERTEX_STAGE
void main() {
  vec4 position = world * vec4(vertexPosition, 1);
  gl_Position = viewProjection * position;
  lightPosition = lightViewProjection * position;
  normal = mat3(world) * vertexNormal;
  uv = vertexUv;
}
#else
void main() {
  vec3 projected = lightPosition.xyz / lightPosition.w;
  vec2 centre = projected.xy * vec2(0.5, -0.5) + 0.5;
  float light = 0;
  for (int y = -1; y <= 1; ++y) {
    for (int x = -1; x <= 1; ++x) {
      light += textureLod(shadowMap, vec3(centre + vec2(x, y) * TEXEL, projected.z - BIAS), 0);
    }
  }
  float diffuse = clamp(dot(normalize(normal), normalize(lightPositions[0].xyz)), 0, 1);
  vec3 albedo = texture(colorMap, uv).rgb * tint.rgb;
  target = vec4(albedo * (AMBIENT + diffuse * (light / 9) * lightColors[0].rgb), 1);
}
#endif
