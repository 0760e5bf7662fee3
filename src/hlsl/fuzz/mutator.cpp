// Changes to random bytes seldom get past the parser. These keep to words, operands and statements.
#include <algorithm>

#include "hlsl/fuzz/input.h"

namespace weft::hlsl::fuzzing {
namespace {

using Words = std::vector<std::string_view>;

/// Each word may stand for another of its family.
constexpr std::string_view kFamilies[] = {
    ("float float1 float2 float3 float4 int int2 int3 int4 uint uint2 uint3 uint4 bool bool2 bool4 half3 "
     "double double2 double4 min16float2 min16uint float1x1 float1x4 float3x1 float2x2 float4x3 float4x4 "
     "int2x2 bool2x3 double2x2 matrix vector void S E I Texture2D SamplerState"),
    ("0 1 2 3 4 5 7 8 16 31 32 33 64 65 128 1024 4096 65536 131072 2147483647 0x80000000 4294967295u 0.5 "
     "1e39 1.#INF 2.5L 1h true false"),
    "x y z w xy yx zw xx xyz zyx xyzw wzyx xxxx rgb _m00 _11_22 Length",
    "+ - * / % << >> < > <= >= == != & | ^ && || ,",
    "= += -= *= /= %= <<= >>= &= |= ^=",
    ("static const uniform in out inout groupshared row_major column_major nointerpolation noperspective "
     "centroid sample linear precise unorm snorm globallycoherent point line triangle lineadj triangleadj"),
    "unroll loop branch flatten earlydepthstencil",
    "break continue discard return",
    "struct class interface cbuffer tbuffer namespace",
    "b0 b1 b13 b14 t0 t1 t127 t128 s0 s1 s15 u0 u1 u7 u63 c0 c1 c4095 space0 space1",
    ("Buffer Texture1D Texture1DArray Texture2D Texture2DArray Texture2DMS Texture2DMSArray Texture3D "
     "TextureCube TextureCubeArray StructuredBuffer ByteAddressBuffer RWBuffer RWTexture1D RWTexture2D "
     "RWTexture2DArray RWTexture3D RWStructuredBuffer RWByteAddressBuffer AppendStructuredBuffer "
     "ConsumeStructuredBuffer RasterizerOrderedTexture2D RasterizerOrderedStructuredBuffer ConstantBuffer "
     "PointStream LineStream TriangleStream InputPatch OutputPatch"),
    "SamplerState SamplerComparisonState sampler sampler2D samplerCUBE texture string BlendState",
    ("Sample SampleLevel SampleBias SampleGrad SampleCmp SampleCmpLevelZero CalculateLevelOfDetail Gather "
     "GatherRed GatherAlpha GatherCmp GatherCmpGreen Load Load2 Load4 Store Store3 GetDimensions "
     "GetSamplePosition Append Consume IncrementCounter DecrementCounter RestartStrip"),
    ("abs acos all any asfloat asint asuint atan ceil clip cos countbits ddx ddy_fine determinant exp "
     "f16tof32 f32tof16 firstbithigh firstbitlow frac fwidth isnan length log normalize rcp reversebits "
     "round rsqrt saturate sign sqrt tanh transpose noise D3DCOLORtoUBYTE4 NonUniformResourceIndex "
     "EvaluateAttributeCentroid GetRenderTargetSamplePosition"),
    ("asdouble atan2 cross distance dot dst fmod frexp ldexp max min modf mul pow reflect step "
     "EvaluateAttributeAtSample EvaluateAttributeSnapped tex1D tex2D tex2Dlod tex3Dproj texCUBEbias"),
    "clamp faceforward fma lerp lit mad msad4 refract sincos smoothstep",
    ("InterlockedAdd InterlockedMin InterlockedMax InterlockedXor InterlockedExchange "
     "InterlockedCompareStore InterlockedCompareExchange"),
    ("SV_Position SV_Target SV_Target1 SV_Target7 SV_Depth SV_DepthLessEqual SV_Coverage SV_InnerCoverage "
     "SV_StencilRef SV_ClipDistance SV_CullDistance1 SV_VertexID SV_InstanceID SV_PrimitiveID "
     "SV_IsFrontFace SV_SampleIndex SV_RenderTargetArrayIndex SV_ViewportArrayIndex SV_GSInstanceID "
     "SV_OutputControlPointID SV_DomainLocation SV_TessFactor SV_InsideTessFactor SV_DispatchThreadID "
     "SV_GroupID SV_GroupIndex POSITION COLOR VFACE VPOS DEPTH A B1 A4294967295"),
    "tri quad isoline integer pow2 fractional_odd triangle_cw",
    "a b c i n v s t",
};

bool inWord(char c) {
  return (c >= '0' && c <= '9') || (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z') || c == '_';
}
bool inOperator(char c) { return std::string_view("+-*/%<>=!&|^").find(c) != std::string_view::npos; }

/// Runs of letters and digits, runs of operators, and single characters of other kinds but the space.
Words split(std::string_view text) {
  Words words;
  for (size_t at = 0, end = 1; at < text.size(); at = end++) {
    const auto joins = inWord(text[at]) ? inWord : inOperator;
    while (joins(text[at]) && end < text.size() && joins(text[end])) ++end;
    if (text[at] != ' ') words.push_back(text.substr(at, end - at));
  }
  return words;
}

const std::vector<Words>& families() {
  static const std::vector<Words> all = [] {
    std::vector<Words> lists;
    for (std::string_view rest : kFamilies) {
      Words& list = lists.emplace_back();
      for (size_t end = 0; end != std::string_view::npos; rest.remove_prefix(end + 1))
        list.push_back(rest.substr(0, end = rest.find(' ')));
    }
    return lists;
  }();
  return all;
}

/// Picks stretches of a source.
class Picker {
 public:
  Picker(std::string_view text, std::mt19937& random) : words_(split(text)), random_(random) {}

  bool empty() const { return words_.empty(); }
  std::string_view word() { return words_[random_() % words_.size()]; }

  /// What follows one of the characters `starts`, up to the next of `ends` outside brackets. May be empty.
  std::string_view stretch(std::string_view starts, std::string_view ends, bool withEnd) {
    const auto isOneOf = [&](size_t at, std::string_view set) {
      return words_[at].size() == 1 && set.find(words_[at][0]) != std::string_view::npos;
    };
    size_t first = random_() % words_.size();
    while (first > 0 && !isOneOf(first - 1, starts)) --first;
    size_t last = first;
    for (int depth = 0; last + 1 < words_.size(); ++last) {
      depth += isOneOf(last, "([{") ? 1 : isOneOf(last, ")]}") ? -1 : 0;
      withEnd &= depth >= 0;
      if (depth < 0 || (depth == 0 && isOneOf(last, ends))) break;
    }
    return {words_[first].begin(), withEnd ? words_[last].end() : words_[last].begin()};
  }
  std::string_view operand() { return stretch("(,=[?", ",;", false); }
  std::string_view statement() { return stretch(";{}", ";}", true); }

 private:
  Words words_;
  std::mt19937& random_;
};

}  // namespace

std::string mutate(std::string source, std::mt19937& random) {
  const auto oneOf = [&](const auto& list) -> const auto& { return list[random() % std::size(list)]; };
  Picker own(source, random);
  if (own.empty()) return source;
  const auto replaced = [&](std::string_view part, std::string_view with) {
    return std::string(source).replace(part.data() - source.data(), part.size(), with);
  };
  const auto wrapped = [&](std::string_view part, std::string pattern) {
    for (size_t at = 0; (at = pattern.find_first_of("@$", at)) != std::string::npos;) {
      const std::string_view with = pattern[at] == '@' ? part : own.operand();
      pattern.replace(at, 1, with);
      at += with.size();
    }
    return replaced(part, pattern);
  };
  // @ is what was there, and $ any operand of the source.
  constexpr const char* kAroundOperand[] = {"$",      "$",           "(@) + $",  "$ ? @ : $", "(@)[$]",
                                            "(@).x",  "(@).xyxy",    "-(@)",     "++@",       "(@ = $)",
                                            "(S)(@)", "(double)(@)", "(int)(@)", "abs(@)",    "($, @)",
                                            "@, $",   "{@}",         "(S[])(@)", "(S[2])(@)"};
  constexpr const char* kAroundStatement[] = {"",
                                              "@ @",
                                              "if ($) { @ }",
                                              "if ($) { @ } else return $;",
                                              "while ($) { @ }",
                                              "for (int i = 0; i < 3; ++i) { @ if ($) break; }",
                                              "do { @ } while ($);",
                                              "switch ($) { case 1: @ break; default: break; }",
                                              "$ = $; @",
                                              "static @",
                                              "struct L { @ } s;",
                                              "typedef @"};
  switch (random() % 8) {
    case 0: return wrapped(own.operand(), oneOf(kAroundOperand));
    case 1: return wrapped(own.statement(), oneOf(kAroundStatement));
    case 2: {
      Picker other(std::string_view(oneOf(seedInputs())).substr(kHeaderBytes), random);
      const std::string_view place = own.statement().substr(0, 0);
      return replaced(place, (random() % 2 == 0 ? own : other).statement());
    }
    case 3: {
      const std::string_view word = own.word();
      if (random() % 2 == 0)
        return replaced(word, std::string(word) + "[" + std::string(oneOf(families()[1])) + "]");
      return replaced(word, std::string(oneOf(oneOf(families()))) + " " + std::string(word));
    }
    default:
      for (int tries = 0; tries < 16; ++tries) {
        const std::string_view word = own.word();
        for (const Words& family : families()) {
          if (std::ranges::count(family, word) != 0) return replaced(word, oneOf(family));
        }
      }
      return source;
  }
}

}  // namespace weft::hlsl::fuzzing
