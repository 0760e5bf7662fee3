// The reader and the writer of each kind of file, and the byte handling that they share.
#pragma once

#include <cstring>

#include "base/error.h"
#include "image/files/files.h"

namespace weft::image::files {

using Bytes = std::span<const std::byte>;
using Buffer = std::vector<std::byte>;

struct Request : LoadOptions {
  bool texels = true;  ///< Otherwise the description alone is wanted.
};

struct Decoded {
  TextureInfo info;
  std::optional<bool> srgb;       ///< What the file says, if anything.
  Buffer texels;                  ///< In Texture's order.
  FileKind kind = FileKind::Dds;  ///< Readers leave it to their caller.
};

Decoded readDds(Bytes file, const Request& request);
Decoded readTga(Bytes file, const Request& request);
Decoded readHdr(Bytes file, const Request& request);
Decoded readBmp(Bytes file, const Request& request);
Decoded readPng(Bytes file, const Request& request);
Decoded readGif(Bytes file, const Request& request);
Decoded readTiff(Bytes file, const Request& request);
Decoded readJpeg(Bytes file, const Request& request);
Decoded readJpegXr(Bytes file, const Request& request);

Buffer writeDds(const Texture& texture, const SaveOptions& options);
Buffer writeTga(const Texture& texture, const SaveOptions& options);
Buffer writeHdr(const Texture& texture, const SaveOptions& options);
Buffer writeBmp(const Texture& texture, const SaveOptions& options);
Buffer writePng(const Texture& texture, const SaveOptions& options);
Buffer writeGif(const Texture& texture, const SaveOptions& options);
Buffer writeTiff(const Texture& texture, const SaveOptions& options);
Buffer writeJpeg(const Texture& texture, const SaveOptions& options);
Buffer writeJpegXr(const Texture& texture, const SaveOptions& options);

bool looksLikeTga(Bytes file);
/// Throws as readTiff() would for the first page's directory, which may lie anywhere, and reads no pixels.
void checkTiffFile(const std::string& path);

/// Reads a file front to back. `what` names the part that is wanted, for the message if it is cut off.
class Reader {
 public:
  explicit Reader(Bytes file, uint64_t offset = 0) : file_(file), offset_(offset) {}

  uint64_t offset() const { return offset_; }
  uint64_t left() const { return offset_ < file_.size() ? file_.size() - offset_ : 0; }
  Bytes rest() const { return file_.last(left()); }

  void need(uint64_t count, std::string_view what) const {
    if (count > left()) failCutOff(count, what);
  }
  Bytes take(uint64_t count, std::string_view what) {
    need(count, what);
    const Bytes part = rest().first(count);
    offset_ += count;
    return part;
  }
  /// Little-endian, as the host is.
  template <typename T>
  T read(std::string_view what) {
    T value;
    std::memcpy(&value, take(sizeof(T), what).data(), sizeof(T));
    return value;
  }

 private:
  [[noreturn]] void failCutOff(uint64_t count, std::string_view what) const;

  Bytes file_;
  uint64_t offset_;
};

/// A file in memory, for the libraries' callbacks: read() and write() do not throw.
struct MemoryFile {
  Bytes input;
  Buffer output;
  bool writing = false;
  uint64_t position = 0;
  bool readPastEnd = false;
  bool lostOutput = false;

  Bytes content() const { return writing ? Bytes(output) : input; }
  /// Returns the number of bytes that there were.
  size_t read(void* data, size_t count) noexcept;
  /// False if memory ran out.
  bool write(const void* data, size_t count) noexcept;

  /// After a library has failed, throws if that was for want of memory, or of the rest of this `part`. Few of
  /// them tell the former from damage, so it goes by errno, which is cleared before each codec runs.
  void failIfStarved(std::string_view part) const;
  /// Throws if a write failed, which a library may overlook.
  Buffer takeOutput();
};

constexpr const char* kNoMemory = "There is not enough memory.";

/// Throws "The file is cut off: it ends after N bytes, without <missing>."
[[noreturn]] void failCutOff(Bytes file, std::string_view missing);

/// Throws unless the file has the `least` bytes to which its kind could compress an image of this size.
void needPlausibleSize(Bytes file, const TextureInfo& info, uint64_t least);

/// For kinds in which a few bytes are a valid image of any size, because what they leave out is blank. Throws
/// if the image has far more pixels than the file could spell out, at `mostPerByte`.
void limitBlankPixels(Bytes file, const TextureInfo& info, uint64_t mostPerByte);

inline std::string_view asText(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

void append(Buffer& buffer, Bytes bytes);
inline void appendText(Buffer& buffer, std::string_view text) {
  append(buffer, std::as_bytes(std::span(text)));
}
template <typename T>
void appendValue(Buffer& buffer, const T& value) {
  append(buffer, std::as_bytes(std::span(&value, 1)));
}

/// Lengthens the buffer and returns the new part.
std::byte* grow(Buffer& buffer, size_t count);
/// The same, for output that grows as the file proves to hold it, up to a promised `total`. It takes at most
/// eight times the memory that is in use, and no more than `total`.
std::byte* growToward(Buffer& buffer, size_t count, size_t total);
/// Grows the texels so, by `count` rows.
std::byte* addRows(Decoded& image, uint32_t count);

}  // namespace weft::image::files
