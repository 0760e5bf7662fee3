// The contents of each kind of DXBC chunk. Readers check the encoding; validate() checks the meaning.
#pragma once

#include "shader/container.h"
#include "shader/program.h"

namespace weft::shader {

/// SHDR or SHEX: the version, declarations and instructions.
/// `classes` is the IFCE chunk, if there is one.
Program readTokens(ByteSpan data, const Chunk* classes = nullptr);
Chunk writeTokens(const Program& program);
/// Where writeTokens() puts each executable instruction, in bytes from the start of the chunk's data.
std::vector<uint32_t> instructionOffsets(const Program& program);

enum class SignatureKind { Input, Output, PatchConstant };

/// Nothing if the container has no signature of this kind. The stage decides what some fields mean.
std::optional<Signature> readSignature(const std::vector<Chunk>& chunks, SignatureKind kind, Stage stage);
Chunk writeSignature(const Signature& signature, SignatureKind kind, Stage stage, uint8_t majorVersion);

/// RDEF
Reflection readReflection(ByteSpan data);
Chunk writeReflection(const Program& program);

/// Weft's own chunk of source lines.
inline constexpr std::string_view kLinesTag = "WFTL";

/// IFCE
void readClasses(ByteSpan data, Linkage& linkage);
Chunk writeClasses(const Linkage& linkage);

}  // namespace weft::shader
