// Linked into every test program, so that neither it nor a program that it starts writes to the user's cache.
#include <cstdlib>

namespace {

[[gnu::constructor]] void useOwnCache() { setenv("XDG_CACHE_HOME", WEFT_TEST_CACHE, 1); }

}  // namespace
