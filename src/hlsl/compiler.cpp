// Runs the stages in order: preprocess, parse and check, lower, optimise, emit.
#include "hlsl/compiler.h"

#include "base/error.h"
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
      if (stage != shader::Stage::Vertex && stage != shader::Stage::Pixel) {
        notImplemented({}, fmt::format("{} shaders ({})", shader::stageName(stage), name));
      }
      return {stage, model, name};
    }
  }
  for (const std::string_view other : {"fx_", "lib_", "vs_1", "vs_2", "vs_3", "ps_2", "ps_3"}) {
    if (name.starts_with(other))
      notImplemented({}, fmt::format("the target '{}'; use vs_ or ps_ with 4_0, 4_1, 5_0 or 5_1", name));
  }
  error({}, Code::BadTarget, "unrecognized compiler target '{}'", name);
}

/// Of several overloads, the last.
const Function& findEntry(const Module& module, std::string_view name, std::string_view file) {
  for (auto function = module.functions.rbegin(); function != module.functions.rend(); ++function) {
    if (function->name == name && function->body && !function->owner) return *function;
  }
  error({file}, Code::EntryNotFound, "'{}': entrypoint not found", name);
}

Result compileProgram(const SourceFile& source, const Options& options, Warnings& warnings) {
  const Target target = parseTarget(options.target);
  StringPool pool;
  Module module;
  Parser(preprocess(source, options, pool, warnings), module, pool, warnings).parseUnit();
  const Function& entry = findEntry(module, options.entryPoint, source.name);
  Bindings bindings(module, entry, target);
  Ports ports(entry, target, options.legacySemantics);
  const std::unique_ptr<Graph> graph = lower({module, entry, target, bindings, ports});
  optimise(*graph, module.usesPrecise);
  shader::Program program = emit(*graph, target, bindings, ports);
  if (module.usesPrecise) program.globalFlags &= ~shader::kRefactoringAllowed;
  if (entry.earlyDepthStencil && target.isPixel() && target.model >= Target::k50) {
    program.globalFlags |= shader::kForceEarlyDepthStencil;
  }
  try {
    shader::validate(program);
  } catch (const Error& failure) {
    error(entry.location, Code::LimitExceeded, "{}", failure.what());
  }
  Result result{std::move(program)};
  if (!entry.rootSignature.empty() && target.model >= Target::k50) {
    const Version version = options.rootSignature10 ? Version::V10 : Version::V11;
    result.rootSignature = parseRootSignature(entry.rootSignature, version, entry.rootSignature[0].location);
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
