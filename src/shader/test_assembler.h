// For tests: programs from text in the listing's notation.
#pragma once

#include <bit>
#include <cctype>
#include <cstdlib>
#include <string>

#include "base/error.h"
#include "shader/registers.h"

namespace weft::shader::test {

class Assembler {
 public:
  explicit Assembler(const std::string& text) : next_(text.c_str()) {}

  /// Instructions end at a new line or a semicolon. An offset follows its mnemonic: "ld(1,-2,0)".
  std::vector<Instruction> instructions() {
    std::vector<Instruction> all;
    while (true) {
      while (accept(";") || accept("\n")) {
      }
      if (*next_ == 0) return all;
      all.push_back(instruction());
    }
  }

 private:
  bool accept(std::string_view text) {
    while (*next_ == ' ') ++next_;
    if (!std::string_view(next_).starts_with(text)) return false;
    next_ += text.size();
    return true;
  }

  uint32_t number() {
    char* integerEnd = nullptr;
    char* realEnd = nullptr;
    const auto integer = static_cast<uint32_t>(std::strtoll(next_, &integerEnd, 0));
    const float real = std::strtof(next_, &realEnd);
    if (realEnd == next_) failInvalid("Expected a number at: {}", next_);
    next_ = realEnd;
    return realEnd > integerEnd ? std::bit_cast<uint32_t>(real) : integer;
  }

  uint32_t digits() {
    char* end = nullptr;
    const auto value = static_cast<uint32_t>(std::strtoul(next_, &end, 10));
    next_ = end;
    return value;
  }

  Instruction instruction() {
    std::string name;
    while (std::isalnum(*next_) || *next_ == '_') name += *next_++;
    const auto strip = [&](std::string_view suffix) {
      if (!name.ends_with(suffix) || name == "round_z") return false;
      name.resize(name.size() - suffix.size());
      return true;
    };
    Instruction result;
    result.saturate = strip("_sat");
    result.testNonZero = !strip("_z") && strip("_nz");
    result.infoType = strip("_uint")       ? InfoType::Uint
                      : strip("_rcpFloat") ? InfoType::RcpFloat
                                           : InfoType::Float;
    if (accept("(")) {
      for (int8_t& offset : result.texelOffset) {
        offset = static_cast<int8_t>(number());
        if (!accept(",")) accept(")");
      }
    }
    for (const OpcodeInfo& row : allOpcodes()) {
      if (row.name != name) continue;
      result.opcode = row.opcode;
      for (size_t i = 0; i < row.destinations.size(); ++i) result.dst.push_back(operand(true));
      for (size_t i = 0; i < row.sources.size(); ++i) result.src.push_back(operand(false));
      return result;
    }
    failInvalid("There is no instruction \"{}\".", name);
  }

  Operand operand(bool isDestination) {
    accept(",");
    const bool negate = accept("-");
    const bool absolute = accept("|");
    Operand result = accept("l(") ? immediate() : withComponents(reg(), isDestination);
    if (absolute) accept("|");
    result.negate = negate;
    result.absolute = absolute;
    return result;
  }

  Operand immediate() {
    const uint32_t first = number();
    if (accept(")")) return Operand::immediate(first);
    std::array<uint32_t, 4> values = {first};
    for (size_t c = 1; accept(","); ++c) values.at(c) = number();
    accept(")");
    return Operand::immediate(values);
  }

  Operand reg() {
    using enum RegisterType;
    Operand result;
    for (const RegisterType type :
         {Null,    ThisPointer, FunctionBody,  Interface,          UnorderedAccessView,     GroupSharedMemory,
          Stream,  Rasterizer,  OutputDepth,   OutputCoverageMask, InputCoverageMask,       Temp,
          Input,   Output,      IndexableTemp, ConstantBuffer,     ImmediateConstantBuffer, Resource,
          Sampler, Label}) {
      result.type = type;
      if (accept(info(type).name)) break;
    }
    if (std::isdigit(*next_)) result.index[result.indexCount++] = digits();
    while (accept("[")) {
      Index index = std::isdigit(*next_) ? Index(digits()) : Index(0, operand(false));
      if (accept("+")) index.offset = number();
      accept("]");
      result.index.at(result.indexCount++) = index;
    }
    return result;
  }

  Operand withComponents(const Operand& bare, bool isDestination) {
    const RegisterInfo& row = info(bare.type);
    if (row.role == RegisterInfo::Role::Output && row.indexCount == 0) return bare.scalar();
    if (row.role == RegisterInfo::Role::Other && bare.type != RegisterType::Rasterizer) return bare;
    if (!accept(".")) {
      return bare.type == RegisterType::Sampler ? bare
             : isDestination                    ? bare.masked(kMaskAll)
                                                : bare.swizzled();
    }
    Swizzle order{};
    uint8_t mask = 0;
    size_t count = 0;
    for (; *next_ >= 'w' && *next_ <= 'z'; ++next_, ++count) {
      order.at(count) = static_cast<uint8_t>(std::string_view("xyzw").find(*next_));
      mask |= 1 << order[count];
    }
    return isDestination ? bare.masked(mask) : count == 1 ? bare.selected(order[0]) : bare.swizzled(order);
  }

  const char* next_;
};

/// A ps_5_0 program with r0 to r15, v0 to v3, o0 to o7, x0[4], cb0[4], icb[3], s0 and the 2D texture t0.
inline Program assemble(const std::string& text) {
  Program program;
  program.stage = Stage::Pixel;
  program.tempCount = 16;
  for (uint32_t reg = 0; reg < 4; ++reg) {
    program.inputs.push_back({.reg = reg, .interpolation = Interpolation::Linear});
  }
  for (uint32_t reg = 0; reg < kMaxPixelOutputs; ++reg)
    program.outputs.push_back({RegisterType::Output, reg});
  program.indexableTemps = {{0, 4, 4}};
  program.constantBuffers = {{{}, 4, true}};
  program.immediateConstants = {{1, 2, 3, 0}, {5, 0, 1, 8}, {2, 10, 11, 1}};
  program.samplers.emplace_back();
  program.resources.emplace_back();
  program.instructions = Assembler(text).instructions();
  return program;
}

}  // namespace weft::shader::test
