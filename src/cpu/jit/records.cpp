#include "cpu/jit/records.h"

#include <algorithm>

#include "cpu/jit/constants.h"
#include "cpu/jit/control.h"
#include "cpu/jit/math.h"
#include "cpu/jit/progression.h"

namespace weft::cpu::jit {
namespace {

constexpr uint32_t kWordBytes = 4;
constexpr uint32_t kQuad = 4;

uint32_t wordsIn(uint32_t bytes) { return (bytes + kWordBytes - 1) / kWordBytes; }

UInt countZeros(std::string_view intrinsic, UInt nonzero) {
  const std::array arguments = {nonzero.handle(), Mask(true).handle()};
  return UInt::wrap(ir::callNamed(intrinsic, {Element::Int32, 1}, arguments));
}

/// For records of at most a word.
UInt loadNarrow(Ptr<uint8_t> address, uint32_t bytes, uint32_t lanes) {
  if (bytes == 1) return to<UInt>(address.load(lanes));
  return bytes == 2 ? to<UInt>(address.cast<uint16_t>().load(lanes)) : address.cast<uint32_t>().load(lanes);
}

void storeNarrow(Ptr<uint8_t> address, UInt values, uint32_t bytes) {
  if (bytes == 1) return address.store(to<Byte>(values));
  if (bytes == 2) return address.cast<uint16_t>().store(to<UShort>(values));
  address.cast<uint32_t>().store(values);
}

/// Gather instructions are slower than plain loads on AMD's processors and on patched Intel ones.
template <typename Bytes>
Record gatherFrom(Ptr<Bytes> base, UInt offsets, uint32_t wordCount) {
  using Word = std::conditional_t<std::is_const_v<Bytes>, const uint32_t, uint32_t>;
  const std::vector<UInt> lanes = scalars(offsets);
  const auto at = [&](uint32_t lane) { return (base + lanes[lane]).template cast<Word>(); };
  Record record;
  if (offsets.isScalar() || wordCount == 1) {
    for (uint32_t i = 0; i < wordCount; ++i)
      record[i] = generate(lanes.size(), [&](int lane) { return (at(lane) + i).load(); });
    return record;
  }
  std::array<Float, kQuad> rows;
  for (uint32_t row = 0; row < kQuad; ++row) {
    rows[row] = generate(lanes.size() / kQuad,
                         [&](int quad) { return as<Float>(at(quad * kQuad + row).load(kQuad)); });
  }
  rows = transposeQuads(rows);
  for (uint32_t i = 0; i < wordCount; ++i) record[i] = as<UInt>(rows[i]);
  return record;
}

void storeNeighbours(Ptr<uint8_t> first, const Record& records, uint32_t bytes, uint32_t lanes) {
  const uint32_t wordCount = wordsIn(bytes);
  const auto word = [&](uint32_t i) { return splat(records[std::min(i, wordCount - 1)], lanes); };
  if (wordCount == 1) return storeNarrow(first, word(0), bytes);
  if (wordCount < kQuad) {
    storeNarrow(first,
                shuffle(join<uint32_t>({word(0), word(1)}), join<uint32_t>({word(2), word(2)}),
                        wordCount * lanes, [&](uint32_t i) { return i % wordCount * lanes + i / wordCount; }),
                kWordBytes);
    return;
  }
  const auto rows =
      transposeQuads({as<Float>(word(0)), as<Float>(word(1)), as<Float>(word(2)), as<Float>(word(3))});
  for (uint32_t lane = 0; lane < lanes; ++lane)
    (first + lane * bytes).cast<float>().store(slice(rows[lane % kQuad], lane / kQuad * kQuad, kQuad));
}

}  // namespace

void forEachLane(Mask lanes, const std::function<void(UInt)>& body) {
  const Variable left(bits(lanes));
  whileLoop([&] { return left.get() != 0; },
            [&] {
              const UInt waiting = left.get();
              left.set(waiting & (waiting - 1));
              body(countZeros("llvm.cttz.i32", waiting));
            });
}

LaneArray::LaneArray(UInt value) {
  if (value.isScalar()) {
    scalar_ = value;
    return;
  }
  data_ = stackArray<uint32_t>(value.lanes());
  data_.store(value);
}

Record either(Mask condition, uint32_t wordCount, uint32_t lanes, const std::function<Record()>& ifTrue,
              const std::function<Record()>& ifFalse) {
  if (isConstant(condition.handle())) return ifTrue();
  std::vector<Variable<uint32_t>> words;
  words.reserve(wordCount);
  for (uint32_t i = 0; i < wordCount; ++i) words.emplace_back(lanes, 0U);
  const auto keep = [&](const Record& record) {
    for (uint32_t i = 0; i < wordCount; ++i) words[i].set(record[i]);
  };
  ifElse(condition, [&] { keep(ifTrue()); }, [&] { keep(ifFalse()); });
  Record result;
  for (uint32_t i = 0; i < wordCount; ++i) result[i] = words[i].get();
  return result;
}

Record gatherWords(Ptr<const uint8_t> base, UInt offsets, uint32_t wordCount) {
  return gatherFrom(base, offsets, wordCount);
}

Record loadRecords(Ptr<uint8_t> base, UInt offsets, Mask valid, uint32_t bytes) {
  const uint32_t wordCount = wordsIn(bytes);
  const auto oneByOne = [&] {
    Record record = gatherFrom(base, select(valid, offsets, 0), wordCount);
    for (uint32_t i = 0; i < wordCount; ++i) record[i] = record[i] & as<UInt>(widen(valid));
    return record;
  };
  const std::optional<Progression> run = asProgression(offsets, bytes);
  if (!run || isConstant(valid.handle()) || bytes == 3 * kWordBytes) return oneByOne();

  const uint32_t lanes = offsets.lanes();
  const auto together = [&]() -> Record {
    const Ptr<uint8_t> first = base + run->first;
    if (wordCount == 1) return {loadNarrow(first, bytes, lanes)};
    if (wordCount == 2) {
      const UInt pairs = loadNarrow(first, kWordBytes, 2 * lanes);
      return {shuffle(pairs, pairs, lanes, [](int lane) { return 2 * lane; }),
              shuffle(pairs, pairs, lanes, [](int lane) { return 2 * lane + 1; })};
    }
    return gatherFrom(first, as<UInt>(laneIndices(lanes)) * bytes, wordCount);
  };
  return either(run->holds & all(valid), wordCount, lanes, together, oneByOne);
}

void scatterRecords(Ptr<uint8_t> base, UInt offsets, Mask lanes, const Record& records, uint32_t bytes) {
  const LaneArray places(offsets);
  const std::vector<LaneArray> words(records.begin(), records.begin() + wordsIn(bytes));
  const auto storeLane = [&](UInt lane) {
    const Ptr<uint8_t> place = base + places[lane];
    for (uint32_t i = 0; i < words.size(); ++i) storeNarrow(place + i * kWordBytes, words[i][lane], bytes);
  };
  if (!offsets.isScalar()) return forEachLane(lanes, storeLane);
  ifThen(any(lanes), [&] { storeLane(31 - countZeros("llvm.ctlz.i32", bits(lanes))); });
}

void storeRecords(Ptr<uint8_t> base, UInt offsets, Mask lanes, const Record& records, uint32_t bytes) {
  const auto oneByOne = [&] { scatterRecords(base, offsets, lanes, records, bytes); };
  const std::optional<Progression> run = asProgression(offsets, bytes);
  if (!run) return oneByOne();
  ifElse(
      run->holds & all(lanes), [&] { storeNeighbours(base + run->first, records, bytes, lanes.lanes()); },
      oneByOne);
}

}  // namespace weft::cpu::jit
