// Turning the core's descriptors into Vulkan's, and writing only those that have changed.
#include "vulkan/descriptors.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <mutex>
#include <utility>

#include "base/error.h"
#include "core/limits.h"
#include "vulkan/gpu.h"
#include "vulkan/sampler.h"
#include "vulkan/view.h"

namespace weft::vulkan {
namespace {

using spirv::SlotKind;

constexpr uint32_t kMaxConstantBytes = core::kMaxConstantBufferVectors * 4 * sizeof(float);
/// Direct3D leaves an index past the end of a heap undefined. This many read as null all the same.
constexpr uint32_t kNullsAfterHeap = 4096;
constexpr size_t kMaxArraySets = 64;
// How many views a buffer keeps. Each list makes all of its arrays' other views again, so those get more
// room.
constexpr size_t kKeptViews = 4096;
constexpr size_t kKeptArrayViews = size_t{1} << 17;

const shader::ResourceDeclaration& resourceOf(const Layout::Entry& entry) {
  return static_cast<const shader::ResourceDeclaration&>(*entry.declaration);
}

bool compares(const Layout::Entry& sampler) {
  return static_cast<const shader::SamplerDeclaration&>(*sampler.declaration).mode ==
         shader::SamplerMode::Comparison;
}

/// The texture that a sampler reads, which its border may have to allow for.
const ShaderView* textureOf(const Layout::Entry& sampler, Descriptors::Tables tables) {
  if (!sampler.texture) return nullptr;
  const core::ShaderView* view = tables[sampler.texture->table][sampler.texture->offset].shaderView();
  return view != nullptr ? &ShaderView::from(*view) : nullptr;
}

bool isSrgb(const ShaderView& view) { return format::info(view.desc().format).srgb; }

void checkReduction(const Gpu& gpu, const core::SamplerDesc& sampler, const ShaderView& view) {
  using enum core::Filter;
  const bool filters =
      sampler.minFilter == Linear || sampler.magFilter == Linear || sampler.mipFilter == Linear;
  if (filters && view.imageFormat() != VK_FORMAT_UNDEFINED && !gpu.formats().canReduce(view.imageFormat())) {
    fail(ErrorCode::NotImplemented, "This GPU has no minimum or maximum filter for the format {}.",
         format::info(view.desc().format).name);
  }
}

VkImageView sampledImage(const Layout::Entry& entry, const ShaderView& view) {
  if (!entry.slot.oneSample) return view.imageView(resourceOf(entry), entry.slot.compared);
  shader::ResourceDeclaration plain = resourceOf(entry);
  plain.dimension = spirv::withOneSample(plain.dimension);
  return view.imageView(plain, false);
}

void warnOfLongArray(const Layout::Entry& entry, const core::DescriptorTable& table) {
  static std::atomic_flag warned;
  const uint32_t length = entry.slot.count - 1;
  if (!entry.cut || warned.test()) return;
  for (uint32_t index = entry.location.offset + length; index < table.count; ++index) {
    if (table[index].kind() == core::DescriptorKind::Null) continue;
    if (warned.test_and_set()) return;
    return report("running a command list",
                  fmt::format("On this GPU an unbounded array ends after {} descriptors, but the heap has "
                              "more. The rest read as null.",
                              length));
  }
}

VkWriteDescriptorSet writeOf(VkDescriptorSet set, const Layout::Entry& entry) {
  return {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
          .dstSet = set,
          .dstBinding = entry.slot.binding,
          .descriptorCount = 1,
          .descriptorType = entry.type};
}

inline bool sameTables(std::span<const Layout::Entry> entries, std::span<const core::DescriptorTable> known,
                       Descriptors::Tables tables) {
  for (size_t i = 0; i < entries.size(); ++i) {
    if (known[i] != tables[entries[i].location.table]) return false;
  }
  return true;
}

void rememberTables(std::span<const Layout::Entry> entries, std::vector<core::DescriptorTable>& known,
                    Descriptors::Tables tables) {
  known.resize(entries.size());
  for (size_t i = 0; i < entries.size(); ++i) known[i] = tables[entries[i].location.table];
}

}  // namespace

bool Descriptors::Info::operator==(const Info& other) const {
  return buffer.buffer == other.buffer.buffer && buffer.offset == other.buffer.offset &&
         buffer.range == other.buffer.range && image.sampler == other.image.sampler &&
         image.imageView == other.image.imageView && texels == other.texels;
}

Descriptors::Descriptors(Recorder& recorder, VkPipelineBindPoint point, std::shared_mutex& arraysMutex)
    : recorder_(recorder),
      point_(point),
      constantAlignment_(recorder.gpu().limits().minUniformBufferOffsetAlignment),
      arraysMutex_(arraysMutex) {
  for (uint32_t i = 0; i < kMaxPushed; ++i) {
    pushWrites_[i] = writeOf(VK_NULL_HANDLE, {.type = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER});
    pushWrites_[i].pBufferInfo = &pushInfos_[i];
  }
}

void Descriptors::forgetTables() {
  forgetBindings();
  arraySets_.clear();
}

void Descriptors::bind(const Layout& layout, Tables tables) {
  const bool sameLayout = layout_ == &layout;
  const bool disturbed = !sameLayout && (layout_ == nullptr || shared_ != layout.shared().get());
  if (disturbed) {
    shared_ = layout.shared().get();
    bound_ = {};
    if (serial_ != recorder_.serial()) {
      serial_ = recorder_.serial();
      viewLayout_ = nullptr;
      bufferViews_ = nullptr;
      std::erase_if(arraySets_, [](const ArraySet& known) { return known.lasting.owner == nullptr; });
    }
  }
  layout_ = &layout;
  pushConstantBuffers(layout, tables, sameLayout, disturbed);
  const std::span<const Layout::Entry> views = layout.entries(kViewSet);
  if (!views.empty() && !(sameLayout && sameTables(views, viewTables_, tables)))
    bindSet(layout, kViewSet, viewSet(layout, tables));
  if (!layout.entries(kArraySet).empty()) bindSet(layout, kArraySet, arraySet(layout, tables));
}

void Descriptors::bindSet(const Layout& layout, SetIndex index, VkDescriptorSet set) {
  if (bound_[index] == set) return;
  bound_[index] = set;
  vkCmdBindDescriptorSets(recorder_.commands(), point_, layout.handle(), index, 1, &set, 0, nullptr);
}

inline VkDescriptorBufferInfo Descriptors::constantBuffer(const core::BufferRange& range) {
  if (range.size == 0) return {VK_NULL_HANDLE, 0, VK_WHOLE_SIZE};
  const Buffer& buffer = Buffer::from(*range.buffer);
  const uint32_t size = std::min(range.size, kMaxConstantBytes);
  if ((range.offset & (constantAlignment_ - 1)) == 0) [[likely]]
    return {buffer.handle(), range.offset, size};
  return realigned(buffer, range.offset, size);
}

VkDescriptorBufferInfo Descriptors::realigned(const Buffer& buffer, uint32_t offset, uint32_t size) {
  // The offsets that programs give are multiples of 256, which suits every GPU. Only uploads lie closer.
  if (buffer.data() == nullptr)
    fail(ErrorCode::Internal, "Constants start at byte {} of a buffer, which this GPU cannot bind.", offset);
  const Scratch copy = recorder_.hostScratch(size);
  std::memcpy(copy.data, buffer.data() + offset, size);
  return {copy.buffer, copy.offset, size};
}

inline void Descriptors::addPush(uint32_t binding, const core::DescriptorTable& table, uint32_t offset,
                                 bool always, uint32_t& count) {
  pushedFrom_[binding] = table;
  const core::BufferRange range = table[offset].constantBuffer();
  if (!always && range == pushed_[binding]) return;
  pushed_[binding] = range;
  pushInfos_[count] = constantBuffer(range);
  pushWrites_[count++].dstBinding = binding;
}

inline void Descriptors::sendPushes(uint32_t count) {
  if (count == 0) return;
  vkCmdPushDescriptorSetKHR(recorder_.commands(), point_, shared_->handle, kConstantSet, count,
                            pushWrites_.data());
}

inline void Descriptors::pushConstantBuffers(const Layout& layout, Tables tables, bool sameLayout, bool all) {
  const std::span<const Layout::Entry> entries = layout.entries(kConstantSet);
  uint32_t count = 0;
  for (uint32_t i = 0; i < entries.size(); ++i) {
    const auto [table, offset] = entries[i].location;
    if (!sameLayout || tables[table] != pushedFrom_[i]) addPush(i, tables[table], offset, all, count);
  }
  sendPushes(count);
}

Descriptors::Varied Descriptors::variedBy(const core::DrawSeries& series) const {
  Varied varied;
  for (const Layout::Entry& entry : layout_->entries(kConstantSet)) {
    const auto [table, offset] = entry.location;
    if (table == series.places[0] || table == series.places[1])
      varied.buffers[varied.count++] = {entry.slot.binding, table == series.places[0] ? 0U : 1U, offset};
  }
  return varied;
}

void Descriptors::push(const Varied& varied, const core::DrawSeries::Item& item) {
  uint32_t count = 0;
  for (const auto& [binding, table, offset] : std::span(varied.buffers.data(), varied.count)) {
    if (item.tables[table] != pushedFrom_[binding])
      addPush(binding, item.tables[table], offset, false, count);
  }
  sendPushes(count);
}

Descriptors::Info Descriptors::resolve(const Layout::Entry& entry, const core::Descriptor& descriptor,
                                       Tables tables, BufferViews& views) {
  Info info = {.image = {.imageLayout = VK_IMAGE_LAYOUT_GENERAL}};
  const core::ShaderView* view = descriptor.shaderView();
  const core::UnorderedView* unordered = descriptor.unorderedView();
  switch (entry.slot.kind) {
    case SlotKind::ConstantBuffer: info.buffer = constantBuffer(descriptor.constantBuffer()); break;
    case SlotKind::Sampler: info.image.sampler = sampler(entry, descriptor.sampler(), tables); break;
    case SlotKind::SampledImage:
      if (view) info.image.imageView = sampledImage(entry, ShaderView::from(*view));
      break;
    case SlotKind::UniformTexelBuffer:
      if (view) info.texels = ShaderView::from(*view).bufferView(resourceOf(entry), views);
      break;
    case SlotKind::StorageImage:
      if (unordered) info.image.imageView = storageImageView(*unordered, resourceOf(entry), entry.slot);
      break;
    case SlotKind::StorageTexelBuffer:
      if (unordered) info.texels = storageBufferView(*unordered, resourceOf(entry), entry.slot, views);
      break;
    case SlotKind::Counter:
      if (unordered) info.texels = counterView(*unordered, views);
      break;
  }
  return info;
}

VkSampler Descriptors::sampler(const Layout::Entry& entry, const core::Sampler* given, Tables tables) const {
  SamplerUse use = {.comparison = compares(entry), .integer = entry.readsIntegers};
  if (given == nullptr) return recorder_.gpu().samplers().null(use);
  const Sampler& own = Sampler::from(*given);
  const bool reduces = !use.comparison && !use.integer && own.desc().reduction >= core::Reduction::Minimum;
  if (const ShaderView* view = own.hasBorder() || reduces ? textureOf(entry, tables) : nullptr) {
    use.components = view->components();
    use.srgb = isSrgb(*view);
    if (entry.declaration->count == 1) use.format = view->desc().format;
    if (reduces) checkReduction(recorder_.gpu(), own.desc(), *view);
  }
  return own.handle(use);
}

VkDescriptorSet Descriptors::viewSet(const Layout& layout, Tables tables) {
  const std::span<const Layout::Entry> entries = layout.entries(kViewSet);
  rememberTables(entries, viewTables_, tables);
  if (!bufferViews_) {
    bufferViews_ = std::make_shared<BufferViews>(shared_->device, kKeptViews);
    recorder_.keep(bufferViews_);
  }

  // If a view cannot be made, `viewInfos_` no longer tells what the set holds.
  bool changed = std::exchange(viewLayout_, nullptr) != shared_;
  viewInfos_.resize(entries.size());
  for (size_t i = 0; i < entries.size(); ++i) {
    const Info info = resolve(entries[i], viewTables_[i][entries[i].location.offset], tables, *bufferViews_);
    changed |= info != viewInfos_[i];
    viewInfos_[i] = info;
  }
  viewLayout_ = shared_;
  if (!changed) return viewSet_;

  viewSet_ = recorder_.allocateSet(shared_->sets[kViewSet], shared_->sizes[kViewSet]).set;
  viewWrites_.clear();
  for (size_t i = 0; i < entries.size(); ++i) {
    VkWriteDescriptorSet& write = viewWrites_.emplace_back(writeOf(viewSet_, entries[i]));
    write.pImageInfo = &viewInfos_[i].image;
    write.pBufferInfo = &viewInfos_[i].buffer;
    write.pTexelBufferView = &viewInfos_[i].texels;
  }
  vkUpdateDescriptorSets(shared_->device, viewWrites_.size(), viewWrites_.data(), 0, nullptr);
  return viewSet_;
}

Descriptors::ArrayKey Descriptors::keyOf(const Layout::Entry& entry, Tables tables) {
  const spirv::Slot& slot = entry.slot;
  ArrayKey key = {tables[entry.location.table],
                  entry.location.offset,
                  slot.count,
                  entry.stage,
                  slot.kind,
                  slot.atomic,
                  slot.read,
                  slot.compared,
                  entry.readsIntegers};
  if (slot.kind == SlotKind::Sampler) {
    key.compared = compares(entry);
    if (const ShaderView* view = textureOf(entry, tables)) {
      const auto [r, g, b, a] = view->components();
      key.borderSwizzle = {r, g, b, a};
      key.borderSrgb = key.borderSwizzle != decltype(key.borderSwizzle){} && isSrgb(*view);
    }
  } else if (slot.kind != SlotKind::ConstantBuffer) {
    key.dimension = resourceOf(entry).dimension;
    key.returnType = resourceOf(entry).returnType[0];
  }
  return key;
}

// Equal keys make identically defined set layouts, for which Vulkan takes each other's sets.
VkDescriptorSet Descriptors::arraySet(const Layout& layout, Tables tables) {
  const std::span<const Layout::Entry> entries = layout.entries(kArraySet);
  arrayKeys_.clear();
  for (const Layout::Entry& entry : entries) arrayKeys_.push_back(keyOf(entry, tables));
  if (const auto known = std::ranges::find(arraySets_, arrayKeys_, &ArraySet::keys);
      known != arraySets_.end()) {
    if (std::exchange(known->serial, serial_) != serial_) {
      recorder_.keep(known->lasting.owner);
      recorder_.keep(known->bufferViews);
    }
    return known->lasting.set;
  }
  ArraySet made = {arrayKeys_, recorder_.allocateSet(shared_->sets[kArraySet], shared_->sizes[kArraySet]),
                   std::make_shared<BufferViews>(shared_->device, kKeptArrayViews), serial_};
  recorder_.keep(made.bufferViews);
  // The program may be rewriting elements that no shader reads, or releasing what they name.
  const std::lock_guard lock(arraysMutex_);
  for (const Layout::Entry& entry : entries) writeArray(made, entry, tables);
  if (arraySets_.size() == kMaxArraySets) arraySets_.erase(arraySets_.begin());
  return arraySets_.emplace_back(std::move(made)).lasting.set;
}

void Descriptors::writeArray(const ArraySet& to, const Layout::Entry& entry, Tables tables) {
  VkDescriptorSet set = to.lasting.set;
  const core::DescriptorTable& table = tables[entry.location.table];
  warnOfLongArray(entry, table);
  const uint32_t last = entry.slot.count - 1;
  const uint32_t held = std::min(last, table.count - std::min(table.count, entry.location.offset));
  // A driver that runs on the processor would take the program down with an unwritten descriptor.
  const uint32_t count = recorder_.gpu().abilities().software ? last : std::min(last, held + kNullsAfterHeap);

  const Info null = resolve(entry, {}, tables, *to.bufferViews);
  const bool isBuffer = entry.type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
  const bool isTexels = entry.type == VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER ||
                        entry.type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER;
  const auto writeAll = [&]<typename Field>(Field Info::* field,
                                            const Field* VkWriteDescriptorSet::* pointer) {
    std::vector<Field> elements(count, null.*field);
    for (uint32_t i = 0; i < held; ++i) {
      const core::Descriptor descriptor = table[entry.location.offset + i];
      if (descriptor.kind() != core::DescriptorKind::Null)
        elements[i] = resolve(entry, descriptor, tables, *to.bufferViews).*field;
    }
    std::array<VkWriteDescriptorSet, 2> writes = {writeOf(set, entry), writeOf(set, entry)};
    writes[0].descriptorCount = count;
    writes[0].*pointer = elements.data();
    writes[1].dstArrayElement = last;
    writes[1].*pointer = &(null.*field);
    vkUpdateDescriptorSets(shared_->device, writes.size(), writes.data(), 0, nullptr);
  };
  if (isBuffer) return writeAll(&Info::buffer, &VkWriteDescriptorSet::pBufferInfo);
  if (isTexels) return writeAll(&Info::texels, &VkWriteDescriptorSet::pTexelBufferView);
  writeAll(&Info::image, &VkWriteDescriptorSet::pImageInfo);
}

}  // namespace weft::vulkan
