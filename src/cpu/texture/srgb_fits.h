// The polynomials that stand for the sRGB curves in generated code.
#pragma once

namespace weft::cpu::texture {

// Minimax fits to the curved parts of §3.2.3.7-8, highest power first. Decoding is within 7.2e-6, and
// reaches 1. Encoding takes the fourth root of the linear value, and is within 0.002 of an 8-bit step.
constexpr float kSrgbDecode[] = {0.0932938203F, -0.385213579F, 0.691104041F,  -0.763526145F,
                                 0.84057029F,   0.4877362F,    0.0351859584F, 0.000856605336F};
constexpr float kSrgbEncode[] = {-0.068147358F, 0.289533164F, -0.577482912F,
                                 1.25540451F,   0.162026243F, -0.0613402143F};

/// Decoding is a straight line up to this value.
constexpr float kSrgbKnee = 0.04045F;
constexpr float kSrgbSlope = 12.92F;

}  // namespace weft::cpu::texture
