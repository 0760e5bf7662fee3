// Small views for whatever a shader declares, each in the middle of memory that it must not touch.
#pragma once

#include <deque>

#include "core/command_list.h"
#include "core/device.h"
#include "shader/program.h"

namespace weft::fuzz {

/// A table for each kind of register, in which each of the program's declarations has a place.
std::shared_ptr<core::BindingLayout> layoutFor(const shader::Program& program);

/// Of a CPU or the reference adapter.
class FencedResources {
 public:
  FencedResources(core::Device& device, uint64_t choice) : device_(device), choice_(choice) {}

  /// Fills the tables of layoutFor().
  void bind(const shader::Program& program, core::CommandList& list);

  /// A resource that the shaders may write all of.
  core::Resource& plain(const core::ResourceDesc& desc);
  /// `size` bytes of assorted numbers.
  core::BufferRange buffer(uint32_t size);

  /// Throws Error if a word outside the views has changed, or if one has been copied to where it could be
  /// written.
  void check() const;

 private:
  /// Words of a resource, and whether they belong to a view.
  struct Stretch {
    std::span<uint32_t> words;
    bool inside = false;
  };

  core::UnorderedView makeView(const shader::ResourceDeclaration& declaration, bool unordered);
  core::Resource& make(const core::ResourceDesc& desc);
  void fill(std::span<uint32_t> words, bool inside);
  void fill(core::Resource& texture, uint32_t subresource, bool inside);

  core::Device& device_;
  uint64_t choice_;
  std::vector<std::shared_ptr<core::Resource>> resources_;
  std::vector<std::shared_ptr<void>> objects_;
  std::deque<core::UnorderedView> unorderedViews_;
  std::vector<Stretch> stretches_;
};

}  // namespace weft::fuzz
