// Depth alone, as the key light sees it.
#include "common.hlsl"

float4 vertexMain(Vertex vertex) : SV_Position {
  return mul(lightViewProjection, mul(world, float4(vertex.position, 1)));
}
