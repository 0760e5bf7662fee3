// Writing a file that there is no room for. The cache's trouble is in tests/cache.
#include <DirectXTex.h>
#include <d3dcompiler.h>
#include <gmock/gmock.h>
#include <sys/resource.h>

#include <filesystem>
#include <fstream>

#include "faults/program.h"

namespace weft::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class NoRoom : public testing::Test {
 protected:
  static std::string makeFolder() {
    std::string path = testing::TempDir() + "weft-disk-XXXXXX";
    return mkdtemp(path.data());
  }
  void TearDown() override { fs::remove_all(folder); }

  HRESULT saveTexture(const fs::path& path) {
    const DirectX::Image image = {32, 32, DXGI_FORMAT_R8_UNORM, 32, texels_.size(), texels_.data()};
    return DirectX::SaveToDDSFile(image, DirectX::DDS_FLAGS_NONE, path.wstring().c_str());
  }
  static HRESULT saveShader(const fs::path& path) {
    return D3DWriteBlobToFile(Shaders::get().pixel.Get(), path.wstring().c_str(), TRUE);
  }

  const fs::path folder = makeFolder();

 private:
  std::array<uint8_t, 1024> texels_ = {};
};

TEST_F(NoRoom, AFullDiskIsNamed) {
  const Messages messages;
  EXPECT_EQ(saveTexture("/dev/full"), HRESULT_FROM_WIN32(ERROR_DISK_FULL));
  EXPECT_TRUE(FAILED(saveShader("/dev/full")));
  EXPECT_THAT(messages.text(),
              testing::MatchesRegex("(weft: [^\n]*'/dev/full': No space left on device.\n){2}"));
}

TEST_F(NoRoom, TheOldFileStaysAndNothingIsLeftBesideIt) {
  const fs::path file = folder / "old";
  std::ofstream(file) << "precious";
  const Messages messages;
  rlimit old{};
  getrlimit(RLIMIT_FSIZE, &old);
  const rlimit small = {100, old.rlim_max};
  setrlimit(RLIMIT_FSIZE, &small);
  const HRESULT results[] = {saveTexture(file), saveShader(file)};
  setrlimit(RLIMIT_FSIZE, &old);

  EXPECT_EQ(results[0], HRESULT_FROM_WIN32(ERROR_FILE_TOO_LARGE));
  EXPECT_TRUE(FAILED(results[1]));
  EXPECT_THAT(messages.text(), HasSubstr("File too large"));
  std::string contents;
  std::ifstream(file) >> contents;
  EXPECT_EQ(contents, "precious");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 1);
}

}  // namespace
}  // namespace weft::test
