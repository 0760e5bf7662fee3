// One seed's devices and objects, and the way in which each random call is chosen, made and judged.
#pragma once

#include <d3d11sdklayers.h>

#include <bit>
#include <deque>
#include <optional>
#include <stdexcept>

#include "model.h"
#include "support/random.h"
#include "transcript.h"

namespace weft::test::calls {

/// Ends the seed unless the property holds.
inline void require(bool holds, const std::string& property) {
  if (!holds) throw std::runtime_error("It is not true that " + property + ".");
}

/// What Direct3D's rules say of a call. Where they leave it open, it is either refused or carried out whole.
enum class Verdict : uint8_t { Valid, Open, Invalid };

inline Verdict invalidIf(bool broken) { return broken ? Verdict::Invalid : Verdict::Valid; }

struct Context {
  std::string name;
  ComPtr<ID3D11DeviceContext1> api;
  bool deferred = false;
  Bindings bindings;
  std::set<const Object*> openQueries;
  Recording recording;
  std::set<const Object*> discarded;  ///< In the list that is being recorded.

  bool isPredicated() const { return bindings.at({Table::Predicate}); }

  /// Changes the model when the call takes effect: now, or each time that its list runs.
  void affect(std::function<void()> effect) {
    if (!deferred) return effect();
    recording.effects.push_back(std::move(effect));
  }
};

/// How often each kind of call was made and how often it had an effect, over all seeds.
struct Share {
  uint32_t tried = 0;
  uint32_t done = 0;
};
using Tally = std::map<std::string, Share>;

class World {
 public:
  /// Even seeds have the debug layer.
  World(Adapter tested, uint32_t seed, Transcript& calls, Tally& shares)
      : adapter(tested), random(seed), transcript(calls), tally(shares), other(Adapter::Reference) {
    const Variable layer("WEFT_DEBUG", seed % 2 == 0 ? "1" : "0");
    device = renderer.emplace(adapter).device.Get();
    renderer->device.As(&infoQueue);
    check(renderer->context.As(&contexts[0].api));
    for (size_t i = 1; i < contexts.size(); ++i) {
      contexts[i] = {.name = "deferred" + std::to_string(i) + ".", .deferred = true};
      check(device1()->CreateDeferredContext1(0, &contexts[i].api));
    }
  }
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World() {
    for (Object* object : held) object->pointer->Release();
  }

  ID3D11Device1* device1() const { return static_cast<ID3D11Device1*>(device); }
  Context& immediate() { return contexts[0]; }

  /// Whether the next choice should ignore the rules.
  bool wild() { return !calm && random.oneIn(wildness); }
  UINT orWild(UINT usual) { return wild() ? random.wildNumber() : usual; }
  float orWildFloat(float usual) { return wild() ? random.wildFloat() : usual; }
  /// A number below `count`, or else just past it or anywhere.
  UINT index(UINT count) {
    if (!wild()) return random.below(count);
    return random.oneIn(2) ? count : random.wildNumber();
  }

  /// Now and then changes some of a structure's words.
  template <typename T>
  void spoil(T& desc) {
    for (bool again = wild() || wild(); again; again = random.oneIn(3)) {
      std::byte* place =
          reinterpret_cast<std::byte*>(&desc) + random.below(sizeof desc / sizeof(UINT)) * sizeof(UINT);
      UINT word = 0;
      std::memcpy(&word, place, sizeof word);
      word = random.pick({0U, word + 1, word - 1, word ^ 1U << random.below(10), random.below(128),
                          random.wildNumber(), std::bit_cast<UINT>(random.wildFloat())});
      std::memcpy(place, &word, sizeof word);
    }
  }

  using Filter = std::function<bool(const Object&)>;

  /// A held object of this device that passes the filter, or null if there is none.
  Object* find(const Filter& suits) {
    std::vector<Object*> found;
    for (Object* object : held) {
      if (!object->foreign && suits(*object)) found.push_back(object);
    }
    return found.empty() ? nullptr : found[random.below(found.size())];
  }

  /// An object that fits the parameter's type. Usually it also `suits`; else it is any, foreign or null.
  Object* choose(const Filter& fits, const Filter& suits) {
    if (!wild()) return find([&](const Object& object) { return fits(object) && suits(object); });
    if (random.oneIn(2)) return find(fits);
    const auto foreign =
        std::ranges::find_if(held, [&](Object* each) { return each->foreign && fits(*each); });
    return foreign != held.end() && random.oneIn(2) ? *foreign : nullptr;
  }
  Object* choose(Kind kind, const Filter& suits = any) {
    return choose([&](const Object& object) { return object.kind == kind; }, suits);
  }
  Object* chooseResource(const Filter& suits = any) {
    return choose([](const Object& object) { return object.resource == &object; }, suits);
  }
  Object* chooseBuffer(UINT bind) {
    return choose(Kind::Buffer, [&](const Object& buffer) { return buffer.shape.bind & bind; });
  }

  /// Takes over a reference.
  Object& add(Kind kind, const std::string& noun, ID3D11DeviceChild* pointer) {
    Object& object = objects.emplace_back(Object{kind, noun + std::to_string(objects.size()), pointer});
    object.foreign = device == other.device.Get();
    held.push_back(&object);
    transcript.add("  = " + object.name);
    return object;
  }

  /// Bindings, views and command lists keep objects alive by references that a program cannot see.
  void release(Object& object) {
    transcript.add(spell("Release", &object));
    std::erase(held, &object);
    // Equal states are one object.
    const auto others = std::ranges::count(held, object.pointer, &Object::pointer);
    require(object.pointer->Release() == others, "an object has just the test's references");
  }

  /// Makes a call, and returns whether the library complained of it.
  bool call(const std::string& text, const std::function<void()>& body) {
    transcript.add(text);
    body();
    const bool printed = transcript.takeHeard();
    return infoQueue ? takeErrors() : printed;
  }

  /// Makes a call that is checked at once, and returns whether it was carried out.
  bool call(Verdict verdict, const std::string& text, const std::function<void()>& body) {
    const bool refused = call(text, body);
    if (verdict == Verdict::Valid) require(!refused, "a valid call is accepted");
    if (verdict == Verdict::Invalid) require(refused, "an invalid call is refused with a message");
    return !refused;
  }

  /// Makes a call that a deferred context may check only when its list runs. Returns Valid if it is known to
  /// be carried out, and Invalid if it is known not to be.
  Verdict command(Context& context, Verdict verdict, const std::string& text,
                  const std::function<void()>& body) {
    if (!context.deferred) return invalidIf(!count(text, call(verdict, text, body)));
    const bool accepted =
        call(verdict == Verdict::Valid ? verdict : Verdict::Open, context.name + text, body);
    return accepted ? verdict : Verdict::Invalid;
  }

  /// Makes a creation call, which `make` does into the output that it is given. Null if that failed.
  template <typename Interface, typename Make>
  Object* create(Kind kind, const std::string& noun, const std::string& text, Make make) {
    auto* made = reinterpret_cast<Interface*>(this);
    HRESULT result = S_OK;
    const bool complained = call(text, [&] { result = make(&made); });
    require(result == S_OK || FAILED(result), "a creation succeeds or fails");
    require(result != E_FAIL, "a failure has a result that names its kind");
    require(FAILED(result) == (made == nullptr), "the output is null just when a creation fails");
    require(FAILED(result) == complained, "there is a message just when a creation fails");
    Object* object = count(text, made) ? &add(kind, noun, made) : nullptr;
    if (wild() && result != E_OUTOFMEMORY) {
      call("  and again with no output", [&] { result = make(nullptr); });
      require(made ? result == S_FALSE : FAILED(result), "a creation with no output checks its arguments");
    }
    return object;
  }

  bool count(const std::string& text, bool done) {
    Share& share = tally[text.substr(0, text.find('('))];
    ++share.tried;
    share.done += done;
    return done;
  }

  const Adapter adapter;
  Random random;
  Transcript& transcript;
  Tally& tally;
  const uint32_t wildness = random.pick({7U, 14U, 28U});  ///< One choice in this many is wild.
  bool calm = false;  ///< While it is set, every choice keeps to the rules.

  Renderer other;
  std::optional<Renderer> renderer;
  ID3D11Device* device = nullptr;  ///< The one that creation calls go to.
  ComPtr<ID3D11InfoQueue> infoQueue;
  std::array<Context, 3> contexts;
  Object* activeState = nullptr;  ///< Null until the first swap.

  std::deque<Object> objects;
  std::vector<Object*> held;

  // Each seed keeps to a few sizes and formats, so that its resources often suit each other.
  std::array<Triple, 2> sizes = {};
  std::array<DXGI_FORMAT, 3> formats = {};

 private:
  /// Words of the refusals for which Direct3D has no identifier that fits.
  static constexpr const char* kWithoutIdentifier[] = {"on this GPU",
                                                       "is null",
                                                       "another device",
                                                       "The call names",
                                                       "none of its enumerators",
                                                       "No compute shader",
                                                       "DrawAuto: Vertex buffer slot 0",
                                                       "uses a query",
                                                       "swap its state",
                                                       "LONG_MAX"};

  static bool any(const Object&) { return true; }

  /// Empties the info queue, and returns whether it held an error.
  bool takeErrors() {
    bool found = false;
    for (UINT64 i = 0; i < infoQueue->GetNumStoredMessages(); ++i) {
      SIZE_T size = 0;
      check(infoQueue->GetMessage(i, nullptr, &size));
      std::vector<D3D11_MESSAGE> room(size / sizeof(D3D11_MESSAGE) + 1);
      check(infoQueue->GetMessage(i, room.data(), &size));
      if (room[0].Severity != D3D11_MESSAGE_SEVERITY_ERROR) continue;
      found = true;
      const std::string text = room[0].pDescription;
      const auto says = [&](const char* words) { return text.find(words) != std::string::npos; };
      require(room[0].ID != D3D11_MESSAGE_ID_UNKNOWN || std::ranges::any_of(kWithoutIdentifier, says),
              "this has an identifier: " + text);
    }
    infoQueue->ClearStoredMessages();
    return found;
  }
};

/// The address of the value, or null.
template <typename T>
const T* pointerTo(const std::optional<T>& value) {
  return value ? &*value : nullptr;
}

}  // namespace weft::test::calls
