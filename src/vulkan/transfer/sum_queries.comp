// Makes one 64-bit number of a query's result from Vulkan's. The source is a Sum for each, then the numbers.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernel.glsl"

const uint kAny = 1;
const uint kOverflow = 2;
const uint kNanoseconds = 3;

uvec2 number(uint index) {
  const uint at = itemCount * 4 + index * 2;
  return uvec2(source[at], source[at + 1]);
}

uvec2 add(uvec2 a, uvec2 b) {
  uint carry;
  const uint low = uaddCarry(a.x, b.x, carry);
  return uvec2(low, a.y + b.y + carry);
}

uvec2 product(uint a, uint b) {
  uvec2 result;
  umulExtended(a, b, result.y, result.x);
  return result;
}

// The period has 32 bits of fraction.
uvec2 scaled(uvec2 ticks, uvec2 period) {
  return add(add(product(ticks.x, period.y), product(ticks.y, period.x)),
             uvec2(product(ticks.x, period.x).y, ticks.y * period.y));
}

void main() {
  const uint i = item();
  if (i >= itemCount) return;
  const uint kind = source[i * 4];
  uvec2 sum = uvec2(0);
  for (uint k = 0; k < source[i * 4 + 2]; ++k) {
    const uint index = source[i * 4 + 1] + k * source[i * 4 + 3];
    // A stream overflowed if the primitives written and needed differ.
    sum = kind == kOverflow ? sum | (number(index) ^ number(index + 1)) : add(sum, number(index));
  }
  if (kind == kAny || kind == kOverflow) sum = uvec2(sum != uvec2(0) ? 1 : 0, 0);
  if (kind == kNanoseconds) sum = scaled(sum, uvec2(arguments[0], arguments[1]));
  destination[i * 2] = sum.x;
  destination[i * 2 + 1] = sum.y;
}
