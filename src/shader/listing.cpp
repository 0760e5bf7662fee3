// Spells declarations and instructions as FXC does.
#include "shader/listing.h"

#include <bit>
#include <cctype>
#include <cmath>
#include <span>
#include <utility>

#include "base/error.h"
#include "shader/primitives.h"
#include "shader/registers.h"
#include "shader/statements.h"

namespace weft::shader {
namespace {

using namespace token;
using Names = std::initializer_list<std::string_view>;

constexpr std::string_view kComponentNames = "xyzw";

std::string nameOf(uint32_t value, Names names) {
  return value < names.size() ? std::string(names.begin()[value]) : std::to_string(value);
}

std::string flagNames(uint32_t flags, Names names, std::string_view separator) {
  std::string text;
  for (uint32_t bit = 0; bit < names.size(); ++bit) {
    if (flags >> bit & 1) text += std::string(text.empty() ? "" : separator) + nameOf(bit, names);
  }
  return text;
}

std::string dimensionName(uint32_t dimension) {
  return nameOf(dimension, {"unknown", "buffer", "texture1d", "texture2d", "texture2dms", "texture3d",
                            "texturecube", "texture1darray", "texture2darray", "texture2dmsarray",
                            "texturecubearray", "raw_buffer", "structured_buffer"});
}

std::string returnTypeNames(uint32_t packed) {
  std::string text;
  for (uint32_t c = 0; c < 4; ++c) {
    text += (c == 0 ? "(" : ",") +
            nameOf(kReturnType[c].get(packed), {"none", "unorm", "snorm", "sint", "uint", "float", "mixed",
                                                "double", "<continued>", "<unused>"});
  }
  return text + ")";
}

std::string systemValueName(uint32_t value) {
  return nameOf(value, {"undefined",
                        "position",
                        "clip_distance",
                        "cull_distance",
                        "rendertarget_array_index",
                        "viewport_array_index",
                        "vertex_id",
                        "primitive_id",
                        "instance_id",
                        "is_front_face",
                        "sampleIndex",
                        "finalQuadUeq0EdgeTessFactor",
                        "finalQuadVeq0EdgeTessFactor",
                        "finalQuadUeq1EdgeTessFactor",
                        "finalQuadVeq1EdgeTessFactor",
                        "finalQuadUInsideTessFactor",
                        "finalQuadVInsideTessFactor",
                        "finalTriUeq0EdgeTessFactor",
                        "finalTriVeq0EdgeTessFactor",
                        "finalTriWeq0EdgeTessFactor",
                        "finalTriInsideTessFactor",
                        "finalLineDetailTessFactor",
                        "finalLineDensityTessFactor"});
}

/// `kind` is an operand letter of the opcode table, or h for hexadecimal.
std::string number(uint32_t bits, char kind) {
  constexpr int32_t kLargestDecimal = 10000;
  const auto real = std::bit_cast<float>(bits);
  const auto integer = static_cast<int32_t>(bits);
  if (kind == 'f' || (kind == 'x' && (std::isnormal(real) || integer == INT32_MIN))) {
    // FXC rounds halves away from zero.
    constexpr float kWholeFrom = 0x1p23F;
    return fmt::format("{:.6f}",
                       std::abs(real) < kWholeFrom ? std::nextafter(double{real}, 2.0 * real) : real);
  }
  if (kind != 'h' && integer >= -kLargestDecimal && integer <= kLargestDecimal)
    return std::to_string(integer);
  return fmt::format("{:#010x}", bits);
}

std::string immediate(const Operand& operand, char kind) {
  const bool isScalar = operand.selection == Selection::Scalar;
  if (operand.type == RegisterType::Immediate64 && kind != 'h') {
    const auto values = std::bit_cast<std::array<double, 2>>(operand.value);
    return isScalar ? fmt::format("d({:.6f}l)", values[0])
                    : fmt::format("d({:.6f}l, {:.6f}l)", values[0], values[1]);
  }
  const bool isDouble = operand.type == RegisterType::Immediate64;
  std::string text = (isDouble ? "d(" : "l(") + number(operand.value[0], kind);
  for (int c = 1; c < (isScalar ? 1 + isDouble : 4); ++c)
    text += (kind == 'x' ? "," : ", ") + number(operand.value[c], kind);
  return text + ")";
}

std::string components(const Operand& operand) {
  std::string text;
  for (uint32_t c = 0; c < 4; ++c) {
    if (operand.selection == Selection::Mask && operand.writes(c)) text += kComponentNames[c];
    if (operand.selection == Selection::Swizzle || (operand.selection == Selection::Select && c == 0)) {
      text += kComponentNames.at(operand.swizzle[c]);
    }
  }
  return text.empty() ? text : "." + text;
}

std::string registerName(RegisterType type, ListingStyle style) {
  std::string name(info(type).name);
  if (style.capitalRanges &&
      (info(type).role == RegisterInfo::Role::Binding || type == RegisterType::ConstantBuffer)) {
    for (char& letter : name) letter = static_cast<char>(std::toupper(letter));
  }
  return name;
}

std::string spell(const Operand& operand, ListingStyle style = {}, char kind = 'x') {
  std::string text;
  if (operand.type == RegisterType::Immediate32 || operand.type == RegisterType::Immediate64) {
    text = immediate(operand, style.hexLiterals ? 'h' : kind);
  } else {
    const RegisterInfo& row = info(operand.type);
    const bool bracketsFirst = operand.type == RegisterType::ImmediateConstantBuffer ||
                               operand.type == RegisterType::ThisPointer ||
                               (row.role == RegisterInfo::Role::Input && operand.indexCount == 2);
    text = registerName(operand.type, style);
    for (uint32_t i = 0; i < operand.indexCount; ++i) {
      const Index& index = operand.index[i];
      if (index.relative) {
        text += fmt::format("[{} + {}]", spell(*index.relative, style), static_cast<int32_t>(index.offset));
      } else {
        text += i == 0 && !bracketsFirst ? std::to_string(index.offset) : fmt::format("[{}]", index.offset);
      }
    }
    text += components(operand);
  }
  if (operand.absolute) text = "|" + text + "|";
  if (operand.minPrecision != 0) {
    text += " {" + nameOf(operand.minPrecision, {"", "min16f", "min2_8f", "", "min16i", "min16u"}) + "}";
  }
  if (operand.nonUniform) text += " { nonuniform }";
  return operand.negate ? "-" + text : text;
}

std::string mnemonic(const Program& program, const Instruction& instruction) {
  const OpcodeInfo& row = info(instruction.opcode);
  std::string text(row.name);
  std::string arguments;
  if (const auto& offset = instruction.texelOffset; offset != std::array<int8_t, 3>{}) {
    text += "_aoffimmi";
    arguments = fmt::format("({},{},{})", offset[0], offset[1], offset[2]);
  }
  if (const std::optional<ResourceDeclaration> resource = repeatedResource(program, instruction)) {
    text += "_indexable";
    arguments += fmt::format("({}{}){}", dimensionName(static_cast<uint32_t>(resource->dimension)),
                             resource->stride != 0 ? fmt::format(", stride={}", resource->stride) : "",
                             returnTypeNames(packTypes(resource->returnType)));
  }
  text += arguments + nameOf(static_cast<uint32_t>(instruction.infoType), {"", "_rcpFloat", "_uint"});
  for (uint32_t bit = 4; bit-- > 0;) {
    if (instruction.syncFlags >> bit & 1) text += nameOf(bit, {"_t", "_g", "_ugroup", "_uglobal"});
  }
  if (row.has(kTests)) text += instruction.testNonZero ? "_nz" : "_z";
  if (instruction.saturate) text += "_sat";
  if (instruction.preciseMask == kMaskAll) return text + " [precise]";
  if (instruction.preciseMask != 0)
    text += " [precise(" + flagNames(instruction.preciseMask, {"x", "y", "z", "w"}, "") + ")]";
  return text;
}

std::string immediateConstants(std::span<const uint32_t> words) {
  std::string text = "dcl_immediateConstantBuffer {";
  for (size_t i = 0; i < words.size(); i += 4) {
    text += fmt::format("{}{{ {}, {}, {}, {}}}", i == 0 ? " " : ",\n                              ",
                        number(words[i], 'x'), number(words[i + 1], 'x'), number(words[i + 2], 'x'),
                        number(words[i + 3], 'x'));
  }
  return text + " }";
}

std::optional<std::string> binding(const Program& program, const Statement& statement, ListingStyle style) {
  if (!statement.operand) return std::nullopt;
  const Operand& operand = *statement.operand;
  std::string name = operand.type == RegisterType::ConstantBuffer ? "CB" : registerName(operand.type, style);
  name += std::to_string(operand.reg());
  std::string space;
  if (program.isAtLeast(5, 1) && operand.indexCount == 3) {
    const uint32_t last = operand.index[2].offset;
    name += fmt::format("[{}:{}]", operand.index[1].offset,
                        last == Binding::kUnbounded ? "*" : std::to_string(last));
    space = fmt::format(", space={}", statement.words.back());
  }
  const uint32_t controls = statement.controls;
  const uint32_t first = statement.words.empty() ? 0 : statement.words[0];
  const std::string dimension = dimensionName(kDimension.get(controls));
  const std::string flags = std::string(kGloballyCoherent.get(controls) ? "_glc" : "") +
                            (kRasterizerOrdered.get(controls) ? "_rov" : "") +
                            (kHasCounter.get(controls) ? "_opc" : "");
  switch (statement.kind) {
    case Declaration::ConstantBuffer:
      return fmt::format("dcl_constantbuffer {}[{}], {}Indexed{}", name,
                         space.empty() ? operand.index[1].offset : first,
                         kDynamicallyIndexed.get(controls) ? "dynamic" : "immediate", space);
    case Declaration::Sampler:
      return fmt::format("dcl_sampler {}, mode_{}{}", name,
                         nameOf(kMode.get(controls), {"default", "comparison", "mono"}), space);
    case Declaration::Resource: {
      const bool multisampled = dimension.starts_with("texture2dms");
      return fmt::format("dcl_resource_{}{} {} {}{}", dimension,
                         multisampled ? fmt::format("({})", kSampleCount.get(controls)) : "",
                         returnTypeNames(first), name, space);
    }
    case Declaration::ResourceRaw: return fmt::format("dcl_resource_raw {}{}", name, space);
    case Declaration::ResourceStructured:
      return fmt::format("dcl_resource_structured {}, {}{}", name, first, space);
    case Declaration::UnorderedTyped:
      return fmt::format("dcl_uav_typed_{}{} {} {}{}", dimension, flags, returnTypeNames(first), name, space);
    case Declaration::UnorderedRaw: return fmt::format("dcl_uav_raw{} {}{}", flags, name, space);
    case Declaration::UnorderedStructured:
      return fmt::format("dcl_uav_structured{} {}, {}{}", flags, name, first, space);
    default: return std::nullopt;
  }
}

std::string inputOrOutput(const Statement& statement) {
  const uint32_t form = static_cast<uint32_t>(statement.kind) - static_cast<uint32_t>(Declaration::Input);
  return fmt::format(
      "dcl_{}{} {}{}{}", nameOf(form / 3, {"input", "input_ps", "output"}),
      nameOf(form % 3, {"", "_sgv", "_siv"}),
      nameOf(kMode.get(statement.controls),
             {"", "constant ", "linear ", "linear centroid ", "linear noperspective ",
              "linear noperspective centroid ", "linear sample ", "linear noperspective sample "}),
      spell(*statement.operand), statement.words.empty() ? "" : ", " + systemValueName(statement.words[0]));
}

/// Declarations whose argument is in the opcode token.
std::optional<std::string> setting(const Statement& statement) {
  const uint32_t value = kControls.get(statement.controls);
  switch (statement.kind) {
    case Declaration::GlobalFlags:
      return "dcl_globalFlags " +
             flagNames(value,
                       {"refactoringAllowed", "enableDoublePrecisionFloatOps", "forceEarlyDepthStencil",
                        "enableRawAndStructuredBuffers", "skipOptimization", "enableMinimumPrecision",
                        "enable11_1DoubleExtensions", "enable11_1ShaderExtensions", "allResourcesBound"},
                       " | ");
    case Declaration::InputPrimitive:
      if (value >= kFirstPatch) return fmt::format("dcl_inputprimitive patch{}", value - kFirstPatch + 1);
      return "dcl_inputprimitive " +
             nameOf(value, {"", "point", "line", "triangle", "", "", "lineadj", "triangleadj"});
    case Declaration::OutputTopology:
      return "dcl_outputtopology " +
             nameOf(value, {"", "pointlist", "linelist", "linestrip", "trianglelist", "trianglestrip"});
    case Declaration::InputControlPoints: return fmt::format("dcl_input_control_point_count {}", value);
    case Declaration::OutputControlPoints: return fmt::format("dcl_output_control_point_count {}", value);
    case Declaration::TessellatorDomain:
      return "dcl_tessellator_domain domain_" + nameOf(value, {"", "isoline", "tri", "quad"});
    case Declaration::TessellatorPartitioning:
      return "dcl_tessellator_partitioning partitioning_" +
             nameOf(value, {"", "integer", "pow2", "fractional_odd", "fractional_even"});
    case Declaration::TessellatorOutput:
      return "dcl_tessellator_output_primitive output_" +
             nameOf(value, {"", "point", "line", "triangle_cw", "triangle_ccw"});
    default: return std::nullopt;
  }
}

std::string idList(std::string_view prefix, std::span<const uint32_t> ids) {
  std::string text;
  for (const uint32_t id : ids) text += fmt::format("{}{}{}", text.empty() ? "" : ", ", prefix, id);
  return "{" + text + "}";
}

std::string declaration(const Program& program, const Statement& statement, ListingStyle style) {
  if (auto text = binding(program, statement, style)) return *text;
  if (auto text = setting(statement)) return *text;
  const std::vector<uint32_t>& words = statement.words;
  std::string arguments = statement.operand ? spell(*statement.operand) : "";
  for (const uint32_t word : words) arguments += (arguments.empty() ? "" : ", ") + std::to_string(word);
  switch (statement.kind) {
    case Declaration::CustomData: return immediateConstants(words);
    case Declaration::IndexRange:
      return fmt::format("dcl_indexrange {} {}", spell(*statement.operand), words[0]);
    case Declaration::IndexableTemp:
      return fmt::format("dcl_indexableTemp x{}[{}], {}", words[0], words[1], words[2]);
    case Declaration::MaxTessFactor: return "dcl_hs_max_tessfactor l(" + number(words[0], 'f') + ")";
    case Declaration::FunctionBody: return "dcl_function_body fb" + arguments;
    case Declaration::FunctionTable:
      return fmt::format("dcl_function_table ft{} = {}", words[0], idList("fb", std::span(words).subspan(2)));
    case Declaration::Interface:
      return fmt::format("dcl_interface{} fp{}[{}][{}] = {}",
                         statement.controls != 0 ? "_dynamicindexed" : "", words[0],
                         kInterfaceCount.get(words[2]), words[1], idList("ft", std::span(words).subspan(3)));
    case Declaration::Temps: return "dcl_temps " + arguments;
    case Declaration::MaxOutputVertices: return "dcl_maxout " + arguments;
    case Declaration::GeometryInstances: return "dcl_gsinstances " + arguments;
    case Declaration::Stream: return "dcl_stream " + arguments;
    case Declaration::ForkInstances: return "dcl_hs_fork_phase_instance_count " + arguments;
    case Declaration::JoinInstances: return "dcl_hs_join_phase_instance_count " + arguments;
    case Declaration::ThreadGroup: return "dcl_thread_group " + arguments;
    case Declaration::SharedRaw: return "dcl_tgsm_raw " + arguments;
    case Declaration::SharedStructured: return "dcl_tgsm_structured " + arguments;
    case Declaration::HullDeclarations: return "hs_decls";
    case Declaration::ControlPointPhase: return "hs_control_point_phase";
    case Declaration::ForkPhase: return "hs_fork_phase";
    case Declaration::JoinPhase: return "hs_join_phase";
    default: return inputOrOutput(statement);
  }
}

std::string spell(const Program& program, const Instruction& instruction, ListingStyle style) {
  const OpcodeInfo& row = info(instruction.opcode);
  std::string text = mnemonic(program, instruction);
  const char* separator = " ";
  for (const Operand& operand : instruction.dst)
    text += std::exchange(separator, ", ") + spell(operand, style);
  for (size_t i = 0; i < instruction.src.size(); ++i) {
    const char kind = i < row.sources.size() ? row.sources[i] : 'u';
    text += std::exchange(separator, ", ") + spell(instruction.src[i], style, kind);
  }
  return text;
}

}  // namespace

std::string listing(const Program& program, const Instruction& instruction) {
  return spell(program, instruction, {});
}

std::vector<ListingLine> listingLines(const Program& program, ListingStyle style) {
  style.capitalRanges &= program.isAtLeast(5, 1);
  std::vector<ListingLine> lines = {
      {fmt::format("{}_{}_{}", stagePrefix(program.stage), program.majorVersion, program.minorVersion)}};
  size_t depth = 0;
  for (const Statement& statement : statements(program)) {
    if (!statement.instruction) {
      lines.push_back({declaration(program, statement, style)});
      continue;
    }
    using enum Opcode;
    const Opcode opcode = statement.instruction->opcode;
    if (depth != 0 && (opcode == Else || opcode == EndIf || opcode == EndLoop || opcode == EndSwitch))
      --depth;
    lines.push_back(
        {std::string(2 * depth, ' ') + spell(program, *statement.instruction, style), statement.instruction});
    if (opcode == If || opcode == Else || opcode == Loop || opcode == Switch) ++depth;
  }
  return lines;
}

std::string listing(const Program& program) {
  std::string text;
  for (const ListingLine& line : listingLines(program, {})) text += line.text + "\n";
  return text;
}

}  // namespace weft::shader
