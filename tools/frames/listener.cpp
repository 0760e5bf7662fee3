// Receives the messages of base/frame_message.h.
#include "frames/listener.h"

#include <sys/socket.h>
#include <sys/un.h>

#include <cerrno>
#include <cstdlib>

#include "base/environment.h"
#include "base/file.h"
#include "base/frame_message.h"

namespace weft::frames {
namespace {

constexpr std::string_view kFolderName = "/weft-run-XXXXXX";
constexpr std::string_view kSocketName = "/frames";

/// A socket's path must be short, and absolute in case the program changes its folder.
std::string makeFolder() {
  const std::string_view variable = environment("TMPDIR");
  const bool usable = variable.starts_with('/') && variable.size() + kFolderName.size() + kSocketName.size() <
                                                       sizeof(sockaddr_un::sun_path);
  std::string folder = std::string(usable ? variable : "/tmp").append(kFolderName);
  if (!::mkdtemp(folder.data())) throw FileError("create", folder, errno);
  return folder;
}

bool readAll(int descriptor, std::span<std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::read(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    bytes = bytes.subspan(count);
  }
  return true;
}

}  // namespace

Listener::Listener()
    : socket_(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)),
      folder_(makeFolder()),
      path_(folder_ + std::string(kSocketName)) {
  sockaddr_un address = {.sun_family = AF_UNIX};
  path_.copy(address.sun_path, sizeof address.sun_path - 1);
  if (::bind(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      ::listen(socket_.get(), SOMAXCONN) != 0) {
    const int cause = errno;
    remove();
    throw FileError("listen at", path_, cause);
  }
}

Listener::~Listener() { remove(); }

void Listener::remove() const {
  ::unlink(path_.c_str());
  ::rmdir(folder_.c_str());
}

std::optional<image::Texture> Listener::receive() const {
  const Descriptor link(::accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC));
  FrameMessage header;
  if (link.get() < 0 || !readAll(link.get(), std::as_writable_bytes(std::span(&header, 1))))
    return std::nullopt;
  image::Texture frame(
      {.format = format::Format::R8G8B8A8UnormSrgb, .width = header.width, .height = header.height});
  if (!readAll(link.get(), frame.bytes())) return std::nullopt;
  return frame;
}

}  // namespace weft::frames
