// The executable instructions of Shader Models 4 and 5 (§22), and one table of their properties.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace weft::shader {

// Enumerator, number in bytecode, mnemonic, destinations, sources, traits. Each operand is one letter:
//   f float   i signed   u unsigned   d double   x any 32 bits (modifiers and _sat treat them as a float)
//   t texture   r any resource   s sampler   l label   m stream   p interface
// clang-format off
#define WEFT_SHADER_OPCODES(X) \
  X(Add, 0, "add", "f", "ff", 0) \
  X(And, 1, "and", "u", "uu", 0) \
  X(Break, 2, "break", "", "", kFlow) \
  X(BreakC, 3, "breakc", "", "u", kFlow | kTests) \
  X(Call, 4, "call", "", "l", kFlow) \
  X(CallC, 5, "callc", "", "ul", kFlow | kTests) \
  X(Case, 6, "case", "", "i", kFlow) \
  X(Continue, 7, "continue", "", "", kFlow) \
  X(ContinueC, 8, "continuec", "", "u", kFlow | kTests) \
  X(Cut, 9, "cut", "", "", kGeometryOnly) \
  X(Default, 10, "default", "", "", kFlow) \
  X(DerivRtx, 11, "deriv_rtx", "f", "f", kPixelOnly) \
  X(DerivRty, 12, "deriv_rty", "f", "f", kPixelOnly) \
  X(Discard, 13, "discard", "", "u", kPixelOnly | kTests) \
  X(Div, 14, "div", "f", "ff", 0) \
  X(Dp2, 15, "dp2", "f", "ff", 0) \
  X(Dp3, 16, "dp3", "f", "ff", 0) \
  X(Dp4, 17, "dp4", "f", "ff", 0) \
  X(Else, 18, "else", "", "", kFlow) \
  X(Emit, 19, "emit", "", "", kGeometryOnly) \
  X(EmitThenCut, 20, "emit_then_cut", "", "", kGeometryOnly) \
  X(EndIf, 21, "endif", "", "", kFlow) \
  X(EndLoop, 22, "endloop", "", "", kFlow) \
  X(EndSwitch, 23, "endswitch", "", "", kFlow) \
  X(Eq, 24, "eq", "u", "ff", 0) \
  X(Exp, 25, "exp", "f", "f", 0) \
  X(Frc, 26, "frc", "f", "f", 0) \
  X(FtoI, 27, "ftoi", "i", "f", 0) \
  X(FtoU, 28, "ftou", "u", "f", 0) \
  X(Ge, 29, "ge", "u", "ff", 0) \
  X(IAdd, 30, "iadd", "i", "ii", 0) \
  X(If, 31, "if", "", "u", kFlow | kTests) \
  X(IEq, 32, "ieq", "u", "ii", 0) \
  X(IGe, 33, "ige", "u", "ii", 0) \
  X(ILt, 34, "ilt", "u", "ii", 0) \
  X(IMad, 35, "imad", "i", "iii", 0) \
  X(IMax, 36, "imax", "i", "ii", 0) \
  X(IMin, 37, "imin", "i", "ii", 0) \
  X(IMul, 38, "imul", "ii", "ii", 0) \
  X(INe, 39, "ine", "u", "ii", 0) \
  X(INeg, 40, "ineg", "i", "i", 0) \
  X(IShl, 41, "ishl", "i", "ii", 0) \
  X(IShr, 42, "ishr", "i", "ii", 0) \
  X(ItoF, 43, "itof", "f", "i", 0) \
  X(Label, 44, "label", "", "l", kFlow) \
  X(Ld, 45, "ld", "x", "it", kReadsResource) \
  X(LdMs, 46, "ldms", "x", "iti", kReadsResource | kMultisample) \
  X(Log, 47, "log", "f", "f", 0) \
  X(Loop, 48, "loop", "", "", kFlow) \
  X(Lt, 49, "lt", "u", "ff", 0) \
  X(Mad, 50, "mad", "f", "fff", 0) \
  X(Min, 51, "min", "f", "ff", 0) \
  X(Max, 52, "max", "f", "ff", 0) \
  X(Mov, 54, "mov", "x", "x", 0) \
  X(MovC, 55, "movc", "x", "uxx", 0) \
  X(Mul, 56, "mul", "f", "ff", 0) \
  X(Ne, 57, "ne", "u", "ff", 0) \
  X(Nop, 58, "nop", "", "", 0) \
  X(Not, 59, "not", "u", "u", 0) \
  X(Or, 60, "or", "u", "uu", 0) \
  X(ResInfo, 61, "resinfo", "x", "ur", kReadsResource) \
  X(Ret, 62, "ret", "", "", kFlow) \
  X(RetC, 63, "retc", "", "u", kFlow | kTests) \
  X(RoundNe, 64, "round_ne", "f", "f", 0) \
  X(RoundNi, 65, "round_ni", "f", "f", 0) \
  X(RoundPi, 66, "round_pi", "f", "f", 0) \
  X(RoundZ, 67, "round_z", "f", "f", 0) \
  X(Rsq, 68, "rsq", "f", "f", 0) \
  X(Sample, 69, "sample", "f", "fts", kReadsResource | kPixelOnly) \
  X(SampleC, 70, "sample_c", "f", "ftsf", kReadsResource | kPixelOnly) \
  X(SampleCLz, 71, "sample_c_lz", "f", "ftsf", kReadsResource) \
  X(SampleL, 72, "sample_l", "f", "ftsf", kReadsResource) \
  X(SampleD, 73, "sample_d", "f", "ftsff", kReadsResource) \
  X(SampleB, 74, "sample_b", "f", "ftsf", kReadsResource | kPixelOnly) \
  X(Sqrt, 75, "sqrt", "f", "f", 0) \
  X(Switch, 76, "switch", "", "i", kFlow) \
  X(SinCos, 77, "sincos", "ff", "f", 0) \
  X(UDiv, 78, "udiv", "uu", "uu", 0) \
  X(ULt, 79, "ult", "u", "uu", 0) \
  X(UGe, 80, "uge", "u", "uu", 0) \
  X(UMul, 81, "umul", "uu", "uu", 0) \
  X(UMad, 82, "umad", "u", "uuu", 0) \
  X(UMax, 83, "umax", "u", "uu", 0) \
  X(UMin, 84, "umin", "u", "uu", 0) \
  X(UShr, 85, "ushr", "u", "uu", 0) \
  X(UtoF, 86, "utof", "f", "u", 0) \
  X(Xor, 87, "xor", "u", "uu", 0) \
  X(Lod, 108, "lod", "f", "fts", kReadsResource | kPixelOnly) \
  X(Gather4, 109, "gather4", "x", "fts", kReadsResource) \
  X(SamplePos, 110, "samplepos", "f", "ru", kMultisample) \
  X(SampleInfo, 111, "sampleinfo", "x", "r", kMultisample) \
  X(EmitStream, 117, "emit_stream", "", "m", kGeometryOnly) \
  X(CutStream, 118, "cut_stream", "", "m", kGeometryOnly) \
  X(EmitThenCutStream, 119, "emit_then_cut_stream", "", "m", kGeometryOnly) \
  X(FCall, 120, "fcall", "", "p", kFlow) \
  X(BufInfo, 121, "bufinfo", "u", "r", kReadsResource) \
  X(DerivRtxCoarse, 122, "deriv_rtx_coarse", "f", "f", kPixelOnly) \
  X(DerivRtxFine, 123, "deriv_rtx_fine", "f", "f", kPixelOnly) \
  X(DerivRtyCoarse, 124, "deriv_rty_coarse", "f", "f", kPixelOnly) \
  X(DerivRtyFine, 125, "deriv_rty_fine", "f", "f", kPixelOnly) \
  X(Gather4C, 126, "gather4_c", "f", "ftsf", kReadsResource) \
  X(Gather4Po, 127, "gather4_po", "x", "fits", kReadsResource) \
  X(Gather4PoC, 128, "gather4_po_c", "f", "fitsf", kReadsResource) \
  X(Rcp, 129, "rcp", "f", "f", 0) \
  X(F32toF16, 130, "f32tof16", "u", "f", 0) \
  X(F16toF32, 131, "f16tof32", "f", "u", 0) \
  X(UAddC, 132, "uaddc", "uu", "uu", 0) \
  X(USubB, 133, "usubb", "uu", "uu", 0) \
  X(CountBits, 134, "countbits", "u", "u", 0) \
  X(FirstBitHi, 135, "firstbit_hi", "u", "u", 0) \
  X(FirstBitLo, 136, "firstbit_lo", "u", "u", 0) \
  X(FirstBitSHi, 137, "firstbit_shi", "u", "i", 0) \
  X(UBfe, 138, "ubfe", "u", "uuu", 0) \
  X(IBfe, 139, "ibfe", "i", "uui", 0) \
  X(Bfi, 140, "bfi", "u", "uuuu", 0) \
  X(BfRev, 141, "bfrev", "u", "u", 0) \
  X(SwapC, 142, "swapc", "xx", "uxx", 0) \
  X(LdUavTyped, 163, "ld_uav_typed", "x", "ur", kReadsResource | kUnordered) \
  X(StoreUavTyped, 164, "store_uav_typed", "r", "ux", kUnordered) \
  X(LdRaw, 165, "ld_raw", "x", "ur", kReadsResource) \
  X(StoreRaw, 166, "store_raw", "r", "ux", kUnordered) \
  X(LdStructured, 167, "ld_structured", "x", "uur", kReadsResource) \
  X(StoreStructured, 168, "store_structured", "r", "uux", kUnordered) \
  X(AtomicAnd, 169, "atomic_and", "r", "uu", kUnordered) \
  X(AtomicOr, 170, "atomic_or", "r", "uu", kUnordered) \
  X(AtomicXor, 171, "atomic_xor", "r", "uu", kUnordered) \
  X(AtomicCmpStore, 172, "atomic_cmp_store", "r", "uuu", kUnordered) \
  X(AtomicIAdd, 173, "atomic_iadd", "r", "ui", kUnordered) \
  X(AtomicIMax, 174, "atomic_imax", "r", "ui", kUnordered) \
  X(AtomicIMin, 175, "atomic_imin", "r", "ui", kUnordered) \
  X(AtomicUMax, 176, "atomic_umax", "r", "uu", kUnordered) \
  X(AtomicUMin, 177, "atomic_umin", "r", "uu", kUnordered) \
  X(ImmAtomicAlloc, 178, "imm_atomic_alloc", "ur", "", kUnordered) \
  X(ImmAtomicConsume, 179, "imm_atomic_consume", "ur", "", kUnordered) \
  X(ImmAtomicIAdd, 180, "imm_atomic_iadd", "ir", "ui", kUnordered) \
  X(ImmAtomicAnd, 181, "imm_atomic_and", "ur", "uu", kUnordered) \
  X(ImmAtomicOr, 182, "imm_atomic_or", "ur", "uu", kUnordered) \
  X(ImmAtomicXor, 183, "imm_atomic_xor", "ur", "uu", kUnordered) \
  X(ImmAtomicExch, 184, "imm_atomic_exch", "ur", "uu", kUnordered) \
  X(ImmAtomicCmpExch, 185, "imm_atomic_cmp_exch", "ur", "uuu", kUnordered) \
  X(ImmAtomicIMax, 186, "imm_atomic_imax", "ir", "ui", kUnordered) \
  X(ImmAtomicIMin, 187, "imm_atomic_imin", "ir", "ui", kUnordered) \
  X(ImmAtomicUMax, 188, "imm_atomic_umax", "ur", "uu", kUnordered) \
  X(ImmAtomicUMin, 189, "imm_atomic_umin", "ur", "uu", kUnordered) \
  X(Sync, 190, "sync", "", "", kUnordered) \
  X(DAdd, 191, "dadd", "d", "dd", kDouble) \
  X(DMax, 192, "dmax", "d", "dd", kDouble) \
  X(DMin, 193, "dmin", "d", "dd", kDouble) \
  X(DMul, 194, "dmul", "d", "dd", kDouble) \
  X(DEq, 195, "deq", "u", "dd", kDouble) \
  X(DGe, 196, "dge", "u", "dd", kDouble) \
  X(DLt, 197, "dlt", "u", "dd", kDouble) \
  X(DNe, 198, "dne", "u", "dd", kDouble) \
  X(DMov, 199, "dmov", "d", "d", kDouble) \
  X(DMovC, 200, "dmovc", "d", "udd", kDouble) \
  X(DtoF, 201, "dtof", "f", "d", kDouble) \
  X(FtoD, 202, "ftod", "d", "f", kDouble) \
  X(EvalSnapped, 203, "eval_snapped", "f", "fi", kPixelOnly | kMultisample) \
  X(EvalSampleIndex, 204, "eval_sample_index", "f", "fi", kPixelOnly | kMultisample) \
  X(EvalCentroid, 205, "eval_centroid", "f", "f", kPixelOnly | kMultisample) \
  X(DDiv, 210, "ddiv", "d", "dd", kDouble) \
  X(DFma, 211, "dfma", "d", "ddd", kDouble) \
  X(DRcp, 212, "drcp", "d", "d", kDouble) \
  X(Msad, 213, "msad", "u", "uuu", 0) \
  X(DtoI, 214, "dtoi", "i", "d", kDouble) \
  X(DtoU, 215, "dtou", "u", "d", kDouble) \
  X(ItoD, 216, "itod", "d", "i", kDouble) \
  X(UtoD, 217, "utod", "d", "u", kDouble)
// clang-format on

/// Declarations are not opcodes here: Program holds them as fields.
enum class Opcode : uint16_t {
#define WEFT_SHADER_ENUMERATOR(name, number, ...) name = (number),
  WEFT_SHADER_OPCODES(WEFT_SHADER_ENUMERATOR)
#undef WEFT_SHADER_ENUMERATOR
};

enum OpcodeTrait : uint16_t {
  kFlow = 1 << 0,       ///< Control flow.
  kTests = 1 << 1,      ///< Has _z and _nz forms, which test the first source.
  kPixelOnly = 1 << 2,  ///< Takes derivatives, discards or interpolates.
  kGeometryOnly = 1 << 3,
  kReadsResource = 1 << 4,  ///< Reads a resource's contents or size.
  kMultisample = 1 << 5,
  kUnordered = 1 << 6,  ///< Needs an unordered access view or group-shared memory.
  kDouble = 1 << 7,
};

struct OpcodeInfo {
  Opcode opcode;
  std::string_view name;
  std::string_view destinations;  ///< A letter each, as above.
  std::string_view sources;
  uint16_t traits;

  bool has(OpcodeTrait trait) const { return (traits & trait) != 0; }
};

const OpcodeInfo& info(Opcode opcode);

/// Null if no executable instruction has this number.
const OpcodeInfo* findOpcode(uint32_t number);

std::span<const OpcodeInfo> allOpcodes();

}  // namespace weft::shader
