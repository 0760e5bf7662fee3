// The GoogleTest fixture that runs a test once on each adapter.
#pragma once

#include <gtest/gtest.h>

#include "support/renderer.h"

namespace weft::test {

class AdapterTest : public testing::TestWithParam<Adapter>, public Renderer {
 protected:
  AdapterTest() : Renderer(GetParam()) {}
};

/// Succeeds if no component differs by more than `tolerance`. Use it in EXPECT_TRUE.
testing::AssertionResult near(const Float4& actual, const Float4& expected, float tolerance = 1e-5F);

}  // namespace weft::test

/// Makes each TEST_P of `Suite`, a class derived from AdapterTest, run as On/Suite.Name/Reference and so on.
#define WEFT_ON_EVERY_ADAPTER(Suite)                                                   \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::ValuesIn(weft::test::testedAdapters()), \
                           testing::PrintToStringParamName())
