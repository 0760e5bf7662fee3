// Reads and writes the IFCE chunk.
#include "base/error.h"
#include "shader/chunks.h"
#include "shader/linkage.h"

namespace weft::shader {
namespace {

constexpr uint32_t kWord = sizeof(uint32_t);
constexpr uint32_t kHeaderSize = 36, kSlotsSize = 16, kClassSize = 12, kInstanceSize = 16;

uint32_t pair(uint16_t low, uint16_t high) { return low | uint32_t{high} << 16; }

}  // namespace

void readClasses(ByteSpan data, Linkage& linkage) {
  constexpr std::string_view kWhat = "the table of classes";
  const ByteReader chunk(data, kWhat);
  Expansion expansion(kWhat);
  ByteReader header = chunk;
  expansion.resize(linkage.instances, header.count(kInstanceSize));
  expansion.resize(linkage.classes, header.count(kClassSize));
  expansion.resize(linkage.slots, header.count(kSlotsSize));
  if (linkage.slots.size() > kMaxInterfaceSlots) {
    failInvalid("The shader has {} interfaces; the limit is {}.", linkage.slots.size(), kMaxInterfaceSlots);
  }
  header.word();  // The sum of the slots' counts.

  ByteReader in = chunk.at(header.word());
  for (Linkage::Instance& instance : linkage.instances) {
    instance = {expansion.string(in), in.half(), in.half(), in.half(), in.half(), in.half(), in.half()};
  }
  in = chunk.at(header.word());
  for (Linkage::Class& type : linkage.classes) {
    type.name = expansion.string(in);
    in.half();
    type.vectorStride = in.half();
    type.textureCount = in.half();
    type.samplerCount = in.half();
  }
  in = chunk.at(header.word());
  for (Linkage::Slots& slots : linkage.slots) {
    slots.count = in.word();
    const uint32_t count = in.count(kWord);
    expansion.add(size_t{count} * (sizeof(uint16_t) + kWord));
    ByteReader types = chunk.at(in.word());
    ByteReader tables = chunk.at(in.word());
    for (uint32_t i = 0; i < count; ++i) {
      slots.types.push_back(types.half());
      slots.tables.push_back(tables.word());
    }
  }
}

Chunk writeClasses(const Linkage& linkage) {
  const auto size = [](const auto& list) { return static_cast<uint32_t>(list.size()); };
  const uint32_t classes = kHeaderSize + size(linkage.slots) * kSlotsSize;
  const uint32_t instances = classes + size(linkage.classes) * kClassSize;
  const uint32_t rest = instances + size(linkage.instances) * kInstanceSize;
  ByteWriter out;
  ByteWriter tail;
  out.words({size(linkage.instances), size(linkage.classes), size(linkage.slots), linkage.slotCount(),
             instances, classes, kHeaderSize, 0, 0});
  for (const Linkage::Slots& slots : linkage.slots) {
    out.words({slots.count, size(slots.types), rest + tail.align()});
    tail.append(
        {reinterpret_cast<const uint8_t*>(slots.types.data()), slots.types.size() * sizeof(uint16_t)});
    out.words({rest + tail.align()});
    tail.words(slots.tables);
  }
  for (const Linkage::Class& type : linkage.classes) {
    out.words({rest + tail.string(type.name), pair(0, type.vectorStride),
               pair(type.textureCount, type.samplerCount)});
  }
  for (const Linkage::Instance& instance : linkage.instances) {
    out.words({rest + tail.string(instance.name), pair(instance.type, instance.count),
               pair(instance.constantBuffer, instance.vectorOffset),
               pair(instance.firstTexture, instance.firstSampler)});
  }
  out.append(tail.finish());
  return {fourCc("IFCE"), out.finish()};
}

}  // namespace weft::shader
