// What the two first-pixel programs share: the triangle, the texture, the shaders and the report.
//
// Each program takes a shader's name, draws one triangle with it, and reads the middle pixel back.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace weft::bench::first_pixel {

constexpr uint32_t kTargetEdge = 256;
constexpr uint32_t kTextureEdge = 64;
constexpr uint32_t kTextureLevels = 7;
constexpr uint32_t kConstantCount = 16;

/// x, y, u and v of each corner.
constexpr float kCorners[3][4] = {{0, 0.75F, 1, 0}, {0.75F, -0.75F, 2, 2}, {-0.75F, -0.75F, 0, 2}};

using Texel = std::array<uint8_t, 4>;

inline std::vector<Texel> textureLevel(uint32_t level) {
  const uint32_t edge = kTextureEdge >> level;
  std::vector<Texel> texels;
  for (uint32_t y = 0; y < edge; ++y) {
    for (uint32_t x = 0; x < edge; ++x) {
      texels.push_back(
          {static_cast<uint8_t>(96 + 64 * x / edge), static_cast<uint8_t>(96 + 64 * y / edge), 220, 255});
    }
  }
  return texels;
}

/// Lights, in a buffer so that neither compiler can fold them: a position, then a colour.
inline std::array<float, size_t{4} * kConstantCount> constants() {
  std::array<float, size_t{4} * kConstantCount> values{};
  for (size_t i = 0; i < values.size(); ++i) {
    const float wave = std::sin(static_cast<float>(i));
    values[i] = i / 4 % 2 == 0 ? wave + (i % 4 == 2 ? 3.0F : 0.0F) : 0.2F + 0.1F * wave;
  }
  return values;
}

/// Defines `shade`, in the part of HLSL that a few macros turn into GLSL.
struct Shader {
  const char* name;
  const char* text;
};

constexpr Shader kShaders[] = {
    {"textured", "float4 shade(float3 position, float2 uv) { return SAMPLE(colorMap, uv); }\n"},
    {"lit", R"(
float4 shade(float3 position, float2 uv) {
  float3 albedo = SAMPLE(colorMap, uv).rgb;
  float3 n = normalize(SAMPLE(normalMap, uv).xyz * 2.0 - 1.0);
  float gloss = SAMPLE(glossMap, uv).r;
  float3 toEye = normalize(float3(0, 0, 4) - position);
  float3 color = albedo * 0.1;
  for (int i = 0; i < 4; ++i) {
    float3 toLight = constants[2 * i].xyz - position;
    float attenuation = 1.0 / (1.0 + 0.01 * dot(toLight, toLight));
    toLight = normalize(toLight);
    float specular = pow(saturate(dot(n, normalize(toLight + toEye))), 32.0);
    color += constants[2 * i + 1].rgb * (albedo + gloss * specular) * (saturate(dot(n, toLight)) * attenuation);
  }
  return float4(color, 1);
}
)"},
    {"physical", R"(
float2 parallax(float2 uv, float3 toEye) {
  float2 stride = toEye.xy / toEye.z * 0.004;
  float depth = 0.0;
  for (int i = 0; i < 16; ++i) {
    if (depth >= SAMPLE_TOP(glossMap, uv).g) break;
    uv -= stride;
    depth += 0.0625;
  }
  return uv;
}

float occlusion(float2 uv) {
  float sum = 0.0;
  for (int y = -1; y <= 1; ++y) {
    for (int x = -1; x <= 1; ++x) sum += smoothstep(0.2, 0.5, SAMPLE(glossMap, uv + float2(x, y) / 64.0).r);
  }
  return sum / 9.0;
}

float3 fresnel(float3 base, float cosine) { return base + (1.0 - base) * pow(1.0 - cosine, 5.0); }

float3 reflected(float3 n, float3 toEye, float3 toLight, float3 albedo, float roughness, float metal) {
  float3 halfway = normalize(toLight + toEye);
  float nl = saturate(dot(n, toLight));
  float nv = saturate(dot(n, toEye));
  float nh = saturate(dot(n, halfway));
  float a2 = roughness * roughness * roughness * roughness;
  float d = nh * nh * (a2 - 1.0) + 1.0;
  float visibility = 0.5 / (nl * sqrt(nv * nv * (1.0 - a2) + a2) + nv * sqrt(nl * nl * (1.0 - a2) + a2) + 1e-4);
  float3 f = fresnel(lerp(float3(0.04, 0.04, 0.04), albedo, metal), saturate(dot(toEye, halfway)));
  return ((1.0 - f) * (1.0 - metal) * albedo + f * (a2 / (d * d) * visibility)) * nl;
}

float4 shade(float3 position, float2 uv) {
  float3 toEye = normalize(float3(0.5, 0.5, 4) - position);
  uv = parallax(uv, toEye);
  float3 albedo = pow(SAMPLE(colorMap, uv).rgb, float3(2.2, 2.2, 2.2));
  float2 surface = SAMPLE(glossMap, uv).br;
  float3 bump = SAMPLE(normalMap, uv).xyz + SAMPLE(normalMap, uv * 3.0).xyz - 1.0;
  float3 t = normalize(ddx(position));
  float3 n = normalize(bump.x * t + bump.y * cross(float3(0, 0, 1), t) + float3(0, 0, bump.z));
  float3 mirrored = reflect(-toEye, n);
  float3 color = SAMPLE(colorMap, float2(atan2(mirrored.x, mirrored.z), acos(mirrored.y)) / 6.283).rgb * 0.05;
  for (int i = 0; i < 8; ++i) {
    float3 toLight = constants[2 * i].xyz - position;
    float3 light = constants[2 * i + 1].rgb * (6.0 / dot(toLight, toLight));
    color += light * reflected(n, toEye, normalize(toLight), albedo, surface.x, surface.y);
  }
  color = lerp(constants[1].rgb, color * occlusion(uv), exp(-0.1 * length(position)));
  color = saturate(color * (2.51 * color + 0.03) / (color * (2.43 * color + 0.59) + 0.14));
  return float4(pow(color, float3(0.4545, 0.4545, 0.4545)), 1);
}
)"},
};

/// Prints CLOCK_MONOTONIC in milliseconds, and the pixel's red, green and blue.
inline void report(const Texel& pixel) {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  std::printf("%.3f %d %d %d\n", 1e3 * now.tv_sec + 1e-6 * now.tv_nsec, pixel[0], pixel[1], pixel[2]);
}

/// The body of both programs' main().
inline int run(int argc, char** argv, void (*draw)(const char* shaderText)) {
  try {
    std::string names;
    for (const Shader& shader : kShaders) {
      names += std::string(" ") + shader.name;
      if (argc != 2 || std::string_view(argv[1]) != shader.name) continue;
      draw(shader.text);
      return EXIT_SUCCESS;
    }
    throw std::invalid_argument("Name one of these shaders:" + names + ".");
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", argv[0], error.what());
    return EXIT_FAILURE;
  }
}

}  // namespace weft::bench::first_pixel
