// Copies a sample of a 16-bit or 32-bit colour image to a depth image.
#version 450
#extension GL_EXT_samplerless_texture_functions : require

layout(binding = 2) uniform utexture2DMS source;
layout(push_constant) uniform Constants { uint bytes; };

void main() {
  const uint bits = texelFetch(source, ivec2(gl_FragCoord.xy), gl_SampleID).x;
  gl_FragDepth = bytes == 2 ? unpackUnorm2x16(bits).x : uintBitsToFloat(bits);
}
