// The twin of lineblur.hlsl.

#define GROUP 128
#define RADIUS 7

const float WEIGHTS[RADIUS + 1] = {0.1346, 0.1273, 0.1078, 0.0816, 0.0553, 0.0336, 0.0182, 0.0089};

layout(binding = 0) writeonly uniform image2D result;
shared vec4 cache[GROUP + 2 * RADIUS];

layout(local_size_x = GROUP) in;
void main() {
  int local = int(gl_LocalInvocationIndex);
  ivec2 size = textureSize(colorMap, 0);
  ivec2 along = ivec2(tint.xy);
  ivec2 texel = int(gl_GlobalInvocationID.x) * along + int(gl_GlobalInvocationID.y) * along.yx;
  cache[local] = texelFetch(colorMap, clamp(texel - RADIUS * along, ivec2(0), size - 1), 0);
  if (local < 2 * RADIUS) {
    cache[local + GROUP] = texelFetch(colorMap, clamp(texel + (GROUP - RADIUS) * along, ivec2(0), size - 1), 0);
  }
  barrier();

  vec4 sum = vec4(0);
  for (int i = -RADIUS; i <= RADIUS; ++i) sum += WEIGHTS[abs(i)] * cache[local + RADIUS + i];
  imageStore(result, texel, sum);
}
