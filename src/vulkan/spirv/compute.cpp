// The inputs of a compute shader: the numbers of its thread and group (§18.6.4).
#include "base/error.h"
#include "vulkan/spirv/translator.h"

namespace weft::vulkan::spirv {
namespace {

class ComputeIo final : public StageIo {
 public:
  explicit ComputeIo(Translator& translator) : translator_(translator) {}

  void writeMain() override {
    const auto [x, y, z] = translator_.program().threadGroupSize;
    translator_.builder().executionMode(spv::ExecutionModeLocalSize, {x, y, z});
    translator_.run(translator_.program());
  }

  Value load(const shader::Operand& source) override {
    const auto read = [&](spv::BuiltIn which, uint32_t count) {
      return translator_.builder().builtIn(which, kUint.times(count)).load();
    };
    switch (source.type) {
      case shader::RegisterType::InputThreadId: return read(spv::BuiltInGlobalInvocationId, 3);
      case shader::RegisterType::InputThreadGroupId: return read(spv::BuiltInWorkgroupId, 3);
      case shader::RegisterType::InputThreadIdInGroup: return read(spv::BuiltInLocalInvocationId, 3);
      case shader::RegisterType::InputThreadIdInGroupFlattened:
        return read(spv::BuiltInLocalInvocationIndex, 1);
      default: refuse();
    }
  }

  void store(const shader::Operand& /*destination*/, Value /*value*/) override { refuse(); }
  void execute(const shader::Instruction& /*instruction*/) override { refuse(); }
  Value rasterizerSampleCount() override { refuse(); }

 private:
  [[noreturn]] static void refuse() {
    failInvalid("A compute shader uses a register or instruction of another stage.");
  }

  Translator& translator_;
};

}  // namespace

std::vector<uint32_t> translateCompute(const shader::Program& program, std::span<const Slot> slots,
                                       const Target& target) {
  Translator translator(program, slots, target);
  ComputeIo io(translator);
  return translator.translate(io);
}

}  // namespace weft::vulkan::spirv
