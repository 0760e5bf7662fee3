// The process as Win32 shows it: its modules and its command line.
#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <memory>
#include <vector>

#include "api/dxgi/survey.h"
#include "api/win32/call.h"
#include "base/file.h"
#include "base/unicode.h"
#include "platform/desktop.h"

namespace weft::win32 {
namespace {

/// The Windows libraries whose functions libweft has. Every d3dcompiler_NN counts too.
constexpr std::string_view kLibraries[] = {"d3d11", "d3d12", "dxgi", "kernel32", "ole32"};
constexpr std::string_view kCompilerPrefix = "d3dcompiler_";

/// A module's handle is the address of one of these.
char programModule;
char weftModule;

HMODULE handleOf(char& module) { return reinterpret_cast<HMODULE>(&module); }

HMODULE findModule(std::string name) {
  name.erase(0, name.find_last_of("/\\") + 1);
  name = lowerCase(name);
  if (name.ends_with(".dll")) name.erase(name.rfind('.'));
  const bool isWeft = name.starts_with(kCompilerPrefix) ||
                      std::find(std::begin(kLibraries), std::end(kLibraries), name) != std::end(kLibraries);
  return isWeft ? handleOf(weftModule) : refuse<HMODULE>(ERROR_MOD_NOT_FOUND);
}

/// The functions that only Weft's own parts call, and that the library therefore does not export.
void* findPrivateFunction(std::string_view name) {
  if (name == kDesktopFunction) return reinterpret_cast<void*>(&platform::desktop);
  if (name == dxgi::kSurveyFunction) return reinterpret_cast<void*>(&dxgi::surveyAdapters);
  return nullptr;
}

const char* libraryPath() {
  Dl_info library{};
  if (!::dladdr(&weftModule, &library)) fail(ErrorCode::Internal, "Cannot find libweft's own file.");
  return library.dli_fname;
}

/// With backslashes, at the last of which programs cut the path to find their assets.
std::string modulePath(HMODULE module) {
  if (module && module != handleOf(programModule) && module != handleOf(weftModule)) {
    failInvalid("The handle {} names no module.", static_cast<void*>(module));
  }
  const char* link = module == handleOf(weftModule) ? libraryPath() : "/proc/self/exe";
  char resolved[PATH_MAX];
  if (!::realpath(link, resolved)) throw FileError("find", link, errno);
  std::string path = resolved;
  std::replace(path.begin(), path.end(), '/', '\\');
  return path;
}

template <typename Char>
DWORD copyPath(const std::basic_string<Char>& path, Char* buffer, DWORD size) {
  if (!buffer || size == 0) return refuse(ERROR_INSUFFICIENT_BUFFER);
  buffer[path.copy(buffer, size - 1)] = 0;
  return path.size() < size ? static_cast<DWORD>(path.size()) : refuse(ERROR_INSUFFICIENT_BUFFER, size);
}

/// Files under /proc claim to be empty, so they are read until they end.
std::string readProcessFile(const char* path) {
  const auto close = [](FILE* open) { std::fclose(open); };
  const std::unique_ptr<FILE, decltype(close)> file(std::fopen(path, "re"));
  if (!file) throw FileError("read", path, errno);
  std::string text;
  for (int letter = 0; (letter = std::fgetc(file.get())) != EOF;) text += static_cast<char>(letter);
  return text;
}

/// Quotes an argument so that splitCommandLine() gives it back.
std::string quote(const std::string& argument) {
  if (!argument.empty() && argument.find_first_of(" \t\"") == std::string::npos) return argument;
  std::string quoted = "\"";
  size_t backslashes = 0;
  for (const char letter : argument) {
    if (letter == '"') quoted.append(backslashes + 1, '\\');
    backslashes = letter == '\\' ? backslashes + 1 : 0;
    quoted += letter;
  }
  return quoted.append(backslashes, '\\') + '"';
}

std::string commandLine() {
  const std::string arguments = readProcessFile("/proc/self/cmdline");
  std::string line;
  for (size_t at = 0; at < arguments.size();) {
    const std::string argument = arguments.c_str() + at;
    line += (at == 0 ? "" : " ") + quote(argument);
    at += argument.size() + 1;
  }
  return line;
}

/// Backslashes are special only before a quote, where each pair gives one and an odd one makes it literal.
/// They are never special in the program's name.
std::vector<std::wstring> splitCommandLine(std::wstring_view line) {
  const auto isBlank = [](wchar_t letter) { return letter == L' ' || letter == L'\t'; };
  std::vector<std::wstring> arguments;
  for (size_t at = 0; at < line.size();) {
    std::wstring argument;
    size_t backslashes = 0;
    for (bool isQuoted = false; at < line.size() && (isQuoted || !isBlank(line[at])); ++at) {
      if (line[at] == L'"') {
        argument.resize(argument.size() - (backslashes + 1) / 2);
        if (backslashes % 2 != 0)
          argument += L'"';
        else
          isQuoted = !isQuoted;
      } else {
        argument += line[at];
      }
      backslashes = line[at] == L'\\' && !arguments.empty() ? backslashes + 1 : 0;
    }
    arguments.push_back(std::move(argument));
    while (at < line.size() && isBlank(line[at])) ++at;
  }
  return arguments;
}

}  // namespace

WEFT_EXPORT HMODULE GetModuleHandleA(LPCSTR name) {
  return call(__func__, [&] { return name ? findModule(name) : handleOf(programModule); });
}

WEFT_EXPORT HMODULE GetModuleHandleW(LPCWSTR name) {
  return call(__func__, [&] { return name ? findModule(narrow(name)) : handleOf(programModule); });
}

WEFT_EXPORT HMODULE LoadLibraryA(LPCSTR name) {
  return name ? GetModuleHandleA(name) : refuse<HMODULE>(ERROR_INVALID_PARAMETER);
}
WEFT_EXPORT HMODULE LoadLibraryW(LPCWSTR name) {
  return name ? GetModuleHandleW(name) : refuse<HMODULE>(ERROR_INVALID_PARAMETER);
}

WEFT_EXPORT BOOL FreeLibrary(HMODULE library) {
  return library == handleOf(weftModule) ? TRUE : refuse(ERROR_MOD_NOT_FOUND);
}

WEFT_EXPORT FARPROC GetProcAddress(HMODULE library, LPCSTR name) {
  return call(__func__, [&] {
    if (library != handleOf(weftModule)) return refuse<FARPROC>(ERROR_MOD_NOT_FOUND);
    if (IS_INTRESOURCE(name)) failNotImplemented("finding functions by ordinal");
    static void* const self = ::dlopen(libraryPath(), RTLD_NOW | RTLD_NOLOAD);
    // dlsym also searches what libweft links, such as the C library, but the API's names start with a
    // capital.
    void* function = self && std::isupper(static_cast<unsigned char>(name[0])) ? ::dlsym(self, name)
                                                                               : findPrivateFunction(name);
    return function ? reinterpret_cast<FARPROC>(function) : refuse<FARPROC>(ERROR_PROC_NOT_FOUND);
  });
}

WEFT_EXPORT DWORD GetModuleFileNameA(HMODULE library, LPSTR path, DWORD size) {
  return call(__func__, [&] { return copyPath(modulePath(library), path, size); });
}

WEFT_EXPORT DWORD GetModuleFileNameW(HMODULE library, LPWSTR path, DWORD size) {
  return call(__func__, [&] { return copyPath(widen(modulePath(library)), path, size); });
}

WEFT_EXPORT LPSTR GetCommandLineA() {
  static std::string line = call(__func__, commandLine);
  return line.data();
}

WEFT_EXPORT LPWSTR GetCommandLineW() {
  static std::wstring line = call(__func__, [] { return widen(GetCommandLineA()); });
  return line.data();
}

WEFT_EXPORT LPWSTR* CommandLineToArgvW(LPCWSTR line, int* count) {
  return call(__func__, [&] {
    if (!line || !count) failInvalid("The command line or the place for the count is null.");
    const auto arguments = *line ? splitCommandLine(line) : std::vector{widen(modulePath(nullptr))};
    size_t letters = 0;
    for (const std::wstring& argument : arguments) letters += argument.size() + 1;
    // One block, so that one LocalFree releases the pointers and the strings.
    auto* pointers = static_cast<LPWSTR*>(
        std::calloc(1, (arguments.size() + 1) * sizeof(LPWSTR) + letters * sizeof(WCHAR)));
    if (!pointers) return refuse<LPWSTR*>(ERROR_NOT_ENOUGH_MEMORY);
    auto* next = reinterpret_cast<WCHAR*>(pointers + arguments.size() + 1);
    for (size_t i = 0; i < arguments.size(); ++i) {
      pointers[i] = next;
      next += arguments[i].copy(next, arguments[i].size()) + 1;
    }
    *count = static_cast<int>(arguments.size());
    return pointers;
  });
}

WEFT_EXPORT HLOCAL LocalFree(HLOCAL memory) {
  std::free(memory);
  return nullptr;
}

WEFT_EXPORT BOOL IsDebuggerPresent() {
  // It reports no failure, because the debug layer asks in the middle of a report.
  try {
    return readProcessFile("/proc/self/status").find("TracerPid:\t0\n") == std::string::npos;
  } catch (const std::exception&) {
    return FALSE;
  }
}

}  // namespace weft::win32
