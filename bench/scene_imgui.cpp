// A frame of Dear ImGui, kept as the draw lists that its back ends receive.
#include <imgui.h>
#include <imgui_internal.h>

#include <cstring>
#include <memory>

#include "scene_frames.h"
#include "scene_parts.h"
#include "textures.h"

namespace weft::bench {
namespace {

/// A texture's identifier is its material.
enum MaterialIndex : uintptr_t { kFont, kPhoto };

void arrange(const char* title, ImVec2 position, ImVec2 size,
             std::initializer_list<const char*> openSections = {}) {
  ImGuiWindow* window = ImGui::FindWindowByName(title);
  ImGui::SetWindowPos(window, position);
  ImGui::SetWindowSize(window, size);
  for (const char* section : openSections) window->StateStorage.SetBool(window->GetID(section), true);
}

void showTable() {
  constexpr int kColumns = 6;
  if (!ImGui::BeginTable("cells", kColumns, ImGuiTableFlags_Borders | ImGuiTableFlags_RowBg)) return;
  for (int cell = 0; cell < 40 * kColumns; ++cell) {
    ImGui::TableNextColumn();
    ImGui::Text("Item %d: %.3f", cell, 0.37 * cell);
  }
  ImGui::EndTable();
}

void showWindows() {
  ImGui::ShowDemoWindow();
  ImGui::Begin("Style");
  ImGui::ShowStyleEditor();
  ImGui::End();
  ImGui::Begin("Table");
  showTable();
  ImGui::End();
  ImGui::Begin("Colour");
  float color[] = {0.9F, 0.5F, 0.2F, 0.7F};
  ImGui::ColorPicker4("Tint", color, ImGuiColorEditFlags_AlphaBar | ImGuiColorEditFlags_PickerHueWheel);
  ImGui::End();
  ImGui::Begin("Plots");
  const auto wave = [](void*, int i) { return std::sin(0.11F * i) * std::cos(0.023F * i); };
  ImGui::PlotLines("Lines", wave, nullptr, 300, 0, nullptr, -1, 1, {0, 120});
  ImGui::PlotHistogram("Bars", wave, nullptr, 80, 0, nullptr, -1, 1, {0, 120});
  ImGui::End();
  ImGui::Begin("Picture");
  ImGui::Image(reinterpret_cast<ImTextureID>(kPhoto), {600, 300});
  ImGui::End();

  arrange("Dear ImGui Demo", {20, 20}, {560, 1030}, {"Widgets", "Basic"});
  arrange("Style", {540, 60}, {500, 700});
  arrange("Table", {1060, 20}, {840, 620});
  arrange("Colour", {1480, 560}, {400, 460});
  arrange("Plots", {600, 770}, {520, 290});
  arrange("Picture", {900, 480}, {620, 340});
}

Texture fontTexture() {
  unsigned char* texels = nullptr;
  int width = 0;
  int height = 0;
  ImGui::GetIO().Fonts->GetTexDataAsRGBA32(&texels, &width, &height);
  sample::Image image(width, height);
  std::memcpy(static_cast<void*>(image.pixels.data()), texels, image.pixels.size() * sizeof(sample::Rgba));
  return withoutMips(image);
}

void record(const ImDrawList& list, OverlayPass& pass) {
  for (const ImDrawCmd& command : list.CmdBuffer) {
    const glm::ivec4 scissor(command.ClipRect.x, command.ClipRect.y, command.ClipRect.z, command.ClipRect.w);
    if (command.ElemCount == 0 || scissor.z <= scissor.x || scissor.w <= scissor.y) continue;
    pass.draws.push_back({static_cast<uint32_t>(reinterpret_cast<uintptr_t>(command.GetTexID())),
                          command.ElemCount, static_cast<uint32_t>(pass.indices.size() + command.IdxOffset),
                          static_cast<int32_t>(pass.vertices.size() + command.VtxOffset), scissor});
  }
  for (const ImDrawVert& vertex : list.VtxBuffer) {
    pass.vertices.push_back({{vertex.pos.x, vertex.pos.y}, {vertex.uv.x, vertex.uv.y}, vertex.col});
  }
  pass.indices.insert(pass.indices.end(), list.IdxBuffer.begin(), list.IdxBuffer.end());
}

}  // namespace

Scene imguiScene() {
  constexpr int kFramesToSettle = 4;
  const std::unique_ptr<ImGuiContext, decltype(&ImGui::DestroyContext)> context(ImGui::CreateContext(),
                                                                                ImGui::DestroyContext);
  ImGui::GetIO().DisplaySize = ImVec2(kWidth, kHeight);
  ImGui::GetIO().IniFilename = nullptr;

  Scene scene{.filter = Filter::Bilinear};
  scene.constants.viewProjection = glm::orthoRH_ZO<float>(0, kWidth, kHeight, 0, -1, 1);
  scene.textures = {fontTexture(), withoutMips(loadPhoto(Photo::Earth, 512, 256))};
  scene.materials = {{kFont}, {kPhoto}};
  for (int frame = 0; frame < kFramesToSettle; ++frame) {
    ImGui::NewFrame();
    showWindows();
    ImGui::Render();
  }
  OverlayPass pass{{.shader = "overlay", .color = addPicture(scene), .blends = true, .culls = false}};
  const ImDrawData& frame = *ImGui::GetDrawData();
  for (int i = 0; i < frame.CmdListsCount; ++i) record(*frame.CmdLists[i], pass);
  scene.passes.emplace_back(std::move(pass));
  return scene;
}

}  // namespace weft::bench
