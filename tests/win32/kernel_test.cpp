// Events, files, modules, text and command lines, with the results that Win32's reference gives.
#include <comdef.h>
#include <d3dcompiler.h>
#include <gmock/gmock.h>
#include <unistd.h>
#include <wrl.h>

#include <thread>

namespace {

using Microsoft::WRL::Wrappers::Event;
using Microsoft::WRL::Wrappers::FileHandle;
using testing::ElementsAre;

TEST(Event, AnAutomaticOneLetsOneWaitThrough) {
  const Event event(CreateEvent(nullptr, FALSE, TRUE, nullptr));
  EXPECT_TRUE(SetEvent(event.Get()));
  EXPECT_EQ(WaitForSingleObject(event.Get(), 0), WAIT_OBJECT_0);
  EXPECT_EQ(WaitForSingleObject(event.Get(), 1), WAIT_TIMEOUT);
}

TEST(Event, AManualOneStaysSetUntilReset) {
  const Event event(CreateEventEx(nullptr, nullptr, CREATE_EVENT_MANUAL_RESET, EVENT_ALL_ACCESS));
  std::thread setter([&] { SetEvent(event.Get()); });
  EXPECT_EQ(WaitForSingleObject(event.Get(), INFINITE), WAIT_OBJECT_0);
  setter.join();
  EXPECT_EQ(WaitForSingleObject(event.Get(), 0), WAIT_OBJECT_0);
  ResetEvent(event.Get());
  EXPECT_EQ(WaitForSingleObject(event.Get(), 0), WAIT_TIMEOUT);
}

TEST(Event, AWaitForAllTakesNothingUntilAllAreSet) {
  const Event first(CreateEvent(nullptr, FALSE, FALSE, nullptr));
  const Event second(CreateEvent(nullptr, FALSE, TRUE, nullptr));
  const HANDLE both[] = {first.Get(), second.Get()};
  EXPECT_EQ(WaitForMultipleObjects(2, both, TRUE, 0), WAIT_TIMEOUT);
  EXPECT_EQ(WaitForMultipleObjects(2, both, FALSE, 0), WAIT_OBJECT_0 + 1);
  SetEvent(first.Get());
  SetEvent(second.Get());
  EXPECT_EQ(WaitForMultipleObjects(2, both, TRUE, 0), WAIT_OBJECT_0);
  EXPECT_EQ(WaitForMultipleObjects(2, both, FALSE, 0), WAIT_TIMEOUT);
}

TEST(Event, AClosedHandleFailsInsteadOfHanging) {
  HANDLE event = CreateEvent(nullptr, FALSE, FALSE, nullptr);
  EXPECT_TRUE(CloseHandle(event));
  EXPECT_FALSE(CloseHandle(event));
  EXPECT_EQ(WaitForSingleObject(event, INFINITE), WAIT_FAILED);
  EXPECT_EQ(GetLastError(), ERROR_INVALID_HANDLE);
  EXPECT_EQ(CreateEventA(nullptr, FALSE, FALSE, "named"), nullptr);
  EXPECT_EQ(GetLastError(), ERROR_CALL_NOT_IMPLEMENTED);
}

TEST(Clock, AProgramThatWaitsForTheFixedClockSeesItMove) {
  setenv("WEFT_FIXED_CLOCK", "1", 1);
  const ULONGLONG start = GetTickCount64();
  ULONGLONG now = start;
  while (now < start + 50) now = GetTickCount64();
  unsetenv("WEFT_FIXED_CLOCK");
  EXPECT_EQ(now, start + 50);
}

TEST(Com, CountsInitialisationsAndKeepsTheFirstModel) {
  EXPECT_EQ(CoInitializeEx(nullptr, COINIT_MULTITHREADED), S_OK);
  EXPECT_EQ(CoInitializeEx(nullptr, COINIT_DISABLE_OLE1DDE), S_FALSE);
  EXPECT_EQ(CoInitialize(nullptr), RPC_E_CHANGED_MODE);
  std::thread([] { EXPECT_EQ(CoInitialize(nullptr), S_OK); }).join();
  CoUninitialize();
  CoUninitialize();
  EXPECT_EQ(CoInitialize(nullptr), S_OK);
  CoUninitialize();
}

HANDLE openFile(const std::string& path, DWORD access, DWORD disposition) {
  return CreateFileA(path.c_str(), access, 0, nullptr, disposition, FILE_ATTRIBUTE_NORMAL, nullptr);
}

TEST(File, IsFoundWithBackslashesAndInAnyCase) {
  std::string folder = testing::TempDir() + "weftXXXXXX";
  ASSERT_TRUE(mkdtemp(folder.data()));
  DWORD done = 0;
  EXPECT_TRUE(WriteFile(FileHandle(openFile(folder + "\\Brick.dds", GENERIC_WRITE, CREATE_NEW)).Get(),
                        "abcdef", 6, &done, nullptr));
  const FileHandle file(openFile(folder + "\\BRICK.DDS", GENERIC_READ, OPEN_EXISTING));
  EXPECT_EQ(GetFileSize(file.Get(), nullptr), 6U);
  EXPECT_TRUE(SetFilePointerEx(file.Get(), {.QuadPart = -4}, nullptr, FILE_END));
  char text[8] = {};
  EXPECT_TRUE(ReadFile(file.Get(), text, sizeof(text), &done, nullptr));
  EXPECT_EQ(done, 4U);
  EXPECT_STREQ(text, "cdef");
  EXPECT_FALSE(WriteFile(file.Get(), "x", 1, &done, nullptr));
  EXPECT_EQ(GetLastError(), ERROR_ACCESS_DENIED);

  const auto errorOf = [&](const char* name, DWORD disposition) {
    EXPECT_EQ(openFile(folder + name, GENERIC_READ, disposition), INVALID_HANDLE_VALUE);
    return GetLastError();
  };
  EXPECT_EQ(errorOf("/brick.dds", CREATE_NEW), ERROR_FILE_EXISTS);
  EXPECT_EQ(errorOf("/stone.dds", OPEN_EXISTING), ERROR_FILE_NOT_FOUND);
  EXPECT_EQ(errorOf("/old/brick.dds", OPEN_EXISTING), ERROR_PATH_NOT_FOUND);
  EXPECT_EQ(errorOf("", OPEN_EXISTING), ERROR_ACCESS_DENIED);
  EXPECT_EQ(GetFileAttributesA(folder.c_str()), FILE_ATTRIBUTE_DIRECTORY);
  EXPECT_EQ(unlink((folder + "/Brick.dds").c_str()), 0);
  rmdir(folder.c_str());
}

TEST(Module, GivesWeftsFunctionsUnderWindowsNames) {
  HMODULE compiler = LoadLibraryW(L"D3DCompiler_47.dll");
  EXPECT_EQ(reinterpret_cast<pD3DCompile>(GetProcAddress(compiler, "D3DCompile")), &D3DCompile);
  EXPECT_EQ(GetProcAddress(compiler, "malloc"), nullptr);
  EXPECT_EQ(GetLastError(), ERROR_PROC_NOT_FOUND);
  EXPECT_TRUE(FreeLibrary(compiler));
  EXPECT_NE(GetModuleHandleA("d3d12"), nullptr);
  EXPECT_EQ(LoadLibraryA("xinput1_4.dll"), nullptr);
  EXPECT_EQ(GetLastError(), ERROR_MOD_NOT_FOUND);
}

TEST(Module, TheProgramsPathHasBackslashesAndOpens) {
  WCHAR path[1024];
  ASSERT_GT(GetModuleFileNameW(nullptr, path, ARRAYSIZE(path)), 4U);
  EXPECT_STREQ(wcsrchr(path, L'\\'), L"\\win32_test");
  EXPECT_TRUE(FileHandle(CreateFile2(path, GENERIC_READ, FILE_SHARE_READ, OPEN_EXISTING, nullptr)).IsValid());
  EXPECT_EQ(GetModuleFileNameW(nullptr, path, 4), 4U);
  EXPECT_EQ(wcslen(path), 3U);
}

std::vector<std::wstring> split(const wchar_t* line) {
  int count = 0;
  LPWSTR* arguments = CommandLineToArgvW(line, &count);
  std::vector<std::wstring> words(arguments, arguments + count);
  LocalFree(arguments);
  return words;
}

TEST(CommandLine, BackslashesAreSpecialOnlyBeforeAQuote) {
  EXPECT_THAT(split(LR"("C:\a b\" "x y"  z)"), ElementsAre(LR"(C:\a b\)", L"x y", L"z"));
  EXPECT_THAT(split(LR"(p a\\b c"d e"f "")"), ElementsAre(L"p", LR"(a\\b)", L"cd ef", L""));
  EXPECT_THAT(split(LR"(p a\\\"b c\\\\"d e")"), ElementsAre(L"p", LR"(a\"b)", LR"(c\\d e)"));
}

TEST(Text, ConvertsUtf8BothWays) {
  const char* bytes = "a\xC3\xA9\xE2\x82\xAC\xF0\x9F\x98\x80";
  WCHAR wide[5];
  EXPECT_EQ(MultiByteToWideChar(CP_UTF8, 0, bytes, -1, nullptr, 0), 5);
  EXPECT_EQ(MultiByteToWideChar(CP_UTF8, 0, bytes, -1, wide, 4), 0);
  EXPECT_EQ(MultiByteToWideChar(CP_ACP, 0, bytes, -1, wide, 5), 5);
  EXPECT_STREQ(wide, L"a\u00E9\u20AC\U0001F600");
  char back[11];
  EXPECT_EQ(WideCharToMultiByte(CP_UTF8, 0, wide, -1, back, sizeof(back), nullptr, nullptr), 11);
  EXPECT_STREQ(back, bytes);
  for (const char* malformed : {"\x80", "\xC0\xAF", "\xE2\x82", "\xED\xA0\x80", "\xFF"}) {
    EXPECT_EQ(MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, malformed, -1, wide, 5), 0);
    EXPECT_EQ(GetLastError(), ERROR_NO_UNICODE_TRANSLATION);
  }
}

TEST(Text, WideFormatsTakeWideStringsAsOnWindows) {
  WCHAR text[32];
  EXPECT_EQ(swprintf_s(text, L"%-3s|%S|%c|%%s|%I64u", L"ab", "cd", L'e', 1ULL << 32), 22);
  EXPECT_STREQ(text, L"ab |cd|e|%s|4294967296");
  EXPECT_EQ(_wcsnicmp(L"-WARP", L"-warp drive", 5), 0);
}

TEST(Text, CheckedFunctionsLeaveNothingWhenItDoesNotFit) {
  char text[4];
  EXPECT_EQ(sprintf_s(text, "%d", 123), 3);
  EXPECT_EQ(strcat_s(text, "4"), ERANGE);
  EXPECT_STREQ(text, "");
  EXPECT_EQ(sprintf_s(text, "%d", 1234), -1);
  EXPECT_STREQ(text, "");
}

TEST(Text, ErrorsArePutIntoWords) {
  EXPECT_THAT(_com_error(E_OUTOFMEMORY).ErrorMessage(), testing::EndsWith("memory."));
  EXPECT_STREQ(_com_error(static_cast<HRESULT>(0x81234567)).ErrorMessage(), "Unknown error 0x81234567");
}

TEST(VirtualMemory, IsZeroedAlignedAndFreedOnce) {
  constexpr size_t kSize = 10000, kPage = 4096;
  auto* bytes = static_cast<char*>(VirtualAlloc(nullptr, kSize, MEM_COMMIT | MEM_RESERVE, PAGE_READWRITE));
  ASSERT_TRUE(bytes);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(bytes) % kPage, 0U);
  EXPECT_EQ(++bytes[kSize - 1], 1);
  EXPECT_TRUE(VirtualFree(bytes, 0, MEM_RELEASE));
  EXPECT_FALSE(VirtualFree(bytes, 0, MEM_RELEASE));
  EXPECT_FALSE(VirtualAlloc(nullptr, kSize, MEM_RESERVE, PAGE_READWRITE));
}

}  // namespace
