// JPEG, through libjpeg-turbo.
#include <algorithm>
#include <cmath>
#include <csetjmp>
#include <cstdio>
#include <cstdlib>

// These two need <cstdio> first, and this order.
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "image/files/exif.h"
#include "image/files/pixels.h"

namespace weft::image::files {
namespace {

constexpr int kExifMarker = JPEG_APP0 + 1;
constexpr std::string_view kExifSignature{"Exif\0\0", 6};
// Each scan costs a pass over the whole image. Encoders write about ten.
constexpr uint32_t kMaxScans = 500;
// Huffman coding spends at least a bit on each block.
constexpr uint64_t kMostPixelsPerByte = 8 * DCTSIZE2;

/// Owns a compressor or a decompressor, and turns its failures into Errors.
template <typename State>
class Jpeg {
 public:
  explicit Jpeg(Bytes input = {}) : input_(input) {
    state.err = jpeg_std_error(&errors_);
    state.client_data = this;
    errors_.error_exit = stop;
    // libjpeg would only warn, and make up the pixels that it lacks.
    errors_.emit_message = [](j_common_ptr from, int /*level*/) {
      const int code = from->err->msg_code;
      if (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE) stop(from);
    };
  }
  Jpeg(const Jpeg&) = delete;
  Jpeg& operator=(const Jpeg&) = delete;
  ~Jpeg() { jpeg_destroy(common()); }

  /// libjpeg leaves `calls` by longjmp when it fails, so they must own nothing that has a destructor.
  template <typename Calls>
  void run(std::string_view part, const Calls& calls) {
    if (setjmp(jump_) == 0) {  // NOLINT(cert-err52-cpp,modernize-avoid-setjmp-longjmp)
      calls();
      return;
    }
    if (errors_.msg_code == JWRN_JPEG_EOF) failCutOff(input_, fmt::format("the rest of the JPEG {}", part));
    if (errors_.msg_code == JERR_OUT_OF_MEMORY || errors_.msg_code == JERR_FILE_WRITE) throw std::bad_alloc();
    // A texture's limit is lower than libjpeg's, and so the one to name.
    if (errors_.msg_code == JERR_IMAGE_TOO_BIG) imageInfo(state.image_width, state.image_height, {});
    std::array<char, JMSG_LENGTH_MAX> message{};
    errors_.format_message(common(), message.data());
    failInvalid("The JPEG {} cannot be {}: {}.", part, input_.empty() ? "written" : "read", message.data());
  }

  State state{};

 private:
  j_common_ptr common() { return reinterpret_cast<j_common_ptr>(&state); }
  static void stop(j_common_ptr from) {
    std::longjmp(static_cast<Jpeg*>(from->client_data)->jump_,
                 1);  // NOLINT(cert-err52-cpp,modernize-avoid-setjmp-longjmp)
  }

  Bytes input_;
  jpeg_error_mgr errors_{};
  std::jmp_buf jump_{};
};

/// Gathers what a compressor writes.
struct Destination : jpeg_destination_mgr {
  Destination() : jpeg_destination_mgr{} {
    init_destination = [](j_compress_ptr from) { flush(from, 0); };
    empty_output_buffer = [](j_compress_ptr from) -> boolean {
      flush(from, kChunk);
      return TRUE;
    };
    term_destination = [](j_compress_ptr from) { flush(from, kChunk - from->dest->free_in_buffer); };
  }
  static void flush(j_compress_ptr from, size_t count) {
    auto& self = *static_cast<Destination*>(from->dest);
    if (!self.file.write(self.chunk.data(), count)) ERREXIT(from, JERR_FILE_WRITE);
    self.next_output_byte = self.chunk.data();
    self.free_in_buffer = kChunk;
  }

  static constexpr size_t kChunk = 4096;
  std::array<JOCTET, kChunk> chunk{};
  MemoryFile file{.writing = true};
};

/// What the markers tell. libjpeg would find it out only after taking memory and time for it.
struct Outline {
  std::optional<Bytes> exif;
  uint32_t scans = 0;
  bool ends = false;
};

Outline outlineOf(Bytes file) {
  constexpr uint8_t kPrefix = 0xFF, kFirstWithLength = 0xC0, kStartOfScan = 0xDA;
  Outline outline;
  const auto byteAt = [&](size_t at) { return at < file.size() ? static_cast<uint8_t>(file[at]) : 0; };
  for (size_t at = 0; !outline.ends && (at = asText(file).find('\xFF', at)) != std::string_view::npos;) {
    const int marker = byteAt(++at);
    outline.ends = marker == JPEG_EOI;
    if (marker < kFirstWithLength || marker == kPrefix || (marker >= JPEG_RST0 && marker <= JPEG_EOI))
      continue;
    const size_t length = std::max(byteAt(at + 1) << 8 | byteAt(at + 2), 2) - 2;
    const Bytes rest = Reader(file, at + 3).rest();
    const Bytes data = rest.first(std::min(length, rest.size()));
    if (marker == kExifMarker && outline.scans == 0 && !outline.exif &&
        asText(data).starts_with(kExifSignature))
      outline.exif = data.subspan(kExifSignature.size());
    if (marker == kStartOfScan) ++outline.scans;
    at += 3 + length;
  }
  return outline;
}

void checkPromises(Bytes file, const Outline& outline, jpeg_decompress_struct& state,
                   const TextureInfo& info) {
  if (outline.scans > kMaxScans)
    failInvalid("The JPEG file has {} scans, but the limit is {}.", outline.scans, kMaxScans);
  // Several scans need all the image's coefficients in memory from the start.
  if (!outline.ends && jpeg_has_multiple_scans(&state)) failCutOff(file, "the rest of the JPEG pixels");
  if (state.arith_code) {
    limitBlankPixels(file, info, kMostPixelsPerByte);
  } else {
    needPlausibleSize(file, info, uint64_t{info.width} * info.height / kMostPixelsPerByte);
  }
}

/// CMYK files follow Photoshop, which stores 255 for no ink.
void inkToRgb(Buffer& texels) {
  for (size_t at = 0; at < texels.size(); at += kRgba8Bytes) {
    const auto black = static_cast<uint32_t>(texels[at + 3]);
    for (size_t c = at; c < at + 3; ++c) {
      texels[c] =
          static_cast<std::byte>((static_cast<uint32_t>(texels[c]) * black + UINT8_MAX / 2) / UINT8_MAX);
    }
    texels[at + 3] = std::byte{UINT8_MAX};
  }
}

}  // namespace

Decoded readJpeg(Bytes file, const Request& request) {
  Jpeg<jpeg_decompress_struct> codec(file);
  jpeg_decompress_struct& state = codec.state;
  codec.run("header", [&] {
    jpeg_create_decompress(&state);
    jpeg_mem_src(&state, reinterpret_cast<const JOCTET*>(file.data()), file.size());
    jpeg_read_header(&state, TRUE);
  });
  const bool grey = state.out_color_space == JCS_GRAYSCALE;
  const bool ink = state.out_color_space == JCS_CMYK;
  Decoded image{imageInfo(state.image_width, state.image_height, {grey ? 1U : 3U})};
  const Outline outline = outlineOf(file);
  if (outline.exif) image.srgb = exifSaysSrgb(*outline.exif);
  if (!request.texels) return image;

  checkPromises(file, outline, state, image.info);
  if (!grey && !ink) state.out_color_space = JCS_EXT_RGBA;
  codec.run("pixels", [&] {
    jpeg_start_decompress(&state);
    while (state.output_scanline < state.output_height) {
      auto* row = reinterpret_cast<JSAMPROW>(addRows(image, 1));
      jpeg_read_scanlines(&state, &row, 1);
    }
  });
  if (ink) inkToRgb(image.texels);
  return image;
}

Buffer writeJpeg(const Texture& texture, const SaveOptions& options) {
  if (std::isnan(options.quality) || options.quality < 0 || options.quality > 1) {
    failInvalid("The JPEG quality is {}, but must be from 0 to 1.", options.quality);
  }
  const ConstSurface surface = texture.surface();
  const Layout layout{std::min(layoutFor(surface.format, Sample::Unorm8).channels, 3U)};
  Buffer pixels = samplesOf(surface, layout);
  Buffer exif;
  if (srgbTag(texture, options) == true) {
    appendText(exif, kExifSignature);
    append(exif, srgbExif());
  }

  Destination destination;
  Jpeg<jpeg_compress_struct> codec;
  jpeg_compress_struct& state = codec.state;
  codec.run("file", [&] {
    jpeg_create_compress(&state);
    state.dest = &destination;
    state.image_width = surface.width;
    state.image_height = surface.height;
    state.input_components = static_cast<int>(layout.channels);
    state.in_color_space = layout.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(&state);
    jpeg_set_quality(&state, static_cast<int>(std::lround(100 * options.quality)), TRUE);
    // Chroma is not subsampled, because a texture's channels may be unrelated data.
    state.comp_info[0].h_samp_factor = state.comp_info[0].v_samp_factor = 1;
    jpeg_start_compress(&state, TRUE);
    if (!exif.empty())
      jpeg_write_marker(&state, kExifMarker, reinterpret_cast<JOCTET*>(exif.data()),
                        static_cast<unsigned>(exif.size()));
    for (size_t y = 0; y < surface.height; ++y) {
      auto* row = reinterpret_cast<JSAMPROW>(&pixels[y * layout.rowBytes(surface.width)]);
      jpeg_write_scanlines(&state, &row, 1);
    }
    jpeg_finish_compress(&state);
  });
  return destination.file.takeOutput();
}

}  // namespace weft::image::files
