// Moves the channels of packed blocks to other places and widths. An item is four blocks, so that it has whole
// words to itself. Either side may have a second plane, which follows the first.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernel.glsl"

const uint kFill = 0;
const uint kSourceBytes = 1;
const uint kDestinationBytes = 3;
const uint kFirstField = 5;
const uint kFieldCount = 6;

struct Place {
  uint word;
  int shift;
  int bits;
  bool isFloat;
};

// See encode() in recoding.cpp.
Place placeOf(uint code, uint side, uint block) {
  const uint plane = code >> 13 & 1;
  const uint bit = block * arguments[side + plane] * 8 + (code & 127);
  return Place(plane * itemCount * arguments[side] + bit / 32, int(bit % 32), int(code >> 7 & 63),
               (code >> 14 & 1) != 0);
}

// The nearest float to value / (2^24 - 1) is the one after value / 2^24.
uint floatOfUnorm24(uint value) { return value == 0 ? 0 : floatBitsToUint(ldexp(float(value), -24)) + 1; }

// depth * (2^24 - 1) needs more bits than a float has, so its whole part is taken out first.
uint unorm24OfFloat(uint bits) {
  const float depth = clamp(uintBitsToFloat(bits), 0, 1);
  precise const float scaled = ldexp(depth, 24);
  precise const float rest = scaled - floor(scaled) - depth;
  return uint(int(scaled) + int(floor(rest + 0.5)));
}

uint convert(uint value, Place from, Place to) {
  if (from.bits == to.bits) return value;
  if (to.isFloat) return floatOfUnorm24(value);
  if (from.isFloat) return unorm24OfFloat(value);
  const uint fromMax = (1u << from.bits) - 1;
  return (value * ((1u << to.bits) - 1) + fromMax / 2) / fromMax;
}

void main() {
  const uint i = item();
  if (i >= itemCount) return;
  for (uint plane = 0; plane < 2; ++plane) {
    const uint words = arguments[kDestinationBytes + plane];
    const uint first = plane * itemCount * arguments[kDestinationBytes] + i * words;
    for (uint word = 0; word < words; ++word) destination[first + word] = arguments[kFill];
  }
  for (uint block = i * 4; block < i * 4 + 4; ++block) {
    for (uint field = 0; field < kFieldCount && arguments[kFirstField + field] != 0; ++field) {
      const uint code = arguments[kFirstField + field];
      const Place from = placeOf(code & 0xFFFF, kSourceBytes, block);
      const Place to = placeOf(code >> 16, kDestinationBytes, block);
      const uint value = convert(bitfieldExtract(source[from.word], from.shift, from.bits), from, to);
      destination[to.word] = bitfieldInsert(destination[to.word], value, to.shift, to.bits);
    }
  }
}
