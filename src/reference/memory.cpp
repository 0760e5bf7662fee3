// Addresses, loads, stores and atomic operations. One thread runs everything, so any update is atomic.
#include "reference/memory.h"

#include <cstring>

#include "base/error.h"
#include "pipeline/host_resource.h"
#include "reference/texture.h"

namespace weft::reference {
namespace {

using core::ViewDimension;
using shader::Opcode;
using shader::RegisterType;
using shader::ResourceDimension;
using Bytes = std::span<std::byte>;

constexpr size_t kWordBytes = sizeof(uint32_t);

const shader::Operand* memoryOperand(const shader::Instruction& instruction) {
  for (const std::vector<shader::Operand>* operands : {&instruction.dst, &instruction.src}) {
    for (const shader::Operand& operand : *operands) {
      if (operand.type == RegisterType::UnorderedAccessView ||
          operand.type == RegisterType::GroupSharedMemory)
        return &operand;
    }
  }
  return nullptr;
}

/// A view's width, height and depth or slices, in the order of a shader's coordinates.
Register sizesOf(const core::UnorderedView& view) {
  const TextureShape shape = shapeOf(view.desc.dimension);
  if (shape.axes == 0) return {view.desc.elementCount, 1, 1};
  const core::Extent extent = core::mipExtent(view.resource->desc(), view.desc.firstMip);
  if (shape.axes == 1) return {extent.width, view.desc.sliceCount, 1};
  return {extent.width, extent.height, view.desc.sliceCount};
}

/// None if the address is out of bounds.
Bytes texelAt(const core::UnorderedView& view, const Register& address) {
  const Register sizes = sizesOf(view);
  if (address[0] >= sizes[0] || address[1] >= sizes[1] || address[2] >= sizes[2]) return {};
  const core::ShaderViewDesc& desc = view.desc;
  const bool hasRows = shapeOf(desc.dimension).axes > 1;
  const core::Texels texels = pipeline::targetTexels({.resource = view.resource,
                                                      .mip = desc.firstMip,
                                                      .firstSlice = desc.firstSlice,
                                                      .byteOffset = desc.byteOffset},
                                                     hasRows ? address[2] : address[1]);
  const size_t size = format::info(desc.format).blockBytes;
  return {texels.data + (hasRows ? address[1] * texels.rowPitch : 0) + address[0] * size, size};
}

uint32_t atomicResult(Opcode opcode, uint32_t stored, uint32_t a, uint32_t b) {
  switch (opcode) {
    case Opcode::AtomicAnd:
    case Opcode::ImmAtomicAnd: return stored & a;
    case Opcode::AtomicOr:
    case Opcode::ImmAtomicOr: return stored | a;
    case Opcode::AtomicXor:
    case Opcode::ImmAtomicXor: return stored ^ a;
    case Opcode::AtomicIAdd:
    case Opcode::ImmAtomicIAdd: return stored + a;
    case Opcode::AtomicIMax:
    case Opcode::ImmAtomicIMax: return std::max<int32_t>(stored, a);
    case Opcode::AtomicIMin:
    case Opcode::ImmAtomicIMin: return std::min<int32_t>(stored, a);
    case Opcode::AtomicUMax:
    case Opcode::ImmAtomicUMax: return std::max(stored, a);
    case Opcode::AtomicUMin:
    case Opcode::ImmAtomicUMin: return std::min(stored, a);
    case Opcode::AtomicCmpStore:
    case Opcode::ImmAtomicCmpExch: return stored == a ? b : stored;
    case Opcode::ImmAtomicExch: return a;
    default: fail(ErrorCode::Internal, "The instruction {} is not atomic.", shader::info(opcode).name);
  }
}

/// One instruction in one invocation.
class Access {
 public:
  Access(const ShaderContext& context, const shader::Instruction& instruction, Invocation& invocation)
      : instruction_(instruction),
        operand_(*memoryOperand(instruction)),
        registers_(context, invocation),
        rehearsed_(context.bindings.observer != nullptr) {
    const shader::Program& program = context.program;
    if (operand_.type == RegisterType::GroupSharedMemory) {
      const auto found =
          std::ranges::find(program.sharedMemory, operand_.reg(), &shader::GroupSharedMemory::reg);
      shared_ = invocation.sharedMemory[found - program.sharedMemory.begin()];
      sharedStride_ = found->stride;
      dimension_ = sharedStride_ != 0 ? ResourceDimension::StructuredBuffer : ResourceDimension::RawBuffer;
    } else {
      const BindingElement element = registers_.choose(operand_, program.unorderedViews);
      view_ = context.bindings.unorderedView(element);
      dimension_ = program.unorderedViews[element.position].dimension;
    }
  }

  Register read() const { return swizzled(load(), operand_); }

  Register write() const {
    switch (instruction_.opcode) {
      case Opcode::StoreUavTyped:
        if (const Bytes texel = typed(source(0)); !texel.empty() && !rehearsed_)
          format::packTexel(view_->desc.format, source(1), texel.data());
        return {};
      case Opcode::StoreRaw: storeWords(raw(source(0)[0]), source(1)); return {};
      case Opcode::StoreStructured: storeWords(structured(source(0)[0], source(1)[0]), source(2)); return {};
      case Opcode::ImmAtomicAlloc: return splat(count(true));
      case Opcode::ImmAtomicConsume: return splat(count(false));
      default: return splat(atomic());
    }
  }

 private:
  Register source(size_t index) const { return registers_.source(instruction_, index); }

  Bytes untyped(ViewDimension kind, uint32_t element, uint32_t byteOffset) const {
    if (view_ != nullptr) return bytesFrom(*view_->resource, view_->desc, kind, element, byteOffset);
    return bytesFrom(shared_, sharedStride_, element, byteOffset);
  }
  Bytes raw(uint32_t byteOffset) const { return untyped(ViewDimension::RawBuffer, 0, byteOffset); }
  Bytes structured(uint32_t element, uint32_t byteOffset) const {
    return untyped(ViewDimension::StructuredBuffer, element, byteOffset);
  }

  bool hasTypedView() const { return view_ != nullptr && core::isTyped(view_->desc); }

  /// The declaration decides how many components of the address count.
  Bytes typed(Register address) const {
    std::fill(address.begin() + shapeOf(dimension_).addressComponents(), address.end(), 0);
    return hasTypedView() ? texelAt(*view_, address) : Bytes();
  }

  Register load() const {
    switch (instruction_.opcode) {
      case Opcode::LdRaw: return readWords(raw(source(0)[0]));
      case Opcode::LdStructured: return readWords(structured(source(0)[0], source(1)[0]));
      case Opcode::ResInfo: return textureInfo(source(0)[0]);
      case Opcode::BufInfo: {
        if (view_ == nullptr) return {};
        const core::ShaderView asShaderView(*view_->resource, view_->desc);
        return splat(bufferInfo(&asShaderView));
      }
      case Opcode::LdUavTyped: {
        if (!hasTypedView()) return {};
        const Bytes texel = typed(source(0));
        const core::Format format = view_->desc.format;
        return texel.empty() ? outOfBoundsTexel(format) : format::unpackTexel(format, texel.data());
      }
      default: return {};
    }
  }

  /// A view has one level (§22.4.14).
  Register textureInfo(uint32_t level) const {
    const TextureShape shape = shapeOf(dimension_);
    Register info{};
    if (view_ != nullptr && shapeOf(view_->desc.dimension).axes != 0) {
      if (level == 0) std::copy_n(sizesOf(*view_).begin(), shape.axes + (shape.array ? 1 : 0), info.begin());
      info[3] = 1;
    }
    return asInfoType(info, shape, instruction_.infoType);
  }

  void store(std::byte* address, uint32_t word) const {
    if (!rehearsed_) std::memcpy(address, &word, kWordBytes);
  }

  void storeWords(Bytes bytes, const Register& words) const {
    for (size_t c = 0; c < std::min(words.size(), bytes.size() / kWordBytes); ++c) {
      if (operand_.writes(c)) store(&bytes[c * kWordBytes], words[c]);
    }
  }

  /// Returns the lower of the counter's two values, which is the element's index.
  uint32_t count(bool up) const {
    if (view_ == nullptr || view_->counter.buffer == nullptr) return 0;
    std::byte* counter = pipeline::hostAddress(view_->counter);
    const uint32_t before = readWords({counter, kWordBytes})[0];
    const uint32_t after = up ? before + 1 : before - 1;
    store(counter, after);
    return up ? before : after;
  }

  /// A texel has to be one word.
  Bytes wordAt(const Register& address) const {
    if (dimension_ == ResourceDimension::RawBuffer) return raw(address[0]);
    if (dimension_ == ResourceDimension::StructuredBuffer) return structured(address[0], address[1]);
    const Bytes texel = typed(address);
    return texel.size() == kWordBytes ? texel : Bytes();
  }

  uint32_t atomic() const {
    const Bytes word = wordAt(source(0));
    if (word.empty()) return 0;
    const uint32_t before = readWords(word)[0];
    const uint32_t after =
        atomicResult(instruction_.opcode, before, source(1)[0], source(instruction_.src.size() - 1)[0]);
    store(word.data(), after);
    return before;
  }

  const shader::Instruction& instruction_;
  const shader::Operand& operand_;
  RegisterFile registers_;
  bool rehearsed_;  ///< An observed draw stores nothing.
  ResourceDimension dimension_;
  const core::UnorderedView* view_ = nullptr;  ///< Null for an empty slot, and for group-shared memory.
  Bytes shared_;
  uint32_t sharedStride_ = 0;
};

}  // namespace

bool usesWritableMemory(const shader::Instruction& instruction) {
  return memoryOperand(instruction) != nullptr;
}

Register accessMemory(const ShaderContext& context, const shader::Instruction& instruction,
                      Invocation& invocation) {
  const Access access(context, instruction, invocation);
  if (shader::info(instruction.opcode).destinations.find('r') == std::string_view::npos) return access.read();
  return invocation.helper || invocation.discarded ? Register{} : access.write();
}

}  // namespace weft::reference
