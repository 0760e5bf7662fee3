// Runs the stages in order: preprocess, parse and check, lower, optimise, emit.
#include "hlsl/compiler.h"

#include <algorithm>

#include "base/error.h"
#include "base/float_guard.h"
#include "hlsl/budget.h"
#include "hlsl/emit.h"
#include "hlsl/lower.h"
#include "hlsl/optimise.h"
#include "hlsl/parse_root_signature.h"
#include "hlsl/parser.h"
#include "hlsl/preprocessor.h"
#include "shader/dxbc.h"
#include "shader/validate.h"

namespace weft::hlsl {
namespace {

using Version = shader::RootSignatureVersion;

Target parseTarget(const std::string& name) {
  constexpr std::pair<std::string_view, Target::Model> kModels[] = {{"_4_0_level_9_0", Target::k40},
                                                                    {"_4_0_level_9_1", Target::k40},
                                                                    {"_4_0_level_9_3", Target::k40},
                                                                    {"_4_0", Target::k40},
                                                                    {"_4_1", Target::k41},
                                                                    {"_5_0", Target::k50},
                                                                    {"_5_1", Target::k51}};
  for (size_t i = 0; i < shader::kStageCount; ++i) {
    const auto stage = static_cast<shader::Stage>(i);
    for (const auto& [suffix, model] : kModels) {
      if (name != shader::stagePrefix(stage) + std::string(suffix)) continue;
      const bool tessellates = stage == shader::Stage::Hull || stage == shader::Stage::Domain;
      const bool inLevel9 = stage == shader::Stage::Vertex || stage == shader::Stage::Pixel;
      if (tessellates ? model >= Target::k50 : inLevel9 || suffix.find("level") == std::string_view::npos)
        return {stage, model, name};
    }
  }
  for (const std::string_view other : {"fx_", "lib_", "vs_1", "vs_2", "vs_3", "ps_2", "ps_3"}) {
    if (name.starts_with(other))
      notImplemented({}, fmt::format("the target '{}'; use shader model 4_0, 4_1, 5_0 or 5_1", name));
  }
  error({}, Code::BadTarget, "unrecognized compiler target '{}'", name);
}

uint32_t globalFlags(const shader::Program& program, const Function& entry, const Target& target,
                     const Options& options, bool precise) {
  uint32_t flags = program.globalFlags;
  if ((target.model >= Target::k41 || target.isCompute() || program.globalFlags != 0) && !precise)
    flags |= shader::kRefactoringAllowed;
  if (target.model < Target::k50) return flags;
  if (entry.findAttribute("earlydepthstencil") && target.isPixel()) flags |= shader::kForceEarlyDepthStencil;
  if (options.skipOptimisation) flags |= shader::kSkipOptimization;
  if (options.allResourcesBound && target.hasRanges()) flags |= shader::kAllResourcesBound;
  return flags;
}

/// Whether a control point phase only copies each point to the same registers, as happens without one.
bool passesThrough(const Routine& routine, const shader::TessellationLayout& layout) {
  const Graph& graph = *routine.graph;
  const Ports& ports = routine.ports;
  const auto isPoint = [](const Port& port) { return port.vertices != 0; };
  if (layout.inputControlPoints != layout.outputControlPoints ||
      std::ranges::count_if(ports.inputs, isPoint) != std::ssize(ports.outputs)) {
    return false;
  }
  const auto copies = [&](const Port& output, ValueId value, uint32_t part) {
    const Instr* load = graph[value].def;
    if (!load || load->kind != Instr::Kind::LoadInput || load->offset != 0 || graph[value].part != part)
      return false;
    const Value& index = graph[load->sources[0].values[0]];
    const shader::SignatureElement& input = ports.inputs[load->id].element;
    return index.kind == Value::Kind::Input &&
           ports.inputs[index.id].registerType == shader::RegisterType::OutputControlPointId &&
           input.reg == output.element.reg && input.mask == output.element.mask;
  };
  return std::ranges::all_of(graph.root().instrs, [&](const Instr* instr) {
    if (instr->kind != Instr::Kind::Output) return instr->kind == Instr::Kind::LoadInput;
    for (size_t i = 0; i < instr->parts.size(); ++i) {
      if (!copies(ports.outputs[instr->id], instr->sources[0].values[i], instr->parts[i])) return false;
    }
    return true;
  });
}

void emitHullPhases(std::vector<Routine>& routines, const Bindings& bindings, shader::Program& program) {
  using Phase = shader::HullPhase;
  if (passesThrough(routines[0], program.tessellation) || program.tessellation.outputControlPoints == 0) {
    shader::Body unused;
    routines[0].ports.declare(program, unused);
  } else {
    emit(routines[0], bindings, program, program.hullPhases.emplace_back());
  }
  program.hullPhases.emplace_back().kind = Phase::Kind::Fork;
  emit(routines[1], bindings, program, program.hullPhases.back());
}

shader::Program generate(const Module& module, const Function& entry, const Target& target,
                         const Options& options) {
  const StageLayout layout = readStageLayout(module, entry, target);
  const bool precise = module.usesPrecise || options.ieeeStrictness;
  Bindings bindings(module, entry, target);
  std::vector<Routine> routines;
  const auto add = [&](const Function& function, Ports ports) {
    Routine& routine = routines.emplace_back(Routine{std::move(ports), function.location});
    routine.graph = lower({module, function, target, bindings, routine.ports, layout});
    optimise(*routine.graph, precise);
    noteUses(routine, target, bindings);
  };
  add(entry, Ports(entry, target, layout));
  if (layout.patchFunction) add(*layout.patchFunction, Ports(routines[0].ports, target, layout));

  shader::Program program;
  program.stage = target.stage;
  program.majorVersion = target.model / 10;
  program.minorVersion = target.model % 10;
  program.tessellation = layout.tessellation;
  program.geometry = layout.geometry;
  program.threadGroupSize = layout.threadGroupSize;
  bindings.assignRegisters(routines[0].ports.renderTargetCount());
  bindings.declare(program);
  program.globalFlags = globalFlags(program, entry, target, options, precise);
  if (layout.patchFunction) {
    emitHullPhases(routines, bindings, program);
  } else {
    program.linkage = bindings.link(emit(routines[0], bindings, program, program));
  }
  return program;
}

Result compileProgram(const SourceFile& source, const Options& options, Warnings& warnings) {
  Target target = parseTarget(options.target);
  target.legacy = options.legacySemantics;
  StringPool pool;
  Module module;
  Parser(preprocess(source, options, pool, warnings), module, options, pool, warnings).parseUnit();
  const Function& entry = findEntry(module, options.entryPoint, {source.name});
  shader::Program program = generate(module, entry, target, options);
  try {
    shader::validate(program);
  } catch (const Error& failure) {
    error(entry.location, Code::InvalidBytecode, "Weft has made invalid bytecode of this shader. {}",
          failure.what());
  }
  Result result{std::move(program)};
  const Attribute* signature = entry.findAttribute("rootsignature");
  if (signature && target.model >= Target::k50) {
    if (signature->strings.empty())
      error(signature->location, Code::BadRootSignature, "[RootSignature] needs a string");
    const Version version = options.rootSignature10 ? Version::V10 : Version::V11;
    result.rootSignature = parseRootSignature(signature->strings, version, signature->strings[0].location);
  }
  return result;
}

Result compileRootSignature(const SourceFile& source, const Options& options, Warnings& warnings) {
  StringPool pool;
  const std::vector<Token> strings = expandMacro(options.entryPoint, source, options, pool, warnings);
  const Version version = options.target == "rootsig_1_0" ? Version::V10 : Version::V11;
  return {.rootSignature = parseRootSignature(strings, version, {source.name})};
}

}  // namespace

Result compile(const SourceFile& source, const Options& options) {
  const FloatGuard floats;
  const Budget budget(options.steps, source.name);
  Warnings warnings;
  try {
    const bool onlySignature = options.target == "rootsig_1_0" || options.target == "rootsig_1_1";
    Result result = (onlySignature ? compileRootSignature : compileProgram)(source, options, warnings);
    if (options.warningsAreErrors && !warnings.text().empty()) {
      error({source.name}, Code::WarningsAreErrors, "warnings are treated as errors");
    }
    result.messages = warnings.text();
    return result;
  } catch (const CompileError& failure) {
    return {std::nullopt, warnings.text() + failure.what(), failure.code() == Code::NotImplemented};
  }
}

std::vector<uint8_t> bytecodeOf(const Result& result) {
  if (!result.program) return shader::writeRootSignature(result.rootSignature.value());
  const std::vector<uint8_t> bytecode = shader::writeDxbc(*result.program);
  return result.rootSignature ? shader::embedRootSignature(bytecode, *result.rootSignature) : bytecode;
}

}  // namespace weft::hlsl
