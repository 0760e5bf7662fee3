/* Microsoft's debug heap as its release builds have it: the calls vanish. Use a sanitizer to find leaks. */
#pragma once

#include <assert.h>

#define _CrtSetDbgFlag(flags) ((void)0)
#define _CrtSetBreakAlloc(number) ((void)0)
#define _CrtDumpMemoryLeaks() ((void)0)
#define _ASSERT(condition) assert(condition)
#define _ASSERTE(condition) assert(condition)
