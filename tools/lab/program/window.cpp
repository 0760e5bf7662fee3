// A Win32 window and a swap chain, with the widgets on the left and the picture and its reports on the right.
#include "lab/program/window.h"

#include <imgui.h>
#include <imgui_impl_dx11.h>
#include <imgui_impl_win32.h>

#include <algorithm>
#include <cmath>

#include "lab/program/explanation.h"
#include "lab/program/measure.h"
#include "lab/program/widgets.h"

// Dear ImGui's header leaves this for the program to declare.
LRESULT ImGui_ImplWin32_WndProcHandler(HWND window, UINT message, WPARAM first, LPARAM second);

namespace weft::lab {
namespace {

constexpr int kPanelWidth = 380;

LRESULT CALLBACK handleMessage(HWND window, UINT message, WPARAM first, LPARAM second) {
  if (ImGui_ImplWin32_WndProcHandler(window, message, first, second)) return TRUE;
  if (message == WM_DESTROY) PostQuitMessage(0);
  return DefWindowProcA(window, message, first, second);
}

/// The window, its swap chain, and Dear ImGui on both.
class Screen {
 public:
  Screen(const Renderer& renderer, int width, int height) : renderer_(renderer) {
    const WNDCLASSA kind = {.lpfnWndProc = handleMessage, .lpszClassName = "WeftLab"};
    RegisterClassA(&kind);
    window_ = CreateWindowA(kind.lpszClassName, "Weft lab", WS_OVERLAPPEDWINDOW, CW_USEDEFAULT, CW_USEDEFAULT,
                            width, height, nullptr, nullptr, nullptr, nullptr);
    if (!window_) fail(ErrorCode::Internal, "Cannot open a window.");
    ShowWindow(window_, SW_SHOW);
    ComPtr<IDXGIFactory1> factory;
    check(CreateDXGIFactory1(IID_PPV_ARGS(&factory)), "CreateDXGIFactory1");
    DXGI_SWAP_CHAIN_DESC desc = {.BufferDesc = {.Format = DXGI_FORMAT_R8G8B8A8_UNORM},
                                 .SampleDesc = {.Count = 1},
                                 .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
                                 .BufferCount = 1,
                                 .OutputWindow = window_,
                                 .Windowed = TRUE};
    check(factory->CreateSwapChain(renderer.device(), &desc, &swapChain_), "CreateSwapChain");
    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    ImGui_ImplWin32_Init(window_);
    ImGui_ImplDX11_Init(renderer.device(), renderer.context());
  }

  ~Screen() {
    ImGui_ImplDX11_Shutdown();
    ImGui_ImplWin32_Shutdown();
    ImGui::DestroyContext();
  }

  /// Returns false once the window is closed.
  bool beginFrame() {
    MSG message;
    while (PeekMessageA(&message, nullptr, 0, 0, PM_REMOVE)) {
      if (message.message == WM_QUIT) return false;
      TranslateMessage(&message);
      DispatchMessageA(&message);
      // Dear ImGui looks at buttons and keys once a frame, and would miss a press with its release.
      if (message.message == WM_LBUTTONDOWN || message.message == WM_KEYDOWN) break;
    }
    ImGui_ImplDX11_NewFrame();
    ImGui_ImplWin32_NewFrame();
    ImGui::NewFrame();
    return true;
  }

  void endFrame() {
    ImGui::Render();
    const ImVec2 size = ImGui::GetIO().DisplaySize;
    if (size.x < 1 || size.y < 1) return;
    if (size.x != size_.x || size.y != size_.y) {
      view_.Reset();
      check(swapChain_->ResizeBuffers(0, size.x, size.y, DXGI_FORMAT_UNKNOWN, 0), "ResizeBuffers");
      ComPtr<ID3D11Texture2D> buffer;
      check(swapChain_->GetBuffer(0, IID_PPV_ARGS(&buffer)), "GetBuffer");
      check(renderer_.device()->CreateRenderTargetView(buffer.Get(), nullptr, &view_),
            "CreateRenderTargetView");
      size_ = size;
    }
    constexpr float kBlack[] = {0, 0, 0, 1};
    renderer_.context()->ClearRenderTargetView(view_.Get(), kBlack);
    renderer_.context()->OMSetRenderTargets(1, view_.GetAddressOf(), nullptr);
    ImGui_ImplDX11_RenderDrawData(ImGui::GetDrawData());
    renderer_.context()->ClearState();
    check(swapChain_->Present(1, 0), "Present");
  }

 private:
  const Renderer& renderer_;
  HWND window_ = nullptr;
  ComPtr<IDXGISwapChain> swapChain_;
  ComPtr<ID3D11RenderTargetView> view_;
  ImVec2 size_;
};

class Lab {
 public:
  Lab(Renderer& renderer, Settings settings) : renderer_(renderer), settings_(std::move(settings)) {}

  /// Lays out one frame. Returns whether the picture changed.
  bool show() {
    constexpr float kHour = 3600;
    if (settings_.motion != Motion::None)
      settings_.time = std::fmod(settings_.time + ImGui::GetIO().DeltaTime, kHour);
    ImGui::SetNextWindowPos({0, 0});
    ImGui::SetNextWindowSize(ImGui::GetIO().DisplaySize);
    ImGui::Begin("Lab", nullptr, ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove);
    ImGui::BeginChild("Settings", {kPanelWidth, 0});
    showWidgets(settings_);
    ImGui::EndChild();
    ImGui::SameLine();
    ImGui::BeginChild("Results", {0, 0}, false, ImGuiWindowFlags_HorizontalScrollbar);
    const bool changed = redraw();
    if (error_.empty()) {
      showPicture();
      showReports();
    } else {
      ImGui::TextWrapped("%s", error_.c_str());
    }
    ImGui::EndChild();
    ImGui::End();
    return changed;
  }

  const Settings& settings() const { return settings_; }

 private:
  bool redraw() {
    const std::string line = commandLine(settings_);
    if (line == drawn_ && !wantsTable_) return false;
    drawn_ = line;
    error_.clear();
    try {
      checkSettings(settings_);
      if (std::exchange(wantsTable_, false))
        table_ = "For " + line + "\n" + measureFilters(renderer_, settings_);
      renderer_.draw(settings_);
    } catch (const std::exception& error) {
      error_ = error.what();
    }
    return true;
  }

  void showPicture() {
    const ImGuiIO& io = ImGui::GetIO();
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const ImVec2 size(settings_.pictureWidth(), settings_.size[1]);
    ImGui::InvisibleButton("Picture", size,
                           ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight);
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.AddImage(renderer_.picture(), corner, {corner.x + size.x, corner.y + size.y});
    if (ImGui::IsItemClicked(ImGuiMouseButton_Left)) {
      pixel_ = {static_cast<int>(io.MousePos.x - corner.x), static_cast<int>(io.MousePos.y - corner.y)};
      explanation_ = std::make_unique<Explanation>(settings_, pixel_);
    }
    if (ImGui::IsItemActive() && ImGui::IsMouseDragging(ImGuiMouseButton_Right)) {
      constexpr float kDegreesPerPixel = 0.25F;
      settings_.yaw = std::remainder(settings_.yaw - io.MouseDelta.x * kDegreesPerPixel, 360.0F);
      settings_.pitch = std::clamp(settings_.pitch + io.MouseDelta.y * kDegreesPerPixel, -90.0F, 90.0F);
    }
    if (explanation_)
      list.AddCircle({corner.x + pixel_[0] + 0.5F, corner.y + pixel_[1] + 0.5F}, 6,
                     IM_COL32(255, 0, 255, 255), 0, 2);
  }

  void showReports() {
    ImGui::TextWrapped("%s", drawn_.c_str());
    wantsTable_ = ImGui::Button("Measure the filters");
    ImGui::SameLine();
    ImGui::TextDisabled("Click a pixel to explain it. Drag with the right button to turn the camera.");
    if (!table_.empty()) ImGui::TextUnformatted(table_.c_str());
    if (!explanation_) return;
    ImGui::Separator();
    ImGui::BeginChild("Explanation", {0, std::max(ImGui::GetContentRegionAvail().y, 200.0F)});
    ImGui::PushTextWrapPos();
    ImGui::TextUnformatted(explanation_->read(false) ? explanation_->text().c_str() : "Explaining...");
    ImGui::PopTextWrapPos();
    ImGui::EndChild();
  }

  Renderer& renderer_;
  Settings settings_;
  std::string drawn_;  ///< The command line of the renderer's picture.
  std::string error_;
  bool wantsTable_ = false;
  std::string table_;
  Pixel pixel_ = {};
  std::unique_ptr<Explanation> explanation_;
};

}  // namespace

void runWindow(Renderer& renderer, const Settings& settings) {
  constexpr int kMargins = 32;
  constexpr int kRestMilliseconds = 25;
  Screen screen(renderer, kPanelWidth + kMargins + std::clamp(settings.pictureWidth(), 768, 1500), 800);
  Lab lab(renderer, settings);
  while (screen.beginFrame()) {
    const bool changed = lab.show();
    screen.endFrame();
    if (!changed) Sleep(kRestMilliseconds);
  }
  fmt::print("{}\n", commandLine(lab.settings()));
}

}  // namespace weft::lab
