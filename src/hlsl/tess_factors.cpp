// The Process...TessFactors intrinsics, which clamp and round edge factors and derive the inside ones from
// them.
#include "hlsl/arithmetic.h"
#include "hlsl/real.h"
#include "shader/primitives.h"

namespace weft::hlsl {
namespace {

constexpr float kMaxFactor = 64;
/// With odd partitioning, an inside factor below this leaves the patch without an inner ring.
constexpr float kFirstRing = 3;

Real min(const Real& a, const Real& b) { return a.apply(Opcode::Min, b); }
Real max(const Real& a, const Real& b) { return a.apply(Opcode::Max, b); }

/// To the ranges of §11.7.11. NaN becomes the least.
Real clamped(const Real& x, uint32_t partitioning) {
  const Real raised = max(x, x.constant(partitioning == shader::kEvenPartitioning ? 2 : 1));
  return min(raised, x.constant(partitioning == shader::kOddPartitioning ? kMaxFactor - 1 : kMaxFactor));
}

Real rounded(const Real& x, uint32_t partitioning) {
  constexpr uint32_t kFraction = (1U << 23) - 1;
  if (partitioning == shader::kPow2Partitioning)
    return x.apply(Opcode::IAdd, x.bits(kFraction)) & x.bits(~kFraction);
  return partitioning == shader::kIntegerPartitioning ? x.apply(Opcode::RoundPi) : x;
}

/// The least, greatest or mean edge; `byAxis`, of the two edges along u and then the two along v.
Real reduce(const Real& edges, std::string_view how, bool byAxis) {
  const Opcode opcode = how == "Min" ? Opcode::Min : how == "Max" ? Opcode::Max : Opcode::Add;
  Real total = byAxis ? edges.pick({1, 0}).apply(opcode, edges.pick({3, 2})) : edges.pick({0});
  for (size_t i = 1; !byAxis && i < edges.values.size(); ++i) total = total.apply(opcode, edges.pick({i}));
  return opcode == Opcode::Add ? total / total.constant(byAxis ? 2 : static_cast<float>(edges.values.size()))
                               : total;
}

}  // namespace

void processTessFactors(Builder& builder, std::string_view name, uint32_t partitioning,
                        std::vector<Values>& arguments) {
  const auto argument = [&](size_t i) { return Real{&builder, arguments[i]}; };
  const auto finished = [&](const Real& raw) {
    return rounded(clamped(raw, partitioning), partitioning).values;
  };
  arguments[2] = finished(argument(0));
  if (name == "ProcessIsolineTessFactors") {
    arguments[3] = finished(argument(1));
    return;
  }
  const std::string_view how = name.substr(name.size() - 3);
  const bool byAxis = name.starts_with("Process2D");
  const Real edges = max(argument(0), argument(0).constant(1));
  const Real unrounded =
      clamped(reduce(edges, how, byAxis) * edges.with(builder.saturate(arguments[1])), partitioning);
  Real inside = rounded(unrounded, partitioning);
  if (partitioning == shader::kOddPartitioning) {
    // Scaling may not take the inner ring from a patch whose edges, or whose other axis, call for one.
    const Real ring = edges.constant(kFirstRing);
    inside = max(inside, min(reduce(edges, how == "Max" ? "Max" : "Avg", byAxis), ring));
    if (byAxis) inside = max(inside, min(inside.pick({1, 0}), ring));
  }
  const size_t count = edges.values.size() == kLanes ? 2 : 1;
  arguments[3] = inside.values;
  arguments[4] = unrounded.values;
  arguments[3].resize(count, arguments[3][0]);
  arguments[4].resize(count, arguments[4][0]);
}

}  // namespace weft::hlsl
