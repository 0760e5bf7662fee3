// Random sequences of valid and invalid calls, held against a simple model of Direct3D 11.
#include <gtest/gtest.h>

#include "random_calls/getters.h"
#include "random_calls/objects.h"
#include "random_calls/views.h"
#include "random_calls/work.h"

namespace weft::test::calls {
namespace {

void checkSomeResource(World& world, Context&) {
  if (world.immediate().isPredicated()) return;
  if (Object* resource = world.find([](const Object& each) { return each.resource == &each; }))
    readBack(world, *resource);
}

struct Step {
  void (*take)(World&, Context&);
  uint32_t weight;
};

constexpr Step kSteps[] = {{createBuffer, 4},
                           {createTexture, 6},
                           {createAnyView, 10},
                           {createAnyShader, 1},
                           {createStreamingShader, 1},
                           {createLayout, 1},
                           {createSampler, 1},
                           {createBlendState, 1},
                           {createDepthState, 1},
                           {createRasterizerState, 1},
                           {createQuery, 1},
                           {createContextState, 1},
                           {askSupport, 1},
                           {nameObject, 2},
                           {releaseObject, 8},
                           {useScene, 5},
                           {setAnyShader, 3},
                           {setConstants, 3},
                           {setResources, 6},
                           {setSamplers, 2},
                           {setAnyVertexBuffers, 3},
                           {setIndexBuffer, 2},
                           {setLayout, 1},
                           {setAnyTopology, 2},
                           {setStates, 2},
                           {setViewports, 2},
                           {setAnyOutputs, 5},
                           {setComputeUnordered, 3},
                           {setStreams, 2},
                           {updateAny, 8},
                           {copyRegion, 10},
                           {copyResource, 3},
                           {copyCount, 1},
                           {mapResource, 6},
                           {clearView, 6},
                           {resolve, 2},
                           {generateMips, 2},
                           {setMinLod, 1},
                           {discard, 1},
                           {draw, 18},
                           {drawAuto, 1},
                           {dispatch, 4},
                           {workIndirectly, 4},
                           {issueQuery, 4},
                           {readQuery, 2},
                           {setAnyPredicate, 2},
                           {finishList, 4},
                           {executeList, 4},
                           {swapState, 1},
                           {clearState, 1},
                           {flush, 1},
                           {checkGetters, 8},
                           {checkSomeResource, 8}};

void takeSteps(World& world, uint32_t count) {
  std::vector<const Step*> lots;
  for (const Step& step : kSteps) lots.insert(lots.end(), step.weight, &step);
  Context* context = &world.immediate();
  for (uint32_t i = 0; i < count; ++i) {
    if (world.random.oneIn(12)) context = &world.contexts[world.random.pick({0, 0, 0, 0, 1, 2})];
    lots[world.random.below(lots.size())]->take(world, *context);
  }
}

/// Gives the current device objects of every kind, by calls that keep to the rules.
void stock(World& world, uint32_t resources, uint32_t others) {
  world.calm = true;
  for (uint32_t i = 0; i < resources; ++i) {
    Object* resource = createResource(world, i % 2 == 0 ? plausibleBuffer(world) : plausibleTexture(world));
    for (const UINT bind : kViewBinds) {
      if (resource && (resource->shape.bind & bind)) createView(world, bind, resource);
    }
  }
  for (const Program& program : programs()) createShader(world, program);
  for (uint32_t i = 0; i < others; ++i) {
    for (const auto step : {createStreamingShader, createLayout, createSampler, createBlendState,
                            createDepthState, createRasterizerState, createQuery, createQuery})
      step(world, world.immediate());
  }
  createContextState(world, world.immediate());
  world.calm = false;
}

void checkStillDraws(World& world) {
  Renderer& renderer = *world.renderer;
  clearState(world, world.immediate());
  world.call(Verdict::Valid, "draw a picture", [&] {
    renderer.useTarget(4, 4);
    renderer.useStandardPipeline();
    renderer.draw({renderer.at(0, 0), renderer.at(4, 0), renderer.at(0, 4)});
    // The diagonal's centres lie on a right edge.
    require(renderer.picture() == "111. 11.. 1... ....", "the device still draws a right picture");
  });
  clearState(world, world.immediate());
  require(renderer.device->GetDeviceRemovedReason() == S_OK, "the device is not removed");
}

/// Releases everything in any order, while some of it is bound, queued or being recorded.
void checkReleases(World& world) {
  ComPtr<ID3D11Device> device = world.renderer->device;
  world.renderer.reset();
  world.infoQueue.Reset();
  while (!world.held.empty()) {
    if (world.random.oneIn(40)) world.contexts[world.random.below(world.contexts.size())].api.Reset();
    world.release(*world.held[world.random.below(world.held.size())]);
  }
  for (Context& context : world.contexts) context.api.Reset();
  require(device.Detach()->Release() == 0, "the device has no references left");
}

void run(World& world) {
  chooseHabits(world);
  ID3D11Device* own = std::exchange(world.device, world.other.device.Get());
  stock(world, 8, 1);
  world.device = own;
  stock(world, 30, 2);

  // No call names the canary, which lies among the other resources.
  world.calm = true;
  Object& canary = *createResource(world, {.size = {240, 1, 1}, .bind = D3D11_BIND_VERTEX_BUFFER});
  const ComPtr<IUnknown> kept = canary.pointer;
  std::erase(world.held, &canary);
  canary.pointer->Release();
  world.calm = false;

  takeSteps(world, 400);
  for (Context& context : world.contexts) checkGetters(world, context);
  checkStillDraws(world);
  readBack(world, canary);
  for (Object* object : world.held) {
    if (object->resource == object && !object->foreign) readBack(world, *object);
  }
  takeSteps(world, 40);
}

class RandomCalls : public testing::TestWithParam<Adapter> {};
INSTANTIATE_TEST_SUITE_P(On, RandomCalls, testing::ValuesIn(testedAdapters()),
                         testing::PrintToStringParamName());

TEST_P(RandomCalls, AgreeWithTheModel) {
  Tally tally;
  for (const uint32_t seed : seeds(GetParam() == Adapter::Reference ? 16 : 4)) {
    Transcript transcript(seed);
    try {
      World world(GetParam(), seed, transcript, tally);
      run(world);
      checkReleases(world);
    } catch (const std::runtime_error& error) {
      ADD_FAILURE() << transcript.text() << "Seed " << seed << ": " << error.what();
    }
  }

  // The test means little if most calls are refused, or none is.
  for (const auto& [name, share] : tally) RecordProperty(name, spell("", share.done, share.tried));
  for (const char* name : {"CreateBuffer", "CreateTexture", "CreateShaderResourceView", "UpdateSubresource1",
                           "CopySubresourceRegion1", "Map", "draws that ran"}) {
    const Share& share = tally[name];
    if (share.tried < 40) continue;
    // Debian's lavapipe lacks some calls, so its few seeds make other sequences.
    EXPECT_GT(share.done, onLavapipe() ? share.tried / 4 : share.tried * 2 / 5) << name;
    EXPECT_LT(share.done, share.tried) << name;
  }
}

}  // namespace
}  // namespace weft::test::calls
