#include "sweep/workers.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <numeric>
#include <system_error>

#include "sweep/sampler_device.h"

namespace weft::test::sweep {
namespace {

/// Consecutive cases mostly share a shader, which a worker then compiles once.
constexpr size_t kBatch = 12;
constexpr int64_t kSecondsForACase = 60;

/// Zeroed memory that forked processes share.
template <typename T>
class Shared {
 public:
  explicit Shared(size_t count)
      : size_(count * sizeof(T)),
        memory_(mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)) {
    if (memory_ == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "mmap");
  }
  ~Shared() { munmap(memory_, size_); }
  Shared(const Shared&) = delete;
  Shared& operator=(const Shared&) = delete;

  T& operator[](size_t index) const { return static_cast<T*>(memory_)[index]; }

 private:
  size_t size_;
  void* memory_;
};

template <size_t N>
void copyText(char (&place)[N], const std::string& text) {
  place[text.copy(place, N - 1)] = 0;
}

struct Slot {
  bool answered;
  bool judged;
  Answer answer;
  Tally tally;
  char text[12000];  ///< The worst samples, or the failure.
};

/// A worker's place outlives its process, so that the next one goes on with the batch.
struct Place {
  size_t next;
  size_t end;
  bool opened;       ///< Whether its devices have been made.
  char adapter[64];  ///< Which is at work.
  char judge[256];
};

class Pool {
 public:
  Pool(const std::vector<Case>& cases, const RunOptions& options, Recording& recording)
      : cases_(cases),
        options_(options),
        recording_(recording),
        order_(cases.size()),
        slots_(cases.size()),
        places_(options.processes) {
    std::vector<std::string> shaders;
    shaders.reserve(cases.size());
    for (const Case& test : cases) shaders.push_back(instruction(test) + textureType(test));
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::sort(order_, {},
                      [&](size_t i) { return std::pair<std::string_view, size_t>(shaders[i], i); });
  }

  std::vector<Outcome> run() {
    for (size_t i = 0; i < options_.processes && i * kBatch < cases_.size(); ++i) start(places_[i]);
    while (!running_.empty()) awaitWorker();
    std::vector<Outcome> outcomes;
    for (size_t i = 0; i < options_.processes; ++i) {
      if (places_[i].judge[0] != 0) recording_.judge = places_[i].judge;
    }
    if (!anyOpened_) throw std::runtime_error("The adapters cannot be opened.");
    for (size_t i = 0; i < cases_.size(); ++i) {
      const Slot& slot = slots_[i];
      Outcome& outcome = outcomes.emplace_back(Outcome{&cases_[i]});
      if (slot.answered) recording_.answers[cases_[i].number] = slot.answer;
      if (slot.judged) {
        outcome.verdict = {slot.tally, slot.text};
      } else {
        outcome.failure = slot.text[0] != 0 ? slot.text : "It was not run.";
      }
    }
    return outcomes;
  }

 private:
  int64_t secondsLeft() const {
    if (options_.timeLimit == 0) return kSecondsForACase;
    const auto spent =
        std::chrono::duration_cast<std::chrono::seconds>(std::chrono::steady_clock::now() - start_);
    return std::min(options_.timeLimit - spent.count(), kSecondsForACase);
  }

  void start(Place& place) {
    if (secondsLeft() <= 0) return;
    place.opened = false;
    std::fflush(nullptr);
    const pid_t id = fork();
    if (id < 0) throw std::system_error(errno, std::generic_category(), "fork");
    if (id != 0) {
      running_[id] = &place;
      return;
    }
    try {
      work(place);
    } catch (const std::exception& error) {
      fmt::print(stderr, "weft-sweep: {}\n", error.what());
    }
    _exit(EXIT_FAILURE);
  }

  void awaitWorker() {
    int status = 0;
    const pid_t id = wait(&status);
    if (id < 0 && errno != EINTR) throw std::system_error(errno, std::generic_category(), "wait");
    const auto worker = running_.extract(id);
    if (!worker || !worker.mapped()->opened) return;
    anyOpened_ = true;
    Place& place = *worker.mapped();
    if (status == 0) return;
    if (WIFSIGNALED(status) && place.next < place.end) {
      const int signal = WTERMSIG(status);
      copyText(slots_[order_[place.next++]].text,
               fmt::format("{}: {}.", place.adapter, signal == SIGALRM ? "Out of time" : strsignal(signal)));
    } else if (WEXITSTATUS(status) != kDeviceRemoved) {
      ++place.next;
    }
    start(place);
  }

  struct Devices {
    SamplerDevice cpu{Adapter::Cpu};
    SamplerDevice reference{Adapter::Reference};
    std::optional<SamplerDevice> judge;
  };

  [[noreturn]] void work(Place& place) {
    // The processes already fill the machine.
    setenv("WEFT_THREADS", "1", 0);
    alarm(std::max<int64_t>(secondsLeft(), 1));
    Devices devices;
    if (options_.judge) copyText(place.judge, devices.judge.emplace(*options_.judge).name());
    place.opened = true;
    for (int64_t seconds = 0; (seconds = secondsLeft()) > 0;) {
      if (place.next >= place.end) {
        place.next = taken_[0].fetch_add(kBatch);
        place.end = std::min(place.next + kBatch, cases_.size());
        if (place.next >= place.end) break;
      }
      alarm(seconds);
      Slot& slot = slots_[order_[place.next]];
      try {
        runCase(cases_[order_[place.next]], devices, place, slot);
      } catch (const std::exception& error) {
        copyText(slot.text, fmt::format("{}: {}", place.adapter, error.what()));
      }
      ++place.next;
      if (devices.judge && devices.judge->isRemoved()) _exit(kDeviceRemoved);
    }
    _exit(EXIT_SUCCESS);
  }

  void runCase(const Case& test, Devices& devices, Place& place, Slot& slot) const {
    copyText(place.adapter, "The judge");
    Answer& answer = slot.answer;
    if (!devices.judge) {
      if (!recording_.answers[test.number]) throw std::runtime_error("The recording lacks this case.");
      answer = *recording_.answers[test.number];
    } else if (test.format->needsJudge()) {
      answer.palette = devices.judge->run(paletteCase(test), paletteOperands(paletteCase(test)));
    }
    const Operands operands = makeOperands(test, answer.palette);
    if (devices.judge) answer.results = devices.judge->run(test, operands);
    slot.answered = true;
    copyText(place.adapter, "The CPU adapter");
    const Results cpu = devices.cpu.run(test, operands);
    copyText(place.adapter, "The reference adapter");
    const Results reference = devices.reference.run(test, operands);
    copyText(place.adapter, "The verdict");
    const Verdict verdict = judgeResults(test, operands, cpu, answer.results, reference);
    slot.tally = verdict.tally;
    copyText(slot.text, verdict.worstSamples);
    slot.judged = true;
  }

  static constexpr int kDeviceRemoved = 100;

  const std::vector<Case>& cases_;
  const RunOptions& options_;
  Recording& recording_;
  std::vector<size_t> order_;
  Shared<Slot> slots_;
  Shared<Place> places_;
  Shared<std::atomic<size_t>> taken_{1};
  std::map<pid_t, Place*> running_;
  bool anyOpened_ = false;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace

std::vector<Outcome> runCases(const std::vector<Case>& cases, const RunOptions& options,
                              Recording& recording) {
  return Pool(cases, options, recording).run();
}

}  // namespace weft::test::sweep
