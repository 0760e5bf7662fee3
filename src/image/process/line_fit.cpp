// Principal axes by power iteration, and endpoints by least squares.
#include "image/process/line_fit.h"

#include <numeric>

namespace weft::image {
namespace {

using IntVec = int32_t __attribute__((vector_size(sizeof(Vec))));

/// The sums from which a covariance follows. Those of two sets add up to those of their union.
struct Moments {
  Vec sum{};
  std::array<Vec, 4> products{};
  float count = 0;

  static Moments of(Vec p) { return {p, {p * p[0], p * p[1], p * p[2], p * p[3]}, 1}; }

  void add(const Moments& other) {
    sum += other.sum;
    products = {products[0] + other.products[0], products[1] + other.products[1],
                products[2] + other.products[2], products[3] + other.products[3]};
    count += other.count;
  }
};

struct Spread {
  Vec axis{};       ///< A unit vector, or 0 if the points coincide.
  float along = 0;  ///< Sums of squared distances from the mean.
  float total = 0;
};

Spread spreadOf(const Moments& moments, uint32_t iterations) {
  constexpr float kNoSpread = 1e-3F;
  const Vec mean = moments.sum / moments.count;
  std::array<Vec, 4> rows;
  float total = 0;
  uint32_t widest = 0;
  for (uint32_t c = 0; c < rows.size(); ++c) {
    rows[c] = moments.products[c] - moments.sum * mean[c];
    total += rows[c][c];
    if (rows[c][c] > rows[widest][widest]) widest = c;
  }
  if (total < kNoSpread) return {};
  // Scaled to eigenvalues below 1, so that their powers cannot overflow.
  for (Vec& row : rows) row *= 1 / total;
  const auto apply = [&](Vec v) { return rows[0] * v[0] + rows[1] * v[1] + rows[2] * v[2] + rows[3] * v[3]; };
  Vec axis = rows[widest];
  for (uint32_t i = 0; i < iterations; ++i) axis = apply(axis);
  axis /= std::sqrt(dot(axis, axis));
  return {axis, dot(axis, apply(axis)) * total, total};
}

Vec meanOf(const Vectors& values, uint32_t count) {
  return std::accumulate(values.begin(), values.begin() + count, Vec{}) / static_cast<float>(count);
}

}  // namespace

Points::Points(const Vectors& block, uint32_t subsets, uint32_t partition, uint32_t subset)
    : anchor(format::bptcAnchor(subsets, partition, subset)) {
  for (uint32_t i = 0; i < kBlockTexels; ++i) {
    if (format::bptcSubset(subsets, partition, i) != subset) continue;
    at[count] = block[i];
    texel[count++] = i;
  }
}

Line principalLine(const Points& points) {
  constexpr uint32_t kIterations = 6;
  const Vec mean = meanOf(points.at, points.count);
  Moments moments;
  for (uint32_t i = 0; i < points.count; ++i) moments.add(Moments::of(points.at[i] - mean));
  const Vec axis = spreadOf(moments, kIterations).axis;
  float low = 0, high = 0;
  for (uint32_t i = 0; i < points.count; ++i) {
    const float along = dot(points.at[i] - mean, axis);
    low = std::min(low, along);
    high = std::max(high, along);
  }
  return {mean + axis * low, mean + axis * high};
}

float assignIndices(const Points& points, const Line& line, uint32_t indexBits, Indices& indices,
                    bool lowAnchor) {
  const int last = (1 << indexBits) - 1;
  const Vec span = line[1] - line[0];
  const float length = dot(span, span);
  const Vec toIndex = length > 0 ? span * (last / length) : Vec{};
  const Vec perWeight = span / static_cast<float>(format::kBptcWholeWeight), start = line[0] + 0.5F;
  Vec error{};
  for (uint32_t i = 0; i < points.count; ++i) {
    const int highest = lowAnchor && points.texel[i] == points.anchor ? last / 2 : last;
    const int index = std::clamp(nearest(dot(points.at[i] - line[0], toIndex)), 0, highest);
    const Vec exact = start + perWeight * static_cast<float>(format::bptcWeight(indexBits, index));
    const Vec miss = __builtin_convertvector(__builtin_convertvector(exact, IntVec), Vec) - points.at[i];
    error += miss * miss;
    indices[points.texel[i]] = index;
  }
  return dot(error, Vec{1, 1, 1, 1});
}

Line refitLine(const Points& points, const Indices& indices, uint32_t indexBits) {
  const Vec mean = meanOf(points.at, points.count);
  float sum = 0, squares = 0;
  Vec products{};
  for (uint32_t i = 0; i < points.count; ++i) {
    const auto weight = static_cast<float>(format::bptcWeight(indexBits, indices[points.texel[i]]));
    sum += weight;
    squares += weight * weight;
    products += (points.at[i] - mean) * weight;
  }
  const float meanWeight = sum / points.count, variance = squares - sum * meanWeight;
  const Vec slope = variance > 1 ? products / variance : Vec{};
  return {mean - slope * meanWeight, mean + slope * (format::kBptcWholeWeight - meanWeight)};
}

std::array<uint8_t, format::kBptcPartitions> rankPartitions(const Vectors& block, uint32_t subsets,
                                                            uint32_t partitions, uint32_t indexBits) {
  constexpr uint32_t kIterations = 2;
  // Rounding evenly spread points to n steps leaves 1/n^2 of their variance.
  const float explained = 1 - 1.0F / (1 << 2 * indexBits);
  const Vec mean = meanOf(block, kBlockTexels);
  std::array<Moments, kBlockTexels> texels;
  for (uint32_t i = 0; i < kBlockTexels; ++i) texels[i] = Moments::of(block[i] - mean);

  std::array<float, format::kBptcPartitions> errors{};
  for (uint32_t partition = 0; partition < partitions; ++partition) {
    std::array<Moments, format::kBptcMaxSubsets> sums;
    for (uint32_t i = 0; i < kBlockTexels; ++i)
      sums[format::bptcSubset(subsets, partition, i)].add(texels[i]);
    for (uint32_t subset = 0; subset < subsets; ++subset) {
      const Spread spread = spreadOf(sums[subset], kIterations);
      errors[partition] += spread.total - spread.along * explained;
    }
  }
  std::array<uint8_t, format::kBptcPartitions> order;
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.begin() + partitions,
            [&](uint8_t a, uint8_t b) { return errors[a] != errors[b] ? errors[a] < errors[b] : a < b; });
  return order;
}

void putIndices(BitWriter& writer, const Indices& indices, uint32_t indexBits, uint32_t subsets,
                uint32_t partition) {
  for (uint32_t i = 0; i < kBlockTexels; ++i)
    writer.put(indices[i], indexBits - (format::isBptcAnchor(subsets, partition, i) ? 1 : 0));
}

}  // namespace weft::image
