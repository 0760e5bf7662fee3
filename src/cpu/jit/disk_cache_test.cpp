#include "cpu/jit/disk_cache.h"

#include <gmock/gmock.h>
#include <sys/stat.h>

#include <filesystem>
#include <fstream>
#include <thread>

#include "base/error.h"
#include "cpu/jit/backlog.h"
#include "cpu/jit/constants.h"
#include "cpu/jit/control.h"
#include "cpu/jit/object.h"

namespace weft::cpu::jit {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using Bytes = std::vector<std::byte>;

/// All these keys share a shard.
Hash key(uint64_t number) { return {0, number}; }

class Disk : public testing::Test {
 protected:
  static constexpr uint64_t kEntriesPerShard = 4;

  static std::string makeRoot() {
    std::string path = testing::TempDir() + "weft-cache-XXXXXX";
    return mkdtemp(path.data());
  }
  void TearDown() override { fs::remove_all(root); }

  DiskCache open() const { return {folder, DiskCache::kShards * kEntriesPerShard * DiskCache::kBlockBytes}; }
  fs::path fileOf(uint64_t number) const { return folder / fmt::format("0/{:016x}{:016x}", number, 0); }
  size_t fileCount() const { return std::distance(fs::directory_iterator(folder / "0"), {}); }
  void age(const fs::path& file, std::chrono::hours hours) const {
    fs::last_write_time(file, fs::file_time_type::clock::now() - hours);
  }

  const fs::path root = makeRoot();
  const fs::path folder = root / "made/when/needed";
  const Bytes contents = Bytes(100, std::byte{7});
};

TEST_F(Disk, KeepsEntriesForTheUserAlone) {
  EXPECT_EQ(open().load(key(1)), std::nullopt);
  open().store(key(1), contents);
  EXPECT_EQ(open().load(key(1)), contents);
  EXPECT_EQ(open().load(key(2)), std::nullopt);
  EXPECT_EQ(fs::status(folder).permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::status(fileOf(1)).permissions(), fs::perms::owner_read | fs::perms::owner_write);

  fs::permissions(fileOf(1), fs::perms::others_write, fs::perm_options::add);
  EXPECT_EQ(open().load(key(1)), std::nullopt);
}

TEST_F(Disk, AFolderThatOthersCanWriteToIsNotUsed) {
  open().store(key(1), contents);
  fs::permissions(folder, fs::perms::all);
  testing::internal::CaptureStderr();
  DiskCache cache = open();
  EXPECT_EQ(cache.load(key(1)), std::nullopt);
  cache.store(key(2), contents);
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              testing::MatchesRegex("[^\n]*others may write to it.\n"));
  EXPECT_EQ(fileCount(), 1U);
}

TEST_F(Disk, EveryChangedByteAndEveryTruncationIsFound) {
  DiskCache cache = open();
  for (size_t position = 0; position < sizeof(Hash) + contents.size(); ++position) {
    cache.store(key(1), contents);
    ASSERT_EQ(cache.load(key(1)), contents);
    std::fstream file(fileOf(1));
    const int old = file.seekg(position).get();
    file.seekp(position).put(static_cast<char>(old ^ 1)).flush();
    EXPECT_EQ(cache.load(key(1)), std::nullopt) << position;
    cache.store(key(1), contents);
    fs::resize_file(fileOf(1), position);
    EXPECT_EQ(cache.load(key(1)), std::nullopt) << position;
  }
}

TEST_F(Disk, OtherThingsUnderAnEntrysNameAreNotLoaded) {
  DiskCache cache = open();
  cache.store(key(1), contents);
  fs::copy_file(fileOf(1), fileOf(2));
  ASSERT_EQ(mkfifo(fileOf(3).c_str(), S_IRWXU), 0);
  fs::create_directory(fileOf(4));
  for (uint64_t number = 2; number <= 4; ++number) {
    EXPECT_EQ(cache.load(key(number)), std::nullopt);
    cache.store(key(number), contents);
  }
  EXPECT_EQ(cache.load(key(3)), contents);
}

TEST_F(Disk, EvictsWhatHasGoneUnusedForLongest) {
  DiskCache cache = open();
  for (uint64_t number = 1; number <= kEntriesPerShard; ++number) {
    cache.store(key(number), contents);
    age(fileOf(number), 10h - number * 1h);
  }
  const fs::path abandoned = fileOf(9) += ".a1b2c3", notOurs = folder / "0/notes";
  for (const fs::path& file : {abandoned, notOurs}) {
    std::ofstream(file) << "x";
    age(file, 20h);
  }
  ASSERT_EQ(cache.load(key(1)), contents);
  cache.store(key(5), contents);
  for (uint64_t number = 1; number <= 5; ++number)
    EXPECT_EQ(fs::exists(fileOf(number)), number != 2) << number;
  EXPECT_FALSE(fs::exists(abandoned));
  EXPECT_TRUE(fs::exists(notOurs));

  cache.store(key(6), Bytes(kEntriesPerShard * DiskCache::kBlockBytes));
  EXPECT_FALSE(fs::exists(fileOf(6)));
  EXPECT_EQ(fileCount(), kEntriesPerShard + 1);
}

TEST_F(Disk, ReadersSeeWholeEntriesWhileOthersWriteAndEvict) {
  const auto contentsOf = [](uint64_t number) { return Bytes(500 * number, static_cast<std::byte>(number)); };
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      DiskCache cache = open();
      for (uint64_t i = 0; i < 200; ++i) {
        cache.store(key(i % 7), contentsOf(i % 7));
        const uint64_t other = i * 3 % 7;
        EXPECT_EQ(cache.load(key(other)).value_or(contentsOf(other)), contentsOf(other));
      }
    });
  }
  threads.clear();
  EXPECT_LE(fileCount(), kEntriesPerShard);
}

using Function = float(float, int32_t);

/// Of a routine that refers to a constant and calls the maths library: fmod(x, 2) + {10, 20, 30}[i].
Bytes exampleObject() {
  const ObjectRecorder recorder;
  compile<Function>("test", [](Float x, Int i) {
    const Float remainder =
        Float::wrap(ir::binary(ir::Operator::Remainder, x.handle(), Float(2.0F).handle(), true));
    const UInt entry = (constantTable(std::array{10U, 20U, 30U}) + i).load();
    returnValues(std::array{(remainder + to<Float>(entry)).handle()});
  });
  return recorder.objects.at(0);
}

TEST(Object, RunsAtAnyAddress) {
  const Bytes object = exampleObject();
  const Routine first = loadObject(object), second = loadObject(object);
  EXPECT_NE(first.address(), second.address());
  EXPECT_EQ(first.entry<Function>()(7.5F, 0), 11.5F);
  EXPECT_EQ(second.entry<Function>()(4.25F, 2), 30.25F);
  EXPECT_EQ(object, exampleObject());
}

TEST(Backlog, AnAddressGivenEarlyReachesTheRoutineOnceItIsCompiled) {
  int compilations = 0;
  DeferredRoutine routine([&] {
    ++compilations;
    return loadObject(exampleObject());
  });
  Backlog backlog;
  const Deferral deferral(backlog);
  auto* early = reinterpret_cast<Function*>(const_cast<void*>(routine.address()));
  routine.address();
  EXPECT_EQ(compilations, 0);
  ASSERT_THAT(backlog, testing::ElementsAre(&routine));
  routine.compile();
  EXPECT_EQ(early(7.5F, 1), 21.5F);
  EXPECT_EQ(compilations, 1);
}

TEST(Object, IsRefusedIfTruncated) {
  const Bytes object = exampleObject();
  for (size_t size = 0; size < object.size(); ++size) EXPECT_THROW(loadObject({object.data(), size}), Error);
}

}  // namespace
}  // namespace weft::cpu::jit
