// Copies a sample of a depth image to a 16-bit or 32-bit colour image.
#version 450
#extension GL_EXT_samplerless_texture_functions : require

layout(binding = 2) uniform texture2DMS source;
layout(push_constant) uniform Constants { uint bytes; };
layout(location = 0) out uint bits;

void main() {
  const float depth = texelFetch(source, ivec2(gl_FragCoord.xy), gl_SampleID).x;
  bits = bytes == 2 ? packUnorm2x16(vec2(depth, 0)) : floatBitsToUint(depth);
}
