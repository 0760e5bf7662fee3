// Observing the reference adapter, and then taking back what it wrote.
#include "inspect/rehearsal.h"

#include <algorithm>
#include <bit>

#include "inspect/near_miss.h"
#include "reference/draw.h"

namespace weft::inspect {
namespace {

using reference::DepthStencilResult;

constexpr size_t kMaxReads = 64;

/// Each group of primitives has a limit of its own, so that near misses cannot crowd out what was drawn.
enum class Group : uint8_t { Drawn, Failed, Rejected, Missed };
constexpr std::array<size_t, 4> kGroupLimits = {12, 4, 4, 4};

Group groupOf(const PrimitiveStory& story) {
  if (story.coverage != 0) return story.fate == Fate::Drawn ? Group::Drawn : Group::Failed;
  return story.fate == Fate::Missed || story.fate == Fate::Degenerate ? Group::Missed : Group::Rejected;
}

class Witness final : public reference::Observer {
 public:
  Witness(const core::DrawState& state, Point pixel, Rehearsal& rehearsal)
      : Observer(pixel.x, pixel.y), state_(state), rehearsal_(rehearsal) {}

 private:
  void assembled(const reference::AssembledPrimitive& primitive) override { story_.assembled = primitive; }

  void covered(const reference::Pixel& pixel, uint32_t samples) override {
    // The parts of a clipped triangle may each cover some samples.
    if (story_.coverage == 0) {
      story_.frontFacing = pixel.onScreen->frontFacing;
      story_.fragment = pixel.at({});
      story_.before = readPixels(*state_.targets, {x, y});
      story_.sample = std::countr_zero(samples);
      story_.fate = (samples & pixel.linkage->sampleMask) == 0 ? Fate::SampleMask
                    : pixel.coverage == 0                      ? Fate::ClipDistance
                                                               : Fate::NoCoverage;
    }
    story_.coverage |= samples;
  }

  void tested(uint32_t sample, const reference::DepthStencilInput& input,
              DepthStencilResult result) override {
    tests_.push_back({sample, input, result});
  }

  void read(const reference::TextureRead& read) override {
    if (story_.shader) return;
    if (story_.reads.size() < kMaxReads) {
      story_.reads.push_back(read);
    } else {
      ++story_.omittedReads;
    }
  }

  void discarded(const shader::Instruction& instruction) override {
    if (!story_.shader) story_.discard = &instruction;
  }

  void shaded(const reference::Invocation& result) override {
    if (!story_.shader) story_.shader = {wholeInputs(result), result.outputs};
  }

  /// A shader is fed only the components that it reads. The others of each register are interpolated alike.
  reference::IoRegisters wholeInputs(const reference::Invocation& result) const {
    reference::Pixel pixel = static_cast<const reference::Pixel&>(*result.pixel);
    reference::PixelLinkage widened = *pixel.linkage;
    widened.inputs.clear();
    for (const shader::SignatureElement& element :
         state_.pipeline->desc().pixelShader->program().inputSignature) {
      const auto fed = std::ranges::find_if(pixel.linkage->inputs, [&](const reference::IoComponent& input) {
        return input.reg == element.reg && (element.mask >> input.component & 1) != 0;
      });
      for (uint32_t c = 0; c < 4 && fed != pixel.linkage->inputs.end(); ++c) {
        if ((element.mask >> c & 1) != 0)
          widened.inputs.push_back({fed->reg, c, fed->systemValue, fed->interpolation});
      }
    }
    pixel.linkage = &widened;
    reference::Invocation whole;
    pixel.feed(whole, runSample(pixel));
    return whole.inputs;
  }

  /// The sample on whose behalf the shader has first run: the first that no early test has rejected.
  uint32_t runSample(const reference::Pixel& pixel) const {
    return tests_.empty() ? std::countr_zero(pixel.coverage) : tests_.back().sample;
  }

  void merged(uint32_t sample) override {
    if (story_.fate != Fate::Drawn) story_.sample = sample;
    story_.fate = Fate::Drawn;
  }

  void rasterized(const reference::RasterInput& input) override {
    story_.input = input;
    if (story_.coverage != 0) conclude();
    if (story_.coverage == 0 && !explainMiss(state_, {x, y}, story_)) return;
    keep();
    story_ = {.assembled = story_.assembled};
    tests_.clear();
  }

  void conclude() {
    story_.after = readPixels(*state_.targets, {x, y});
    const auto passed = std::ranges::find(tests_, DepthStencilResult::Passed, &SampleTest::result);
    const bool failed = passed == tests_.end() && !tests_.empty();
    if (story_.fate != Fate::Drawn && !tests_.empty())
      story_.sample = (failed ? tests_.front() : *passed).sample;
    const auto test = std::ranges::find(tests_, story_.sample, &SampleTest::sample);
    if (test != tests_.end()) story_.test = *test;

    if (story_.fate == Fate::Drawn) return;
    if (failed) {
      story_.fate = test->result == DepthStencilResult::FailedDepth ? Fate::FailedDepth : Fate::FailedStencil;
    } else if (story_.discard != nullptr) {
      story_.fate = Fate::Discarded;
    } else if (story_.fate == Fate::NoCoverage && !state_.pipeline->desc().pixelShader) {
      story_.fate = Fate::Drawn;
    }
  }

  /// A full group loses its middle member, so the first and the last are always there.
  void keep() {
    std::vector<PrimitiveStory>& kept = rehearsal_.primitives;
    const Group group = groupOf(story_);
    std::vector<size_t> members;
    for (size_t i = 0; i < kept.size(); ++i) {
      if (groupOf(kept[i]) == group) members.push_back(i);
    }
    if (members.size() == kGroupLimits[static_cast<size_t>(group)]) {
      kept.erase(kept.begin() + members[members.size() / 2]);
      ++rehearsal_.omitted;
    }
    kept.push_back(story_);
  }

  const core::DrawState& state_;
  Rehearsal& rehearsal_;
  PrimitiveStory story_;
  std::vector<SampleTest> tests_;
};

/// Puts the pixel back as it was.
struct Restorer {
  const core::RenderTargets& targets;
  Point pixel;
  TargetPixels before;

  ~Restorer() {
    for (size_t slot = 0; slot < before.size(); ++slot)
      writePixel(targetIn(targets, slot), pixel, before[slot]);
  }
};

}  // namespace

const core::TargetView& targetIn(const core::RenderTargets& targets, size_t slot) {
  return slot == kDepthSlot ? targets.depthStencil : targets.colors[slot];
}

TargetPixels readPixels(const core::RenderTargets& targets, Point pixel) {
  TargetPixels pixels;
  for (size_t slot = 0; slot < pixels.size(); ++slot) {
    if (contains(targetIn(targets, slot), pixel)) pixels[slot] = readPixel(targetIn(targets, slot), pixel);
  }
  return pixels;
}

Rehearsal rehearse(const core::Draw& draw, Point pixel) {
  const core::RenderTargets& targets = *draw.state->targets;
  Rehearsal rehearsal = {.before = readPixels(targets, pixel)};
  const Restorer restorer = {targets, pixel, rehearsal.before};
  Witness witness(*draw.state, pixel, rehearsal);
  pipeline::Counters uncounted;
  reference::draw(draw, uncounted, &witness);
  rehearsal.predicted = readPixels(targets, pixel);
  return rehearsal;
}

}  // namespace weft::inspect
