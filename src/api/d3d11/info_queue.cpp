// ID3D11InfoQueue: a bounded list of messages between two stacks of filters.
#include "api/d3d11/info_queue.h"

#include <deque>
#include <mutex>
#include <set>
#include <utility>
#include <vector>

#include "api/com/guard.h"
#include "api/d3d11/convert.h"
#include "base/report_listener.h"

namespace weft::d3d11 {
namespace {

struct Message {
  D3D11_MESSAGE_CATEGORY category;
  D3D11_MESSAGE_SEVERITY severity;
  D3D11_MESSAGE_ID id;
  std::string text;
};

/// Categories, severities and identifiers.
struct Selection {
  std::set<uint32_t> categories, severities, ids;

  size_t size() const { return categories.size() + severities.size() + ids.size(); }

  bool hasAnyOf(const Message& message) const {
    return categories.contains(number(message.category)) || severities.contains(number(message.severity)) ||
           ids.contains(number(message.id));
  }

  /// An empty set admits everything.
  bool admits(const Message& message) const {
    const auto has = [](const std::set<uint32_t>& set, uint32_t value) {
      return set.empty() || set.contains(value);
    };
    return has(categories, number(message.category)) && has(severities, number(message.severity)) &&
           has(ids, number(message.id));
  }

  void add(const D3D11_INFO_QUEUE_FILTER_DESC& desc) {
    const auto insert = [](std::set<uint32_t>& set, const auto* values, UINT count) {
      for (UINT i = 0; i < count; ++i) set.insert(number((&com::required(values, "filter's list"))[i]));
    };
    insert(categories, desc.pCategoryList, desc.NumCategories);
    insert(severities, desc.pSeverityList, desc.NumSeverities);
    insert(ids, desc.pIDList, desc.NumIDs);
  }

  /// Writes the lists at `next`, and moves it past them.
  D3D11_INFO_QUEUE_FILTER_DESC write(uint32_t*& next) const {
    const auto put = [&]<typename Enum>(const std::set<uint32_t>& set, UINT& count, Enum*& list) {
      count = set.size();
      list = reinterpret_cast<Enum*>(next);
      next = std::copy(set.begin(), set.end(), next);
    };
    D3D11_INFO_QUEUE_FILTER_DESC desc{};
    put(categories, desc.NumCategories, desc.pCategoryList);
    put(severities, desc.NumSeverities, desc.pSeverityList);
    put(ids, desc.NumIDs, desc.pIDList);
    return desc;
  }
};

struct Filter {
  Selection allowed, denied;

  bool passes(const Message& message) const { return allowed.admits(message) && !denied.hasAnyOf(message); }

  Filter with(const D3D11_INFO_QUEUE_FILTER* entries) const {
    Filter sum = *this;
    sum.allowed.add(com::required(entries, "filter").AllowList);
    sum.denied.add(entries->DenyList);
    return sum;
  }
};

/// The last filter is the one in force, and the first is never popped.
using FilterStack = std::vector<Filter>;

/// For the calls that are made twice, first for the size. Returns whether to write the output.
bool offerSize(const void* output, SIZE_T* room, size_t size) {
  const SIZE_T given = std::exchange(com::required(room, "length"), size);
  if (output && given < size) failInvalid("The length is {}, but {} bytes are needed.", given, size);
  return output;
}

HRESULT describe(const Filter& filter, D3D11_INFO_QUEUE_FILTER* output, SIZE_T* room) {
  const size_t entries = filter.allowed.size() + filter.denied.size();
  if (!offerSize(output, room, sizeof *output + entries * sizeof(uint32_t))) return S_FALSE;
  auto* next = reinterpret_cast<uint32_t*>(output + 1);
  *output = {filter.allowed.write(next), filter.denied.write(next)};
  return S_OK;
}

/// The calls that the storage and the retrieval filters both have.
#define WEFT_FILTER_CALLS(Kind, stack)                                                \
  HRESULT Add##Kind##FilterEntries(D3D11_INFO_QUEUE_FILTER* filter) override {        \
    return locked(__func__, [&] { (stack).back() = (stack).back().with(filter); });   \
  }                                                                                   \
  HRESULT Get##Kind##Filter(D3D11_INFO_QUEUE_FILTER* filter, SIZE_T* room) override { \
    return locked(__func__, [&] { return describe((stack).back(), filter, room); });  \
  }                                                                                   \
  void Clear##Kind##Filter() override {                                               \
    locked(__func__, [&] { (stack).back() = {}; });                                   \
  }                                                                                   \
  HRESULT PushEmpty##Kind##Filter() override {                                        \
    return locked(__func__, [&] { (stack).emplace_back(); });                         \
  }                                                                                   \
  HRESULT PushCopyOf##Kind##Filter() override {                                       \
    return locked(__func__, [&] { (stack).push_back((stack).back()); });              \
  }                                                                                   \
  HRESULT Push##Kind##Filter(D3D11_INFO_QUEUE_FILTER* filter) override {              \
    return locked(__func__, [&] { (stack).push_back(Filter().with(filter)); });       \
  }                                                                                   \
  void Pop##Kind##Filter() override {                                                 \
    locked(__func__, [&] {                                                            \
      if ((stack).size() > 1) (stack).pop_back();                                     \
    });                                                                               \
  }                                                                                   \
  UINT Get##Kind##FilterStackSize() override {                                        \
    return read([&] { return (stack).size(); });                                      \
  }

class InfoQueue final : public ID3D11InfoQueue {
 public:
  explicit InfoQueue(IUnknown& owner) : owner_(owner) {}

  HRESULT QueryInterface(REFIID iid, void** object) override { return owner_.QueryInterface(iid, object); }
  ULONG AddRef() override { return owner_.AddRef(); }
  ULONG Release() override { return owner_.Release(); }

  HRESULT AddMessage(D3D11_MESSAGE_CATEGORY category, D3D11_MESSAGE_SEVERITY severity, D3D11_MESSAGE_ID id,
                     LPCSTR text) override {
    return locked(__func__, [&] {
      if (store({category, severity, id, &com::required(text, "description")}) && !muted_)
        std::fprintf(stderr, "%s\n", text);
    });
  }
  HRESULT AddApplicationMessage(D3D11_MESSAGE_SEVERITY severity, LPCSTR text) override {
    return AddMessage(D3D11_MESSAGE_CATEGORY_APPLICATION_DEFINED, severity,
                      D3D11_MESSAGE_ID_STRING_FROM_APPLICATION, text);
  }
  HRESULT GetMessage(UINT64 index, D3D11_MESSAGE* output, SIZE_T* room) override {
    return locked(__func__, [&] {
      const Message& message = retrieve(index);
      const size_t length = message.text.size() + 1;
      if (!offerSize(output, room, sizeof *output + length)) return S_FALSE;
      char* text = reinterpret_cast<char*>(output + 1);
      std::memcpy(text, message.text.c_str(), length);
      *output = {message.category, message.severity, message.id, text, length};
      return S_OK;
    });
  }
  void ClearStoredMessages() override {
    locked(__func__, [&] { messages_.clear(); });
  }
  HRESULT SetMessageCountLimit(UINT64 limit) override {
    return locked(__func__, [&] {
      limit_ = limit;
      trim();
    });
  }

  UINT64 GetMessageCountLimit() override {
    return read([&] { return limit_; });
  }
  UINT64 GetNumMessagesAllowedByStorageFilter() override {
    return read([&] { return allowed_; });
  }
  UINT64 GetNumMessagesDeniedByStorageFilter() override {
    return read([&] { return denied_; });
  }
  UINT64 GetNumMessagesDiscardedByMessageCountLimit() override {
    return read([&] { return discarded_; });
  }
  UINT64 GetNumStoredMessages() override {
    return read([&] { return messages_.size(); });
  }
  UINT64 GetNumStoredMessagesAllowedByRetrievalFilter() override {
    return read([&] {
      return std::ranges::count_if(messages_,
                                   [&](const Message& message) { return retrieval_.back().passes(message); });
    });
  }

  WEFT_FILTER_CALLS(Storage, storage_)
  WEFT_FILTER_CALLS(Retrieval, retrieval_)

  HRESULT SetBreakOnCategory(D3D11_MESSAGE_CATEGORY category, BOOL on) override {
    return setBreak(breaks_.categories, number(category), on);
  }
  HRESULT SetBreakOnSeverity(D3D11_MESSAGE_SEVERITY severity, BOOL on) override {
    return setBreak(breaks_.severities, number(severity), on);
  }
  HRESULT SetBreakOnID(D3D11_MESSAGE_ID id, BOOL on) override {
    return setBreak(breaks_.ids, number(id), on);
  }
  BOOL GetBreakOnCategory(D3D11_MESSAGE_CATEGORY category) override {
    return read([&] { return breaks_.categories.contains(number(category)); });
  }
  BOOL GetBreakOnSeverity(D3D11_MESSAGE_SEVERITY severity) override {
    return read([&] { return breaks_.severities.contains(number(severity)); });
  }
  BOOL GetBreakOnID(D3D11_MESSAGE_ID id) override {
    return read([&] { return breaks_.ids.contains(number(id)); });
  }

  /// Silences only the program's own messages.
  void SetMuteDebugOutput(BOOL mute) override {
    locked(__func__, [&] { muted_ = mute; });
  }
  BOOL GetMuteDebugOutput() override {
    return read([&] { return muted_; });
  }

 private:
  template <typename Body>
  std::invoke_result_t<Body> read(Body body) {
    const std::lock_guard lock(mutex_);
    return body();
  }

  /// A failure is reported after the lock is released, since this queue hears it.
  template <typename Body>
  HRESULT locked(const char* call, Body body) {
    return com::guard(call, [&] { return read(body); });
  }

  HRESULT setBreak(std::set<uint32_t>& set, uint32_t value, bool on) {
    return locked("SetBreakOn", [&] {
      set.erase(value);
      if (on) set.insert(value);
    });
  }

  /// Returns whether the storage filter passes the message.
  bool store(Message message) {
    if (!storage_.back().passes(message)) {
      ++denied_;
      return false;
    }
    ++allowed_;
    // With no debugger, a break would end the program.
    if (breaks_.hasAnyOf(message) && IsDebuggerPresent()) DebugBreak();
    messages_.push_back(std::move(message));
    trim();
    return true;
  }

  void trim() {
    for (; messages_.size() > limit_; ++discarded_) messages_.pop_front();
  }

  const Message& retrieve(UINT64 index) const {
    UINT64 count = 0;
    for (const Message& message : messages_) {
      if (retrieval_.back().passes(message) && count++ == index) return message;
    }
    failInvalid("The index is {}, but {} messages pass the retrieval filter.", index, count);
  }

  IUnknown& owner_;
  std::mutex mutex_;
  std::deque<Message> messages_;
  UINT64 limit_ = D3D11_INFO_QUEUE_DEFAULT_MESSAGE_COUNT_LIMIT;
  UINT64 allowed_ = 0;
  UINT64 denied_ = 0;
  UINT64 discarded_ = 0;
  FilterStack storage_{1};
  FilterStack retrieval_{1};
  Selection breaks_;
  bool muted_ = false;
  /// Last, so that it hears nothing while the rest is made or destroyed.
  ReportListener listener_{[this](std::string_view call, std::string_view text) {
    const std::lock_guard lock(mutex_);
    store({D3D11_MESSAGE_CATEGORY_MISCELLANEOUS, D3D11_MESSAGE_SEVERITY_ERROR, D3D11_MESSAGE_ID_UNKNOWN,
           fmt::format("{}: {}", call, text)});
  }};
};

#undef WEFT_FILTER_CALLS

}  // namespace

std::shared_ptr<ID3D11InfoQueue> makeInfoQueue(IUnknown& owner) { return std::make_shared<InfoQueue>(owner); }

}  // namespace weft::d3d11
