// Interfaces and classes (§7.19), and how a program that has them becomes one that has not.
#pragma once

#include <span>

#include "shader/program.h"

namespace weft::shader {

inline constexpr uint32_t kMaxInterfaceSlots = 253;

struct Linkage {
  /// ft#: the function body for each of an interface's call sites.
  struct FunctionTable {
    uint32_t id = 0;
    std::vector<uint32_t> bodies;
  };
  /// fp#, which takes the slots from `id` on.
  struct Interface {
    uint32_t id = 0;
    uint32_t count = 1;
    uint32_t callSites = 0;
    bool dynamicallyIndexed = false;
    std::vector<uint32_t> tables;
  };
  std::vector<uint32_t> functionBodies;
  std::vector<FunctionTable> functionTables;
  std::vector<Interface> interfaces;

  // The rest is the IFCE chunk, by which the runtime finds classes from their names.
  static constexpr uint16_t kNone = 0xFFFF;

  struct Class {
    std::string name;
    uint16_t vectorStride = 0;
    uint16_t textureCount = 0;
    uint16_t samplerCount = 0;
  };
  /// A global variable of a class, or an array of them.
  struct Instance {
    std::string name;
    uint16_t type = 0;  ///< An index into `classes`.
    uint16_t count = 1;
    uint16_t constantBuffer = kNone;
    uint16_t vectorOffset = kNone;
    uint16_t firstTexture = kNone;
    uint16_t firstSampler = kNone;
  };
  /// A run of slots, with the classes that may go in them and the function table for each.
  struct Slots {
    uint32_t count = 1;
    std::vector<uint16_t> types;
    std::vector<uint32_t> tables;
  };
  std::vector<Class> classes;
  std::vector<Instance> instances;
  std::vector<Slots> slots;

  uint32_t slotCount() const;
};

/// What is bound to an interface slot: a class, and where the instance's members are.
struct BoundInstance {
  std::string className;
  uint32_t constantBuffer = 0;
  uint32_t vectorOffset = 0;
  uint32_t firstTexture = 0;
  uint32_t firstSampler = 0;

  auto operator<=>(const BoundInstance&) const = default;
};

/// A class's texture may be in a register that nothing declares, so each instruction that chooses a t
/// register at run time describes it. The description is kept in the operand's otherwise idle `value`.
void describeChosenResource(Operand& operand, const ResourceDeclaration& resource);
std::optional<ResourceDeclaration> chosenResource(const Operand& operand);

/// A valid program without interfaces that does what `program` does with one of `instances` in each slot.
/// Throws an Error if their number is wrong, or if a class does not implement its slot's interface.
Program specialise(const Program& program, std::span<const BoundInstance> instances);

}  // namespace weft::shader
