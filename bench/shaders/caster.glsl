// The twin of caster.hlsl.

void main() {
  gl_Position = lightViewProjection * (world * vec4(vertexPosition, 1));
}
