// The embedded language's pointers and variables.
#pragma once

#include <array>

#include "cpu/jit/value.h"

namespace weft::cpu::jit {

/// A scalar pointer to a C++ type. It needs no alignment. A pointer to const promises that the memory does
/// not change while the routine runs.
template <typename T>
class Ptr {
  using Plain = std::remove_const_t<T>;
  template <typename U>
  using LikeThis = std::conditional_t<std::is_const_v<T>, const U, U>;
  static constexpr ir::Access kAccess = std::is_const_v<T> ? ir::Access::Unchanging : ir::Access::Plain;

 public:
  Ptr() = default;
  static Ptr wrap(Handle handle) {
    Ptr pointer;
    pointer.handle_ = handle;
    return pointer;
  }
  static Ptr null() { return wrap(ir::nullPointer()); }
  Handle handle() const { return handle_; }

  template <typename U>
  Ptr<U> cast() const {
    return Ptr<U>::wrap(handle_);
  }

  /// Counts in elements. The index is a scalar integer of any type.
  template <typename Index>
  Ptr operator+(Value<Index> index) const {
    return wrap(ir::offset(handle_, (to<Long>(index) * static_cast<int64_t>(sizeof(T))).handle()));
  }
  Ptr operator+(int64_t index) const { return *this + Long(index); }

  /// The address of a member, `p[&Struct::member]`; of its first element, if it is a std::array.
  template <typename Member, typename Struct>
  auto operator[](Member Struct::* member) const {
    static Plain probe;
    const auto bytes =
        reinterpret_cast<const char*>(&(probe.*member)) - reinterpret_cast<const char*>(&probe);
    const Handle address = ir::offset(handle_, Long(bytes).handle());
    if constexpr (requires { std::tuple_size<Member>::value; }) {
      return Ptr<LikeThis<typename Member::value_type>>::wrap(address);
    } else {
      return Ptr<LikeThis<Member>>::wrap(address);
    }
  }

  /// A Value of `lanes` consecutive numbers, or a Ptr if this points at a pointer.
  auto load(uint32_t lanes = 1) const {
    if constexpr (std::is_pointer_v<Plain>) {
      return Ptr<std::remove_pointer_t<Plain>>::wrap(ir::load(handle_, {Element::Pointer, 1}, kAccess));
    } else if constexpr (std::is_same_v<Plain, bool>) {
      return cast<LikeThis<uint8_t>>().load(lanes) != 0;
    } else {
      return Value<Plain>::wrap(ir::load(handle_, {elementOf<Plain>(), lanes}, kAccess));
    }
  }

  /// Stores all of the value's lanes.
  template <typename U>
    requires std::is_same_v<U, T>
  void store(Value<U> value) const {
    ir::store(handle_, value.handle(), ir::Access::Plain);
  }

 private:
  Handle handle_ = nullptr;
};

/// Uninitialised room for `count` elements that lasts as long as the routine runs.
template <typename T>
Ptr<T> stackArray(uint32_t count) {
  return Ptr<T>::wrap(ir::stackSlot({Element::Int8, 1}, count * sizeof(T)));
}

/// A value that changes in branches or loops. It costs nothing: it ends up in a register.
template <typename T>
class Variable {
 public:
  Variable(uint32_t lanes, Value<T> initial) : type_{elementOf<T>(), lanes}, slot_(ir::stackSlot(type_, 1)) {
    set(initial);
  }
  explicit Variable(Value<T> initial) : Variable(initial.lanes(), initial) {}

  Value<T> get() const { return Value<T>::wrap(ir::load(slot_, type_, ir::Access::Plain)); }
  void set(Value<T> value) const {
    ir::store(slot_, ir::splat(value.handle(), type_.lanes), ir::Access::Plain);
  }

 private:
  Type type_;
  Handle slot_;
};

/// A vector's lanes as scalars. Words leave in pairs: on Zen 3 that takes a third of the time of a trip
/// through memory.
///
/// The fence costs nothing, and hides which bits are zero. Knowing that of a pair's low word, LLVM 19 can
/// leave the high word in an address that it makes from the low one.
template <typename T>
std::vector<Value<T>> scalars(Value<T> vector) {
  std::vector<Value<T>> result(vector.lanes());
  ULong pairs;
  if (sizeof(T) == sizeof(uint32_t) && std::is_integral_v<T> && result.size() % 2 == 0)
    pairs = as<ULong>(Float::wrap(ir::elementwise("llvm.arithmetic.fence", {as<Float>(vector).handle()})));
  for (int32_t lane = 0; lane < static_cast<int32_t>(result.size()); ++lane)
    result[lane] = pairs.isSet() ? to<Value<T>>(pairs[lane / 2] >> (lane % 2 * 32)) : vector[lane];
  return result;
}

/// `base[index]` for each lane, by plain loads.
template <typename T, typename Index>
auto gather(Ptr<T> base, Value<Index> index) {
  if (index.isScalar()) return (base + index).load();
  const std::vector<Value<Index>> indices = scalars(index);
  return generate(index.lanes(), [&](int lane) { return (base + indices[lane]).load(); });
}

}  // namespace weft::cpu::jit
