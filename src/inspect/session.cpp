// Frames, targets and limits, and the file of records.
#include "inspect/session.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <mutex>

#include "inspect/device.h"
#include "inspect/draw_record.h"
#include "inspect/near_miss.h"

namespace weft::inspect {
namespace {

// Recording stops at the first of these.
constexpr uint64_t kMaxDraws = 100'000;
constexpr uint64_t kMaxRecords = 10'000;
constexpr uint64_t kMaxRecordBytes = uint64_t{32} << 20;

/// Draws that only come near the pixel have a limit of their own, which leaves room for those that cover it.
constexpr uint32_t kMaxNearDraws = 500;
/// Draws that are recorded only for their viewport tend to come in long runs.
constexpr uint32_t kMaxViewportProblems = 8;

/// A picture is taken whenever a queue finishes, until this many pixels have been; after that, only when the
/// writes to its target have doubled. Each counts as at least kSmallestPicture.
constexpr uint64_t kEagerPicturePixels = uint64_t{8} << 20;
constexpr uint64_t kSmallestPicture = 1 << 15;

bool isTarget(const core::Resource& resource) {
  const core::ResourceDesc& desc = resource.desc();
  return desc.dimension != core::Dimension::Buffer && (desc.usage.renderTarget || desc.usage.depthStencil);
}

bool contains(const core::Rect& rect, Point pixel) {
  return pixel.x >= rect.left && pixel.x < rect.right && pixel.y >= rect.top && pixel.y < rect.bottom;
}

const char* viewportProblem(const core::DrawState& state, Point pixel) {
  if (state.viewports.size() > 1) return nullptr;
  if (!hasViewport(state, 0)) return "no_viewport";
  const core::Viewport& viewport = state.viewports[0];
  const auto holds = [](float start, float size, int32_t at) {
    return at >= std::floor(start) && at < std::floor(start + size);
  };
  return holds(viewport.left, viewport.width, pixel.x) && holds(viewport.top, viewport.height, pixel.y)
             ? nullptr
             : "outside_viewport";
}

class Recorder final : public Session {
 public:
  explicit Recorder(core::InspectorSettings settings) : settings_(std::move(settings)) {
    const std::string path = settings_.folder + "/trace.jsonl";
    file_ = open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (file_ < 0)
      fail(ErrorCode::NotFound, "The inspector cannot write {}: {}.", path, std::strerror(errno));
  }

  bool isFull() const override { return full_; }
  bool isRecording() const override { return presented_ + 1 == settings_.frame && !full_; }

  std::unique_ptr<core::Device> wrap(std::unique_ptr<core::Device> adapter) override {
    const std::lock_guard lock(mutex_);
    if (!full_) write({{"event", "start"}, {"pixel", {pixel_.x, pixel_.y}}, {"frame", settings_.frame}});
    return makeDevice(*this, std::move(adapter));
  }

  void present(core::Resource& buffer, core::Format format) override {
    const Work work(*this);
    guarded([&] {
      const uint64_t frame = ++presented_;
      if (frame < settings_.frame && std::has_single_bit(frame))
        write({{"event", "frames"}, {"count", frame}});
      if (frame != settings_.frame) return;
      Json record = picture({&buffer, format});
      takePictures();
      record.update({{"event", "present"}, {"frame", frame}});
      write(record);
    });
  }

  void draw(const core::Draw& command, const std::function<void()>& perform) override {
    const std::lock_guard lock(mutex_);
    const core::RenderTargets& targets = *command.state->targets;
    ++draws_;
    const bool reachesPixel = noteTargets(targets);
    const std::optional<Rehearsal> rehearsal = reachesPixel ? rehearseAndRecord(command) : std::nullopt;
    perform();
    if (rehearsal) recordOutcome(command, *rehearsal);
    checkLimits();
  }

  void transferred(const core::Command& command) override {
    const std::lock_guard lock(mutex_);
    if (const auto* color = std::get_if<core::ClearRenderTarget>(&command)) cleared(color->view, color->rect);
    if (const auto* depth = std::get_if<core::ClearDepthStencil>(&command)) cleared(depth->view, depth->rect);
    if (const auto* copy = std::get_if<core::CopyTexture>(&command)) copied(*copy, nullptr);
    if (const auto* resolve = std::get_if<core::Resolve>(&command)) {
      const core::ResourceDesc& desc = resolve->source->desc();
      copied({.destination = {resolve->destination, resolve->destinationSubresource},
              .source = {resolve->source, resolve->sourceSubresource},
              .sourceBox = {.extent = {desc.width, desc.height}}},
             "resolve");
    }
    checkLimits();
  }

  void finished() override {
    if (!isRecording()) return;
    const std::lock_guard lock(mutex_);
    for (auto& [id, target] : targets_) {
      if (picturedPixels_ < kEagerPicturePixels || target.writes >= 2 * target.writesPictured)
        takePicture(target);
    }
  }

  void forget(core::Resource& resource) noexcept override {
    guarded([&] {
      for (auto& [id, target] : targets_) {
        if (target.view.resource == &resource) takePicture(target);
      }
      std::erase_if(targets_, [&](const auto& entry) { return entry.second.view.resource == &resource; });
      catalog_.forget(resource);
    });
  }

  void exit() {
    if (getpid() != process_) return;
    guarded([&] {
      takePictures();
      if (presented_ < settings_.frame && presented_ != 0)
        write({{"event", "frames"}, {"count", presented_.load()}});
    });
  }

 private:
  struct Target {
    core::TargetView view;
    uint64_t draws = 0;
    uint64_t writes = 0;
    uint64_t writesPictured = 0;
  };

  /// For calls that must not throw.
  void guarded(const std::function<void()>& body) noexcept {
    try {
      const std::lock_guard lock(mutex_);
      body();
    } catch (const std::exception& error) {
      report("the inspector", error.what());
    }
  }

  /// One write to a file opened for appending, so that the lines of several processes do not mix.
  void write(const Json& record) {
    const std::string line = record.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
    ++records_;
    recordBytes_ += line.size();
    if (::write(file_, line.data(), line.size()) != std::ssize(line) && !full_.exchange(true))
      report("the inspector", "A record could not be written, so no more will be; the disk may be full.");
  }

  void checkLimits() {
    if (full_ || (draws_ < kMaxDraws && records_ < kMaxRecords && recordBytes_ < kMaxRecordBytes)) return;
    takePictures();
    write({{"event", "limit"},
           {"message",
            fmt::format(
                "The records reached their limit at draw {}, and the rest of the frame is not explained.",
                draws_)}});
    full_ = true;
  }

  Target& noteWrite(const core::TargetView& view) {
    Target& target = targets_[catalog_.targetId(view)];
    target.view = view;
    ++target.writes;
    return target;
  }

  /// Returns whether any of them contains the pixel.
  bool noteTargets(const core::RenderTargets& targets) {
    bool first = true;
    bool reachesPixel = false;
    for (size_t slot = 0; slot <= kDepthSlot; ++slot) {
      const core::TargetView& view = targetIn(targets, slot);
      if (view.resource == nullptr) continue;
      ++noteWrite(view).draws;
      reachesPixel |= inspect::contains(view, pixel_);
      if (!std::exchange(first, false)) continue;
      const std::string id = catalog_.targetId(view);
      if (std::exchange(lastTarget_, id) != id)
        write({{"event", "target"}, {"target", catalog_.target(view)}});
    }
    return reachesPixel;
  }

  /// Empty if the draw cannot be rehearsed. That must not change what the program does.
  std::optional<Rehearsal> rehearseAndRecord(const core::Draw& command) {
    try {
      Rehearsal rehearsal = rehearse(command, pixel_);
      const char* problem = viewportProblem(*command.state, pixel_);
      lastRecorded_ = deservesRecord(rehearsal, problem);
      if (lastRecorded_) recordDraw(command, rehearsal, problem);
      return rehearsal;
    } catch (const Error& error) {
      write({{"event", "error"},
             {"message", fmt::format("Draw {} could not be explained. {}", draws_, error.what())}});
      return std::nullopt;
    }
  }

  bool deservesRecord(const Rehearsal& rehearsal, const char* problem) {
    if (rehearsal.primitives.empty())
      return problem != nullptr && ++viewportProblems_ <= kMaxViewportProblems;
    if (std::ranges::any_of(rehearsal.primitives, &PrimitiveStory::coverage)) return true;
    if (++nearDraws_ == kMaxNearDraws + 1) {
      write({{"event", "limit"},
             {"message",
              fmt::format("From draw {} on, only draws that cover the pixel are explained.", draws_)}});
    }
    return nearDraws_ <= kMaxNearDraws;
  }

  void recordDraw(const core::Draw& command, const Rehearsal& rehearsal, const char* problem) {
    Json record = drawRecord(catalog_, command, rehearsal);
    record["draw"] = draws_;
    if (problem != nullptr) record["problem"] = problem;
    write(record);
  }

  /// A draw that changed the pixel unforeseen is recorded too.
  void recordOutcome(const core::Draw& command, const Rehearsal& rehearsal) {
    const core::RenderTargets& targets = *command.state->targets;
    const TargetPixels stored = readPixels(targets, pixel_);
    if (!lastRecorded_ && stored == rehearsal.predicted) return;
    if (!lastRecorded_) recordDraw(command, rehearsal, nullptr);
    Json record = {{"event", "stored"}, {"draw", draws_}};
    for (size_t slot = 0; slot < stored.size(); ++slot) {
      if (stored[slot].empty()) continue;
      const core::TargetView& view = targetIn(targets, slot);
      record["targets"].push_back({{"id", catalog_.targetId(view)},
                                   {"stored", valueRecord(view.format, stored[slot][0])},
                                   {"matches", agree(view.format, rehearsal.predicted[slot], stored[slot])}});
    }
    write(record);
  }

  /// The keys "target" and, if the pixel is inside, "stored".
  Json describe(const core::TargetView& view) {
    Json record = {{"target", catalog_.target(view)}};
    if (inspect::contains(view, pixel_))
      record["stored"] = valueRecord(view.format, readPixel(view, pixel_)[0]);
    return record;
  }

  void cleared(const core::TargetView& view, const core::Rect& rect) {
    noteWrite(view);
    if (!contains(rect, pixel_)) return;
    Json record = describe(view);
    record["event"] = "clear";
    write(record);
  }

  /// A copy has no view, so the subresource is seen as it was last drawn to, or else as its format suggests.
  core::TargetView viewOf(const core::CopyLocation& location, uint32_t z) {
    const core::ResourceDesc& desc = location.resource->desc();
    const core::TargetView view = {location.resource, likelyFormat(desc),
                                   location.subresource % desc.mipLevels,
                                   location.subresource / desc.mipLevels + z};
    const auto known = targets_.find(catalog_.targetId(view));
    return known != targets_.end() ? known->second.view : view;
  }

  void copied(const core::CopyTexture& copy, const char* kind) {
    if (!isTarget(*copy.destination.resource)) return;
    const core::TargetView view = viewOf(copy.destination, copy.z);
    if (format::info(view.format).isTypeless()) return;
    noteWrite(view);
    const core::Box& box = copy.sourceBox;
    const Point offset = {static_cast<int32_t>(pixel_.x - copy.x), static_cast<int32_t>(pixel_.y - copy.y)};
    const core::ResourceDesc& source = copy.source.resource->desc();
    const bool uploads = source.dimension == core::Dimension::Buffer || source.memory == core::Memory::Upload;
    const format::FormatInfo& from =
        format::info(source.dimension == core::Dimension::Buffer ? copy.source.format : source.format);
    const auto columns =
        static_cast<int32_t>(format::rowBytes(from.format, box.extent.width) / from.blockBytes);
    const auto rows = static_cast<int32_t>(format::rowCount(from.format, box.extent.height));
    if (!contains(core::Rect{0, 0, columns, rows}, offset)) return;

    Json record = describe(view);
    record.update({{"event", "copy"}, {"kind", kind != nullptr ? kind : uploads ? "upload" : "copy"}});
    if (!uploads) {
      record["source"] = catalog_.target(viewOf(copy.source, box.z));
      record["source_pixel"] = {box.x + offset.x * from.blockWidth, box.y + offset.y * from.blockHeight};
    }
    write(record);
  }

  Json picture(const core::TargetView& view) {
    Json record = describe(view);
    if (Json image = catalog_.targetImage(view); !image.is_null()) record["image"] = std::move(image);
    const core::Extent extent = core::targetExtent(view);
    picturedPixels_ += std::max(uint64_t{extent.width} * extent.height, kSmallestPicture);
    return record;
  }

  /// Only if the target has changed, in the chosen frame.
  void takePicture(Target& target) {
    if (std::exchange(target.writesPictured, target.writes) == target.writes) return;
    Json record = picture(target.view);
    record.update({{"event", "image"}, {"draws", target.draws}});
    write(record);
  }

  void takePictures() {
    for (auto& [id, target] : targets_) takePicture(target);
  }

  const core::InspectorSettings settings_;
  const Point pixel_ = {settings_.x, settings_.y};
  const pid_t process_ = getpid();
  int file_ = -1;
  std::atomic<uint64_t> presented_ = 0;
  std::atomic<bool> full_ = false;

  std::mutex mutex_;  ///< Guards all that follows.
  Catalog catalog_{settings_};
  std::map<std::string, Target> targets_;
  std::string lastTarget_;
  bool lastRecorded_ = false;  ///< Whether the draw in hand has a record.
  uint64_t draws_ = 0;
  uint64_t records_ = 0;
  uint64_t recordBytes_ = 0;
  uint64_t picturedPixels_ = 0;
  uint32_t nearDraws_ = 0;
  uint32_t viewportProblems_ = 0;
};

}  // namespace

Session* startSession(const core::InspectorSettings& settings) {
  static Recorder* const recorder = [&] {
    auto* const made = new Recorder(settings);
    std::atexit([] { recorder->exit(); });
    return made;
  }();
  return recorder;
}

}  // namespace weft::inspect
