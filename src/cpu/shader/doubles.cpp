// A double is a pair of components, the low word first.
#include "cpu/shader/doubles.h"

#include <algorithm>

#include "base/error.h"
#include "cpu/jit/constants.h"
#include "cpu/jit/float_mode.h"
#include "cpu/jit/math.h"

namespace weft::cpu {
namespace {

using namespace jit;
using shader::Opcode;
using enum Opcode;

constexpr uint64_t kWordBits = 32;

/// One element of each source or of the result: a double, or a word.
struct Element64 {
  Double real;
  Float word;
};

void setMode(uint32_t mode) {
  const std::array arguments = {constantTable(std::array{mode}).handle()};
  ir::callNamed("llvm.x86.sse.ldmxcsr", {}, arguments);
}

/// LLVM does not know that arithmetic depends on the mode. It does keep volatile accesses in their places,
/// and so the arithmetic between them.
template <typename T>
void pin(Value<T>& value, const RegisterFile& registers) {
  if (!value.isSet()) return;
  const Type type = ir::typeOf(value.handle());
  Handle slot = registers.scratch().handle();
  ir::store(slot, value.handle(), ir::Access::Volatile);
  value = Value<T>::wrap(ir::load(slot, type, ir::Access::Volatile));
}

/// Whether flushing denormals could change the result, which §3.1.4 forbids for doubles.
bool needsDenormals(const shader::Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  const bool converts = opcode == DtoF || opcode == FtoD || (opcode >= DtoI && opcode <= UtoD);
  return !converts && (instruction.saturate || (opcode != DMov && opcode != DMovC));
}

Mask isNan(Double value) { return value != value; }  // NOLINT(misc-redundant-expression): true for NaN alone.

Element64 compute(Opcode opcode, const std::array<Element64, 3>& sources) {
  const Double a = sources[0].real, b = sources[1].real, c = sources[2].real;
  const Float word = sources[0].word;
  const auto bitsOf = [](auto value) { return Element64{.word = as<Float>(value)}; };
  switch (opcode) {
    case DAdd: return {a + b};
    case DMul: return {a * b};
    case DDiv: return {a / b};
    case DRcp: return {1.0 / a};
    case DFma: return {Double::wrap(ir::elementwise("llvm.fma", {a.handle(), b.handle(), c.handle()}))};
    case DMax: return {select((a >= b) | isNan(b), a, b)};
    case DMin: return {select((a < b) | isNan(b), a, b)};
    case DMov: return {a};
    case DMovC: return {select(as<UInt>(word) != 0, b, c)};
    case DEq: return bitsOf(widen(a == b));
    case DNe: return bitsOf(widen(a != b));
    case DLt: return bitsOf(widen(a < b));
    case DGe: return bitsOf(widen(a >= b));
    case DtoF: return bitsOf(to<Float>(a));
    case DtoI: return bitsOf(select(isNan(a), Int(0), to<Int>(clamp(a, INT32_MIN, INT32_MAX))));
    case DtoU: return bitsOf(to<UInt>(clamp(a, 0, UINT32_MAX)));
    case FtoD: return {to<Double>(word)};
    case ItoD: return {to<Double>(as<Int>(word))};
    case UtoD: return {to<Double>(as<UInt>(word))};
    default: failNotImplemented(fmt::format("the shader instruction {}", shader::info(opcode).name));
  }
}

Element64 readElement(const RegisterFile& registers, const shader::Operand& operand, char kind, uint32_t n) {
  if (kind != 'd') return {.word = registers.read(operand, kind, 1 << n)[n]};
  const Register words = registers.read(operand, kind, 0b11 << 2 * n);
  return {as<Double>(to<ULong>(as<UInt>(words[2 * n])) | to<ULong>(as<UInt>(words[2 * n + 1])) << kWordBits)};
}

}  // namespace

Register emitDoubles(const shader::Instruction& instruction, const RegisterFile& registers) {
  const shader::OpcodeInfo& row = shader::info(instruction.opcode);
  const bool makesDoubles = row.destinations[0] == 'd';
  struct Work {
    uint32_t component;  ///< The first that it writes.
    std::array<Element64, 3> sources;
    Element64 result;
  };
  // Words go to the first two components of the mask; any more get zero.
  std::vector<Work> elements;
  for (uint32_t c = 0; c < 4 && elements.size() < 2; c += makesDoubles ? 2 : 1) {
    if (!instruction.dst[0].writes(c)) continue;
    const uint32_t n = makesDoubles ? c / 2 : elements.size();
    Work& work = elements.emplace_back(Work{c});
    for (size_t i = 0; i < row.sources.size(); ++i)
      work.sources[i] = readElement(registers, instruction.src[i], row.sources[i], n);
  }

  const bool switchesMode = needsDenormals(instruction);
  if (switchesMode) setMode(FloatMode::kKeepingDenormals);
  for (Work& work : elements) {
    for (Element64& source : work.sources) {
      if (switchesMode) pin(source.real, registers);
    }
    work.result = compute(instruction.opcode, work.sources);
    if (makesDoubles && instruction.saturate) work.result.real = clamp(work.result.real, 0, 1);
    if (switchesMode) makesDoubles ? pin(work.result.real, registers) : pin(work.result.word, registers);
  }
  if (switchesMode) setMode(FloatMode::kFlushing);

  Register result = {0.0F, 0.0F, 0.0F, 0.0F};
  for (const auto& [component, sources, value] : elements) {
    result[component] = makesDoubles ? as<Float>(to<UInt>(as<ULong>(value.real))) : value.word;
    if (makesDoubles) result[component + 1] = as<Float>(to<UInt>(as<ULong>(value.real) >> kWordBits));
  }
  return result;
}

}  // namespace weft::cpu
