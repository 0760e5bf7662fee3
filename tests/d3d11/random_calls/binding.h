// Random binding calls.
#pragma once

#include "world.h"

namespace weft::test::calls {

using Api = ID3D11DeviceContext1;
using Objects = std::vector<Object*>;

/// A call's six forms, by stage.
#define WEFT_EACH_STAGE(Call)                                                                      \
  std::array {                                                                                     \
    &Api::VS##Call, &Api::HS##Call, &Api::DS##Call, &Api::GS##Call, &Api::PS##Call, &Api::CS##Call \
  }

constexpr UINT slotCount(Table table) {
  switch (table) {
    case Table::Constants: return D3D11_COMMONSHADER_CONSTANT_BUFFER_API_SLOT_COUNT;
    case Table::Resources: return D3D11_COMMONSHADER_INPUT_RESOURCE_SLOT_COUNT;
    case Table::Samplers: return D3D11_COMMONSHADER_SAMPLER_SLOT_COUNT;
    case Table::VertexBuffers: return D3D11_IA_VERTEX_INPUT_RESOURCE_SLOT_COUNT;
    case Table::Targets: return D3D11_SIMULTANEOUS_RENDER_TARGET_COUNT;
    case Table::DrawUnordered:
    case Table::ComputeUnordered: return D3D11_1_UAV_SLOT_COUNT;
    case Table::Streams: return D3D11_SO_BUFFER_SLOT_COUNT;
    default: return 1;
  }
}

/// Some slots of a table and what goes in them. The arrays are short if the count is absurd.
struct Run {
  Slot first;
  UINT count = 0;
  Objects objects;
  std::array<std::vector<UINT>, 2> numbers;

  Run(const Slot& slot, Objects given) : first(slot), count(given.size()), objects(std::move(given)) {
    numbers.fill(std::vector<UINT>(count));
  }

  Slot slot(size_t i) const { return {first.table, first.index + static_cast<UINT>(i), first.stage}; }
  bool isInvalid() const {
    return uint64_t{first.index} + count > slotCount(first.table) || std::ranges::any_of(objects, isForeign);
  }
  bool overlapsItself() const {
    for (size_t i = 0; i < objects.size(); ++i) {
      if (std::any_of(&objects[0], &objects[i], [&](Object* each) { return overlap(each, objects[i]); }))
        return true;
    }
    return false;
  }
  void applyTo(Bindings& bindings) const {
    for (size_t i = 0; i < objects.size(); ++i)
      bindings.bind(slot(i), {objects[i], {numbers[0][i], numbers[1][i]}});
  }
};

/// Usually one of the first `usual` slots and a few after it.
inline Run randomRun(World& world, Table table, UINT usual, const std::function<Object*()>& choose) {
  Random& random = world.random;
  const UINT limit = slotCount(table);
  const UINT stage = table >= Table::VertexBuffers ? 0
                     : random.oneIn(3)             ? random.below(kStageCount)
                                                   : random.pick({0U, 4U, 4U, 5U});
  UINT first = random.below(usual);
  if (usual > 1 && world.wild()) first = random.oneIn(2) ? limit - random.below(3) : random.wildNumber();
  Objects objects(!world.calm && random.oneIn(7) ? 0 : random.pick({1, 1, 1, 2, 2, 3}));
  for (Object*& object : objects) object = !world.calm && random.oneIn(8) ? nullptr : choose();
  Run run({table, first, stage}, objects);
  if (world.wild())
    run.count =
        random.pick({limit + 1, 0x80000000U, ~0U - 1, std::max(0U - first, limit + 1) - (first == 1)});
  return run;
}

/// Makes a call that sets the run. A buffer without the flag `bind` is reported, and empties its slot.
inline void setRun(World& world, Context& context, const char* name, Run run, bool invalid, UINT bind,
                   const std::function<void(Api&)>& body) {
  const std::string text =
      context.name + spell(name, run.first.stage, run.first.index, run.count, run.objects, run.numbers);
  invalid |= run.isInvalid();
  bool lacking = false;
  for (Object*& object : run.objects) {
    if (!object || bind == 0 || (object->shape.bind & bind)) continue;
    object = nullptr;
    lacking = true;
  }
  invalid |= run.first.table >= Table::Targets && run.overlapsItself();
  world.call(invalidIf(invalid || lacking), text, [&] { body(*context.api.Get()); });
  if (invalid) return;
  if (run.first.table == Table::Streams) {
    for (UINT i = 0; i < slotCount(Table::Streams); ++i) context.bindings.bind({Table::Streams, i}, {});
  }
  run.applyTo(context.bindings);
}

inline void setShader(World& world, Context& context, UINT stage, Object* shader) {
  const UINT instances = world.wild() && world.random.oneIn(3) ? world.random.wildNumber() : 0;
  setRun(world, context, "SetShader", {{Table::Shader, 0, stage}, {shader}}, instances != 0, 0,
         [&](Api& api) {
           switch (static_cast<Kind>(stage)) {
             case Kind::VertexShader:
               return api.VSSetShader(as<ID3D11VertexShader>(shader), nullptr, instances);
             case Kind::HullShader: return api.HSSetShader(as<ID3D11HullShader>(shader), nullptr, instances);
             case Kind::DomainShader:
               return api.DSSetShader(as<ID3D11DomainShader>(shader), nullptr, instances);
             case Kind::GeometryShader:
               return api.GSSetShader(as<ID3D11GeometryShader>(shader), nullptr, instances);
             case Kind::PixelShader:
               return api.PSSetShader(as<ID3D11PixelShader>(shader), nullptr, instances);
             default: return api.CSSetShader(as<ID3D11ComputeShader>(shader), nullptr, instances);
           }
         });
}

inline void setAnyShader(World& world, Context& context) {
  const UINT stage =
      world.random.oneIn(3) ? world.random.below(kStageCount) : world.random.pick({0U, 4U, 5U});
  setShader(world, context, stage, world.choose(static_cast<Kind>(stage)));
}

inline void setConstants(World& world, Context& context) {
  Run run =
      randomRun(world, Table::Constants, 2, [&] { return world.chooseBuffer(D3D11_BIND_CONSTANT_BUFFER); });
  const bool ranged = world.random.oneIn(2);
  bool invalid = false;
  for (size_t i = 0; i < run.objects.size(); ++i) {
    const UINT first = run.numbers[0][i] = ranged ? world.orWild(16 * world.random.below(3)) : 0;
    const UINT size = run.numbers[1][i] =
        ranged ? world.orWild(16 * world.random.below(3)) : D3D11_REQ_CONSTANT_BUFFER_ELEMENT_COUNT;
    invalid |= first % 16 != 0 || size % 16 != 0 || size > D3D11_REQ_CONSTANT_BUFFER_ELEMENT_COUNT;
  }
  setRun(world, context, "SetConstantBuffers1", run, invalid, D3D11_BIND_CONSTANT_BUFFER, [&](Api& api) {
    (api.*WEFT_EACH_STAGE(SetConstantBuffers1)[run.first.stage])(
        run.first.index, run.count, as<ID3D11Buffer>(run.objects).data(),
        ranged ? run.numbers[0].data() : nullptr, ranged ? run.numbers[1].data() : nullptr);
  });
}

inline void setResources(World& world, Context& context) {
  Run run = randomRun(world, Table::Resources, D3D11_SRV_DIMENSION_BUFFEREX + 1,
                      [&] { return world.choose(Kind::ShaderView); });
  if (!run.objects.empty() && run.objects[0] && !world.random.oneIn(3))
    run.first.index = run.objects[0]->viewDimension;
  if (run.count != run.objects.size()) run.count = std::max(run.count, slotCount(Table::Resources) + 1);
  setRun(world, context, "SetShaderResources", run, false, 0, [&](Api& api) {
    (api.*WEFT_EACH_STAGE(SetShaderResources)[run.first.stage])(
        run.first.index, run.count, as<ID3D11ShaderResourceView>(run.objects).data());
  });
}

inline void setSamplers(World& world, Context& context) {
  const Run run = randomRun(world, Table::Samplers, 2, [&] { return world.choose(Kind::Sampler); });
  setRun(world, context, "SetSamplers", run, false, 0, [&](Api& api) {
    (api.*WEFT_EACH_STAGE(SetSamplers)[run.first.stage])(run.first.index, run.count,
                                                         as<ID3D11SamplerState>(run.objects).data());
  });
}

inline void setVertexBuffers(World& world, Context& context, Run run) {
  for (UINT& stride : run.numbers[0]) stride = world.orWild(world.random.pick({8U, 12U, 20U, 20U, 7U, 0U}));
  for (UINT& offset : run.numbers[1]) offset = world.orWild(world.random.pick({0U, 0U, 4U, 3U}));
  const bool strided = !(world.wild() && world.random.oneIn(3));
  const bool invalid = !strided && std::ranges::any_of(run.objects, std::identity());
  setRun(world, context, "IASetVertexBuffers", run, invalid, D3D11_BIND_VERTEX_BUFFER, [&](Api& api) {
    api.IASetVertexBuffers(run.first.index, run.count, as<ID3D11Buffer>(run.objects).data(),
                           strided ? run.numbers[0].data() : nullptr, run.numbers[1].data());
  });
}

inline void setAnyVertexBuffers(World& world, Context& context) {
  setVertexBuffers(world, context, randomRun(world, Table::VertexBuffers, 2, [&] {
                     return world.chooseBuffer(D3D11_BIND_VERTEX_BUFFER);
                   }));
}

inline void setIndexBuffer(World& world, Context& context) {
  Run run({Table::IndexBuffer}, {world.chooseBuffer(D3D11_BIND_INDEX_BUFFER)});
  const UINT format = run.numbers[0][0] =
      world.orWild(world.random.pick({DXGI_FORMAT_R16_UINT, DXGI_FORMAT_R32_UINT}));
  const UINT offset = run.numbers[1][0] = world.orWild(world.random.pick({0U, 0U, 4U, 1U}));
  setRun(world, context, "IASetIndexBuffer", run, false, D3D11_BIND_INDEX_BUFFER, [&](Api& api) {
    api.IASetIndexBuffer(as<ID3D11Buffer>(run.objects[0]), static_cast<DXGI_FORMAT>(format), offset);
  });
}

inline void setLayout(World& world, Context& context) {
  Object* layout = world.choose(Kind::Layout);
  setRun(world, context, "IASetInputLayout", {{Table::Layout}, {layout}}, false, 0,
         [&](Api& api) { api.IASetInputLayout(as<ID3D11InputLayout>(layout)); });
}

inline void setTopology(World& world, Context& context, UINT topology) {
  world.call(Verdict::Valid, context.name + spell("IASetPrimitiveTopology", topology),
             [&] { context.api->IASetPrimitiveTopology(static_cast<D3D11_PRIMITIVE_TOPOLOGY>(topology)); });
  context.bindings.topology = topology;
}

inline void setAnyTopology(World& world, Context& context) {
  setTopology(
      world, context,
      world.orWild(world.random.pick({1U, 2U, 3U, 4U, 5U, 10U, 11U, 12U, 13U, world.random.below(66)})));
}

inline void setStates(World& world, Context& context) {
  const auto choose = [&](Kind kind) { return world.random.oneIn(3) ? nullptr : world.choose(kind); };
  Run blend({Table::Blend}, {choose(Kind::BlendState)});
  Run depth({Table::DepthState}, {choose(Kind::DepthState)});
  Object* rasterizer = world.choose(Kind::RasterizerState);
  const UINT mask = blend.numbers[0][0] = world.orWild(~0U);
  const UINT reference = depth.numbers[0][0] = world.orWild(1);
  const Float4 factor = {world.orWildFloat(0.5F), 1, 0, world.orWildFloat(1)};
  setRun(world, context, "OMSetBlendState", blend, false, 0,
         [&](Api& api) { api.OMSetBlendState(as<ID3D11BlendState>(blend.objects[0]), factor.data(), mask); });
  setRun(world, context, "OMSetDepthStencilState", depth, false, 0, [&](Api& api) {
    api.OMSetDepthStencilState(as<ID3D11DepthStencilState>(depth.objects[0]), reference);
  });
  setRun(world, context, "RSSetState", {{Table::Rasterizer}, {rasterizer}}, false, 0,
         [&](Api& api) { api.RSSetState(as<ID3D11RasterizerState>(rasterizer)); });
}

// §15.6.1
inline bool isValid(const D3D11_VIEWPORT& viewport) {
  const auto fits = [](float start, float size) {
    return start >= D3D11_VIEWPORT_BOUNDS_MIN && size >= 0 && start + size <= D3D11_VIEWPORT_BOUNDS_MAX;
  };
  return fits(viewport.TopLeftX, viewport.Width) && fits(viewport.TopLeftY, viewport.Height) &&
         viewport.MinDepth >= 0 && viewport.MinDepth <= viewport.MaxDepth && viewport.MaxDepth <= 1;
}

inline D3D11_RECT randomRect(World& world) {
  D3D11_RECT rect = {static_cast<LONG>(world.random.below(4)) - 1, 0,
                     static_cast<LONG>(world.random.below(40)), 7};
  world.spoil(rect);
  return rect;
}

inline void setViewports(World& world, Context& context) {
  constexpr UINT kMost = D3D11_VIEWPORT_AND_SCISSORRECT_OBJECT_COUNT_PER_PIPELINE;
  Random& random = world.random;
  std::vector<D3D11_VIEWPORT> viewports(world.wild() ? random.pick({0U, kMost, kMost + 1})
                                                     : 1 + random.below(2));
  std::vector<D3D11_RECT> scissors(world.wild() ? random.pick({0U, kMost, kMost + 1}) : viewports.size());
  for (D3D11_VIEWPORT& viewport : viewports) {
    viewport = {
        random.between(-2, 1), random.between(-1, 0), random.between(4, 70), random.between(4, 20), 0, 1};
    if (world.wild()) viewport = {-32768, -20000, 65535, random.pick({20001.0F, 52767.0F, 52768.0F}), 1, 1};
    world.spoil(viewport);
  }
  for (D3D11_RECT& scissor : scissors) scissor = randomRect(world);
  if (world.call(invalidIf(viewports.size() > kMost || !std::ranges::all_of(viewports, isValid)),
                 context.name + spell("RSSetViewports", viewports),
                 [&] { context.api->RSSetViewports(viewports.size(), viewports.data()); }))
    context.bindings.viewports = viewports;
  if (world.call(invalidIf(scissors.size() > kMost), context.name + spell("RSSetScissorRects", scissors),
                 [&] { context.api->RSSetScissorRects(scissors.size(), scissors.data()); }))
    context.bindings.scissors = scissors;
}

inline std::array<UINT, 3> sizeAndSamples(const Object& view) {
  const Shape& shape = view.resource->shape;
  return {shape.texels(view.part.mip)[0], shape.texels(view.part.mip)[1], shape.samples};
}

/// Views of one size and sample count go together. The sizes of views of buffers are not modelled.
inline Verdict judgeTogether(Objects views) {
  std::erase(views, nullptr);
  Verdict verdict = Verdict::Valid;
  for (size_t i = 1; i < views.size(); ++i) {
    if (sizeAndSamples(*views[i])[2] != sizeAndSamples(*views[0])[2]) return Verdict::Invalid;
    if (sizeAndSamples(*views[i]) != sizeAndSamples(*views[0]) || views[i]->resource->shape.isBuffer() ||
        views[0]->resource->shape.isBuffer())
      verdict = Verdict::Open;
  }
  return verdict;
}

/// Views for the slots from `first` on that mostly overlap neither each other nor `taken`.
inline Run randomUnordered(World& world, Table table, UINT first, Objects taken) {
  const auto choose = [&] {
    return taken.emplace_back(world.choose(Kind::UnorderedView, [&](const Object& view) {
      return std::ranges::none_of(taken, [&](const Object* each) { return overlap(each, &view); });
    }));
  };
  Run run = randomRun(world, table, 4, choose);
  if (run.first.index < 4) run.first.index += first;
  for (UINT& count : run.numbers[0]) count = world.orWild(world.random.pick({0U, 2U, ~0U}));
  return run;
}

inline void setComputeUnordered(World& world, Context& context) {
  const Run run = randomUnordered(world, Table::ComputeUnordered, 1, {});
  setRun(world, context, "CSSetUnorderedAccessViews", run, false, 0, [&](Api& api) {
    api.CSSetUnorderedAccessViews(run.first.index, run.count,
                                  as<ID3D11UnorderedAccessView>(run.objects).data(), run.numbers[0].data());
  });
}

/// A null run keeps what is bound.
inline void setOutputs(World& world, Context& context, const Run* targets, Object* depth,
                       const Run* unordered) {
  Verdict verdict = Verdict::Valid;
  if (targets) {
    Objects all = targets->objects;
    all.push_back(depth);
    verdict = targets->isInvalid() || targets->overlapsItself() || isForeign(depth) ? Verdict::Invalid
                                                                                    : judgeTogether(all);
  }
  const bool anyUnordered = unordered && unordered->count != 0;
  if (anyUnordered && (unordered->isInvalid() || unordered->overlapsItself())) verdict = Verdict::Invalid;
  for (size_t i = 0; anyUnordered && targets && i < unordered->objects.size(); ++i) {
    for (size_t slot = 0; slot < targets->objects.size(); ++slot) {
      const bool shareSlot =
          targets->objects[slot] && unordered->objects[i] && unordered->slot(i).index == slot;
      if (shareSlot || overlap(targets->objects[slot], unordered->objects[i])) verdict = Verdict::Invalid;
    }
  }
  const Run keep({Table::Targets}, {});
  const Run& colors = targets ? *targets : keep;
  const Run& views = unordered ? *unordered : keep;
  const UINT colorCount = targets ? colors.count : D3D11_KEEP_RENDER_TARGETS_AND_DEPTH_STENCIL;
  const UINT viewCount = unordered ? views.count : D3D11_KEEP_UNORDERED_ACCESS_VIEWS;
  const std::string text = spell("OMSetRenderTargetsAndUnorderedAccessViews", colorCount, colors.objects,
                                 depth, views.first.index, viewCount, views.objects, views.numbers[0]);
  const bool accepted = world.call(verdict, context.name + text, [&] {
    context.api->OMSetRenderTargetsAndUnorderedAccessViews(
        colorCount, as<ID3D11RenderTargetView>(colors.objects).data(), as<ID3D11DepthStencilView>(depth),
        views.first.index, viewCount, as<ID3D11UnorderedAccessView>(views.objects).data(),
        views.numbers[0].data());
  });
  if (!world.count(text, accepted)) return;

  // Targets and unordered views share their slot numbers, so what is kept gives way to what is set.
  std::erase_if(context.bindings.slots, [&](const auto& each) {
    const Slot& slot = each.first;
    if (slot.table == Table::Targets) return targets || (anyUnordered && slot.index >= views.first.index);
    return slot.table == Table::DrawUnordered && (unordered || slot.index < colors.count);
  });
  if (targets) context.bindings.bind({Table::Depth}, {depth});
  colors.applyTo(context.bindings);
  views.applyTo(context.bindings);
}

inline void setAnyOutputs(World& world, Context& context) {
  Random& random = world.random;
  Objects chosen;
  const auto suits = [&](const Object& view) {
    return std::ranges::all_of(chosen, [&](const Object* each) {
      return !each || (!overlap(each, &view) && sizeAndSamples(*each) == sizeAndSamples(view));
    });
  };
  Run targets = randomRun(world, Table::Targets, 1, [&] {
    // Another device's target is bound, as on Windows, but is no part of the model.
    Object* view = world.choose(Kind::TargetView, suits);
    return chosen.emplace_back(isForeign(view) ? nullptr : view);
  });
  Object* depth = random.oneIn(3) ? nullptr : world.choose(Kind::DepthView, suits);
  const Run unordered = random.oneIn(2)
                            ? Run({Table::DrawUnordered}, {})
                            : randomUnordered(world, Table::DrawUnordered, targets.objects.size(), chosen);
  const uint32_t kept = world.calm ? 2 : random.below(8);
  setOutputs(world, context, kept == 0 ? nullptr : &targets, depth, kept == 1 ? nullptr : &unordered);
}

inline void setStreams(World& world, Context& context) {
  Run run = randomRun(world, Table::Streams, 1, [&] { return world.chooseBuffer(D3D11_BIND_STREAM_OUTPUT); });
  bool invalid = false;
  for (size_t i = 0; i < run.objects.size(); ++i) {
    const UINT offset = run.numbers[0][i] = world.orWild(world.random.pick({0U, 0U, 16U, ~0U}));
    invalid |= run.objects[i] && (run.objects[i]->shape.bind & D3D11_BIND_STREAM_OUTPUT) && offset != ~0U &&
               offset % 4 != 0;
  }
  setRun(world, context, "SOSetTargets", run, invalid, D3D11_BIND_STREAM_OUTPUT, [&](Api& api) {
    api.SOSetTargets(run.count, as<ID3D11Buffer>(run.objects).data(), run.numbers[0].data());
  });
}

}  // namespace weft::test::calls
