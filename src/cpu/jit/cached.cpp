#include "cpu/jit/cached.h"

#include <link.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstring>
#include <mutex>

#include "base/environment.h"
#include "base/error.h"
#include "base/float_guard.h"
#include "base/thread.h"
#include "cpu/jit/disk_cache.h"
#include "cpu/jit/llvm.h"
#include "cpu/jit/object.h"
#include "cpu/jit/rehearsal.h"
#include "cpu/jit/target.h"

namespace weft::cpu::jit {
namespace {

constexpr uint64_t kDefaultMebibytes = 128;
constexpr uint64_t kMaxMebibytes = 1 << 16;

/// An empty entry under this key says that the cache has served this build on this processor.
constexpr Hash kServedBefore = {};

uint64_t configuredBytes() {
  const std::string_view text = environment("WEFT_CACHE_SIZE");
  if (text.empty()) return kDefaultMebibytes << 20;
  uint64_t mebibytes = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), mebibytes).ptr != text.data() + text.size() ||
      mebibytes < 1 || mebibytes > kMaxMebibytes)
    failInvalid("WEFT_CACHE_SIZE is \"{}\", but must be a number of mebibytes from 1 to {}.", text,
                kMaxMebibytes);
  return mebibytes << 20;
}

/// The linker's hash of a loaded object's contents. Empty if it has none.
std::span<const std::byte> buildIdOf(const dl_phdr_info& object) {
  for (const Elf64_Phdr& segment : std::span(object.dlpi_phdr, object.dlpi_phnum)) {
    if (segment.p_type != PT_NOTE) continue;
    const auto padded = [&](size_t size) {
      return segment.p_align == 8 ? (size + 7) & ~7UL : (size + 3) & ~3UL;
    };
    const auto* notes = reinterpret_cast<const std::byte*>(object.dlpi_addr + segment.p_vaddr);
    for (size_t start = 0; start + sizeof(Elf64_Nhdr) <= segment.p_memsz;) {
      const auto* note = reinterpret_cast<const Elf64_Nhdr*>(notes + start);
      const size_t contents = start + padded(sizeof *note + note->n_namesz);
      if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == 4 && std::memcmp(note + 1, "GNU", 4) == 0)
        return {notes + contents, note->n_descsz};
      start = contents + padded(note->n_descsz);
    }
  }
  return {};
}

bool holdsThisCode(const dl_phdr_info& object) {
  const uintptr_t address = reinterpret_cast<uintptr_t>(&holdsThisCode) - object.dlpi_addr;
  return std::ranges::any_of(std::span(object.dlpi_phdr, object.dlpi_phnum), [&](const Elf64_Phdr& segment) {
    return segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_memsz;
  });
}

/// Names the code that makes routines: this module, the library that reads shaders for it, and LLVM. Also
/// names the processor. Null if a build has no id.
std::optional<Hash> identify() {
  std::optional<HashBuilder> identity =
      HashBuilder().add(WEFT_LLVM_VERSION, target().level, target().identity, target().width);
  dl_iterate_phdr(
      [](dl_phdr_info* object, size_t, void* data) {
        auto& builder = *static_cast<std::optional<HashBuilder>*>(data);
        if (!holdsThisCode(*object) && std::strstr(object->dlpi_name, "libweft.so") == nullptr) return 0;
        const std::span<const std::byte> id = buildIdOf(*object);
        builder->add(hashBytes(id));
        if (id.empty()) builder.reset();
        return builder ? 0 : 1;
      },
      &identity);
  return identity ? std::optional(identity->finish()) : std::nullopt;
}

/// The process's cache, as the environment asks for it.
class Store {
 public:
  static Store& instance() {
    // Never destroyed: a queue's thread may still be compiling while the process exits.
    static Store& store = *new Store;
    return store;
  }

  bool checks() const { return checks_; }

  std::optional<std::vector<std::byte>> load(const Hash& key) {
    return disk_ ? disk_->load(named(key)) : std::nullopt;
  }

  void store(const Hash& key, std::span<const std::byte> object) {
    if (!disk_) return;
    disk_->store(named(key), object);
    std::call_once(marked_, [this] {
      if (!load(kServedBefore)) disk_->store(named(kServedBefore), {});
    });
  }

 private:
  Store() {
    const std::string_view mode = environment("WEFT_CACHE");
    if (!mode.empty() && mode != "on" && mode != "off" && mode != "check")
      failInvalid("WEFT_CACHE is \"{}\"; set it to \"on\", \"off\" or \"check\", or leave it unset.", mode);
    checks_ = mode == "check";
    const uint64_t bytes = configuredBytes();
    if (mode == "off" || isSet("WEFT_JIT_DUMP")) return;
    const std::string folder = userCacheFolder();
    identity_ = identify();
    if (identity_ && !folder.empty()) disk_.emplace(folder + "/weft", bytes);
  }

  Hash named(const Hash& key) const { return HashBuilder().add(*identity_, key).finish(); }

  bool checks_ = false;
  std::optional<Hash> identity_;
  std::optional<DiskCache> disk_;
  std::once_flag marked_;
};

}  // namespace

Routine cached(const Hash& key, const std::function<Routine()>& generate) {
  if (Rehearsal::isOn()) return generate();
  Store& store = Store::instance();
  const std::optional<std::vector<std::byte>> stored = store.load(key);
  if (stored && !store.checks()) return loadObject(*stored);

  // A worker that flushes denormals would work out other constants.
  const FloatGuard floats;
  const ObjectRecorder recorder;
  Routine routine = generate();
  if (recorder.objects.size() != 1)
    fail(ErrorCode::Internal, "A generator compiled {} routines under one key.", recorder.objects.size());
  if (!stored) {
    store.store(key, recorder.objects[0]);
  } else if (*stored != recorder.objects[0]) {
    fail(ErrorCode::Internal, "The cache holds other code for this routine: its key leaves something out.");
  }
  return routine;
}

void prepareToCompile() {
  Store& store = Store::instance();
  static std::atomic_flag prepared;
  if (prepared.test_and_set() || store.load(kServedBefore)) return;
  // Whatever fails here is tried again, and reported, when a routine is compiled.
  const auto attempt = [](const auto& step) {
    try {
      step();
    } catch (const std::exception&) {
      return;
    }
  };
  attempt([&] { startThread("weft-llvm", [attempt] { attempt(loadLlvm); }).detach(); });
}

}  // namespace weft::cpu::jit
