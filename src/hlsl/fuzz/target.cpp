// Any text through the whole compiler. It must give a located error, or bytecode that the reader accepts.
#include <algorithm>

#include "base/error.h"
#include "base/testing/fuzz.h"
#include "hlsl/flags.h"
#include "hlsl/fuzz/input.h"
#include "hlsl/preprocess_text.h"
#include "shader/dxbc.h"
#include "shader/root_signature.h"

namespace weft::hlsl::fuzzing {
namespace {

constexpr uint64_t kSteps = kMaxSteps / 100;

class Files final : public IncludeHandler {
 public:
  explicit Files(std::string_view text) {
    for (size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
      end = text.find(kNextFile);
      all.push_back({std::to_string(all.size()), std::string(text.substr(0, end))});
    }
  }

  std::optional<SourceFile> open(const std::string& name, bool /*system*/,
                                 const SourceFile& /*parent*/) override {
    const auto found = std::ranges::find(all, name, &SourceFile::name);
    if (found == all.end()) return std::nullopt;
    ++openCount;
    return *found;
  }
  void close(const SourceFile& /*file*/) noexcept override { --openCount; }

  std::vector<SourceFile> all;
  int openCount = 0;
};

uint32_t compileFlags(uint8_t flags) {
  const auto when = [&](Flag flag, uint32_t bits) { return (flags & flag) != 0 ? bits : 0; };
  const uint32_t avoid = when(kAvoidBranches, kFlagAvoidFlowControl);
  return when(kRowMajor, kFlagRowMajor) | when(kLegacy, kFlagBackwardsCompatible) |
         when(kStrict, kFlagStrict | kFlagWarningsAreErrors) | when(kIeee, kFlagIeeeStrict) |
         (avoid != 0 ? avoid : when(kPreferBranches, kFlagPreferFlowControl)) |
         when(kSeldomUsed, kFlagSkipOptimisation | kFlagAllResourcesBound);
}

void checkRefusal(const std::string& messages) {
  const bool named = !messages.starts_with("error") && messages.find("error X") != std::string::npos;
  if (!named || messages.find("error X8000: Weft") != std::string::npos)
    fail(ErrorCode::Internal, "The compiler refused a source with \"{}\".", messages);
}

bool run(std::string_view input) {
  if (input.size() < kHeaderBytes) return false;
  const auto flags = static_cast<uint8_t>(input[1]);
  Files files(input.substr(kHeaderBytes));
  const Options options{.target = std::string(kTargets[static_cast<uint8_t>(input[0]) % std::size(kTargets)]),
                        .defines = {{"GIVEN(x)", "(x + 1)"}},
                        .includes = &files,
                        .steps = kSteps};
  if ((flags & kPreprocess) != 0) preprocessToText(files.all[0], options);
  const Compiled compiled = compileWithFlags(files.all[0], options, compileFlags(flags),
                                             (flags & kSeldomUsed) != 0 ? kMoreFlagRootSignature10 : 0);
  if (files.openCount != 0) fail(ErrorCode::Internal, "{} included files are left open.", files.openCount);
  if (compiled.bytecode.empty()) {
    checkRefusal(compiled.messages);
  } else if (options.target.starts_with("rootsig")) {
    shader::readRootSignature(compiled.bytecode);
  } else {
    shader::readLinkableDxbc(compiled.bytecode);
  }
  return !compiled.bytecode.empty();
}

}  // namespace
}  // namespace weft::hlsl::fuzzing

std::vector<weft::fuzz::Input> weft::fuzz::seeds() {
  std::vector<Input> inputs;
  for (const std::string& seed : hlsl::fuzzing::seedInputs()) {
    const auto bytes = std::as_bytes(std::span(seed));
    inputs.emplace_back(bytes.begin(), bytes.end());
  }
  return inputs;
}

bool weft::fuzz::consume(std::span<const std::byte> input) {
  return hlsl::fuzzing::run({reinterpret_cast<const char*>(input.data()), input.size()});
}

// Only a program that has libFuzzer defines this, or calls the next.
extern "C" [[gnu::weak]] size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most);

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  using namespace weft::hlsl::fuzzing;
  std::mt19937 random(seed);
  if (size <= kHeaderBytes || random() % 8 == 0) return LLVMFuzzerMutate(data, size, most);
  if (random() % 16 == 0) {
    // Neighbouring targets are mostly other models of the same stage.
    data[0] = (data[0] + std::size(kTargets) + random() % 5 - 2) % std::size(kTargets);
    data[1] ^= 1U << random() % 8;
    return size;
  }
  const std::string source = mutate({data + kHeaderBytes, data + size}, random);
  size = std::min(source.size(), most - kHeaderBytes);
  std::copy_n(source.begin(), size, data + kHeaderBytes);
  return kHeaderBytes + size;
}
