// Whole pages of memory, committed at once.
#include <sys/mman.h>

#include <map>
#include <mutex>
#include <new>

#include "api/win32/call.h"
#include "base/error.h"

namespace weft::win32 {
namespace {

/// VirtualFree is not told a block's size.
struct Blocks {
  std::mutex mutex;
  std::map<void*, size_t> sizes;
};

Blocks& blocks() {
  static auto* const all = new Blocks;  // Programs free memory from their static destructors.
  return *all;
}

}  // namespace

WEFT_EXPORT LPVOID VirtualAlloc(LPVOID address, SIZE_T size, DWORD type, DWORD protection) {
  return call("VirtualAlloc", [&]() -> LPVOID {
    if (address || (type & ~MEM_RESERVE) != MEM_COMMIT || protection != PAGE_READWRITE) {
      failNotImplemented("virtual memory other than new, committed, writable pages");
    }
    if (size == 0) failInvalid("The size is 0.");
    void* block = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED) throw std::bad_alloc();
    try {
      const std::scoped_lock lock(blocks().mutex);
      blocks().sizes[block] = size;
    } catch (...) {
      ::munmap(block, size);
      throw;
    }
    return block;
  });
}

WEFT_EXPORT BOOL VirtualFree(LPVOID address, SIZE_T size, DWORD type) {
  return call("VirtualFree", [&]() -> BOOL {
    if (type != MEM_RELEASE) failNotImplemented("decommitting virtual memory");
    const std::scoped_lock lock(blocks().mutex);
    const auto block = blocks().sizes.find(address);
    if (block == blocks().sizes.end() || size != 0) {
      failInvalid("MEM_RELEASE takes an address that VirtualAlloc returned, and a size of 0.");
    }
    ::munmap(address, block->second);
    blocks().sizes.erase(block);
    return TRUE;
  });
}

}  // namespace weft::win32
