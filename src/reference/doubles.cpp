// One line for each instruction, and the packing of its operands.
#include "reference/doubles.h"

#include "base/error.h"

namespace weft::reference {
namespace {

using shader::Opcode;
using Doubles = std::array<double, 2>;

/// Half of a source register: a double, or the word in x or y.
struct Half {
  double real = 0;
  uint32_t word = 0;
};

double wideResult(Opcode opcode, const Half& a, const Half& b, const Half& c) {
  switch (opcode) {
    case Opcode::DAdd: return a.real + b.real;
    case Opcode::DMul: return a.real * b.real;
    case Opcode::DDiv: return a.real / b.real;
    case Opcode::DRcp: return 1 / a.real;
    case Opcode::DFma: return std::fma(a.real, b.real, c.real);
    case Opcode::DMin: return a.real < b.real || std::isnan(b.real) ? a.real : b.real;
    case Opcode::DMax: return a.real >= b.real || std::isnan(b.real) ? a.real : b.real;
    case Opcode::DMov: return a.real;
    case Opcode::DMovC: return a.word != 0 ? b.real : c.real;
    case Opcode::FtoD: return asFloat(a.word);
    case Opcode::ItoD: return static_cast<int32_t>(a.word);
    case Opcode::UtoD: return a.word;
    default: fail(ErrorCode::Internal, "The instruction {} makes no double.", shader::info(opcode).name);
  }
}

uint32_t narrowResult(Opcode opcode, double a, double b) {
  switch (opcode) {
    case Opcode::DEq: return truth(a == b);
    case Opcode::DNe: return truth(a != b);
    case Opcode::DLt: return truth(a < b);
    case Opcode::DGe: return truth(a >= b);
    case Opcode::DtoF: return asBits(static_cast<float>(a));
    case Opcode::DtoI: return toInteger<int32_t>(a);
    case Opcode::DtoU: return toInteger<uint32_t>(a);
    default: fail(ErrorCode::Internal, "The instruction {} takes no double.", shader::info(opcode).name);
  }
}

}  // namespace

Register computeDoubles(const shader::Instruction& instruction, const RegisterFile& registers) {
  std::array<std::array<Half, 3>, 2> halves;
  for (size_t i = 0; i < instruction.src.size(); ++i) {
    const Register source = registers.source(instruction, i);
    for (size_t half = 0; half < halves.size(); ++half)
      halves[half][i] = {std::bit_cast<Doubles>(source)[half], source[half]};
  }

  if (shader::info(instruction.opcode).destinations[0] == 'd') {
    Doubles result;
    for (size_t half = 0; half < halves.size(); ++half) {
      const auto& [a, b, c] = halves[half];
      const double value = wideResult(instruction.opcode, a, b, c);
      result[half] = !instruction.saturate ? value : value > 0 ? std::min(value, 1.0) : 0;
    }
    return std::bit_cast<Register>(result);
  }

  // The results go to the components of the mask in turn, whichever those are.
  Register result{};
  for (uint32_t c = 0, half = 0; c < result.size() && half < halves.size(); ++c) {
    if (!instruction.dst[0].writes(c)) continue;
    result[c] = narrowResult(instruction.opcode, halves[half][0].real, halves[half][1].real);
    ++half;
  }
  return result;
}

}  // namespace weft::reference
