// One patch of four control points becomes the area under their Bezier curve.

#define ROOT_SIGNATURE "RootConstants(num32BitConstants = 1, b0, visibility = SHADER_VISIBILITY_HULL)"

cbuffer RootConstants : register(b0) {
  uint segments;
};

struct ControlPoint {
  float2 position : POSITION;
};

// With tessellation, the vertex shader runs on control points.
ControlPoint vertexMain(uint index : SV_VertexID) {
  const float heights[] = {-0.25, 2.5, -2, 0.5};
  ControlPoint control = {float2(lerp(-0.875, 0.875, index / 3.0), heights[index])};
  return control;
}

// Once for each patch: into how many parts the tessellator cuts its edges and its inside.
struct Factors {
  float edges[4] : SV_TessFactor;
  float inside[2] : SV_InsideTessFactor;
};

Factors chooseFactors() {
  return (Factors)segments;
}

// Once for each control point.
[domain("quad")]
[partitioning("integer")]
[outputtopology("triangle_cw")]
[outputcontrolpoints(4)]
[patchconstantfunc("chooseFactors")]
ControlPoint hullMain(InputPatch<ControlPoint, 4> patch, uint index : SV_OutputControlPointID) {
  return patch[index];
}

struct Pixel {
  float4 position : SV_Position;
  float3 color : COLOR;
};

// Once for each vertex that the tessellator made in the unit square.
[domain("quad")]
Pixel domainMain(Factors factors, float2 uv : SV_DomainLocation, const OutputPatch<ControlPoint, 4> patch) {
  float t = uv.x, s = 1 - t;
  float2 top = s * s * s * patch[0].position + 3 * s * s * t * patch[1].position +
               3 * s * t * t * patch[2].position + t * t * t * patch[3].position;
  Pixel pixel = {float4(top.x, lerp(top.y, -0.875, uv.y), 0, 1), float3(s, 0.6, t)};
  return pixel;
}

float4 pixelMain(Pixel pixel) : SV_Target {
  return float4(pixel.color, 1);
}
