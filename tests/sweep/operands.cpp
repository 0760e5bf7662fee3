#include "sweep/operands.h"

#include <bit>
#include <numbers>
#include <stdexcept>

namespace weft::test::sweep {
namespace {

constexpr uint32_t kBlockTexels = 16;
constexpr float kTurn = 2 * std::numbers::pi_v<float>;

struct Block {
  std::vector<uint8_t> bytes;
  std::vector<Ranges> texels;
};

Block decoded(const TexelFormat& format, std::vector<uint8_t> bytes) {
  Block block{std::move(bytes)};
  for (uint32_t y = 0; y < format.blockHeight(); ++y) {
    for (uint32_t x = 0; x < format.blockWidth(); ++x)
      block.texels.push_back(format.decode(block.bytes.data(), x, y));
  }
  return block;
}

/// Less those with an infinity, which leaves nothing to compare once it is filtered.
std::vector<Block> judgedBlocks(const Case& test, const Results& results) {
  const std::vector<uint8_t> bytes = paletteOperands(paletteCase(test)).texture[0].bytes;
  const size_t size = texelBytes(test.format->view.format);
  std::vector<Block> blocks;
  for (size_t i = 0; i < kSamples / kBlockTexels; ++i) {
    Block block{{bytes.data() + i * size, bytes.data() + (i + 1) * size}};
    for (size_t texel = 0; texel < kBlockTexels; ++texel) {
      const auto value = std::bit_cast<Float4>(results[i * kBlockTexels + texel]);
      if (!std::isfinite(value[0] + value[1] + value[2] + value[3])) break;
      std::array<double, 4> stored = {value[0], value[1], value[2], value[3]};
      if (test.format->packing == Packing::Bc7) {
        for (double& channel : stored) channel = std::round(channel * 255) / 255;
      }
      block.texels.push_back(test.format->convert(stored));
    }
    if (block.texels.size() == kBlockTexels) blocks.push_back(block);
  }
  if (blocks.empty()) throw std::runtime_error("The judge decoded no block to finite texels.");
  return blocks;
}

class Maker {
 public:
  Maker(const Case& test, const Results& palette)
      : test_(test), format_(*test.format), random_(test.number + 1) {
    if (format_.needsJudge()) choices_ = judgedBlocks(test, palette);
    if (test.texels == Texels::Few) {
      for (int i = 0; i < 6; ++i) choices_.push_back(decoded(format_, format_.randomBlock(random_)));
    }
  }

  Operands make() {
    Operands operands;
    for (int32_t layer = 0; layer < test_.layers; ++layer) {
      for (int32_t level = 0; level < test_.levels; ++level)
        operands.texture.push_back(subresource(layer, level));
    }
    for (uint32_t pixel = 0; pixel < kSamples; ++pixel) {
      operands.inputs.push_back(test_.operation == Operation::Load ? loadInput() : sampleInput());
    }
    if (test_.usesQuads()) joinQuads(operands.inputs);
    return operands;
  }

 private:
  int32_t below(int32_t limit) { return static_cast<int32_t>(random_.below(limit)); }
  float sign() { return random_.oneIn(2) ? 1 : -1; }
  const Block& anyChoice() { return choices_[random_.below(choices_.size())]; }

  Block block(int32_t layer, int32_t level, float u, float v) {
    if (!choices_.empty()) return anyChoice();
    if (test_.texels == Texels::Random) return decoded(format_, format_.randomBlock(random_));
    auto bytes = std::bit_cast<std::array<uint8_t, 4>>(static_cast<float>(level));
    if (test_.texels == Texels::Smooth) {
      const float phases[] = {u, v, u + v, u - v};
      for (size_t c = 0; c < bytes.size(); ++c) {
        bytes[c] = static_cast<uint8_t>(128 + 127 * std::sin(kTurn * phases[c] + static_cast<float>(layer)));
      }
    }
    return decoded(format_, {bytes.begin(), bytes.end()});
  }

  Subresource subresource(int32_t layer, int32_t level) {
    const Int3 size = test_.sizeOf(level - test_.firstLevel);
    const uint32_t width = size[0];
    const uint32_t height = size[1];
    const uint32_t across = format_.blockWidth();
    const uint32_t down = format_.blockHeight();
    Subresource made{.rowPitch = (width + across - 1) / across * texelBytes(format_.view.format)};
    made.slicePitch = (height + down - 1) / down * made.rowPitch;
    made.texels.resize(size_t{width} * height * size[2]);
    for (size_t slice = 0; slice < made.texels.size(); slice += size_t{width} * height) {
      for (uint32_t top = 0; top < height; top += down) {
        for (uint32_t left = 0; left < width; left += across) {
          const Block next = block(layer, level, (left + 0.5F) / width, (top + 0.5F) / height);
          made.bytes.insert(made.bytes.end(), next.bytes.begin(), next.bytes.end());
          for (uint32_t i = 0; i < next.texels.size(); ++i) {
            const size_t x = left + i % across;
            const size_t y = top + i / across;
            if (x < width && y < height) made.texels[slice + y * width + x] = next.texels[i];
          }
        }
      }
    }
    return made;
  }

  Input loadInput() {
    const auto index = [&](int32_t count) {
      return random_.oneIn(16) ? random_.pick({-1, count, count + 1000}) : below(count);
    };
    const int32_t level = random_.oneIn(2) ? 0 : index(test_.viewLevels());
    const Int3 size = test_.sizeOf(std::clamp(level, 0, test_.viewLevels() - 1));
    Input input;
    size_t next = 0;
    for (; next < test_.axes(); ++next) input.whole[next] = index(size[next]) - test_.literalOffset()[next];
    if (test_.isArray()) input.whole[next++] = index(test_.viewElements());
    input.whole[next] = level;
    return input;
  }

  float coordinate(int32_t size) {
    if (test_.places == Places::Far && random_.oneIn(4)) return random_.between(-1000, 1000);
    const float anywhere = random_.oneIn(2) ? random_.between(0, 1) : random_.between(-1.5F, 2.5F);
    const auto halves = static_cast<float>(2 * size);
    return random_.oneIn(4) ? std::round(anywhere * halves) / halves : anywhere;
  }

  /// With a longest component of 1.
  Float4 direction(int32_t size) {
    Float4 vector = {random_.between(-1, 1), random_.between(-1, 1), random_.between(-1, 1)};
    const uint32_t major = random_.below(3);
    vector[major] = sign();
    if (test_.places != Places::Seams) return vector;
    for (uint32_t i = 0, edges = 1 + random_.below(2); i < edges; ++i) {
      vector[(major + 1 + i) % 3] = sign() * (1 - random_.between(0, std::min(2.0F / size, 1.0F)));
    }
    return vector;
  }

  void chooseDerivatives(Input& input, float length, const Int3& size) {
    const size_t count = test_.components();
    if (test_.slopes == Slopes::Aligned) {
      const size_t axis = random_.below(count);
      input.dx[axis] = sign() * length;
      input.dy[(axis + 1) % count] = length * random_.between(-1, 1);
    } else if (test_.slopes == Slopes::Skewed) {
      for (size_t i = 0; i < count; ++i) {
        input.dx[i] = length * random_.between(-1, 1);
        input.dy[i] = length * random_.between(-1, 1);
      }
    } else {
      const float major = std::min(length, 4.0F) * std::exp2(random_.between(0, 4.5F));
      const float minor = std::min(length, 4.0F);
      const float angle = random_.between(0, kTurn);
      const float other = angle + kTurn * (random_.oneIn(2) ? 0.25F : random_.between(0.1F, 0.4F));
      input.dx = {major * std::cos(angle), major * std::sin(angle)};
      input.dy = {minor * std::cos(other), minor * std::sin(other)};
    }
    if (random_.oneIn(2)) std::swap(input.dx, input.dy);
    for (size_t i = 0; i < count; ++i) {
      const float texel = test_.isCube() ? 2.0F / size[0] : 1.0F / size[i];
      input.dx[i] *= texel;
      input.dy[i] *= texel;
    }
  }

  float reference() {
    const auto texel = static_cast<float>(anyChoice().texels[0][0].middle());
    if (test_.places == Places::ReferenceTies) {
      return random_.oneIn(2) ? texel : texel + random_.between(-1, 1) * 0x1p-16F;
    }
    const float beside = texel + sign() * random_.between(1, 4) * 0x1p-15F;
    return random_.oneIn(2) ? beside : random_.between(-0.25F, 1.25F);
  }

  Input sampleInput() {
    const Int3 size = test_.sizeOf(0);
    Input input;
    if (test_.isCube()) {
      input.at = direction(test_.sizeOf(below(test_.viewLevels()))[0]);
      const float length = random_.between(0.75F, 1.5F);
      for (float& component : input.at) component *= length;
    } else {
      for (size_t axis = 0; axis < test_.axes(); ++axis) input.at[axis] = coordinate(size[axis]);
    }
    if (test_.isArray()) {
      const float fraction = test_.places == Places::LayerTies ? 0.5F : random_.between(-0.49F, 0.49F);
      input.at[test_.components()] = static_cast<float>(below(test_.viewElements() + 2) - 1) + fraction;
    }
    const float level = random_.between(-1.5F, static_cast<float>(test_.viewLevels()) - 0.5F);
    if (test_.operation == Operation::Level) input.scalar = random_.oneIn(4) ? std::round(level) : level;
    if (test_.places == Places::LevelTies) input.scalar = std::floor(level) + 0.5F;
    if (test_.operation == Operation::Bias) input.scalar = random_.between(-2, 2);
    if (test_.compares()) input.scalar = reference();
    if (test_.operation == Operation::Grad || test_.usesQuads()) {
      // A step of a quad that is a large part of the cube is no derivative.
      const float longest = test_.isCube() && test_.usesQuads() ? size[0] / 4.0F : HUGE_VALF;
      chooseDerivatives(input, std::min(std::exp2(level), longest), size);
    }
    if (test_.offset == Offset::PerPixel) input.whole = {below(64) - 32, below(64) - 32};
    return input;
  }

  /// Lays each quad on a grid whose sums are exact, so that any pair of its pixels gives the same derivative.
  void joinQuads(std::vector<Input>& inputs) const {
    const auto onGrid = [](float value) { return std::round(value * 0x1p16F) * 0x1p-16F; };
    for (uint32_t pixel = 0; pixel < kSamples; ++pixel) {
      const uint32_t right = pixel % 2;
      const uint32_t down = pixel / kTargetWidth % 2;
      const Input& first = inputs[pixel - right - down * kTargetWidth];
      Input& input = inputs[pixel];
      for (size_t i = 0; i < test_.components(); ++i) {
        input.dx[i] = onGrid(first.dx[i]);
        input.dy[i] = onGrid(first.dy[i]);
        input.at[i] = onGrid(first.at[i]) + right * input.dx[i] + down * input.dy[i];
      }
    }
  }

  const Case& test_;
  const TexelFormat& format_;
  Random random_;
  std::vector<Block> choices_;  ///< If there are any, the texture has no other blocks.
};

}  // namespace

Case paletteCase(const Case& test) {
  const TexelFormat* linear = test.format->packing == Packing::Bc7 ? &texelFormat("BC7_UNORM") : test.format;
  return {
      .number = test.number, .format = linear, .operation = Operation::Load, .size = {4, kSamples / 4, 1}};
}

Operands paletteOperands(const Case& palette) {
  Random random(~palette.number);
  Subresource column{.rowPitch = texelBytes(palette.format->view.format)};
  for (uint32_t i = 0; i < kSamples / kBlockTexels; ++i) {
    const std::vector<uint8_t> block = palette.format->randomBlock(random);
    column.bytes.insert(column.bytes.end(), block.begin(), block.end());
  }
  Operands operands{{column}};
  for (int32_t i = 0; i < int32_t{kSamples}; ++i) operands.inputs.push_back({.whole = {i % 4, i / 4}});
  return operands;
}

Operands makeOperands(const Case& test, const Results& palette) { return Maker(test, palette).make(); }

}  // namespace weft::test::sweep
