// Mutations that know DXBC. Changed bytes seldom make a valid shader, so half of them edit the program
// instead.
#include <algorithm>
#include <random>

#include "base/error.h"
#include "shader/chunks.h"
#include "shader/dxbc.h"
#include "shader/registers.h"
#include "shader/validate.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t maxSize);

namespace weft::fuzz {
namespace {

using namespace shader;

constexpr uint32_t kNumbers[] = {0,          1,          2,          3,          4,          7,
                                 8,          16,         31,         32,         33,         64,
                                 127,        1024,       4095,       4096,       0x3F800000, 0x7F800000,
                                 0x7FC00000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFC, 0xFFFFFFFF};

/// Makes one change at a time, which may leave the program invalid.
class Editor {
 public:
  Editor(Program& program, std::minstd_rand& random)
      : program_(program),
        random_(random),
        body_(program.hullPhases.empty() ? static_cast<Body&>(program) : pick(program.hullPhases)),
        code_(body_.instructions) {}

  void edit() {
    if (code_.empty()) code_.push_back({Opcode::Ret});
    switch (below(12)) {
      case 0: editRegisters(); break;
      case 1: editLayout(); break;
      case 2: code_.erase(place()); break;
      case 3: code_.insert(place(), Instruction(pick(code_))); break;
      case 4: addFlow(); break;
      case 5:
      case 6: code_.insert(place(), instruction(pick(allOpcodes()).opcode)); break;
      case 7: editModifiers(pick(code_)); break;
      default: editOperand(pick(code_));
    }
  }

 private:
  uint32_t below(size_t count) { return static_cast<uint32_t>(random_() % count); }
  bool oneIn(uint32_t count) { return below(count) == 0; }
  uint32_t number() { return oneIn(2) ? below(4) : pick(kNumbers); }
  template <typename List>
  auto pick(List&& list) -> decltype(list[0]) {
    return list[below(std::size(list))];
  }
  std::vector<Instruction>::iterator place() { return code_.begin() + below(code_.size()); }

  template <typename Declaration>
  Operand binding(RegisterType type, const std::vector<Declaration>& declarations) {
    const Binding chosen = declarations.empty() ? Declaration() : pick(declarations);
    return program_.isAtLeast(5, 1) ? Operand::make(type, {chosen.id, chosen.reg + below(2)})
                                    : Operand::make(type, {chosen.id});
  }

  Operand declared(const std::vector<IoDeclaration>& declarations) {
    if (declarations.empty()) return {};
    Operand operand = declaredOperand(pick(declarations));
    if (operand.indexCount == 2) operand.index[0] = below(operand.reg());
    return operand;
  }

  Operand storage() {
    if (!body_.indexableTemps.empty() && oneIn(4))
      return Operand::make(RegisterType::IndexableTemp, {pick(body_.indexableTemps).reg, below(2)});
    body_.tempCount = std::max(body_.tempCount, 2U);
    return Operand::make(RegisterType::Temp, {below(std::min(body_.tempCount, 4U))});
  }

  Operand resource() {
    if (!program_.sharedMemory.empty() && oneIn(2))
      return Operand::make(RegisterType::GroupSharedMemory, {pick(program_.sharedMemory).reg});
    if (!program_.unorderedViews.empty() && !oneIn(3))
      return binding(RegisterType::UnorderedAccessView, program_.unorderedViews);
    return binding(RegisterType::Resource, program_.resources);
  }

  Operand value() {
    switch (below(8)) {
      case 0: return Operand::immediate({number(), number(), number(), number()});
      case 1: return Operand::make(RegisterType::ImmediateConstantBuffer, {below(2)});
      case 2: {
        Operand constant = binding(RegisterType::ConstantBuffer, program_.constantBuffers);
        constant.index[constant.indexCount++] = number();
        return constant;
      }
      case 3:
      case 4: return declared(body_.inputs);
      default: return storage();
    }
  }

  Operand swizzled(const Operand& operand) {
    const auto component = [&] { return static_cast<uint8_t>(below(4)); };
    return operand.swizzled({component(), component(), component(), component()});
  }

  /// `kind` is a letter of the opcode table.
  Operand source(char kind) {
    switch (kind) {
      case 't': return swizzled(binding(RegisterType::Resource, program_.resources));
      case 'r': return swizzled(resource());
      case 's': return swizzled(binding(RegisterType::Sampler, program_.samplers));
      case 'l': return Operand::make(RegisterType::Label, {below(4)});
      case 'm': return Operand::make(RegisterType::Stream, {below(2)});
      default: return oneIn(8) ? Operand::immediate(number()) : swizzled(value());
    }
  }

  Operand destination(char kind) {
    if (kind != 'r' && oneIn(12)) return {};
    const Operand operand = kind == 'r' ? resource() : oneIn(4) ? declared(body_.outputs) : storage();
    return operand.indexCount == 0 ? operand.scalar()
                                   : operand.masked(oneIn(2) ? kMaskAll : below(kMaskAll + 1));
  }

  Instruction instruction(Opcode opcode) {
    const OpcodeInfo& row = info(opcode);
    Instruction made = {.opcode = opcode, .testNonZero = row.has(kTests) && oneIn(2)};
    for (const char kind : row.destinations) made.dst.push_back(destination(kind));
    for (const char kind : row.sources) made.src.push_back(source(kind));
    if (opcode == Opcode::Case) made.src = {Operand::immediate(number())};
    if (opcode == Opcode::Sync) made.syncFlags = below(16);
    return made;
  }

  void editOperand(Instruction& edited) {
    const bool isSource = edited.dst.empty() || !oneIn(3);
    std::vector<Operand>& operands = isSource ? edited.src : edited.dst;
    if (operands.empty()) return;
    const uint32_t position = below(operands.size());
    Operand& operand = operands[position];
    if (operand.indexCount != 0 && oneIn(2)) {
      Index& index = operand.index[oneIn(4) ? below(operand.indexCount) : operand.indexCount - 1];
      index = oneIn(4) ? Index(number()) : Index(number(), value().selected(below(4)));
      operand.nonUniform = oneIn(4);
    } else if (isSource && oneIn(4)) {
      operand.negate = oneIn(2);
      operand.absolute = oneIn(2);
    } else {
      const OpcodeInfo& row = info(edited.opcode);
      operand = isSource ? source(row.sources[position]) : destination(row.destinations[position]);
    }
  }

  void editModifiers(Instruction& edited) {
    edited.saturate = edited.opcode != Opcode::Sync && oneIn(2);
    edited.preciseMask = below(kMaskAll + 1);
    edited.texelOffset[below(3)] = static_cast<int8_t>(static_cast<int>(below(16)) - 8);
    if (edited.opcode == Opcode::ResInfo) edited.infoType = static_cast<InfoType>(below(3));
  }

  /// Puts a construct around some instructions, or moves them to a subroutine.
  void addFlow() {
    using enum Opcode;
    const uint32_t first = below(code_.size());
    const uint32_t end = std::min<uint32_t>(first + below(6), code_.size() - 1);
    const auto insert = [&](size_t at, std::initializer_list<Opcode> opcodes) {
      for (const Opcode opcode : opcodes)
        code_.insert(code_.begin() + static_cast<ptrdiff_t>(at++), instruction(opcode));
    };
    const auto wrap = [&](std::initializer_list<Opcode> before, std::initializer_list<Opcode> after) {
      insert(end, after);
      insert(first, before);
    };
    switch (below(7)) {
      case 0: wrap({If}, {EndIf}); break;
      case 1: wrap({If, pick(std::array{Ret, Break, Continue, Nop}), Else}, {EndIf}); break;
      case 2: wrap({Loop}, {BreakC, Break, EndLoop}); break;
      case 3: wrap({Loop, BreakC}, {EndLoop}); break;
      case 4: wrap({Switch, Case}, {Default, Mov, Case, Break, EndSwitch}); break;
      case 5: insert(first, {pick(std::array{BreakC, ContinueC, RetC, CallC, Case, Sync, Discard})}); break;
      default: {
        const Operand label = source('l');
        const std::vector<Instruction> moved(code_.begin() + first, code_.begin() + end);
        code_.insert(code_.erase(code_.begin() + first, code_.begin() + end), {Call, {}, {label}});
        code_.push_back({Label, {}, {label}});
        code_.insert(code_.end(), moved.begin(), moved.end());
        code_.push_back({Ret});
      }
    }
  }

  void editRegisters() {
    if (oneIn(6)) return body_.indexableTemps.push_back({below(4), number(), 1 + below(4)});
    std::vector<IoDeclaration>& declarations = oneIn(2) ? body_.inputs : body_.outputs;
    if (declarations.empty() || oneIn(2)) {
      IoDeclaration added = declarations.empty() ? IoDeclaration() : pick(declarations);
      added.reg = oneIn(2) ? 0 : below(kMaxIoRegisters);
      if (oneIn(2))
        added = {static_cast<RegisterType>(below(static_cast<uint32_t>(RegisterType::InputInnerCoverage))), 0,
                 1};
      declarations.push_back(added);
    }
    IoDeclaration& edited = oneIn(2) ? declarations.back() : pick(declarations);
    if (oneIn(3)) edited.mask = below(kMaskAll + 1);
    if (oneIn(3))
      edited.systemValue =
          static_cast<SystemValue>(below(static_cast<uint32_t>(SystemValue::LastTessFactor) + 1));
    if (oneIn(3)) edited.interpolation = static_cast<Interpolation>(below(8));
  }

  void addResource(std::vector<ResourceDeclaration>& declarations) {
    if (declarations.empty() || oneIn(2)) {
      const auto reg = static_cast<uint32_t>(declarations.size());
      declarations.push_back({{reg, reg}});
    }
    ResourceDeclaration& edited = pick(declarations);
    edited.dimension =
        static_cast<ResourceDimension>(1 + below(static_cast<uint32_t>(ResourceDimension::StructuredBuffer)));
    edited.returnType.fill(static_cast<ReturnType>(1 + below(6)));
    edited.stride = 4 * number();
    if (program_.isAtLeast(5, 1)) edited.count = number();
  }

  void editLayout() {
    switch (below(8)) {
      case 0: addResource(program_.resources); break;
      case 1: addResource(program_.unorderedViews); break;
      case 2: program_.globalFlags ^= 1U << below(9); break;
      case 3:
        program_.threadGroupSize[below(3)] = number();
        program_.geometry.maxOutputVertices = number();
        break;
      case 4: program_.sharedMemory.push_back({below(4), 4 * below(5), 48 * number()}); break;
      case 5:
        program_.constantBuffers.push_back({{}, number(), oneIn(2)});
        program_.immediateConstants.push_back({number(), number()});
        break;
      case 6: program_.samplers.push_back({{}, static_cast<SamplerMode>(below(3))}); break;
      default:
        if (!program_.hullPhases.empty()) pick(program_.hullPhases).instanceCount = number();
    }
  }

  Program& program_;
  std::minstd_rand& random_;
  Body& body_;
  std::vector<Instruction>& code_;
};

/// Keeps those of some edits after which the program is valid.
Bytes editProgram(ByteSpan bytes, std::minstd_rand& random) {
  Program program = readLinkableDxbc(bytes);
  // Other mutations see to these, and without them an input is quicker.
  program.reflection.reset();
  constexpr uint32_t kAttempts = 16;
  for (uint32_t attempt = 0, wanted = 1 + random() % 5; attempt < kAttempts && wanted != 0; ++attempt) {
    Program edited = program;
    try {
      Editor(edited, random).edit();
      validate(edited);
    } catch (const Error&) {
      continue;
    }
    program = std::move(edited);
    --wanted;
  }
  return writeDxbc(program);
}

/// The container stays whole, and so does the length that a program gives itself.
Bytes mutateChunk(ByteSpan bytes, std::minstd_rand& random) {
  constexpr size_t kGrowth = 64;
  std::vector<Chunk> chunks = readContainer(bytes);
  if (chunks.empty()) failInvalid("There is no chunk.");
  const auto isCode = [](const Chunk& chunk) {
    return chunk.tag == fourCc("SHEX") || chunk.tag == fourCc("SHDR");
  };
  auto chunk = std::ranges::find_if(chunks, isCode);
  if (chunk == chunks.end() || random() % 2 == 0)
    chunk = chunks.begin() + static_cast<ptrdiff_t>(random() % chunks.size());
  const size_t size = chunk->data.size();
  chunk->data.resize(size + kGrowth);
  chunk->data.resize(LLVMFuzzerMutate(chunk->data.data(), size, size + kGrowth));
  if (isCode(*chunk) && chunk->data.size() >= 2 * sizeof(uint32_t)) {
    ByteWriter out;
    out.append(chunk->data);
    out.patch(sizeof(uint32_t), out.size() / sizeof(uint32_t));
    chunk->data = out.finish();
  }
  return writeContainer(chunks);
}

}  // namespace
}  // namespace weft::fuzz

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t maxSize, unsigned seed) {
  using namespace weft;
  std::minstd_rand random(seed);
  shader::Bytes bytes(data, data + size);
  shader::updateChecksum(bytes);
  try {
    const uint32_t kind = random() % 16;
    if (kind == 0) return LLVMFuzzerMutate(data, size, maxSize);
    bytes = kind < 8 ? fuzz::editProgram(bytes, random) : fuzz::mutateChunk(bytes, random);
  } catch (const Error&) {
    return LLVMFuzzerMutate(data, size, maxSize);
  }
  // A wrong checksum tells the target that this is no seed.
  bytes[sizeof(uint32_t)] ^= 1;
  bytes.resize(std::min(bytes.size(), maxSize));
  std::ranges::copy(bytes, data);
  return bytes.size();
}
