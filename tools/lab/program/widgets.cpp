// A widget for each kind of value.
#include "lab/program/widgets.h"

#include <imgui.h>

#include <algorithm>
#include <climits>

#include "base/unicode.h"

namespace weft::lab {
namespace {

constexpr float kLabelWidth = 110;

struct Widget {
  void operator()(const Choice& choice) const {
    const size_t chosen = *choice.value - choice.first;
    if (!ImGui::BeginCombo("##value", std::string(choice.names[chosen]).c_str())) return;
    for (size_t i = 0; i < choice.names.size(); ++i) {
      if (ImGui::Selectable(std::string(choice.names[i]).c_str(), i == chosen))
        *choice.value = choice.first + i;
    }
    ImGui::EndCombo();
  }
  template <typename Number>
  void operator()(const Numbers<Number>& numbers) const {
    constexpr bool kWhole = std::is_integral_v<Number>;
    ImGui::DragScalarN("##value", kWhole ? ImGuiDataType_S32 : ImGuiDataType_Float, numbers.values.data(),
                       numbers.values.size(), kWhole ? 0.2F : numbers.step, &numbers.lowest, &numbers.highest,
                       kWhole ? "%d" : "%.3f");
    // A typed number may be anything.
    for (Number& number : numbers.values)
      number = number >= numbers.lowest ? std::min(number, numbers.highest) : numbers.lowest;
  }
  void operator()(const Color& color) const {
    constexpr ImGuiColorEditFlags kFlags = ImGuiColorEditFlags_NoInputs | ImGuiColorEditFlags_Float |
                                           ImGuiColorEditFlags_AlphaBar |
                                           ImGuiColorEditFlags_AlphaPreviewHalf;
    if (color.values.size() == 4) {
      ImGui::ColorEdit4("##value", color.values.data(), kFlags);
    } else {
      ImGui::ColorEdit3("##value", color.values.data(), kFlags);
    }
    for (float& channel : color.values) channel = channel >= 0 ? std::min(channel, 1.0F) : 0;
  }
  void operator()(bool* value) const { ImGui::Checkbox("##value", value); }
  void operator()(std::string* path) const {
    char text[PATH_MAX] = {};
    path->copy(text, sizeof text - 1);
    if (ImGui::InputTextWithHint("##value", "a path, then Enter", text, sizeof text,
                                 ImGuiInputTextFlags_EnterReturnsTrue))
      *path = text;
  }
};

void showField(const Field& field) {
  ImGui::PushID(field.flag.c_str());
  ImGui::AlignTextToFramePadding();
  ImGui::TextUnformatted(lowerCase(field.flag.substr(field.flag.find_first_not_of('-'))).c_str());
  if (ImGui::IsItemHovered()) ImGui::SetTooltip("%s", field.help.c_str());
  const float share = (ImGui::GetWindowContentRegionMax().x - kLabelWidth) / field.values.size();
  for (size_t i = 0; i < field.values.size(); ++i) {
    ImGui::SameLine(kLabelWidth + share * i);
    ImGui::SetNextItemWidth(share - ImGui::GetStyle().ItemInnerSpacing.x);
    ImGui::PushID(static_cast<int>(i));
    std::visit(Widget(), field.values[i]);
    ImGui::PopID();
  }
  ImGui::PopID();
}

std::string quote(const std::string& word) {
  const auto isPlain = [](unsigned char letter) {
    return std::isalnum(letter) || std::string_view("-_.,/+").find(letter) != std::string_view::npos;
  };
  if (std::ranges::all_of(word, isPlain)) return word;
  std::string text = "'";
  for (const char letter : word) text += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return text + "'";
}

}  // namespace

void showWidgets(Settings& settings) {
  std::string section;
  bool open = false;
  for (const Field& field : fieldsOf(settings)) {
    if (field.section != section) {
      section = field.section;
      open = ImGui::CollapsingHeader(section.c_str(), ImGuiTreeNodeFlags_DefaultOpen);
    }
    if (open) showField(field);
  }
}

std::string commandLine(const Settings& settings) {
  std::string line = "weft lab";
  for (const auto& [flag, value] : changedFlags(settings)) {
    if (flag.starts_with('-')) line += " " + flag;
    if (!value.empty()) line += " " + quote(value);
  }
  return line;
}

}  // namespace weft::lab
