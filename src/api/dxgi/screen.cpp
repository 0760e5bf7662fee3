// Encoding frames for an 8-bit sRGB screen, and sending them to "weft run".
#include "api/dxgi/screen.h"

#include <sys/socket.h>
#include <sys/un.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#include "api/com/guard.h"
#include "base/descriptor.h"
#include "base/environment.h"
#include "base/error.h"
#include "base/frame_message.h"
#include "format/texel.h"

namespace weft::dxgi {
namespace {

using format::Format;

constexpr size_t kPixelBytes = 4;

std::atomic<bool> captureBroken = false;

const std::string& socketPath() {
  // Never destroyed: a queue may present while the program exits.
  static const std::string& kPath = *new std::string(environment(kFrameSocketVariable));
  return kPath;
}

/// 8-bit formats are shown as stored. The others are encoded into `storage`.
platform::Frame encode(Format format, core::ConstTexels texels, platform::Extent size,
                       std::vector<std::byte>& storage) {
  const format::FormatInfo& info = format::info(format);
  if (info.family == Format::R8G8B8A8Typeless || info.family == Format::B8G8R8A8Typeless)
    return {size, texels.data, texels.rowPitch, info.family == Format::B8G8R8A8Typeless};
  // A float back buffer holds linear light; a 10-bit one is already encoded.
  const Format target =
      info.type() == format::NumericType::Float ? Format::R8G8B8A8UnormSrgb : Format::R8G8B8A8Unorm;
  const size_t pitch = size.width * kPixelBytes;
  storage.resize(pitch * size.height);
  std::vector<format::Texel> row(size.width);
  for (uint32_t y = 0; y < size.height; ++y) {
    format::unpackRow(format, texels.data + y * texels.rowPitch, row);
    format::packRow(target, row, &storage[y * pitch]);
  }
  return {size, storage.data(), pitch, false};
}

std::vector<std::byte> toMessage(const platform::Frame& frame) {
  const FrameMessage header = {frame.size.width, frame.size.height};
  std::vector<std::byte> message(sizeof header + size_t{header.width} * header.height * kPixelBytes);
  std::memcpy(message.data(), &header, sizeof header);
  std::byte* to = message.data() + sizeof header;
  const size_t red = frame.blueFirst ? 2 : 0;
  for (uint32_t y = 0; y < header.height; ++y) {
    const std::byte* from = frame.pixels + y * frame.rowPitch;
    for (uint32_t x = 0; x < header.width; ++x, from += kPixelBytes, to += kPixelBytes) {
      to[0] = from[red];
      to[1] = from[1];
      to[2] = from[2 - red];
      to[3] = std::byte{UINT8_MAX};
    }
  }
  return message;
}

/// Repeats a system call that a signal has interrupted.
template <typename Call>
ssize_t checked(Call call) {
  for (;;) {
    if (const ssize_t result = call(); result >= 0) return result;
    if (errno == EINTR) continue;
    captureBroken = true;
    fail(ErrorCode::NotFound, "Frames cannot be sent to \"weft run\" at {}: {}.", socketPath(),
         std::strerror(errno));
  }
}

void capture(const platform::Frame& frame) {
  const std::vector<std::byte> message = toMessage(frame);
  sockaddr_un address = {.sun_family = AF_UNIX};
  socketPath().copy(address.sun_path, sizeof address.sun_path - 1);
  const Descriptor link(
      static_cast<int>(checked([] { return ::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0); })));
  checked([&] { return ::connect(link.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address); });
  for (size_t sent = 0; sent < message.size();)
    sent += checked([&] { return ::send(link.get(), &message[sent], message.size() - sent, MSG_NOSIGNAL); });
}

}  // namespace

bool countForCapture() {
  if (socketPath().empty() || captureBroken) return false;
  static const uint64_t kSkipped =
      std::strtoull(std::string(environment(kSkippedFramesVariable)).c_str(), nullptr, 10);
  static std::atomic<uint64_t> frames = 0;
  return frames++ >= kSkipped;
}

void showFrame(Format format, core::ConstTexels texels, platform::Extent size, platform::Window& window,
               bool captured) noexcept {
  com::guard("Present", [&] {
    std::vector<std::byte> storage;
    const platform::Frame frame = encode(format, texels, size, storage);
    if (window.showsFrames()) window.present(frame);
    if (captured) capture(frame);
  });
}

}  // namespace weft::dxgi
