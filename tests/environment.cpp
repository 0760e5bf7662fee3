// Linked into every test program, to keep it and the programs that it starts apart from the user's machine.
#include <cstdlib>

namespace {

[[gnu::constructor]] void setEnvironment() {
  setenv("XDG_CACHE_HOME", WEFT_TEST_CACHE, 1);
  // A test means the same on a machine that has a GPU.
  setenv("WEFT_ADAPTER", "cpu", 0);
}

}  // namespace
