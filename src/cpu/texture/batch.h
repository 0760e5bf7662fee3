// Lets a routine work through many vectors one stage at a time.
//
// A sample is one long chain: level of detail, addresses, loads, weights. The processor cannot look far
// enough ahead to overlap one vector's chain with the next one's, but it does overlap the short iterations of
// a loop over one stage.
#pragma once

#include <functional>
#include <vector>

#include "cpu/texture/sampling.h"

namespace weft::cpu::texture {

/// The vectors of one call of a routine. An operation that is not batched has one, and its stages need no
/// loops.
struct Batch {
  uint32_t capacity = 1;
  std::function<void(const std::function<void(jit::Int vector)>&)> forEach;
  std::function<SampleOperands(jit::Int vector)> operands;
  std::function<void(jit::Int vector, const Color&)> setResult;
};

/// Four vectors that change in branches or loops.
template <typename T>
class Four {
 public:
  using Values = std::array<jit::Value<T>, 4>;

  explicit Four(uint32_t width) : parts_{Part(width, 0), Part(width, 0), Part(width, 0), Part(width, 0)} {}

  Values get() const { return {parts_[0].get(), parts_[1].get(), parts_[2].get(), parts_[3].get()}; }
  void set(const Values& values) const {
    for (size_t i = 0; i < values.size(); ++i) parts_[i].set(values[i]);
  }

 private:
  using Part = jit::Variable<T>;
  std::array<Part, 4> parts_;
};

using ColorVariable = Four<float>;

/// Carries values from one stage to a later one, in `capacity` places. Unset values and constants pass at no
/// cost.
class Stash {
 public:
  explicit Stash(uint32_t capacity) : capacity_(capacity) {}

  /// Every call passes values of the same types, in the same order as take().
  template <typename... T>
  void put(jit::Int place, const jit::Value<T>&... values) {
    size_t slot = 0;
    (store(slot++, place, values.handle()), ...);
  }

  template <typename... T>
  void take(jit::Int place, jit::Value<T>&... values) const {
    size_t slot = 0;
    ((values = jit::Value<T>::wrap(load(slot++, place))), ...);
  }

  /// Where the lanes of put()'s argument number `slot` lie. It was a vector, and not a constant.
  jit::Ptr<uint32_t> lanesOf(size_t slot, jit::Int place) const;

 private:
  struct Slot {
    jit::Handle fixed = nullptr;  ///< The value itself, if there is no memory.
    jit::Handle memory = nullptr;
    jit::Type type;
  };

  void store(size_t slot, jit::Int place, jit::Handle value);
  jit::Handle load(size_t slot, jit::Int place) const;

  uint32_t capacity_;
  std::vector<Slot> slots_;
};

}  // namespace weft::cpu::texture
