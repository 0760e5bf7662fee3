// The twin of common.hlsl. It goes before each scene's file, which is compiled once for each stage.

#define LIGHT_COUNT 4

uniform mat4 viewProjection;
uniform vec4 eye;
uniform vec4 lightPositions[LIGHT_COUNT];
uniform vec4 lightColors[LIGHT_COUNT];
uniform mat4 lightViewProjection;

uniform mat4 world;
uniform vec4 tint;

layout(binding = 0) uniform sampler2D colorMap;

#ifdef VERTEX_STAGE
#define VARYING out
layout(location = 0) in vec3 vertexPosition;
layout(location = 1) in vec3 vertexNormal;
layout(location = 2) in vec2 vertexUv;
layout(location = 3) in vec4 vertexColor;
#elif defined(PIXEL_STAGE)
#define VARYING in
layout(location = 0) out vec4 target;
#endif
