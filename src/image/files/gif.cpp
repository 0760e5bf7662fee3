// GIF, through giflib. Frames are composed as a viewer shows them.
#include <gif_lib.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "image/files/pixels.h"

namespace weft::image::files {
namespace {

constexpr GraphicsControlBlock kNoControl{DISPOSAL_UNSPECIFIED, false, 0, NO_TRANSPARENT_COLOR};
// No LZW code stands for more, and those that stand for many take over a byte.
constexpr uint64_t kMostPixelsPerByte = 4096;

struct Frame {
  GraphicsControlBlock control = kNoControl;
  GifImageDesc place{};
  std::array<GifColorType, kPaletteSize> palette{};
  Buffer indices;  ///< Row after row, in the file's order.
};

/// The rows of a frame, in the file's order.
std::vector<size_t> rowOrder(const GifImageDesc& place) {
  std::vector<size_t> rows;
  const auto addPass = [&](int first, int step) {
    for (int y = first; y < place.Height; y += step) rows.push_back(y);
  };
  addPass(0, place.Interlace ? 8 : 1);
  for (int step = 8; place.Interlace && step > 1; step /= 2) addPass(step / 2, step);
  return rows;
}

class GifReader {
 public:
  explicit GifReader(Bytes file) : file_{file} {
    const auto read = [](GifFileType* from, GifByteType* data, int count) {
      return static_cast<int>(
          static_cast<MemoryFile*>(from->UserData)->read(data, static_cast<size_t>(count)));
    };
    int error = 0;
    gif_ = DGifOpen(&file_, read, &error);
    if (!gif_) failWith(error, "header");
  }
  GifReader(const GifReader&) = delete;
  GifReader& operator=(const GifReader&) = delete;
  ~GifReader() { DGifCloseFile(gif_, nullptr); }

  uint32_t width() const { return static_cast<uint32_t>(gif_->SWidth); }
  uint32_t height() const { return static_cast<uint32_t>(gif_->SHeight); }

  /// Reads up to the next frame's pixels, which readPixels() or skipPixels() must then take.
  std::optional<Frame> nextFrame() {
    Frame frame;
    for (GifRecordType type = UNDEFINED_RECORD_TYPE; type != IMAGE_DESC_RECORD_TYPE;) {
      // Some programs leave out the closing byte.
      if (gif_->ImageCount > 0 && file_.position == file_.input.size()) return std::nullopt;
      check(DGifGetRecordType(gif_, &type));
      if (type == TERMINATE_RECORD_TYPE) return std::nullopt;
      if (type == EXTENSION_RECORD_TYPE) readExtension(frame);
    }
    check(DGifGetImageDesc(gif_));
    frame.place = gif_->Image;
    const ColorMapObject* colors = gif_->Image.ColorMap ? gif_->Image.ColorMap : gif_->SColorMap;
    if (!colors) failInvalid("The GIF file has no palette.");
    std::copy_n(colors->Colors, colors->ColorCount, frame.palette.begin());
    return frame;
  }

  void skipPixels() {
    int codeSize = 0;
    GifByteType* block = nullptr;
    check(DGifGetCode(gif_, &codeSize, &block));
    while (block) check(DGifGetCodeNext(gif_, &block));
  }

  void readPixels(Frame& frame) {
    const auto columns = static_cast<size_t>(frame.place.Width);
    const auto rows = static_cast<size_t>(frame.place.Height);
    if (columns * rows == 0) {
      skipPixels();
      return;
    }
    checkRange("frame width", frame.place.Width, kMaxEdge);
    checkRange("frame height", frame.place.Height, kMaxEdge);
    for (size_t y = 0; y < rows; ++y) {
      std::byte* row = growToward(frame.indices, columns, columns * rows);
      check(DGifGetLine(gif_, reinterpret_cast<GifPixelType*>(row), frame.place.Width));
    }
  }

 private:
  void readExtension(Frame& frame) {
    int code = 0;
    GifByteType* block = nullptr;
    check(DGifGetExtension(gif_, &code, &block));
    if (block && code == GRAPHICS_EXT_FUNC_CODE) DGifExtensionToGCB(block[0], block + 1, &frame.control);
    while (block) check(DGifGetExtensionNext(gif_, &block));
  }
  void check(int result) const {
    if (result == GIF_ERROR) failWith(gif_->Error, "frames");
  }
  [[noreturn]] void failWith(int error, std::string_view part) const {
    file_.failIfStarved(fmt::format("GIF {}", part));
    const char* text = GifErrorString(error);
    failInvalid("The GIF {} cannot be read: {}.", part, text ? text : "damaged data");
  }

  MemoryFile file_;
  GifFileType* gif_ = nullptr;
};

TextureInfo describe(Bytes file, bool allFrames) {
  GifReader reader(file);
  const std::optional<Frame> first = reader.nextFrame();
  if (!first) failInvalid("The GIF file has no frames.");
  TextureInfo info =
      imageInfo(std::max(reader.width(), static_cast<uint32_t>(first->place.Left + first->place.Width)),
                std::max(reader.height(), static_cast<uint32_t>(first->place.Top + first->place.Height)), {});
  for (reader.skipPixels(); allFrames && reader.nextFrame(); reader.skipPixels()) {
    ++info.arraySize;
    byteSize(info);
  }
  return info;
}

/// Calls `visit(texel, index)` for each of the frame's pixels that is on the canvas.
template <typename Visit>
void forEachPixel(const Frame& frame, const TextureInfo& info, Buffer& canvas, Visit visit) {
  const auto left = static_cast<size_t>(frame.place.Left);
  const auto top = static_cast<size_t>(frame.place.Top);
  const auto columns = static_cast<size_t>(frame.place.Width);
  const std::vector<size_t> rows = rowOrder(frame.place);
  for (size_t i = 0; i < rows.size(); ++i) {
    const size_t y = top + rows[i];
    for (size_t x = 0; x < columns && left + x < info.width && y < info.height; ++x) {
      visit(&canvas[(y * info.width + left + x) * kRgba8Bytes],
            static_cast<GifPixelType>(frame.indices[i * columns + x]));
    }
  }
}

/// Fills in the frame from RGBA if it has few enough colours. Index 0 is kept for transparency if `first`
/// is 1.
bool indexExactly(Bytes pixels, size_t first, Frame& frame) {
  std::unordered_map<uint32_t, GifPixelType> known;
  Reader reader(pixels);
  for (std::byte& index : frame.indices) {
    const auto pixel = reader.read<std::array<GifByteType, 4>>("a pixel");
    if (pixel[3] <= INT8_MAX) continue;
    const size_t next = first + known.size();
    const auto [entry, added] =
        known.try_emplace(pixel[0] << 16 | pixel[1] << 8 | pixel[2], static_cast<GifPixelType>(next));
    if (added && next == kPaletteSize) return false;
    index = std::byte{entry->second};
    frame.palette[entry->second] = {pixel[0], pixel[1], pixel[2]};
  }
  return true;
}

Frame makeFrame(const ConstSurface& surface) {
  const Buffer pixels = samplesOf(surface, {});
  const size_t count = pixels.size() / kRgba8Bytes;
  std::array<std::vector<GifByteType>, 4> planes;
  for (size_t at = 0; at < pixels.size(); ++at)
    planes[at % kRgba8Bytes].push_back(static_cast<GifByteType>(pixels[at]));
  const size_t first = std::ranges::min(planes[3]) <= INT8_MAX ? 1 : 0;
  Frame frame{.control = {DISPOSE_BACKGROUND, false, 0, first == 1 ? 0 : NO_TRANSPARENT_COLOR}};
  frame.indices.resize(count);
  if (indexExactly(pixels, first, frame)) return frame;

  // The quantiser keeps its state in a global.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  int colors = static_cast<int>(kPaletteSize - first);
  auto* indices = reinterpret_cast<GifByteType*>(frame.indices.data());
  if (GifQuantizeBuffer(surface.width, surface.height, &colors, planes[0].data(), planes[1].data(),
                        planes[2].data(), indices, &frame.palette[first]) == GIF_ERROR) {
    throw std::bad_alloc();
  }
  for (size_t i = 0; i < count; ++i)
    indices[i] = planes[3][i] <= INT8_MAX ? 0 : static_cast<GifPixelType>(indices[i] + first);
  return frame;
}

}  // namespace

Decoded readGif(Bytes file, const Request& request) {
  Decoded image{describe(file, request.allFrames)};
  if (!request.texels) return image;

  limitBlankPixels(file, image.info, kMostPixelsPerByte);
  GifReader reader(file);
  Buffer canvas;
  for (uint32_t item = 0; item < image.info.arraySize; ++item) {
    std::optional<Frame> next = reader.nextFrame();
    if (!next) failInvalid("The GIF file's frame {} is damaged.", item);
    Frame& frame = *next;
    reader.readPixels(frame);
    canvas.resize(size_t{image.info.width} * image.info.height * kRgba8Bytes);
    Buffer previous = frame.control.DisposalMode == DISPOSE_PREVIOUS ? canvas : Buffer();
    forEachPixel(frame, image.info, canvas, [&](std::byte* texel, GifPixelType index) {
      const bool clear = index == frame.control.TransparentColor;
      if (clear && item != 0) return;
      std::memcpy(texel, &frame.palette[index], sizeof(GifColorType));
      texel[3] = clear ? std::byte{} : std::byte{UINT8_MAX};
    });
    if (image.info.arraySize == 1) return {.info = image.info, .texels = std::move(canvas)};
    std::ranges::copy(canvas, addRows(image, image.info.height));
    if (!previous.empty()) canvas = std::move(previous);
    if (frame.control.DisposalMode == DISPOSE_BACKGROUND) {
      forEachPixel(frame, image.info, canvas,
                   [](std::byte* texel, GifPixelType) { std::memset(texel, 0, kRgba8Bytes); });
    }
  }
  return image;
}

Buffer writeGif(const Texture& texture, const SaveOptions& options) {
  MemoryFile file{.writing = true};
  const auto write = [](GifFileType* to, const GifByteType* data, int count) {
    return static_cast<MemoryFile*>(to->UserData)->write(data, static_cast<size_t>(count)) ? count : 0;
  };
  const auto close = [](GifFileType* open) { EGifCloseFile(open, nullptr); };
  std::unique_ptr<GifFileType, decltype(close)> gif(EGifOpen(&file, write, nullptr));
  // Writing to memory has only one way to fail.
  const auto check = [](int result) {
    if (result == GIF_ERROR) throw std::bad_alloc();
  };
  check(gif ? GIF_OK : GIF_ERROR);

  const auto width = static_cast<int>(texture.info().width);
  const auto height = static_cast<int>(texture.info().height);
  EGifSetGifVersion(gif.get(), true);
  check(EGifPutScreenDesc(gif.get(), width, height, 8, 0, nullptr));
  for (const ConstSurface& surface : framesOf(texture, options)) {
    Frame frame = makeFrame(surface);
    std::array<GifByteType, 4> control{};
    EGifGCBToExtension(&frame.control, control.data());
    check(EGifPutExtension(gif.get(), GRAPHICS_EXT_FUNC_CODE, control.size(), control.data()));
    const ColorMapObject colors{kPaletteSize, 8, false, frame.palette.data()};
    check(EGifPutImageDesc(gif.get(), 0, 0, width, height, false, &colors));
    check(EGifPutLine(gif.get(), reinterpret_cast<GifPixelType*>(frame.indices.data()), width * height));
  }
  gif.reset();
  return file.takeOutput();
}

}  // namespace weft::image::files
