// The next mip level of an image.
#version 450
#extension GL_EXT_samplerless_texture_functions : require
#extension GL_GOOGLE_include_directive : require

layout(binding = 2) uniform texture2D source;

vec4 fetch(ivec3 position) { return texelFetch(source, position.xy, 0); }

#include "reduce.glsl"
