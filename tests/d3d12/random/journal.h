// The record of one seed's run, and calls that can be printed and repeated.
#pragma once

#include <cstdio>
#include <cstring>
#include <functional>
#include <optional>
#include <tuple>

#include "../fixture.h"

namespace weft::test {

/// While it lives, what the library prints goes into the journal, between the calls that are noted. If the
/// test fails, crashes or is stopped meanwhile, all of it is printed. There is one at a time.
class Journal {
 public:
  explicit Journal(uint32_t seed);
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  ~Journal();

  static void note(const std::string& line);
  /// Grows with each message.
  static size_t heard();
  /// Runs `body`, whose messages are counted but not kept.
  static void muted(const std::function<void()>& body);

 private:
  std::FILE* original_;
};

/// A structure that names an object by a plain pointer, with a reference that keeps the object.
template <typename Structure>
struct Owning : Structure {
  ComPtr<IUnknown> kept;
};

/// What a parameter of type `P` gets for a stored argument. Numbers become enumerations only here, since C++
/// may not load one that is out of range.
template <typename P, typename Stored>
P pass(Stored& stored) {
  if constexpr (requires { stored.Get(); }) {
    return stored.Get();
  } else if constexpr (requires { stored.data(); }) {
    return stored.data();
  } else if constexpr (requires { stored.has_value(); }) {
    return stored ? &*stored : nullptr;
  } else if constexpr (std::is_pointer_v<P> && std::is_class_v<Stored>) {
    return &stored;
  } else {
    return static_cast<P>(stored);
  }
}

std::string hexOf(uint64_t number);
/// The 32-bit words of a structure.
std::string wordsOf(const void* data, size_t bytes);

template <typename Stored>
std::string textOf(const Stored& stored) {
  if constexpr (requires { stored.Get(); }) {
    return textOf(stored.Get());
  } else if constexpr (requires { stored.data(); }) {
    std::string text;
    for (const auto& each : stored) text += (text.empty() ? "" : " ") + textOf(each);
    return '[' + text + ']';
  } else if constexpr (requires { stored.has_value(); }) {
    return stored ? textOf(*stored) : "null";
  } else if constexpr (requires { stored.ptr; }) {
    return hexOf(stored.ptr);
  } else if constexpr (std::is_class_v<Stored>) {
    return wordsOf(&stored, sizeof stored);
  } else if constexpr (std::is_floating_point_v<Stored>) {
    return std::to_string(stored);
  } else if constexpr (std::is_pointer_v<Stored> || std::is_null_pointer_v<Stored>) {
    return hexOf(reinterpret_cast<uintptr_t>(stored));
  } else {
    return hexOf(static_cast<uint64_t>(stored));
  }
}

template <typename... Stored>
std::string textOfCall(const char* name, const std::tuple<Stored...>& arguments) {
  std::string text;
  std::apply([&](const auto&... each) { ((text += (text.empty() ? "" : ", ") + textOf(each)), ...); },
             arguments);
  return name + ('(' + text + ')');
}

/// A method's call with its arguments, which it keeps alive.
template <typename Interface, typename Result>
struct Call {
  std::string text;
  std::function<Result(Interface*)> make;

  /// Notes the call, and makes it.
  Result on(Interface* object) const {
    Journal::note(textOf(object) + "->" + text);
    return make(object);
  }
};

template <typename Interface, typename Result, typename Base, typename... P, typename... Stored>
Call<Interface, Result> bindCall(const char* name, Result (Base::*method)(P...),
                                 std::tuple<Stored...> arguments) {
  return {textOfCall(name, arguments), [=](Interface* object) mutable {
            return std::apply([&](auto&... each) { return (object->*method)(pass<P>(each)...); }, arguments);
          }};
}

}  // namespace weft::test

/// The braces make every compiler evaluate the arguments, which are often random, from left to right.
#define WEFT_BIND(Interface, method, ...) \
  weft::test::bindCall<Interface>(#method, &Interface::method, std::tuple{__VA_ARGS__})
/// Notes and makes a call on the object behind a ComPtr.
#define WEFT_CALL(object, method, ...) \
  WEFT_BIND(std::remove_reference_t<decltype(*(object).Get())>, method, __VA_ARGS__).on((object).Get())
