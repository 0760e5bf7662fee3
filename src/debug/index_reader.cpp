// Reading a buffer in place, or through a queue of the layer's own.
#include "debug/index_reader.h"

#include "core/command_list.h"

namespace weft::debug {

const std::byte* IndexReader::read(const core::BufferRange& range) {
  const bool mappable =
      range.buffer->desc().memory != core::Memory::Device || device_.capabilities().mapsAllMemory;
  return mappable ? range.buffer->map(0).data + range.offset : fetch(range);
}

const std::byte* IndexReader::fetch(const core::BufferRange& range) {
  if (!queue_) queue_ = device_.createQueue();
  if (!copy_ || copy_->desc().width < range.size)
    copy_ = device_.createResource({.width = range.size, .memory = core::Memory::Readback});
  core::CommandList list;
  list.copyBuffer({.destination = copy_.get(), .source = range});
  queue_->runAndWait(list);
  return copy_->map(0).data;
}

}  // namespace weft::debug
