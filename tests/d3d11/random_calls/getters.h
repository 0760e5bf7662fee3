// Holding all of a context's getters to the model.
#pragma once

#include <span>

#include "binding.h"

namespace weft::test::calls {

/// `get` fills an array of objects and two of numbers, of which the first `numbers` mean something.
template <typename Interface, typename Get>
void checkTable(const Context& context, Table table, UINT stage, size_t numbers, Get get) {
  // One slot too many, which must read as empty.
  const UINT count = slotCount(table) + (slotCount(table) > 1);
  std::vector<Interface*> pointers(count);
  std::array<std::vector<UINT>, 2> values = {std::vector<UINT>(count), std::vector<UINT>(count)};
  get(count, pointers.data(), values[0].data(), values[1].data());
  for (Interface* pointer : pointers) {
    if (pointer) pointer->Release();
  }
  const auto& slots = context.bindings.slots;
  auto next = slots.lower_bound({table});
  std::vector<const Binding*> expected(count);
  for (; next != slots.end() && next->first.table == table; ++next) {
    if (next->first.stage == stage) expected[next->first.index] = &next->second;
  }
  for (UINT i = 0; i < count; ++i) {
    bool same = pointers[i] == (expected[i] ? as<Interface>(expected[i]->object) : nullptr);
    for (size_t n = 0; expected[i] && n < numbers; ++n) same &= values[n][i] == expected[i]->numbers[n];
    if (!same)
      require(false, "a getter agrees with the model: " +
                         spell("table, stage, slot ", static_cast<int>(table), stage, i));
  }
}

template <typename Interface>
void checkShader(const Context& context, Kind kind,
                 void (ID3D11DeviceContext::*get)(Interface**, ID3D11ClassInstance**, UINT*)) {
  checkTable<Interface>(
      context, Table::Shader, static_cast<UINT>(kind), 0,
      [&](UINT, Interface** shader, UINT*, UINT*) { (context.api.Get()->*get)(shader, nullptr, nullptr); });
}

template <typename T>
void checkArray(Api& api, void (ID3D11DeviceContext::*get)(UINT*, T*), const std::vector<T>& expected) {
  UINT count = 0;
  (api.*get)(&count, nullptr);
  require(count == expected.size(), "as many viewports and scissor rectangles are bound as were set");
  std::vector<T> actual(count);
  (api.*get)(&count, actual.data());
  require(std::ranges::equal(std::as_bytes(std::span(actual)), std::as_bytes(std::span(expected))),
          "the viewports and scissor rectangles are those that were set");
}

inline void checkStages(const Context& context) {
  Api& api = *context.api.Get();
  checkShader(context, Kind::VertexShader, &Api::VSGetShader);
  checkShader(context, Kind::HullShader, &Api::HSGetShader);
  checkShader(context, Kind::DomainShader, &Api::DSGetShader);
  checkShader(context, Kind::GeometryShader, &Api::GSGetShader);
  checkShader(context, Kind::PixelShader, &Api::PSGetShader);
  checkShader(context, Kind::ComputeShader, &Api::CSGetShader);
  for (UINT stage = 0; stage < kStageCount; ++stage) {
    checkTable<ID3D11Buffer>(
        context, Table::Constants, stage, 2, [&](UINT count, auto buffers, UINT* firsts, UINT* sizes) {
          (api.*WEFT_EACH_STAGE(GetConstantBuffers1)[stage])(0, count, buffers, firsts, sizes);
        });
    checkTable<ID3D11ShaderResourceView>(context, Table::Resources, stage, 0,
                                         [&](UINT count, auto views, UINT*, UINT*) {
                                           (api.*WEFT_EACH_STAGE(GetShaderResources)[stage])(0, count, views);
                                         });
    checkTable<ID3D11SamplerState>(context, Table::Samplers, stage, 0,
                                   [&](UINT count, auto samplers, UINT*, UINT*) {
                                     (api.*WEFT_EACH_STAGE(GetSamplers)[stage])(0, count, samplers);
                                   });
  }
}

inline void checkGetters(World& world, Context& context) {
  Api& api = *context.api.Get();
  world.transcript.add(context.name + "Get...");
  checkStages(context);
  checkTable<ID3D11Buffer>(context, Table::VertexBuffers, 0, 2,
                           [&](UINT count, auto buffers, UINT* strides, UINT* offsets) {
                             api.IAGetVertexBuffers(0, count, buffers, strides, offsets);
                           });
  checkTable<ID3D11Buffer>(context, Table::IndexBuffer, 0, 2,
                           [&](UINT, auto buffer, UINT* number, UINT* offset) {
                             DXGI_FORMAT format{};
                             api.IAGetIndexBuffer(buffer, &format, offset);
                             *number = format;
                           });
  checkTable<ID3D11InputLayout>(context, Table::Layout, 0, 0,
                                [&](UINT, auto layout, UINT*, UINT*) { api.IAGetInputLayout(layout); });
  checkTable<ID3D11RasterizerState>(context, Table::Rasterizer, 0, 0,
                                    [&](UINT, auto state, UINT*, UINT*) { api.RSGetState(state); });
  checkTable<ID3D11BlendState>(context, Table::Blend, 0, 1, [&](UINT, auto state, UINT* mask, UINT*) {
    api.OMGetBlendState(state, nullptr, mask);
  });
  checkTable<ID3D11DepthStencilState>(
      context, Table::DepthState, 0, 1,
      [&](UINT, auto state, UINT* reference, UINT*) { api.OMGetDepthStencilState(state, reference); });
  checkTable<ID3D11Predicate>(context, Table::Predicate, 0, 1, [&](UINT, auto predicate, UINT* value, UINT*) {
    api.GetPredication(predicate, reinterpret_cast<BOOL*>(value));
  });
  checkTable<ID3D11RenderTargetView>(
      context, Table::Targets, 0, 0,
      [&](UINT count, auto views, UINT*, UINT*) { api.OMGetRenderTargets(count, views, nullptr); });
  checkTable<ID3D11DepthStencilView>(context, Table::Depth, 0, 0, [&](UINT, auto view, UINT*, UINT*) {
    api.OMGetRenderTargets(0, nullptr, view);
  });
  checkTable<ID3D11UnorderedAccessView>(
      context, Table::DrawUnordered, 0, 0, [&](UINT count, auto views, UINT*, UINT*) {
        api.OMGetRenderTargetsAndUnorderedAccessViews(0, nullptr, nullptr, 0, count, views);
      });
  checkTable<ID3D11UnorderedAccessView>(
      context, Table::ComputeUnordered, 0, 0,
      [&](UINT count, auto views, UINT*, UINT*) { api.CSGetUnorderedAccessViews(0, count, views); });
  checkTable<ID3D11Buffer>(context, Table::Streams, 0, 0,
                           [&](UINT count, auto buffers, UINT*, UINT*) { api.SOGetTargets(count, buffers); });
  checkArray(api, &Api::RSGetViewports, context.bindings.viewports);
  checkArray(api, &Api::RSGetScissorRects, context.bindings.scissors);
  D3D11_PRIMITIVE_TOPOLOGY topology{};
  api.IAGetPrimitiveTopology(&topology);
  require(std::memcmp(&topology, &context.bindings.topology, sizeof topology) == 0,
          "the topology is the one that was set");
}

}  // namespace weft::test::calls
