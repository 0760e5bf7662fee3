// Reads and writes the RDEF chunk, whose records point at each other by offset.
#include "base/error.h"
#include "shader/chunks.h"
#include "shader/linkage.h"

namespace weft::shader {
namespace {

constexpr uint32_t kModel50 = 0x500;
constexpr uint32_t kModel51 = 0x501;
constexpr uint32_t kModel51Marker = 0x25441313;
constexpr uint32_t kWord = sizeof(uint32_t);

/// Record sizes in bytes, which grew with the shader model.
struct Sizes {
  explicit Sizes(uint32_t model)
      : header(model >= kModel50 ? 60 : 28),
        binding(model >= kModel51 ? 40 : 32),
        variable(model >= kModel50 ? 40 : 24),
        type(model >= kModel50 ? 36 : 16) {}

  uint32_t header, binding, variable, type;
  static constexpr uint32_t kBuffer = 24;
  static constexpr uint32_t kMember = 12;
};

class ReflectionReader {
 public:
  explicit ReflectionReader(ByteSpan data) : chunk_(data, kWhat) {}

  Reflection read() {
    ByteReader header = chunk_;
    Reflection reflection;
    expansion_.resize(reflection.buffers, header.count(Sizes::kBuffer));
    const uint32_t buffersOffset = header.word();
    expansion_.resize(reflection.bindings, header.count(Sizes(0).binding));
    const uint32_t bindingsOffset = header.word();
    model_ = header.half();
    header.half();
    reflection.compileFlags = header.word();
    reflection.creator = name(header);

    ByteReader in = chunk_.at(buffersOffset);
    for (ReflectedBuffer& buffer : reflection.buffers) readBuffer(in, buffer);
    in = chunk_.at(bindingsOffset);
    for (ReflectedBinding& binding : reflection.bindings) readBinding(in, binding);
    return reflection;
  }

 private:
  static constexpr std::string_view kWhat = "the reflection data";
  static constexpr int kMaxTypeDepth = 64;

  std::string name(ByteReader& in) { return expansion_.string(in); }

  void readBinding(ByteReader& in, ReflectedBinding& binding) {
    binding.name = name(in);
    binding.kind = static_cast<BindingKind>(in.word());
    binding.returnType = static_cast<ReturnType>(in.word());
    binding.dimension = static_cast<ViewDimension>(in.word());
    binding.sampleCount = in.word();
    binding.reg = in.word();
    binding.count = in.word();
    binding.flags = in.word();
    binding.space = model_ >= kModel51 ? in.word() : 0;
    binding.id = model_ >= kModel51 ? in.word() : binding.reg;
  }

  void readBuffer(ByteReader& in, ReflectedBuffer& buffer) {
    buffer.name = name(in);
    const uint32_t recordSize = Sizes(model_).variable;
    expansion_.resize(buffer.variables, in.count(recordSize));
    size_t offset = in.word();
    for (ReflectedVariable& variable : buffer.variables) {
      readVariable(chunk_.at(offset), variable);
      offset += recordSize;
    }
    buffer.size = in.word();
    buffer.flags = in.word();
    buffer.kind = static_cast<BufferKind>(in.word());
  }

  void readVariable(ByteReader in, ReflectedVariable& variable) {
    variable.name = name(in);
    variable.offset = in.word();
    variable.size = in.word();
    variable.flags = in.word();
    readType(chunk_.at(in.word()), variable.type, 0);
    if (const uint32_t offset = in.word()) {
      const ByteSpan value = chunk_.at(offset).take(variable.size);
      expansion_.add(value.size());
      variable.defaultValue.assign(value.begin(), value.end());
    }
    if (model_ < kModel50) return;
    variable.firstTexture = in.word();
    variable.textureCount = in.word();
    variable.firstSampler = in.word();
    variable.samplerCount = in.word();
  }

  void readType(ByteReader in, ReflectedType& type, int depth) {
    if (depth > kMaxTypeDepth)
      failInvalid("The shader's reflected types nest more than {} deep.", kMaxTypeDepth);
    type.variableClass = static_cast<VariableClass>(in.half());
    type.type = static_cast<VariableType>(in.half());
    type.rows = in.half();
    type.columns = in.half();
    type.elements = in.half();
    const uint16_t memberCount = in.half();
    ByteReader members = chunk_.at(in.word());
    if (model_ >= kModel50) {
      const auto addType = [&](std::vector<ReflectedType>& list, uint32_t offset) {
        expansion_.add(sizeof(ReflectedType));
        if (offset != 0) readType(chunk_.at(offset), list.emplace_back(), depth + 1);
      };
      addType(type.subType, in.word());
      addType(type.baseClass, in.word());
      const uint32_t interfaceCount = in.count(kWord);
      ByteReader interfaces = chunk_.at(in.word());
      for (uint32_t i = 0; i < interfaceCount; ++i) addType(type.interfaces, interfaces.word());
      if (ByteReader(in).word() != 0) type.name = name(in);
    }
    ByteReader(members).take(size_t{memberCount} * Sizes::kMember);
    expansion_.resize(type.members, memberCount);
    for (ReflectedMember& member : type.members) {
      member.name = name(members);
      readType(chunk_.at(members.word()), member.type, depth + 1);
      member.offset = members.word();
    }
  }

  ByteReader chunk_;
  uint32_t model_ = 0;
  Expansion expansion_{kWhat};
};

/// Writes what a record points at before the record, so that each offset is known when it is needed.
class ReflectionWriter {
 public:
  explicit ReflectionWriter(const Program& program)
      : program_(program), model_(program.majorVersion << 8 | program.minorVersion) {}

  Bytes write(const Reflection& reflection) {
    constexpr uint32_t kStageCodes[kStageCount] = {0xFFFE, 0x4853, 0x4453, 0x4753, 0xFFFF, 0x4353};
    const Sizes sizes(model_);
    out_.append(Bytes(sizes.header));
    Words header;
    header.push_back(static_cast<uint32_t>(reflection.buffers.size()));
    header.push_back(table(reflection.buffers));
    header.push_back(static_cast<uint32_t>(reflection.bindings.size()));
    header.push_back(table(reflection.bindings));
    header.push_back(model_ | kStageCodes[static_cast<size_t>(program_.stage)] << 16);
    header.push_back(reflection.compileFlags);
    header.push_back(out_.string(reflection.creator));
    if (model_ >= kModel50) {
      header.insert(header.end(), {model_ >= kModel51 ? kModel51Marker : fourCc("RD11"), sizes.header,
                                   Sizes::kBuffer, sizes.binding, sizes.variable, sizes.type, Sizes::kMember,
                                   program_.linkage ? program_.linkage->slotCount() : 0});
    }
    for (size_t i = 0; i < header.size(); ++i) out_.patch(i * kWord, header[i]);
    return out_.finish();
  }

 private:
  using Words = std::vector<uint32_t>;

  uint32_t place(const Words& words) {
    if (words.empty()) return 0;
    const uint32_t offset = out_.align();
    out_.words(words);
    return offset;
  }

  template <typename Item>
  uint32_t table(const std::vector<Item>& items) {
    Words all;
    for (const Item& item : items) {
      const Words words = record(item);
      all.insert(all.end(), words.begin(), words.end());
    }
    return place(all);
  }

  Words record(const ReflectedBinding& binding) {
    Words words = {out_.string(binding.name),
                   static_cast<uint32_t>(binding.kind),
                   static_cast<uint32_t>(binding.returnType),
                   static_cast<uint32_t>(binding.dimension),
                   binding.sampleCount,
                   binding.reg,
                   binding.count,
                   binding.flags};
    if (model_ >= kModel51) words.insert(words.end(), {binding.space, binding.id});
    return words;
  }

  Words record(const ReflectedBuffer& buffer) {
    return {out_.string(buffer.name),
            static_cast<uint32_t>(buffer.variables.size()),
            table(buffer.variables),
            buffer.size,
            buffer.flags,
            static_cast<uint32_t>(buffer.kind)};
  }

  Words record(const ReflectedVariable& variable) {
    Words words = {out_.string(variable.name),
                   variable.offset,
                   variable.size,
                   variable.flags,
                   place(record(variable.type)),
                   0};
    if (!variable.defaultValue.empty()) {
      words.back() = out_.align();
      Bytes value = variable.defaultValue;
      value.resize(variable.size);
      out_.append(value);
    }
    if (model_ >= kModel50) {
      words.insert(words.end(), {variable.firstTexture, variable.textureCount, variable.firstSampler,
                                 variable.samplerCount});
    }
    return words;
  }

  Words record(const ReflectedType& type) {
    const auto pair = [](auto low, auto high) {
      return static_cast<uint32_t>(low) | static_cast<uint32_t>(high) << 16;
    };
    Words words = {pair(type.variableClass, type.type), pair(type.rows, type.columns),
                   pair(type.elements, type.members.size()), table(type.members)};
    if (model_ < kModel50) return words;
    Words interfaces;
    for (const ReflectedType& interface : type.interfaces) interfaces.push_back(place(record(interface)));
    words.insert(words.end(),
                 {table(type.subType), table(type.baseClass), static_cast<uint32_t>(interfaces.size()),
                  place(interfaces), out_.string(type.name)});
    return words;
  }

  Words record(const ReflectedMember& member) {
    return {out_.string(member.name), place(record(member.type)), member.offset};
  }

  const Program& program_;
  uint32_t model_;
  ByteWriter out_;
};

}  // namespace

Reflection readReflection(ByteSpan data) { return ReflectionReader(data).read(); }

Chunk writeReflection(const Program& program) {
  return {fourCc("RDEF"), ReflectionWriter(program).write(*program.reflection)};
}

}  // namespace weft::shader
