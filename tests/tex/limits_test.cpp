// weft-tex in a hard place: files that promise too much, and a host that lacks memory or disk, or has changed
// its floating-point mode.
#include <malloc.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xmmintrin.h>

#include <cfloat>
#include <filesystem>
#include <fstream>
#include <random>

#include "base/testing/sanitized.h"
#include "tex/images.h"

namespace weft::test {
namespace {

using namespace DirectX;
using DirectX::Image;
namespace fs = std::filesystem;

constexpr HRESULT kCutOff = HRESULT_FROM_WIN32(ERROR_HANDLE_EOF);
constexpr DXGI_FORMAT kFloat = DXGI_FORMAT_R32G32B32A32_FLOAT;
const std::string kKinds[] = {"dds", "tga", "hdr", "bmp", "png", "gif", "tif", "jpg", "jxr"};

/// Runs `body` in a process of its own, which may change its limits for good.
void inChild(const std::function<void()>& body) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    const testing::TestResult& result = *testing::UnitTest::GetInstance()->current_test_info()->result();
    const int earlierFailures = result.total_part_count();
    EXPECT_NO_THROW(body());
    std::fflush(nullptr);
    _exit(result.total_part_count() != earlierFailures);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

/// Lets the process map only so many bytes more.
void leaveRoom(rlim_t bytes) {
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const rlimit limit{pages * getpagesize() + bytes, RLIM_INFINITY};
  ASSERT_EQ(setrlimit(RLIMIT_AS, &limit), 0);
}

/// Leaves `body` 64 MiB of address space, except under a sanitizer, which cannot work so.
void withLittleMemory(const std::function<void()>& body) {
  inChild([&] {
    if (!kSanitized) leaveRoom(64 << 20);
    setenv("WEFT_THREADS", "1", 1);
    body();
  });
}

/// Calls `call` with ever more memory to spare, from none, and gives its first result that is not a lack of
/// it.
HRESULT withJustEnoughMemory(const std::function<HRESULT()>& call) {
  // The stack grows, and the heap's free space is used up, beforehand.
  [] { [[maybe_unused]] const std::array<volatile char, 1 << 18> stack{}; }();
  mallopt(M_TOP_PAD, 0);
  leaveRoom(0);
  for (void* volatile taken = std::malloc(1); taken != nullptr;) taken = std::malloc(4096);
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  HRESULT result = E_OUTOFMEMORY;
  for (int step = 0; step < 1000 && result == E_OUTOFMEMORY; ++step) {
    limit.rlim_cur += 16 << 10;
    setrlimit(RLIMIT_AS, &limit);
    result = call();
  }
  limit.rlim_cur = RLIM_INFINITY;
  setrlimit(RLIMIT_AS, &limit);
  return result;
}

HRESULT save(const Image& image, const std::string& kind, const fs::path& path) {
  const std::wstring name = path.wstring();
  if (kind == "dds") return SaveToDDSFile(image, DDS_FLAGS_FORCE_DX10_EXT, name.c_str());
  if (kind == "tga") return SaveToTGAFile(image, name.c_str());
  if (kind == "hdr") return SaveToHDRFile(image, name.c_str());
  const std::map<std::string, WICCodecs> codecs{{"bmp", WIC_CODEC_BMP},  {"png", WIC_CODEC_PNG},
                                                {"gif", WIC_CODEC_GIF},  {"tif", WIC_CODEC_TIFF},
                                                {"jpg", WIC_CODEC_JPEG}, {"jxr", WIC_CODEC_WMP}};
  return SaveToWICFile(image, WIC_FLAGS_NONE, GetWICCodec(codecs.at(kind)), name.c_str());
}

std::string contentOf(const fs::path& path) {
  std::ostringstream content;
  content << std::ifstream(path).rdbuf();
  return content.str();
}

/// Random bytes, which no kind of file can compress.
ScratchImage picture(size_t edge, DXGI_FORMAT format = kRgba) {
  ScratchImage image;
  check(image.Initialize2D(format, edge, edge, 1, 1));
  std::generate_n(image.GetPixels(), image.GetPixelsSize(), std::mt19937());
  return image;
}

std::string little(uint32_t value, size_t size) { return {reinterpret_cast<const char*>(&value), size}; }

std::string big(uint32_t value, size_t size) {
  const std::string bytes = little(value, size);
  return {bytes.rbegin(), bytes.rend()};
}

std::string patched(std::string file, size_t at, const std::string& bytes) {
  return file.replace(at, bytes.size(), bytes);
}

std::string repeated(const std::string& part, size_t count) {
  std::string all;
  while (count-- > 0) all += part;
  return all;
}

std::string pngChunk(const std::string& typeAndData) {
  uint32_t crc = ~0U;
  for (const uint8_t byte : typeAndData) {
    crc ^= byte;
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320 : 0);
  }
  return big(typeAndData.size() - 4, 4) + typeAndData + big(~crc, 4);
}

/// 8-bit pages that all have the same 16 bytes as their one strip, unless `changes` give their tags other
/// values.
std::string tiff(uint32_t edge, const std::map<uint16_t, uint32_t>& changes = {}, uint32_t pages = 1) {
  std::map<uint16_t, uint32_t> tags = changes;
  tags.insert({{256, edge}, {257, edge}, {258, 8}, {259, 1}, {262, 1}, {273, 8}, {277, 1}, {279, 16}});
  std::string file = "II" + little(42, 2) + little(24, 4) + std::string(16, 'x');
  for (uint32_t page = 1; page <= pages; ++page) {
    file += little(tags.size(), 2);
    for (const auto& [tag, value] : tags)
      file += little(tag, 2) + little(4, 2) + little(1, 4) + little(value, 4);
    file += little(page == pages ? 0 : file.size() + 4, 4);
  }
  return file;
}

class Limits : public testing::Test {
 protected:
  Limits() {
    std::string name = testing::TempDir() + "weft-limits-XXXXXX";
    if (!mkdtemp(name.data())) throw std::runtime_error("Cannot make " + name);
    folder = name;
  }
  ~Limits() override {
    fs::permissions(folder, fs::perms::owner_all);
    fs::remove_all(folder);
  }

  std::string fileOf(const std::string& kind, const ScratchImage& image = picture(16)) const {
    check(save(top(image), kind, folder / "made"));
    return contentOf(folder / "made");
  }

  /// A file of 16x16 pixels whose header says that it has `edge` by `edge`.
  std::string claiming(const std::string& kind, uint32_t edge) const {
    const std::string file = fileOf(kind);
    const auto twice = [](const std::string& bytes) { return bytes + bytes; };
    if (kind == "dds") return patched(file, 12, twice(little(edge, 4)));
    if (kind == "tga") return patched(file, 12, twice(little(edge, 2)));
    if (kind == "bmp") return patched(file, 18, twice(little(edge, 4)));
    if (kind == "png") return patched(file, 8, pngChunk("IHDR" + twice(big(edge, 4)) + file.substr(24, 5)));
    if (kind == "gif") return patched(file, file.find(',') + 5, twice(little(edge, 2)));
    if (kind == "jpg") return patched(file, file.find("\xFF\xC0") + 5, twice(big(edge, 2)));
    if (kind == "jxr") return patched(file, file.find("WMPHOTO") + 12, twice(big(edge - 1, 2)));
    if (kind == "tif") return tiff(edge);
    return hdrHeader(edge) + repeated("aaaa", 16);
  }

  static std::string hdrHeader(uint64_t edge) {
    return "#?RADIANCE\n\n-Y " + std::to_string(edge) + " +X " + std::to_string(edge) + "\n";
  }

  /// A `length` adds zeros, which take no room on the disk.
  void expectRefusal(const std::string& file, HRESULT result, const std::string& words,
                     uint64_t length = 0) const {
    const fs::path path = folder / "given";
    std::ofstream(path) << file;
    if (length != 0) fs::resize_file(path, length);
    withLittleMemory([&] {
      ScratchImage image;
      testing::internal::CaptureStderr();
      EXPECT_EQ(LoadFromWICFile(path.wstring().c_str(), WIC_FLAGS_ALL_FRAMES, nullptr, image), result);
      EXPECT_THAT(testing::internal::GetCapturedStderr(),
                  testing::AllOf(testing::HasSubstr(path.string()), testing::HasSubstr(words)));
    });
  }

  /// Saving must fail, over the file "old" and under a new name, and leave the folder as it was.
  void expectSavesToFail(HRESULT result) const {
    const ScratchImage image = picture(64);
    for (const std::string& kind : kKinds) {
      SCOPED_TRACE(kind);
      for (const fs::path& path : {folder / "old", folder / "new"}) {
        EXPECT_FAILURE(save(top(image), kind, path), result, path.string());
      }
      EXPECT_EQ(contentOf(folder / "old"), "what was here");
      EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 1);
    }
  }

  fs::path folder;
};

TEST_F(Limits, AnEdgePastTheLimitIsNamedInEveryKind) {
  for (const std::string& kind : kKinds) {
    SCOPED_TRACE(kind);
    expectRefusal(claiming(kind, 16385), E_FAIL, "width is 16385, but must be from 1 to 16384");
    expectRefusal(claiming(kind, 65535), E_FAIL, "width is 65535, but must be from 1 to 16384");
    expectRefusal(claiming(kind, 32768), E_FAIL, "must be from 1 to 16384", uint64_t{4} << 30);
  }
  for (const char* kind : {"dds", "hdr", "bmp", "png"})
    expectRefusal(claiming(kind, INT32_MAX), E_FAIL, "width is 2147483647, but must be from 1 to 16384");
  expectRefusal(hdrHeader(uint64_t{1} << 32 | 1), E_FAIL, "width is 4294967297");
}

TEST_F(Limits, ItemsAndTotalSizesPastTheLimitAreNamed) {
  // The words of a DX10 header, from the dimension on.
  const auto dds = [&](uint32_t edge, uint32_t dimension, uint32_t items) {
    return patched(patched(claiming("dds", edge), 24, little(edge, 4)), 132,
                   little(dimension, 4) + little(0, 4) + little(items, 4));
  };
  const std::string tooMany = "array size is 2049, but must be from 1 to 2048";
  expectRefusal(dds(1, 3, 2049), E_FAIL, tooMany);
  expectRefusal(dds(2049, 4, 1), E_FAIL, "width is 2049, but must be from 1 to 2048");
  expectRefusal(dds(2048, 4, 1), E_FAIL, "34359738368 bytes, but the limit is 8 GiB");
  expectRefusal(tiff(1, {}, 2049), E_FAIL, tooMany);
  expectRefusal(tiff(16384, {}, 33), E_FAIL, "the limit is 8 GiB");
  const std::string gif = fileOf("gif", picture(1));
  const std::string frame = gif.substr(13, gif.size() - 14);
  expectRefusal(gif.substr(0, 13) + repeated(frame, 2049), E_FAIL, tooMany);
  expectRefusal(gif.substr(0, 13) + frame + patched(frame, frame.find(',') + 5, little(20000, 2)), E_FAIL,
                "frame width is 20000");
  expectRefusal(dds(1, 3, 1), E_FAIL, "the limit is 16 GiB", uint64_t{17} << 30);
  expectRefusal("no picture", E_FAIL, "is not a DDS", uint64_t{4} << 30);
}

TEST_F(Limits, AHeaderThatPromisesMoreThanItsFileHoldsTakesNoMemory) {
  for (const char* kind : {"dds", "tga", "hdr", "bmp", "png", "tif", "jpg", "jxr"}) {
    SCOPED_TRACE(kind);
    expectRefusal(claiming(kind, 16384), kCutOff, "cut off");
  }
  // Runs for all but the last row.
  expectRefusal(patched(claiming("tga", 8192), 2, "\x0A").substr(0, 18) + repeated("\xFFrgba", 64 * 8191),
                kCutOff, "cut off");
  expectRefusal(hdrHeader(4096) + repeated("aaaa\1\1\1\xFF\1\1\1\x0F", 4095), kCutOff, "line 4096 of 4096");
  // Long enough at the best compression, but the data ends early.
  expectRefusal(claiming("png", 16384), E_FAIL, "PNG pixels", 2 << 20);
  expectRefusal(claiming("gif", 16384), E_FAIL, "GIF frames", 2 << 20);
  expectRefusal(claiming("jpg", 16384), E_FAIL, "JPEG pixels", 2 << 20);
  const std::string jpeg = claiming("jpg", 16384);
  expectRefusal(patched(jpeg, jpeg.find("\xFF\xC0"), "\xFF\xC2").substr(0, jpeg.size() - 2), kCutOff,
                "JPEG pixels", 2 << 20);
  // LZW, Deflate and PackBits, of 8 bits and of one; then one huge tile.
  for (const uint32_t compression : {5, 8, 32773}) {
    for (const uint32_t bits : {8, 1})
      expectRefusal(tiff(16384, {{258, bits}, {259, compression}}), kCutOff, "cut off");
  }
  expectRefusal(tiff(1, {{259, 8}, {322, 32768}, {323, 32768}}), kCutOff, "cut off");
  expectRefusal(tiff(1, {{259, 8}, {322, 1 << 20}, {323, 1 << 20}}), E_FAIL, "the limit is 4 GiB");
}

TEST_F(Limits, AFewBytesCannotStandForAHugeBlankImage) {
  const std::string words = "268435456 pixels blank, but the limit is 67108864";
  expectRefusal(patched(fileOf("gif"), 6, repeated(little(16384, 2), 2)), E_FAIL, words);
  // RLE8 that ends at once, with one colour.
  const std::string bmp = patched(claiming("bmp", 16384), 28, little(8, 2) + little(1, 4));
  expectRefusal(patched(bmp.substr(0, 122), 10, little(126, 4)) + "bgra" + big(1, 2), E_FAIL, words);
  const std::string jpeg = claiming("jpg", 16384);
  expectRefusal(patched(jpeg, jpeg.find("\xFF\xC0"), "\xFF\xC9"), E_FAIL, words);
}

TEST_F(Limits, AJpegHasOnlySoManyScans) {
  const std::string file = fileOf("jpg");
  const size_t scan = file.find("\xFF\xDA");
  expectRefusal(file.substr(0, scan) + repeated(file.substr(scan, 14), 500) + file.substr(scan), E_FAIL,
                "501 scans, but the limit is 500");
}

TEST_F(Limits, SizesThatCallersGiveDoNotOverflow) {
  const ScratchImage image = picture(4);
  ScratchImage result;
  for (const size_t size :
       {size_t{16385}, size_t{UINT32_MAX}, (size_t{1} << 32) + 1, SIZE_MAX / 6 + 2, SIZE_MAX}) {
    const std::string number = std::to_string(size);
    EXPECT_FAILURE(result.Initialize2D(kRgba, size, size, 1, 0), E_INVALIDARG, number);
    EXPECT_FAILURE(result.Initialize1D(kRgba, 1, size, 1), E_INVALIDARG, number);
    EXPECT_FAILURE(result.Initialize3D(kRgba, 1, 1, size, 1), E_INVALIDARG, number);
    EXPECT_FAILURE(result.InitializeCube(kRgba, 1, 1, size, 1), E_INVALIDARG, "array size");
    EXPECT_FAILURE(Resize(top(image), 1, size, TEX_FILTER_DEFAULT, result), E_INVALIDARG, number);
    EXPECT_FAILURE(GenerateMipMaps(top(image), TEX_FILTER_DEFAULT, size, result), E_INVALIDARG, number);
    const Image wide{size, 1, kRgba, 4 * size, 4 * size, image.GetPixels()};
    EXPECT_FAILURE(Convert(wide, kFloat, TEX_FILTER_DEFAULT, 0, result), E_INVALIDARG, number);
    EXPECT_FAILURE(Compress(wide, DXGI_FORMAT_BC1_UNORM, TEX_COMPRESS_DEFAULT, 0, result), E_INVALIDARG,
                   number);
  }
  EXPECT_FAILURE(result.Initialize2D(kFloat, 16384, 16384, 2048, 0), E_INVALIDARG, "the limit is 8 GiB");
  EXPECT_EQ(ComputeScanlines(DXGI_FORMAT_BC1_UNORM, SIZE_MAX), SIZE_MAX / 4 + 1);
}

TEST_F(Limits, AnImageThatLacksItsLastRowOfBlocksIsNeitherReadNorWritten) {
  ScratchImage whole, cut;
  check(whole.Initialize2D(DXGI_FORMAT_BC1_UNORM, 64, 6, 1, 1));
  EXPECT_FAILURE(cut.InitializeFromImage(top(whole), false, CP_FLAGS_BAD_DXTN_TAILS), E_INVALIDARG,
                 "slicePitch is 128");
  check(cut.Initialize(whole.GetMetadata(), CP_FLAGS_BAD_DXTN_TAILS));
  EXPECT_FAILURE(Decompress(top(cut), kRgba, whole), E_INVALIDARG, "blocks take 256 bytes");
}

TEST_F(Limits, ALackOfMemoryIsOutOfMemoryAndKeepsTheResult) {
  if (kSanitized) GTEST_SKIP() << "A sanitizer ends the program when memory runs out.";
  ScratchImage large;
  check(large.Initialize2D(DXGI_FORMAT_R8_UNORM, 16384, 16384, 1, 1));
  withLittleMemory([&] {
    ScratchImage result = picture(2);
    Blob blob = toDds(result);
    EXPECT_FAILURE(result.Initialize2D(kFloat, 16384, 16384, 1, 1), E_OUTOFMEMORY, "memory");
    EXPECT_FAILURE(Resize(top(result), 16384, 16384, TEX_FILTER_DEFAULT, result), E_OUTOFMEMORY, "memory");
    EXPECT_FAILURE(Convert(top(large), kFloat, TEX_FILTER_DEFAULT, 0, result), E_OUTOFMEMORY, "memory");
    EXPECT_FAILURE(GenerateMipMaps(top(large), TEX_FILTER_DEFAULT, 0, result), E_OUTOFMEMORY, "memory");
    EXPECT_FAILURE(Compress(top(large), DXGI_FORMAT_BC7_UNORM, TEX_COMPRESS_DEFAULT, 0, result),
                   E_OUTOFMEMORY, "memory");
    EXPECT_FAILURE(blob.Initialize(SIZE_MAX), E_OUTOFMEMORY, "memory");
    EXPECT_EQ(bytes(result), bytes(picture(2)));
    EXPECT_EQ(blob.GetBufferSize(), toDds(result).GetBufferSize());
  });
  expectRefusal(claiming("dds", 16384), E_OUTOFMEMORY, "memory", uint64_t{2} << 30);
  expectRefusal(hdrHeader(4096) + repeated("aaaa\1\1\1\xFF\1\1\1\x0F", 4096), E_OUTOFMEMORY, "memory");
  expectRefusal(claiming("jxr", 16384), E_OUTOFMEMORY, "memory", 1 << 20);
  const std::string jpeg = claiming("jpg", 16384);
  expectRefusal(patched(jpeg, jpeg.find("\xFF\xC0"), "\xFF\xC2"), E_OUTOFMEMORY, "memory", 1 << 20);
}

TEST_F(Limits, WhereverMemoryRunsOutNoFileIsSpoiledOrCalledDamaged) {
  if (kSanitized) GTEST_SKIP() << "A sanitizer ends the program when memory runs out.";
  const ScratchImage image = picture(128);
  const fs::path path = folder / "saved";
  const std::wstring name = path.wstring();
  for (const std::string& kind : kKinds) {
    SCOPED_TRACE(kind);
    const std::string whole = fileOf(kind, image);
    inChild([&] {
      ScratchImage loaded;
      testing::internal::CaptureStderr();
      const HRESULT saving = withJustEnoughMemory([&] { return save(top(image), kind, path); });
      const HRESULT loading = withJustEnoughMemory(
          [&] { return LoadFromWICFile(name.c_str(), WIC_FLAGS_NONE, nullptr, loaded); });
      const std::string messages = testing::internal::GetCapturedStderr();
      EXPECT_THAT(messages, testing::HasSubstr("memory"));
      EXPECT_EQ(saving, S_OK) << messages.substr(messages.rfind("weft:"));
      EXPECT_EQ(loading, S_OK) << messages.substr(messages.rfind("weft:"));
      EXPECT_TRUE(contentOf(path) == whole);
    });
  }
}

TEST_F(Limits, AFullDiskLosesNothing) {
  std::ofstream(folder / "old") << "what was here";
  inChild([&] {
    const rlimit limit{2000, RLIM_INFINITY};
    ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &limit), 0);
    expectSavesToFail(HRESULT_FROM_WIN32(ERROR_FILE_TOO_LARGE));
  });
  for (const std::string& kind : kKinds) {
    EXPECT_FAILURE(save(top(picture(4)), kind, "/dev/full"), HRESULT_FROM_WIN32(ERROR_DISK_FULL), "No space");
  }
}

TEST_F(Limits, AReadOnlyFolderLosesNothing) {
  std::ofstream(folder / "old") << "what was here";
  fs::permissions(folder / "old", fs::perms{0666});
  fs::permissions(folder, fs::perms{0555});
  inChild([&] {
    constexpr uid_t kNobody = 65534;
    ASSERT_TRUE(geteuid() != 0 || setuid(kNobody) == 0);
    expectSavesToFail(E_ACCESSDENIED);
  });
}

TEST_F(Limits, EverySaverTakesNanAndInfinity) {
  std::array<float, 8> texels{NAN, INFINITY, -INFINITY, 1, FLT_MAX, -FLT_MAX, FLT_TRUE_MIN, NAN};
  const Image image{2, 1, kFloat, sizeof texels, sizeof texels, reinterpret_cast<uint8_t*>(texels.data())};
  for (const std::string& kind : kKinds) {
    check(save(image, kind, folder / "saved"));
    ScratchImage loaded;
    check(LoadFromWICFile((folder / "saved").wstring().c_str(), WIC_FLAGS_NONE, nullptr, loaded));
    check(Convert(top(loaded), kRgba, TEX_FILTER_DEFAULT, 0, loaded));
    EXPECT_GT(loaded.GetPixels()[1], 240) << kind;
    EXPECT_LT(loaded.GetPixels()[2], kind == "hdr" ? 256 : 16) << kind;
  }
}

TEST_F(Limits, TheHostsFloatingPointModeChangesNothing) {
  // Random bits, so with denormals too.
  const ScratchImage floats = picture(40, kFloat), colors = picture(40);
  const auto results = [&] {
    std::vector<Octets> all;
    ScratchImage result;
    const auto add = [&](HRESULT status) {
      check(status);
      all.push_back(bytes(result));
    };
    for (const ScratchImage* source : {&floats, &colors}) {
      add(Convert(top(*source), DXGI_FORMAT_R16G16B16A16_SNORM, TEX_FILTER_SRGB_IN, 0, result));
      add(Resize(top(*source), 23, 90, TEX_FILTER_CUBIC, result));
      add(GenerateMipMaps(top(*source), TEX_FILTER_DEFAULT, 0, result));
      add(PremultiplyAlpha(top(*source), TEX_PMALPHA_REVERSE, result));
      add(Compress(top(*source), DXGI_FORMAT_BC5_UNORM, TEX_COMPRESS_DEFAULT, 0, result));
      add(Decompress(top(result), kFloat, result));
      for (const std::string& kind : kKinds) {
        check(save(top(*source), kind, folder / "saved"));
        add(LoadFromWICFile((folder / "saved").wstring().c_str(), WIC_FLAGS_NONE, nullptr, result));
      }
    }
    return all;
  };
  inChild([&] {
    setenv("WEFT_THREADS", "3", 1);
    const std::vector<Octets> usual = results();
    // Exceptions trap, results round upwards, and denormals are flushed on the way in and out.
    constexpr unsigned kDenormalsAreZero = 0x40;
    constexpr unsigned kMode = _MM_ROUND_UP | _MM_FLUSH_ZERO_ON | kDenormalsAreZero | _MM_MASK_INEXACT;
    const unsigned before = _mm_getcsr();
    _mm_setcsr(kMode);
    const bool same = results() == usual;
    const unsigned after = _mm_getcsr();
    _mm_setcsr(before);
    EXPECT_TRUE(same);
    EXPECT_EQ(after & ~_MM_EXCEPT_MASK, kMode);
  });
}

}  // namespace
}  // namespace weft::test
