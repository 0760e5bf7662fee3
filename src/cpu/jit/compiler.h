// From a generator to machine code.
#pragma once

#include <functional>
#include <memory>
#include <utility>

#include "cpu/jit/memory.h"

namespace weft::cpu::jit {

/// Machine code, freed with the last copy. Callers set the floating-point mode: see FloatMode.
class Routine {
 public:
  Routine() = default;
  explicit Routine(std::shared_ptr<void> code) : code_(std::move(code)) {}

  explicit operator bool() const { return code_ != nullptr; }
  const void* address() const { return code_.get(); }
  template <typename Function>
  Function* entry() const {
    return reinterpret_cast<Function*>(code_.get());
  }

 private:
  std::shared_ptr<void> code_;
};

/// Runs `body`, which gets the parameters, and compiles what it generated. Threads may compile at the same
/// time. With WEFT_JIT_DUMP set to a folder, the routine's IR and assembly go there, and `perf` learns its
/// name.
Routine compile(std::string_view name, const Signature& signature,
                const std::function<void(std::span<const Handle>)>& body);

namespace detail {

template <typename T>
struct Parameter {
  using Generated = Value<T>;
  static constexpr Type kType = {elementOf<T>(), 1};
};
template <typename T>
struct Parameter<T*> {
  using Generated = Ptr<T>;
  static constexpr Type kType = {Element::Pointer, 1};
};

template <typename Function>
struct Prototype;
template <typename Result, typename... Parameters>
struct Prototype<Result(Parameters...)> {
  static Signature signature() {
    Signature result = {{}, {Parameter<Parameters>::kType...}};
    if constexpr (!std::is_void_v<Result>) result.results = {Parameter<Result>::kType};
    return result;
  }
  template <typename Body>
  static void invoke(const Body& body, std::span<const Handle> handles) {
    [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
      body(Parameter<Parameters>::Generated::wrap(handles[kIndex])...);
    }(std::index_sequence_for<Parameters...>());
  }
};

}  // namespace detail

/// A routine that C++ calls: `compile<void(float*, int32_t)>("name", [](Ptr<float> p, Int n) { ... })`.
template <typename Function, typename Body>
Routine compile(std::string_view name, const Body& body) {
  using Prototype = detail::Prototype<Function>;
  return compile(name, Prototype::signature(),
                 [&body](std::span<const Handle> handles) { Prototype::invoke(body, handles); });
}

/// Generates a call to C++. The arguments are the Values and Ptrs that match the function's parameters.
template <typename Result, typename... Parameters>
auto call(Ptr<Result(Parameters...)> function,
          typename detail::Parameter<Parameters>::Generated... arguments) {
  const std::array handles = {arguments.handle()...};
  const std::vector<Handle> results =
      ir::call(detail::Prototype<Result(Parameters...)>::signature(), function.handle(), handles);
  if constexpr (!std::is_void_v<Result>) return detail::Parameter<Result>::Generated::wrap(results[0]);
}

}  // namespace weft::cpu::jit
