// The four steps of texturing. The lab defines VIEW and METHOD as one of these each.
#define VIEW_PROJECTION 0
#define VIEW_ADDRESS 1
#define VIEW_LOOKUP 2
#define VIEW_VALUE 3
#define VIEW_MIPS 5

#define METHOD_SAMPLE 0
#define METHOD_COMPARE 1
#define METHOD_RIPMAP 2
#define METHOD_SUPERSAMPLE 3

#define ADDRESS_WRAP 1
#define ADDRESS_MIRROR 2
#define ADDRESS_BORDER 4
#define ADDRESS_MIRROR_ONCE 5

cbuffer Constants : register(b0) {
  float4x4 toClip;
  float2 uvScale, uvOffset;
  float4 border;
  int2 addressModes, textureSize;
  float gain, lift, reference;
  int samples;
  float lodBias, minLod, maxLod;
  int blend;
  int4 ripLevels[16];  // Where each width and height starts in the ripmap, then that width and height.
};

Texture2D image : register(t0);
Texture2D levelColors : register(t1);
#if METHOD == METHOD_COMPARE
SamplerComparisonState imageSampler : register(s0);
#else
SamplerState imageSampler : register(s0);
#endif
SamplerState levelSampler : register(s1);

struct Fragment {
  float4 position : SV_Position;
  float2 uv : TEXCOORD;
};

// Step 1, projection, has given each vertex its UV.
Fragment vertexMain(float3 position : POSITION, float2 uv : TEXCOORD) {
  Fragment fragment;
  fragment.position = mul(toClip, float4(position, 1));
  fragment.uv = uv * uvScale + uvOffset;
  return fragment;
}

// Step 2, addressing, as a sampler does it: the texel that stands for `texel`, or -1 for the border.
float address(float texel, float size, int mode) {
  if (mode == ADDRESS_BORDER) return texel >= 0 && texel < size ? texel : -1;
  if (mode == ADDRESS_WRAP) texel -= size * floor((texel + 0.5) / size);
  if (mode == ADDRESS_MIRROR) texel -= 2 * size * floor((texel + 0.5) / (2 * size) + 0.5);
  if ((mode == ADDRESS_MIRROR || mode == ADDRESS_MIRROR_ONCE) && texel < 0) texel = -1 - texel;
  return clamp(texel, 0, size - 1);
}

float2 address2(float2 texel, float2 size) {
  return float2(address(texel.x, size.x, addressModes.x), address(texel.y, size.y, addressModes.y));
}

float4 ripTexel(float2 texel, int2 origin) {
  return any(texel < 0) ? border : image.Load(int3(origin + int2(texel), 0));
}

float4 ripBilinear(float2 uv, int2 level) {
  int2 origin = int2(ripLevels[level.x].x, ripLevels[level.y].y);
  float2 size = float2(ripLevels[level.x].z, ripLevels[level.y].w);
  float2 place = uv * size - 0.5;
  float2 low = address2(floor(place), size), high = address2(floor(place) + 1, size);
  float2 weight = frac(place);
  return lerp(lerp(ripTexel(low, origin), ripTexel(float2(high.x, low.y), origin), weight.x),
              lerp(ripTexel(float2(low.x, high.y), origin), ripTexel(high, origin), weight.x), weight.y);
}

// A ripmap has a level of detail for u and another for v.
float2 ripLod(float2 uv) {
  float2 extent = max(abs(ddx_fine(uv)), abs(ddy_fine(uv))) * textureSize;
  return clamp(clamp(log2(extent) + lodBias, minLod, maxLod), 0, 14);
}

float4 ripmap(float2 uv) {
  float2 lod = ripLod(uv);
  int2 level = int2(lod);
  float2 weight = frac(lod);
  return lerp(lerp(ripBilinear(uv, level), ripBilinear(uv, level + int2(1, 0)), weight.x),
              lerp(ripBilinear(uv, level + int2(0, 1)), ripBilinear(uv, level + 1), weight.x), weight.y);
}

// The mean of a grid of samples over the pixel. (u, v, 1) / w is linear on the screen, so their UVs are exact.
float4 supersample(Fragment fragment) {
  float3 center = float3(fragment.uv, 1) / fragment.position.w;
  float3 right = ddx_fine(center), down = ddy_fine(center);
  float4 sum = 0;
  for (int y = 0; y < samples; ++y) {
    for (int x = 0; x < samples; ++x) {
      float3 place = center + right * ((x + 0.5) / samples - 0.5) + down * ((y + 0.5) / samples - 0.5);
      float4 color = image.SampleLevel(levelSampler, place.xy / place.z, 0);
      sum += float4(color.rgb * (blend ? color.a : 1), color.a);
    }
  }
  float count = samples * samples;
  return float4(sum.rgb / (blend ? max(sum.a, 1e-6) : count), sum.a / count);
}

// Step 3, the look-up. A sampler does step 2 itself.
float4 lookUp(Fragment fragment) {
#if METHOD == METHOD_SAMPLE
  return image.Sample(imageSampler, fragment.uv);
#elif METHOD == METHOD_COMPARE
  return float4(image.SampleCmp(imageSampler, fragment.uv, reference).xxx, 1);
#elif METHOD == METHOD_RIPMAP
  return ripmap(fragment.uv);
#else
  return supersample(fragment);
#endif
}

float3 levelColor(float2 uv) {
#if METHOD == METHOD_RIPMAP
  float2 lod = ripLod(uv);
  return levelColors.SampleLevel(levelSampler, uv, min(lod.x, lod.y)).rgb;
#else
  return levelColors.Sample(levelSampler, uv).rgb;
#endif
}

float4 pixelMain(Fragment fragment) : SV_Target {
#if VIEW == VIEW_PROJECTION
  return float4(frac(fragment.uv), any(fragment.uv < 0 || fragment.uv > 1) ? 0.6 : 0, 1);
#elif VIEW == VIEW_ADDRESS
  float2 texel = address2(floor(fragment.uv * textureSize), textureSize);
  return any(texel < 0) ? border : float4((texel + 0.5) / textureSize, 0, 1);
#else
  float4 color = lookUp(fragment);
#if VIEW == VIEW_VALUE
  color.rgb = color.rgb * gain + lift;  // Step 4, the value transform.
#elif VIEW == VIEW_MIPS
  color.rgb = levelColor(fragment.uv) * (0.6 + 0.4 * saturate(dot(color.rgb, 1.0 / 3)));
#endif
  return color;
#endif
}
