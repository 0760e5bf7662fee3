// Taking over the standard error stream, and printing the journal when a run goes wrong. The stream's file
// descriptor is left alone, so that a sanitizer's report still gets out.
#include "journal.h"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <exception>
#include <mutex>

extern "C" [[gnu::weak]] void __sanitizer_set_death_callback(void (*callback)());

namespace weft::test {
namespace {

struct Pages {
  std::mutex mutex;
  std::string text;
  std::string ending;
  std::atomic<size_t> heard = 0;
  std::atomic<bool> muted = false;
} pages;

void append(std::string_view text) {
  const std::lock_guard lock(pages.mutex);
  pages.text += text;
}

ssize_t hear(void* /*cookie*/, const char* text, size_t size) {
  ++pages.heard;
  if (!pages.muted) append({text, size});
  return static_cast<ssize_t>(size);
}

/// It takes no lock, since the process may be dying.
void print() {
  for (const std::string* part : {&pages.text, &pages.ending}) {
    if (write(STDERR_FILENO, part->data(), part->size()) < 0) return;
  }
}

void printAndDie(int signal) {
  print();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

std::FILE* openStream() {
  for (const int signal : {SIGABRT, SIGINT, SIGTERM}) std::signal(signal, printAndDie);
  if (__sanitizer_set_death_callback) {
    __sanitizer_set_death_callback(print);
  } else {
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) std::signal(signal, printAndDie);
  }
  std::FILE* stream = fopencookie(nullptr, "w", {.write = hear});
  std::setvbuf(stream, nullptr, _IONBF, 0);
  return stream;
}

}  // namespace

Journal::Journal(uint32_t seed) : original_(stderr) {
  static std::FILE* const stream = openStream();
  pages.ending = "Those were the calls of WEFT_TEST_SEEDS=" + std::to_string(seed) + ".\n";
  stderr = stream;
}

Journal::~Journal() {
  stderr = original_;
  if (testing::Test::HasFailure() || std::uncaught_exceptions() != 0) print();
  pages.text.clear();
  pages.ending.clear();
}

void Journal::note(const std::string& line) { append(line + '\n'); }

size_t Journal::heard() { return pages.heard; }

void Journal::muted(const std::function<void()>& body) {
  pages.muted = true;
  body();
  pages.muted = false;
}

std::string hexOf(uint64_t number) {
  char text[sizeof "0x0123456789abcdef"];
  std::snprintf(text, sizeof text, number < 10 ? "%llu" : "%#llx", static_cast<unsigned long long>(number));
  return text;
}

std::string wordsOf(const void* data, size_t bytes) {
  Words words(bytes / sizeof(uint32_t));
  std::memcpy(words.data(), data, words.size() * sizeof(uint32_t));
  return textOf(words);
}

}  // namespace weft::test
