// The main function of a program that has WinMain or wWinMain instead. A program's own main takes precedence.
#include <cstdlib>

#include "api/win32/call.h"
#include "base/error.h"

#pragma weak WinMain
#pragma weak wWinMain

namespace {

/// The command line without the program's name.
template <typename Char>
Char* argumentsOf(Char* line) {
  for (bool isQuoted = false; *line != 0 && (isQuoted || *line != ' '); ++line) isQuoted ^= *line == '"';
  return *line == 0 ? line : line + 1;
}

}  // namespace

__attribute__((visibility("default"))) int main() {
  HINSTANCE instance = GetModuleHandleA(nullptr);
  if (wWinMain) return wWinMain(instance, nullptr, argumentsOf(GetCommandLineW()), SW_SHOWDEFAULT);
  if (WinMain) return WinMain(instance, nullptr, argumentsOf(GetCommandLineA()), SW_SHOWDEFAULT);
  weft::report(
      "main",
      "The program defines none of main, WinMain and wWinMain, with the parameters that windows.h declares.");
  return EXIT_FAILURE;
}
