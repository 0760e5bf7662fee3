// The calls for the features that Weft lacks. docs/support.md lists the same features.
#include "api/d3d11/context.h"
#include "api/d3d11/convert.h"
#include "api/d3d11/creation.h"
#include "api/d3d11/device.h"
#include "api/d3d11/query.h"

namespace weft::d3d11 {
namespace {

template <typename Interface>
HRESULT refuseCreation(const char* call, const char* feature, Interface** output) {
  com::clearOutput(output);
  return com::notImplemented(call, feature);
}

/// Emptying slots is harmless, and programs do it to stages that they never use.
template <typename Interface>
void refuseBinding(const char* call, const char* feature, UINT count, Interface* const* objects) {
  if (objects && std::any_of(objects, objects + count, std::identity())) com::notImplemented(call, feature);
}

template <typename Interface>
void getNoShader(Interface** shader, UINT* instanceCount) {
  com::clearOutput(shader);
  if (instanceCount) *instanceCount = 0;
}

}  // namespace

void Device::GetImmediateContext(ID3D11DeviceContext** context) { context_.shareTo(context); }

void Device::GetImmediateContext1(ID3D11DeviceContext1** context) {
  refuseCreation(__func__, "ID3D11DeviceContext1", context);
}

HRESULT Device::CreateDeferredContext1(UINT, ID3D11DeviceContext1** output) {
  return refuseCreation(__func__, "deferred contexts", output);
}

HRESULT Device::CreateDeviceContextState(UINT, const D3D_FEATURE_LEVEL*, UINT, UINT, REFIID, D3D_FEATURE_LEVEL*, ID3DDeviceContextState** output) {
  return refuseCreation(__func__, "context states", output);
}

HRESULT Device::CreateInputLayout(const D3D11_INPUT_ELEMENT_DESC* elements, UINT count, const void* bytecode,
                                  SIZE_T size, ID3D11InputLayout** output) {
  return create(__func__, output,
                [&] { return makeChild<InputLayout>(*this, elements, count, bytecode, size); });
}

HRESULT Device::CreateVertexShader(const void* bytecode, SIZE_T size, ID3D11ClassLinkage*,
                                   ID3D11VertexShader** output) {
  return create(__func__, output,
                [&] { return makeChild<VertexShader>(*this, shader::Stage::Vertex, bytecode, size); });
}

HRESULT Device::CreatePixelShader(const void* bytecode, SIZE_T size, ID3D11ClassLinkage*,
                                  ID3D11PixelShader** output) {
  return create(__func__, output,
                [&] { return makeChild<PixelShader>(*this, shader::Stage::Pixel, bytecode, size); });
}

HRESULT Device::CreateQuery(const D3D11_QUERY_DESC* desc, ID3D11Query** output) {
  return create(__func__, output, [&] {
    const uint32_t type = number(required(desc, "description").Query);
    if (type > D3D11_QUERY_SO_OVERFLOW_PREDICATE_STREAM3)
      failInvalid("Query is {}, which is no D3D11_QUERY.", type);
    if (type != D3D11_QUERY_EVENT) failNotImplemented("queries other than D3D11_QUERY_EVENT");
    if (desc->MiscFlags != 0) failInvalid("MiscFlags is {:#x}; it must be 0 for an event.", desc->MiscFlags);
    return makeChild<EventQuery>(*this);
  });
}

HRESULT Device::CreateUnorderedAccessView(ID3D11Resource*, const D3D11_UNORDERED_ACCESS_VIEW_DESC*,
                                          ID3D11UnorderedAccessView** output) {
  return refuseCreation(__func__, "unordered access views", output);
}

HRESULT Device::CreateGeometryShader(const void*, SIZE_T, ID3D11ClassLinkage*,
                                     ID3D11GeometryShader** output) {
  return refuseCreation(__func__, "geometry shaders", output);
}

HRESULT Device::CreateGeometryShaderWithStreamOutput(const void*, SIZE_T, const D3D11_SO_DECLARATION_ENTRY*,
                                                     UINT, const UINT*, UINT, UINT, ID3D11ClassLinkage*,
                                                     ID3D11GeometryShader** output) {
  return refuseCreation(__func__, "stream output", output);
}

HRESULT Device::CreateHullShader(const void*, SIZE_T, ID3D11ClassLinkage*, ID3D11HullShader** output) {
  return refuseCreation(__func__, "hull shaders", output);
}

HRESULT Device::CreateDomainShader(const void*, SIZE_T, ID3D11ClassLinkage*, ID3D11DomainShader** output) {
  return refuseCreation(__func__, "domain shaders", output);
}

HRESULT Device::CreateComputeShader(const void*, SIZE_T, ID3D11ClassLinkage*, ID3D11ComputeShader** output) {
  return refuseCreation(__func__, "compute shaders", output);
}

HRESULT Device::CreateClassLinkage(ID3D11ClassLinkage** output) {
  return refuseCreation(__func__, "class linkage", output);
}

HRESULT Device::CreatePredicate(const D3D11_QUERY_DESC*, ID3D11Predicate** output) {
  return refuseCreation(__func__, "predication", output);
}

HRESULT Device::CreateCounter(const D3D11_COUNTER_DESC*, ID3D11Counter** output) {
  return refuseCreation(__func__, "performance counters", output);
}

HRESULT Device::CreateDeferredContext(UINT, ID3D11DeviceContext** output) {
  return refuseCreation(__func__, "deferred contexts", output);
}

HRESULT Device::CheckCounter(const D3D11_COUNTER_DESC*, D3D11_COUNTER_TYPE*, UINT*, LPSTR, UINT*, LPSTR,
                             UINT*, LPSTR, UINT*) {
  return com::notImplemented(__func__, "performance counters");
}

void Context::HSSetShader(ID3D11HullShader* shader, ID3D11ClassInstance* const*, UINT) {
  refuseBinding(__func__, "hull shaders", 1, &shader);
}

void Context::HSGetShader(ID3D11HullShader** shader, ID3D11ClassInstance**, UINT* instanceCount) {
  getNoShader(shader, instanceCount);
}

void Context::DSSetShader(ID3D11DomainShader* shader, ID3D11ClassInstance* const*, UINT) {
  refuseBinding(__func__, "domain shaders", 1, &shader);
}

void Context::DSGetShader(ID3D11DomainShader** shader, ID3D11ClassInstance**, UINT* instanceCount) {
  getNoShader(shader, instanceCount);
}

void Context::GSSetShader(ID3D11GeometryShader* shader, ID3D11ClassInstance* const*, UINT) {
  refuseBinding(__func__, "geometry shaders", 1, &shader);
}

void Context::GSGetShader(ID3D11GeometryShader** shader, ID3D11ClassInstance**, UINT* instanceCount) {
  getNoShader(shader, instanceCount);
}

void Context::CSSetShader(ID3D11ComputeShader* shader, ID3D11ClassInstance* const*, UINT) {
  refuseBinding(__func__, "compute shaders", 1, &shader);
}

void Context::CSGetShader(ID3D11ComputeShader** shader, ID3D11ClassInstance**, UINT* instanceCount) {
  getNoShader(shader, instanceCount);
}

void Context::CSSetUnorderedAccessViews(UINT, UINT count, ID3D11UnorderedAccessView* const* views,
                                        const UINT*) {
  refuseBinding(__func__, "unordered access views", count, views);
}

void Context::CSGetUnorderedAccessViews(UINT, UINT count, ID3D11UnorderedAccessView** views) {
  if (views) std::fill_n(views, count, nullptr);
}

void Context::SOSetTargets(UINT count, ID3D11Buffer* const* buffers, const UINT*) {
  refuseBinding(__func__, "stream output", count, buffers);
}

void Context::SOGetTargets(UINT count, ID3D11Buffer** buffers) {
  if (buffers) std::fill_n(buffers, count, nullptr);
}

void Context::SetPredication(ID3D11Predicate* predicate, BOOL value) {
  refuseBinding(__func__, "predication", 1, &predicate);
  predicateValue_ = value;
}

void Context::GetPredication(ID3D11Predicate** predicate, BOOL* value) {
  com::clearOutput(predicate);
  if (value) *value = predicateValue_;
}

void Context::DrawAuto() { com::notImplemented(__func__, "stream output"); }

void Context::DrawInstancedIndirect(ID3D11Buffer*, UINT) { com::notImplemented(__func__, "indirect draws"); }

void Context::DrawIndexedInstancedIndirect(ID3D11Buffer*, UINT) {
  com::notImplemented(__func__, "indirect draws");
}

void Context::Dispatch(UINT, UINT, UINT) { com::notImplemented(__func__, "compute shaders"); }

void Context::DispatchIndirect(ID3D11Buffer*, UINT) { com::notImplemented(__func__, "compute shaders"); }

void Context::CopyStructureCount(ID3D11Buffer*, UINT, ID3D11UnorderedAccessView*) {
  com::notImplemented(__func__, "unordered access views");
}

void Context::ClearUnorderedAccessViewUint(ID3D11UnorderedAccessView*, const UINT[4]) {
  com::notImplemented(__func__, "unordered access views");
}

void Context::ClearUnorderedAccessViewFloat(ID3D11UnorderedAccessView*, const FLOAT[4]) {
  com::notImplemented(__func__, "unordered access views");
}

void Context::ExecuteCommandList(ID3D11CommandList*, BOOL) {
  com::notImplemented(__func__, "deferred contexts");
}

}  // namespace weft::d3d11
