// Control groups are imitated by files in a temporary folder.
#include "base/processors.h"

#include <gtest/gtest.h>
#include <sched.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <thread>

#include "base/worker_pool.h"

namespace weft {
namespace {

class Quota : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(root.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(root); }

  void write(const std::string& path, const std::string& text) const {
    std::filesystem::create_directories(std::filesystem::path(root + path).parent_path());
    std::ofstream(root + path) << text << "\n";
  }
  void writeVersion1(const std::string& group, const char* quota) const {
    write("/sys/fs/cgroup/cpu" + group + "/cpu.cfs_quota_us", quota);
    write("/sys/fs/cgroup/cpu" + group + "/cpu.cfs_period_us", "100000");
  }

  std::string root = testing::TempDir() + "weft-quota-XXXXXX";
};

TEST_F(Quota, Version2RoundsUpToWholeProcessors) {
  write("/proc/self/cgroup", "0::/");
  for (const auto& [text, processors] :
       {std::pair("200000 100000", 2U), std::pair("250000 100000", 3U), std::pair("1000 100000", 1U)}) {
    write("/sys/fs/cgroup/cpu.max", text);
    EXPECT_EQ(processorQuota(root), processors) << text;
  }
  EXPECT_EQ(usableProcessors(root), 1U);
}

TEST_F(Quota, TheTightestAncestorCounts) {
  write("/proc/self/cgroup", "0::/pod/job:7/step");
  write("/sys/fs/cgroup/pod/cpu.max", "600000 100000");
  write("/sys/fs/cgroup/pod/job:7/cpu.max", "400000 100000");
  write("/sys/fs/cgroup/pod/job:7/step/cpu.max", "max 100000");
  write("/sys/fs/cgroup/other/cpu.max", "100000 100000");
  EXPECT_EQ(processorQuota(root), 4U);
}

TEST_F(Quota, Version1ReadsTheCpuControllerAlone) {
  write("/proc/self/cgroup", "3:cpuset:/other\n2:cpu,cpuacct:/job\n0::/");
  writeVersion1("", "-1");
  writeVersion1("/other", "100000");
  writeVersion1("/job", "300000");
  EXPECT_EQ(processorQuota(root), 3U);
}

TEST_F(Quota, AContainerSeesItsOwnGroupAtTheTop) {
  write("/proc/self/cgroup", "2:cpu:/docker/0123abcd");
  writeVersion1("", "150000");
  EXPECT_EQ(processorQuota(root), 2U);
}

TEST_F(Quota, MissingUnlimitedAndDamagedFilesSetNone) {
  EXPECT_EQ(processorQuota(root), std::nullopt);
  write("/proc/self/cgroup", "2:cpu:/\n0::/\nnonsense");
  writeVersion1("", "-1");
  for (const char* text : {"max 100000", "100000 0", "100000", ""}) {
    write("/sys/fs/cgroup/cpu.max", text);
    EXPECT_EQ(processorQuota(root), std::nullopt) << text;
  }
}

TEST_F(Quota, AWideOneLeavesTheAffinityToDecide) {
  write("/proc/self/cgroup", "0::/");
  write("/sys/fs/cgroup/cpu.max", "9223372036854775807 1000");
  cpu_set_t set;
  ASSERT_EQ(sched_getaffinity(0, sizeof set, &set), 0);
  EXPECT_EQ(usableProcessors(root), static_cast<uint32_t>(CPU_COUNT(&set)));
}

TEST(ThreadCount, FollowsTheAffinity) {
  unsetenv("WEFT_THREADS");
  std::thread([] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    EXPECT_EQ(configuredThreadCount(), 1U);
  }).join();
}

}  // namespace
}  // namespace weft
