// Khronos's validator judges the translation of every instruction, resource and kind of control flow.
#include "vulkan/spirv/translator.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <spirv-tools/libspirv.hpp>

#include "shader/test_assembler.h"
#include "shader/validate.h"

namespace weft::vulkan::spirv {
namespace {

using shader::Program;
using shader::ResourceDimension;
using shader::test::assemble;
using testing::HasSubstr;
using testing::Not;

/// A pixel shader with one register for all of its inputs and outputs.
class PlainIo final : public StageIo {
 public:
  explicit PlainIo(Translator& translator)
      : translator_(translator),
        register_(translator.builder().variable(kFloat4, spv::StorageClassPrivate)) {}

  void writeMain() override {
    translator_.builder().executionMode(spv::ExecutionModeOriginUpperLeft);
    translator_.run(translator_.program());
  }
  Value load(const shader::Operand& /*source*/) override { return register_.load(); }
  void store(const shader::Operand& destination, Value value) override {
    register_.store(value, destination.mask);
  }
  void execute(const shader::Instruction& /*instruction*/) override {}
  Value rasterizerSampleCount() override { return translator_.builder().uint(4); }

 private:
  Translator& translator_;
  Pointer register_;
};

/// Fails the test if the module is not valid.
std::string listing(const Program& program, const Target& target = {}) {
  std::vector<Slot> slots = slotsOf(program);
  for (uint32_t i = 0; i < slots.size(); ++i) {
    slots[i].binding = i;
    slots[i].count = program.isAtLeast(5, 1) ? 5 : 1;
  }
  Translator translator(program, slots, target);
  PlainIo io(translator);
  const std::vector<uint32_t> module = translator.translate(io);

  spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_3);
  std::string complaints;
  tools.SetMessageConsumer([&](auto, auto, const auto&, const char* message) { complaints += message; });
  EXPECT_TRUE(tools.Validate(module)) << complaints;
  std::string text;
  tools.Disassemble(module, &text);
  return text;
}

bool isValid(const Program& program) {
  try {
    shader::validate(program);
    return true;
  } catch (const Error&) {
    return false;
  }
}

/// One use of an instruction. `index` follows each binding's name.
std::string spell(const shader::OpcodeInfo& row, const std::string& mask, const std::string& resource,
                  const std::string& index = "", const std::string& suffix = "") {
  std::string text = std::string(row.name) + suffix;
  uint32_t reg = 0;
  for (const char kind : row.destinations)
    text += kind == 'r' ? fmt::format(" {}{},", resource, index) : fmt::format(" r{}.{},", reg++, mask);
  for (const char kind : row.sources) {
    if (kind == 'r' || kind == 't') {
      text += fmt::format(" {}{}.wzxx,", resource, index);
    } else {
      text += kind == 's' ? " s0" + index + ".y," : fmt::format(" r{},", reg++ % 4);
    }
  }
  text.back() = ';';
  return text;
}

TEST(SpirvTranslation, ArithmeticIsValidWhateverItsRegistersHeld) {
  for (const shader::OpcodeInfo& row : shader::allOpcodes()) {
    if (row.destinations.empty() || (row.traits & ~(shader::kDouble | shader::kPixelOnly)) != 0) continue;
    SCOPED_TRACE(row.name);
    const bool wide = row.destinations[0] == 'd';
    const bool saturates = wide || row.destinations[0] == 'f' || row.destinations[0] == 'x';
    std::string text;
    for (const char* before :
         {"", "lt r#, v0, v1;", "mov r#, l(1,2,3,4);", "lt r#.xz, v0, v1; ineg r#.y, v2;"}) {
      for (const char* mask : {wide ? "zw" : "y", wide ? "xy" : "xw", "xyzw"}) {
        for (char reg = '0'; reg < '4'; ++reg) {
          for (const char c : std::string_view(before)) text += c == '#' ? reg : c;
        }
        text +=
            spell(row, mask, "", "", saturates && mask[0] != 'x' ? "_sat" : "") + "mov o0, r0; mov o1.y, r1;";
      }
    }
    listing(assemble(text + "ret"),
            {.sharesCoarseDerivatives = false, .flushesDenormals = true, .keepsDoubleDenormals = true});
  }
}

TEST(SpirvTranslation, EveryResourceInstructionIsValidOnEveryResourceThatItTakes) {
  for (const shader::OpcodeInfo& row : shader::allOpcodes()) {
    if ((std::string(row.destinations) + std::string(row.sources)).find_first_of("rt") == std::string::npos)
      continue;
    uint32_t uses = 0;
    for (auto dimension = ResourceDimension::Buffer; dimension <= ResourceDimension::StructuredBuffer;
         dimension = static_cast<ResourceDimension>(static_cast<int>(dimension) + 1)) {
      for (const auto type :
           {shader::ReturnType::Unorm, shader::ReturnType::Sint, shader::ReturnType::Uint}) {
        for (const std::string form : {"t0", "u0", "t0[r5.x+2]", "u0[r5.x+2]"}) {
          const std::string index = form.substr(2);
          const char* offset = type == shader::ReturnType::Sint ? "(1,-2,3)" : "";
          Program program = assemble(spell(row, "xzw", form.substr(0, 2), index, offset) + "mov o0, r0; ret");
          program.minorVersion = index.empty() ? 0 : 1;
          for (auto* operands : {&program.instructions[0].dst, &program.instructions[0].src}) {
            for (shader::Operand& operand : *operands) operand.nonUniform = operand.indexCount == 2;
          }
          const shader::ResourceDeclaration declaration = {
              {.count = index.empty() ? 1U : 4U}, dimension, {type, type, type, type}, 0, 12};
          program.samplers[0].count = declaration.count;
          (form[0] == 't' ? program.resources : program.unorderedViews) = {declaration};
          if (!isValid(program)) continue;
          SCOPED_TRACE(fmt::format("{} on {} of dimension {}", row.name, form, static_cast<int>(dimension)));
          listing(program);
          ++uses;
        }
      }
    }
    EXPECT_GT(uses, 0U) << row.name;
  }
}

TEST(SpirvTranslation, AwkwardControlFlowIsStructured) {
  for (const char* text : {
           "switch v0.x; endswitch; switch v0.x; default; endswitch; ret",
           "switch v0.x; case l(1); mov r0, v1; default; case l(7); mov r1, r0; case l(2); mov o0, r1; "
           "endswitch; ret",
           "switch v0.x; case l(1); breakc_nz v1.x; default; if_z v1.y; ret; else; break; endif; case l(2); "
           "endswitch;"
           "ret",
           "loop; switch v0.x; case l(1); continue; case l(2); continuec_z v1.x; break; default; ret; "
           "endswitch;"
           "break; mov o0, v0; loop; endloop; endloop; ret",
           "loop; ret; endloop; loop; endloop; mov o0, v0; ret; mov o0, v1; ret",
           "mov r0, v0; if_nz r0.x; mov r0.y, v1; retc_z r0.y; else; endif; mov o0, r0; ret",
           "mov r0, v0; callc_nz r0.x, l1; mov o0, x0[r0.y]; ret; label l0; mov r0, icb[r0.x]; ret;"
           "label l1; loop; call l0; mov x0[r0.x+1].yz, cb0[r0.z]; retc_z r0.x; endloop; ret",
       }) {
    SCOPED_TRACE(text);
    const Program program = assemble(text);
    shader::validate(program);
    listing(program);
  }
}

TEST(SpirvTranslation, OrdinaryCodeHasNoVariablesAndNoFixUps) {
  Program program = assemble(
      "sample r0, v0, t0, s0; dp3_sat r1.x, v1, -cb0[1]; mad r0.xyz, r0, r1.xxxx, cb0[2]; mul o0, r0, "
      "l(0.5); ret");
  program.globalFlags = shader::kRefactoringAllowed;
  const std::string text = listing(program);
  for (const char* needless : {"OpBitcast", "OpSelect", "OpBranch", "_ptr_Function", "NoContraction"})
    EXPECT_THAT(text, Not(HasSubstr(needless)));
  EXPECT_THAT(text, HasSubstr("OpFMul %v4float"));
}

TEST(SpirvTranslation, PreciseArithmeticIsNotContracted) {
  Program program = assemble("mul o0, v0, v1; ret");
  EXPECT_THAT(listing(program), HasSubstr("NoContraction"));
  program.globalFlags = shader::kRefactoringAllowed;
  program.instructions[0].preciseMask = 1;
  EXPECT_THAT(listing(program), HasSubstr("NoContraction"));
}

TEST(SpirvTranslation, WhatTheGpuLacksIsRefusedByName) {
  Program ordered = assemble("store_uav_typed u0, v0, v1; ret");
  ordered.unorderedViews.emplace_back().rasterizerOrdered = true;
  EXPECT_THAT(listing(ordered, {.interlock = true}), HasSubstr("OpBeginInvocationInterlockEXT"));
  EXPECT_THAT([&] { listing(ordered); },
              testing::ThrowsMessage<Error>(HasSubstr("rasterizer-ordered views")));
  EXPECT_THAT([] { listing(assemble("dadd r0, r0, r0; ret"), {.doubles = false}); },
              testing::ThrowsMessage<Error>(HasSubstr("doubles")));
}

}  // namespace
}  // namespace weft::vulkan::spirv
