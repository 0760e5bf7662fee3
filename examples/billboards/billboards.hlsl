// Each vertex is a point of a 3x3 grid. A geometry shader may replace it with triangles.

struct Vertex {
  float4 position : SV_Position;
  float3 color : COLOR;
};

static const float kPixel = 2.0 / 192;

Vertex vertexMain(uint index : SV_VertexID) {
  float2 cell = float2(index % 3, index / 3);
  float2 pixel = 64 * cell + 32.5;
  Vertex vertex = {float4(pixel.x * kPixel - 1, 1 - pixel.y * kPixel, 0, 1), float3(0.2 + 0.4 * cell, 0.8)};
  return vertex;
}

// By a number of pixels to the right and up.
Vertex moved(Vertex vertex, float2 pixels) {
  vertex.position.xy += pixels * kPixel;
  return vertex;
}

// The four corners make a strip of two triangles. Later points get larger squares.
[maxvertexcount(4)]
void square(point Vertex centre[1], uint index : SV_PrimitiveID, inout TriangleStream<Vertex> strip) {
  float radius = 8.5 + 2 * index;
  for (uint corner = 0; corner < 4; ++corner)
    strip.Append(moved(centre[0], radius * float2(corner & 1 ? 1 : -1, corner & 2 ? -1 : 1)));
}

// This runs five times for each point, and makes one blade each time.
[instance(5)]
[maxvertexcount(3)]
void pinwheel(point Vertex centre[1], uint blade : SV_GSInstanceID, inout TriangleStream<Vertex> strip) {
  float angle = radians(72.0 * blade);
  Vertex hub = centre[0];
  hub.color = 1;
  strip.Append(hub);
  strip.Append(moved(centre[0], 28 * float2(sin(angle), cos(angle))));
  strip.Append(moved(centre[0], 20 * float2(sin(angle + 0.8), cos(angle + 0.8))));
}

float4 pixelMain(Vertex pixel) : SV_Target {
  return float4(pixel.color, 1);
}
