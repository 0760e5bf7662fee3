// The fixture that runs a test in each API on each adapter.
#pragma once

#include <gmock/gmock.h>

#include <tuple>

#include "faults/program.h"

namespace weft::test {

constexpr Adapter kHostAdapters[] = {Adapter::Reference, Adapter::Cpu};

class ProgramTest : public testing::TestWithParam<std::tuple<Api, Adapter>> {
 protected:
  static Api api() { return std::get<Api>(GetParam()); }
  static Adapter adapter() { return std::get<Adapter>(GetParam()); }

  /// Fails unless the whole program succeeds, and draws what it should.
  static testing::AssertionResult works(const Scene& scene = {}) {
    const Outcome outcome = runProgram(api(), scene);
    if (outcome.result == S_OK && outcome.reason == S_OK && isRight(outcome.frame, scene))
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << "result " << outcome.result << ", reason " << outcome.reason
                                       << ", first pixel " << testing::PrintToString(outcome.frame[0]);
  }

 private:
  const Variable choice_{"WEFT_ADAPTER", settingOf(adapter())};
};

inline std::string nameOfProgram(const testing::TestParamInfo<ProgramTest::ParamType>& info) {
  return testing::PrintToString(std::get<Api>(info.param)) +
         testing::PrintToString(std::get<Adapter>(info.param));
}

}  // namespace weft::test

/// Makes each TEST_P of `Suite` run as On/Suite.Name/Direct3D11Cpu and so on. `adapters` is a vector or an
/// array.
#define WEFT_IN_BOTH_APIS(Suite, adapters) \
  INSTANTIATE_TEST_SUITE_P(                \
      On, Suite, testing::Combine(testing::ValuesIn(kApis), testing::ValuesIn(adapters)), nameOfProgram)
