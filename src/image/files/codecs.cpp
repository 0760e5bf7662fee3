// Byte handling for the readers and writers, and their checks of what a header promises.
#include "image/files/codecs.h"

#include <algorithm>
#include <cerrno>

namespace weft::image::files {

void Reader::failCutOff(uint64_t count, std::string_view what) const {
  files::failCutOff(file_, fmt::format("{} of the {} bytes of {}", count - left(), count, what));
}

size_t MemoryFile::read(void* data, size_t count) noexcept {
  const Bytes rest = Reader(content(), position).rest();
  readPastEnd |= count > rest.size();
  count = std::min(count, rest.size());
  std::copy_n(rest.data(), count, static_cast<std::byte*>(data));
  position += count;
  return count;
}

bool MemoryFile::write(const void* data, size_t count) noexcept {
  try {
    if (position + count > output.size()) output.resize(position + count);
  } catch (const std::exception&) {
    lostOutput = true;
    return false;
  }
  std::copy_n(static_cast<const std::byte*>(data), count, output.data() + position);
  position += count;
  return true;
}

void MemoryFile::failIfStarved(std::string_view part) const {
  if (lostOutput || errno == ENOMEM) throw std::bad_alloc();
  if (readPastEnd && !writing) failCutOff(input, fmt::format("the rest of the {}", part));
}

Buffer MemoryFile::takeOutput() {
  if (lostOutput) throw std::bad_alloc();
  return std::move(output);
}

void failCutOff(Bytes file, std::string_view missing) {
  throw CutOffError(
      fmt::format("The file is cut off: it ends after {} bytes, without {}.", file.size(), missing));
}

void needPlausibleSize(Bytes file, const TextureInfo& info, uint64_t least) {
  if (file.size() < least) failCutOff(file, fmt::format("most of its {}x{} pixels", info.width, info.height));
}

void limitBlankPixels(Bytes file, const TextureInfo& info, uint64_t mostPerByte) {
  constexpr uint64_t kMaxBlankPixels = uint64_t{8192} * 8192;
  const uint64_t pixels = uint64_t{info.width} * info.height * info.arraySize;
  if (pixels <= kMaxBlankPixels + file.size() * mostPerByte) return;
  failInvalid("The file's {} bytes leave most of its {} pixels blank, but the limit is {} blank pixels.",
              file.size(), pixels, kMaxBlankPixels);
}

void append(Buffer& buffer, Bytes bytes) { std::ranges::copy(bytes, grow(buffer, bytes.size())); }

std::byte* grow(Buffer& buffer, size_t count) {
  buffer.resize(buffer.size() + count);
  return buffer.data() + buffer.size() - count;
}

std::byte* growToward(Buffer& buffer, size_t count, size_t total) {
  constexpr size_t kStep = 8;
  if (const size_t needed = buffer.size() + count; needed > buffer.capacity()) {
    while (total / kStep >= needed) total /= kStep;
    buffer.reserve(total);
  }
  return grow(buffer, count);
}

std::byte* addRows(Decoded& image, uint32_t count) {
  const TextureInfo& info = image.info;
  return growToward(image.texels, format::imageBytes(info.format, info.width, count), byteSize(info));
}

}  // namespace weft::image::files
