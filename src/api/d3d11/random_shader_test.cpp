// Compute shaders in assembly, with awkward values and random control flow, against the reference adapter.
#include <cfloat>
#include <cmath>

#include "shader/dxbc.h"
#include "shader/test_assembler.h"
#include "support/fixture.h"
#include "support/random.h"

namespace weft::test {
namespace {

using shader::Opcode;
using shader::OpcodeInfo;
using Words = std::vector<uint32_t>;

constexpr uint32_t kGroupSize = 32;
constexpr uint32_t kThreads = 8 * kGroupSize;
constexpr uint32_t kRegisters = 4;
constexpr uint32_t kWordsOfThread = 4 * kRegisters;

uint32_t bitsOf(float value) { return std::bit_cast<uint32_t>(value); }

/// Each thread loads r0 to r3 from its element of u0, runs `body`, and stores them back. r15.x is its number.
std::vector<uint8_t> computeShader(const std::string& body, const std::string& subroutines = "") {
  std::string loads = "mov r15.x, l(0);";
  std::string stores;
  for (uint32_t r = 0; r < kRegisters; ++r) {
    loads += fmt::format("ld_structured r{0}, r15.x, l({1}), u0; mov x0[{0}], r{0};", r, 16 * r);
    stores += fmt::format("store_structured u0, r15.x, l({}), r{};", 16 * r, r);
  }
  shader::Program program = shader::test::assemble(loads + body + stores + "ret;" + subroutines);
  program.stage = shader::Stage::Compute;
  program.globalFlags =
      shader::kEnableDoubles | shader::kEnableDoubleExtensions | shader::kEnableShaderExtensions;
  program.threadGroupSize = {kGroupSize, 1, 1};
  program.inputs = {{shader::RegisterType::InputThreadId, 0, 1}};
  program.outputs.clear();
  program.unorderedViews = {
      {.dimension = shader::ResourceDimension::StructuredBuffer, .stride = 4 * kWordsOfThread}};
  program.instructions[0].src[0] = shader::Operand::make(shader::RegisterType::InputThreadId).selected(0);
  return shader::writeDxbc(program);
}

Words run(Renderer& renderer, const std::vector<uint8_t>& bytecode, const Words& inputs) {
  ID3D11Device& device = *renderer.device.Get();
  ID3D11DeviceContext& context = *renderer.context.Get();
  const CD3D11_BUFFER_DESC desc(inputs.size() * 4, D3D11_BIND_UNORDERED_ACCESS, D3D11_USAGE_DEFAULT, 0,
                                D3D11_RESOURCE_MISC_BUFFER_STRUCTURED, 4 * kWordsOfThread);
  const D3D11_SUBRESOURCE_DATA data = {inputs.data()};
  ComPtr<ID3D11Buffer> buffer;
  ComPtr<ID3D11UnorderedAccessView> view;
  ComPtr<ID3D11ComputeShader> shader;
  check(device.CreateBuffer(&desc, &data, &buffer));
  check(device.CreateUnorderedAccessView(buffer.Get(), nullptr, &view));
  check(device.CreateComputeShader(bytecode.data(), bytecode.size(), nullptr, &shader));
  // Six vectors, which is more than the shader declares.
  const ComPtr<ID3D11Buffer> constants =
      renderer.makeBuffer(D3D11_BIND_CONSTANT_BUFFER, Words(inputs.begin(), inputs.begin() + 24));
  context.CSSetShader(shader.Get(), nullptr, 0);
  context.CSSetConstantBuffers(0, 1, constants.GetAddressOf());
  context.CSSetUnorderedAccessViews(0, 1, view.GetAddressOf(), nullptr);
  context.Dispatch(kThreads / kGroupSize, 1, 1);
  return renderer.read(buffer.Get()).all<uint32_t>();
}

uint32_t awkwardInteger(Random& random) {
  constexpr uint32_t kEdges[] = {0,          1,          31,     32,     ~0U,       0x80000000,
                                 0x7FFFFFFF, 0x10000001, 0x7C00, 0x83FF, 0xFFFFFF80};
  return random.oneIn(3) ? random.bits() : random.oneIn(2) ? random.pick(kEdges) : random.below(12) - 3;
}

/// Sums of products of these are exact, so that fusing makes no difference.
float tameFloat(Random& random) { return (static_cast<float>(random.below(129)) - 64) / 8; }

float awkwardFloat(Random& random) {
  constexpr float kEdges[] = {0,       1,        0.5F,     2.5F,  1e-10F, 0x1p31F, 0x1p32F,  0x1p23F, 65504.F,
                              65520.F, 0x1p-24F, 0x1p-14F, 3e-5F, 1e15F,  3e9F,    INFINITY, NAN};
  return random.oneIn(3) ? random.between(-10, 10) : random.pick(kEdges) * (random.oneIn(2) ? 1 : -1);
}

/// A source register for each thread, of the kinds that the instruction takes.
Words inputsFor(const OpcodeInfo& row, Random& random) {
  const bool tame = row.opcode == Opcode::Mad || row.opcode == Opcode::DFma || row.opcode == Opcode::SinCos ||
                    row.name.starts_with("dp");
  const auto real = [&] { return tame ? tameFloat(random) : awkwardFloat(random); };
  Words words;
  while (words.size() < size_t{kThreads} * kWordsOfThread) {
    const size_t r = words.size() / 4 % kRegisters;
    const char kind = r < row.sources.size() ? row.sources[r] : 'u';
    if (kind == 'd') {
      for (const uint32_t word : std::bit_cast<std::array<uint32_t, 2>>(real() * (tame ? 1 : 1 + 0x1p-40)))
        words.push_back(word);
    } else {
      words.push_back(kind == 'f' || kind == 'x' ? bitsOf(real()) : awkwardInteger(random));
    }
  }
  return words;
}

/// The error that an instruction and the reference may have between them (§3.1.3, §22.10, §22.14).
double tolerance(Opcode opcode, double expected) {
  switch (opcode) {
    case Opcode::SinCos: return 0.0008;
    case Opcode::Log: return 0x1p-21 * std::max(1.0, std::abs(expected));
    case Opcode::Exp:
    case Opcode::Rcp:
    case Opcode::Rsq:
    case Opcode::Div: return 0x1p-21 * std::abs(expected);
    case Opcode::Sqrt: return 1.5 * FLT_EPSILON * expected;
    case Opcode::DRcp:
    case Opcode::DDiv: return 1.5 * DBL_EPSILON * std::abs(expected);
    default: return 0;
  }
}

/// Whether the result that holds word `i` is right. Any NaN is as good as another, and either zero.
bool agrees(const OpcodeInfo& row, const Words& actual, const Words& expected, size_t i) {
  if (actual[i] == expected[i]) return true;
  const auto number = [&](const Words& words) -> double {
    if (row.opcode == Opcode::F32toF16)
      return words[i] <= 0xFFFF && (words[i] & 0x7FFF) > 0x7C00 ? NAN : words[i];
    if (row.destinations[0] == 'd') return std::bit_cast<double>(std::array{words[i / 2 * 2], words[i | 1]});
    const bool isFloat = row.destinations[0] == 'f' || row.destinations[0] == 'x';
    return isFloat ? std::bit_cast<float>(words[i]) : static_cast<double>(words[i]);
  };
  const double a = number(actual), e = number(expected);
  return std::isnan(e) ? std::isnan(a) : std::isfinite(e) && std::abs(a - e) <= tolerance(row.opcode, e);
}

/// Nested branches, loops, switches and calls around exact arithmetic on r0 to r3 and x0.
class RandomProgram {
 public:
  explicit RandomProgram(Random& random) : random_(random) {
    for (const OpcodeInfo& row : shader::allOpcodes()) {
      const std::string kinds = std::string(row.destinations) + std::string(row.sources);
      if (row.traits == 0 && !kinds.empty() && kinds.find('f') == std::string::npos)
        integers_.push_back(&row);
    }
  }

  std::vector<uint8_t> bytecode() {
    const std::string leaf = "label l0;" + sequence({.depth = 1, .counter = 8, .returns = true}) + "ret;";
    const std::string inner =
        "label l1;" + sequence({.depth = 1, .counter = 9, .labels = 1, .returns = true}) + "ret;";
    text = "mov r4, l(0, 1, 2, 3);" + sequence({.depth = 3, .counter = 10, .labels = 2});
    const std::vector<uint8_t> made =
        computeShader(text + "xor r0, r0, x0[0]; xor r1, r1, x0[3];", leaf + inner);
    text += leaf + inner;
    return made;
  }

  std::string text;

 private:
  struct Scope {
    uint32_t depth = 0;
    uint32_t counter = 0;  ///< The register that counts the turns of a loop that starts here.
    uint32_t labels = 0;
    bool returns = false, breaks = false, continues = false;
  };

  std::string temp() { return fmt::format("r{}", random_.below(kRegisters)); }
  std::string scalar() { return temp() + "." + "xyzw"[random_.below(4)]; }

  std::string destination() {
    constexpr const char* kMasks[] = {".x", ".y", ".z", ".w", ".xy", ".yw", ".xzw", ".xyz", ""};
    std::string reg = random_.oneIn(8) ? "x0[r4.x]" : temp();
    return reg + random_.pick(kMasks);
  }

  std::string source(char kind) {
    std::string reg = kind == 'i' && random_.oneIn(4) ? "-" : "";
    constexpr const char* kIndexed[] = {"x0[r4.y]", "cb0[r4.z+1]", "icb[r4.w]", "cb0[2]", "x0[1]"};
    if (random_.oneIn(8)) return fmt::format("l({})", awkwardInteger(random_));
    reg += random_.oneIn(5) ? random_.pick(kIndexed) : temp();
    reg += '.';
    for (int c = 0; c < 4; ++c) reg += "xyzw"[random_.below(4)];
    return reg;
  }

  std::string arithmetic() {
    if (random_.oneIn(10)) {
      std::string code =
          "and r5, " + source('u') + ", l(255); utof r5, r5; mad r5.xyz, r5.yzxx, l(-0.25), r5.wwww;";
      return code + "ftoi " + destination() + ", -|r5|;";
    }
    // Indices are often in range, and sometimes so far out that they wrap around as bytes.
    if (random_.oneIn(6)) {
      const char* limit = random_.oneIn(3) ? "0x10000003" : "7";
      return fmt::format("and r4, {}, l({});", source('u'), limit);
    }
    const OpcodeInfo& row = *integers_[random_.below(integers_.size())];
    std::string code(row.name);
    for (size_t i = 0; i < row.destinations.size(); ++i)
      code += " " + (row.destinations.size() == 2 && random_.oneIn(4) ? "null" : destination()) + ",";
    for (const char kind : row.sources) code += " " + source(kind) + ",";
    code.back() = ';';
    // Comparisons and shifts soon leave nothing but zeros, unless the thread's number is stirred back in.
    if (random_.oneIn(2)) code += fmt::format("imad {0}, r15.xxxx, l(0x9E3779B1), {0};", temp());
    return code;
  }

  std::string test(const std::string& name, const std::string& rest = "") {
    const std::string value = scalar();
    const std::string make =
        random_.oneIn(2) ? "ilt r6.x, " + value + ", l(1);" : "and r6.x, " + value + ", l(1);";
    return make + name + (random_.oneIn(2) ? "_z" : "_nz") + " r6.x" + rest + ";";
  }

  std::string leave(const Scope& scope) {
    const uint32_t kind = random_.below(4);
    if (kind == 0 && scope.labels != 0) {
      const std::string label = fmt::format("l{}", random_.below(scope.labels));
      return random_.oneIn(2) ? "call " + label + ";" : test("callc", ", " + label);
    }
    const bool allowed[] = {false, scope.returns, scope.breaks, scope.continues};
    const char* names[] = {"", "ret", "break", "continue"};
    if (!allowed[kind]) return arithmetic();
    return random_.oneIn(6) ? std::string(names[kind]) + ";" : test(std::string(names[kind]) + "c");
  }

  std::string construct(Scope scope) {
    --scope.depth;
    const uint32_t kind = random_.below(3);
    std::string code;
    if (kind == 0) {
      code = test("if");
      code += sequence(scope);
      return code + (random_.oneIn(2) ? "else;" + sequence(scope) : "") + "endif;";
    }
    scope.breaks = true;
    if (kind == 1) {
      code = fmt::format("and r{0}.x, {1}, l(3); loop; breakc_z r{0}.x; iadd r{0}.x, r{0}.x, l(-1);",
                         scope.counter++, scalar());
      scope.continues = true;
      return code + sequence(scope) + "endloop;";
    }
    code = "and r6.x, " + scalar() + ", l(3); switch r6.x;";
    const uint32_t first = random_.below(4), fallback = random_.below(4);
    for (uint32_t i = 0; i < 3; ++i) {
      code += i == fallback ? "default;" : fmt::format("case l({});", (first + i) % 4);
      if (!random_.oneIn(4))
        code +=
            sequence({scope.depth / 2, scope.counter, scope.labels, scope.returns, true, scope.continues});
      if (random_.oneIn(2)) code += "break;";
    }
    return code + "endswitch;";
  }

  std::string sequence(const Scope& scope) {
    std::string code;
    for (uint32_t count = 2 + scope.depth + random_.below(3); count > 0; --count)
      code += scope.depth != 0 && random_.oneIn(3) ? construct(scope)
              : random_.oneIn(3)                   ? leave(scope)
                                                   : arithmetic();
    return code;
  }

  Random& random_;
  std::vector<const OpcodeInfo*> integers_;
};

class RandomShaders : public AdapterTest {
 protected:
  Renderer reference{Adapter::Reference};
};
INSTANTIATE_TEST_SUITE_P(On, RandomShaders, testing::Values(gpuOr(Adapter::Cpu)),
                         testing::PrintToStringParamName());

TEST_P(RandomShaders, EachInstructionAgreesWithTheReferenceOnAwkwardValues) {
  Random random(1);
  for (const OpcodeInfo& row : shader::allOpcodes()) {
    if (row.destinations.empty() || (row.traits & ~shader::kDouble) != 0) continue;
    // Once plainly, into r0 and r1, and once with modifiers and swizzles, into r2 and r3.
    const char result = row.destinations[0];
    const bool narrows = row.has(shader::kDouble) && result != 'd';
    std::string text = "mov r4, l(0); mov r5, l(0); mov r6, l(0); mov r7, l(0);";
    for (const bool plain : {true, false}) {
      text +=
          std::string(row.name) + (!plain && (result == 'f' || result == 'd' || result == 'x') ? "_sat" : "");
      for (size_t i = 0; i < row.destinations.size(); ++i)
        text += fmt::format(" r{}{},", (plain ? 4 : 6) + i,
                            narrows  ? ".yw"
                            : plain  ? ""
                            : i == 0 ? ".zw"
                                     : ".xz");
      for (size_t i = 0; i < row.sources.size(); ++i) {
        const char kind = row.sources[i];
        const char* form = plain || kind == 'u'    ? " r{},"
                           : kind == 'i' || i == 0 ? " -r{}.zwxy,"
                                                   : " |r{}.zwzw|,";
        text += fmt::format(fmt::runtime(form), i);
      }
      text.back() = ';';
    }
    const auto bytecode = computeShader(text + "mov r0, r4; mov r1, r5; mov r2, r6; mov r3, r7;");
    const Words inputs = inputsFor(row, random);
    const Words actual = run(*this, bytecode, inputs);
    const Words expected = run(reference, bytecode, inputs);
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (agrees(row, actual, expected, i)) continue;
      std::string sources;
      for (size_t n = 0; n < 4 * row.sources.size(); ++n)
        sources += fmt::format(" {:x}", inputs[i / kWordsOfThread * kWordsOfThread + n]);
      ADD_FAILURE() << fmt::format("{} gives {:x} in word {}, not {:x}, from{}", row.name, actual[i],
                                   i % kWordsOfThread, expected[i], sources);
      break;
    }
  }
}

TEST_P(RandomShaders, ControlFlowAndIndexingAgreeWithTheReference) {
  // LLVM takes seconds to compile each for a processor.
  const uint32_t seeds = GetParam() == Adapter::Gpu && !onLavapipe() ? 40 : 6;
  for (uint32_t seed = 1; seed <= seeds; ++seed) {
    Random random(seed);
    RandomProgram program(random);
    const std::vector<uint8_t> bytecode = program.bytecode();
    Words inputs(size_t{kThreads} * kWordsOfThread);
    for (uint32_t& word : inputs) word = awkwardInteger(random);
    EXPECT_TRUE(run(*this, bytecode, inputs) == run(reference, bytecode, inputs))
        << seed << ": " << program.text;
  }
}

// §22.4.12, §22.4.13. An element's number times the stride may wrap around to the start of the buffer.
TEST_P(RandomShaders, ElementsFarOutOfRangeReadZeroAndAreNotWritten) {
  const Words inputs(size_t{kThreads} * kWordsOfThread, 7);
  const Words actual =
      run(*this,
          computeShader("ishl r4, l(1), l(26, 28, 30, 31); iadd r4, r4, r15.xxxx;"
                        "ld_structured r0.x, r4.x, l(0), u0; ld_structured r0.y, r4.y, l(0), u0;"
                        "ld_structured r0.z, r4.z, l(0), u0; ld_structured r0.w, r4.w, l(0), u0;"
                        "store_structured u0, r4.y, l(16), l(9); ld_structured r1, r15.x, l(16), u0;"),
          inputs);
  for (size_t i = 0; i < actual.size(); ++i) ASSERT_EQ(actual[i], i % kWordsOfThread < 4 ? 0U : 7U) << i;
}

}  // namespace
}  // namespace weft::test
