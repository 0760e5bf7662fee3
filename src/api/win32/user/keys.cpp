// Maps the keyboard page of the USB HID Usage Tables to virtual keys and scan codes.
#include "api/win32/user/keys.h"

#include <windows.h>

#include <iterator>

namespace weft::win32 {
namespace {

constexpr uint32_t kFirstKeyUsage = 0x04;
constexpr uint32_t kFirstModifierUsage = 0xE0;

// clang-format off
constexpr Key kKeys[] = {
    {'A', 0x1E}, {'B', 0x30}, {'C', 0x2E}, {'D', 0x20}, {'E', 0x12}, {'F', 0x21}, {'G', 0x22}, {'H', 0x23},
    {'I', 0x17}, {'J', 0x24}, {'K', 0x25}, {'L', 0x26}, {'M', 0x32}, {'N', 0x31}, {'O', 0x18}, {'P', 0x19},
    {'Q', 0x10}, {'R', 0x13}, {'S', 0x1F}, {'T', 0x14}, {'U', 0x16}, {'V', 0x2F}, {'W', 0x11}, {'X', 0x2D},
    {'Y', 0x15}, {'Z', 0x2C}, {'1', 0x02}, {'2', 0x03}, {'3', 0x04}, {'4', 0x05}, {'5', 0x06}, {'6', 0x07},
    {'7', 0x08}, {'8', 0x09}, {'9', 0x0A}, {'0', 0x0B}, {VK_RETURN, 0x1C}, {VK_ESCAPE, 0x01},
    {VK_BACK, 0x0E}, {VK_TAB, 0x0F}, {VK_SPACE, 0x39}, {VK_OEM_MINUS, 0x0C}, {VK_OEM_PLUS, 0x0D},
    {VK_OEM_4, 0x1A}, {VK_OEM_6, 0x1B}, {VK_OEM_5, 0x2B}, {VK_OEM_5, 0x2B}, {VK_OEM_1, 0x27},
    {VK_OEM_7, 0x28}, {VK_OEM_3, 0x29}, {VK_OEM_COMMA, 0x33}, {VK_OEM_PERIOD, 0x34}, {VK_OEM_2, 0x35},
    {VK_CAPITAL, 0x3A}, {VK_F1, 0x3B}, {VK_F2, 0x3C}, {VK_F3, 0x3D}, {VK_F4, 0x3E}, {VK_F5, 0x3F},
    {VK_F6, 0x40}, {VK_F7, 0x41}, {VK_F8, 0x42}, {VK_F9, 0x43}, {VK_F10, 0x44}, {VK_F11, 0x57},
    {VK_F12, 0x58}, {VK_SNAPSHOT, 0x37, true}, {VK_SCROLL, 0x46}, {VK_PAUSE, 0x45}, {VK_INSERT, 0x52, true},
    {VK_HOME, 0x47, true}, {VK_PRIOR, 0x49, true}, {VK_DELETE, 0x53, true}, {VK_END, 0x4F, true},
    {VK_NEXT, 0x51, true}, {VK_RIGHT, 0x4D, true}, {VK_LEFT, 0x4B, true}, {VK_DOWN, 0x50, true},
    {VK_UP, 0x48, true}, {VK_NUMLOCK, 0x45, true}, {VK_DIVIDE, 0x35, true}, {VK_MULTIPLY, 0x37},
    {VK_SUBTRACT, 0x4A}, {VK_ADD, 0x4E}, {VK_RETURN, 0x1C, true}, {VK_NUMPAD1, 0x4F}, {VK_NUMPAD2, 0x50},
    {VK_NUMPAD3, 0x51}, {VK_NUMPAD4, 0x4B}, {VK_NUMPAD5, 0x4C}, {VK_NUMPAD6, 0x4D}, {VK_NUMPAD7, 0x47},
    {VK_NUMPAD8, 0x48}, {VK_NUMPAD9, 0x49}, {VK_NUMPAD0, 0x52}, {VK_DECIMAL, 0x53}, {VK_OEM_102, 0x56},
    {VK_APPS, 0x5D, true}};
constexpr Key kModifiers[] = {
    {VK_LCONTROL, 0x1D}, {VK_LSHIFT, 0x2A}, {VK_LMENU, 0x38}, {VK_LWIN, 0x5B, true},
    {VK_RCONTROL, 0x1D, true}, {VK_RSHIFT, 0x36}, {VK_RMENU, 0x38, true}, {VK_RWIN, 0x5C, true}};
// clang-format on

}  // namespace

Key identifyKey(uint32_t usage, uint32_t character) {
  Key key;
  if (usage - kFirstKeyUsage < std::size(kKeys)) key = kKeys[usage - kFirstKeyUsage];
  if (usage - kFirstModifierUsage < std::size(kModifiers)) key = kModifiers[usage - kFirstModifierUsage];
  if (character >= 'a' && character <= 'z') key.code = character - 'a' + 'A';
  return key;
}

}  // namespace weft::win32
