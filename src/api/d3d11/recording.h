// What a deferred context records: its calls, to be made again on the immediate context (§6.3).
#pragma once

#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "api/d3d11/bindings.h"
#include "base/arena.h"

namespace weft::d3d11 {

class Context;

/// Marks an argument that points at `count` values, which a recording must copy. It may be null.
template <typename T>
struct Array {
  Array(const T* first, size_t length) : values(first), count(length) {}

  const T* values;
  size_t count;
};

/// Holds every object that its calls name. Used by one thread at a time while it grows.
class Recording {
 public:
  explicit Recording(const Device& device) : device_(device) {}

  /// Throws Error if another device made one of the objects.
  template <typename Method, typename... Arguments>
  void add(Method method, Arguments... arguments) {
    const auto call = [method, ... kept = keep(arguments)](Context& context) { (context.*method)(kept...); };
    calls_.push_back(
        {[](const void* closure, Context& context) { (*static_cast<decltype(call)*>(closure))(context); },
         arena_.create(call)});
  }

  /// Memory that lives as long as the recording, for `add` to take as it is.
  std::span<std::byte> allocate(size_t size) {
    return {static_cast<std::byte*>(arena_.allocate(size, kDataAlignment)), size};
  }

  void replay(Context& context) const {
    for (const Call& call : calls_) call.run(call.closure, context);
  }

  /// The bindings that the calls start from; null for the defaults.
  std::unique_ptr<const Bindings> start;
  /// What Map last gave for each resource that was discarded.
  std::unordered_map<const Resource*, std::byte*> discarded;
  /// The queries that it or a list within it ends.
  std::unordered_set<const Query*> queries;
  /// How many levels of lists lie within it.
  uint32_t depth = 0;

 private:
  static constexpr size_t kDataAlignment = 64;
  static constexpr size_t kBlockSize = size_t{16} << 10;

  struct Call {
    void (*run)(const void* closure, Context& context);
    const void* closure;
  };

  template <typename T>
  static Child* childOf(T* object) {
    if constexpr (std::is_base_of_v<Child, T>)
      return object;
    else if constexpr (std::is_same_v<T, ID3D11Buffer>)
      return static_cast<Buffer*>(object);
    else if constexpr (std::is_same_v<T, ID3D11ShaderResourceView>)
      return static_cast<ShaderResourceView*>(object);
    else if constexpr (std::is_same_v<T, ID3D11SamplerState>)
      return static_cast<SamplerState*>(object);
    else
      return dynamic_cast<Child*>(object);
  }

  /// A pointer is to an object, unless it is the name of a call.
  template <typename T>
  T keep(T value) {
    if constexpr (std::is_pointer_v<T> && !std::is_same_v<T, const char*>) {
      if (Child* child = unwrap<Child>(device_, childOf(value))) holds_.emplace_back(child);
    }
    return value;
  }

  template <typename T>
  const T* keep(Array<T> array) {
    if (!array.values) return nullptr;
    T* copies = arena_.allocate<T>(array.count);
    for (size_t i = 0; i < array.count; ++i) copies[i] = keep(array.values[i]);
    return copies;
  }

  const Device& device_;
  Arena arena_{kBlockSize};
  std::vector<Call> calls_;
  std::vector<Held<Child>> holds_;
};

class CommandList final : public ChildObject<ID3D11CommandList> {
 public:
  CommandList(Device& device, std::unique_ptr<const Recording> recording)
      : ChildObject(device), recording_(std::move(recording)) {}

  UINT GetContextFlags() override { return 0; }
  const Recording& recording() const { return *recording_; }

 private:
  std::unique_ptr<const Recording> recording_;
};

}  // namespace weft::d3d11
