// A command line in the syntax of Microsoft's fxc.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "hlsl/options.h"

namespace weft::compile {

struct Request {
  using Text = std::optional<std::string>;

  std::string input;
  Text target, entryPoint, variableName, rootSignatureVersion;
  std::vector<hlsl::Define> defines;
  std::vector<std::string> includeFolders;

  uint32_t compileFlags = 0;
  uint32_t disassemblyFlags = 0;
  uint32_t stripFlags = 0;
  enum Mode : uint32_t { kFromBytecode = 1, kExtractRootSignature = 2, kShowIncludes = 4, kHelp = 8 };
  uint32_t modes = 0;

  // Files to read.
  Text rootSignatureToSet, rootSignatureToVerify, privateDataToSet;
  // Files to write.
  Text object, header, listing, hexListing, errors, debugInfo, preprocessed, privateData;
};

/// Reads response files. Throws cli::UsageError.
Request parseRequest(std::span<const std::string> words);

/// The table of options, for the help.
std::string optionsHelp();

}  // namespace weft::compile
