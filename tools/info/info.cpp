// weft info.
#include <d3d11_4.h>
#include <dxgi1_4.h>
#include <fmt/format.h>
#include <wrl/client.h>

#include <algorithm>
#include <cstdlib>

#include "api/dxgi/survey.h"
#include "cli/command.h"
#include "cli/json.h"

namespace weft::info {
namespace {

using Microsoft::WRL::ComPtr;

struct Feature {
  const char* key;
  const char* words;
  bool present;
};

/// What an adapter answers a program that asks.
struct Support {
  DXGI_ADAPTER_DESC desc{};
  std::string level;
  uint32_t formats = 0;
  std::vector<uint32_t> sampleCounts;
  std::vector<Feature> features;
};

struct Entry {
  dxgi::SurveyedAdapter adapter;
  std::optional<Support> support;
};

template <typename Data>
Data ask(ID3D11Device& device, D3D11_FEATURE feature) {
  Data data{};
  device.CheckFeatureSupport(feature, &data, sizeof data);
  return data;
}

std::vector<Feature> featuresOf(ID3D11Device& device) {
  const auto doubles = ask<D3D11_FEATURE_DATA_DOUBLES>(device, D3D11_FEATURE_DOUBLES);
  const auto options = ask<D3D11_FEATURE_DATA_D3D11_OPTIONS>(device, D3D11_FEATURE_D3D11_OPTIONS);
  const auto options1 = ask<D3D11_FEATURE_DATA_D3D11_OPTIONS1>(device, D3D11_FEATURE_D3D11_OPTIONS1);
  const auto options2 = ask<D3D11_FEATURE_DATA_D3D11_OPTIONS2>(device, D3D11_FEATURE_D3D11_OPTIONS2);
  const auto options3 = ask<D3D11_FEATURE_DATA_D3D11_OPTIONS3>(device, D3D11_FEATURE_D3D11_OPTIONS3);
  return {{"doubles", "doubles", doubles.DoublePrecisionFloatShaderOps != 0},
          {"logic_ops", "logic ops", options.OutputMergerLogicOp != 0},
          {"min_max_filtering", "min and max filters", options1.MinMaxFiltering != 0},
          {"typed_uav_loads", "typed UAV loads", options2.TypedUAVLoadAdditionalFormats != 0},
          {"layer_from_any_stage", "layer from any stage",
           options3.VPAndRTArrayIndexFromAnyShaderFeedingRasterizer != 0},
          {"unified_memory", "unified memory", options2.UnifiedMemoryArchitecture != 0}};
}

/// Empty if no device can be made, which the library has then explained.
std::optional<Support> examine(uint32_t luid) {
  constexpr D3D_FEATURE_LEVEL kLevels[] = {D3D_FEATURE_LEVEL_11_1, D3D_FEATURE_LEVEL_11_0};
  ComPtr<IDXGIFactory4> factory;
  ComPtr<IDXGIAdapter> adapter;
  ComPtr<ID3D11Device> device;
  if (FAILED(CreateDXGIFactory1(IID_PPV_ARGS(&factory))) ||
      FAILED(factory->EnumAdapterByLuid({luid, 0}, IID_PPV_ARGS(&adapter))) ||
      FAILED(D3D11CreateDevice(adapter.Get(), D3D_DRIVER_TYPE_UNKNOWN, nullptr, 0, kLevels,
                               std::size(kLevels), D3D11_SDK_VERSION, &device, nullptr, nullptr))) {
    return std::nullopt;
  }
  Support support = {.level = device->GetFeatureLevel() == D3D_FEATURE_LEVEL_11_1 ? "11_1" : "11_0",
                     .features = featuresOf(*device.Get())};
  adapter->GetDesc(&support.desc);
  for (UINT format = 1; format <= DXGI_FORMAT_B4G4R4A4_UNORM; ++format) {
    UINT uses = 0;
    if (SUCCEEDED(device->CheckFormatSupport(static_cast<DXGI_FORMAT>(format), &uses))) ++support.formats;
  }
  for (UINT count = 1; count <= D3D11_MAX_MULTISAMPLE_SAMPLE_COUNT; count *= 2) {
    UINT levels = 0;
    device->CheckMultisampleQualityLevels(DXGI_FORMAT_R8G8B8A8_UNORM, count, &levels);
    if (levels != 0) support.sampleCounts.push_back(count);
  }
  return support;
}

void printJson(const std::vector<Entry>& entries, const std::string& vulkanProblem) {
  cli::JsonObject json;
  for (const auto& [adapter, support] : entries) {
    cli::JsonObject item;
    item.set("name", adapter.name);
    item.set("kind", adapter.kind);
    item.setFlag("default", adapter.isDefault);
    item.setFlag("usable", support.has_value());
    if (!adapter.driver.empty()) item.set("driver", adapter.driver);
    if (support) {
      item.set("vendor_id", support->desc.VendorId);
      item.set("device_id", support->desc.DeviceId);
      item.set("dedicated_memory", support->desc.DedicatedVideoMemory);
      item.set("shared_memory", support->desc.SharedSystemMemory);
      item.set("feature_level", support->level);
      item.set("formats", support->formats);
      item.set("sample_counts", support->sampleCounts);
      for (const Feature& feature : support->features) item.setFlag(feature.key, feature.present);
    } else {
      item.set("problem", adapter.problem);
    }
    json.append("adapters", item);
  }
  if (!vulkanProblem.empty()) json.set("vulkan_problem", vulkanProblem);
  fmt::print("{}\n", json.text());
}

void printLine(std::string_view name, const std::string& value) {
  if (!value.empty()) fmt::print("  {:<15}{}\n", name, value);
}

void printSupport(const Support& support) {
  constexpr int kMebibyteShift = 20;
  const auto features = [&](bool present) {
    std::vector<const char*> words;
    for (const Feature& feature : support.features)
      if (feature.present == present) words.push_back(feature.words);
    return fmt::format("{}", fmt::join(words, ", "));
  };
  printLine("vendor, device", fmt::format("{:#06x}, {:#06x}", support.desc.VendorId, support.desc.DeviceId));
  printLine("memory", fmt::format("{} MiB dedicated, {} MiB shared",
                                  support.desc.DedicatedVideoMemory >> kMebibyteShift,
                                  support.desc.SharedSystemMemory >> kMebibyteShift));
  printLine("feature level", support.level);
  printLine("formats", std::to_string(support.formats));
  printLine("sample counts", fmt::format("{}", fmt::join(support.sampleCounts, ", ")));
  printLine("has", features(true));
  printLine("lacks", features(false));
}

void printText(const std::vector<Entry>& entries, const std::string& vulkanProblem) {
  if (!vulkanProblem.empty()) fmt::print("No GPU. {}\n\n", vulkanProblem);
  for (const Entry& entry : entries) {
    const dxgi::SurveyedAdapter& adapter = entry.adapter;
    fmt::print("{}{}{}\n", &entry == entries.data() ? "" : "\n", adapter.name,
               adapter.isDefault ? " (default)" : "");
    const bool onDemand = adapter.kind == "software" && entry.support;
    printLine("kind", adapter.kind + (onDemand ? "; used only with WEFT_ADAPTER=gpu" : ""));
    printLine("driver", adapter.driver);
    printLine("unusable", adapter.problem);
    if (entry.support) printSupport(*entry.support);
  }
}

int run(const cli::Arguments& arguments) {
  dxgi::Survey survey;
  void* function = reinterpret_cast<void*>(GetProcAddress(LoadLibraryA("dxgi"), dxgi::kSurveyFunction));
  if (FAILED(reinterpret_cast<decltype(&dxgi::surveyAdapters)>(function)(&survey))) return cli::kExitFailure;
  // The variable has chosen the default, and would now only hide adapters.
  ::unsetenv("WEFT_ADAPTER");
  std::vector<Entry> entries;
  for (const dxgi::SurveyedAdapter& adapter : survey.adapters) {
    Entry& entry = entries.emplace_back(Entry{adapter});
    if (!adapter.problem.empty()) continue;
    entry.support = examine(adapter.luid);
    if (!entry.support) entry.adapter.problem = "No device could be made on it.";
  }
  (arguments.has("--json") ? printJson : printText)(entries, survey.vulkanProblem);
  const auto works = [](const Entry& entry) { return entry.adapter.isDefault && entry.support; };
  return std::ranges::any_of(entries, works) ? cli::kExitSuccess : cli::kExitFailure;
}

cli::Command describe() {
  return {.name = "info",
          .summary = "List the adapters and what each supports.",
          .options = {{"--json", "", "Print one JSON object."}},
          .details = R"(The default adapter is the one that a program gets for HARDWARE or a null
adapter, given WEFT_ADAPTER. The status is 1 if there is none that works.

JSON keys:
  vulkan_problem      why Vulkan has no device, if it has none
  adapters            an array of objects:
    name
    kind              "discrete", "integrated", "virtual", "software" (a Vulkan
                      driver that runs on the CPU), "cpu" or "reference"
    default, usable   true or false
    driver            of a Vulkan device
    problem           why it is not usable; the keys below are then absent
    vendor_id, device_id
    dedicated_memory, shared_memory
                      in bytes
    feature_level     such as "11_1"
    formats           how many DXGI formats it can use
    sample_counts     of R8G8B8A8_UNORM
    doubles, logic_ops, min_max_filtering, typed_uav_loads,
    layer_from_any_stage, unified_memory
                      true or false

Examples:
  weft info
  weft info --json | jq '.adapters[] | select(.default).name'
)",
          .run = run};
}

const cli::Registration kRegistration(describe);

}  // namespace
}  // namespace weft::info
