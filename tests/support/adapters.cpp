// Reading and setting WEFT_ADAPTER.
#include "support/adapters.h"

#include <dxgi.h>
#include <wrl/client.h>

#include <cstdlib>
#include <ostream>
#include <string_view>

namespace weft::test {

/// Tests change the variable, so it is read once, before any of them runs.
bool testsGpu() {
  static const bool gpu = [] {
    const char* setting = std::getenv("WEFT_ADAPTER");
    return setting && std::string_view(setting) == settingOf(Adapter::Gpu);
  }();
  return gpu;
}

namespace {

[[maybe_unused]] const bool kReadAtStart = testsGpu();

void assign(const char* name, const char* value) { value ? setenv(name, value, 1) : unsetenv(name); }

}  // namespace

std::ostream& operator<<(std::ostream& stream, Adapter adapter) {
  constexpr const char* kNames[] = {"Reference", "Cpu", "Gpu"};
  return stream << kNames[static_cast<size_t>(adapter)];
}

const char* settingOf(Adapter adapter) {
  constexpr const char* kSettings[] = {"reference", "cpu", "gpu"};
  return kSettings[static_cast<size_t>(adapter)];
}

Adapter gpuOr(Adapter usual) { return testsGpu() ? Adapter::Gpu : usual; }

std::vector<Adapter> testedAdapters() {
  return testsGpu() ? std::vector{Adapter::Gpu} : std::vector{Adapter::Reference, Adapter::Cpu};
}

bool onLavapipe() {
  if (!testsGpu()) return false;
  const Variable choice("WEFT_ADAPTER", settingOf(Adapter::Gpu));
  Microsoft::WRL::ComPtr<IDXGIFactory1> factory;
  Microsoft::WRL::ComPtr<IDXGIAdapter> adapter;
  DXGI_ADAPTER_DESC desc{};
  return SUCCEEDED(CreateDXGIFactory1(IID_PPV_ARGS(&factory))) &&
         SUCCEEDED(factory->EnumAdapters(0, &adapter)) && SUCCEEDED(adapter->GetDesc(&desc)) &&
         std::wstring_view(desc.Description).starts_with(L"llvmpipe");
}

bool onCard() { return testsGpu() && !onLavapipe(); }

Variable::Variable(const char* name, const char* value) : name_(name) {
  if (const char* old = std::getenv(name)) old_ = old;
  assign(name, value);
}

Variable::~Variable() { assign(name_, old_ ? old_->c_str() : nullptr); }

}  // namespace weft::test
