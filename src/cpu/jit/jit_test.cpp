#include <gmock/gmock.h>

#include <cmath>
#include <limits>
#include <numeric>

#include "base/error.h"
#include "cpu/jit/compiler.h"
#include "cpu/jit/control.h"
#include "cpu/jit/math.h"

namespace weft::cpu::jit {
namespace {

using testing::ElementsAre;

class EveryWidth : public testing::TestWithParam<uint32_t> {};
INSTANTIATE_TEST_SUITE_P(Jit, EveryWidth, testing::Values(4, 8, 16));

TEST_P(EveryWidth, ScalarsAndLiteralsMeetVectors) {
  const uint32_t width = GetParam();
  using Function = void(float*, float);
  const Routine routine = compile<Function>("test", [&](Ptr<float> data, Float scale) {
    const Float x = data.load(width);
    data.store(select(x < 2.0F, floor(x * scale), mulAdd(x, scale, 1.0F)));
  });
  std::vector<float> data(width);
  std::iota(data.begin(), data.end(), 0.0F);
  routine.entry<Function>()(data.data(), 2.5F);
  for (uint32_t i = 0; i < width; ++i) EXPECT_EQ(data[i], i < 2 ? std::floor(i * 2.5F) : i * 2.5F + 1);
}

TEST_P(EveryWidth, LanesWithFewPossibleValuesMakeTheRightAddresses) {
  const uint32_t width = GetParam();
  using Function = void(float*, int32_t);
  const Routine routine = compile<Function>("test", [&](Ptr<float> data, Int count) {
    const UInt moved = to<UInt>(laneIndices(width) < count);
    for (const UInt& offset : scalars((as<UInt>(laneIndices(width)) * 7 + moved) * 8))
      (data + offset).store(Float(1.0F));
  });
  std::vector<float> data(56 * width);
  std::vector<float> expected = data;
  for (uint32_t lane = 0; lane < width; ++lane) expected[56 * lane + (lane < 3 ? 8 : 0)] = 1;
  routine.entry<Function>()(data.data(), 3);
  EXPECT_EQ(data, expected);
}

TEST_P(EveryWidth, ConversionsRoundToEvenAndSurviveAnyValue) {
  const uint32_t width = GetParam();
  using Function = void(const float*, int32_t*, int32_t*);
  const Routine routine =
      compile<Function>("test", [&](Ptr<const float> in, Ptr<int32_t> round, Ptr<int32_t> cut) {
        round.store(roundToInt(in.load(width)));
        cut.store(truncateToInt(in.load(width)));
      });
  std::vector<float> in(width, 3.5F);
  in[1] = 2.5F;
  in[2] = std::numeric_limits<float>::quiet_NaN();
  std::vector<int32_t> round(width);
  std::vector<int32_t> cut(width);
  routine.entry<Function>()(in.data(), round.data(), cut.data());
  EXPECT_THAT((std::array{round[1], round[2], round.back()}), ElementsAre(2, INT32_MIN, 4));
  EXPECT_THAT((std::array{cut[0], cut[1], cut[2], cut.back()}), ElementsAre(3, 2, INT32_MIN, 3));
}

TEST_P(EveryWidth, RoutinesPassVectorsToEachOther) {
  const uint32_t width = GetParam();
  const Type vector = {Element::Float, width};
  const Signature signature = {{vector, vector, vector, vector}, {vector, vector, vector, vector}};
  const Routine callee = compile("callee", signature, [](std::span<const Handle> in) {
    const auto out =
        transposeQuads({Float::wrap(in[0]), Float::wrap(in[1]), Float::wrap(in[2]), Float::wrap(in[3])});
    returnValues(std::array{out[0].handle(), out[1].handle(), out[2].handle(), out[3].handle()});
  });
  using Function = void(const void*, float*);
  const Routine caller = compile<Function>("caller", [&](Ptr<const void> function, Ptr<float> data) {
    std::array<Handle, 4> rows = {};
    for (uint32_t row = 0; row < 4; ++row) rows[row] = (data + row * width).load(width).handle();
    const std::vector<Handle> columns = ir::call(signature, function.handle(), rows);
    for (uint32_t row = 0; row < 4; ++row) (data + row * width).store(Float::wrap(columns[row]));
  });
  std::vector<float> data(4 * width);
  std::iota(data.begin(), data.end(), 0.0F);
  caller.entry<Function>()(callee.address(), data.data());
  for (uint32_t row = 0; row < 4; ++row) {
    for (uint32_t lane = 0; lane < width; ++lane) {
      EXPECT_EQ(data[row * width + lane], (lane & 3) * width + (lane & ~3U) + row);
    }
  }
}

struct Table {
  int32_t count;
  std::array<int32_t, 4> order;
  const int32_t* values;
  int32_t (*twice)(int32_t);
};

TEST(Jit, LoopsOverMembersAndCallsBack) {
  using Function = int32_t(const Table*);
  const Routine routine = compile<Function>("test", [](Ptr<const Table> table) {
    const Int picked = gather(table[&Table::values].load(), table[&Table::order].load(4));
    const Variable sum(Int(0));
    forLoop(0, table[&Table::count].load(), 1, [&](Int i) {
      ifElse(
          picked[i] > 15, [&] { sum.set(sum.get() + call(table[&Table::twice].load(), picked[i])); },
          [&] { sum.set(sum.get() - to<Int>(any(picked == 40))); });
    });
    returnValues(std::array{sum.get().handle()});
  });
  const int32_t values[] = {10, 20, 30, 40};
  const Table table = {3, {3, 0, 1, 2}, values, [](int32_t x) { return 2 * x; }};
  EXPECT_EQ(routine.entry<Function>()(&table), 80 - 1 + 40);
}

TEST(Jit, MixedLaneCountsAreAnError) {
  const auto body = [](Ptr<float> data) { data.store(data.load(4) + data.load(8)); };
  EXPECT_THROW(compile<void(float*)>("test", body), Error);
}

}  // namespace
}  // namespace weft::cpu::jit
