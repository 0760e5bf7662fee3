// PNG, through libpng.
#include <png.h>

#include <csetjmp>
#include <cstdio>

#include "image/files/pixels.h"

namespace weft::image::files {
namespace {

// PNG stores a gamma times 100,000.
constexpr png_fixed_point kSrgbGamma = 45455;
constexpr uint64_t kBestDeflateRatio = 1032;

class Png {
 public:
  explicit Png(MemoryFile& file) : file_(file) {
    const auto create = file.writing ? png_create_write_struct : png_create_read_struct;
    png = create(PNG_LIBPNG_VER_STRING, this, onError, [](png_structp, png_const_charp) {});
    info = png_create_info_struct(png);
    if (!info) {
      destroy();
      throw std::bad_alloc();
    }
    file.writing ? png_set_write_fn(png, &file, write, [](png_structp) {})
                 : png_set_read_fn(png, &file, read);
  }
  Png(const Png&) = delete;
  Png& operator=(const Png&) = delete;
  ~Png() { destroy(); }

  /// libpng leaves `calls` by longjmp when it fails, so they must own nothing that has a destructor.
  template <typename Calls>
  void run(std::string_view part, const Calls& calls) {
    if (setjmp(png_jmpbuf(png)) == 0) {  // NOLINT(cert-err52-cpp,modernize-avoid-setjmp-longjmp)
      calls();
      return;
    }
    file_.failIfStarved(fmt::format("PNG {}", part));
    failInvalid("The PNG {} cannot be {}: {}.", part, file_.writing ? "written" : "read", message_.data());
  }

  png_structp png = nullptr;
  png_infop info = nullptr;

 private:
  void destroy() {
    file_.writing ? png_destroy_write_struct(&png, &info) : png_destroy_read_struct(&png, &info, nullptr);
  }

  static void onError(png_structp from, png_const_charp text) {
    auto& message = static_cast<Png*>(png_get_error_ptr(from))->message_;
    std::snprintf(message.data(), message.size(), "%s", text);
    png_longjmp(from, 1);
  }
  static void read(png_structp from, png_bytep data, size_t count) {
    if (static_cast<MemoryFile*>(png_get_io_ptr(from))->read(data, count) != count)
      png_error(from, "cut off");
  }
  static void write(png_structp from, png_bytep data, size_t count) {
    if (!static_cast<MemoryFile*>(png_get_io_ptr(from))->write(data, count)) png_error(from, "out of memory");
  }

  MemoryFile& file_;
  std::array<char, 256> message_{};
};

std::optional<bool> saysSrgb(const Png& codec) {
  if (png_get_valid(codec.png, codec.info, PNG_INFO_sRGB)) return true;
  png_fixed_point gamma = 0;
  return png_get_gAMA_fixed(codec.png, codec.info, &gamma) ? std::optional(gamma == kSrgbGamma)
                                                           : std::nullopt;
}

void readHeader(png_structp png, png_infop info) {
  // The size is checked afterwards, against a texture's limits.
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  // libpng would inflate and keep gigabytes of these, which nothing here reads.
  constexpr png_byte kSkipped[][5] = {"tEXt", "zTXt", "iTXt", "sPLT"};
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, kSkipped[0], std::size(kSkipped));
  png_read_info(png, info);
}

std::vector<png_bytep> rowsOf(Buffer& pixels, uint32_t height) {
  std::vector<png_bytep> rows(height);
  for (size_t y = 0; y < height; ++y)
    rows[y] = reinterpret_cast<png_bytep>(&pixels[y * (pixels.size() / height)]);
  return rows;
}

}  // namespace

Decoded readPng(Bytes file, const Request& request) {
  MemoryFile source{file};
  Png codec(source);
  png_structp png = codec.png;
  png_infop info = codec.info;
  codec.run("header", [&] { readHeader(png, info); });
  const int type = png_get_color_type(png, info);
  const bool alpha = (type & PNG_COLOR_MASK_ALPHA) || png_get_valid(png, info, PNG_INFO_tRNS);
  const Layout layout{alpha                         ? 4U
                      : type == PNG_COLOR_TYPE_GRAY ? 1U
                                                    : 3U,
                      png_get_bit_depth(png, info) == 16 ? Sample::Unorm16 : Sample::Unorm8};
  Decoded image{imageInfo(png_get_image_width(png, info), png_get_image_height(png, info), layout),
                saysSrgb(codec)};
  if (!request.texels) return image;

  needPlausibleSize(file, image.info, png_get_rowbytes(png, info) * image.info.height / kBestDeflateRatio);
  const size_t pitch = format::rowBytes(image.info.format, image.info.width);
  codec.run("pixels", [&] {
    png_set_expand(png);
    png_set_swap(png);
    if (alpha) png_set_gray_to_rgb(png);
    if (layout.channels == 3) png_set_add_alpha(png, UINT16_MAX, PNG_FILLER_AFTER);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    for (int pass = 0; pass < passes; ++pass) {
      for (size_t y = 0; y < image.info.height; ++y) {
        std::byte* row = pass == 0 ? addRows(image, 1) : &image.texels[y * pitch];
        png_read_row(png, reinterpret_cast<png_bytep>(row), nullptr);
      }
    }
  });
  return image;
}

Buffer writePng(const Texture& texture, const SaveOptions& options) {
  const ConstSurface surface = texture.surface();
  const Layout layout = layoutFor(surface.format, Sample::Unorm16);
  Buffer pixels = samplesOf(surface, layout);
  std::vector<png_bytep> rows = rowsOf(pixels, surface.height);
  const std::optional<bool> srgb = srgbTag(texture, options);
  const int type = layout.channels == 1 ? PNG_COLOR_TYPE_GRAY
                   : layout.hasAlpha()  ? PNG_COLOR_TYPE_RGBA
                                        : PNG_COLOR_TYPE_RGB;

  MemoryFile file{.writing = true};
  Png codec(file);
  codec.run("file", [&] {
    png_set_IHDR(codec.png, codec.info, surface.width, surface.height,
                 static_cast<int>(8 * layout.sampleBytes()), type, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    if (srgb == true) png_set_sRGB(codec.png, codec.info, PNG_sRGB_INTENT_PERCEPTUAL);
    if (srgb == false) png_set_gAMA_fixed(codec.png, codec.info, PNG_FP_1);
    png_set_rows(codec.png, codec.info, rows.data());
    png_write_png(codec.png, codec.info, PNG_TRANSFORM_SWAP_ENDIAN, nullptr);
  });
  return file.takeOutput();
}

}  // namespace weft::image::files
