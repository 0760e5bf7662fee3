// Which samples may be taken ahead of their shader.
#include "cpu/shader/early_samples.h"

#include <gmock/gmock.h>

#include "shader/test_assembler.h"

namespace weft::cpu {
namespace {

using testing::ElementsAre;

std::vector<ptrdiff_t> earlyIn(const std::string& listing) {
  const shader::Program program = shader::test::assemble(listing);
  std::vector<ptrdiff_t> positions;
  for (const shader::Instruction* each : findEarlySamples(program))
    positions.push_back(each - program.instructions.data());
  return positions;
}

TEST(EarlySamples, NoneDependsOnAResource) {
  EXPECT_THAT(
      earlyIn("sample r0, v0, t0, s0; add r1, r0, v0; sample r2, r1, t0, s0; sample r3, v1, t0, s0; ret"),
      ElementsAre(0, 3));
  EXPECT_THAT(earlyIn("ld r0, v0, t0; mov r1, cb0[r0.x]; sample r2, r1, t0, s0; ret"), ElementsAre());
  EXPECT_THAT(earlyIn("sample r0, v0, t0, s0; mov x0[1], r0; mov r1, x0[1]; sample r2, r1, t0, s0; ret"),
              ElementsAre(0));
}

TEST(EarlySamples, NoneDependsOnAnAtomicOperationOrAnEvaluatedInput) {
  EXPECT_THAT(earlyIn("imm_atomic_alloc r0.x, t1; sample r1, r0, t0, s0; sample r2, v0, t0, s0; ret"),
              ElementsAre(2));
  EXPECT_THAT(earlyIn("eval_centroid r0, v0; sample r1, r0, t0, s0; ret"), ElementsAre());
}

TEST(EarlySamples, OverwrittenComponentsNoLongerDepend) {
  EXPECT_THAT(earlyIn("sample r0, v0, t0, s0; mov r0.xy, v1; sample r1, r0.xyxx, t0, s0; sample r2, r0.zwzz, "
                      "t0, s0; ret"),
              ElementsAre(0, 2));
}

TEST(EarlySamples, NoneFollowsControlFlow) {
  EXPECT_THAT(
      earlyIn("sample r0, v0, t0, s0; if_nz v1.x; sample r1, v0, t0, s0; endif; sample r2, v0, t0, s0; ret"),
      ElementsAre(0));
}

TEST(EarlySamples, MayFollowADiscard) {
  EXPECT_THAT(earlyIn("sample r0, v0, t0, s0; discard_nz r0.w; sample r1, v1, t0, s0; ret"),
              ElementsAre(0, 2));
}

TEST(EarlySamples, MayChooseTheirDescriptorsByConstantsButNotByInputs) {
  const shader::Program program = shader::test::assemble(
      "iadd r0.x, cb0[0][1].x, l(1); ftou r0.y, v1.x; sample r1, v0, t0[r0.y], s0[0]; sample r2, v0, "
      "t0[r0.x], s0[0];"
      "sample r3, v0, t0[0], s0[r0.y]; ret");
  EXPECT_EQ(findEarlySamples(program), std::vector{&program.instructions[3]});
}

}  // namespace
}  // namespace weft::cpu
