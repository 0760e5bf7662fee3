// Thread IDs and group-shared memory.
#include "reference/dispatch.h"

#include "reference/stage.h"

namespace weft::reference {
namespace {

class ThreadGroup {
 public:
  explicit ThreadGroup(const core::Dispatch& command)
      : shader_(command.bound(), shader::Stage::Compute), sharedMemory_(shader_.program.sharedMemory.size()) {
    const auto [width, height, depth] = shader_.program.threadGroupSize;
    threads_.resize(width * height * depth);
    for (uint32_t i = 0; i < threads_.size(); ++i) {
      threads_[i].threadIndex = i;
      threads_[i].threadIdInGroup = {i % width, i / width % height, i / width / height};
      threads_[i].sharedMemory = sharedMemory_;
    }
  }

  size_t size() const { return threads_.size(); }

  /// Shared memory starts undefined; here it holds zeros.
  void run(const Register& groupId) {
    const shader::Program& program = shader_.program;
    for (size_t i = 0; i < sharedMemory_.size(); ++i)
      sharedMemory_[i].assign(program.sharedMemory[i].byteCount, {});
    for (Invocation& thread : threads_) {
      thread.groupId = groupId;
      for (size_t axis = 0; axis < program.threadGroupSize.size(); ++axis)
        thread.threadId[axis] = groupId[axis] * program.threadGroupSize[axis] + thread.threadIdInGroup[axis];
    }
    shader_.run(threads_);
  }

 private:
  BoundShader shader_;
  std::vector<std::vector<std::byte>> sharedMemory_;
  std::vector<Invocation> threads_;
};

}  // namespace

void dispatch(const core::Dispatch& command, core::PipelineStatistics& statistics) {
  ThreadGroup group(command);
  for (uint32_t z = 0; z < command.groups[2]; ++z) {
    for (uint32_t y = 0; y < command.groups[1]; ++y) {
      for (uint32_t x = 0; x < command.groups[0]; ++x) {
        statistics.computeInvocations += group.size();
        group.run({x, y, z});
      }
    }
  }
}

}  // namespace weft::reference
