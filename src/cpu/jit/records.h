// Loads and stores of a record in each lane: a texel, or some words of a buffer.
//
// A record has 1, 2, 4, 8, 12 or 16 bytes. Where the lanes' records are neighbours, they move as whole
// vectors.
#pragma once

#include <functional>

#include "cpu/jit/memory.h"

namespace weft::cpu::jit {

/// A record's little-endian bytes. Words past its end are not set, and bits past its end are undefined.
using Record = std::array<UInt, 4>;

/// Generates `body` for each lane that is set, from the lowest on.
void forEachLane(Mask lanes, const std::function<void(UInt lane)>& body);

/// A copy of a vector on the stack, whose lanes a loop can reach cheaply.
class LaneArray {
 public:
  explicit LaneArray(UInt value);
  UInt operator[](UInt lane) const { return scalar_.isSet() ? scalar_ : (data_ + lane).load(); }

 private:
  UInt scalar_;
  Ptr<uint32_t> data_;
};

/// What `ifTrue` or `ifFalse` generates: `wordCount` vectors of `lanes` lanes. A condition that is a constant
/// is true.
Record either(Mask condition, uint32_t wordCount, uint32_t lanes, const std::function<Record()>& ifTrue,
              const std::function<Record()>& ifFalse);

/// The `wordCount` words at each lane's byte offset. It reads up to 16 bytes there.
Record gatherWords(Ptr<const uint8_t> base, UInt offsets, uint32_t wordCount);

/// Lanes that are not `valid` give zero. 16 bytes must be readable at `base` and at each valid offset. Scalar
/// operands give a scalar record.
Record loadRecords(Ptr<uint8_t> base, UInt offsets, Mask valid, uint32_t bytes);

/// `lanes` is a vector. Of lanes that share an offset, the highest wins.
void storeRecords(Ptr<uint8_t> base, UInt offsets, Mask lanes, const Record& records, uint32_t bytes);
/// The same in less code, without looking for neighbours.
void scatterRecords(Ptr<uint8_t> base, UInt offsets, Mask lanes, const Record& records, uint32_t bytes);

}  // namespace weft::cpu::jit
