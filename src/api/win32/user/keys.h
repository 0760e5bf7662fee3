// Windows' names for the keys of a keyboard.
#pragma once

#include <cstdint>

namespace weft::win32 {

struct Key {
  uint8_t code = 0;      ///< The virtual key, with left and right told apart; 0 if Windows has none.
  uint8_t scanCode = 0;  ///< In the PC's set 1.
  bool isExtended = false;
};

/// `usage` and `character` are those of platform::Input. Letters follow the layout, other keys their place.
Key identifyKey(uint32_t usage, uint32_t character);

}  // namespace weft::win32
