// ID3D11InfoQueue and ID3D12InfoQueue, which have the same calls, over a sink's store of messages.
#pragma once

#include <cstdio>
#include <cstring>
#include <utility>

#include "api/com/arguments.h"
#include "api/com/guard.h"
#include "api/com/part.h"
#include "debug/sink.h"

namespace weft::com {

/// The calls that the storage and the retrieval filters both have.
#define WEFT_FILTER_CALLS(Kind, stack)                                                                     \
  HRESULT Add##Kind##FilterEntries(ApiFilter* filter) override {                                           \
    return locked(__func__, [&](Store& store) { store.stack.back() = with(store.stack.back(), filter); }); \
  }                                                                                                        \
  HRESULT Get##Kind##Filter(ApiFilter* filter, SIZE_T* room) override {                                    \
    return locked(__func__, [&](Store& store) { return describe(store.stack.back(), filter, room); });     \
  }                                                                                                        \
  void Clear##Kind##Filter() override {                                                                    \
    locked(__func__, [&](Store& store) { store.stack.back() = {}; });                                      \
  }                                                                                                        \
  HRESULT PushEmpty##Kind##Filter() override {                                                             \
    return locked(__func__, [&](Store& store) { store.stack.emplace_back(); });                            \
  }                                                                                                        \
  HRESULT PushCopyOf##Kind##Filter() override {                                                            \
    return locked(__func__, [&](Store& store) { store.stack.push_back(store.stack.back()); });             \
  }                                                                                                        \
  HRESULT Push##Kind##Filter(ApiFilter* filter) override {                                                 \
    return locked(__func__, [&](Store& store) { store.stack.push_back(with({}, filter)); });               \
  }                                                                                                        \
  void Pop##Kind##Filter() override {                                                                      \
    locked(__func__, [&](Store& store) {                                                                   \
      if (store.stack.size() > 1) store.stack.pop_back();                                                  \
    });                                                                                                    \
  }                                                                                                        \
  UINT Get##Kind##FilterStackSize() override {                                                             \
    return read([&](Store& store) { return store.stack.size(); });                                         \
  }

/// It shares the identity and the reference count of `owner`. `ApiMessage` and `ApiFilter` are the API's
/// MESSAGE and INFO_QUEUE_FILTER, and `kApplicationId` is its MESSAGE_ID_STRING_FROM_APPLICATION.
template <typename Interface, typename ApiMessage, typename ApiFilter, auto kApplicationId>
class InfoQueue : public Part<Interface> {
  using Category = decltype(ApiMessage::Category);
  using Severity = decltype(ApiMessage::Severity);
  using Id = decltype(ApiMessage::ID);
  using FilterDesc = decltype(ApiFilter::AllowList);
  using Store = debug::MessageStore;

 public:
  InfoQueue(IUnknown& owner, debug::Sink& sink) : Part<Interface>(owner), sink_(sink) {
    read([](Store& store) {
      // With no debugger, a break would end the program.
      store.onBreak = [] {
        if (IsDebuggerPresent()) DebugBreak();
      };
    });
  }
  virtual ~InfoQueue() = default;

  HRESULT AddMessage(Category category, Severity severity, Id id, LPCSTR text) override {
    return locked(__func__, [&](Store& store) {
      if (store.add({number(category), number(severity), number(id), &required(text, "description")}) &&
          !store.muted)
        std::fprintf(stderr, "%s\n", text);
    });
  }
  HRESULT AddApplicationMessage(Severity severity, LPCSTR text) override {
    return AddMessage(Category{}, severity, kApplicationId, text);
  }
  HRESULT GetMessage(UINT64 index, ApiMessage* output, SIZE_T* room) override {
    return locked(__func__, [&](Store& store) {
      const debug::StoredMessage& message = store.retrieve(index);
      const size_t length = message.text.size() + 1;
      if (!offerSize(output, room, sizeof *output + length)) return S_FALSE;
      char* text = reinterpret_cast<char*>(output + 1);
      std::memcpy(text, message.text.c_str(), length);
      *output = {static_cast<Category>(message.category), static_cast<Severity>(message.severity),
                 static_cast<Id>(message.id), text, length};
      return S_OK;
    });
  }
  void ClearStoredMessages() override {
    locked(__func__, [&](Store& store) { store.messages.clear(); });
  }
  HRESULT SetMessageCountLimit(UINT64 limit) override {
    return locked(__func__, [&](Store& store) {
      store.limit = limit;
      store.trim();
    });
  }

  UINT64 GetMessageCountLimit() override {
    return read([&](Store& store) { return store.limit; });
  }
  UINT64 GetNumMessagesAllowedByStorageFilter() override {
    return read([&](Store& store) { return store.allowed; });
  }
  UINT64 GetNumMessagesDeniedByStorageFilter() override {
    return read([&](Store& store) { return store.denied; });
  }
  UINT64 GetNumMessagesDiscardedByMessageCountLimit() override {
    return read([&](Store& store) { return store.discarded; });
  }
  UINT64 GetNumStoredMessages() override {
    return read([&](Store& store) { return store.messages.size(); });
  }
  UINT64 GetNumStoredMessagesAllowedByRetrievalFilter() override {
    return read([&](Store& store) { return store.retrievableCount(); });
  }

  WEFT_FILTER_CALLS(Storage, storage)
  WEFT_FILTER_CALLS(Retrieval, retrieval)

  HRESULT SetBreakOnCategory(Category category, BOOL on) override {
    return setBreak(&debug::Selection::categories, number(category), on);
  }
  HRESULT SetBreakOnSeverity(Severity severity, BOOL on) override {
    return setBreak(&debug::Selection::severities, number(severity), on);
  }
  HRESULT SetBreakOnID(Id id, BOOL on) override { return setBreak(&debug::Selection::ids, number(id), on); }
  BOOL GetBreakOnCategory(Category category) override {
    return read([&](Store& store) { return store.breaks.categories.contains(number(category)); });
  }
  BOOL GetBreakOnSeverity(Severity severity) override {
    return read([&](Store& store) { return store.breaks.severities.contains(number(severity)); });
  }
  BOOL GetBreakOnID(Id id) override {
    return read([&](Store& store) { return store.breaks.ids.contains(number(id)); });
  }

  /// A call that fails is still printed.
  void SetMuteDebugOutput(BOOL mute) override {
    locked(__func__, [&](Store& store) { store.muted = mute; });
  }
  BOOL GetMuteDebugOutput() override {
    return read([&](Store& store) { return store.muted; });
  }

 private:
  static void add(debug::Selection& selection, const FilterDesc& desc) {
    const auto insert = [](std::set<uint32_t>& set, const auto* values, UINT count) {
      for (UINT i = 0; i < count; ++i) set.insert(number((&required(values, "filter's list"))[i]));
    };
    insert(selection.categories, desc.pCategoryList, desc.NumCategories);
    insert(selection.severities, desc.pSeverityList, desc.NumSeverities);
    insert(selection.ids, desc.pIDList, desc.NumIDs);
  }

  static debug::Filter with(debug::Filter filter, const ApiFilter* entries) {
    add(filter.allowed, required(entries, "filter").AllowList);
    add(filter.denied, entries->DenyList);
    return filter;
  }

  /// Writes the lists at `next`, and moves it past them.
  static FilterDesc write(const debug::Selection& selection, uint32_t*& next) {
    const auto put = [&]<typename Enum>(const std::set<uint32_t>& set, UINT& count, Enum*& list) {
      count = set.size();
      list = reinterpret_cast<Enum*>(next);
      next = std::copy(set.begin(), set.end(), next);
    };
    FilterDesc desc{};
    put(selection.categories, desc.NumCategories, desc.pCategoryList);
    put(selection.severities, desc.NumSeverities, desc.pSeverityList);
    put(selection.ids, desc.NumIDs, desc.pIDList);
    return desc;
  }

  /// For the calls that are made twice, first for the size. Returns whether to write the output.
  static bool offerSize(const void* output, SIZE_T* room, size_t size) {
    const SIZE_T given = std::exchange(required(room, "length"), size);
    if (output && given < size) failInvalid("The length is {}, but {} bytes are needed.", given, size);
    return output;
  }

  static HRESULT describe(const debug::Filter& filter, ApiFilter* output, SIZE_T* room) {
    const size_t entries = filter.allowed.size() + filter.denied.size();
    if (!offerSize(output, room, sizeof *output + entries * sizeof(uint32_t))) return S_FALSE;
    auto* next = reinterpret_cast<uint32_t*>(output + 1);
    *output = {write(filter.allowed, next), write(filter.denied, next)};
    return S_OK;
  }

  template <typename Body>
  auto read(Body body) {
    return sink_.withStore(body);
  }

  /// A failure is reported after the lock is released, since this queue hears it.
  template <typename Body>
  HRESULT locked(const char* call, Body body) {
    return guard(call, [&] { return read(body); });
  }

  HRESULT setBreak(std::set<uint32_t> debug::Selection::* set, uint32_t value, bool on) {
    return locked("SetBreakOn", [&](Store& store) {
      (store.breaks.*set).erase(value);
      if (on) (store.breaks.*set).insert(value);
    });
  }

  debug::Sink& sink_;
};

#undef WEFT_FILTER_CALLS

}  // namespace weft::com
