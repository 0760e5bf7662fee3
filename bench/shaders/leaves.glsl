// The twin of leaves.hlsl.

const float AMBIENT = 0.4;
const vec3 FOG_COLOR = vec3(0.55, 0.65, 0.75);
const float FOG_DENSITY = 0.015;

VARYING vec3 toEye;
VARYING vec3 normal;
VARYING vec2 uv;

#ifdef VERTEX_STAGE
void main() {
  vec4 position = world * vec4(vertexPosition, 1);
  gl_Position = viewProjection * position;
  toEye = eye.xyz - position.xyz;
  normal = mat3(world) * vertexNormal;
  uv = vertexUv;
}
#else
void main() {
  vec4 albedo = texture(colorMap, uv) * tint;
  if (albedo.a < 0.5) discard;
  vec3 n = normalize(gl_FrontFacing ? normal : -normal);
  float diffuse = dot(n, normalize(lightPositions[0].xyz)) * 0.5 + 0.5;
  vec3 color = albedo.rgb * (AMBIENT + diffuse * diffuse * lightColors[0].rgb);
  target = vec4(mix(FOG_COLOR, color, exp(-FOG_DENSITY * length(toEye))), 1);
}
#endif
