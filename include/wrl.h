// The Windows Runtime Library's pointers and handles, with what its own includes give a program on Windows.
#pragma once

#include <wrl/client.h>
#include <wrl/wrappers.h>

#include <exception>
#include <new>
#include <stdexcept>

typedef unsigned char byte;
