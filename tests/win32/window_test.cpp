// Headless windows and their messages, in the order that Win32's reference gives.
#include <gmock/gmock.h>
#include <imgui.h>
#include <imgui_impl_win32.h>
#include <windowsx.h>

#include <thread>
#include <utility>

LRESULT ImGui_ImplWin32_WndProcHandler(HWND window, UINT message, WPARAM wParam, LPARAM lParam);

namespace {

using testing::ElementsAre;

class Window : public testing::Test {
 protected:
  void SetUp() override {
    setenv("WEFT_HEADLESS", "1", 1);
    const WNDCLASSA type{.lpfnWndProc = record, .cbWndExtra = sizeof(LONG_PTR), .lpszClassName = "Test"};
    ASSERT_NE(RegisterClassA(&type), 0);
    window = create("Title");
    ASSERT_NE(window, nullptr);
  }

  void TearDown() override {
    DestroyWindow(window);
    EXPECT_TRUE(UnregisterClassW(L"test", nullptr));
  }

  HWND create(const char* title) {
    return CreateWindowA("Test", title, WS_POPUP, 10, 20, 320, 200, nullptr, nullptr, nullptr, this);
  }

  static LRESULT record(HWND handle, UINT message, WPARAM wParam, LPARAM lParam) {
    const auto* request = reinterpret_cast<const CREATESTRUCTA*>(lParam);
    if (message == WM_NCCREATE)
      SetWindowLongPtr(handle, GWLP_USERDATA, reinterpret_cast<LONG_PTR>(request->lpCreateParams));
    auto* test = reinterpret_cast<Window*>(GetWindowLongPtr(handle, GWLP_USERDATA));
    test->seen.push_back(message);
    if (message == WM_SIZE) test->size = lParam;
    if (message == WM_CREATE && strcmp(request->lpszName, "Refuse") == 0) return -1;
    return DefWindowProc(handle, message, wParam, lParam);
  }

  std::vector<UINT> pump() {
    for (MSG message; PeekMessage(&message, nullptr, 0, 0, PM_REMOVE);) {
      TranslateMessage(&message);
      DispatchMessage(&message);
    }
    return std::exchange(seen, {});
  }

  HWND window = nullptr;
  std::vector<UINT> seen;
  LPARAM size = 0;
};

TEST_F(Window, IsToldOfEachStepOfItsLife) {
  EXPECT_THAT(pump(), ElementsAre(WM_NCCREATE, WM_CREATE));
  EXPECT_FALSE(ShowWindow(window, SW_SHOW));
  EXPECT_THAT(pump(), ElementsAre(WM_SHOWWINDOW, WM_ACTIVATEAPP, WM_ACTIVATE, WM_SETFOCUS, WM_SIZE, WM_MOVE,
                                  WM_PAINT));
  EXPECT_EQ(size, 200 << 16 | 320);
  PostMessage(window, WM_CLOSE, 0, 0);
  EXPECT_THAT(pump(),
              ElementsAre(WM_CLOSE, WM_ACTIVATE, WM_ACTIVATEAPP, WM_KILLFOCUS, WM_DESTROY, WM_NCDESTROY));
  EXPECT_FALSE(IsWindow(window));
  MSG message;
  EXPECT_EQ(GetMessage(&message, window, 0, 0), -1);
}

TEST_F(Window, CreationFailsWithACause) {
  EXPECT_EQ(create("Refuse"), nullptr);
  EXPECT_EQ(CreateWindowW(L"None", L"", 0, 0, 0, 1, 1, nullptr, nullptr, nullptr, nullptr), nullptr);
  EXPECT_EQ(GetLastError(), ERROR_CANNOT_FIND_WND_CLASS);
  EXPECT_EQ(CreateWindowW(L"Test", L"", WS_CHILD, 0, 0, 1, 1, window, nullptr, nullptr, nullptr), nullptr);
  EXPECT_EQ(GetLastError(), ERROR_CALL_NOT_IMPLEMENTED);
  EXPECT_FALSE(UnregisterClassA("Test", nullptr));
  EXPECT_EQ(GetLastError(), ERROR_CLASS_HAS_WINDOWS);
}

TEST_F(Window, HearsOfANewSizeOnce) {
  pump();
  MoveWindow(window, 5, 6, 64, 48, TRUE);
  EXPECT_THAT(pump(), ElementsAre(WM_SIZE, WM_MOVE));
  EXPECT_EQ(size, 48 << 16 | 64);
  RECT bounds{};
  GetWindowRect(window, &bounds);
  EXPECT_THAT((std::vector{bounds.left, bounds.top, bounds.right, bounds.bottom}), ElementsAre(5, 6, 69, 54));
}

TEST_F(Window, KeepsItsExtraBytes) {
  EXPECT_EQ(SetWindowLongPtr(window, 0, 7), 0);
  EXPECT_EQ(GetWindowLongPtr(window, 0), 7);
  EXPECT_EQ(GetWindowLongPtr(window, 1), 0);
  EXPECT_EQ(GetLastError(), ERROR_INVALID_INDEX);
}

TEST_F(Window, QuitsOnlyAfterPostedMessagesAndWhateverTheFilter) {
  PostQuitMessage(3);
  PostMessage(window, WM_USER, 0, 0);
  PostMessage(window, WM_APP, 0, 0);
  MSG message;
  EXPECT_TRUE(GetMessage(&message, window, WM_APP, WM_APP));
  EXPECT_EQ(message.message, WM_APP);
  EXPECT_TRUE(PeekMessage(&message, nullptr, 0, 0, PM_NOREMOVE));
  EXPECT_TRUE(GetMessage(&message, nullptr, 0, 0));
  EXPECT_EQ(message.message, WM_USER);
  EXPECT_FALSE(GetMessage(&message, nullptr, WM_APP, WM_APP));
  EXPECT_EQ(message.wParam, 3U);
}

TEST_F(Window, GetMessageWaitsForOtherThreadsAndTimers) {
  MSG message;
  std::thread poster([&] { PostMessage(window, WM_USER, 0, 0); });
  GetMessage(&message, nullptr, 0, 0);
  poster.join();
  EXPECT_EQ(message.message, WM_USER);
  const DWORD start = GetTickCount();
  SetTimer(window, 9, 20, nullptr);
  GetMessage(&message, nullptr, 0, 0);
  EXPECT_EQ(message.message, WM_TIMER);
  EXPECT_EQ(message.wParam, 9U);
  EXPECT_GE(GetTickCount() - start, 20U);
  EXPECT_TRUE(KillTimer(window, 9));
  EXPECT_FALSE(KillTimer(window, 9));
}

TEST_F(Window, AMessageBoxThatNobodySeesGivesItsDefault) {
  testing::internal::CaptureStderr();
  EXPECT_EQ(MessageBoxW(window, L"Caf\u00E9", L"Note", MB_OK | MB_ICONERROR), IDOK);
  EXPECT_EQ(MessageBoxA(nullptr, "", "", MB_YESNO | MB_DEFBUTTON2), IDNO);
  EXPECT_EQ(MessageBoxA(nullptr, "", "", MB_RETRYCANCEL), IDCANCEL);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), testing::HasSubstr("Note: Caf\xC3\xA9"));
}

TEST_F(Window, ServesImGuisBackEnd) {
  ImGui::CreateContext();
  ImGuiIO& io = ImGui::GetIO();
  io.IniFilename = nullptr;
  ASSERT_TRUE(ImGui_ImplWin32_Init(window));
  ShowWindow(window, SW_SHOW);
  SetCursorPos(40, 70);
  ImGui_ImplWin32_WndProcHandler(window, WM_LBUTTONDOWN, MK_LBUTTON, MAKELPARAM(30, 50));
  ImGui_ImplWin32_WndProcHandler(window, WM_MOUSEWHEEL, MAKEWPARAM(0, 2 * WHEEL_DELTA), 0);
  ImGui_ImplWin32_NewFrame();
  EXPECT_THAT((std::vector{io.DisplaySize.x, io.DisplaySize.y, io.MousePos.x, io.MousePos.y, io.MouseWheel}),
              ElementsAre(320, 200, 30, 50, 2));
  EXPECT_EQ(GetCapture(), window);
  EXPECT_EQ(ImGui_ImplWin32_GetDpiScaleForHwnd(window), 1.0F);
  ImGui_ImplWin32_Shutdown();
  ImGui::DestroyContext();
}

}  // namespace
