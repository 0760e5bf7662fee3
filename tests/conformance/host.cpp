// Runs one of Wine's test functions from the module that run.py builds, and prints what its checks found.
#include <dlfcn.h>

#include <array>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

#include "wine/test.h"

namespace {

/// A broken loop over pixels would otherwise print a line for each.
constexpr uint64_t kMaxPrintedFailures = 2000;

int currentLine = 0;
uint64_t checks = 0;
uint64_t failures = 0;
std::vector<std::string> contexts;

/// Windows' long has 32 bits, so an l before an integer conversion is dropped.
std::string formatText(const char* format, va_list arguments) {
  std::string own;
  bool inConversion = false;
  for (const char* c = format; *c; ++c) {
    if (inConversion && *c == 'l' && c[1] && std::strchr("dux", c[1])) continue;
    own += inConversion && *c == 'I' ? 'z' : *c;
    inConversion = inConversion ? std::strchr("#-+.0123456789", *c) != nullptr : *c == '%';
  }
  std::array<char, 1024> text{};
  std::vsnprintf(text.data(), text.size(), own.c_str(), arguments);
  return text.data();
}

void print(const char* kind, std::string text) {
  while (text.ends_with('\n')) text.pop_back();
  std::string where;
  for (const std::string& context : contexts) where += context + ": ";
  std::printf("%s %d: %s%s\n", kind, currentLine, where.c_str(), text.c_str());
}

}  // namespace

#define FORMAT_ARGUMENTS(text)                            \
  va_list arguments;                                      \
  va_start(arguments, format);                            \
  const std::string text = formatText(format, arguments); \
  va_end(arguments)

void host_locate(int line) { currentLine = line; }

void host_check(int passed, const char* format, ...) {
  ++checks;
  if (passed || ++failures > kMaxPrintedFailures) return;
  FORMAT_ARGUMENTS(text);
  print("fail", text);
}

void host_skip(const char* format, ...) {
  FORMAT_ARGUMENTS(text);
  print("skip", text);
}

void host_trace(const char* format, ...) {
  FORMAT_ARGUMENTS(text);
  print("note", text);
}

int host_broken(int line, int condition) {
  currentLine = line;
  if (condition) print("broken", "Accepted as on some versions of Windows.");
  return condition;
}

void winetest_push_context(const char* format, ...) {
  FORMAT_ARGUMENTS(text);
  contexts.push_back(text);
}

void winetest_pop_context() { contexts.pop_back(); }

const char* wine_dbg_sprintf(const char* format, ...) {
  // One message may hold several of these.
  static std::array<std::string, 8> recent;
  static size_t next = 0;
  FORMAT_ARGUMENTS(text);
  return (recent[next++ % recent.size()] = text).c_str();
}

HWND GetDesktopWindow() {
  static HWND window = CreateWindowA("static", "", WS_POPUP, 0, 0, GetSystemMetrics(SM_CXSCREEN),
                                     GetSystemMetrics(SM_CYSCREEN), nullptr, nullptr, nullptr, nullptr);
  return window;
}

int main(int count, char** arguments) {
  if (count != 3) {
    std::fputs("Usage: conformance_host MODULE FUNCTION\n", stderr);
    return 2;
  }
  void* module = dlopen(arguments[1], RTLD_NOW);
  void* function = module ? dlsym(module, (std::string("run_") + arguments[2]).c_str()) : nullptr;
  if (!function) {
    std::fprintf(stderr, "%s\n", dlerror());
    return 2;
  }
  // Keeps the lines in order with the library's messages, and keeps them if the function crashes.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  // Windows has this class built in.
  const WNDCLASSA plainWindow = {.lpfnWndProc = DefWindowProcA, .lpszClassName = "static"};
  RegisterClassA(&plainWindow);

  reinterpret_cast<void (*)()>(function)();
  std::printf("done %ju %ju\n", uintmax_t{checks}, uintmax_t{failures});
  return failures == 0 ? 0 : 1;
}
