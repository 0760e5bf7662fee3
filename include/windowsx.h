/* Macros that take apart the parameters of window messages. */
#pragma once

#include <windows.h>

#define GET_X_LPARAM(parameter) ((int)(short)LOWORD(parameter))
#define GET_Y_LPARAM(parameter) ((int)(short)HIWORD(parameter))
