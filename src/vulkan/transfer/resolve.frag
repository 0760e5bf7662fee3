// The mean of a texel's samples, in linear light (§5.6.6).
#version 450
#extension GL_EXT_samplerless_texture_functions : require

layout(binding = 2) uniform texture2DMS source;
layout(push_constant) uniform Constants { int sampleCount; };
layout(location = 0) out vec4 mean;

void main() {
  const ivec2 position = ivec2(gl_FragCoord.xy);
  const vec4 first = texelFetch(source, position, 0);
  const float weight = 1.0 / sampleCount;
  vec4 sum = first * weight;
  bool same = true;
  for (int i = 1; i < sampleCount; ++i) {
    const vec4 value = texelFetch(source, position, i);
    sum += value * weight;
    same = same && value == first;
  }
  mean = same ? first : sum;
}
