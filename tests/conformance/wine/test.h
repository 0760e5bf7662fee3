/* The checks that Wine's tests are written with, judged as on Windows: a check that Wine marks as to-do must
 * pass, and a result that it calls broken is accepted. host.cpp has the functions. */
#pragma once

#include <windows.h>

#ifdef __cplusplus
extern "C" {
#endif

void host_locate(int line);
void host_check(int passed, const char* format, ...);
void host_skip(const char* format, ...);
void host_trace(const char* format, ...);
int host_broken(int line, int condition);

void winetest_push_context(const char* format, ...);
void winetest_pop_context(void);
const char* wine_dbg_sprintf(const char* format, ...);

/* A hidden window of the screen's size. */
HWND GetDesktopWindow(void);

#ifdef __cplusplus
}
#else

#include "../absent_win32.h"

/* A condition may run checks of its own, so it is evaluated before its line is noted. */
#define ok(condition, ...) ok_(__FILE__, __LINE__)(condition, __VA_ARGS__)
#define ok_(file, line) \
  for (int hostLine = (line), once = 1; once; once = 0) HOST_CHECK
#define HOST_CHECK(condition, ...)    \
  ({                                  \
    const int passed = !!(condition); \
    host_locate(hostLine);            \
    host_check(passed, __VA_ARGS__);  \
  })
#define skip_(file, line) (host_locate(line), host_skip)
#define skip skip_(__FILE__, __LINE__)
#define win_skip skip
#define trace (host_locate(__LINE__), host_trace)
#define broken(condition) host_broken(__LINE__, !!(condition))
#define todo_wine
#define todo_wine_if(condition)

#define winetest_platform "windows"
#define wine_dbgstr_w(text) wine_dbg_sprintf("%ls", text)
#define wine_dbgstr_rect(r) wine_dbg_sprintf("(%d,%d)-(%d,%d)", (r)->left, (r)->top, (r)->right, (r)->bottom)

/* The suite's own entry point runs everything in one process, and is never called. */
#define START_TEST(name) static void start_##name(void)
#define winetest_get_mainargs(arguments) (*(arguments) = NULL, 0)

#define ARRAY_SIZE ARRAYSIZE
#define U(value) (value)
#define U1(value) (value)
#define U2(value) (value)

#endif
