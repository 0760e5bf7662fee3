// The memory behind a Stash. It holds 32-bit lanes.
#include "cpu/texture/batch.h"

#include "cpu/jit/constants.h"

namespace weft::cpu::texture {
namespace {

using namespace jit;

Handle address(Handle memory, Type type, Int place) {
  return (Ptr<uint32_t>::wrap(memory) + as<UInt>(place) * type.lanes).handle();
}

}  // namespace

void Stash::store(size_t slot, Int place, Handle value) {
  if (slot == slots_.size()) {
    Slot& added = slots_.emplace_back(Slot{.fixed = value});
    if (value == nullptr || isConstant(value)) return;
    added.type = ir::typeOf(value);
    added.memory = ir::stackSlot(added.type, capacity_);
  }
  const Slot& target = slots_[slot];
  if (target.memory != nullptr)
    ir::store(address(target.memory, target.type, place), value, ir::Access::Plain);
}

Ptr<uint32_t> Stash::lanesOf(size_t slot, Int place) const {
  return Ptr<uint32_t>::wrap(address(slots_.at(slot).memory, slots_[slot].type, place));
}

Handle Stash::load(size_t slot, Int place) const {
  const Slot& source = slots_.at(slot);
  if (source.memory == nullptr) return source.fixed;
  return ir::load(address(source.memory, source.type, place), source.type, ir::Access::Plain);
}

}  // namespace weft::cpu::texture
