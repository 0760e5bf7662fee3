/* The allocation calls that Wine's tests use. */
#pragma once

#include <stdlib.h>

#define heap_alloc malloc
#define heap_alloc_zero(size) calloc(1, size)
#define heap_calloc calloc
#define heap_realloc realloc
#define heap_free free
