// Turning the items of a DrawSeries back into draws.
#pragma once

#include <algorithm>
#include <array>

#include "core/commands.h"

namespace weft::core {

class SeriesReader {
 public:
  /// Read a series in order, from its start; later items may be left out. A draw's state lasts until the next
  /// call but one, so that it can be compared with the next draw's.
  Draw read(const DrawSeries& series, size_t index) {
    Copy& copy = copies_[next_ ^= 1];
    if (index == 0) stale_ = copies_.size();
    if (stale_ != 0) {
      --stale_;
      std::ranges::copy(series.state->tables, copy.tables.begin());
      copy.state = *series.state;
      copy.state.tables = {copy.tables.data(), series.state->tables.size()};
    }
    const DrawSeries::Item& item = series.items[index];
    for (size_t i = 0; i < item.tables.size(); ++i) copy.tables[series.places[i]] = item.tables[i];
    return {&copy.state, item.arguments};
  }

 private:
  struct Copy {
    DrawState state;
    std::array<DescriptorTable, kMaxTables> tables;
  };
  std::array<Copy, 2> copies_;
  uint32_t next_ = 0;
  uint32_t stale_ = 0;  ///< How many copies are still of an earlier series.
};

}  // namespace weft::core
