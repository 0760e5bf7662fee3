// The contents of each kind of DXBC chunk. Readers check the encoding; validate() checks the meaning.
#pragma once

#include "shader/container.h"
#include "shader/program.h"

namespace weft::shader {

/// SHDR or SHEX: the version, declarations and instructions.
Program readTokens(ByteSpan data);
Chunk writeTokens(const Program& program);

enum class SignatureKind { Input, Output, PatchConstant };

/// Nothing if the container has no signature of this kind. The stage decides what some fields mean.
std::optional<Signature> readSignature(const std::vector<Chunk>& chunks, SignatureKind kind, Stage stage);
Chunk writeSignature(const Signature& signature, SignatureKind kind, Stage stage, uint8_t majorVersion);

/// RDEF
Reflection readReflection(ByteSpan data);
Chunk writeReflection(const Program& program);

/// STAT, which follows from the instructions and so is never read.
Chunk writeStatistics(const Program& program);

}  // namespace weft::shader
