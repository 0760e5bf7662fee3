// Random draws, dispatches, queries and command lists.
#pragma once

#include "binding.h"
#include "transfers.h"

namespace weft::test::calls {

/// Binds a pipeline whose parts fit together, for later calls to draw with and to disturb.
inline void useScene(World& world, Context& context) {
  Random& random = world.random;
  const bool calm = std::exchange(world.calm, true);
  const bool tessellated = random.oneIn(6);
  const bool streamed = random.oneIn(4);
  const bool used[kStageCount] = {
      true, tessellated, tessellated, streamed || random.oneIn(8), !random.oneIn(12), true};
  for (UINT stage = 0; stage < kStageCount; ++stage)
    setShader(world, context, stage, used[stage] ? world.choose(static_cast<Kind>(stage)) : nullptr);
  setTopology(world, context,
              tessellated ? UINT{D3D11_PRIMITIVE_TOPOLOGY_3_CONTROL_POINT_PATCHLIST}
                          : D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST + random.below(2));
  setAnyOutputs(world, context);
  setComputeUnordered(world, context);
  if (streamed) setStreams(world, context);
  setVertexBuffers(
      world, context,
      {{Table::VertexBuffers},
       {world.chooseBuffer(D3D11_BIND_VERTEX_BUFFER), world.chooseBuffer(D3D11_BIND_VERTEX_BUFFER)}});
  for (const auto step : {setIndexBuffer, setLayout, setStates, setViewports, setConstants, setSamplers,
                          setResources, setResources, setResources})
    step(world, context);
  world.calm = calm;
}

/// Makes a draw or dispatch, which may write whatever its outputs view, and nothing else.
inline void work(World& world, Context& context, const std::string& text, const std::function<void()>& body) {
  const bool compute = text.starts_with("Dispatch");
  bool bounded = compute;
  for (const auto& [slot, binding] : context.bindings.slots) {
    if (slot.table < Table::Targets || (slot.table == Table::ComputeUnordered) != compute) continue;
    bounded |= slot.table <= Table::Depth;
    // A view of depth that is all read-only writes nothing.
    if (binding.object->part.planes != 0) affectPart(context, Verdict::Valid, binding.object);
  }
  // With no target, a huge viewport would be a quarter of a billion pixels. A GPU reports one from its queue,
  // which would pass for a complaint about a later call.
  const auto isHuge = [](const D3D11_VIEWPORT& viewport) {
    return std::max(viewport.Width, viewport.Height) > 100;
  };
  if ((!bounded || world.adapter == Adapter::Gpu) && std::ranges::any_of(context.bindings.viewports, isHuge))
    return;

  // Only some are counted, because a query parts a draw from its neighbours.
  ComPtr<ID3D11Query> statistics;
  if (!context.deferred && world.random.oneIn(3)) {
    const D3D11_QUERY_DESC desc = {D3D11_QUERY_PIPELINE_STATISTICS};
    check(world.device->CreateQuery(&desc, &statistics));
    context.api->Begin(statistics.Get());
  }
  world.call(context.name + text, body);
  if (!statistics) return;
  context.api->End(statistics.Get());
  D3D11_QUERY_DATA_PIPELINE_STATISTICS counts{};
  HRESULT result = S_FALSE;
  while (result == S_FALSE) result = context.api->GetData(statistics.Get(), &counts, sizeof counts, 0);
  check(result);
  world.count(compute ? "dispatches that ran" : "draws that ran",
              counts.CSInvocations + counts.IAPrimitives != 0);
  if (!compute) world.count("draws that shaded pixels", counts.PSInvocations != 0);
}

/// Counts are small, since a large one is valid and takes long. Where they start is anywhere.
inline std::array<UINT, 5> randomDrawArguments(World& world) {
  Random& random = world.random;
  std::array<UINT, 5> arguments = {random.pick({3U, 6U, 12U, random.below(40)}),
                                   random.pick({1U, 1U, 1U, 3U})};
  for (size_t i = 2; i < arguments.size(); ++i) arguments[i] = world.orWild(random.pick({0U, 0U, 1U, 3U}));
  if (world.wild()) {
    const uint32_t absent = random.below(2);
    arguments[absent] = 0;
    arguments[1 - absent] = random.wildNumber();
  }
  return arguments;
}

inline Triple randomGroups(World& world) {
  Triple groups = {1 + world.random.below(4), 1 + world.random.below(2), 1};
  if (world.wild()) groups[world.random.below(3)] = world.random.pick({0U, 0x10000U, ~0U});
  return groups;
}

inline void draw(World& world, Context& context) {
  if (!context.bindings.at({Table::Shader}) && !world.wild()) useScene(world, context);
  const std::array<UINT, 5> a = randomDrawArguments(world);
  const auto base = static_cast<INT>(a[3]);
  Api& api = *context.api.Get();
  switch (a[1] == 1 ? world.random.below(4) : world.random.below(2)) {
    case 0:
      return work(world, context, spell("DrawInstanced", a),
                  [&] { api.DrawInstanced(a[0], a[1], a[2], a[4]); });
    case 1:
      return work(world, context, spell("DrawIndexedInstanced", a),
                  [&] { api.DrawIndexedInstanced(a[0], a[1], a[2], base, a[4]); });
    case 2: return work(world, context, spell("Draw", a), [&] { api.Draw(a[0], a[2]); });
    default: return work(world, context, spell("DrawIndexed", a), [&] { api.DrawIndexed(a[0], a[2], base); });
  }
}

inline void drawAuto(World& world, Context& context) {
  Object* buffer = world.chooseBuffer(D3D11_BIND_STREAM_OUTPUT);
  if (!world.wild()) {
    setRun(world, context, "SOSetTargets", {{Table::Streams}, {}}, false, 0,
           [](Api& api) { api.SOSetTargets(0, nullptr, nullptr); });
    setVertexBuffers(world, context, {{Table::VertexBuffers}, {buffer}});
  }
  work(world, context, "DrawAuto()", [&] { context.api->DrawAuto(); });
}

inline void dispatch(World& world, Context& context) {
  if (!context.bindings.at({Table::Shader}) && !world.wild()) useScene(world, context);
  const Triple groups = randomGroups(world);
  work(world, context, spell("Dispatch", groups),
       [&] { context.api->Dispatch(groups[0], groups[1], groups[2]); });
}

inline void workIndirectly(World& world, Context& context) {
  const auto holdsArguments = [](const Object& each) {
    return (each.shape.misc & D3D11_RESOURCE_MISC_DRAWINDIRECT_ARGS) != 0;
  };
  Object* buffer = world.choose(Kind::Buffer, holdsArguments);
  const uint32_t form = world.random.below(3);
  std::vector<UINT> words;
  if (form == 0) std::ranges::copy(randomGroups(world), std::back_inserter(words));
  if (form != 0) std::ranges::copy_n(randomDrawArguments(world).begin(), 3 + form, std::back_inserter(words));
  const UINT bytes = words.size() * sizeof(UINT);
  const UINT size = buffer ? buffer->shape.size[0] : 0;
  const UINT offset = 4 * world.index((size - std::min(size, bytes)) / 4 + 1) + world.wild();
  if (isUsable(buffer) && holdsArguments(*buffer) && uint64_t{offset} + bytes <= size) {
    // What the buffer holds could be a draw that takes hours.
    if (buffer->shape.usage != D3D11_USAGE_DEFAULT) return;
    update(world, context, buffer, 0, D3D11_BOX{offset, 0, 0, offset + bytes, 1, 1}, 0, words);
  }
  constexpr const char* kNames[] = {"DispatchIndirect", "DrawInstancedIndirect",
                                    "DrawIndexedInstancedIndirect"};
  constexpr std::array kCalls = {&Api::DispatchIndirect, &Api::DrawInstancedIndirect,
                                 &Api::DrawIndexedInstancedIndirect};
  work(world, context, spell(kNames[form], buffer, offset, words),
       [&] { (context.api.Get()->*kCalls[form])(as<ID3D11Buffer>(buffer), offset); });
}

inline bool isPredicate(const Object& query) {
  return query.query.Query >= D3D11_QUERY_OCCLUSION_PREDICATE && query.query.Query % 2 == 1;
}

inline void issueQuery(World& world, Context& context) {
  const bool begins = world.random.oneIn(2);
  const auto hasBeginning = [](const Object& each) {
    return each.query.Query != D3D11_QUERY_EVENT && each.query.Query != D3D11_QUERY_TIMESTAMP;
  };
  Object* query = world.choose(Kind::Query, [&](const Object& each) {
    return begins ? hasBeginning(each) : context.openQueries.empty() || context.openQueries.contains(&each);
  });
  const bool invalid = !isUsable(query) || query == context.bindings.at({Table::Predicate}) ||
                       (begins && !hasBeginning(*query));
  const bool accepted =
      world.call(invalidIf(invalid), context.name + spell(begins ? "Begin" : "End", query),
                 [&] { (context.api.Get()->*(begins ? &Api::Begin : &Api::End))(as<ID3D11Query>(query)); });
  if (!accepted) return;
  if (begins) context.openQueries.insert(query);
  if (!begins) context.openQueries.erase(query);
  // Finishing a list ends its open queries.
  context.recording.queries.insert(query);
  if (!context.deferred) query->issued = !begins;
}

inline void readQuery(World& world, Context& context) {
  const Object* query = world.choose(Kind::Query, [](const Object& each) { return each.issued; });
  const UINT needed = query ? as<ID3D11Query>(query)->GetDataSize() : 0;
  const UINT size = world.orWild(needed);
  std::vector<uint8_t> data(needed);
  Verdict verdict = invalidIf(context.deferred || !isUsable(query) || (size != 0 && size != needed) ||
                              query->query.MiscFlags != 0);
  // A command list may have issued it.
  if (verdict == Verdict::Valid && !query->issued)
    verdict = context.openQueries.contains(query) ? Verdict::Invalid : Verdict::Open;
  HRESULT result = S_FALSE;
  const std::string text = spell("GetData", query, size);
  const bool accepted = world.call(verdict, context.name + text, [&] {
    while (result == S_FALSE) result = context.api->GetData(as<ID3D11Query>(query), data.data(), size, 0);
  });
  require(world.count(text, accepted) == (result == S_OK), "GetData fails just when it says why");
  if (accepted && size != 0 && query->query.Query == D3D11_QUERY_EVENT)
    require(data[0] == TRUE, "an event has happened");
}

inline void setPredicate(World& world, Context& context, Object* predicate) {
  Run run({Table::Predicate}, {predicate});
  const UINT value = run.numbers[0][0] = world.orWild(world.random.below(2));
  const bool invalid = predicate && (!isPredicate(*predicate) || context.openQueries.contains(predicate));
  setRun(world, context, "SetPredication", run, invalid, 0,
         [&](Api& api) { api.SetPredication(as<ID3D11Predicate>(predicate), static_cast<BOOL>(value)); });
}

inline void setAnyPredicate(World& world, Context& context) {
  setPredicate(world, context,
               context.isPredicated() && !world.wild() ? nullptr : world.choose(Kind::Query, isPredicate));
}

inline void finishList(World& world, Context& context) {
  const BOOL keep = world.random.oneIn(2);
  ID3D11CommandList* list = nullptr;
  world.call(invalidIf(!context.deferred), context.name + spell("FinishCommandList", keep),
             [&] { context.api->FinishCommandList(keep, &list); });
  require((list != nullptr) == context.deferred, "just a deferred context makes a list");
  if (!list) return;
  world.add(Kind::CommandList, "list", list).recording = std::exchange(context.recording, {});
  context.openQueries.clear();
  context.discarded.clear();
  if (!keep) context.bindings = {};
}

inline void executeList(World& world, Context& context) {
  // Lists that hold lists grow exponentially.
  constexpr size_t kMostEffects = 100;
  const Object* list = world.choose(Kind::CommandList);
  if (!list && !world.wild()) return finishList(world, world.contexts[1]);
  if (list && context.deferred &&
      context.recording.effects.size() + list->recording.effects.size() > kMostEffects)
    return;
  const BOOL keep = !world.random.oneIn(3);
  const bool invalid = !isUsable(list) || std::ranges::any_of(context.openQueries, [&](const Object* open) {
    return list->recording.queries.contains(open);
  });
  const std::string text = spell("ExecuteCommandList", list, keep);
  // The list's own mistakes are reported now.
  world.call(invalid ? Verdict::Invalid : Verdict::Open, context.name + text,
             [&] { context.api->ExecuteCommandList(as<ID3D11CommandList>(list), keep); });
  if (!world.count(text, !invalid)) return;
  for (const auto& effect : list->recording.effects) context.affect(effect);
  context.recording.queries.insert(list->recording.queries.begin(), list->recording.queries.end());
  context.discarded.clear();
  if (!keep) context.bindings = {};
}

inline void swapState(World& world, Context& context) {
  Object* next = world.choose(Kind::ContextState);
  ID3DDeviceContextState* previous = nullptr;
  const bool accepted = world.call(
      invalidIf(context.deferred || isForeign(next)), context.name + spell("SwapDeviceContextState", next),
      [&] { context.api->SwapDeviceContextState(as<ID3DDeviceContextState>(next), &previous); });
  require((previous != nullptr) == (accepted && next), "a swap gives the state before it");
  if (!previous) return;
  if (world.activeState)
    require(previous == world.activeState->pointer, "the state before is the one that was active");
  if (world.activeState) previous->Release();
  Object& old =
      world.activeState ? *world.activeState : world.add(Kind::ContextState, "contextState", previous);
  old.bindings = context.bindings;
  context.bindings = next->bindings;
  world.activeState = next;
}

inline void clearState(World& world, Context& context) {
  world.call(Verdict::Valid, context.name + "ClearState()", [&] { context.api->ClearState(); });
  context.bindings = {};
}

inline void flush(World& world, Context& context) {
  world.call(Verdict::Valid, context.name + "Flush()", [&] { context.api->Flush(); });
}

}  // namespace weft::test::calls
