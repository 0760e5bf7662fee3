// Programs as assembly text, in the notation of Microsoft's compiler.
#pragma once

#include <string>

#include "shader/program.h"

namespace weft::shader {

/// The profile, the declarations and the indented instructions, one to a line.
std::string listing(const Program& program);

struct ListingStyle {
  bool hexLiterals = false;
  /// Model 5.1's bindings are T0[3] and CB0[0][1], which tells ids from registers.
  bool capitalRanges = false;
};

struct ListingLine {
  std::string text;
  const Instruction* instruction = nullptr;  ///< Null for the profile and declarations.
};

/// The lines of listing(), without their ends.
std::vector<ListingLine> listingLines(const Program& program, ListingStyle style);

/// One instruction of `program`, such as "mad_sat r0.xy, v1.xyxx, cb0[2].xyxx, -r1.xxxx".
std::string listing(const Program& program, const Instruction& instruction);

}  // namespace weft::shader
