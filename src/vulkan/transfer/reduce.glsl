// A texel of the next mip level: the mean of those under it, weighted by area. The includer defines fetch().
layout(push_constant) uniform Constants {
  ivec3 sourceSize;
  int z;
};
layout(location = 0) out vec4 mean;

// The weights of the source texels from 2 * position on, along one axis.
vec3 weights(int position, int size) {
  if (size == 1) return vec3(1, 0, 0);
  if (size % 2 == 0) return vec3(0.5, 0.5, 0);
  // Texel i of n covers [i, i + 1] * (2n + 1) / n.
  const int n = size / 2;
  return vec3(n - position, n, position + 1) / size;
}

void main() {
  const ivec3 position = ivec3(gl_FragCoord.xy, z);
  const vec3 across = weights(position.x, sourceSize.x);
  const vec3 down = weights(position.y, sourceSize.y);
  const vec3 deep = weights(position.z, sourceSize.z);
  const ivec3 count = min(sourceSize, 2 + sourceSize % 2);
  vec4 sum = vec4(0);
  for (int k = 0; k < count.z; ++k) {
    for (int j = 0; j < count.y; ++j) {
      for (int i = 0; i < count.x; ++i) sum += deep[k] * down[j] * across[i] * fetch(2 * position + ivec3(i, j, k));
    }
  }
  mean = sum;
}
