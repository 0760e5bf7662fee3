#include "debug/sources.h"

#include <mutex>
#include <unordered_map>

#include "debug/settings.h"

namespace weft::debug {
namespace {

constexpr size_t kMaxBytes = size_t{64} << 20;

struct Source {
  std::string file;
  std::string text;
};

struct Table {
  std::mutex mutex;
  std::unordered_map<Hash, Source, Hash::Hasher> sources;
  size_t bytes = 0;
};

/// Never destroyed: a queue may still be drawing while the program exits.
Table& table() {
  static Table& instance = *new Table;
  return instance;
}

}  // namespace

bool sourcesAreKept() { return isInspected(); }

void keepSource(const Hash& bytecode, const std::string& file, const std::string& text) {
  const std::lock_guard lock(table().mutex);
  if (table().bytes + text.size() > kMaxBytes) return;
  if (table().sources.try_emplace(bytecode, Source{file, text}).second) table().bytes += text.size();
}

std::string sourceOf(const Hash& bytecode, const std::string& file) {
  const std::lock_guard lock(table().mutex);
  const auto found = table().sources.find(bytecode);
  return found != table().sources.end() && found->second.file == file ? found->second.text : "";
}

}  // namespace weft::debug
