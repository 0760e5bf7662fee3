// The next mip level of a volume.
#version 450
#extension GL_EXT_samplerless_texture_functions : require
#extension GL_GOOGLE_include_directive : require

layout(binding = 2) uniform texture3D source;

vec4 fetch(ivec3 position) { return texelFetch(source, position.xyz, 0); }

#include "reduce.glsl"
