// The twin of lit.hlsl.

const float AMBIENT = 0.3;

VARYING vec3 normal;
VARYING vec2 uv;

#ifdef VERTEX_STAGE
void main() {
  gl_Position = viewProjection * (world * vec4(vertexPosition, 1));
  normal = mat3(world) * vertexNormal;
  uv = vertexUv;
}
#else
void main() {
  float diffuse = clamp(dot(normalize(normal), normalize(lightPositions[0].xyz)), 0, 1);
  vec3 albedo = texture(colorMap, uv).rgb * tint.rgb;
  target = vec4(albedo * (AMBIENT + diffuse * lightColors[0].rgb), 1);
}
#endif
