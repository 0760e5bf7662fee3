// What the library tells `weft info` that DXGI has no words for. It is no part of the public interface.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace weft::dxgi {

struct SurveyedAdapter {
  std::string name;
  std::string kind;  ///< "discrete", "integrated", "virtual", "software", "cpu" or "reference".
  std::string driver;
  std::string problem;  ///< Why it cannot be used; empty if it can.
  uint32_t luid = 0;    ///< The low half; the high half is 0.
  bool isDefault = false;
};

struct Survey {
  std::vector<SurveyedAdapter> adapters;
  std::string vulkanProblem;  ///< Why there is no Vulkan device at all.
};

/// Lists every adapter, whatever WEFT_ADAPTER hides. Returns an HRESULT.
int32_t surveyAdapters(Survey* survey);
/// The name under which GetProcAddress finds it.
constexpr char kSurveyFunction[] = "weft.surveyAdapters";

}  // namespace weft::dxgi
