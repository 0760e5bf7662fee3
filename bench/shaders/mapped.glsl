// The twin of mapped.hlsl.

const float AMBIENT = 0.1;
const float SHININESS = 32;
const float FALLOFF = 0.001;

layout(binding = 1) uniform sampler2D normalMap;
layout(binding = 2) uniform sampler2D glossMap;

VARYING vec3 worldPosition;
VARYING vec3 normal;
VARYING vec3 tangent;
VARYING vec2 uv;

#ifdef VERTEX_STAGE
void main() {
  vec4 position = world * vec4(vertexPosition, 1);
  float longitude = radians(360 * vertexUv.x);
  gl_Position = viewProjection * position;
  worldPosition = position.xyz;
  normal = mat3(world) * vertexNormal;
  tangent = mat3(world) * vec3(cos(longitude), 0, -sin(longitude));
  uv = vertexUv;
}
#else
void main() {
  vec3 albedo = texture(colorMap, uv).rgb * tint.rgb;
  vec3 bump = texture(normalMap, uv).xyz * 2 - 1;
  float gloss = texture(glossMap, uv).r;

  vec3 n = normalize(normal);
  vec3 t = normalize(tangent);
  n = normalize(bump.x * t + bump.y * cross(t, n) + bump.z * n);
  vec3 toEye = normalize(eye.xyz - worldPosition);

  vec3 color = albedo * AMBIENT;
  for (int i = 0; i < LIGHT_COUNT; ++i) {
    vec3 toLight = lightPositions[i].xyz - worldPosition;
    float attenuation = 1 / (1 + FALLOFF * dot(toLight, toLight));
    toLight = normalize(toLight);
    float diffuse = clamp(dot(n, toLight), 0, 1);
    float specular = pow(clamp(dot(n, normalize(toLight + toEye)), 0, 1), SHININESS);
    color += lightColors[i].rgb * (albedo + gloss * specular) * (diffuse * attenuation);
  }
  target = vec4(color, 1);
}
#endif
