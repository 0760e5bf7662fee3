// Dear ImGui's demo window through its own Direct3D 11 and 12 back ends, held against its OpenGL back end on
// llvmpipe.
#include <d3d12.h>
#include <gtest/gtest.h>
#include <imgui.h>
#include <imgui_impl_dx11.h>
#include <imgui_impl_dx12.h>
#include <imgui_impl_opengl3.h>
#include <imgui_internal.h>

#include <algorithm>
#include <functional>

#include "common/canvas12.h"
#include "common/direct3d.h"
#include "opengl.h"
#include "support/adapters.h"

namespace {

using namespace sample;

constexpr uint32_t kWidth = 1280;
constexpr uint32_t kHeight = 720;
constexpr float kBackground[] = {0.4F, 0.6F, 0.8F, 1};
constexpr const char* kTitle = "Dear ImGui Demo";

/// An ImGui context that shows the same frames whichever back end draws them.
class DemoWindow {
 public:
  DemoWindow() {
    ImGui::CreateContext();
    ImGui::GetIO().DisplaySize = ImVec2(kWidth, kHeight);
    ImGui::GetIO().IniFilename = nullptr;
  }
  ~DemoWindow() { ImGui::DestroyContext(); }

  /// Opens two sections, and runs on until the layout has settled and the scroll bar is there.
  void play(const std::function<void(ImDrawData*)>& draw) const {
    for (int frame = 0; frame < 3; ++frame) {
      ImGui::NewFrame();
      ImGui::ShowDemoWindow();
      ImGuiWindow* window = ImGui::FindWindowByName(kTitle);
      for (const char* section : {"Widgets", "Basic"})
        window->StateStorage.SetBool(window->GetID(section), true);
      ImGui::Render();
      draw(ImGui::GetDrawData());
    }
  }
};

Image drawWithOpenGl() {
  const weft::bench::OpenGlContext context(kWidth, kHeight);
  const DemoWindow demo;
  EXPECT_TRUE(ImGui_ImplOpenGL3_Init());
  ImGui_ImplOpenGL3_NewFrame();
  demo.play([](ImDrawData* frame) {
    glClearBufferfv(GL_COLOR, 0, kBackground);
    ImGui_ImplOpenGL3_RenderDrawData(frame);
  });
  ImGui_ImplOpenGL3_Shutdown();

  Image picture = context.readPixels();
  for (uint32_t y = 0; y < kHeight / 2; ++y) {
    std::swap_ranges(&picture.at(0, y), &picture.at(0, y + 1), &picture.at(0, kHeight - 1 - y));
  }
  return picture;
}

class ImGuiTest : public testing::TestWithParam<weft::test::Adapter> {
 protected:
  void SetUp() override {
    const weft::test::Variable choice("WEFT_ADAPTER", settingOf(GetParam()));
    ASSERT_EQ(S_OK, D3D11CreateDevice(nullptr, D3D_DRIVER_TYPE_HARDWARE, nullptr, 0, nullptr, 0,
                                      D3D11_SDK_VERSION, &device_, nullptr, &context_));
  }

  Image drawWithDirect3D() {
    const auto target =
        createSurface(device_.Get(), kWidth, kHeight, DXGI_FORMAT_R8G8B8A8_UNORM, D3D11_BIND_RENDER_TARGET);
    ComPtr<ID3D11RenderTargetView> view;
    check(device_->CreateRenderTargetView(target.Get(), nullptr, &view), "CreateRenderTargetView");
    context_->OMSetRenderTargets(1, view.GetAddressOf(), nullptr);

    const DemoWindow demo;
    EXPECT_TRUE(ImGui_ImplDX11_Init(device_.Get(), context_.Get()));
    if (!ImGui_ImplDX11_CreateDeviceObjects())
      throw std::runtime_error("The back end could not make its objects.");
    demo.play([&](ImDrawData* frame) {
      context_->ClearRenderTargetView(view.Get(), kBackground);
      ImGui_ImplDX11_RenderDrawData(frame);
    });
    ImGui_ImplDX11_Shutdown();
    return readBack(device_.Get(), target.Get());
  }

  ComPtr<ID3D11Device> device_;
  ComPtr<ID3D11DeviceContext> context_;
};

void expectTheDemoWindow(const Image& picture) {
  const Image expected = drawWithOpenGl();
  EXPECT_GE(psnr(picture, expected), 60);

  // Two empty pictures would agree too. The focused title bar has the dark style's (0.16, 0.29, 0.48).
  EXPECT_EQ(picture.at(1000, 28), (Rgba{41, 74, 122}));
  EXPECT_EQ(picture.at(10, 10), (Rgba{102, 153, 204}));
  if (testing::Test::HasFailure()) {
    savePng(picture, "imgui-direct3d.png");
    savePng(expected, "imgui-opengl.png");
  }
}

TEST_P(ImGuiTest, DrawsTheDemoWindowAsOpenGlDoes) { expectTheDemoWindow(drawWithDirect3D()); }

Image drawWithDirect3D12() {
  Canvas12 canvas(kWidth, kHeight);
  const auto heap = canvas.createHeap(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, 1);
  const DemoWindow demo;
  EXPECT_TRUE(ImGui_ImplDX12_Init(canvas.device.Get(), 2, kColorFormat, heap.Get(),
                                  heap->GetCPUDescriptorHandleForHeapStart(),
                                  heap->GetGPUDescriptorHandleForHeapStart()));
  if (!ImGui_ImplDX12_CreateDeviceObjects())
    throw std::runtime_error("The back end could not make its objects.");
  demo.play([&](ImDrawData* frame) {
    canvas.selectAll();
    canvas.clear(kBackground);
    canvas.list->SetDescriptorHeaps(1, heap.GetAddressOf());
    ImGui_ImplDX12_RenderDrawData(frame, canvas.list.Get());
    canvas.flush();
  });
  ImGui_ImplDX12_Shutdown();
  return canvas.finish();
}

TEST(ImGuiDirect3D12, DrawsTheDemoWindowAsOpenGlDoes) { expectTheDemoWindow(drawWithDirect3D12()); }

TEST_P(ImGuiTest, RestoresTheApplicationsStateAndReleasesEverything) {
  const D3D11_VIEWPORT viewport{1, 2, 30, 40, 0, 1};
  context_->RSSetViewports(1, &viewport);
  context_->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_LINESTRIP);
  drawWithDirect3D();

  D3D11_VIEWPORT restored{};
  UINT count = 1;
  context_->RSGetViewports(&count, &restored);
  EXPECT_EQ(restored.Width, viewport.Width);
  D3D11_PRIMITIVE_TOPOLOGY topology{};
  context_->IAGetPrimitiveTopology(&topology);
  EXPECT_EQ(topology, D3D11_PRIMITIVE_TOPOLOGY_LINESTRIP);

  context_->ClearState();
  context_.Reset();
  EXPECT_EQ(device_.Detach()->Release(), 0U);
}

INSTANTIATE_TEST_SUITE_P(Adapters, ImGuiTest, testing::ValuesIn(weft::test::testedAdapters()),
                         testing::PrintToStringParamName());

}  // namespace
