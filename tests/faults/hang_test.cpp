// Endless shaders, and WEFT_TIMEOUT. What follows the hang of a GPU is in tests/gpu.
#include <unistd.h>

#include <future>

#include "faults/fixture.h"

namespace weft::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

constexpr const char* kShort = "0.01";
/// Counting to this takes longer than the shortest timeout on any processor.
constexpr uint32_t kLongCount = 60'000'000;

class Hang : public ProgramTest {};
WEFT_IN_BOTH_APIS(Hang, kHostAdapters);

TEST_P(Hang, EveryEndlessLoopEndsAndANewDeviceWorks) {
  const std::pair<Loop, const char*> loops[] = {
      {Loop::Vertex, "A vertex shader"},     {Loop::ControlPoint, "A hull shader"},
      {Loop::Patch, "A hull shader"},        {Loop::Domain, "A domain shader"},
      {Loop::Geometry, "A geometry shader"}, {Loop::Pixel, "A pixel shader"},
      {Loop::Compute, "A compute shader"},   {Loop::Barrier, "A compute shader"},
      {Loop::Nested, "A compute shader"}};
  for (const auto& [loop, culprit] : loops) {
    SCOPED_TRACE(static_cast<int>(loop));
    const Variable timeout("WEFT_TIMEOUT", kShort);
    const Messages messages;
    const Outcome outcome =
        runProgram(api(), Scene::looping(loop, loop == Loop::Nested ? UINT32_MAX : Scene::kEndless));
    EXPECT_EQ(outcome.result, DXGI_ERROR_DEVICE_REMOVED);
    EXPECT_EQ(outcome.reason, DXGI_ERROR_DEVICE_HUNG);
    EXPECT_THAT(messages.text(), AllOf(HasSubstr(culprit), HasSubstr("0.01 s"), HasSubstr("WEFT_TIMEOUT")));
  }
  EXPECT_TRUE(works());
}

TEST_P(Hang, LoopsThatEndAreLeftAlone) {
  // The CPU adapter looks at its clock several times in each of these.
  const uint32_t count = adapter() == Adapter::Cpu ? 100'000 : 100;
  for (const Loop loop : {Loop::Vertex, Loop::ControlPoint, Loop::Patch, Loop::Domain, Loop::Geometry,
                          Loop::Pixel, Loop::Compute, Loop::Barrier})
    EXPECT_TRUE(works(Scene::looping(loop, count))) << static_cast<int>(loop);
  EXPECT_TRUE(works(Scene::looping(Loop::Nested, adapter() == Adapter::Cpu ? 50 : 5)));
}

TEST_P(Hang, ReleasingTheDeviceDoesNotWaitForEver) {
  const Variable timeout("WEFT_TIMEOUT", kShort);
  const Messages messages;
  const Scene scene = Scene::looping(Loop::Compute, Scene::kEndless);
  if (api() == Api::Direct3D11) {
    Program11 program;
    ASSERT_EQ(program.create(scene), S_OK);
    ASSERT_EQ(program.draw(scene), S_OK);
    program.context->Flush();
  } else {
    Program12 program;
    ASSERT_EQ(program.create(scene), S_OK);
    ASSERT_EQ(program.draw(scene), S_OK);
  }
  EXPECT_THAT(messages.text(), HasSubstr("A compute shader"));
}

// Nothing can stop the shader, so it runs in a process of its own, and never on a real GPU.
TEST(HangOfLavapipe, EndsTheWaitAndTheRelease) {
  if (!onLavapipe()) GTEST_SKIP() << "It needs WEFT_ADAPTER=gpu and lavapipe.";
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const Variable timeout("WEFT_TIMEOUT", "0.5");
  const Scene scene = Scene::looping(Loop::Compute, Scene::kEndless);
  for (const Api api : kApis) {
    EXPECT_EXIT(_exit(runProgram(api, scene).reason == DXGI_ERROR_DEVICE_HUNG ? 0 : 1),
                testing::ExitedWithCode(0), "WEFT_TIMEOUT");
  }
}

class Setting : public ProgramTest {};
WEFT_IN_BOTH_APIS(Setting, std::vector{Adapter::Cpu});

TEST_P(Setting, OffAndTheApisOwnFlagLetWorkRun) {
  Scene scene = Scene::looping(Loop::Compute, kLongCount);
  {
    const Variable timeout("WEFT_TIMEOUT", "off");
    EXPECT_TRUE(works(scene));
  }
  const Variable timeout("WEFT_TIMEOUT", "0.001");
  const Messages messages;
  EXPECT_EQ(runProgram(api(), scene).reason, DXGI_ERROR_DEVICE_HUNG);
  scene.timesOut = false;
  EXPECT_TRUE(works(scene));
}

TEST_P(Setting, ABadValueIsRefusedByName) {
  for (const std::string value : {"0", "-1", "2s", " 2", "1,5", "nan", "inf", "1e9", "1e999", "never"}) {
    const Variable timeout("WEFT_TIMEOUT", value.c_str());
    const Messages messages;
    EXPECT_EQ(runProgram(api(), {}).result, E_INVALIDARG) << value;
    EXPECT_THAT(messages.text(), HasSubstr("WEFT_TIMEOUT is \"" + value + "\""));
  }
}

class Afterwards : public testing::TestWithParam<Adapter> {
 protected:
  Afterwards() { scene.window = testWindow(); }

  const Variable choice{"WEFT_ADAPTER", settingOf(GetParam())};
  const Variable timeout{"WEFT_TIMEOUT", kShort};
  const Messages messages;
  Scene scene = Scene::looping(Loop::Pixel, Scene::kEndless);
  Frame frame;
};
INSTANTIATE_TEST_SUITE_P(On, Afterwards, testing::ValuesIn(kHostAdapters), testing::PrintToStringParamName());

TEST_P(Afterwards, Direct3D11SaysSoAtEveryTurn) {
  Program11 program, bystander;
  ASSERT_EQ(bystander.create({}), S_OK);
  ASSERT_EQ(program.create(scene), S_OK);
  ASSERT_EQ(program.draw(scene), S_OK);
  HRESULT polled = S_FALSE;
  UINT64 count = 0;
  while (polled == S_FALSE) polled = program.context->GetData(program.samples.Get(), &count, sizeof count, 0);
  EXPECT_EQ(polled, DXGI_ERROR_DEVICE_REMOVED);
  EXPECT_NE(program.context->GetData(program.done.Get(), nullptr, 0, 0), S_FALSE);
  EXPECT_EQ(program.read(frame), DXGI_ERROR_DEVICE_REMOVED);
  EXPECT_EQ(program.chain->Present(0, 0), DXGI_ERROR_DEVICE_REMOVED);
  EXPECT_EQ(program.device->GetDeviceRemovedReason(), DXGI_ERROR_DEVICE_HUNG);

  EXPECT_EQ(bystander.draw({}), S_OK);
  EXPECT_EQ(bystander.read(frame), S_OK);
  EXPECT_TRUE(isRight(frame, {}));
}

TEST_P(Afterwards, Direct3D12WakesEveryWaiter) {
  Program12 program;
  ASSERT_EQ(program.create(scene), S_OK);
  ComPtr<ID3D12CommandQueue> held;
  ComPtr<ID3D12Fence> never;
  const D3D12_COMMAND_QUEUE_DESC desc = {};
  ASSERT_EQ(program.device->CreateCommandQueue(&desc, IID_PPV_ARGS(&held)), S_OK);
  ASSERT_EQ(program.device->CreateFence(0, D3D12_FENCE_FLAG_NONE, IID_PPV_ARGS(&never)), S_OK);
  ASSERT_EQ(held->Wait(never.Get(), 1), S_OK);
  // This is how programs ask to hear of a removal.
  auto removal =
      std::async(std::launch::async, [&] { return never->SetEventOnCompletion(UINT64_MAX, nullptr); });

  ASSERT_EQ(program.draw(scene), S_OK);
  EXPECT_EQ(program.read(frame), DXGI_ERROR_DEVICE_REMOVED);
  EXPECT_EQ(removal.get(), S_OK);
  EXPECT_EQ(never->GetCompletedValue(), UINT64_MAX);
  EXPECT_EQ(program.fence->SetEventOnCompletion(100, nullptr), S_OK);
  EXPECT_EQ(program.chain->Present(0, 0), DXGI_ERROR_DEVICE_REMOVED);
  EXPECT_EQ(program.device->GetDeviceRemovedReason(), DXGI_ERROR_DEVICE_HUNG);
}

}  // namespace
}  // namespace weft::test
