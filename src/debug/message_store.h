// What an info queue holds: a bounded list of messages between two stacks of filters.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <set>
#include <string>
#include <vector>

#include "base/error.h"

namespace weft::debug {

struct StoredMessage {
  uint32_t category = 0;
  uint32_t severity = 0;
  uint32_t id = 0;
  std::string text;
};

/// Categories, severities and identifiers.
struct Selection {
  std::set<uint32_t> categories, severities, ids;

  size_t size() const { return categories.size() + severities.size() + ids.size(); }

  bool hasAnyOf(const StoredMessage& message) const {
    return categories.contains(message.category) || severities.contains(message.severity) ||
           ids.contains(message.id);
  }

  /// An empty set admits everything.
  bool admits(const StoredMessage& message) const {
    const auto has = [](const std::set<uint32_t>& set, uint32_t value) {
      return set.empty() || set.contains(value);
    };
    return has(categories, message.category) && has(severities, message.severity) && has(ids, message.id);
  }
};

struct Filter {
  Selection allowed, denied;

  bool passes(const StoredMessage& message) const {
    return allowed.admits(message) && !denied.hasAnyOf(message);
  }
};

/// The last filter is the one in force, and the first is never popped.
using FilterStack = std::vector<Filter>;

struct MessageStore {
  static constexpr uint64_t kDefaultLimit = 1024;

  std::deque<StoredMessage> messages;
  uint64_t limit = kDefaultLimit;
  uint64_t allowed = 0;
  uint64_t denied = 0;
  uint64_t discarded = 0;
  FilterStack storage{1};
  FilterStack retrieval{1};
  Selection breaks;
  void (*onBreak)() = nullptr;
  bool muted = false;

  /// Returns whether the storage filter passes the message.
  bool add(StoredMessage message) {
    if (!storage.back().passes(message)) {
      ++denied;
      return false;
    }
    ++allowed;
    if (onBreak != nullptr && breaks.hasAnyOf(message)) onBreak();
    messages.push_back(std::move(message));
    trim();
    return true;
  }

  void trim() {
    for (; messages.size() > limit; ++discarded) messages.pop_front();
  }

  uint64_t retrievableCount() const {
    return std::ranges::count_if(messages,
                                 [&](const auto& message) { return retrieval.back().passes(message); });
  }

  /// Counts only those that pass the retrieval filter. Throws Error past the end.
  const StoredMessage& retrieve(uint64_t index) const {
    uint64_t count = 0;
    for (const StoredMessage& message : messages) {
      if (retrieval.back().passes(message) && count++ == index) return message;
    }
    failInvalid("The index is {}, but {} messages pass the retrieval filter.", index, count);
  }
};

}  // namespace weft::debug
