#include "debug/names.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <unordered_map>

#include "debug/settings.h"

namespace weft::debug {
namespace {

std::atomic<bool> kept = isInspected();

struct Table {
  std::mutex mutex;
  std::unordered_map<const void*, std::string> names;
};

/// Never destroyed: objects may be released while the program exits.
Table& table() {
  static Table& instance = *new Table;
  return instance;
}

}  // namespace

void keepNames() {
  table();
  kept = true;
}

bool namesAreKept() { return kept; }

void setName(const void* object, std::string_view name) {
  if (!kept || object == nullptr) return;
  if (name.empty()) return forgetName(object);
  const std::lock_guard lock(table().mutex);
  table().names[object] = name;
}

void forgetName(const void* object) noexcept {
  if (!kept) return;
  const std::lock_guard lock(table().mutex);
  table().names.erase(object);
}

std::string nameOf(const void* object) {
  if (!kept) return {};
  const std::lock_guard lock(table().mutex);
  const auto entry = table().names.find(object);
  return entry == table().names.end() ? std::string() : entry->second;
}

std::string named(std::string_view kind, const void* object) { return withName(kind, nameOf(object)); }

std::string withName(std::string_view kind, std::string name) {
  if (name.empty()) return fmt::format("unnamed {}", kind);
  std::ranges::replace_if(name, [](unsigned char letter) { return letter < ' ' || letter == '\x7F'; }, '?');
  return fmt::format("{} '{}'", kind, name);
}

}  // namespace weft::debug
